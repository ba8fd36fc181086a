//! `/v1/journal` and `/v1/findings`: what has happened.

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use http::Uri;
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::{Fleet, NoParams, Params};
use super::problem::Problem;
use super::{Api, limits};
use crate::fleet::{Entry, Filter};
use crate::history::Findings;

/// A page of the journal.
#[derive(Serialize, ToSchema)]
struct JournalPage {
    /// The oldest first.
    items: Vec<Entry>,
    /// The `after` that gives what comes next.
    next: u64,
}

/// Tells what happened, in order.
#[utoipa::path(
    get,
    path = "/v1/journal",
    params(
        ("after" = Option<u64>, Query, nullable = false, description = "Only entries with a higher `seq`."),
        ("node" = Option<String>, Query, nullable = false, description = "Only the entries of this node."),
        ("fault" = Option<u64>, Query, nullable = false, description = "Only the steps of this fault."),
        ("limit" = Option<u32>, Query, nullable = false, minimum = 1, maximum = 5000, description = "The size of the page, by default 500."),
        ("follow" = Option<bool>, Query, nullable = false, description = "Streams the entries, one a line, and never ends."),
    ),
    responses(
        (status = OK, description = "A page, or with `follow` a stream.", content(
            (JournalPage = "application/json"),
            (Entry = "application/x-ndjson"),
        )),
        (status = NOT_FOUND, description = "The node is in neither the fleet nor the journal."),
    ),
)]
pub async fn read_journal(
    State(api): State<Api>,
    Fleet(fleet): Fleet,
    uri: Uri,
) -> Result<Response, Problem> {
    let params = Params::read(&uri, &["after", "node", "fault", "limit", "follow"])?;
    let filter = Filter {
        after: params.number("after", limits::SERIALS)?.unwrap_or(0),
        node: params.text("node").map(str::to_owned),
        fault: params.number("fault", limits::SERIALS)?,
    };
    let limit = params.limit()?;
    let follow = params.flag("follow")?;
    if let Some(node) = &filter.node {
        let known = fleet.check_known_node(node);
        known.map_err(|refusal| refusal.in_field("node"))?;
    }
    if !follow {
        let (items, next) = fleet.journal().page(&filter, limit);
        return Ok(Json(JournalPage { items, next }).into_response());
    }
    api.follow(fleet.journal().follow(filter))
}

/// Tells what the invariants have found in the history. The first request sets a judge going.
#[utoipa::path(get, path = "/v1/findings", responses((status = OK, description = "The findings so far.", body = Findings)))]
pub async fn list_findings(
    State(api): State<Api>,
    Fleet(fleet): Fleet,
    _: NoParams,
) -> Json<Findings> {
    Json(api.judge.findings(fleet.dir()))
}
