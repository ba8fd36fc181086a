//! One connection to a gRPC server.

use std::any::Any;
use std::error::Error as _;
use std::io;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures::future::BoxFuture;
use futures::{StreamExt, stream};
use http::uri::{Authority, Scheme};
use http::{Request, Response, Uri};
use http_body_util::{BodyExt, BodyStream, StreamBody};
use hyper::client::conn::http2::{self, SendRequest};
use hyper::rt::Executor as _;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::oneshot;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::body::Body;

use super::memory::ClientEnd;
use super::tasks::Executor;

/// What a generated client is built on, as in `DevicePluginClient::new(connection.clone())`.
///
/// It never reconnects: once lost, every call fails with `Unavailable`. It is cut when its last
/// clone, call and response stream have been dropped.
#[derive(Clone, Debug)]
pub struct Connection {
    way: Way,
    lost: CancellationToken,
    /// Cuts it when dropped.
    keeper: Arc<dyn Any + Send + Sync>,
}

#[derive(Clone, Debug)]
enum Way {
    Http2(SendRequest<Body>),
    Direct(ClientEnd),
}

impl Connection {
    pub(super) fn direct(end: ClientEnd) -> Self {
        let lost = end.gone.child_token();
        Self {
            way: Way::Direct(end),
            keeper: Arc::new(lost.clone().drop_guard()),
            lost,
        }
    }

    pub(super) async fn open<S>(stream: S) -> io::Result<Self>
    where
        S: AsyncRead + AsyncWrite + Send + Unpin + 'static,
    {
        let (greet, greeted) = oneshot::channel();
        let mut greet = Some(greet);
        let stream = InspectReader::new(stream, move |bytes: &[u8]| {
            if let Some(greet) = greet.take_if(|_| !bytes.is_empty()) {
                let _ = greet.send(());
            }
        });

        let (executor, tasks) = Executor::new();
        let handshake = http2::handshake(executor.clone(), TokioIo::new(stream)).await;
        let (requests, connection) = handshake.map_err(io::Error::other)?;
        let lost = CancellationToken::new();
        let report_loss = lost.clone().drop_guard();
        executor.execute(async move {
            if let Err(error) = connection.await {
                tracing::debug!(?error, "the connection to a gRPC server failed");
            }
            drop(report_loss);
        });
        let task = AbortOnDropHandle::new(tokio::spawn(async move { match tasks.await {} }));

        greeted.await.map_err(|_| io::ErrorKind::ConnectionReset)?;
        Ok(Self {
            way: Way::Http2(requests),
            lost,
            keeper: Arc::new(task),
        })
    }

    /// Waits until the connection is lost. The future does not keep it open.
    pub fn closed(&self) -> impl Future<Output = ()> + Send + use<> {
        self.lost.clone().cancelled_owned()
    }

    /// Whether the connection is known to be lost.
    pub fn is_closed(&self) -> bool {
        self.lost.is_cancelled()
    }
}

impl tower::Service<Request<Body>> for Connection {
    type Response = Response<Body>;
    type Error = Status;
    type Future = BoxFuture<'static, Result<Response<Body>, Status>>;

    /// Always ready: tonic would turn an error from here into `Unknown`.
    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let keeper = self.keeper.clone();
        let response: Self::Future = match &mut self.way {
            Way::Http2(requests) => {
                let mut uri = request.uri().clone().into_parts();
                uri.scheme = Some(Scheme::HTTP);
                uri.authority = Some(Authority::from_static("localhost"));
                if let Ok(uri) = Uri::from_parts(uri) {
                    *request.uri_mut() = uri;
                }
                let response = requests.send_request(request);
                Box::pin(async move {
                    let response = response.await.map_err(status)?;
                    Ok(response.map(|body| Body::new(body.map_err(status))))
                })
            }
            Way::Direct(end) => {
                let (response, lost) = (end.call(request), self.lost.clone());
                Box::pin(async move {
                    let response = tokio::select! {
                        biased;
                        Ok(response) = response => response,
                        () = lost.cancelled() => return Err(cut()),
                    };
                    Ok(response.map(|body| until_lost(body, lost)))
                })
            }
        };
        Box::pin(async move {
            Ok(response.await?.map(|body| {
                Body::new(body.map_err(move |error| {
                    let _keeps_the_connection_open = &keeper;
                    error
                }))
            }))
        })
    }
}

/// What was ready to be read before the loss is still read.
fn until_lost(body: Body, lost: CancellationToken) -> Body {
    let (mut frames, mut lost) = (BodyStream::new(body), Box::pin(lost.cancelled_owned()));
    Body::new(StreamBody::new(stream::poll_fn(move |cx| {
        match frames.poll_next_unpin(cx) {
            Poll::Pending => lost.as_mut().poll(cx).map(|()| Some(Err(cut()))),
            frame => frame,
        }
    })))
}

/// Words a lost connection as grpc-go does, since the kubelet shows that text to users.
fn cut() -> Status {
    Status::unavailable("error reading from server: EOF")
}

fn status(error: hyper::Error) -> Status {
    let cause = error.source().and_then(|e| e.downcast_ref::<h2::Error>());
    match cause {
        Some(cause) if cause.is_reset() => Status::from_error(error.into()),
        Some(cause) if !cause.is_io() => Status::unavailable(cause.to_string()),
        _ => cut(),
    }
}
