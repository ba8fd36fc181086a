//! Works out a pod's status. See `generateAPIPodStatus` in `kubelet_pods.go`.

use fauxlet_formats::Quirk;

use super::images::image_id;
use super::{PodSync, Stage, Verdict, VerdictKind};
use crate::api::{
    Container, ContainerState, ContainerStatus, Phase, PodStatus, RestartPolicy, Running,
    Terminated, Time, VolumeMount, Waiting,
};
use crate::image_name::full_image_name;
use crate::machine::{Role, Run};
use crate::resources::{requests, size};

/// How a run ended, if it has.
pub fn ended(run: &Run, now: Time) -> Option<Box<Terminated>> {
    let exit = run.exited(now)?;
    if run.is_removed {
        let Waiting { reason, message } = removed();
        return Some(Box::new(Terminated {
            exit_code: 137,
            reason,
            message,
            ..Terminated::default()
        }));
    }
    Some(Box::new(Terminated {
        exit_code: exit.code,
        reason: exit.reason.clone(),
        message: exit.message.clone(),
        started_at: Some(run.started.whole_seconds()),
        finished_at: Some(exit.at.whole_seconds()),
        container_id: run.id.clone(),
    }))
}

fn removed() -> Waiting {
    Waiting {
        reason: "RestartingAllContainers".to_owned(),
        message: "The container is removed because RestartAllContainers in place".to_owned(),
    }
}

fn waiting(waiting: Waiting) -> ContainerState {
    ContainerState {
        waiting: Some(Box::new(waiting)),
        ..ContainerState::default()
    }
}

fn terminated(end: Option<Box<Terminated>>) -> ContainerState {
    ContainerState {
        terminated: end,
        ..ContainerState::default()
    }
}

/// Whether the container has never got as far as running.
fn is_unborn(status: &ContainerStatus) -> bool {
    status.state.waiting.is_some() && status.last_state.terminated.is_none()
}

impl PodSync<'_> {
    fn last(&self) -> &PodStatus {
        self.worker.publisher.last(&self.worker.api)
    }

    pub(super) fn start_time(&self) -> Time {
        self.last()
            .start_time
            .unwrap_or(self.world.now.whole_seconds())
    }

    pub(super) fn observed_generation(&self) -> Option<i64> {
        let generation = self.pod.metadata.generation;
        (generation > 0 && self.world.has(Quirk::ObservedGeneration)).then_some(generation)
    }

    pub(super) fn status(&self) -> PodStatus {
        let verdict = self.worker.verdict.as_deref();
        let mut status = PodStatus {
            start_time: Some(self.start_time()),
            observed_generation: self.observed_generation(),
            ..PodStatus::default()
        };
        if let Some(Verdict {
            kind: VerdictKind::Rejected,
            reason,
            message,
        }) = verdict
        {
            let message = Some(format!("Pod was rejected: {message}"));
            return PodStatus {
                phase: Phase::Failed,
                reason: Some(reason.clone()),
                message,
                ..status
            };
        }
        self.add_containers(&mut status);
        self.add_addresses(&mut status);

        let is_over = matches!(self.worker.stage, Stage::Terminated);
        let last = self.last();
        // Somebody else may have ended the pod, as the pod garbage collector does.
        let settled = [last, &self.worker.api.status]
            .into_iter()
            .find(|status| status.phase.is_terminal());
        let phase = match (
            settled,
            verdict.map(|verdict| &verdict.kind),
            self.phase(&status, is_over),
        ) {
            (Some(settled), ..) => settled.phase,
            (None, Some(VerdictKind::Failed), _) => Phase::Failed,
            (None, Some(_), phase) if is_over && phase != Phase::Succeeded => Phase::Failed,
            (None, _, phase) => phase,
        };
        status.conditions = self.conditions(&status, phase, is_over);
        // A terminal phase is shown only when all that the pod held is free.
        status.phase = match settled {
            Some(settled) => settled.phase,
            None if is_over && !phase.is_terminal() => Phase::Failed,
            None if !is_over && phase.is_terminal() => self.phase_while_ending(&status),
            None => phase,
        };
        if self.world.has(Quirk::PodLevelResize) {
            let quirks = self.world.config.quirks;
            status.allocated_resources = requests(&self.pod, quirks);
            status.resources = Some(size(&self.pod, quirks, status.phase == Phase::Running).into());
        }
        if let Some(settled) = settled {
            (status.reason, status.message) = (settled.reason.clone(), settled.message.clone());
        } else if let Some(verdict) = verdict.filter(|_| status.phase == Phase::Failed) {
            (status.reason, status.message) =
                (Some(verdict.reason.clone()), Some(verdict.message.clone()));
        }
        if is_over {
            self.close_containers(&mut status);
        }
        status
    }

    /// The phase that was last shown, or would have been had the kubelet looked in between.
    fn phase_while_ending(&self, status: &PodStatus) -> Phase {
        if status.container_statuses.iter().any(is_unborn) {
            self.last().phase
        } else {
            Phase::Running
        }
    }

    fn add_containers(&self, status: &mut PodStatus) {
        let spec = &self.pod.spec;
        let of = |list: &[Container]| {
            list.iter()
                .map(|container| self.container_status(container))
                .collect()
        };
        status.init_container_statuses = of(&spec.init_containers);
        status.container_statuses = of(&spec.containers);
        status.ephemeral_container_statuses = of(&spec.ephemeral_containers);
        status
            .container_statuses
            .sort_by(|a, b| a.name.cmp(&b.name));
        status
            .ephemeral_container_statuses
            .sort_by(|a, b| a.name.cmp(&b.name));
    }

    fn add_addresses(&self, status: &mut PodStatus) {
        (status.host_ip, status.pod_ip) = (self.host_ip(), self.pod_ip());
    }

    fn container_status(&self, container: &Container) -> ContainerStatus {
        let (name, role, now) = (&container.name, self.role(container), self.world.now);
        let reason = if self.pod.spec.init_containers.is_empty() {
            "ContainerCreating"
        } else {
            "PodInitializing"
        };
        let mut status = ContainerStatus {
            name: name.clone(),
            image: container.image.clone(),
            state: waiting(Waiting {
                reason: reason.to_owned(),
                message: String::new(),
            }),
            volume_mounts: self.volume_mounts(container),
            started: (role != Role::Ephemeral).then_some(false),
            ..ContainerStatus::default()
        };

        match (self.run_of(name), self.last().container(name)) {
            (Some(_), Some(shown))
                if shown.state.running.is_some() && self.has_died_unseen(name) =>
            {
                return shown.clone();
            }
            (Some(run), _) => self.describe_run(&mut status, container, run),
            (None, Some(shown)) if shown.state.terminated.is_some() => return shown.clone(),
            _ => {}
        }
        if role == Role::Ordinary && self.world.has(Quirk::ResourceHealth) {
            let plugins = self
                .managers
                .devices
                .health_of(&self.pod.metadata.uid, name);
            let drivers = self
                .managers
                .claims
                .health_of(self.world, &self.pod, container);
            status.allocated_resources_status = plugins.into_iter().chain(drivers).collect();
        }
        let code = self
            .run_of(name)
            .and_then(|run| run.exited(now))
            .map(|exit| exit.code);
        // The kubelet asks the pod's policy here, even for a sidecar.
        let is_wanted = |code| match self.pod.spec.restart_policy {
            RestartPolicy::Never if role == Role::Sidecar => false,
            RestartPolicy::OnFailure if role == Role::Sidecar => code != 0,
            _ => self.restarts_after(container, code),
        };
        let is_due = self.pod.metadata.deletion_timestamp.is_none()
            && !self.is_running(name)
            && code.is_none_or(is_wanted);
        if let Some(failure) = self
            .tracked(name)
            .and_then(|tracker| tracker.failure.as_deref())
            .filter(|_| is_due)
        {
            let before = std::mem::replace(&mut status.state, waiting(failure.clone()));
            status.last_state = terminated(
                before
                    .terminated
                    .or(before.waiting.and(status.last_state.terminated.take())),
            );
        }
        status
    }

    /// A kubelet that is stopping a pod looks at its containers again only when all have stopped.
    fn has_died_unseen(&self, container: &str) -> bool {
        self.tracked(container)
            .is_some_and(|tracker| tracker.ends_with_pod)
            && !self.is_running(container)
            && !self.running_names().is_empty()
    }

    fn describe_run(&self, status: &mut ContainerStatus, container: &Container, run: &Run) {
        let (role, now) = (self.role(container), self.world.now);
        let image = full_image_name(&run.image);
        status.image_id = image_id(&image, self.world.machine.images.contains(&image)).into();
        status.image = image.into();
        status.container_id = run.id.clone();
        status.restart_count = run.restart_count;
        let is_running = run.is_running(now);
        if is_running {
            let running = Some(Running {
                started_at: Some(run.started.whole_seconds()),
            });
            status.state = ContainerState {
                running,
                ..ContainerState::default()
            };
            status.last_state = terminated(run.previous.clone());
        } else if run.is_removed {
            (status.state, status.last_state) = (waiting(removed()), terminated(ended(run, now)));
            status.restart_count = run.restart_count.saturating_add(1);
        } else {
            // The runtime keeps one dead run of a container, so the one before is gone.
            status.state = terminated(ended(run, now));
        }
        if role != Role::Ephemeral {
            status.started = Some(self.is_started(container));
            status.ready = if role == Role::Init {
                run.has_succeeded(now) && !run.is_removed
            } else {
                self.is_ready(container)
            };
        }
        if self.world.has(Quirk::InPlaceResize) {
            status.allocated_resources = container.resources.requests.clone();
            status.resources = Some(
                if is_running {
                    &run.resources
                } else {
                    &container.resources
                }
                .clone(),
            );
        }
    }

    fn volume_mounts(&self, container: &Container) -> Box<[VolumeMount]> {
        let mounts = container
            .volume_mounts
            .iter()
            .filter(|_| self.world.has(Quirk::VolumeMountStatus));
        let resolve = |mount: &VolumeMount| {
            let is_recursive = mount
                .recursive_read_only
                .as_deref()
                .is_some_and(|mode| mode != "Disabled");
            let mode = if is_recursive { "Enabled" } else { "Disabled" };
            VolumeMount {
                recursive_read_only: mount.read_only.then(|| mode.into()),
                bind_mount_options: None,
                sub_path: None,
                sub_path_expr: None,
                ..mount.clone()
            }
        };
        mounts.map(resolve).collect()
    }

    /// See `getPhase`.
    fn phase(&self, status: &PodStatus, is_over: bool) -> Phase {
        let ordinary = &status.container_statuses;
        let is_running = |status: &ContainerStatus| status.state.running.is_some();
        let has_begun = ordinary.iter().any(|status| status.state.waiting.is_none());
        let mut init = self
            .pod
            .spec
            .init_containers
            .iter()
            .zip(&status.init_container_statuses);
        let is_initializing = init.any(|(container, status)| match self.role(container) {
            Role::Sidecar => {
                is_unborn(status)
                    || is_running(status) && status.started != Some(true) && !has_begun
            }
            _ => is_unborn(status) || is_running(status),
        });
        let has_succeeded = |status: &ContainerStatus| {
            status
                .state
                .terminated
                .as_ref()
                .is_some_and(|end| end.exit_code == 0)
        };
        if self.has_failed_to_initialize() {
            Phase::Failed
        } else if is_initializing || ordinary.iter().any(is_unborn) {
            Phase::Pending
        } else if status
            .init_container_statuses
            .iter()
            .chain(ordinary)
            .any(is_running)
            || !is_over
                && self
                    .pod
                    .spec
                    .containers
                    .iter()
                    .any(|container| self.final_code(container).is_none())
        {
            Phase::Running
        } else if ordinary.iter().all(has_succeeded) {
            Phase::Succeeded
        } else {
            Phase::Failed
        }
    }

    /// Gives an end to each container that could have run and has none. See `TerminatePod` in
    /// `status_manager.go`.
    fn close_containers(&self, status: &mut PodStatus) {
        let init = &mut status.init_container_statuses;
        let is_initialized = status
            .container_statuses
            .iter()
            .any(|status| !is_unborn(status))
            || init.last().is_none_or(|last| {
                last.state
                    .terminated
                    .as_ref()
                    .is_some_and(|end| end.exit_code == 0 && last.ready)
            });
        let reached = init
            .iter()
            .rposition(|status| !is_unborn(status))
            .unwrap_or(0);
        let ordinary = status
            .container_statuses
            .iter_mut()
            .filter(|_| is_initialized);
        for status in init
            .iter_mut()
            .take(reached + 1)
            .chain(ordinary)
            .filter(|status| status.state.terminated.is_none())
        {
            status.state = terminated(Some(Box::new(Terminated {
                exit_code: 137,
                reason: "ContainerStatusUnknown".to_owned(),
                message: "The container could not be located when the pod was terminated"
                    .to_owned(),
                ..Terminated::default()
            })));
        }
    }
}
