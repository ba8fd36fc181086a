//! Commands that the kubelet runs in a container: its hooks and exec probes.

use std::task::{Poll, ready};

use fauxlet_formats::Quirk;
use fauxlet_shell::{Outcome, System};

use super::PodSync;
use super::slips::unknown_port;
use crate::api::{Hook, Time, seconds};

/// A lifecycle hook that is under way.
#[derive(Clone, Copy)]
pub enum HookRun {
    Until(Time),
    Exec(u32),
    Failed,
}

impl PodSync<'_> {
    pub(super) fn system(&mut self) -> Option<&mut System> {
        self.world
            .machine
            .pods
            .get_mut(self.worker.uid())?
            .system
            .as_deref_mut()
    }

    /// Returns the command's ID, unless the container has no shell for it.
    pub(super) fn exec(&mut self, container: &str, argv: &[String], is_hook: bool) -> Option<u32> {
        let now = self.world.now;
        let sandbox = self.world.machine.pods.get_mut(self.worker.uid())?;
        sandbox
            .run(container)
            .filter(|run| run.process.has_shell())?;
        let id = sandbox
            .system
            .as_mut()?
            .exec(now.unix(), container, argv, is_hook);
        // It may have ended the container.
        sandbox.advance(now);
        id
    }

    pub(super) fn outcome(&mut self, container: &str, id: u32) -> Option<Outcome> {
        self.system()?.take_outcome(container, id)
    }

    pub(super) fn begin_hook(&mut self, container: &str, hook: &Hook) -> HookRun {
        let spec = self.pod.container(container);
        if spec
            .and_then(|it| unknown_port(it, hook.http_get.as_ref()))
            .is_some()
        {
            return HookRun::Failed;
        }
        let sleep = hook
            .sleep
            .as_ref()
            .filter(|_| self.world.has(Quirk::SleepHooks));
        let until = sleep.map_or(self.world.now, |sleep| {
            self.world.after(seconds(sleep.seconds))
        });
        let id = hook
            .exec
            .as_ref()
            .and_then(|exec| self.exec(container, &exec.command, true));
        id.map_or(HookRun::Until(until), HookRun::Exec)
    }

    /// Whether the hook has failed.
    pub(super) fn finish_hook(&mut self, container: &str, hook: HookRun) -> Poll<bool> {
        match hook {
            HookRun::Failed => return Poll::Ready(true),
            HookRun::Exec(id) if let Some(outcome) = self.outcome(container, id) => {
                return Poll::Ready(outcome.code != 0);
            }
            _ if !self.is_running(container) => {}
            HookRun::Exec(_) => return Poll::Pending,
            HookRun::Until(at) => ready!(self.until(at)),
        }
        Poll::Ready(false)
    }
}
