//! What `wait` and `hold` look at, and what they expect of it.

mod written;

use std::fmt;
use std::time::Duration;

use fauxlet_formats::{Rpc, format_duration};

pub use self::written::{Hold, Wait, a_minute};
use super::target::Target;
use crate::scenario::expect::Expectation;
use crate::scenario::jsonpath::JsonPath;

#[derive(Debug)]
pub struct Check {
    pub subject: Subject,
    pub path: Option<JsonPath>,
    pub expectation: Expectation,
    pub save: Option<String>,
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
