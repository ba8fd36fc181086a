//! The driver's answers to the kubelet.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fauxlet_proto::csi::node_server::{Node, NodeServer};
use fauxlet_proto::csi::*;
use fauxlet_proto::paths::{PLUGINS, PLUGINS_REGISTRY};
use fauxlet_proto::registration::CSI_PLUGIN;
use fauxlet_proto::transport::Sockets;
use tonic::{Request, Response, Result, Status};

use super::request::{needed, text};
use super::{Controller, Storage};
use crate::registrar::Registrar;

/// The node side of a driver.
pub struct CsiDriver {
    /// Its volumes.
    pub storage: Storage,
    /// The name of its node, which is also that node's ID.
    pub node: String,
    /// How many volumes may be attached to the node. 0 is no limit.
    pub max_volumes: u32,
    /// Where the node is.
    pub topology: BTreeMap<String, String>,
}

impl CsiDriver {
    /// The socket that the plugin watcher finds and that of the CSI services, relative to the kubelet root.
    pub fn sockets(name: &str) -> [PathBuf; 2] {
        [
            Path::new(PLUGINS_REGISTRY).join(format!("{name}-csi.sock")),
            Path::new(PLUGINS).join(name).join("csi.sock"),
        ]
    }

    /// Serves until dropped, and on the same socket a `controller` too.
    pub async fn serve(self, sockets: Sockets, controller: Option<Controller>) -> Infallible {
        let name = self.storage.name();
        let registrar = Arc::new(Registrar::new(
            CSI_PLUGIN,
            name,
            [VERSION],
            &sockets,
            Self::sockets(name),
        ));
        let routes = controller.map(Controller::routes).unwrap_or_default();
        registrar
            .serve(&sockets, routes.add_service(NodeServer::new(self)))
            .await
    }
}

#[tonic::async_trait]
impl Node for CsiDriver {
    async fn node_get_info(&self, _: Request<Empty>) -> Result<Response<NodeGetInfoResponse>> {
        Ok(Response::new(NodeGetInfoResponse {
            node_id: self.node.clone(),
            max_volumes_per_node: self.max_volumes.into(),
            accessible_topology: Some(Topology {
                segments: self.topology.clone(),
            }),
        }))
    }

    async fn node_get_capabilities(&self, _: Request<Empty>) -> Result<Response<Capabilities>> {
        let all = [NodeCan::Stage, NodeCan::Expand, NodeCan::CountWriters];
        Ok(Response::new(Capabilities::of(all.map(|it| it as i32))))
    }

    async fn node_stage_volume(
        &self,
        request: Request<NodeStageVolumeRequest>,
    ) -> Result<Response<Empty>> {
        let request = request.into_inner();
        let id = text("the volume", &request.volume_id)?;
        text("the staging path", &request.staging_target_path)?;
        let capability = needed("the capability", request.volume_capability.as_ref())?;
        // With `attachRequired: false` there is no context, and no attach to wait for.
        self.storage.stage(
            id,
            &self.node,
            capability,
            !request.publish_context.is_empty(),
        )?;
        Ok(Response::new(Empty {}))
    }

    async fn node_unstage_volume(
        &self,
        request: Request<NodeUnstageVolumeRequest>,
    ) -> Result<Response<Empty>> {
        let request = request.into_inner();
        text("the staging path", &request.staging_target_path)?;
        self.storage
            .unstage(text("the volume", &request.volume_id)?, &self.node)?;
        Ok(Response::new(Empty {}))
    }

    async fn node_publish_volume(
        &self,
        request: Request<NodePublishVolumeRequest>,
    ) -> Result<Response<Empty>> {
        let request = request.into_inner();
        let (id, path) = (
            text("the volume", &request.volume_id)?,
            text("the target path", &request.target_path)?,
        );
        let capability = needed("the capability", request.volume_capability.as_ref())?;
        let is_inline = request.staging_target_path.is_empty();
        if !is_inline {
            self.storage.publish(id, &self.node, path, capability)?;
        }
        // A node without files has made no folder for this one, and needs none.
        let _unmade = fs::create_dir(path);
        Ok(Response::new(Empty {}))
    }

    async fn node_unpublish_volume(
        &self,
        request: Request<NodeUnpublishVolumeRequest>,
    ) -> Result<Response<Empty>> {
        let request = request.into_inner();
        let (id, path) = (
            text("the volume", &request.volume_id)?,
            text("the target path", &request.target_path)?,
        );
        self.storage.unpublish(id, &self.node, path);
        let _absent = fs::remove_dir(path);
        Ok(Response::new(Empty {}))
    }

    async fn node_expand_volume(
        &self,
        request: Request<NodeExpandVolumeRequest>,
    ) -> Result<Response<NodeExpandVolumeResponse>> {
        let request = request.into_inner();
        let id = text("the volume", &request.volume_id)?;
        text("the volume's path", &request.volume_path)?;
        if !self.storage.is_staged(id, &self.node) {
            return Err(Status::not_found(format!(
                "{id} is not mounted on {}",
                self.node
            )));
        }
        let capacity_bytes = request.capacity_range.unwrap_or_default().required_bytes;
        Ok(Response::new(NodeExpandVolumeResponse { capacity_bytes }))
    }
}
