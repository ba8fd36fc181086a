//! What an invariant is made of.

use fauxlet_formats::Component;

use crate::object::Object;
use crate::record::{Run, Time};
use crate::state::State;

pub struct Rule {
    pub name: &'static str,
    /// What must hold.
    pub says: &'static str,
    pub exceptions: &'static [&'static str],
    /// The kinds that the history must have.
    pub needs: &'static [&'static str],
    pub(crate) by: By,
    pub(crate) look: Look,
}

/// Whose job it is. A rule is not judged while that one is down.
#[derive(Clone, Copy)]
pub(crate) enum By {
    Scheduler,
    /// With the names by which `--controllers` knows it.
    Controller(&'static [&'static str]),
    /// A node, or whoever writes.
    Anybody,
}

#[derive(Clone, Copy)]
pub(crate) enum Look {
    /// At each object of the first kind that it needs. A violation counts once it has stood for so many seconds.
    Settled(i64, fn(&State, &Object) -> Option<Violation>),
    /// The same at all that there is.
    SettledAll(i64, fn(&State) -> Vec<Violation>),
    /// At each change to an object of the first kind that it needs, or of any, with its version before.
    Change(fn(&State, Option<&Object>, &Object) -> Option<Violation>),
    /// The same, but it must still look so a moment later, since the watches of two kinds have no common order.
    ChangeTwice(fn(&State, &Object, &Object) -> Option<Violation>),
    /// At each start of a container.
    Start(fn(&State, &Run) -> Option<Violation>),
    Event(fn(&State, &Object) -> Option<Violation>),
}

pub(crate) struct Violation {
    pub message: String,
    pub objects: Vec<String>,
    /// Of the first object.
    pub writer: String,
    /// From when on nothing has changed that could excuse it.
    pub since: Time,
    /// How much longer than its rule's time it must stand.
    pub longer: Time,
}

impl Rule {
    /// For how many seconds a violation must stand.
    pub fn patience(&self) -> i64 {
        match self.look {
            Look::Settled(seconds, _) | Look::SettledAll(seconds, _) => seconds,
            _ => 0,
        }
    }

    pub(crate) fn component(&self) -> Option<Component> {
        match self.by {
            By::Scheduler => Some(Component::Scheduler),
            By::Controller(_) => Some(Component::ControllerManager),
            By::Anybody => None,
        }
    }
}

impl Object {
    /// A violation that dates from the last change to its spec.
    pub(crate) fn violates(&self, message: impl Into<String>) -> Violation {
        Violation {
            message: message.into(),
            objects: vec![self.to_string()],
            writer: self.writer.clone(),
            since: self.spec_changed,
            longer: 0,
        }
    }
}

impl Violation {
    pub fn naming(mut self, other: &impl ToString) -> Self {
        self.objects.push(other.to_string());
        self
    }

    /// Names another object, and dates from no earlier than its last change.
    pub fn with(self, other: &Object) -> Self {
        self.naming(other).since(other.changed)
    }

    pub fn since(mut self, time: Time) -> Self {
        self.since = self.since.max(time);
        self
    }

    pub fn longer(mut self, time: Time) -> Self {
        self.longer = self.longer.saturating_add(time).min(1 << 50);
        self
    }
}
