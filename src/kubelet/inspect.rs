//! What the host may ask of a model.

use std::collections::BTreeSet;

use fauxlet_proto::pod_resources::v1;

use super::agent::Kubelet;
use super::claims::Entry;
use super::pod::{Stage, Worker};
use super::resources::is_sidecar;
use super::world::World;
use super::{ClaimReport, DeviceReport, DeviceUse, Holdings, Model, PodReport};
use crate::api::{Container, Pod, Uid};

impl Model {
    /// Empty while the machine has no power.
    pub fn boot_id(&self) -> &str {
        &self.world.machine.boot_id
    }

    /// Whether the kubelet has decided on the pods that it found when it started.
    pub fn has_admitted(&self) -> bool {
        self.kubelet.as_ref().is_some_and(|kubelet| {
            kubelet.node.may_run_pods() && kubelet.admission.is_past_first_batch()
        })
    }

    /// Whether the power may go now. A kubelet that has no pods to see to does not hold it up.
    pub fn has_shut_down(&self) -> bool {
        let busy = self
            .kubelet
            .as_ref()
            .filter(|kubelet| kubelet.node.may_run_pods());
        busy.is_none_or(|kubelet| {
            kubelet
                .shutdown
                .as_ref()
                .is_some_and(|shutdown| shutdown.is_done())
        })
    }

    /// Whether the Node says that it is Ready.
    pub fn is_ready(&self) -> bool {
        self.kubelet
            .as_ref()
            .is_some_and(|kubelet| kubelet.node.is_ready())
    }

    /// Whether the API server knows all that the kubelet has to say, but for pod statuses that it refuses.
    pub fn is_current(&self) -> bool {
        self.has_admitted()
            && self.kubelet.as_ref().is_some_and(|kubelet| {
                kubelet.node.is_current()
                    && kubelet.managers.claims.wiper.is_idle()
                    && !kubelet.pods.values().any(Worker::is_reporting)
            })
    }

    /// What keeps the node from working, if anything does.
    pub fn problem(&self) -> Option<&str> {
        let kubelet = self.kubelet.as_ref()?;
        kubelet
            .failure
            .as_deref()
            .or(kubelet.node.problem.as_deref())
    }

    pub fn pod_count(&self) -> usize {
        self.kubelet
            .as_ref()
            .map_or(0, |kubelet| kubelet.active().count())
    }

    /// A kubelet does not know how many DRA devices there are, so `total` leaves them out.
    pub fn device_use(&self) -> DeviceUse {
        let mut counts = DeviceUse::default();
        let Some(kubelet) = &self.kubelet else {
            return counts;
        };
        let (devices, claims) = (&kubelet.managers.devices, &kubelet.managers.claims);
        for (.., is_healthy) in devices.all() {
            counts.total += 1;
            counts.unhealthy += usize::from(!is_healthy);
        }
        counts.unhealthy += claims.health.unhealthy(self.world.now).count();
        let grants = devices.grants().iter();
        let granted = grants
            .filter(|grant| kubelet.holder(&grant.pod).is_some())
            .flat_map(|grant| grant.devices.keys().map(|id| [&*grant.resource, "", id]));
        let claimed = (claims.entries().flat_map(|entry| entry.devices("")))
            .map(|(driver, device)| [driver, &device.pool_name, &device.device_name]);
        counts.used = granted.chain(claimed).collect::<BTreeSet<_>>().len();
        counts
    }

    /// Empty while no kubelet runs.
    pub fn holdings(&self) -> Holdings {
        let Some(kubelet) = &self.kubelet else {
            return Holdings::default();
        };
        let mut pods: Vec<PodReport> = kubelet
            .listed()
            .map(|worker| pod_report(&self.world, worker))
            .collect();
        pods.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        let claims = kubelet
            .managers
            .claims
            .entries()
            .map(|entry| kubelet.claim_report(entry))
            .collect();
        let unhealthy = kubelet.managers.claims.health.unhealthy(self.world.now);
        Holdings {
            unhealthy_dra_devices: unhealthy
                .map(|(driver, device)| (driver.clone(), device.clone()))
                .collect(),
            pods,
            devices: kubelet.device_reports(),
            claims,
        }
    }

    /// The pods for the pod-resources API: those that are active, or those that have ended.
    pub fn pod_resources(&self, active: bool) -> Vec<v1::PodResources> {
        let Some(kubelet) = &self.kubelet else {
            return Vec::new();
        };
        let admitted = kubelet
            .listed()
            .filter(|worker| !matches!(worker.stage, Stage::Queued));
        admitted
            .filter(|worker| worker.is_active() == active)
            .map(|worker| kubelet.pod_resources(&self.world, worker))
            .collect()
    }

    /// The healthy devices of device plugins, in use or not.
    pub fn allocatable_devices(&self) -> Vec<v1::ContainerDevices> {
        let all = self
            .kubelet
            .iter()
            .flat_map(|kubelet| kubelet.managers.devices.all());
        let healthy = all.filter(|(.., is_healthy)| *is_healthy);
        healthy
            .flat_map(|(resource, device, _)| {
                device_entries(resource, &device.id, &device.numa_nodes)
            })
            .collect()
    }
}

fn pod_report(world: &World, worker: &Worker) -> PodReport {
    let meta = &worker.pod.metadata;
    let address = world
        .machine
        .pods
        .get(&meta.uid)
        .and_then(|sandbox| sandbox.address.as_ref());
    PodReport {
        namespace: meta.namespace.to_string(),
        name: meta.name.to_string(),
        uid: meta.uid.to_string(),
        phase: worker.phase(),
        ip: address.map(|address| address.ip.to_string()),
    }
}

/// One entry for each NUMA node of the device, as the kubelet gives them.
fn device_entries(resource: &str, id: &str, numa_nodes: &[i64]) -> Vec<v1::ContainerDevices> {
    let entry = |numa: Option<&i64>| v1::ContainerDevices {
        resource_name: resource.to_owned(),
        device_ids: vec![id.to_owned()],
        topology: numa.map(|&id| v1::TopologyInfo {
            nodes: vec![v1::NumaNode { id }],
        }),
    };
    if numa_nodes.is_empty() {
        vec![entry(None)]
    } else {
        numa_nodes.iter().map(Some).map(entry).collect()
    }
}

impl Kubelet {
    fn listed(&self) -> impl Iterator<Item = &Worker> {
        self.pods.values().filter(|worker| !worker.is_gone)
    }

    fn holder(&self, uid: &Uid) -> Option<&Pod> {
        self.pods
            .get(uid)
            .filter(|worker| worker.is_active())
            .map(|worker| &*worker.pod)
    }

    fn device_reports(&self) -> Vec<DeviceReport> {
        let devices = &self.managers.devices;
        let report = |resource: &str, id: &String, healthy| DeviceReport {
            resource: resource.to_owned(),
            id: id.clone(),
            healthy,
            pod: None,
            containers: Vec::new(),
        };
        let mut reports: Vec<DeviceReport> = devices
            .all()
            .map(|(resource, device, healthy)| report(resource, &device.id, healthy))
            .collect();
        for (grant, pod) in devices
            .grants()
            .iter()
            .filter_map(|grant| Some((grant, self.holder(&grant.pod)?.full_name())))
        {
            for id in grant.devices.keys() {
                // A device that is no longer listed gets a row of its own, and so would a second holder.
                let is_row = |row: &DeviceReport| {
                    (&row.resource, &row.id) == (&grant.resource, id)
                        && row.pod.as_ref().is_none_or(|own| *own == pod)
                };
                let index = reports.iter().position(is_row).unwrap_or_else(|| {
                    reports.push(report(&grant.resource, id, false));
                    reports.len() - 1
                });
                reports[index].pod = Some(pod.clone());
                reports[index].containers.push(grant.container.clone());
            }
        }
        reports
    }

    fn claim_report(&self, entry: &Entry) -> ClaimReport {
        let name = |uid: &Uid| {
            self.pods
                .get(uid)
                .filter(|worker| !worker.is_gone)
                .map_or_else(|| uid.to_string(), |worker| worker.pod.full_name())
        };
        ClaimReport {
            namespace: entry.claim.namespace.clone(),
            name: entry.claim.name.clone(),
            uid: entry.claim.uid.clone(),
            prepared: entry.is_prepared,
            pods: entry.pods.iter().map(name).collect(),
            devices: entry
                .devices("")
                .map(|(driver, device)| {
                    format!("{driver}/{}/{}", device.pool_name, device.device_name)
                })
                .collect(),
        }
    }

    /// See `apis/podresources/server_v1.go`.
    fn pod_resources(&self, world: &World, worker: &Worker) -> v1::PodResources {
        let pod = &worker.pod;
        let sidecars = pod
            .spec
            .init_containers
            .iter()
            .filter(|init| is_sidecar(init, world.config.quirks));
        let containers = sidecars.chain(&pod.spec.containers).map(|container| {
            let grants = self
                .managers
                .devices
                .grants_of(&pod.metadata.uid, &container.name)
                .filter(|_| worker.is_active());
            let devices = grants.flat_map(|grant| {
                grant
                    .devices
                    .iter()
                    .flat_map(|(id, numa)| device_entries(&grant.resource, id, numa))
            });
            v1::ContainerResources {
                name: container.name.to_string(),
                devices: devices.collect(),
                dynamic_resources: self.dynamic_resources(world, pod, container),
                ..Default::default()
            }
        });
        let meta = &pod.metadata;
        v1::PodResources {
            name: meta.name.to_string(),
            namespace: meta.namespace.to_string(),
            containers: containers.collect(),
            ..Default::default()
        }
    }

    fn dynamic_resources(
        &self,
        world: &World,
        pod: &Pod,
        container: &Container,
    ) -> Vec<v1::DynamicResource> {
        let entries = self
            .managers
            .claims
            .used_by(world, pod, container)
            .into_iter()
            .filter_map(|(_, entry)| entry);
        let resources = entries.map(|entry| {
            let mut claim_resources = Vec::new();
            for (driver, devices) in &entry.drivers {
                // The kubelet never empties this list between a driver's devices.
                let mut cdi_devices = Vec::new();
                for device in devices {
                    cdi_devices.extend(
                        device
                            .cdi_device_ids
                            .iter()
                            .map(|name| v1::CdiDevice { name: name.clone() }),
                    );
                    claim_resources.push(v1::ClaimResource {
                        cdi_devices: cdi_devices.clone(),
                        driver_name: driver.clone(),
                        pool_name: device.pool_name.clone(),
                        device_name: device.device_name.clone(),
                        share_id: device.share_id.clone(),
                    });
                }
            }
            v1::DynamicResource {
                claim_name: entry.claim.name.clone(),
                claim_namespace: entry.claim.namespace.clone(),
                claim_resources,
            }
        });
        resources.collect()
    }
}
