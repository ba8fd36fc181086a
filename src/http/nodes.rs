//! `/v1/nodes`.

use axum::Json;
use axum::response::{IntoResponse, Response};
use fauxlet_formats::{Selector, names};
use http::Uri;
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::{Fleet, NoParams, Params, Segment};
use super::problem::Problem;
use super::shards::Shards;
use crate::fleet::{NodeDetail, NodeView, Running, node_order};

const PARAMS: [&str; 4] = ["pool", "selector", "after", "limit"];

/// A page of nodes.
#[derive(Serialize, ToSchema)]
pub struct NodePage {
    /// By name, where a number at the end counts as a number.
    items: Vec<NodeView>,
    /// How many nodes there are on all pages.
    total: usize,
    /// The `after` that gives the next page. The last page has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    next: Option<String>,
}

/// Lists nodes.
#[utoipa::path(
    get,
    path = "/v1/nodes",
    params(
        ("pool" = Option<String>, Query, nullable = false, description = "Only the nodes of this pool."),
        ("selector" = Option<String>, Query, nullable = false, example = "a=b", description = "Only the nodes whose Node has these labels, in kubectl's syntax."),
        ("after" = Option<String>, Query, nullable = false, max_length = 253, pattern = r"^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$", description = "Only nodes that come after this name."),
        ("limit" = Option<u32>, Query, nullable = false, minimum = 1, maximum = 5000, description = "The size of the page, by default 500."),
    ),
    responses(
        (status = OK, description = "A page.", body = NodePage),
        (status = NOT_FOUND, description = "There is no such pool."),
    ),
)]
pub async fn list_nodes(Fleet(fleet): Fleet, uri: Uri) -> Result<Response, Problem> {
    // This checks the query for all shards.
    let own = page(&fleet, &uri)?;
    let Some(shards) = Shards::of(&fleet) else {
        return Ok(Json(own).into_response());
    };
    let limit = Params::read(&uri, &PARAMS)?.limit()?;
    Ok(Json(shards.nodes(&uri, limit).await?).into_response())
}

/// A page of this process's own nodes.
pub fn page(fleet: &Running, uri: &Uri) -> Result<NodePage, Problem> {
    let params = Params::read(uri, &PARAMS)?;
    let limit = params.limit()?;
    let after = params.text("after").map(|name| {
        names::object_name(name)
            .map(|()| node_order(name))
            .map_err(|why| Problem::bad("after", why))
    });
    let after = after.transpose()?;
    let mut items = fleet.nodes();
    if let Some(pool) = params.text("pool") {
        fleet
            .pool(pool)
            .map_err(|refusal| refusal.in_field("pool"))?;
        items.retain(|node| node.pool == pool);
    }
    if let Some(text) = params.text("selector") {
        let selector: Selector = text.parse().map_err(|why| Problem::bad("selector", why))?;
        items.retain(|node| fleet.has_labels(&node.name, &selector));
    }
    let total = items.len();
    items.retain(|node| Some(node_order(&node.name)) > after);
    let more = items.len() > limit;
    items.truncate(limit);
    let next = items
        .last()
        .filter(|_| more)
        .map(|node| node.name.to_string());
    Ok(NodePage { items, total, next })
}

/// Shows a node with its pods, devices, claims, plugins and gRPC calls.
#[utoipa::path(
    get,
    path = "/v1/nodes/{name}",
    params(("name" = String, Path, example = "node-0")),
    responses(
        (status = OK, description = "The node.", body = NodeDetail),
        (status = NOT_FOUND, description = "There is no such node."),
    ),
)]
pub async fn get_node(
    Fleet(fleet): Fleet,
    Segment(name): Segment,
    _: NoParams,
) -> Result<Response, Problem> {
    Ok(match Shards::of(&fleet) {
        Some(shards) => Json(shards.node(name).await?).into_response(),
        None => Json(fleet.node_with_allocations(&name).await?).into_response(),
    })
}
