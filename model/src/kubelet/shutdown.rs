//! Stops pods before the machine goes down. See `nodeshutdown/`.

use std::time::Duration;

use fauxlet_formats::Quirk;

use super::Kubelet;
use super::pod::{Verdict, VerdictKind, Worker};
use crate::api::Time;
use crate::world::{Severity, World};

const MESSAGE: &str = "Pod was terminated in response to imminent node shutdown.";
/// The time that the machine still takes to go down once the pods' time is up, in which a kill
/// takes effect and the last statuses are written.
const LAST_WORDS: Duration = Duration::from_secs(3);

pub(crate) struct Shutdown {
    step: Step,
    /// When the step ends at the latest.
    until: Time,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Ordinary,
    Critical,
    Reporting,
    Done,
}

impl Shutdown {
    pub fn is_done(&self) -> bool {
        self.step == Step::Done
    }

    pub fn deadline(&self) -> Option<Time> {
        (!self.is_done()).then_some(self.until)
    }
}

impl Kubelet {
    pub fn shut_down(&mut self, world: &mut World) {
        if self.shutdown.is_none() {
            world.node_event(
                Severity::Normal,
                "Shutdown",
                "Shutdown manager detected shutdown event".into(),
            );
            self.node_changed();
            self.begin(world, Step::Ordinary);
        }
    }

    fn begin(&mut self, world: &mut World, step: Step) {
        let settings = &world.config.pool.kubelet;
        let critical = settings
            .shutdown_grace_period_critical_pods
            .min(settings.shutdown_grace_period);
        let period = if step == Step::Ordinary {
            settings.shutdown_grace_period - critical
        } else {
            critical
        };
        let until = if step == Step::Reporting {
            world.now + LAST_WORDS
        } else {
            world.after(period)
        };
        for worker in self
            .pods
            .values_mut()
            .filter(|worker| is_in_group(worker, step))
        {
            let verdict = Verdict {
                kind: VerdictKind::Disrupted(MESSAGE.into()),
                reason: "Terminated".into(),
                message: MESSAGE.into(),
            };
            worker.condemn(world, verdict, worker.own_grace().min(period));
        }
        self.shutdown = Some(Shutdown { step, until });
    }

    pub fn continue_shutdown(&mut self, world: &mut World) {
        while let Some(Shutdown { step, until }) = self.shutdown {
            let is_mounted = |worker: &Worker| {
                world.has(Quirk::ShutdownAwaitsUnmount)
                    && group_of(worker) == step
                    && self.managers.volumes.holds(worker.uid())
            };
            let is_group_over = || {
                !self
                    .pods
                    .values()
                    .any(|worker| is_in_group(worker, step) || is_mounted(worker))
            };
            let (is_over, next) = match step {
                Step::Ordinary => (is_group_over(), Step::Critical),
                Step::Critical => (is_group_over(), Step::Reporting),
                Step::Reporting => {
                    let is_told = |worker: &Worker| {
                        !worker.is_active() && !worker.is_due(world) && worker.is_published()
                    };
                    (
                        self.node.is_current()
                            && !self.node.is_dirty
                            && self.pods.values().all(is_told),
                        Step::Done,
                    )
                }
                Step::Done => return,
            };
            if !is_over && !world.is_past(until) {
                return;
            }
            self.begin(world, next);
        }
    }
}

fn is_in_group(worker: &Worker, step: Step) -> bool {
    worker.is_active() && group_of(worker) == step
}

fn group_of(worker: &Worker) -> Step {
    if worker.pod.is_critical() {
        Step::Critical
    } else {
        Step::Ordinary
    }
}
