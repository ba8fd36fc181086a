//! Answers one request. See `server/server.go`.

use axum::response::{IntoResponse, Response};
use fauxlet_model::{LogName, WhichRun};
use http::request::Parts;
use http::{Method, StatusCode};

use super::error::HttpError;
use super::nodes::Node;
use super::{Server, logs, metrics};
use crate::cluster::{NodeAccess, User};
use crate::host::Silence;

impl Server {
    /// An error closes the connection with no answer.
    pub(super) async fn respond(
        &self,
        request: Parts,
        user: Option<User>,
        node: Option<Node>,
    ) -> Result<Response, Silence> {
        match self.route(&request, user, node).await {
            Ok(response) => Ok(response),
            Err(HttpError::Refused(status, message)) => Ok((status, message).into_response()),
            Err(HttpError::Silent(silence)) => Err(silence),
        }
    }

    async fn route(
        &self,
        request: &Parts,
        user: Option<User>,
        node: Option<Node>,
    ) -> Result<Response, HttpError> {
        let user = match user {
            Some(user) => user,
            None => (self.access.bearer(&request.headers).await?)
                .ok_or_else(|| HttpError::refused(StatusCode::UNAUTHORIZED, "Unauthorized"))?,
        };
        let path: Vec<_> = request.uri.path().split('/').skip(1).collect();
        let (node, path) = match &path[..] {
            // The API server has authorized its caller for the node that it dialled, and no other.
            ["nodes", name, rest @ ..] if node.is_none() => (self.nodes.named(name), rest),
            rest @ [
                "containerLogs" | "exec" | "attach" | "portForward",
                space,
                pod,
                ..,
            ] => (node.or_else(|| self.nodes.of_pod(space, pod)), rest),
            rest => (node, rest),
        };
        if let Some(node) = &node {
            node.handle.presence().await?;
        }
        self.authorize(user, &request.method, path, node.as_ref())
            .await?;
        let unknown = |message: String| HttpError::refused(StatusCode::NOT_FOUND, message);
        match (path, node) {
            ([verb @ ("exec" | "attach" | "portForward"), ..], _) => {
                let verb = verb.replace("portForward", "port-forward");
                let message = format!(
                    "{verb} does not work on a fauxlet node, where no container runs; \
                     `kubectl logs` shows what a container was given"
                );
                Err(HttpError::refused(StatusCode::BAD_REQUEST, message))
            }
            _ if request.method != Method::GET => Err(HttpError::refused(
                StatusCode::METHOD_NOT_ALLOWED,
                "only GET is served",
            )),
            (["containerLogs", namespace, pod, container], Some(node)) => {
                let name = LogName {
                    namespace: (*namespace).to_owned(),
                    pod: (*pod).to_owned(),
                    container: (*container).to_owned(),
                    run: WhichRun::Latest,
                };
                logs::respond(&node.handle, name, &request.uri, &self.followers).await
            }
            (["containerLogs", _, pod, _], None) => {
                Err(unknown(format!("pod {pod:?} does not exist")))
            }
            (["metrics", "resource"], Some(node)) => {
                Ok(metrics::respond(&node.handle.usage().await?))
            }
            (["healthz"], Some(_)) => Ok("ok".into_response()),
            (["metrics", "resource"] | ["healthz"], None) => Err(unknown(
                "put /nodes/NAME before the path, with the name of one of this fauxlet's nodes"
                    .to_owned(),
            )),
            _ => Err(unknown(
                "a fauxlet node serves only /containerLogs, /metrics/resource and /healthz"
                    .to_owned(),
            )),
        }
    }

    async fn authorize(
        &self,
        user: User,
        method: &Method,
        path: &[&str],
        node: Option<&Node>,
    ) -> Result<(), HttpError> {
        let subresources: &[_] = match path.first() {
            Some(&"metrics") => &["metrics"],
            Some(&"healthz") => &["healthz", "proxy"],
            _ => &["proxy"],
        };
        let mut access = NodeAccess {
            user,
            verb: if method == Method::GET {
                "get"
            } else {
                "create"
            },
            subresource: "",
            node: node.map(|node| node.name.clone()).unwrap_or_default(),
        };
        for subresource in subresources {
            access.subresource = subresource;
            if self.access.allows(&access).await? {
                return Ok(());
            }
        }
        let message = format!(
            "Forbidden (user={}, verb={}, resource=nodes, subresource(s)=[{}])",
            access.user.username,
            access.verb,
            subresources.join(" "),
        );
        Err(HttpError::refused(StatusCode::FORBIDDEN, message))
    }
}
