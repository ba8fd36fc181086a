//! Gives a pod its devices. See `devicesToAllocate` in `cm/devicemanager/manager.go`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;
use std::task::{Poll, ready};

use fauxlet_formats::{Checkpoint, Quirk, TopologyScope};

use super::cpus::{self, Cpus};
use super::topology::{self, Demand};
use super::{Devices, Grant, Standing};
use crate::api::{Container, Pod};
use crate::kubelet::caller::{Caller, unexpected};
use crate::kubelet::claims::is_backed_by_claim;
use crate::kubelet::rejection::Rejection;
use crate::resources::{count, is_sidecar};
use crate::world::World;
use crate::{Call, ListedDevice, Reply};

/// The allocation of one pod's devices, which may have to wait for plugins.
pub struct Allocation {
    pod: Arc<Pod>,
    is_first_batch: bool,
    todo: VecDeque<Task>,
    /// The NUMA nodes that the topology manager chose for the container in hand.
    numa_nodes: Option<BTreeSet<i64>>,
}

enum Task {
    /// Chooses NUMA nodes for one container, or for the whole pod.
    Align(Option<String>),
    Choose(Want),
    Prefer(Want, Choice),
    Allocate(Want, Vec<String>),
    /// Gives the container of this name its own CPUs.
    Pin(String),
    /// A pod whose devices are not in the checkpoint is rejected.
    ConfirmSaved,
}

/// A container's limit of one resource.
#[derive(Clone)]
struct Want {
    container: String,
    resource: String,
    count: usize,
}

/// The devices that are settled, and those from which the rest must come, best first.
struct Choice {
    chosen: Vec<String>,
    free: Vec<String>,
}

impl Choice {
    /// Takes the free ones of the `preferred`, then any.
    fn fill(mut self, preferred: &[String], count: usize) -> Vec<String> {
        for id in preferred
            .iter()
            .filter(|id| self.free.contains(id))
            .chain(&self.free)
        {
            if self.chosen.len() < count && !self.chosen.contains(id) {
                self.chosen.push(id.clone());
            }
        }
        self.chosen
    }
}

impl Devices {
    pub fn plan(&self, world: &World, pod: &Arc<Pod>, is_first_batch: bool) -> Allocation {
        let is_pod_scope = world.config.pool.kubelet.topology_scope == TopologyScope::Pod;
        let mut todo = VecDeque::from_iter(is_pod_scope.then_some(Task::Align(None)));
        for container in pod.init_and_ordinary() {
            todo.extend((!is_pod_scope).then(|| Task::Align(Some(container.name.to_string()))));
            todo.extend(
                self.wants(world, pod, container)
                    .into_iter()
                    .map(Task::Choose),
            );
            todo.extend(Cpus::pins(world, pod).then(|| Task::Pin(container.name.to_string())));
        }
        Allocation {
            pod: pod.clone(),
            is_first_batch,
            todo,
            numa_nodes: None,
        }
    }

    fn wants(&self, world: &World, pod: &Pod, container: &Container) -> Vec<Want> {
        let limits = &container.resources.limits;
        let is_known = |name: &&String| {
            self.resources.get(*name).is_some_and(|resource| {
                !matches!(resource.standing, Standing::New | Standing::Forgotten)
            }) || self.grants.iter().any(|grant| grant.resource == **name)
        };
        let names = limits
            .keys()
            .filter(is_known)
            .filter(|name| !is_backed_by_claim(world.config.quirks, pod, container, name));
        let wants = names.map(|name| Want {
            container: container.name.to_string(),
            resource: name.clone(),
            count: count(limits, name).try_into().unwrap_or(0),
        });
        wants.collect()
    }

    fn grant<'a>(&'a self, pod: &'a Pod, want: &'a Want) -> Option<&'a Grant> {
        self.grants_of(&pod.metadata.uid, &want.container)
            .find(|grant| grant.resource == want.resource)
    }

    fn listed(&self, resource: &str) -> &[ListedDevice] {
        self.resources
            .get(resource)
            .map_or(&[], |resource| &resource.devices)
    }

    /// The healthy devices that nobody has.
    fn free(&self, resource: &str) -> Vec<&ListedDevice> {
        let granted = self.granted_ids(resource);
        let healthy = self
            .resources
            .get(resource)
            .into_iter()
            .flat_map(|resource| resource.healthy());
        healthy
            .filter(|device| !granted.contains(&device.id))
            .collect()
    }

    /// The devices of earlier init containers that no lasting container has taken over.
    fn reusable(&self, world: &World, pod: &Pod, want: &Want) -> BTreeSet<String> {
        let mut reusable = BTreeSet::new();
        let earlier = pod
            .init_and_ordinary()
            .enumerate()
            .take_while(|(_, container)| container.name != want.container);
        for (index, container) in earlier {
            let keeps = index >= pod.spec.init_containers.len()
                || is_sidecar(container, world.config.quirks)
                    && world.has(Quirk::SidecarsKeepDevices);
            let grants = self
                .grants_of(&pod.metadata.uid, &container.name)
                .filter(|grant| grant.resource == want.resource);
            for id in grants.flat_map(|grant| grant.devices.keys()) {
                if keeps {
                    reusable.remove(id)
                } else {
                    reusable.insert(id.clone())
                };
            }
        }
        reusable
    }
}

impl Allocation {
    pub fn poll(
        &mut self,
        world: &mut World,
        devices: &mut Devices,
        caller: &mut Caller,
    ) -> Poll<Result<(), Rejection>> {
        let refuse = |error| {
            Rejection::new(
                "UnexpectedAdmissionError",
                format!("Allocate failed due to {error}, which is unexpected"),
            )
        };
        while let Some(task) = self.todo.front() {
            let next = match task {
                Task::Align(container) => {
                    self.numa_nodes = self.align(world, devices, container.as_deref())?;
                    None
                }
                Task::Choose(want) => self.choose(world, devices, want).map_err(refuse)?,
                Task::Prefer(want, choice) => {
                    let preferred = ready!(prefer(world, caller, want, choice)).map_err(refuse)?;
                    let choice = Choice {
                        chosen: choice.chosen.clone(),
                        free: choice.free.clone(),
                    };
                    Some(Task::Allocate(
                        want.clone(),
                        choice.fill(&preferred, want.count),
                    ))
                }
                Task::Allocate(want, ids) => {
                    ready!(self.allocate(world, devices, caller, want, ids))
                        .map(|()| Some(Task::ConfirmSaved))
                        .map_err(refuse)?
                }
                Task::Pin(name) => {
                    if let Some(container) = self.pod.container(name) {
                        let aligned = self.numa_nodes.as_ref();
                        devices
                            .cpus
                            .allocate(world, &self.pod, container, aligned)
                            .map_err(refuse)?;
                    }
                    None
                }
                Task::ConfirmSaved => {
                    let saved = ready!(caller.poll(world, Call::ConfirmSaved(Checkpoint::Devices)));
                    let failed = r#"failed to write checkpoint file "kubelet_internal_checkpoint""#;
                    saved.map_err(|cause| refuse(format!("{failed}: {cause}")))?;
                    None
                }
            };
            self.todo.pop_front();
            next.into_iter().for_each(|task| self.todo.push_front(task));
        }
        Poll::Ready(Ok(()))
    }

    fn align(
        &self,
        world: &World,
        devices: &Devices,
        container: Option<&str>,
    ) -> Result<Option<BTreeSet<i64>>, Rejection> {
        let pod = &self.pod;
        let in_scope = pod
            .init_and_ordinary()
            .filter(|one| container.is_none_or(|name| one.name == name));
        let mut demands = BTreeMap::<String, Demand>::new();
        let total = crate::resources::requests(pod, world.config.quirks);
        for want in in_scope.flat_map(|one| devices.wants(world, pod, one)) {
            let listed = devices.listed(&want.resource);
            let granted = devices
                .grant(pod, &want)
                .map(|grant| grant.devices.keys().cloned().collect());
            let count = if container.is_some() {
                want.count
            } else {
                count(&total, &want.resource).try_into().unwrap_or(0)
            };
            let free = if granted.is_some() && container.is_some() {
                Vec::new()
            } else {
                devices.free(&want.resource)
            };
            let demand = demands.entry(want.resource.clone()).or_insert(Demand {
                count,
                all: listed,
                free,
                required: Vec::new(),
            });
            let required: BTreeSet<String> =
                granted.unwrap_or_else(|| devices.reusable(world, pod, &want));
            let is_new = |device: &&ListedDevice| {
                required.contains(&device.id) && !demand.required.contains(device)
            };
            demand
                .required
                .extend(listed.iter().filter(is_new).collect::<Vec<_>>());
        }
        let cpus = cpus::machine(&world.config.pool);
        let of_cpus = devices.cpus.demand(world, &cpus, pod, container);
        demands.extend(of_cpus.map(|it| ("cpu".to_owned(), it)));
        let machine = (devices.all().map(|(_, device, _)| device).chain(&cpus))
            .flat_map(|device| &device.numa_nodes)
            .copied()
            .collect();
        topology::align(
            world.config.pool.kubelet.topology_policy,
            &machine,
            demands.values(),
        )
        .map_err(|topology::Unaligned| {
            Rejection::new(
                "TopologyAffinityError",
                "Resources cannot be allocated with Topology locality",
            )
        })
    }

    /// The checks, in the kubelet's order, and then the next task if the container needs devices.
    fn choose(
        &self,
        world: &World,
        devices: &Devices,
        want: &Want,
    ) -> Result<Option<Task>, String> {
        let Want {
            container,
            resource: name,
            count,
        } = want;
        let uid = &self.pod.metadata.uid;
        let grant = devices.grant(&self.pod, want);
        if let Some(had) = grant
            .map(|grant| grant.devices.len())
            .filter(|had| had != count)
        {
            return Err(format!(
                "pod {uid:?} container {container:?} changed request for resource {name:?} from {had} to {count}"
            ));
        }
        if self.is_first_batch
            && world
                .machine
                .run(uid, container)
                .is_some_and(|run| run.is_running(world.now))
        {
            return Ok(None);
        }
        let resource = devices
            .resources
            .get(name)
            .filter(|resource| !matches!(resource.standing, Standing::New | Standing::Forgotten));
        let resource =
            resource.ok_or_else(|| format!("cannot allocate unregistered device {name}"))?;
        if resource.healthy().next().is_none() {
            return Err(format!(
                "no healthy devices present; cannot allocate unhealthy devices {name}"
            ));
        }
        if grant
            .iter()
            .flat_map(|grant| grant.devices.keys())
            .any(|id| resource.healthy().all(|device| device.id != *id))
        {
            return Err(format!(
                "previously allocated devices are no longer healthy; cannot allocate unhealthy devices {name}"
            ));
        }
        if grant.is_some() || *count == 0 {
            return Ok(None);
        }
        let mut chosen: Vec<String> = devices
            .reusable(world, &self.pod, want)
            .into_iter()
            .take(*count)
            .collect();
        let (free, needed) = (devices.free(name), count - chosen.len());
        if free.len() < needed {
            return Err(format!(
                "requested number of devices unavailable for {name}. Requested: {needed}, Available: {}",
                free.len()
            ));
        }
        let is_aligned = |device: &&ListedDevice| {
            device
                .numa_nodes
                .iter()
                .any(|numa| self.numa_nodes.iter().any(|set| set.contains(numa)))
        };
        let (aligned, others): (Vec<_>, Vec<_>) = free.into_iter().partition(is_aligned);
        let ids =
            |list: Vec<&ListedDevice>| list.into_iter().map(|device| device.id.clone()).collect();
        let free = if needed < aligned.len() {
            ids(aligned)
        } else {
            chosen.append(&mut ids(aligned));
            ids(others)
        };
        let choice = Choice { chosen, free };
        Ok(Some(
            if resource.preferred_allocation && choice.chosen.len() < *count {
                Task::Prefer(want.clone(), choice)
            } else {
                Task::Allocate(want.clone(), choice.fill(&[], *count))
            },
        ))
    }

    fn allocate(
        &self,
        world: &mut World,
        devices: &mut Devices,
        caller: &mut Caller,
        want: &Want,
        ids: &[String],
    ) -> Poll<Result<(), String>> {
        let call = Call::Allocate {
            resource: want.resource.clone(),
            devices: ids.to_vec(),
        };
        let response = match ready!(caller.poll(world, call))? {
            Reply::Allocated(response) => {
                response.ok_or("no containers return in allocation response ")?
            }
            other => return Poll::Ready(Err(unexpected(&other))),
        };
        let listed = devices.listed(&want.resource);
        let numa_nodes = |id: &String| {
            listed
                .iter()
                .find(|device| device.id == *id)
                .map(|device| device.numa_nodes.clone())
        };
        let given = ids
            .iter()
            .map(|id| (id.clone(), numa_nodes(id).unwrap_or_default()))
            .collect();
        devices.grants.push(Grant {
            pod: self.pod.metadata.uid.clone(),
            container: want.container.clone(),
            resource: want.resource.clone(),
            devices: given,
            response,
        });
        devices.save(world);
        Poll::Ready(Ok(()))
    }
}

fn prefer(
    world: &mut World,
    caller: &mut Caller,
    want: &Want,
    choice: &Choice,
) -> Poll<Result<Vec<String>, String>> {
    let call = Call::PreferredAllocation {
        resource: want.resource.clone(),
        available: choice.chosen.iter().chain(&choice.free).cloned().collect(),
        must_include: choice.chosen.clone(),
        size: want.count,
    };
    caller.poll(world, call).map(|reply| match reply {
        Ok(Reply::Preferred(ids)) => Ok(ids),
        Ok(other) => Err(unexpected(&other)),
        Err(error) => Err(format!(
            "device plugin GetPreferredAllocation rpc failed with err: {error}"
        )),
    })
}
