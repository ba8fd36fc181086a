//! A pool's `nodeInfo`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::limits::MAX_TEXT_BYTES;
use crate::names::{self, LabelValue};
use crate::schema::reader;
use crate::{Field, Version, misspelt};

/// What a node says of its machine in `status.nodeInfo`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct NodeInfo {
    #[schemars(with = "LabelValue", transform = reader(|field| platform(field, ARCHITECTURES)))]
    pub architecture: String,
    #[schemars(with = "LabelValue", transform = reader(|field| platform(field, SYSTEMS)))]
    pub operating_system: String,
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub os_image: String,
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub kernel_version: String,
    /// Unset, the containerd that kind has for the kubelet's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_TEXT_BYTES))]
    pub container_runtime_version: Option<String>,
}

impl NodeInfo {
    pub fn runtime(&self, kubelet: Version) -> &str {
        self.container_runtime_version
            .as_deref()
            .unwrap_or(match kubelet.minor {
                ..32 => "containerd://1.7.24",
                32 => "containerd://2.0.2",
                33 => "containerd://2.1.1",
                34 | 35 => "containerd://2.2.0",
                36 => "containerd://2.3.1",
                37.. => "containerd://2.3.4",
            })
    }
}

impl Default for NodeInfo {
    fn default() -> Self {
        Self {
            architecture: "amd64".to_owned(),
            operating_system: "linux".to_owned(),
            os_image: "fauxlet".to_owned(),
            kernel_version: "6.8.0".to_owned(),
            container_runtime_version: None,
        }
    }
}

/// Go's names, which are what a kubelet reports, each with those that it has elsewhere.
type Platforms = [(&'static str, &'static [&'static str])];

const ARCHITECTURES: &Platforms = &[
    ("386", &["i386", "i686", "x86"]),
    ("amd64", &["x86_64", "x86-64", "x64"]),
    ("arm", &["armv6l", "armv7", "armv7l", "armhf"]),
    ("arm64", &["aarch64", "armv8"]),
    ("loong64", &["loongarch64"]),
    ("ppc64", &[]),
    ("ppc64le", &["ppc64el", "powerpc64le"]),
    ("riscv64", &[]),
    ("s390x", &[]),
];

const SYSTEMS: &Platforms = &[
    ("darwin", &["macos", "osx"]),
    (
        "linux",
        &[
            "bottlerocket",
            "centos",
            "cos",
            "debian",
            "flatcar",
            "rhel",
            "ubuntu",
        ],
    ),
    ("windows", &["win", "win32", "win64"]),
];

/// The node has a label with the same value. A name that is like no `known` one is the author's own.
fn platform(field: &Field, known: &Platforms) -> Option<String> {
    let text = field.name(names::label_value)?;
    let lower = text.to_ascii_lowercase();
    let alias = known
        .iter()
        .find(|(_, others)| others.contains(&lower.as_str()));
    let slip = || misspelt(&text, known.iter().map(|(name, _)| *name), 1);
    if let Some(name) = alias.map(|(name, _)| *name).or_else(slip) {
        field.report_slip(format!(
            "no kubelet reports {text}, so pods that ask for {name} would not run here; write {name}"
        ));
    }
    Some(text)
}
