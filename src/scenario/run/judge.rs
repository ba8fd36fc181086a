//! Holds one sight of a subject against a check, and says how they differ.

use serde_json::Value;

use super::observe::Sight;
use super::query::name_of;
use crate::scenario::expect::{Tally, text};
use crate::scenario::file::{Check, Subject};

/// How many things a failure lists.
const SHOWN_ITEMS: usize = 10;
/// How many characters it shows of each.
const SHOWN_CHARS: usize = 300;

/// What a passing check saw, for `save`.
pub type Seen = Option<Value>;

/// What a check takes from a sight.
pub struct Reading<'a> {
    check: &'a Check,
    sight: &'a Sight,
    /// Ignored in all text.
    prefix: &'a str,
    /// Those of each item. Unset if the items are counted.
    values: Option<Vec<Vec<&'a Value>>>,
}

impl<'a> Reading<'a> {
    pub fn new(check: &'a Check, sight: &'a Sight, prefix: &'a str) -> Self {
        let elements = |value: &'a Value| {
            let list = value.as_array().map(Vec::as_slice);
            let all = list.unwrap_or(std::slice::from_ref(value));
            all.iter().filter(|element| !element.is_null())
        };
        let items = sight.items.iter();
        let values = match (&check.path, &check.subject) {
            (Some(path), _) => Some(
                items
                    .map(|item| path.select(item).into_iter().flat_map(elements).collect())
                    .collect(),
            ),
            (None, Subject::Output(_)) => Some(items.map(|line| vec![&**line]).collect()),
            (None, _) => None,
        };
        Self {
            check,
            sight,
            prefix,
            values,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &'a Value> {
        self.values.iter().flatten().flatten().copied()
    }

    pub fn tally(&self) -> Tally {
        let mut tally = self
            .check
            .expectation
            .tally(self.values.as_deref().unwrap_or_default(), self.prefix);
        tally.number = self.sight.number;
        tally
    }

    /// Whether items with this tally, read as these are, meet the expectation. Unset if it cannot tell.
    pub fn is_met_by(&self, tally: Tally) -> Option<bool> {
        match self.values {
            None => Some(self.check.expectation.met_by_number(tally.number)),
            Some(_) => self.check.expectation.met_by_tally(tally),
        }
    }

    /// What to save, if it meets the expectation.
    pub fn verdict(&self) -> Option<Seen> {
        let (expectation, number) = (&self.check.expectation, self.sight.number);
        match &self.values {
            None => expectation
                .met_by_number(number)
                .then(|| Some(number.into())),
            Some(values) => Some(
                expectation
                    .met_by(values, self.prefix)?
                    .first()
                    .copied()
                    .cloned(),
            ),
        }
    }

    /// The items that fail the check by themselves, or else all.
    pub fn culprits(&self) -> Vec<&'a Value> {
        let all = self.sight.items.iter().enumerate();
        let guilty: Vec<_> = all.filter(|(index, _)| self.is_culprit(*index)).collect();
        match guilty[..] {
            [] => self.sight.items.iter().map(|item| &**item).collect(),
            _ => guilty.into_iter().map(|(_, item)| &**item).collect(),
        }
    }

    fn is_culprit(&self, index: usize) -> bool {
        let values = self.values.as_ref().and_then(|all| all.get(index));
        values.is_some_and(|values| self.check.expectation.is_failed_by(values, self.prefix))
    }

    /// A line for each item. If there are too many, the culprits and then the last are preferred.
    pub fn lines(&self) -> Vec<String> {
        let values = match &self.values {
            _ if self.sight.items.is_empty() && self.check.path.is_some() => {
                return vec![format!("no {}", self.check.subject)];
            }
            None => return vec![self.sight.number.to_string()],
            Some(values) if values.is_empty() => return vec!["nothing".to_owned()],
            Some(values) => values,
        };
        let mut shown: Vec<_> = self.sight.items.iter().zip(values).enumerate().collect();
        let hidden = shown.len().saturating_sub(SHOWN_ITEMS);
        shown.sort_by_cached_key(|(index, _)| self.is_culprit(*index));
        shown.drain(..hidden);
        shown.sort_by_key(|(index, _)| *index);
        let lines = shown
            .into_iter()
            .map(|(_, (item, values))| describe(item, values));
        let more = (hidden > 0).then(|| format!("({hidden} more)"));
        more.into_iter().chain(lines).collect()
    }
}

fn describe(item: &Value, values: &[&Value]) -> String {
    let mut about = vec![name_of(item)];
    let shown = if values.is_empty() {
        // A pod that has not started, or was rejected, lacks most of its status.
        about.extend(
            ["phase", "reason"]
                .iter()
                .filter_map(|key| item["status"][key].as_str()),
        );
        "no value".to_owned()
    } else {
        let all = Vec::from_iter(values.iter().map(|value| text(value))).join(", ");
        all.replace('\n', " ").chars().take(SHOWN_CHARS).collect()
    };
    match about[..] {
        [""] => shown,
        _ => format!("{shown} ({})", about.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use serde_json::json;

    use super::*;
    use fauxlet_formats::Tree;

    #[test]
    fn among_many_pods_the_one_at_fault_is_shown_with_its_phase() {
        let tree = Tree::parse(b"{get: pods, path: .status.podIP, matches: ^10}").unwrap();
        let (check, _) = tree.decode(Check::wait).unwrap();
        let pod = |index| {
            let status = match index {
                0 => json!({"phase": "Failed", "reason": "OutOfcpu"}),
                _ => json!({"phase": "Running", "podIP": "10.0.0.1"}),
            };
            Arc::new(json!({"metadata": {"name": format!("p{index}")}, "status": status}))
        };
        let sight = Sight::from(Vec::from_iter((0..12).map(pod)));
        let reading = Reading::new(&check, &sight, "");
        let want = [
            "(2 more)",
            "no value (p0, Failed, OutOfcpu)",
            "10.0.0.1 (p3)",
        ];
        assert_eq!(reading.lines()[..3], want);
        assert_eq!(reading.culprits(), [&*sight.items[0]]);
    }
}
