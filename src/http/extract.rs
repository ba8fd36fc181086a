//! The parts of a request, each refused as a [`Problem`] that names it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use bytes::Bytes;
use fauxlet_formats::{quoted, suggestion, text_of};
use http::request::Parts;
use http::{StatusCode, Uri, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use serde_json::Value;

use super::problem::Problem;
use super::{Api, limits};
use crate::fleet::Running;

/// The fleet, once it has started.
pub struct Fleet(pub Arc<Running>);

impl FromRequestParts<Api> for Fleet {
    type Rejection = Problem;

    async fn from_request_parts(_: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let starting = || Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the fleet is starting");
        api.fleet.get().cloned().map(Self).ok_or_else(starting)
    }
}

/// The one parameter of a path.
pub struct Segment(pub String);

impl FromRequestParts<Api> for Segment {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        match Path::from_request_parts(parts, api).await {
            Ok(Path(text)) => Ok(Self(text)),
            Err(rejection) => Err(Problem::bad("", rejection.body_text())),
        }
    }
}

/// Reads a whole number in a range.
pub fn number(field: &str, text: &str, range: RangeInclusive<u64>) -> Result<u64, Problem> {
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        let (text, min, max) = (quoted(text), range.start(), range.end());
        Problem::bad(
            field,
            format!("{text} is not a whole number from {min} to {max}"),
        )
    })
}

/// The parameters of a query.
pub struct Params(BTreeMap<String, String>);

impl Params {
    /// Refuses any but the `known` ones: a misspelt filter must not pass for no filter.
    pub fn read(uri: &Uri, known: &[&str]) -> Result<Self, Problem> {
        let pairs = Query::<Vec<(String, String)>>::try_from_uri(uri);
        let mut params = BTreeMap::new();
        for (name, value) in pairs
            .map_err(|rejection| Problem::bad("", rejection.body_text()))?
            .0
        {
            if !known.contains(&name.as_str()) {
                let advice = match known {
                    [] => "this route takes none".to_owned(),
                    _ => suggestion(&name, known),
                };
                return Err(Problem::bad(&name, format!("unknown parameter; {advice}")));
            }
            if params.insert(name.clone(), value).is_some() {
                return Err(Problem::bad(&name, "is given twice"));
            }
        }
        Ok(Self(params))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub fn number(&self, name: &str, range: RangeInclusive<u64>) -> Result<Option<u64>, Problem> {
        self.text(name)
            .map(|text| number(name, text, range))
            .transpose()
    }

    /// The size of a page.
    pub fn limit(&self) -> Result<usize, Problem> {
        let limit = self.number("limit", 1..=limits::PAGE as u64)?;
        Ok(limit.map_or(limits::DEFAULT_PAGE, |limit| limit as usize))
    }

    /// A parameter that is true when it stands alone.
    pub fn flag(&self, name: &str) -> Result<bool, Problem> {
        match self.text(name) {
            None | Some("false") => Ok(false),
            Some("" | "true") => Ok(true),
            Some(other) => Err(Problem::bad(
                name,
                format!("{} is not true or false", quoted(other)),
            )),
        }
    }
}

/// Marks a route that takes no query, so that `DELETE /v1/faults?id=3` does not end every fault.
pub struct NoParams;

impl FromRequestParts<Api> for NoParams {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Result<Self, Problem> {
        Params::read(&parts.uri, &[]).map(|_| Self)
    }
}

/// A body that is well-formed JSON within the limits.
pub struct JsonBody {
    /// For `config`, which reads it as YAML.
    pub bytes: Bytes,
    pub value: Value,
}

impl FromRequest<Api> for JsonBody {
    type Rejection = Problem;

    async fn from_request(request: Request, _: &Api) -> Result<Self, Problem> {
        // A page can send forms and plain text to any origin unasked, but not JSON.
        let media_type = request.headers().get(header::CONTENT_TYPE);
        let media_type = media_type.and_then(|value| value.to_str().ok()?.split(';').next());
        if !media_type.is_some_and(|name| name.trim().eq_ignore_ascii_case("application/json")) {
            let status = StatusCode::UNSUPPORTED_MEDIA_TYPE;
            return Err(Problem::in_field(
                status,
                "Content-Type",
                "must be application/json",
            ));
        }
        let bytes = read_body(request.into_body(), limits::BODY_BYTES).await?;
        let not_json = |why: String| Problem::bad("", format!("the body is not JSON: {why}"));
        let text = text_of(&bytes).map_err(|problem| not_json(problem.to_string()))?;
        if nesting(text.as_bytes()) > limits::NESTING {
            let detail = format!("the body is nested more than {} deep", limits::NESTING);
            return Err(Problem::bad("", detail));
        }
        Ok(Self {
            value: serde_json::from_str(&text).map_err(|error| not_json(error.to_string()))?,
            bytes: as_yaml(&text),
        })
    }
}

pub async fn read_body(body: axum::body::Body, limit: usize) -> Result<Bytes, Problem> {
    let too_large = || {
        let detail = format!("the body is larger than {limit} bytes");
        Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let collected = Limited::new(body, limit).collect();
    match tokio::time::timeout(limits::READ_TIME, collected).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(Problem::bad("", format!("cannot read the body: {error}"))),
        Err(_) => {
            let detail = format!("the body did not arrive within {:?}", limits::READ_TIME);
            Err(Problem::new(StatusCode::REQUEST_TIMEOUT, detail))
        }
    }
}

/// Escapes the characters that a JSON string may hold as they are, and a YAML one may not.
fn as_yaml(json: &str) -> Bytes {
    let mut yaml = String::with_capacity(json.len());
    for c in json.chars() {
        match c {
            '\u{7f}'..='\u{9f}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
                yaml += &format!("\\u{:04x}", u32::from(c));
            }
            _ => yaml.push(c),
        }
    }
    yaml.into()
}

/// How deep the brackets of a JSON text go, outside its strings.
fn nesting(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0_usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_do_not_nest() {
        assert_eq!(nesting(br#"{"a": [[1], [2]], "b": "[[[[\"[[[[\\"}"#), 3);
        assert_eq!(nesting(b"]]]["), 1);
    }
}
