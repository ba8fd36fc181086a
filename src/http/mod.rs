//! The control API: nodes, pools, faults, the journal, metrics, its own description, and the
//! dashboard's files.

mod connections;
mod dashboard;
mod extract;
mod faults;
mod gpu_metrics;
mod guard;
mod journal;
mod limits;
mod local_user;
mod metrics;
mod nodes;
mod openapi;
mod overview;
mod pods;
mod pools;
mod problem;
mod schema;
mod shards;
mod status;

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::body::Body;
use axum::response::{IntoResponse, Response};
use fauxlet_formats::{nearest, quoted};
use futures::{Stream, StreamExt};
use http::{Method, StatusCode, Uri, header};
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use self::problem::Problem;
use crate::fleet::{PEER_PATH, Running};

pub use self::guard::Token;

/// The API of one fleet. It serves before the fleet has started, to say so.
#[derive(Clone)]
pub struct Api {
    fleet: Arc<OnceLock<Arc<Running>>>,
    followers: Arc<Semaphore>,
    sampler: Arc<overview::Sampler>,
    judge: Arc<crate::history::LiveJudge>,
    token: Option<Token>,
}

impl Api {
    /// Without a token, it must be served on loopback only.
    pub fn new(token: Option<Token>) -> Self {
        Self {
            fleet: Arc::default(),
            followers: Arc::new(Semaphore::new(limits::FOLLOWERS)),
            sampler: Arc::default(),
            judge: Arc::default(),
            token,
        }
    }

    /// Gives it the fleet, once.
    pub fn attach(&self, fleet: Arc<Running>) {
        self.fleet.get_or_init(|| fleet);
    }

    /// Serves until the future is dropped.
    pub async fn serve(self, listener: TcpListener) {
        let is_private = self.token.is_none();
        connections::serve(listener, self.router(), is_private).await
    }

    /// An endless answer of JSON lines, if there is room for one more.
    fn follow<T: Serialize>(
        &self,
        items: impl Stream<Item = T> + Send + 'static,
    ) -> Result<Response, Problem> {
        let place = self.followers.clone().try_acquire_owned().map_err(|_| {
            let detail = format!("the API already has {} followers", limits::FOLLOWERS);
            Problem::in_field(StatusCode::TOO_MANY_REQUESTS, "follow", detail)
        })?;
        let lines = items.map(move |item| {
            let _held_by_the_stream = &place;
            serde_json::to_string(&item).map(|line| line + "\n")
        });
        let headers = [(header::CONTENT_TYPE, "application/x-ndjson")];
        Ok((headers, Body::from_stream(lines)).into_response())
    }

    fn router(self) -> Router {
        let (router, description) = routes().split_for_parts();
        let paths: Arc<[String]> = description.paths.paths.keys().cloned().collect();
        let description = openapi::complete(description, self.token.is_some());
        router
            .route(PEER_PATH, axum::routing::post(shards::serve_peer))
            .merge(dashboard::routes())
            .fallback(|uri: Uri| async move { no_route(uri.path(), &paths) })
            .method_not_allowed_fallback(no_method)
            .layer(axum::Extension(description))
            .layer(axum::middleware::from_fn_with_state(
                self.token.clone(),
                guard::guard,
            ))
            .with_state(self)
    }
}

fn routes() -> OpenApiRouter<Api> {
    OpenApiRouter::new()
        .routes(routes!(status::healthz))
        .routes(routes!(status::readyz))
        .routes(routes!(status::get_fleet))
        .routes(routes!(overview::get_overview))
        .routes(routes!(nodes::list_nodes))
        .routes(routes!(nodes::get_node))
        .routes(routes!(pods::list_pods))
        .routes(routes!(pools::list_pools))
        .routes(routes!(
            pools::get_pool,
            pools::put_pool,
            pools::delete_pool
        ))
        .routes(routes!(
            faults::list_faults,
            faults::add_fault,
            faults::end_faults
        ))
        .routes(routes!(faults::get_fault, faults::end_fault))
        .routes(routes!(journal::read_journal))
        .routes(routes!(journal::list_findings))
        .routes(routes!(metrics::metrics))
        .routes(routes!(gpu_metrics::gpu_metrics))
        .routes(routes!(openapi::openapi))
}

fn no_route(path: &str, known: &[String]) -> Problem {
    let advice = match nearest(path, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean {near}?"),
        None => "/openapi.json lists them".to_owned(),
    };
    Problem::new(
        StatusCode::NOT_FOUND,
        format!("there is no route {}; {advice}", quoted(path)),
    )
}

async fn no_method(method: Method) -> Problem {
    let detail = format!(
        "this route does not take {}; the Allow header says what it takes",
        quoted(method.as_str())
    );
    Problem::new(StatusCode::METHOD_NOT_ALLOWED, detail)
}
