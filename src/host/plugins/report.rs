//! What the API shows of a node's plugins.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::PluginKind;
use serde::Serialize;
use utoipa::ToSchema;

use super::call_log::CallReport;
use super::command;
use super::context::Context;
use super::endpoint::Endpoint;
use super::managed::Managed;

/// The plugins of a node, and its gRPC calls.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginsReport {
    pub plugins: Vec<PluginReport>,
    /// The latest calls and those that are still open, oldest first. Reboots do not clear it.
    pub calls: Vec<CallReport>,
    /// How often each method has been called since fauxlet started.
    pub call_counts: BTreeMap<String, u64>,
}

/// One endpoint that has registered, or a plugin of the pool that has not.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginReport {
    #[serde(rename = "type")]
    #[schema(value_type = PluginKind)]
    pub kind: Option<PluginKind>,
    /// The resource or driver. A command has none until it first registers.
    pub name: Option<String>,
    pub source: PluginOrigin,
    pub registered: bool,
    pub connected: bool,
    /// The path of its socket.
    pub endpoint: Option<String>,
    /// The gRPC API that the node speaks to it, such as `v1beta1`.
    pub api_version: Option<String>,
    /// The process of a command, while it runs.
    pub pid: Option<u32>,
    /// How often fauxlet has started it again, reboots included.
    pub restarts: u32,
    /// The file that holds a command's output.
    pub log: Option<String>,
}

/// Who started a plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PluginOrigin {
    BuiltIn,
    Command,
    Outside,
}

pub(super) fn report(context: &Context, endpoints: &[Arc<Endpoint>]) -> PluginsReport {
    let owned_by = |owner: Option<usize>| {
        let all = endpoints.iter();
        all.filter(move |endpoint| endpoint.owner.as_ref().map(|run| run.plugin) == owner)
    };
    let mut plugins = Vec::new();
    for (index, plugin) in context
        .managed
        .iter()
        .enumerate()
        .filter(|(_, it)| !it.is_dormant())
    {
        let (base, before) = (unregistered(context, plugin), plugins.len());
        plugins.extend(owned_by(Some(index)).map(|e| registered(e, Some(&base))));
        if plugins.len() == before {
            plugins.push(base);
        }
    }
    plugins.extend(owned_by(None).map(|endpoint| registered(endpoint, None)));
    PluginsReport {
        plugins,
        calls: context.log.calls(),
        call_counts: context.log.counts(),
    }
}

fn unregistered(context: &Context, plugin: &Managed) -> PluginReport {
    let log = plugin
        .is_command()
        .then(|| command::file(context, plugin, "log"));
    let state = plugin.state.lock();
    PluginReport {
        kind: Some(plugin.kind),
        name: state.names.first().map(|name| name.text().to_string()),
        source: match plugin.is_command() {
            true => PluginOrigin::Command,
            false => PluginOrigin::BuiltIn,
        },
        registered: false,
        connected: false,
        endpoint: None,
        api_version: None,
        pid: state.pid,
        restarts: state.starts.saturating_sub(1),
        log: log.map(|path| path.display().to_string()),
    }
}

fn registered(endpoint: &Endpoint, owner: Option<&PluginReport>) -> PluginReport {
    PluginReport {
        kind: endpoint.name.kind,
        name: Some(endpoint.name.text().to_string()),
        source: owner.map_or(PluginOrigin::Outside, |owner| owner.source),
        registered: true,
        connected: !endpoint.is_lost(),
        endpoint: Some(endpoint.socket.display().to_string()),
        api_version: Some(endpoint.api.to_owned()),
        pid: owner.and_then(|owner| owner.pid),
        restarts: owner.map_or(0, |owner| owner.restarts),
        log: owner.and_then(|owner| owner.log.clone()),
    }
}
