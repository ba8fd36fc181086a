//! Requests and watches that read as little as they can, so that they leave the CPU to the cluster.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use futures::{AsyncBufReadExt, StreamExt, TryStreamExt, stream};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, Request, StatusCode};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

/// What an answer that nobody reads costs the server least in.
const PROTOBUF: &str = "application/vnd.kubernetes.protobuf";
const JSON: &str = "application/json";

/// How many requests [`Wire::each`] keeps in flight.
const IN_FLIGHT: usize = 24;

/// A client of the API server.
#[derive(Clone)]
pub struct Wire(kube::Client);

/// The few fields of a Node, a Lease or a pod that tell how far it has come.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Outline {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: String,
    uid: String,
    resource_version: String,
    deletion_timestamp: Option<IgnoredAny>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    #[serde(rename = "podCIDR")]
    pod_cidr: String,
    taints: Vec<IgnoredAny>,
    volumes: Vec<Volume>,
}

#[derive(Debug, Deserialize)]
struct Volume {
    name: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: String,
    conditions: Vec<Condition>,
}

#[derive(Debug, Deserialize)]
struct Condition {
    r#type: String,
    status: String,
}

impl Outline {
    /// `metadata.name`.
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// `metadata.uid`.
    pub fn uid(&self) -> &str {
        &self.metadata.uid
    }

    /// `metadata.resourceVersion`.
    pub fn version(&self) -> &str {
        &self.metadata.resource_version
    }

    /// The phase of a pod.
    pub fn phase(&self) -> &str {
        &self.status.phase
    }

    /// The name of a pod's first volume.
    pub fn volume(&self) -> Option<&str> {
        self.spec.volumes.first().map(|it| it.name.as_str())
    }

    /// Whether somebody has asked to delete it.
    pub fn is_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// Whether its Ready condition is true.
    pub fn is_ready(&self) -> bool {
        let mut conditions = self.status.conditions.iter();
        conditions.any(|it| it.r#type == "Ready" && it.status == "True")
    }

    /// Whether the controllers have given a Node its addresses and taken its taints away.
    pub fn is_open(&self) -> bool {
        !self.spec.pod_cidr.is_empty() && self.spec.taints.is_empty()
    }
}

impl Wire {
    /// Logs in with a kubeconfig's current context.
    pub async fn new(kubeconfig: &Path) -> Result<Self> {
        let (file, options) = (
            Kubeconfig::read_from(kubeconfig)?,
            KubeConfigOptions::default(),
        );
        let mut config = kube::Config::from_custom_kubeconfig(file, &options).await?;
        config.proxy_url = None;
        Ok(Self(config.try_into()?))
    }

    /// The text at a path.
    pub async fn get(&self, path: &str) -> Result<String> {
        let request = Request::get(path).body(Vec::new())?;
        Ok(self.0.request_text(request).await?)
    }

    /// Sends a write, a strategic merge if it is a patch, and reads the object that came of it.
    pub async fn write(&self, method: Method, path: &str, body: &Value) -> Result<Outline> {
        let answer = self.send(method, path, body, JSON).await?;
        Ok(serde_json::from_slice(&answer)?)
    }

    /// Sends a write whose answer does not matter, so long as it succeeds.
    pub async fn tell(&self, method: Method, path: &str, body: &Value) -> Result<()> {
        self.send(method, path, body, PROTOBUF).await.map(drop)
    }

    async fn send(
        &self,
        method: Method,
        path: &str,
        body: &Value,
        accept: &str,
    ) -> Result<Vec<u8>> {
        let content_type = match method {
            Method::PATCH => "application/strategic-merge-patch+json",
            _ => JSON,
        };
        let request = Request::builder().method(&method).uri(path);
        let request = request
            .header(ACCEPT, accept)
            .header(CONTENT_TYPE, content_type)
            .body(serde_json::to_vec(body)?.into())?;
        let (head, answer) = self.0.send(request).await?.into_parts();
        let answer = answer.collect_bytes().await?;
        if !head.status.is_success() {
            let text = String::from_utf8_lossy(&answer);
            bail!("{method} {path}: {} {}", head.status, text.escape_debug());
        }
        Ok(answer.into())
    }

    /// Does some work for each index below `count`, a few at a time.
    pub async fn each<F>(count: usize, work: impl FnMut(usize) -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let all = stream::iter(0..count).map(work);
        all.buffer_unordered(IN_FLIGHT).try_collect().await
    }

    /// Shows `see` each object of a collection and each change, with whether the object is gone.
    /// It ends only by failing, as when it falls so far behind that it would miss a change.
    pub async fn watch(&self, path: &str, mut see: impl FnMut(Outline, bool)) -> Result<()> {
        #[derive(Deserialize)]
        struct Event<T> {
            r#type: String,
            object: T,
        }
        let (mut version, mut line) = ("0".to_owned(), String::new());
        loop {
            let uri = format!("{path}?watch=1&resourceVersion={version}");
            let request = Request::get(uri).body(Vec::new())?;
            let mut lines = Box::pin(match self.0.request_stream(request).await {
                Err(kube::Error::Api(status)) if status.code == StatusCode::TOO_MANY_REQUESTS => {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                    continue;
                }
                opened => opened?,
            });
            while lines.read_line(&mut line).await.is_ok() && line.ends_with('\n') {
                let is_error = line.starts_with(r#"{"type":"ERROR""#);
                ensure!(!is_error, "watching {path}: {line}");
                let Event::<Outline> { r#type, object } = serde_json::from_str(&line)?;
                object.version().clone_into(&mut version);
                see(object, r#type == "DELETED");
                line.clear();
            }
            line.clear();
        }
    }
}
