//! Which nodes a pod or a volume is for.

use std::sync::Arc;

use serde::Deserialize;

use super::{Meta, shared};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelector {
    #[serde(deserialize_with = "shared")]
    pub node_selector_terms: Arc<[NodeSelectorTerm]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NodeSelectorTerm {
    pub match_expressions: Box<[NodeRequirement]>,
    pub match_fields: Box<[NodeRequirement]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct NodeRequirement {
    pub key: String,
    pub operator: String,
    pub values: Box<[String]>,
}

impl NodeSelector {
    pub fn selects(&self, meta: &Meta) -> bool {
        let is_met = |term: &NodeSelectorTerm| {
            (!term.match_expressions.is_empty() || !term.match_fields.is_empty())
                && term
                    .match_expressions
                    .iter()
                    .all(|rule| holds(rule, meta.labels.get(&rule.key).map(String::as_str)))
                && term
                    .match_fields
                    .iter()
                    .all(|rule| holds(rule, (rule.key == "metadata.name").then_some(&*meta.name)))
        };
        self.node_selector_terms.iter().any(is_met)
    }
}

fn holds(rule: &NodeRequirement, value: Option<&str>) -> bool {
    let is_listed = value.is_some_and(|value| rule.values.iter().any(|it| it == value));
    let order = || {
        Some(
            value?
                .parse::<i64>()
                .ok()?
                .cmp(&rule.values.first()?.parse().ok()?),
        )
    };
    match rule.operator.as_str() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => order().is_some_and(|order| order.is_gt()),
        "Lt" => order().is_some_and(|order| order.is_lt()),
        _ => false,
    }
}
