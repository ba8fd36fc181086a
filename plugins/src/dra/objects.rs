//! The ResourceSlices and the DeviceClass that a driver publishes.

use serde_json::{Map, Value, json};

use super::{Attribute, Config, DIGEST_ANNOTATION};
use crate::devices::{Device, Inventory};
use crate::digest;

const API_VERSION: &str = "resource.k8s.io/v1";

/// The API server's limit.
const DEVICES_PER_SLICE: usize = 128;

pub(super) fn class(config: &Config) -> Value {
    let expression = format!("device.driver == {}", json!(config.name));
    let mut class = json!({
        "apiVersion": API_VERSION,
        "kind": "DeviceClass",
        "metadata": {"name": config.name, "labels": config.labels},
        "spec": {"selectors": [{"cel": {"expression": expression}}]},
    });
    if let Some(resource) = &config.extended_resource {
        class["spec"]["extendedResourceName"] = json!(resource);
    }
    class
}

/// The devices of one node, as they should be published.
pub(super) struct Pool<'a> {
    config: &'a Config,
    node_uid: &'a str,
    devices: Vec<Device>,
    /// Changes whenever a slice would, apart from its generation.
    pub digest: String,
}

impl<'a> Pool<'a> {
    pub(super) fn new(config: &'a Config, node_uid: &'a str, inventory: &Inventory) -> Self {
        let devices: Vec<_> = inventory.present().collect();
        let indexes: Vec<_> = devices.iter().map(|device| device.index).collect();
        let content = json!([
            node_uid,
            config.labels,
            config.attributes,
            config.capacity,
            indexes
        ]);
        Self {
            config,
            node_uid,
            devices,
            digest: digest::hex(&content.to_string(), 8),
        }
    }

    /// A pool with no devices has one empty slice, which tells that the driver runs.
    fn slice_count(&self) -> usize {
        self.devices.len().div_ceil(DEVICES_PER_SLICE).max(1)
    }

    pub(super) fn slice_names(&self) -> Vec<String> {
        let Config { node, name, .. } = self.config;
        // The digest keeps names apart that were cut, or whose hyphens fall differently.
        let unique = digest::hex(&format!("{node}/{name}"), 4);
        let readable = format!("{:.200}", format!("{node}-{name}"));
        let readable = readable.trim_end_matches('.');
        let names = (0..self.slice_count()).map(|index| format!("{readable}-{unique}-{index}"));
        names.collect()
    }

    pub(super) fn slice(&self, index: usize, name: &str, generation: i64) -> Value {
        let Config { node, labels, .. } = self.config;
        let devices = self.devices.chunks(DEVICES_PER_SLICE).nth(index);
        let devices = devices.into_iter().flatten().map(|each| self.device(each));
        json!({
            "apiVersion": API_VERSION,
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
                    "resourceSliceCount": self.slice_count(),
                },
                "devices": devices.collect::<Vec<_>>(),
            },
        })
    }

    fn device(&self, device: &Device) -> Value {
        let config = self.config;
        let uuid = digest::uuid(&format!("{}/{}/{}", config.node, config.name, device.id));
        let mut attributes = config.attributes.clone();
        for (name, value) in [
            ("index", Attribute::Int(device.index.into())),
            ("uuid", Attribute::String(format!("GPU-{uuid}"))),
        ] {
            attributes.entry(name.to_owned()).or_insert(value);
        }
        let capacity = config.capacity.iter();
        let capacity = capacity.map(|(name, value)| (name.clone(), json!({"value": value})));
        json!({
            "name": device.id,
            "attributes": attributes,
            "capacity": capacity.collect::<Map<_, _>>(),
        })
    }
}
