//! Label selectors, in kubectl's syntax.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde_json::json;

use super::limits::MAX_SELECTOR_TERMS;
use super::names;
use super::problem::quoted;
use crate::schema::{Either, Map, extended, serde_as_text};
use crate::{Content, shapes};

/// Requirements that labels must all meet. With none, it matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Selector {
    requirements: Vec<Requirement>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Requirement {
    key: String,
    test: Test,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Test {
    In(Vec<String>),
    NotIn(Vec<String>),
    Exists,
    Absent,
    Above(i64),
    Below(i64),
}

impl Selector {
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        self.requirements.iter().all(|Requirement { key, test }| {
            let value = labels.get(key);
            let number = || value.and_then(|value| value.parse::<i64>().ok());
            match test {
                Test::In(values) => value.is_some_and(|value| values.contains(value)),
                Test::NotIn(values) => value.is_none_or(|value| !values.contains(value)),
                Test::Exists => value.is_some(),
                Test::Absent => value.is_none(),
                Test::Above(bound) => number().is_some_and(|number| number > *bound),
                Test::Below(bound) => number().is_some_and(|number| number < *bound),
            }
        })
    }

    /// Whether it has no requirement.
    pub fn is_empty(&self) -> bool {
        self.requirements.is_empty()
    }
}

/// Requires each key to have its value.
impl FromIterator<(String, String)> for Selector {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(labels: I) -> Self {
        let equal = |(key, value)| Requirement {
            key,
            test: Test::In(vec![value]),
        };
        Self {
            requirements: labels.into_iter().map(equal).collect(),
        }
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        if text.matches(',').count() >= MAX_SELECTOR_TERMS {
            return Err(format!(
                "has more terms than the limit of {MAX_SELECTOR_TERMS}"
            ));
        }
        let mut in_set = false;
        let terms = text.split(|next| {
            in_set = next == '(' || in_set && next != ')';
            next == ',' && !in_set
        });
        let requirements = terms
            .map(|term| requirement(term.trim()))
            .collect::<Result<_, _>>()?;
        Ok(Self { requirements })
    }
}

fn requirement(term: &str) -> Result<Requirement, String> {
    let malformed = || {
        format!(
            "{} is not a label requirement; write it as key=value, key!=value, key in (a,b), key notin (a,b), key or !key",
            quoted(term)
        )
    };
    let (key, test) = match term.strip_prefix('!') {
        Some(key) => (key.trim_start(), Test::Absent),
        None => {
            let end = term.find(|next: char| next.is_whitespace() || "=!<>(".contains(next));
            let (key, rest) = term.split_at(end.unwrap_or(term.len()));
            (key, test(rest.trim_start()).ok_or_else(malformed)?)
        }
    };
    if key.is_empty() {
        return Err(malformed());
    }
    names::label_key(key)?;
    if let Test::In(values) | Test::NotIn(values) = &test {
        values
            .iter()
            .try_for_each(|value| names::label_value(value))?;
    }
    Ok(Requirement {
        key: key.to_owned(),
        test,
    })
}

/// Reads what follows a key.
fn test(text: &str) -> Option<Test> {
    let operators = ["==", "=", "!=", ">", "<", "in", "notin", ""];
    let split = |operator| Some((operator, text.strip_prefix(operator)?.trim_start()));
    let (operator, operand) = operators.into_iter().find_map(split)?;
    let set = || {
        let values = operand.strip_prefix('(')?.strip_suffix(')')?.split(',');
        Some(values.map(|value| value.trim().to_owned()).collect())
    };
    match operator {
        "==" | "=" => Some(Test::In(vec![operand.to_owned()])),
        "!=" => Some(Test::NotIn(vec![operand.to_owned()])),
        ">" => operand.parse().ok().map(Test::Above),
        "<" => operand.parse().ok().map(Test::Below),
        "in" => set().map(Test::In),
        "notin" => set().map(Test::NotIn),
        _ => operand.is_empty().then_some(Test::Exists),
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, Requirement { key, test }) in self.requirements.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "," })?;
            match test {
                Test::In(values) if values.len() == 1 => write!(f, "{key}={}", values[0]),
                Test::NotIn(values) if values.len() == 1 => write!(f, "{key}!={}", values[0]),
                Test::In(values) => write!(f, "{key} in ({})", values.join(",")),
                Test::NotIn(values) => write!(f, "{key} notin ({})", values.join(",")),
                Test::Exists => write!(f, "{key}"),
                Test::Absent => write!(f, "!{key}"),
                Test::Above(bound) => write!(f, "{key}>{bound}"),
                Test::Below(bound) => write!(f, "{key}<{bound}"),
            }?;
        }
        Ok(())
    }
}

serde_as_text!(Selector);

shapes! {
    impl Selector: extended::<Either<String, Labels>>(json!({"x-takes": "SELECTOR"})), |field| match field.tree().content {
        Content::Map(_) => {
            let labels = field.decode_as::<Labels, BTreeMap<_, _>>();
            labels.filter(|_| field.is_sound()).map(Self::from_iter)
        }
        _ => field.parse("a label selector, as app=web or {app: web}", Self::from_str),
    };
}

type Labels = Map<names::LabelKey, names::LabelValue>;
