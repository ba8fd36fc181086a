//! The files of the suite: cases and their recordings.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::step::Step;
use super::target::Place;
use crate::real_kubelet::{IMAGE, NodeSettings, VERSION};

/// What one `observe` step saw, by subject.
pub type Observation = BTreeMap<String, Value>;

/// A file with the keys `about`, `steps` and optionally `node`. In its steps, `$NODE`, `$NAMESPACE`,
/// `$IMAGE`, `$ROOT` and `$KUBECONFIG` stand for its node, its namespace, the node's one image, the
/// kubelet's root folder and the cluster's kubeconfig.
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
                case.steps(&Place::default())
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

    pub(super) fn steps(&self, place: &Place) -> Result<Vec<Step>> {
        let variables = [
            ("$NODE", place.node.clone()),
            ("$NAMESPACE", self.namespace()),
            ("$IMAGE", IMAGE.to_owned()),
            ("$ROOT", place.kubelet_root.display().to_string()),
            ("$KUBECONFIG", place.kubeconfig.display().to_string()),
        ];
        let parse = |(index, step): (usize, &Value)| {
            let text = variables
                .iter()
                .fold(step.to_string(), |text, (name, value)| {
                    text.replace(name, value)
                });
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
