//! The schema of a fault, from the table of kinds.

use serde_json::{Map, Value, json};

use super::values::*;
use crate::read::CHOOSERS;
use crate::{Fault, FaultField, FaultKind, FieldType, Rpc};

/// A fault of any kind, as one object, in which an editor can offer every field.
pub fn any_fault() -> Value {
    let kinds: Vec<_> = Fault::KINDS.iter().map(|kind| kind.name).collect();
    let fields = Fault::KINDS.iter().rev().flat_map(FaultKind::fields);
    let fields = fields.map(|field| (field.name, of_field(field)));
    let mut schema = object(&["kind"], fields.chain([("kind", word(&kinds))]));
    let narrowed = |kind: &FaultKind| {
        let names = kind.fields().map(|field| field.name).chain(["kind"]);
        json!({
            "if": {"type": "object", "required": ["kind"], "properties": {"kind": {"const": kind.name}}},
            "then": {"required": required(kind), "propertyNames": {"enum": Vec::from_iter(names)}},
        })
    };
    schema["allOf"] = Fault::KINDS.iter().map(narrowed).collect();
    schema
}

fn required(kind: &FaultKind) -> Vec<&'static str> {
    let own = kind.fields().filter(|field| field.required);
    ["kind"]
        .into_iter()
        .chain(own.map(|field| field.name))
        .collect()
}

/// The schema of the kind with this name.
pub fn fault_of_kind(name: &str) -> Value {
    let kind = Fault::KINDS.iter().find(|kind| kind.name == name);
    kind.map(of_kind).unwrap_or_default()
}

fn of_kind(kind: &FaultKind) -> Value {
    let fields = kind.fields().map(|field| (field.name, of_field(field)));
    let mut schema = object(
        &required(kind),
        fields.chain([("kind", word(&[kind.name]))]),
    );
    schema["description"] = json!(kind.description);
    if kind.has_nodes() {
        schema["anyOf"] = json!(CHOOSERS.map(|name| given(&[name])));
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
        FieldType::Selector => {
            let mut labels = map(label_key(), label_value());
            labels["minProperties"] = json!(1);
            any_of([json!({"type": "string", "pattern": r"\S"}), labels])
        }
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
