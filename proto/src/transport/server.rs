//! Serving gRPC on a socket.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::rt::Executor as _;
use hyper::server::conn::http2;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::UnixListener;
use tokio::sync::{Semaphore, mpsc};
use tonic::service::Routes;

use super::SocketId;
use super::authority::FixAuthority;
use super::tasks::Executor;

/// Further clients wait, so that one socket cannot use up the process's file descriptors.
const MAX_CONNECTIONS: usize = 64;

/// How long to wait after a failed accept, which usually means that descriptors have run out.
const ACCEPT_PAUSE: Duration = Duration::from_secs(1);

/// A socket that is ready to be served. Until then, clients wait.
#[derive(Debug)]
pub struct Listener {
    id: SocketId,
    incoming: Incoming,
}

#[derive(Debug)]
pub(super) enum Incoming {
    Unix(UnixListener),
    Memory(mpsc::Receiver<DuplexStream>),
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

impl Listener {
    pub(super) fn new(id: SocketId, incoming: Incoming) -> Self {
        Self { id, incoming }
    }

    /// What [`Sockets::find`](super::Sockets::find) gives until this socket is removed or replaced.
    pub fn id(&self) -> SocketId {
        self.id
    }

    /// Serves until dropped. Connections and calls run within this future, so dropping it cuts
    /// them all at once, as a crash does. The socket stays behind.
    pub async fn serve(mut self, routes: Routes) -> Infallible {
        let (executor, tasks) = Executor::new();
        let service = TowerToHyperService::new(routes.prepare());
        let mut http = http2::Builder::new(executor.clone());
        http.auto_date_header(false);
        let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        let accept = async {
            loop {
                let place = places.clone().acquire_owned().await;
                let stream = TokioIo::new(self.incoming.accept().await);
                let connection = Box::pin(http.serve_connection(stream, service.clone()));
                executor.execute(async move {
                    if let Err(error) = connection.await {
                        tracing::debug!(?error, "a gRPC client's connection failed");
                    }
                    drop(place);
                });
            }
        };
        tokio::select! {
            never = accept => never,
            never = tasks => never,
        }
    }
}

impl Incoming {
    async fn accept(&mut self) -> Box<dyn Stream> {
        match self {
            Self::Unix(listener) => loop {
                match listener.accept().await {
                    Ok((stream, _)) => return Box::new(FixAuthority::new(stream)),
                    Err(error) => tracing::warn!("cannot accept a gRPC connection: {error}"),
                }
                tokio::time::sleep(ACCEPT_PAUSE).await;
            },
            Self::Memory(queue) => match queue.recv().await {
                Some(stream) => Box::new(stream),
                // The socket was removed, so nobody can dial it any more.
                None => std::future::pending().await,
            },
        }
    }
}
