//! How a case ended.

use std::path::PathBuf;
use std::time::Duration;

/// Why something failed, the mildest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// A check saw what it did not expect. Only this satisfies `failsAt`.
    Check,
    /// A step could not be carried out, or a check had nothing to look at.
    Step,
    /// The file has a mistake that only a cluster could show.
    File,
    /// The cluster, the fleet or the machine.
    Environment,
    Interrupted,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

impl Cause {
    pub fn because(self, message: impl ToString) -> Failure {
        Failure {
            cause: self,
            message: message.to_string(),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    /// The first line of the message says where.
    Failed(Failure),
    Skipped(String),
}

impl Verdict {
    /// `passed`, `failed` or `skipped`, and why.
    pub fn in_words(&self) -> (&'static str, &str) {
        match self {
            Self::Passed => ("passed", ""),
            Self::Failed(failure) => ("failed", &failure.message),
            Self::Skipped(why) => ("skipped", why),
        }
    }
}

/// The result of one case.
#[derive(Debug)]
pub struct Outcome {
    pub file: PathBuf,
    /// The names of the scenario and the case.
    pub title: String,
    pub verdict: Verdict,
    /// What is worth knowing whatever the verdict.
    pub notes: Vec<String>,
    pub took: Duration,
    /// The folder that was kept.
    pub kept: Option<PathBuf>,
}
