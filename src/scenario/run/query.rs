//! Which objects a step is about.

use serde_json::Value;

use super::api::Kind;

/// What a step chooses, in the cluster's own terms.
#[derive(Clone)]
pub struct Query {
    pub kind: Kind,
    pub namespace: String,
    pub name: Option<String>,
    pub labels: String,
    pub fields: String,
}

impl Query {
    pub fn path_of(&self, name: &str) -> String {
        format!("{}/{name}", self.kind.path(&self.namespace))
    }
}

pub fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}
