//! The parts of a request, each refused as a [`Problem`] that names it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use axum::body::HttpBody;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use bytes::Bytes;
use fauxlet_formats::{Tree, quoted, suggestion, text_of};
use http::request::Parts;
use http::{StatusCode, Uri, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};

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
pub struct JsonBody(pub Tree);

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
        let too_deep = || {
            Problem::bad(
                "",
                format!("the body is nested more than {} deep", limits::NESTING),
            )
        };
        match serde_json::from_str::<Tree>(&text) {
            Ok(tree) if tree.depth() <= limits::NESTING => Ok(Self(tree)),
            // The parser has a limit of its own, which is higher.
            Err(error) if !error.to_string().starts_with("recursion limit") => {
                Err(not_json(error.to_string()))
            }
            _ => Err(too_deep()),
        }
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
