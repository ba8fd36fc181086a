//! Holds the JSON Schemas to the decoders. `scripts/check_schemas.py` holds real files to them.

use std::collections::BTreeSet;
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use super::fleet;
use crate::config::read::EFFECTS;
use crate::config::{Pool, Problems, schema};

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

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.json"));
    let wanted = format!("{schema:#}\n");
    if std::env::var_os("FAUXLET_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == wanted;
    assert!(is_current, "run this test with FAUXLET_UPDATE_DOCS=1");
}

#[test]
fn the_fleet_schema_is_the_decoders() {
    // An attribute's map has a type for its key, and no fields.
    assert_schema("fleet", &schema::fleet_file(), &["attributes"], |text| {
        fleet(text).err()
    });
}

/// Asserts that the pattern matches just those `words` that the decoder takes in their `pool`.
fn assert_pattern(schema: &Value, words: &str, pool: impl Fn(&str) -> Value) {
    let pattern = Regex::new(schema["pattern"].as_str().unwrap()).unwrap();
    for word in words.split(' ') {
        let read = Pool::parse_request("a", pool(word).to_string().as_bytes());
        assert_eq!(pattern.is_match(word), read.is_ok(), "{word}");
    }
}

#[test]
fn the_patterns_of_a_pool_are_the_decoders() {
    assert_pattern(
        &schema::node_resource(),
        "cpu gpu 0 a.com/b hugepages-2Mi hugepages-1.5Gi hugepages-0 hugepages-x attachable-volumes-a attachable-volumes-",
        |word| json!({"capacity": {word: "2M"}}),
    );
    assert_pattern(
        &schema::annotation_key(),
        "a A.com/b a/b/c -",
        |word| json!({"annotations": {word: ""}}),
    );
    assert_pattern(
        &schema::version(),
        "1.30 v1.34.3 v1.32.1-eks-5d6 1.32.1+k3s1 1.32-eks 1.30.1-1.32.0 1.32.1+a/b 1.3 1.03 1.3.0 2.0",
        |word| json!({"kubelet": {"version": word}}),
    );
    assert_pattern(
        &schema::taint_text(&EFFECTS),
        "a:NoExecute a=:NoExecute a.com/b=c:NoSchedule a=b :NoSchedule a=b=c:NoSchedule a:NoSchedule-",
        |word| json!({"taints": [word]}),
    );
    assert_pattern(
        &schema::sysctl_pattern(),
        "net.core.somaxconn kernel.msg* net.* net. net-* *",
        |word| json!({"kubelet": {"allowedUnsafeSysctls": [word]}}),
    );
    assert_pattern(
        &schema::semantic_version(),
        "1.2.3 1.2.3-rc.1+007 1.2 1.02.3 1.2.3-01 1.2.3+",
        |word| json!({"draDrivers": [{"attributes": {"a": {"version": word}}}]}),
    );
}
