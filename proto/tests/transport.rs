//! Both kinds of socket behave alike.

use std::path::Path;

use fauxlet_proto::dra::health::dra_resource_health_client::DraResourceHealthClient;
use fauxlet_proto::dra::health::dra_resource_health_server::{
    DraResourceHealth, DraResourceHealthServer,
};
use fauxlet_proto::dra::health::{
    DeviceHealth, NodeWatchResourcesRequest, NodeWatchResourcesResponse,
};
use fauxlet_proto::transport::{Change, Connection, Error, Routes, Sockets};
use futures::stream::{self, BoxStream, StreamExt};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Request, Response, Status, Streaming};

/// Larger than any buffer or window on the way.
const MESSAGE_BYTES: usize = 3 << 20;

/// Sends one large report, and keeps the stream open.
struct Reporter {
    /// Told whenever a stream is dropped.
    ended: mpsc::UnboundedSender<()>,
}

struct SendOnDrop(mpsc::UnboundedSender<()>);

impl Drop for SendOnDrop {
    fn drop(&mut self) {
        let _ = self.0.send(());
    }
}

#[tonic::async_trait]
impl DraResourceHealth for Reporter {
    type NodeWatchResourcesStream = BoxStream<'static, Result<NodeWatchResourcesResponse, Status>>;

    async fn node_watch_resources(
        &self,
        _: Request<NodeWatchResourcesRequest>,
    ) -> Result<Response<Self::NodeWatchResourcesStream>, Status> {
        let devices = vec![DeviceHealth {
            message: "x".repeat(MESSAGE_BYTES),
            ..DeviceHealth::default()
        }];
        let guard = SendOnDrop(self.ended.clone());
        let silence = stream::once(async move {
            let _guard = guard;
            std::future::pending().await
        });
        let report = stream::iter([Ok(NodeWatchResourcesResponse { devices })]);
        Ok(Response::new(report.chain(silence).boxed()))
    }
}

struct Server {
    task: AbortOnDropHandle<std::convert::Infallible>,
    ended: mpsc::UnboundedReceiver<()>,
}

fn serve(sockets: &Sockets, path: impl AsRef<Path>) -> Server {
    let (sender, ended) = mpsc::unbounded_channel();
    let routes = Routes::new(DraResourceHealthServer::new(Reporter { ended: sender }));
    let task = tokio::spawn(sockets.listen(path).unwrap().serve(routes));
    let task = AbortOnDropHandle::new(task);
    Server { task, ended }
}

async fn call(connection: Connection) -> Result<Streaming<NodeWatchResourcesResponse>, Status> {
    let mut client = DraResourceHealthClient::new(connection);
    let response = client.node_watch_resources(NodeWatchResourcesRequest {});
    let mut reports = response.await?.into_inner();
    drop(client);
    let report = reports.message().await?.unwrap();
    assert_eq!(report.devices[0].message.len(), MESSAGE_BYTES);
    Ok(reports)
}

/// Makes each named function a test on Unix sockets and another in memory.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn unix() {
                let root = tempfile::tempdir().unwrap();
                super::$name(super::Sockets::unix(root.path())).await;
            }

            #[tokio::test]
            async fn memory() {
                super::$name(super::Sockets::memory("/nowhere")).await;
            }
        }
    )*};
}

on_both!(
    a_dropped_server_cuts_its_connections,
    a_dropped_client_ends_its_streams,
    a_removed_socket_keeps_its_connections,
    a_watch_reports_each_change,
    a_path_cannot_leave_the_root,
    a_replaced_socket_has_a_new_id,
);

async fn a_dropped_server_cuts_its_connections(sockets: Sockets) {
    let server = serve(&sockets, "a/s.sock");
    let idle = sockets.dial("a/s.sock").await.unwrap();
    let busy = sockets.dial("a/s.sock").await.unwrap();
    let mut reports = call(busy.clone()).await.unwrap();
    assert!(!idle.is_closed());

    drop(server.task);
    let status = reports.message().await.unwrap_err();
    assert_eq!(status.code(), Code::Unavailable);
    assert_eq!(status.message(), "error reading from server: EOF");
    busy.closed().await;
    idle.closed().await;

    assert!(sockets.find("a/s.sock").is_some());
    let refusal = sockets.dial("a/s.sock").await.unwrap_err().to_string();
    assert!(refusal.contains("refused"), "{refusal}");

    let _server = serve(&sockets, "a/s.sock");
    assert_eq!(call(idle).await.unwrap_err().code(), Code::Unavailable);
    call(sockets.dial("a/s.sock").await.unwrap()).await.unwrap();
}

async fn a_dropped_client_ends_its_streams(sockets: Sockets) {
    let mut server = serve(&sockets, "s.sock");
    let connection = sockets.dial("s.sock").await.unwrap();
    let closed = connection.closed();
    let reports = call(connection).await.unwrap();
    assert!(server.ended.is_empty());
    drop(reports);
    closed.await;
    assert_eq!(server.ended.recv().await, Some(()));
}

async fn a_removed_socket_keeps_its_connections(sockets: Sockets) {
    let _server = serve(&sockets, "s.sock");
    let connection = sockets.dial(sockets.root().join("s.sock")).await.unwrap();
    sockets.remove("s.sock").unwrap();
    sockets.remove("s.sock").unwrap();
    assert!(sockets.dial("s.sock").await.is_err());
    call(connection).await.unwrap();
}

async fn a_watch_reports_each_change(sockets: Sockets) {
    let (old, deep) = (sockets.root().join("a/old"), sockets.root().join("a/b/new"));
    sockets.listen(&old).unwrap();
    let mut watch = sockets.watch("a").unwrap();
    drop(sockets.watch("a").unwrap());
    assert_eq!(watch.next().await, Change::Appeared(old.clone()));

    sockets.listen("ab/unrelated").unwrap();
    sockets.listen(&deep).unwrap();
    assert_eq!(watch.next().await, Change::Appeared(deep.clone()));
    assert_eq!(sockets.list("a").unwrap(), [deep.clone(), old.clone()]);

    let second = sockets.listen(&old).unwrap();
    assert_eq!(sockets.find(&old), Some(second.id()));
    assert_eq!(watch.next().await, Change::Gone(old.clone()));
    assert_eq!(watch.next().await, Change::Appeared(old));

    sockets.remove(&deep).unwrap();
    assert_eq!(watch.next().await, Change::Gone(deep));
    assert!(sockets.list("missing").unwrap().is_empty());
}

async fn a_replaced_socket_has_a_new_id(sockets: Sockets) {
    let replace = || sockets.listen("s.sock").unwrap().id();
    for _ in 0..20 {
        assert_ne!(replace(), replace());
    }
}

async fn a_path_cannot_leave_the_root(sockets: Sockets) {
    let elsewhere = tempfile::tempdir().unwrap();
    let _server = serve(&Sockets::unix(elsewhere.path()), "s.sock");
    let name = elsewhere.path().file_name().unwrap();
    let relative = Path::new("a/../..").join(name).join("s.sock");
    for path in [elsewhere.path().join("s.sock"), relative] {
        let dialed = sockets.dial(&path).await;
        assert!(matches!(dialed, Err(Error::Outside { .. })), "{dialed:?}");
        assert!(matches!(sockets.remove(&path), Err(Error::Outside { .. })));
    }
}

#[tokio::test]
async fn a_link_counts_by_where_it_leads() {
    let top = tempfile::tempdir().unwrap();
    let (mine, other) = (top.path().join("mine"), top.path().join("other"));
    let sockets = Sockets::unix(&mine);
    let _mine = serve(&sockets, "s.sock");
    let _other = serve(&Sockets::unix(&other), "s.sock");
    std::os::unix::fs::symlink(&mine, top.path().join("alias")).unwrap();
    std::os::unix::fs::symlink(&other, mine.join("out")).unwrap();

    sockets.dial(top.path().join("alias/s.sock")).await.unwrap();
    let dialed = sockets.dial("out/s.sock").await;
    assert!(matches!(dialed, Err(Error::Outside { .. })), "{dialed:?}");
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_deep_root_works_and_a_long_name_fails_clearly() {
    let top = tempfile::tempdir().unwrap();
    let sockets = Sockets::unix(top.path().join("d".repeat(200)));
    let _server = serve(&sockets, "s.sock");
    call(sockets.dial("s.sock").await.unwrap()).await.unwrap();

    let error = sockets.listen("n".repeat(108)).unwrap_err().to_string();
    assert!(error.ends_with("and a socket's can have 107"), "{error}");
}

#[tokio::test]
async fn a_file_that_is_no_socket_is_left_alone() {
    let root = tempfile::tempdir().unwrap();
    let sockets = Sockets::unix(root.path());
    std::fs::write(root.path().join("checkpoint"), "kept").unwrap();
    sockets.remove("checkpoint").unwrap();
    assert!(sockets.listen("checkpoint").is_err());
    assert!(sockets.list("").unwrap().is_empty());
    assert_eq!(
        std::fs::read(root.path().join("checkpoint")).unwrap(),
        b"kept"
    );
}

#[tokio::test]
async fn garbage_costs_only_its_own_connection() {
    let root = tempfile::tempdir().unwrap();
    let sockets = Sockets::unix(root.path());
    let _server = serve(&sockets, "s.sock");
    let raw = tokio::net::UnixStream::connect(root.path().join("s.sock"));
    let mut raw = raw.await.unwrap();
    raw.write_all(&[1; 100]).await.unwrap();
    // It returns once the server has hung up, whether with a reset or not.
    let _ = raw.read_to_end(&mut Vec::new()).await;
    call(sockets.dial("s.sock").await.unwrap()).await.unwrap();
}
