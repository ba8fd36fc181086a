//! `/v1/pods`.

use axum::Json;
use fauxlet_model::PodRow;
use http::Uri;
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::{Fleet, Params};
use super::problem::Problem;

/// A page of pods.
#[derive(Serialize, ToSchema)]
pub struct PodPage {
    /// By namespace and name.
    items: Vec<PodRow>,
    /// How many pods there are on all pages.
    total: usize,
    /// The `after` that gives the next page. The last page has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    next: Option<String>,
    /// Why pods are missing.
    problem: Option<&'static str>,
}

/// Lists the pods of the fleet's nodes, and those that wait for the scheduler.
#[utoipa::path(
    get,
    path = "/v1/pods",
    params(
        ("search" = Option<String>, Query, nullable = false, description = "Words that must all match: a part of `NAMESPACE/NAME`, the status or the reason, a node's name, or a label as `KEY=VALUE`."),
        ("troubled" = Option<bool>, Query, nullable = false, description = "Only the pods that have a reason."),
        ("after" = Option<String>, Query, nullable = false, description = "Only the pods that come after this `NAMESPACE/NAME`."),
        ("limit" = Option<u32>, Query, nullable = false, minimum = 1, maximum = 5000, description = "The size of the page, by default 500."),
    ),
    responses((status = OK, description = "A page.", body = PodPage)),
)]
pub async fn list_pods(Fleet(fleet): Fleet, uri: Uri) -> Result<Json<PodPage>, Problem> {
    let params = Params::read(&uri, &["search", "troubled", "after", "limit"])?;
    let (limit, is_for_troubled) = (params.limit()?, params.flag("troubled")?);
    let search = params.text("search").unwrap_or_default().to_lowercase();
    let words = Vec::from_iter(
        search
            .split_whitespace()
            .collect::<std::collections::BTreeSet<_>>(),
    );
    let (mut items, is_whole) = fleet.pods(&words).await;
    items.retain(|it| !is_for_troubled || !it.reason.is_empty());
    let (total, after) = (
        items.len(),
        params
            .text("after")
            .map(|it| it.split_once('/').unwrap_or((it, ""))),
    );
    items.retain(|it| Some((&*it.namespace, &*it.name)) > after);
    let last = items.get(limit - 1).filter(|_| items.len() > limit);
    let next = last.map(|it| format!("{}/{}", it.namespace, it.name));
    items.truncate(limit);
    let problem = (!is_whole).then_some(
        "The API server has not listed the pods with no node in time, so they are missing.",
    );
    Ok(Json(PodPage {
        items,
        total,
        next,
        problem,
    }))
}
