//! A pod's volumes, and the sources that they and its environment draw on.

use std::sync::Arc;

use fauxlet_formats::Quantity;
use serde::Deserialize;

use super::{Labels, Text, shared};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub name: Text,
    #[serde(deserialize_with = "shared")]
    pub config_map: Option<Arc<DataRef>>,
    #[serde(deserialize_with = "shared")]
    pub secret: Option<Arc<DataRef>>,
    #[serde(rename = "downwardAPI", deserialize_with = "shared")]
    pub downward_api: Option<Arc<DownwardFiles>>,
    pub projected: Option<Projected>,
    pub empty_dir: Option<Box<EmptyDir>>,
    pub persistent_volume_claim: Option<ClaimSource>,
    pub ephemeral: Option<Present>,
    #[serde(flatten)]
    pub storage: Option<Box<Storage>>,
}

/// The sources of a pod's volume or of a PersistentVolume that a kubelet cannot mount by itself.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Storage {
    Csi(CsiSource),
    #[serde(alias = "rbd")]
    Cephfs(Present),
    /// Removed before any release that is modelled.
    #[serde(
        alias = "flocker",
        alias = "quobyte",
        alias = "storageos",
        alias = "scaleIO",
        alias = "photonPersistentDisk"
    )]
    Glusterfs(Present),
    AwsElasticBlockStore(CloudDisk),
    AzureDisk(CloudDisk),
    AzureFile(CloudDisk),
    Cinder(CloudDisk),
    GcePersistentDisk(CloudDisk),
    VsphereVolume(CloudDisk),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CsiSource {
    pub driver: String,
    pub volume_handle: String,
    pub fs_type: String,
    pub read_only: bool,
    pub volume_attributes: Labels,
    pub node_stage_secret_ref: Option<SecretRef>,
    pub node_publish_secret_ref: Option<SecretRef>,
    pub node_expand_secret_ref: Option<SecretRef>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct SecretRef {
    pub name: String,
    /// Empty for the pod's own.
    pub namespace: String,
}

/// A volume of a kind that a CSI driver has taken over.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CloudDisk {
    #[serde(
        alias = "volumeID",
        alias = "diskURI",
        alias = "shareName",
        alias = "pdName",
        alias = "volumePath"
    )]
    pub id: String,
    pub fs_type: String,
    pub read_only: bool,
}

/// An object of which only the presence matters.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Present {}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EmptyDir {
    pub medium: String,
    pub size_limit: Option<Quantity>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Projected {
    #[serde(deserialize_with = "shared")]
    pub sources: Option<Arc<[Projection]>>,
    pub default_mode: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Projection {
    pub config_map: Option<Arc<DataRef>>,
    pub secret: Option<Arc<DataRef>>,
    #[serde(rename = "downwardAPI")]
    pub downward_api: Option<Arc<DownwardFiles>>,
    pub service_account_token: Option<Item>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClaimSource {
    pub claim_name: String,
    pub read_only: bool,
}

/// A reference to a ConfigMap or Secret, and to one `key` or several `items` of it.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DataRef {
    #[serde(alias = "secretName")]
    pub name: String,
    pub key: Option<String>,
    pub items: Box<[Item]>,
    pub optional: bool,
    pub default_mode: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DownwardFiles {
    pub items: Box<[Item]>,
}

/// One file of a volume.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Item {
    pub key: String,
    pub path: String,
    pub mode: Option<i32>,
    pub field_ref: Option<PodField>,
    pub resource_field_ref: Option<ResourceField>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodField {
    pub field_path: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceField {
    pub container_name: String,
    pub resource: String,
    pub divisor: Option<Quantity>,
}
