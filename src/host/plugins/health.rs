//! The health that a DRA driver reports of its devices.

use std::collections::BTreeMap;
use std::time::Duration;

use fauxlet_formats::{Quirk, Rpc};
use fauxlet_model::{DeviceHealth, PluginEvent};
use fauxlet_proto::dra::health::dra_resource_health_client::DraResourceHealthClient;
use fauxlet_proto::dra::health::{self as api, HealthStatus, NodeWatchResourcesRequest};
use fauxlet_proto::dra::health_v1;
use tonic::{Code, Status};

use super::context::{BackOff, Context};
use super::endpoint::{Endpoint, Subscription, Update};
use super::faults::Overlay;
use super::name::Name;
use super::session::Session;
use super::status;

const REOPEN_AFTER: Duration = Duration::from_secs(5);

/// Reports on further devices of a driver are dropped.
const MAX_DEVICES: usize = 4096;

/// The API server allows no longer name for a pool or a device.
const MAX_NAME_BYTES: usize = 253;

/// The latest report on each device, by pool and name.
type Reports = BTreeMap<(String, String), DeviceHealth>;

/// The version in which a kubelet asks a driver that lists these, if it does.
pub fn choose_api(context: &Context, supported: &[String]) -> Option<&'static str> {
    let is_listed = |version: &&str| supported.iter().any(|it| it == version);
    let chosen = match context.has(Quirk::DraHealthV1) {
        true => [health_v1::VERSION, api::VERSION]
            .into_iter()
            .find(is_listed),
        false => Some(api::VERSION),
    };
    chosen.filter(|_| context.watches_health())
}

/// Keeps NodeWatchResources open for as long as the endpoint's connection lasts.
pub async fn watch_until_lost(session: &Session, endpoint: &Endpoint) {
    let context = &*session.context;
    let mut pause = BackOff::new(REOPEN_AFTER, 1.0, REOPEN_AFTER);
    loop {
        let (rpc, request) = (Rpc::NodeWatchResources, NodeWatchResourcesRequest {});
        let mut subscription = Subscription::new(context, endpoint, rpc, &request);
        let mut reports = Reports::new();
        let result = tokio::select! {
            biased;
            error = endpoint.lost(context) => Err(error),
            result = relay(session, endpoint, &mut subscription, &mut reports) => result,
        };
        subscription.end(&result);
        if !reports.is_empty() {
            let driver = endpoint.name.text().to_string();
            session.emit(PluginEvent::HealthEnded { driver }).await;
        }
        // A kubelet before 1.37 asks such a driver again and again, to no effect.
        let is_hopeless = !subscription.was_failed
            && result.is_err_and(|error| error.code() == Code::Unimplemented);
        drop(subscription);
        tokio::select! {
            biased;
            _ = endpoint.lost(context) => return,
            () = pause.wait(context), if !is_hopeless => {}
        }
    }
}

async fn relay(
    session: &Session,
    endpoint: &Endpoint,
    subscription: &mut Subscription<'_>,
    reports: &mut Reports,
) -> Result<(), Status> {
    let (connection, request) = (endpoint.connection()?, NodeWatchResourcesRequest {});
    let call = Box::pin(async {
        if endpoint.health_api == Some(health_v1::VERSION) {
            let mut client =
                health_v1::dra_resource_health_client::DraResourceHealthClient::new(connection);
            return client.node_watch_resources(request).await;
        }
        DraResourceHealthClient::new(connection)
            .node_watch_resources(request)
            .await
    });
    let mut stream = subscription.open(call).await?;
    while let Some(update) = subscription.next(&mut stream).await? {
        let devices = match update {
            Update::Message(message) => record(reports, message),
            Update::OverlayChanged => reports.values().cloned().collect(),
        };
        let (name, overlay) = (&endpoint.name, &subscription.overlay);
        let devices = overlaid(&session.context, name, devices, overlay);
        let driver = name.text().to_string();
        session.emit(PluginEvent::Health { driver, devices }).await;
    }
    Ok(())
}

/// Keeps the reports of a message, and gives those that it kept.
fn record(reports: &mut Reports, message: api::NodeWatchResourcesResponse) -> Vec<DeviceHealth> {
    let mut devices: Vec<_> = message.devices.into_iter().filter_map(convert).collect();
    devices.retain(|device| {
        let key = (device.pool.clone(), device.device.clone());
        let fits = reports.len() < MAX_DEVICES || reports.contains_key(&key);
        if fits {
            reports.insert(key, device.clone());
        }
        fits
    });
    devices
}

fn convert(report: api::DeviceHealth) -> Option<DeviceHealth> {
    let healthy = match report.health() {
        HealthStatus::Healthy => Some(true),
        HealthStatus::Unhealthy => Some(false),
        HealthStatus::Unknown => None,
    };
    let id = report.device?;
    let seconds = u64::try_from(report.health_check_timeout_seconds).ok();
    (id.pool_name.len().max(id.device_name.len()) <= MAX_NAME_BYTES).then(|| DeviceHealth {
        pool: id.pool_name,
        device: id.device_name,
        healthy,
        timeout: seconds.filter(|s| *s > 0).map(Duration::from_secs),
        message: status::clip(&report.message).to_owned(),
    })
}

/// Applies the faults. A message may name only some devices, so a device's place is that of its
/// first report.
fn overlaid(
    context: &Context,
    name: &Name,
    mut devices: Vec<DeviceHealth>,
    overlay: &Overlay,
) -> Vec<DeviceHealth> {
    let mut known = context.known.lock();
    let places = known.entry(name.clone()).or_default();
    devices.retain_mut(|report| {
        let next = places.len();
        let index = places.get(&report.device).copied().unwrap_or(next);
        if index == next && next < MAX_DEVICES {
            places.insert(report.device.clone(), next);
        }
        if overlay.is_unhealthy(index, &report.device) {
            report.healthy = Some(false);
        }
        !overlay.is_removed(index, &report.device)
    });
    devices
}
