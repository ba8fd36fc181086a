//! Schemas for others: for the API's description, and for editors.

use schemars::Schema;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value, json};

const NUMBER: &str = r"^[-+]?[0-9.]+([eE][-+]?[0-9]+)?$";
const BOOLEAN: &str = "^([Tt]rue|TRUE|[Ff]alse|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF)$";

/// Without what only fauxlet's reader understands. Each value has its one JSON type, as the API asks.
pub fn published(schema: &Value) -> Value {
    let mut schema = Schema::try_from(schema.clone()).unwrap_or_default();
    let publish = |schema: &mut Schema| {
        let Some(keywords) = schema.as_object_mut() else {
            return;
        };
        let short = keywords.remove("x-short");
        keywords.retain(|keyword, _| !keyword.starts_with("x-"));
        if let Some(name) = short.as_ref().and_then(Value::as_str) {
            *schema = schemars::json_schema!({"anyOf": [keywords["properties"][name], keywords]});
        }
    };
    RecursiveTransform(publish).transform(&mut schema);
    schema.to_value()
}

/// The schema of a whole file. Text in which `placeholder` is found may stand for any key or value.
///
/// An editor reads `1.30` as a number and `"8"` as text. fauxlet takes either for what the field
/// needs, and an editor must not mark a file that fauxlet accepts.
pub fn for_editors(title: &str, schema: &Value, placeholder: Option<&str>) -> Value {
    let mut schema = published(schema);
    widen_children(&mut schema, placeholder);
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(title);
    schema
}

fn widen_children(schema: &mut Value, placeholder: Option<&str>) {
    for (keyword, inner) in schema.as_object_mut().into_iter().flatten() {
        let children = match (keyword.as_str(), inner) {
            ("properties", Value::Object(fields)) => fields.values_mut().collect(),
            ("anyOf", Value::Array(choices)) => choices.iter_mut().collect(),
            ("items" | "additionalProperties" | "propertyNames", child) => vec![child],
            _ => Vec::new(),
        };
        for child in children {
            widen(child, placeholder);
        }
    }
}

fn widen(schema: &mut Value, placeholder: Option<&str>) {
    widen_children(schema, placeholder);
    let mut types = match &schema["type"] {
        Value::Array(types) => types.clone(),
        Value::Null => return,
        one => vec![one.clone()],
    };
    if let Some(words) = schema.get_mut("enum").and_then(Value::as_array_mut) {
        if words.contains(&json!("True")) {
            words.extend([json!(true), json!(false)]);
        }
        schema.as_object_mut().map(|fields| fields.remove("type"));
        if let Some(pattern) = placeholder {
            *schema = json!({"anyOf": [schema.take(), {"type": "string", "pattern": pattern}]});
        }
        return;
    }
    let own = match types.first().and_then(Value::as_str) {
        Some("string") => schema["pattern"].as_str(),
        Some("integer" | "number") => Some(NUMBER),
        Some("boolean") => Some(BOOLEAN),
        _ => None,
    };
    let pattern = Vec::from_iter(own.into_iter().chain(placeholder)).join("|");
    if types.contains(&json!("string")) {
        let is_free = own.is_none();
        // A bare number is no duration, but 0 is.
        let is_duration = own.is_some_and(|own| own.contains("|ms|"));
        types.push(json!("number"));
        if is_duration {
            (schema["minimum"], schema["maximum"]) = (json!(0), json!(0));
        } else {
            types.push(json!("boolean"));
        }
        if !is_free {
            schema["pattern"] = json!(pattern);
        }
    } else if !pattern.is_empty() {
        types.push(json!("string"));
        schema["pattern"] = json!(pattern);
    }
    let mut seen = std::collections::BTreeSet::new();
    types.retain(|kind| seen.insert(kind.to_string()));
    schema["type"] = types.into();
}
