//! `/v1/faults`.

use std::sync::Arc;

use axum::Json;
use axum::response::IntoResponse;
use fauxlet_formats::Fault;
use http::{StatusCode, Uri, header};
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::{Fleet, JsonBody, NoParams, Params, Segment, number};
use super::limits;
use super::problem::Problem;
use super::shards::Shards;
use crate::fleet::{FaultView, Refusal, Running};

/// Faults.
#[derive(Serialize, ToSchema)]
pub struct FaultList {
    /// The oldest first.
    items: Vec<FaultView>,
}

/// Lists the faults under way, and the latest of those that are over.
#[utoipa::path(get, path = "/v1/faults", responses((status = OK, description = "The faults.", body = FaultList)))]
pub async fn list_faults(Fleet(fleet): Fleet, _: NoParams) -> Result<Json<FaultList>, Problem> {
    let items = match Shards::of(&fleet) {
        Some(shards) => shards.faults().await?,
        None => fleet.faults(),
    };
    Ok(Json(FaultList { items }))
}

/// Adds a fault.
#[utoipa::path(
    post,
    path = "/v1/faults",
    request_body(content = ref("#/components/schemas/Fault"), content_type = "application/json"),
    responses(
        (status = CREATED, description = "It is accepted, and has yet to take hold.", body = FaultView,
            headers(("Location" = String, description = "Its path."))),
        (status = NOT_FOUND, description = "There is no such node or pool."),
        (status = CONFLICT, description = "It chooses no node, or cannot work on one that it chooses."),
    ),
)]
pub async fn add_fault(
    Fleet(fleet): Fleet,
    _: NoParams,
    JsonBody(body): JsonBody,
) -> Result<impl IntoResponse, Problem> {
    let fault = Fault::of_request(&body)?;
    let on_nodes = fault.action.has_nodes();
    let view = match Shards::of(&fleet).filter(|_| on_nodes) {
        Some(shards) => shards.inject(fault).await?,
        None => fleet.inject(fault).await?,
    };
    let location = [(header::LOCATION, format!("/v1/faults/{}", view.id))];
    Ok((StatusCode::CREATED, location, Json(view)))
}

/// Ends every fault.
#[utoipa::path(delete, path = "/v1/faults", responses((status = NO_CONTENT, description = "They are ending.")))]
pub async fn end_faults(Fleet(fleet): Fleet, _: NoParams) -> Result<StatusCode, Problem> {
    match Shards::of(&fleet) {
        Some(shards) => shards.heal(None).await?,
        None => fleet.heal_all(),
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Shows how far a fault has come.
#[utoipa::path(
    get,
    path = "/v1/faults/{id}",
    params(("id" = u64, Path, example = 1)),
    responses(
        (status = OK, description = "The fault.", body = FaultView),
        (status = NOT_FOUND, description = "There is no such fault, or it has been forgotten."),
    ),
)]
pub async fn get_fault(
    Fleet(fleet): Fleet,
    Segment(id): Segment,
    _: NoParams,
) -> Result<Json<FaultView>, Problem> {
    let id = number("id", &id, limits::SERIALS)?;
    Ok(Json(find(&fleet, id).await?))
}

async fn find(fleet: &Arc<Running>, id: u64) -> Result<FaultView, Refusal> {
    match Shards::of(fleet) {
        Some(shards) => shards.fault(id).await,
        None => fleet.fault(id),
    }
}

/// Ends a fault. It can still be read, to see its nodes recover.
#[utoipa::path(
    delete,
    path = "/v1/faults/{id}",
    params(
        ("id" = u64, Path, example = 1),
        ("createdAt" = Option<String>, Query, nullable = false, description = "That of the fault which is meant, since IDs begin anew with each start."),
    ),
    responses(
        (status = NO_CONTENT, description = "It is ending, or had ended."),
        (status = NOT_FOUND, description = "There is no such fault, or it has been forgotten."),
    ),
)]
pub async fn end_fault(
    Fleet(fleet): Fleet,
    Segment(id): Segment,
    uri: Uri,
) -> Result<StatusCode, Problem> {
    let id = number("id", &id, limits::SERIALS)?;
    if let Some(meant) = Params::read(&uri, &["createdAt"])?.text("createdAt") {
        let created = find(&fleet, id).await?.created_at;
        if meant.parse().ok() != Some(created) {
            let detail =
                format!("that fault is gone; the ID {id} is now that of one from {created}");
            return Err(Problem::in_field(
                StatusCode::NOT_FOUND,
                "createdAt",
                detail,
            ));
        }
    }
    match Shards::of(&fleet) {
        Some(shards) => shards.heal(Some(id)).await?,
        None => fleet.heal(id).await?,
    }
    Ok(StatusCode::NO_CONTENT)
}
