//! What a fault does. Each group of kinds has one handler, which matches it in full.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum::IntoStaticStr;

use super::plugin::{DeviceChoice, DeviceRef, Devices, PluginFault};
use super::program::{NO_NODES, ProgramFault};
use crate::limits::MAX_TEXT_BYTES;
use crate::names::{self, DnsLabel, Image, LabelKey, ObjectName};
use crate::schema::{extended, reader, rule};
use crate::{Component, DurationRange, Gpu, Identity, Object, Selector, misspelt, shapes};

/// The common fields that a kind does not take, for its `x-without`.
const ONCE: [&str; 1] = ["for"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Action {
    Power(PowerFault),
    Network(NetworkFault),
    Model(ModelFault),
    Strike(Strike),
    Plugin(PluginFault),
    Cluster(ClusterFault),
    Program(ProgramFault),
}

/// On a machine's power, or its kubelet's process.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr
)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum PowerFault {
    /// Cuts the power and boots again.
    Reboot(Outage),
    /// Cuts the power, and keeps it off until the fault ends.
    PowerOff(Outage),
    /// Cuts the power, and boots another machine under the same name.
    Replace(Outage),
    /// Restarts the kubelet. Containers go on.
    KubeletRestart,
    /// Stops the kubelet until the fault ends. Containers go on.
    KubeletStop,
}

/// On a node's way to the API server.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr
)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum NetworkFault {
    /// Cuts the node's way to the API server.
    Partition,
    /// Slows the node's way to the API server.
    ApiDelay {
        /// The added latency.
        #[schemars(example = &"100ms..2s")]
        delay: DurationRange,
    },
}

/// What a kubelet meets on its machine, for as long as the fault lasts.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr
)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ModelFault {
    /// Sets a node condition. Memory, disk and PID pressure also reject and evict pods.
    Condition(NodeCondition),
    /// Fails image pulls.
    ImagePullError {
        /// Only this image. Default: all.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<Image>")]
        image: Option<String>,
        /// The error's text.
        #[serde(default = "pull_error")]
        #[schemars(length(max = MAX_TEXT_BYTES))]
        message: String,
    },
    /// Fails the creation of pod sandboxes.
    SandboxError {
        /// The error's text.
        #[serde(default = "sandbox_error")]
        #[schemars(length(max = MAX_TEXT_BYTES))]
        message: String,
    },
}

/// What hits the containers or the disk of a machine at one moment, with or without a kubelet.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr
)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Strike {
    /// Ends the running containers that match, once.
    #[schemars(extend("x-without" = ONCE))]
    ContainerExit(ContainerExit),
    /// Deletes or corrupts a kubelet's checkpoint, once.
    #[schemars(extend("x-without" = ONCE))]
    CheckpointLoss {
        /// Which one.
        #[serde(default)]
        checkpoint: Checkpoint,
        /// Damages the file in place of deleting it.
        #[serde(default)]
        corrupt: bool,
    },
    /// Ends the containers that hold a GPU. A fatal Xid also takes it out of use until the fault ends.
    GpuXid(Xid),
}

/// On the control plane, or on what it stores.
#[derive(
    Clone,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    JsonSchema,
    IntoStaticStr
)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ClusterFault {
    /// Deletes the Node object, once, and leaves its pods.
    #[schemars(extend("x-without" = ONCE))]
    DeleteNode,
    /// Stops a component of the control plane that `up` started, until the fault ends.
    #[schemars(extend("x-without" = NO_NODES))]
    ControlPlaneStop {
        /// The component.
        component: Component,
    },
}

fn pull_error() -> String {
    "failed to pull and unpack image: injected fault".to_owned()
}

fn sandbox_error() -> String {
    "failed to setup network for sandbox: injected fault".to_owned()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Outage {
    /// Shuts pods down first.
    #[serde(default)]
    pub graceful: bool,
}

/// A condition to hold a node in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = rule(Self::fill_in))]
pub struct NodeCondition {
    /// The condition, such as MemoryPressure, Ready or one of your own.
    #[serde(rename = "type")]
    #[schemars(extend("examples" = ["MemoryPressure", "DiskPressure", "PIDPressure", "Ready"]))]
    #[schemars(with = "LabelKey", transform = reader(|field| field.name(condition_type)))]
    pub kind: String,
    /// Its status. Default: False for Ready, else True.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    #[schemars(with = "ConditionStatus")]
    pub status: String,
    /// Its reason.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub reason: Option<String>,
    /// Its message.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub message: Option<String>,
}

/// Running containers to end.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(Self::fill_in))]
pub struct ContainerExit {
    /// Only pods in this namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<DnsLabel>")]
    pub namespace: Option<String>,
    /// Only pods of this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ObjectName>")]
    pub pod: Option<String>,
    /// Only pods with these labels.
    #[serde(skip_serializing_if = "Selector::is_empty")]
    #[schemars(with = "SomeLabels")]
    pub labels: Selector,
    /// Only containers of this name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<DnsLabel>")]
    pub container: Option<String>,
    /// The exit code. Default: 1, or 137 with `oomKilled`.
    #[schemars(range(min = 0, max = 255), extend("default" = 1, "examples" = [0, 1]))]
    pub exit_code: i32,
    /// Ends them as OOMKilled.
    pub oom_killed: bool,
}

/// An error that NVIDIA's driver reports of a GPU.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(transform = rule(Self::check))]
pub struct Xid {
    /// Its number. 13, 31, 43, 45, 68 and 109 are an application's, and all others fatal.
    #[schemars(range(min = 1, max = 999), extend("examples" = [79, 48]))]
    pub xid: u32,
    #[serde(flatten)]
    pub devices: DeviceChoice,
}

impl Xid {
    pub fn is_fatal(&self) -> bool {
        ![13, 31, 43, 45, 68, 109].contains(&self.xid)
    }

    /// Whether it is on the GPU at this place, which may also be named by its UUID or by any device on it.
    pub fn is_on(&self, machine: &Identity, place: usize, gpu: &Gpu) -> bool {
        let means_it = |device: &DeviceRef| match device {
            DeviceRef::Index(index) => *index == place,
            DeviceRef::Id(id) => {
                machine.own(&gpu.uuid).as_ref() == Some(id)
                    || gpu.offers.iter().any(|it| machine.fill(&it.id) == *id)
            }
        };
        self.devices.ids.is_empty() || self.devices.ids.iter().any(means_it)
    }

    fn check(&mut self, fault: &Object) {
        if !self.is_fatal() {
            fault.forbid(
                &ONCE,
                "does not belong to an application's Xid, which leaves nothing to end",
            );
        }
    }
}

/// A file in which a kubelet keeps what it has given to pods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Checkpoint {
    #[default]
    Devices,
    Dra,
    Cpus,
}

const STATUSES: [&str; 3] = ["True", "False", "Unknown"];

shapes! {
    struct ConditionStatus: json!({"type": "string", "enum": STATUSES}), |field| match field.text()? {
        // What a JSON boolean, or a YAML tool's reading of `True`, comes to.
        "true" => Some("True"),
        "false" => Some("False"),
        _ => field.keyword(&STATUSES),
    };
    /// A selector that rules something out.
    pub(super) struct SomeLabels: extended::<Selector>(json!({"pattern": r"\S", "minProperties": 1}));
}

impl Action {
    /// The value of `kind`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Power(fault) => fault.into(),
            Self::Network(fault) => fault.into(),
            Self::Model(fault) => fault.into(),
            Self::Strike(fault) => fault.into(),
            Self::Plugin(fault) => fault.into(),
            Self::Cluster(fault) => fault.into(),
            Self::Program(fault) => fault.into(),
        }
    }

    pub fn has_nodes(&self) -> bool {
        self.component().is_none() && !matches!(self, Self::Program(_))
    }

    /// How many devices it takes at random on each node.
    pub fn device_count(&self) -> Option<u32> {
        match self {
            Self::Strike(Strike::GpuXid(Xid { devices, .. }))
            | Self::Plugin(
                PluginFault::DeviceUnhealthy(Devices { devices, .. })
                | PluginFault::DeviceRemoved(Devices { devices, .. }),
            ) => devices.device_count,
            _ => None,
        }
    }

    /// Makes it take these devices.
    pub fn aim_at(&mut self, ids: Vec<DeviceRef>) {
        if let Self::Strike(Strike::GpuXid(Xid { devices, .. }))
        | Self::Plugin(
            PluginFault::DeviceUnhealthy(Devices { devices, .. })
            | PluginFault::DeviceRemoved(Devices { devices, .. }),
        ) = self
        {
            (devices.ids, devices.device_count) = (ids, None);
        }
    }

    /// Whether it happens at one moment, and leaves nothing to end.
    pub fn is_one_shot(&self) -> bool {
        matches!(
            self,
            Self::Strike(_) | Self::Cluster(ClusterFault::DeleteNode)
        ) && self.fatal_xid().is_none()
    }

    pub fn fatal_xid(&self) -> Option<&Xid> {
        match self {
            Self::Strike(Strike::GpuXid(xid)) => Some(xid).filter(|it| it.is_fatal()),
            _ => None,
        }
    }

    /// Whether it is in a machine's devices, and so leaves with that machine.
    pub fn is_in_hardware(&self) -> bool {
        self.fatal_xid().is_some()
            || matches!(
                self,
                Self::Plugin(PluginFault::DeviceUnhealthy(_) | PluginFault::DeviceRemoved(_))
            )
    }

    /// Whether it ends even without `for`.
    pub fn ends_by_itself(&self) -> bool {
        self.is_one_shot()
            || matches!(
                self,
                Self::Power(
                    PowerFault::Reboot(_) | PowerFault::Replace(_) | PowerFault::KubeletRestart
                ) | Self::Program(ProgramFault::ProgramKill(_))
            )
    }

    /// How it cuts the power, if it does.
    pub fn outage(&self) -> Option<Outage> {
        match self {
            Self::Power(
                PowerFault::Reboot(outage)
                | PowerFault::PowerOff(outage)
                | PowerFault::Replace(outage),
            ) => Some(*outage),
            _ => None,
        }
    }

    /// What it stops, if it acts on the control plane and on no node.
    pub fn component(&self) -> Option<Component> {
        match self {
            Self::Cluster(ClusterFault::ControlPlaneStop { component }) => Some(*component),
            _ => None,
        }
    }

    pub fn ends_containers(&self) -> bool {
        matches!(
            self,
            Self::Strike(Strike::ContainerExit(_) | Strike::GpuXid(_))
        )
    }

    /// Whether it does nothing on a node where it ends no container.
    pub fn needs_containers(&self) -> bool {
        self.ends_containers() && self.is_one_shot()
    }

    /// Whether it changes what the API server shows, and so has not taken hold before that does.
    pub fn shows_at_once(&self) -> bool {
        match self {
            Self::Plugin(fault) => fault.shows_at_once(),
            _ => self.ends_containers() || matches!(self, Self::Model(ModelFault::Condition(_))),
        }
    }

    /// What a kind that happens once has lacked, if it has hit nothing.
    pub fn miss(&self) -> &'static str {
        match self {
            Self::Strike(Strike::ContainerExit(_)) => {
                "no running container matched, so none was ended"
            }
            Self::Strike(Strike::GpuXid(_)) => {
                "no running container held such a GPU, so none was ended"
            }
            Self::Strike(Strike::CheckpointLoss { .. }) => "there was no such checkpoint to delete",
            Self::Cluster(_) => "there was no Node to delete",
            _ => "there was nothing to hit",
        }
    }
}

impl NodeCondition {
    fn fill_in(&mut self, fault: &Object) {
        if !fault.has("status") {
            self.status = if self.kind == "Ready" {
                "False"
            } else {
                "True"
            }
            .to_owned();
        }
    }
}

impl ContainerExit {
    fn fill_in(&mut self, fault: &Object) {
        if !fault.has("exitCode") {
            // 128 and SIGKILL.
            self.exit_code = if self.oom_killed { 137 } else { 1 };
        }
    }
}

/// Any name is a condition, but a misspelt standard one would have none of its effects.
fn condition_type(text: &str) -> Result<(), String> {
    let letters = text.replace(['-', '_', ' '], "");
    let long = [
        "MemoryPressure",
        "DiskPressure",
        "PIDPressure",
        "NetworkUnavailable",
    ];
    let same = long
        .into_iter()
        .chain(["Ready"])
        .find(|it| it.eq_ignore_ascii_case(&letters));
    // `Ready` is too short for a slip to be told from another word.
    match same.or_else(|| misspelt(&letters, long, 1)) {
        Some(known) if known != text => Err(format!("Kubernetes spells it {known}")),
        _ => names::label_key(text),
    }
}
