//! HTTP `CONNECT`, by which a caller reaches a node at an address that nothing routes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::nodes::Place;
use super::{HEAD_BYTES, READ_TIME, Server, Stream};

/// As long as the API server would wait by itself.
const DIAL_TIME: Duration = Duration::from_secs(30);
const OPEN: &[u8] = b"HTTP/1.1 200 OK\r\n\r\n";

/// Where a tunnel may lead.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Nodes,
    /// Also to webhooks, aggregated APIs and real kubelets.
    Anywhere,
}

impl Server {
    pub(super) async fn tunnel(
        self: Arc<Self>,
        mut stream: BufReader<impl Stream>,
        reach: Reach,
    ) -> io::Result<()> {
        let Some(target) = timeout(READ_TIME, read_target(&mut stream)).await?? else {
            return refuse(stream, "400 this port takes HTTPS and CONNECT").await;
        };
        let node = match self.nodes.at(&target) {
            Place::Node(node) => Some(node),
            Place::Shared => None,
            Place::Elsewhere if reach == Reach::Anywhere => return forward(stream, &target).await,
            Place::Elsewhere => return refuse(stream, "403 no node has that address").await,
        };
        if let Some(node) = &node
            && let Err(silence) = node.handle.presence().await
        {
            return refuse(stream, &format!("503 the node {} {silence}", node.name)).await;
        }
        stream.write_all(OPEN).await?;
        self.converse(stream, node).await
    }
}

/// Reads a request's head, and returns its `HOST:PORT` if it is a `CONNECT`.
async fn read_target(stream: &mut BufReader<impl Stream>) -> io::Result<Option<String>> {
    let (mut limited, mut head) = (stream.take(HEAD_BYTES as u64), String::new());
    while !head.ends_with("\r\n\r\n") {
        if limited.read_line(&mut head).await? == 0 {
            return Ok(None);
        }
    }
    let rest = head.strip_prefix("CONNECT ");
    Ok(rest.and_then(|rest| Some(rest.split_once(' ')?.0.to_owned())))
}

async fn forward(mut stream: impl Stream, target: &str) -> io::Result<()> {
    let dial = async { timeout(DIAL_TIME, TcpStream::connect(target)).await? };
    let mut other: TcpStream = match dial.await {
        Ok(other) => other,
        Err(error) => return refuse(stream, &format!("502 {error}")).await,
    };
    other.set_nodelay(true)?;
    stream.write_all(OPEN).await?;
    copy_bidirectional(&mut stream, &mut other).await.map(drop)
}

/// Go's clients show a refusal's status line and nothing else, so the reason goes there.
async fn refuse(mut stream: impl Stream, status: &str) -> io::Result<()> {
    let answer = format!("HTTP/1.1 {status}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n");
    stream.write_all(answer.as_bytes()).await
}
