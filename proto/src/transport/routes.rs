//! The services of one socket. tonic's own router would take several KiB on each of them.

use std::convert::Infallible;
use std::task::{Context, Poll};

use futures::future::BoxFuture;
use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tonic::server::NamedService;
use tower::util::BoxCloneSyncService;
use tower::{Service, ServiceExt};

type Boxed = BoxCloneSyncService<Request<Body>, Response<Body>, Infallible>;

/// A generated server, as `DevicePluginServer`.
pub trait Server:
    Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
    + NamedService
    + Clone
    + Send
    + Sync
    + 'static
{
}

impl<S> Server for S where
    S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
        + NamedService
        + Clone
        + Send
        + Sync
        + 'static
{
}

/// Hands each call to the server of its service.
#[derive(Clone, Debug, Default)]
pub struct Routes(Vec<(&'static str, Boxed)>);

impl Routes {
    /// With one server.
    pub fn new(server: impl Server) -> Self {
        Self::default().add_service(server)
    }

    /// With one more.
    pub fn add_service<S: Server>(mut self, server: S) -> Self {
        self.0.push((S::NAME, Boxed::new(server)));
        self
    }
}

impl Service<Request<Body>> for Routes {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let service = request.uri().path().split('/').nth(1);
        match self.0.iter().find(|it| Some(it.0) == service) {
            Some((_, server)) => Box::pin(server.clone().oneshot(request)),
            None => Box::pin(async { Ok(Status::unimplemented("").into_http()) }),
        }
    }
}
