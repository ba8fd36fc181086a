//! Finds the binaries of a real control plane, and runs etcd, the API server, the scheduler and the
//! controller manager on loopback.

mod binaries;
mod egress;
mod error;
mod etcd;
mod flags;
mod folder;
mod gates;
mod pki;
mod plan;
mod ports;
mod probe;
mod scheduler_config;
mod supervisor;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod working;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use fauxlet_formats::{Component, Version};
use parking_lot::Mutex;
use serde_json::Value;
use strum::VariantArray;
use tokio::net::UnixListener;

use self::folder::Folder;
use self::plan::{Addresses, Plan};
use self::probe::Probe;
use self::supervisor::Supervisor;
use crate::gate::Gate;

pub use self::binaries::Binaries;
pub use self::error::Error;
pub use self::flags::value_of;
pub use self::folder::KUBECONFIG_FILE;
pub use self::supervisor::needs;

const POLL: Duration = Duration::from_millis(25);

/// The API server waits for etcd by itself, so the two start together.
const STORE: [Component; 2] = [Component::Etcd, Component::ApiServer];
/// These back off for seconds, or exit, if they start before the API server serves.
const CLIENTS: [Component; 2] = [Component::Scheduler, Component::ControllerManager];

/// What to start.
#[derive(Clone, Debug)]
pub struct Options {
    /// Gets `kubeconfig` and `control-plane/`. If they are there, the cluster resumes.
    pub dir: PathBuf,
    /// Whether the folder must outlast a power cut of the host, at the price of slower writes.
    pub durable: bool,
    pub binaries: Binaries,
    pub settings: fauxlet_formats::ControlPlane,
    /// How many nodes the fleet starts with.
    pub nodes: u32,
    /// The longest time between two renewals of a node's lease.
    pub lease_interval: Duration,
}

/// A running control plane. Dropping it kills every component.
pub struct ControlPlane {
    supervisor: Supervisor,
    api: Probe,
    kubeconfig: PathBuf,
    version: Version,
    began: Instant,
    options: Options,
    authority: PathBuf,
    egress: Mutex<Option<UnixListener>>,
    /// Where this start's output begins in the scheduler's log.
    scheduler_output: u64,
    addresses: Addresses,
    folder: Folder,
}

impl ControlPlane {
    /// Returns once the API server is ready, so that nodes can register while the scheduler and the
    /// controller manager start. Call [`Self::wait_usable`] before creating pods.
    pub async fn start(options: Options) -> Result<Self, Error> {
        let plane = Self::start_store(options).await?;
        plane.supervisor.spawn(&CLIENTS).await?;
        Ok(plane)
    }

    async fn start_store(options: Options) -> Result<Self, Error> {
        let folder = Folder::open(&options.dir, options.durable).await?;
        let plan = Plan::new(&options, &folder).await?;
        folder.begin_start()?;
        let supervisor = Supervisor::new(plan.launches);
        let began = Instant::now();
        supervisor.spawn(&STORE).await?;
        supervisor.serving(&STORE).await?;
        let expected = options.binaries.version();
        folder.remember(expected, plan.addresses.api_server.number)?;
        Ok(Self {
            supervisor,
            version: reported_version(&plan.api).await.unwrap_or(expected),
            began,
            api: plan.api,
            kubeconfig: folder.kubeconfig(),
            options,
            authority: plan.authority,
            egress: Mutex::new(Some(plan.egress)),
            scheduler_output: (folder.log(Component::Scheduler).metadata())
                .map_or(0, |log| log.len()),
            addresses: plan.addresses,
            folder,
        })
    }

    /// Waits until every component does its work, and the namespace `default` takes pods.
    pub async fn wait_usable(&self) -> Result<(), Error> {
        self.supervisor.serving(&CLIENTS).await?;
        self.wait_for_scheduler().await?;
        self.wait_for_controllers().await
    }

    async fn wait_for_scheduler(&self) -> Result<(), Error> {
        let component = Component::Scheduler;
        let Some(probe) = self.supervisor.probe(component) else {
            return Ok(());
        };
        let check = || working::scheduler(probe);
        let log = self.folder.log(component);
        let is_custom = self.options.settings.scheduler.binary.is_some();
        let line = tokio::select! {
            outcome = self.supervisor.until(component, "begin to schedule", check) => return outcome,
            line = working::missing_kind(&log, self.scheduler_output, is_custom) => line,
        };
        if !is_custom {
            return Err(Error::MissingApi(line));
        }
        // Whoever is to install its CRD is waiting for the cluster to be ready.
        tracing::warn!("the scheduler schedules nothing until its CRD is installed: {line}");
        Ok(())
    }

    async fn wait_for_controllers(&self) -> Result<(), Error> {
        let args = &self.options.settings.controller_manager.args;
        if flags::value_of(args, "controllers").is_some() {
            // The user may have turned off those that fill a namespace, or all.
            return Ok(());
        }
        let (supervisor, component) = (&self.supervisor, Component::ControllerManager);
        let (goal, check) = ("set up the namespace default", || self.takes_pods());
        supervisor.until(component, goal, check).await?;
        // In a cluster that resumes, the namespace shows only the work of an earlier start.
        let Some(probe) = supervisor.probe(component) else {
            return Ok(());
        };
        let check = || working::controller_manager(probe);
        supervisor
            .until(component, "start its controllers", check)
            .await
    }

    async fn takes_pods(&self) -> Result<(), String> {
        const DEFAULT: &str = "/api/v1/namespaces/default";
        let account = self
            .api
            .get(&format!("{DEFAULT}/serviceaccounts/default"))
            .await?;
        // From 1.21 on, pods get a projected token and the CA's ConfigMap in place of a Secret.
        if self.version.minor >= 21 {
            self.api
                .get(&format!("{DEFAULT}/configmaps/kube-root-ca.crt"))
                .await?;
        } else if field(&account, "/secrets/0/name").is_none() {
            return Err("its ServiceAccount has no token".into());
        }
        Ok(())
    }

    /// An administrator's kubeconfig.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// The authority that signed the API server's certificate for kubelets, as PEM.
    pub fn client_authority(&self) -> Result<String, Error> {
        std::fs::read_to_string(&self.authority).map_err(Error::file(&self.authority))
    }

    /// The socket on which the API server sends a `CONNECT` for each kubelet, pod or Service that it
    /// wants to reach. Only the first call gets it.
    pub fn take_egress(&self) -> Option<UnixListener> {
        self.egress.lock().take()
    }

    pub fn gate(&self, component: Component) -> Option<Arc<Gate>> {
        self.addresses.gates.get(&component).cloned()
    }

    /// A kubectl that fits the API server, if one was found.
    pub fn kubectl(&self) -> Option<&Path> {
        self.options.binaries.kubectl()
    }

    /// How long the controller manager lets a node be silent.
    pub fn node_grace_period(&self) -> Duration {
        let args = &self.options.settings.controller_manager.args;
        let given = flags::value_of(args, flags::GRACE_PERIOD);
        let stock = Duration::from_secs(if self.version.minor < 32 { 40 } else { 50 });
        given
            .and_then(|text| fauxlet_formats::parse_duration(text).ok())
            .or(flags::grace_period(self.options.lease_interval))
            .unwrap_or(stock)
    }

    /// The time since its first component was started.
    pub fn age(&self) -> Duration {
        self.began.elapsed()
    }

    /// Resolves when a component dies, with its name and the end of its log.
    pub async fn failed(&self) -> Error {
        self.supervisor.death().await.into()
    }

    /// Stops a component, which is not a death. The others keep running.
    pub async fn stop_component(&self, component: Component) {
        self.supervisor.stop(component).await;
    }

    /// Starts a stopped component, and waits until the control plane serves again. While etcd or
    /// the API server is stopped, one that needs it is only marked, and starts together with it.
    pub async fn start_component(&self, component: Component) -> Result<(), Error> {
        self.supervisor.release(component);
        for stage in [STORE, CLIENTS] {
            self.supervisor.spawn(&stage).await?;
            self.supervisor.serving(&stage).await?;
        }
        Ok(())
    }

    /// Stops every component and waits until they are gone. The data stays.
    pub async fn shutdown(&self) {
        for component in Component::VARIANTS.iter().copied().rev() {
            self.supervisor.stop(component).await;
        }
    }
}

async fn reported_version(api: &Probe) -> Option<Version> {
    Version::from_git_version(&field(&api.get("/version").await.ok()?, "/gitVersion")?)
}

fn field(json: &str, pointer: &str) -> Option<String> {
    let value: Value = serde_json::from_str(json).ok()?;
    Some(value.pointer(pointer)?.as_str()?.to_owned())
}

/// For a lock or a port, which a control plane that was just killed holds a moment longer.
async fn retry_briefly<T, E>(attempt: impl Fn() -> Result<T, E>) -> Result<T, E> {
    let deadline = tokio::time::Instant::now() + Duration::from_secs(2);
    loop {
        match attempt() {
            Err(_) if tokio::time::Instant::now() < deadline => tokio::time::sleep(POLL).await,
            outcome => return outcome,
        }
    }
}
