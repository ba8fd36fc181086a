//! Admits pods, one at a time. See `HandlePodAdditions` in `kubelet.go`.

mod fit;
mod predicates;
mod preemption;
mod resize;

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Poll, ready};
use std::time::Duration;

use super::Kubelet;
use super::caller::Caller;
use super::devices::Allocation;
use super::pod::{MINIMAL_GRACE, Stage, Verdict, VerdictKind};
use super::rejection::Rejection;
use crate::api::{Pod, Time, Uid};
use crate::world::{Severity, World};
use fit::Misfit;

pub use resize::{ResizeNews, resize_event};

/// The least that a critical pod waits for a victim to stop.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Admission {
    pub queue: VecDeque<Uid>,
    pub caller: Caller,
    /// Whether a pod has ended or shrunk or the node has changed, so that a deferred resize may fit now.
    pub has_room: bool,
    /// How many pods remain of those that the kubelet found when it started.
    first_batch: Option<usize>,
    /// How far the pod at the head of the queue has come.
    step: Step,
}

#[derive(Default)]
enum Step {
    #[default]
    Begin,
    Allocating(Box<Allocation>),
    /// The victims that have yet to stop, in turn, and until when the first is waited for.
    Preempting(VecDeque<Uid>, Option<Time>),
}

impl Admission {
    /// Marks the pods that are queued as the first batch, unless there has been one.
    pub fn close_first_batch(&mut self) {
        self.first_batch.get_or_insert(self.queue.len());
    }

    pub fn deadline(&self) -> Option<Time> {
        match self.step {
            Step::Preempting(_, until) => until,
            _ => None,
        }
    }

    fn is_preempting(&self) -> bool {
        matches!(self.step, Step::Preempting(..))
    }

    pub fn is_past_first_batch(&self) -> bool {
        self.first_batch == Some(0)
    }
}

impl Kubelet {
    pub fn admit(&mut self, world: &mut World) {
        while let Some(uid) = self.admission.queue.front().cloned() {
            let queued = self
                .pods
                .get(&uid)
                .filter(|worker| matches!(worker.stage, Stage::Queued));
            let decision = match queued.map(|worker| worker.pod.clone()) {
                Some(pod) => self.decide(world, &pod).map(Some),
                // A call cannot be taken back, so it holds up the queue even when its pod has gone.
                None if self.admission.caller.is_waiting() => Poll::Pending,
                None => Poll::Ready(None),
            };
            let Poll::Ready(decision) = decision else {
                return;
            };
            match (decision, self.pods.get_mut(&uid)) {
                (Some(Ok(())), Some(worker)) => worker.admit(world),
                (Some(Err(Rejection { reason, message })), Some(worker)) => {
                    world.pod_event(&worker.pod, Severity::Warning, &reason, message.clone());
                    worker.condemn(
                        world,
                        Verdict {
                            kind: VerdictKind::Rejected,
                            reason,
                            message,
                        },
                        MINIMAL_GRACE,
                    );
                }
                _ => {}
            }
            let admission = &mut self.admission;
            admission.queue.pop_front();
            (admission.step, admission.caller) = Default::default();
            admission.first_batch = admission.first_batch.map(|left| left.saturating_sub(1));
        }
    }

    /// The checks in the kubelet's order; the first that fails wins.
    fn decide(&mut self, world: &mut World, pod: &Arc<Pod>) -> Poll<Result<(), Rejection>> {
        if let Step::Begin = self.admission.step {
            predicates::check_readable(pod)?;
            predicates::check_pressure(world, pod)?;
            predicates::check_sysctls(world, pod)?;
            let is_first_batch = !self.admission.is_past_first_batch();
            if !is_first_batch {
                let is_active = |uid: &Uid| self.pods.get(uid).is_some_and(|it| it.is_active());
                (self.managers.devices)
                    .release_all_but(|uid| *uid == pod.metadata.uid || is_active(uid));
            }
            let allocation = self.managers.devices.plan(world, pod, is_first_batch);
            self.admission.step = Step::Allocating(Box::new(allocation));
        }
        if let Step::Allocating(allocation) = &mut self.admission.step {
            ready!(allocation.poll(
                world,
                &mut self.managers.devices,
                &mut self.admission.caller
            ))?;
            predicates::check_platform(world, pod)?;
            self.admission.step = Step::Preempting(self.make_room(world, pod)?, None);
        }
        ready!(self.preempt(world));
        predicates::check_app_armor(world, pod)?;
        super::features::check(world, pod)?;
        if self.shutdown.is_some() {
            return Poll::Ready(Err(Rejection::new(
                "NodeShutdown",
                "Pod was rejected as the node is shutting down.",
            )));
        }
        Poll::Ready(Ok(()))
    }

    /// The pods that count against the node.
    pub fn active(&self) -> impl Iterator<Item = &Arc<Pod>> {
        self.pods
            .values()
            .filter(|worker| worker.is_active())
            .map(|worker| &worker.pod)
    }

    /// The pods that must go for this one to fit.
    fn make_room(&self, world: &World, pod: &Pod) -> Result<VecDeque<Uid>, Rejection> {
        let mut shortages = Vec::new();
        for misfit in self.misfits(world, pod) {
            match misfit {
                Misfit::Short(shortage) if pod.is_critical() => shortages.push(shortage),
                misfit => return Err(misfit.rejection(world)),
            }
        }
        if shortages.is_empty() {
            return Ok(VecDeque::new());
        }
        preemption::choose(world.config.quirks, pod, self.active(), &shortages).map_err(|error| {
            let message = format!(
                "Unexpected error while attempting to recover from admission failure: {error}"
            );
            Rejection::new("UnexpectedAdmissionError", message)
        })
    }

    fn preempt(&mut self, world: &mut World) -> Poll<()> {
        let Step::Preempting(victims, until) = &mut self.admission.step else {
            return Poll::Ready(());
        };
        while let Some(uid) = victims.front() {
            let Some(victim) = self.pods.get_mut(uid).filter(|victim| victim.is_active()) else {
                victims.pop_front();
                *until = None;
                continue;
            };
            if !victim.is_condemned() {
                let (reason, message) = ("Preempting", "Preempted in order to admit critical pod");
                world.pod_event(&victim.pod, Severity::Warning, reason, message.into());
                let kind = VerdictKind::Disrupted(
                    "Pod was preempted by Kubelet to accommodate a critical pod.".into(),
                );
                victim.condemn(
                    world,
                    Verdict {
                        kind,
                        reason: reason.into(),
                        message: message.into(),
                    },
                    victim.own_grace(),
                );
            }
            // See `killPodNow` in `pod_workers.go`.
            let patience = victim.own_grace().mul_f64(1.5).max(LEAST_PATIENCE);
            if !world.is_past(*until.get_or_insert(world.after(patience))) {
                return Poll::Pending;
            }
            let message = "Container runtime did not kill the pod within specified grace period.";
            world.pod_event(
                &victim.pod,
                Severity::Warning,
                "ExceededGracePeriod",
                message.into(),
            );
            victims.pop_front();
            *until = None;
        }
        Poll::Ready(())
    }
}
