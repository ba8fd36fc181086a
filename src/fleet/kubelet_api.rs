//! Opens the kubelet API of a fleet's nodes.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use tokio::net::TcpListener;

use super::running::Core;
use super::{Error, Target};
use crate::kubelet_api::Server;

/// The kubelet API's port, bound before the nodes that announce it start.
pub struct Port {
    listener: TcpListener,
    address: SocketAddr,
}

impl Port {
    /// Unset if the fleet serves no kubelet API.
    pub async fn bind(target: &Target) -> Result<Option<Self>, Error> {
        let wanted = match target {
            Target::Up { .. } => Some((Ipv4Addr::LOCALHOST, 0).into()),
            Target::Existing { kubelet_api, .. } => kubelet_api.as_ref().map(|it| it.bound),
        };
        let Some(wanted) = wanted else {
            return Ok(None);
        };
        let failed = |error| {
            Error::Environment(format!("cannot serve the kubelet API on {wanted}: {error}"))
        };
        let listener = TcpListener::bind(wanted).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        Ok(Some(Self { listener, address }))
    }

    /// The host and the port that nodes announce. A control plane of the fleet's own reaches them at their own addresses.
    pub fn endpoint(&self, target: &Target) -> Option<(String, u16)> {
        let Target::Existing {
            kubelet_api: Some(api),
            ..
        } = target
        else {
            return None;
        };
        let host = api
            .host
            .clone()
            .unwrap_or_else(|| self.address.ip().to_string());
        Some((host, api.port.unwrap_or(self.address.port())))
    }
}

impl Core {
    /// Serves in the background until the fleet stops.
    pub async fn serve_kubelet_api(self: &Arc<Self>, port: Port) -> Result<(), Error> {
        let (authorities, egress) = match self.plane() {
            Some(plane) => {
                self.folder.publish_proxy(port.address)?;
                (plane.client_authority()?, plane.take_egress())
            }
            None => (self.cluster.client_authorities().await?, None),
        };
        if authorities.is_empty() {
            let message =
                "the cluster publishes no client CA, so the kubelet API takes only tokens";
            self.warn("kubelet-api", message.to_owned());
        }
        let core = Arc::downgrade(self);
        let find = move |name: &str| {
            let member = core.upgrade()?.roster.read().find(name).cloned();
            member.map(|member| member.handle.clone())
        };
        let server = Server::new(&self.cluster, &authorities, Box::new(find));
        let serving = server
            .map_err(Error::Environment)?
            .serve(port.listener, egress);
        tokio::spawn(self.stopping.clone().run_until_cancelled_owned(serving));
        Ok(())
    }
}
