//! A driver's two sockets: that of its own services, and the one through which a kubelet finds it.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use fauxlet_proto::registration::registration_server::{Registration, RegistrationServer};
use fauxlet_proto::registration::{
    InfoRequest, PluginInfo, RegistrationStatus, RegistrationStatusResponse,
};
use fauxlet_proto::transport::{self, Routes, Sockets};
use tokio::sync::Notify;
use tonic::{Request, Response, Status};

use crate::backoff::Backoff;

pub(crate) struct Registrar {
    info: PluginInfo,
    socket: PathBuf,
    /// Notified when a kubelet has registered the driver.
    pub accepted: Notify,
}

impl Registrar {
    pub fn new<'a>(
        kind: &str,
        name: &str,
        versions: impl IntoIterator<Item = &'a str>,
        sockets: &Sockets,
        [socket, endpoint]: [PathBuf; 2],
    ) -> Self {
        let info = PluginInfo {
            r#type: kind.to_owned(),
            name: name.to_owned(),
            endpoint: sockets.root().join(endpoint).to_string_lossy().into_owned(),
            supported_versions: versions.into_iter().map(Into::into).collect(),
        };
        Self {
            info,
            socket,
            accepted: Notify::new(),
        }
    }

    /// Serves until dropped. A failure to listen is logged and retried.
    pub async fn serve(self: Arc<Self>, sockets: &Sockets, routes: Routes) -> Infallible {
        // The endpoint comes first, since the kubelet dials it as soon as it sees the other.
        let listen = || -> Result<_, transport::Error> {
            Ok((
                sockets.listen(&self.info.endpoint)?,
                sockets.listen(&self.socket)?,
            ))
        };
        let mut backoff = Backoff::default();
        let (endpoint, registration) = loop {
            match listen() {
                Ok(listeners) => break listeners,
                Err(error) => tracing::warn!(driver = self.info.name, "{error}"),
            }
            backoff.pause().await;
        };
        tokio::select! {
            never = endpoint.serve(routes) => never,
            never = registration.serve(Routes::new(RegistrationServer::from_arc(self))) => never,
        }
    }
}

#[tonic::async_trait]
impl Registration for Registrar {
    async fn get_info(&self, _: Request<InfoRequest>) -> Result<Response<PluginInfo>, Status> {
        Ok(Response::new(self.info.clone()))
    }

    async fn notify_registration_status(
        &self,
        request: Request<RegistrationStatus>,
    ) -> Result<Response<RegistrationStatusResponse>, Status> {
        let (status, driver) = (request.into_inner(), &self.info.name);
        if status.plugin_registered {
            tracing::debug!(driver, "registered with the kubelet");
            self.accepted.notify_one();
        } else {
            tracing::warn!(driver, "the kubelet refused the driver: {}", status.error);
        }
        Ok(Response::new(RegistrationStatusResponse {}))
    }
}
