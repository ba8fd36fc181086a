//! gRPC between the sockets under a kubelet root, for the kubelet's side and for plugins.
//!
//! [`Sockets`] are Unix sockets or in-memory pipes. Both carry the same gRPC messages, and
//! behave alike: in particular a dropped server leaves its socket behind, as a crashed process
//! does, and that socket refuses connections. Nothing here polls, retries or reconnects.

mod authority;
mod client;
mod events;
mod memory;
mod routes;
mod server;
mod tasks;
mod unix;
mod watch;

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

pub use client::Connection;
pub use routes::{Routes, Server};
pub use server::Listener;
pub use watch::{Change, Watch};

/// Why a socket could not be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The path leads out of the kubelet root.
    #[error("{path} is outside the kubelet root {root}")]
    Outside {
        /// The path as given.
        path: PathBuf,
        /// The kubelet root.
        root: PathBuf,
    },
    /// The operating system or the peer refused.
    #[error("cannot {action} {path}: {source}")]
    Io {
        /// What was tried.
        action: &'static str,
        /// The socket or folder.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

fn failed(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Io {
        action,
        path: path.to_owned(),
        source,
    }
}

/// Tells a socket from an earlier or later one at the same path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SocketId(u64, i64, i64);

/// Sockets by their whole path.
type Listing = BTreeMap<PathBuf, SocketId>;

/// The sockets under one kubelet root. Clones share them.
///
/// A path is taken relative to the root, unless it is absolute; either way it must stay under the
/// root. Paths that are returned begin with the root.
#[derive(Clone, Debug)]
pub struct Sockets {
    root: Arc<Path>,
    memory: Option<Arc<memory::Table>>,
}

impl Sockets {
    /// Unix sockets under the absolute path `root`, open to other processes.
    pub fn unix(root: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into().into(),
            memory: None,
        }
    }

    /// Pipes that only clones of the result can reach. They use no file and no file descriptor.
    pub fn memory(root: impl Into<PathBuf>) -> Self {
        Self {
            root: root.into().into(),
            memory: Some(Arc::default()),
        }
    }

    /// The kubelet root.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Creates a socket, and its folder if need be, in place of any socket that is there.
    pub fn listen(&self, path: impl AsRef<Path>) -> Result<Listener, Error> {
        let path = self.resolve(path.as_ref())?;
        match &self.memory {
            Some(table) => {
                let (id, end) = table.listen(path);
                Ok(Listener::new(id, server::Incoming::Memory(end)))
            }
            None => unix::listen(&path).map_err(failed("listen on", &path)),
        }
    }

    /// Connects once, and waits for the server's greeting for as long as that takes.
    ///
    /// A Unix socket appears a moment before it accepts, so a refusal is worth a retry.
    pub async fn dial(&self, path: impl AsRef<Path>) -> Result<Connection, Error> {
        let path = self.resolve_links(path.as_ref())?;
        let connect = async {
            match &self.memory {
                Some(table) => table.connect(&path).map(Connection::direct),
                None => Connection::open(unix::connect(&path).await?).await,
            }
        };
        // The handshake is large, and would otherwise stay part of every caller's future.
        Box::pin(connect).await.map_err(failed("dial", &path))
    }

    /// Removes a socket if it is there. Its server keeps the connections that it has.
    pub fn remove(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = self.resolve(path.as_ref())?;
        match &self.memory {
            Some(table) => table.remove(&path),
            None => unix::remove(&path).map_err(failed("remove", &path))?,
        }
        Ok(())
    }

    /// The socket that is at `path` now, served or not.
    pub fn find(&self, path: impl AsRef<Path>) -> Option<SocketId> {
        let path = self.resolve(path.as_ref()).ok()?;
        match &self.memory {
            Some(table) => table.find(&path),
            None => unix::find(&path),
        }
    }

    /// The sockets in `folder` and below, in order. A missing folder has none.
    pub fn list(&self, folder: impl AsRef<Path>) -> Result<Vec<PathBuf>, Error> {
        let folder = self.resolve(folder.as_ref())?;
        Ok(self.listing(&folder)?.into_keys().collect())
    }

    /// Follows the sockets in `folder` and below. The folder is created if need be; once it is
    /// deleted, the watch falls silent.
    pub fn watch(&self, folder: impl AsRef<Path>) -> Result<Watch, Error> {
        Watch::new(self.clone(), self.resolve(folder.as_ref())?)
    }

    fn listing(&self, folder: &Path) -> Result<Listing, Error> {
        match &self.memory {
            Some(table) => Ok(table.list(folder)),
            None => unix::list(folder).map_err(failed("list", folder)),
        }
    }

    /// The whole path, without `..`, judged by its text alone.
    fn resolve(&self, path: &Path) -> Result<PathBuf, Error> {
        let joined = self.root.join(path);
        let relative = joined.strip_prefix(&self.root);
        let mut below = PathBuf::new();
        for component in relative.map_err(|_| self.outside(path))?.components() {
            match component {
                Component::ParentDir if !below.pop() => return Err(self.outside(path)),
                Component::Normal(name) => below.push(name),
                _ => {}
            }
        }
        Ok(self.root.join(below))
    }

    /// As [`Self::resolve`], but an existing file is judged by where it really is: a plugin may
    /// know the root by another name, or leave a link that leads out of it.
    fn resolve_links(&self, path: &Path) -> Result<PathBuf, Error> {
        let joined = self.root.join(path);
        if self.memory.is_none()
            && let (Ok(real), Ok(root)) = (joined.canonicalize(), self.root.canonicalize())
        {
            let below = real.strip_prefix(root).map_err(|_| self.outside(path))?;
            return Ok(self.root.join(below));
        }
        self.resolve(path)
    }

    fn outside(&self, path: &Path) -> Error {
        Error::Outside {
            path: path.to_owned(),
            root: self.root.to_path_buf(),
        }
    }
}
