//! Code that a schema names, for what a schema cannot say. Each is a `transform` for schemars.

use std::sync::{PoisonError, RwLock};

use schemars::Schema;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::items;
use crate::{Field, Object};

type Reader = dyn Fn(&Field) -> Option<Value> + Sync;
type Rule = dyn Fn(&Object, &Value) -> Option<Value> + Sync;

/// A schema is JSON, so it holds the place of its code in one of these.
struct Registry<F: ?Sized + 'static>(RwLock<Vec<&'static F>>);

static READERS: Registry<Reader> = Registry(RwLock::new(Vec::new()));
static RULES: Registry<Rule> = Registry(RwLock::new(Vec::new()));

impl<F: ?Sized> Registry<F> {
    fn add(&self, code: Box<F>) -> Value {
        let mut all = self.0.write().unwrap_or_else(PoisonError::into_inner);
        all.push(Box::leak(code));
        json!(all.len() - 1)
    }

    fn get(&self, place: &Value) -> Option<&'static F> {
        let place = place.as_u64()? as usize;
        self.0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(place)
            .copied()
    }
}

/// Has `read` read the value, in place of its schema.
pub fn reader<T: Serialize + 'static>(read: fn(&Field) -> Option<T>) -> impl Fn(&mut Schema) {
    move |schema| {
        let place = READERS.add(Box::new(move |field| Some(json!(read(field)?))));
        schema.insert("x-reader".into(), place);
    }
}

/// Has `check` look at a struct or map once it is read, and fill in the defaults that depend on other
/// fields. A field that was refused has its default by then, and [`Object::is_sound`] tells so.
pub fn rule<T: Serialize + DeserializeOwned + 'static>(
    check: fn(&mut T, &Object),
) -> impl Fn(&mut Schema) {
    move |schema| {
        let place = RULES.add(Box::new(move |object, value| {
            let mut typed = object
                .whole()
                .check(T::deserialize(value).map_err(|it| it.to_string()))?;
            check(&mut typed, object);
            Some(json!(typed))
        }));
        let earlier = schema.get("x-rules").map_or(&[][..], items);
        schema.insert("x-rules".into(), json!([earlier, &[place]].concat()));
    }
}

/// Lets a value that is no map stand for a struct that has only the field `name`.
pub fn short_for(name: &'static str) -> impl Fn(&mut Schema) {
    move |schema| _ = schema.insert("x-short".into(), json!(name))
}

pub(super) fn reader_of(schema: &Value) -> Option<&'static Reader> {
    READERS.get(&schema["x-reader"])
}

pub(super) fn rules_of(schema: &Value) -> impl Iterator<Item = &'static Rule> {
    items(&schema["x-rules"])
        .iter()
        .filter_map(|place| RULES.get(place))
}
