//! Faults, in the one shape that HTTP, the command line and scenarios share.

mod action;
mod kinds;
mod plugin;
mod program;

use std::collections::BTreeSet;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::{action::*, kinds::*, plugin::*, program::*};
use crate::limits::MAX_NODES;
use crate::names::{LabelKey, ObjectName, ShortName};
use crate::schema::{OneOrMore, extended, reader};
use crate::{DurationRange, DurationText, Origin, Problems, Selector, Tree, shapes};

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
    /// Takes all nodes with one value of this label as one, such as a rack.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<LabelKey>", extend("x-takes" = "LABEL", "examples" = ["topology.kubernetes.io/zone"]))]
    pub by: Option<String>,
    /// Makes what is random repeatable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The wait before it begins, or a range as 0s..30s. Default: 0s.
    #[serde(default, skip_serializing_if = "DurationRange::is_zero")]
    pub after: DurationRange,
    /// The wait between one node's turn and the next one's. Default: 0s.
    #[serde(
        default,
        with = "DurationText",
        skip_serializing_if = "Duration::is_zero"
    )]
    pub stagger: Duration,
    /// How long it lasts, from each node's turn, or a range.
    #[serde(rename = "for", skip_serializing_if = "Option::is_none")]
    pub lasts: Option<DurationRange>,
    /// Makes it come again so often, with a new choice each time, until it is healed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub every: Option<DurationRange>,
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
    /// Whether it takes only some of the nodes that meet its conditions.
    pub fn is_narrowed(&self) -> bool {
        self.count.is_some() || self.percent.is_some() || self.by.is_some() && self.nodes.is_empty()
    }

    /// Whether anything that it does is drawn from its seed.
    pub fn is_random(&self) -> bool {
        let mut times = [Some(self.after), self.lasts, self.every]
            .into_iter()
            .flatten();
        self.is_narrowed()
            || self.action.device_count().is_some()
            || times.any(|it| it.min < it.max)
    }

    /// Whether all of it begins as soon as it is accepted.
    pub fn is_prompt(&self) -> bool {
        self.after.is_zero() && self.stagger.is_zero() && self.every.is_none()
    }

    /// Whether it is over some time, though nobody heals it.
    pub fn ends_by_itself(&self) -> bool {
        self.every.is_none() && (self.lasts.is_some() || self.action.ends_by_itself())
    }

    /// Reads a fault from JSON or YAML.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        Tree::parse(bytes)?.decode(|field| field.decode())
    }

    pub fn of_request(body: &Tree) -> Result<Self, Problems> {
        body.decode(|field| field.coming_from(Origin::Request).decode())
    }
}
