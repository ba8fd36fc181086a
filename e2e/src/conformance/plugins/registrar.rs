//! The socket through which the plugin watcher finds a plugin.

use std::sync::Arc;

use anyhow::Result;
use fauxlet_proto::paths::PLUGINS_REGISTRY;
use fauxlet_proto::registration::registration_server::{Registration, RegistrationServer};
use fauxlet_proto::registration::{
    InfoRequest, PluginInfo, RegistrationStatus, RegistrationStatusResponse,
};
use fauxlet_proto::transport::Routes;
use tonic::{Request, Response};

use super::fake::{Log, Servers};

struct Registrar {
    info: PluginInfo,
    log: Arc<Log>,
}

/// Offers a plugin to the watcher.
pub fn offer(servers: &mut Servers, name: &str, info: PluginInfo, log: &Arc<Log>) -> Result<()> {
    let routes = Routes::new(RegistrationServer::new(Registrar {
        info,
        log: Arc::clone(log),
    }));
    servers.serve(&format!("{PLUGINS_REGISTRY}/{name}.sock"), routes)?;
    Ok(())
}

#[tonic::async_trait]
impl Registration for Registrar {
    async fn get_info(&self, _: Request<InfoRequest>) -> tonic::Result<Response<PluginInfo>> {
        self.log.registering("GetInfo");
        Ok(Response::new(self.info.clone()))
    }

    async fn notify_registration_status(
        &self,
        request: Request<RegistrationStatus>,
    ) -> tonic::Result<Response<RegistrationStatusResponse>> {
        let RegistrationStatus {
            plugin_registered,
            error,
        } = request.into_inner();
        let line = format!("NotifyRegistrationStatus {plugin_registered} {error}");
        self.log.registering(line.trim_end());
        Ok(Response::new(RegistrationStatusResponse {}))
    }
}
