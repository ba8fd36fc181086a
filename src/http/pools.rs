//! `/v1/pools`.

use std::sync::Arc;

use axum::Json;
use fauxlet_formats::schema::field_names;
use fauxlet_formats::{Content, Pool};
use http::StatusCode;
use serde_json::{Value, json};

use super::extract::{Fleet, JsonBody, NoParams, Segment};
use super::problem::Problem;
use super::shards::{Change, Shards};

/// Lists the pools.
#[utoipa::path(
    get,
    path = "/v1/pools",
    responses((status = OK, description = "The pools.", body = ref("#/components/schemas/PoolList"))),
)]
pub async fn list_pools(Fleet(fleet): Fleet, _: NoParams) -> Json<Value> {
    Json(json!({"items": fleet.pools()}))
}

/// Shows a pool, with its defaults filled in.
#[utoipa::path(
    get,
    path = "/v1/pools/{name}",
    params(("name" = String, Path, example = "node")),
    responses(
        (status = OK, description = "The pool.", body = ref("#/components/schemas/PoolStatus")),
        (status = NOT_FOUND, description = "There is no such pool."),
    ),
)]
pub async fn get_pool(
    Fleet(fleet): Fleet,
    Segment(name): Segment,
    _: NoParams,
) -> Result<Json<Arc<Pool>>, Problem> {
    Ok(Json(fleet.pool(&name)?))
}

/// Adds a pool, or scales one.
///
/// A body with only `count` scales a pool that exists, and keeps its other settings.
#[utoipa::path(
    put,
    path = "/v1/pools/{name}",
    params(("name" = String, Path, max_length = 57, example = "spare",
        pattern = r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$")),
    request_body(content = ref("#/components/schemas/Pool"), content_type = "application/json"),
    responses(
        (status = OK, description = "It is scaled.", body = ref("#/components/schemas/PoolStatus")),
        (status = CREATED, description = "It is added, and its nodes are starting.", body = ref("#/components/schemas/PoolStatus")),
        (status = CONFLICT, description = "It exists with other settings, or the cluster or the machine cannot take its nodes."),
    ),
)]
pub async fn put_pool(
    Fleet(fleet): Fleet,
    Segment(name): Segment,
    _: NoParams,
    JsonBody(body): JsonBody,
) -> Result<(StatusCode, Json<Pool>), Problem> {
    let mut pool = Pool::of_request(&name, &body)?;
    let is_given = |name: &&str| body.get(name).is_some_and(|it| it.content != Content::Null);
    let given = field_names::<Pool>().into_iter().filter(is_given);
    let mut change = Change::Put(json!(pool));
    if given.filter(|field| *field != "name").eq(["count"])
        && let Ok(existing) = fleet.pool(&name)
    {
        change = Change::Scale(pool.count);
        pool = Pool {
            count: pool.count,
            ..Pool::clone(&existing)
        };
    }
    let is_new = match Shards::of(&fleet) {
        Some(shards) => shards.change_pool(name, change).await?,
        None => fleet.put_pool(pool.clone()).await?,
    };
    Ok((
        if is_new {
            StatusCode::CREATED
        } else {
            StatusCode::OK
        },
        Json(pool),
    ))
}

/// Removes a pool, and its nodes and their pods from the cluster.
#[utoipa::path(
    delete,
    path = "/v1/pools/{name}",
    params(("name" = String, Path, example = "spare")),
    responses(
        (status = NO_CONTENT, description = "It is removed."),
        (status = NOT_FOUND, description = "There is no such pool."),
    ),
)]
pub async fn delete_pool(
    Fleet(fleet): Fleet,
    Segment(name): Segment,
    _: NoParams,
) -> Result<StatusCode, Problem> {
    match Shards::of(&fleet) {
        Some(shards) => _ = shards.change_pool(name, Change::Delete).await?,
        None => fleet.delete_pool(&name).await?,
    }
    Ok(StatusCode::NO_CONTENT)
}
