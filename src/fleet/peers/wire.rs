//! One call to another shard, over HTTP.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use bytes::Bytes;
use http::{Request, header};
use http_body_util::{BodyExt, Limited};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::timeout;

/// The route on which shards call each other.
pub const PEER_PATH: &str = "/shard";

/// The size of a call or its answer: enough for the faults that a shard remembers.
pub const PEER_BODY_BYTES: usize = 256 << 20;

const CONNECT_TIME: Duration = Duration::from_secs(3);

pub enum Failure {
    /// The call was not carried out, and the process that it was meant for may be elsewhere.
    NotThere(String),
    /// It may have been carried out.
    Lost(String),
}

/// Posts JSON, and returns the body of a successful answer.
pub async fn post(address: SocketAddr, key: &str, body: String) -> Result<Bytes, Failure> {
    let not_there = |error: std::io::Error| Failure::NotThere(format!("{address}: {error}"));
    let lost = |error: &dyn std::fmt::Display| Failure::Lost(format!("{address}: {error}"));
    let stream = timeout(CONNECT_TIME, TcpStream::connect(address)).await;
    let stream = stream.unwrap_or_else(|late| Err(late.into()));
    let request = Request::post(PEER_PATH)
        .header(header::HOST, address.to_string())
        .header(header::AUTHORIZATION, format!("Bearer {key}"))
        .header(header::CONTENT_TYPE, "application/json")
        .body(body)
        .map_err(|error| lost(&error))?;
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(stream.map_err(not_there)?));
    let (mut sender, connection) = handshake.await.map_err(|error| lost(&error))?;
    tokio::spawn(connection);
    let answer = sender.send_request(request).await;
    let (head, body) = answer.map_err(|error| lost(&error))?.into_parts();
    let body = Limited::new(body, PEER_BODY_BYTES).collect().await;
    let body = body.map_err(|error| lost(&error))?.to_bytes();
    if head.status.is_success() {
        return Ok(body);
    }
    let problem: Value = serde_json::from_slice(&body).unwrap_or_default();
    let detail = problem["detail"].as_str().unwrap_or(head.status.as_str());
    Err(Failure::NotThere(format!("{address}: {detail}")))
}

/// The address from which this machine reaches a server. Finding it sends that server nothing.
pub async fn address_towards(server: &str) -> Option<IpAddr> {
    let uri: http::Uri = server.parse().ok()?;
    let host = uri.host()?.trim_matches(['[', ']']);
    let found = tokio::net::lookup_host((host, uri.port_u16().unwrap_or(443))).await;
    let server = found.ok()?.min_by_key(SocketAddr::is_ipv6)?;
    let any: IpAddr = match server {
        SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((any, 0)).await.ok()?;
    socket.connect(server).await.ok()?;
    Some(socket.local_addr().ok()?.ip())
}
