//! The answers of the pod-resources API. See `apis/podresources/server_v1.go`.

use fauxlet_proto::pod_resources::v1;

use super::Model;
use super::resources::is_sidecar;
use super::world::World;
use crate::api::{Container, Pod};
use crate::kubelet::Kubelet;
use crate::kubelet::devices::Cpus;
use crate::kubelet::pod::{Stage, Worker};

impl Model {
    /// The pods that are active, or those that have ended.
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

    /// The healthy devices of device plugins, and the CPUs that containers may have to themselves, in use or not.
    pub fn allocatable(&self) -> v1::AllocatableResourcesResponse {
        let all = self
            .kubelet
            .iter()
            .flat_map(|kubelet| kubelet.managers.devices.all());
        let healthy = all.filter(|(.., is_healthy)| *is_healthy);
        let entries =
            healthy.flat_map(|(resource, it, _)| device_entries(resource, &it.id, &it.numa_nodes));
        v1::AllocatableResourcesResponse {
            devices: entries.collect(),
            cpu_ids: Vec::from_iter(Cpus::allocatable(&self.world.config.pool)),
            ..Default::default()
        }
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
            let cpus = self
                .managers
                .devices
                .cpus
                .of(&pod.metadata.uid, &container.name);
            v1::ContainerResources {
                name: container.name.to_string(),
                devices: devices.collect(),
                cpu_ids: cpus.into_iter().flatten().copied().collect(),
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
