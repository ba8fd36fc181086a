//! What a node and its containers use, for `/metrics/resource`.

use std::collections::BTreeMap;

use fauxlet_formats::Resources;

use super::Model;
use super::machine::{Role, behavior_of};
use super::resources::MEMORY;
use crate::api::{Seed, Time};
use crate::machine::Meter;

/// What a container uses unless its behaviour says.
const CONTAINER_CORES: f64 = 0.001;
pub(crate) const CONTAINER_BYTES: i64 = 1 << 20;
/// What a node uses besides its pods.
const NODE_CORES: f64 = 0.01;
const NODE_BYTES: i64 = 64 << 20;
/// metrics-server drops a whole pod or node over a counter that is zero.
const LEAST_SECONDS: f64 = 1e-6;

pub struct Usage {
    pub at: Time,
    pub node: Amounts,
    pub containers: Vec<ContainerUsage>,
}

#[derive(Clone, Copy)]
pub struct Amounts {
    /// Since the start.
    pub cpu_seconds: f64,
    pub memory_bytes: i64,
}

pub struct ContainerUsage {
    pub namespace: String,
    pub pod: String,
    pub name: String,
    pub started: Time,
    pub amounts: Amounts,
}

impl Model {
    pub fn read_usage(&mut self, now: Time) -> Usage {
        let world = &mut self.world;
        let last = world.machine.meter.take().map_or_else(
            || Meter {
                at: world.machine.network_ready.min(now),
                node: LEAST_SECONDS,
                containers: BTreeMap::new(),
            },
            |meter| *meter,
        );
        let mut node = Amounts {
            cpu_seconds: last.node + NODE_CORES * (now - last.at).as_secs_f64(),
            memory_bytes: NODE_BYTES,
        };
        let (mut containers, mut counters) = (Vec::new(), BTreeMap::new());
        let workers = self.kubelet.iter().flat_map(|it| it.pods.values());
        for pod in workers.filter(|it| !it.is_gone).map(|it| &it.api) {
            let behavior = behavior_of(&world.config, pod).unwrap_or_default();
            let sandbox = world.machine.pods.get(&pod.metadata.uid);
            for run in sandbox.iter().flat_map(|sandbox| sandbox.running(now)) {
                let wish = pod.container(&run.name).and_then(|container| {
                    let role = Role::of(pod, container, world.config.quirks);
                    role.behavior(&behavior, &run.name).usage
                });
                let (cores, memory_bytes) = rates(&wish.unwrap_or_default());
                let key = Seed::default().text(&run.id).rng().u64(..);
                let used_since = |time: Time| cores * (now - time.max(run.started)).as_secs_f64();
                let cpu_seconds = match last.containers.get(&key) {
                    Some(before) => before + used_since(last.at),
                    None => LEAST_SECONDS + used_since(run.started),
                };
                counters.insert(key, cpu_seconds);
                node.cpu_seconds += used_since(last.at);
                node.memory_bytes = node.memory_bytes.saturating_add(memory_bytes);
                containers.push(ContainerUsage {
                    namespace: pod.metadata.namespace.to_string(),
                    pod: pod.metadata.name.to_string(),
                    name: run.name.to_string(),
                    started: run.started,
                    amounts: Amounts {
                        cpu_seconds,
                        memory_bytes,
                    },
                });
            }
        }
        world.machine.meter = Some(Box::new(Meter {
            at: now,
            node: node.cpu_seconds,
            containers: counters,
        }));
        Usage {
            at: now,
            node,
            containers,
        }
    }
}

/// Cores and bytes.
fn rates(usage: &Resources) -> (f64, i64) {
    let cores = usage.get("cpu").map(|cpu| cpu.millis() as f64 / 1000.0);
    let bytes = usage.get(MEMORY).map(|memory| memory.units().max(1));
    (
        cores.unwrap_or(CONTAINER_CORES),
        bytes.unwrap_or(CONTAINER_BYTES),
    )
}
