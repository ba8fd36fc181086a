//! What containers do, as set by an annotation or by the fleet's `behaviors`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{DurationRange, Resources, Selector};

/// An entry of the fleet's `behaviors`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct BehaviorRule {
    #[serde(rename = "match")]
    pub pods: PodMatch,
    #[serde(flatten)]
    pub behavior: Behavior,
}

/// Chooses pods. What is unset matches every pod.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct PodMatch {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Selector::is_empty")]
    pub labels: Selector,
}

/// What the containers of one pod do.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Behavior {
    /// The top level, which is for ordinary containers.
    #[serde(flatten)]
    pub ordinary: ContainerBehavior,
    /// Any container by name. For an ordinary one, what this leaves unset comes from the top level.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub containers: BTreeMap<String, ContainerBehavior>,
}

/// What one container does. Times count from each start of the container.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ContainerBehavior {
    /// How long it runs before it exits by itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run_for: Option<DurationRange>,
    /// The code of that exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// Makes that exit a kill for lack of memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub oom_killed: Option<bool>,
    /// Only its first so many runs end that way; later ones get the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub times: Option<u32>,
    /// The image is not on the node at first, and takes this long to pull.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_for: Option<DurationRange>,
    /// The image is not on the node, and each pull fails with this text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_error: Option<String>,
    /// The runtime cannot start it, and says this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_error: Option<String>,
    /// It is not ready, and its startup and readiness probes fail, until then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready_after: Option<DurationRange>,
    /// The time from SIGTERM to its exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_after: Option<DurationRange>,
    /// The code of that exit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop_exit_code: Option<i32>,
    /// The probes that fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_probes: Option<Vec<ProbeKind>>,
    /// When they begin to fail.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_probes_after: Option<DurationRange>,
    /// How long they fail; unset, for good.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_probes_for: Option<DurationRange>,
    /// The cpu, memory and ephemeral-storage that it uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Resources>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProbeKind {
    Startup,
    Readiness,
    Liveness,
}

impl PodMatch {
    pub fn matches(&self, namespace: &str, name: &str, labels: &BTreeMap<String, String>) -> bool {
        self.namespace
            .as_ref()
            .is_none_or(|wanted| wanted == namespace)
            && self.name.as_ref().is_none_or(|wanted| wanted == name)
            && self.labels.matches(labels)
    }
}

impl ContainerBehavior {
    /// This behavior, with what it leaves unset taken from `fallback`.
    pub fn or(&self, fallback: &Self) -> Self {
        fn either<T: Clone>(first: &Option<T>, second: &Option<T>) -> Option<T> {
            first.as_ref().or(second.as_ref()).cloned()
        }
        Self {
            run_for: self.run_for.or(fallback.run_for),
            exit_code: self.exit_code.or(fallback.exit_code),
            oom_killed: self.oom_killed.or(fallback.oom_killed),
            times: self.times.or(fallback.times),
            pull_for: self.pull_for.or(fallback.pull_for),
            pull_error: either(&self.pull_error, &fallback.pull_error),
            start_error: either(&self.start_error, &fallback.start_error),
            ready_after: self.ready_after.or(fallback.ready_after),
            stop_after: self.stop_after.or(fallback.stop_after),
            stop_exit_code: self.stop_exit_code.or(fallback.stop_exit_code),
            fail_probes: either(&self.fail_probes, &fallback.fail_probes),
            fail_probes_after: self.fail_probes_after.or(fallback.fail_probes_after),
            fail_probes_for: self.fail_probes_for.or(fallback.fail_probes_for),
            usage: either(&self.usage, &fallback.usage),
        }
    }
}
