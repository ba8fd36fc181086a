//! The ResourceSlices and the DeviceClass that a driver publishes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::{Class, Config, DIGEST_ANNOTATION};
use crate::devices::Inventory;
use crate::digest;

/// The first minor version with `resource.k8s.io/v1`.
const WITH_V1: u32 = 34;
/// From this one on, counter sets have slices of their own.
const WITH_SETS_APART: u32 = 35;
/// The API server's limits. From then on, a slice with taints or counters has half the devices.
const DEVICES_PER_SLICE: usize = 128;
const SETS_PER_SLICE: usize = 8;

fn api_version(config: &Config) -> &'static str {
    match config.server_minor {
        WITH_V1.. => "resource.k8s.io/v1",
        _ => "resource.k8s.io/v1beta1",
    }
}

pub(super) fn class(config: &Config, own: &Class) -> Value {
    let mut class = json!({
        "apiVersion": api_version(config),
        "kind": "DeviceClass",
        "metadata": {"name": own.name, "labels": config.labels},
        "spec": {"selectors": [{"cel": {"expression": own.selector}}]},
    });
    if let Some(resource) = own
        .extended_resource
        .as_ref()
        .filter(|_| config.server_minor >= WITH_V1)
    {
        class["spec"]["extendedResourceName"] = json!(resource);
    }
    class
}

/// Changes whenever a slice would, apart from its generation.
pub(super) fn digest(config: &Config, node_uid: &str, inventory: &Inventory) -> String {
    let content = json!([
        node_uid,
        config.labels,
        config.catalog.digest(),
        inventory.removed,
        inventory.taints
    ]);
    digest::hex(&content.to_string(), 8)
}

/// What one slice has.
#[derive(Default)]
struct Part<'a> {
    devices: Vec<u32>,
    sets: BTreeSet<&'a str>,
}

/// The devices of one node, as they should be published.
pub(super) struct Pool<'a> {
    config: &'a Config,
    node_uid: &'a str,
    parts: Vec<Part<'a>>,
    taints: BTreeMap<u32, Value>,
    pub digest: String,
}

/// Devices that share a counter set go together, and so do those that have none.
fn split<'a>(config: &'a Config, inventory: &Inventory) -> Vec<Part<'a>> {
    let mut groups: Vec<Part> = Vec::new();
    for index in inventory.present().map(|device| device.index) {
        let sets = BTreeSet::from_iter(config.catalog.sets_of(index));
        let mut joined = Part::default();
        for group in groups.extract_if(.., |it| it.sets == sets || !it.sets.is_disjoint(&sets)) {
            match joined.devices.is_empty() {
                true => joined.devices = group.devices,
                false => joined.devices.extend(group.devices),
            }
            joined.sets.extend(group.sets);
        }
        joined.devices.push(index);
        joined.sets.extend(sets);
        groups.push(joined);
    }
    let are_apart = config.server_minor >= WITH_SETS_APART;
    let all_sets = Vec::from_iter(
        groups
            .iter()
            .flat_map(|it| it.sets.clone())
            .filter(|_| are_apart),
    );
    let of_sets = all_sets.chunks(SETS_PER_SLICE).map(|it| Part {
        sets: it.iter().copied().collect(),
        ..Part::default()
    });
    let mut parts = Vec::from_iter(of_sets);
    for Part { devices, sets } in groups {
        let (size, sets) = match are_apart {
            true => (DEVICES_PER_SLICE / 2, BTreeSet::new()),
            false => (DEVICES_PER_SLICE, sets),
        };
        parts.extend(devices.chunks(size).map(|it| Part {
            devices: it.to_vec(),
            sets: sets.clone(),
        }));
    }
    // A pool with no devices has one empty slice, which tells that the driver runs.
    parts.resize_with(parts.len().max(1), Part::default);
    parts
}

impl<'a> Pool<'a> {
    pub(super) fn new(config: &'a Config, node_uid: &'a str, inventory: &Inventory) -> Self {
        Self {
            config,
            node_uid,
            parts: split(config, inventory),
            taints: inventory.taints.clone(),
            digest: digest(config, node_uid, inventory),
        }
    }

    pub(super) fn slice_names(&self) -> Vec<String> {
        let Config { node, name, .. } = self.config;
        // The digest keeps names apart that were cut, or whose hyphens fall differently.
        let unique = digest::hex(&format!("{node}/{name}"), 4);
        let readable = format!("{:.200}", format!("{node}-{name}"));
        let readable = readable.trim_end_matches('.');
        let names = (0..self.parts.len()).map(|index| format!("{readable}-{unique}-{index}"));
        names.collect()
    }

    pub(super) fn slice(&self, index: usize, name: &str, generation: i64) -> Value {
        let Config { node, labels, .. } = self.config;
        let part = &self.parts[index];
        let devices = part.devices.iter().map(|each| self.device(*each));
        let mut slice = json!({
            "apiVersion": api_version(self.config),
            "kind": "ResourceSlice",
            "metadata": {
                "name": name,
                "labels": labels,
                "annotations": {DIGEST_ANNOTATION: self.digest},
                "ownerReferences": [{
                    "apiVersion": "v1",
                    "kind": "Node",
                    "name": node,
                    "uid": self.node_uid,
                    "controller": true,
                }],
            },
            "spec": {
                "driver": self.config.name,
                "nodeName": node,
                "pool": {
                    "name": node,
                    "generation": generation,
                    "resourceSliceCount": self.parts.len(),
                },
                "devices": devices.collect::<Vec<_>>(),
            },
        });
        if !part.sets.is_empty() {
            let mut sets = self.config.catalog.counter_sets();
            sets.retain(|set| part.sets.contains(set["name"].as_str().unwrap_or_default()));
            slice["spec"]["sharedCounters"] = sets.into();
        }
        slice
    }

    fn device(&self, index: u32) -> Value {
        let mut device = self.config.catalog.device(index);
        if let Some(taint) = self.taints.get(&index) {
            let own = device["taints"].as_array().into_iter().flatten();
            device["taints"] = own.chain([taint]).cloned().collect();
        }
        match device.as_object_mut() {
            Some(fields) if self.config.server_minor < WITH_V1 => {
                json!({"name": fields.remove("name"), "basic": fields})
            }
            _ => device,
        }
    }
}
