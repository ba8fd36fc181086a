//! What survives a kubelet: the container runtime, with its sandboxes, containers and images.
//!
//! Containers run and exit on time even while no kubelet is looking.

mod behavior;
mod kwok_compat;
mod process;
mod restore;
pub mod trace;

use std::collections::{BTreeMap, BTreeSet};

use self::trace::Trace;
use super::addresses::Address;
use crate::api::{Requirements, Text, Time, Uid};
use crate::pod_map::{PodMap, Timed};

pub use behavior::{Ending, Role, RunBehavior, TIME_TO_GROW, behavior_of};
pub(crate) use process::{Launch, Message, Process, State};

#[derive(Default)]
pub(crate) struct Machine {
    /// Empty while it has no power.
    pub boot_id: String,
    pub boots: u64,
    /// When a kubelet last found or made its Node.
    pub registered: Time,
    /// When the pod network is ready.
    pub network_ready: Time,
    /// Unset until the first kubelet has seen what the cluster knows of this node.
    pub address: Option<Address>,
    pub is_known: bool,
    pub pods: PodMap<Sandbox>,
    /// The images that were pulled.
    pub images: BTreeSet<String>,
    /// The last Xid of each GPU that has had one, by its place.
    pub xids: BTreeMap<usize, u32>,
    pub ip_cursor: u128,
    /// The range that its pod network was last set up with.
    pub pod_cidr: Text,
    /// Unset until somebody has asked what the node uses.
    pub meter: Option<Box<Meter>>,
}

/// A pod in the runtime: its latest sandbox, and the latest run of each of its containers.
#[derive(Default)]
pub(crate) struct Sandbox {
    /// Counts the sandboxes that the pod has had.
    pub attempt: u32,
    pub is_ready: bool,
    /// Unset on the host's network, and once the sandbox has been stopped.
    pub address: Option<Address>,
    /// The address that it has or last had.
    pub last_ip: Option<std::net::IpAddr>,
    pub containers: Vec<Run>,
    /// The shell and the files of its containers, once one needs them.
    pub system: Option<Box<fauxlet_shell::System>>,
}

/// One run of a container.
#[derive(Clone)]
pub(crate) struct Run {
    pub name: Text,
    /// As in a status: `containerd://` and a digest.
    pub id: Text,
    pub image: Text,
    pub restart_count: i32,
    /// The `attempt` of the sandbox that it ran in.
    pub sandbox: u32,
    pub started: Time,
    /// How it has ended, or the latest that it is known to end.
    pub exit: Option<Exit>,
    pub resources: Requirements,
    pub behavior: RunBehavior,
    pub process: Process,
    /// The run before, for `lastState`.
    pub previous: Option<Box<crate::api::Terminated>>,
    pub trace: Option<Box<Trace>>,
    pub untold: Option<Untold>,
    /// Whether the runtime has lost it to a restart of all containers.
    pub is_removed: bool,
}

/// What has yet to be told of a run.
#[derive(Clone)]
pub(crate) struct Untold {
    pub pod: Text,
    pub has_start: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Exit {
    pub at: Time,
    pub code: i32,
    pub reason: String,
    pub message: String,
}

impl Exit {
    pub fn of_process(at: Time, code: i32, oom_killed: bool) -> Self {
        let reason = match code {
            _ if oom_killed => "OOMKilled",
            0 => "Completed",
            _ => "Error",
        };
        Self::with_reason(at, code, reason, "")
    }

    pub fn with_reason(at: Time, code: i32, reason: &str, message: &str) -> Self {
        Self {
            at,
            code,
            reason: reason.to_owned(),
            message: message.to_owned(),
        }
    }

    pub fn killed(at: Time) -> Self {
        Self::of_process(at, 137, false)
    }
}

impl Run {
    /// When it has an end to tell of.
    fn untold_exit(&self) -> Option<Time> {
        self.untold.as_ref().and(self.exit.as_ref()).map(|it| it.at)
    }

    /// Not while its start is untold or its usage presses on the node, nor with a script whose end no deadline shows.
    fn may_rest(&self, now: Time) -> bool {
        let presses =
            self.behavior.memory.or(self.behavior.storage).is_some() && self.is_running(now);
        let has_script = matches!(self.process.state, State::Running(_));
        !presses && self.untold.as_ref().map_or(!has_script, |it| !it.has_start)
    }

    /// How it ended, if it has.
    pub fn exited(&self, now: Time) -> Option<&Exit> {
        self.exit.as_ref().filter(|exit| exit.at <= now)
    }

    pub fn is_running(&self, now: Time) -> bool {
        self.exited(now).is_none()
    }

    /// The life of a program that cannot be read, unless a behaviour decides that.
    pub fn default_life(&self) -> Option<Option<std::time::Duration>> {
        self.behavior.end.is_none().then_some(self.process.life)
    }

    pub fn has_succeeded(&self, now: Time) -> bool {
        self.exited(now).is_some_and(|exit| exit.code == 0)
    }

    /// Ends it this way, unless it ends earlier.
    pub fn end_by(&mut self, exit: Exit) {
        if self.outlasts(&exit) {
            self.exit = Some(exit);
        }
    }

    pub fn outlasts(&self, exit: &Exit) -> bool {
        self.exit
            .as_ref()
            .is_none_or(|planned| exit.at < planned.at)
    }
}

impl Sandbox {
    pub fn run(&self, container: &str) -> Option<&Run> {
        self.containers.iter().find(|run| run.name == container)
    }

    pub fn run_mut(&mut self, container: &str) -> Option<&mut Run> {
        self.containers.iter_mut().find(|run| run.name == container)
    }

    pub fn running(&self, now: Time) -> impl Iterator<Item = &Run> {
        self.containers
            .iter()
            .filter(move |run| run.is_running(now))
    }
}

impl Timed for Sandbox {
    /// When a script next does something that matters, or a run has an end to tell of.
    fn deadline(&self) -> Option<Time> {
        let script = self.system.as_ref().and_then(|it| it.deadline());
        let ends = self.containers.iter().filter_map(Run::untold_exit);
        ends.chain(script.map(Time::from_unix)).min()
    }
}

impl Machine {
    pub fn run(&self, pod: &Uid, container: &str) -> Option<&Run> {
        self.pods.get(pod)?.run(container)
    }

    pub fn run_mut(&mut self, pod: &Uid, container: &str) -> Option<&mut Run> {
        self.pods.get_mut(pod)?.run_mut(container)
    }

    /// Runs the scripts that are due, and returns their pods.
    pub fn advance(&mut self, now: Time) -> Vec<Uid> {
        let mut moved = Vec::new();
        self.pods.visit(now, |uid, sandbox| {
            moved.extend(sandbox.advance(now).then(|| uid.clone()));
            sandbox.containers.iter().all(|run| run.may_rest(now))
        });
        moved
    }

    /// containerd keeps its records over a power cut, and finds no process behind them.
    pub fn cut_power(&mut self, now: Time) {
        self.boot_id.clear();
        self.meter = None;
        self.xids.clear();
        self.lose_containers(&Exit::with_reason(now, 255, "Unknown", ""));
    }

    /// Only a kubelet's memory has the address of a sandbox that has stopped.
    pub fn forget_old_addresses(&mut self) {
        let stopped = self.pods.values_mut().filter(|sandbox| !sandbox.is_ready);
        stopped.for_each(|sandbox| sandbox.last_ip = None);
    }

    fn lose_containers(&mut self, exit: &Exit) {
        for sandbox in self.pods.values_mut() {
            sandbox.is_ready = false;
            sandbox
                .containers
                .iter_mut()
                .for_each(|run| run.end_by(exit.clone()));
            sandbox.advance(exit.at);
        }
    }
}

/// The CPU counters at the last reading. They go on from there, so that they neither jump nor
/// fall when a behaviour is edited or a pod leaves.
pub(crate) struct Meter {
    pub at: Time,
    pub node: f64,
    /// By a hash of the container's ID.
    pub containers: BTreeMap<u64, f64>,
}
