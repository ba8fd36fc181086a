//! Mirrors the model's disk in the node's folder.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::config::Checkpoint;
use crate::kubelet::Disk;

fn path(root: &Path, file: Checkpoint) -> PathBuf {
    root.join(match file {
        Checkpoint::Devices => "device-plugins/kubelet_internal_checkpoint",
        Checkpoint::Dra => "dra_manager_state",
    })
}

/// Reads the files as they are now, which somebody may have changed by hand.
pub fn load(root: &Path, disk: &mut Disk) -> Result<(), String> {
    for file in [Checkpoint::Devices, Checkpoint::Dra] {
        let path = path(root, file);
        match fs::read(&path) {
            Ok(content) => disk.set(file, Some(content)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => disk.set(file, None),
            Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
        }
    }
    Ok(())
}

/// Replaces the file in one step, so that fauxlet may be killed at any moment.
pub fn save(root: &Path, disk: &Disk, file: Checkpoint) -> Result<(), String> {
    let path = path(root, file);
    let draft = root.join(".checkpoint");
    let result = match disk.get(file) {
        Some(content) => fs::write(&draft, content).and_then(|()| fs::rename(&draft, &path)),
        None if path.exists() => fs::remove_file(&path),
        None => Ok(()),
    };
    result.map_err(|error| format!("cannot write {}: {error}", path.display()))
}
