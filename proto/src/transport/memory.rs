//! Sockets within the process, which carry gRPC's requests and responses with no HTTP/2 around them.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use futures::{StreamExt, stream};
use http::{Request, Response};
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::{CancellationToken, DropGuard};
use tonic::body::Body;
use tower::ServiceExt;

use super::events::Nested;
use super::{Listing, Routes, SocketId};

type Call = Box<(Request<Body>, oneshot::Sender<Response<Body>>)>;

/// What stands in for the file system.
#[derive(Debug, Default)]
pub(super) struct Table {
    sockets: Mutex<BTreeMap<PathBuf, (SocketId, ClientEnd)>>,
    created: AtomicU64,
    changes: watch::Sender<Nested>,
}

#[derive(Clone, Debug)]
pub(super) struct ClientEnd {
    calls: mpsc::UnboundedSender<Call>,
    /// Cancelled when the server is dropped.
    pub gone: CancellationToken,
}

#[derive(Debug)]
pub(super) struct ServerEnd {
    calls: mpsc::UnboundedReceiver<Call>,
    _alive: DropGuard,
}

impl ClientEnd {
    /// The answer fails if the server goes first. Dropping it ends the call.
    pub(super) fn call(&self, request: Request<Body>) -> oneshot::Receiver<Response<Body>> {
        let (answer, answered) = oneshot::channel();
        let _ = self.calls.send(Box::new((request, answer)));
        answered
    }
}

impl ServerEnd {
    pub(super) async fn serve(&mut self, routes: &Routes) -> Infallible {
        let answer = |call: Call| async move {
            let (request, mut answer) = *call;
            tokio::select! {
                biased;
                () = answer.closed() => {}
                Ok(response) = routes.clone().oneshot(request) => drop(answer.send(response)),
            }
        };
        let calls = stream::poll_fn(|cx| self.calls.poll_recv(cx));
        calls.for_each_concurrent(None, answer).await;
        // The socket was removed, so nobody can dial it any more.
        std::future::pending().await
    }
}

impl Table {
    pub(super) fn listen(&self, path: PathBuf) -> (SocketId, ServerEnd) {
        let id = SocketId(self.created.fetch_add(1, Ordering::Relaxed), 0, 0);
        let ((sender, calls), gone) = (mpsc::unbounded_channel(), CancellationToken::new());
        let _alive = gone.clone().drop_guard();
        let client = ClientEnd {
            calls: sender,
            gone,
        };
        self.sockets.lock().insert(path, (id, client));
        self.changes.send_replace(false);
        (id, ServerEnd { calls, _alive })
    }

    pub(super) fn connect(&self, path: &Path) -> io::Result<ClientEnd> {
        let sockets = self.sockets.lock();
        let (_, end) = sockets.get(path).ok_or(io::ErrorKind::NotFound)?;
        match end.gone.is_cancelled() {
            true => Err(io::ErrorKind::ConnectionRefused.into()),
            false => Ok(end.clone()),
        }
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
