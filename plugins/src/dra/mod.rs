//! The DRA driver.

mod api;
mod catalog;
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
use fauxlet_proto::dra::{health, health_v1, v1, v1beta1};
use fauxlet_proto::paths::{PLUGINS, PLUGINS_REGISTRY};
use fauxlet_proto::registration::DRA_PLUGIN;
use fauxlet_proto::transport::{Routes, Sockets};
use tokio::sync::watch;

pub use api::{Api, ApiError, DIGEST_ANNOTATION, Slice, View};
pub use catalog::{Alike, Attribute, Catalog, Class};
pub use tonic::async_trait;

use crate::Devices;
use crate::registrar::Registrar;
use claims::Claims;
use service::Service;

/// What a DRA driver offers on one node.
#[derive(Clone, Debug)]
pub struct Config {
    /// The name of the driver, as `gpu.example.com`.
    pub name: String,
    /// The name of the node and of its pool of devices.
    pub node: String,
    /// Its devices.
    pub catalog: Arc<dyn Catalog>,
    /// The DeviceClasses that it makes.
    pub classes: Vec<Class>,
    /// The API server's minor version, which decides the form of its objects.
    pub server_minor: u32,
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
    /// A driver with one class of its own name, that serves every version and rewrites specs.
    pub fn new(
        name: &str,
        node: &str,
        catalog: impl Catalog + 'static,
        cdi_dir: impl Into<PathBuf>,
    ) -> Self {
        Self {
            name: name.to_owned(),
            node: node.to_owned(),
            catalog: Arc::new(catalog),
            classes: vec![Class {
                name: name.to_owned(),
                selector: format!("device.driver == {name:?}"),
                extended_resource: None,
            }],
            server_minor: 34,
            labels: BTreeMap::new(),
            cdi_dir: cdi_dir.into(),
            rewrite_cdi: true,
            versions: vec![Version::V1, Version::V1beta1],
            health_interval: Duration::from_secs(25),
        }
    }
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
            devices: Devices::new(config.catalog.names()),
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

    /// Whether these are the slices that it wants now, which [`Self::published`] tells only later.
    pub fn is_shown_by(&self, view: &View) -> bool {
        let digest = objects::digest(
            &self.config,
            &view.node_uid,
            &self.devices.subscribe().borrow(),
        );
        !view.slices.is_empty() && view.slices.iter().all(|slice| slice.digest == digest)
    }

    /// The ResourceSlices that it would publish, for a Node of no UID.
    pub fn slices(&self) -> Vec<serde_json::Value> {
        let pool = objects::Pool::new(&self.config, "", &self.devices.subscribe().borrow());
        let names = pool.slice_names().into_iter().enumerate();
        names
            .map(|(index, name)| pool.slice(index, &name, 1))
            .collect()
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
            driver: self.clone(),
        });
        let versions = self.config.versions.iter().map(|version| match version {
            Version::V1 => v1::VERSION,
            Version::V1beta1 => v1beta1::VERSION,
        });
        let (versions, own) = (
            versions.chain([health_v1::VERSION, health::VERSION]),
            [self.registration_socket(), self.socket()],
        );
        let registrar = Arc::new(Registrar::new(
            DRA_PLUGIN,
            &self.config.name,
            versions,
            &sockets,
            own,
        ));
        let publish = async {
            registrar.accepted.notified().await;
            publish::run(&self, &*api).await
        };
        tokio::select! {
            never = registrar.clone().serve(&sockets, self.routes(&service)) => never,
            never = publish => never,
        }
    }

    fn routes(&self, service: &Arc<Service>) -> Routes {
        let health = health_v1::dra_resource_health_server::DraResourceHealthServer::from_arc(
            service.clone(),
        );
        let mut routes =
            Routes::new(DraResourceHealthServer::from_arc(service.clone())).add_service(health);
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
