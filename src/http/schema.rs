//! The schemas of requests' bodies, as the API's description names them.

use fauxlet_formats::schema::{field_names, published, schema_of};
use fauxlet_formats::{FaultKind, PluginCommand, Pool};
use serde_json::{Map, Value, json};

/// The schemas that routes refer to by name.
pub fn components() -> Vec<(String, Value)> {
    [fault_components(), pool_components()].concat()
}

fn fault_components() -> Vec<(String, Value)> {
    let mut components = Vec::new();
    let mut mapping = Map::new();
    let mut choices = Vec::new();
    for kind in FaultKind::all() {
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
        components.push((name, kind.published()));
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
    let mut request = published(schema_of::<Pool>());
    let mut status = request.clone();
    for plugins in ["devicePlugins", "draDrivers"] {
        if let Value::Object(fields) = &mut request["properties"][plugins]["items"]["properties"] {
            fields.retain(|name, _| !field_names::<PluginCommand>().contains(&name.as_str()));
        }
    }
    request["description"] = json!("A pool as in a fleet file, but with no `command` plugin.");
    // The URL gives it. A body that repeats it, as one from a GET does, is taken if the two agree.
    request["properties"]["name"]["readOnly"] = json!(true);
    request["examples"] =
        json!([{"count": 2, "devicePlugins": [{"resource": "nvidia.com/gpu", "count": 8}]}]);
    status["description"] = json!("A pool with its defaults filled in.");
    status["required"] = json!(["name", "count"]);
    let items = json!({"type": "array", "items": reference("PoolStatus")});
    let pools = json!({"type": "object", "required": ["items"], "properties": {"items": items}});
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
