//! Object metadata, and the names that fauxlet puts there.

use std::sync::Arc;

use fauxlet_formats::SharedMap;
use serde::{Deserialize, Deserializer};

use super::{Text, Time, shared};

pub use fauxlet_formats::names::{FLEET_LABEL, POOL_LABEL};

/// The pod annotation that says what its containers do.
pub const BEHAVIOR_ANNOTATION: &str = "fauxlet.dev/behavior";

pub type Uid = Arc<str>;
pub type Labels = SharedMap<String>;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: Text,
    pub namespace: Text,
    pub uid: Uid,
    /// Orders the versions of one object. It is 0 if the server's is not a number.
    #[serde(deserialize_with = "resource_version")]
    pub resource_version: u64,
    pub generation: i64,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    pub deletion_grace_period_seconds: Option<i64>,
    #[serde(deserialize_with = "shared")]
    pub labels: Labels,
    /// Only those that mean something to a node.
    #[serde(deserialize_with = "annotations")]
    pub annotations: Labels,
    #[serde(deserialize_with = "shared")]
    pub owner_references: Arc<[Owner]>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Owner {
    pub kind: String,
    pub uid: String,
    pub controller: bool,
}

impl Meta {
    /// Whether this is an earlier version of the same object than `other`.
    pub fn is_older_than(&self, other: &Self) -> bool {
        self.uid == other.uid && self.resource_version < other.resource_version
    }

    pub fn is_controlled_by(&self, uid: &str) -> bool {
        self.owner_references
            .iter()
            .any(|owner| owner.controller && owner.uid == uid)
    }
}

fn resource_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    Ok(Text::deserialize(deserializer)?.parse().unwrap_or(0))
}

fn annotations<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Labels, D::Error> {
    const DOMAINS: [&str; 5] = [
        "fauxlet.dev/",
        "kwok.x-k8s.io/",
        "kubernetes.io/config.",
        "apparmor.security.beta.kubernetes.io/",
        "volumes.kubernetes.io/",
    ];
    let all = Labels::deserialize(deserializer)?.into_iter();
    Ok(all
        .filter(|(key, _)| DOMAINS.iter().any(|domain| key.contains(domain)))
        .collect())
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: String,
}
