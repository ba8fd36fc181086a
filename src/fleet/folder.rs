//! A fleet's folder: one fauxlet at a time, and never a folder that holds other things.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io;
use std::net::SocketAddr;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fauxlet_formats::Fleet;
use parking_lot::Mutex;
use serde::Deserialize;

use super::saved::{FORMAT, Saved};
use crate::durable;
use crate::temporary::{self, TemporaryFolder};

/// A link to the kubectl that matches `up`'s control plane.
pub const KUBECTL_FILE: &str = "kubectl";

/// Holds the URL of the fleet's API while it runs.
pub const URL_FILE: &str = "url";

/// Under `up`, holds the URL of the proxy that leads to the nodes' kubelet API.
const PROXY_FILE: &str = "kubelet-proxy";

/// Marks the folder as a fleet's, and holds its [`Saved`].
const STATE_FILE: &str = "fauxlet.json";
/// Holds the folder's ID.
const ID_FILE: &str = "id";
const DRAFT_FILE: &str = "fauxlet.json.new";

/// With more bytes than this, a driver's registration socket may not fit an address. A Mac has 49.
const SHORT_TMPDIR: usize = 20;

/// Why a folder cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{path}: {source}")]
    Io { path: PathBuf, source: io::Error },
    #[error("{0} is not a folder")]
    NotAFolder(PathBuf),
    #[error("another fauxlet is using {0}; stop it, or choose another --dir")]
    Locked(PathBuf),
    #[error("{dir} holds {entry:?} and is not a fleet's folder; choose a new or empty --dir")]
    Foreign { dir: PathBuf, entry: String },
    #[error(
        "{path} has format {format}, and this fauxlet reads only format {FORMAT}; use the fauxlet that wrote it, or choose another --dir"
    )]
    Format { path: PathBuf, format: u64 },
    #[error(
        "{path} is damaged ({cause}); remove its folder to start afresh, or choose another --dir"
    )]
    Damaged { path: PathBuf, cause: String },
}

impl From<Error> for super::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Io { .. } | Error::Locked(_) | Error::Damaged { .. } => {
                Self::Environment(error.to_string())
            }
            _ => Self::Input(error.to_string()),
        }
    }
}

impl From<Error> for super::Refusal {
    fn from(error: Error) -> Self {
        Self::new(super::RefusalKind::Unavailable, "", error)
    }
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |source| Error::Io {
        path: path.to_owned(),
        source,
    }
}

/// A locked folder.
pub struct Folder {
    path: PathBuf,
    is_temporary: bool,
    temporary: Mutex<Option<TemporaryFolder>>,
    /// The folder itself, under `flock`. The kernel lets go when the process dies, so no lock is
    /// ever stale, and a folder that is refused is left without a trace.
    lock: Mutex<Option<File>>,
}

impl Folder {
    /// Opens or makes `dir`. Without one, makes a folder that [`Self::release`] removes.
    pub fn open(dir: Option<&Path>) -> Result<Self, Error> {
        Self::open_or_make_in(dir, &std::env::temp_dir())
    }

    /// The same for a fleet whose plugins are other programs, which bind sockets by their whole paths.
    pub fn open_short(dir: Option<&Path>) -> Result<Self, Error> {
        match std::env::temp_dir().as_os_str().len() {
            ..=SHORT_TMPDIR => Self::open(dir),
            _ => Self::open_or_make_in(dir, Path::new("/tmp")),
        }
    }

    fn open_or_make_in(dir: Option<&Path>, parent: &Path) -> Result<Self, Error> {
        let mut temporary = None;
        let path = match dir {
            Some(dir) if dir.exists() && !dir.is_dir() => {
                return Err(Error::NotAFolder(dir.to_owned()));
            }
            Some(dir) => {
                DirBuilder::new()
                    .recursive(true)
                    .mode(0o700)
                    .create(dir)
                    .map_err(at(dir))?;
                dir.canonicalize().map_err(at(dir))?
            }
            None => {
                let folder = TemporaryFolder::within(parent).map_err(at(parent))?;
                temporary.insert(folder).path().to_owned()
            }
        };
        let lock = File::open(&path).map_err(at(&path))?;
        match take(&lock) {
            Ok(()) => Ok(Self {
                path,
                is_temporary: dir.is_none(),
                temporary: Mutex::new(temporary),
                lock: Mutex::new(Some(lock)),
            }),
            Err(TryLockError::WouldBlock) => Err(Error::Locked(path)),
            Err(TryLockError::Error(source)) => Err(Error::Io { path, source }),
        }
    }

    /// The absolute path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_temporary(&self) -> bool {
        self.is_temporary
    }

    /// What tells it from a copy.
    pub fn identity(&self) -> Result<String, Error> {
        let metadata = fs::metadata(&self.path).map_err(at(&self.path))?;
        Ok(format!("{:x}:{:x}", metadata.dev(), metadata.ino()))
    }

    /// What an earlier start saved, or nothing if the folder is empty.
    pub fn load(&self) -> Result<Option<Saved>, Error> {
        match read_state(&self.path)? {
            None => self.check_empty().map(|()| None),
            saved => Ok(saved),
        }
    }

    /// The error for a state file that makes no sense.
    pub fn damaged(&self, cause: impl ToString) -> Error {
        damaged(&self.path, cause)
    }

    fn check_empty(&self) -> Result<(), Error> {
        for entry in fs::read_dir(&self.path).map_err(at(&self.path))? {
            let name = entry.map_err(at(&self.path))?.file_name();
            // A new volume has the first, and a start that was killed may have left the second.
            if name != "lost+found" && name != DRAFT_FILE && name != temporary::MARK {
                return Err(Error::Foreign {
                    dir: self.path.clone(),
                    entry: name.to_string_lossy().into_owned(),
                });
            }
        }
        Ok(())
    }

    pub fn save(&self, saved: &Saved) -> Result<(), Error> {
        let state = serde_json::to_vec_pretty(saved).map_err(|error| self.damaged(error))?;
        self.replace(STATE_FILE, &state)
    }

    fn replace(&self, name: &str, content: &[u8]) -> Result<(), Error> {
        let (path, draft) = (self.path.join(name), self.path.join(DRAFT_FILE));
        durable::replace(&path, &draft, content, !self.is_temporary).map_err(at(&path))
    }

    /// What marks the Nodes that go with this folder. It is drawn when it is first asked for.
    pub fn id(&self) -> Result<String, Error> {
        let path = self.path.join(ID_FILE);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                let id = format!("{:012x}", fastrand::u64(..1 << 48));
                self.replace(ID_FILE, id.as_bytes()).map(|()| id)
            }
            read => Ok(read.map_err(at(&path))?.trim().to_owned()),
        }
    }

    /// Removes what killed fleets have left: their temporary folders, and in this one the [`URL_FILE`]
    /// and plugins' credentials.
    pub fn tidy(&self) -> Result<(), Error> {
        if !self.is_temporary {
            temporary::keep(&self.path).map_err(at(&self.path))?;
            temporary::remove_abandoned(&std::env::temp_dir());
        }
        let roots = self
            .node_names()
            .into_iter()
            .map(|name| self.root_of(&name));
        let files = roots
            .filter_map(|root| fs::read_dir(root).ok())
            .flatten()
            .flatten();
        let files = files.map(|entry| entry.path());
        let credentials =
            files.filter(|path| path.extension().is_some_and(|it| it == "kubeconfig"));
        let mut stale = credentials.chain([self.path.join(URL_FILE)]);
        stale.try_for_each(|path| unless_absent(fs::remove_file(&path)).map_err(at(&path)))
    }

    pub fn publish_proxy(&self, address: SocketAddr) -> Result<(), Error> {
        let path = self.path.join(PROXY_FILE);
        fs::write(&path, format!("http://{address}\n")).map_err(at(&path))
    }

    /// Points [`KUBECTL_FILE`] at a program.
    pub fn link_kubectl(&self, kubectl: &Path) -> Result<(), Error> {
        let link = self.path.join(KUBECTL_FILE);
        unless_absent(fs::remove_file(&link))
            .and_then(|()| std::os::unix::fs::symlink(std::path::absolute(kubectl)?, &link))
            .map_err(at(&link))
    }

    /// The nodes that have a kubelet root.
    pub fn node_names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path.join("nodes")).into_iter().flatten();
        entries
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .collect()
    }

    pub fn has_node(&self, name: &str) -> bool {
        self.root_of(name).is_dir()
    }

    fn root_of(&self, node: &str) -> PathBuf {
        self.path.join("nodes").join(node)
    }

    /// Removes a node's kubelet root.
    pub async fn remove_node(&self, name: &str) -> Result<(), Error> {
        let root = self.root_of(name);
        unless_absent(tokio::fs::remove_dir_all(&root).await).map_err(at(&root))
    }

    /// Unlocks the folder, and removes it if it is temporary.
    pub fn release(&self) {
        let Some(lock) = self.lock.lock().take() else {
            return;
        };
        self.temporary.lock().take();
        // Closing is not enough while a child of another thread, between fork and exec, has a copy.
        let _ = lock.unlock();
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        self.release();
    }
}

/// Whether a fauxlet holds the folder. Asking does not keep one from starting.
pub fn is_in_use(dir: &Path) -> io::Result<bool> {
    is_taken(&File::open(dir)?)
}

fn is_taken(folder: &File) -> io::Result<bool> {
    match folder.try_lock_shared() {
        Ok(()) => folder.unlock().map(|()| false),
        Err(TryLockError::WouldBlock) => Ok(true),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Locks a folder, and for that waits out the shared locks of those who ask [`is_in_use`].
fn take(folder: &File) -> Result<(), TryLockError> {
    const TRIES: u32 = 500;
    const PAUSE: Duration = Duration::from_millis(10);
    for _ in 1..TRIES {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) if !is_taken(folder).map_err(TryLockError::Error)? => {
                std::thread::sleep(PAUSE);
            }
            outcome => return outcome,
        }
    }
    folder.try_lock()
}

/// The fleet that was last started in `dir`, for a start that names none.
pub fn last_fleet(dir: &Path) -> Result<Option<Fleet>, super::Error> {
    let Some(saved) = read_state(dir)? else {
        return Ok(None);
    };
    Ok(saved
        .last_fleet()
        .map_err(|problems| damaged(dir, problems))?)
}

fn read_state(dir: &Path) -> Result<Option<Saved>, Error> {
    /// Read alone first, since another format may have any other shape.
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let path = dir.join(STATE_FILE);
    let bytes = match fs::read(&path) {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            return Ok(None);
        }
        other => other.map_err(at(&path))?,
    };
    match serde_json::from_slice(&bytes).map_err(|error| damaged(dir, error))? {
        Header { format: FORMAT } => {
            serde_json::from_slice(&bytes).map_err(|error| damaged(dir, error))
        }
        Header { format } => Err(Error::Format { path, format }),
    }
}

fn damaged(dir: &Path, cause: impl ToString) -> Error {
    Error::Damaged {
        path: dir.join(STATE_FILE),
        cause: cause.to_string(),
    }
}

fn unless_absent(removed: io::Result<()>) -> io::Result<()> {
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_has_one_user_at_a_time() {
        let dir = tempfile::tempdir().unwrap();
        let first = Folder::open(Some(dir.path())).unwrap();
        assert!(matches!(
            Folder::open(Some(dir.path())),
            Err(Error::Locked(_))
        ));
        assert!(is_in_use(dir.path()).unwrap());
        drop(first);
        assert!(!is_in_use(dir.path()).unwrap());
        assert!(Folder::open(Some(dir.path())).is_ok());
    }

    #[test]
    fn a_start_waits_for_one_who_only_asks() {
        let dir = tempfile::tempdir().unwrap();
        let asker = File::open(dir.path()).unwrap();
        asker.lock_shared().unwrap();
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(50));
            asker.unlock()
        });
        assert!(Folder::open(Some(dir.path())).is_ok());
    }

    #[test]
    fn only_a_temporary_folder_is_removed() {
        let temporary = Folder::open(None).unwrap();
        let given = temporary.path().join("given");
        drop(Folder::open(Some(&given)).unwrap());
        assert!(given.is_dir());
        temporary.release();
        assert!(!temporary.path().exists());
    }

    #[test]
    fn only_an_empty_folder_or_a_fleets_is_loaded() {
        let folder = Folder::open(None).unwrap();
        let load_with = |name: &str, text: &str| {
            fs::write(folder.path().join(name), text).unwrap();
            folder.load()
        };
        assert!(matches!(load_with(DRAFT_FILE, "{"), Ok(None)));
        assert!(matches!(load_with("notes", ""), Err(Error::Foreign { .. })));
        assert!(matches!(
            load_with(STATE_FILE, "{"),
            Err(Error::Damaged { .. })
        ));
        assert!(matches!(
            load_with(STATE_FILE, r#"{"format": 1}"#),
            Err(Error::Damaged { .. })
        ));
        assert!(matches!(
            load_with(STATE_FILE, r#"{"format": 2}"#),
            Err(Error::Format { format: 2, .. })
        ));
    }
}
