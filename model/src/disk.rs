//! What survives a reboot.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fauxlet_formats::Checkpoint;

use crate::Mount;
use crate::api::{Pod, Uid};

/// The kubelet's checkpoints. They are bytes, as a starting kubelet must read them from a file
/// that may be missing or damaged.
#[derive(Default)]
pub struct Disk {
    files: BTreeMap<Checkpoint, Vec<u8>>,
    /// Each admitted pod at the size that it was granted, which a pending resize has not changed.
    /// It has no file, since the pods' statuses say the same.
    pub(crate) granted: BTreeMap<Uid, Arc<Pod>>,
    /// The CSI volumes that may be published.
    pub mounts: BTreeSet<Mount>,
}

impl Disk {
    pub fn get(&self, file: Checkpoint) -> Option<&[u8]> {
        self.files.get(&file).map(Vec::as_slice)
    }

    pub fn set(&mut self, file: Checkpoint, content: Option<Vec<u8>>) {
        match content {
            Some(content) => self.files.insert(file, content),
            None => self.files.remove(&file),
        };
    }
}
