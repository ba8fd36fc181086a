//! Faults, in the one shape that HTTP, the command line and scenarios share.

mod action;
mod kinds;
mod plugin;

use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::{action::*, kinds::*, plugin::*};
use crate::limits::MAX_NODES;
use crate::names::{ObjectName, ShortName};
use crate::schema::{OneOrMore, extended, reader};
use crate::{DurationText, Origin, Problems, Selector, Tree, shapes};

/// Something to break, where, and for how long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = reader(kinds::read))]
pub struct Fault {
    /// Written as `kind`, with the kind's own fields beside it. [`FaultKind`] has the schemas of both.
    #[serde(flatten)]
    #[schemars(skip)]
    pub action: Action,
    /// Chooses nodes by name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Nodes")]
    pub nodes: Vec<String>,
    /// Chooses the nodes of a pool.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ShortName>")]
    pub pool: Option<String>,
    /// Chooses nodes by labels, as `a=b,c!=d`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "SomeLabels")]
    pub selector: Option<Selector>,
    /// Narrows the choice to so many nodes, at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub count: Option<u32>,
    /// Narrows the choice to this share of its nodes, at random.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Percent>")]
    pub percent: Option<f64>,
    /// Makes the random choice repeatable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The wait before it begins. Default: 0s.
    #[serde(
        default,
        with = "DurationText",
        skip_serializing_if = "Duration::is_zero"
    )]
    pub after: Duration,
    /// The wait between one node's turn and the next one's. Default: 0s.
    #[serde(
        default,
        with = "DurationText",
        skip_serializing_if = "Duration::is_zero"
    )]
    pub stagger: Duration,
    /// How long it lasts, from each node's turn.
    #[serde(
        default,
        rename = "for",
        with = "DurationText",
        skip_serializing_if = "Option::is_none"
    )]
    pub lasts: Option<Duration>,
}

shapes! {
    struct Nodes: extended::<OneOrMore<ObjectName>>(json!({"x-takes": "NODE,..."})), |field| {
        let (mut nodes, mut seen) = (field.decode_as::<OneOrMore<ObjectName>, Vec<String>>()?, BTreeSet::new());
        nodes.retain(|node| seen.insert(node.clone()));
        Some(nodes)
    };
    struct Percent: json!({"type": "number", "exclusiveMinimum": 0, "maximum": 100}), |field| match field.number(0.0..=100.0)? {
        0.0 => field.fail("0 chooses no node; give a number above it"),
        percent => Some(percent),
    };
}

impl Fault {
    /// Reads a fault from JSON or YAML.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        Tree::parse(bytes)?.decode(|field| field.decode())
    }

    pub fn of_request(body: &Tree) -> Result<Self, Problems> {
        body.decode(|field| field.coming_from(Origin::Request).decode())
    }
}
