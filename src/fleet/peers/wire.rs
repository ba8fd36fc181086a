//! One call to another shard, over HTTP.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use bytes::Bytes;
use http_body_util::{BodyExt, Limited};
use serde_json::Value;
use tokio::net::UdpSocket;

use crate::http_client::{direct, explain};

/// The route on which shards call each other.
pub const PEER_PATH: &str = "/shard";

/// The size of a call or its answer: enough for the faults that a shard remembers.
pub const PEER_BODY_BYTES: usize = 256 << 20;

const CONNECT_TIME: Duration = Duration::from_secs(3);

pub enum PeerError {
    /// The call was not carried out, and the process that it was meant for may be elsewhere.
    NotThere(String),
    /// It may have been carried out.
    Lost(String),
}

/// Posts JSON, and returns the body of a successful answer.
pub async fn post(address: SocketAddr, key: &str, body: String) -> Result<Bytes, PeerError> {
    let lost = |error: &dyn std::fmt::Display| PeerError::Lost(format!("{address}: {error}"));
    let call = async {
        let client = direct().connect_timeout(CONNECT_TIME).build()?;
        let request = client
            .post(format!("http://{address}{PEER_PATH}"))
            .bearer_auth(key);
        request
            .header("content-type", "application/json")
            .body(body)
            .send()
            .await
    };
    let answer = call.await.map_err(|error| match error.is_connect() {
        true => PeerError::NotThere(format!("{address}: {}", explain(error))),
        false => lost(&explain(error)),
    })?;
    let (head, body) = http::Response::from(answer).into_parts();
    let body = Limited::new(body, PEER_BODY_BYTES).collect().await;
    let body = body.map_err(|error| lost(&error))?.to_bytes();
    if head.status.is_success() {
        return Ok(body);
    }
    let problem: Value = serde_json::from_slice(&body).unwrap_or_default();
    let detail = problem["detail"].as_str().unwrap_or(head.status.as_str());
    Err(PeerError::NotThere(format!("{address}: {detail}")))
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
