//! What a driver has to publish.

use std::collections::BTreeMap;
use std::fmt::Debug;

use serde_json::{Value, json};

use crate::devices::numbered;
use crate::digest;

/// The devices of one node, in the JSON of `resource.k8s.io/v1`. It is made only when it is sent.
pub trait Catalog: Debug + Send + Sync {
    /// The devices' names, in order.
    fn names(&self) -> Vec<String>;

    /// One entry of a ResourceSlice's `devices`.
    fn device(&self, index: u32) -> Value;

    /// The counter sets that a device takes from.
    fn sets_of(&self, _index: u32) -> Vec<&str> {
        Vec::new()
    }

    /// The entries of `sharedCounters`.
    fn counter_sets(&self) -> Vec<Value> {
        Vec::new()
    }

    /// Changes whenever any of the above does.
    fn digest(&self) -> String;
}

/// Devices named `gpu-0` and on, which differ only in their `index` and `uuid`.
#[derive(Clone, Debug, Default)]
pub struct Alike {
    /// What the UUIDs follow from.
    pub seed: String,
    /// How many there are.
    pub count: u32,
    /// The other attributes.
    pub attributes: BTreeMap<String, Attribute>,
    /// As Kubernetes quantities.
    pub capacity: BTreeMap<String, String>,
}

/// The value of a device's attribute.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Attribute {
    /// A truth value.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Text.
    String(String),
    /// A semantic version.
    Version(String),
}

impl Catalog for Alike {
    fn names(&self) -> Vec<String> {
        numbered("gpu", self.count)
    }

    fn device(&self, index: u32) -> Value {
        let uuid = format!(
            "GPU-{}",
            digest::uuid(&format!("{}/gpu-{index}", self.seed))
        );
        let mut attributes = self.attributes.clone();
        attributes
            .entry("index".into())
            .or_insert(Attribute::Int(index.into()));
        attributes
            .entry("uuid".into())
            .or_insert(Attribute::String(uuid));
        let capacity = self
            .capacity
            .iter()
            .map(|(name, value)| (name, json!({"value": value})));
        json!({"name": format!("gpu-{index}"), "attributes": attributes, "capacity": Value::from_iter(capacity)})
    }

    fn digest(&self) -> String {
        json!([self.count, self.attributes, self.capacity]).to_string()
    }
}

/// A DeviceClass.
#[derive(Clone, Debug)]
pub struct Class {
    /// Its name.
    pub name: String,
    /// The devices that it has, in CEL.
    pub selector: String,
    /// The extended resource that it backs.
    pub extended_resource: Option<String>,
}
