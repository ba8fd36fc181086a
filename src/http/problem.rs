//! Errors as RFC 9457 describes them.

use axum::response::{IntoResponse, Response};
use fauxlet_formats::Problems;
use http::{HeaderValue, StatusCode, header};
use serde::Serialize;
use utoipa::ToSchema;

use crate::fleet::{Refusal, RefusalKind};

pub const MEDIA_TYPE: &str = "application/problem+json";

/// Why a request was refused. A refused request changes nothing.
#[derive(Debug, Serialize, ToSchema)]
pub struct Problem {
    /// The status code's name.
    title: &'static str,
    /// The status code.
    status: u16,
    /// Every mistake, a line each.
    detail: String,
    /// The field, parameter or header of the first mistake.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    field: Option<String>,
    /// Every mistake.
    errors: Vec<Mistake>,
}

/// One thing that is wrong with a request.
#[derive(Debug, Serialize, ToSchema)]
struct Mistake {
    /// As `nodes[0]`. Empty for the request as a whole.
    field: String,
    /// The cause, and the likely fix.
    message: String,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self::in_field(status, "", message)
    }

    pub fn in_field(status: StatusCode, field: &str, message: impl Into<String>) -> Self {
        Self::of(status, Problems::unplaced(field, message))
    }

    /// A 400.
    pub fn bad(field: &str, message: impl Into<String>) -> Self {
        Self::in_field(StatusCode::BAD_REQUEST, field, message)
    }

    fn of(status: StatusCode, mut problems: Problems) -> Self {
        // A request is often built by a program, so a place in its text would help no one.
        problems
            .list
            .iter_mut()
            .for_each(|problem| problem.line = 0);
        let first = problems.list.first().map(|problem| problem.field.clone());
        let mistake = |problem: fauxlet_formats::Problem| Mistake {
            field: problem.field,
            message: problem.message,
        };
        Self {
            title: status.canonical_reason().unwrap_or_default(),
            status: status.as_u16(),
            detail: problems.to_string(),
            field: first.filter(|field| !field.is_empty()),
            errors: problems.list.into_iter().map(mistake).collect(),
        }
    }

    pub fn detail(&self) -> &str {
        &self.detail
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("strings and numbers are JSON")
    }
}

impl From<Problems> for Problem {
    fn from(problems: Problems) -> Self {
        Self::of(StatusCode::BAD_REQUEST, problems)
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let status = match refusal.kind {
            RefusalKind::NotFound => StatusCode::NOT_FOUND,
            RefusalKind::Unfit | RefusalKind::Conflict => StatusCode::CONFLICT,
            RefusalKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::in_field(status, &refusal.field, refusal.message)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response =
            (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], self.to_json()).into_response();
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some((header::RETRY_AFTER, "1"))
            }
            _ => None,
        };
        let advice = advice.map(|(name, value)| (name, HeaderValue::from_static(value)));
        response.headers_mut().extend(advice);
        response
    }
}
