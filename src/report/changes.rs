//! How two versions of an object differ, in lines.

use std::collections::BTreeSet;

use serde_json::Value;

/// These change with every write, and say nothing.
const NOISE: [&str; 4] = [
    "managedFields",
    "resourceVersion",
    "lastHeartbeatTime",
    "lastProbeTime",
];

pub fn lines(old: &Value, new: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    compare("", old, new, &mut lines);
    lines
}

fn compare(path: &str, old: &Value, new: &Value, lines: &mut Vec<String>) {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(before), Value::Object(after)) => {
            for key in BTreeSet::from_iter(before.keys().chain(after.keys())) {
                if !NOISE.contains(&key.as_str()) {
                    compare(&format!("{path}.{key}"), &old[key], &new[key], lines);
                }
            }
        }
        (Value::Array(before), Value::Array(after)) => {
            let [before, after] = [before, after].map(|it| by_name(it));
            for key in BTreeSet::from_iter(before.keys().chain(after.keys())) {
                let [old, new] =
                    [&before, &after].map(|it| it.get(key).copied().unwrap_or(&Value::Null));
                compare(&format!("{path}[{key}]"), old, new, lines);
            }
        }
        (Value::Null, _) => lines.push(format!("+ {path}: {new}")),
        (_, Value::Null) => lines.push(format!("- {path}: {old}")),
        _ => lines.push(format!("  {path}: {old} → {new}")),
    }
}

/// The items of a list by their `name` or `type`, or else by their place.
fn by_name(items: &[Value]) -> std::collections::BTreeMap<String, &Value> {
    let mut all = std::collections::BTreeMap::new();
    for (index, item) in items.iter().enumerate() {
        let name = item["name"]
            .as_str()
            .or(item["type"].as_str())
            .filter(|it| !all.contains_key(*it));
        all.insert(name.map_or(index.to_string(), str::to_owned), item);
    }
    all
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn a_condition_is_followed_to_its_new_place() {
        let old =
            json!({"resourceVersion": "1", "a": 1, "list": [{"type": "Ready", "status": "False"}]});
        let new = json!({"resourceVersion": "2", "list": [{"type": "New"}, {"type": "Ready", "status": "True"}]});
        let want = [
            "- .a: 1",
            r#"+ .list[New]: {"type":"New"}"#,
            r#"  .list[Ready].status: "False" → "True""#,
        ];
        assert_eq!(super::lines(&old, &new), want);
    }
}
