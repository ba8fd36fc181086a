//! Nothing is done to a pod without a cause.

use serde_json::Value;

use crate::json::Json;
use crate::object::Object;
use crate::placement::{evicts, selects};
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "evictions-respect-budgets",
        says: "An eviction does not take a disruption budget below what it asks for.",
        exceptions: &[
            "a deletion that is no eviction",
            "a pod that was not Ready",
            "a failure that the budget has not seen yet",
            "a budget of more than 1,000 pods",
        ],
        needs: &["Pod", "PodDisruptionBudget"],
        by: By::Controller(&["disruption", "disruption-controller"]),
        look: Look::Change(broken_budget),
    },
    Rule {
        name: "evictions-have-a-cause",
        says: "The control plane evicts a pod only for a taint that it does not tolerate, a more important pod or a lost Node.",
        exceptions: &[
            "a taint on its node",
            "a taint on its device",
            "a pod of a higher priority",
            "a Node that has gone",
        ],
        needs: &["Pod", "Node"],
        by: By::Anybody,
        look: Look::ChangeTwice(needless_eviction),
    },
    Rule {
        name: "readiness-falls-for-a-cause",
        says: "A pod whose containers are ready turns unready only if its node is not well.",
        exceptions: &[
            "a node that was silent or not Ready of late",
            "a readiness gate",
        ],
        needs: &["Pod", "Node"],
        by: By::Anybody,
        look: Look::ChangeTwice(needless_unreadiness),
    },
];

fn disruption(pod: &Object) -> &str {
    let condition = pod.condition("DisruptionTarget");
    if condition["status"] == "True" {
        condition.text("reason")
    } else {
        ""
    }
}

fn broken_budget(state: &State, old: Option<&Object>, pod: &Object) -> Option<Violation> {
    let old = old.filter(|it| {
        pod.is_deleting()
            && !it.is_deleting()
            && it.is_ready()
            && disruption(pod) == "EvictionByEvictionAPI"
    })?;
    state.members(&format!("budgets in {}", pod.namespace())).find_map(|budget| {
        let selector = budget.at("spec.selector");
        if !selects(selector, old.labels()) || budget.number("status.expectedPods") > 1000 || state.is_within(5, budget.spec_changed) {
            return None;
        }
        let pods = state.members(&state.narrowest(pod.namespace(), &selector["matchLabels"])).chain(state.departed("Pod"));
        let healthy = pods.filter(|it| it.namespace() == pod.namespace() && selects(selector, it.labels()) && disruption(it) != "EvictionByEvictionAPI");
        // What has just happened in any other way, the budget may not have seen.
        let count = healthy.filter(|it| it.is_ready() && it.is_active() || state.is_within(5, it.changed)).count() as i64;
        let desired = budget.number("status.desiredHealthy");
        (count < desired).then(|| pod.violates(format!("its eviction has left {count} healthy pods of the {desired} that the budget asks for")).naming(budget))
    })
}

fn needless_eviction(state: &State, old: &Object, pod: &Object) -> Option<Violation> {
    let reason = Some(disruption(pod)).filter(|it| *it != disruption(old))?;
    let node = state.get("Node", pod.node()).filter(|it| {
        it.spec_changed < pod.changed - 10_000 || reason == "DeletionByDeviceTaintManager"
    })?;
    let taints = node.list("spec.taints");
    let has_cause = match reason {
        "DeletionByTaintManager" => taints
            .iter()
            .any(|it| evicts(it, pod.list("spec.tolerations"))),
        "DeletionByDeviceTaintManager" => pod.claims().any(|key| {
            state
                .recall("ResourceClaim", &key)
                .is_none_or(|it| has_evicting_device(state, it, pod))
        }),
        "PreemptionByScheduler" => {
            let recent = state
                .members(&format!("pods on {}", node.name()))
                .filter(|it| it.bound() >= pod.changed);
            let mut others = state
                .members("pods on ")
                .chain(recent)
                .chain(state.departed("Pod"));
            !state.start.is_whole
                || state.last_binding >= pod.changed
                || others.any(|it| it.number("spec.priority") > pod.number("spec.priority"))
        }
        "DeletionByPodGC" => !node.is_ready(),
        _ => true,
    };
    (!has_cause).then(|| {
        pod.violates(format!(
            "it is evicted with {reason}, and nothing calls for that"
        ))
        .naming(node)
    })
}

/// A claim that has been deallocated since is judged by the slices of the pod's node.
fn has_evicting_device(state: &State, claim: &Object, pod: &Object) -> bool {
    let requests = claim.list("spec.devices.requests").iter().flat_map(|it| {
        [it, &it["exactly"]]
            .into_iter()
            .chain(it.list("firstAvailable"))
    });
    let requests = Vec::from_iter(requests.filter(|it| it.has("deviceClassName")));
    let is_evicting = |taint: &Value| {
        requests
            .iter()
            .any(|it| evicts(taint, it.list("tolerations")))
    };
    let slices = state
        .all("ResourceSlice")
        .filter(|it| ["", pod.node()].contains(&it.node()));
    let rules = state
        .all("DeviceTaintRule")
        .chain(state.departed("DeviceTaintRule"));
    let is_own = |device: &&Value| {
        claim.results().is_empty()
            || claim
                .results()
                .iter()
                .any(|it| it["device"] == device["name"])
    };
    let devices = slices.flat_map(|it| it.list("spec.devices")).filter(is_own);
    let mut taints = devices
        .flat_map(|it| it.get("basic").unwrap_or(it).list("taints"))
        .chain(rules.map(|it| it.at("spec.taint")))
        .peekable();
    // With no taint in sight, one has come and gone.
    taints.peek().is_none() || taints.any(is_evicting)
}

fn needless_unreadiness(state: &State, old: &Object, pod: &Object) -> Option<Violation> {
    if !old.is_ready()
        || pod.is_ready()
        || !pod.holds("ContainersReady")
        || !pod.is_active()
        || pod.has("spec.readinessGates")
    {
        return None;
    }
    let (node, truth) = (state.get("Node", pod.node())?, state.truth(pod.node())?);
    let is_well = node.is_ready()
        && truth.is_healthy()
        && node.readiness_changed.max(truth.since) < pod.changed - 60_000;
    is_well.then(|| {
        pod.violates("it has been marked as not Ready, though it and its node are well")
            .naming(node)
    })
}
