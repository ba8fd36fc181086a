//! The device plugin's answers to the kubelet.

use std::collections::{BTreeMap, BTreeSet};

use fauxlet_proto::device_plugin::{
    AllocateRequest, AllocateResponse, ContainerAllocateResponse,
    ContainerPreferredAllocationRequest, ContainerPreferredAllocationResponse, Device,
    DevicePluginOptions, Empty, HEALTHY, ListAndWatchResponse, NumaNode, PreStartContainerRequest,
    PreStartContainerResponse, PreferredAllocationRequest, PreferredAllocationResponse,
    TopologyInfo, UNHEALTHY, device_plugin_server,
};
use futures::stream::{BoxStream, StreamExt};
use tokio_stream::wrappers::WatchStream;
use tonic::{Request, Response, Status};

use super::{Config, DevicePlugin};
use crate::devices::Inventory;

#[tonic::async_trait]
impl device_plugin_server::DevicePlugin for DevicePlugin {
    type ListAndWatchStream = BoxStream<'static, Result<ListAndWatchResponse, Status>>;

    async fn get_device_plugin_options(
        &self,
        _: Request<Empty>,
    ) -> Result<Response<DevicePluginOptions>, Status> {
        Ok(Response::new(self.config.options()))
    }

    async fn list_and_watch(
        &self,
        _: Request<Empty>,
    ) -> Result<Response<Self::ListAndWatchStream>, Status> {
        let config = self.config.clone();
        let inventories = WatchStream::new(self.devices.subscribe());
        let lists = inventories.map(move |inventory| Ok(config.list(&inventory)));
        Ok(Response::new(lists.boxed()))
    }

    async fn get_preferred_allocation(
        &self,
        request: Request<PreferredAllocationRequest>,
    ) -> Result<Response<PreferredAllocationResponse>, Status> {
        let requests = request.into_inner().container_requests.into_iter();
        let responses = requests.map(|request| ContainerPreferredAllocationResponse {
            device_ids: self.prefer(request),
        });
        Ok(Response::new(PreferredAllocationResponse {
            container_responses: responses.collect(),
        }))
    }

    async fn allocate(
        &self,
        request: Request<AllocateRequest>,
    ) -> Result<Response<AllocateResponse>, Status> {
        let mut container_responses = Vec::new();
        for container in request.into_inner().container_requests {
            self.check(&container.devices_ids)?;
            container_responses.push(ContainerAllocateResponse {
                envs: [self.config.variable(&container.devices_ids)].into(),
                ..ContainerAllocateResponse::default()
            });
        }
        Ok(Response::new(AllocateResponse {
            container_responses,
        }))
    }

    async fn pre_start_container(
        &self,
        request: Request<PreStartContainerRequest>,
    ) -> Result<Response<PreStartContainerResponse>, Status> {
        self.check(&request.into_inner().devices_ids)?;
        Ok(Response::new(PreStartContainerResponse {}))
    }
}

impl DevicePlugin {
    fn check(&self, ids: &[String]) -> Result<(), Status> {
        let found = ids
            .iter()
            .try_for_each(|id| self.devices.find(id).map(drop));
        found.map_err(|error| Status::not_found(error.to_string()))
    }

    /// Fills the request from the NUMA nodes that it already uses, then from the fullest one that
    /// has room for the rest, then from the emptiest ones.
    fn prefer(&self, request: ContainerPreferredAllocationRequest) -> Vec<String> {
        let mut chosen = request.must_include_device_ids;
        let size = usize::try_from(request.allocation_size).unwrap_or(0);
        let needed = size.saturating_sub(chosen.len());
        let place = |id: &String| {
            let index = self.devices.find(id).ok()?;
            Some((self.config.numa_node(index), index))
        };
        let taken: BTreeSet<_> = chosen.iter().filter_map(place).collect();
        let mut free = BTreeMap::<_, BTreeMap<_, _>>::new();
        for id in request.available_device_ids {
            if let Some((node, index)) = place(&id).filter(|place| !taken.contains(place)) {
                free.entry(node).or_default().insert(index, id);
            }
        }
        let mut free: Vec<_> = free.into_iter().collect();
        free.sort_by_key(|(node, ids)| {
            let is_new = !taken.iter().any(|(used, _)| used == node);
            (is_new, ids.len() < needed, ids.len().abs_diff(needed))
        });
        let ids = free.into_iter().flat_map(|(_, ids)| ids.into_values());
        chosen.extend(ids.take(needed));
        chosen
    }
}

impl Config {
    fn list(&self, inventory: &Inventory) -> ListAndWatchResponse {
        let devices = inventory.present().map(|device| Device {
            id: device.id,
            health: if device.healthy { HEALTHY } else { UNHEALTHY }.to_owned(),
            topology: self.numa_node(device.index).map(|id| TopologyInfo {
                nodes: vec![NumaNode { id }],
            }),
        });
        ListAndWatchResponse {
            devices: devices.collect(),
        }
    }

    fn numa_node(&self, index: u32) -> Option<i64> {
        if self.numa_nodes == 0 || !self.placement.is_empty() {
            return self.placement.get(index as usize).copied();
        }
        let node =
            (u64::from(index) * u64::from(self.numa_nodes)).checked_div(self.count.into())?;
        node.try_into().ok()
    }

    /// The environment variable that lists a container's devices.
    fn variable(&self, ids: &[String]) -> (String, String) {
        if self.resource == "nvidia.com/gpu" || ids.iter().any(|id| id.starts_with("MIG-")) {
            // The replicas of a shared GPU are `UUID::0` and on.
            let (gpus, mut seen) = (
                ids.iter().filter_map(|id| id.split("::").next()),
                BTreeSet::new(),
            );
            let gpus = Vec::from_iter(gpus.filter(|id| seen.insert(*id)));
            return ("NVIDIA_VISIBLE_DEVICES".to_owned(), gpus.join(","));
        }
        let name = self.resource.to_ascii_uppercase();
        (
            name.replace(|c: char| !c.is_ascii_alphanumeric(), "_") + "_DEVICES",
            ids.join(","),
        )
    }
}
