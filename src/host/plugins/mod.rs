//! Everything between one node and its plugins.
//!
//! Three things have lifetimes of their own: the [`Context`] lasts as long as the node, the
//! supervisors of the pool's plugins as long as its power, and a [`Session`] as long as a kubelet.

mod api_gate;
mod awaited;
mod built_in;
mod call_log;
mod call_record;
mod catalog;
mod cdi;
mod command;
mod context;
mod controller_port;
mod csi;
mod device_plugin;
mod dra;
mod endpoint;
mod faults;
mod handlers;
mod health;
mod managed;
pub mod mounts;
mod name;
mod namespace;
mod output;
mod pod_resources;
mod refusal;
mod report;
mod session;
mod sockets;
mod status;
mod storages;
mod supervisor;
#[cfg(test)]
mod tests;
mod watcher;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{fs, io};

use fauxlet_formats::{Action, DEFAULT_CSI_DRIVER, Plugin, PluginKind, PluginSource, Pool, Quirks};
use fauxlet_model::api::Node;
use fauxlet_model::{Call, PluginEvent, Reply};
use fauxlet_plugins::csi::CsiDriver;
use fauxlet_proto::device_plugin::ContainerPreferredAllocationRequest;
use fauxlet_proto::{paths, transport};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;

use crate::cluster::{Cluster, Link};
use crate::process;
use awaited::Awaited;
use context::Context;
use endpoint::Endpoint;
use managed::{Demand, Managed, Program};
use name::Name;
use session::Session;
use supervisor::Stop;

pub use catalog::{Machine, sample_slices};
pub use command::PLUGIN_FAILED;
pub use controller_port::ControllerPort;
pub use faults::ActiveFault;
pub use namespace::check_mount_namespace;
pub use pod_resources::PodResources;
pub use refusal::Misfit;
pub use report::PluginsReport;
pub use storages::{Storages, topology};

/// How long a `command` plugin has between SIGTERM and SIGKILL when fauxlet stops.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(2);

/// Why a node's folder, sockets or plugins could not be set up.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        action: &'static str,
        path: PathBuf,
        cause: io::Error,
    },
    #[error(transparent)]
    Socket(#[from] transport::Error),
    #[error(transparent)]
    Process(#[from] process::Error),
    #[error("a `command` plugin needs Unix sockets; set the pool's transport to unix")]
    CommandInMemory,
    #[error(
        "`mountNamespace` does not work on this host: {0}; allow user namespaces or run as root, \
        or else give the plugin {{root}} and {{cdi}} in its arguments"
    )]
    MountNamespace(String),
    #[error("cannot give the plugin a kubeconfig: {0}")]
    Kubeconfig(String),
}

impl Error {
    fn file(action: &'static str, path: &Path, cause: io::Error) -> Self {
        Self::File {
            action,
            path: path.to_owned(),
            cause,
        }
    }
}

/// Writes a kind and a message to the journal.
pub type Note = Arc<dyn Fn(&'static str, String) + Send + Sync>;

/// What [`Plugins`] needs to know of its node.
pub struct Setup {
    pub node: String,
    pub fleet: String,
    pub player: Arc<fauxlet_model::api::Player>,
    /// The UID of its Node, if somebody else created that.
    pub adopted: Option<fauxlet_model::api::Uid>,
    /// The node's kubelet root, as an absolute path.
    pub root: PathBuf,
    /// Whether pipes stand in for Unix sockets.
    pub in_memory: bool,
    /// Whether the root outlasts the process.
    pub persistent: bool,
    pub pool: Arc<Pool>,
    pub machine: Arc<Machine>,
    pub quirks: Quirks,
    pub cluster: Cluster,
    pub link: Link,
    pub note: Note,
    pub storages: Arc<Storages>,
}

impl Setup {
    /// Unset unless the Node is this fauxlet's own: one of the same name may be somebody else's.
    fn own_node(&self) -> Option<Arc<Node>> {
        self.cluster
            .node(&self.node)
            .filter(|node| match &self.adopted {
                Some(uid) => node.metadata.uid == *uid,
                None => node.belongs_to(&self.player),
            })
    }
}

/// Some of the pool's plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    /// Those with `startsFirst`.
    First,
    FirstAndBuiltIn,
    All,
}

/// What the plugin side has for the node's task.
#[derive(Debug)]
pub enum Signal {
    Plugin(PluginEvent),
    /// A client of the pod-resources API waits for this.
    PodResources(oneshot::Sender<PodResources>),
    /// [`Plugins::is_up`] or [`Plugins::is_published`] may have changed.
    Changed,
}

/// The sockets and plugins of one node. Dropping it cuts the first and kills the second.
pub struct Plugins {
    context: Arc<Context>,
    /// By the plugin's place in [`Context::managed`].
    supervisors: BTreeMap<usize, JoinHandle<()>>,
    stop: watch::Sender<Option<Duration>>,
    session: Option<Arc<Session>>,
    awaited: Awaited,
}

impl Plugins {
    /// Makes the node's folders, and starts nothing.
    pub fn new(setup: Setup) -> Result<Self, Error> {
        let context = Context::new(setup);
        let mut folders = vec![paths::DEVICE_PLUGINS, paths::CDI];
        if !context.setup.in_memory {
            folders.extend([
                paths::PLUGINS_REGISTRY,
                paths::PLUGINS,
                paths::POD_RESOURCES,
            ]);
        } else if context.managed.iter().any(Managed::is_command) {
            return Err(Error::CommandInMemory);
        } else if context.managed.iter().all(Managed::is_dormant) && !context.setup.persistent {
            // Nobody would ever use them, and making thousands slows a fleet's start.
            folders.clear();
        }
        for folder in folders {
            let path = context.path(folder);
            fs::create_dir_all(&path).map_err(|cause| Error::file("create", &path, cause))?;
        }
        let [left_behind, _] = CsiDriver::sockets(DEFAULT_CSI_DRIVER);
        if context.setup.persistent && context.sockets.find(left_behind).is_some() {
            context
                .managed
                .iter()
                .for_each(|it| it.state.lock().demand = Demand::Always);
        }
        Ok(Self {
            context: Arc::new(context),
            supervisors: BTreeMap::new(),
            stop: watch::Sender::default(),
            session: None,
            awaited: Awaited::default(),
        })
    }

    /// Starts those of these plugins that are not running yet.
    pub fn start(&mut self, which: Which) {
        self.expect_back();
        self.supervise(|plugin| plugin.is_among(which));
    }

    fn supervise(&mut self, is_chosen: impl Fn(&Managed) -> bool) {
        let plugins = self.context.managed.iter().enumerate();
        for (index, plugin) in plugins.filter(|(_, plugin)| is_chosen(plugin)) {
            self.supervisors.entry(index).or_insert_with(|| {
                plugin.state.lock().demand = Demand::Now;
                let context = Arc::clone(&self.context);
                tokio::spawn(Managed::supervise(context, index, Stop::of(&self.stop)))
            });
        }
    }

    /// Starts this CSI driver if it has waited for a pod to need it.
    pub fn rouse(&mut self, driver: &str) {
        let (context, name) = (
            Arc::clone(&self.context),
            Name::new(PluginKind::CsiDriver, driver),
        );
        let is_it = |plugin: &Managed| plugin.names().contains(&name);
        if context
            .managed
            .iter()
            .any(|it| it.is_dormant() && is_it(it))
        {
            context.known.lock().entry(name.clone()).or_default();
            self.supervise(is_it);
            if let Some(Err(error)) = self.session.as_ref().map(Session::watch_plugins) {
                context.note("plugin-refused", error.to_string());
            }
        }
    }

    pub fn controller_port(&self) -> ControllerPort {
        ControllerPort(Arc::downgrade(&self.context))
    }

    /// Stops the kubelet, kills the pool's plugins and loses the CDI specs and the mounts.
    pub async fn power_off(&mut self) {
        self.halt(Duration::ZERO).await;
        empty_folder(&self.context.path(paths::CDI));
    }

    /// Moves to a machine of this generation, while the power is off.
    pub fn replace_machine(&mut self, generation: u32) {
        let (context, machine) = (&self.context, &self.context.setup.machine);
        machine.generation.store(generation, Ordering::Relaxed);
        for entry in fs::read_dir(&context.setup.root)
            .into_iter()
            .flatten()
            .flatten()
        {
            empty_folder(&entry.path());
        }
        for (plugin, settings) in context
            .managed
            .iter()
            .zip(&machine.pool.hardware().device_plugins)
        {
            if let (Program::DevicePlugin(own), Some(settings)) =
                (&plugin.program, settings.settings())
            {
                own.devices().rename(machine.device_ids(settings));
            }
        }
        context
            .known
            .lock()
            .extend(context.managed.iter().filter_map(Managed::inventory));
    }

    /// Stops everything, and leaves the folder as a later start needs it.
    pub async fn shutdown(mut self) {
        self.halt(SHUTDOWN_GRACE).await;
    }

    async fn halt(&mut self, grace: Duration) {
        self.stop_kubelet();
        std::mem::take(&mut self.stop).send_replace(Some(grace));
        for supervisor in std::mem::take(&mut self.supervisors).into_values() {
            if let Err(error) = supervisor.await {
                tracing::error!(node = self.context.setup.node, "a plugin failed: {error}");
            }
        }
        for plugin in self.context.managed.iter().filter(|it| !it.is_dormant()) {
            if let Program::CsiDriver(storage) = &plugin.program {
                storage.lose_mounts(&self.context.setup.node);
            }
        }
    }

    /// Opens the sockets of a new kubelet. Plugins wait while its channel is not read.
    pub fn start_kubelet(&mut self) -> Result<mpsc::Receiver<Signal>, Error> {
        self.stop_kubelet();
        let (session, signals) = Session::start(Arc::clone(&self.context))?;
        self.session = Some(session);
        Ok(signals)
    }

    /// Cuts every connection, and fails the calls under way.
    pub fn stop_kubelet(&mut self) {
        self.expect_back();
        if let Some(session) = self.session.take() {
            session.stop();
        }
    }

    fn endpoints(&self) -> Vec<Arc<Endpoint>> {
        let session = self.session.as_ref();
        session.map_or_else(Vec::new, |s| s.registry.lock().endpoints.clone())
    }

    /// Whether these plugins have registered with this kubelet, with their events in its channel.
    /// One that a fault keeps from registering does not count, and neither does a CSI driver, which needs the Node.
    pub fn is_up(&self, which: Which) -> bool {
        self.are_up(|_, plugin| plugin.is_among(which) && plugin.kind != PluginKind::CsiDriver)
    }

    fn are_up(&self, is_chosen: impl Fn(usize, &Managed) -> bool) -> bool {
        let mut up = self.endpoints();
        up.retain(|endpoint| endpoint.is_up());
        // A command such as `docker run` registers through a process that is not its own.
        let mut unowned = up.iter().filter(|endpoint| endpoint.owner.is_none());
        let plugins = self.context.managed.iter().enumerate();
        let mut chosen = plugins.filter(|(index, plugin)| is_chosen(*index, plugin));
        chosen.all(|(index, plugin)| {
            let mut owners = up.iter().filter_map(|endpoint| endpoint.owner.as_ref());
            owners.any(|run| run.plugin == index)
                || self.context.faults.obstructs(&plugin.names())
                || (plugin.is_command() && unowned.next().is_some())
        })
    }

    /// Whether the plugins are as the faults leave them, with their events in the kubelet's channel
    /// and their slices in the link's cache.
    pub fn is_published(&self) -> bool {
        let (context, endpoints) = (&*self.context, self.endpoints());
        let is_doomed = |it: &Managed| context.faults.crashes(&it.names()) && it.is_running();
        endpoints.iter().all(|it| it.shows_faults(context))
            && !context.managed.iter().any(is_doomed)
            && context.managed.iter().all(|it| it.is_past_trial(context))
            && self.awaited.are_back(context, &endpoints)
            && self.built_ins_are_published()
    }

    fn expect_back(&mut self) {
        self.awaited.expect(&self.context, &self.endpoints());
    }

    /// Resolves when the outside plugins that the node had have been waited for long enough.
    pub async fn overdue(&self) {
        self.awaited.overdue().await;
    }

    /// Waits for them no longer, and counts them as [`Self::missing`].
    pub fn give_up(&mut self) {
        self.awaited.give_up(&self.context, &self.endpoints());
    }

    pub fn missing(&self) -> Option<Arc<str>> {
        self.awaited.given_up(&self.context, &self.endpoints())
    }

    /// Lets [`Self::is_published`] do without them from now on.
    pub fn stop_waiting(&mut self) {
        self.awaited.forget(&self.context);
    }

    fn built_ins_are_published(&self) -> bool {
        let context = &self.context;
        let runs = |index, plugin: &Managed| {
            !plugin.is_command()
                && self.supervisors.contains_key(&index)
                && !context.faults.obstructs(&plugin.names())
        };
        let mut plugins = context.managed.iter().enumerate();
        self.are_up(runs)
            && plugins.all(|(index, plugin)| match &plugin.program {
                Program::Driver(driver, name) if runs(index, plugin) => {
                    built_in::is_published(context, driver, name)
                }
                _ => true,
            })
    }

    /// Makes a call of the model's.
    pub fn call(&self, call: Call) -> impl Future<Output = Result<Reply, String>> + Send + use<> {
        let session = self.session.clone();
        async move {
            let session = session.ok_or_else(|| status::text(&status::canceled()))?;
            Box::pin(dispatch(&session, call)).await
        }
    }

    /// Takes all faults that are active on the node.
    pub fn set_faults(&mut self, faults: &BTreeMap<u64, ActiveFault>) {
        self.expect_back();
        self.context.faults.set(faults, &self.context.setup.machine);
        for plugin in &self.context.managed {
            built_in::show_faults(&self.context, plugin);
        }
        self.context.changed.notify_one();
    }

    /// Why a fault cannot work on this node, as a clause that begins with the node or the plugin.
    pub fn fitness(&self, action: &Action) -> Result<usize, Misfit> {
        refusal::fitness(&self.context, action)
    }

    pub fn report(&self) -> PluginsReport {
        report::report(&self.context, &self.endpoints())
    }
}

impl Drop for Plugins {
    fn drop(&mut self) {
        self.stop_kubelet();
    }
}

/// The folder itself stays, for a plugin that was started by hand may have it mounted. A link is not followed.
fn empty_folder(folder: &Path) {
    let entries = fs::read_dir(folder).ok().filter(|_| !folder.is_symlink());
    for path in entries.into_iter().flatten().flatten().map(|it| it.path()) {
        if let Err(error) = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)) {
            tracing::warn!("cannot remove {path:?}: {error}");
        }
    }
}

async fn dispatch(session: &Session, call: Call) -> Result<Reply, String> {
    match call {
        Call::PreferredAllocation {
            resource,
            available,
            must_include,
            size,
        } => {
            let request = ContainerPreferredAllocationRequest {
                available_device_ids: available,
                must_include_device_ids: must_include,
                allocation_size: size.try_into().unwrap_or(i32::MAX),
            };
            device_plugin::preferred_allocation(session, &resource, request).await
        }
        Call::Allocate { resource, devices } => {
            device_plugin::allocate(session, &resource, devices).await
        }
        Call::PreStart { resource, devices } => {
            device_plugin::pre_start(session, &resource, devices).await
        }
        Call::Prepare { driver, claims } => dra::prepare(session, &driver, claims).await,
        Call::Unprepare { driver, claims } => dra::unprepare(session, &driver, claims).await,
        Call::Csi { driver, call } => Box::pin(csi::call(session, &driver, *call)).await,
        Call::ConfirmSaved(_) => Err("no plugin takes that call".to_owned()),
        Call::ResolveCdi { names } => resolve_cdi(&session.context, names).await,
    }
}

async fn resolve_cdi(context: &Context, names: Vec<String>) -> Result<Reply, String> {
    let folder = context.path(paths::CDI);
    let resolution = tokio::task::spawn_blocking(move || cdi::resolve(&folder, names));
    let resolution = resolution.await.map_err(|error| error.to_string())?;
    if resolution.unresolved.is_empty() {
        return Ok(Reply::Resolved(resolution.edits));
    }
    if !resolution.problems.is_empty() {
        context.note("cdi-invalid", resolution.problems.join("; "));
    }
    Ok(Reply::Unresolved(resolution.unresolved))
}

/// The most files that a node of this pool keeps open on Unix sockets.
pub fn open_files_per_node(pool: &Pool, has_default_class: bool) -> u64 {
    /// `kubelet.sock` and the pod-resources socket.
    const KUBELET: u64 = 2;
    /// Its socket, and both ends of a connection each way while it registers.
    const DEVICE_PLUGIN: u64 = 5;
    /// Its two sockets, and both ends of a connection to each while it registers.
    const DRIVER: u64 = 6;
    /// Its two sockets. Not every node has it, and few are in a call at once.
    const DEFAULT_DRIVER: u64 = 2;
    /// Its process, watchdog, pipe and log, and a connection each way.
    const COMMAND: u64 = 7;
    /// The listener, and both sides of two connections.
    const API_GATE: u64 = 5;

    fn cost<B>(plugins: &[Plugin<B>], built_in: u64) -> u64 {
        let costs = plugins.iter().map(|plugin| match &plugin.source {
            PluginSource::BuiltIn(_) => built_in,
            PluginSource::Command(spec) if command::uses_kubeconfig(spec) => COMMAND + API_GATE,
            PluginSource::Command(_) => COMMAND,
        });
        costs.sum()
    }
    KUBELET
        + DEFAULT_DRIVER * u64::from(has_default_class)
        + cost(&pool.hardware().device_plugins, DEVICE_PLUGIN)
        + cost(&pool.hardware().dra_drivers, DRIVER)
        + cost(&pool.csi_drivers, DRIVER)
}
