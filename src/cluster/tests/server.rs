//! An API server on loopback whose every answer is given by the test.

use std::convert::Infallible;
use std::path::PathBuf;

use axum::body::{Body, Bytes};
use axum::response::Response;
use axum::routing::get;
use http::request::Parts;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;

use super::{within, write_kubeconfig};
use crate::cluster::Cluster;

pub struct Server {
    pub url: String,
    pub dir: TempDir,
    incoming: mpsc::UnboundedReceiver<Exchange>,
    skipped: Vec<Exchange>,
}

/// A request that waits for its answer.
pub struct Exchange {
    pub head: Parts,
    pub body: Bytes,
    answer: oneshot::Sender<Response>,
}

/// The lines of a watch.
pub type Feed = mpsc::UnboundedSender<Value>;

impl Server {
    /// It tells its version, and that it has no DRA, by itself.
    pub async fn start() -> Self {
        let (arrivals, incoming) = mpsc::unbounded_channel();
        let pass_on = move |head, body| async move {
            let (answer, answered) = oneshot::channel();
            arrivals.send(Exchange { head, body, answer }).ok();
            answered.await.unwrap_or_default()
        };
        let router = axum::Router::new()
            .route(
                "/version",
                get(async || r#"{"gitVersion": "v1.30.3-eks-a18cd3a"}"#),
            )
            .route(
                "/apis/resource.k8s.io/v1beta1",
                get(async || http::StatusCode::NOT_FOUND),
            )
            .fallback(pass_on);
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router).into_future());
        Self {
            url,
            dir: TempDir::new().unwrap(),
            incoming,
            skipped: Vec::new(),
        }
    }

    pub fn kubeconfig(&self, user: Value) -> PathBuf {
        write_kubeconfig(&self.dir, json!({"server": self.url}), user)
    }

    pub async fn connect(&self) -> Cluster {
        let kubeconfig = self.kubeconfig(json!({}));
        Cluster::connect(Some(&kubeconfig), None).await.unwrap()
    }

    /// A cluster that has found no objects, and the watches of its nodes and pods.
    pub async fn watched(&mut self) -> (Cluster, [Feed; 2]) {
        let cluster = self.connect().await;
        let lists = async {
            self.expect("/nodes?limit").await.page(1, "", &[]);
            self.expect("/pods?").await.page(1, "", &[]);
        };
        tokio::join!(cluster.watch(true), lists).0.unwrap();
        let nodes = self.expect("/nodes?watch").await.stream();
        (cluster, [nodes, self.expect("/pods?").await.stream()])
    }

    /// The oldest unanswered request whose method and URI contain this text.
    pub async fn expect(&mut self, text: &str) -> Exchange {
        loop {
            if let Some(index) = self.skipped.iter().position(|it| it.line().contains(text)) {
                return self.skipped.remove(index);
            }
            self.skipped
                .extend(within(text, self.incoming.recv()).await);
        }
    }
}

impl Exchange {
    pub fn line(&self) -> String {
        format!("{} {}", self.head.method, self.head.uri)
    }

    pub fn ok(self, body: Value) {
        self.respond(Response::builder(), body.to_string().into());
    }

    pub fn page(self, version: u64, next: &str, items: &[Value]) {
        let metadata = json!({"resourceVersion": version.to_string(), "continue": next});
        self.ok(json!({"metadata": metadata, "items": items}));
    }

    pub fn refuse(self, code: u16, message: &str) {
        let body = json!({"kind": "Status", "message": message}).to_string();
        self.respond(Response::builder().status(code), body.into());
    }

    pub fn put_off(self, code: u16, seconds: u32) {
        let head = Response::builder()
            .status(code)
            .header("Retry-After", seconds);
        self.respond(head, "Too many requests, please try again later.".into());
    }

    pub fn stream(self) -> Feed {
        let (feed, lines) = mpsc::unbounded_channel();
        let lines = UnboundedReceiverStream::new(lines);
        let body = Body::from_stream(lines.map(|line| Ok::<_, Infallible>(format!("{line}\n"))));
        self.respond(Response::builder(), body);
        feed
    }

    fn respond(self, head: http::response::Builder, body: Body) {
        self.answer.send(head.body(body).unwrap()).unwrap();
    }
}
