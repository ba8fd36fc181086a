//! Keeps a pool's plugins running, and knows them by their sockets.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_plugins::csi::CsiDriver;
use nix::unistd::{Pid, getpgid};
use tokio::net::UnixStream;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::context::{BackOff, Context};
use super::managed::{Demand, Managed, Program, Run};
use super::name::Name;
use super::{built_in, command};

/// The least real time between two runs of a command, as no container restarts faster.
/// generic-device-plugin names its socket after the second, and cannot bind a stale one.
const COMMAND_REST: Duration = Duration::from_secs(1);

/// A process that has run for this long starts with a fresh back-off.
const STABLE_AFTER: Duration = Duration::from_secs(60);

/// How long a node's start waits for a command that neither registers nor ends.
const TRIAL: Duration = Duration::from_secs(15);

/// After such a silence of the API server, a command's end is not held against it.
const OUTAGE: Duration = Duration::from_secs(3);

impl Managed {
    /// A command such as `docker run` registers through a process that is not its own, so a name
    /// that no plugin of the pool has may be this one's, if there are enough for all that have none.
    fn has_registered(&self, context: &Context) -> bool {
        if !self.state.lock().names.is_empty() {
            return true;
        }
        let names: Vec<_> = context.managed.iter().map(Self::names).collect();
        let nameless = names.iter().filter(|names| names.is_empty()).count();
        let is_unowned = |name: &&Name| !names.iter().any(|names| names.contains(name));
        context.known.lock().keys().filter(is_unowned).count() >= nameless
    }

    /// Whether it has registered, or been given its time to fail.
    pub fn is_past_trial(&self, context: &Context) -> bool {
        let has_stood_trial = self.state.lock().has_stood_trial;
        has_stood_trial || self.has_registered(context) || context.faults.crashes(&[])
    }

    fn end_trial(&self, context: &Context) {
        self.state.lock().has_stood_trial = true;
        context.changed.notify_one();
    }

    /// A command is known only by the process that is the socket's `peer`.
    pub fn listens_on(&self, context: &Context, socket: &Path, peer: Option<Pid>) -> bool {
        match &self.program {
            Program::DevicePlugin(plugin) => context.path(plugin.socket()) == socket,
            Program::Driver(driver, _) => context.path(driver.registration_socket()) == socket,
            Program::CsiDriver(storage) => {
                context.path(&CsiDriver::sockets(storage.name())[0]) == socket
            }
            Program::Command(_) => {
                let own = self
                    .state
                    .lock()
                    .pid
                    .map(|id| Pid::from_raw(id.cast_signed()));
                let group = |pid: Option<Pid>| getpgid(Some(pid?)).ok();
                group(own).is_some() && group(own) == group(peer)
            }
        }
    }

    /// Runs the plugin until `stop` gives the grace that it has to end in.
    pub async fn supervise(context: Arc<Context>, plugin: usize, stop: Stop) {
        let Some(this) = context.managed.get(plugin) else {
            return;
        };
        let mut back_off = restart_waits();
        loop {
            tokio::select! {
                biased;
                _ = stop.grace() => return,
                () = context.faults.until(|faults| !faults.crashes(&this.names())) => {}
            }
            let began = Instant::now();
            let trial = async {
                sleep(TRIAL).await;
                if !this.is_past_trial(&context) {
                    let (label, node) = (this.label(), &context.setup.node);
                    tracing::warn!(
                        "{label} of {node} has run for {TRIAL:?} and has not registered"
                    );
                }
                this.end_trial(&context);
                std::future::pending().await
            };
            let trouble = tokio::select! {
                trouble = this.run_once(&context, &stop) => trouble,
                never = Box::pin(trial), if this.is_command() => never,
            };
            if let Some(how) = &trouble {
                let is_excused = this.has_registered(&context)
                    || !context.faults.are_none_since(began)
                    || context.setup.link.gate().borrow().partitioned;
                // The silence may be a stall of this process, so the next run decides.
                let is_in_doubt = context.setup.cluster.silence() > OUTAGE;
                command::report_end(&context, this, how, !is_excused && !is_in_doubt);
                if is_excused {
                    this.end_trial(&context);
                }
            }
            if trouble.is_none() || began.elapsed() >= STABLE_AFTER {
                back_off = restart_waits();
            }
            let wait = async {
                let rest = sleep(COMMAND_REST);
                if trouble.is_some() {
                    back_off.wait(&context).await;
                }
                if this.is_command() {
                    rest.await;
                }
            };
            tokio::select! {
                _ = stop.grace() => return,
                () = Box::pin(wait) => {}
            }
        }
    }

    /// Says what happened, if it ended by itself.
    async fn run_once(&self, context: &Arc<Context>, stop: &Stop) -> Option<String> {
        let run = CancellationToken::new();
        self.set_run(context, Some(run.clone()));
        let end = async {
            let grace = tokio::select! {
                grace = stop.grace() => grace,
                () = run.cancelled() => Duration::ZERO,
                () = context.faults.until(|faults| faults.crashes(&self.names())) => Duration::ZERO,
            };
            run.cancel();
            grace
        };
        let trouble = match &self.program {
            Program::Command(spec) => Box::pin(command::run(context, self, spec, end)).await,
            Program::DevicePlugin(plugin) => tokio::select! {
                biased;
                _ = end => None,
                never = Box::pin(plugin.clone().serve(context.sockets.clone())) => match never {},
            },
            Program::CsiDriver(storage) => tokio::select! {
                biased;
                _ = end => None,
                never = Box::pin(built_in::serve_csi_driver(context, storage)) => match never {},
            },
            Program::Driver(driver, name) => tokio::select! {
                biased;
                _ = end => None,
                never = Box::pin(built_in::serve_driver(context, driver, name)) => match never {},
            },
        };
        run.cancel();
        self.set_run(context, None);
        trouble
    }

    fn set_run(&self, context: &Context, run: Option<CancellationToken>) {
        let mut state = self.state.lock();
        state.starts = state.starts.saturating_add(run.is_some().into());
        (state.run, state.pid, state.demand) = (run, None, Demand::Always);
        context.changed.notify_one();
    }
}

/// Tells supervisors that their machine stops.
#[derive(Clone)]
pub struct Stop(watch::Receiver<Option<Duration>>);

impl Stop {
    /// Dropping the sender stops them at once.
    pub fn of(sender: &watch::Sender<Option<Duration>>) -> Self {
        Self(sender.subscribe())
    }

    async fn grace(&self) -> Duration {
        let mut receiver = self.0.clone();
        let given = receiver.wait_for(Option::is_some).await;
        given.ok().and_then(|grace| *grace).unwrap_or_default()
    }
}

/// The run of the pool's plugin that listens on `socket`. That plugin learns `name` as its own.
pub async fn owner(context: &Context, name: &Name, socket: &Path) -> Option<Run> {
    let peer = match context.managed.iter().any(Managed::is_command) {
        true => listener(socket).await.ok().flatten(),
        false => None,
    };
    let mut plugins = context.managed.iter().enumerate();
    let (plugin, found) = plugins.find(|(_, each)| each.listens_on(context, socket, peer))?;
    let mut state = found.state.lock();
    let ended = state.run.clone()?;
    if !state.names.contains(name) {
        state.names.push(name.clone());
        // A fault on that name now applies to its process.
        context.faults.wake();
    }
    Some(Run { plugin, ended })
}

/// The process that listens on a socket, as the kernel tells it to a client.
async fn listener(socket: &Path) -> io::Result<Option<Pid>> {
    let stream = match UnixStream::connect(socket).await {
        #[cfg(target_os = "linux")]
        Err(too_long) if too_long.kind() == io::ErrorKind::InvalidInput => {
            use std::os::fd::AsRawFd;
            use std::os::unix::fs::OpenOptionsExt;
            let mut options = std::fs::OpenOptions::new();
            let handle = options.read(true).custom_flags(nix::libc::O_PATH);
            let handle = handle.open(socket)?;
            UnixStream::connect(format!("/proc/self/fd/{}", handle.as_raw_fd())).await?
        }
        outcome => outcome?,
    };
    // A process in a PID namespace that fauxlet cannot see into shows as 0.
    let pid = stream.peer_cred()?.pid().filter(|pid| *pid > 0);
    Ok(pid.map(Pid::from_raw))
}

fn restart_waits() -> BackOff {
    BackOff::new(Duration::from_millis(500), 2.0, Duration::from_secs(30))
}
