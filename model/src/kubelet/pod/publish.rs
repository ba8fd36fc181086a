//! Gets a pod's status to the API server, and in the end deletes the pod. See `status_manager.go`.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::Quirk;

use super::patch::{is_own, obsolete, patch};
use super::{PodSync, Stage};
use crate::api::{ApiError, Draft, Pod, PodStatus, Request, Time};
use crate::kubelet::backoff::Backoff;
use crate::world::World;

/// How long a status is kept back while an answer is on its way, so that a pod that starts at once
/// costs one write. A real kubelet takes as long to see that a container has started.
const HOLD: Duration = Duration::from_secs(1);
/// The real status manager's period: the longest wait before a failed write is repeated, and the
/// shortest between two repairs of somebody's edits.
const PERIOD: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct Publisher {
    /// The newest status that this kubelet has worked out.
    last: Option<Last>,
    /// Whether that is the status of a pod that has ended, which a kubelet never works out again.
    pub is_final: bool,
    /// When to write it; unset, it is written or on its way.
    due: Option<Time>,
    /// The serial number of the newest write, until that is answered.
    open: Option<u64>,
    /// How many writes in a row have begun before the last was answered.
    overlaps: u8,
    /// Whether that write removes conditions.
    has_removals: bool,
    backoff: Backoff,
    held_since: Option<Time>,
    is_held: bool,
    next_repair: Time,
    deletion: Deletion,
}

#[derive(Clone)]
enum Last {
    Own(Arc<PodStatus>),
    /// This version of the pod shows the same, so no copy is kept.
    Shown(Arc<Pod>),
}

impl Last {
    fn status(&self) -> &PodStatus {
        match self {
            Self::Own(status) => status,
            Self::Shown(pod) => &pod.status,
        }
    }
}

#[derive(Clone, Copy, Default)]
enum Deletion {
    #[default]
    NotAsked,
    Asked,
    Failed {
        retry: Time,
    },
}

impl Publisher {
    /// The newest status that anybody has worked out.
    pub fn last<'a>(&'a self, api: &'a Pod) -> &'a PodStatus {
        self.last.as_ref().map_or(&api.status, Last::status)
    }

    /// Takes the newest status, and keeps no second copy of what is already known.
    fn set_last(&mut self, status: PodStatus, api: &Arc<Pod>) {
        let says_the_same = |known: &PodStatus| {
            known.conditions == status.conditions && same_own_fields(known, &status)
        };
        if says_the_same(&api.status) {
            self.last = Some(Last::Shown(api.clone()));
        } else if !says_the_same(self.last(api)) {
            self.last = Some(Last::Own(Arc::new(status)));
        }
    }

    pub fn is_current(&self) -> bool {
        self.last.is_some() && self.due.is_none() && self.open.is_none()
    }

    /// Not for a pod that changes faster than it can be written, since that would have no end.
    pub fn is_busy(&self) -> bool {
        self.open.is_some() && self.overlaps < 16 || self.is_held
    }

    pub fn retry_now(&mut self) {
        self.due = self.due.map(|_| Time::default());
        if let Deletion::Failed { retry } = &mut self.deletion {
            *retry = Time::default();
        }
    }

    /// Notices an edit by somebody else. While a write is open, its answer tells instead.
    pub fn observe(&mut self, world: &World, before: &Pod, after: &Pod) {
        if before.mirror != after.mirror && self.last.is_some() {
            (self.due, self.open) = (Some(world.now), None);
        } else if self.is_current() && !same_own_fields(&before.status, &after.status) {
            let due = world.now.max(self.next_repair);
            self.due = Some(due);
            self.next_repair = due + world.scaled(PERIOD);
        }
    }

    /// `result` is the pod that came of the write, and `api` the newest that is known.
    pub fn patched(&mut self, world: &World, serial: u64, result: Option<&Pod>, api: &Pod) {
        if self.open.take_if(|open| *open == serial).is_none() {
            return;
        }
        let Some(result) = result else {
            self.due = Some(world.now + self.backoff.next(FIRST_RETRY, PERIOD));
            return;
        };
        self.backoff = Backoff::default();
        // A condition that an earlier write added was not there to be removed by this one.
        if !self.has_removals && obsolete(&api.status, self.last(api)).next().is_some() {
            self.due = Some(world.now);
        }
        // Comparing with the result, not the wish, keeps a server that drops fields from causing a loop.
        self.observe(world, result, api);
    }

    pub fn deleted(&mut self, world: &World, result: Result<(), ApiError>) {
        if result.is_err_and(|error| !error.is_not_found()) {
            self.deletion = Deletion::Failed {
                retry: world.now + self.backoff.next(FIRST_RETRY, PERIOD),
            };
        }
    }
}

fn same_own_fields(a: &PodStatus, b: &PodStatus) -> bool {
    (a.phase, &a.reason, &a.message, a.start_time) == (b.phase, &b.reason, &b.message, b.start_time)
        && (&a.host_ip, &a.pod_ip, a.observed_generation)
            == (&b.host_ip, &b.pod_ip, b.observed_generation)
        && a.conditions
            .iter()
            .filter(is_own)
            .eq(b.conditions.iter().filter(is_own))
        && (&a.allocated_resources, &a.resources) == (&b.allocated_resources, &b.resources)
        && a.containers().eq(b.containers())
}

impl PodSync<'_> {
    /// Tells the API server what the sync has come to.
    pub(super) fn report(&mut self) {
        let worker = &mut *self.worker;
        let hold = if worker.caller.is_waiting() || worker.reader.is_waiting() {
            Some(*worker.publisher.held_since.get_or_insert(self.world.now) + HOLD)
        } else {
            worker.publisher.held_since = None;
            None
        };
        self.worker.publisher.is_held = hold.is_some_and(|until| self.until(until).is_pending());
        if !self.worker.publisher.is_held {
            self.publish();
        }
        if let Some(at) = self.managers.claims.health_expiry(self.world, &self.pod) {
            let _waiting = self.until(at);
        }
        self.delete_when_over();
    }

    /// Writes the status as it is now, unless the API server has it.
    pub(super) fn publish(&mut self) {
        // Once the API server shows the pod as ended, its containers are not shown until they have too.
        let is_behind = self.worker.api.status.phase.is_terminal()
            && !matches!(self.worker.stage, Stage::Terminated);
        if !self.worker.publisher.is_final && !is_behind {
            self.update_status();
        }
        self.write_status();
    }

    fn update_status(&mut self) {
        let frozen = self
            .worker
            .before_starts
            .as_deref()
            .filter(|_| self.worker.starting.is_some());
        let status = frozen.cloned().unwrap_or_else(|| self.status());
        let (api, publisher) = (&self.worker.api, &mut self.worker.publisher);
        let last = publisher.last(api);
        if last.phase != status.phase
            && !status
                .message
                .as_ref()
                .is_some_and(|text| text.starts_with("Pod was rejected"))
        {
            self.world
                .note("pod-phase", Some(api), format!("{:?}", status.phase));
        }
        if !same_own_fields(last, &status) {
            // While writes fail, a newer status waits its turn too.
            let is_failing = publisher.backoff.current().is_some();
            publisher.due = publisher
                .due
                .filter(|_| is_failing)
                .or(Some(self.world.now));
        }
        publisher.set_last(status, api);
        publisher.is_final = matches!(self.worker.stage, Stage::Terminated);
    }

    fn write_status(&mut self) {
        if self
            .worker
            .publisher
            .due
            .is_none_or(|at| self.until(at).is_pending())
        {
            return;
        }
        let (mut api, publisher) = (self.worker.api.clone(), &mut self.worker.publisher);
        match api.mirror.clone() {
            Some(mirror) => Arc::make_mut(&mut api).metadata.uid = mirror,
            None if api.is_static() => return,
            None => {}
        }
        let api = &api;
        let serial = self.world.next_id();
        let (pod, has_host_ips) = (api.clone(), self.world.has(Quirk::HostIps));
        let last = publisher.last.clone().unwrap_or(Last::Shown(api.clone()));
        let patch = Draft::new(move || patch(&pod, last.status(), has_host_ips));
        let has_removals = obsolete(&api.status, publisher.last(api)).next().is_some();
        publisher.overlaps = (publisher.open).map_or(0, |_| publisher.overlaps.saturating_add(1));
        (publisher.due, publisher.open, publisher.has_removals) =
            (None, Some(serial), has_removals);
        self.world.request(Request::PatchPod {
            pod: (&**api).into(),
            serial,
            patch,
        });
    }

    fn delete_when_over(&mut self) {
        let api = self.worker.api.clone();
        let is_over =
            matches!(self.worker.stage, Stage::Terminated) && api.status.phase.is_terminal();
        if !is_over
            || api.metadata.deletion_timestamp.is_none()
            || self.worker.publisher.open.is_some()
            || self.managers.volumes.holds(&api.metadata.uid)
        {
            return;
        }
        let is_due = match self.worker.publisher.deletion {
            Deletion::NotAsked => true,
            Deletion::Asked => false,
            Deletion::Failed { retry } => self.until(retry).is_ready(),
        };
        if is_due {
            self.worker.publisher.deletion = Deletion::Asked;
            self.world.request(Request::DeletePod((&*api).into()));
        }
    }
}
