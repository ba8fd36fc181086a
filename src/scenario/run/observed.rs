//! What a case has shown, for `explore`.

use std::collections::BTreeSet;
use std::sync::Arc;

use fauxlet_formats::Fault;
use fauxlet_history::{Finding, Time};

use crate::gate::Request;
use crate::scenario::outcome::Failure;
use crate::temporary::TemporaryFolder;

#[derive(Default)]
pub struct Observed {
    pub findings: Vec<Finding>,
    /// With the index of its step.
    pub failure: Option<(usize, Failure)>,
    pub was_slow: bool,
    /// The steps that have come to nothing.
    pub missed: BTreeSet<usize>,
    pub requests: Vec<Sent>,
    /// Those of the draws that fit, with their nodes by name.
    pub fitting: Vec<Vec<Fault>>,
    pub history: Option<TemporaryFolder>,
}

/// A request that has passed a gate.
pub struct Sent {
    pub program: Arc<str>,
    pub is_component: bool,
    pub time: Time,
    pub request: Request,
    /// What the history calls its objects. It is empty for a component's.
    pub kind: String,
}
