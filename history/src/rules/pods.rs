//! A pod's status is true, and a deleted pod goes.

use crate::json::Json;
use crate::object::Object;
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "deleted-pods-go",
        says: "A deleted pod is gone once its containers have stopped.",
        exceptions: &[
            "a node that is not heard",
            "a finalizer",
            "an unprepare or an unmount that fails",
        ],
        needs: &["Pod"],
        by: By::Anybody,
        look: Look::Settled(20, lingering_pod),
    },
    Rule {
        name: "pods-of-lost-nodes-go",
        says: "A pod is collected once its Node has gone or is out of service.",
        exceptions: &["a finalizer", "the pod collector is off"],
        needs: &["Pod", "Node"],
        by: By::Controller(&["podgc", "pod-garbage-collector-controller"]),
        look: Look::Settled(30, uncollected_pod),
    },
    Rule {
        name: "ready-containers-make-ready-pods",
        says: "A pod whose containers are ready, on a Ready node, is Ready.",
        exceptions: &["a readiness gate", "a pod that is being deleted"],
        needs: &["Pod", "Node"],
        by: By::Anybody,
        look: Look::Settled(20, unready_pod),
    },
    Rule {
        name: "statuses-only-advance",
        says: "A pod that has ended keeps its phase, and a restart count never falls.",
        exceptions: &["a count on a machine that was replaced"],
        needs: &["Pod"],
        by: By::Anybody,
        look: Look::Change(regress),
    },
];

fn is_held(pod: &Object) -> bool {
    !pod.list("metadata.finalizers").is_empty()
}

fn lingering_pod(state: &State, pod: &Object) -> Option<Violation> {
    let truth = state
        .truth(pod.node())
        .filter(|it| pod.is_deleting() && it.is_healthy())?;
    let is_failing = truth.failing.iter().any(|rpc| rpc.starts_with("NodeUn"));
    // A kubelet tries such a call again after up to two minutes.
    let has_calls = pod.claims().next().is_some() || pod.has_storage();
    (!is_held(pod) && !is_failing && !state.runs(pod) && state.get("Node", pod.node()).is_some())
        .then(|| {
            let violation = pod
                .violates("it is deleted and nothing of it runs, but it stays")
                .since(pod.changed)
                .since(truth.since);
            violation
                .since(pod.deleted + pod.number("metadata.deletionGracePeriodSeconds") * 1000)
                .longer(if has_calls { 130_000 } else { 0 })
        })
}

fn uncollected_pod(state: &State, pod: &Object) -> Option<Violation> {
    if pod.node().is_empty() || is_held(pod) || !state.start.is_whole {
        return None;
    }
    let Some(node) = state.get("Node", pod.node()) else {
        // The collector comes every 20 s, and first keeps a missing Node in quarantine for 40 s.
        let gone = state
            .gone
            .get(&format!("Node {}", pod.node()))
            .copied()
            .unwrap_or(0);
        return Some(
            pod.violates(format!("its Node {} has gone", pod.node()))
                .since(gone)
                .longer(60_000),
        );
    };
    (node.is_out_of_service() && !node.is_ready() && pod.is_deleting()).then(|| {
        pod.violates("it is deleted, and its Node is out of service")
            .with(node)
            .since(pod.deleted)
    })
}

fn unready_pod(state: &State, pod: &Object) -> Option<Violation> {
    if pod.is_ready()
        || !pod.holds("ContainersReady")
        || !pod.is_active()
        || pod.has("spec.readinessGates")
    {
        return None;
    }
    let node = state.get("Node", pod.node()).filter(|it| it.is_ready())?;
    let truth = state.truth(pod.node()).filter(|it| it.is_healthy())?;
    Some(
        pod.violates("its containers are ready, and it is not")
            .naming(node)
            .since(pod.changed)
            .since(node.readiness_changed)
            .since(truth.since),
    )
}

fn regress(state: &State, old: Option<&Object>, pod: &Object) -> Option<Violation> {
    let old = old?;
    if old.is_terminal() && pod.phase() != old.phase() {
        return Some(pod.violates(format!(
            "its phase went from {} to {}",
            old.phase(),
            pod.phase()
        )));
    }
    let has_fallen = pod.restarts() < old.restarts() && pod.has("status.containerStatuses");
    (has_fallen && state.truth(pod.node()).is_some_and(|it| it.lost_disk < 0)).then(|| {
        pod.violates(format!(
            "its restarts fell from {} to {}",
            old.restarts(),
            pod.restarts()
        ))
    })
}
