//! A Job keeps track of its pods.

use std::collections::BTreeSet;

use super::workloads::{children, is_managed, is_under_way};
use crate::json::Json;
use crate::object::Object;
use crate::object::key_in;
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "jobs-keep-their-parallelism",
        says: "A Job has at most `parallelism` active pods, and one for an index.",
        exceptions: &[
            "pods that are being deleted",
            "a Job that another controller manages",
        ],
        needs: &["Job", "Pod"],
        by: By::Controller(&["job", "job-controller"]),
        look: Look::Settled(15, too_many_pods),
    },
    Rule {
        name: "jobs-count-ended-pods",
        says: "A Job's `succeeded` and `failed` are those of its pods, and none stays uncounted.",
        exceptions: &[
            "a pod failure policy",
            "an index that succeeds twice",
            "a suspended Job",
            "a Job that another controller manages",
        ],
        needs: &["Job", "Pod"],
        by: By::Controller(&["job", "job-controller"]),
        look: Look::Settled(15, miscount),
    },
    Rule {
        name: "jobs-end-after-their-pods",
        says: "A Job is Complete or Failed only once none of its pods runs.",
        exceptions: &[
            "a pod that was deleted by force",
            "a pod on a node that is not heard",
        ],
        needs: &["Job", "Pod"],
        by: By::Controller(&["job", "job-controller"]),
        look: Look::Change(early_end),
    },
    Rule {
        name: "job-finalizers-go",
        says: "A pod that has ended, or whose Job has gone, loses the Job's finalizer.",
        exceptions: &[
            "an admission webhook",
            "a Job that another controller manages",
        ],
        needs: &["Pod", "Job"],
        by: By::Controller(&["job", "job-controller"]),
        look: Look::Settled(20, kept_finalizer),
    },
];

fn index(pod: &Object) -> Option<&str> {
    pod.at("metadata.annotations")["batch.kubernetes.io/job-completion-index"].as_str()
}

fn settled(state: &State, job: &Object, message: String) -> Option<Violation> {
    is_under_way(job).then(|| {
        job.violates(message)
            .since(job.changed)
            .since(state.changed(&children(job)))
    })
}

fn too_many_pods(state: &State, job: &Object) -> Option<Violation> {
    let (active, mut seen) = (
        state.members(&children(job)).filter(|it| it.is_active()),
        BTreeSet::new(),
    );
    let message = match (
        active.clone().count() as i64,
        active.filter_map(index).find(|it| !seen.insert(*it)),
    ) {
        (_, Some(index)) => format!("it has two active pods for the index {index}"),
        (count, _) if count > job.number("spec.parallelism") => {
            format!("it has {count} active pods")
        }
        _ => return None,
    };
    settled(state, job, message)
}

fn miscount(state: &State, job: &Object) -> Option<Violation> {
    let pods = state.members(&children(job)).filter(|it| !it.is_deleting());
    let in_phase = |phase| pods.clone().filter(move |it| it.phase() == phase);
    let succeeded =
        BTreeSet::from_iter(in_phase("Succeeded").map(|it| index(it).unwrap_or(it.uid()))).len()
            as i64;
    let failed = in_phase("Failed")
        .filter(|_| !job.has("spec.podFailurePolicy"))
        .count() as i64;
    let said = [job.number("status.succeeded"), job.number("status.failed")];
    // Of a Job from before its kind was listed, not every pod has been seen.
    let ever = state.group(&children(job)).map_or(0, |it| it.total);
    let is_seen_whole = state
        .synced
        .get("Pod")
        .is_some_and(|it| job.created > state.cut.max(*it));
    let message = if job
        .entries("status.uncountedTerminatedPods")
        .next()
        .is_some()
    {
        "it has pods that stay uncounted".to_owned()
    } else if said[0] < succeeded || said[1] < failed || is_seen_whole && said[0] + said[1] > ever {
        format!(
            "it counts {} succeeded and {} failed, where {succeeded} and {failed} of {ever} pods are there",
            said[0], said[1]
        )
    } else {
        return None;
    };
    settled(state, job, message).filter(|_| !job.is("spec.suspend"))
}

fn early_end(state: &State, old: Option<&Object>, job: &Object) -> Option<Violation> {
    let end = ["Complete", "Failed"]
        .into_iter()
        .find(|it| job.holds(it) && old.is_some_and(is_under_way))?;
    let is_heard = |pod: &Object| {
        state
            .truth(pod.node())
            .is_some_and(|it| it.machine.is_heard)
    };
    let pod = state
        .members(&children(job))
        .find(|it| !it.is_terminal() && state.runs(it) && is_heard(it))?;
    Some(
        job.violates(format!("it is {end} while the pod runs"))
            .naming(pod),
    )
}

fn kept_finalizer(state: &State, pod: &Object) -> Option<Violation> {
    let mut webhooks = ["Validating", "Mutating"]
        .into_iter()
        .flat_map(|it| state.all(&format!("{it}WebhookConfiguration")));
    if !pod.has_finalizer("batch.kubernetes.io/job-tracking") || webhooks.next().is_some() {
        return None;
    }
    let job = state.get("Job", &key_in(pod.namespace(), pod.owner().text("name")));
    let violation = match job.filter(|it| it.uid() == pod.owner().text("uid")) {
        Some(job) if pod.is_terminal() && is_managed(job) => pod
            .violates("it has ended, and keeps the finalizer")
            .with(job),
        Some(_) => return None,
        None => pod
            .violates("its Job has gone, and it keeps the finalizer")
            .since(*state.gone.get(pod.owner().text("uid")).unwrap_or(&0)),
    };
    Some(violation.since(pod.changed))
}
