//! One type declares a format, and its JSON Schema does the rest.
//!
//! A type derives `Serialize`, `Deserialize` and `JsonSchema`. [`Field::decode`](crate::Field::decode)
//! walks a document beside that schema, logs each value that does not fit, and hands the rest to serde.
//! The same schema, with its doc comments and defaults, goes to editors and into the API's description.
//!
//! ```text
//! #[derive(Default, Serialize, Deserialize, JsonSchema)]
//! #[serde(default)]
//! #[schemars(transform = rule(Self::check))]   // for what one field says of another
//! struct Disk {
//!     #[schemars(with = "DnsLabel")]           // a shape: a schema with a reader of its own
//!     name: String,
//!     #[schemars(range(max = 8))]
//!     count: u32,
//! }
//! ```

mod hooks;
mod publish;
mod read;
mod shapes;

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use schemars::generate::SchemaSettings;
use schemars::transform::{ReplaceConstValue, transform_subschemas};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

pub use hooks::{reader, rule, short_for};
pub use publish::{for_editors, published};
pub use read::Declared;
pub use shapes::*;

/// The schema of `T`, with what only fauxlet's reader understands under keys that start with `x-`.
pub fn schema_of<T: JsonSchema + 'static>() -> &'static Value {
    cached(
        TypeId::of::<T>(),
        SchemaGenerator::into_root_schema_for::<T>,
    )
}

fn cached(id: TypeId, generate: fn(SchemaGenerator) -> Schema) -> &'static Value {
    static SCHEMAS: Mutex<BTreeMap<TypeId, &Value>> = Mutex::new(BTreeMap::new());
    let schemas = || SCHEMAS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(schema) = schemas().get(&id) {
        return schema;
    }
    let settings = SchemaSettings::draft07()
        .with(|it| (it.inline_subschemas, it.meta_schema) = (true, None))
        .with_transform(ReplaceConstValue::default())
        .with_transform(tighten);
    // With no lock held, since one schema may be made of others.
    let mut schema = generate(settings.into_generator());
    schema.remove("title");
    schemas()
        .entry(id)
        .or_insert_with(|| Box::leak(schema.to_value().into()))
}

/// Says what serde leaves open: a struct has no other fields, null is as good as absent, and an
/// integer has bounds. It also makes a plain list of an enum whose variants have descriptions.
fn tighten(schema: &mut Schema) {
    transform_subschemas(&mut tighten, schema);
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    let bounds = match schema.remove("format").as_ref().and_then(Value::as_str) {
        Some("int32") => vec![json!(i32::MIN), json!(i32::MAX)],
        Some("int64") => vec![json!(i64::MIN), json!(i64::MAX)],
        Some("uint32") => vec![json!(0), json!(u32::MAX)],
        Some("uint64" | "uint") => vec![json!(0), json!(u64::MAX)],
        _ => Vec::new(),
    };
    for (keyword, bound) in ["minimum", "maximum"].into_iter().zip(bounds) {
        schema.entry(keyword).or_insert(bound);
    }
    let variants = schema.get("oneOf").map_or(&[][..], items);
    if variants
        .first()
        .is_some_and(|first| first["type"] == "string")
    {
        let all = variants.iter().flat_map(words).collect();
        schema.remove("oneOf");
        schema.extend([("type".into(), json!("string")), ("enum".into(), all)]);
    }
    let required = schema.get("required").cloned().unwrap_or_default();
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        let optional = |(name, _): &(&String, _)| !items(&required).contains(&json!(name));
        fields
            .iter_mut()
            .filter(optional)
            .for_each(|(_, field)| allow_null(field));
        schema.entry("additionalProperties").or_insert(json!(false));
    }
}

fn allow_null(schema: &mut Value) {
    if types(schema).contains(&"null") {
        return;
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        return choices.push(json!({"type": "null"}));
    }
    if let Some(Value::Array(words)) = schema.get_mut("enum") {
        words.push(Value::Null);
    }
    if schema.get("type").is_some() {
        schema["type"] = json!([types(schema), vec!["null"]].concat());
    }
}

/// The items of a list, or none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The JSON types that a schema allows.
pub fn types(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::String(name) => vec![name],
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        _ => items(&schema["anyOf"]).iter().flat_map(types).collect(),
    }
}

/// The words that a schema allows, if it allows only certain ones.
pub fn words(schema: &Value) -> Vec<&str> {
    let own = items(&schema["enum"]).iter().filter_map(Value::as_str);
    own.chain(items(&schema["anyOf"]).iter().flat_map(words))
        .collect()
}

/// The fields of an object's schema, each with its own.
pub fn fields(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let fields = schema["properties"].as_object().into_iter().flatten();
    fields.map(|(name, field)| (name.as_str(), field))
}

/// The names of the fields of `T`.
pub fn field_names<T: JsonSchema + 'static>() -> Vec<&'static str> {
    fields(schema_of::<T>()).map(|(name, _)| name).collect()
}
