//! Sockets that are pipes within the process.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use tokio::io::DuplexStream;
use tokio::sync::{mpsc, watch};

use super::events::Nested;
use super::server::{Incoming, Listener};
use super::{Listing, SocketId};

/// How much a pipe holds before its writer waits. Its buffer grows only as needed.
const PIPE_BYTES: usize = 8 * 1024;

/// How many connections may wait to be accepted.
const BACKLOG: usize = 128;

/// What stands in for the file system.
#[derive(Debug, Default)]
pub(super) struct Table {
    sockets: Mutex<BTreeMap<PathBuf, (SocketId, mpsc::Sender<DuplexStream>)>>,
    created: AtomicU64,
    changes: watch::Sender<Nested>,
}

impl Table {
    pub(super) fn listen(&self, path: PathBuf) -> Listener {
        let id = SocketId(self.created.fetch_add(1, Ordering::Relaxed), 0, 0);
        let (sender, receiver) = mpsc::channel(BACKLOG);
        self.sockets.lock().insert(path, (id, sender));
        self.changes.send_replace(false);
        Listener::new(id, Incoming::Memory(receiver))
    }

    pub(super) fn connect(&self, path: &Path) -> io::Result<DuplexStream> {
        let sockets = self.sockets.lock();
        let (_, listener) = sockets.get(path).ok_or(io::ErrorKind::NotFound)?;
        let (client, server) = tokio::io::duplex(PIPE_BYTES);
        let queued = listener.try_send(server);
        queued.map_err(|_| io::ErrorKind::ConnectionRefused)?;
        Ok(client)
    }

    pub(super) fn remove(&self, path: &Path) {
        if self.sockets.lock().remove(path).is_some() {
            self.changes.send_replace(false);
        }
    }

    pub(super) fn find(&self, path: &Path) -> Option<SocketId> {
        self.sockets.lock().get(path).map(|(id, _)| *id)
    }

    pub(super) fn list(&self, folder: &Path) -> Listing {
        let sockets = self.sockets.lock();
        let below = sockets.iter().filter(|(path, _)| path.starts_with(folder));
        below.map(|(path, (id, _))| (path.clone(), *id)).collect()
    }

    pub(super) fn changes(&self) -> watch::Receiver<Nested> {
        self.changes.subscribe()
    }
}
