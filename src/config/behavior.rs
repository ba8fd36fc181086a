//! What containers do, as set by an annotation or by the fleet's `behaviors`.

use std::collections::BTreeMap;

use super::{DurationRange, Resources, Selector};

/// An entry of the fleet's `behaviors`.
#[derive(Clone, Debug, PartialEq)]
pub struct BehaviorRule {
    /// Written as `match`.
    pub pods: PodMatch,
    pub behavior: Behavior,
}

/// Chooses pods. What is unset matches every pod.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PodMatch {
    pub namespace: Option<String>,
    pub name: Option<String>,
    pub labels: Selector,
}

/// What the containers of one pod do.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Behavior {
    /// The top level, which is for ordinary containers.
    pub ordinary: ContainerBehavior,
    /// Any container by name. For an ordinary one, what this leaves unset comes from the top level.
    pub containers: BTreeMap<String, ContainerBehavior>,
}

/// What one container does. Times count from each start of the container.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ContainerBehavior {
    /// How long it runs before it exits by itself.
    pub run_for: Option<DurationRange>,
    /// The code of that exit.
    pub exit_code: Option<i32>,
    /// Makes that exit a kill for lack of memory.
    pub oom_killed: Option<bool>,
    /// Only its first so many runs end that way; later ones get the default.
    pub times: Option<u32>,
    /// The image is not on the node at first, and takes this long to pull.
    pub pull_for: Option<DurationRange>,
    /// The image is not on the node, and each pull fails with this text.
    pub pull_error: Option<String>,
    /// The runtime cannot start it, and says this.
    pub start_error: Option<String>,
    /// It is not ready, and its probes fail, until then.
    pub ready_after: Option<DurationRange>,
    /// The time from SIGTERM to its exit.
    pub stop_after: Option<DurationRange>,
    /// The code of that exit.
    pub stop_exit_code: Option<i32>,
    /// The probes that fail.
    pub fail_probes: Option<Vec<ProbeKind>>,
    /// When they begin to fail.
    pub fail_probes_after: Option<DurationRange>,
    /// How long they fail; unset, for good.
    pub fail_probes_for: Option<DurationRange>,
    /// The cpu, memory and ephemeral-storage that it uses.
    pub usage: Option<Resources>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProbeKind {
    Startup,
    Readiness,
    Liveness,
}
