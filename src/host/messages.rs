//! What passes between a node's handle and its task.

use std::sync::Arc;

use fauxlet_formats::{Action, Strike};
use fauxlet_model::{DeviceUse, GpuReading, Holdings, Log, LogName, NoLog, Power, Usage};
use serde::Serialize;
use tokio::sync::{oneshot, watch};
use utoipa::ToSchema;

use super::plugins::{ActiveFault, Misfit, PluginsReport};

/// A node at a glance.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeState {
    pub power: Power,
    pub kubelet_running: bool,
    /// Whether its kubelet is in touch with the API server and has posted Ready.
    pub ready: bool,
    /// Whether it is Ready, has published its devices, and has nothing more to tell.
    pub settled: bool,
    /// Empty until it has booted.
    pub boot_id: String,
    /// The pods that are admitted and have not ended. With no kubelet, those that the last one held.
    pub pod_count: usize,
    /// What [`super::NodeHandle::device_use`] last counted, unless the node has woken since.
    #[serde(skip)]
    pub device_use: Option<DeviceUse>,
    #[serde(skip)]
    pub is_cut_off: bool,
    /// Whether somebody else has its Node.
    #[serde(skip)]
    pub is_lost: bool,
    /// The plugins that it has waited for in vain, and still lacks.
    #[serde(skip)]
    pub missing_plugins: Option<Arc<str>>,
    #[serde(skip)]
    pub warnings: Arc<std::collections::BTreeMap<fauxlet_model::api::Uid, fauxlet_model::Warning>>,
    /// What keeps it from working.
    pub problem: Option<String>,
}

/// A node in full.
#[derive(Serialize, ToSchema)]
pub struct NodeReport {
    #[serde(flatten)]
    pub holdings: Holdings,
    #[serde(flatten)]
    pub plugins: PluginsReport,
}

pub(super) enum Command {
    Fitness(Arc<Action>, oneshot::Sender<Result<usize, Misfit>>),
    CountHits(Arc<Strike>, oneshot::Sender<usize>),
    Strike(Arc<Strike>, oneshot::Sender<usize>),
    Apply(u64, ActiveFault, oneshot::Sender<()>),
    Heal(u64, oneshot::Sender<()>),
    Report(oneshot::Sender<NodeReport>),
    Question(Question),
    ReadGpus(oneshot::Sender<Option<Vec<GpuReading>>>),
    CountDevices(oneshot::Sender<DeviceUse>),
    Stop(oneshot::Sender<()>),
}

/// Why a node does not answer.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Silence {
    #[error("is off")]
    Off,
    #[error("is cut off")]
    CutOff,
    #[error("has no kubelet running")]
    NoKubelet,
    #[error("has left the fleet")]
    Gone,
}

pub type Answer<T> = oneshot::Sender<Result<T, Silence>>;

/// A log that the node keeps up to date for as long as it answers and has that container.
pub type LiveLog = watch::Receiver<Log>;

pub enum Question {
    Presence(Answer<()>),
    Usage(Answer<Usage>),
    Log(LogName, Answer<Result<LiveLog, NoLog>>),
}
