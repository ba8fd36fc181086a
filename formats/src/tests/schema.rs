//! Holds the patterns that editors get to the readers that fauxlet uses in their place.

use regex::Regex;
use serde_json::{Value, json};

use super::request;
use crate::names::{SemanticVersion, Sysctl};
use crate::resources::NodeResource;
use crate::schema::schema_of;
use crate::{AnnotationKey, TaintText, Version};

/// Asserts that the pattern matches just those `words` that the decoder takes in their `pool`.
fn assert_pattern(schema: &Value, words: &str, pool: impl Fn(&str) -> Value) {
    let pattern = Regex::new(schema["pattern"].as_str().unwrap()).unwrap();
    for word in words.split(' ') {
        let read = request("a", pool(word).to_string().as_bytes());
        assert_eq!(pattern.is_match(word), read.is_ok(), "{word}");
    }
}

#[test]
fn the_patterns_of_a_pool_are_the_decoders() {
    assert_pattern(
        schema_of::<NodeResource>(),
        "cpu gpu 0 a.com/b hugepages-2Mi hugepages-1.5Gi hugepages-0 hugepages-x attachable-volumes-a attachable-volumes-",
        |word| json!({"capacity": {word: "2M"}}),
    );
    assert_pattern(
        schema_of::<AnnotationKey>(),
        "a A.com/b a/b/c -",
        |word| json!({"annotations": {word: ""}}),
    );
    assert_pattern(
        schema_of::<Version>(),
        "1.30 v1.34.3 v1.32.1-eks-5d6 1.32.1+k3s1 1.32-eks 1.30.1-1.32.0 1.32.1+a/b 1.3 1.03 1.3.0 2.0",
        |word| json!({"kubelet": {"version": word}}),
    );
    assert_pattern(
        schema_of::<TaintText>(),
        "a:NoExecute a=:NoExecute a.com/b=c:NoSchedule a=b :NoSchedule a=b=c:NoSchedule a:NoSchedule-",
        |word| json!({"taints": [word]}),
    );
    assert_pattern(
        schema_of::<Sysctl>(),
        "net.core.somaxconn kernel.msg* net.* net. net-* *",
        |word| json!({"kubelet": {"allowedUnsafeSysctls": [word]}}),
    );
    assert_pattern(
        schema_of::<SemanticVersion>(),
        "1.2.3 1.2.3-rc.1+007 1.2 1.02.3 1.2.3-01 1.2.3+",
        |word| json!({"draDrivers": [{"attributes": {"a": {"version": word}}}]}),
    );
}
