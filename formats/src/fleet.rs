//! The fleet file, checked and with its defaults filled in.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::{AdoptRule, BehaviorRule, DurationRange, Quirk, Resources, Version, format_duration};

/// A set of pools under one name.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Fleet {
    /// Marks the nodes that this fleet owns.
    pub name: String,
    pub pools: Vec<Pool>,
    /// The first rule that matches a Node applies. Each names one of the pools.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub adopt: Vec<AdoptRule>,
    /// The first rule that matches a pod applies.
    pub behaviors: Vec<BehaviorRule>,
    pub control_plane: ControlPlane,
}

/// Nodes that are alike, named `<name>-<index>`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Pool {
    pub name: String,
    pub count: u32,
    /// Always holds cpu, memory, ephemeral-storage, pods and both sizes of huge page.
    pub capacity: Resources,
    /// What allocatable lacks of capacity.
    pub reserved: Resources,
    /// The values of a label are dealt out to the nodes in turn. No list is empty.
    #[serde(serialize_with = "print_labels")]
    pub labels: BTreeMap<String, Vec<String>>,
    pub annotations: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    /// `{node}` stands for the node's name.
    #[serde(skip_serializing_if = "Option::is_none", rename = "providerID")]
    pub provider_id: Option<String>,
    /// Whether nodes publish an InternalIP. Unset, they do under `up` and do not under `run`.
    #[serde(skip_serializing_if = "Option::is_none", rename = "internalIP")]
    pub internal_ip: Option<bool>,
    /// The images that a new node has. Unset, it has every image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<Vec<String>>,
    pub node_info: NodeInfo,
    pub kubelet: Kubelet,
    pub timing: Timing,
    pub transport: Transport,
    pub device_plugins: Vec<Plugin<DevicePlugin>>,
    pub dra_drivers: Vec<Plugin<DraDriver>>,
}

impl Pool {
    /// The name of the node at `index`, from 0.
    pub fn node_name(&self, index: u32) -> String {
        format!("{}-{index}", self.name)
    }

    /// The labels that the node of this index is dealt.
    pub fn labels_of(&self, index: u32) -> impl Iterator<Item = (&str, &String)> {
        self.labels.iter().filter_map(move |(key, values)| {
            let turn = (index as usize).checked_rem(values.len())?;
            Some((key.as_str(), values.get(turn)?))
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Taint {
    pub key: String,
    pub value: String,
    /// `NoSchedule`, `PreferNoSchedule` or `NoExecute`.
    pub effect: String,
}

/// What a node says of its machine in `status.nodeInfo`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeInfo {
    pub architecture: String,
    pub operating_system: String,
    pub os_image: String,
    pub kernel_version: String,
    pub container_runtime_version: String,
}

/// The settings of a pool's kubelets.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Kubelet {
    /// Unset, the cluster's version without its known bugs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<Version>,
    pub feature_gates: BTreeMap<String, bool>,
    #[serde(serialize_with = "print_quirks")]
    pub quirks: BTreeMap<Quirk, bool>,
    #[serde(serialize_with = "print_duration")]
    pub lease_interval: Duration,
    /// Divides every wait that a kubelet makes on purpose. Finite and above zero.
    pub time_scale: f64,
    pub events: Events,
    pub topology_policy: TopologyPolicy,
    pub topology_scope: TopologyScope,
    /// The whole time that a graceful shutdown gives to pods.
    #[serde(serialize_with = "print_duration")]
    pub shutdown_grace_period: Duration,
    /// The last part of that time, which is kept for critical pods.
    #[serde(serialize_with = "print_duration")]
    pub shutdown_grace_period_critical_pods: Duration,
    /// The cap of the restart back-off.
    #[serde(serialize_with = "print_duration")]
    pub max_container_restart_period: Duration,
    /// Names, or prefixes that end in `*`.
    pub allowed_unsafe_sysctls: Vec<String>,
    /// Registers with the taint that a cloud controller removes.
    pub external_cloud_provider: bool,
    /// Whether the host has AppArmor; without it, a pod that asks for a profile is rejected.
    pub app_armor: bool,
}

/// Which events a node posts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Events {
    All,
    Warnings,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopologyPolicy {
    None,
    BestEffort,
    Restricted,
    SingleNumaNode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TopologyScope {
    Container,
    Pod,
}

/// How long a machine takes to start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    /// From power to the start of the kubelet.
    pub boot: DurationRange,
    /// From then until the pod network is ready.
    pub network_ready: DurationRange,
    /// From then until plugins start, but for those that start first.
    pub plugin_start: DurationRange,
}

/// How a node reaches its built-in plugins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// Unix sockets while the open-file limit allows, else memory.
    Auto,
    Unix,
    Memory,
}

/// A device plugin or DRA driver that runs on each node of a pool.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plugin<B> {
    /// Whether it is back before a starting kubelet admits its pods.
    pub starts_first: bool,
    #[serde(flatten)]
    pub source: PluginSource<B>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum PluginSource<B> {
    BuiltIn(B),
    Command(PluginCommand),
}

/// A program to start for each node. `{root}`, `{node}`, `{cdi}` and `{kubeconfig}` are
/// replaced in its arguments and environment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginCommand {
    /// The program and its arguments. A relative path is already resolved against the file's folder.
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Shows the node's folder at `/var/lib/kubelet` and its CDI folder at `/var/run/cdi`.
    pub mount_namespace: bool,
}

/// The built-in device plugin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DevicePlugin {
    pub resource: String,
    pub count: u32,
    /// Devices are split evenly over this many NUMA nodes. With 0 they have no topology.
    pub numa_nodes: u32,
    /// Asks for PreStartContainer calls.
    pub pre_start: bool,
    /// Offers GetPreferredAllocation.
    pub preferred_allocation: bool,
}

/// The built-in DRA driver.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DraDriver {
    pub name: String,
    pub count: u32,
    pub attributes: BTreeMap<String, Attribute>,
    pub capacity: Resources,
    /// Whether a repeated prepare writes the claim's CDI spec again.
    pub rewrite_cdi: bool,
    /// The extended resource that the driver's DeviceClass backs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extended_resource: Option<String>,
}

/// The value of a DRA device's attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attribute {
    Bool(bool),
    Int(i64),
    String(String),
    /// Written as `{version: 1.2.3}`.
    Version(String),
}

/// The control plane that `up` starts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ControlPlane {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubernetes: Option<Version>,
    /// For every component, and for the kubelets unless their pool says otherwise.
    pub feature_gates: BTreeMap<String, bool>,
    pub etcd: ComponentSettings,
    pub api_server: ComponentSettings,
    pub scheduler: ComponentSettings,
    pub controller_manager: ComponentSettings,
}

/// Changes to one component. Relative paths are already resolved against the file's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct ComponentSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binary: Option<PathBuf>,
    /// Added after fauxlet's own flags, which they override.
    pub args: Vec<String>,
    /// A KubeSchedulerConfiguration; for the scheduler only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub config: Option<PathBuf>,
}

/// A process of the control plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Component {
    Etcd,
    ApiServer,
    Scheduler,
    ControllerManager,
}

impl<B> Plugin<B> {
    /// Its settings, if it is built in.
    pub fn settings(&self) -> Option<&B> {
        match &self.source {
            PluginSource::BuiltIn(settings) => Some(settings),
            PluginSource::Command(_) => None,
        }
    }
}

impl Fleet {
    /// Adds a rule after the others, and its pool, with no nodes, if there is none of that name.
    pub fn add_adoption(&mut self, rule: AdoptRule) {
        if self.pools.iter().all(|pool| pool.name != rule.pool) {
            self.pools.push(Pool {
                count: 0,
                ..Pool::named(&rule.pool)
            });
        }
        self.adopt.push(rule);
    }
}

impl Serialize for Attribute {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(value) => value.serialize(serializer),
            Self::Int(value) => value.serialize(serializer),
            Self::String(value) => value.serialize(serializer),
            Self::Version(value) => serializer.collect_map([("version", value)]),
        }
    }
}

fn print_duration<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&format_duration(*duration))
}

fn print_quirks<S: Serializer>(
    quirks: &BTreeMap<Quirk, bool>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(quirks.iter().map(|(quirk, on)| (quirk.name(), on)))
}

/// A label that every node has alike is text, and not a list of one.
fn print_labels<S: Serializer>(
    labels: &BTreeMap<String, Vec<String>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(labels.len()))?;
    for (key, values) in labels {
        match &values[..] {
            [value] => map.serialize_entry(key, value)?,
            _ => map.serialize_entry(key, values)?,
        }
    }
    map.end()
}
