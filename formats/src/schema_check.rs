//! Holds a JSON Schema to its decoder, in tests. `scripts/check_schemas.py` holds real files to it.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Value, json};

use crate::Problems;

/// A field that is near no other, so that its refusal lists them all.
const STRANGER: &str = "zzzzzzzzzzzz";

/// Calls `visit` for each object with fixed fields, with a document that has the stranger there.
fn each_object(
    schema: &Value,
    around: &dyn Fn(Value) -> Value,
    visit: &mut dyn FnMut(&Value, Value),
) {
    if schema["additionalProperties"] == false {
        visit(schema, around(json!({STRANGER: 1})));
    } else if let Some(values) = schema.get("additionalProperties") {
        each_object(values, &|value| around(json!({"a": value})), visit);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        each_object(field, &|value| around(json!({name: value})), visit);
    }
    for choice in schema["anyOf"].as_array().into_iter().flatten() {
        each_object(choice, around, visit);
    }
    if let Some(items) = schema.get("items") {
        each_object(items, &|value| around(json!([value])), visit);
    }
}

/// Asserts that each object has just the fields that `read` knows there, but for those under a
/// field that is `excused`, and that `schemas/NAME.json` is up to date.
pub fn assert_schema(
    name: &str,
    schema: &Value,
    excused: &[&str],
    read: fn(&str) -> Option<Problems>,
) {
    let mut count = 0;
    each_object(schema, &|value| value, &mut |object, document| {
        let text = document.to_string();
        if excused
            .iter()
            .any(|name| text.contains(&format!("\"{name}\"")))
        {
            return;
        }
        let problems = read(&text).expect(&text);
        let mut messages = problems.list.iter().map(|problem| &problem.message);
        let known = messages.find_map(|message| message.strip_prefix("unknown field; use "));
        let known = known.expect(&text).split([',', ' ']);
        let known: BTreeSet<_> = known.filter(|word| !["", "or"].contains(word)).collect();
        let fields = object["properties"].as_object().unwrap().keys();
        assert_eq!(
            BTreeSet::from_iter(fields.map(String::as_str)),
            known,
            "{text}"
        );
        count += 1;
    });
    assert!(count >= 10, "only {count} objects were compared");

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../schemas/{name}.json"));
    let wanted = format!("{schema:#}\n");
    if std::env::var_os("FAUXLET_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == wanted;
    assert!(is_current, "run this test with FAUXLET_UPDATE_DOCS=1");
}
