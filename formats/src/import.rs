//! The pool that matches a real node, from what kubectl prints of it and of its ResourceSlices.

use std::collections::{BTreeMap, BTreeSet};

use super::fleet::MAX_ATTRIBUTES;
use super::limits::MAX_DEVICES;
use super::schema::Declared;
use super::{
    Attribute, DevicePlugin, DraDriver, Field, NodeInfo, Plugin, Pool, Problems, Quantity,
    Resources, Taint, Tree, Version, names, quoted, suggestion,
};

/// The labels that each node gets of its own accord.
const OWN_LABELS: [&str; 7] = [
    "kubernetes.io/hostname",
    "kubernetes.io/os",
    "kubernetes.io/arch",
    "beta.kubernetes.io/os",
    "beta.kubernetes.io/arch",
    "fauxlet.dev/pool",
    "fauxlet.dev/fleet",
];

/// How the keys begin of taints that tell of a node's present state, and not of its kind.
const PASSING_TAINTS: [&str; 7] = [
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "fauxlet.dev/",
    "karpenter.sh/disrupt",
    "karpenter.sh/unregistered",
    "ToBeDeletedByClusterAutoscaler",
    "DeletionCandidateOfClusterAutoscaler",
];

/// The attributes that the built-in driver gives each device.
const OWN_ATTRIBUTES: [&str; 2] = ["index", "uuid"];

/// The Nodes and ResourceSlices in some documents.
#[derive(Default)]
pub struct Dump {
    nodes: BTreeMap<String, Imported>,
    slices: BTreeMap<String, Slice>,
}

/// A pool, and where it falls short of its node.
#[derive(Clone)]
pub struct Imported {
    pub pool: Pool,
    pub notes: Vec<String>,
}

struct Slice {
    node: Option<String>,
    driver: String,
    pool: String,
    generation: i64,
    devices: Vec<Device>,
}

struct Device {
    /// Unset for a type that the built-in driver does not have.
    attributes: BTreeMap<String, Option<Attribute>>,
    capacity: BTreeMap<String, Option<Quantity>>,
}

impl Dump {
    /// Takes in an object or a list. Other kinds are passed over.
    pub fn add(&mut self, document: &Tree) -> Result<(), Problems> {
        document.decode(|field| self.add_object(field, None))
    }

    /// The API server leaves the kind out of the items of a `NodeList`.
    fn add_object(&mut self, field: &Field, implied: Option<&str>) -> Option<()> {
        let object = field.open_object()?;
        let kind = match implied.filter(|_| !object.has("kind")) {
            Some(kind) => kind,
            None => object.require("kind")?.text()?,
        };
        let name = || object.require("metadata")?.open_object()?.required("name");
        match (kind, kind.strip_suffix("List")) {
            ("Node", _) => _ = self.nodes.insert(name()?, node(field)?),
            ("ResourceSlice", _) => _ = self.slices.insert(name()?, slice(field)?),
            (_, Some(kind)) => {
                object.with("items", |items| {
                    items.list(|item| self.add_object(item, Some(kind)))
                });
            }
            _ => {}
        }
        Some(())
    }

    /// The pool of the node with this name, or else of the only one.
    pub fn pool_of(&self, node: Option<&str>) -> Result<Imported, String> {
        let known: Vec<_> = self.nodes.keys().map(String::as_str).collect();
        let name = match (node, &known[..]) {
            (_, []) => return Err("there is no Node in the input".to_owned()),
            (Some(name), _) | (None, &[name]) => name,
            (None, [first, ..]) => {
                let count = known.len();
                return Err(format!(
                    "there are {count} Nodes; choose one, as with --node {first}"
                ));
            }
        };
        let unknown = || {
            format!(
                "there is no Node {}; {}",
                quoted(name),
                suggestion(name, &known)
            )
        };
        let mut imported = self.nodes.get(name).ok_or_else(unknown)?.clone();
        for (driver, devices) in self.devices_of(name) {
            imported.add_driver(driver, &devices);
        }
        Ok(imported)
    }

    /// By driver. Like the scheduler, it counts only the newest generation of each pool of devices.
    fn devices_of(&self, node: &str) -> BTreeMap<&str, Vec<&Device>> {
        let slices = self.slices.values();
        let slices = slices.filter(|slice| slice.node.as_deref() == Some(node));
        let mut newest = BTreeMap::new();
        for slice in slices.clone() {
            let known = newest
                .entry((&slice.driver, &slice.pool))
                .or_insert(i64::MIN);
            *known = slice.generation.max(*known);
        }
        let mut drivers = BTreeMap::<_, Vec<_>>::new();
        for slice in slices {
            if newest.get(&(&slice.driver, &slice.pool)) == Some(&slice.generation) {
                let devices = drivers.entry(slice.driver.as_str()).or_default();
                devices.extend(&slice.devices);
            }
        }
        drivers
    }
}

/// The field at the end of a path of keys, if it is there.
fn at<'a>(field: &Field<'a>, path: &[&str]) -> Option<Field<'a>> {
    let child = |field: Field<'a>, key: &&str| field.open_object()?.get(key).cloned();
    path.iter().try_fold(field.clone(), child)
}

fn value<T: Declared>(field: &Field, path: &[&str]) -> Option<T> {
    at(field, path)?.decode()
}

fn node(field: &Field) -> Option<Imported> {
    let Some(capacity) = at(field, &["status", "capacity"]) else {
        return field.fail(
            "this Node has no status.capacity; take it from `kubectl get node NAME -o yaml`",
        );
    };
    let labels: BTreeMap<String, String> =
        value(field, &["metadata", "labels"]).unwrap_or_default();
    let labels = labels
        .into_iter()
        .filter(|(key, _)| !OWN_LABELS.contains(&key.as_str()));
    let info = |name| {
        value::<String>(field, &["status", "nodeInfo", name]).filter(|text| !text.is_empty())
    };
    let default = NodeInfo::default();
    let mut pool = Pool {
        labels: labels.map(|(key, value)| (key, vec![value])).collect(),
        node_info: NodeInfo {
            architecture: info("architecture").unwrap_or(default.architecture),
            operating_system: info("operatingSystem").unwrap_or(default.operating_system),
            os_image: info("osImage").unwrap_or(default.os_image),
            kernel_version: info("kernelVersion").unwrap_or(default.kernel_version),
            container_runtime_version: info("containerRuntimeVersion")
                .unwrap_or(default.container_runtime_version),
        },
        ..Pool::named("node")
    };
    pool.kubelet.version = info("kubeletVersion").and_then(|text| Version::from_git_version(&text));
    let mut imported = Imported {
        pool,
        notes: Vec::new(),
    };
    let taints = at(field, &["spec", "taints"]).and_then(|taints| taints.list(taint));
    imported.add_taints(taints.unwrap_or_default());
    let allocatable = value(field, &["status", "allocatable"]).unwrap_or_default();
    imported.add_resources(capacity.decode()?, &allocatable);
    Some(imported)
}

fn taint(field: &Field) -> Option<Taint> {
    let taint = field.open_object()?;
    Some(Taint {
        key: taint.required("key")?,
        value: value(field, &["value"]).unwrap_or_default(),
        effect: taint.required("effect")?,
    })
}

fn slice(field: &Field) -> Option<Slice> {
    let spec = field.open_object()?.require("spec")?.clone();
    let devices = at(&spec, &["devices"]).and_then(|devices| devices.list(device));
    Some(Slice {
        node: value(&spec, &["nodeName"]),
        driver: spec.open_object()?.required("driver")?,
        pool: value(&spec, &["pool", "name"]).unwrap_or_default(),
        generation: value(&spec, &["pool", "generation"]).unwrap_or_default(),
        devices: devices.unwrap_or_default(),
    })
}

fn device(field: &Field) -> Option<Device> {
    // Up to resource.k8s.io/v1beta1, the fields are one level down.
    let device = at(field, &["basic"]).unwrap_or_else(|| field.clone());
    let attribute = |field: &Field| {
        let types = ["string", "int", "bool", "version"];
        let is_known = types.iter().any(|name| field.tree().get(name).is_some());
        is_known.then(|| field.decode()).flatten()
    };
    Some(Device {
        attributes: each(&device, "attributes", attribute),
        capacity: each(&device, "capacity", |field| value(field, &["value"])),
    })
}

fn each<T>(object: &Field, map: &str, read: impl Fn(&Field) -> T) -> BTreeMap<String, T> {
    let entries = at(object, &[map])
        .and_then(|map| map.entries())
        .into_iter()
        .flatten();
    entries
        .map(|(key, field)| (key.to_owned(), read(&field)))
        .collect()
}

impl Imported {
    fn add_taints(&mut self, taints: Vec<Taint>) {
        for taint in taints {
            if PASSING_TAINTS
                .iter()
                .any(|start| taint.key.starts_with(start))
            {
                let key = taint.key;
                self.notes.push(format!(
                    "Left out the taint {key}, which tells of the node's state."
                ));
            } else {
                self.pool.taints.push(taint);
            }
        }
    }

    fn add_resources(&mut self, capacity: Resources, allocatable: &Resources) {
        let huge_pages = capacity
            .iter()
            .filter(|(name, _)| name.starts_with("hugepages-"));
        let huge_pages: Quantity = huge_pages.map(|(_, amount)| amount).sum();
        for (name, amount) in capacity {
            let devices = u32::try_from(amount.units()).ok();
            let devices = devices.filter(|count| (1..=MAX_DEVICES).contains(count));
            if let Some(count) = devices.filter(|_| names::extended_resource(&name).is_ok()) {
                self.notes.push(format!(
                    "Took {name} for a device plugin's. If it is a plain number, move it to capacity."
                ));
                let plugin = Plugin::built_in(DevicePlugin {
                    resource: name,
                    count,
                    ..DevicePlugin::default()
                });
                self.pool.device_plugins.push(plugin);
                continue;
            }
            let mut reserved = amount - allocatable.get(&name).copied().unwrap_or(amount);
            // A kubelet takes huge pages out of allocatable memory by itself.
            if name == "memory" {
                reserved -= huge_pages;
            }
            if reserved > Quantity::ZERO {
                self.pool.reserved.insert(name.clone(), reserved);
            }
            self.pool.capacity.insert(name, amount);
        }
    }

    fn add_driver(&mut self, name: &str, devices: &[&Device]) {
        let count = u32::try_from(devices.len()).unwrap_or(u32::MAX);
        let mut driver = DraDriver {
            name: name.to_owned(),
            count,
            ..DraDriver::default()
        };
        let mut left_out = BTreeSet::new();
        let capacities = devices.iter().map(|device| &device.capacity);
        driver.capacity = shared(capacities.collect(), MAX_ATTRIBUTES, &mut left_out).into();
        let attributes = devices.iter().map(|device| &device.attributes);
        let room = MAX_ATTRIBUTES - driver.capacity.len();
        driver.attributes = shared(attributes.collect(), room, &mut left_out);
        if !left_out.is_empty() {
            self.notes.push(format!(
                "Left out of {name}, since a built-in driver cannot give it to every device alike: {}.",
                Vec::from_iter(left_out).join(", ")
            ));
        }
        self.pool.dra_drivers.push(Plugin::built_in(driver));
    }
}

/// Up to `room` entries that all the maps have alike. The other keys go into `left_out`.
fn shared<'a, T: Clone + PartialEq>(
    maps: Vec<&'a BTreeMap<String, Option<T>>>,
    room: usize,
    left_out: &mut BTreeSet<&'a str>,
) -> BTreeMap<String, T> {
    let mut kept = BTreeMap::new();
    let entries: BTreeMap<_, _> = maps.iter().copied().flatten().collect();
    for (key, value) in entries {
        let is_shared = maps.iter().all(|map| map.get(key) == Some(value));
        match value {
            _ if OWN_ATTRIBUTES.contains(&key.as_str()) => {}
            Some(value) if is_shared && kept.len() < room => {
                _ = kept.insert(key.clone(), value.clone())
            }
            _ => _ = left_out.insert(key),
        }
    }
    kept
}
