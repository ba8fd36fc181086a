//! The plugin watcher, which registers the sockets in `plugins_registry` (`pluginmanager`).

use std::collections::BTreeMap;
use std::future::pending;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Quirk, Rpc};
use fauxlet_proto::paths;
use fauxlet_proto::registration::registration_client::RegistrationClient;
use fauxlet_proto::registration::{InfoRequest, PluginInfo, RegistrationStatus};
use fauxlet_proto::transport::{Change, Connection, Watch};
use tokio::sync::oneshot;

use super::context::{BackOff, send_within};
use super::endpoint::{dial, locate};
use super::name::Name;
use super::session::Session;
use super::{Error, handlers, status};

const GET_INFO_TIMEOUT: Duration = Duration::from_secs(1);
const NOTIFY_TIMEOUT: Duration = Duration::from_secs(5);

/// Further sockets are ignored.
const MAX_SOCKETS: usize = 256;

/// Starts watching.
pub fn start(session: &Arc<Session>) -> Result<(), Error> {
    let watch = session.context.sockets.watch(paths::PLUGINS_REGISTRY)?;
    session.spawn(run(Arc::clone(session), watch));
    Ok(())
}

async fn run(session: Arc<Session>, mut watch: Watch) {
    // For each socket, how to stop its task and how to learn that it has cleaned up.
    let mut tasks = BTreeMap::new();
    loop {
        match watch.next().await {
            Change::Appeared(socket) if is_hidden(&socket) => {}
            Change::Appeared(socket) if tasks.len() >= MAX_SOCKETS => {
                tracing::warn!("too many plugin sockets: ignoring {socket:?}");
            }
            Change::Appeared(socket) => {
                let (present, gone) = oneshot::channel::<()>();
                let (running, done) = oneshot::channel::<()>();
                tasks.insert(socket.clone(), (present, done));
                let registration = Registration {
                    session: Arc::clone(&session),
                    socket,
                    registered: None,
                };
                session.spawn(async move {
                    registration.keep_until(gone).await;
                    drop(running);
                });
            }
            Change::Gone(socket) => {
                if let Some((present, done)) = tasks.remove(&socket) {
                    drop(present);
                    let _ = done.await;
                }
            }
        }
    }
}

fn is_hidden(socket: &Path) -> bool {
    let name = socket.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

/// The dealings with one socket.
struct Registration {
    session: Arc<Session>,
    socket: PathBuf,
    /// The plugin that it has named and the kubelet has taken, with its endpoint.
    registered: Option<(Name, PathBuf)>,
}

struct RegistrationError {
    message: String,
    retry: bool,
}

impl From<String> for RegistrationError {
    fn from(message: String) -> Self {
        Self {
            message,
            retry: true,
        }
    }
}

impl Registration {
    async fn keep_until(mut self, gone: oneshot::Receiver<()>) {
        let register = async {
            Box::pin(self.keep_trying()).await;
            pending().await
        };
        tokio::select! {
            biased;
            _ = gone => {}
            () = register => {}
        }
        Box::pin(self.deregister()).await;
    }

    async fn keep_trying(&mut self) {
        let context = Arc::clone(&self.session.context);
        let mut back_off = retry_waits();
        let mut noted = String::new();
        while let Err(RegistrationError { message, retry }) = self.attempt().await {
            if message != noted {
                context.note("plugin-refused", format!("{:?}: {message}", self.socket));
                noted = message;
            }
            if !retry {
                return;
            }
            self.deregister().await;
            back_off.wait(&context).await;
        }
    }

    async fn deregister(&mut self) {
        if let Some((name, endpoint)) = &self.registered {
            handlers::deregister(&self.session, name, endpoint).await;
        }
        self.registered = None;
    }

    /// The steps of `GenerateRegisterPluginFunc`.
    async fn attempt(&mut self) -> Result<(), RegistrationError> {
        let context = Arc::clone(&self.session.context);
        let socket = self.socket.display().to_string();
        let connection = dial(&context, &self.socket).await.map_err(|error| {
            format!("RegisterPlugin error -- dial failed at socket {socket}, err: {error}")
        })?;
        let (name, info) = self.get_info(&connection).await.map_err(|error| {
            let error = status::text(&error);
            format!("RegisterPlugin error -- failed to get plugin info using RPC GetInfo at socket {socket}, err: {error}")
        })?;
        let names = std::slice::from_ref(&name);
        context.faults.until(|faults| !faults.crashes(names)).await;

        let kubelet_retries = context.has(Quirk::RetryFailedRegistration);
        // A built-in driver starts over by itself, as one with node-driver-registrar does.
        let retry = kubelet_retries || self.is_built_in();
        let outcome = self.register(&name, &info, retry).await;
        let outcome = outcome.map_err(|failure| RegistrationError {
            message: format!("RegisterPlugin error -- {}", status::clip(&failure.message)),
            ..failure
        });
        let mut notified = (self.notify(&connection, &name, outcome.as_ref().err())).await;
        outcome?;
        // An older kubelet never repeats the call, but a plugin that waits for it must recover.
        while notified.is_err() && !kubelet_retries && context.faults.disturbs(&name) {
            context.outwait_faults(&name).await;
            notified = self.notify(&connection, &name, None).await;
        }
        notified.map_err(|error| {
            let error = status::text(&error);
            let message = format!("RegisterPlugin error -- failed to send registration status at socket {socket}, err: {error}");
            RegistrationError { message, retry }
        })
    }

    fn is_built_in(&self) -> bool {
        let context = &self.session.context;
        (context.managed.iter()).any(|it| it.listens_on(context, &self.socket, None))
    }

    /// Faults choose by a name that only the answer gives, so here they act after the call.
    async fn get_info(&self, connection: &Connection) -> Result<(Name, PluginInfo), tonic::Status> {
        let context = &self.session.context;
        let entry = context.log.open(Rpc::GetInfo.name(), None, &InfoRequest {});
        let mut client = RegistrationClient::new(connection.clone());
        let deadline = Some(GET_INFO_TIMEOUT);
        // Without a fault, a built-in driver is late only if the kubelet, in the same process, is too.
        let real = deadline.filter(|_| !self.is_built_in());
        let call = async {
            let info = send_within(real, InfoRequest {}, |r| client.get_info(r)).await?;
            let name = Name::new(handlers::kind_of(&info), status::clip(&info.name));
            entry.set_plugin(name.text());
            context.intercept(&name, Rpc::GetInfo, deadline).await?;
            Ok((name, info))
        };
        let result = call.await;
        entry.finish(result.as_ref().map(|(_, info)| info));
        result
    }

    async fn register(
        &mut self,
        name: &Name,
        info: &PluginInfo,
        retry: bool,
    ) -> Result<(), RegistrationError> {
        let Some(kind) = name.kind else {
            let (kind, socket) = (&info.r#type, self.socket.display());
            return Err(format!(
                "no handler registered for plugin type: {kind} at socket {socket}"
            )
            .into());
        };
        let endpoint = match info.endpoint.as_str() {
            "" => self.socket.clone(),
            endpoint => locate(&self.session.context, status::clip(endpoint)),
        };
        let api = handlers::validate(
            kind,
            &self.session,
            name,
            &endpoint,
            &info.supported_versions,
        )
        .map_err(|error| format!("plugin validation failed with err: {error}"))?;
        let sockets = (self.socket.as_path(), endpoint.clone());
        let registered = handlers::register(
            kind,
            &self.session,
            name.clone(),
            sockets,
            (api, &info.supported_versions),
        )
        .await;
        registered.map_err(|error| {
            let message = format!("plugin registration failed with err: {error}");
            RegistrationError { message, retry }
        })?;
        self.registered = Some((name.clone(), endpoint));
        Ok(())
    }

    async fn notify(
        &self,
        connection: &Connection,
        name: &Name,
        failure: Option<&RegistrationError>,
    ) -> Result<(), tonic::Status> {
        let message = RegistrationStatus {
            plugin_registered: failure.is_none(),
            error: failure.map(|f| f.message.clone()).unwrap_or_default(),
        };
        let mut client = RegistrationClient::new(connection.clone());
        let call = self.session.context.invoke(
            (name, Rpc::NotifyRegistrationStatus),
            message,
            Some(NOTIFY_TIMEOUT),
            pending(),
            |request| client.notify_registration_status(request),
        );
        call.await.map(drop)
    }
}

fn retry_waits() -> BackOff {
    BackOff::new(Duration::from_millis(500), 2.0, Duration::from_secs(122))
}
