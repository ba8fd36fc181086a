//! Finds a running fleet and calls its HTTP API.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use fauxlet_formats::read_text;
use http::{Method, StatusCode, Uri, header};
use reqwest::Response;
use serde_json::Value;
use tokio::time::timeout;

use super::{CommandError, DEFAULT_ADDRESS, registry};
use crate::fleet::{URL_FILE, is_in_use};
use crate::history::{ReadError, Reader};
use crate::http::Token;
use crate::http_client::{direct, explain};

const CONNECT_TIME: Duration = Duration::from_secs(10);

/// Removing a large pool takes a while.
const ANSWER_TIME: Duration = Duration::from_secs(600);

/// Where the API's token comes from.
#[derive(Args, Debug)]
pub struct TokenArgs {
    /// A file that holds the API's bearer token [default: the value of FAUXLET_TOKEN]
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
}

impl TokenArgs {
    pub fn read(&self) -> Result<Option<Token>, CommandError> {
        let (source, text) = match (&self.token_file, variable("FAUXLET_TOKEN")) {
            (Some(path), _) => {
                let source = format!("--token-file {}", path.display());
                let text = read_text(path);
                let text =
                    text.map_err(|error| CommandError::Input(format!("{source}: {error}")))?;
                (source, text)
            }
            (None, Some(text)) => ("FAUXLET_TOKEN".to_owned(), text),
            (None, None) => return Ok(None),
        };
        let token = text
            .parse()
            .map_err(|why| CommandError::Input(format!("{source}: {why}")))?;
        Ok(Some(token))
    }
}

/// A variable of the environment. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

/// Which running fleet a command is for.
#[derive(Args, Debug)]
#[command(next_help_heading = "Finding the fleet")]
pub struct ServerArgs {
    /// The fleet's API [default: the value of FAUXLET_SERVER, else http://127.0.0.1:10280]
    #[arg(long, value_name = "URL", conflicts_with = "dir")]
    server: Option<String>,
    /// The folder of the fleet, in place of --server
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The name of a fleet that `fauxlet list` shows, in place of either
    #[arg(id = "fleet", long = "name", value_name = "NAME", conflicts_with_all = ["server", "dir"])]
    name: Option<String>,
    #[command(flatten)]
    token: TokenArgs,
}

impl ServerArgs {
    /// The fleet's folder, if a flag tells it.
    pub fn dir(&self) -> Result<Option<PathBuf>, CommandError> {
        let named = self.name.as_deref().map(registry::find).transpose()?;
        Ok(named.map(|it| it.dir).or(self.dir.clone()))
    }

    /// The history of `--dir`, if no fleet runs there.
    pub fn history(&self) -> Result<Option<Reader>, CommandError> {
        let runs = |dir: &Path| is_in_use(dir).unwrap_or(true);
        let stopped = self.dir.as_deref().filter(|dir| !runs(dir));
        match stopped.map(Reader::open).transpose() {
            Err(ReadError::Absent(_)) => Ok(None),
            opened => Ok(opened?),
        }
    }

    pub fn client(&self) -> Result<Client, CommandError> {
        let url = match (&self.server, &self.dir()?) {
            (Some(url), _) => url.clone(),
            (None, Some(dir)) => url_in(dir)?,
            (None, None) => variable("FAUXLET_SERVER").unwrap_or(DEFAULT_ADDRESS.to_owned()),
        };
        let address = address_of(&url).ok_or_else(|| {
            CommandError::Input(format!(
                "{url:?} is not a fleet's address; write it as http://{DEFAULT_ADDRESS}"
            ))
        })?;
        let token = self.token.read()?;
        Ok(Client { address, token })
    }
}

fn url_in(dir: &Path) -> Result<String, CommandError> {
    let absent = |cause: String| {
        CommandError::Environment(format!("no fleet is running in {}{cause}", dir.display()))
    };
    // A fleet that was killed leaves its URL, and another may have that port by now.
    if !is_in_use(dir).map_err(|error| absent(format!(": {error}")))? {
        return Err(absent(String::new()));
    }
    let path = dir.join(URL_FILE);
    let url = std::fs::read_to_string(&path).map_err(|error| {
        let (dir, path) = (dir.display(), path.display());
        CommandError::Environment(format!(
            "the fleet in {dir} is starting or stopping: {path}: {error}"
        ))
    })?;
    Ok(url.trim().to_owned())
}

/// The `HOST:PORT` of a plain HTTP URL, whose scheme may be left out.
fn address_of(url: &str) -> Option<String> {
    let uri: Uri = url.trim_end_matches('/').parse().ok()?;
    let plain = matches!(uri.scheme_str(), None | Some("http")) && matches!(uri.path(), "" | "/");
    let host = uri.host().filter(|_| plain)?;
    Some(format!("{host}:{}", uri.port_u16().unwrap_or(80)))
}

/// The members of a JSON array. Anything else has none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A client of one fleet.
pub struct Client {
    address: String,
    token: Option<Token>,
}

impl Client {
    pub async fn get(&self, path: &str) -> Result<Value, CommandError> {
        self.call(Method::GET, path, None).await
    }

    /// Sends a request and reads its answer, which is null if it has no body.
    pub async fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Value, CommandError> {
        let exchange = async { self.read(self.open(method, path, body).await?).await };
        let bytes = timeout(ANSWER_TIME, exchange)
            .await
            .map_err(|error| self.lost(error))??;
        if bytes.is_empty() {
            return Ok(Value::Null);
        }
        serde_json::from_slice(&bytes).map_err(|_| self.stranger("something that is not JSON"))
    }

    /// Sends a request and returns the body of a successful answer, unread.
    pub async fn open(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Response, CommandError> {
        if path.ends_with("/.") || path.ends_with("/..") {
            return Err(CommandError::Input("a dot is no name".to_owned()));
        }
        let address = &self.address;
        let send = async {
            let client = direct().connect_timeout(CONNECT_TIME).build()?;
            let mut request = client.request(method, format!("http://{address}{path}"));
            if let Some(token) = &self.token {
                request = request.header(header::AUTHORIZATION, token.header());
            }
            body.into_iter()
                .fold(request, reqwest::RequestBuilder::json)
                .send()
                .await
        };
        match send.await {
            Ok(answer) if answer.status().is_success() => Ok(answer),
            Ok(answer) => Err(self.refusal(answer.status(), &self.read(answer).await?)),
            Err(error) if error.is_connect() => Err(CommandError::Environment(format!(
                "no fleet answers at http://{address}: {}\n\
                 Start one with `fauxlet up`, or say where it is with --name, --server or --dir.",
                explain(error)
            ))),
            Err(error) => Err(self.lost(explain(error))),
        }
    }

    async fn read(&self, answer: Response) -> Result<bytes::Bytes, CommandError> {
        answer
            .bytes()
            .await
            .map_err(|error| self.lost(explain(error)))
    }

    fn refusal(&self, status: StatusCode, body: &[u8]) -> CommandError {
        let problem: Value = serde_json::from_slice(body).unwrap_or_default();
        let Some(detail) = problem["detail"].as_str() else {
            return self.stranger(status.as_str());
        };
        match status.as_u16() {
            401 => CommandError::Input(format!(
                "{detail}; give it in FAUXLET_TOKEN or with --token-file"
            )),
            429 | 500.. => CommandError::Environment(detail.to_owned()),
            _ => CommandError::Input(detail.to_owned()),
        }
    }

    pub fn lost(&self, cause: impl std::fmt::Display) -> CommandError {
        CommandError::Environment(format!(
            "lost the fleet at http://{}: {cause}",
            self.address
        ))
    }

    fn stranger(&self, answer: &str) -> CommandError {
        CommandError::Environment(format!(
            "http://{} answered with {answer}; is it a fauxlet?",
            self.address
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_a_plain_http_url_or_a_host_and_port() {
        for url in ["http://127.0.0.1:1", "http://127.0.0.1:1/", "127.0.0.1:1"] {
            assert_eq!(address_of(url).as_deref(), Some("127.0.0.1:1"), "{url}");
        }
        assert_eq!(address_of("http://[::1]").as_deref(), Some("[::1]:80"));
        for url in [
            "",
            "https://localhost",
            "http://localhost/v1",
            "/tmp/fleet",
            "a b",
        ] {
            assert_eq!(address_of(url), None, "{url}");
        }
    }
}
