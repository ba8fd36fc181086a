//! The `vol_data.json` of each mount, from which a resumed node learns what may be published.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use fauxlet_model::Mount;

use crate::durable;

const FILE: &str = "vol_data.json";

/// A kubelet passes over one that it cannot read.
pub fn load(root: &Path) -> BTreeSet<Mount> {
    let list = |folder| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path())
    };
    let folders = list(root.join("pods")).flat_map(|pod| Mount::FOLDERS.map(|kind| pod.join(kind)));
    let read = |folder: &Path| {
        let mount: Mount = serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()?;
        (root.join(mount.folder()) == folder).then_some(mount)
    };
    folders
        .flat_map(list)
        .filter_map(|folder| read(&folder))
        .collect()
}

pub fn save(root: &Path, mount: &Mount, exists: bool) -> io::Result<()> {
    let folder = root.join(mount.folder());
    if exists {
        fs::create_dir_all(&folder)?;
        return durable::replace(
            &folder.join(FILE),
            &folder.join(".draft"),
            &serde_json::to_vec(mount)?,
            false,
        );
    }
    fs::remove_file(folder.join(FILE))?;
    remove_empty(&folder.join("mount"), 5);
    Ok(())
}

/// Removes a folder and those above it, `count` in all, as far as they are empty. What a driver has left stays.
pub(super) fn remove_empty(folder: &Path, count: usize) {
    folder
        .ancestors()
        .take(count)
        .for_each(|it| drop(fs::remove_dir(it)));
}
