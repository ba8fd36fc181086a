//! The schema of a fault, from the table of kinds.

use serde_json::{Map, Value, json};

use super::reference;
use super::values::*;
use crate::config::{Fault, FaultField, FaultKind, FieldType, Rpc};

pub fn components() -> Vec<(String, Value)> {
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
        components.push((name, of_kind(kind)));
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

/// The schema of the kind with this name.
pub fn fault_of_kind(name: &str) -> Value {
    let kind = Fault::KINDS.iter().find(|kind| kind.name == name);
    kind.map(of_kind).unwrap_or_default()
}

fn of_kind(kind: &FaultKind) -> Value {
    let required = kind
        .fields()
        .filter(|field| field.required)
        .map(|field| field.name);
    let required: Vec<_> = ["kind"].into_iter().chain(required).collect();
    let fields = kind.fields().map(|field| (field.name, of_field(field)));
    let mut schema = object(&required, fields.chain([("kind", word(&[kind.name]))]));
    schema["description"] = json!(kind.description);
    if kind.has_nodes() {
        let choosers = ["nodes", "pool", "selector", "count", "percent"];
        schema["anyOf"] = json!(choosers.map(|name| given(&[name])));
        let mut clashes = vec![given(&["count", "percent"])];
        if kind.fields().any(|field| field.name == "driver") {
            clashes.push(given(&["resource", "driver"]));
        }
        if kind.fields().any(|field| field.name == "rpc") {
            clashes.extend(["resource", "driver"].map(foreign_calls));
        }
        schema["not"] = any_of(clashes);
    }
    schema
}

/// Holds for an object that has all these fields, and no null in them.
fn given(names: &[&str]) -> Value {
    let not_null = |name: &&str| ((*name).to_owned(), json!({"not": {"type": "null"}}));
    json!({"required": names, "properties": names.iter().map(not_null).collect::<Map<_, _>>()})
}

/// Holds for an object whose `rpc` is never made to the plugins that `field` chooses.
fn foreign_calls(field: &str) -> Value {
    let foreign = Rpc::ALL
        .into_iter()
        .filter(|rpc| rpc.foreign_field() == Some(field));
    let mut schema = given(&[field, "rpc"]);
    schema["properties"]["rpc"] = word(&Vec::from_iter(foreign.map(Rpc::name)));
    schema
}

fn of_field(field: &FaultField) -> Value {
    let mut schema = match field.takes {
        FieldType::Bool => boolean(),
        FieldType::Integer { min, max } => integer(min, max),
        FieldType::Percent => json!({"type": "number", "exclusiveMinimum": 0, "maximum": 100}),
        FieldType::Text => of_text(field.name),
        FieldType::Choice(words) => word(words),
        FieldType::Duration => duration(),
        FieldType::DurationRange => duration_range(),
        FieldType::Selector => any_of([json!({"type": "string"}), map(label_key(), label_value())]),
        FieldType::Names => one_or_more(&[subdomain(253)]),
        FieldType::Devices => {
            let mut id = text();
            id["minLength"] = json!(1);
            one_or_more(&[id, integer(0, u32::MAX)])
        }
    };
    schema["description"] = json!(field.description);
    schema
}

fn of_text(field: &str) -> Value {
    match field {
        "pool" => subdomain(63),
        "pod" => subdomain(253),
        "namespace" | "container" => dns_label(),
        "resource" => extended_resource(),
        "driver" => matching("[A-Za-z0-9]([-.A-Za-z0-9]{0,61}[A-Za-z0-9])?"),
        "type" => label_key(),
        "image" => image(),
        _ => text(),
    }
}
