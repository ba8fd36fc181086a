//! The CPUs that containers have to themselves. See `cpumanager/policy_static.go`.
//!
//! A core has one thread, and each NUMA node an equal run of the numbers.

use std::collections::{BTreeMap, BTreeSet};

use fauxlet_formats::{Checkpoint, CpuManagerPolicy, Pool, Quirk};
use serde::{Deserialize, Serialize};

use super::topology::Demand;
use crate::ListedDevice;
use crate::api::{Container, Pod, Uid};
use crate::resources::{CPU, Qos, count, is_sidecar, qos};
use crate::world::World;

type Set = BTreeSet<i64>;

/// This is also what `cpu_manager_state` holds.
#[derive(Default, Deserialize, Serialize)]
pub struct Cpus {
    /// By pod and container.
    entries: BTreeMap<Uid, BTreeMap<String, Set>>,
}

fn is_static(pool: &Pool) -> bool {
    pool.kubelet.cpu_manager_policy == CpuManagerPolicy::Static
}

/// Every CPU with its NUMA node, in order.
pub fn machine(pool: &Pool) -> Vec<ListedDevice> {
    let total = if is_static(pool) {
        count(&pool.capacity, CPU) / 1000
    } else {
        0
    };
    let of_plugins = pool.hardware().plugins().map(|it| it.numa_nodes);
    let numa_nodes = of_plugins
        .chain(pool.gpus.as_ref().map(|_| 2))
        .fold(1, u32::max);
    let cpu = |id: i64| ListedDevice {
        id: id.to_string(),
        healthy: true,
        numa_nodes: vec![id * i64::from(numa_nodes) / total],
    };
    (0..total).map(cpu).collect()
}

impl Cpus {
    /// A kubelet does not start on a checkpoint that it cannot read.
    pub fn load(world: &World) -> Result<Self, String> {
        let pool = &world.config.pool;
        let Some(bytes) = world.disk.get(Checkpoint::Cpus).filter(|_| is_static(pool)) else {
            return Ok(Self::default());
        };
        let mut cpus: Self = serde_json::from_slice(bytes).map_err(|error| {
            format!("start cpu manager error: could not restore state from checkpoint: {error}")
        })?;
        // The fleet file may have been edited.
        let all = Self::allocatable(pool);
        cpus.entries
            .retain(|_, pod| pod.values().all(|set| set.is_subset(&all)));
        Ok(cpus)
    }

    /// All but the reserved ones, which are the lowest.
    pub fn allocatable(pool: &Pool) -> Set {
        let amounts =
            [&pool.reserved, &pool.capacity].map(|it| it.get(CPU).map_or(0, |cpu| cpu.units()));
        Set::from_iter((amounts[0]..amounts[1]).take_while(|_| is_static(pool)))
    }

    /// Whether the policy applies to this pod.
    pub fn pins(world: &World, pod: &Pod) -> bool {
        let is_pod_level =
            world.has(Quirk::PodLevelResources) && !pod.spec.resources.requests.is_empty();
        is_static(&world.config.pool)
            && !is_pod_level
            && qos(pod, world.config.quirks) == Qos::Guaranteed
    }

    /// How many a container has to itself.
    pub fn wanted(world: &World, pod: &Pod, container: &Container) -> usize {
        let millis = count(&container.resources.requests, CPU);
        let is_whole = millis % 1000 == 0 && Self::pins(world, pod);
        if is_whole {
            (millis / 1000).try_into().unwrap_or(0)
        } else {
            0
        }
    }

    pub fn of(&self, pod: &Uid, container: &str) -> Option<&Set> {
        self.entries.get(pod)?.get(container)
    }

    pub fn release_all_but(&mut self, is_holder: impl Fn(&Uid) -> bool) {
        self.entries.retain(|pod, _| is_holder(pod));
    }

    fn free(&self, pool: &Pool) -> Set {
        let taken = self.entries.values().flat_map(BTreeMap::values).flatten();
        &Self::allocatable(pool) - &taken.copied().collect()
    }

    /// Those of earlier init containers that no lasting container has taken over.
    fn reusable(&self, world: &World, pod: &Pod, container: &str) -> Set {
        let earlier = pod
            .init_and_ordinary()
            .take_while(|it| it.name != container);
        earlier
            .enumerate()
            .fold(Set::new(), |reusable, (index, it)| {
                let keeps =
                    index >= pod.spec.init_containers.len() || is_sidecar(it, world.config.quirks);
                match self.of(&pod.metadata.uid, &it.name) {
                    Some(own) if keeps => &reusable - own,
                    Some(own) => &reusable | own,
                    None => reusable,
                }
            })
    }

    /// What the topology manager must find room for: one container's CPUs, or the most that the pod has at once.
    pub fn demand<'a>(
        &self,
        world: &World,
        all: &'a [ListedDevice],
        pod: &Pod,
        only: Option<&str>,
    ) -> Option<Demand<'a>> {
        let (mut lasting, mut peak, mut held) = (0_usize, 0, Set::new());
        let all_containers = pod.init_and_ordinary().enumerate();
        for (index, it) in all_containers.filter(|(_, it)| only.is_none_or(|name| it.name == name))
        {
            let with_it = lasting.saturating_add(Self::wanted(world, pod, it));
            peak = peak.max(with_it);
            if index >= pod.spec.init_containers.len() || is_sidecar(it, world.config.quirks) {
                lasting = with_it;
            }
            held.extend(self.of(&pod.metadata.uid, &it.name).into_iter().flatten());
        }
        let listed = |ids: Set| {
            ids.into_iter()
                .filter_map(|id| all.get(id as usize))
                .collect()
        };
        let reusable = || {
            only.map(|name| self.reusable(world, pod, name))
                .unwrap_or_default()
        };
        (peak > 0).then(|| Demand {
            count: peak,
            all,
            free: listed(self.free(&world.config.pool)),
            required: listed(if held.is_empty() { reusable() } else { held }),
        })
    }

    /// Gives a container its CPUs, first from the `aligned` NUMA nodes.
    pub fn allocate(
        &mut self,
        world: &mut World,
        pod: &Pod,
        container: &Container,
        aligned: Option<&Set>,
    ) -> Result<(), String> {
        let (uid, name, wanted) = (
            &pod.metadata.uid,
            &container.name,
            Self::wanted(world, pod, container),
        );
        if wanted == 0 || self.of(uid, name).is_some() {
            return Ok(());
        }
        let all = machine(&world.config.pool);
        let available = &self.free(&world.config.pool) | &self.reusable(world, pod, name);
        let mut by_node = BTreeMap::<i64, (usize, Vec<i64>)>::new();
        for (id, cpu) in (0..).zip(&all) {
            let (size, free) = by_node.entry(cpu.numa_nodes[0]).or_default();
            *size += 1;
            free.extend(available.get(&id));
        }
        let (near, far) = by_node
            .into_iter()
            .partition(|(node, _)| aligned.is_some_and(|it| it.contains(node)));
        let mut taken = pack(near, wanted);
        let missing = wanted - taken.len();
        taken.extend(pack(far, missing));
        if taken.len() < wanted {
            let available = missing - (wanted - taken.len());
            return Err(format!(
                "not enough cpus available to satisfy request: requested={missing}, available={available}"
            ));
        }
        self.entries
            .entry(uid.clone())
            .or_default()
            .insert(name.to_string(), taken);
        world.save(Checkpoint::Cpus, serde_json::to_vec(self).ok());
        Ok(())
    }
}

/// Takes up to `count` from NUMA nodes, each with its size and its free CPUs: whole nodes while
/// they fit, and then from the fullest. See `takeByTopologyNUMAPacked`.
fn pack(mut nodes: Vec<(i64, (usize, Vec<i64>))>, count: usize) -> Set {
    let mut taken = Set::new();
    nodes.sort_by_key(|(_, (_, free))| free.len());
    for (_, (size, free)) in &mut nodes {
        if free.len() == *size && taken.len() + *size <= count {
            taken.extend(free.drain(..));
        }
    }
    let rest = nodes.into_iter().flat_map(|(_, (_, free))| free);
    taken.extend(rest.take(count - taken.len()));
    taken
}
