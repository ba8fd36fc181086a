//! Startup, readiness and liveness probes. See `prober/worker.go`.
//!
//! A probe that passes and will go on passing is not run, so a healthy pod never wakes its node.

use std::task::Poll;
use std::time::Duration;

use fauxlet_formats::{ProbeKind, Quirk, format_duration};

use super::env::Expander;
use super::slips::unknown_port;
use super::{PodSync, Stage};
use crate::api::{Container, Probe, Time, seconds};
use crate::machine::Role;
use crate::world::Severity;

const KINDS: [ProbeKind; 3] = [
    ProbeKind::Startup,
    ProbeKind::Readiness,
    ProbeKind::Liveness,
];

/// The probers of one run of a container, in the order of [`KINDS`].
pub struct Probes([Prober; 3]);

#[derive(Clone, Copy, Default)]
struct Prober {
    /// Unset until enough probes in a row have agreed.
    result: Option<bool>,
    /// The last outcome, and how often in a row it has come.
    streak: (bool, u32),
    /// One of its ticks; the others lie whole periods away.
    anchor: Time,
    next: Option<Time>,
    /// The ID of its command while that runs, and when it times out.
    running: Option<(u32, Time)>,
    /// While it rests because it would go on passing: how often the pod's files had changed.
    rests_since: Option<u64>,
}

/// What one probe came to.
struct Attempt {
    /// Its output, if it failed.
    failure: Option<String>,
    /// Whether it would end the same way while no file changes.
    is_steady: bool,
}

impl Probes {
    /// Has those that rest run again.
    pub fn wake(&mut self) {
        for prober in &mut self.0 {
            prober.rests_since = prober.rests_since.map(|_| u64::MAX);
        }
    }
}

fn probe_of(container: &Container, kind: ProbeKind) -> Option<&Probe> {
    match kind {
        ProbeKind::Startup => container.startup_probe.as_deref(),
        ProbeKind::Readiness => container.readiness_probe.as_deref(),
        ProbeKind::Liveness => container.liveness_probe.as_deref(),
    }
}

impl PodSync<'_> {
    fn result(&self, container: &Container, kind: ProbeKind) -> Option<bool> {
        self.tracked(&container.name)?.probes.as_ref()?.0[kind as usize].result
    }

    pub(super) fn is_started(&self, container: &Container) -> bool {
        self.is_running(&container.name)
            && (container.startup_probe.is_none()
                || self.result(container, ProbeKind::Startup) == Some(true))
    }

    /// With no probe, a container is as ready as its behaviour says.
    pub(super) fn is_ready(&self, container: &Container) -> bool {
        let Some(run) = self
            .run_of(&container.name)
            .filter(|_| self.is_started(container))
        else {
            return false;
        };
        match container.readiness_probe {
            Some(_) => self.result(container, ProbeKind::Readiness) == Some(true),
            None => run
                .behavior
                .passes(ProbeKind::Readiness, self.world.now - run.started),
        }
    }

    /// The probe whose failure calls for the container to be killed.
    pub(super) fn fatal_probe<'c>(
        &self,
        container: &'c Container,
    ) -> Option<(&'static str, &'c Probe)> {
        let fatal = [
            ("liveness", ProbeKind::Liveness),
            ("startup", ProbeKind::Startup),
        ];
        let (name, kind) = fatal
            .into_iter()
            .find(|&(_, kind)| self.result(container, kind) == Some(false))?;
        Some((name, probe_of(container, kind)?))
    }

    fn period(&self, probe: &Probe) -> Duration {
        self.world.scaled(seconds(probe.period_seconds.max(1)))
    }

    /// The prober's first tick that is not before `from`.
    fn tick(&self, probe: &Probe, prober: &Prober, from: Time) -> Time {
        let period = self.period(probe).as_nanos();
        let nanos = (from - prober.anchor).as_nanos().div_ceil(period) * period;
        prober.anchor + Duration::from_nanos(nanos.try_into().unwrap_or(u64::MAX))
    }

    /// Sets probers on a container that has just started, or that an earlier kubelet started.
    pub(super) fn watch(&mut self, container: &Container, is_new: bool) {
        let Some(started) = self.run_of(&container.name).map(|run| run.started) else {
            return;
        };
        if KINDS
            .iter()
            .all(|&kind| probe_of(container, kind).is_none())
        {
            return;
        }
        let remembers =
            !is_new && (self.managers.is_resuming || self.world.has(Quirk::RestartKeepsReadiness));
        let shown = self
            .worker
            .api
            .status
            .container(&container.name)
            .filter(|_| remembers);
        let known = [
            shown.and_then(|shown| shown.started),
            shown.map(|shown| shown.ready),
            None,
        ];
        let probers = KINDS.map(|kind| {
            let Some(probe) = probe_of(container, kind) else {
                return Prober::default();
            };
            // A kubelet that has just started spreads its probes over their period.
            let phase = if is_new {
                1.0
            } else {
                self.world
                    .config
                    .seed_of(&self.pod)
                    .text(&container.name)
                    .turn(kind as u64)
                    .rng()
                    .f64()
            };
            let anchor = self.world.now + self.period(probe).mul_f64(phase);
            let mut prober = Prober {
                result: known[kind as usize].filter(|&passed| passed),
                anchor,
                ..Prober::default()
            };
            let allowed = started + self.world.scaled(seconds(probe.initial_delay_seconds));
            let is_prompt = is_new && kind == ProbeKind::Readiness && self.world.is_past(allowed);
            let is_over = kind == ProbeKind::Startup && prober.result.is_some();
            prober.next = (!is_over).then(|| {
                if is_prompt {
                    allowed
                } else {
                    self.tick(probe, &prober, allowed)
                }
            });
            prober
        });
        self.tracker(&container.name).probes = Some(Box::new(Probes(probers)));
    }

    /// Runs the probes that are due.
    pub(super) fn run_probes(&mut self) {
        let pod = self.pod.clone();
        let is_terminating = !matches!(self.worker.stage, Stage::Running);
        for container in pod.init_and_ordinary() {
            let name = &container.name;
            let is_hidden = self
                .worker
                .starting
                .as_ref()
                .is_some_and(|starting| starting.hidden() == Some(name));
            let Some(run) = self
                .run_of(name)
                .filter(|run| run.is_running(self.world.now))
            else {
                continue;
            };
            if is_hidden || self.role(container) == Role::Init {
                continue;
            }
            let change = run
                .behavior
                .next_change(ProbeKind::Readiness, self.world.now - run.started);
            if let Some(at) = change
                .map(|age| run.started + age)
                .filter(|_| container.readiness_probe.is_none())
            {
                let _waiting = self.until(at);
            }
            if self
                .tracked(name)
                .is_none_or(|tracker| tracker.probes.is_none())
            {
                self.watch(container, false);
            }
            for kind in KINDS {
                let is_on = (kind == ProbeKind::Startup) != self.is_started(container)
                    && (kind == ProbeKind::Readiness || !is_terminating);
                if let Some(probe) = probe_of(container, kind).filter(|_| is_on) {
                    self.run_probe(container, kind, probe);
                }
            }
        }
    }

    fn run_probe(&mut self, container: &Container, kind: ProbeKind, probe: &Probe) {
        let probes = self.tracker(&container.name).probes.as_ref();
        let Some(mut prober) = probes.map(|probes| probes.0[kind as usize]) else {
            return;
        };
        let (soon, changes) = (
            self.world.now + Duration::from_nanos(1),
            self.system().map_or(0, |it| it.changes()),
        );
        if prober
            .rests_since
            .take_if(|seen| *seen != changes)
            .is_some()
        {
            prober.next = Some(self.tick(probe, &prober, soon));
        }
        let is_due = prober.next.is_some_and(|at| self.world.is_past(at));
        let endpoint = probe.http_get.as_ref().or(probe.tcp_socket.as_ref());
        if let Some(port) = unknown_port(container, endpoint).filter(|_| is_due) {
            let cause = format!("strconv.Atoi: parsing {port:?}: invalid syntax");
            let message = format!("{kind:?} probe errored and resulted in unknown state: {cause}");
            self.container_event(&container.name, Severity::Warning, "Unhealthy", message);
            prober.next = Some(self.tick(probe, &prober, soon));
        } else if is_due
            && let Poll::Ready(attempt) = self.attempt(container, probe, &mut prober.running)
            && let Some(run) = self.run_of(&container.name)
        {
            let age = self.world.now - run.started;
            let change = run
                .behavior
                .next_change(kind, age)
                .map(|age| run.started + age);
            let failure = attempt
                .failure
                .or_else(|| (!run.behavior.passes(kind, age)).then(String::new));
            let passed = failure.is_none();
            let count = if prober.streak.0 == passed {
                prober.streak.1.saturating_add(1)
            } else {
                1
            };
            prober.streak = (passed, count);
            if count
                >= if passed {
                    probe.success_threshold
                } else {
                    probe.failure_threshold
                }
            {
                prober.result = Some(passed);
            }
            let rests = prober.result == Some(true) && passed && attempt.is_steady;
            let from = match (kind, prober.result) {
                (ProbeKind::Startup, Some(_)) | (ProbeKind::Liveness, Some(false)) => None,
                _ if rests => change,
                _ => Some(soon),
            };
            prober.rests_since = rests.then_some(changes);
            prober.next = from.map(|from| self.tick(probe, &prober, from));
            if let Some(output) = failure {
                let message = format!("{kind:?} probe failed: {output}");
                self.container_event(&container.name, Severity::Warning, "Unhealthy", message);
            }
        }
        let probes = self.tracker(&container.name).probes.iter_mut();
        probes.for_each(|probes| probes.0[kind as usize] = prober);
        if let Some(at) = prober.next {
            let _waiting = self.until(at);
        }
    }

    /// Only a command that runs in the shell can fail by itself.
    fn attempt(
        &mut self,
        container: &Container,
        probe: &Probe,
        running: &mut Option<(u32, Time)>,
    ) -> Poll<Attempt> {
        let (name, timeout) = (&container.name, seconds(probe.timeout_seconds.max(1)));
        // Only the values that the spec itself gives are put in.
        let value_of = |name: &str| {
            Some(
                container
                    .env
                    .iter()
                    .rfind(|it| it.name == name)?
                    .value
                    .as_str()
                    .into(),
            )
        };
        let mut expander = Expander::new();
        let words = probe.exec.iter().flat_map(|exec| &exec.command);
        let argv: Vec<String> = words.map(|word| expander.expand(word, value_of)).collect();
        let is_late = running.is_some();
        if !is_late && !argv.is_empty() {
            *running = self
                .exec(name, &argv, false)
                .map(|id| (id, self.world.now + timeout));
        }
        let Some((id, deadline)) = *running else {
            return Poll::Ready(Attempt {
                failure: None,
                is_steady: true,
            });
        };
        let attempt = match self.outcome(name, id) {
            Some(outcome) if !self.world.is_past(deadline) => Attempt {
                failure: (outcome.code != 0).then_some(outcome.output),
                is_steady: outcome.is_steady && !is_late,
            },
            _ => {
                std::task::ready!(self.until(deadline));
                self.system()
                    .into_iter()
                    .for_each(|system| system.cancel(name, id));
                let (command, timeout) = (argv.join(" "), format_duration(timeout));
                let failure = Some(format!(
                    "command timed out: {command:?} timed out after {timeout}"
                ));
                Attempt {
                    failure,
                    is_steady: false,
                }
            }
        };
        *running = None;
        Poll::Ready(attempt)
    }
}
