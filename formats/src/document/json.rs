//! Between trees and JSON values.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::{Content, Entry, Field, Scalar, Tree};
use crate::Place;

impl Field<'_> {
    /// This value as JSON, with scalars typed by [`Scalar::json`].
    pub fn json(&self) -> Option<Value> {
        Some(match &self.tree().content {
            Content::Null => Value::Null,
            Content::Scalar(scalar) => scalar.json(),
            Content::List(_) => self.list(Self::json)?.into(),
            Content::Map(_) => {
                let entry = |(key, field): (&str, Self)| Some((key.to_owned(), field.json()?));
                Value::Object(self.entries()?.into_iter().filter_map(entry).collect())
            }
        })
    }
}

impl Scalar {
    /// The value where no type is expected, as in an expectation. Numbers are read as kubectl reads
    /// them, `0644` as octal too. Unlike there, only `true` and `false` are booleans, and not `no`.
    pub fn json(&self) -> Value {
        let typed = match self.text.as_str() {
            _ if self.quoted => None,
            "true" | "True" | "TRUE" => Some(true.into()),
            "false" | "False" | "FALSE" => Some(false.into()),
            text => integer(text).or_else(|| float(text)),
        };
        typed.unwrap_or_else(|| self.text.as_str().into())
    }
}

fn integer(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let based = |(prefix, radix)| Some((unsigned.strip_prefix(prefix)?, radix));
    let (digits, radix) = [("0x", 16), ("0o", 8), ("0", 8)]
        .into_iter()
        .find_map(based)
        .unwrap_or((unsigned, 10));
    let size = u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))?;
    match text.starts_with('-') {
        true => 0_i64.checked_sub_unsigned(size).map(Value::from),
        false => Some(size.into()),
    }
}

fn float(text: &str) -> Option<Value> {
    let number = text
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite())?;
    // The API server refuses 3.0 for an integer field.
    let whole = number.fract() == 0.0 && number.abs() < 1e15;
    Some(if whole {
        (number as i64).into()
    } else {
        number.into()
    })
}

/// A tree with no places, for a value that came from flags or from code.
impl From<&Value> for Tree {
    fn from(value: &Value) -> Self {
        Self::deserialize(value).expect("every JSON value is a tree")
    }
}

/// A tree with no places. Unlike a [`Value`], it keeps a key that repeats.
impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Builder).map(Self::unplaced)
    }
}

struct Builder;

macro_rules! visit_unquoted {
    ($($visit:ident $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Content, E> {
            Ok(Content::Scalar(Scalar { text: Value::from(value).to_string(), quoted: false }))
        }
    )*};
}

impl<'de> Visitor<'de> for Builder {
    type Value = Content;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_unquoted!(visit_bool bool, visit_i64 i64, visit_u64 u64, visit_f64 f64);

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Null)
    }

    fn visit_str<E>(self, text: &str) -> Result<Content, E> {
        Ok(Tree::text(text).content)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Content, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Content::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Content, A::Error> {
        let (mut entries, place) = (Vec::new(), Place::default());
        while let Some((key, value)) = map.next_entry()? {
            entries.push(Entry { key, place, value });
        }
        Ok(Content::Map(entries))
    }
}
