//! A pool's `devicePlugins`, `draDrivers` and `csiDrivers`.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::device::{Attribute, Counters, CountersShape, Device};
use crate::arguments::{Argument, Takes, report_splits, resolve};
use crate::limits::MAX_DEVICES;
use crate::names::{self, AttributeName, ExtendedResource, LabelKey, ShortName, Variable};
use crate::resources::OfDevice;
use crate::schema::{Map, field_names, rule};
use crate::{DurationRange, Object, Origin, Resources, quoted};

/// The API server allows a device 32 attributes and capacities, and the driver adds `index` and `uuid`.
pub(crate) const MAX_ATTRIBUTES: usize = 30;
const MAX_TOPOLOGY_KEYS: usize = 16;

/// A plugin that runs on each node of a pool: built in, or with a `command`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(Self::check), bound = "B: JsonSchema + Serialize + DeserializeOwned + 'static")]
pub struct Plugin<B> {
    /// Whether it is back before a starting kubelet admits its pods.
    #[serde(default)]
    pub starts_first: bool,
    #[serde(flatten)]
    #[schemars(with = "EitherSource<B>")]
    pub source: PluginSource<B>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PluginSource<B> {
    Command(PluginCommand),
    BuiltIn(B),
}

/// The fields of both, so that a mistake in them is told as such.
#[derive(JsonSchema)]
struct EitherSource<B> {
    #[serde(flatten)]
    _built_in: B,
    #[serde(flatten)]
    _command: Option<PluginCommand>,
}

/// A program to start for each node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PluginCommand {
    /// The program and its arguments. A relative path starts from the file's folder. `{root}`, `{node}`,
    /// `{cdi}` and `{kubeconfig}` are replaced here and in `env`.
    #[schemars(with = "Vec<Argument>")]
    pub command: Vec<String>,
    #[serde(default)]
    #[schemars(with = "Map<Variable, Argument>")]
    pub env: BTreeMap<String, String>,
    /// Shows the node's folder at `/var/lib/kubelet` and its CDI folder at `/var/run/cdi`.
    #[serde(default)]
    pub mount_namespace: bool,
}

/// The built-in device plugin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DevicePlugin {
    #[schemars(with = "ExtendedResource")]
    pub resource: String,
    #[schemars(range(max = MAX_DEVICES))]
    pub count: u32,
    /// Devices are split evenly over this many NUMA nodes. With 0 they have no topology.
    // A kubelet's topology manager accepts no more.
    #[schemars(range(max = 8))]
    pub numa_nodes: u32,
    /// Asks for PreStartContainer calls.
    pub pre_start: bool,
    /// Offers GetPreferredAllocation.
    pub preferred_allocation: bool,
    /// Its devices by ID, where a pool's `gpus` describe them.
    #[serde(skip)]
    pub listed: Vec<Device>,
}

/// The built-in DRA driver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(Self::check))]
pub struct DraDriver {
    #[schemars(with = "ShortName")]
    pub name: String,
    #[schemars(range(max = MAX_DEVICES))]
    pub count: u32,
    /// Of each device.
    #[schemars(with = "Map<AttributeName, Attribute>", extend("maxProperties" = MAX_ATTRIBUTES))]
    pub attributes: BTreeMap<String, Attribute>,
    /// Of each device.
    #[schemars(with = "OfDevice", extend("maxProperties" = MAX_ATTRIBUTES))]
    pub capacity: Resources,
    /// Devices that differ, in place of `count`, `attributes` and `capacity`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_DEVICES))]
    pub devices: Vec<Device>,
    /// The counter sets of each node, from which its `devices` take.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "CountersShape")]
    pub shared_counters: Counters,
    /// Whether a repeated prepare writes the claim's CDI spec again.
    pub rewrite_cdi: bool,
    /// The extended resource that the driver's DeviceClass backs.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<ExtendedResource>")]
    pub extended_resource: Option<String>,
}

/// The name of the built-in CSI driver that serves the class `standard`.
pub const DEFAULT_CSI_DRIVER: &str = "csi.fauxlet.dev";

/// The built-in CSI driver.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct CsiDriver {
    #[schemars(with = "ShortName")]
    pub name: String,
    /// How many of its volumes the scheduler puts on a node. 0 is no limit.
    #[schemars(range(max = i32::MAX))]
    pub max_volumes: u32,
    /// A volume can be used only on nodes that have the same values of these labels as its first.
    #[schemars(with = "Vec<LabelKey>", length(max = MAX_TOPOLOGY_KEYS))]
    pub topology_keys: Vec<String>,
    pub delays: VolumeDelays,
}

/// How long the controller side of the built-in CSI driver takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VolumeDelays {
    pub provision: DurationRange,
    pub attach: DurationRange,
    pub detach: DurationRange,
    pub expand: DurationRange,
    pub delete: DurationRange,
}

impl Default for CsiDriver {
    fn default() -> Self {
        Self {
            name: DEFAULT_CSI_DRIVER.to_owned(),
            max_volumes: 0,
            topology_keys: Vec::new(),
            delays: VolumeDelays::default(),
        }
    }
}

impl Default for DevicePlugin {
    fn default() -> Self {
        Self {
            resource: "nvidia.com/gpu".to_owned(),
            count: 1,
            numa_nodes: 0,
            pre_start: false,
            preferred_allocation: false,
            listed: Vec::new(),
        }
    }
}

impl Default for DraDriver {
    fn default() -> Self {
        Self {
            name: "gpu.example.com".to_owned(),
            count: 1,
            attributes: BTreeMap::new(),
            capacity: Resources::new(),
            devices: Vec::new(),
            shared_counters: Counters::new(),
            rewrite_cdi: true,
            extended_resource: None,
        }
    }
}

impl<B> Plugin<B> {
    /// A built-in plugin that starts after its kubelet has admitted pods, as a DaemonSet's does.
    pub fn built_in(settings: B) -> Self {
        Self {
            starts_first: false,
            source: PluginSource::BuiltIn(settings),
        }
    }

    /// Its settings, if it is built in.
    pub fn settings(&self) -> Option<&B> {
        match &self.source {
            PluginSource::BuiltIn(settings) => Some(settings),
            PluginSource::Command(_) => None,
        }
    }

    /// Its program, if it is not.
    pub fn command(&self) -> Option<&PluginCommand> {
        match &self.source {
            PluginSource::BuiltIn(_) => None,
            PluginSource::Command(command) => Some(command),
        }
    }
}

impl<B: JsonSchema + 'static> Plugin<B> {
    fn check(&mut self, plugin: &Object) {
        let Some(field) = plugin.get("command") else {
            return plugin.forbid(
                &field_names::<PluginCommand>(),
                "is only for a plugin that has a command",
            );
        };
        if field.origin() == Origin::Request {
            return field
                .report_key("commands are never taken over HTTP; put this pool in the fleet file");
        }
        plugin.forbid(
            &field_names::<B>(),
            "is only for a built-in plugin; one with a command decides this itself",
        );
        report_splits(field, Some(Takes::Command));
        if let PluginSource::Command(PluginCommand { command, .. }) = &mut self.source {
            match command.first_mut() {
                // As in a shell, a name with no slash is looked up in PATH.
                Some(program) if program.contains('/') && !program.starts_with('{') => {
                    *program = resolve(field, program).unwrap_or_default()
                }
                Some(program) if !program.is_empty() => {}
                _ => field.report("names no program; write it as [./my-plugin, --flag]"),
            }
        }
    }
}

/// The settings of each built-in one of a pool's `plugins`, with its item of the list `name`.
pub(super) fn built_in<'p, 'a, B>(
    pool: &Object<'a>,
    name: &str,
    plugins: &'p [Plugin<B>],
) -> Vec<(&'p B, Object<'a>)> {
    let all = pool.beside(name, plugins).into_iter();
    let meant = all.filter(|(_, object)| !object.has("command"));
    meant
        .filter_map(|(plugin, object)| Some((plugin.settings()?, object)))
        .collect()
}

impl DraDriver {
    /// Its devices one by one, each with a `{uuid}` that names it.
    pub fn each_device(&self) -> Vec<Device> {
        let alike = self.devices.is_empty().then(|| Device {
            count: Some(self.count),
            attributes: BTreeMap::from_iter(
                self.attributes
                    .iter()
                    .map(|(name, it)| (name.clone(), vec![it.clone()])),
            ),
            capacity: BTreeMap::from_iter(
                self.capacity
                    .iter()
                    .map(|(name, it)| (name.clone(), (*it).into())),
            ),
            ..Device::named("gpu")
        });
        let (mut all, mut next) = (Vec::new(), BTreeMap::<_, u32>::new());
        for group in self.devices.iter().chain(&alike) {
            for _ in 0..group.count.unwrap_or(1) {
                let mut device = Device {
                    count: None,
                    ..group.clone()
                };
                if group.count.is_some() {
                    let index = next.entry(&group.name).or_default();
                    device.name = format!("{}-{index}", group.name);
                    let own = [("index", (*index).into()), ("uuid", "GPU-{uuid}".into())];
                    for (name, value) in own.into_iter().filter(|_| alike.is_some()) {
                        device.attributes.entry(name.into()).or_insert(vec![value]);
                    }
                    *index += 1;
                }
                let own = format!("{{uuid:{}/{}}}", self.name, device.name);
                device
                    .texts_mut()
                    .for_each(|text| *text = text.replace("{uuid}", &own));
                all.push(device);
            }
        }
        all
    }

    fn check_devices(&mut self, driver: &Object) {
        let counts = self.devices.iter().map(|group| group.count.unwrap_or(1));
        let total: u32 = counts.sum();
        if total > MAX_DEVICES {
            return driver.report(
                "devices",
                format!("that makes {total} devices, and the limit is {MAX_DEVICES}"),
            );
        }
        if driver.has("count") && self.count != total {
            driver.report(
                "count",
                format!("differs from the {total} of devices; leave it out"),
            );
        }
        self.count = total;
        for (name, is_empty) in [
            ("attributes", self.attributes.is_empty()),
            ("capacity", self.capacity.is_empty()),
        ] {
            if !is_empty {
                driver.report(name, "cannot go with devices; give it to each of them");
            }
        }
        let mut seen = BTreeSet::new();
        let checked = self
            .each_device()
            .into_iter()
            .try_for_each(|Device { name, .. }| {
                names::dns_label(&name)?;
                let twice = format!(
                    "two are named {}; rename one, or give both a count",
                    quoted(&name)
                );
                seen.insert(name).then_some(()).ok_or(twice)
            });
        checked.unwrap_or_else(|why| driver.report("devices", why));
        for (group, object) in driver.beside("devices", &self.devices) {
            let mut taken = group
                .counters
                .iter()
                .flat_map(|(set, it)| it.keys().map(move |name| (set, name)));
            let is_unknown = |(set, name): &(&String, &String)| {
                self.shared_counters
                    .get(*set)
                    .is_none_or(|it| !it.contains_key(*name))
            };
            if let Some((set, name)) = taken
                .find(is_unknown)
                .filter(|_| driver.is_sound("sharedCounters"))
            {
                object.report(
                    "counters",
                    format!("the driver's sharedCounters have no {name} in {set}"),
                );
            }
        }
    }

    fn check(&mut self, driver: &Object) {
        if !self.devices.is_empty() {
            return self.check_devices(driver);
        }
        if driver.has("devices") && driver.is_sound("devices") {
            driver.report(
                "devices",
                "the list is empty; for a driver with none, write `count: 0`",
            );
        }
        let total = self.attributes.len() + self.capacity.len();
        if total > MAX_ATTRIBUTES {
            let why = format!(
                "with capacity that makes {total} entries, and the limit is {MAX_ATTRIBUTES}"
            );
            driver.report("attributes", why);
        }
    }
}
