//! A pod's volumes, and the sources that they and its environment draw on.

use std::sync::Arc;

use fauxlet_formats::Quantity;
use serde::Deserialize;

use super::{Text, shared};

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
