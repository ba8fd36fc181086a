//! What a case can look at, and how much of it is compared.
//!
//! | Subject | Shows |
//! |---|---|
//! | `pod/NAME` | the whole status, finalizers and the kubelet's events; of a deleted pod, the events |
//! | `mirror/web` | the same and the metadata, of the mirror of the static pod `web` |
//! | `node` | labels, annotations, spec, status and the kubelet's events |
//! | `events/POD` | a pod's events alone, for when its status never settles |
//! | `status/POD` | its status alone, for when its events depend on timing |
//! | `volumes` | the Node's volumes that are in use or attached, and what CSI drivers have added to its metadata |
//! | `unattached` | a VolumeAttachment of the node that waits |
//! | `size/CLAIM` | a PersistentVolumeClaim's status |
//! | `resources` | the Node's capacity and allocatable, for extended resources |
//! | `lease`, `csinode` | the node's own, with their owners |
//! | `slices` | the drivers that have a ResourceSlice on the node |
//! | `plugin/NAME` | the calls that a scripted plugin has had |
//! | `retried/NAME` | the same without repeats, for when their number depends on timing |
//! | `last/NAME` | the last two of them |
//! | `podresources/CALL` | the answer to `list`, `allocatable` or `get/POD` |
//! | `KIND/NAME` | any other object as it is, to wait on |

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::api::{Api, Key};

/// Events that tell of the host that recorded, not of a kubelet: its cgroup version, and whether
/// its disk had been measured when the first image collection ran.
const HOST_EVENTS: [&str; 2] = ["CgroupV1", "InvalidDiskCapacity"];

/// The part of the cluster that belongs to one case.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub api: &'a Api,
    pub node: &'a str,
    pub namespace: &'a str,
    /// The name of the mirror of the node's static pod, which is called `web`.
    pub mirror: &'a str,
}

impl<'a> Scope<'a> {
    /// Reads `KIND/NAME`. A kind alone means its object that is named after the node.
    pub fn key(&self, object: &'a str) -> Key<'a> {
        let (kind, name) = object.split_once('/').unwrap_or((object, self.node));
        let (kind, namespace, name) = match kind {
            "lease" => (kind, "kube-node-lease", name),
            "status" => ("pod", self.namespace, name),
            "size" => ("persistentvolumeclaim", self.namespace, name),
            "mirror" => ("pod", "default", self.mirror),
            _ => (kind, self.namespace, name),
        };
        Key {
            kind,
            namespace,
            name,
        }
    }

    pub fn view(&self, subject: &str) -> Result<Value> {
        let node = || self.api.get(self.key("node"));
        match subject {
            "node" => self.node_view(node()?),
            "resources" => Ok(extended_resources(&node()?["status"])),
            "lease" | "csinode" => Ok(owned_view(&self.api.get(self.key(subject))?)),
            "volumes" => Ok(volumes(&node()?)),
            "unattached" => {
                let waits = |it: &Value| {
                    it["spec"]["nodeName"] == self.node && it["status"]["attached"] != true
                };
                Ok(self
                    .api
                    .select("volumeattachment", "", waits)?
                    .pop()
                    .unwrap_or_default())
            }
            _ if subject.starts_with("status/") || subject.starts_with("size/") => {
                Ok(json!({"status": self.api.get(self.key(subject))?["status"]}))
            }
            "slices" => {
                let slices = self.api.select("resourceslice", "", |slice| {
                    slice["spec"]["nodeName"] == self.node
                })?;
                Ok(
                    json!({"count": slices.len(), "drivers": slices.iter().map(|slice| &slice["spec"]["driver"]).collect::<Vec<_>>()}),
                )
            }
            _ if subject.starts_with("events/") => {
                Ok(json!({"events": self.events(self.namespace, "Pod", self.key(subject).name)?}))
            }
            _ if subject.starts_with("mirror/") => {
                let key = self.key(subject);
                let mut view = self.pod_view(key)?;
                view["metadata"] = owned_view(&self.api.get(key)?)["metadata"].take();
                Ok(view)
            }
            _ if subject.starts_with("pod/") => self.pod_view(self.key(subject)),
            _ => self.api.get(self.key(subject)),
        }
    }

    fn pod_view(&self, key: Key) -> Result<Value> {
        let pod = self.api.get(key)?;
        let events = self.events(key.namespace, "Pod", key.name)?;
        if pod.is_null() {
            return Ok(json!({"gone": true, "events": events}));
        }
        let mut view = json!({"status": pod["status"], "events": events});
        for field in ["finalizers", "deletionGracePeriodSeconds"] {
            if let Some(value) = pod["metadata"].get(field) {
                view[field] = value.clone();
            }
        }
        Ok(view)
    }

    fn node_view(&self, node: Value) -> Result<Value> {
        if node.is_null() {
            return Ok(node);
        }
        // Whether controllers hand out pod ranges or set a TTL is up to the control plane.
        let kubelets = |key: &str| {
            !key.starts_with("fauxlet.dev/")
                && !key.starts_with("podCIDR")
                && !key.ends_with("/ttl")
        };
        Ok(json!({
            "labels": filter(&node["metadata"]["labels"], kubelets),
            "annotations": filter(&node["metadata"]["annotations"], kubelets),
            "spec": filter(&node["spec"], kubelets),
            "status": node["status"],
            "events": self.events("default", "Node", self.node)?,
        }))
    }

    /// The kubelet's events about an object, a line each.
    fn events(&self, namespace: &str, kind: &str, name: &str) -> Result<Vec<String>> {
        let events = self.api.select("event", namespace, |event| {
            let object = &event["involvedObject"];
            object["name"] == name
                && object["kind"] == kind
                && event["source"]["component"] == "kubelet"
                && !HOST_EVENTS.iter().any(|reason| event["reason"] == *reason)
        })?;
        Ok(events.iter().map(event_line).collect())
    }
}

fn event_line(event: &Value) -> String {
    let parts = [
        &event["type"],
        &event["reason"],
        &event["involvedObject"]["fieldPath"],
    ];
    let head: Vec<_> = parts.into_iter().filter_map(Value::as_str).collect();
    format!(
        "{} | {}",
        head.join(" "),
        event["message"].as_str().unwrap_or_default()
    )
}

fn volumes(node: &Value) -> Value {
    let (metadata, status) = (&node["metadata"], &node["status"]);
    json!({
        "inUse": status["volumesInUse"],
        "attached": status["volumesAttached"],
        "labels": filter(&metadata["labels"], |key| key.contains("example.com/")),
        "annotations": filter(&metadata["annotations"], |key| key.starts_with("csi.")),
    })
}

fn extended_resources(status: &Value) -> Value {
    let extended = |field: &str| filter(&status[field], |name| name.contains('/'));
    json!({"capacity": extended("capacity"), "allocatable": extended("allocatable")})
}

fn owned_view(object: &Value) -> Value {
    if object.is_null() {
        return Value::Null;
    }
    let metadata = filter(&object["metadata"], |key| {
        ["name", "labels", "annotations", "ownerReferences"].contains(&key)
    });
    json!({"metadata": metadata, "spec": object["spec"]})
}

fn filter(map: &Value, keep: impl Fn(&str) -> bool) -> Map<String, Value> {
    let mut map = map.as_object().cloned().unwrap_or_default();
    map.retain(|key, _| keep(key));
    map
}
