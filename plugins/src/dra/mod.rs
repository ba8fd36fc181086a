//! The DRA driver.

mod api;
mod claims;
mod objects;
mod publish;
mod service;

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_proto::dra::health::dra_resource_health_server::DraResourceHealthServer;
use fauxlet_proto::dra::{v1, v1beta1};
use fauxlet_proto::paths::{PLUGINS, PLUGINS_REGISTRY};
use fauxlet_proto::registration::registration_server::RegistrationServer;
use fauxlet_proto::transport::{self, Listener, Routes, Sockets};
use tokio::sync::{Notify, watch};

pub use api::{Api, ApiError, DIGEST_ANNOTATION, Slice, View};
pub use tonic::async_trait;

use crate::Devices;
use crate::backoff::Backoff;
use claims::Claims;
use service::Service;

/// What a DRA driver offers on one node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Config {
    /// The name of the driver and of its DeviceClass, as `gpu.example.com`.
    pub name: String,
    /// The name of the node and of its pool of devices.
    pub node: String,
    /// The number of devices, which are named `gpu-0` and on.
    pub count: u32,
    /// The attributes of every device. `index` and `uuid` are added.
    pub attributes: BTreeMap<String, Attribute>,
    /// The capacity of every device, as Kubernetes quantities.
    pub capacity: BTreeMap<String, String>,
    /// The extended resource that the DeviceClass backs.
    pub extended_resource: Option<String>,
    /// Labels for the ResourceSlices and the DeviceClass.
    pub labels: BTreeMap<String, String>,
    /// Where CDI specs are written.
    pub cdi_dir: PathBuf,
    /// Whether a repeated prepare writes the claim's CDI spec again.
    pub rewrite_cdi: bool,
    /// The versions of the DRA API to serve. A kubelet takes the first that it knows.
    pub versions: Vec<Version>,
    /// How often health is reported when nothing changes. A kubelet believes a report for 30 s.
    pub health_interval: Duration,
}

impl Config {
    /// A driver with no further attributes or labels that serves every version and rewrites specs.
    pub fn new(name: &str, node: &str, count: u32, cdi_dir: impl Into<PathBuf>) -> Self {
        Self {
            name: name.to_owned(),
            node: node.to_owned(),
            count,
            attributes: BTreeMap::new(),
            capacity: BTreeMap::new(),
            extended_resource: None,
            labels: BTreeMap::new(),
            cdi_dir: cdi_dir.into(),
            rewrite_cdi: true,
            versions: vec![Version::V1, Version::V1beta1],
            health_interval: Duration::from_secs(25),
        }
    }
}

/// The value of a device's attribute.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Attribute {
    /// A truth value.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Text.
    String(String),
    /// A semantic version.
    Version(String),
}

/// A version of the kubelet's DRA API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Version {
    /// For kubelets from 1.34 on.
    V1,
    /// For kubelets from 1.32 on.
    V1beta1,
}

/// A DRA driver and its devices. Clones share the devices.
#[derive(Clone, Debug)]
pub struct DraDriver {
    config: Arc<Config>,
    devices: Devices,
    published: watch::Sender<bool>,
}

impl DraDriver {
    /// A driver whose devices are all healthy. It does nothing until it is served.
    pub fn new(config: Config) -> Self {
        Self {
            devices: Devices::new("gpu", config.count),
            config: Arc::new(config),
            published: watch::Sender::new(false),
        }
    }

    /// The handle through which devices fail and recover.
    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    /// Follows whether the driver is serving, its DeviceClass exists, and the [`View`] shows
    /// exactly the devices that it has.
    pub fn published(&self) -> watch::Receiver<bool> {
        self.published.subscribe()
    }

    /// The socket that the kubelet's plugin watcher finds, relative to the kubelet root.
    pub fn registration_socket(&self) -> PathBuf {
        Path::new(PLUGINS_REGISTRY).join(format!("{}-reg.sock", self.config.name))
    }

    /// The socket of the DRA and health APIs, relative to the kubelet root.
    pub fn socket(&self) -> PathBuf {
        self.folder().join("dra.sock")
    }

    fn folder(&self) -> PathBuf {
        Path::new(PLUGINS).join(&self.config.name)
    }

    /// Serves until dropped. Failures are logged and retried.
    ///
    /// Devices are published once a kubelet has accepted the driver, so that no pod is scheduled
    /// to them before. CDI specs and the checkpoint are files, whatever the kind of `sockets`.
    pub async fn serve(self, sockets: Sockets, api: Arc<dyn Api>) -> Infallible {
        let service = Arc::new(Service {
            claims: Claims::new(&self, sockets.root(), api.clone()),
            endpoint: sockets.root().join(self.socket()),
            accepted: Notify::new(),
            driver: self.clone(),
        });
        let (endpoint, registration) = self.keep_listening(&sockets).await;
        let registrar = Routes::new(RegistrationServer::from_arc(service.clone()));
        let publish = async {
            service.accepted.notified().await;
            publish::run(&self, &*api).await
        };
        tokio::select! {
            never = endpoint.serve(self.routes(&service)) => never,
            never = registration.serve(registrar) => never,
            never = publish => never,
        }
    }

    async fn keep_listening(&self, sockets: &Sockets) -> (Listener, Listener) {
        // The endpoint comes first, since the kubelet dials it as soon as it sees the other.
        let listen = || -> Result<_, transport::Error> {
            let endpoint = sockets.listen(self.socket())?;
            Ok((endpoint, sockets.listen(self.registration_socket())?))
        };
        let mut backoff = Backoff::default();
        loop {
            match listen() {
                Ok(listeners) => return listeners,
                Err(error) => tracing::warn!(driver = self.config.name, "{error}"),
            }
            backoff.pause().await;
        }
    }

    fn routes(&self, service: &Arc<Service>) -> Routes {
        let mut routes = Routes::new(DraResourceHealthServer::from_arc(service.clone()));
        if self.config.versions.contains(&Version::V1) {
            let server = v1::dra_plugin_server::DraPluginServer::from_arc(service.clone());
            routes = routes.add_service(server);
        }
        if self.config.versions.contains(&Version::V1beta1) {
            let server = v1beta1::dra_plugin_server::DraPluginServer::from_arc(service.clone());
            routes = routes.add_service(server);
        }
        routes
    }
}
