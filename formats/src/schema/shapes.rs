//! Ways to write a value that have no Rust type of their own, for `#[schemars(with = "...")]`.

use std::marker::PhantomData;

use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{reader, schema_of};
use crate::Field;

/// Declares shapes, as `struct Name: schema, reader;`, or gives one to a type, as `impl Type: ...`.
#[macro_export]
macro_rules! shapes {
    () => {};
    ($(#[$doc:meta])* $vis:vis struct $name:ident: $schema:expr $(, $read:expr)?; $($rest:tt)*) => {
        $(#[$doc])*
        $vis struct $name;
        $crate::shapes!(impl $name: $schema $(, $read)?; $($rest)*);
    };
    (impl $name:ident $(<$($part:ident),+>)?: $schema:expr $(, $read:expr)?; $($rest:tt)*) => {
        impl $(<$($part: schemars::JsonSchema + 'static),+>)? schemars::JsonSchema for $name $(<$($part),+>)? {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let schema = schemars::Schema::try_from($schema).unwrap_or_default();
                $(let schema = $crate::schema::read_by(schema, $read);)?
                schema
            }
        }
        $crate::shapes!($($rest)*);
    };
}

/// Gives types that are text in a file the serde impls that go through `FromStr` and `Display`.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?
                    .parse()
                    .map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

#[doc(hidden)]
pub fn read_by<T: serde::Serialize + 'static>(
    mut schema: Schema,
    read: fn(&Field) -> Option<T>,
) -> Schema {
    reader(read)(&mut schema);
    schema
}

/// The schema of text, all of which matches `pattern`.
pub fn matching(pattern: &str) -> Value {
    json!({"type": "string", "pattern": format!("^({pattern})$")})
}

/// The schema of `T`, with these keywords too.
pub fn extended<T: JsonSchema + 'static>(keywords: Value) -> Value {
    let mut schema = schema_of::<T>().clone();
    for (keyword, value) in keywords.as_object().into_iter().flatten() {
        schema[keyword] = value.clone();
    }
    schema
}

/// A map with keys of the shape `K`.
pub struct Map<K, V>(PhantomData<(K, V)>);
/// A list, or a single value as a list of one.
pub struct AnyNumber<T>(PhantomData<T>);
/// The same, but not an empty list.
pub struct OneOrMore<T>(PhantomData<T>);
/// Described as a `T`, and left to whoever knows what it takes to read it.
#[derive(Deserialize)]
pub struct Later<T>(PhantomData<T>);

/// A scalar as an `A`, or a map or a list as a `B`.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Either<A, B> {
    Scalar(A),
    Other(B),
}

shapes! {
    impl Map<K, V>: json!({"type": "object", "propertyNames": schema_of::<K>(), "additionalProperties": schema_of::<V>()});
    impl AnyNumber<T>: one_or_list(schema_of::<T>(), 0), each::<T>;
    impl OneOrMore<T>: one_or_list(schema_of::<T>(), 1), |field| match each::<T>(field)? {
        none if none.is_empty() => field.fail("the list is empty; give at least one value"),
        values => Some(values),
    };
    impl Later<T>: schema_of::<T>().clone(), |_| Some(());
}

fn one_or_list(item: &Value, least: usize) -> Value {
    json!({"anyOf": [item, {"type": "array", "items": item, "minItems": least}]})
}

fn each<T: JsonSchema + 'static>(field: &Field) -> Option<Vec<Value>> {
    field.one_or_more(|item| item.conform(schema_of::<T>()))
}
