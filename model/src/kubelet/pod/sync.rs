//! One pass over a pod, and what all its steps share.

use std::sync::Arc;
use std::task::Poll;

use fauxlet_formats::Behavior;
use smol_str::ToSmolStr;

use super::{Managers, Stage, Tracker, Worker};
use crate::api::{Node, Pod, Text, Time};
use crate::machine::{Run, RunBehavior, Sandbox, behavior_of};
use crate::world::{Severity, World, earliest};

/// One sync of one pod.
pub(super) struct PodSync<'a> {
    pub pod: Arc<Pod>,
    pub worker: &'a mut Worker,
    pub world: &'a mut World,
    pub managers: &'a mut Managers,
    pub node: &'a Node,
}

impl PodSync<'_> {
    pub fn run(&mut self) {
        let now = self.world.now;
        if let Some(sandbox) = self.world.machine.pods.get_mut(self.worker.uid()) {
            sandbox.advance(now);
        }
        if self.replay().is_pending() {
            return;
        }
        if std::mem::take(&mut self.worker.has_new_behavior) {
            self.follow_behavior();
            self.managers.volumes.look_again(self.worker.uid(), now);
        }
        let changes = self.system().map(|it| it.changes());
        if matches!(self.worker.stage, Stage::Running) {
            let _waiting = self.keep_running();
        }
        if self.worker.starting.is_none() {
            self.worker.before_starts = None;
        }
        if matches!(self.worker.stage, Stage::Terminating { .. }) && self.wind_down().is_ready() {
            self.worker.stage = Stage::Terminated;
        }
        if changes.is_some() && changes != self.system().map(|it| it.changes()) {
            // Those at rest have yet to see what a hook or a trap has just done.
            self.run_probes();
        }
        if self.sandbox().is_some() {
            self.worker.follow_up_rejection();
        }
        let exits = self
            .sandbox()
            .into_iter()
            .flat_map(|sandbox| sandbox.running(now));
        let next_exit = earliest(exits.map(|run| run.exit.as_ref().map(|exit| exit.at)));
        self.worker.wake = earliest([self.worker.wake, next_exit]);
        if !self.worker.is_gone {
            self.report();
        } else if matches!(self.worker.stage, Stage::Terminated) {
            self.world.tell_of_runs();
            self.world.machine.pods.remove(self.worker.uid());
            self.world.disk.granted.remove(self.worker.uid());
        }
    }

    /// Gives the running containers the behaviour that the pod has now.
    fn follow_behavior(&mut self) {
        let (pod, now) = (self.pod.clone(), self.world.now);
        for name in self.running_names() {
            let Some((container, run)) = pod.container(&name).zip(self.run_of(&name)) else {
                continue;
            };
            let new = RunBehavior::new(
                &self.world.config,
                &pod,
                &self.behavior(),
                container,
                run.restart_count,
            );
            if new != run.behavior {
                self.sandbox_mut().behave(&name, new, now);
                self.tracker(&name)
                    .probes
                    .iter_mut()
                    .for_each(|probes| probes.wake());
            }
        }
    }

    /// Ready once `at` has come; until then, asks for a sync at that time.
    pub fn until(&mut self, at: Time) -> Poll<()> {
        if self.world.is_past(at) {
            return Poll::Ready(());
        }
        self.worker.wake = earliest([self.worker.wake, Some(at)]);
        Poll::Pending
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.world.machine.pods.get(self.worker.uid())
    }

    pub fn sandbox_mut(&mut self) -> &mut Sandbox {
        let pods = &mut self.world.machine.pods;
        pods.get_or_insert_with(self.worker.uid(), Default::default)
    }

    pub fn host_ip(&self) -> Option<Text> {
        Some(self.world.machine.address.as_ref()?.ip.to_smolstr())
    }

    pub fn pod_ip(&self) -> Option<Text> {
        match self.pod.spec.host_network {
            true => self.host_ip(),
            false => Some(self.sandbox()?.last_ip?.to_smolstr()),
        }
    }

    pub fn run_of(&self, container: &str) -> Option<&Run> {
        self.sandbox()?.run(container)
    }

    pub fn is_running(&self, container: &str) -> bool {
        self.run_of(container)
            .is_some_and(|run| run.is_running(self.world.now))
    }

    pub fn tracked(&self, container: &str) -> Option<&Tracker> {
        self.worker
            .containers
            .iter()
            .find(|tracker| tracker.name == container)
    }

    pub fn tracker(&mut self, container: &str) -> &mut Tracker {
        let trackers = &mut self.worker.containers;
        let index = trackers
            .iter()
            .position(|tracker| tracker.name == container)
            .unwrap_or_else(|| {
                trackers.reserve_exact(1);
                trackers.push(Tracker {
                    name: container.into(),
                    ..Tracker::default()
                });
                trackers.len() - 1
            });
        &mut trackers[index]
    }

    pub fn behavior(&self) -> Behavior {
        behavior_of(&self.world.config, &self.pod).unwrap_or_default()
    }

    pub fn container_event(
        &mut self,
        container: &str,
        severity: Severity,
        reason: &str,
        message: String,
    ) {
        self.world.event(
            Some((&self.pod, Some(container))),
            severity,
            reason,
            message,
        );
    }

    pub fn warn(&mut self, reason: &str, message: String) {
        self.world
            .pod_event(&self.pod, Severity::Warning, reason, message);
    }
}
