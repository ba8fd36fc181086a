//! The pod conditions that the kubelet writes. See `status/generate.go`.

use std::sync::Arc;

use fauxlet_formats::Quirk;

use super::{PodSync, VerdictKind};
use crate::api::{Container, Phase, PodCondition, PodStatus, Text};
use crate::machine::Role;

/// Those that are the kubelet's alone, so that it removes them when they no longer hold.
pub const OWN_CONDITIONS: [&str; 8] = [
    "PodResizeInProgress",
    "PodResizePending",
    "PodReadyToStartContainers",
    "Initialized",
    "Ready",
    "ContainersReady",
    "PodScheduled",
    "AllContainersRestarting",
];

/// A condition without its type and times.
#[derive(Clone, Default)]
struct Finding {
    holds: bool,
    reason: Option<&'static str>,
    message: Option<String>,
}

impl Finding {
    fn plain(holds: bool) -> Self {
        Self {
            holds,
            ..Self::default()
        }
    }

    fn because(holds: bool, reason: &'static str, message: Option<String>) -> Self {
        Self {
            holds,
            reason: Some(reason),
            message,
        }
    }

    /// True unless some containers are `lacking`.
    fn unless(lacking: &[&str], reason: &'static str, state: &str) -> Self {
        let message = format!("containers with {state} status: [{}]", lacking.join(" "));
        if lacking.is_empty() {
            Self::plain(true)
        } else {
            Self::because(false, reason, Some(message))
        }
    }
}

impl PodSync<'_> {
    pub(super) fn conditions(
        &self,
        status: &PodStatus,
        phase: Phase,
        is_over: bool,
    ) -> Arc<[PodCondition]> {
        let disruption = self
            .worker
            .verdict
            .as_ref()
            .and_then(|verdict| match &verdict.kind {
                VerdictKind::Disrupted(message) if is_over => Some(Finding::because(
                    true,
                    "TerminationByKubelet",
                    Some(message.clone()),
                )),
                _ => None,
            });
        let resize = &self.worker.resize;
        let pending = resize.pending.as_ref().map(|pending| {
            let reason = if pending.is_infeasible {
                "Infeasible"
            } else {
                "Deferred"
            };
            Finding::because(true, reason, Some(pending.message.clone()))
        });
        let has_sandbox = self.sandbox().is_some_and(|sandbox| sandbox.is_ready);
        let containers_ready = self.containers_ready(status, phase);
        let findings = [
            ("DisruptionTarget", disruption),
            (
                "PodResizeInProgress",
                (resize.is_in_progress && !is_over).then(|| Finding::plain(true)),
            ),
            ("PodResizePending", pending.filter(|_| !is_over)),
            (
                "PodReadyToStartContainers",
                self.world
                    .has(Quirk::ReadyToStartContainers)
                    .then(|| Finding::plain(has_sandbox)),
            ),
            ("Initialized", Some(self.is_initialized(status, phase))),
            (
                "Ready",
                Some(if containers_ready.holds {
                    self.gates()
                } else {
                    containers_ready.clone()
                }),
            ),
            ("ContainersReady", Some(containers_ready)),
            ("PodScheduled", Some(Finding::plain(true))),
            (
                "AllContainersRestarting",
                self.may_restart_all()
                    .then(|| self.is_restarting_all(phase)),
            ),
        ];
        findings
            .into_iter()
            .filter_map(|(kind, finding)| Some(self.condition(kind, finding?)))
            .collect()
    }

    fn condition(&self, kind: &'static str, finding: Finding) -> PodCondition {
        let last = self.worker.publisher.last(&self.worker.api).condition(kind);
        let same = last.filter(|last| last.is_true() == finding.holds);
        let since = same
            .and_then(|same| same.last_transition_time)
            .unwrap_or(self.world.now.whole_seconds());
        PodCondition {
            kind: Text::new_static(kind),
            status: if finding.holds { "True" } else { "False" }.into(),
            reason: finding.reason.map(Text::new_static),
            message: finding.message,
            last_probe_time: kind.starts_with("PodResize").then_some(since),
            last_transition_time: Some(since),
            observed_generation: self.observed_generation(),
        }
    }

    fn is_restarting_all(&self, phase: Phase) -> Finding {
        let message = "container exited with restart policy rule";
        match phase {
            Phase::Succeeded => Finding::because(false, "PodCompleted", None),
            Phase::Failed => Finding::because(false, "PodFailed", None),
            _ if self.must_restart_all() => Finding::because(
                true,
                "RestartAllContainersStarted",
                Some(message.to_owned()),
            ),
            _ => Finding::plain(false),
        }
    }

    fn is_initialized(&self, status: &PodStatus, phase: Phase) -> Finding {
        if phase == Phase::Succeeded {
            return Finding::because(true, "PodCompleted", None);
        }
        let was_initialized = self.worker.last_status().condition("Initialized");
        let has_begun = self.may_restart_all()
            && was_initialized.is_some_and(PodCondition::is_true)
            || (status.container_statuses.iter()).any(|status| status.state.waiting.is_none());
        let init = self
            .pod
            .spec
            .init_containers
            .iter()
            .zip(&status.init_container_statuses);
        let incomplete = init.filter(|(container, status)| match self.role(container) {
            _ if has_begun => false,
            Role::Sidecar => status.started != Some(true),
            _ => !status.ready,
        });
        let names: Vec<&str> = incomplete
            .map(|(container, _)| container.name.as_str())
            .collect();
        Finding::unless(&names, "ContainersNotInitialized", "incomplete")
    }

    fn containers_ready(&self, status: &PodStatus, phase: Phase) -> Finding {
        let is_unready = |container: &&Container| {
            self.role(container) != Role::Init
                && status
                    .container(&container.name)
                    .is_none_or(|status| !status.ready)
        };
        match phase {
            Phase::Succeeded => Finding::because(false, "PodCompleted", None),
            Phase::Failed => Finding::because(false, "PodFailed", None),
            _ => {
                let names: Vec<&str> = self
                    .pod
                    .init_and_ordinary()
                    .filter(is_unready)
                    .map(|one| one.name.as_str())
                    .collect();
                Finding::unless(&names, "ContainersNotReady", "unready")
            }
        }
    }

    fn gates(&self) -> Finding {
        let closed = self.pod.spec.readiness_gates.iter().filter_map(|gate| {
            let gate = &gate.condition_type;
            match self.worker.api.status.condition(gate) {
                None => Some(format!(
                    "corresponding condition of pod readiness gate {gate:?} does not exist."
                )),
                Some(condition) if condition.is_true() => None,
                Some(condition) => Some(format!(
                    "the status of pod readiness gate {gate:?} is not \"True\", but {}",
                    condition.status
                )),
            }
        });
        match closed.collect::<Vec<_>>().join(", ") {
            message if message.is_empty() => Finding::plain(true),
            message => Finding::because(false, "ReadinessGatesNotReady", Some(message)),
        }
    }
}
