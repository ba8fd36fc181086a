//! Between trees and JSON values.

use serde_json::Value;

use super::{Content, Decode, Entry, Field, Place, Scalar, Tree};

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

impl Decode for Value {
    fn decode(field: &Field) -> Option<Self> {
        field.json()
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
        let place = Place::default();
        let entry = |(key, value): (&String, &Value)| Entry {
            key: key.clone(),
            place,
            value: value.into(),
        };
        let content = match value {
            Value::Null => Content::Null,
            Value::String(text) => Content::Scalar(Scalar {
                text: text.clone(),
                quoted: true,
            }),
            Value::Bool(_) | Value::Number(_) => Content::Scalar(Scalar {
                text: value.to_string(),
                quoted: false,
            }),
            Value::Array(items) => Content::List(items.iter().map(Self::from).collect()),
            Value::Object(entries) => Content::Map(entries.iter().map(entry).collect()),
        };
        Self { place, content }
    }
}
