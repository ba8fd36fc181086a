//! Counts of the traffic, for metrics.

use std::collections::BTreeMap;

/// What a request is for. Leases have a budget of their own; the others share one, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Lease,
    /// Lists and watches.
    Watch,
    /// Nodes, and their CSINodes and ResourceSlices.
    Node,
    /// Pod writes and deletes, and reads of what pods refer to.
    Pod,
    Event,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Lease => "lease",
            Self::Watch => "watch",
            Self::Node => "node",
            Self::Pod => "pod",
            Self::Event => "event",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Ok,
    NotFound,
    Conflict,
    /// Answered with 429.
    Throttled,
    /// Answered with any other error.
    Failed,
    Unanswered,
}

impl Outcome {
    pub(super) fn of_failure(code: Option<u16>) -> Self {
        match code {
            Some(404) => Self::NotFound,
            Some(409) => Self::Conflict,
            Some(429) => Self::Throttled,
            Some(_) => Self::Failed,
            None => Self::Unanswered,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NotFound => "not_found",
            Self::Conflict => "conflict",
            Self::Throttled => "throttled",
            Self::Failed => "failed",
            Self::Unanswered => "unanswered",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// Requests sent since the start. Each try counts.
    pub requests: BTreeMap<(Class, Outcome), u64>,
    /// Requests that wait for their turn now.
    pub queued: BTreeMap<Class, usize>,
    /// Events dropped because their node's queue was full, or the server refused them.
    pub events_shed: u64,
    /// Renewals that took longer than the lease's interval.
    pub late_leases: u64,
}
