//! Decoders for scalars and for plain collections.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::time::Duration;

use super::{Content, Decode, Field};
use crate::limits::MAX_TEXT_BYTES;
use crate::{
    DurationRange, Quantity, Selector, SharedMap, Version, names, parse_duration, quoted,
    suggestion,
};

impl<'a> Field<'a> {
    /// The text of any scalar.
    pub fn text(&self) -> Option<&'a str> {
        Some(&self.scalar("text")?.text)
    }

    /// Text that passes `rule`, such as one of [`names`].
    pub fn name(&self, rule: impl FnOnce(&str) -> Result<(), String>) -> Option<String> {
        let text = self.text()?;
        self.check(rule(text)).map(|()| text.to_owned())
    }

    /// Text that is short enough for a status or an event.
    pub fn short_text(&self) -> Option<String> {
        self.name(|text| match text.len() {
            ..=MAX_TEXT_BYTES => Ok(()),
            _ => Err(format!(
                "is longer than the limit of {MAX_TEXT_BYTES} bytes"
            )),
        })
    }

    /// What `parse` makes of a scalar that is to be `what`.
    pub fn parse<T>(&self, what: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        self.check(parse(self.scalar(what)?.text.trim()))
    }

    /// The place of this text among `choices`.
    pub fn choice(&self, choices: &[&str]) -> Option<usize> {
        let text = self.text()?;
        match choices.iter().position(|choice| *choice == text) {
            None if self.has_given_up() => None,
            None => self.fail(format!(
                "unknown value {}; {}",
                quoted(text),
                suggestion(text, choices)
            )),
            found => found,
        }
    }

    /// The one of `choices` that this text is.
    pub fn keyword<'c>(&self, choices: &[&'c str]) -> Option<&'c str> {
        choices.get(self.choice(choices)?).copied()
    }

    /// A whole number within `range`, quoted or not.
    pub fn integer<T: TryFrom<i128> + PartialOrd + Display>(
        &self,
        range: RangeInclusive<T>,
    ) -> Option<T> {
        let text = self.scalar("a whole number")?.text.trim();
        // JSON does not tell 3 from 3.0.
        let whole = text
            .split_once('.')
            .filter(|(_, zeros)| zeros.bytes().all(|byte| byte == b'0'));
        let whole = whole.map_or(text, |(whole, _)| whole);
        let number = whole.parse::<i128>().ok();
        if number.is_some_and(|number| number != 0)
            && whole.trim_start_matches(['+', '-']).starts_with('0')
        {
            return self.fail(format!(
                "{} could be octal or decimal; leave out the leading zero",
                quoted(text)
            ));
        }
        let number = number.and_then(|number| T::try_from(number).ok());
        number.filter(|number| range.contains(number)).or_else(|| {
            self.expected(&format!(
                "a whole number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }

    /// A number within `range`, quoted or not.
    pub fn number(&self, range: RangeInclusive<f64>) -> Option<f64> {
        let number = self.scalar("a number")?.text.trim().parse().ok();
        number.filter(|number| range.contains(number)).or_else(|| {
            self.expected(&format!(
                "a number from {} to {}",
                range.start(),
                range.end()
            ))
        })
    }
}

impl Decode for String {
    fn decode(field: &Field) -> Option<Self> {
        field.text().map(str::to_owned)
    }
}

impl Decode for bool {
    fn decode(field: &Field) -> Option<Self> {
        match field
            .scalar("true or false")?
            .text
            .to_ascii_lowercase()
            .as_str()
        {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => field.expected("true or false"),
        }
    }
}

macro_rules! decode_integers {
    ($($type:ty)*) => {$(
        impl Decode for $type {
            fn decode(field: &Field) -> Option<Self> {
                field.integer(Self::MIN..=Self::MAX)
            }
        }
    )*};
}

decode_integers!(u32 u64 usize i32 i64);

impl Decode for f64 {
    fn decode(field: &Field) -> Option<Self> {
        let number = field.scalar("a number")?.text.trim().parse::<Self>().ok();
        number
            .filter(|number| number.is_finite())
            .or_else(|| field.expected("a number"))
    }
}

impl Decode for Duration {
    fn decode(field: &Field) -> Option<Self> {
        field.parse("a duration, as 30s", parse_duration)
    }
}

impl Decode for DurationRange {
    fn decode(field: &Field) -> Option<Self> {
        field.parse("a duration or a range, as 30s or 20s..40s", str::parse)
    }
}

impl Decode for Quantity {
    fn decode(field: &Field) -> Option<Self> {
        field.parse("a quantity, as 500m or 24Gi", str::parse)
    }
}

impl Decode for Version {
    fn decode(field: &Field) -> Option<Self> {
        field.parse("a Kubernetes version, as 1.34", str::parse)
    }
}

/// From kubectl's syntax, or from a map of labels.
impl Decode for Selector {
    fn decode(field: &Field) -> Option<Self> {
        if !matches!(field.tree().content, Content::Map(_)) {
            return field.parse("a label selector, as app=web or {app: web}", str::parse);
        }
        let labels = field.map(names::label_key, |_, value| value.name(names::label_value))?;
        Some(labels.into_iter().collect())
    }
}

impl<T: Decode> Decode for Vec<T> {
    fn decode(field: &Field) -> Option<Self> {
        field.list(T::decode)
    }
}

impl<T: Decode> Decode for SharedMap<T> {
    fn decode(field: &Field) -> Option<Self> {
        BTreeMap::decode(field).map(Self::from)
    }
}

impl<T: Decode> Decode for BTreeMap<String, T> {
    fn decode(field: &Field) -> Option<Self> {
        field.map(|_| Ok(()), |_, value| T::decode(value))
    }
}
