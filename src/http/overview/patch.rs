//! Writes JSON Merge Patches, as RFC 7396 describes them.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Map, Value};

type Object = Map<String, Value>;

/// The patch between two sets of objects. Only those whose text differs are read.
pub fn of_texts(old: &Texts, new: &Texts) -> Object {
    let unlike = |one: &Texts, other: &Texts| -> Object {
        let differing = one
            .iter()
            .filter(|(key, text)| other.get(*key).map(|it| it.get()) != Some(text.get()));
        differing
            .map(|(key, text)| {
                (
                    key.clone(),
                    serde_json::from_str(text.get()).unwrap_or_default(),
                )
            })
            .collect()
    };
    between(&unlike(old, new), unlike(new, old))
}

fn between(old: &Object, new: Object) -> Object {
    let gone = old.keys().filter(|key| !new.contains_key(*key));
    let mut patch: Object = gone.map(|key| (key.clone(), Value::Null)).collect();
    for (key, value) in new {
        let change = match (old.get(&key), value) {
            (Some(before), value) if *before == value => continue,
            (Some(Value::Object(before)), Value::Object(value)) => between(before, value).into(),
            (_, value) => value,
        };
        patch.insert(key, change);
    }
    patch
}

/// Objects by their key. They are kept as JSON text, which is small and quick to compare.
pub type Texts = BTreeMap<String, Box<RawValue>>;

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn texts(objects: Value) -> Texts {
        let objects = objects.as_object().unwrap().iter();
        objects
            .map(|(key, object)| {
                (
                    key.clone(),
                    serde_json::value::to_raw_value(object).unwrap(),
                )
            })
            .collect()
    }

    #[test]
    fn a_patch_holds_only_what_differs() {
        let old = texts(json!({
            "same": {"power": "on"},
            "gone": {"power": "on"},
            "edited": {"pool": "a", "faults": [1, 2], "problem": "x", "labels": {"a": "1", "b": "2"}},
        }));
        let new = texts(json!({
            "same": {"power": "on"},
            "added": {"power": "off", "labels": {}},
            "edited": {"pool": "a", "faults": [1], "problem": null, "labels": {"a": "1", "c": "3"}},
        }));
        let expected = json!({
            "gone": null,
            "added": {"power": "off", "labels": {}},
            "edited": {"faults": [1], "problem": null, "labels": {"b": null, "c": "3"}},
        });
        assert_eq!(Value::from(of_texts(&old, &new)), expected);
        assert!(of_texts(&new, &new).is_empty());
    }
}
