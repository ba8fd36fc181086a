//! What a case can wait for.

use serde::Deserialize;
use serde_json::{Value, json};

/// A test of a subject as [`subject`](super::subject) shows it, before normalising.
#[derive(Debug, Deserialize)]
pub enum Condition {
    Exists,
    Gone,
    /// Has a true Ready condition.
    Ready,
    /// Has a false Ready condition.
    NotReady,
    Running,
    Succeeded,
    Failed,
    /// Has a true condition of this type.
    #[serde(rename = "condition")]
    True(String),
    /// Some container waits for this reason.
    #[serde(rename = "waiting")]
    Waiting(String),
    /// Some container runs, and has been restarted so many times.
    #[serde(rename = "restarted")]
    Restarted(u32),
    /// Has an event whose line contains this text.
    #[serde(rename = "event")]
    Event(String),
    /// A plugin has logged a line that contains this text.
    #[serde(rename = "call")]
    Call(String),
    /// Contains this value: each key of a map, and each item of a list in any order. A null stands
    /// for a key that is absent.
    #[serde(rename = "has")]
    Has(Value),
    #[serde(rename = "all")]
    All(Vec<Condition>),
}

impl Condition {
    pub fn holds(&self, subject: &Value) -> bool {
        let status = |pattern: Value| contains(&subject["status"], &pattern);
        let condition = |kind: &str, value: &str| {
            status(json!({"conditions": [{"type": kind, "status": value}]}))
        };
        let container = |pattern: Value| {
            [
                "containerStatuses",
                "initContainerStatuses",
                "ephemeralContainerStatuses",
            ]
            .into_iter()
            .any(|list| status(json!({list: [pattern]})))
        };
        let gone = subject.is_null() || subject["gone"] == true;
        match self {
            Self::Exists => !gone,
            Self::Gone => gone,
            Self::Ready => condition("Ready", "True"),
            Self::NotReady => condition("Ready", "False"),
            Self::Running => status(json!({"phase": "Running"})),
            Self::Succeeded => status(json!({"phase": "Succeeded"})),
            Self::Failed => status(json!({"phase": "Failed"})),
            Self::True(kind) => condition(kind, "True"),
            Self::Waiting(reason) => container(json!({"state": {"waiting": {"reason": reason}}})),
            Self::Restarted(count) => {
                container(json!({"restartCount": count, "state": {"running": {}}}))
            }
            Self::Event(text) => has_line(&subject["events"], text),
            Self::Call(text) => {
                has_line(&subject["calls"], text) || has_line(&subject["registration"], text)
            }
            Self::Has(pattern) => contains(subject, pattern),
            Self::All(conditions) => conditions.iter().all(|each| each.holds(subject)),
        }
    }
}

fn has_line(lines: &Value, text: &str) -> bool {
    let mut lines = lines
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    lines.any(|line| line.contains(text))
}

fn contains(value: &Value, pattern: &Value) -> bool {
    match (value, pattern) {
        (Value::Object(_), Value::Object(wanted)) => {
            wanted.iter().all(|(key, part)| contains(&value[key], part))
        }
        (Value::Array(items), Value::Array(wanted)) => wanted
            .iter()
            .all(|part| items.iter().any(|item| contains(item, part))),
        _ => value == pattern,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_part_of_a_value() {
        let value = json!({"a": [{"x": 1, "y": 2}, {"x": 3}], "b": "text"});
        assert!(contains(
            &value,
            &json!({"a": [{"x": 3}, {"y": 2}], "c": null})
        ));
        assert!(!contains(&value, &json!({"a": [{"x": 3, "y": 2}]})));
        assert!(!contains(&value, &json!({"b": null})));
        assert!(!contains(&value, &json!({"c": {}})));
    }
}
