//! The schemas of requests' bodies, as the API's description names them.
//!
//! `config` reads YAML, where `5` and `"5"` are the same text. JSON has types and the API's
//! description states them, so [`check_types`] holds a body to them once `config` has accepted it.

use fauxlet_formats::Fault;
use fauxlet_formats::schema::{list, object, pool_fields};
use serde_json::{Map, Value, json};

use super::problem::Problem;

pub use fauxlet_formats::schema::{fault_of_kind, pool};

/// The schemas that routes refer to by name.
pub fn components() -> Vec<(String, Value)> {
    [fault_components(), pool_components()].concat()
}

fn fault_components() -> Vec<(String, Value)> {
    let mut components = Vec::new();
    let mut mapping = Map::new();
    let mut choices = Vec::new();
    for kind in Fault::KINDS {
        let capitalized = |word: &str| {
            word.split_at_checked(1)
                .map(|(first, rest)| first.to_uppercase() + rest)
        };
        let name = kind
            .name
            .split('-')
            .filter_map(capitalized)
            .collect::<String>()
            + "Fault";
        mapping.insert(kind.name.to_owned(), reference(&name)["$ref"].clone());
        choices.push(reference(&name));
        components.push((name, fault_of_kind(kind.name)));
    }
    let fault = json!({
        "description": "Something to break, where, and for how long.",
        "oneOf": choices,
        "discriminator": {"propertyName": "kind", "mapping": mapping},
        "examples": [{"kind": "reboot", "nodes": ["node-0"], "for": "30s"}],
    });
    components.push(("Fault".to_owned(), fault));
    components
}

fn pool_components() -> Vec<(String, Value)> {
    let mut request = pool();
    request["description"] = json!("A pool as in a fleet file, but with no `command` plugin.");
    // The URL gives it. A body that repeats it, as one from a GET does, is taken if the two agree.
    request["properties"]["name"]["readOnly"] = json!(true);
    request["examples"] =
        json!([{"count": 2, "devicePlugins": [{"resource": "nvidia.com/gpu", "count": 8}]}]);
    let mut status = object(&["name", "count"], pool_fields());
    status["description"] =
        json!("A pool with its defaults filled in. Its plugins may have a `command`.");
    for plugins in ["devicePlugins", "draDrivers"] {
        status["properties"][plugins] = list(json!({"type": "object"}));
    }
    let pools = object(&["items"], [("items", list(reference("PoolStatus")))]);
    let components = [
        ("Pool", request),
        ("PoolStatus", status),
        ("PoolList", pools),
    ];
    components
        .map(|(name, schema)| (name.to_owned(), schema))
        .into()
}

pub fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

/// Refuses the first value whose JSON type is not the one in `schema`.
pub fn check_types(schema: &Value, value: &Value) -> Result<(), Problem> {
    check(schema, value, "")
}

fn check(schema: &Value, value: &Value, field: &str) -> Result<(), Problem> {
    let choices = schema["anyOf"]
        .as_array()
        .filter(|_| schema["type"].is_null());
    let choices = choices.map_or(std::slice::from_ref(schema), Vec::as_slice);
    let Some(schema) = choices
        .iter()
        .filter(|choice| types(choice).any(|name| is_of_type(value, name)))
        .min_by_key(|choice| lacks_a_field(value, choice))
    else {
        let expected: Vec<_> = choices
            .iter()
            .flat_map(types)
            .filter(|name| *name != "null")
            .collect();
        let fix = match value {
            Value::String(_) => "; remove its quotes",
            Value::Number(_) | Value::Bool(_) if expected.contains(&"string") => {
                "; put it in quotes"
            }
            _ => "",
        };
        return Err(Problem::bad(
            field,
            format!("must be a JSON {}{fix}", expected.join(" or ")),
        ));
    };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        check(&schema["items"], item, &format!("{field}[{index}]"))?;
    }
    for (name, member) in value.as_object().into_iter().flatten() {
        let schema = schema["properties"]
            .get(name)
            .unwrap_or(&schema["additionalProperties"]);
        let field = format!("{field}{}{name}", if field.is_empty() { "" } else { "." });
        if !schema.is_object() {
            return Err(Problem::bad(&field, "does not belong here; leave it out"));
        }
        check(schema, member, &field)?;
    }
    Ok(())
}

/// Whether `value` lacks a field that `schema` requires. That tells choices of one type apart.
fn lacks_a_field(value: &Value, schema: &Value) -> bool {
    let required = schema["required"].as_array().into_iter().flatten();
    required
        .filter_map(Value::as_str)
        .any(|name| value.get(name).is_none())
}

fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let one = std::slice::from_ref(&schema["type"]);
    schema["type"]
        .as_array()
        .map_or(one, Vec::as_slice)
        .iter()
        .filter_map(Value::as_str)
}

fn is_of_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => name == "number" || (name == "integer" && !number.is_f64()),
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fauxlet_formats::{Fleet, Pool};

    fn refused(schema: &Value, body: Value) -> Option<String> {
        let problem = json!(check_types(schema, &body).err()?);
        problem["detail"].as_str().map(str::to_owned)
    }

    #[test]
    fn a_wrong_type_is_refused_by_its_path() {
        let cases = [
            (
                json!({"count": "5"}),
                Some("count: must be a JSON integer; remove its quotes"),
            ),
            (
                json!({"labels": {"a": [1]}}),
                Some("labels.a[0]: must be a JSON string; put it in quotes"),
            ),
            (
                json!({"count": null, "labels": {"a": "b"}, "capacity": {"cpu": 0.5}}),
                None,
            ),
            (
                json!({"draDrivers": [{"attributes": {"a": {"version": "1.2.3"}, "b": {"bool": true}}}]}),
                None,
            ),
            (
                json!({"draDrivers": [{"attributes": {"a": {"int": "3"}}}]}),
                Some("draDrivers[0].attributes.a.int: must be a JSON integer; remove its quotes"),
            ),
        ];
        for (body, expected) in cases {
            assert_eq!(refused(&pool(), body).as_deref(), expected);
        }
    }

    #[test]
    fn the_pool_schema_has_every_field_that_a_pool_prints() {
        let mut full = Pool {
            provider_id: Some("a".into()),
            internal_ip: Some(true),
            images: Some(vec!["a".into()]),
            ..Fleet::from_counts(1, 1, 1).pools.remove(0)
        };
        full.kubelet.version = "1.34".parse().ok();
        assert_eq!(refused(&pool(), json!(full)), None);
    }
}
