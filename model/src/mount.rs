//! One pod's use of one CSI volume, and the names and paths that follow from it.

use serde::{Deserialize, Serialize};

use crate::api::Uid;

/// As JSON, it is the `vol_data.json` from which a starting kubelet learns of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mount {
    #[serde(rename = "podUID")]
    pub pod: Uid,
    /// Of the PersistentVolume, or of an inline volume in its pod.
    #[serde(rename = "specVolID")]
    pub name: String,
    #[serde(rename = "driverName")]
    pub driver: String,
    #[serde(rename = "volumeHandle")]
    pub handle: String,
    #[serde(rename = "volumeLifecycleMode")]
    pub lifecycle: Lifecycle,
    #[serde(rename = "block")]
    pub is_block: bool,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize
)]
pub enum Lifecycle {
    Persistent,
    /// Inline.
    Ephemeral,
}

const PLUGIN: &str = "plugins/kubernetes.io/csi";

pub(crate) fn sha256(parts: &[&str]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, parts.concat().as_bytes());
    digest
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Paths are relative to the kubelet root.
impl Mount {
    /// The folders of a pod that hold a folder for each mount: of file systems, and of block devices.
    pub const FOLDERS: [&str; 2] = [
        "volumes/kubernetes.io~csi",
        "volumeDevices/kubernetes.io~csi",
    ];

    /// As a Node's status names the volume.
    pub(crate) fn unique_name(&self) -> String {
        format!("kubernetes.io/csi/{}^{}", self.driver, self.handle)
    }

    pub(crate) fn attachment(&self, node: &str) -> String {
        format!("csi-{}", sha256(&[&self.handle, &self.driver, node]))
    }

    fn file_name(&self) -> String {
        self.name.replace('/', "~")
    }

    /// Its folder among those of its pod.
    pub fn folder(&self) -> String {
        format!(
            "pods/{}/{}/{}",
            self.pod,
            Self::FOLDERS[usize::from(self.is_block)],
            self.file_name()
        )
    }

    pub(crate) fn staging_path(&self) -> String {
        match self.is_block {
            true => format!("{PLUGIN}/volumeDevices/staging/{}", self.file_name()),
            false => format!(
                "{PLUGIN}/{}/{}/globalmount",
                self.driver,
                sha256(&[&self.handle])
            ),
        }
    }

    pub(crate) fn target_path(&self) -> String {
        match self.is_block {
            true => format!(
                "{PLUGIN}/volumeDevices/publish/{}/{}",
                self.file_name(),
                self.pod
            ),
            false => format!("{}/mount", self.folder()),
        }
    }
}
