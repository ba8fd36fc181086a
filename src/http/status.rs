//! Health, readiness, and the fleet as a whole.

use axum::Json;
use http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;

use super::extract::{Fleet, NoParams};
use super::problem::Problem;

/// The fleet as a whole.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FleetStatus {
    /// The value of its nodes' label `fauxlet.dev/fleet`.
    name: String,
    /// fauxlet's version.
    version: &'static str,
    /// The API server's version.
    kubernetes: String,
    /// The kubeconfig's context that it uses.
    context: String,
    /// The API server's URL.
    server: String,
    /// The ID in its Nodes' annotation `fauxlet.dev/owner`.
    owner: String,
    /// Its folder, on the machine that runs it.
    dir: String,
    /// Its part of a fleet that is split, as `0/3`. The fields below are about that part alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    shard: Option<String>,
    /// Whether `/readyz` answers 200.
    ready: bool,
    /// How many nodes it has.
    nodes: usize,
    /// How many of them are up, connected and Ready now, with their devices published.
    settled_nodes: usize,
}

/// Says that the process runs.
#[utoipa::path(get, path = "/healthz", responses((status = OK, description = "It runs.", body = String)))]
pub async fn healthz() -> &'static str {
    "ok\n"
}

/// Says whether every node of the start has been Ready with its built-in devices published.
#[utoipa::path(get, path = "/readyz", responses((status = OK, description = "They have.", body = String)))]
pub async fn readyz(Fleet(fleet): Fleet) -> Result<&'static str, Problem> {
    let detail = match fleet.readiness() {
        now if now.ready => return Ok("ok\n"),
        now if now.ready_nodes == now.nodes => "the control plane is starting".to_owned(),
        now => format!("{} of {} nodes are ready", now.ready_nodes, now.nodes),
    };
    Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, detail))
}

/// Shows the fleet as a whole.
#[utoipa::path(get, path = "/v1/fleet", responses((status = OK, description = "The fleet.", body = FleetStatus)))]
pub async fn get_fleet(Fleet(fleet): Fleet, _: NoParams) -> Json<FleetStatus> {
    let nodes = fleet.nodes();
    Json(FleetStatus {
        name: fleet.name().to_owned(),
        version: env!("CARGO_PKG_VERSION"),
        kubernetes: fleet.kubernetes().to_string(),
        context: fleet.context().to_owned(),
        server: fleet.server().to_owned(),
        owner: fleet.owner().to_owned(),
        dir: fleet.dir().to_string_lossy().into_owned(),
        shard: fleet.peers().map(|peers| peers.own().to_string()),
        ready: fleet.readiness().ready,
        nodes: nodes.len(),
        settled_nodes: nodes.iter().filter(|node| node.state.settled).count(),
    })
}
