//! A plugin of either kind whose every answer is set by the test.

use std::convert::Infallible;
use std::future::pending;
use std::sync::Arc;

use fauxlet_proto::device_plugin::device_plugin_server::{DevicePlugin, DevicePluginServer};
use fauxlet_proto::device_plugin::registration_client::RegistrationClient;
use fauxlet_proto::device_plugin::{self as dp, Empty};
use fauxlet_proto::dra::health::dra_resource_health_server::{
    DraResourceHealth, DraResourceHealthServer,
};
use fauxlet_proto::dra::{health, v1, v1beta1};
use fauxlet_proto::registration::registration_server::{Registration, RegistrationServer};
use fauxlet_proto::registration::{self as reg, PluginInfo};
use fauxlet_proto::transport::{Routes, Sockets};
use futures::stream::{BoxStream, StreamExt};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Request, Response, Status};

use super::{DRIVER, RESOURCE, until};

type Answer<T> = Result<Response<T>, Status>;
type Stream<T> = BoxStream<'static, Result<T, Status>>;

/// Dropping it is a crash.
pub type Serving = AbortOnDropHandle<Infallible>;

#[derive(Clone)]
pub struct Fake {
    /// Shows in its answers.
    pub label: &'static str,
    pub info: PluginInfo,
    pub has_health: bool,
    /// IDs, with `!` after an unhealthy one.
    pub devices: watch::Sender<String>,
    statuses: Arc<Mutex<Vec<reg::RegistrationStatus>>>,
}

impl Fake {
    /// As far as the plugin watcher goes, it is a DRA driver with one socket.
    pub fn new(label: &'static str) -> Self {
        Self {
            label,
            info: PluginInfo {
                r#type: reg::DRA_PLUGIN.into(),
                name: DRIVER.into(),
                endpoint: String::new(),
                supported_versions: vec![v1::VERSION.into()],
            },
            has_health: false,
            devices: watch::Sender::new("a b".into()),
            statuses: Arc::default(),
        }
    }

    pub fn serve(&self, sockets: &Sockets, path: &str) -> Serving {
        let mut routes = Routes::new(DevicePluginServer::new(self.clone()))
            .add_service(RegistrationServer::new(self.clone()))
            .add_service(v1::dra_plugin_server::DraPluginServer::new(self.clone()))
            .add_service(v1beta1::dra_plugin_server::DraPluginServer::new(
                self.clone(),
            ));
        if self.has_health {
            routes = routes.add_service(DraResourceHealthServer::new(self.clone()));
        }
        AbortOnDropHandle::new(tokio::spawn(sockets.listen(path).unwrap().serve(routes)))
    }

    /// Serves as a device plugin, and registers once.
    pub async fn serve_and_register(&self, sockets: &Sockets) -> Serving {
        let endpoint = format!("{}.sock", self.label);
        let serving = self.serve(sockets, &format!("device-plugins/{endpoint}"));
        let registered = register(sockets, dp::VERSION, RESOURCE, &endpoint);
        registered.await.unwrap();
        serving
    }

    /// The error of the nth registration status, which is empty for success.
    pub async fn status(&self, n: usize) -> String {
        until(|| self.statuses.lock().len() > n).await;
        let status = self.statuses.lock()[n].clone();
        assert_eq!(status.plugin_registered, status.error.is_empty());
        status.error
    }

    fn lists<T: 'static>(&self, make: fn(Vec<(String, bool)>) -> T) -> Answer<Stream<T>> {
        let lists = WatchStream::new(self.devices.subscribe()).map(move |text| {
            let device = |word: &str| (word.replace('!', ""), !word.ends_with('!'));
            Ok(make(text.split(' ').map(device).collect()))
        });
        Ok(Response::new(lists.boxed()))
    }
}

pub async fn register(
    sockets: &Sockets,
    version: &str,
    resource: &str,
    endpoint: &str,
) -> Result<(), String> {
    let connection = sockets.dial("device-plugins/kubelet.sock").await.unwrap();
    let request = dp::RegisterRequest {
        version: version.into(),
        endpoint: endpoint.into(),
        resource_name: resource.into(),
        options: None,
    };
    let result = RegistrationClient::new(connection).register(request).await;
    result.map(drop).map_err(|status| status.message().into())
}

#[tonic::async_trait]
impl Registration for Fake {
    async fn get_info(&self, _: Request<reg::InfoRequest>) -> Answer<PluginInfo> {
        Ok(Response::new(self.info.clone()))
    }

    async fn notify_registration_status(
        &self,
        status: Request<reg::RegistrationStatus>,
    ) -> Answer<reg::RegistrationStatusResponse> {
        self.statuses.lock().push(status.into_inner());
        Ok(Response::new(Default::default()))
    }
}

#[tonic::async_trait]
impl DevicePlugin for Fake {
    type ListAndWatchStream = Stream<dp::ListAndWatchResponse>;

    async fn get_device_plugin_options(
        &self,
        _: Request<Empty>,
    ) -> Answer<dp::DevicePluginOptions> {
        Ok(Response::new(dp::DevicePluginOptions {
            pre_start_required: true,
            get_preferred_allocation_available: false,
        }))
    }

    async fn list_and_watch(&self, _: Request<Empty>) -> Answer<Self::ListAndWatchStream> {
        self.lists(|list| {
            let device = |(id, healthy)| dp::Device {
                id,
                health: if healthy { dp::HEALTHY } else { "healthy" }.into(),
                topology: None,
            };
            let devices = list.into_iter().map(device).collect();
            dp::ListAndWatchResponse { devices }
        })
    }

    async fn get_preferred_allocation(
        &self,
        _: Request<dp::PreferredAllocationRequest>,
    ) -> Answer<dp::PreferredAllocationResponse> {
        Ok(Response::new(Default::default()))
    }

    /// The device's ID says what to do.
    async fn allocate(&self, call: Request<dp::AllocateRequest>) -> Answer<dp::AllocateResponse> {
        let value = match call.get_ref().container_requests[0].devices_ids[0].as_str() {
            "fail" => return Err(Status::not_found("no luck")),
            "hang" => pending().await,
            "huge" => "x".repeat(5 << 20),
            _ => self.label.into(),
        };
        let container_responses = vec![dp::ContainerAllocateResponse {
            envs: [("BY".into(), value)].into(),
            ..Default::default()
        }];
        Ok(Response::new(dp::AllocateResponse {
            container_responses,
        }))
    }

    async fn pre_start_container(
        &self,
        _: Request<dp::PreStartContainerRequest>,
    ) -> Answer<dp::PreStartContainerResponse> {
        Ok(Response::new(Default::default()))
    }
}

/// A prepared device is named `LABEL/VERSION`.
macro_rules! serve_dra {
    ($version:ident) => {
        #[tonic::async_trait]
        impl $version::dra_plugin_server::DraPlugin for Fake {
            async fn node_prepare_resources(
                &self,
                call: Request<v1::NodePrepareResourcesRequest>,
            ) -> Answer<v1::NodePrepareResourcesResponse> {
                assert!(call.metadata().contains_key("grpc-timeout"));
                let prepared = v1::NodePrepareResourceResponse {
                    devices: vec![v1::Device {
                        device_name: format!("{}/{}", self.label, stringify!($version)),
                        ..Default::default()
                    }],
                    error: String::new(),
                };
                let claims = [(call.get_ref().claims[0].uid.clone(), prepared)].into();
                Ok(Response::new(v1::NodePrepareResourcesResponse { claims }))
            }

            async fn node_unprepare_resources(
                &self,
                call: Request<v1::NodeUnprepareResourcesRequest>,
            ) -> Answer<v1::NodeUnprepareResourcesResponse> {
                let error = "busy".into();
                let result = v1::NodeUnprepareResourceResponse { error };
                let claims = [(call.get_ref().claims[0].uid.clone(), result)].into();
                Ok(Response::new(v1::NodeUnprepareResourcesResponse { claims }))
            }
        }
    };
}

serve_dra!(v1);
serve_dra!(v1beta1);

#[tonic::async_trait]
impl DraResourceHealth for Fake {
    type NodeWatchResourcesStream = Stream<health::NodeWatchResourcesResponse>;

    async fn node_watch_resources(
        &self,
        _: Request<health::NodeWatchResourcesRequest>,
    ) -> Answer<Self::NodeWatchResourcesStream> {
        self.lists(|list| {
            let device = |(device_name, healthy)| health::DeviceHealth {
                device: Some(health::DeviceIdentifier {
                    pool_name: "pool".into(),
                    device_name,
                }),
                health: if healthy { 1 } else { 2 },
                ..Default::default()
            };
            let devices = list.into_iter().map(device).collect();
            health::NodeWatchResourcesResponse { devices }
        })
    }
}
