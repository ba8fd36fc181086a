//! Starts one container. See `startContainer` in `kuberuntime_container.go`.

use std::task::{Poll, ready};
use std::time::Duration;

use fauxlet_formats::{Quirk, format_duration};

use super::exec::HookRun;
use super::images::Pull;
use super::start_failure::StartFailure;
use super::status::ended;
use super::{ERROR_RETRY, PodSync, slips};
use crate::api::{Container, Time, Waiting};
use crate::kubelet::backoff::Backoff;
use crate::kubelet::caller::{Reader, unexpected};
use crate::kubelet::device_edits;
use crate::machine::trace::Trace;
use crate::machine::{Exit, Launch, Process, Role, Run, RunBehavior, State, Untold};
use crate::world::{Severity, digest};
use crate::{Call, CdiEdits, Reply};

const FIRST_RESTART_WAIT: Duration = Duration::from_secs(10);
/// A container that runs this long has its back-off forgotten.
const BACKOFF_RESET: Duration = Duration::from_secs(600);

/// A start that is under way. It holds up the rest of the pod, as it does in a real sync.
pub struct Starting {
    container: String,
    step: Step,
}

#[derive(Clone, Copy)]
enum Step {
    Image,
    Pulling(Pull),
    /// The index of the next plugin that wants a PreStartContainer call.
    PreStart(usize),
    Configure,
    Create,
    PostStart(HookRun),
}

impl Starting {
    /// The container that runs but is not probed yet, since its postStart hook has not ended.
    pub fn hidden(&self) -> Option<&str> {
        matches!(self.step, Step::PostStart(_)).then_some(&self.container)
    }
}

impl PodSync<'_> {
    /// A kubelet posts a status as a sync begins, and none while a pull or a hook holds that sync up.
    pub(super) fn note_status_before_starts(&mut self) {
        if self.worker.before_starts.is_some() {
            return;
        }
        let may_wait = |container: &Container| {
            let hooks = container.lifecycle.as_ref();
            hooks.is_some_and(|hooks| hooks.post_start.is_some())
                || self
                    .role(container)
                    .behavior(&self.behavior(), &container.name)
                    .pull_for
                    .is_some()
        };
        if self
            .pod
            .init_and_ordinary()
            .any(|one| !self.is_running(&one.name) && may_wait(one))
        {
            self.worker.before_starts = Some(Box::new(self.status()));
        }
    }

    pub(super) fn begin_start(&mut self, container: &Container) {
        let name = &container.name;
        let shown = self.worker.last_status().container(name);
        if shown.is_some_and(|shown| shown.state.running.is_some()) {
            // However soon it is back, it was not ready in between.
            self.publish();
        }
        self.tracker(name).must_restart = false;
        match self.check_restart_backoff(container) {
            Ok(()) => {
                self.worker.starting = Some(Box::new(Starting {
                    container: name.to_string(),
                    step: Step::Image,
                }))
            }
            Err(failure) => self.fail_start(name, failure),
        }
    }

    /// See `doBackOff` in `kuberuntime_manager.go`.
    fn check_restart_backoff(&mut self, container: &Container) -> Result<(), StartFailure> {
        let name = &container.name;
        let Some(run) = self.run_of(name).filter(|it| !it.is_removed) else {
            return Ok(());
        };
        let finished = run.exit.as_ref().map_or(self.world.now, |exit| exit.at);
        let is_redefined = run.image != container.image || run.resources != container.resources;
        let (now, cap) = (
            self.world.now,
            self.world.config.pool.kubelet.max_container_restart_period,
        );
        let reset = self.world.scaled(BACKOFF_RESET);
        let tracker = self.tracker(name);
        if is_redefined || finished - tracker.last_restart > reset {
            tracker.restarts = Backoff::default();
        }
        let wait = tracker.restarts.current();
        let end = wait.map(|wait| (wait, finished + self.world.scaled(wait)));
        if let Some((wait, end)) = end.filter(|(_, end)| now < *end) {
            let pod = self.pod.log_name();
            let event = format!("Back-off restarting failed container {name} in pod {pod}");
            self.container_event(name, Severity::Warning, "BackOff", event);
            let message = format!(
                "back-off {} restarting failed container={name} pod={pod}",
                format_duration(wait)
            );
            return Err(StartFailure {
                reason: "CrashLoopBackOff",
                message,
                event: None,
                retry: Some(end),
            });
        }
        let tracker = self.tracker(name);
        tracker.restarts.next(FIRST_RESTART_WAIT, cap);
        tracker.last_restart = now;
        Ok(())
    }

    pub(super) fn continue_start(&mut self) -> Poll<()> {
        let pod = self.pod.clone();
        while let Some(starting) = &self.worker.starting {
            let Some(container) = pod.container(&starting.container) else {
                break;
            };
            match ready!(self.take_step(container, starting.step)) {
                Ok(Some(step)) => self
                    .worker
                    .starting
                    .iter_mut()
                    .for_each(|starting| starting.step = step),
                Ok(None) => break,
                Err(failure) => {
                    self.fail_start(&container.name, failure);
                    break;
                }
            }
        }
        if let Some(ended) = self.worker.starting.take() {
            self.worker.reader = Reader::default();
            // Each init container has a sync to itself.
            if pod
                .container(&ended.container)
                .is_some_and(|one| self.role(one) != Role::Ordinary)
            {
                self.worker.before_starts = None;
            }
            // A failed hook has just had its container stopped.
            return self.finish_stops(None);
        }
        Poll::Ready(())
    }

    /// Returns the next step, if there is one.
    fn take_step(
        &mut self,
        container: &Container,
        step: Step,
    ) -> Poll<Result<Option<Step>, StartFailure>> {
        let next = match step {
            Step::Image => self
                .begin_pull(container)?
                .map_or(Step::PreStart(0), Step::Pulling),
            Step::Pulling(pull) => {
                ready!(self.until(pull.done));
                self.finish_pull(container, pull)?;
                Step::PreStart(0)
            }
            Step::PreStart(index) => {
                self.cdi_names(container).map_err(StartFailure::of_config)?;
                let calls = self
                    .managers
                    .devices
                    .pre_start_calls(self.worker.uid(), &container.name);
                let Some(call) = calls.into_iter().nth(index) else {
                    return Poll::Ready(Ok(Some(Step::Configure)));
                };
                ready!(self.worker.caller.poll(self.world, call)).map_err(|error| {
                    StartFailure::of_config(format!(
                        "device plugin PreStartContainer rpc failed with err: {error}"
                    ))
                })?;
                Step::PreStart(index + 1)
            }
            Step::Configure => {
                // It makes all the reads, so that the next step has no more to wait for.
                ready!(self.launch(container, "", 0))
                    .and_then(|_| self.check_user(container))
                    .map_err(StartFailure::of_config)?;
                Step::Create
            }
            Step::Create => {
                let cdi = ready!(self.resolve_cdi(container))?;
                ready!(self.create(container, &cdi))?;
                let hook = container
                    .lifecycle
                    .as_ref()
                    .and_then(|hooks| hooks.post_start.as_ref());
                let Some(hook) = hook else {
                    return Poll::Ready(Ok(None));
                };
                Step::PostStart(self.begin_hook(&container.name, hook))
            }
            Step::PostStart(hook) => {
                return self.finish_post_start(container, hook).map_ok(|()| None);
            }
        };
        Poll::Ready(Ok(Some(next)))
    }

    fn cdi_names(&self, container: &Container) -> Result<Vec<String>, String> {
        let mut names = self
            .managers
            .claims
            .cdi_names(self.world, &self.pod, container)?;
        names.extend(self.managers.devices.cdi_names(
            self.world,
            self.worker.uid(),
            &container.name,
        ));
        Ok(names)
    }

    fn resolve_cdi(&mut self, container: &Container) -> Poll<Result<CdiEdits, StartFailure>> {
        let names = self.cdi_names(container).map_err(StartFailure::of_config)?;
        if names.is_empty() {
            return Poll::Ready(Ok(Vec::new()));
        }
        let cause = match ready!(
            self.worker
                .caller
                .poll(self.world, Call::ResolveCdi { names })
        ) {
            Ok(Reply::Resolved(edits)) => return Poll::Ready(Ok(edits)),
            Ok(Reply::Unresolved(names)) => {
                format!("unresolvable CDI devices {}", names.join(", "))
            }
            Ok(other) => unexpected(&other),
            Err(error) => error,
        };
        let message =
            format!("failed to create containerd container: CDI device injection failed: {cause}");
        Poll::Ready(Err(StartFailure::new("CreateContainerError", message)))
    }

    fn create(&mut self, container: &Container, cdi: &CdiEdits) -> Poll<Result<(), StartFailure>> {
        let edits = device_edits::describe(self.world, self.managers, &self.pod, container, cdi);
        let restart_count = self
            .run_of(&container.name)
            .map_or(0, |run| run.restart_count.saturating_add(1));
        let environment =
            ready!(self.environment(container, false)).map_err(StartFailure::of_config)?;
        let launch = ready!(self.launch(container, &edits, restart_count))
            .map_err(StartFailure::of_config)?;
        if let Some(error) = slips::create_error(container, &environment) {
            return Poll::Ready(Err(StartFailure::new("CreateContainerError", error)));
        }
        let error = self
            .role(container)
            .behavior(&self.behavior(), &container.name)
            .start_error;
        let error = error
            .or_else(|| slips::start_error(&self.pod, container, &environment, launch.as_ref()));
        self.add_run(
            container,
            error.as_deref().map_or(Ok(launch), Err),
            edits,
            restart_count,
        );
        Poll::Ready(self.announce(container, error, restart_count))
    }

    /// `launch` is an error if the runtime cannot start it.
    fn add_run(
        &mut self,
        container: &Container,
        launch: Result<Option<Launch>, &str>,
        edits: String,
        restart_count: i32,
    ) {
        let (name, now, role) = (&container.name, self.world.now, self.role(container));
        let config = &self.world.config;
        let behavior = RunBehavior::new(
            config,
            &self.pod,
            &self.behavior(),
            container,
            restart_count,
        );
        let life = role.default_life(config, &self.pod);
        let id = format!("containerd://{}", digest(self.world.unique())).into();
        let (error, launch) = (launch.as_ref().err().copied(), launch.ok().flatten());
        let state = launch
            .as_ref()
            .map_or(State::Unread, |it| State::Running(it.message.clone()));

        // Of the run before, which this one replaces.
        self.world.tell_of_runs();
        let untold = Some(Untold {
            pod: self.pod.full_name().into(),
            has_start: error.is_none(),
        });
        let sandbox = self.sandbox_mut();
        let log = launch.and_then(|launch| sandbox.launch(now, launch));
        // A new sandbox begins with its init containers' records purged.
        let before = sandbox
            .run(name)
            .filter(|run| run.sandbox == sandbox.attempt || role == Role::Ordinary);
        let run = Run {
            name: name.clone(),
            id,
            image: container.image.clone(),
            restart_count,
            sandbox: sandbox.attempt,
            started: if error.is_some() {
                Time::default()
            } else {
                now
            },
            exit: error
                .as_ref()
                .map(|error| Exit::with_reason(now, 128, "StartError", error)),
            resources: container.resources.clone(),
            behavior: RunBehavior::default(),
            process: Process::new(state, life),
            previous: before.and_then(|run| ended(run, now)),
            trace: Trace::of(edits, before, log),
            untold,
            is_removed: false,
        };
        sandbox.containers.retain(|run| run.name != *name);
        sandbox.containers.reserve_exact(1);
        sandbox.containers.push(run);
        if error.is_none() {
            sandbox.behave(name, behavior, now);
        }
        let tracker = self.tracker(name);
        (tracker.failure, tracker.retry, tracker.probes) = (None, None, None);
    }

    fn announce(
        &mut self,
        container: &Container,
        error: Option<String>,
        restart_count: i32,
    ) -> Result<(), StartFailure> {
        let name = &container.name;
        let is_terse = self.world.has(Quirk::TerseContainerEvents);
        let colon = if self.world.has(Quirk::CreatedEventColon) {
            ":"
        } else {
            ""
        };
        let created = if is_terse {
            "Container created".to_owned()
        } else {
            format!("Created container{colon} {name}")
        };
        self.container_event(name, Severity::Normal, "Created", created);
        if let Some(error) = error {
            // The exit brings on the next sync, and with it the back-off.
            let retry = Some(self.world.after(Duration::from_secs(1)));
            return Err(StartFailure {
                retry,
                ..StartFailure::new("RunContainerError", error)
            });
        }
        let started = if is_terse {
            "Container started".to_owned()
        } else {
            format!("Started container {name}")
        };
        self.container_event(name, Severity::Normal, "Started", started);
        self.watch(container, true);
        if restart_count > 0 {
            self.world.note(
                "container-restarted",
                Some(&self.pod),
                format!("{name}, restart {restart_count}"),
            );
        }
        Ok(())
    }

    fn finish_post_start(
        &mut self,
        container: &Container,
        hook: HookRun,
    ) -> Poll<Result<(), StartFailure>> {
        let name = &container.name;
        if !ready!(self.finish_hook(name, hook)) {
            return Poll::Ready(Ok(()));
        }
        self.container_event(
            name,
            Severity::Warning,
            "FailedPostStartHook",
            "PostStartHook failed".into(),
        );
        self.begin_stop(name, "FailedPostStartHook".into(), self.worker.own_grace());
        let (message, retry) = (
            "PostStartHook failed".to_owned(),
            Some(self.world.after(Duration::from_secs(1))),
        );
        Poll::Ready(Err(StartFailure {
            reason: "PostStartHookError",
            message,
            event: None,
            retry,
        }))
    }

    fn fail_start(&mut self, container: &str, failure: StartFailure) {
        if let Some(event) = failure.event {
            self.container_event(
                container,
                Severity::Warning,
                "Failed",
                format!("Error: {event}"),
            );
        }
        let waiting = Waiting {
            reason: failure.reason.to_owned(),
            message: failure.message,
        };
        if self.tracker(container).failure.as_deref() != Some(&waiting) {
            let note = format!("{container}: {}: {}", waiting.reason, waiting.message);
            self.world.note("container-waiting", Some(&self.pod), note);
        }
        let retry = failure
            .retry
            .unwrap_or_else(|| self.world.after_jittered(&self.pod, ERROR_RETRY));
        let tracker = self.tracker(container);
        (tracker.failure, tracker.retry) = (Some(Box::new(waiting)), Some(retry));
    }
}
