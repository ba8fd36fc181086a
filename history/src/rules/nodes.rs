//! The cluster acts on a node that is not well.

use std::collections::BTreeMap;

use crate::json::Json;
use crate::object::Object;
use crate::placement::toleration;
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "dead-nodes-have-no-ready-pods",
        says: "No pod stays Ready on a node that is not heard.",
        exceptions: &[
            "the node's grace period",
            "a node that is heard and says that it is not Ready",
        ],
        needs: &["Pod", "Node"],
        by: By::Controller(&["nodelifecycle", "node-lifecycle-controller"]),
        look: Look::Settled(15, ready_on_dead_node),
    },
    Rule {
        name: "taints-follow-readiness",
        says: "A Node has the not-ready and unreachable taints that its Ready condition calls for.",
        exceptions: &["the rate of evictions", "a zone that is mostly down"],
        needs: &["Node"],
        by: By::Controller(&["nodelifecycle", "node-lifecycle-controller"]),
        look: Look::SettledAll(15, wrong_taints),
    },
    Rule {
        name: "untolerated-pods-go",
        says: "A pod is deleted once it no longer tolerates its node's taints.",
        exceptions: &["a toleration with no end"],
        needs: &["Pod", "Node"],
        by: By::Controller(&[
            "nodelifecycle",
            "node-lifecycle-controller",
            "taint-eviction-controller",
        ]),
        look: Look::Settled(15, untolerated_pod),
    },
];

/// The controller looks at the nodes so often.
fn period(state: &State) -> i64 {
    state.timer("node-monitor-period", 5)
}

fn ready_on_dead_node(state: &State, pod: &Object) -> Option<Violation> {
    let truth = state
        .truth(pod.node())
        .filter(|it| !it.machine.is_heard && pod.is_ready() && !pod.is_terminal())?;
    let node = state.get("Node", pod.node())?;
    let violation = pod
        .violates("it is Ready, and its node is not heard")
        .naming(node)
        .since(truth.heard_since)
        .since(pod.readiness_changed)
        .longer(period(state));
    match node.is_ready() {
        true => state
            .start
            .is_whole
            .then(|| violation.longer(state.timer("node-monitor-grace-period", 50))),
        false => Some(violation.since(node.readiness_changed)),
    }
}

fn wrong_taints(state: &State) -> Vec<Violation> {
    let zone = |node: &Object| node.labels()["topology.kubernetes.io/zone"].to_string();
    let (mut zones, mut last_change) = (BTreeMap::<_, (i64, i64)>::new(), 0);
    for node in state.all("Node") {
        let (all, unready) = zones.entry(zone(node)).or_default();
        (*all, *unready) = (*all + 1, *unready + i64::from(!node.is_ready()));
        last_change = node.readiness_changed.max(last_change);
    }
    let rate = state
        .start
        .controller_flags
        .get("node-eviction-rate")
        .and_then(|it| it.parse().ok())
        .unwrap_or(0.1_f64);
    let wrong = |node: &Object| {
        let has = |key: &str, effect: &str| {
            node.list("spec.taints").iter().any(|it| {
                it["key"]
                    .as_str()
                    .and_then(|it| it.strip_prefix("node.kubernetes.io/"))
                    == Some(key)
                    && it["effect"] == effect
            })
        };
        let status = node.condition("Ready")["status"].as_str()?;
        let violation = |verb, key, effect| {
            node.violates(format!(
                "Ready is {status}, and it {verb} the taint {key}:{effect}"
            ))
            .since(node.readiness_changed)
            .longer(period(state))
        };
        let (all, unready) = zones[&zone(node)];
        let mut taints = [("not-ready", "False"), ("unreachable", "Unknown")]
            .into_iter()
            .flat_map(|it| [(it, "NoSchedule"), (it, "NoExecute")]);
        taints.find_map(|((key, cause), effect)| match (has(key, effect), effect) {
            (true, _) if status == "True" => Some(violation("has", key, effect)),
            (false, "NoSchedule") if status == cause => Some(violation("lacks", key, effect)),
            // From 55% on, the controller slows down or stops.
            (false, _) if status == cause && state.start.is_whole && unready * 100 < all * 55 => {
                let turn = (unready as f64 * 1000.0 / rate) as i64;
                Some(
                    violation("lacks", key, effect)
                        .since(last_change)
                        .longer(turn)
                        .longer(state.timer("node-monitor-grace-period", 50)),
                )
            }
            _ => None,
        })
    };
    state.all("Node").filter_map(wrong).collect()
}

fn untolerated_pod(state: &State, pod: &Object) -> Option<Violation> {
    let node = state.get("Node", pod.node()).filter(|_| pod.is_active())?;
    let taints = node
        .list("spec.taints")
        .iter()
        .filter(|it| it["effect"] == "NoExecute");
    let patience = |taint| {
        toleration(pod.list("spec.tolerations"), taint).map_or(Some(0), |it| {
            it.has("tolerationSeconds")
                .then(|| it.number("tolerationSeconds"))
        })
    };
    let (seconds, key) = taints
        .filter_map(|it| Some((patience(it)?, it.text("key"))))
        .min()?;
    Some(
        pod.violates(format!("it tolerates {key} for {seconds}s, and stays"))
            .naming(node)
            .since(node.spec_changed)
            .longer(seconds.max(0) * 1000),
    )
}
