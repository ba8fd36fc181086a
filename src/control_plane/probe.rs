//! Asks a component how it is.

use std::path::PathBuf;
use std::time::Duration;

use futures::TryFutureExt;
use http_body_util::BodyExt;
use kube::client::Body;
use kube::config::Kubeconfig;

use super::pki::{self, Pki};
use super::{Error, etcd};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

/// How to tell that a component serves.
pub enum Health {
    Etcd(PathBuf),
    Https(Probe, &'static str),
    /// The user's flags have moved or closed its port.
    Unknown,
}

impl Health {
    pub async fn check(&self) -> Result<(), String> {
        match self {
            Self::Etcd(socket) => ask("/health", etcd::get(socket, "/health").err_into())
                .await
                .map(drop),
            Self::Https(probe, path) => probe.get(path).await.map(drop),
            Self::Unknown => Ok(()),
        }
    }
}

/// A client of one of the Kubernetes components.
pub struct Probe {
    pub client: kube::Client,
}

impl Probe {
    pub async fn new(pki: &Pki, port: u16) -> Result<Self, Error> {
        let client = connect(&pki.kubeconfig(pki::ADMIN, port)?);
        let client = client.map_err(|error| Error::Credentials {
            dir: pki.dir.clone(),
            reason: error.to_string(),
        })?;
        Ok(Self { client })
    }

    /// The body of a successful answer, or a line on what came instead.
    pub async fn get(&self, path: &str) -> Result<String, String> {
        let body = self.find(path).await?;
        body.ok_or_else(|| format!("GET {path}: not found, or refused"))
    }

    /// The same, with `None` for a path that is not served, or not to us.
    pub async fn find(&self, path: &str) -> Result<Option<String>, String> {
        ask(path, self.request(path)).await
    }

    async fn request(&self, path: &str) -> Result<Option<String>, tower::BoxError> {
        let request = http::Request::get(path).body(Body::empty())?;
        let (head, body) = self.client.send(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        match head.status.as_u16() {
            200..300 => Ok(Some(String::from_utf8_lossy(&body).into_owned())),
            401 | 403 | 404 => Ok(None),
            _ => Err(head.status.to_string().into()),
        }
    }
}

async fn ask<T>(
    path: &str,
    request: impl Future<Output = Result<T, tower::BoxError>>,
) -> Result<T, String> {
    let answer = tokio::time::timeout(REQUEST_TIMEOUT, request).await;
    let answer = answer.unwrap_or_else(|elapsed| Err(elapsed.into()));
    answer.map_err(|error| format!("GET {path}: {error}"))
}

pub fn connect(kubeconfig: &str) -> Result<kube::Client, tower::BoxError> {
    Ok(crate::client_config::of(&Kubeconfig::from_yaml(kubeconfig)?)?.try_into()?)
}
