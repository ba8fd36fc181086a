//! The manifest of a static pod.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Field, names, shapes};

/// What only the API server has, and a static pod may therefore not name.
const API_OBJECTS: [&str; 10] = [
    "configMap",
    "configMapRef",
    "configMapKeyRef",
    "secret",
    "secretRef",
    "secretKeyRef",
    "persistentVolumeClaim",
    "serviceAccountName",
    "imagePullSecrets",
    "resourceClaims",
];

/// A Pod, as it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StaticPod(pub Value);

shapes! {
    impl StaticPod: json!({"type": "object", "required": ["metadata", "spec"]}), read;
}

fn read(field: &Field) -> Option<Value> {
    field.open_object()?;
    let pod = field.json()?;
    let Some(name) = pod["metadata"]["name"].as_str() else {
        return field.fail("give the pod a metadata.name");
    };
    let containers = pod["spec"]["containers"]
        .as_array()
        .filter(|all| !all.is_empty());
    let is_whole =
        |container: &Value| container["name"].is_string() && container["image"].is_string();
    if pod.get("kind").is_some_and(|kind| kind != "Pod") {
        field.fail("only a Pod can be static")
    } else if let Err(why) = names::object_name(name) {
        field.fail(why)
    } else if !containers.is_some_and(|all| all.iter().all(is_whole)) {
        field.fail("give the pod spec.containers, each with a name and an image")
    } else if let Some(key) = api_object(&pod["spec"]) {
        field.fail(format!(
            "a static pod cannot have {key}, since it runs without the API server"
        ))
    } else {
        Some(pod)
    }
}

fn api_object(value: &Value) -> Option<&str> {
    match value {
        Value::Array(items) => items.iter().find_map(api_object),
        Value::Object(fields) => fields
            .iter()
            .filter(|(key, _)| *key != "nodeSelector")
            .find_map(|(key, value)| {
                (API_OBJECTS.contains(&key.as_str()).then_some(key.as_str()))
                    .or_else(|| api_object(value))
            }),
        _ => None,
    }
}

impl StaticPod {
    /// Its namespace and name.
    pub fn name(&self) -> (&str, &str) {
        let meta = &self.0["metadata"];
        (
            meta["namespace"].as_str().unwrap_or("default"),
            meta["name"].as_str().unwrap_or_default(),
        )
    }
}
