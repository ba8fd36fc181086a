//! What a pool's `gpus`, `devicePlugins` and `draDrivers` come to together.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::sync::OnceLock;

use serde_json::json;

use super::device::{Attribute, Device};
use super::gpus::Gpus;
use super::nvidia::{BUS_ID, NVIDIA_DRIVER, mib, uuid_of};
use super::plugin::{DevicePlugin, DraDriver, Plugin, PluginSource};

/// The devices of each node of a pool. Texts have `{uuid:NAME}` for what differs between machines.
#[derive(Debug, Default)]
pub struct Hardware {
    /// The pool's own, and then those of its `gpus`. A built-in one has all its devices `listed`.
    pub device_plugins: Vec<Plugin<DevicePlugin>>,
    /// Likewise. A built-in one has its `devices` one by one.
    pub dra_drivers: Vec<Plugin<DraDriver>>,
    pub gpus: Vec<Gpu>,
    pub labels: BTreeMap<String, String>,
    /// Changes with any driver's devices.
    pub digest: u64,
}

/// One physical GPU. Its lists of texts are dealt out to the pool's nodes.
#[derive(Debug)]
pub struct Gpu {
    pub uuid: Vec<String>,
    pub product: Vec<String>,
    pub bus_id: Vec<String>,
    /// Each way in which a pod can have it, or a part of it.
    pub offers: Vec<Offer>,
}

#[derive(Debug)]
pub struct Offer {
    /// The resource of a device plugin, or the name of a DRA driver.
    pub plugin: String,
    pub id: String,
    /// The profile and the UUID of a MIG partition.
    pub partition: Option<(String, Vec<String>)>,
    /// In bytes, or 0 if that is not known.
    pub memory: i64,
    /// Whether it exists only while it is held.
    pub is_dynamic: bool,
}

/// A pool's [`Hardware`], once it has been asked for. A copy works it out anew, so it may be edited.
#[derive(Debug, Default)]
pub struct HardwareCache(pub(super) OnceLock<Hardware>);

impl Clone for HardwareCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for HardwareCache {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Whether the devices of a resource or a driver of this name are taken for GPUs.
pub fn names_gpus(plugin: &str) -> bool {
    let is_nic = ["hostdev", "sriov", "rdma", "mlnx", "roce"]
        .iter()
        .any(|it| plugin.contains(it));
    plugin.contains("gpu") || plugin.starts_with("nvidia.com/") && !is_nic
}

impl Hardware {
    pub(super) fn of(
        gpus: Option<&Gpus>,
        plugins: &[Plugin<DevicePlugin>],
        drivers: &[Plugin<DraDriver>],
        labels: &BTreeMap<String, Vec<String>>,
    ) -> Self {
        let mut all = Self {
            device_plugins: joined(plugins, gpus, Gpus::device_plugins, |it| {
                it.listed = list_devices(it, labels)
            }),
            dra_drivers: joined(drivers, gpus, Gpus::dra_drivers, |it| {
                it.devices = it.each_device()
            }),
            labels: gpus.map(Gpus::labels).unwrap_or_default(),
            ..Self::default()
        };
        let mut hasher = DefaultHasher::new();
        json!(all.dra_drivers).to_string().hash(&mut hasher);
        all.digest = hasher.finish();
        // Beside `gpus`, the pool's own plugins are of other things.
        let (plugins, drivers) = gpus.map_or((0, 0), |_| (plugins.len(), drivers.len()));
        let plugins = all.device_plugins[plugins..]
            .iter()
            .filter_map(Plugin::settings);
        let drivers = all.dra_drivers[drivers..]
            .iter()
            .filter_map(Plugin::settings);
        let of_plugins = plugins.map(|it| (&it.resource, &it.listed));
        all.gpus = find_gpus(of_plugins.chain(drivers.map(|it| (&it.name, &it.devices))));
        all
    }

    /// The built-in device plugins.
    pub fn plugins(&self) -> impl Iterator<Item = &DevicePlugin> {
        self.device_plugins.iter().filter_map(Plugin::settings)
    }

    /// The built-in DRA drivers.
    pub fn drivers(&self) -> impl Iterator<Item = &DraDriver> {
        self.dra_drivers.iter().filter_map(Plugin::settings)
    }

    /// The feature gates that it needs, each with the minor versions in which it may be off.
    pub fn gates(&self) -> impl Iterator<Item = (&'static str, RangeInclusive<u32>)> {
        let any = |has: fn(&Device) -> bool| self.drivers().flat_map(|it| &it.devices).any(has);
        let taints_on_xid = self.drivers().any(|it| it.name == NVIDIA_DRIVER);
        let binds = |it: &Device| it.binds_to_node || !it.binding_conditions.is_empty();
        [
            (
                "DynamicResourceAllocation",
                32..=33,
                !self.dra_drivers.is_empty(),
            ),
            (
                "DRAPartitionableDevices",
                33..=35,
                self.drivers().any(|it| !it.shared_counters.is_empty()),
            ),
            (
                "DRADeviceTaints",
                33..=35,
                taints_on_xid || any(|it| !it.taints.is_empty()),
            ),
            (
                "DRAConsumableCapacity",
                34..=35,
                any(|it| it.allow_multiple_allocations),
            ),
            ("DRADeviceBindingConditions", 34..=35, any(binds)),
        ]
        .into_iter()
        .filter_map(|(gate, minors, is_needed)| is_needed.then_some((gate, minors)))
    }
}

fn joined<B: Clone>(
    own: &[Plugin<B>],
    gpus: Option<&Gpus>,
    of_gpus: fn(&Gpus) -> Vec<B>,
    spell_out: impl Fn(&mut B),
) -> Vec<Plugin<B>> {
    let mut all = own.to_vec();
    for plugin in &mut all {
        if let PluginSource::BuiltIn(settings) = &mut plugin.source {
            spell_out(settings);
        }
    }
    let starts_first = gpus.is_some_and(|it| it.starts_first);
    let added = gpus
        .into_iter()
        .flat_map(of_gpus)
        .map(PluginSource::BuiltIn);
    all.extend(added.map(|source| Plugin {
        starts_first,
        source,
    }));
    all
}

/// With what the labels of NVIDIA's feature discovery tell of them.
fn list_devices(plugin: &DevicePlugin, labels: &BTreeMap<String, Vec<String>>) -> Vec<Device> {
    let (resource, count) = (plugin.resource.trim_end_matches(".shared"), plugin.count);
    let label = |of: &str, name| labels.get(&format!("{of}.{name}"))?.first();
    let number = |of, name| label(of, name)?.parse().ok().filter(|it: &u32| *it > 0);
    let word = plugin.resource.rsplit('/').next().unwrap_or_default();
    let devices = (0..count).map(|it| (it, Device::named(format!("{word}-{it}"))));
    let Some(product) = label(resource, "product") else {
        return devices.map(|it| it.1).collect();
    };
    let product = product.trim_end_matches("-SHARED");
    let (product, profile) = product
        .split_once("-MIG-")
        .map_or((product, None), |it| (it.0, Some(it.1)));
    let distinct = count.div_ceil(number(resource, "replicas").unwrap_or(1));
    let on_each_gpu = match (profile, number("nvidia.com/gpu", "count")) {
        (None, _) => 1,
        (_, Some(gpus)) if resource != "nvidia.com/gpu" => distinct.div_ceil(gpus),
        // Under the strategy `single` no label counts the GPUs, so each is taken to be full.
        _ => (7 / number(resource, "slices.gi").unwrap_or(1)).max(1),
    };
    let describe = |(index, device): (u32, Device)| {
        let (own, mut device) = (
            index % distinct,
            device.with("productName", &*product.replace('-', " ")),
        );
        let memory = number(resource, "memory").map(|it| ("memory".to_owned(), mib(it).into()));
        device.capacity.extend(memory);
        let gpu = uuid_of(own / on_each_gpu);
        match profile {
            None => device.with("uuid", &*gpu),
            Some(profile) => (device.with("parentUUID", &*gpu).with("profile", profile))
                .with("uuid", &*format!("MIG-{{uuid:{resource}-{own}}}")),
        }
    };
    devices.map(describe).collect()
}

/// Devices are one GPU if they have the same `parentUUID` or `uuid`, as NVIDIA's have.
fn find_gpus<'a>(plugins: impl Iterator<Item = (&'a String, &'a Vec<Device>)>) -> Vec<Gpu> {
    let (mut gpus, mut places) = (Vec::new(), BTreeMap::new());
    for (plugin, devices) in plugins.filter(|(name, _)| names_gpus(name)) {
        for device in devices {
            let text = |name: &str| {
                let each = device.attributes.get(name)?.iter().map(|it| match it {
                    Attribute::String(text) => Some(text.clone()),
                    _ => None,
                });
                each.collect::<Option<Vec<_>>>()
            };
            let made_up = |kind| vec![format!("{kind}-{{uuid:{plugin}/{}}}", device.name)];
            let uuid = text("parentUUID")
                .or(text("uuid"))
                .unwrap_or_else(|| made_up("GPU"));
            let place = *places.entry(uuid.clone()).or_insert(gpus.len());
            if place == gpus.len() {
                let [product, bus_id] =
                    ["productName", BUS_ID].map(|it| text(it).unwrap_or_default());
                let offers = Vec::new();
                gpus.push(Gpu {
                    uuid,
                    product,
                    bus_id,
                    offers,
                });
            }
            let partition = device.text("profile").map(|it| {
                (
                    it.to_owned(),
                    text("uuid").unwrap_or_else(|| made_up("MIG")),
                )
            });
            gpus[place].offers.push(Offer {
                plugin: plugin.clone(),
                id: device.name.clone(),
                is_dynamic: partition.is_some() && !device.counters.is_empty(),
                partition,
                memory: device
                    .capacity
                    .get("memory")
                    .map_or(0, |it| it.value.units()),
            });
        }
    }
    gpus
}
