//! The driver's answers to the kubelet.

use std::time::{SystemTime, UNIX_EPOCH};

use fauxlet_proto::dra::health::dra_resource_health_server::DraResourceHealth;
use fauxlet_proto::dra::health::{
    DeviceHealth, DeviceIdentifier, HealthStatus, NodeWatchResourcesRequest,
    NodeWatchResourcesResponse,
};
use fauxlet_proto::dra::v1::{
    self, NodePrepareResourcesRequest, NodePrepareResourcesResponse, NodeUnprepareResourcesRequest,
    NodeUnprepareResourcesResponse,
};
use fauxlet_proto::dra::v1beta1;
use futures::stream::{self, BoxStream, StreamExt};
use tonic::{Request, Response, Status};

use super::DraDriver;
use super::claims::Claims;
use crate::devices::Inventory;

/// One run of the driver.
pub(super) struct Service {
    pub driver: DraDriver,
    pub claims: Claims,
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

#[tonic::async_trait]
impl fauxlet_proto::dra::health_v1::dra_resource_health_server::DraResourceHealth for Service {
    type NodeWatchResourcesStream = <Self as DraResourceHealth>::NodeWatchResourcesStream;

    async fn node_watch_resources(
        &self,
        request: Request<NodeWatchResourcesRequest>,
    ) -> Result<Response<Self::NodeWatchResourcesStream>, Status> {
        DraResourceHealth::node_watch_resources(self, request).await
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
