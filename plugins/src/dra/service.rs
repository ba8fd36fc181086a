//! The driver's answers to the kubelet.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use fauxlet_proto::dra::health::dra_resource_health_server::DraResourceHealth;
use fauxlet_proto::dra::health::{
    self, DeviceHealth, DeviceIdentifier, HealthStatus, NodeWatchResourcesRequest,
    NodeWatchResourcesResponse,
};
use fauxlet_proto::dra::v1::{
    self, NodePrepareResourcesRequest, NodePrepareResourcesResponse, NodeUnprepareResourcesRequest,
    NodeUnprepareResourcesResponse,
};
use fauxlet_proto::dra::v1beta1;
use fauxlet_proto::registration::registration_server::Registration;
use fauxlet_proto::registration::{
    DRA_PLUGIN, InfoRequest, PluginInfo, RegistrationStatus, RegistrationStatusResponse,
};
use futures::stream::{self, BoxStream, StreamExt};
use tokio::sync::Notify;
use tonic::{Request, Response, Status};

use super::claims::Claims;
use super::{DraDriver, Version};
use crate::devices::Inventory;

/// One run of the driver.
pub(super) struct Service {
    pub driver: DraDriver,
    pub claims: Claims,
    /// The whole path of the DRA socket.
    pub endpoint: PathBuf,
    /// Notified when a kubelet has registered the driver.
    pub accepted: Notify,
}

#[tonic::async_trait]
impl Registration for Service {
    async fn get_info(&self, _: Request<InfoRequest>) -> Result<Response<PluginInfo>, Status> {
        let config = &self.driver.config;
        let versions = config.versions.iter().map(|version| match version {
            Version::V1 => v1::VERSION,
            Version::V1beta1 => v1beta1::VERSION,
        });
        Ok(Response::new(PluginInfo {
            r#type: DRA_PLUGIN.to_owned(),
            name: config.name.clone(),
            endpoint: self.endpoint.to_string_lossy().into_owned(),
            supported_versions: versions.chain([health::VERSION]).map(Into::into).collect(),
        }))
    }

    async fn notify_registration_status(
        &self,
        request: Request<RegistrationStatus>,
    ) -> Result<Response<RegistrationStatusResponse>, Status> {
        let (status, driver) = (request.into_inner(), &self.driver.config.name);
        if status.plugin_registered {
            tracing::debug!(driver, "registered with the kubelet");
            self.accepted.notify_one();
        } else {
            tracing::warn!(driver, "the kubelet refused the driver: {}", status.error);
        }
        Ok(Response::new(RegistrationStatusResponse {}))
    }
}

/// The versions share their messages, and differ only in the trait.
macro_rules! serve_version {
    ($version:ident) => {
        #[tonic::async_trait]
        impl $version::dra_plugin_server::DraPlugin for Service {
            async fn node_prepare_resources(
                &self,
                request: Request<NodePrepareResourcesRequest>,
            ) -> Result<Response<NodePrepareResourcesResponse>, Status> {
                let claims = self.claims.prepare_all(request.into_inner().claims).await;
                Ok(Response::new(NodePrepareResourcesResponse { claims }))
            }

            async fn node_unprepare_resources(
                &self,
                request: Request<NodeUnprepareResourcesRequest>,
            ) -> Result<Response<NodeUnprepareResourcesResponse>, Status> {
                let claims = self.claims.unprepare_all(request.into_inner().claims);
                Ok(Response::new(NodeUnprepareResourcesResponse { claims }))
            }
        }
    };
}

serve_version!(v1);
serve_version!(v1beta1);

#[tonic::async_trait]
impl DraResourceHealth for Service {
    type NodeWatchResourcesStream = BoxStream<'static, Result<NodeWatchResourcesResponse, Status>>;

    async fn node_watch_resources(
        &self,
        _: Request<NodeWatchResourcesRequest>,
    ) -> Result<Response<Self::NodeWatchResourcesStream>, Status> {
        let mut inventory = self.driver.devices.subscribe();
        inventory.mark_changed();
        let state = (inventory, self.driver.config.clone());
        let reports = stream::unfold(state, |(mut inventory, config)| async move {
            let change = tokio::time::timeout(config.health_interval, inventory.changed());
            change.await.unwrap_or(Ok(())).ok()?;
            let report = report(&inventory.borrow_and_update(), &config.node);
            Some((Ok(report), (inventory, config)))
        });
        Ok(Response::new(reports.boxed()))
    }
}

fn report(inventory: &Inventory, pool: &str) -> NodeWatchResourcesResponse {
    let now = SystemTime::now().duration_since(UNIX_EPOCH);
    let now = now.map_or(0, |now| now.as_secs().cast_signed());
    let devices = inventory.present().map(|device| DeviceHealth {
        device: Some(DeviceIdentifier {
            pool_name: pool.to_owned(),
            device_name: device.id,
        }),
        health: match device.healthy {
            true => HealthStatus::Healthy.into(),
            false => HealthStatus::Unhealthy.into(),
        },
        last_updated_time: now,
        ..DeviceHealth::default()
    });
    NodeWatchResourcesResponse {
        devices: devices.collect(),
    }
}
