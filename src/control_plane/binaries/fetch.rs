//! HTTP GET for release files: redirects, `HTTPS_PROXY` and a limit on stalls.

use std::time::Duration;

use bytes::Bytes;

use crate::http_client::{direct, explain, secure};

const STALL: Duration = Duration::from_secs(60);
const MAX_TEXT: usize = 1 << 20;

#[derive(Debug, thiserror::Error)]
#[error("cannot fetch {url}: {cause}")]
pub(super) struct Error {
    url: String,
    cause: String,
}

fn failed(url: &str, cause: impl Into<String>) -> Error {
    Error {
        url: url.to_owned(),
        cause: cause.into(),
    }
}

/// A successful response whose body is still to be read.
pub(super) struct Response(reqwest::Response);

impl Response {
    pub async fn get(url: &str) -> Result<Self, Error> {
        let client = match url.starts_with("https:") {
            true => secure(),
            false => direct().redirect(Default::default()),
        };
        let client = client.connect_timeout(STALL).read_timeout(STALL).build();
        match async { client?.get(url).send().await }.await {
            Ok(response) if response.status().is_success() => Ok(Self(response)),
            Ok(response) => Err(failed(
                url,
                format!("the server answered {}", response.status()),
            )),
            Err(error) => Err(failed(url, explain(error))),
        }
    }

    pub fn length(&self) -> Option<u64> {
        self.0.content_length()
    }

    pub async fn chunk(&mut self) -> Result<Option<Bytes>, Error> {
        let chunk = self.0.chunk().await;
        chunk.map_err(|error| failed(self.0.url().as_str(), explain(error)))
    }
}

/// Fetches a small text file.
pub(super) async fn text(url: &str) -> Result<String, Error> {
    let mut response = Response::get(url).await?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MAX_TEXT {
            return Err(failed(url, "the file is too long"));
        }
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
