//! Why a fleet did not start or went down, and why it refused a request.

use fauxlet_formats::{nearest, quoted};
use serde::{Deserialize, Serialize};

use crate::{cluster, control_plane};

/// Why a fleet did not start, or cannot go on. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What was asked for cannot work, on any machine.
    #[error("{0}")]
    Input(String),
    /// The machine or the cluster failed, or lacks something.
    #[error("{0}")]
    Environment(String),
}

impl From<control_plane::Error> for Error {
    fn from(error: control_plane::Error) -> Self {
        use control_plane::Error::{OtherVersion, SchedulerConfig};
        match error {
            OtherVersion { .. } | SchedulerConfig { .. } => Self::Input(error.to_string()),
            _ => Self::Environment(error.to_string()),
        }
    }
}

impl From<cluster::Error> for Error {
    fn from(error: cluster::Error) -> Self {
        Self::Environment(error.to_string())
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal.kind {
            RefusalKind::NotFound | RefusalKind::Unfit => Self::Input(refusal.message),
            RefusalKind::Conflict | RefusalKind::Unavailable => Self::Environment(refusal.message),
        }
    }
}

/// Why a running fleet turned a request down. The request has changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{field}{}{message}", if field.is_empty() { "" } else { ": " })]
pub struct Refusal {
    /// The sort of cause.
    pub kind: RefusalKind,
    /// The field at fault, as `nodes[0]`, or empty.
    pub field: String,
    /// The cause, and the likely fix.
    pub message: String,
}

/// The sort of a [`Refusal`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RefusalKind {
    /// The node, pool or fault that it names does not exist.
    NotFound,
    /// The request is well-formed, but makes no sense for this fleet.
    Unfit,
    /// Something in the fleet, the cluster or the machine stands in the way.
    Conflict,
    /// The fleet is stopping, its disk has failed, or a shard of it is away.
    Unavailable,
}

impl Refusal {
    pub(crate) fn new(kind: RefusalKind, field: impl Into<String>, message: impl ToString) -> Self {
        Self {
            kind,
            field: field.into(),
            message: message.to_string(),
        }
    }

    /// A name that is not among the `known` ones, with the nearest that is.
    pub(super) fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let advice = nearest(name, known).map(|near| format!("; did you mean {near}?"));
        let message = format!(
            "there is no {what} {}{}",
            quoted(name),
            advice.unwrap_or_default()
        );
        Self::new(RefusalKind::NotFound, "", message)
    }

    pub(crate) fn no_fault(id: u64) -> Self {
        Self::new(RefusalKind::NotFound, "", format!("there is no fault {id}"))
    }

    pub(super) fn stopping() -> Self {
        Self::new(RefusalKind::Unavailable, "", "the fleet is stopping")
    }

    /// Names the field that held the cause.
    pub(crate) fn in_field(self, field: impl Into<String>) -> Self {
        Self::new(self.kind, field, self.message)
    }
}
