//! Faults, in the one shape that HTTP, the command line and scenarios share.

use std::time::Duration;

use serde::Serialize;

use super::{Component, DurationRange, PodMatch, Selector};

/// Something to break, where, and for how long.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// Written as `kind`, with the kind's own fields beside it.
    pub action: Action,
    pub nodes: Vec<String>,
    pub pool: Option<String>,
    pub selector: Option<Selector>,
    pub count: Option<u32>,
    pub percent: Option<f64>,
    pub seed: Option<u64>,
    pub after: Duration,
    /// The time between one node's turn and the next one's.
    pub stagger: Duration,
    /// Written as `for`. It counts from each node's turn.
    pub lasts: Option<Duration>,
}

/// What a fault does to each of its nodes.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Reboot {
        graceful: bool,
    },
    PowerOff {
        graceful: bool,
    },
    KubeletRestart,
    KubeletStop,
    Partition,
    ApiDelay {
        delay: DurationRange,
    },
    DeleteNode,
    Condition(NodeCondition),
    DeviceUnhealthy(Devices),
    DeviceRemoved(Devices),
    PluginCrash(PluginMatch),
    /// Fails calls with a gRPC status code and a message.
    PluginError {
        calls: CallMatch,
        code: i32,
        message: String,
    },
    /// Slows calls, or with no `delay` holds them until the fault ends.
    PluginDelay {
        calls: CallMatch,
        delay: Option<DurationRange>,
    },
    ContainerExit(ContainerExit),
    /// Fails the pulls of one image, or of all.
    ImagePullError {
        image: Option<String>,
        message: String,
    },
    SandboxError {
        message: String,
    },
    CheckpointLoss {
        checkpoint: Checkpoint,
        corrupt: bool,
    },
    ControlPlaneStop {
        component: Component,
    },
}

/// A condition to hold a node in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NodeCondition {
    /// Written as `type`.
    pub kind: String,
    /// `True`, `False` or `Unknown`. By default the unhealthy one: `False` for Ready, else `True`.
    pub status: String,
    pub reason: Option<String>,
    pub message: Option<String>,
}

/// Chooses plugins, by `resource` or `driver`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PluginMatch {
    Any,
    Resource(String),
    Driver(String),
}

/// Chooses devices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Devices {
    pub plugin: PluginMatch,
    /// Written as `devices`. Empty means all of the plugin's.
    pub ids: Vec<DeviceRef>,
}

/// A device, by its ID or by its place among the plugin's devices, from 0.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum DeviceRef {
    Id(String),
    Index(usize),
}

/// Chooses calls to plugins. Calls are counted on each node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallMatch {
    pub plugin: PluginMatch,
    pub rpc: Rpc,
    /// So many calls pass first.
    pub skip: u32,
    /// Then so many are hit; unset, all.
    pub times: Option<u32>,
}

/// A method that a kubelet calls on a plugin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rpc {
    GetInfo,
    NotifyRegistrationStatus,
    GetDevicePluginOptions,
    ListAndWatch,
    GetPreferredAllocation,
    Allocate,
    PreStartContainer,
    NodePrepareResources,
    NodeUnprepareResources,
    NodeWatchResources,
}

impl Rpc {
    /// The field of a fault that chooses a kind of plugin which never gets this call.
    pub fn foreign_field(self) -> Option<&'static str> {
        match self {
            Self::GetInfo | Self::NotifyRegistrationStatus => None,
            Self::NodePrepareResources
            | Self::NodeUnprepareResources
            | Self::NodeWatchResources => Some("resource"),
            _ => Some("driver"),
        }
    }
}

/// Running containers to end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContainerExit {
    /// Written as `namespace`, `pod` and `labels`.
    pub pods: PodMatch,
    pub container: Option<String>,
    pub exit_code: i32,
    pub oom_killed: bool,
}

/// A file in which a kubelet keeps what it has given to pods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Checkpoint {
    Devices,
    Dra,
}

impl Action {
    /// The value of `kind`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Reboot { .. } => "reboot",
            Self::PowerOff { .. } => "power-off",
            Self::KubeletRestart => "kubelet-restart",
            Self::KubeletStop => "kubelet-stop",
            Self::Partition => "partition",
            Self::ApiDelay { .. } => "api-delay",
            Self::DeleteNode => "delete-node",
            Self::Condition(_) => "condition",
            Self::DeviceUnhealthy(_) => "device-unhealthy",
            Self::DeviceRemoved(_) => "device-removed",
            Self::PluginCrash(_) => "plugin-crash",
            Self::PluginError { .. } => "plugin-error",
            Self::PluginDelay { .. } => "plugin-delay",
            Self::ContainerExit(_) => "container-exit",
            Self::ImagePullError { .. } => "image-pull-error",
            Self::SandboxError { .. } => "sandbox-error",
            Self::CheckpointLoss { .. } => "checkpoint-loss",
            Self::ControlPlaneStop { .. } => "control-plane-stop",
        }
    }

    /// Whether it happens at one moment, and leaves nothing to end.
    pub fn is_one_shot(&self) -> bool {
        matches!(
            self,
            Self::DeleteNode | Self::ContainerExit(_) | Self::CheckpointLoss { .. }
        )
    }

    /// Whether it ends even without `for`.
    pub fn ends_by_itself(&self) -> bool {
        self.is_one_shot() || matches!(self, Self::Reboot { .. } | Self::KubeletRestart)
    }
}

impl PluginMatch {
    /// Whether it chooses the device plugin of this resource.
    pub fn matches_resource(&self, resource: &str) -> bool {
        matches!(self, Self::Any) || matches!(self, Self::Resource(name) if name == resource)
    }

    /// Whether it chooses this DRA driver.
    pub fn matches_driver(&self, driver: &str) -> bool {
        matches!(self, Self::Any) || matches!(self, Self::Driver(name) if name == driver)
    }
}

/// gRPC's status codes by number, as grpc-go spells them.
pub(super) const GRPC_CODES: [&str; 17] = [
    "OK",
    "Canceled",
    "Unknown",
    "InvalidArgument",
    "DeadlineExceeded",
    "NotFound",
    "AlreadyExists",
    "PermissionDenied",
    "ResourceExhausted",
    "FailedPrecondition",
    "Aborted",
    "OutOfRange",
    "Unimplemented",
    "Internal",
    "Unavailable",
    "DataLoss",
    "Unauthenticated",
];

/// The name of a gRPC status code in a kubelet's messages. A number that gRPC lacks is `Unknown`.
pub fn grpc_code_name(code: i32) -> &'static str {
    let name = usize::try_from(code)
        .ok()
        .and_then(|code| GRPC_CODES.get(code));
    name.unwrap_or(&"Unknown")
}
