//! Decides what a running pod needs next. See `computePodActions` in `kuberuntime_manager.go`.

use std::task::{Poll, ready};

use fauxlet_formats::Quirk;

use super::{PodSync, Verdict, VerdictKind};
use crate::api::{Container, RestartPolicy, seconds};
use crate::kubelet::admission::{ResizeNews, resize_event};
use crate::machine::{Role, Run};
use crate::resources::{CPU, MEMORY};
use crate::world::Severity;

impl PodSync<'_> {
    /// Takes steps until the pod is as it should be, must wait, or begins to terminate.
    pub(super) fn keep_running(&mut self) -> Poll<()> {
        loop {
            self.run_probes();
            if self.has_expired() || self.is_evicted_for_storage() {
                return Poll::Ready(());
            }
            ready!(self.restart_all());
            ready!(self.finish_stops(None));
            ready!(self.continue_start());
            // What has just started may have ended at once.
            ready!(self.restart_all());
            if self.has_run_its_course() {
                self.worker.terminate(self.world, self.worker.own_grace());
                return Poll::Ready(());
            }
            if !self.world.has(Quirk::SandboxShowsAtOnce) {
                self.note_status_before_starts();
            }
            ready!(self.ensure_sandbox());
            if self.world.has(Quirk::SandboxShowsAtOnce) {
                self.note_status_before_starts();
            }
            // What has just started may be started or ready at once.
            self.run_probes();
            if self.stop_misfits() {
                continue;
            }
            let pod = self.pod.clone();
            let wanted = self.wanted(&pod);
            let Some(container) = wanted.into_iter().find(|container| self.may_try(container))
            else {
                self.finish_resize();
                return Poll::Ready(());
            };
            self.begin_start(container);
        }
    }

    /// Ends the pod if its `activeDeadlineSeconds` have passed.
    fn has_expired(&mut self) -> bool {
        let Some(allowed) = self.pod.spec.active_deadline_seconds else {
            return false;
        };
        if self
            .until(self.start_time() + seconds(allowed))
            .is_pending()
        {
            return false;
        }
        let reason = "DeadlineExceeded";
        let message = "Pod was active on the node longer than the specified deadline";
        self.world
            .pod_event(&self.pod, Severity::Normal, reason, message.into());
        let verdict = Verdict {
            kind: VerdictKind::Failed,
            reason: reason.into(),
            message: message.into(),
        };
        self.worker
            .condemn(self.world, verdict, self.worker.own_grace());
        true
    }

    pub(super) fn role(&self, container: &Container) -> Role {
        Role::of(&self.pod, container, self.world.config.quirks)
    }

    /// Whether its policy starts the container again after it exits with this code.
    pub(super) fn restarts_after(&self, container: &Container, code: i32) -> bool {
        let has_rules = self.world.has(Quirk::ContainerRestartRules);
        let is_ruled = has_rules && container.action_after(code) == Some("Restart");
        let policy = container
            .restart_policy
            .filter(|_| has_rules)
            .unwrap_or(self.pod.spec.restart_policy);
        match (self.role(container), policy) {
            (Role::Ephemeral, _) => false,
            (Role::Sidecar, _) => true,
            (Role::Init, _) if code == 0 => false,
            (_, RestartPolicy::Always) => true,
            (_, RestartPolicy::OnFailure) => is_ruled || code != 0,
            (_, RestartPolicy::Never) => is_ruled,
        }
    }

    /// The exit code of a container that has ended and will not run again.
    pub(super) fn final_code(&self, container: &Container) -> Option<i32> {
        let run = self.run_of(&container.name).filter(|it| !it.is_removed)?;
        let code = run
            .exited(self.world.now)
            .filter(|_| !self.must_restart_all())?
            .code;
        let must_restart = self
            .tracked(&container.name)
            .is_some_and(|tracker| tracker.must_restart);
        (!must_restart && !self.restarts_after(container, code)).then_some(code)
    }

    pub(super) fn has_failed_to_initialize(&self) -> bool {
        let mut init = self.pod.spec.init_containers.iter();
        init.any(|container| self.final_code(container).is_some_and(|code| code != 0))
    }

    fn has_run_its_course(&self) -> bool {
        let is_stranded = self.pod.spec.restart_policy == RestartPolicy::Never
            && self
                .sandbox()
                .is_some_and(|sandbox| !sandbox.is_ready && !sandbox.containers.is_empty());
        is_stranded
            || self.has_failed_to_initialize()
            || self
                .pod
                .spec
                .containers
                .iter()
                .all(|container| self.final_code(container).is_some())
    }

    /// The container's run in the sandbox that the pod has now.
    fn current_run(&self, container: &Container) -> Option<&Run> {
        let sandbox = self.sandbox()?;
        sandbox
            .run(&container.name)
            .filter(|run| run.sandbox == sandbox.attempt && !run.is_removed)
    }

    /// How many init containers are behind the pod in this sandbox.
    fn initialized(&self) -> usize {
        let spec = &self.pod.spec;
        if spec
            .containers
            .iter()
            .any(|container| self.current_run(container).is_some())
        {
            return spec.init_containers.len();
        }
        let latest =
            spec.init_containers
                .iter()
                .enumerate()
                .rev()
                .find_map(|(index, container)| {
                    let run = self.current_run(container)?;
                    let has_passed = match self.role(container) {
                        Role::Sidecar => self.is_started(container),
                        _ => run.has_succeeded(self.world.now),
                    };
                    Some(index + usize::from(has_passed))
                });
        latest.unwrap_or(0)
    }

    /// The containers that should run and do not, in the order in which they start.
    fn wanted<'p>(&self, pod: &'p crate::api::Pod) -> Vec<&'p Container> {
        let spec = &pod.spec;
        let done = self.initialized();
        let ephemeral = spec
            .ephemeral_containers
            .iter()
            .filter(|one| self.run_of(&one.name).is_none());
        let init = spec.init_containers.iter().enumerate();
        let init = init.filter(|&(index, one)| {
            index == done || index < done && self.role(one) == Role::Sidecar
        });
        let ordinary = spec
            .containers
            .iter()
            .filter(|_| done == spec.init_containers.len());
        let ordinary = ordinary.filter(|one| self.final_code(one).is_none());
        let all = ephemeral.chain(init.map(|(_, one)| one)).chain(ordinary);
        all.filter(|one| !self.is_running(&one.name)).collect()
    }

    fn may_try(&mut self, container: &Container) -> bool {
        let retry = self
            .tracked(&container.name)
            .and_then(|tracker| tracker.retry);
        retry.is_none_or(|at| self.until(at).is_ready())
    }

    /// Begins to stop the containers that may not go on as they are, and resizes those that may.
    fn stop_misfits(&mut self) -> bool {
        let pod = self.pod.clone();
        let mut has_begun = false;
        for container in pod.init_and_ordinary() {
            let name = &container.name;
            let Some(run) = self
                .run_of(name)
                .filter(|run| run.is_running(self.world.now))
            else {
                continue;
            };
            let is_init = self.role(container) == Role::Init;
            if is_init && !self.world.has(Quirk::InitContainerResize) {
                continue;
            }
            let (cause, restarts, grace) = if !is_init && run.image != container.image {
                ("definition changed".to_owned(), true, None)
            } else if let Some((kind, probe)) = self.fatal_probe(container) {
                let restarts = self.restarts_after(container, 1);
                (
                    format!("failed {kind} probe"),
                    restarts,
                    probe.termination_grace_period_seconds,
                )
            } else if resize_needs_restart(container, run) {
                ("resize requires restart".to_owned(), true, None)
            } else {
                let run = self.world.machine.run_mut(&pod.metadata.uid, name);
                if let Some(run) = run.filter(|run| run.resources != container.resources) {
                    run.resources = container.resources.clone();
                }
                continue;
            };
            let is_resize = cause.starts_with("resize");
            let mut others = pod
                .spec
                .containers
                .iter()
                .filter(|other| other.name != *name);
            // With nothing left to keep, the kubelet kills the pod and not the container.
            let (message, grace) = if self.role(container) == Role::Sidecar && !is_resize {
                (format!("Init container {name} {cause}"), grace)
            } else if !restarts && others.all(|other| self.final_code(other).is_some()) {
                (format!("Stopping container {name}"), None)
            } else {
                let sequel = if restarts && !is_resize {
                    ", will be restarted"
                } else {
                    ""
                };
                (format!("Container {name} {cause}{sequel}"), grace)
            };
            self.begin_stop(
                name,
                message,
                grace.map_or(self.worker.own_grace(), seconds),
            );
            let tracker = self.tracker(name);
            tracker.must_restart = restarts;
            if !cause.ends_with("probe") {
                // The back-off belongs to a container as it was defined.
                tracker.restarts = Default::default();
            }
            has_begun = true;
        }
        has_begun
    }

    fn finish_resize(&mut self) {
        if std::mem::take(&mut self.worker.resize.is_in_progress) {
            resize_event(self.world, &self.pod, ResizeNews::Completed);
        }
    }
}

fn resize_needs_restart(container: &Container, run: &Run) -> bool {
    let (wanted, actual) = (&container.resources, &run.resources);
    container.resize_policy.iter().any(|policy| {
        let name = policy.resource_name.as_str();
        let has_changed = wanted.requests.get(name) != actual.requests.get(name)
            || wanted.limits.get(name) != actual.limits.get(name);
        policy.restart_policy == "RestartContainer" && [CPU, MEMORY].contains(&name) && has_changed
    })
}
