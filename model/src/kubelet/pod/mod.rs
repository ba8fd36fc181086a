//! The life of one pod. See `pod_workers.go` and `kuberuntime_manager.go`.
//!
//! A sync looks at how things stand and takes the next steps. Where it must wait, for an answer or
//! for a time, it returns, and the next sync finds its way back to the same place.

mod conditions;
mod env;
mod exec;
mod images;
mod launch;
mod limits;
mod mounts;
mod patch;
mod plan;
mod probes;
mod publish;
mod replay;
mod restart_all;
mod sandbox;
mod slips;
mod start;
mod start_failure;
mod status;
mod stop;
mod sync;
mod volumes;

use std::sync::Arc;
use std::time::Duration;

use super::backoff::Backoff;
use super::caller::{Caller, Found, Reader};
use super::claims::{Batches, Claims};
use super::csi::Volumes;
use super::devices::Devices;
use crate::Reply;
use crate::api::{ApiError, Meta, Node, Phase, Pod, PodStatus, Text, Time, Uid, Waiting, seconds};
use crate::machine::behavior_of;
use crate::pod_map::Timed;
use crate::world::{Severity, World};
use sync::PodSync;

pub use images::image_size;
pub(crate) use launch::program_of;

/// The parts of a kubelet that its pods share.
pub(crate) struct Managers {
    pub devices: Devices,
    pub claims: Claims,
    pub volumes: Volumes,
    pub images: images::Puller,
    /// Whether this kubelet stands for a restart of fauxlet, which its pods should not notice.
    pub is_resuming: bool,
}

impl Managers {
    pub fn new(devices: Devices, claims: Claims) -> Self {
        Self {
            devices,
            claims,
            volumes: Volumes::default(),
            images: images::Puller::default(),
            is_resuming: false,
        }
    }
}

pub(crate) struct Worker {
    /// The pod as the API server has it.
    pub api: Arc<Pod>,
    /// The same at the size that it was granted.
    pub pod: Arc<Pod>,
    pub stage: Stage,
    /// Whether the API server no longer has it.
    pub is_gone: bool,
    pub resize: Resize,
    /// Why the kubelet ended it, if it did.
    verdict: Option<Box<Verdict>>,
    is_dirty: bool,
    wake: Option<Time>,
    publisher: publish::Publisher,
    containers: Vec<Tracker>,
    volumes: volumes::Lookup,
    starting: Option<Box<start::Starting>>,
    /// The status to show while that start, or the next in the same sync, takes its time.
    before_starts: Option<Box<PodStatus>>,
    /// The calls that remain of a prepare or an unprepare.
    batches: Option<Batches>,
    /// When to try again after the sandbox could not be made, or the claims not released.
    retry: Option<Retry>,
    /// Whether it has been said that the sandbox must be made again.
    has_lost_sandbox: bool,
    /// Whether its containers' behaviours may have changed.
    has_new_behavior: bool,
    caller: Caller,
    reader: Reader,
}

pub(crate) enum Stage {
    /// Waiting for admission.
    Queued,
    Running,
    Terminating {
        grace: Duration,
        deadline: Time,
    },
    /// Its containers have stopped and its claims are released.
    Terminated,
}

/// A kubelet's own reason to end a pod.
#[derive(Clone)]
pub(crate) struct Verdict {
    pub kind: VerdictKind,
    pub reason: String,
    pub message: String,
}

#[derive(Clone)]
pub(crate) enum VerdictKind {
    /// The status says only that.
    Rejected,
    /// The pod fails, however its containers end.
    Failed,
    /// The pod gets DisruptionTarget with this message, and fails unless all containers exit 0.
    Disrupted(String),
}

/// How a pod's size stands against its spec.
#[derive(Default)]
pub(crate) struct Resize {
    /// Whether the spec asks for a size that admission has not looked at.
    pub is_new: bool,
    pub pending: Option<Box<PendingResize>>,
    /// Whether a size was granted that some container does not have yet.
    pub is_in_progress: bool,
}

pub(crate) struct PendingResize {
    pub is_infeasible: bool,
    /// That of the rejection which a new pod of this size would get.
    pub reason: String,
    pub message: String,
    pub since: Time,
}

#[derive(Clone, Copy)]
struct Retry {
    at: Time,
    /// Whether a DRA driver that registers may end the wait.
    wants_driver: bool,
}

/// What the kubelet remembers of one container.
#[derive(Default)]
struct Tracker {
    name: Text,
    /// Why it could not be started.
    failure: Option<Box<Waiting>>,
    retry: Option<Time>,
    restarts: Backoff,
    last_restart: Time,
    /// Whether it was stopped in order to be started again, whatever its exit code.
    must_restart: bool,
    /// Whether it still ran when its pod began to terminate.
    ends_with_pod: bool,
    stopping: Option<Box<stop::Stopping>>,
    probes: Option<Box<probes::Probes>>,
}

/// The grace period that the kubelet gives when it is in a hurry.
pub(crate) const MINIMAL_GRACE: Duration = Duration::from_secs(1);

impl Worker {
    pub fn new(world: &World, api: Arc<Pod>) -> Self {
        let mut worker = Self {
            pod: world
                .disk
                .granted
                .get(&api.metadata.uid)
                .unwrap_or(&api)
                .clone(),
            api,
            stage: Stage::Queued,
            is_gone: false,
            resize: Resize::default(),
            verdict: None,
            is_dirty: false,
            wake: None,
            publisher: publish::Publisher::default(),
            containers: Vec::new(),
            volumes: volumes::Lookup::default(),
            starting: None,
            before_starts: None,
            batches: None,
            retry: None,
            has_lost_sandbox: false,
            has_new_behavior: true,
            caller: Caller::default(),
            reader: Reader::default(),
        };
        worker.follow_spec(world);
        if worker.api.status.phase.is_terminal() {
            worker.terminate(world, MINIMAL_GRACE);
        }
        worker
    }

    /// A worker that clears away what is left of a pod that no longer exists.
    pub fn orphan(world: &World, uid: Uid) -> Self {
        let known = world.disk.granted.get(&uid).cloned();
        let unknown = || {
            Arc::new(Pod {
                metadata: Meta {
                    uid,
                    ..Meta::default()
                },
                ..Pod::default()
            })
        };
        let mut worker = Self::new(world, known.unwrap_or_else(unknown));
        worker.remove(world);
        worker
    }

    pub fn uid(&self) -> &Uid {
        &self.api.metadata.uid
    }

    /// Whether it counts against the node: admitted, not yet stopped, and not deleted by force.
    pub fn is_active(&self) -> bool {
        let is_live = matches!(self.stage, Stage::Running | Stage::Terminating { .. });
        is_live && !self.is_gone && !self.is_rejected() && !self.api.status.phase.is_terminal()
    }

    pub fn is_condemned(&self) -> bool {
        self.verdict.is_some()
    }

    fn is_rejected(&self) -> bool {
        self.verdict
            .as_ref()
            .is_some_and(|verdict| matches!(verdict.kind, VerdictKind::Rejected))
    }

    /// Whether nothing is left of it.
    pub fn is_done(&self) -> bool {
        self.is_gone && matches!(self.stage, Stage::Terminated) && !self.is_dirty
    }

    pub fn is_due(&self, world: &World) -> bool {
        self.is_dirty || self.wake.is_some_and(|at| world.is_past(at))
    }

    /// Whether it waits for nothing but its deadline and news of its pod.
    pub fn may_rest(&self) -> bool {
        let waits = self.is_reporting() || self.caller.is_waiting() || self.reader.is_waiting();
        !(self.is_dirty || waits || self.resize.is_new || self.resize.pending.is_some())
    }

    pub fn wake(&mut self) {
        self.is_dirty = true;
    }

    /// The status that the kubelet last worked out.
    pub fn last_status(&self) -> &PodStatus {
        self.publisher.last(&self.api)
    }

    pub fn phase(&self) -> Phase {
        self.last_status().phase
    }

    /// Whether the API server has the pod's status.
    pub fn is_published(&self) -> bool {
        self.is_gone || self.publisher.is_current()
    }

    /// Whether a status is on its way, or about to be.
    pub fn is_reporting(&self) -> bool {
        !self.is_gone && self.publisher.is_busy()
    }

    /// The grace period that its spec asks for.
    pub fn own_grace(&self) -> Duration {
        seconds(self.pod.spec.termination_grace_period_seconds.unwrap_or(30))
    }

    pub fn admit(&mut self, world: &mut World) {
        self.stage = Stage::Running;
        self.is_dirty = true;
        self.keep_size(world);
        self.check_behavior(world);
        self.obey_api(world);
    }

    /// Ends the pod for a reason of the kubelet's own.
    pub fn condemn(&mut self, world: &mut World, verdict: Verdict, grace: Duration) {
        if self.verdict.is_none() && !matches!(self.stage, Stage::Terminated) {
            let kind = if matches!(verdict.kind, VerdictKind::Rejected) {
                "pod-rejected"
            } else {
                "pod-evicted"
            };
            world.note(
                kind,
                Some(&self.pod),
                format!("{}: {}", verdict.reason, verdict.message),
            );
            self.verdict = Some(Box::new(verdict));
        }
        self.terminate(world, grace);
    }

    /// Begins to stop the pod. A stop that is under way keeps its grace period.
    fn terminate(&mut self, world: &World, wanted: Duration) {
        if !matches!(self.stage, Stage::Queued | Stage::Running) {
            return;
        }
        (self.starting, self.batches, self.retry) = (None, None, None);
        self.reader = Reader::default();
        let grace = wanted.max(MINIMAL_GRACE);
        let deadline = world.after(grace);
        self.stage = Stage::Terminating { grace, deadline };
        self.is_dirty = true;
    }

    /// The API server no longer has the pod.
    pub fn remove(&mut self, world: &World) {
        self.is_gone = true;
        self.is_dirty = true;
        self.terminate(world, MINIMAL_GRACE);
    }

    /// Takes in a version of the pod from the API server.
    pub fn observe(&mut self, world: &mut World, api: Arc<Pod>) {
        if api.metadata.is_older_than(&self.api.metadata)
            || Arc::ptr_eq(&api, &self.api)
            || self.is_gone
        {
            return;
        }
        // Of an edit that cannot be read only the metadata counts, so the pod can still be deleted.
        let api = match &api.unreadable {
            Some(_) => Arc::new(Pod {
                metadata: api.metadata.clone(),
                ..(*self.api).clone()
            }),
            None => api,
        };
        let old = std::mem::replace(&mut self.api, api);
        self.is_dirty = true;
        self.publisher.observe(world, &old, &self.api);
        self.follow_spec(world);
        if matches!(self.stage, Stage::Queued) {
            return;
        }
        self.keep_size(world);
        self.obey_api(world);
        let (before, after) = (&old.metadata, &self.api.metadata);
        let is_edited = old.spec != self.api.spec
            || (&before.labels, &before.annotations) != (&after.labels, &after.annotations)
            || before.deletion_timestamp != after.deletion_timestamp;
        if before.annotations != after.annotations {
            self.check_behavior(world);
        }
        if is_edited {
            // A real kubelet syncs on every edit, and so tries again whatever has failed.
            self.retry_now();
            self.has_new_behavior = true;
            self.follow_up_rejection();
        }
    }

    fn retry_now(&mut self) {
        self.retry = None;
        self.containers
            .iter_mut()
            .for_each(|tracker| tracker.retry = None);
    }

    /// Has a whole status written after the bare one of a rejection. A kubelet does so only if it
    /// has to give the pod a worker after all, for an edit or for containers that it had.
    fn follow_up_rejection(&mut self) {
        let is_told = self.is_rejected() && self.api.status.phase.is_terminal();
        if is_told && matches!(self.stage, Stage::Terminated) {
            self.verdict = None;
            self.publisher.is_final = false;
        }
    }

    /// Ends the pod if the API server says that it is deleted or has ended.
    fn obey_api(&mut self, world: &World) {
        if self.api.metadata.deletion_timestamp.is_some() {
            let grace = self.api.metadata.deletion_grace_period_seconds;
            self.terminate(world, grace.map_or(self.own_grace(), seconds));
        } else if self.api.status.phase.is_terminal() {
            self.terminate(world, self.own_grace());
        }
    }

    /// Brings `pod` up to date with `api` in all but its size.
    fn follow_spec(&mut self, world: &World) {
        let mut pod = self.api.clone();
        let is_granted = world.disk.granted.contains_key(self.uid());
        if is_granted && !same_size(&pod, &self.pod) {
            let spec = &mut Arc::make_mut(&mut pod).spec;
            let containers = spec.init_containers.iter_mut().chain(&mut spec.containers);
            for (container, granted) in containers.zip(self.pod.init_and_ordinary()) {
                container.resources = granted.resources.clone();
            }
            spec.resources = self.pod.spec.resources.clone();
            self.resize.is_new |= self.resize.pending.is_none()
                || pod.metadata.generation != self.pod.metadata.generation;
        } else {
            (self.resize.is_new, self.resize.pending) = (false, None);
        }
        self.pod = pod;
    }

    /// Grants the size that the spec asks for.
    pub fn grant_resize(&mut self, world: &mut World) {
        self.pod = self.api.clone();
        self.resize = Resize {
            is_in_progress: true,
            ..Resize::default()
        };
        (self.is_dirty, self.has_new_behavior) = (true, true);
        self.retry_now();
        self.keep_size(world);
    }

    fn keep_size(&self, world: &mut World) {
        world
            .disk
            .granted
            .insert(self.uid().clone(), self.pod.clone());
    }

    fn check_behavior(&self, world: &mut World) {
        let annotations = &self.pod.metadata.annotations;
        let is_annotated = annotations.contains_key(crate::api::BEHAVIOR_ANNOTATION);
        let message = match behavior_of(&world.config, &self.pod) {
            Err(problems) if !is_annotated => format!("Ignoring KWOK's markers: {problems}"),
            Err(problems) => format!("Ignoring the annotation fauxlet.dev/behavior: {problems}"),
            Ok(behavior) => {
                let mut named = behavior.containers.keys();
                let Some(name) =
                    named.find(|name| is_annotated && self.pod.container(name).is_none())
                else {
                    return;
                };
                format!(
                    "The annotation fauxlet.dev/behavior names the container {name:?}, which the pod does not have"
                )
            }
        };
        world.pod_event(&self.pod, Severity::Warning, "InvalidBehavior", message);
    }

    pub fn patched(&mut self, world: &mut World, serial: u64, result: Result<Arc<Pod>, ApiError>) {
        self.is_dirty = true;
        if let Ok(pod) = &result {
            self.observe(world, pod.clone());
        }
        self.publisher
            .patched(world, serial, result.ok().as_deref(), &self.api);
    }

    pub fn deleted(&mut self, world: &World, result: Result<(), ApiError>) {
        self.is_dirty = true;
        self.publisher.deleted(world, result);
    }

    /// The way to the API server is open again.
    pub fn reconnected(&mut self) {
        self.is_dirty = true;
        self.publisher.retry_now();
    }

    /// A real kubelet would find the driver at the pod's next periodic sync.
    pub fn driver_returned(&mut self) {
        self.retry.take_if(|retry| retry.wants_driver);
    }

    pub fn call_slot(&mut self, id: u64) -> Option<&mut Option<Result<Reply, String>>> {
        self.caller.slot(id).inspect(|_| self.is_dirty = true)
    }

    pub fn read_slot(&mut self, id: u64) -> Option<&mut Option<Found>> {
        self.reader.slot(id).inspect(|_| self.is_dirty = true)
    }

    pub fn sync(&mut self, world: &mut World, managers: &mut Managers, node: &Node) {
        self.wake = None;
        if !matches!(self.stage, Stage::Queued) {
            PodSync {
                pod: self.pod.clone(),
                worker: self,
                world,
                managers,
                node,
            }
            .run();
        }
        self.is_dirty = false;
    }
}

impl Timed for Worker {
    fn deadline(&self) -> Option<Time> {
        self.wake
    }

    fn is_active(&self) -> bool {
        self.is_active()
    }
}

fn same_size(a: &Pod, b: &Pod) -> bool {
    let mut pairs = a.init_and_ordinary().zip(b.init_and_ordinary());
    a.spec.resources == b.spec.resources && pairs.all(|(a, b)| a.resources == b.resources)
}

/// How long a worker waits after an error.
const ERROR_RETRY: Duration = Duration::from_secs(10);
