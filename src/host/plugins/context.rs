//! What a node's plugin side keeps for as long as fauxlet plays the node.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};
use fauxlet_formats::{Quirk, Rpc};
use fauxlet_proto::transport::Sockets;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};
use tonic::{Request, Response, Status};

use super::call_log::{CallLog, Loggable};
use super::faults::Faults;
use super::managed::{Managed, Places};
use super::name::Name;
use super::{Setup, status};

/// How many different resources and drivers may ever register on a node.
const MAX_NAMES: usize = 256;

/// How long a plugin stays away after a fault that fails only some of its calls.
const RECOVERY_PAUSE: Duration = Duration::from_secs(1);

pub struct Context {
    pub setup: Setup,
    pub sockets: Sockets,
    pub faults: Faults,
    pub log: CallLog,
    /// The pool's plugins.
    pub managed: Vec<Managed>,
    /// Every plugin that the node has had, with the devices that it last showed.
    pub known: Mutex<BTreeMap<Name, Places>>,
    /// Makes the running kubelet send [`Signal::Changed`](super::Signal::Changed).
    pub changed: Notify,
}

impl Context {
    pub fn new(setup: Setup) -> Self {
        let managed = Managed::of(&setup);
        let built_in = managed.iter().filter_map(Managed::inventory);
        Self {
            sockets: match setup.in_memory {
                true => Sockets::memory(&setup.root),
                false => Sockets::unix(&setup.root),
            },
            faults: Faults::default(),
            log: CallLog::new(setup.cluster.history(), &setup.node),
            known: Mutex::new(built_in.collect()),
            changed: Notify::new(),
            managed,
            setup,
        }
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.setup.quirks.has(quirk)
    }

    /// Whether the kubelet asks DRA drivers for the health of their devices.
    pub fn watches_health(&self) -> bool {
        self.has(Quirk::ResourceHealth) && self.has(Quirk::DraHealth)
    }

    pub fn path(&self, below_root: impl AsRef<Path>) -> PathBuf {
        self.setup.root.join(below_root)
    }

    /// Writes to the fleet's journal.
    pub fn note(&self, kind: &'static str, message: impl AsRef<str>) {
        (self.setup.note)(kind, status::clip(message.as_ref()).to_owned());
    }

    /// A wait that a kubelet makes on purpose, divided by `timeScale`.
    pub fn scaled(&self, wait: Duration) -> Duration {
        multiply(wait, self.setup.pool.kubelet.time_scale.recip())
    }

    /// Remembers a plugin's name.
    pub fn learn(&self, name: &Name) -> Result<(), String> {
        let mut known = self.known.lock();
        if known.len() >= MAX_NAMES && !known.contains_key(name) {
            return Err(format!("this node has seen {MAX_NAMES} plugins already"));
        }
        known.entry(name.clone()).or_default();
        Ok(())
    }

    /// Waits until a plugin whose registration a fault has failed may try again.
    pub async fn outwait_faults(&self, name: &Name) {
        let (faults, names) = (&self.faults, std::slice::from_ref(name));
        if faults.disturbs(name) && !faults.obstructs(names) {
            faults.pause(self.scaled(RECOVERY_PAUSE)).await;
        }
        faults.until(|faults| !faults.obstructs(names)).await;
    }

    /// Lets the faults act on a call that is about to be made, and gives what they leave of its
    /// deadline. While they hold it, its time runs `timeScale` times as fast.
    pub async fn intercept(
        &self,
        name: &Name,
        rpc: Rpc,
        deadline: Option<Duration>,
    ) -> Result<Option<Duration>, Status> {
        let verdict = self.faults.judge(name, rpc, &mut BTreeSet::new());
        let mut left = deadline;
        if verdict.holds() {
            let began = Instant::now();
            let limit = deadline.map(|deadline| self.scaled(deadline));
            within(limit, self.faults.hold(&verdict)).await?;
            let used = multiply(began.elapsed(), self.setup.pool.kubelet.time_scale);
            let rest = |all: Duration| all.checked_sub(used).ok_or_else(status::deadline_exceeded);
            left = deadline.map(rest).transpose()?;
        }
        verdict.error.map_or(Ok(left), Err)
    }

    /// Makes a call through the faults, and logs it. It fails as soon as `lost` gives an error.
    pub async fn invoke<Q: Loggable, R: Loggable, F>(
        &self,
        (name, rpc): (&Name, Rpc),
        message: Q,
        deadline: Option<Duration>,
        lost: impl Future<Output = Status>,
        send: impl FnOnce(Request<Q>) -> F,
    ) -> Result<R, Status>
    where
        F: Future<Output = Result<Response<R>, Status>>,
    {
        let entry = self.log.open(rpc.name(), Some(name.text()), &message);
        // Boxed, or the callers' futures would be as large as this for as long as they live.
        let call = Box::pin(async {
            let left = self.intercept(name, rpc, deadline).await?;
            send_within(left, message, send).await
        });
        let result = tokio::select! {
            biased;
            result = call => result,
            error = lost => Err(error),
        };
        entry.finish(result.as_ref());
        result
    }
}

/// Makes a call with a deadline that the plugin is told of too.
pub async fn send_within<Q, R, F>(
    deadline: Option<Duration>,
    message: Q,
    send: impl FnOnce(Request<Q>) -> F,
) -> Result<R, Status>
where
    F: Future<Output = Result<Response<R>, Status>>,
{
    let mut request = Request::new(message);
    if let Some(deadline) = deadline {
        request.set_timeout(deadline);
    }
    let response = within(deadline, send(request)).await?;
    response.map(Response::into_inner).map_err(status::reword)
}

async fn within<T>(limit: Option<Duration>, work: impl Future<Output = T>) -> Result<T, Status> {
    let finished = timeout(limit.unwrap_or(Duration::MAX), work).await;
    finished.map_err(|_| status::deadline_exceeded())
}

fn multiply(time: Duration, factor: f64) -> Duration {
    Duration::try_from_secs_f64(time.as_secs_f64() * factor).unwrap_or(Duration::MAX)
}

/// Waits that grow with each failure.
pub struct BackOff(ExponentialBackoff);

impl BackOff {
    pub fn new(first: Duration, factor: f32, cap: Duration) -> Self {
        let waits = ExponentialBuilder::new()
            .without_max_times()
            .with_factor(factor);
        Self(waits.with_min_delay(first).with_max_delay(cap).build())
    }

    /// The next wait, in real time.
    pub fn step(&mut self) -> Duration {
        self.0.next().unwrap_or_default()
    }

    /// Makes the next wait in the node's time, though never so short that a retry loop spins.
    pub async fn wait(&mut self, context: &Context) {
        let time = context.scaled(self.step()).max(Duration::from_millis(10));
        context.faults.pause(time).await;
    }
}
