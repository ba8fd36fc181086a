//! A pool's `nodeInfo`.

use crate::{Decode, Field, NodeInfo, misspelt, names};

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

impl Decode for NodeInfo {
    fn decode(field: &Field) -> Option<Self> {
        let info = field.object(&[
            "architecture",
            "operatingSystem",
            "osImage",
            "kernelVersion",
            "containerRuntimeVersion",
        ])?;
        let text = |name, default| info.with(name, Field::short_text).unwrap_or(default);
        let platform = |name, known, default| {
            info.with(name, |field| platform(field, known))
                .unwrap_or(default)
        };
        let default = Self::default();
        Some(Self {
            architecture: platform("architecture", ARCHITECTURES, default.architecture),
            operating_system: platform("operatingSystem", SYSTEMS, default.operating_system),
            os_image: text("osImage", default.os_image),
            kernel_version: text("kernelVersion", default.kernel_version),
            container_runtime_version: text(
                "containerRuntimeVersion",
                default.container_runtime_version,
            ),
        })
    }
}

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
