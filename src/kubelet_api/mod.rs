//! The kubelet's own API, for every node of a process at once: logs and resource metrics.
//!
//! No node has a socket. A caller that comes through a tunnel has named the node in its `CONNECT`.
//! Any other names a pod or the node in its path.

mod access;
mod error;
mod logs;
mod metrics;
mod nodes;
mod routes;
mod tls;
mod tunnel;

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader};
use tokio::net::{TcpListener, TcpStream, UnixListener};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;

use self::access::Access;
use self::nodes::{Node, Nodes};
use self::tunnel::Reach;
use crate::cluster::Cluster;
use crate::host::NodeHandle;

/// Open TCP connections. More wait in the kernel's queue.
const CONNECTIONS: usize = 384;
/// Followed logs, which must leave connections for others.
const FOLLOWERS: usize = 256;
/// The time for each of a `CONNECT`, a TLS handshake and a request's head.
const READ_TIME: Duration = Duration::from_secs(10);
const HEAD_BYTES: usize = 64 << 10;
/// The pause after a failed `accept`, which at the open-file limit would fail again at once.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// The first byte of a TLS connection.
const HANDSHAKE: u8 = 0x16;

/// Finds a node of this process by name.
pub type FindNode = Box<dyn Fn(&str) -> Option<NodeHandle> + Send + Sync>;

pub struct Server {
    tls: TlsAcceptor,
    access: Access,
    nodes: Nodes,
    followers: Arc<Semaphore>,
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}
impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for S {}

impl Server {
    /// `authorities` are those of client certificates, as PEM.
    pub fn new(cluster: &Cluster, authorities: &str, find: FindNode) -> Result<Self, String> {
        Ok(Self {
            tls: tls::acceptor(authorities)
                .map_err(|error| format!("cannot set up TLS for the kubelet API: {error}"))?,
            access: Access::new(cluster.clone()),
            nodes: Nodes::new(cluster.clone(), find),
            followers: Arc::new(Semaphore::new(FOLLOWERS)),
        })
    }

    /// Serves until it is dropped, which closes every connection. `egress` gets all that the API
    /// server sends into the cluster, so nobody else may be able to connect to it.
    pub async fn serve(self, port: TcpListener, egress: Option<UnixListener>) -> Infallible {
        let server = Arc::new(self);
        let places = Arc::new(Semaphore::new(CONNECTIONS));
        let mut tasks = JoinSet::new();
        loop {
            let caller = async {
                let place = places.clone().acquire_owned().await;
                io::Result::Ok((port.accept().await?.0, place))
            };
            let api_server = async {
                match &egress {
                    Some(egress) => egress.accept().await,
                    None => std::future::pending().await,
                }
            };
            let accepted = tokio::select! {
                Some(_) = tasks.join_next() => Ok(()),
                caller = caller => caller.map(|(stream, place)| {
                    let talk = server.clone().greet(stream);
                    tasks.spawn(async move {
                        logged(talk).await;
                        drop(place);
                    });
                }),
                accepted = api_server => accepted.map(|(stream, _)| {
                    let stream = BufReader::new(stream);
                    tasks.spawn(logged(server.clone().tunnel(stream, Reach::Anywhere)));
                }),
            };
            if let Err(error) = accepted {
                tracing::warn!("cannot accept a connection to the kubelet API: {error}");
                sleep(ACCEPT_PAUSE).await;
            }
        }
    }

    async fn greet(self: Arc<Self>, stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut stream = BufReader::new(stream);
        match timeout(READ_TIME, stream.fill_buf()).await?? {
            [HANDSHAKE, ..] => self.converse(stream, None).await,
            _ => self.tunnel(stream, Reach::Nodes).await,
        }
    }

    /// One request on each connection: a scraper would otherwise keep one open for every node.
    async fn converse(self: Arc<Self>, stream: impl Stream, node: Option<Node>) -> io::Result<()> {
        let stream: Box<dyn Stream> = Box::new(stream);
        let stream = timeout(READ_TIME, self.tls.accept(stream)).await??;
        let certificates = stream.get_ref().1.peer_certificates().unwrap_or_default();
        let user = certificates.first().and_then(|own| tls::user_of(own));
        let service = service_fn(move |request: http::Request<_>| {
            let (server, user, node) = (self.clone(), user.clone(), node.clone());
            async move { server.respond(request.into_parts().0, user, node).await }
        });
        http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIME)
            .max_buf_size(HEAD_BYTES)
            .keep_alive(false)
            .serve_connection(TokioIo::new(stream), service)
            .await
            .map_err(io::Error::other)
    }
}

async fn logged(connection: impl Future<Output = io::Result<()>>) {
    if let Err(error) = connection.await {
        tracing::debug!("a connection to the kubelet API ended: {error}");
    }
}
