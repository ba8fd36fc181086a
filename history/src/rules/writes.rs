//! Controllers come to rest, clean up, and do not fail.

use super::workloads::children;
use crate::json::Json;
use crate::object::{Object, key_in, kind_name};
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "orphans-are-collected",
        says: "No object outlives all its owners.",
        exceptions: &[
            "an object that is being deleted",
            "an owner that is still there",
        ],
        needs: &["Pod"],
        by: By::Controller(&["garbagecollector", "garbage-collector-controller"]),
        look: Look::SettledAll(45, orphans),
    },
    Rule {
        name: "writes-come-to-rest",
        says: "With no input, no object keeps going back and forth between two versions.",
        exceptions: &["steps and faults", "containers that start and end"],
        needs: &[],
        by: By::Anybody,
        look: Look::Change(flipping),
    },
    Rule {
        name: "owners-stop-making-pods",
        says: "With no input, no owner keeps making pods that fail before they run.",
        exceptions: &["steps and faults", "a Job, which has its own limit"],
        needs: &["Pod"],
        by: By::Anybody,
        look: Look::Change(pod_storm),
    },
    Rule {
        name: "components-report-no-errors",
        says: "No component reports an internal error in an event.",
        exceptions: &[
            "a request that got no answer",
            "a pod that fits no node",
            "a pod, a claim or a Node that has just changed or gone",
            "a refusal by quota or policy",
        ],
        needs: &["Event"],
        by: By::Anybody,
        look: Look::Event(reported_error),
    },
];

/// So many flips or failed pods in a row are no accident.
const IN_A_ROW: u32 = 20;

/// What the scheduler says in the ordinary course of things.
const ORDINARY: [&str; 17] = [
    "injected fault",
    // A request that got no answer.
    " \"https://",
    "nodes are available",
    "no nodes available",
    "not found",
    "being deleted",
    // Said of a claim that has gone with its pod, or been allocated for another.
    "in the meantime",
    "deleting pod",
    "already assigned",
    "been modified",
    "cannot be fulfilled",
    "deadline exceeded",
    "timed out",
    "timeout",
    "unbound immediate",
    "binding volumes",
    "forbidden",
];
const INTERNAL: [&str; 5] = [
    "internal error",
    "panic",
    "nil pointer",
    "not consistent",
    "should never",
];

fn orphans(state: &State) -> Vec<Violation> {
    let orphan = |object: &Object| {
        let owners = object
            .list("metadata.ownerReferences")
            .iter()
            .map(|it| state.gone.get(it.text("uid")).copied());
        let gone = owners
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .max()
            .filter(|_| !object.is_deleting())?;
        Some(object.violates("all its owners have gone").since(gone))
    };
    state.everything().filter_map(orphan).collect()
}

fn flipping(_: &State, _: Option<&Object>, object: &Object) -> Option<Violation> {
    (object.flips.0 == IN_A_ROW).then(|| {
        object.violates(format!(
            "it has gone back and forth {IN_A_ROW} times, with nothing to cause that"
        ))
    })
}

fn pod_storm(state: &State, old: Option<&Object>, pod: &Object) -> Option<Violation> {
    let (kind, name) = (pod.owner().text("kind"), pod.owner().text("name"));
    let owner = state
        .get(
            &kind_name(pod.owner().text("apiVersion"), kind),
            &key_in(pod.namespace(), name),
        )
        .filter(|_| old.is_none() && kind != "Job")?;
    let (count, _) = state.group(&children(owner))?.stillborn;
    let replicas = owner
        .number("spec.replicas")
        .max(owner.number("status.desiredNumberScheduled"));
    (count >= i64::from(IN_A_ROW) + 2 * replicas).then(|| {
        owner
            .violates(format!(
                "{count} of its pods in a row have failed before they ran, and it makes more"
            ))
            .naming(pod)
    })
}

fn reported_error(state: &State, event: &Object) -> Option<Violation> {
    let (message, about) = (event.text("message"), event.at("involvedObject"));
    let has = |signs: &[&str]| signs.iter().any(|it| message.to_lowercase().contains(it));
    let source = event
        .at("source.component")
        .as_str()
        .unwrap_or(event.text("reportingComponent"));
    let is_error = match event.text("reason") {
        "FailedScheduling" if source == "default-scheduler" && !state.start.has_own_scheduler => {
            !has(&ORDINARY)
        }
        _ => {
            event.text("type") == "Warning"
                && has(&INTERNAL)
                && !has(&["webhook", "injected fault"])
        }
    };
    is_error.then(|| Violation {
        objects: vec![format!(
            "{} {}",
            about.text("kind"),
            key_in(about.text("namespace"), about.text("name"))
        )],
        ..event.violates(format!(
            "{source} reports {}: {message}",
            event.text("reason")
        ))
    })
}
