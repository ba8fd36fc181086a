//! The devices of device plugins, and who has them. See `cm/devicemanager/manager.go`.

mod allocate;
mod checkpoint;
mod cpus;
mod topology;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fauxlet_formats::{Quantity, Quirk, Resources};
use fauxlet_proto::device_plugin::ContainerAllocateResponse;

use crate::api::{Pod, ResourceHealth, ResourceStatus, Time, Uid};
use crate::world::World;
use crate::{Call, ListedDevice};

pub use allocate::Allocation;
pub use cpus::Cpus;

/// How long a resource outlasts its plugin.
const GRACE: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(crate) struct Devices {
    resources: BTreeMap<String, Resource>,
    /// Nothing frees a device; the grants of pods that have ended are dropped at the next admission.
    grants: Vec<Grant>,
    pub cpus: Cpus,
}

#[derive(Default)]
struct Resource {
    /// As last listed, in the plugin's order.
    devices: Vec<ListedDevice>,
    standing: Standing,
    pre_start: bool,
    preferred_allocation: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Standing {
    /// Registered, with no list yet.
    #[default]
    New,
    Listed,
    /// Its stream has ended, or it comes from the checkpoint.
    Stopped {
        until: Time,
    },
    Forgotten,
}

/// The devices of one resource that one container was given.
pub(crate) struct Grant {
    pub pod: Uid,
    pub container: String,
    pub resource: String,
    /// Each device's ID and NUMA nodes.
    pub devices: BTreeMap<String, Vec<i64>>,
    pub response: ContainerAllocateResponse,
}

impl Resource {
    fn healthy(&self) -> impl Iterator<Item = &ListedDevice> {
        self.devices
            .iter()
            .filter(|device| device.healthy && self.standing == Standing::Listed)
    }
}

impl Devices {
    pub fn connect(&mut self, resource: String, pre_start: bool, preferred_allocation: bool) {
        let resource = self.resources.entry(resource).or_default();
        (resource.pre_start, resource.preferred_allocation) = (pre_start, preferred_allocation);
    }

    /// Whether the pod asks an adopted node for devices of a plugin that has never listed any. Its Node
    /// may have offered them all the same, as no real one would, so the pod is not to blame.
    pub fn is_early(&self, world: &World, pod: &Pod) -> bool {
        let lent = world
            .config
            .pool
            .hardware()
            .device_plugins
            .iter()
            .filter(|_| world.config.is_adopted());
        let mut names = lent.filter_map(|plugin| Some(&plugin.settings()?.resource));
        names.any(|name| {
            self.resources
                .get(name)
                .is_none_or(|it| matches!(it.standing, Standing::New))
                && pod
                    .init_and_ordinary()
                    .any(|it| it.resources.limits.contains_key(name))
        })
    }

    pub fn list(&mut self, world: &mut World, resource: String, mut devices: Vec<ListedDevice>) {
        let mut seen = BTreeSet::new();
        devices.retain(|device| seen.insert(device.id.clone()));
        let resource = self.resources.entry(resource).or_default();
        (resource.devices, resource.standing) = (devices, Standing::Listed);
        self.save(world);
    }

    pub fn disconnect(&mut self, world: &World, resource: &str) {
        if let Some(resource) = self
            .resources
            .get_mut(resource)
            .filter(|resource| resource.standing == Standing::Listed)
        {
            resource.standing = Standing::Stopped {
                until: world.after(GRACE),
            };
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        let ends = self
            .resources
            .values()
            .filter_map(|resource| match resource.standing {
                Standing::Stopped { until } => Some(until),
                _ => None,
            });
        ends.min()
    }

    /// Forgets the resources whose plugins have been away too long, and says whether there were any.
    pub fn expire(&mut self, world: &mut World) -> bool {
        if self.deadline().is_none_or(|at| !world.is_past(at)) {
            return false;
        }
        for resource in self.resources.values_mut() {
            if matches!(resource.standing, Standing::Stopped { until } if world.is_past(until)) {
                resource.standing = Standing::Forgotten;
            }
        }
        self.save(world);
        true
    }

    /// How many devices of each resource there are, and how many of them are healthy.
    pub fn counts(&self) -> BTreeMap<String, (usize, usize)> {
        let counts = self
            .resources
            .iter()
            .filter_map(|(name, resource)| match resource.standing {
                Standing::New => None,
                Standing::Forgotten => Some((name.clone(), (0, 0))),
                _ => Some((
                    name.clone(),
                    (resource.devices.len(), resource.healthy().count()),
                )),
            });
        counts.collect()
    }

    /// Each device that the node counts, with its resource and whether it is healthy now.
    pub fn all(&self) -> impl Iterator<Item = (&str, &ListedDevice, bool)> {
        let known = self
            .resources
            .iter()
            .filter(|(_, resource)| resource.standing != Standing::Forgotten);
        known.flat_map(|(name, resource)| {
            let is_listed = resource.standing == Standing::Listed;
            resource
                .devices
                .iter()
                .map(move |device| (name.as_str(), device, device.healthy && is_listed))
        })
    }

    pub fn grants(&self) -> &[Grant] {
        &self.grants
    }

    pub fn grants_of<'a>(
        &'a self,
        pod: &'a Uid,
        container: &'a str,
    ) -> impl Iterator<Item = &'a Grant> {
        self.grants
            .iter()
            .filter(move |grant| grant.pod == *pod && grant.container == container)
    }

    fn granted_ids(&self, resource: &str) -> BTreeSet<&String> {
        let grants = self
            .grants
            .iter()
            .filter(|grant| grant.resource == resource);
        grants.flat_map(|grant| grant.devices.keys()).collect()
    }

    pub fn release_all_but(&mut self, is_holder: impl Fn(&Uid) -> bool) {
        self.grants.retain(|grant| is_holder(&grant.pod));
        self.cpus.release_all_but(is_holder);
    }

    /// Lets a pod that has its devices pass the fit check while their plugin is away.
    /// See `sanitizeNodeAllocatable`.
    pub fn raise_to_allocated(&self, pod: &Uid, allocatable: &mut Resources) {
        if self.grants.iter().any(|grant| grant.pod == *pod) {
            for resource in self
                .grants
                .iter()
                .map(|grant| &grant.resource)
                .collect::<BTreeSet<_>>()
            {
                let granted = Quantity::from_units(self.granted_ids(resource).len() as i64);
                let amount = allocatable.entry(resource.clone()).or_default();
                *amount = granted.max(*amount);
            }
        }
    }

    pub fn pre_start_calls(&self, pod: &Uid, container: &str) -> Vec<Call> {
        let wants_call = |grant: &&Grant| {
            self.resources
                .get(&grant.resource)
                .is_some_and(|resource| resource.pre_start)
        };
        let calls = self
            .grants_of(pod, container)
            .filter(wants_call)
            .map(|grant| Call::PreStart {
                resource: grant.resource.clone(),
                devices: grant.devices.keys().cloned().collect(),
            });
        calls.collect()
    }

    /// The CDI devices that plugins asked for, in their field or by the runtime's annotations.
    pub fn cdi_names(&self, world: &World, pod: &Uid, container: &str) -> Vec<String> {
        let names = self.grants_of(pod, container).flat_map(|grant| {
            let listed = grant
                .response
                .cdi_devices
                .iter()
                .filter(|_| world.has(Quirk::DevicePluginCdi));
            let annotated = grant
                .response
                .annotations
                .iter()
                .filter(|(key, _)| key.starts_with("cdi.k8s.io/"));
            listed
                .map(|device| device.name.as_str())
                .chain(annotated.flat_map(|(_, names)| names.split(',')))
        });
        names.map(str::to_owned).collect()
    }

    /// A device that is no longer listed counts as healthy, and a disconnect changes nothing.
    pub fn health_of(&self, pod: &Uid, container: &str) -> Vec<ResourceStatus> {
        let statuses = self.grants_of(pod, container).map(|grant| {
            let listed = self
                .resources
                .get(&grant.resource)
                .map_or(&[][..], |resource| &resource.devices);
            let health = |id: &String| {
                let is_unhealthy = listed
                    .iter()
                    .any(|device| device.id == *id && !device.healthy);
                let health = if is_unhealthy { "Unhealthy" } else { "Healthy" };
                ResourceHealth {
                    resource_id: id.clone(),
                    health: health.to_owned(),
                    message: None,
                }
            };
            ResourceStatus {
                name: grant.resource.clone(),
                resources: grant.devices.keys().map(health).collect(),
            }
        });
        statuses.collect()
    }
}
