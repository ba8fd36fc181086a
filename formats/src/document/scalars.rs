//! Reading scalars as the type that is expected.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::Field;
use crate::{quoted, suggestion};

impl<'a> Field<'a> {
    /// The text of any scalar.
    pub fn text(&self) -> Option<&'a str> {
        Some(&self.scalar("text")?.text)
    }

    /// Text that passes `rule`, such as one of [`crate::names`].
    pub fn name(&self, rule: impl FnOnce(&str) -> Result<(), String>) -> Option<String> {
        let text = self.text()?;
        self.check(rule(text)).map(|()| text.to_owned())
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

    pub fn boolean(&self) -> Option<bool> {
        match self
            .scalar("true or false")?
            .text
            .to_ascii_lowercase()
            .as_str()
        {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => self.expected("true or false"),
        }
    }
}
