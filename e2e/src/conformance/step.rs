//! The steps of a case.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::condition::Condition;
use super::plugins::{CsiDriverScript, DevicePluginScript, DraDriverScript};
use super::target::Outage;
use crate::real_kubelet::IMAGE;

/// One thing that a case does. Objects are named as `pod/a`, or `node` for the case's Node.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub enum Step {
    /// Creates a pod.
    Pod(Pod),
    /// Creates a ResourceClaim or a template.
    Claim(Claim),
    /// Creates a PersistentVolume and its claim.
    Volume(Volume),
    /// Waits for a VolumeAttachment of the node that is not attached, and says that it is.
    Attach,
    /// Creates or updates any object.
    Apply(Value),
    /// Sends a strategic merge patch.
    Patch {
        /// What to patch.
        object: String,
        /// Such as `status`, `resize` or `ephemeralcontainers`.
        subresource: Option<String>,
        /// The patch.
        with: Value,
    },
    /// Changes an annotation, so that a kubelet syncs the pod now and not within a minute.
    Touch(String),
    /// Deletes an object.
    Delete(String),
    /// Deletes a pod with a grace period other than its own.
    DeleteWithin {
        /// What to delete.
        object: String,
        /// The grace period; 0 forces the deletion.
        seconds: u32,
    },
    /// Waits until each subject meets its condition.
    Wait(BTreeMap<String, Condition>),
    /// Waits likewise, and until the subjects stop changing; then records them.
    Observe(BTreeMap<String, Condition>),
    /// Lets so many seconds pass, to show that nothing happens in them.
    Sleep(u64),
    /// Starts a device plugin, or replaces the script of a running one.
    DevicePlugin(DevicePluginScript),
    /// Starts a DRA driver, or replaces the script of a running one.
    DraDriver(DraDriverScript),
    /// Starts a CSI driver, or replaces the script of a running one.
    CsiDriver(CsiDriverScript),
    /// Stops any kind, by name. Do so before an outage that would stop a real one.
    StopPlugin(String),
    /// Runs one of the workspace's programs, with arguments, until the case ends.
    Run(Vec<String>),
    /// Starts an outage.
    Begin(Outage),
    /// Ends an outage.
    End(Outage),
    /// Kills the kubelet and starts it again.
    RestartKubelet,
    /// Cuts the power and boots again.
    Reboot,
}

/// A pod in short. Its other keys are those of a pod's spec. It is bound to the case's node and
/// mounts no token; containers have the node's image, and by default there is one, named `main`.
#[derive(Debug, Deserialize)]
pub struct Pod {
    name: String,
    #[serde(default)]
    metadata: Map<String, Value>,
    /// What fauxlet cannot tell from the commands. A real kubelet ignores it.
    behavior: Option<Value>,
    /// Leaves the binding to the scheduler.
    #[serde(default)]
    scheduled: bool,
    /// Adds a finalizer, so that the last status of a deleted pod stays to be seen.
    #[serde(default)]
    kept: bool,
    /// Claims that the pod has as volumes of the same names, and that its first container mounts.
    #[serde(default)]
    claims: Vec<String>,
    #[serde(flatten)]
    spec: Map<String, Value>,
}

impl Pod {
    /// The whole object.
    pub fn manifest(self, node: &str) -> Value {
        let mut spec = self.spec;
        spec.entry("automountServiceAccountToken")
            .or_insert(json!(false));
        spec.entry("containers")
            .or_insert(json!([{"name": "main"}]));
        let claim = |name| json!({"name": name, "persistentVolumeClaim": {"claimName": name}});
        let mount = |name| json!({"name": name, "mountPath": format!("/{name}")});
        if !self.claims.is_empty() {
            spec.insert("volumes".into(), self.claims.iter().map(claim).collect());
            spec["containers"][0]["volumeMounts"] = self.claims.iter().map(mount).collect();
        }
        for list in ["initContainers", "containers"] {
            let containers = spec.get_mut(list).and_then(Value::as_array_mut);
            for container in containers
                .into_iter()
                .flatten()
                .filter_map(Value::as_object_mut)
            {
                container.entry("image").or_insert(json!(IMAGE));
            }
        }
        let mut pod =
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": self.metadata, "spec": spec});
        pod["metadata"]["name"] = json!(self.name);
        if self.scheduled {
            pod["spec"]["nodeSelector"]["kubernetes.io/hostname"] = json!(node);
        } else {
            pod["spec"]["nodeName"] = json!(node);
        }
        if let Some(behavior) = self.behavior {
            pod["metadata"]["annotations"]["fauxlet.dev/behavior"] = json!(behavior.to_string());
        }
        if self.kept {
            pod["metadata"]["finalizers"] = json!(["example.com/keep"]);
        }
        pod
    }
}

/// A ResourceClaim in short, with one device for each request.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    name: String,
    /// Each request's name, and the scripted driver that is to serve it.
    requests: BTreeMap<String, String>,
    /// Makes it a ResourceClaimTemplate. Pods call its claim `generated`, so the suffix is masked.
    #[serde(default)]
    template: bool,
}

impl Claim {
    /// The whole object.
    pub fn manifest(&self) -> Value {
        let request = |(name, driver)| json!({"name": name, "exactly": {"deviceClassName": format!("{driver}.example.com")}});
        let spec =
            json!({"devices": {"requests": self.requests.iter().map(request).collect::<Vec<_>>()}});
        let (kind, spec) = if self.template {
            ("ResourceClaimTemplate", json!({"spec": spec}))
        } else {
            ("ResourceClaim", spec)
        };
        json!({"apiVersion": "resource.k8s.io/v1", "kind": kind, "metadata": {"name": self.name}, "spec": spec})
    }
}

/// A volume of the scripted CSI driver. Its other keys are those of a PersistentVolume's spec.
#[derive(Debug, Deserialize)]
pub struct Volume {
    /// Of the claim. The volume's name and handle have the namespace before it.
    pub name: String,
    #[serde(flatten)]
    spec: Map<String, Value>,
}

impl Volume {
    /// The volume and the claim.
    pub fn manifests(self, namespace: &str) -> [Value; 2] {
        let (name, size) = (
            format!("{namespace}-{}", self.name),
            json!({"storage": "1Gi"}),
        );
        let mut spec = self.spec;
        spec.entry("accessModes")
            .or_insert(json!(["ReadWriteOnce"]));
        let mut spec = Value::Object(spec);
        spec["capacity"] = size.clone();
        spec["storageClassName"] = json!("");
        spec["claimRef"] = json!({"namespace": namespace, "name": self.name});
        spec["csi"]["driver"] = json!(format!("{namespace}.example.com"));
        spec["csi"]["volumeHandle"] = json!(format!("handle-of-{name}"));
        let wish = json!({
            "accessModes": spec["accessModes"], "volumeMode": spec["volumeMode"], "volumeName": name,
            "storageClassName": "", "resources": {"requests": size},
        });
        let object = |kind, name, spec| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
        [
            object("PersistentVolume", name, spec),
            object("PersistentVolumeClaim", self.name, wish),
        ]
    }
}
