//! Which Nodes of others' making a fleet plays.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::schema::{serde_as_text, short_for};
use crate::{Selector, shapes};

/// The pool that lends its settings where a rule names none.
pub const ADOPTED_POOL: &str = "adopted";

/// The annotation by which autoscalers hand a Node to KWOK.
const KWOK_ANNOTATION: &str = "kwok.x-k8s.io/node";

/// An entry of the fleet's `adopt`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = short_for("selector"))]
pub struct AdoptRule {
    pub selector: AdoptSelector,
    /// The pool whose settings the nodes get.
    #[serde(default = "adopted_pool")]
    pub pool: String,
}

fn adopted_pool() -> String {
    ADOPTED_POOL.to_owned()
}

/// `kwok`, a label selector, or both, as `kwok,zone=a`. It never chooses every Node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AdoptSelector {
    kwok: bool,
    labels: Selector,
}

serde_as_text!(AdoptSelector);

shapes! {
    impl AdoptSelector: json!({"type": "string"}), |field| field.parse("kwok, or a label selector as app=web", Self::from_str);
}

impl AdoptSelector {
    pub fn matches(
        &self,
        labels: &BTreeMap<String, String>,
        annotations: &BTreeMap<String, String>,
    ) -> bool {
        let is_kwoks = annotations
            .get(KWOK_ANNOTATION)
            .is_some_and(|it| it == "fake");
        (is_kwoks || !self.kwok) && self.labels.matches(labels)
    }
}

impl FromStr for AdoptSelector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, rest) = text.split_once(',').unwrap_or((text, ""));
        let kwok = first.trim() == "kwok";
        let labels: Selector = if kwok { rest } else { text }.parse()?;
        if !kwok && labels.is_empty() {
            return Err(
                "an empty selector would adopt every Node; write kwok, or labels as key=value"
                    .to_owned(),
            );
        }
        if labels.is_empty() && text.contains(',') {
            return Err(
                "nothing follows the comma; write labels there, or kwok alone for all of its Nodes"
                    .to_owned(),
            );
        }
        Ok(Self { kwok, labels })
    }
}

impl fmt::Display for AdoptSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.kwok, self.labels.is_empty()) {
            (true, true) => f.write_str("kwok"),
            (true, false) => write!(f, "kwok,{}", self.labels),
            (false, _) => self.labels.fmt(f),
        }
    }
}
