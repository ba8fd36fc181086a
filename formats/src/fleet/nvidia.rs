//! What NVIDIA's feature discovery, device plugin and DRA driver, and DRANET, publish of a pool's `gpus`.

use std::collections::BTreeMap;

use super::device::{Attribute, Device};
use super::gpu_models::{PARTS, Profile};
use super::gpus::{GpuApi, Gpus};
use super::plugin::{DevicePlugin, DraDriver};
use crate::Quantity;

pub const NVIDIA_DRIVER: &str = "gpu.nvidia.com";
/// The driver's second DeviceClass.
pub const MIG_CLASS: &str = "mig.nvidia.com";
pub const NVIDIA_DRIVER_VERSION: &str = "580.126.20";
pub const NUMA_NODE: &str = "resource.kubernetes.io/numaNode";
pub(super) const BUS_ID: &str = "resource.kubernetes.io/pciBusID";
const PCIE_ROOT: &str = "resource.kubernetes.io/pcieRoot";
const CUDA_VERSION: &str = "13.0";
const WHOLE: &str = "nvidia.com/gpu";

impl Gpus {
    pub(super) fn labels(&self) -> BTreeMap<String, String> {
        let facts = self.model.facts();
        let mut labels = BTreeMap::new();
        let mut set = |name: &str, value: &dyn ToString| {
            _ = labels.insert(format!("nvidia.com/{name}"), value.to_string())
        };
        let (product, layout) = (facts.product.replace(' ', "-"), self.layout());
        let (sharing, suffix) = match self.time_slicing {
            Some(_) => ("time-slicing", "-SHARED"),
            None => ("none", ""),
        };
        let is_mixed = self.is_mixed();
        // Under `single`, the partitions' entry replaces the GPUs'.
        let profiles = layout.iter().map(|(profile, _)| Some(profile));
        for profile in [None].into_iter().chain(profiles) {
            let kind = profile
                .filter(|_| is_mixed)
                .map_or("gpu".into(), resource_of);
            let mut set = |name: &str, value: &dyn ToString| set(&format!("{kind}.{name}"), value);
            set("replicas", &self.time_slicing.unwrap_or(1));
            set("sharing-strategy", &sharing);
            let Some(profile) = profile else {
                set("product", &format!("{product}{suffix}"));
                set("count", &self.count);
                set("memory", &facts.memory_mib);
                continue;
            };
            let alike = layout.iter().filter(|(it, _)| it.id == profile.id).count();
            set(
                "product",
                &format!("{product}-MIG-{}{suffix}", profile.name.replace('+', ".")),
            );
            set("count", &(alike * self.count as usize));
            set("slices.gi", &profile.compute_slices);
            set("slices.ci", &profile.compute_slices);
            PARTS
                .iter()
                .zip(profile.amounts)
                .for_each(|([.., name], it)| set(name, &it));
        }
        set("gpu.family", &facts.architecture.to_lowercase());
        set("gpu.compute.major", &facts.compute);
        set("mig.strategy", &if is_mixed { "mixed" } else { "single" });
        for (name, value) in [
            ("gpu.compute.minor", "0"),
            ("gpu.machine", "fauxlet"),
            ("gpu.mode", "compute"),
            ("gpu.present", "true"),
            ("mig.capable", "true"),
            ("mps.capable", "false"),
            ("vgpu.present", "false"),
        ] {
            set(name, &value);
        }
        for (of, version) in [("driver", NVIDIA_DRIVER_VERSION), ("runtime", CUDA_VERSION)] {
            set(&format!("cuda.{of}-version.full"), &version);
            let names = [("major", "major"), ("minor", "minor"), ("revision", "rev")];
            for ((name, deprecated), number) in names.into_iter().zip(version.split('.')) {
                set(&format!("cuda.{of}-version.{name}"), &number);
                set(&format!("cuda.{of}.{deprecated}"), &number);
            }
        }
        labels.insert(
            "feature.node.kubernetes.io/pci-10de.present".into(),
            "true".into(),
        );
        labels
    }

    pub(super) fn device_plugins(&self) -> Vec<DevicePlugin> {
        if self.api != GpuApi::DevicePlugin {
            return Vec::new();
        }
        let mut resources = BTreeMap::<String, Vec<Device>>::new();
        for replica in 0..self.time_slicing.unwrap_or(1) {
            for (profile, mut device) in self.offered() {
                device.name = device.text("uuid").unwrap_or_default().to_owned();
                device
                    .name
                    .extend(self.time_slicing.map(|_| format!("::{replica}")));
                let own = profile.filter(|_| self.is_mixed());
                let resource = own.map_or(WHOLE.into(), |it| {
                    format!("nvidia.com/{}", resource_of(&it))
                });
                resources.entry(resource).or_default().push(device);
            }
        }
        resources.extend((self.nics > 0).then(|| ("rdma/hca".to_owned(), self.nics())));
        let plugin = |(resource, listed): (String, Vec<_>)| DevicePlugin {
            count: listed.len() as u32,
            numa_nodes: 2,
            // Replicas are taken in order, which spreads them over the GPUs.
            preferred_allocation: self.time_slicing.is_none(),
            resource,
            listed,
            ..DevicePlugin::default()
        };
        resources.into_iter().map(plugin).collect()
    }

    pub(super) fn dra_drivers(&self) -> Vec<DraDriver> {
        if self.api != GpuApi::Dra {
            return Vec::new();
        }
        let driver = |name: &str, devices: Vec<Device>| DraDriver {
            name: name.to_owned(),
            count: devices.len() as u32,
            devices,
            ..DraDriver::default()
        };
        let mut gpus = driver(NVIDIA_DRIVER, self.offered().map(|(_, it)| it).collect());
        let [.., whole] = self.model.profiles();
        let sets = (0..self.count).filter(|_| self.is_dynamic());
        gpus.shared_counters = sets.map(|gpu| counters(gpu, &whole, 0)).collect();
        let nics = (self.nics > 0).then(|| driver("dra.net", self.nics()));
        [gpus].into_iter().chain(nics).collect()
    }

    /// The whole GPUs or the partitions that pods can have.
    fn offered(&self) -> impl Iterator<Item = (Option<Profile>, Device)> {
        let every = self
            .model
            .profiles()
            .into_iter()
            .filter(|_| self.is_dynamic());
        let every = every.flat_map(|it| it.starts.iter().map(move |start| (it, *start)));
        let places = Vec::from_iter(every.chain(self.layout()));
        // An Ampere needs a reset to leave MIG mode, so its driver does not offer it whole.
        let has_whole = places.is_empty() || self.is_dynamic() && self.model.facts().compute > 8;
        (0..self.count).flat_map(move |gpu| {
            let whole = has_whole.then(|| (None, self.whole(gpu)));
            let parts = places
                .iter()
                .map(|(it, start)| (Some(*it), self.partition(gpu, it, *start)));
            Vec::from_iter(whole.into_iter().chain(parts))
        })
    }

    fn whole(&self, gpu: u32) -> Device {
        let mut device = self
            .on(gpu, format!("gpu-{gpu}"))
            .with("type", "gpu")
            .with("uuid", &*uuid_of(gpu));
        let [.., whole] = self.model.profiles();
        if self.is_dynamic() {
            device.capacity = amounts(&whole, 0)
                .map(|(name, it)| (name, it.into()))
                .collect();
            device.counters = [counters(gpu, &whole, 0)].into();
        } else {
            device.capacity = [("memory".into(), mib(self.model.facts().memory_mib).into())].into();
        }
        device
    }

    fn partition(&self, gpu: u32, profile: &Profile, start: u32) -> Device {
        let word = profile.name.replace('.', "").replace('+', "-");
        let name = format!("gpu-{gpu}-mig-{word}-{}-{start}", profile.id);
        let uuid = format!("MIG-{{uuid:{name}}}");
        let mut device = self
            .on(gpu, name)
            .with("type", "mig")
            .with("profile", profile.name)
            .with("parentUUID", &*uuid_of(gpu));
        let own = amounts(profile, 0)
            .chain(slices("memorySlice", profile, start).filter(|_| !self.is_dynamic()));
        device.capacity = own.map(|(name, it)| (name, it.into())).collect();
        match self.is_dynamic() {
            true => Device {
                counters: [counters(gpu, profile, start)].into(),
                ..device
            },
            false => device.with("uuid", &*uuid),
        }
    }

    /// What a GPU and its partitions have in common.
    fn on(&self, gpu: u32, name: String) -> Device {
        let facts = self.model.facts();
        let version = |version: String| Attribute::Version { version };
        let (root, numa) = self.root(gpu / 2);
        Device::named(name)
            .with("productName", facts.product)
            .with("brand", "Nvidia")
            .with("architecture", facts.architecture)
            .with(
                "cudaComputeCapability",
                version(format!("{}.0.0", facts.compute)),
            )
            .with("driverVersion", version(NVIDIA_DRIVER_VERSION.into()))
            .with("cudaDriverVersion", version(format!("{CUDA_VERSION}.0")))
            .with(BUS_ID, &*format!("0000:{:02x}:00.0", root + 1 + gpu % 2))
            .with(PCIE_ROOT, &*format!("pci0000:{root:02x}"))
            .with(NUMA_NODE, numa)
    }

    fn nics(&self) -> Vec<Device> {
        let nic = |nic: u32| {
            let (root, numa) = self.root(nic * self.count.div_ceil(2) / self.nics);
            Device::named(format!("nic-{nic}"))
                .with("dra.net/rdma", Attribute::Bool(true))
                .with("dra.net/ifName", &*format!("rdma{nic}"))
                .with(
                    "dra.net/pciAddress",
                    &*format!("0000:{:02x}:{nic:02x}.0", root + 3),
                )
                .with("dra.net/numaNode", numa)
                .with(PCIE_ROOT, &*format!("pci0000:{root:02x}"))
                .with(NUMA_NODE, numa)
        };
        (0..self.nics).map(nic).collect()
    }

    /// The bus number and the NUMA node of a PCIe root.
    fn root(&self, index: u32) -> (u32, u32) {
        (0x10 + index * 0x0e, index * 2 / self.count.div_ceil(2))
    }
}

pub(super) fn uuid_of(gpu: u32) -> String {
    format!("GPU-{{uuid:gpu-{gpu}}}")
}

fn resource_of(profile: &Profile) -> String {
    format!("mig-{}", profile.name.replace('+', "."))
}

pub(super) fn mib(amount: u32) -> Quantity {
    Quantity::from_bytes(i64::from(amount) << 20)
}

/// What a profile has, under the names of one column of [`PARTS`].
fn amounts(profile: &Profile, column: usize) -> impl Iterator<Item = (String, Quantity)> + use<> {
    PARTS
        .into_iter()
        .zip(profile.amounts)
        .map(move |(names, amount)| match names[column] {
            "memory" => ("memory".to_owned(), mib(amount)),
            name => (name.to_owned(), Quantity::from_units(amount.into())),
        })
}

fn slices(
    prefix: &'static str,
    profile: &Profile,
    start: u32,
) -> impl Iterator<Item = (String, Quantity)> + use<> {
    (start..start + profile.memory_slices)
        .map(move |slice| (format!("{prefix}{slice}"), Quantity::from_units(1)))
}

fn counters(gpu: u32, profile: &Profile, start: u32) -> (String, BTreeMap<String, Quantity>) {
    let taken = amounts(profile, 1).chain(slices("memory-slice-", profile, start));
    (format!("gpu-{gpu}-counter-set"), taken.collect())
}

/// A DeviceClass that a built-in driver makes.
#[derive(Clone, Debug, PartialEq)]
pub struct DeviceClass {
    pub name: String,
    /// In CEL.
    pub selector: String,
    pub extended_resource: Option<String>,
}

impl DraDriver {
    /// One of its own name, or under NVIDIA's name and with its attributes, NVIDIA's two.
    pub fn classes(&self) -> Vec<DeviceClass> {
        let all = DeviceClass {
            name: self.name.clone(),
            selector: format!("device.driver == \"{}\"", self.name),
            extended_resource: self.extended_resource.clone(),
        };
        let is_typed =
            !self.devices.is_empty() && self.devices.iter().all(|it| it.text("type").is_some());
        if self.name != NVIDIA_DRIVER || !is_typed {
            return vec![all];
        }
        let class = |name: &str, kind, extended_resource| DeviceClass {
            name: name.to_owned(),
            selector: format!(
                "{} && device.attributes[\"{NVIDIA_DRIVER}\"].type == \"{kind}\"",
                all.selector
            ),
            extended_resource,
        };
        let resource = self.extended_resource.clone().or(Some(WHOLE.to_owned()));
        vec![
            class(NVIDIA_DRIVER, "gpu", resource),
            class(MIG_CLASS, "mig", None),
        ]
    }
}
