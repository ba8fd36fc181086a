//! The kubelet's side of a DRA driver's API (`cm/dra/plugin`).

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{PluginKind, Quirk, Rpc};
use fauxlet_model::{ClaimRef, DriverState, PluginEvent, PreparedDevice, Reply};
use fauxlet_proto::dra::{v1, v1beta1};
use fauxlet_proto::transport::{self, Connection};
use tokio::time::timeout;
use v1::dra_plugin_client::DraPluginClient as V1Client;
use v1beta1::dra_plugin_client::DraPluginClient as V1beta1Client;

use super::context::{BackOff, Context};
use super::endpoint::{DIAL_TIMEOUT, Endpoint, dial_once, reword};
use super::name::Name;
use super::session::{Registry, Session};
use super::{health, status};

const V1: &str = "v1";
const V1BETA1: &str = "v1beta1";

/// Picks the first of a driver's APIs that the kubelet speaks.
pub fn choose_api(supported: &[String]) -> Result<&'static str, String> {
    if supported.is_empty() {
        return Err("empty list of supported gRPC services (aka supported versions)".into());
    }
    let chosen = supported.iter().find_map(|name| match name.as_str() {
        v1::VERSION => Some(V1),
        v1beta1::VERSION => Some(V1BETA1),
        _ => None,
    });
    chosen.ok_or_else(|| {
        let quoted: Vec<_> = supported.iter().map(|name| format!("{name:?}")).collect();
        format!(
            "none of services supported by the plugin ([{}]) are supported by the kubelet ([{:?} {:?}])",
            quoted.join(" "),
            v1::VERSION,
            v1beta1::VERSION
        )
    })
}

/// Adds an endpoint to a driver, and keeps it connected. `registrar` is the socket that named it.
pub async fn register(
    session: &Arc<Session>,
    name: Name,
    (registrar, socket): (&Path, PathBuf),
    (api, supported): (&'static str, &[String]),
) -> Result<(), String> {
    let context = &session.context;
    let mut endpoint = session.endpoint(name, socket, api)?;
    endpoint.health_api = health::choose_api(context, supported);
    endpoint.find_owner(context, registrar).await;
    let connection = match timeout(DIAL_TIMEOUT, context.sockets.dial(&endpoint.socket)).await {
        Ok(Err(outside @ transport::Error::Outside { .. })) => return Err(outside.to_string()),
        outcome => reword(&endpoint.socket, outcome.ok()),
    };
    endpoint.set_connection(connection);
    let endpoint = Arc::new(endpoint);
    let add = |registry: &mut Registry| add(context, registry, &endpoint);
    change(session, &endpoint.name, add).await?;
    endpoint.set_up(context);
    context.note("plugin-registered", endpoint.name.to_string());
    session.spawn(keep_connected(Arc::clone(session), endpoint));
    Ok(())
}

fn add(context: &Context, registry: &mut Registry, new: &Arc<Endpoint>) -> Result<(), String> {
    let (driver, socket) = (new.name.text(), new.socket.display());
    if context.has(Quirk::DraRefusesSecondDriver) && registry.of(&new.name).next().is_some() {
        return Err(format!(
            "another plugin with the name {driver} is already registered"
        ));
    }
    if !context.has(Quirk::DraDriversCoexist) {
        registry.remove(|old| old.name == new.name);
    }
    if registry.of(&new.name).any(|old| old.socket == new.socket) {
        return Err(format!(
            "endpoint {socket} already registered for DRA driver plugin {driver}"
        ));
    }
    registry.endpoints.push(Arc::clone(new));
    Ok(())
}

/// Removes an endpoint. A kubelet that knows one for each driver removes that, whichever it is.
pub async fn deregister(session: &Session, name: &Name, socket: &Path) {
    let by_socket = session.context.has(Quirk::DraDriversCoexist);
    let is_it = |e: &Arc<Endpoint>| e.name == *name && (!by_socket || e.socket == socket);
    change(session, name, |registry| registry.remove(is_it)).await;
    (session.context).note("plugin-deregistered", name.to_string());
}

/// Edits a driver's endpoints, and tells the model if that changes the driver's state.
async fn change<T>(session: &Session, name: &Name, edit: impl FnOnce(&mut Registry) -> T) -> T {
    let state = |registry: &Registry| match registry.of(name).map(|e| e.is_connected()).max() {
        Some(true) => DriverState::Connected,
        Some(false) => DriverState::Disconnected,
        None => DriverState::Deregistered,
    };
    let outcome = session.update(|registry| {
        let before = state(registry);
        let outcome = edit(registry);
        let (driver, state) = (name.text().to_string(), state(registry));
        let event = PluginEvent::Driver { driver, state };
        (outcome, (state != before).then_some(event))
    });
    let outcome = outcome.await;
    session.context.changed.notify_one();
    outcome
}

async fn keep_connected(session: Arc<Session>, endpoint: Arc<Endpoint>) {
    let (context, name) = (&*session.context, &endpoint.name);
    loop {
        if endpoint.is_connected() {
            match endpoint.health_api.is_some() {
                true => Box::pin(health::watch_until_lost(&session, &endpoint)).await,
                false => drop(endpoint.lost(context).await),
            }
            if endpoint.closed.is_cancelled() {
                return;
            }
            let refused = status::unreachable(&endpoint.socket, "connection refused");
            change(&session, name, |_| endpoint.set_connection(Err(refused))).await;
            context.note("plugin-disconnected", name.to_string());
        }
        let connection = tokio::select! {
            biased;
            () = endpoint.closed.cancelled() => return,
            connection = Box::pin(redial(context, &endpoint)) => connection,
        };
        change(&session, name, |_| endpoint.set_connection(Ok(connection))).await;
    }
}

async fn redial(context: &Context, endpoint: &Endpoint) -> Connection {
    let mut back_off = reconnect_waits();
    loop {
        match endpoint.is_crashed(context) {
            true => {
                context
                    .faults
                    .until(|_| !endpoint.is_crashed(context))
                    .await
            }
            false => back_off.wait(context).await,
        }
        match dial_once(context, &endpoint.socket).await {
            Ok(_) if endpoint.is_crashed(context) => {}
            Ok(connection) => return connection,
            Err(error) => endpoint.set_connection(Err(error)),
        }
    }
}

/// The newest endpoint that is connected, or else the newest.
fn endpoint_of(session: &Session, driver: &str) -> Result<Arc<Endpoint>, String> {
    let name = Name::new(PluginKind::DraDriver, driver);
    let registry = session.registry.lock();
    let connected = registry.of(&name).find(|endpoint| endpoint.is_connected());
    let chosen = connected.or_else(|| registry.of(&name).next()).cloned();
    chosen.ok_or_else(|| format!("DRA driver {driver} is not registered"))
}

fn deadline(context: &Context) -> Option<Duration> {
    let is_short = context.has(Quirk::DraSingleClaimCalls);
    Some(Duration::from_secs(if is_short { 10 } else { 45 }))
}

fn on_wire(claims: Vec<ClaimRef>) -> Vec<v1::Claim> {
    let convert = |claim: ClaimRef| v1::Claim {
        namespace: claim.namespace,
        uid: claim.uid,
        name: claim.name,
    };
    claims.into_iter().map(convert).collect()
}

fn unless_error<T>(error: &str, value: T) -> Result<T, String> {
    match error {
        "" => Ok(value),
        _ => Err(status::clip(error).to_owned()),
    }
}

pub async fn prepare(
    session: &Session,
    driver: &str,
    claims: Vec<ClaimRef>,
) -> Result<Reply, String> {
    let (context, endpoint) = (&session.context, endpoint_of(session, driver)?);
    let (rpc, claims) = (Rpc::NodePrepareResources, on_wire(claims));
    let send = |to, request| async {
        match endpoint.api {
            V1 => V1Client::new(to).node_prepare_resources(request).await,
            _ => V1beta1Client::new(to).node_prepare_resources(request).await,
        }
    };
    let request = v1::NodePrepareResourcesRequest { claims };
    let response = endpoint.call(context, rpc, request, deadline(context), send);
    let has_share_id = context.has(Quirk::DraShareId) && endpoint.api == V1;
    let device = |device: v1::Device| PreparedDevice {
        pool_name: device.pool_name,
        device_name: device.device_name,
        share_id: device.share_id.filter(|_| has_share_id),
        request_names: device.request_names,
        cdi_device_ids: device.cdi_device_ids,
    };
    let results = response.await?.claims.into_iter().map(|(uid, claim)| {
        let devices = claim.devices.into_iter().map(device).collect();
        (uid, unless_error(&claim.error, devices))
    });
    Ok(Reply::Prepared(results.collect()))
}

pub async fn unprepare(
    session: &Session,
    driver: &str,
    claims: Vec<ClaimRef>,
) -> Result<Reply, String> {
    let (context, endpoint) = (&session.context, endpoint_of(session, driver)?);
    let (rpc, claims) = (Rpc::NodeUnprepareResources, on_wire(claims));
    let send = |to, request| async {
        match endpoint.api {
            V1 => V1Client::new(to).node_unprepare_resources(request).await,
            _ => (V1beta1Client::new(to).node_unprepare_resources(request)).await,
        }
    };
    let request = v1::NodeUnprepareResourcesRequest { claims };
    let response = endpoint.call(context, rpc, request, deadline(context), send);
    let results = response.await?.claims.into_iter();
    let results = results.map(|(uid, claim)| (uid, unless_error(&claim.error, ())));
    Ok(Reply::Unprepared(results.collect()))
}

/// grpc-go's waits between attempts to connect.
fn reconnect_waits() -> BackOff {
    BackOff::new(Duration::from_secs(1), 1.6, Duration::from_secs(120))
}
