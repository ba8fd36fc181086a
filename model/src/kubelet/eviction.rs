//! Evicts pods while the node is under pressure. See `eviction/eviction_manager.go`.

use std::cmp::Reverse;
use std::time::Duration;

use fauxlet_formats::Quantity;

use super::Kubelet;
use super::node::{PRESSURES, Pressure};
use super::pod::{MINIMAL_GRACE, Stage, Verdict, VerdictKind};
use crate::api::{Container, Pod, Time};
use crate::machine::Run;
use crate::resources::{MEMORY, STORAGE, count, requests};
use crate::usage::CONTAINER_BYTES;
use crate::world::{Severity, World};

/// The time between two evictions.
const ROUND: Duration = Duration::from_secs(10);
/// `evictionPressureTransitionPeriod`: how long a condition outlasts its shortage.
const TRANSITION: Duration = Duration::from_secs(300);
const MEMORY_THRESHOLD: i64 = 100 << 20;
/// That of `imagefs.available`, which comes before `nodefs.available` on a node with one disk.
const STORAGE_THRESHOLD_PERCENT: i64 = 15;

/// What is short, with its threshold and what is left.
type Shortage = (&'static Pressure, String, Quantity);

#[derive(Default)]
pub(crate) struct Eviction {
    /// Unset while there is no pressure.
    next_round: Option<Time>,
    /// When a condition ends that has outlasted its shortage.
    relief: Option<Time>,
}

impl Eviction {
    pub fn deadline(&self) -> Option<Time> {
        self.next_round.or(self.relief)
    }
}

impl Kubelet {
    /// Only what behaviours say counts, so that default usage never presses even a tiny node.
    fn measure(&self, world: &World, pressure: &'static Pressure) -> Option<Shortage> {
        let runs = world
            .machine
            .pods
            .stirred()
            .flat_map(|it| it.running(world.now));
        let used = runs
            .filter_map(|run| stated(run, pressure.resource))
            .reduce(i64::saturating_add)?;
        let capacity = self
            .node
            .node()
            .status
            .capacity
            .get(pressure.resource)?
            .units();
        let threshold = match pressure.resource {
            MEMORY => Quantity::from_bytes(MEMORY_THRESHOLD),
            _ => Quantity::from_units(capacity / 100 * STORAGE_THRESHOLD_PERCENT),
        };
        let left = Quantity::from_bytes(capacity.saturating_sub(used).max(0));
        (left < threshold).then(|| (pressure, threshold.to_string(), left))
    }

    pub fn evict(&mut self, world: &mut World) {
        let measured: Vec<Shortage> = PRESSURES
            .iter()
            .filter(|it| [MEMORY, STORAGE].contains(&it.resource))
            .filter_map(|it| self.measure(world, it))
            .collect();
        let (before, now) = (world.shortages.len(), world.now);
        let until = world.after(TRANSITION);
        world
            .shortages
            .extend(measured.iter().map(|it| (it.0.condition, until)));
        let most = world.shortages.len();
        world.shortages.retain(|_, until| now < *until);
        self.node.is_dirty |= most > before.min(world.shortages.len());

        let injected = PRESSURES
            .iter()
            .find(|it| world.faults.is_true(it.condition));
        let injected = injected.map(|it| (it, it.threshold.to_owned(), Quantity::ZERO));
        let Some((pressure, threshold, left)) = injected.or(measured.into_iter().next()) else {
            self.eviction = Eviction {
                next_round: None,
                relief: world.shortages.values().min().copied(),
            };
            return;
        };
        self.eviction.relief = None;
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
            let message = format!(
                "The node was low on resource: {resource}. Threshold quantity: {threshold}, available: {left}. {}",
                excesses(world, &victim.pod, resource)
            );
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

fn stated(run: &Run, resource: &str) -> Option<i64> {
    match resource {
        MEMORY => run.behavior.memory,
        STORAGE => run.behavior.storage,
        _ => None,
    }
}

/// What each running container uses of a resource: its behaviour's `usage`, else next to nothing.
fn usage<'a>(
    world: &'a World,
    pod: &'a Pod,
    resource: &'a str,
) -> impl Iterator<Item = (&'a Container, Quantity)> {
    pod.init_and_ordinary().filter_map(move |container| {
        let run = world.machine.run(&pod.metadata.uid, &container.name);
        let run = run.filter(|run| run.is_running(world.now) && resource != "pids")?;
        Some((
            container,
            Quantity::from_bytes(stated(run, resource).unwrap_or(CONTAINER_BYTES)),
        ))
    })
}

fn excesses(world: &World, pod: &Pod, resource: &str) -> String {
    let mut message = String::new();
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
