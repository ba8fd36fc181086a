//! Evicts pods while the node is under pressure. See `eviction/eviction_manager.go`.

use std::cmp::Reverse;
use std::time::Duration;

use fauxlet_formats::Quantity;

use super::Kubelet;
use super::node::{PRESSURES, Pressure};
use super::pod::{MINIMAL_GRACE, Stage, Verdict, VerdictKind};
use crate::api::{Container, Pod, Time};
use crate::machine::{Role, behavior_of};
use crate::resources::{count, requests};
use crate::usage::CONTAINER_BYTES;
use crate::world::{Severity, World};

/// The time between two evictions.
const ROUND: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Eviction {
    /// Unset while there is no pressure.
    next_round: Option<Time>,
}

impl Eviction {
    pub fn deadline(&self) -> Option<Time> {
        self.next_round
    }
}

impl Kubelet {
    pub fn evict(&mut self, world: &mut World) {
        let Some(pressure) = PRESSURES
            .iter()
            .find(|pressure| world.faults.is_true(pressure.condition))
        else {
            self.eviction.next_round = None;
            return;
        };
        if self
            .eviction
            .next_round
            .is_some_and(|at| !world.is_past(at))
        {
            return;
        }
        self.eviction.next_round = Some(world.after(ROUND));
        let resource = pressure.resource;
        world.node_event(
            Severity::Warning,
            "EvictionThresholdMet",
            format!("Attempting to reclaim {resource}"),
        );
        let candidates = self
            .pods
            .values_mut()
            .filter(|worker| matches!(worker.stage, Stage::Running) && !worker.pod.is_critical());
        let victim = candidates.min_by_key(|worker| {
            let pod = &worker.pod;
            let used = usage(world, pod, resource)
                .map(|(_, used)| used.units())
                .fold(0, i64::saturating_add);
            let excess = used.saturating_sub(count(&requests(pod, world.config.quirks), resource));
            (
                excess <= 0,
                pod.spec.priority,
                Reverse(excess),
                pod.full_name(),
            )
        });
        if let Some(victim) = victim {
            let message = message(world, &victim.pod, pressure);
            world.pod_event(&victim.pod, Severity::Warning, "Evicted", message.clone());
            let kind = VerdictKind::Disrupted(message.clone());
            victim.condemn(
                world,
                Verdict {
                    kind,
                    reason: "Evicted".into(),
                    message,
                },
                MINIMAL_GRACE,
            );
        }
    }
}

/// What each running container uses of a resource: its behaviour's `usage`, else next to nothing.
fn usage<'a>(
    world: &'a World,
    pod: &'a Pod,
    resource: &'a str,
) -> impl Iterator<Item = (&'a Container, Quantity)> {
    let behavior = behavior_of(&world.config, pod).unwrap_or_default();
    let is_running = |container: &&Container| {
        world
            .machine
            .run(&pod.metadata.uid, &container.name)
            .is_some_and(|run| run.is_running(world.now))
    };
    pod.init_and_ordinary()
        .filter(is_running)
        .filter(move |_| resource != "pids")
        .map(move |container| {
            let wish =
                Role::of(pod, container, world.config.quirks).behavior(&behavior, &container.name);
            let given = wish.usage.and_then(|usage| usage.get(resource).copied());
            (
                container,
                given.unwrap_or(Quantity::from_bytes(CONTAINER_BYTES)),
            )
        })
}

fn message(world: &World, pod: &Pod, pressure: &Pressure) -> String {
    let Pressure {
        resource,
        threshold,
        ..
    } = *pressure;
    let mut message = format!(
        "The node was low on resource: {resource}. Threshold quantity: {threshold}, available: 0. "
    );
    for (container, used) in usage(world, pod, resource) {
        let request = container
            .resources
            .requests
            .get(resource)
            .copied()
            .unwrap_or(Quantity::ZERO);
        if used > request {
            let name = &container.name;
            message += &format!(
                "Container {name} was using {used}, request is {request}, has larger consumption of {resource}. "
            );
        }
    }
    message
}
