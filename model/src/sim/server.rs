//! As much of an API server as one kubelet can see.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::{ApiError, Event, Node, ObjectRef, Pod, Request, Time, Update};

#[derive(Default)]
pub struct Server {
    pub node: Option<Value>,
    /// By name, which is also the UID.
    pub pods: BTreeMap<String, Value>,
    /// What pods refer to, by name.
    pub objects: BTreeMap<String, Value>,
    pub events: Vec<Event>,
    pub pod_writes: usize,
    pub node_writes: usize,
    pub wipes: Vec<Option<String>>,
    /// Makes every write fail.
    pub refuses: bool,
    version: u64,
}

pub fn parse<T: DeserializeOwned>(value: &Value) -> Arc<T> {
    Arc::new(T::deserialize(value).expect("a valid object"))
}

fn error(code: u16) -> ApiError {
    ApiError {
        code: Some(code),
        message: format!("status {code}"),
    }
}

/// A strategic merge, for the lists that a kubelet writes.
pub fn merge(target: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else {
        return target.clone_from(patch);
    };
    if !target.is_object() {
        *target = json!({});
    }
    for (key, value) in fields.iter().filter(|(key, _)| !key.starts_with('$')) {
        match value {
            Value::Null => drop(target.as_object_mut().unwrap().remove(key)),
            Value::Array(items) if key == "conditions" => {
                let mut merged = target[key].as_array().cloned().unwrap_or_default();
                for item in items {
                    let place = merged.iter().position(|old| old["type"] == item["type"]);
                    let mut condition = place.map_or(json!({}), |place| merged.remove(place));
                    merge(&mut condition, item);
                    merged.extend(item["$patch"].is_null().then_some(condition));
                }
                target[key] = merged.into();
            }
            Value::Array(items) => {
                target[key] = items
                    .iter()
                    .filter(|item| item["$patch"].is_null())
                    .cloned()
                    .collect()
            }
            _ => merge(&mut target[key], value),
        }
    }
}

impl Server {
    fn stamp(version: &mut u64, object: &mut Value) {
        *version += 1;
        object["metadata"]["resourceVersion"] = version.to_string().into();
    }

    pub fn synced(&self) -> Update {
        Update::Synced {
            node: self.node.as_ref().map(parse),
            pods: self.pods.values().map(parse).collect(),
        }
    }

    /// Creates or changes a pod.
    pub fn edit_pod(&mut self, name: &str, now: Time, patch: &Value) -> Update {
        let new = || json!({"metadata": {"name": name, "namespace": "default", "uid": name, "creationTimestamp": now}});
        let pod = self.pods.entry(name.to_owned()).or_insert_with(new);
        merge(pod, patch);
        if !patch["spec"].is_null() {
            pod["metadata"]["generation"] =
                (pod["metadata"]["generation"].as_i64().unwrap_or(0) + 1).into();
        }
        Self::stamp(&mut self.version, pod);
        Update::Pods {
            changed: vec![parse(pod)],
            gone: Vec::new(),
        }
    }

    pub fn remove_pod(&mut self, name: &str) -> Update {
        self.pods.remove(name);
        Update::Pods {
            changed: Vec::new(),
            gone: vec![name.into()],
        }
    }

    pub fn edit_node(&mut self, patch: &Value) -> Result<Arc<Node>, ApiError> {
        let node = self.node.as_mut().ok_or_else(|| error(404))?;
        merge(node, patch);
        Self::stamp(&mut self.version, node);
        Ok(parse(node))
    }

    /// The answer, and then what the watch shows.
    pub fn serve(&mut self, now: Time, request: Request, is_reachable: bool) -> Vec<Update> {
        let is_write = !matches!(request, Request::Read { .. } | Request::GetNode);
        let gate = match () {
            () if !is_reachable => Err(ApiError {
                code: None,
                message: "unreachable".into(),
            }),
            () if is_write && self.refuses => Err(error(403)),
            () => Ok(()),
        };
        let body = |text: &str| serde_json::from_str::<Value>(text).expect("JSON");
        match request {
            Request::CreateNode(node) => vec![Update::NodeAnswered(
                gate.and_then(|()| self.create_node(body(&node))),
            )],
            Request::GetNode => {
                vec![Update::NodeAnswered(gate.and_then(|()| {
                    self.node.as_ref().map(parse).ok_or_else(|| error(404))
                }))]
            }
            Request::PatchNode(patch) => {
                self.node_writes += 1;
                vec![Update::NodeAnswered(
                    gate.and_then(|()| self.edit_node(&body(&patch))),
                )]
            }
            Request::PatchPod { pod, serial, patch } => {
                self.pod_writes += 1;
                let found = gate.and_then(|()| {
                    self.pods
                        .get(&*pod.name)
                        .map(|_| ())
                        .ok_or_else(|| error(404))
                });
                let seen = found
                    .as_ref()
                    .ok()
                    .map(|()| self.edit_pod(&pod.name, now, &body(&patch.write())));
                let result = found.map(|()| parse::<Pod>(&self.pods[&*pod.name]));
                [Update::PodPatched {
                    uid: pod.uid,
                    serial,
                    result,
                }]
                .into_iter()
                .chain(seen)
                .collect()
            }
            Request::DeletePod(pod) => {
                let seen = gate.is_ok().then(|| self.remove_pod(&pod.name));
                [Update::PodDeleted {
                    uid: pod.uid,
                    result: gate,
                }]
                .into_iter()
                .chain(seen)
                .collect()
            }
            Request::DeleteSlices { driver } => {
                self.wipes.push(driver.clone());
                vec![Update::SlicesDeleted {
                    driver,
                    result: gate,
                }]
            }
            Request::Read {
                id,
                object: ObjectRef { name, .. },
            } => {
                vec![Update::Read {
                    id,
                    result: gate.and_then(|()| {
                        self.objects.get(&name).map(parse).ok_or_else(|| error(404))
                    }),
                }]
            }
            Request::Event(event) => {
                self.events.extend(gate.is_ok().then_some(event));
                Vec::new()
            }
            Request::CreateMirror { .. }
            | Request::PatchClaim { .. }
            | Request::KeepLease { .. }
            | Request::EnsureCsiNode { .. } => Vec::new(),
        }
    }

    fn create_node(&mut self, mut node: Value) -> Result<Arc<Node>, ApiError> {
        if self.node.is_some() {
            return Err(error(409));
        }
        self.node_writes += 1;
        node["metadata"]["uid"] = format!("uid-{}", self.version).into();
        self.node = Some(json!({}));
        self.edit_node(&node)
    }
}
