//! What one shard asks of another, and how that one answers for its own nodes.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::Request;
use fauxlet_formats::Fault;
use http::{StatusCode, header};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Change, unavailable};
use crate::fleet::{PEER_BODY_BYTES, PROMPT, Refusal, Running};
use crate::http::extract::{Fleet, read_body};
use crate::http::problem::Problem;
use crate::http::{nodes, overview};

/// Removing a large pool takes a while.
const POOL_TIME: Duration = Duration::from_secs(540);

/// A shard that hangs must not long hold up the news of the others.
const OVERVIEW_TIME: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Call {
    Ping,
    /// The page of nodes that this path and query ask for.
    Nodes(String),
    Node(String),
    /// All its nodes in brief, and all its faults.
    Overview,
    CheckPool(String, Change),
    ChangePool(String, Change),
    /// The highest fault ID that it knows, and its nodes that this fault could choose.
    Candidates(Value),
    /// Whether a fault can work on its own among these nodes.
    CheckFault(Value, Vec<Arc<str>>),
    StartFault {
        id: u64,
        fault: Value,
        seed: u64,
        nodes: Vec<Arc<str>>,
    },
    /// The fault of this ID, or all.
    Faults(Option<u64>),
    Heal(Option<u64>),
}

impl Call {
    /// How long its answer may take.
    pub fn limit(&self) -> Duration {
        match self {
            Self::ChangePool(..) => POOL_TIME,
            Self::Overview => OVERVIEW_TIME,
            _ => PROMPT,
        }
    }

    pub async fn answer(&self, fleet: &Running) -> Result<Value, Refusal> {
        Ok(match self {
            Self::Ping => Value::Null,
            Self::Nodes(uri) => {
                let page = nodes::page(fleet, &uri.parse::<http::Uri>().map_err(unavailable)?);
                json!(page.map_err(|problem| unavailable(problem.detail()))?)
            }
            Self::Node(name) => json!(fleet.node_with_allocations(name).await?),
            Self::Overview => {
                let nodes = overview::own_nodes(fleet).await;
                json!([nodes, fleet.faults()])
            }
            Self::CheckPool(name, change) => json!(change.check(fleet, name)?),
            Self::ChangePool(name, change) => change.make(fleet, name).await?.into(),
            Self::Candidates(fault) => {
                let nodes = fleet.candidates(&read_fault(fault)?).await?;
                json!([fleet.last_fault_id(), nodes])
            }
            Self::CheckFault(fault, nodes) => {
                fleet.check_fault(&read_fault(fault)?, nodes).await?.into()
            }
            Self::StartFault {
                id,
                fault,
                seed,
                nodes,
            } => json!([fleet.start_fault(*id, read_fault(fault)?, *seed, nodes)?]),
            Self::Faults(None) => json!(fleet.faults()),
            Self::Faults(Some(id)) => json!(fleet.fault(*id).ok().as_slice()),
            Self::Heal(None) => {
                fleet.heal_all();
                Value::Null
            }
            Self::Heal(Some(id)) => fleet.heal(*id).await.is_ok().into(),
        })
    }
}

pub fn read_fault(fault: &Value) -> Result<Fault, Refusal> {
    Fault::of_request(&fault.into()).map_err(unavailable)
}

/// The route on which shards call each other. It takes this process's key in place of the token.
pub async fn serve_peer(
    Fleet(fleet): Fleet,
    request: Request,
) -> Result<Json<Result<Value, Refusal>>, Problem> {
    let key = request.headers().get(header::AUTHORIZATION);
    let key = key.and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    let known = fleet.peers().zip(key);
    if !known.is_some_and(|(peers, key)| peers.admits(key)) {
        let detail = "the call is not one of another shard to this process";
        return Err(Problem::new(StatusCode::UNAUTHORIZED, detail));
    }
    let body = read_body(request.into_body(), PEER_BODY_BYTES).await?;
    let call: Call = serde_json::from_slice(&body).map_err(|error| {
        let detail = format!("all shards must be one release of fauxlet: {error}");
        Problem::bad("", detail)
    })?;
    Ok(Json(call.answer(&fleet).await))
}
