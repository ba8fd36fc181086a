//! `/v1/overview`: every node and fault in brief, and then only what changes.

mod patch;
mod sample;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use futures::{Stream, stream};
use http::Uri;
use serde_json::Map;
use serde_json::value::RawValue;
use tokio::time::Instant;
use utoipa::ToSchema;

pub use self::patch::Texts;
use self::sample::{Sample, text};
pub use self::sample::{Sampler, own_nodes};
use super::Api;
use super::extract::{Fleet, Params};
use super::problem::Problem;
use crate::fleet::{FaultSummary, NodeSummary, Running};

/// After so long with no change, a follower gets an empty patch, so that it can tell a quiet
/// fleet from a lost one.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// The whole fleet in brief.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes what a `Sample` writes")]
struct Overview {
    /// By name.
    nodes: BTreeMap<String, NodeSummary>,
    /// By ID.
    faults: BTreeMap<String, FaultSummary>,
    /// A line for each shard that has not answered, and for an API server that does not.
    problems: Vec<String>,
}

/// Shows every node and fault in brief, and with `follow` how they change.
#[utoipa::path(
    get,
    path = "/v1/overview",
    params(
        ("follow" = Option<bool>, Query, nullable = false, description = "Streams the overview as one line, and then a JSON Merge Patch (RFC 7396) a line. It never ends."),
    ),
    responses(
        (status = OK, description = "The overview, or with `follow` a stream.", content(
            (Overview = "application/json"),
            (Object = "application/x-ndjson"),
        )),
    ),
)]
pub async fn get_overview(
    State(api): State<Api>,
    Fleet(fleet): Fleet,
    uri: Uri,
) -> Result<Response, Problem> {
    if !Params::read(&uri, &["follow"])?.flag("follow")? {
        return Ok(Json(Sample::take(&fleet).await).into_response());
    }
    api.follow(patches(api.sampler.clone(), fleet))
}

/// Nothing is queued: a slow reader holds the sample that it last got, and its next patch leads
/// from there to the present.
fn patches(sampler: Arc<Sampler>, fleet: Arc<Running>) -> impl Stream<Item = Box<RawValue>> {
    stream::unfold(None, move |told: Option<Arc<Sample>>| {
        let (sampler, fleet) = (sampler.clone(), fleet.clone());
        async move {
            let Some(mut told) = told else {
                let first = sampler.current(&fleet).await;
                return Some((text(&first), Some(first)));
            };
            let began = Instant::now();
            let mut patch = Map::new();
            while patch.is_empty() && began.elapsed() < HEARTBEAT {
                told.grown_stale().await;
                let now = sampler.current(&fleet).await;
                patch = now.since(&told);
                told = now;
            }
            Some((text(&patch), Some(told)))
        }
    })
}
