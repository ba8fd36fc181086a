//! The kubelet's side of the device plugin API (`cm/devicemanager/plugin/v1beta1`).

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{PluginKind, Rpc, names};
use fauxlet_model::{ListedDevice, PluginEvent, Reply};
use fauxlet_proto::device_plugin::device_plugin_client::DevicePluginClient;
use fauxlet_proto::device_plugin::registration_server::{Registration, RegistrationServer};
use fauxlet_proto::device_plugin::{self as api, Empty, RegisterRequest};
use fauxlet_proto::paths;
use fauxlet_proto::transport::Routes;
use futures::future::BoxFuture;
use tokio::sync::oneshot;
use tonic::{Request, Response, Status};

use super::endpoint::{Endpoint, Subscription, Update, dial};
use super::faults::Overlay;
use super::managed::{Run, places};
use super::name::Name;
use super::session::Session;
use super::{Error, status};

const PRE_START_TIMEOUT: Duration = Duration::from_secs(30);

/// Serves `kubelet.sock`.
pub fn serve(session: &Arc<Session>) -> Result<(), Error> {
    let listener = session.context.sockets.listen(paths::KUBELET_SOCKET)?;
    let service = RegistrationServer::new(Registrar(Arc::clone(session)));
    session.spawn(listener.serve(Routes::new(service)));
    Ok(())
}

struct Registrar(Arc<Session>);

#[tonic::async_trait]
impl Registration for Registrar {
    async fn register(&self, request: Request<RegisterRequest>) -> Result<Response<Empty>, Status> {
        let (context, request) = (&self.0.context, request.into_inner());
        let resource = status::clip(&request.resource_name).into();
        let entry = context.log.open("Register", Some(&resource), &request);
        let result = self.accept(request).await.map_err(|error| {
            context.note("plugin-refused", format!("{resource:?}: {error}"));
            Status::unknown(status::clip(&error))
        });
        entry.finish(result.as_ref());
        result.map(Response::new)
    }
}

impl Registrar {
    async fn accept(&self, request: RegisterRequest) -> Result<Empty, String> {
        if request.version != api::VERSION {
            return Err(format!(
                "requested API version {:?} is not supported by kubelet. Supported version is [{:?}]",
                request.version,
                api::VERSION
            ));
        }
        check_name(&request.resource_name)?;
        // Go joins an absolute endpoint to the folder like any other.
        let socket = (self.0.context.path(paths::DEVICE_PLUGINS))
            .join(request.endpoint.trim_start_matches('/'));
        let name = Name::new(PluginKind::DevicePlugin, request.resource_name);
        // A kubelet carries on when the plugin stops waiting for its answer.
        let (answer, answered) = oneshot::channel();
        let attempt = connect(Arc::clone(&self.0), name, socket);
        self.0.spawn(async move { answer.send(attempt.await) });
        let stopped = |_| Err("the kubelet is stopping".to_owned());
        answered.await.unwrap_or_else(stopped).map(|()| Empty {})
    }
}

/// The kubelet's `IsExtendedResourceName`.
pub fn check_name(name: &str) -> Result<(), String> {
    names::extended_resource(name).map_err(|_| format!("the ResourceName {name:?} is invalid"))
}

/// Registers a device plugin, and follows its devices from then on. Boxed, as a recovery leads
/// back here.
pub fn connect(
    session: Arc<Session>,
    name: Name,
    socket: PathBuf,
) -> BoxFuture<'static, Result<(), String>> {
    Box::pin(async move {
        let context = &session.context;
        let mut endpoint = session.endpoint(name, socket.clone(), api::VERSION)?;
        let undialled = |cause: &str| format!("failed to dial device plugin: {cause}");
        let connection = dial(context, &socket).await.map_err(|e| undialled(&e))?;
        endpoint.set_connection(Ok(connection));
        endpoint.find_owner(context, &socket).await;
        let options = match endpoint.is_crashed(context) {
            true => Err(undialled("a plugin-crash fault holds it down")),
            false => get_options(&session, &endpoint).await,
        };
        match options {
            Ok(options) => admit(&session, Arc::new(endpoint), options).await,
            Err(error) => {
                if context.faults.disturbs(&endpoint.name) {
                    recover(&session, &endpoint);
                }
                return Err(error);
            }
        }
        Ok(())
    })
}

async fn get_options(
    session: &Session,
    endpoint: &Endpoint,
) -> Result<api::DevicePluginOptions, String> {
    let send = |connection, request| async {
        let mut client = DevicePluginClient::new(connection);
        client.get_device_plugin_options(request).await
    };
    let rpc = Rpc::GetDevicePluginOptions;
    let options = endpoint.call(&session.context, rpc, Empty {}, None, send);
    let failed = |error| format!("failed to get device plugin options: {error}");
    options.await.map_err(failed)
}

async fn admit(session: &Arc<Session>, endpoint: Arc<Endpoint>, options: api::DevicePluginOptions) {
    let name = &endpoint.name;
    // The end of an earlier stream cuts the newest connection, so one that has ended already
    // must be dealt with first.
    let is_lost = |other: &Arc<Endpoint>| other.name == *name && other.is_lost();
    disconnect_if(session, name, is_lost).await;
    let event = PluginEvent::Connected {
        resource: name.text().to_string(),
        pre_start: options.pre_start_required,
        preferred_allocation: options.get_preferred_allocation_available,
    };
    let add = Arc::clone(&endpoint);
    let added = session.update(|registry| (registry.endpoints.push(add), Some(event)));
    added.await;
    session.context.note("plugin-registered", name.to_string());
    session.spawn(follow(Arc::clone(session), endpoint));
}

/// Lets go of a resource's plugin.
pub async fn disconnect(session: &Session, name: &Name) {
    disconnect_if(session, name, |endpoint| endpoint.name == *name).await;
}

/// If a chosen endpoint is registered, removes it and with it the resource's newest one, which
/// is all that a kubelet knows of.
async fn disconnect_if(session: &Session, name: &Name, is_chosen: impl Fn(&Arc<Endpoint>) -> bool) {
    let removed = session.update(|registry| {
        if !registry.endpoints.iter().any(&is_chosen) {
            return (false, None);
        }
        let newest = registry.of(name).next().cloned();
        let is_newest = |other: &_| newest.as_ref().is_some_and(|e| Arc::ptr_eq(e, other));
        registry.remove(|other| is_chosen(other) || is_newest(other));
        let resource = name.text().to_string();
        (true, Some(PluginEvent::Disconnected { resource }))
    });
    if removed.await {
        session.context.changed.notify_one();
        (session.context).note("plugin-disconnected", name.to_string());
    }
}

/// Passes on the lists of one ListAndWatch stream. A kubelet never opens a second.
async fn follow(session: Arc<Session>, endpoint: Arc<Endpoint>) {
    let (context, name) = (&*session.context, &endpoint.name);
    let mut subscription = Subscription::new(context, &endpoint, Rpc::ListAndWatch, &Empty {});
    let result = tokio::select! {
        biased;
        error = endpoint.lost(context) => Err(error),
        result = relay(&session, &endpoint, &mut subscription) => result,
    };
    subscription.end(&result);
    let by_fault = subscription.was_failed || endpoint.is_crashed(context);
    disconnect_if(&session, name, |other| Arc::ptr_eq(other, &endpoint)).await;
    if by_fault {
        recover(&session, &endpoint);
    }
}

async fn relay(
    session: &Session,
    endpoint: &Endpoint,
    subscription: &mut Subscription<'_>,
) -> Result<(), Status> {
    let mut client = DevicePluginClient::new(endpoint.connection()?);
    let call = Box::pin(client.list_and_watch(Empty {}));
    let mut stream = subscription.open(call).await?;
    let mut latest = None;
    while let Some(update) = subscription.next(&mut stream).await? {
        if let Update::Message(list) = update {
            let ids = places(list.devices.iter().map(|device| device.id.clone()));
            let mut known = session.context.known.lock();
            known.insert(endpoint.name.clone(), ids);
            latest = Some(list.devices);
        }
        let Some(devices) = &latest else { continue };
        let event = PluginEvent::Devices {
            resource: endpoint.name.text().to_string(),
            devices: listed(devices, &subscription.overlay),
        };
        let is_open = || !endpoint.closed.is_cancelled();
        session.update(|_| ((), is_open().then_some(event))).await;
        endpoint.set_up(&session.context);
    }
    Ok(())
}

fn listed(devices: &[api::Device], overlay: &Overlay) -> Vec<ListedDevice> {
    let numbered = devices.iter().enumerate();
    numbered
        .filter(|(index, device)| !overlay.is_removed(*index, &device.id))
        .map(|(index, device)| ListedDevice {
            id: device.id.clone(),
            healthy: device.health == api::HEALTHY && !overlay.is_unhealthy(index, &device.id),
            numa_nodes: (device.topology.iter().flat_map(|t| &t.nodes))
                .map(|node| node.id)
                .collect(),
        })
        .collect()
}

/// Brings a plugin back once the faults allow it. The plugin itself has no reason to register
/// again, so one of the pool's is restarted, and any other is dialled as if it had.
fn recover(session: &Arc<Session>, endpoint: &Endpoint) {
    let (name, socket) = (endpoint.name.clone(), endpoint.socket.clone());
    if !session.registry.lock().recovering.insert(name.clone()) {
        return;
    }
    let task = bring_back(Arc::clone(session), name, socket, endpoint.owner.clone());
    session.spawn(task);
}

async fn bring_back(session: Arc<Session>, name: Name, socket: PathBuf, owner: Option<Run>) {
    session.context.outwait_faults(&name).await;
    let is_back = {
        let mut registry = session.registry.lock();
        registry.recovering.remove(&name);
        registry.of(&name).next().is_some()
    };
    match owner {
        _ if is_back => {}
        Some(run) => run.end(),
        None => drop(connect(session, name, socket).await),
    }
}

fn endpoint_of(session: &Session, resource: &str) -> Result<Arc<Endpoint>, String> {
    let name = Name::new(PluginKind::DevicePlugin, resource);
    let newest = session.registry.lock().of(&name).next().cloned();
    newest.ok_or_else(|| format!("endpoint {resource} has been stopped"))
}

pub async fn preferred_allocation(
    session: &Session,
    resource: &str,
    request: api::ContainerPreferredAllocationRequest,
) -> Result<Reply, String> {
    let endpoint = endpoint_of(session, resource)?;
    let request = api::PreferredAllocationRequest {
        container_requests: vec![request],
    };
    let send = |connection, request| async {
        let mut client = DevicePluginClient::new(connection);
        client.get_preferred_allocation(request).await
    };
    let rpc = Rpc::GetPreferredAllocation;
    let response = endpoint.call(&session.context, rpc, request, None, send);
    let first = response.await?.container_responses.into_iter().next();
    Ok(Reply::Preferred(first.unwrap_or_default().device_ids))
}

pub async fn allocate(
    session: &Session,
    resource: &str,
    devices_ids: Vec<String>,
) -> Result<Reply, String> {
    let endpoint = endpoint_of(session, resource)?;
    let request = api::AllocateRequest {
        container_requests: vec![api::ContainerAllocateRequest { devices_ids }],
    };
    let send =
        |connection, request| async { DevicePluginClient::new(connection).allocate(request).await };
    let response = endpoint.call(&session.context, Rpc::Allocate, request, None, send);
    let first = response.await?.container_responses.into_iter().next();
    Ok(Reply::Allocated(first))
}

pub async fn pre_start(
    session: &Session,
    resource: &str,
    devices_ids: Vec<String>,
) -> Result<Reply, String> {
    let endpoint = endpoint_of(session, resource)?;
    let request = api::PreStartContainerRequest { devices_ids };
    let send = |connection, request| async {
        let mut client = DevicePluginClient::new(connection);
        client.pre_start_container(request).await
    };
    let (rpc, deadline) = (Rpc::PreStartContainer, Some(PRE_START_TIMEOUT));
    let response = endpoint.call(&session.context, rpc, request, deadline, send);
    response.await.map(|_| Reply::PreStarted)
}
