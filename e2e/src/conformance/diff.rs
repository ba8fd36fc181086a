//! Says where an observation departs from its recording.

use std::collections::BTreeSet;

use serde_json::Value;

/// For each difference its path, then `-` before what was recorded and `+` before what was seen.
pub fn describe(recorded: &Value, seen: &Value) -> String {
    let mut lines = Vec::new();
    compare("", Some(recorded), Some(seen), &mut lines);
    lines.join("\n")
}

fn compare(path: &str, recorded: Option<&Value>, seen: Option<&Value>, lines: &mut Vec<String>) {
    match (recorded, seen) {
        _ if recorded == seen => {}
        (Some(Value::Object(recorded)), Some(Value::Object(seen))) => {
            for key in recorded.keys().chain(seen.keys()).collect::<BTreeSet<_>>() {
                compare(
                    &format!("{path}.{key}"),
                    recorded.get(key),
                    seen.get(key),
                    lines,
                );
            }
        }
        (Some(Value::Array(recorded)), Some(Value::Array(seen))) => {
            compare_lists(path, recorded, seen, lines)
        }
        _ => report(path, recorded, seen, lines),
    }
}

fn compare_lists(path: &str, recorded: &[Value], seen: &[Value], lines: &mut Vec<String>) {
    let missing: Vec<_> = recorded
        .iter()
        .filter(|item| !seen.contains(item))
        .collect();
    let extra: Vec<_> = seen
        .iter()
        .filter(|item| !recorded.contains(item))
        .collect();
    if missing.is_empty() && extra.is_empty() {
        report(path, recorded, seen, lines);
    } else if recorded.len() == seen.len() && recorded.iter().all(Value::is_object) {
        for (index, (recorded, seen)) in recorded.iter().zip(seen).enumerate() {
            compare(
                &format!("{path}[{index}]"),
                Some(recorded),
                Some(seen),
                lines,
            );
        }
    } else {
        report(path, missing, extra, lines);
    }
}

fn report<'a>(
    path: &str,
    recorded: impl IntoIterator<Item = &'a Value>,
    seen: impl IntoIterator<Item = &'a Value>,
    lines: &mut Vec<String>,
) {
    lines.push(format!("  {}", path.trim_start_matches('.')));
    lines.extend(recorded.into_iter().map(|value| format!("    - {value}")));
    lines.extend(seen.into_iter().map(|value| format!("    + {value}")));
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn shows_changed_missing_and_reordered_values() {
        let recorded =
            json!({"events": ["a", "b"], "list": [{"x": 1, "y": null}], "order": [1, 2]});
        let seen = json!({"events": ["b", "c"], "list": [{"x": 2}], "order": [2, 1]});
        let expected = [
            "  events\n    - \"a\"\n    + \"c\"",
            "  list[0].x\n    - 1\n    + 2",
            "  list[0].y\n    - null",
            "  order\n    - 1\n    - 2\n    + 2\n    + 1",
        ];
        assert_eq!(super::describe(&recorded, &seen), expected.join("\n"));
    }
}
