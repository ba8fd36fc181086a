//! Sockets that are files.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::{FileTypeExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;
use tokio::net::{UnixListener, UnixStream};

use super::server::{Incoming, Listener};
use super::{Listing, SocketId};

/// The longest path that fits a socket address.
const MAX_PATH_BYTES: usize = if cfg!(target_os = "linux") { 107 } else { 103 };

pub(super) fn listen(path: &Path) -> io::Result<Listener> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    #[cfg(target_os = "linux")]
    let _old = hold_inode(path);
    remove(path)?;
    let listener = UnixListener::bind(&Address::of(path)?.path)?;
    let id = find(path).ok_or(io::ErrorKind::NotFound)?;
    super::events::changed(path);
    Ok(Listener::new(id, Incoming::Unix(listener)))
}

/// Keeps a file's inode from being reused. File times are coarse, so a socket that replaces another
/// within milliseconds could otherwise get the same [`SocketId`].
#[cfg(target_os = "linux")]
fn hold_inode(path: &Path) -> Option<std::os::fd::OwnedFd> {
    use nix::fcntl::{OFlag, open};
    open(
        path,
        OFlag::O_PATH | OFlag::O_CLOEXEC,
        nix::sys::stat::Mode::empty(),
    )
    .ok()
}

pub(super) async fn connect(path: &Path) -> io::Result<UnixStream> {
    let address = Address::of(path)?;
    UnixStream::connect(&address.path).await
}

/// Leaves alone a file that is no socket.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    match find(path).map(|_| fs::remove_file(path)) {
        Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => Err(error),
        removed => {
            removed.inspect(|_| super::events::changed(path));
            Ok(())
        }
    }
}

pub(super) fn find(path: &Path) -> Option<SocketId> {
    identify(&fs::metadata(path).ok()?)
}

/// File systems reuse inode numbers at once, so the time of creation counts too.
fn identify(file: &Metadata) -> Option<SocketId> {
    let id = SocketId(file.ino(), file.mtime(), file.mtime_nsec());
    file.file_type().is_socket().then_some(id)
}

pub(super) fn list(top: &Path) -> io::Result<Listing> {
    let mut sockets = Listing::new();
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        let entries = match fs::read_dir(&folder) {
            Ok(entries) => entries,
            Err(error) if folder == top && error.kind() != io::ErrorKind::NotFound => {
                return Err(error);
            }
            // One plugin's unreadable folder must not hide the others' sockets.
            Err(_) => continue,
        };
        for entry in entries.flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if let Some(id) = find(&path) {
                sockets.insert(path, id);
            }
        }
    }
    Ok(sockets)
}

/// A name for a socket that is short enough for `bind` and `connect`.
struct Address {
    path: PathBuf,
    /// The link to its folder that `path` leads through.
    _link: Option<NamedTempFile<()>>,
}

impl Address {
    fn of(path: &Path) -> io::Result<Self> {
        let mut address = Self {
            path: path.to_owned(),
            _link: None,
        };
        if let (false, Some(folder), Some(name)) = (address.fits(), path.parent(), path.file_name())
        {
            let folder = std::path::absolute(folder)?;
            // Not in `TMPDIR`, which may be the very reason that the path is long.
            let link = tempfile::Builder::new()
                .prefix(".s")
                .make_in("/tmp", |link| symlink(&folder, link))?;
            address = Self {
                path: link.path().join(name),
                _link: Some(link),
            };
        }
        if address.fits() {
            return Ok(address);
        }
        let length = path.as_os_str().len();
        Err(io::Error::new(
            io::ErrorKind::InvalidInput,
            format!("the path has {length} bytes, and a socket's can have {MAX_PATH_BYTES}"),
        ))
    }

    fn fits(&self) -> bool {
        self.path.as_os_str().len() <= MAX_PATH_BYTES
    }
}
