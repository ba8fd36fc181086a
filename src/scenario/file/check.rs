//! What `wait` and `hold` look at, and what they expect of it.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::Duration;

use fauxlet_formats::{Content, Field, Object, Rpc, format_duration};
use regex::Regex;
use serde_json::Value;

use super::target::Target;
use super::values::value_name;
use crate::fleet::FaultState;
use crate::scenario::expect::{Expectation, Test};
use crate::scenario::jsonpath::JsonPath;

/// Each subject, with the fields that narrow it.
pub(super) const SUBJECTS: [(&str, &[&str]); 6] = [
    ("get", &Target::FIELDS),
    ("events", &["namespace", "reason", "type"]),
    ("calls", &["node", "plugin"]),
    ("node", &[]),
    ("fault", &["state"]),
    ("output", &[]),
];

pub(super) const COMMON: [&str; 10] = [
    "path",
    "equals",
    "notEquals",
    "atLeast",
    "atMost",
    "matches",
    "notMatches",
    "count",
    "exists",
    "neverSeen",
];

#[derive(Debug)]
pub struct Check {
    pub subject: Subject,
    pub path: Option<JsonPath>,
    pub expectation: Expectation,
    pub save: Option<String>,
    /// Lets it pass by the absence of something that has never been there, or is nearly a
    /// known word.
    pub never_seen: bool,
}

#[derive(Debug)]
pub enum Subject {
    Objects(Target),
    Events(Events),
    Calls(Calls),
    /// A node's own report.
    Node(String),
    /// The fault of the step with this name.
    Fault(String),
    /// The lines that the program of the step with this name has printed.
    Output(String),
}

#[derive(Debug)]
pub struct Events {
    pub about: Target,
    pub reason: Option<String>,
    /// Written as `type`.
    pub severity: Option<String>,
}

#[derive(Debug)]
pub struct Calls {
    pub rpcs: Vec<Rpc>,
    /// Unset, every node.
    pub node: Option<String>,
    pub plugin: Option<String>,
}

/// How long a `hold` lasts.
#[derive(Debug)]
pub enum Span {
    For(Duration),
    /// Beside the next steps, through the one with this name.
    Until(String),
}

impl Check {
    /// Reads a `wait`, with its time limit.
    pub fn wait(field: &Field) -> Option<(Self, Duration)> {
        let object = field.open_object()?;
        let within = object.or("within", WITHIN);
        // A fault may pass a state in an instant.
        let check = Self::decode(&object, &["within", "save"], |state, wanted| {
            state >= wanted
        })?;
        Some((check, within))
    }

    /// Reads a `hold`.
    pub fn hold(field: &Field) -> Option<(Self, Span)> {
        let object = field.open_object()?;
        let check = Self::decode(&object, &["for", "until", "save"], |state, wanted| {
            state == wanted
        });
        let span = match one_of(&object, &["for", "until"])? {
            "for" => Span::For(object.required("for")?),
            _ => {
                object.forbid(&["save"], "cannot go with `until`");
                Span::Until(object.required("until")?)
            }
        };
        Some((check?, span))
    }

    fn decode(
        object: &Object,
        own: &[&str],
        fits: fn(FaultState, FaultState) -> bool,
    ) -> Option<Self> {
        let key = subject_key(object, own)?;
        let subject = subject(object, key);
        let mut path = object.with("path", |field| {
            field.parse("a JSONPath, as .status.phase", |text| {
                text.parse::<JsonPath>().map_err(|error| error.to_string())
            })
        });
        let mut expectation = expectation(object);
        if let Some(wanted) = object.with("state", fault_state) {
            object.forbid(&["path"], "cannot go with `state`");
            let states = FaultState::ALL
                .into_iter()
                .filter(|&state| fits(state, wanted));
            expectation
                .tests
                .push(Test::OneOf(states.map(FaultState::name).collect()));
            path = ".state".parse().ok();
        }
        let save = object.with("save", |field| field.name(value_name));
        let never_seen = object.or("neverSeen", false);
        let subject = subject?;
        require_sense(object, &subject);
        if matches!(subject, Subject::Objects(Target { name: None, .. })) {
            path = path.map(JsonPath::for_each_item);
        }
        if matches!(subject, Subject::Events(_) | Subject::Output(_))
            && (path.is_some() || key == "output")
        {
            expectation.settle_for_one();
        }
        Some(Self {
            subject,
            path,
            expectation,
            save,
            never_seen,
        })
    }
}

/// Finds the subject's key, and logs the fields that do not go with it.
fn subject_key(object: &Object, own: &[&str]) -> Option<&'static str> {
    let found = SUBJECTS.iter().find(|(key, _)| object.has(key));
    let is_subject = |name: &str| SUBJECTS.iter().any(|(key, _)| *key == name);
    let keys = SUBJECTS.map(|(key, _)| key);
    let Some(&(key, narrowing)) = found else {
        let narrows = |name: &str| SUBJECTS.iter().any(|(_, fields)| fields.contains(&name));
        object.allow(&[&keys[..], &COMMON, own].concat(), narrows);
        return one_of(object, &keys);
    };
    object.allow(&[&[key], narrowing, &COMMON, own].concat(), is_subject);
    let others: Vec<_> = keys
        .into_iter()
        .filter(|other| *other != key && !narrowing.contains(other))
        .collect();
    object.forbid(&others, &format!("cannot go with `{key}`"));
    Some(key)
}

fn subject(object: &Object, key: &str) -> Option<Subject> {
    Some(match key {
        "get" => Subject::Objects(Target::within(object, key)?),
        "events" => Subject::Events(Events {
            reason: object.optional("reason"),
            severity: object.with("type", |field| {
                field.choice(&["Normal", "Warning"]).and(field.decode())
            }),
            about: Target::within(object, key)?,
        }),
        "calls" => Subject::Calls(Calls {
            node: object.optional("node"),
            plugin: object.optional("plugin"),
            rpcs: match object.get(key)?.one_or_more(Field::decode)? {
                none if none.is_empty() => return object.get(key)?.fail("names no method"),
                rpcs => rpcs,
            },
        }),
        "node" => Subject::Node(object.required(key)?),
        "fault" => Subject::Fault(object.required(key)?),
        _ => Subject::Output(object.required(key)?),
    })
}

fn fault_state(field: &Field) -> Option<FaultState> {
    let index = field.choice(&FaultState::ALL.map(FaultState::name))?;
    FaultState::ALL.get(index).copied()
}

/// Refuses a check that could never fail, or never pass.
fn require_sense(object: &Object, subject: &Subject) {
    let (tests, counts) = (&COMMON[1..7], &COMMON[7..9]);
    let has_any = |names: &[&str]| names.iter().any(|name| object.has(name));
    if !has_any(tests) && !has_any(counts) && !has_any(&["state", "save"]) {
        object.whole().report(format!(
            "checks nothing; add one of {}",
            COMMON[1..9].join(", ")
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

fn expectation(object: &Object) -> Expectation {
    let pattern = |field: &Field| {
        let regex = Regex::new(field.text()?).map_err(|error| {
            let error = error.to_string();
            let cause = error
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            format!("bad regular expression: {cause}")
        });
        field.check(regex)
    };
    let mut expectation = Expectation {
        count: count(object),
        ..Expectation::default()
    };
    let is_list = |field: &Field| matches!(field.tree().content, Content::List(_));
    match object.get("equals") {
        Some(list) if is_list(list) => {
            object.forbid(&COMMON[2..9], "cannot go with a list in `equals`");
            expectation.sequence = list.list(wanted);
        }
        single => expectation
            .tests
            .extend(single.and_then(wanted).map(Test::Equals)),
    }
    let unwanted = object.with("notEquals", |field| field.one_or_more(wanted));
    expectation
        .tests
        .extend(unwanted.into_iter().flatten().map(Test::NotEquals));
    let others = [
        object.optional("atLeast").map(Test::AtLeast),
        object.optional("atMost").map(Test::AtMost),
        object.with("matches", pattern).map(Test::Matches),
        object.with("notMatches", pattern).map(Test::NotMatches),
    ];
    expectation.tests.extend(others.into_iter().flatten());
    expectation
}

/// A scalar stays text, so that `1.30` does not become 1.3.
fn wanted(field: &Field) -> Option<Value> {
    match &field.tree().content {
        Content::Scalar(scalar) => Some(scalar.text.as_str().into()),
        _ => field.json(),
    }
}

fn count(object: &Object) -> Option<RangeInclusive<usize>> {
    let Some(field) = object.get("count") else {
        return Some(if object.optional("exists")? {
            1..=usize::MAX
        } else {
            0..=0
        });
    };
    object.forbid(&["exists"], "cannot go with `count`");
    if !matches!(field.tree().content, Content::Map(_)) {
        return field.decode().map(|count| count..=count);
    }
    let bounds = field.object(&["atLeast", "atMost"])?;
    let range = bounds.or("atLeast", 0)..=bounds.or("atMost", usize::MAX);
    let pending = ["atLeast", "atMost"]
        .iter()
        .any(|name| bounds.has(name) && bounds.optional::<usize>(name).is_none());
    match !pending && (range.is_empty() || range == (0..=usize::MAX)) {
        true => field.fail("allows any number, or none"),
        false => Some(range),
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{path} of ")?;
        }
        write!(f, "{}: {}", self.subject, self.expectation)
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::For(time) => write!(f, "for {}", format_duration(*time)),
            Self::Until(step) => write!(f, "through the step {step:?}"),
        }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |word, text: &Option<String>| {
            text.as_ref()
                .map(|text| format!(" {word} {text}"))
                .unwrap_or_default()
        };
        match self {
            Self::Objects(target) => target.fmt(f),
            Self::Events(Events {
                about,
                reason,
                severity,
            }) => {
                write!(
                    f,
                    "events about {about}{}{}",
                    part("with reason", reason),
                    part("of type", severity)
                )
            }
            Self::Calls(Calls { rpcs, node, plugin }) => {
                let names: Vec<_> = rpcs.iter().map(|rpc| rpc.name()).collect();
                write!(
                    f,
                    "{} calls{}{}",
                    names.join(" and "),
                    part("on", node),
                    part("to", plugin)
                )
            }
            Self::Node(name) => write!(f, "the report of {name}"),
            Self::Fault(name) => write!(f, "the fault {name:?}"),
            Self::Output(name) => write!(f, "the output of {name:?}"),
        }
    }
}

/// How long `wait` and `evict` try, unless `within` says otherwise.
pub const WITHIN: Duration = Duration::from_secs(60);

/// The one of `names` that an object has.
pub fn one_of<'n>(object: &Object, names: &[&'n str]) -> Option<&'n str> {
    let mut present = names.iter().filter(|name| object.has(name));
    let Some(first) = present.next() else {
        return object
            .whole()
            .fail(format!("needs one of {}", names.join(", ")));
    };
    present.for_each(|other| object.report(other, format!("cannot go with `{first}`")));
    Some(first)
}
