//! Compares what a check sees with what it expects.

use std::borrow::Cow;
use std::fmt;
use std::ops::RangeInclusive;

use fauxlet_formats::Quantity;
use regex::Regex;
use serde_json::Value;

use super::typing;

/// With no `sequence` or `count`, there must be values, and all must pass the tests.
#[derive(Debug, Default)]
pub struct Expectation {
    pub tests: Vec<Test>,
    /// All the values, in order.
    pub sequence: Option<Vec<Value>>,
    /// How many values pass the tests.
    pub count: Option<RangeInclusive<usize>>,
}

/// All that most expectations need to know of items. It can follow them change by change.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    values: usize,
    passed: usize,
    /// The items that have no value.
    bare: usize,
    /// For a check that only counts its items.
    pub number: usize,
}

impl Tally {
    pub fn replace(self, gone: Self, come: Self) -> Self {
        Self {
            values: self.values + come.values - gone.values,
            passed: self.passed + come.passed - gone.passed,
            bare: self.bare + come.bare - gone.bare,
            number: self
                .number
                .wrapping_add(come.number)
                .wrapping_sub(gone.number),
        }
    }
}

/// A demand on one value.
#[derive(Debug)]
pub enum Test {
    Equals(Value),
    NotEquals(Value),
    OneOf(Vec<&'static str>),
    AtLeast(Quantity),
    AtMost(Quantity),
    Matches(Regex),
    NotMatches(Regex),
}

impl Expectation {
    /// Makes one passing value enough, if the tests look for something. That suits a log.
    pub fn settle_for_one(&mut self) {
        let seeks = |test: &Test| matches!(test, Test::Equals(_) | Test::Matches(_));
        if self.count.is_none() && self.tests.iter().any(seeks) {
            self.count = Some(1..=usize::MAX);
        }
    }

    /// Whether there being nothing at all would meet it.
    pub fn allows_nothing(&self) -> bool {
        self.count.as_ref().is_some_and(|count| count.contains(&0))
            || self.sequence.as_ref().is_some_and(Vec::is_empty)
    }

    /// `prefix` is ignored in all text.
    pub fn tally(&self, items: &[Vec<&Value>], prefix: &str) -> Tally {
        let values = items.iter().flatten();
        Tally {
            values: values.clone().count(),
            passed: values.filter(|value| self.passes(value, prefix)).count(),
            bare: items.iter().filter(|values| values.is_empty()).count(),
            number: 0,
        }
    }

    fn passes(&self, value: &Value, prefix: &str) -> bool {
        self.tests.iter().all(|test| test.passes(value, prefix))
    }

    /// Unset if that depends on the order of the values.
    pub fn met_by_tally(&self, tally: Tally) -> Option<bool> {
        match (&self.sequence, &self.count) {
            (Some(wanted), _) => (wanted.len() != tally.values).then_some(false),
            (None, Some(count)) => Some(count.contains(&tally.passed)),
            (None, None) => {
                Some(tally.values > 0 && tally.passed == tally.values && tally.bare == 0)
            }
        }
    }

    /// If the values of these items meet it, those that passed.
    pub fn met_by<'v>(&self, items: &[Vec<&'v Value>], prefix: &str) -> Option<Vec<&'v Value>> {
        let all = items.iter().flatten().copied();
        let met = self
            .met_by_tally(self.tally(items, prefix))
            .unwrap_or_else(|| {
                let mut pairs = all.clone().zip(self.sequence.iter().flatten());
                pairs.all(|(seen, wanted)| equal(seen, wanted, prefix))
            });
        met.then(|| all.filter(|value| self.passes(value, prefix)).collect())
    }

    /// Whether the values of one item are enough to fail it.
    pub fn is_failed_by(&self, values: &[&Value], prefix: &str) -> bool {
        let passes = |value: &&Value| self.passes(value, prefix);
        match (&self.sequence, &self.count) {
            (None, None) => values.is_empty() || !values.iter().all(passes),
            (None, Some(count)) => values.iter().copied().filter(passes).count() > *count.end(),
            (Some(_), _) => false,
        }
    }

    /// Whether this many things meet it, where there is no path to take values from.
    pub fn met_by_number(&self, number: usize) -> bool {
        match &self.count {
            Some(count) => count.contains(&number),
            None if self.tests.is_empty() => number > 0,
            None => self
                .tests
                .iter()
                .all(|test| test.passes(&number.into(), "")),
        }
    }
}

impl Test {
    fn passes(&self, seen: &Value, prefix: &str) -> bool {
        let amount = || text(seen).parse::<Quantity>();
        let matches = |regex: &Regex| {
            regex.is_match(&text(seen)) || regex.is_match(&text(seen).replace(prefix, ""))
        };
        match self {
            Self::Equals(wanted) => equal(seen, wanted, prefix),
            Self::NotEquals(unwanted) => !equal(seen, unwanted, prefix),
            Self::OneOf(choices) => choices.iter().any(|choice| seen == choice),
            Self::AtLeast(bound) => amount().is_ok_and(|amount| amount >= *bound),
            Self::AtMost(bound) => amount().is_ok_and(|amount| amount <= *bound),
            Self::Matches(regex) => matches(regex),
            Self::NotMatches(regex) => !matches(regex),
        }
    }
}

/// A string as it is, and anything else as JSON.
pub fn text(value: &Value) -> Cow<'_, str> {
    value
        .as_str()
        .map_or_else(|| value.to_string().into(), Cow::from)
}

/// Scalars are compared as text, since Kubernetes writes many numbers and truths as strings.
fn equal(seen: &Value, wanted: &Value, prefix: &str) -> bool {
    match (seen, wanted) {
        (Value::Array(seen), Value::Array(wanted)) => {
            seen.len() == wanted.len() && seen.iter().zip(wanted).all(|(a, b)| equal(a, b, prefix))
        }
        (Value::Object(seen), Value::Object(wanted)) => {
            let same =
                |(key, a): (&String, &Value)| wanted.get(key).is_some_and(|b| equal(a, b, prefix));
            seen.len() == wanted.len() && seen.iter().all(same)
        }
        (Value::Number(number), _) => match (number.as_i128(), text(wanted).parse::<i128>()) {
            (Some(seen), Ok(wanted)) => seen == wanted,
            _ => text(wanted).parse().ok() == number.as_f64(),
        },
        // What a manifest has written as `no`, a check may too.
        (Value::Bool(seen), _) if typing::boolean(&text(wanted)) == Some(*seen) => true,
        _ => {
            let [seen, wanted] = [seen, wanted].map(|value| text(value).replace(prefix, ""));
            let is_truth = ["true", "false"]
                .iter()
                .any(|word| seen.eq_ignore_ascii_case(word));
            seen == wanted || (is_truth && seen.eq_ignore_ascii_case(&wanted))
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Equals(value) => write!(f, "equals {}", text(value)),
            Self::NotEquals(value) => write!(f, "does not equal {}", text(value)),
            Self::OneOf(choices) => write!(f, "is {}", choices.join(" or ")),
            Self::AtLeast(bound) => write!(f, "is at least {bound}"),
            Self::AtMost(bound) => write!(f, "is at most {bound}"),
            Self::Matches(regex) => write!(f, "matches /{regex}/"),
            Self::NotMatches(regex) => write!(f, "does not match /{regex}/"),
        }
    }
}

impl fmt::Display for Expectation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(sequence) = &self.sequence {
            let values: Vec<_> = sequence.iter().map(text).collect();
            return write!(f, "equals [{}]", values.join(", "));
        }
        let tests: Vec<_> = self.tests.iter().map(Test::to_string).collect();
        let count = match self.count.clone().map(RangeInclusive::into_inner) {
            None if !tests.is_empty() => return f.write_str(&tests.join(" and ")),
            None => "at least 1".to_owned(),
            Some((0, 0)) => "none".to_owned(),
            Some((min, usize::MAX)) => format!("at least {min}"),
            Some((0, max)) => format!("at most {max}"),
            Some((min, max)) if min == max => format!("exactly {min}"),
            Some((min, max)) => format!("{min} to {max}"),
        };
        match tests.is_empty() {
            true => f.write_str(&count),
            false => write!(f, "{count} that {}", tests.join(" and ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::scenario::file::Check;
    use fauxlet_formats::Tree;

    /// `items` lists the values of each object.
    fn meets(expectation: &str, items: serde_json::Value) -> bool {
        let tree = Tree::parse(format!("{{get: pods, path: .a, {expectation}}}").as_bytes());
        let (check, _) = tree.unwrap().decode(Check::wait).unwrap();
        let items = items.as_array().unwrap().iter();
        let items: Vec<_> = items
            .map(|item| item.as_array().unwrap().iter().collect())
            .collect();
        check.expectation.met_by(&items, "t1-").is_some()
    }

    #[test]
    fn each_test_passes_one_value_and_fails_another() {
        let cases = [
            ("equals: 1", json!("1"), json!(2)),
            ("equals: '1.0'", json!(1), json!("1")),
            ("equals: 1.30", json!("1.30"), json!("1.3")),
            ("equals: true", json!("True"), json!(false)),
            ("equals: running", json!("running"), json!("Running")),
            ("equals: gpu-0", json!("t1-gpu-0"), json!("t2-gpu-0")),
            (
                "equals: {a: [1]}",
                json!({"a": ["1"]}),
                json!({"a": [1], "b": 2}),
            ),
            ("notEquals: [a, b]", json!("c"), json!("b")),
            ("atLeast: 1Gi", json!("2G"), json!("1G")),
            ("atMost: 1", json!("500m"), json!("many")),
            ("matches: ^gpu-", json!("t1-gpu-0"), json!("cpu-0")),
            ("notMatches: b.d", json!("good"), json!("too bad")),
        ];
        for (expectation, good, bad) in cases {
            assert!(meets(expectation, json!([[good]])), "{expectation}");
            assert!(!meets(expectation, json!([[good], [bad]])), "{expectation}");
        }
    }

    #[test]
    fn a_test_fails_where_there_is_no_value() {
        for expectation in ["notEquals: a", "notMatches: a", "atMost: 1"] {
            assert!(meets(expectation, json!([[0]])));
            for items in [json!([]), json!([[]]), json!([[0], []])] {
                assert!(!meets(expectation, items), "{expectation}");
            }
        }
    }

    #[test]
    fn counts_and_sequences_look_at_all_values() {
        let cases = [
            ("count: 3", true),
            ("equals: a, count: 2", true),
            ("equals: a, count: 1", false),
            ("equals: a, count: {atLeast: 1}", true),
            ("equals: a, count: {atMost: 1}", false),
            ("equals: b, exists: true", true),
            ("equals: b, exists: false", false),
            ("equals: [a, b, a]", true),
            ("equals: [a, a, b]", false),
            ("equals: [a, b]", false),
        ];
        for (expectation, want) in cases {
            assert_eq!(
                meets(expectation, json!([["a", "b"], [], ["a"]])),
                want,
                "{expectation}"
            );
        }
    }
}
