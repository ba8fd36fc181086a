//! The device plugin.

mod service;

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fauxlet_proto::device_plugin::device_plugin_server::DevicePluginServer;
use fauxlet_proto::device_plugin::registration_client::RegistrationClient;
use fauxlet_proto::device_plugin::{DevicePluginOptions, RegisterRequest, VERSION};
use fauxlet_proto::paths::{DEVICE_PLUGINS, KUBELET_SOCKET};
use fauxlet_proto::transport::{self, Routes, SocketId, Sockets, Watch};

use crate::backoff::Backoff;
use crate::devices::numbered;
use crate::{Devices, digest};

/// What a device plugin offers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Config {
    /// An extended resource, as `nvidia.com/gpu`. Its last part names the devices: `gpu-0` and on.
    pub resource: String,
    /// The number of devices.
    pub count: u32,
    /// Devices are split evenly over this many NUMA nodes. With 0 they have no topology.
    pub numa_nodes: u32,
    /// Asks for PreStartContainer calls.
    pub pre_start: bool,
    /// Offers GetPreferredAllocation, which keeps a container's devices on few NUMA nodes.
    pub preferred_allocation: bool,
    /// The NUMA node of each device, in place of an even split.
    pub placement: Vec<i64>,
}

impl Config {
    fn short_name(&self) -> &str {
        self.resource.rsplit('/').next().unwrap_or_default()
    }

    fn options(&self) -> DevicePluginOptions {
        DevicePluginOptions {
            pre_start_required: self.pre_start,
            get_preferred_allocation_available: self.preferred_allocation,
        }
    }
}

/// Why an attempt to serve or register failed. All are retried.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Socket(#[from] transport::Error),
    #[error("the kubelet did not register the plugin: {}", .0.message())]
    Refused(#[from] tonic::Status),
    #[error("the kubelet was replaced")]
    Replaced,
}

/// A device plugin and its devices. Clones share the devices.
#[derive(Clone, Debug)]
pub struct DevicePlugin {
    config: Arc<Config>,
    devices: Devices,
}

impl DevicePlugin {
    /// A plugin whose devices are all healthy. It does nothing until it is served.
    pub fn new(config: Config) -> Self {
        Self {
            devices: Devices::new(numbered(config.short_name(), config.count)),
            config: Arc::new(config),
        }
    }

    /// The handle through which devices fail and recover.
    pub fn devices(&self) -> &Devices {
        &self.devices
    }

    /// The plugin's socket, relative to the kubelet root.
    pub fn socket(&self) -> PathBuf {
        Path::new(DEVICE_PLUGINS).join(self.endpoint())
    }

    /// Short, since the whole path must fit a socket address.
    fn endpoint(&self) -> String {
        let name = self.config.short_name();
        format!("{name:.12}-{}.sock", digest::hex(&self.config.resource, 4))
    }

    /// Serves until dropped. The plugin registers once `kubelet.sock` exists, and again whenever
    /// that is replaced or its own socket is wiped. Failures are logged and retried.
    pub async fn serve(self, sockets: Sockets) -> Infallible {
        let mut backoff = Backoff::default();
        loop {
            let Err(error) = self.follow_kubelets(&sockets).await;
            tracing::warn!(resource = self.config.resource, "{error}");
            backoff.pause().await;
        }
    }

    async fn follow_kubelets(&self, sockets: &Sockets) -> Result<Infallible, Error> {
        let mut watch = sockets.watch(DEVICE_PLUGINS)?;
        loop {
            match sockets.find(KUBELET_SOCKET) {
                Some(kubelet) => self.serve_kubelet(sockets, &mut watch, kubelet).await?,
                None => drop(watch.next().await),
            }
        }
    }

    /// Serves one kubelet, until its socket or the plugin's is gone.
    async fn serve_kubelet(
        &self,
        sockets: &Sockets,
        watch: &mut Watch,
        kubelet: SocketId,
    ) -> Result<(), Error> {
        let socket = self.socket();
        let listener = sockets.listen(&socket)?;
        let own = listener.id();
        let wiped = async {
            while sockets.find(KUBELET_SOCKET) == Some(kubelet) {
                match sockets.find(&socket) {
                    Some(found) if found == own => {}
                    // Another instance has taken over. Taking the socket back would never end.
                    Some(_) => tracing::debug!(?socket, "another plugin serves this socket"),
                    None => break,
                }
                watch.next().await;
            }
        };
        let routes = Routes::new(DevicePluginServer::new(self.clone()));
        tokio::select! {
            biased;
            () = wiped => Ok(()),
            never = listener.serve(routes) => match never {},
            never = self.keep_registering(sockets, kubelet) => match never {},
        }
    }

    async fn keep_registering(&self, sockets: &Sockets, kubelet: SocketId) -> Infallible {
        let resource = &self.config.resource;
        let mut backoff = Backoff::default();
        loop {
            // No deadline: a slow kubelet carries on with a call that its plugin has given up,
            // so a retry would register twice. A new kubelet ends the wait.
            match Box::pin(self.register(sockets, kubelet)).await {
                Ok(()) => break,
                // A stopped kubelet leaves its socket behind, which is no fault of the plugin.
                Err(error @ (Error::Socket(_) | Error::Replaced)) => {
                    tracing::debug!(resource, "{error}");
                }
                Err(error) => tracing::warn!(resource, "{error}"),
            }
            backoff.pause().await;
        }
        tracing::debug!(resource, "registered with the kubelet");
        std::future::pending().await
    }

    async fn register(&self, sockets: &Sockets, kubelet: SocketId) -> Result<(), Error> {
        let connection = sockets.dial(KUBELET_SOCKET).await?;
        // A kubelet that is registered with twice drops the second when the first one's stream ends.
        if sockets.find(KUBELET_SOCKET) != Some(kubelet) {
            return Err(Error::Replaced);
        }
        let request = RegisterRequest {
            version: VERSION.to_owned(),
            endpoint: self.endpoint(),
            resource_name: self.config.resource.clone(),
            options: Some(self.config.options()),
        };
        RegistrationClient::new(connection)
            .register(request)
            .await?;
        Ok(())
    }
}
