//! The rule `RestartAllContainers`, which starts a pod anew in its sandbox. See KEP-5532.

use std::task::{Poll, ready};
use std::time::Duration;

use fauxlet_formats::Quirk;

use super::{PodSync, Stage, Tracker};
use crate::api::{Container, RESTART_ALL};
use crate::machine::Exit;

/// A kubelet sees its containers gone at its next look at the runtime.
const RELIST: Duration = Duration::from_secs(1);

impl PodSync<'_> {
    pub(super) fn may_restart_all(&self) -> bool {
        self.world.has(Quirk::RestartAllContainers) && self.pod.has_rule(RESTART_ALL)
    }

    /// Whether a container has ended in a way that asks for it, and has not been removed yet.
    pub(super) fn must_restart_all(&self) -> bool {
        let asks = |container: &Container| {
            let run = self.run_of(&container.name).filter(|it| !it.is_removed);
            let exit = run.and_then(|it| it.exited(self.world.now));
            exit.is_some_and(|it| container.action_after(it.code) == Some(RESTART_ALL))
        };
        matches!(self.worker.stage, Stage::Running)
            && self.may_restart_all()
            && self.pod.init_and_ordinary().any(asks)
    }

    /// Kills all but the ephemeral containers, with no grace and no hook, and then removes them.
    pub(super) fn restart_all(&mut self) -> Poll<()> {
        if !self.must_restart_all() {
            return Poll::Ready(());
        }
        let (pod, now) = (self.pod.clone(), self.world.now);
        (self.worker.starting, self.worker.before_starts) = (None, None);
        let mut last_exit = None;
        for container in pod.init_and_ordinary() {
            self.kill(&container.name, Exit::killed(now));
            let run = self.run_of(&container.name);
            last_exit = last_exit.max(run.and_then(|it| it.exited(now)).map(|it| it.at));
            *self.tracker(&container.name) = Tracker {
                name: container.name.clone(),
                ..Tracker::default()
            };
        }
        ready!(self.until(last_exit.unwrap_or(now) + self.world.scaled(RELIST)));
        for container in pod.init_and_ordinary() {
            let run = self.sandbox_mut().run_mut(&container.name);
            run.into_iter().for_each(|it| it.is_removed = true);
        }
        self.publish();
        Poll::Ready(())
    }
}
