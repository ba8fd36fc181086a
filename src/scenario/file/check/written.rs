//! How a check is written, and which of its fields go together.

use std::ops::RangeInclusive;
use std::time::Duration;

use fauxlet_formats::names::ValueName;
use fauxlet_formats::schema::{Either, OneOrMore};
use fauxlet_formats::{Content, DurationText, Field, Object, Quantity, Rpc, shapes};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use strum::VariantArray;

use super::{Calls, Check, Events, Span, Subject};
use crate::fleet::FaultState;
use crate::scenario::expect::{Expectation, Test};
use crate::scenario::file::target::{Narrowing, Target};
use crate::scenario::jsonpath::JsonPath;

/// Each subject, with the fields that narrow it.
const SUBJECTS: [(&str, &[&str]); 6] = [
    ("get", &["selector", "fields", "namespace"]),
    ("events", &["namespace", "reason", "type"]),
    ("calls", &["node", "plugin"]),
    ("node", &[]),
    ("fault", &["state"]),
    ("output", &[]),
];
/// The fields that test a value, and those that say how many must pass.
const TESTS: [&str; 6] = [
    "equals",
    "notEquals",
    "atLeast",
    "atMost",
    "matches",
    "notMatches",
];
const COUNTS: [&str; 2] = ["count", "exists"];

#[derive(Deserialize, JsonSchema)]
pub struct Wait {
    #[serde(flatten)]
    check: Written,
    /// How long it tries.
    #[serde(default = "a_minute", with = "DurationText")]
    within: Duration,
}

pub fn a_minute() -> Duration {
    Duration::from_secs(60)
}

#[derive(Deserialize, JsonSchema)]
pub struct Hold {
    #[serde(flatten)]
    check: Written,
    #[serde(default, rename = "for", with = "DurationText")]
    lasts: Option<Duration>,
    /// Holds beside the next steps, through the one with this name.
    until: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Written {
    /// Looks at objects.
    get: Option<Target>,
    #[serde(flatten)]
    narrowing: Narrowing,
    /// Looks at the events about objects.
    events: Option<Target>,
    reason: Option<String>,
    #[serde(rename = "type")]
    #[schemars(extend("enum" = ["Normal", "Warning", null]))]
    severity: Option<String>,
    /// Looks at calls to plugins.
    #[schemars(with = "Option<OneOrMore<Rpc>>")]
    calls: Option<Vec<Rpc>>,
    plugin: Option<String>,
    /// Looks at a node's own report, or narrows `calls`.
    node: Option<String>,
    /// Looks at the fault of the step with this name.
    fault: Option<String>,
    state: Option<FaultState>,
    /// Looks at the lines that the program of the step with this name has printed.
    output: Option<String>,
    /// A JSONPath to the values to test.
    #[schemars(with = "Option<PathText>")]
    path: Option<String>,
    /// A value, or a list of all the values in order.
    #[schemars(with = "Option<Wanted>")]
    equals: Option<Value>,
    #[schemars(with = "Option<Wanted>")]
    not_equals: Option<Value>,
    at_least: Option<Quantity>,
    at_most: Option<Quantity>,
    #[schemars(with = "Option<Pattern>")]
    matches: Option<String>,
    #[schemars(with = "Option<Pattern>")]
    not_matches: Option<String>,
    /// How many values pass the tests.
    count: Option<Either<usize, Bounds>>,
    exists: Option<bool>,
    /// Lets it pass by the absence of something that has never been there, or is nearly a known word.
    #[serde(default)]
    never_seen: bool,
    /// The name under which to keep the value.
    #[schemars(with = "Option<ValueName>")]
    save: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Bounds {
    at_least: Option<usize>,
    at_most: Option<usize>,
}

shapes! {
    struct PathText: json!({"type": "string"}), |field| field.parse("a JSONPath, as .status.phase", |text| {
        text.parse::<JsonPath>().map(|_| text.to_owned()).map_err(|error| error.to_string())
    });
    struct Pattern: json!({"type": "string"}), |field| field.name(|text| Regex::new(text).map(drop).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        format!("bad regular expression: {cause}")
    }));
    struct Wanted: json!({}), |field| match field.tree().content {
        Content::List(_) => field.list(wanted).map(Value::from),
        _ => wanted(field),
    };
}

impl Check {
    /// Reads a `wait`, with its time limit.
    pub fn wait(field: &Field) -> Option<(Self, Duration)> {
        let object = field.object::<Wait>()?;
        let Wait { check, within } = object.decode()?;
        // A fault may pass a state in an instant.
        Some((check.resolve(&object, FaultState::ge)?, within))
    }

    /// Reads a `hold`.
    pub fn hold(field: &Field) -> Option<(Self, Span)> {
        let object = field.object::<Hold>()?;
        let Hold {
            check,
            lasts,
            until,
        } = object.decode()?;
        let check = check.resolve(&object, FaultState::eq);
        if object.one_of(&["for", "until"])? == "until" {
            object.forbid(&["save"], "cannot go with `until`");
        }
        check.zip(lasts.map(Span::For).or(until.map(Span::Until)))
    }
}

impl Written {
    fn resolve(self, object: &Object, fits: fn(&FaultState, &FaultState) -> bool) -> Option<Check> {
        let mut expectation = self.expectation(object);
        let mut path = self.path.and_then(|path| path.parse::<JsonPath>().ok());
        if let Some(wanted) = self.state {
            object.forbid(&["path"], "cannot go with `state`");
            let states = FaultState::VARIANTS
                .iter()
                .filter(|state| fits(state, &wanted));
            expectation
                .tests
                .push(Test::OneOf(states.map(|state| state.name()).collect()));
            path = ".state".parse().ok();
        }
        let subject = match subject_key(object)? {
            "get" => Subject::Objects(self.narrowing.apply(self.get?, object)),
            "events" => Subject::Events(Events {
                about: self.narrowing.apply(self.events?, object),
                reason: self.reason,
                severity: self.severity,
            }),
            "calls" => Subject::Calls(Calls {
                rpcs: self.calls?,
                node: self.node,
                plugin: self.plugin,
            }),
            "node" => Subject::Node(self.node?),
            "fault" => Subject::Fault(self.fault?),
            _ => Subject::Output(self.output?),
        };
        require_sense(object, &subject);
        match subject {
            Subject::Objects(Target { name: None, .. }) => path = path.map(JsonPath::for_each_item),
            Subject::Events(_) if path.is_some() => expectation.settle_for_one(),
            Subject::Output(_) => expectation.settle_for_one(),
            _ => {}
        }
        Some(Check {
            subject,
            path,
            expectation,
            save: self.save,
            never_seen: self.never_seen,
        })
    }

    fn expectation(&self, object: &Object) -> Expectation {
        let sequence = self.equals.as_ref().and_then(Value::as_array).cloned();
        if sequence.is_some() {
            object.forbid(
                &[&TESTS[1..], &COUNTS].concat(),
                "cannot go with a list in `equals`",
            );
        }
        let equals = self
            .equals
            .clone()
            .filter(|_| sequence.is_none())
            .map(Test::Equals);
        let unwanted = match self.not_equals.clone() {
            Some(Value::Array(values)) => values,
            value => Vec::from_iter(value),
        };
        let pattern = |text: &Option<String>| Regex::new(text.as_ref()?).ok();
        let others = [
            self.at_least.map(Test::AtLeast),
            self.at_most.map(Test::AtMost),
            pattern(&self.matches).map(Test::Matches),
            pattern(&self.not_matches).map(Test::NotMatches),
        ];
        let tests = equals
            .into_iter()
            .chain(unwanted.into_iter().map(Test::NotEquals));
        Expectation {
            tests: tests.chain(others.into_iter().flatten()).collect(),
            sequence,
            count: self.count(object),
        }
    }

    fn count(&self, object: &Object) -> Option<RangeInclusive<usize>> {
        let Some(field) = object.get("count") else {
            return Some(if self.exists? { 1..=usize::MAX } else { 0..=0 });
        };
        object.forbid(&["exists"], "cannot go with `count`");
        let range = match self.count.as_ref()? {
            Either::Scalar(count) => *count..=*count,
            Either::Other(it) => it.at_least.unwrap_or(0)..=it.at_most.unwrap_or(usize::MAX),
        };
        match field.is_sound() && (range.is_empty() || range == (0..=usize::MAX)) {
            true => field.fail("allows any number, or none"),
            false => Some(range),
        }
    }
}

/// Finds the subject's key, and logs the fields that do not go with it.
fn subject_key(object: &Object) -> Option<&'static str> {
    let Some((key, own)) = SUBJECTS.into_iter().find(|(key, _)| object.has(key)) else {
        return object.one_of(&SUBJECTS.map(|(key, _)| key));
    };
    let all = SUBJECTS
        .iter()
        .flat_map(|(key, narrowing)| narrowing.iter().chain([key]).copied());
    let others = Vec::from_iter(all.filter(|name| *name != key && !own.contains(name)));
    object.forbid(&others, &format!("cannot go with `{key}`"));
    Some(key)
}

/// Refuses a check that could never fail, or never pass.
fn require_sense(object: &Object, subject: &Subject) {
    let (tests, counts) = (&TESTS[..], &COUNTS[..]);
    let has_any = |names: &[&str]| names.iter().any(|name| object.has(name));
    if !has_any(tests) && !has_any(counts) && !has_any(&["state", "save"]) {
        object.whole().report(format!(
            "checks nothing; add one of {}",
            [tests, counts].concat().join(", ")
        ));
    }
    if has_any(&["path", "state"]) {
        if matches!(subject, Subject::Output(_)) {
            object.forbid(&["path"], "cannot go with `output`, which is lines of text");
        }
        return;
    }
    match subject {
        Subject::Output(_) => {}
        Subject::Node(_) => object.report("path", "is required"),
        Subject::Fault(_) => object.report("state", "is required, unless there is a `path`"),
        Subject::Objects(Target { name: Some(_), .. }) => {
            object.forbid(&[tests, &["save"]].concat(), "needs a `path`")
        }
        _ => {
            object.forbid(&["matches", "notMatches"], "needs a `path`");
            if has_any(counts) {
                object.forbid(&tests[..4], "needs a `path` to go with `count` or `exists`");
            }
            for field in ["equals", "notEquals"]
                .iter()
                .filter_map(|name| object.get(name))
            {
                if field
                    .text()
                    .is_some_and(|text| text.parse::<usize>().is_err())
                {
                    field.report(
                        "without a `path` this is compared with how many there are; add one",
                    );
                }
            }
        }
    }
}

/// A scalar stays text, so that `1.30` does not become 1.3.
fn wanted(field: &Field) -> Option<Value> {
    match &field.tree().content {
        Content::Scalar(scalar) => Some(scalar.text.as_str().into()),
        _ => field.json(),
    }
}
