//! The objects that a pod refers to, which a kubelet reads when it needs them.

use std::collections::BTreeMap;
use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use fauxlet_formats::Resources;
use serde::Deserialize;

use super::{Meta, NodeSelector, Present, Requirements, Storage, Text};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectRef {
    pub kind: ObjectKind,
    /// Empty for a kind that has none.
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ObjectKind {
    ConfigMap,
    Secret,
    PersistentVolumeClaim,
    PersistentVolume,
    CsiDriver,
    VolumeAttachment,
    ResourceClaim,
    /// All those of the namespace of this name.
    Services,
    /// All of a pod's annotations, as `data`. Its own type keeps few.
    PodAnnotations,
}

/// Any of those kinds. Each fills its own fields.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Object {
    pub metadata: Meta,
    pub data: BTreeMap<String, Datum>,
    pub binary_data: BTreeMap<String, Datum>,
    pub spec: ObjectSpec,
    pub status: ObjectStatus,
    pub items: Vec<Service>,
}

/// A value of a ConfigMap or Secret. It is never printed.
#[derive(Clone, Deserialize)]
pub struct Datum(pub Text);

impl fmt::Debug for Datum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

impl Datum {
    fn decoded(&self) -> Text {
        String::from_utf8_lossy(&BASE64_STANDARD.decode(&*self.0).unwrap_or_default()).into()
    }
}

impl Object {
    /// The keys that a ConfigMap or Secret has for a volume.
    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.data.keys().chain(self.binary_data.keys())
    }

    pub fn has_key(&self, key: &str) -> bool {
        self.data.contains_key(key) || self.binary_data.contains_key(key)
    }

    /// The value of a key, for a volume.
    pub fn content(&self, kind: ObjectKind, key: &str) -> Option<Text> {
        (self.variable(kind, key)).or_else(|| self.binary_data.get(key).map(Datum::decoded))
    }

    /// The same for an environment variable.
    pub fn variable(&self, kind: ObjectKind, key: &str) -> Option<Text> {
        let datum = self.data.get(key)?;
        Some(if kind == ObjectKind::Secret {
            datum.decoded()
        } else {
            datum.0.clone()
        })
    }

    pub fn variables(&self, kind: ObjectKind) -> impl Iterator<Item = (&String, Text)> {
        (self.data.keys()).filter_map(move |key| Some((key, self.variable(kind, key)?)))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Service {
    pub metadata: super::Named,
    pub spec: ServiceSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ServiceSpec {
    #[serde(rename = "clusterIP")]
    pub cluster_ip: String,
    pub ports: Vec<ServicePort>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ServicePort {
    pub name: String,
    pub port: i32,
    pub protocol: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectSpec {
    /// Of a PersistentVolumeClaim.
    pub volume_name: String,
    /// Of a PersistentVolumeClaim.
    pub resources: Requirements,
    /// Of a PersistentVolume, as are the next five.
    #[serde(flatten)]
    pub storage: Option<Box<Storage>>,
    pub capacity: Resources,
    pub access_modes: Vec<String>,
    pub mount_options: Vec<String>,
    pub volume_mode: String,
    pub node_affinity: VolumeAffinity,
    /// Of a CSIDriver, as are the rest.
    pub attach_required: Option<bool>,
    pub pod_info_on_mount: bool,
    pub requires_republish: bool,
    pub volume_lifecycle_modes: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct VolumeAffinity {
    pub required: Option<NodeSelector>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectStatus {
    /// Of a PersistentVolumeClaim, as are the next two.
    pub phase: String,
    pub capacity: Resources,
    pub conditions: Vec<Present>,
    /// Of a VolumeAttachment, as is the next.
    pub attached: bool,
    pub attachment_metadata: BTreeMap<String, String>,
    /// Of a ResourceClaim.
    pub allocation: Option<ClaimAllocation>,
    /// Of a ResourceClaim.
    pub reserved_for: Vec<Consumer>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ClaimAllocation {
    pub devices: AllocatedDevices,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AllocatedDevices {
    pub results: Vec<AllocatedDevice>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct AllocatedDevice {
    pub driver: String,
    pub device: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Consumer {
    pub uid: String,
}
