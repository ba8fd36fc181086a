//! The driver's answers to a provisioner, an attacher and a resizer.

use fauxlet_proto::csi::controller_server::ControllerServer;
use fauxlet_proto::csi::identity_server::{Identity, IdentityServer};
use fauxlet_proto::csi::*;
use fauxlet_proto::transport::Routes;
use tonic::{Request, Response, Result, Status};

use super::Storage;
use super::request::{needed, text};

/// The size of a volume for which none is asked.
const DEFAULT_BYTES: i64 = 1 << 30;

/// The controller side of a driver.
#[derive(Clone)]
pub struct Controller {
    /// Its volumes.
    pub storage: Storage,
    /// The one node that there is. Without it, any ID names a node.
    pub only_node: Option<String>,
}

impl Controller {
    /// Its services.
    pub fn routes(self) -> Routes {
        Routes::new(IdentityServer::new(self.clone())).add_service(ControllerServer::new(self))
    }
}

#[tonic::async_trait]
impl Identity for Controller {
    async fn get_plugin_info(&self, _: Request<Empty>) -> Result<Response<GetPluginInfoResponse>> {
        Ok(Response::new(GetPluginInfoResponse {
            name: self.storage.name().to_owned(),
            vendor_version: env!("CARGO_PKG_VERSION").to_owned(),
        }))
    }

    async fn get_plugin_capabilities(
        &self,
        _: Request<Empty>,
    ) -> Result<Response<GetPluginCapabilitiesResponse>> {
        let [controller, topology, online] = [1, 2, 1].map(|r#type| Some(Kind { r#type }));
        let capabilities = [(controller, None), (topology, None), (None, online)].map(
            |(service, volume_expansion)| PluginCapability {
                service,
                volume_expansion,
            },
        );
        Ok(Response::new(GetPluginCapabilitiesResponse {
            capabilities: capabilities.into(),
        }))
    }

    async fn probe(&self, _: Request<Empty>) -> Result<Response<Empty>> {
        Ok(Response::new(Empty {}))
    }
}

#[tonic::async_trait]
impl controller_server::Controller for Controller {
    async fn controller_get_capabilities(
        &self,
        _: Request<Empty>,
    ) -> Result<Response<Capabilities>> {
        let (creates, attaches, expands, counts_writers) = (1, 2, 9, 13);
        Ok(Response::new(Capabilities::of([
            creates,
            attaches,
            expands,
            counts_writers,
        ])))
    }

    async fn create_volume(
        &self,
        request: Request<CreateVolumeRequest>,
    ) -> Result<Response<CreateVolumeResponse>> {
        let request = request.into_inner();
        let name = text("the name", &request.name)?;
        needed("a capability", request.volume_capabilities.first())?;
        let CapacityRange {
            required_bytes,
            limit_bytes,
        } = request.capacity_range.unwrap_or_default();
        let places = request.accessibility_requirements.unwrap_or_default();
        let volume = self.storage.create(Volume {
            volume_id: name.to_owned(),
            capacity_bytes: [required_bytes, limit_bytes]
                .into_iter()
                .find(|it| *it > 0)
                .unwrap_or(DEFAULT_BYTES),
            accessible_topology: places
                .preferred
                .into_iter()
                .chain(places.requisite)
                .take(1)
                .collect(),
        });
        if volume.capacity_bytes < required_bytes
            || (1..volume.capacity_bytes).contains(&limit_bytes)
        {
            return Err(Status::already_exists(format!("{name} has another size")));
        }
        Ok(Response::new(CreateVolumeResponse {
            volume: Some(volume),
        }))
    }

    async fn delete_volume(
        &self,
        request: Request<DeleteVolumeRequest>,
    ) -> Result<Response<Empty>> {
        self.storage
            .delete(text("the volume", &request.get_ref().volume_id)?)?;
        Ok(Response::new(Empty {}))
    }

    async fn controller_publish_volume(
        &self,
        request: Request<ControllerPublishVolumeRequest>,
    ) -> Result<Response<ControllerPublishVolumeResponse>> {
        let request = request.into_inner();
        let (id, node) = (
            text("the volume", &request.volume_id)?,
            text("the node", &request.node_id)?,
        );
        let capability = needed("the capability", request.volume_capability.as_ref())?;
        if self.only_node.as_ref().is_some_and(|only| only != node) {
            return Err(Status::not_found(format!("there is no node {node}")));
        }
        self.storage.attach(id, node, capability)?;
        let publish_context = [("devicePath".to_owned(), format!("/dev/disk/by-id/{id}"))].into();
        Ok(Response::new(ControllerPublishVolumeResponse {
            publish_context,
        }))
    }

    async fn controller_unpublish_volume(
        &self,
        request: Request<ControllerUnpublishVolumeRequest>,
    ) -> Result<Response<Empty>> {
        let request = request.into_inner();
        self.storage
            .detach(text("the volume", &request.volume_id)?, &request.node_id);
        Ok(Response::new(Empty {}))
    }

    async fn controller_expand_volume(
        &self,
        request: Request<ControllerExpandVolumeRequest>,
    ) -> Result<Response<ControllerExpandVolumeResponse>> {
        let request = request.into_inner();
        let id = text("the volume", &request.volume_id)?;
        let capacity_bytes = needed("the size", request.capacity_range)?.required_bytes;
        self.storage.find(id)?;
        Ok(Response::new(ControllerExpandVolumeResponse {
            capacity_bytes,
            node_expansion_required: true,
        }))
    }

    async fn validate_volume_capabilities(
        &self,
        request: Request<ValidateVolumeCapabilitiesRequest>,
    ) -> Result<Response<ValidateVolumeCapabilitiesResponse>> {
        let ValidateVolumeCapabilitiesRequest {
            volume_id,
            volume_capabilities,
        } = request.into_inner();
        needed("a capability", volume_capabilities.first())?;
        self.storage.find(text("the volume", &volume_id)?)?;
        let confirmed = Some(Confirmed {
            volume_capabilities,
        });
        Ok(Response::new(ValidateVolumeCapabilitiesResponse {
            confirmed,
        }))
    }
}
