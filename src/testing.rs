//! A control plane and a fleet inside a Rust test.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use fauxlet_formats::{Fault, Fleet, Problems, Tree};
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::fleet::{self, FaultState, Refusal, Running, Target};

/// The longest wait for nodes to be Ready, or for a fault to reach a state.
const PATIENCE: Duration = Duration::from_secs(600);
const POLL: Duration = Duration::from_millis(20);

/// Why a [`Cluster`] did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The fleet or the fault is wrong, or names something that is not there.
    #[error("{0}")]
    Input(String),
    /// The machine or the control plane failed.
    #[error("{0}")]
    Environment(String),
}

/// A fault that [`Cluster::inject`] has set going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FaultId(u64);

/// A real control plane with a fleet on it. Dropping it stops both and removes their files.
///
/// It runs on threads of its own, so a test that blocks does not hold up its nodes.
///
/// ```no_run
/// use fauxlet::{Cluster, kube};
/// use fauxlet::k8s_openapi::api::core::v1::Node;
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let cluster = Cluster::start("pools: [{name: gpu, count: 3}]").await?;
/// let nodes = kube::Api::<Node>::all(cluster.client());
/// let boot_id = |node: Node| Some(node.status?.node_info?.boot_id);
/// let before = boot_id(nodes.get("gpu-0").await?);
///
/// let reboot = cluster.inject("{kind: reboot, nodes: [gpu-0]}").await?;
/// cluster.recovered(reboot).await?;
/// assert_ne!(boot_id(nodes.get("gpu-0").await?), before);
/// # Ok(()) }
/// ```
pub struct Cluster {
    started: Started,
    _thread: Thread,
}

struct Started {
    fleet: Arc<Running>,
    client: kube::Client,
    runtime: Handle,
}

struct Thread {
    stop: CancellationToken,
    handle: Option<JoinHandle<()>>,
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.stop.cancel();
        // A panic there has been printed, and a second one would abort a test that is unwinding.
        let _ = self.handle.take().map(JoinHandle::join);
    }
}

impl Cluster {
    /// Starts the fleet that this YAML or JSON describes, and waits until its nodes are Ready.
    /// Relative paths in it start from the working directory.
    pub async fn start(fleet: &str) -> Result<Self, Error> {
        let fleet =
            Tree::parse(fleet.as_bytes())?.decode(|field| Fleet::decode(field, Path::new(".")))?;
        let (stop, (report, started)) = (CancellationToken::new(), oneshot::channel());
        let stopped = stop.clone();
        let serve = move || match tokio::runtime::Runtime::new() {
            Ok(runtime) => runtime.block_on(serve(fleet, report, stopped)),
            Err(error) => drop(report.send(Err(broken(error)))),
        };
        let handle = std::thread::Builder::new()
            .name("fauxlet".to_owned())
            .spawn(serve);
        let thread = Thread {
            stop,
            handle: Some(handle.map_err(broken)?),
        };
        let cluster = Self {
            started: started.await.map_err(broken)??,
            _thread: thread,
        };
        cluster
            .on_fleet("the nodes to be Ready", async |fleet| {
                fleet.ready().await;
                Ok(())
            })
            .await?;
        Ok(cluster)
    }

    /// A client with an administrator's rights.
    pub fn client(&self) -> kube::Client {
        self.started.client.clone()
    }

    /// The same as a file, for other programs and clients.
    pub fn kubeconfig(&self) -> PathBuf {
        self.started.fleet.dir().join(fleet::KUBECONFIG_FILE)
    }

    /// Sets going the fault that this YAML or JSON describes. It takes hold a moment later.
    pub async fn inject(&self, fault: &str) -> Result<FaultId, Error> {
        let fault = Fault::parse(fault.as_bytes())?;
        self.on_fleet("the fault to be accepted", async |fleet| {
            Ok(FaultId(fleet.inject(fault).await?.id))
        })
        .await
    }

    /// Waits until a fault has taken hold on all its nodes.
    pub async fn active(&self, fault: FaultId) -> Result<(), Error> {
        self.reached(fault, FaultState::Active).await
    }

    /// Ends a fault. Its nodes take a while to recover.
    pub async fn heal(&self, fault: FaultId) -> Result<(), Error> {
        self.on_fleet("the fault to end", async move |fleet| {
            Ok(fleet.heal(fault.0).await?)
        })
        .await
    }

    /// Waits until a fault has ended and its nodes are Ready again.
    pub async fn recovered(&self, fault: FaultId) -> Result<(), Error> {
        self.reached(fault, FaultState::Recovered).await
    }

    /// Adds nodes to a pool, or removes its last ones. New nodes are still starting on return.
    pub async fn scale(&self, pool: &str, count: u32) -> Result<(), Error> {
        let pool = pool.to_owned();
        self.on_fleet("the pool to scale", async move |fleet| {
            Ok(fleet.scale(&pool, count).await?)
        })
        .await
    }

    /// A node's pods, devices and gRPC calls, as `GET /v1/nodes/{name}` gives them.
    pub async fn node(&self, name: &str) -> Result<serde_json::Value, Error> {
        let name = name.to_owned();
        let report = async move |fleet: Arc<Running>| {
            serde_json::to_value(fleet.node(&name).await?).map_err(broken)
        };
        self.on_fleet("the node's report", report).await
    }

    async fn reached(&self, fault: FaultId, state: FaultState) -> Result<(), Error> {
        let wait = async move |fleet: Arc<Running>| loop {
            let view = fleet.fault(fault.0)?;
            match view
                .progress
                .iter()
                .find_map(|progress| progress.error.as_ref())
            {
                Some(error) => return Err(broken(error)),
                None if view.state >= state => return Ok(()),
                None => sleep(POLL).await,
            }
        };
        self.on_fleet(&format!("the fault to be {}", state.name()), wait)
            .await
    }

    /// Runs `work` on the fleet's runtime, where the tasks that it spawns belong.
    async fn on_fleet<T, F>(
        &self,
        what: &str,
        work: impl FnOnce(Arc<Running>) -> F,
    ) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let fleet = self.started.fleet.clone();
        let (work, late) = (
            work(fleet.clone()),
            broken(format!("waited {PATIENCE:?} for {what}")),
        );
        let task = self.started.runtime.spawn(async move {
            tokio::select! {
                biased;
                error = fleet.failed() => Err(error.into()),
                done = timeout(PATIENCE, work) => done.unwrap_or(Err(late)),
            }
        });
        task.await.map_err(broken)?
    }
}

async fn serve(
    fleet: Fleet,
    report: oneshot::Sender<Result<Started, Error>>,
    stop: CancellationToken,
) {
    let options = fleet::Options {
        fleet,
        target: Target::Up {
            kubernetes: None,
            bin_dir: None,
        },
        dir: None,
        taint: false,
        seed: fastrand::u64(..),
        name_prefix: String::new(),
        // None, since nobody could read it in a temporary folder.
        history: Default::default(),
    };
    let fleet = match stop.run_until_cancelled(Running::start(options)).await {
        Some(Ok(fleet)) => Arc::new(fleet),
        Some(Err(error)) => return drop(report.send(Err(error.into()))),
        None => return,
    };
    let _ = report.send(Ok(Started {
        client: fleet.client(),
        runtime: Handle::current(),
        fleet: fleet.clone(),
    }));
    stop.cancelled().await;
    if let Err(error) = fleet.shutdown().await {
        tracing::warn!("{error}");
    }
}

fn broken(error: impl ToString) -> Error {
    Error::Environment(error.to_string())
}

impl From<Problems> for Error {
    fn from(problems: Problems) -> Self {
        Self::Input(problems.to_string())
    }
}

impl From<fleet::Error> for Error {
    fn from(error: fleet::Error) -> Self {
        match error {
            fleet::Error::Input(message) => Self::Input(message),
            fleet::Error::Environment(message) => Self::Environment(message),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        fleet::Error::from(refusal).into()
    }
}
