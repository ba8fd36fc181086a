//! What pods that were written for KWOK ask of an adopted node.

use std::time::Duration;

use fauxlet_formats::{
    Behavior, ContainerBehavior, DurationRange, ProbeKind, Problems, RunTime, parse_duration,
};
use fauxlet_shell::{Setup, System};

use crate::api::{Container, Pod, seconds};

const STAGE_LABEL: &str = "kwok.x-k8s.io/stage";
const DELETE_DELAY: &str = "pod-delete.stage.kwok.x-k8s.io/delay";
const COMPLETE_DELAY: &str = "pod-complete.stage.kwok.x-k8s.io/delay";
const COMPLETE_LIMIT: &str = "pod-complete.stage.kwok.x-k8s.io/jitter-delay";

pub fn behavior(pod: &Pod) -> Result<Behavior, Problems> {
    let meta = &pod.metadata;
    let duration = |key: &str| {
        let parsed = meta.annotations.get(key).map(|text| parse_duration(text));
        parsed
            .transpose()
            .map_err(|why| Problems::unplaced(key, why))
    };
    let stop_after = duration(DELETE_DELAY)?.unwrap_or_default();
    let run_for = match (duration(COMPLETE_DELAY)?, duration(COMPLETE_LIMIT)?) {
        (delay, None) => delay.map(DurationRange::from),
        (delay, Some(max)) => Some(DurationRange {
            min: delay.unwrap_or_default().min(max),
            max,
        }),
    };
    let is_job = meta.owner_references.iter().any(|it| it.kind == "Job");
    let is_unhealthy = meta
        .labels
        .get(STAGE_LABEL)
        .is_some_and(|it| it == "unhealthy");

    let ordinary = pod.spec.containers.iter().map(|container| {
        let behavior = ContainerBehavior {
            run_for: run_for.filter(|_| is_job).map(|it| RunTime(Some(it))),
            // The delay stands in for the hook, which KWOK does not run and this kubelet does.
            stop_after: Some(stop_after.saturating_sub(pre_stop(container)).into()),
            fail_probes: is_unhealthy.then(|| vec![ProbeKind::Readiness]),
            ..ContainerBehavior::default()
        };
        (container.name.to_string(), behavior)
    });
    let init = pod.spec.init_containers.iter().map(|container| {
        let behavior = ContainerBehavior {
            stop_after: Some(DurationRange::default()),
            ..ContainerBehavior::default()
        };
        (container.name.to_string(), behavior)
    });
    Ok(Behavior {
        containers: ordinary.chain(init).collect(),
        ..Behavior::default()
    })
}

/// How long a container's preStop hook takes.
fn pre_stop(container: &Container) -> Duration {
    let hook = container
        .lifecycle
        .as_ref()
        .and_then(|it| it.pre_stop.as_ref());
    let takes = hook.and_then(|hook| match &hook.sleep {
        Some(sleep) => Some(seconds(sleep.seconds)),
        None => {
            let mut alone = System::default();
            alone.start(
                Duration::ZERO,
                Setup::default(),
                &hook.exec.as_ref()?.command,
                Vec::new(),
            );
            Some(alone.forecast("")?.0)
        }
    });
    takes.unwrap_or_default()
}
