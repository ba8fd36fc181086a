//! Behaviors, from a pod's annotation or the fleet's `behaviors`.

use super::resources;
use crate::{
    Behavior, BehaviorRule, ContainerBehavior, Content, Decode, Field, Object, PodMatch, Problems,
    Tree, names,
};

const CONTAINER_FIELDS: &[&str] = &[
    "runFor",
    "exitCode",
    "oomKilled",
    "times",
    "pullFor",
    "pullError",
    "startError",
    "readyAfter",
    "stopAfter",
    "stopExitCode",
    "failProbes",
    "failProbesAfter",
    "failProbesFor",
    "usage",
];

/// The highest code with which a process can exit.
pub const MAX_EXIT_CODE: u8 = 255;

impl Behavior {
    /// Reads the annotation `fauxlet.dev/behavior`.
    pub fn parse(text: &str) -> Result<Self, Problems> {
        Tree::parse(text.as_bytes())?.decode(|field| {
            Some(behavior(
                &field.object(&[CONTAINER_FIELDS, &["containers"]].concat())?,
            ))
        })
    }
}

impl Decode for BehaviorRule {
    fn decode(field: &Field) -> Option<Self> {
        let rule = field.object(&[&["match"], CONTAINER_FIELDS, &["containers"]].concat())?;
        let pods = rule.with("match", |field| {
            let pods = field.object(&["namespace", "name", "labels"])?;
            if let Some(labels) = pods.get("labels")
                && matches!(&labels.tree().content, Content::Scalar(it) if it.text.trim().is_empty())
            {
                labels.report_slip("is empty, and would match every pod; leave it out if you mean that");
            }
            Some(pod_match(&pods, "name"))
        });
        Some(Self {
            pods: pods.unwrap_or_default(),
            behavior: behavior(&rule),
        })
    }
}

/// Reads `namespace`, `labels`, and the pod's name from the field `name_field`.
pub fn pod_match(object: &Object, name_field: &str) -> PodMatch {
    PodMatch {
        namespace: object.with("namespace", |field| field.name(names::dns_label)),
        name: object.with(name_field, |field| field.name(names::object_name)),
        labels: object.optional("labels").unwrap_or_default(),
    }
}

pub fn exit_code(field: &Field) -> Option<i32> {
    field.integer(0..=MAX_EXIT_CODE.into())
}

fn behavior(object: &Object) -> Behavior {
    let named = |_: &str, field: &Field| Some(container(&field.object(CONTAINER_FIELDS)?));
    Behavior {
        ordinary: container(object),
        containers: object
            .with("containers", |field| field.map(names::dns_label, named))
            .unwrap_or_default(),
    }
}

fn container(object: &Object) -> ContainerBehavior {
    ContainerBehavior {
        run_for: object.optional("runFor"),
        exit_code: object.with("exitCode", exit_code),
        oom_killed: object.optional("oomKilled"),
        times: object.optional("times"),
        pull_for: object.optional("pullFor"),
        pull_error: object.with("pullError", Field::short_text),
        start_error: object.with("startError", Field::short_text),
        ready_after: object.optional("readyAfter"),
        stop_after: object.optional("stopAfter"),
        stop_exit_code: object.with("stopExitCode", exit_code),
        fail_probes: object.with("failProbes", |field| field.one_or_more(Decode::decode)),
        fail_probes_after: object.optional("failProbesAfter"),
        fail_probes_for: object.optional("failProbesFor"),
        usage: object.with("usage", resources::usage),
    }
}
