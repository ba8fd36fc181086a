//! One HTTP request on a connection of its own.

use anyhow::Context;
use http::{HeaderMap, HeaderValue, Method, Request, header};
use http_body_util::{BodyExt, Full};
use hyper::body::Bytes;
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpStream;

/// An answer, read to its end.
#[derive(Debug)]
pub struct Reply {
    /// The status code.
    pub status: u16,
    /// The headers.
    pub headers: HeaderMap,
    /// The body.
    pub text: String,
    /// The body as JSON, or null if it is something else.
    pub json: Value,
}

impl Reply {
    /// The body, given that the status is the expected one.
    #[track_caller]
    pub fn expect(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        self.json
    }
}

/// A request for `path`, with a JSON body or none.
pub fn json_request(method: Method, path: &str, body: Option<&Value>) -> Request<String> {
    let request = Request::builder().method(method).uri(path);
    match body {
        Some(body) => request
            .header(header::CONTENT_TYPE, "application/json")
            .body(body.to_string()),
        None => request.body(String::new()),
    }
    .expect("a valid path")
}

/// Sends a request to `HOST:PORT`, which is also its `Host` unless it has one.
pub async fn send(address: &str, request: Request<impl Into<Bytes>>) -> anyhow::Result<Reply> {
    let mut request = request.map(|body| Full::new(body.into()));
    let host = HeaderValue::from_str(address)?;
    request.headers_mut().entry(header::HOST).or_insert(host);
    let stream = TcpStream::connect(address).await.context("connecting")?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let (head, body) = sender.send_request(request).await?.into_parts();
    let text = String::from_utf8(body.collect().await?.to_bytes().into())?;
    Ok(Reply {
        status: head.status.as_u16(),
        headers: head.headers,
        json: serde_json::from_str(&text).unwrap_or_default(),
        text,
    })
}
