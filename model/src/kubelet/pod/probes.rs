//! Startup, readiness and liveness probes. See `prober/worker.go`.
//!
//! A probe that passes and will go on passing is not run, so a healthy pod never wakes its node.

use std::time::Duration;

use fauxlet_formats::{ProbeKind, Quirk, format_duration};

use super::{PodSync, Stage};
use crate::api::{Container, Probe, Time, seconds};
use crate::machine::{Outcome, Role};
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
                .script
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
                .script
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
                    self.run_probe(name, kind, probe);
                }
            }
        }
    }

    fn run_probe(&mut self, container: &str, kind: ProbeKind, probe: &Probe) {
        let Some(mut prober) = self
            .tracker(container)
            .probes
            .as_ref()
            .map(|probes| probes.0[kind as usize])
        else {
            return;
        };
        let Some(run) = self.run_of(container) else {
            return;
        };
        if prober.next.is_some_and(|at| self.world.is_past(at)) {
            let age = self.world.now - run.started;
            let change = run
                .script
                .next_change(kind, age)
                .map(|age| run.started + age);
            let failure =
                exec_failure(probe).or_else(|| (!run.script.passes(kind, age)).then(String::new));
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
            let from = match (kind, prober.result) {
                (ProbeKind::Startup, Some(_)) | (ProbeKind::Liveness, Some(false)) => None,
                (_, Some(true)) if passed => change,
                _ => Some(self.world.now + Duration::from_nanos(1)),
            };
            prober.next = from.map(|from| self.tick(probe, &prober, from));
            if let Some(output) = failure {
                self.container_event(
                    container,
                    Severity::Warning,
                    "Unhealthy",
                    format!("{kind:?} probe failed: {output}"),
                );
            }
            self.tracker(container)
                .probes
                .iter_mut()
                .for_each(|probes| probes.0[kind as usize] = prober);
        }
        if let Some(at) = prober.next {
            let _waiting = self.until(at);
        }
    }
}

/// The output of a probe that runs a simple command, if that fails.
fn exec_failure(probe: &Probe) -> Option<String> {
    let command = &probe.exec.as_ref()?.command;
    let outcome = Outcome::of(command)?;
    let timeout = seconds(probe.timeout_seconds.max(1));
    if outcome.takes.is_none_or(|takes| takes >= timeout) {
        let (command, timeout) = (command.join(" "), format_duration(timeout));
        return Some(format!(
            "command timed out: {command:?} timed out after {timeout}"
        ));
    }
    (outcome.code != 0).then(|| outcome.output())
}
