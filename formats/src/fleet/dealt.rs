//! Maps whose values are dealt out to a pool's nodes in turn. One that all have alike is no list.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::json;

type Dealt<T> = BTreeMap<String, Vec<T>>;

/// The list comes first, since serde would take a list of one text for a struct.
#[derive(Deserialize)]
#[serde(untagged)]
enum Written<T> {
    List(Vec<T>),
    One(T),
}

/// What the node of this index gets.
pub fn turn<T>(values: &[T], index: u32) -> Option<&T> {
    values.get((index as usize).checked_rem(values.len())?)
}

pub fn serialize<S: Serializer, T: Serialize>(map: &Dealt<T>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(map.iter().map(|(key, values)| match &values[..] {
        [value] => (key, json!(value)),
        _ => (key, json!(values)),
    }))
}

pub fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Dealt<T>, D::Error> {
    let entries = BTreeMap::deserialize(from)?.into_iter();
    Ok(Dealt::from_iter(entries.map(
        |(key, values)| match values {
            Written::List(values) => (key, values),
            Written::One(value) => (key, vec![value]),
        },
    )))
}
