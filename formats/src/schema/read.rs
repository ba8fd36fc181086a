//! The one reader: it walks a document beside a schema, and gives the JSON that serde expects.

use regex::Regex;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::hooks::{reader_of, rules_of};
use super::{fields, items, schema_of, types, words};
use crate::{Content, Field, Object, Origin};

/// A type that can be read from a document.
pub trait Declared: JsonSchema + DeserializeOwned + 'static {}

impl<T: JsonSchema + DeserializeOwned + 'static> Declared for T {}

impl<'a> Field<'a> {
    pub fn decode<T: Declared>(&self) -> Option<T> {
        self.decode_as::<T, T>()
    }

    /// Reads a `T` that is written in the shape `S`.
    pub fn decode_as<S: JsonSchema + 'static, T: DeserializeOwned>(&self) -> Option<T> {
        self.typed(&self.conform(schema_of::<S>())?)
    }

    /// The map that a struct `T` is written as. Any field that `T` lacks is logged.
    pub fn object<T: JsonSchema + 'static>(&self) -> Option<Object<'a>> {
        self.object_by(schema_of::<T>())
    }

    fn typed<T: DeserializeOwned>(&self, value: &Value) -> Option<T> {
        self.check(T::deserialize(value).map_err(|error| error.to_string()))
    }

    pub(super) fn conform(&self, schema: &'static Value) -> Option<Value> {
        let value = match reader_of(schema) {
            Some(read) => read(self),
            None => self.conform_by_type(schema),
        };
        value.filter(|_| self.has_json_type(schema))
    }

    fn conform_by_type(&self, schema: &'static Value) -> Option<Value> {
        if let [first, ..] = items(&schema["anyOf"]) {
            let fits = |choice: &&Value| match (&self.tree().content, types(choice)) {
                (Content::Map(_), names) => names.contains(&"object"),
                (Content::List(_), names) => names.contains(&"array"),
                _ => false,
            };
            return self.conform(items(&schema["anyOf"]).iter().find(fits).unwrap_or(first));
        }
        let bound = |keyword| schema[keyword].as_number();
        let (min, max) = (bound("minimum"), bound("maximum"));
        match types(schema).first().copied() {
            Some("object") if schema["properties"].is_object() => {
                self.object_by(schema)?.conform(schema)
            }
            Some("object") => self.conform_map(schema),
            Some("array") => match (self.items()?.len() as u64, schema["maxItems"].as_u64()) {
                (count, Some(limit)) if count > limit => {
                    self.report_key(format!("has {count} entries, and the limit is {limit}"));
                    None
                }
                _ => self
                    .list(|item| item.conform(&schema["items"]))
                    .map(Value::from),
            },
            Some("string") if schema["enum"].is_array() => {
                self.keyword(&words(schema)).map(Value::from)
            }
            Some("string") => match (self.text()?, schema["maxLength"].as_u64()) {
                (text, Some(limit)) if text.len() as u64 > limit => {
                    self.fail(format!("is longer than the limit of {limit} bytes"))
                }
                (text, _) => Some(text.into()),
            },
            Some("integer") => Some(json!(self.integer(min?.as_i128()?..=max?.as_i128()?)?)),
            Some("number") => self
                .number(min?.as_f64()?..=max?.as_f64()?)
                .map(Value::from),
            Some("boolean") => self.boolean().map(Value::from),
            _ => self.json(),
        }
    }

    fn object_by(&self, schema: &'static Value) -> Option<Object<'a>> {
        let object = match (schema["x-short"].as_str(), &self.tree().content) {
            (None, _) | (_, Content::Map(_)) => self.open_object()?,
            (Some(name), _) => self.as_field_named(name),
        };
        let patterns = schema["patternProperties"]
            .as_object()
            .into_iter()
            .flatten();
        let ignored = Vec::from_iter(patterns.filter_map(|(pattern, _)| Regex::new(pattern).ok()));
        let known = Vec::from_iter(fields(schema).map(|(name, _)| name));
        object.allow(&known, |name| ignored.iter().any(|it| it.is_match(name)));
        Some(object)
    }

    fn conform_map(&self, schema: &'static Value) -> Option<Value> {
        let (object, mut map) = (self.open_object()?, Map::new());
        for (key, field) in object.fields().take_while(|_| !self.has_given_up()) {
            let is_valid = field.has_valid_key(key, |key| key.conform(&schema["propertyNames"]));
            // Under a bad key, a missing value is most likely the same mistake.
            if is_valid || field.tree().content != Content::Null {
                let value = field
                    .conform(&schema["additionalProperties"])
                    .filter(|_| is_valid);
                map.extend(value.map(|value| (key.to_owned(), value)));
            }
        }
        object.apply_rules(schema, map)
    }

    /// In a file `5` and `"5"` are the same text, but the API's description gives each value a type.
    fn has_json_type(&self, schema: &Value) -> bool {
        let (Origin::Request, Content::Scalar(scalar)) = (self.origin(), &self.tree().content)
        else {
            return true;
        };
        let mut allowed = types(schema);
        allowed.retain(|name| *name != "null");
        let (own, fix) = match scalar.json() {
            Value::String(_) => (&["string"][..], "remove its quotes"),
            Value::Bool(_) => (&["boolean"][..], "put it in quotes"),
            _ => (&["integer", "number"][..], "put it in quotes"),
        };
        let fits = allowed.is_empty() || own.iter().any(|name| allowed.contains(name));
        if !fits {
            self.report(format!("must be a JSON {}; {fix}", allowed.join(" or ")));
        }
        fits
    }
}

impl Object<'_> {
    /// Reads the struct that [`Field::object`] gave this for.
    pub fn decode<T: Declared>(&self) -> Option<T> {
        self.whole().typed(&self.conform(schema_of::<T>())?)
    }

    pub fn required<T: Declared>(&self, name: &str) -> Option<T> {
        self.require(name)?.decode()
    }

    /// Reads the fields that `schema` has. It fails only for want of a required one.
    pub(crate) fn conform(&self, schema: &'static Value) -> Option<Value> {
        let (mut map, mut is_whole) = (Map::new(), true);
        for (name, part) in fields(schema) {
            let is_required = items(&schema["required"]).iter().any(|it| it == name);
            let field = if is_required {
                self.require(name)
            } else {
                self.get(name)
            };
            let value = field.and_then(|field| field.conform(part));
            is_whole &= value.is_some() || !is_required;
            map.extend(value.map(|value| (name.to_owned(), value)));
        }
        self.apply_rules(schema, is_whole.then_some(map)?)
    }

    fn apply_rules(&self, schema: &Value, map: Map<String, Value>) -> Option<Value> {
        let mut value = Value::Object(map);
        for rule in rules_of(schema) {
            // The rule may be that of a flattened struct, which has only some of the fields.
            if let (Value::Object(checked), Value::Object(all)) = (rule(self, &value)?, &mut value)
            {
                all.extend(checked);
            }
        }
        Some(value)
    }
}
