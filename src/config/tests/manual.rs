//! Holds the manual to the code.

use serde_json::{Value, json};

use super::{EVERY_FIELD, fleet};
use crate::config::{Behavior, Decode, Fleet, Tree};

const FLEET_PAGE: &str = include_str!("../../../docs/fleet.md");
const BEHAVIORS_PAGE: &str = include_str!("../../../docs/behaviors.md");

/// The maps whose keys users choose.
const FREE_MAPS: [&str; 9] = [
    "reserved",
    "labels",
    "annotations",
    "featureGates",
    "quirks",
    "env",
    "attributes",
    "usage",
    "containers",
];

/// Every field in `value`, however deep, with what it holds.
fn fields(value: &Value) -> Vec<(&str, &Value)> {
    match value {
        Value::Array(items) => items.iter().flat_map(fields).collect(),
        Value::Object(map) => {
            let fixed = map
                .iter()
                .filter(|(key, _)| !FREE_MAPS.contains(&key.as_str()));
            let own = map.iter().map(|(key, value)| (key.as_str(), value));
            own.chain(fixed.flat_map(|(_, value)| fields(value)))
                .collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn every_field_is_in_the_manual() {
    let printed = json!(fleet(EVERY_FIELD).unwrap());
    for (name, _) in fields(&printed)
        .into_iter()
        .filter(|(name, _)| !name.contains('/'))
    {
        let name = format!("`{name}`");
        assert!(
            FLEET_PAGE.contains(&name) || BEHAVIORS_PAGE.contains(&name),
            "{name}"
        );
    }
}

#[test]
fn the_manual_has_the_real_defaults() {
    let printed = json!(Fleet::from_counts(1, 1, 1));
    for (name, value) in fields(&printed) {
        let default = match value {
            Value::String(text) if text != "node" => text.clone(),
            Value::Number(number) => number.as_f64().unwrap().to_string(),
            Value::Bool(on) => on.to_string(),
            _ => continue,
        };
        let row = format!("| `{name}` | `{default}` |");
        assert!(FLEET_PAGE.contains(&row), "{row}");
    }
}

#[test]
fn the_manuals_examples_are_valid() {
    for page in [FLEET_PAGE, BEHAVIORS_PAGE] {
        let examples: Vec<_> = page
            .split("```")
            .filter_map(|block| block.strip_prefix("yaml\n"))
            .collect();
        assert!(!examples.is_empty());
        for example in examples {
            let value = Tree::parse(example.as_bytes())
                .unwrap()
                .decode(Value::decode)
                .unwrap();
            let problems = match value["metadata"]["annotations"]["fauxlet.dev/behavior"].as_str() {
                Some(annotation) => Behavior::parse(annotation).err(),
                None => fleet(example).err(),
            };
            assert_eq!(problems, None, "{example}");
        }
    }
}
