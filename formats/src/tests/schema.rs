//! Holds the fleet's JSON Schema to its decoder.

use regex::Regex;
use serde_json::{Value, json};

use super::fleet;
use crate::read::EFFECTS;
use crate::schema_check::assert_schema;
use crate::{Pool, schema};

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
