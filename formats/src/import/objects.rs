//! Nodes and ResourceSlices, as kubectl prints them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use crate::limits::MAX_DEVICES;
use crate::schema::Declared;
use crate::{
    Counters, Device, DevicePlugin, Field, NodeInfo, Plugin, Pool, Quantity, Resources, Taint,
    Version, names,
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

/// A Node as a pool of one, and where that falls short of it.
#[derive(Clone)]
pub struct Imported {
    pub pool: Pool,
    pub first_node: String,
    pub notes: BTreeSet<String>,
}

pub struct Slice {
    pub node: Option<String>,
    pub driver: String,
    pub pool: String,
    pub generation: i64,
    pub devices: Vec<Device>,
    pub counters: Counters,
    /// The attributes of a type that the built-in driver does not have.
    pub left_out: BTreeSet<String>,
}

/// The field at the end of a path of keys, if it is there.
fn at<'a>(field: &Field<'a>, path: &[&str]) -> Option<Field<'a>> {
    let child = |field: Field<'a>, key: &&str| field.open_object()?.get(key).cloned();
    path.iter().try_fold(field.clone(), child)
}

fn value<T: Declared>(field: &Field, path: &[&str]) -> Option<T> {
    at(field, path)?.decode()
}

pub fn node(field: &Field) -> Option<Imported> {
    let Some(capacity) = at(field, &["status", "capacity"]) else {
        return field.fail(
            "this Node has no status.capacity; take it from `kubectl get node NAME -o yaml`",
        );
    };
    let labels: BTreeMap<String, String> =
        value(field, &["metadata", "labels"]).unwrap_or_default();
    let name = labels.get(names::POOL_LABEL).cloned().unwrap_or_default();
    let annotations = value(field, &["metadata", "annotations"]).unwrap_or_default();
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
            container_runtime_version: info("containerRuntimeVersion"),
        },
        annotations,
        ..Pool::named(name)
    };
    pool.kubelet.version = info("kubeletVersion").and_then(|text| Version::from_git_version(&text));
    let mut imported = Imported {
        pool,
        first_node: value(field, &["metadata", "name"]).unwrap_or_default(),
        notes: BTreeSet::new(),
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

pub fn slice(field: &Field) -> Option<Slice> {
    let spec = field.open_object()?.require("spec")?.clone();
    let mut left_out = BTreeSet::new();
    let devices = at(&spec, &["devices"]).and_then(|all| all.list(|it| device(it, &mut left_out)));
    Some(Slice {
        node: value(&spec, &["nodeName"]),
        driver: spec.open_object()?.required("driver")?,
        pool: value(&spec, &["pool", "name"]).unwrap_or_default(),
        generation: value(&spec, &["pool", "generation"]).unwrap_or_default(),
        devices: devices.unwrap_or_default(),
        counters: counters(&spec, "sharedCounters", "name"),
        left_out,
    })
}

fn device(field: &Field, left_out: &mut BTreeSet<String>) -> Option<Device> {
    let name = field.open_object()?.required::<String>("name")?;
    // Up to resource.k8s.io/v1beta1, the fields are one level down.
    let field = at(field, &["basic"]).unwrap_or_else(|| field.clone());
    let mut written = Map::new();
    for key in [
        "allowMultipleAllocations",
        "bindingConditions",
        "bindingFailureConditions",
        "bindsToNode",
        "taints",
    ] {
        written.extend(at(&field, &[key]).and_then(|it| Some((key.to_owned(), it.json()?))));
    }
    written.insert("name".into(), json!(name));
    let typed = serde_json::from_value(Value::Object(written)).map_err(|it| it.to_string());
    let mut device: Device = field.check(typed)?;
    device
        .taints
        .retain(|taint| !taint.key.ends_with("/xid") && !taint.key.ends_with("/gpu-lost"));
    for (name, it) in entries(&field, "attributes") {
        match ["string", "int", "bool", "version"]
            .iter()
            .any(|kind| it.tree().get(kind).is_some())
        {
            true => _ = device.attributes.insert(name, vec![it.decode()?]),
            false => _ = left_out.insert(name),
        }
    }
    let capacities = entries(&field, "capacity");
    device.capacity = capacities
        .filter_map(|(name, it)| Some((name, it.decode()?)))
        .collect();
    device.counters = counters(&field, "consumesCounters", "counterSet");
    Some(device)
}

/// The counter sets in a `list`, whose items have their names in `key`.
fn counters(object: &Field, list: &str, key: &str) -> Counters {
    let set = |set: &Field| {
        let amounts =
            entries(set, "counters").filter_map(|(name, it)| Some((name, value(&it, &["value"])?)));
        Some((set.open_object()?.required(key)?, amounts.collect()))
    };
    at(object, &[list])
        .and_then(|it| it.list(set))
        .into_iter()
        .flatten()
        .collect()
}

fn entries<'a>(
    object: &Field<'a>,
    map: &str,
) -> impl Iterator<Item = (String, Field<'a>)> + use<'a> {
    let entries = at(object, &[map]).and_then(|map| map.entries());
    entries
        .into_iter()
        .flatten()
        .map(|(key, field)| (key.to_owned(), field))
}

impl Imported {
    fn add_taints(&mut self, taints: Vec<Taint>) {
        for taint in taints {
            if PASSING_TAINTS
                .iter()
                .any(|start| taint.key.starts_with(start))
            {
                let key = taint.key;
                self.notes.insert(format!(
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
                self.notes.insert(format!(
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
}
