//! `DIR/control-plane`: etcd's data, credentials, logs, and what a second start needs to resume.

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use fauxlet_formats::{Component, Version};
use serde::{Deserialize, Serialize};

use super::binaries::program;
use super::{Error, retry_briefly};
use crate::durable;

/// The kubeconfig that `up` writes.
pub const KUBECONFIG_FILE: &str = "kubeconfig";

const FORMAT: u32 = 1;
const STATE: &str = "state.json";
pub const ETCD_DATA: &str = "etcd";
/// A file that is there from before etcd's data is made until the API server first serves.
const UNFINISHED: &str = "unfinished";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct State {
    format: u32,
    minor_version: u32,
    api_port: u16,
}

/// The folder of one running control plane. Only its owner can enter it.
pub struct Folder {
    dir: PathBuf,
    path: PathBuf,
    durable: bool,
    _lock: File,
}

impl Folder {
    pub async fn open(dir: &Path, durable: bool) -> Result<Self, Error> {
        let dir = std::path::absolute(dir).map_err(Error::file(dir))?;
        let path = dir.join("control-plane");
        let lock = fs::create_dir_all(&path)
            .and_then(|()| fs::set_permissions(&path, Permissions::from_mode(0o700)))
            .and_then(|()| File::create(path.join("lock")))
            .map_err(Error::file(&path))?;
        match retry_briefly(|| lock.try_lock()).await {
            Ok(()) => Ok(Self {
                dir,
                path,
                durable,
                _lock: lock,
            }),
            Err(TryLockError::WouldBlock) => Err(Error::InUse(dir)),
            Err(TryLockError::Error(cause)) => Err(Error::File { path, cause }),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn log(&self, component: Component) -> PathBuf {
        self.join(program(component)).with_extension("log")
    }

    /// The one that users are given.
    pub fn kubeconfig(&self) -> PathBuf {
        self.dir.join(KUBECONFIG_FILE)
    }

    /// The API server's port at the last start, if there was one. Refuses another minor version,
    /// which would rewrite the stored objects or fail to read them.
    pub fn resume(&self, wanted: Version) -> Result<Option<u16>, Error> {
        let path = self.join(STATE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other.map_err(Error::file(&path))?,
        };
        let state = parse(&bytes).map_err(|reason| Error::State { path, reason })?;
        if state.minor_version != wanted.minor {
            return Err(Error::OtherVersion {
                dir: self.dir.clone(),
                found: Version {
                    minor: state.minor_version,
                    patch: None,
                },
                wanted,
            });
        }
        Ok(Some(state.api_port))
    }

    /// Clears away what an interrupted first start has left. An etcd that is killed while it founds
    /// its cluster may never serve from that data.
    pub fn begin_start(&self) -> Result<(), Error> {
        let (data, mark) = (self.join(ETCD_DATA), self.join(UNFINISHED));
        if !data.exists() {
            self.write(&mark, "")
        } else if mark.exists() {
            fs::remove_dir_all(&data).map_err(Error::file(&data))
        } else {
            Ok(())
        }
    }

    /// Ends a start: from here on, etcd's data is kept.
    pub fn remember(&self, version: Version, api_port: u16) -> Result<(), Error> {
        let mark = self.join(UNFINISHED);
        if mark.exists() {
            fs::remove_file(&mark).map_err(Error::file(&mark))?;
        }
        let state = serde_json::json!(State {
            format: FORMAT,
            minor_version: version.minor,
            api_port,
        });
        // This also makes the mark's removal last, without which a power cut would cost the data.
        self.write(&self.join(STATE), &state.to_string())
    }

    /// Replaces a file in one step with one that only its owner can read.
    pub fn write(&self, path: &Path, text: &str) -> Result<(), Error> {
        let draft = path.with_added_extension("new");
        durable::replace(path, &draft, text.as_bytes(), self.durable).map_err(Error::file(path))
    }

    /// Makes the names in `dir` outlast a power cut, if the folder is to.
    pub fn sync(&self, dir: &Path) -> Result<(), Error> {
        if !self.durable {
            return Ok(());
        }
        durable::sync(dir).map_err(Error::file(dir))
    }
}

fn parse(bytes: &[u8]) -> Result<State, String> {
    match serde_json::from_slice(bytes).map_err(|error| error.to_string())? {
        state @ State { format: FORMAT, .. } => Ok(state),
        State { format, .. } => Err(format!(
            "it has format {format}, and this fauxlet reads {FORMAT}"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn etcds_data_is_kept_only_once_a_start_has_finished() {
        let dir = tempfile::tempdir().unwrap();
        let folder = Folder::open(dir.path(), true).await.unwrap();
        let data = folder.join(ETCD_DATA);
        folder.begin_start().unwrap();
        fs::create_dir(&data).unwrap();
        folder.begin_start().unwrap();
        assert!(!data.exists());

        fs::create_dir(&data).unwrap();
        let version = Version::from_git_version("v1.34.3").unwrap();
        folder.remember(version, 6443).unwrap();
        folder.begin_start().unwrap();
        assert!(data.exists());
    }
}
