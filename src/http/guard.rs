//! Decides who may call the API.
//!
//! Without a token, the API trusts the programs of its own user, and that includes every web page
//! open in their browser. A page on another origin gives itself away by `Origin`, and one
//! that has pointed its own name at 127.0.0.1 by `Host`.

use std::net::IpAddr;
use std::str::FromStr;

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use http::uri::Authority;
use http::{HeaderMap, HeaderValue, StatusCode, header};
use ring::digest::{Digest, SHA256, digest};

use super::dashboard;
use super::problem::Problem;
use crate::fleet::PEER_PATH;

/// Probes cannot carry a secret, and these routes tell nothing but a count.
pub const OPEN_PATHS: [&str; 2] = ["/healthz", "/readyz"];

/// A bearer token.
#[derive(Clone)]
pub struct Token(String);

impl Token {
    /// The value of an `Authorization` header.
    pub fn header(&self) -> String {
        format!("Bearer {}", self.0)
    }

    /// The token itself.
    pub fn into_secret(self) -> String {
        self.0
    }

    /// Compares hashes, so that the time taken tells nothing about the token.
    fn matches(&self, given: &str) -> bool {
        let hash = |text: &str| -> Digest { digest(&SHA256, text.as_bytes()) };
        hash(&self.0).as_ref() == hash(given).as_ref()
    }
}

impl FromStr for Token {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            "" => Err("the token is empty"),
            text if text.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(Self(text.to_owned())),
            _ => Err("a token is one word of printable ASCII"),
        }
    }
}

/// Middleware that lets a request through or refuses it.
pub async fn guard(State(token): State<Option<Token>>, request: Request, next: Next) -> Response {
    let mut response = match check(token.as_ref(), request.uri().path(), request.headers()) {
        Ok(()) => next.run(request).await,
        Err(problem) => problem.into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

fn check(token: Option<&Token>, path: &str, headers: &HeaderMap) -> Result<(), Problem> {
    let text = |name| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let host = text(header::HOST).unwrap_or_default();
    if token.is_none() && !is_loopback(host) {
        let detail = "without a token, the API answers only as localhost or a loopback address";
        return Err(Problem::in_field(StatusCode::FORBIDDEN, "Host", detail));
    }
    if text(header::ORIGIN).is_some_and(|origin| !is_same_origin(origin, host)) {
        let detail = "the API does not answer pages of another origin";
        return Err(Problem::in_field(StatusCode::FORBIDDEN, "Origin", detail));
    }
    // The route of shards checks a key of its own, and the dashboard's files tell nothing of a fleet.
    let is_open = OPEN_PATHS.contains(&path) || path == PEER_PATH || dashboard::serves(path);
    let Some(token) = token.filter(|_| !is_open) else {
        return Ok(());
    };
    let detail = match text(header::AUTHORIZATION).and_then(|value| value.split_once(' ')) {
        Some((scheme, given)) if scheme.eq_ignore_ascii_case("bearer") => {
            if token.matches(given.trim()) {
                return Ok(());
            }
            "the token is wrong"
        }
        _ => "this fleet needs a bearer token",
    };
    Err(Problem::in_field(
        StatusCode::UNAUTHORIZED,
        "Authorization",
        detail,
    ))
}

/// Any port will do, since a tunnel changes it.
fn is_loopback(host: &str) -> bool {
    let Ok(authority) = host.parse::<Authority>() else {
        return false;
    };
    let name = authority.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost")
        || name.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

/// A proxy in front may add TLS, so either scheme will do.
fn is_same_origin(origin: &str, host: &str) -> bool {
    matches!(origin.split_once("://"), Some(("http" | "https", rest)) if rest.eq_ignore_ascii_case(host))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_no_one_else_controls_are_loopback() {
        for host in [
            "localhost",
            "LOCALHOST:1",
            "127.0.0.1:10280",
            "127.9.9.9",
            "[::1]:80",
        ] {
            assert!(is_loopback(host), "{host}");
        }
        for host in [
            "",
            "localhost.example",
            "127.0.0.1.example:80",
            "0.0.0.0",
            "localhost@example",
        ] {
            assert!(!is_loopback(host), "{host}");
        }
    }

    #[test]
    fn an_origin_includes_its_port() {
        assert!(is_same_origin("http://localhost:1", "localhost:1"));
        for origin in [
            "null",
            "",
            "http://localhost:2",
            "http://localhost",
            "ftp://localhost:1",
        ] {
            assert!(!is_same_origin(origin, "localhost:1"), "{origin}");
        }
    }

    #[test]
    fn a_token_is_one_word() {
        assert!("secret\n".parse::<Token>().unwrap().matches("secret"));
        for text in ["", " \n", "two words", "a\nb", "é"] {
            assert!(text.parse::<Token>().is_err(), "{text:?}");
        }
    }
}
