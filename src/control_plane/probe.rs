//! Asks a component over TLS how it is.

use std::time::Duration;

use http_body_util::BodyExt;
use kube::client::Body;
use kube::config::{KubeConfigOptions, Kubeconfig};

use super::Error;
use super::pki::{Identity, Pki};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Probe {
    pub client: kube::Client,
}

impl Probe {
    pub async fn new(pki: &Pki, identity: Identity, port: u16) -> Result<Self, Error> {
        let config = config(&pki.kubeconfig(identity, port)?).await;
        let client = config.and_then(|config| Ok(config.try_into()?));
        let client = client.map_err(|error| Error::Credentials {
            dir: pki.dir.clone(),
            reason: error.to_string(),
        })?;
        Ok(Self { client })
    }

    /// The body of a successful answer, or a line on what came instead.
    pub async fn get(&self, path: &str) -> Result<String, String> {
        let answer = tokio::time::timeout(REQUEST_TIMEOUT, self.request(path)).await;
        let answer = answer.unwrap_or_else(|elapsed| Err(elapsed.into()));
        answer.map_err(|error| format!("GET {path}: {error}"))
    }

    async fn request(&self, path: &str) -> Result<String, tower::BoxError> {
        let request = http::Request::get(path).body(Body::empty())?;
        let (head, body) = self.client.send(request).await?.into_parts();
        let body = body.collect().await?.to_bytes();
        if !head.status.is_success() {
            return Err(head.status.to_string().into());
        }
        Ok(String::from_utf8_lossy(&body).into_owned())
    }
}

pub async fn config(kubeconfig: &str) -> Result<kube::Config, tower::BoxError> {
    let (kubeconfig, options) = (
        Kubeconfig::from_yaml(kubeconfig)?,
        KubeConfigOptions::default(),
    );
    let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await?;
    // kube would send even loopback traffic to `HTTPS_PROXY`.
    config.proxy_url = None;
    config.default_retry = false;
    Ok(config)
}
