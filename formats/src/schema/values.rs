//! The building blocks of the schemas.

use serde_json::{Map, Value, json};

use crate::limits::MAX_TEXT_BYTES;

const DNS_LABEL: &str = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const LABEL_WORD: &str = "[A-Za-z0-9]([-_.A-Za-z0-9]{0,61}[A-Za-z0-9])?";
const SUFFIX: &str = "([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?";
const DURATION: &str = r"\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)";

/// An object with only these fields. A null counts as absent in those that are not `required`.
pub fn object<'a>(required: &[&str], fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let fields = fields
        .into_iter()
        .map(|(name, schema)| match required.contains(&name) {
            true => (name.to_owned(), schema),
            false => (name.to_owned(), or_null(schema)),
        });
    let properties: Map<_, _> = fields.collect();
    json!({"type": "object", "required": required, "properties": properties, "additionalProperties": false})
}

pub fn or_null(mut schema: Value) -> Value {
    if let Some(choices) = schema.get_mut("anyOf").and_then(Value::as_array_mut) {
        choices.push(json!({"type": "null"}));
        return schema;
    }
    if schema.get("type").is_none() {
        return schema;
    }
    if let Some(words) = schema.get_mut("enum").and_then(Value::as_array_mut) {
        words.push(Value::Null);
    }
    schema["type"] = json!([schema["type"], "null"]);
    schema
}

pub fn map(keys: Value, values: Value) -> Value {
    json!({"type": "object", "propertyNames": keys, "additionalProperties": values})
}

pub fn list(items: Value) -> Value {
    json!({"type": "array", "items": items})
}

pub fn any_of(choices: impl IntoIterator<Item = Value>) -> Value {
    json!({"anyOf": Vec::from_iter(choices)})
}

/// One of `choices`, or a list of one or more.
pub fn one_or_more(choices: &[Value]) -> Value {
    let items = match choices {
        [only] => only.clone(),
        _ => any_of(choices.to_vec()),
    };
    let many = json!({"type": "array", "items": items, "minItems": 1});
    any_of([many].into_iter().chain(choices.to_vec()))
}

pub fn boolean() -> Value {
    json!({"type": "boolean"})
}

pub fn integer(min: u64, max: impl Into<u64>) -> Value {
    json!({"type": "integer", "minimum": min, "maximum": max.into()})
}

pub fn text() -> Value {
    json!({"type": "string", "maxLength": MAX_TEXT_BYTES})
}

pub fn word(words: &[&str]) -> Value {
    json!({"type": "string", "enum": words})
}

pub fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": format!("^({pattern})$")})
}

fn at_most(length: usize, mut schema: Value) -> Value {
    schema["maxLength"] = json!(length);
    schema
}

fn subdomain_pattern() -> String {
    format!(r"{DNS_LABEL}(\.{DNS_LABEL})*")
}

pub fn dns_label() -> Value {
    at_most(63, matching(DNS_LABEL))
}

pub fn subdomain(length: usize) -> Value {
    at_most(length, matching(&subdomain_pattern()))
}

/// A word after a domain and a slash, which may be left out.
pub fn qualified(word: &str) -> Value {
    matching(&format!("({}/)?{word}", subdomain_pattern()))
}

pub fn label_key() -> Value {
    qualified(LABEL_WORD)
}

pub fn label_value() -> Value {
    matching(&format!("({LABEL_WORD})?"))
}

/// As for `kubectl taint`.
pub fn taint_text(effects: &[&str]) -> Value {
    qualified(&format!(
        "{LABEL_WORD}(=({LABEL_WORD})?)?:({})",
        effects.join("|")
    ))
}

/// Unlike a label's, an annotation's domain may have capitals.
pub fn annotation_key() -> Value {
    let domain = subdomain_pattern().replace("a-z", "A-Za-z");
    matching(&format!("({domain}/)?{LABEL_WORD}"))
}

pub fn node_resource() -> Value {
    let choices = [
        "cpu|memory|ephemeral-storage|pods".to_owned(),
        format!(r"hugepages-[0.]*[1-9][0-9]*(\.[0-9]+)?{SUFFIX}"),
        "attachable-volumes-[-_.A-Za-z0-9]{0,43}[A-Za-z0-9]".to_owned(),
        format!("{}/{LABEL_WORD}", subdomain_pattern()),
    ];
    matching(&choices.join("|"))
}

pub fn extended_resource() -> Value {
    let mut schema = matching(&format!("{}/{LABEL_WORD}", subdomain_pattern()));
    schema["not"] = json!({"type": "string", "pattern": r"kubernetes\.io/|^requests\."});
    schema
}

pub fn sysctl_pattern() -> Value {
    matching(r"[a-z0-9]([-_./a-z0-9]*[a-z0-9])?([_./]*\*)?")
}

pub fn semantic_version() -> Value {
    let number = "(0|[1-9][0-9]*)";
    let part = "(0|[1-9][0-9]*|[0-9]*[-A-Za-z][-A-Za-z0-9]*)";
    let build = r"\+[-A-Za-z0-9]+(\.[-A-Za-z0-9]+)*";
    let pattern = format!(r"{number}\.{number}\.{number}(-{part}(\.{part})*)?({build})?");
    at_most(64, matching(&pattern))
}

pub fn image() -> Value {
    matching("[!-~]{1,1024}")
}

pub fn duration() -> Value {
    matching(DURATION)
}

/// A duration with a lower bound, which a pattern cannot state. The `example` is within it.
pub fn positive_duration(example: &str) -> Value {
    let mut schema = duration();
    schema["not"] = json!({"const": "0"});
    schema["examples"] = json!([example]);
    schema
}

pub fn duration_range() -> Value {
    matching(&format!(r"{DURATION}(\.\.{DURATION})?"))
}

pub fn quantity() -> Value {
    let pattern = format!(r"\+?([0-9]+(\.[0-9]*)?|\.[0-9]+){SUFFIX}");
    any_of([matching(&pattern), json!({"type": "number", "minimum": 0})])
}

pub fn string() -> Value {
    json!({"type": "string"})
}

pub fn selector() -> Value {
    any_of([string(), map(label_key(), label_value())])
}

/// Not `1.2` to `1.9`, which are taken for versions that have lost their zero.
pub fn version() -> Value {
    matching(r"v?1\.([0-9]+\.[0-9]+((-[A-Za-z]|\+)[-+.A-Za-z0-9]*)?|0*([01]|[1-9][0-9]+))")
}

pub fn feature_gates() -> Value {
    map(matching("[A-Z][A-Za-z0-9]*"), boolean())
}

/// A list of at most `limit` items.
pub fn bounded_list(items: Value, limit: usize) -> Value {
    json!({"type": "array", "items": items, "maxItems": limit})
}
