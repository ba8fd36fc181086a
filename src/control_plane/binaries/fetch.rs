//! HTTP GET for release files: redirects, `HTTPS_PROXY` and a limit on stalls.

use std::time::Duration;

use bytes::Bytes;
use http::header::LOCATION;
use http::uri::{Scheme, Uri};
use http_body_util::{BodyExt, Empty};
use hyper::body::{Body, Incoming};
use hyper_rustls::HttpsConnectorBuilder;
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::client::legacy::connect::{Connect, HttpConnector};
use hyper_util::client::proxy::matcher::Matcher;
use hyper_util::rt::TokioExecutor;
use tokio::time::timeout;

const STALL: Duration = Duration::from_secs(60);
const MAX_REDIRECTS: usize = 10;
const MAX_TEXT: usize = 1 << 20;

type Cause = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug, thiserror::Error)]
#[error("cannot fetch {url}: {cause}")]
pub(super) struct Error {
    url: String,
    cause: String,
}

impl Error {
    /// hyper's own messages, such as "client error", say little without their sources.
    fn new(url: &str, cause: Cause) -> Self {
        let first: &dyn std::error::Error = &*cause;
        let chain = std::iter::successors(Some(first), |error| error.source());
        let chain: Vec<_> = chain.map(ToString::to_string).collect();
        Self {
            url: url.to_owned(),
            cause: chain.join(": "),
        }
    }
}

/// A successful response whose body is still to be read.
pub(super) struct Response {
    url: String,
    body: Incoming,
}

impl Response {
    pub async fn get(url: &str) -> Result<Self, Error> {
        let body = follow(url).await.map_err(|cause| Error::new(url, cause))?;
        let url = url.to_owned();
        Ok(Self { url, body })
    }

    pub fn length(&self) -> Option<u64> {
        self.body.size_hint().exact()
    }

    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let frame: Result<_, Cause> = match timeout(STALL, self.body.frame()).await {
            Ok(frame) => frame.transpose().map_err(Into::into),
            Err(stalled) => Err(stalled.into()),
        };
        let frame = frame.map_err(|cause| Error::new(&self.url, cause))?;
        Ok(frame.and_then(|frame| frame.into_data().ok()))
    }
}

/// Fetches a small text file.
pub(super) async fn text(url: &str) -> Result<String, Error> {
    let mut response = Response::get(url).await?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_TEXT {
            return Err(Error::new(url, "the file is too long".into()));
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

async fn follow(url: &str) -> Result<Incoming, Cause> {
    let mut uri: Uri = url.parse()?;
    for _ in 0..=MAX_REDIRECTS {
        let response = timeout(STALL, request(uri.clone())).await??;
        let status = response.status();
        match response.headers().get(LOCATION) {
            Some(to) if status.is_redirection() => uri = redirect(&uri, to.to_str()?.parse()?)?,
            _ if status.is_success() => return Ok(response.into_body()),
            _ => return Err(format!("the server answered {status}").into()),
        }
    }
    Err("too many redirects".into())
}

fn redirect(from: &Uri, to: Uri) -> Result<Uri, Cause> {
    let mut parts = to.into_parts();
    parts.scheme = parts.scheme.or_else(|| from.scheme().cloned());
    parts.authority = parts.authority.or_else(|| from.authority().cloned());
    // Checksums come the same way as the files, so they are worth nothing over plain HTTP.
    if is_https(from) && parts.scheme != Some(Scheme::HTTPS) {
        return Err("it redirects to a URL that is not HTTPS".into());
    }
    Ok(Uri::from_parts(parts)?)
}

#[allow(
    deprecated,
    reason = "ring, which kube uses too, has no post-quantum algorithms"
)]
async fn request(uri: Uri) -> Result<http::Response<Incoming>, Cause> {
    if !is_https(&uri) {
        return send(HttpConnector::new(), uri).await;
    }
    let tls = HttpsConnectorBuilder::new()
        .with_provider_and_native_roots(rustls::crypto::ring::default_provider())?
        .https_only()
        .enable_http1();
    let Some(proxy) = Matcher::from_env().intercept(&uri) else {
        return send(tls.build(), uri).await;
    };
    let mut tunnel = Tunnel::new(proxy.uri().clone(), HttpConnector::new());
    if let Some(auth) = proxy.basic_auth() {
        tunnel = tunnel.with_auth(auth.clone());
    }
    send(tls.wrap_connector(tunnel), uri).await
}

async fn send<C>(connector: C, uri: Uri) -> Result<http::Response<Incoming>, Cause>
where
    C: Connect + Clone + Send + Sync + 'static,
{
    let client: Client<C, Empty<Bytes>> = Client::builder(TokioExecutor::new()).build(connector);
    Ok(client.get(uri).await?)
}

fn is_https(uri: &Uri) -> bool {
    uri.scheme() == Some(&Scheme::HTTPS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_never_leaves_https() {
        let from = Uri::from_static("https://a.test/x");
        let to = |location| redirect(&from, Uri::from_static(location)).ok();
        assert_eq!(to("/y?z").unwrap(), "https://a.test/y?z");
        assert_eq!(to("https://b.test/y").unwrap(), "https://b.test/y");
        assert_eq!(to("http://b.test/y"), None);
    }
}
