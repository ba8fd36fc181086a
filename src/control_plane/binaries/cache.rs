//! The user's cache of binaries: `etcd/` and `kubernetes/VERSION/`.
//!
//! An entry is put together in [`STAGING`] and appears by one rename, so readers need no lock.
//! The cache may be a folder that holds other things, so nothing else is deleted or overwritten.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use fauxlet_formats::Version;

use super::{Binaries, ETCD, Error, KUBECTL, SERVERS, is_executable, satisfies};
use crate::control_plane::POLL;

pub(super) const STAGING: &str = ".fauxlet-staging";

pub(super) struct Cache {
    pub root: PathBuf,
}

impl Cache {
    pub fn of_user() -> Result<Self, Error> {
        let root = root(|name| std::env::var_os(name)).ok_or(Error::NoCache)?;
        let root = std::path::absolute(&root).map_err(failed(&root))?;
        Ok(Self { root })
    }

    pub fn binaries(&self, wanted: Version) -> Option<Binaries> {
        let (version, dir) = self.kubernetes(wanted)?;
        Some(Binaries::new(version, self.etcd()?, dir))
    }

    pub fn etcd(&self) -> Option<PathBuf> {
        Some(self.root.join(ETCD)).filter(|dir| is_executable(&dir.join(ETCD)))
    }

    /// The newest whole entry that is `wanted`, or one of its patch releases.
    pub fn kubernetes(&self, wanted: Version) -> Option<(Version, PathBuf)> {
        let entries = fs::read_dir(self.root.join("kubernetes")).ok()?.flatten();
        entries
            .filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
            .filter(|(version, _)| satisfies(*version, wanted))
            // Not a user's `1.34.3-old` beside it.
            .filter(|(version, dir)| dir.ends_with(version.to_string()))
            .filter(|(_, dir)| SERVERS.iter().all(|name| is_executable(&dir.join(name))))
            .max()
    }

    pub fn keep_etcd(&self, files: &Path) -> Result<PathBuf, Error> {
        keep(files, &self.root, ETCD).map_err(failed(&self.root))
    }

    pub fn keep_kubernetes(&self, version: Version, files: &Path) -> Result<PathBuf, Error> {
        keep(files, &self.root.join("kubernetes"), &version.to_string()).map_err(failed(&self.root))
    }

    /// Waits until no other install runs, and clears away what an interrupted one left.
    pub async fn lock(&self) -> Result<Staging, Error> {
        let lock = self.wait_for_lock().await.map_err(failed(&self.root))?;
        let dir = self.root.join(STAGING);
        remove(&dir).map_err(failed(&self.root))?;
        Ok(Staging {
            dir,
            folders: 0,
            _lock: lock,
        })
    }

    async fn wait_for_lock(&self) -> io::Result<File> {
        fs::create_dir_all(&self.root)?;
        let file = File::options()
            .create(true)
            .append(true)
            .open(self.root.join("lock"))?;
        let mut told = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) if !told => {
                    eprintln!("Waiting for another install into {}", self.root.display());
                    told = true;
                }
                Err(TryLockError::WouldBlock) => tokio::time::sleep(POLL).await,
            }
        }
    }
}

/// The right to install, and room to do it in.
pub(super) struct Staging {
    dir: PathBuf,
    folders: u32,
    _lock: File,
}

impl Staging {
    /// A new, empty folder.
    pub fn folder(&mut self) -> Result<PathBuf, Error> {
        self.folders += 1;
        let path = self.dir.join(self.folders.to_string());
        fs::create_dir_all(&path).map_err(failed(&self.dir))?;
        Ok(path)
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The next install removes whatever this cannot.
        let _ = remove(&self.dir);
    }
}

fn root(env: impl Fn(&str) -> Option<OsString>) -> Option<PathBuf> {
    let path = |name| env(name).filter(|text| !text.is_empty()).map(PathBuf::from);
    let caches = path("XDG_CACHE_HOME").or_else(|| Some(path("HOME")?.join(".cache")));
    path("FAUXLET_CACHE").or_else(|| Some(caches?.join("fauxlet")))
}

fn keep(files: &Path, parent: &Path, name: &str) -> io::Result<PathBuf> {
    // Otherwise a power cut could leave a whole entry of empty files.
    for file in fs::read_dir(files)? {
        File::open(file?.path())?.sync_all()?;
    }
    let entry = parent.join(name);
    fs::create_dir_all(parent)?;
    if entry.symlink_metadata().is_ok() {
        complete(files, &entry)?;
    } else {
        fs::rename(files, &entry)?;
    }
    Ok(entry)
}

/// Gives an entry back the programs that it has lost.
fn complete(files: &Path, entry: &Path) -> io::Result<()> {
    let foreign = |path: &Path| {
        let path = path.display();
        io::Error::other(format!(
            "{path} is in the way, and is not a program that fauxlet installs"
        ))
    };
    if !entry.is_dir() {
        return Err(foreign(entry));
    }
    for file in fs::read_dir(entry)? {
        let path = file?.path();
        let mut programs = SERVERS.iter().chain(&[ETCD, KUBECTL]);
        if !programs.any(|name| path.ends_with(name)) || !is_executable(&path) {
            return Err(foreign(&path));
        }
    }
    for file in fs::read_dir(files)? {
        let file = file?;
        let place = entry.join(file.file_name());
        if !place.exists() {
            fs::rename(file.path(), place)?;
        }
    }
    Ok(())
}

fn remove(dir: &Path) -> io::Result<()> {
    match fs::remove_dir_all(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

fn failed(dir: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Cache {
        dir: dir.to_owned(),
        cause,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_variable_that_is_set_names_the_cache() {
        let with = |own: &str, xdg: &str, home: &str| {
            root(|name| match name {
                "FAUXLET_CACHE" => Some(own.into()),
                "XDG_CACHE_HOME" => Some(xdg.into()),
                _ => Some(home.into()),
            })
        };
        assert_eq!(with("/own", "/xdg", "/home"), Some("/own".into()));
        assert_eq!(with("", "/xdg", "/home"), Some("/xdg/fauxlet".into()));
        assert_eq!(with("", "", "/home"), Some("/home/.cache/fauxlet".into()));
        assert_eq!(with("", "", ""), None);
    }
}
