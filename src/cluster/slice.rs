//! The fields of a ResourceSlice that fauxlet keeps.

use fauxlet_model::api::{Meta, Named};
use serde::Deserialize;

/// What a driver needs of a ResourceSlice to tell whether to publish again.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "Wire")]
pub struct Slice {
    pub metadata: Meta,
    pub node: String,
    pub driver: String,
    pub pool_generation: i64,
    /// The devices' names.
    pub devices: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Meta,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    node_name: String,
    driver: String,
    pool: Pool,
    /// The API server gives null for none.
    devices: Option<Vec<Named>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pool {
    generation: i64,
}

impl From<Wire> for Slice {
    fn from(Wire { metadata, spec }: Wire) -> Self {
        Self {
            metadata,
            node: spec.node_name,
            driver: spec.driver,
            pool_generation: spec.pool.generation,
            devices: spec
                .devices
                .into_iter()
                .flatten()
                .map(|it| it.name)
                .collect(),
        }
    }
}
