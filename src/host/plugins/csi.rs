//! The kubelet's side of a CSI driver (`pkg/volume/csi`). Each call has a connection of its own.

use std::collections::BTreeMap;
use std::future::pending;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{PluginKind, Rpc};
use fauxlet_model::api::ApiError;
use fauxlet_model::{CsiCall, Reply};
use fauxlet_proto::csi::node_client::NodeClient;
use fauxlet_proto::csi::{Capabilities, Empty};
use fauxlet_proto::paths::DEFAULT_ROOT;
use fauxlet_proto::transport::Connection;
use tokio::time::timeout;
use tonic::{Request, Response, Status};

use super::call_log::Loggable;
use super::context::Context;
use super::endpoint::{DIAL_TIMEOUT, Endpoint, dial_once};
use super::managed::Managed;
use super::mounts::remove_empty;
use super::name::Name;
use super::session::Session;
use super::status;

const DEADLINE: Duration = Duration::from_secs(120);

pub fn validate(
    session: &Session,
    name: &Name,
    versions: &[String],
) -> Result<&'static str, String> {
    let why = match versions.iter().max() {
        None => "Plugin returned an empty list for supported versions".to_owned(),
        Some(highest) if !versions.iter().any(|it| it.trim_start_matches('v').starts_with("1.")) => format!(
            "None of the versions specified [{}] are supported. err=highest supported version reported is {highest}, must be v1.x",
            Vec::from_iter(versions.iter().map(|it| format!("{it:?}"))).join(" ")
        ),
        Some(_) if session.registry.lock().of(name).next().is_some() => {
            "Another driver with the same name is already registered with a higher supported version: \"1.0.0\"".to_owned()
        }
        Some(_) => return Ok("v1"),
    };
    Err(format!(
        "kubernetes.io/csi: ValidatePlugin for CSI driver {:?} failed. {why}",
        name.text()
    ))
}

/// `registrar` is the socket that named the driver.
pub async fn register(
    session: &Arc<Session>,
    name: Name,
    (registrar, socket): (&Path, PathBuf),
    api: &'static str,
) -> Result<(), String> {
    let context = &session.context;
    let mut endpoint = session.endpoint(name.clone(), socket, api)?;
    endpoint.find_owner(context, registrar).await;
    let endpoint = Arc::new(endpoint);
    let info = ask(
        context,
        &endpoint,
        Rpc::NodeGetInfo,
        Empty {},
        async |mut to, it| to.node_get_info(it).await,
    )
    .await?;
    if info.node_id.is_empty() {
        return Err("error adding CSI driver node info: driverNodeID must not be empty".into());
    }
    // Dropped before its end, as when the socket goes, this leaves no driver behind.
    let undo = Undo(Some((session, &name)));
    {
        let mut registry = session.registry.lock();
        registry.endpoints.push(Arc::clone(&endpoint));
        registry.csi_drivers.insert(name.clone(), info);
    }
    context.faults.wake();
    publish(session, &name).await.map_err(|error| format!("error updating Node object with CSI driver node info: error updating node: timed out waiting for the condition; caused by: {error}"))?;
    undo.disarm();
    endpoint.set_up(context);
    context.note("plugin-registered", name.to_string());
    Ok(())
}

struct Undo<'a>(Option<(&'a Arc<Session>, &'a Name)>);

impl Undo<'_> {
    fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for Undo<'_> {
    fn drop(&mut self) {
        if let Some((session, name)) = self
            .0
            .filter(|(session, _)| !session.stopped.is_cancelled())
        {
            deregister(session, name);
        }
    }
}

pub fn deregister(session: &Arc<Session>, name: &Name) {
    let mut registry = session.registry.lock();
    registry.remove(|endpoint| endpoint.name == *name);
    registry.csi_drivers.remove(name);
    session
        .context
        .note("plugin-deregistered", name.to_string());
    session.context.changed.notify_one();
    let (own, name) = (Arc::clone(session), name.clone());
    session.spawn(async move { publish(&own, &name).await });
}

/// Brings the Node and the CSINode in line with what is registered under this name when its turn comes.
async fn publish(session: &Session, name: &Name) -> Result<(), ApiError> {
    let (_turn, setup) = (session.csi_turn.lock().await, &session.context.setup);
    let info = session.registry.lock().csi_drivers.get(name).cloned();
    let own_node = || Some(setup.own_node()?.metadata.uid.clone());
    Box::pin(
        setup
            .link
            .enter_csi_driver(own_node, name.text(), info.as_ref()),
    )
    .await
}

async fn ask<Q: Loggable, R: Loggable, F>(
    context: &Context,
    endpoint: &Endpoint,
    rpc: Rpc,
    message: Q,
    send: impl FnOnce(NodeClient<Connection>, Request<Q>) -> F,
) -> Result<R, String>
where
    F: Future<Output = Result<Response<R>, Status>>,
{
    let send = async |request| {
        if endpoint.is_crashed(context) {
            return Err(status::unreachable(&endpoint.socket, "connection refused"));
        }
        let connection = dial_once(context, &endpoint.socket).await?;
        tokio::select! {
            answer = send(NodeClient::new(connection), request) => answer,
            () = context.faults.until(|_| endpoint.is_crashed(context)) => Err(status::connection_lost()),
        }
    };
    let answer = context.invoke(
        (&endpoint.name, rpc),
        message,
        Some(DEADLINE),
        pending(),
        send,
    );
    answer.await.map_err(|error| status::text(&error))
}

/// The driver's endpoint. One of the pool's that is about to register is waited for.
async fn find(session: &Session, name: &Name) -> Option<Arc<Endpoint>> {
    let context = &session.context;
    let find = || session.registry.lock().of(name).next().cloned();
    let is_coming = |plugin: &Managed| {
        plugin.is_coming(name) && !context.faults.obstructs(std::slice::from_ref(name))
    };
    let settled = context
        .faults
        .until(|_| find().is_some() || !context.managed.iter().any(is_coming));
    let _late = timeout(DIAL_TIMEOUT, settled).await;
    find()
}

/// Takes the values out, so that no log has them.
fn strip(secrets: &mut BTreeMap<String, String>) -> BTreeMap<String, String> {
    let stripped = secrets
        .keys()
        .map(|key| (key.clone(), "***stripped***".to_owned()));
    let stripped = stripped.collect();
    std::mem::replace(secrets, stripped)
}

pub async fn call(session: &Session, driver: &str, call: CsiCall) -> Result<Reply, String> {
    let context = &*session.context;
    let Some(endpoint) = find(session, &Name::new(PluginKind::CsiDriver, driver)).await else {
        return Ok(Reply::Csi(None));
    };
    let owner = endpoint
        .owner
        .as_ref()
        .map(|run| &context.managed[run.plugin]);
    let root = match owner.is_some_and(Managed::has_mount_namespace) {
        true => Path::new(DEFAULT_ROOT),
        false => &context.setup.root,
    };
    let place = |path: &mut String| {
        if !path.is_empty() {
            *path = root.join(&path).to_string_lossy().into_owned();
        }
    };
    let make_folder = |folder: &Path| match context.setup.in_memory {
        true => Ok(()),
        false => std::fs::create_dir_all(context.path(folder))
            .map_err(|error| format!("cannot create {}: {error}", folder.display())),
    };
    /// Makes the call with whole paths, and with its secrets only on the wire.
    macro_rules! send {
        ($rpc:ident, $method:ident, $request:ident, [$($path:ident),*] $(, $secrets:ident)?) => {{
            $(place(&mut $request.$path);)*
            $(let $secrets = strip(&mut $request.$secrets);)?
            let logged = $request.clone();
            $($request.$secrets = $secrets;)?
            let send = async |mut to: NodeClient<Connection>, request: Request<_>| {
                to.$method(request.map(|_| $request)).await
            };
            ask(context, &endpoint, Rpc::$rpc, logged, send).await?;
        }};
    }
    match call {
        CsiCall::Capabilities => {
            let can = ask(
                context,
                &endpoint,
                Rpc::NodeGetCapabilities,
                Empty {},
                async |mut to, it| to.node_get_capabilities(it).await,
            );
            return can.await.map(|can| Reply::Csi(Some(can)));
        }
        CsiCall::Stage(mut it) => {
            make_folder(it.staging_target_path.as_ref())?;
            send!(
                NodeStageVolume,
                node_stage_volume,
                it,
                [staging_target_path],
                secrets
            );
        }
        CsiCall::Publish(mut it) => {
            make_folder(Path::new(&it.target_path).parent().unwrap_or(root))?;
            send!(
                NodePublishVolume,
                node_publish_volume,
                it,
                [staging_target_path, target_path],
                secrets
            );
        }
        CsiCall::Expand(mut it) => send!(
            NodeExpandVolume,
            node_expand_volume,
            it,
            [staging_target_path, volume_path],
            secrets
        ),
        CsiCall::Unpublish(mut it) => send!(
            NodeUnpublishVolume,
            node_unpublish_volume,
            it,
            [target_path]
        ),
        CsiCall::Unstage(mut it) => {
            let folder = context.path(&it.staging_target_path);
            send!(
                NodeUnstageVolume,
                node_unstage_volume,
                it,
                [staging_target_path]
            );
            remove_empty(&folder, 2);
        }
    }
    Ok(Reply::Csi(Some(Capabilities::default())))
}
