//! A device plugin that does as a script says.

use std::collections::BTreeMap;

use anyhow::Result;
use fauxlet_proto::device_plugin::device_plugin_server::{DevicePlugin, DevicePluginServer};
use fauxlet_proto::device_plugin::registration_client::RegistrationClient;
use fauxlet_proto::device_plugin::*;
use fauxlet_proto::paths::{DEVICE_PLUGINS, KUBELET_SOCKET, PLUGINS};
use fauxlet_proto::registration::PluginInfo;
use fauxlet_proto::transport::{Routes, Sockets};
use futures::StreamExt;
use serde::Deserialize;
use tonic::{Request, Response, Status};

use super::fake::{Answers, Fake, Servers};
use super::registrar;

/// What a device plugin does.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct DevicePluginScript {
    /// Its resource is `example.com/NAME`.
    pub name: String,
    /// Registers this resource instead.
    resource: Option<String>,
    /// Registers with this version of the API.
    version: Option<String>,
    /// Registers through the plugin watcher, as this type of plugin.
    watcher: Option<String>,
    /// Where the kubelet is free to choose, name them `any-N`, which is masked.
    devices: Vec<String>,
    unhealthy: Vec<String>,
    /// The NUMA node of each device that has one.
    numa: BTreeMap<String, i64>,
    pre_start: bool,
    /// Offers preferred allocation, and prefers the first of these that it is offered.
    prefers: Option<Vec<String>>,
    /// The CDI devices that `Allocate` names.
    cdi: Vec<String>,
    /// The method that fails.
    fails: Option<String>,
    /// The method that does not answer while the script says so.
    hangs: Option<String>,
    /// Answers `Allocate` for no container.
    allocates_nothing: bool,
}

type Plugin = Fake<DevicePluginScript>;

/// Serves and registers. A refusal is logged, and is no error.
pub async fn start(plugin: &Plugin, sockets: &Sockets) -> Result<Servers> {
    let script = plugin.script();
    let resource = script
        .resource
        .unwrap_or(format!("example.com/{}", script.name));
    let version = script.version.unwrap_or(VERSION.to_owned());
    let socket = format!("{}.sock", script.name);
    let routes = Routes::new(DevicePluginServer::new(plugin.clone()));
    let mut servers = Servers::new(sockets);
    if let Some(kind) = script.watcher {
        let endpoint = servers.serve(&format!("{PLUGINS}/{socket}"), routes)?;
        let info = PluginInfo {
            r#type: kind,
            name: resource,
            endpoint,
            supported_versions: vec![version],
        };
        registrar::offer(&mut servers, &script.name, info, &plugin.log)?;
    } else {
        servers.serve(&format!("{DEVICE_PLUGINS}/{socket}"), routes)?;
        let request = RegisterRequest {
            version,
            endpoint: socket,
            resource_name: resource,
            options: None,
        };
        let mut kubelet = RegistrationClient::new(sockets.dial(KUBELET_SOCKET).await?);
        plugin
            .log
            .registering(match kubelet.register(request).await {
                Ok(_) => "Register accepted".to_owned(),
                Err(status) => format!(
                    "Register refused: {:?}: {}",
                    status.code(),
                    status.message()
                ),
            });
    }
    Ok(servers)
}

impl Plugin {
    /// Hangs or fails if the script says so, and otherwise returns it.
    async fn enter(&self, method: &str) -> tonic::Result<DevicePluginScript> {
        let mut scripts = self
            .scripts()
            .filter(|script| std::future::ready(script.hangs.as_deref() != Some(method)));
        let script = scripts
            .next()
            .await
            .filter(|script| script.fails.as_deref() != Some(method));
        script.ok_or_else(|| Status::internal("the device is on fire"))
    }
}

impl DevicePluginScript {
    fn device(&self, id: &String) -> Device {
        let health = if self.unhealthy.contains(id) {
            UNHEALTHY
        } else {
            HEALTHY
        };
        let topology = self.numa.get(id).map(|&id| TopologyInfo {
            nodes: vec![NumaNode { id }],
        });
        Device {
            id: id.clone(),
            health: health.to_owned(),
            topology,
        }
    }

    fn preference(
        &self,
        request: &ContainerPreferredAllocationRequest,
    ) -> ContainerPreferredAllocationResponse {
        let mut device_ids = request.must_include_device_ids.clone();
        let offered = |id: &&String| {
            request.available_device_ids.contains(id)
                && !request.must_include_device_ids.contains(id)
        };
        device_ids.extend(self.prefers.iter().flatten().filter(offered).cloned());
        device_ids.truncate(request.allocation_size.try_into().unwrap_or_default());
        ContainerPreferredAllocationResponse { device_ids }
    }
}

/// A kubelet keeps IDs in sets, so their order means nothing.
fn sorted(ids: &[String]) -> String {
    let mut ids = ids.to_vec();
    ids.sort();
    format!("[{}]", ids.join(" "))
}

#[tonic::async_trait]
impl DevicePlugin for Plugin {
    type ListAndWatchStream = Answers<ListAndWatchResponse>;

    async fn get_device_plugin_options(
        &self,
        _: Request<Empty>,
    ) -> tonic::Result<Response<DevicePluginOptions>> {
        self.log.registering("GetDevicePluginOptions");
        let script = self.enter("GetDevicePluginOptions").await?;
        Ok(Response::new(DevicePluginOptions {
            pre_start_required: script.pre_start,
            get_preferred_allocation_available: script.prefers.is_some(),
        }))
    }

    async fn list_and_watch(
        &self,
        _: Request<Empty>,
    ) -> tonic::Result<Response<Self::ListAndWatchStream>> {
        self.log.registering("ListAndWatch");
        let lists = self.scripts().map(|script| {
            let devices = script.devices.iter().map(|id| script.device(id)).collect();
            Ok(ListAndWatchResponse { devices })
        });
        Ok(Response::new(lists.boxed()))
    }

    async fn get_preferred_allocation(
        &self,
        request: Request<PreferredAllocationRequest>,
    ) -> tonic::Result<Response<PreferredAllocationResponse>> {
        let requests = request.into_inner().container_requests;
        for request in &requests {
            let (available, included) = (
                sorted(&request.available_device_ids),
                sorted(&request.must_include_device_ids),
            );
            self.log.call(format!(
                "GetPreferredAllocation {} of {available} including {included}",
                request.allocation_size
            ));
        }
        let script = self.enter("GetPreferredAllocation").await?;
        let container_responses = requests
            .iter()
            .map(|request| script.preference(request))
            .collect();
        Ok(Response::new(PreferredAllocationResponse {
            container_responses,
        }))
    }

    async fn allocate(
        &self,
        request: Request<AllocateRequest>,
    ) -> tonic::Result<Response<AllocateResponse>> {
        let requests = request.into_inner().container_requests;
        let containers: Vec<_> = requests
            .iter()
            .map(|request| sorted(&request.devices_ids))
            .collect();
        self.log.call(format!("Allocate {}", containers.join(" ")));
        let script = self.enter("Allocate").await?;
        let cdi_devices = script
            .cdi
            .into_iter()
            .map(|name| CdiDevice { name })
            .collect();
        let answer = ContainerAllocateResponse {
            cdi_devices,
            ..Default::default()
        };
        let count = if script.allocates_nothing {
            0
        } else {
            requests.len()
        };
        Ok(Response::new(AllocateResponse {
            container_responses: vec![answer; count],
        }))
    }

    async fn pre_start_container(
        &self,
        request: Request<PreStartContainerRequest>,
    ) -> tonic::Result<Response<PreStartContainerResponse>> {
        self.log.call(format!(
            "PreStartContainer {}",
            sorted(&request.get_ref().devices_ids)
        ));
        self.enter("PreStartContainer").await?;
        Ok(Response::new(PreStartContainerResponse {}))
    }
}
