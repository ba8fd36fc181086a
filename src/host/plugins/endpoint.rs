//! The kubelet's connection to one socket of a plugin.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use fauxlet_formats::{PluginKind, Rpc};
use fauxlet_proto::paths;
use fauxlet_proto::transport::{self, Connection};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, Streaming};

use super::call_log::{Loggable, OpenCall};
use super::context::{BackOff, Context};
use super::faults::{Overlay, Verdict};
use super::managed::Run;
use super::name::Name;
use super::status;
use super::supervisor;

/// How long a kubelet waits for a socket to answer.
pub const DIAL_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Endpoint {
    pub name: Name,
    pub socket: PathBuf,
    /// The version of the API that is spoken to it.
    pub api: &'static str,
    /// The same for a DRA driver's health, if it is to be asked for that.
    pub health_api: Option<&'static str>,
    /// The run of the pool's plugin that serves it.
    pub owner: Option<Run>,
    /// Cancelled when the kubelet lets go of it.
    pub closed: CancellationToken,
    /// Or why there is none.
    connection: Mutex<Result<Connection, Status>>,
    /// Whether the model has all that it needs to use the plugin.
    up: AtomicBool,
    /// The revision of the faults whose effect its stream has passed on, while it has one.
    passed_on: Mutex<Option<u64>>,
    _place: OwnedSemaphorePermit,
}

impl Endpoint {
    pub fn new(
        place: OwnedSemaphorePermit,
        closed: CancellationToken,
        name: Name,
        socket: PathBuf,
        api: &'static str,
    ) -> Self {
        Self {
            name,
            socket,
            api,
            health_api: None,
            owner: None,
            closed,
            connection: Mutex::new(Err(status::connection_lost())),
            up: AtomicBool::new(false),
            passed_on: Mutex::default(),
            _place: place,
        }
    }

    /// Finds out which of the pool's plugins listens on `socket`.
    pub async fn find_owner(&mut self, context: &Context, socket: &Path) {
        self.owner = supervisor::owner(context, &self.name, socket).await;
    }

    pub fn connection(&self) -> Result<Connection, Status> {
        self.connection.lock().clone()
    }

    pub fn set_connection(&self, connection: Result<Connection, Status>) {
        *self.connection.lock() = connection;
    }

    pub fn is_connected(&self) -> bool {
        self.connection.lock().is_ok()
    }

    /// Whether the plugin is gone, though the model may not have been told yet.
    pub fn is_lost(&self) -> bool {
        let connection = self.connection.lock();
        let keeps_one = self.name.kind != Some(PluginKind::CsiDriver);
        keeps_one && connection.as_ref().map_or(true, Connection::is_closed)
            || self.owner.as_ref().is_some_and(Run::has_ended)
    }

    pub fn is_up(&self) -> bool {
        self.up.load(Ordering::Acquire) && !self.is_lost()
    }

    pub fn set_up(&self, context: &Context) {
        if !self.up.swap(true, Ordering::AcqRel) {
            context.changed.notify_one();
        }
    }

    pub fn is_crashed(&self, context: &Context) -> bool {
        context.faults.crashes(std::slice::from_ref(&self.name))
    }

    /// Whether all that the present faults do to it has been sent to the model.
    pub fn shows_faults(&self, context: &Context) -> bool {
        let passed_on = *self.passed_on.lock();
        passed_on.is_none_or(|revision| revision == context.faults.revision())
            && !(self.is_crashed(context) && self.is_connected())
    }

    pub fn close(&self) {
        self.closed.cancel();
        self.set_connection(Err(status::canceled()));
    }

    /// Waits until the present connection is of no more use, and gives the error for what was
    /// under way on it.
    pub async fn lost(&self, context: &Context) -> Status {
        let dropped = match self.connection() {
            Ok(connection) => connection.closed(),
            Err(error) => return error,
        };
        tokio::select! {
            biased;
            () = self.closed.cancelled() => status::canceled(),
            () = dropped => status::connection_lost(),
            () = context.faults.until(|_| self.is_crashed(context)) => status::connection_lost(),
        }
    }

    /// Makes a unary call.
    pub async fn call<Q: Loggable, R: Loggable, F>(
        &self,
        context: &Context,
        rpc: Rpc,
        message: Q,
        deadline: Option<Duration>,
        send: impl FnOnce(Connection, Request<Q>) -> F,
    ) -> Result<R, String>
    where
        F: Future<Output = Result<Response<R>, Status>>,
    {
        let send = |request| async { send(self.connection()?, request).await };
        let lost = self.lost(context);
        let result = context.invoke((&self.name, rpc), message, deadline, lost, send);
        result.await.map_err(|error| status::text(&error))
    }
}

/// The socket that a plugin means by an absolute path. `/var/lib/kubelet` is the node's folder.
pub fn locate(context: &Context, endpoint: &str) -> PathBuf {
    let path = Path::new(endpoint);
    match path.strip_prefix(paths::DEFAULT_ROOT) {
        Ok(below) if !path.starts_with(&context.setup.root) => context.path(below),
        _ => path.to_owned(),
    }
}

/// Dials until the socket answers or time is up, as grpc-go does when told to block.
pub async fn dial(context: &Context, socket: &Path) -> Result<Connection, String> {
    let attempts = async {
        let mut pause = BackOff::new(Duration::from_millis(5), 2.0, Duration::from_secs(1));
        loop {
            match context.sockets.dial(socket).await {
                Ok(connection) => return Ok(connection),
                Err(transport::Error::Io { source, .. })
                    if source.kind() != io::ErrorKind::InvalidInput =>
                {
                    sleep(pause.step()).await;
                }
                Err(hopeless) => return Err(hopeless.to_string()),
            }
        }
    };
    let late = |_| Err("context deadline exceeded".to_owned());
    timeout(DIAL_TIMEOUT, attempts).await.unwrap_or_else(late)
}

pub async fn dial_once(context: &Context, socket: &Path) -> Result<Connection, Status> {
    reword(
        socket,
        timeout(DIAL_TIMEOUT, context.sockets.dial(socket))
            .await
            .ok(),
    )
}

/// Gives the error that calls get after a dial has failed, or has had no outcome in time.
pub fn reword(
    socket: &Path,
    outcome: Option<Result<Connection, transport::Error>>,
) -> Result<Connection, Status> {
    let cause = match outcome {
        Some(Ok(connection)) => return Ok(connection),
        Some(Err(transport::Error::Io { source, .. })) => match source.kind() {
            io::ErrorKind::NotFound => "no such file or directory".to_owned(),
            io::ErrorKind::ConnectionRefused => "connection refused".to_owned(),
            _ => source.to_string(),
        },
        Some(Err(other)) => other.to_string(),
        None => "i/o timeout".to_owned(),
    };
    Err(status::unreachable(socket, &cause))
}

/// A stream from a plugin, as the faults let it through.
pub struct Subscription<'a> {
    context: &'a Context,
    endpoint: &'a Endpoint,
    rpc: Rpc,
    entry: OpenCall,
    /// The faults that have counted this call.
    met: BTreeSet<u64>,
    changes: watch::Receiver<u64>,
    /// The revision of the faults that it has met.
    revision: u64,
    /// What the latest [`Update`] is to be read with.
    pub overlay: Overlay,
    /// Whether a fault ended it.
    pub was_failed: bool,
}

pub enum Update<M> {
    Message(M),
    OverlayChanged,
}

impl<'a> Subscription<'a> {
    /// Logs the start of the call.
    pub fn new(
        context: &'a Context,
        endpoint: &'a Endpoint,
        rpc: Rpc,
        request: &impl Loggable,
    ) -> Self {
        let name = &endpoint.name;
        Self {
            entry: context.log.open(rpc.name(), Some(name.text()), request),
            met: BTreeSet::new(),
            changes: context.faults.subscribe(),
            revision: 0,
            overlay: context.faults.overlay(name),
            was_failed: false,
            context,
            endpoint,
            rpc,
        }
    }

    /// Makes the call.
    pub async fn open<M>(
        &mut self,
        call: impl Future<Output = Result<Response<Streaming<M>>, Status>>,
    ) -> Result<Streaming<M>, Status> {
        self.meet_faults().await?;
        // A Go server answers only with its first message, which may never come.
        let mut call = Box::pin(call);
        loop {
            tokio::select! {
                response = &mut call => return Ok(response?.into_inner()),
                _ = self.changes.changed() => self.meet_faults().await?,
            };
        }
    }

    /// Waits for something to pass on, once the last has been. `None` is the stream's end.
    pub async fn next<M: Loggable>(
        &mut self,
        stream: &mut Streaming<M>,
    ) -> Result<Option<Update<M>>, Status> {
        loop {
            self.show(Some(self.revision));
            tokio::select! {
                biased;
                _ = self.changes.changed() => {
                    if self.meet_faults().await? {
                        return Ok(Some(Update::OverlayChanged));
                    }
                }
                message = stream.message() => {
                    let message = message.map_err(status::reword)?;
                    return Ok(message.inspect(|m| self.entry.received(m)).map(Update::Message));
                }
            }
        }
    }

    /// Says whether the overlay has changed.
    async fn meet_faults(&mut self) -> Result<bool, Status> {
        let (faults, name) = (&self.context.faults, &self.endpoint.name);
        self.revision = faults.revision();
        let verdict = faults.judge(name, self.rpc, &mut self.met);
        if verdict.holds() {
            Box::pin(self.stay_held(&verdict)).await;
        }
        if let Some(error) = verdict.error {
            self.was_failed = true;
            return Err(error);
        }
        let before = std::mem::replace(&mut self.overlay, faults.overlay(name));
        Ok(before != self.overlay)
    }

    /// A stream that is held has nothing to pass on, whatever other faults come and go.
    async fn stay_held(&self, verdict: &Verdict) {
        let faults = &self.context.faults;
        let (mut hold, mut changes) = (pin!(faults.hold(verdict)), faults.subscribe());
        changes.mark_changed();
        loop {
            tokio::select! {
                biased;
                () = &mut hold => return,
                _ = changes.changed() => self.show(Some(*changes.borrow())),
            }
        }
    }

    fn show(&self, revision: Option<u64>) {
        if std::mem::replace(&mut *self.endpoint.passed_on.lock(), revision) != revision {
            self.context.changed.notify_one();
        }
    }

    pub fn end(&self, result: &Result<(), Status>) {
        self.entry.end(result.as_ref().err());
    }
}

impl Drop for Subscription<'_> {
    fn drop(&mut self) {
        self.show(None);
    }
}
