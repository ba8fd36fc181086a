//! Temporary folders that do not outlast a killed fauxlet for long.
//!
//! Each holds a mark, which its process keeps locked. A later start removes the folders whose mark
//! nobody has locked. One that is kept on purpose has no mark.

use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = "fauxlet-";
/// The name of the mark.
pub const MARK: &str = ".temporary";

/// A folder that only its owner can enter. It is removed when this is dropped.
pub struct TemporaryFolder {
    folder: TempDir,
    _mark: File,
}

impl TemporaryFolder {
    /// Makes one in `TMPDIR`.
    pub fn new() -> io::Result<Self> {
        Self::within(&std::env::temp_dir())
    }

    pub fn within(parent: &Path) -> io::Result<Self> {
        remove_abandoned(parent);
        let mut builder = tempfile::Builder::new();
        builder
            .prefix(PREFIX)
            .permissions(Permissions::from_mode(0o700));
        let folder = builder.tempdir_in(parent)?;
        // It is locked before it has its name, so that no other start finds it free.
        let mark = NamedTempFile::new_in(&folder)?;
        mark.as_file().lock()?;
        let _mark = mark.persist(folder.path().join(MARK))?;
        Ok(Self { folder, _mark })
    }

    /// Makes it stay, whatever becomes of this process.
    pub fn keep(&mut self) -> io::Result<()> {
        self.folder.disable_cleanup(true);
        keep(self.path())
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

/// Saves a folder that was temporary from later starts.
pub fn keep(folder: &Path) -> io::Result<()> {
    match fs::remove_file(folder.join(MARK)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

/// Removes this user's temporary folders in `parent` whose processes are gone.
pub fn remove_abandoned(parent: &Path) {
    let user = nix::unistd::geteuid().as_raw();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let path = entry.path();
        if entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(PREFIX.as_bytes())
            && entry
                .metadata()
                .is_ok_and(|it| it.is_dir() && it.uid() == user)
            && let Ok(mark) = File::open(path.join(MARK))
            && mark.try_lock().is_ok()
            && let Err(error) = fs::remove_dir_all(&path)
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!("cannot remove {}: {error}", path.display());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marked_folder_that_nobody_holds_is_removed() {
        let parent = TempDir::new().unwrap();
        let left = |name: &str| {
            let path = parent.path().join(name);
            fs::create_dir(&path).unwrap();
            fs::write(path.join(MARK), "").unwrap();
            path
        };
        let held = TemporaryFolder::within(parent.path()).unwrap();
        let [killed, kept, other] = ["fauxlet-killed", "fauxlet-kept", "other"].map(left);
        keep(&kept).unwrap();
        std::os::unix::fs::symlink(&other, parent.path().join("fauxlet-link")).unwrap();
        remove_abandoned(parent.path());
        assert!(!killed.exists());
        assert!(held.path().exists() && kept.exists() && other.join(MARK).exists());
    }
}
