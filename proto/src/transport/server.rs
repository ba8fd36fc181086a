//! Serving gRPC on a socket.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use hyper::rt::Executor as _;
use hyper::server::conn::http2;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::Semaphore;
use tonic::body::Body;
use tower::ServiceExt;

use super::authority::FixAuthority;
use super::memory::ServerEnd;
use super::tasks::Executor;
use super::{Routes, SocketId};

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
    Memory(ServerEnd),
}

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
        match &mut self.incoming {
            Incoming::Memory(end) => end.serve(&routes).await,
            Incoming::Unix(listener) => {
                // Most sockets never get a client, and so need none of the rest.
                let first = accept(listener).await;
                Box::pin(serve_http2(listener, first, routes)).await
            }
        }
    }
}

async fn serve_http2(listener: &UnixListener, first: UnixStream, routes: Routes) -> Infallible {
    let (executor, tasks) = Executor::new();
    let service = routes.map_request(|request: http::Request<_>| request.map(Body::new));
    let service = TowerToHyperService::new(service);
    let mut http = http2::Builder::new(executor.clone());
    http.auto_date_header(false);
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let accept_all = async {
        let mut first = Some(first);
        loop {
            let place = places.clone().acquire_owned().await;
            let stream = match first.take() {
                Some(stream) => stream,
                None => accept(listener).await,
            };
            let stream = TokioIo::new(Box::new(FixAuthority::new(stream)));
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
        never = accept_all => never,
        never = tasks => never,
    }
}

async fn accept(listener: &UnixListener) -> UnixStream {
    loop {
        match std::future::poll_fn(|cx| listener.poll_accept(cx)).await {
            Ok((stream, _)) => return stream,
            Err(error) => tracing::warn!("cannot accept a gRPC connection: {error}"),
        }
        Box::pin(tokio::time::sleep(ACCEPT_PAUSE)).await;
    }
}
