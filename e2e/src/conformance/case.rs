//! The files of the suite: cases and their recordings.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::condition::Condition;
use super::target::Outage;
use crate::real_kubelet::{IMAGE, NodeSettings, VERSION};

/// What one `observe` step saw, by subject.
pub type Observation = BTreeMap<String, Value>;

/// A file with the keys `about`, `steps` and optionally `node`. In its steps, `$NODE`,
/// `$NAMESPACE` and `$IMAGE` stand for the case's node, its namespace and the node's one image.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// Its path under `cases`, without the extension.
    #[serde(skip)]
    pub name: String,
    /// What it shows.
    pub about: String,
    /// Asks for a node of its own. Without it a case may share one, so its pods must hold no
    /// resources and it must leave the node as it is.
    pub node: Option<NodeSettings>,
    steps: Vec<Value>,
}

/// One thing that a case does. Objects are named as `pod/a`, or `node` for the case's Node.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub enum Step {
    /// Creates a pod.
    Pod(Pod),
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

impl Case {
    /// The cases whose names contain any of `filters`, or with no filters all of them.
    pub fn load(filters: &[String]) -> Result<Vec<Self>> {
        let mut cases = Vec::new();
        for name in names("cases")? {
            if filters.is_empty() || filters.iter().any(|filter| name.contains(filter)) {
                let case = Self {
                    name: name.clone(),
                    ..read(&path("cases", &name))?
                };
                case.steps("node")
                    .with_context(|| format!("in the case {name}"))?;
                cases.push(case);
            }
        }
        ensure!(!cases.is_empty(), "no case matches {filters:?}");
        Ok(cases)
    }

    /// The names of the cases that have a recording.
    pub fn recorded_names() -> Result<Vec<String>> {
        names("recorded")
    }

    pub(super) fn namespace(&self) -> String {
        format!("case-{}", self.name.replace('/', "-"))
    }

    pub(super) fn steps(&self, node: &str) -> Result<Vec<Step>> {
        let namespace = self.namespace();
        let parse = |(index, step): (usize, &Value)| {
            let text = step
                .to_string()
                .replace("$NODE", node)
                .replace("$NAMESPACE", &namespace)
                .replace("$IMAGE", IMAGE);
            serde_json::from_str(&text).with_context(|| format!("step {}", index + 1))
        };
        self.steps.iter().enumerate().map(parse).collect()
    }

    pub(super) fn recording(&self) -> Result<Vec<Observation>> {
        read(&path("recorded", &self.name))
    }

    /// Writes the recording, and says whether it differs from the one before.
    pub(super) fn save(&self, observations: &[Observation]) -> Result<bool> {
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        let yaml = serde_saphyr::to_string_with_options(&observations, options)?;
        let text = format!(
            "# What kubelet {VERSION} answered. Written by `make record`; do not edit.\n{yaml}"
        );
        let path = path("recorded", &self.name);
        let changed = fs::read_to_string(&path).ok().as_ref() != Some(&text);
        fs::create_dir_all(path.parent().context("no folder")?)?;
        fs::write(path, text)?;
        Ok(changed)
    }
}

fn folder(kind: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("conformance")
        .join(kind)
}

fn path(kind: &str, name: &str) -> PathBuf {
    folder(kind).join(format!("{name}.yaml"))
}

/// Each `TOPIC/NAME.yaml` of a folder, in order and without the extension.
fn names(kind: &str) -> Result<Vec<String>> {
    let root = folder(kind);
    let mut names = Vec::new();
    for topic in fs::read_dir(&root)? {
        for file in fs::read_dir(topic?.path())? {
            let name = file?.path().strip_prefix(&root)?.with_extension("");
            names.push(name.to_string_lossy().into_owned());
        }
    }
    names.sort();
    Ok(names)
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let place = || format!("cannot read {}", path.display());
    let text = fs::read_to_string(path).with_context(place)?;
    let options = serde_saphyr::options! { strict_booleans: true };
    serde_saphyr::from_str_with_options(&text, options).with_context(place)
}
