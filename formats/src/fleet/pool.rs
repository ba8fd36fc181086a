//! A pool, from a fleet file or a request.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::dealt;
use super::gpus::{GpuApi, Gpus};
use super::hardware::{Hardware, HardwareCache};
use super::kubelet::{CpuManagerPolicy, Kubelet};
use super::node_info::NodeInfo;
use super::plugin::{CsiDriver, DevicePlugin, DraDriver, Plugin, PluginCommand, built_in};
use super::static_pod::StaticPod;
use super::taint::{Taint, TaintText};
use crate::limits::{MAX_FLEET_DEVICES, MAX_NODES, MAX_PLUGINS, MAX_TEXT_BYTES};
use crate::names::{self, Image, LabelKey, LabelValue, PoolName};
use crate::resources::OfNode;
use crate::schema::{Either, Map, OneOrMore, extended, rule};
use crate::{DurationRange, Object, Origin, Problems, Quantity, Resources, Tree, quoted, shapes};

/// The API server's limit on an object's annotations.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;
const MAX_STATIC_PODS: usize = 32;
const MAX_LEVELS: usize = 16;
/// Of a node whose CPUs are handed out one by one. Linux has no more.
const MAX_CPUS: i64 = 8192;
/// The labels that fauxlet sets itself.
const RESERVED_LABELS: [&str; 2] = [names::POOL_LABEL, names::FLEET_LABEL];

/// Nodes that are alike, named `<name>-<index>`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(Self::check))]
pub struct Pool {
    #[serde(skip_serializing_if = "String::is_empty")]
    #[schemars(with = "PoolName")]
    pub name: String,
    #[schemars(range(max = MAX_NODES))]
    pub count: u32,
    /// Of each node. A resource that is left out keeps its default.
    #[schemars(with = "OfNode")]
    pub capacity: Resources,
    /// What allocatable lacks of capacity.
    #[schemars(with = "OfNode")]
    pub reserved: Resources,
    /// The values of a label are dealt out to the nodes in turn.
    #[serde(with = "dealt")]
    #[schemars(with = "Map<NodeLabel, OneOrMore<LabelValue>>")]
    pub labels: BTreeMap<String, Vec<String>>,
    /// Nested labels, from the widest to the narrowest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_LEVELS))]
    pub topology: Vec<Level>,
    #[schemars(with = "Map<AnnotationKey, String>")]
    pub annotations: BTreeMap<String, String>,
    #[schemars(with = "Vec<Either<TaintText, Taint>>", extend("uniqueItems" = true))]
    pub taints: Vec<Taint>,
    /// `{node}` stands for the node's name.
    #[serde(skip_serializing_if = "Option::is_none", rename = "providerID")]
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub provider_id: Option<String>,
    /// Whether nodes publish an InternalIP. Unset, they do under `up` and do not under `run`.
    #[serde(skip_serializing_if = "Option::is_none", rename = "internalIP")]
    pub internal_ip: Option<bool>,
    /// The images that a new node has. Unset, it has every image.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Vec<Image>>")]
    pub images: Option<Vec<String>>,
    pub node_info: NodeInfo,
    pub kubelet: Kubelet,
    pub timing: Timing,
    pub transport: Transport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpus: Option<Gpus>,
    #[schemars(length(max = MAX_PLUGINS))]
    pub device_plugins: Vec<Plugin<DevicePlugin>>,
    #[schemars(length(max = MAX_PLUGINS))]
    pub dra_drivers: Vec<Plugin<DraDriver>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_PLUGINS))]
    pub csi_drivers: Vec<Plugin<CsiDriver>>,
    /// Pods that each node runs by itself, and shows through a mirror pod.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_STATIC_PODS))]
    pub static_pods: Vec<StaticPod>,
    #[serde(skip)]
    pub hardware_cache: HardwareCache,
}

/// A label whose value `size` nodes share in turn: `rack-0`, `rack-1` and on for `example.com/rack`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Level {
    #[schemars(with = "NodeLabel")]
    pub label: String,
    #[schemars(range(min = 1, max = MAX_NODES))]
    pub size: u32,
}

/// How long a machine takes to start.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[serde(rename_all = "camelCase", default)]
pub struct Timing {
    /// From power to the start of the kubelet.
    pub boot: DurationRange,
    /// From then until the pod network is ready.
    pub network_ready: DurationRange,
    /// From then until plugins start, but for those that start first.
    pub plugin_start: DurationRange,
}

/// How a node reaches its built-in plugins. `auto` is Unix sockets while the open-file limit allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    Auto,
    Unix,
    Memory,
}

shapes! {
    struct NodeLabel: extended::<LabelKey>(json!({"not": {"enum": RESERVED_LABELS}})),
        |field| field.name(|key| match RESERVED_LABELS.contains(&key) {
            true => Err("fauxlet sets this label itself; leave it out".to_owned()),
            false => names::label_key(key),
        });
    /// Unlike a label's, its domain may have capitals.
    pub(crate) struct AnnotationKey: names::made_of(r"([A-Za-z0-9]([-.A-Za-z0-9]*[A-Za-z0-9])?/)?<word>"),
        |field| field.name(|key| names::label_key(&key.to_ascii_lowercase()));
}

impl Default for Pool {
    fn default() -> Self {
        let capacity = [
            ("cpu", Quantity::from_units(32)),
            ("memory", Quantity::from_bytes(256 << 30)),
            ("ephemeral-storage", Quantity::from_bytes(1 << 40)),
            ("pods", Quantity::from_units(110)),
            ("hugepages-1Gi", Quantity::ZERO),
            ("hugepages-2Mi", Quantity::ZERO),
        ];
        Self {
            name: String::new(),
            count: 1,
            capacity: capacity
                .map(|(name, amount)| (name.to_owned(), amount))
                .into(),
            reserved: Resources::new(),
            labels: BTreeMap::new(),
            annotations: BTreeMap::new(),
            taints: Vec::new(),
            provider_id: None,
            internal_ip: None,
            images: None,
            node_info: NodeInfo::default(),
            kubelet: Kubelet::default(),
            timing: Timing::default(),
            transport: Transport::Auto,
            device_plugins: Vec::new(),
            dra_drivers: Vec::new(),
            csi_drivers: Vec::new(),
            static_pods: Vec::new(),
            topology: Vec::new(),
            gpus: None,
            hardware_cache: HardwareCache::default(),
        }
    }
}

impl Pool {
    /// A pool of one node, with every default.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            ..Self::default()
        }
    }

    /// Reads the pool `name` from a request's body, which need not repeat the name.
    pub fn of_request(name: &str, body: &Tree) -> Result<Self, Problems> {
        names::pool_name(name).map_err(|message| Problems::unplaced("name", message))?;
        body.decode(|field| {
            let object = field.coming_from(Origin::Request).object::<Self>()?;
            let pool: Self = object.decode()?;
            if !["", name].contains(&pool.name.as_str()) {
                object.report(
                    "name",
                    format!("differs from {} in the URL; leave it out", quoted(name)),
                );
            }
            limit_devices(&object, "count", std::slice::from_ref(&pool));
            Some(Self {
                name: name.to_owned(),
                ..pool
            })
        })
    }

    /// The name of the node at `index`, from 0.
    pub fn node_name(&self, index: u32) -> String {
        format!("{}-{index}", self.name)
    }

    /// The programs of its plugins that are not built in.
    pub fn commands(&self) -> impl Iterator<Item = &PluginCommand> {
        let of_devices = self.device_plugins.iter().filter_map(Plugin::command);
        of_devices
            .chain(self.dra_drivers.iter().filter_map(Plugin::command))
            .chain(self.csi_drivers.iter().filter_map(Plugin::command))
    }

    pub fn hardware(&self) -> &Hardware {
        let whole = || {
            Hardware::of(
                self.gpus.as_ref(),
                &self.device_plugins,
                &self.dra_drivers,
                &self.labels,
            )
        };
        self.hardware_cache.0.get_or_init(whole)
    }

    /// Whether it has a DRA driver.
    pub fn has_dra(&self) -> bool {
        !self.dra_drivers.is_empty() || self.gpus.as_ref().is_some_and(|it| it.api == GpuApi::Dra)
    }

    /// The labels of the node of this index.
    pub fn labels_of(&self, index: u32) -> BTreeMap<String, String> {
        let mut labels = self.hardware().labels.clone();
        for Level { label, size } in &self.topology {
            let word = label.rsplit(['/', '.']).next().unwrap_or_default();
            let word = word.trim_start_matches(['-', '_']);
            labels.insert(
                label.clone(),
                format!("{word:.56}-{}", index / size.max(&1)),
            );
        }
        let own = self.labels.iter();
        labels.extend(
            own.filter_map(|(key, values)| {
                Some((key.clone(), dealt::turn(values, index)?.clone()))
            }),
        );
        labels
    }

    fn check(&mut self, pool: &Object) {
        self.capacity = Self::default()
            .capacity
            .into_iter()
            .chain(self.capacity.clone())
            .collect();
        let reserved = pool.with("reserved", |field| {
            field.open_object().filter(|_| pool.is_sound("capacity"))
        });
        for (name, field) in reserved.iter().flat_map(Object::fields) {
            let whole = self.capacity.get(name).copied().unwrap_or_default();
            if let Some(reserved) = self.reserved.get(name).filter(|it| **it > whole) {
                field.report(format!("{reserved} is more than the capacity of {whole}"));
            }
        }
        let size: usize = self
            .annotations
            .iter()
            .map(|(key, value)| key.len() + value.len())
            .sum();
        if let Some(field) = pool
            .get("annotations")
            .filter(|_| size > MAX_ANNOTATION_BYTES)
        {
            field.report(format!(
                "take {size} bytes, and Kubernetes allows {MAX_ANNOTATION_BYTES}"
            ));
        }
        let mut seen = BTreeSet::new();
        for (taint, object) in pool.beside("taints", &self.taints) {
            if !seen.insert((&taint.key, &taint.effect)) {
                object
                    .whole()
                    .report("an earlier taint has the same key and effect; keep one of the two");
            }
        }
        let mut names = BTreeSet::new();
        if let Some(twin) = self
            .static_pods
            .iter()
            .find(|pod| !names.insert(pod.name()))
        {
            pool.report(
                "staticPods",
                format!("two are named {}; rename one", quoted(twin.name().1)),
            );
        }
        self.check_topology(pool);
        self.check_cpus(pool);
        self.check_plugins(pool);
    }

    fn check_topology(&self, pool: &Object) {
        let (mut seen, mut outer) = (BTreeSet::from_iter(self.labels.keys()), 0_u32);
        for (Level { label, size }, level) in pool.beside("topology", &self.topology) {
            if !seen.insert(label) || label == "kubernetes.io/hostname" {
                level.report(
                    "label",
                    "the pool sets this label already; keep one of the two",
                );
            }
            if !outer.is_multiple_of(*size) {
                level.report("size", format!("does not divide the {outer} of the level before; levels go from the widest to the narrowest"));
            }
            outer = *size;
        }
    }

    fn check_cpus(&self, pool: &Object) {
        if self.kubelet.cpu_manager_policy != CpuManagerPolicy::Static {
            return;
        }
        if self.reserved.get("cpu").is_none_or(|it| it.is_zero()) && pool.is_sound("reserved") {
            pool.report("kubelet", "with cpuManagerPolicy static, a kubelet starts only if some cpu is reserved; add `reserved: {cpu: 1}`");
        }
        if self
            .capacity
            .get("cpu")
            .is_some_and(|it| !it.is_whole() || it.units() > MAX_CPUS)
        {
            pool.report(
                "capacity",
                format!(
                    "with cpuManagerPolicy static, cpu is a whole number of at most {MAX_CPUS}"
                ),
            );
        }
    }

    fn check_plugins(&self, pool: &Object) {
        let of_gpus = Hardware::of(self.gpus.as_ref(), &[], &[], &BTreeMap::new());
        let mut resources = BTreeSet::from_iter(of_gpus.plugins().map(|it| &it.resource));
        let mut drivers = BTreeSet::from_iter(of_gpus.drivers().map(|it| ("DRA", &it.name)));
        if let Some(name) = resources.iter().find(|it| self.capacity.contains_key(**it)) {
            pool.report(
                "capacity",
                format!("remove {name}, since the plugin of the pool's gpus reports it"),
            );
        }
        for (DevicePlugin { resource, .. }, plugin) in
            built_in(pool, "devicePlugins", &self.device_plugins)
        {
            let why = match plugin.is_sound("resource") {
                true if !resources.insert(resource) => {
                    format!("an earlier plugin of this pool serves {resource}; keep one of the two")
                }
                true if self.capacity.contains_key(resource) => format!(
                    "{resource} is in the pool's capacity too; remove it there, since the plugin reports it"
                ),
                _ => continue,
            };
            plugin.report("resource", why);
        }
        let dra = built_in(pool, "draDrivers", &self.dra_drivers).into_iter();
        let csi = built_in(pool, "csiDrivers", &self.csi_drivers).into_iter();
        let dra = dra.map(|(it, driver)| (("DRA", &it.name), driver));
        for (key @ (_, name), driver) in
            dra.chain(csi.map(|(it, driver)| (("CSI", &it.name), driver)))
        {
            if driver.is_sound("name") && !drivers.insert(key) {
                driver.report(
                    "name",
                    format!("an earlier driver of this pool is named {name}; rename one"),
                );
            }
        }
    }
}

/// Logs against the field `name` if the pools have too many devices in all.
pub(super) fn limit_devices(object: &Object, name: &str, pools: &[Pool]) {
    let devices = |pool: &Pool| {
        let of_gpus = Hardware::of(pool.gpus.as_ref(), &[], &[], &BTreeMap::new());
        let plugins = pool.device_plugins.iter().chain(&of_gpus.device_plugins);
        let drivers = pool.dra_drivers.iter().chain(&of_gpus.dra_drivers);
        let counts = plugins.filter_map(|it| Some(it.settings()?.count));
        let counts = counts.chain(drivers.filter_map(|it| Some(it.settings()?.count)));
        u64::from(pool.count) * counts.map(u64::from).sum::<u64>()
    };
    let total: u64 = pools.iter().map(devices).sum();
    if total > MAX_FLEET_DEVICES {
        object.report(
            name,
            format!("that makes {total} devices in all, and the limit is {MAX_FLEET_DEVICES}"),
        );
    }
}
