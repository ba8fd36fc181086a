//! Stops containers and pods. See `killContainer` in `kuberuntime_container.go`.

use std::task::{Poll, ready};
use std::time::Duration;

use super::exec::HookRun;
use super::{ERROR_RETRY, PodSync, Stage};
use crate::api::Time;
use crate::machine::{Exit, Role};
use crate::world::Severity;

/// The least time between SIGTERM and SIGKILL.
const LEAST_GRACE: Duration = Duration::from_secs(2);

/// A container that is being stopped.
#[derive(Clone, Copy)]
pub struct Stopping {
    /// The end of its grace period.
    deadline: Time,
    step: Step,
}

#[derive(Clone, Copy)]
enum Step {
    PreStop(HookRun),
    /// A sidecar waits here for the containers that must end before it.
    Turn,
    Signalled {
        at: Time,
    },
}

impl PodSync<'_> {
    /// Stops the containers and the sandbox, and releases the claims and the volumes.
    pub(super) fn wind_down(&mut self) -> Poll<()> {
        let Stage::Terminating { grace, deadline } = self.worker.stage else {
            return Poll::Ready(());
        };
        self.run_probes();
        for name in self.running_names() {
            self.begin_stop(&name, format!("Stopping container {name}"), grace);
            self.tracker(&name).ends_with_pod = true;
        }
        ready!(self.finish_stops(Some(deadline)));
        if let Some(sandbox) = self.world.machine.pods.get_mut(self.worker.uid()) {
            (sandbox.is_ready, sandbox.address) = (false, None);
        }
        ready!(self.await_retry());
        let worker = &mut *self.worker;
        let uid = &self.pod.metadata.uid;
        if let Err(failure) = ready!(self.managers.claims.unprepare(
            self.world,
            uid,
            &mut worker.batches,
            &mut worker.caller
        )) {
            self.world
                .note("unprepare-failed", Some(&self.pod), failure.to_string());
            return self.retry_after(ERROR_RETRY, failure.wants_driver());
        }
        self.managers.volumes.release(&self.pod.metadata.uid);
        self.managers.images.forget(&self.pod.metadata.uid);
        Poll::Ready(())
    }

    pub(super) fn running_names(&self) -> Vec<String> {
        let running = self
            .sandbox()
            .into_iter()
            .flat_map(|sandbox| sandbox.running(self.world.now));
        running.map(|run| run.name.to_string()).collect()
    }

    /// Does nothing if the container is being stopped already.
    pub(super) fn begin_stop(&mut self, container: &str, message: String, grace: Duration) {
        if self.tracker(container).stopping.is_some() {
            return;
        }
        self.container_event(container, Severity::Normal, "Killing", message);
        let pod = self.pod.clone();
        let hooks = pod
            .container(container)
            .and_then(|spec| spec.lifecycle.as_ref());
        let hook = hooks
            .and_then(|hooks| hooks.pre_stop.as_ref())
            .filter(|_| !grace.is_zero());
        let step = hook.map_or(Step::Turn, |hook| {
            Step::PreStop(self.begin_hook(container, hook))
        });
        let deadline = self.world.after(grace);
        self.tracker(container).stopping = Some(Box::new(Stopping { deadline, step }));
    }

    /// Ready once no container is being stopped. The whole pod is, if it has a `pod_deadline`.
    pub(super) fn finish_stops(&mut self, pod_deadline: Option<Time>) -> Poll<()> {
        loop {
            let trackers = self.worker.containers.iter();
            let stops: Vec<(String, Stopping)> = trackers
                .filter_map(|tracker| {
                    Some((tracker.name.to_string(), **tracker.stopping.as_ref()?))
                })
                .collect();
            if stops.is_empty() {
                return Poll::Ready(());
            }
            let mut has_ended_one = false;
            for (name, mut stopping) in stops {
                stopping.deadline =
                    pod_deadline.map_or(stopping.deadline, |at| at.min(stopping.deadline));
                let _waiting = self.continue_stop(&name, &mut stopping, pod_deadline.is_some());
                let is_running = self.is_running(&name);
                has_ended_one |= !is_running;
                self.tracker(&name).stopping = is_running.then(|| Box::new(stopping));
            }
            // One that has ended may have been holding a sidecar up.
            if !has_ended_one {
                return Poll::Pending;
            }
        }
    }

    fn continue_stop(
        &mut self,
        container: &str,
        stopping: &mut Stopping,
        in_order: bool,
    ) -> Poll<()> {
        while self.is_running(container) {
            match stopping.step {
                Step::PreStop(hook) => {
                    let has_failed = self.finish_hook(container, hook);
                    if has_failed.is_pending() {
                        ready!(self.until(stopping.deadline));
                    } else if has_failed == Poll::Ready(true) {
                        self.container_event(
                            container,
                            Severity::Warning,
                            "FailedPreStopHook",
                            "PreStopHook failed".into(),
                        );
                    }
                    stopping.step = Step::Turn;
                }
                Step::Turn => {
                    if in_order && self.must_outlast_others(container) {
                        ready!(self.until(stopping.deadline));
                    }
                    let at = self.world.now;
                    self.sandbox_mut().terminate(container, at);
                    stopping.step = Step::Signalled { at };
                }
                Step::Signalled { at } => {
                    ready!(self.until(stopping.deadline.max(at + self.world.scaled(LEAST_GRACE))));
                    self.kill(container, Exit::killed(self.world.now));
                }
            }
        }
        Poll::Ready(())
    }

    pub(super) fn kill(&mut self, container: &str, exit: Exit) {
        let (now, sandbox) = (self.world.now, self.sandbox_mut());
        sandbox
            .run_mut(container)
            .into_iter()
            .for_each(|run| run.end_by(exit.clone()));
        sandbox.advance(now);
    }

    /// Whether this is a sidecar, and an ordinary container or a later sidecar still runs.
    fn must_outlast_others(&self, container: &str) -> bool {
        let mut rest = self
            .pod
            .init_and_ordinary()
            .skip_while(|spec| spec.name != container);
        rest.next()
            .is_some_and(|spec| self.role(spec) == Role::Sidecar)
            && rest.any(|later| self.role(later) != Role::Init && self.is_running(&later.name))
    }
}
