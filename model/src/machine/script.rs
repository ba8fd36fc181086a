//! Decides what one run of a container will do.

use std::ops::Range;
use std::time::Duration;

use fauxlet_formats::{
    Behavior, ContainerBehavior, DurationRange, MAX_DURATION, ProbeKind, Problems, Quirks,
};

use super::{Exit, Outcome, kwok_compat};
use crate::Config;
use crate::api::{BEHAVIOR_ANNOTATION, Container, Pod, Time};
use crate::resources::is_sidecar;

/// The part that a container has in its pod.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Init,
    Sidecar,
    Ordinary,
    Ephemeral,
}

impl Role {
    pub fn of(pod: &Pod, container: &Container, quirks: Quirks) -> Self {
        let is_in = |list: &[Container]| list.iter().any(|one| one.name == container.name);
        if is_in(&pod.spec.containers) {
            Self::Ordinary
        } else if !is_in(&pod.spec.init_containers) {
            Self::Ephemeral
        } else if is_sidecar(container, quirks) {
            Self::Sidecar
        } else {
            Self::Init
        }
    }

    /// What a pod's behaviour says of a container with this part.
    pub fn behavior(self, behavior: &Behavior, container: &str) -> ContainerBehavior {
        let own = behavior
            .containers
            .get(container)
            .cloned()
            .unwrap_or_default();
        if self == Self::Ordinary {
            own.or(&behavior.ordinary)
        } else {
            own
        }
    }
}

/// The pod's annotation, else the first rule that matches it, else on an adopted node KWOK's markers.
pub fn behavior_of(config: &Config, pod: &Pod) -> Result<Behavior, Problems> {
    let meta = &pod.metadata;
    if let Some(annotation) = meta.annotations.get(BEHAVIOR_ANNOTATION) {
        return Behavior::parse(annotation);
    }
    let mut rules = config.behaviors.iter();
    let rule = rules.find(|rule| rule.pods.matches(&meta.namespace, &meta.name, &meta.labels));
    match rule {
        Some(rule) => Ok(rule.behavior.clone()),
        None if config.is_adopted() => kwok_compat::behavior(pod),
        None => Ok(Behavior::default()),
    }
}

/// One run's future, with its times drawn. They count from its start.
#[derive(Clone, Debug)]
pub struct Script {
    end: Option<End>,
    /// How it ends after SIGTERM; unset, it takes no notice.
    stop: Option<End>,
    ready_after: Duration,
    failing_probes: Vec<ProbeKind>,
    failing: Range<Duration>,
}

#[derive(Clone, Copy, Debug)]
struct End {
    after: Duration,
    code: i32,
    oom_killed: bool,
}

impl End {
    fn exit(self, since: Time) -> Exit {
        Exit::of_process(since + self.after, self.code, self.oom_killed)
    }
}

impl Script {
    /// The draws depend only on the seed and the run, so a run that fauxlet resumes keeps them.
    pub fn new(
        config: &Config,
        pod: &Pod,
        behavior: &Behavior,
        container: &Container,
        role: Role,
        restart_count: i32,
    ) -> Self {
        let wish = role.behavior(behavior, &container.name);
        let seed = config.seed_of(pod).text(&container.name);
        let mut rng = seed.bytes(&restart_count.to_le_bytes()).rng();
        let mut draw = |range: Option<DurationRange>| range.map(|range| range.sample(&mut rng));

        let oom_killed = wish.oom_killed == Some(true);
        let is_scripted = (wish.run_for.is_some() || wish.exit_code.is_some() || oom_killed)
            && wish
                .times
                .is_none_or(|times| i64::from(restart_count) < times.into());
        let command = Outcome::of(container.command.iter().chain(&*container.args));
        let command_time = command.as_ref().and_then(|command| command.takes);
        let plain = |after, code| End {
            after,
            code,
            oom_killed: false,
        };
        let end = match &command {
            _ if is_scripted => Some(End {
                after: draw(wish.run_for).or(command_time).unwrap_or_default(),
                code: wish.exit_code.unwrap_or(if oom_killed { 137 } else { 0 }),
                oom_killed,
            }),
            Some(command) => command.takes.map(|takes| plain(takes, command.code)),
            None => (role == Role::Init).then_some(plain(Duration::ZERO, 0)),
        };

        // The kernel drops a signal that PID 1 has no handler for, and no simple command sets one.
        let is_deaf = command.is_some()
            && !is_scripted
            && wish.stop_after.is_none()
            && wish.stop_exit_code.is_none();
        let stop = plain(
            draw(wish.stop_after).unwrap_or_default(),
            wish.stop_exit_code.unwrap_or(0),
        );
        let failing_from = draw(wish.fail_probes_after).unwrap_or_default();
        Self {
            end,
            stop: (!is_deaf).then_some(stop),
            ready_after: draw(wish.ready_after).unwrap_or_default(),
            failing: failing_from
                ..failing_from + draw(wish.fail_probes_for).unwrap_or(MAX_DURATION),
            failing_probes: wish.fail_probes.unwrap_or_default(),
        }
    }

    /// How a run that starts at `started` ends by itself.
    pub fn exit(&self, started: Time) -> Option<Exit> {
        self.end.map(|end| end.exit(started))
    }

    /// How it ends if it gets SIGTERM at `signalled`.
    pub fn exit_on_sigterm(&self, signalled: Time) -> Option<Exit> {
        self.stop.map(|stop| stop.exit(signalled))
    }

    /// Whether it would answer a probe well at this age.
    pub fn passes(&self, probe: ProbeKind, age: Duration) -> bool {
        let is_warming = probe != ProbeKind::Liveness && age < self.ready_after;
        let is_failing = self.failing_probes.contains(&probe) && self.failing.contains(&age);
        !is_warming && !is_failing
    }

    /// The next age at which that answer may change.
    pub fn next_change(&self, probe: ProbeKind, age: Duration) -> Option<Duration> {
        let window = self
            .failing_probes
            .contains(&probe)
            .then_some([self.failing.start, self.failing.end]);
        let changes = window.into_iter().flatten().chain([self.ready_after]);
        changes
            .filter(|&change| age < change && change < MAX_DURATION)
            .min()
    }
}
