//! A container's resources, as both its spec and its status give them.

use super::shared;
use fauxlet_formats::Resources;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Requirements {
    #[serde(
        skip_serializing_if = "Resources::is_empty",
        deserialize_with = "shared"
    )]
    pub requests: Resources,
    #[serde(
        skip_serializing_if = "Resources::is_empty",
        deserialize_with = "shared"
    )]
    pub limits: Resources,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub claims: Box<[ContainerClaim]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct ContainerClaim {
    pub name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub request: String,
}
