//! What the plugin watcher does for each kind of plugin (`PluginHandler`).

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fauxlet_formats::PluginKind;
use fauxlet_proto::device_plugin::VERSION;
use fauxlet_proto::registration::{CSI_PLUGIN, DEVICE_PLUGIN, DRA_PLUGIN, PluginInfo};

use super::name::Name;
use super::session::Session;
use super::{csi, device_plugin, dra};

pub fn kind_of(info: &PluginInfo) -> Option<PluginKind> {
    match info.r#type.as_str() {
        DEVICE_PLUGIN => Some(PluginKind::DevicePlugin),
        DRA_PLUGIN => Some(PluginKind::DraDriver),
        CSI_PLUGIN => Some(PluginKind::CsiDriver),
        _ => None,
    }
}

/// Gives the API to speak.
pub fn validate(
    kind: PluginKind,
    session: &Session,
    whole_name: &Name,
    endpoint: &Path,
    versions: &[String],
) -> Result<&'static str, String> {
    let (name, endpoint) = (whole_name.text(), endpoint.display());
    match kind {
        PluginKind::CsiDriver => csi::validate(session, whole_name, versions).map_err(|error| {
            format!("validation failed for CSI Driver {name} at endpoint {endpoint}: {error}")
        }),
        PluginKind::DevicePlugin if !versions.iter().any(|version| version == VERSION) => Err(format!(
            "manager version, {VERSION}, is not among plugin supported versions [{}]",
            versions.join(" ")
        )),
        PluginKind::DevicePlugin => device_plugin::check_name(name)
            .map(|()| VERSION)
            .map_err(|error| format!("invalid name of device plugin socket: {error}")),
        PluginKind::DraDriver => dra::choose_api(versions).map_err(|error| {
            format!("invalid supported gRPC versions of DRA driver plugin {name} at endpoint {endpoint}: {error}")
        }),
    }
}

/// The `sockets` are that of the registration and that of the plugin's own service.
pub async fn register(
    kind: PluginKind,
    session: &Arc<Session>,
    name: Name,
    sockets: (&Path, PathBuf),
    (api, supported): (&'static str, &[String]),
) -> Result<(), String> {
    match kind {
        PluginKind::DevicePlugin => {
            device_plugin::connect(Arc::clone(session), name, sockets.1).await
        }
        PluginKind::DraDriver => dra::register(session, name, sockets, (api, supported)).await,
        PluginKind::CsiDriver => csi::register(session, name, sockets, api).await,
    }
}

pub async fn deregister(session: &Arc<Session>, name: &Name, endpoint: &Path) {
    match name.kind {
        Some(PluginKind::DevicePlugin) => device_plugin::disconnect(session, name).await,
        Some(PluginKind::DraDriver) => dra::deregister(session, name, endpoint).await,
        Some(PluginKind::CsiDriver) => csi::deregister(session, name),
        None => {}
    }
}
