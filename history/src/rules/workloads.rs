//! A workload has its pods, and counts them.

use std::collections::BTreeMap;

use crate::json::Json;
use crate::object::Object;
use crate::object::key_in;
use crate::placement::{allows, barring, node_terms};
use crate::record::Run;
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "one-pod-per-ordinal",
        says: "At most one pod of a StatefulSet's ordinal really runs.",
        exceptions: &[
            "a step or a person deleted the first by force",
            "the pod collector took the first",
        ],
        needs: &["Pod"],
        by: By::Anybody,
        look: Look::Start(twin),
    },
    Rule {
        name: "replicasets-have-their-pods",
        says: "A ReplicaSet has as many live pods as it asks for.",
        exceptions: &["a controller that says why it cannot make a pod"],
        needs: &["ReplicaSet", "Pod", "Event"],
        by: By::Controller(&["replicaset", "replicaset-controller"]),
        look: Look::Settled(15, wrong_replicas),
    },
    Rule {
        name: "statefulsets-have-their-pods",
        says: "A StatefulSet has a live pod for each ordinal.",
        exceptions: &[
            "a controller that says why it cannot make a pod",
            "an earlier pod that is not Ready",
            "a pod that is still being deleted",
        ],
        needs: &["StatefulSet", "Pod", "Event"],
        by: By::Controller(&["statefulset", "statefulset-controller"]),
        look: Look::Settled(15, missing_ordinal),
    },
    Rule {
        name: "daemonsets-have-their-pods",
        says: "A DaemonSet has a live pod on each node that it is for.",
        exceptions: &[
            "a controller that says why it cannot make a pod",
            "the back-off after a failed pod",
            "a node that it does not select or tolerate",
        ],
        needs: &["DaemonSet", "Pod", "Node", "Event"],
        by: By::Controller(&["daemonset", "daemonset-controller"]),
        look: Look::Settled(15, missing_daemon),
    },
    Rule {
        name: "statuses-count-pods",
        says: "The counts in a workload's status are those of its pods.",
        exceptions: &[
            "a workload that is being deleted",
            "pods that have ended or are being deleted, where releases differ",
            "a Job that another controller manages",
        ],
        needs: &[
            "Pod",
            "ReplicaSet",
            "Deployment",
            "StatefulSet",
            "DaemonSet",
            "Job",
        ],
        by: By::Controller(&["replicaset", "replicaset-controller"]),
        look: Look::SettledAll(15, wrong_counts),
    },
];

pub fn children(owner: &Object) -> String {
    format!("children of {}", owner.uid())
}

/// Whether a Job is Kubernetes' own controller's, and has not ended.
pub fn is_under_way(job: &Object) -> bool {
    is_managed(job) && !job.is_deleting() && !job.holds("Complete") && !job.holds("Failed")
}

pub fn is_managed(job: &Object) -> bool {
    ["", "kubernetes.io/job-controller"].contains(&job.text("spec.managedBy"))
}

fn twin(state: &State, run: &Run) -> Option<Violation> {
    let pod = state
        .get("Pod", &run.pod)
        .filter(|it| it.owner()["kind"] == "StatefulSet")?;
    let mut others = state
        .nodes
        .namesakes
        .get(&run.pod)?
        .iter()
        .filter(|(_, uid)| *uid != run.uid);
    let (node, _) = others.find(|(node, uid)| {
        state
            .truth(node)
            .and_then(|it| it.pods.get(uid)?.is_excused)
            == Some(false)
    })?;
    let message = format!(
        "it runs on {}, while the pod of that name which a program deleted by force still runs on {node}",
        run.node
    );
    Some(pod.violates(message).naming(&format!("Node {node}")))
}

/// A controller that has failed backs off for up to 1,000 s.
fn lacks(state: &State, owner: &Object, message: String) -> Option<Violation> {
    let has_complained = state
        .complaints
        .get(owner.uid())
        .is_some_and(|it| state.is_within(1100, *it));
    (!owner.is_deleting() && !has_complained).then(|| {
        owner
            .violates(message)
            .since(state.changed(&children(owner)))
    })
}

fn wrong_replicas(state: &State, set: &Object) -> Option<Violation> {
    let (live, wanted) = (
        state
            .members(&children(set))
            .filter(|it| it.is_active())
            .count() as i64,
        set.number("spec.replicas"),
    );
    (live != wanted).then(|| {
        lacks(
            state,
            set,
            format!("it has {live} live pods, and asks for {wanted}"),
        )
    })?
}

fn missing_ordinal(state: &State, set: &Object) -> Option<Violation> {
    let (first, is_ordered) = (
        set.number("spec.ordinals.start"),
        set.text("spec.podManagementPolicy") != "Parallel",
    );
    for ordinal in first..first + set.number("spec.replicas") {
        let name = format!("{}-{ordinal}", set.name());
        state.work.update(|it| it + 1);
        match state.get("Pod", &key_in(set.namespace(), &name)) {
            Some(pod)
                if is_ordered && (pod.is_deleting() || !pod.is_terminal() && !pod.is_ready()) =>
            {
                return None;
            }
            Some(pod) if pod.is_deleting() || !pod.is_terminal() => {}
            _ => {
                return Some(
                    lacks(state, set, format!("it has no live pod {name}"))?
                        .longer(set.number("spec.minReadySeconds") * 1000),
                );
            }
        }
    }
    None
}

fn missing_daemon(state: &State, set: &Object) -> Option<Violation> {
    fn place(pod: &Object) -> &str {
        let field = node_terms(pod.at("spec"))
            .first()
            .and_then(|it| it["matchFields"][0]["values"][0].as_str());
        field
            .filter(|_| pod.node().is_empty())
            .unwrap_or(pod.node())
    }
    // The controller adds tolerations for the taints of conditions, but not for those that keep a pod off an unready node.
    let is_added = |key: &str| {
        key.strip_prefix("node.kubernetes.io/")
            .is_some_and(|it| it.ends_with("-pressure") || it == "unschedulable")
    };
    let spec = set.at("spec.template.spec");
    let (pods, name) = (state.members(&children(set)), spec.text("nodeName"));
    let served = BTreeMap::from_iter(
        pods.filter(|it| it.phase() != "Succeeded" || it.is_deleting())
            .map(|it| (place(it), it)),
    );
    let is_for = |node: &Object| {
        ["", node.name()].contains(&name)
            && allows(spec, node)
            && barring(spec, node).all(|it| is_added(it.text("key")))
    };
    let bare = state
        .all("Node")
        .filter(|it| !served.contains_key(it.name()) && is_for(it));
    let node = bare.min_by_key(|it| it.spec_changed)?;
    Some(
        lacks(state, set, "it has no live pod on the node".into())?
            .naming(node)
            .since(node.spec_changed),
    )
}

fn wrong_counts(state: &State) -> Vec<Violation> {
    let owners = [
        "ReplicaSet",
        "Deployment",
        "StatefulSet",
        "DaemonSet",
        "Job",
    ]
    .into_iter()
    .flat_map(|kind| state.all(kind));
    owners
        .filter(|it| !it.is_deleting())
        .filter_map(|it| wrong_count(state, it))
        .collect()
}

fn wrong_count(state: &State, owner: &Object) -> Option<Violation> {
    let own = state.members(&children(owner));
    let count =
        |is_counted: fn(&Object) -> bool| own.clone().filter(|it| is_counted(it)).count() as i64;
    let sum = |path| own.clone().map(|it| it.number(path)).sum();
    let (active, ready) = (
        count(Object::is_active),
        count(|it| it.is_active() && it.is_ready()),
    );
    let unclear = count(|it| !it.is_active());
    // Each field, with the least that it may be, and how many more.
    let bounds = match owner.kind.as_str() {
        "ReplicaSet" => vec![("replicas", active, 0), ("readyReplicas", ready, 0)],
        "Deployment" => vec![
            ("replicas", sum("status.replicas"), 0),
            ("readyReplicas", sum("status.readyReplicas"), 0),
        ],
        "StatefulSet" => vec![
            ("replicas", active, unclear),
            ("readyReplicas", ready, unclear),
        ],
        "DaemonSet"
            if owner.number("status.numberMisscheduled") == 0
                && owner.number("status.currentNumberScheduled") == active =>
        {
            vec![("numberReady", ready, unclear)]
        }
        "Job" if is_under_way(owner) => vec![("active", active, unclear)],
        _ => return None,
    };
    let said = |field| owner.at("status").number(field);
    let (field, least, _) = bounds
        .into_iter()
        .find(|(field, least, more)| !(*least..=least + more).contains(&said(field)))?;
    let violation = owner.violates(format!(
        "its {field} is {}, and there are {least}",
        said(field)
    ));
    Some(
        violation
            .since(owner.changed)
            .since(state.changed(&children(owner))),
    )
}
