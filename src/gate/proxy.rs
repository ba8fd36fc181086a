//! Passes requests on to the API server, and does to them what the faults say.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use http::{StatusCode, header};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use ring::digest::{SHA256, digest};
use serde_json::json;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tower::BoxError;

use super::request::Request;
use super::traffic::Traffic;
use crate::history::now;

/// More than an API server takes.
const MAX_BODY: usize = 16 << 20;
/// How many changes of a watch may be held back. Further ones wait in the API server.
const MAX_HELD: usize = 10_000;
const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
const ACCEPT_PAUSE: Duration = Duration::from_secs(1);
/// These are about one connection, or are the gate's to set.
const OWN_HEADERS: [header::HeaderName; 6] = [
    header::HOST,
    header::AUTHORIZATION,
    header::CONNECTION,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::ACCEPT_ENCODING,
];

pub struct Proxy {
    pub upstream: kube::Client,
    /// The value of `Authorization` that lets a client in.
    pub pass: String,
    pub traffic: watch::Sender<Traffic>,
}

impl Proxy {
    pub async fn serve(self: Arc<Self>, port: TcpListener, tls: TlsAcceptor) {
        let mut connections = JoinSet::new();
        loop {
            let Ok((stream, _)) = port.accept().await else {
                sleep(ACCEPT_PAUSE).await;
                continue;
            };
            while connections.try_join_next().is_some() {}
            let (this, tls) = (self.clone(), tls.clone());
            connections.spawn(async move {
                stream.set_nodelay(true)?;
                let stream = TokioIo::new(timeout(HANDSHAKE_TIME, tls.accept(stream)).await??);
                let service = service_fn(move |request| this.clone().answer(request));
                let server = auto::Builder::new(TokioExecutor::new());
                server.serve_connection(stream, service).await
            });
        }
    }

    async fn answer(self: Arc<Self>, whole: http::Request<Incoming>) -> Result<Response, BoxError> {
        let (head, body) = whole.into_parts();
        let given = head.headers.get(header::AUTHORIZATION);
        // Digests, so that the time of the comparison tells nothing.
        let hash = |bytes: &[u8]| digest(&SHA256, bytes).as_ref().to_vec();
        if given.is_none_or(|it| hash(it.as_bytes()) != hash(self.pass.as_bytes())) {
            return Ok(refusal(StatusCode::UNAUTHORIZED, "Unauthorized"));
        }
        let body = Limited::new(body, MAX_BODY).collect().await?.to_bytes();
        self.unless_shut().await;
        let request = Request::of(&head);
        let path = head.uri.path_and_query().map_or("/", |it| it.as_str());
        let onward = http::Request::builder().method(head.method).uri(path);
        let mut onward = onward.body(kube::client::Body::from(body))?;
        *onward.headers_mut() = head.headers;
        for name in OWN_HEADERS {
            onward.headers_mut().remove(name);
        }
        let sent = self.upstream.send(onward);
        match request {
            None => Ok(sent.await?.map(Body::new)),
            Some(watch) if watch.verb.is_none() => self.watch(watch, sent).await,
            Some(write) => self.write(write, sent).await,
        }
    }

    /// What a program sends after its moment of death is never answered.
    async fn unless_shut(&self) {
        if self.traffic.borrow().is_shut() {
            std::future::pending::<()>().await;
        }
    }

    async fn write(&self, write: Request, sent: impl Sent) -> Result<Response, BoxError> {
        let fails = quietly(&self.traffic, |it| it.fails(&write));
        if fails == Some(false) {
            return Ok(refusal(StatusCode::INTERNAL_SERVER_ERROR, "InternalError"));
        }
        let answer = sent.await?;
        if answer.status().is_success() {
            self.traffic.send_if_modified(|it| {
                it.pass(now(), &write);
                it.is_shut()
            });
            self.unless_shut().await;
        }
        Ok(match fails {
            Some(_) => refusal(StatusCode::GATEWAY_TIMEOUT, "Timeout"),
            None => answer.map(Body::new),
        })
    }

    async fn watch(&self, watch: Request, sent: impl Sent) -> Result<Response, BoxError> {
        until(&self.traffic, |it| !it.breaks(&watch)).await;
        if quietly(&self.traffic, |it| it.has_expired(&watch)) {
            return Ok(refusal(StatusCode::GONE, "Expired"));
        }
        let answer = sent.await?;
        if !answer.status().is_success() {
            return Ok(answer.map(Body::new));
        }
        let (head, changes) = answer.into_parts();
        let (onward, relayed) = mpsc::channel(1);
        tokio::spawn(relay(self.traffic.clone(), watch, changes, onward));
        let body = Body::from_stream(ReceiverStream::new(relayed).map(Ok::<_, Infallible>));
        Ok(Response::from_parts(head, body))
    }
}

trait Sent: Future<Output = kube::Result<http::Response<kube::client::Body>>> {}

impl<T: Future<Output = kube::Result<http::Response<kube::client::Body>>>> Sent for T {}

/// Makes a change for which nobody waits.
fn quietly<T: Default>(
    traffic: &watch::Sender<Traffic>,
    change: impl FnOnce(&mut Traffic) -> T,
) -> T {
    let mut outcome = T::default();
    traffic.send_if_modified(|it| {
        outcome = change(it);
        false
    });
    outcome
}

pub async fn until(traffic: &watch::Sender<Traffic>, holds: impl Fn(&Traffic) -> bool) {
    // The sender is at hand, so this cannot fail.
    let _ = traffic.subscribe().wait_for(holds).await;
}

/// Copies a watch until either side ends it, or a fault does.
async fn relay(
    traffic: watch::Sender<Traffic>,
    watch: Request,
    changes: kube::client::Body,
    onward: mpsc::Sender<Bytes>,
) {
    traffic.send_modify(|it| {
        it.pass(now(), &watch);
        *it.watches.entry(watch.objects.clone()).or_default() += 1;
    });
    let (queue, mut held) = mpsc::channel(MAX_HELD);
    let read = async {
        let (queue, mut changes) = (queue, changes.into_data_stream());
        while let Some(Ok(bytes)) = changes.next().await {
            let lags = quietly(&traffic, |it| it.lags(&watch));
            let _ = queue.send((Instant::now(), lags, bytes)).await;
        }
    };
    let write = async {
        while let Some((came, lags, bytes)) = held.recv().await {
            for (id, delay) in lags {
                let ended = until(&traffic, |it| !it.faults.contains_key(&id));
                match delay {
                    Some(delay) => drop(timeout_at(came + delay, ended).await),
                    None => ended.await,
                }
            }
            let _ = onward.send(bytes).await;
        }
    };
    let is_broken = tokio::select! {
        biased;
        () = until(&traffic, |it| it.breaks(&watch)) => true,
        () = onward.closed() => false,
        _ = futures::future::join(read, write) => false,
    };
    quietly(&traffic, |it| {
        it.watches
            .entry(watch.objects.clone())
            .and_modify(|it| *it -= 1);
        *it.expired.entry(watch.objects).or_default() += usize::from(is_broken);
    });
}

fn refusal(code: StatusCode, reason: &str) -> Response {
    let message = match code {
        StatusCode::UNAUTHORIZED => reason,
        _ => "injected fault",
    };
    let status = json!({"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure",
        "code": code.as_u16(), "reason": reason, "message": message});
    (code, axum::Json(status)).into_response()
}
