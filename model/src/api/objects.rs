//! The objects that a pod refers to, which a kubelet reads when it needs them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Meta;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectRef {
    pub kind: ObjectKind,
    /// Empty for a PersistentVolume or a CSIDriver.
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
    ResourceClaim,
}

/// Any of those kinds. Each fills its own fields; the values of ConfigMaps and Secrets are not kept.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Object {
    pub metadata: Meta,
    data: BTreeMap<String, IgnoredAny>,
    binary_data: BTreeMap<String, IgnoredAny>,
    pub spec: ObjectSpec,
    pub status: ObjectStatus,
}

impl Object {
    /// Whether a ConfigMap or Secret has this key for a volume.
    pub fn has_key(&self, key: &str) -> bool {
        self.has_variable(key) || self.binary_data.contains_key(key)
    }

    /// Whether it has this key for an environment variable.
    pub fn has_variable(&self, key: &str) -> bool {
        self.data.contains_key(key)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectSpec {
    /// Of a PersistentVolumeClaim.
    pub volume_name: String,
    /// Of a PersistentVolume.
    pub csi: Option<CsiSource>,
    /// Of a CSIDriver.
    pub attach_required: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiSource {
    pub driver: String,
    pub volume_handle: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectStatus {
    /// Of a PersistentVolumeClaim.
    pub phase: String,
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
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Consumer {
    pub uid: String,
}
