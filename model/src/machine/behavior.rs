//! What a behaviour asks of one run of a container.

use std::ops::Range;
use std::time::Duration;

use fauxlet_formats::{
    Behavior, ContainerBehavior, DurationRange, MAX_DURATION, PodFacts, ProbeKind, Problems,
    Quirks, RunTime,
};

use super::kwok_compat;
use crate::Config;
use crate::api::{BEHAVIOR_ANNOTATION, Container, Pod};
use crate::resources::{MEMORY, STORAGE, is_sidecar};

/// The default life of a container in a Job's pod.
const JOB_LIFE: Duration = Duration::from_secs(30);

/// How long a container takes to pass a limit that its `usage` is over.
pub const TIME_TO_GROW: Duration = Duration::from_secs(1);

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

    /// How long a program that cannot be read runs; unset, until it is stopped.
    pub fn default_life(self, config: &Config, pod: &Pod) -> Option<Duration> {
        let is_job = pod
            .metadata
            .owner_references
            .iter()
            .any(|it| it.kind == "Job");
        match self {
            Self::Init => Some(Duration::ZERO),
            // As under KWOK.
            Self::Ordinary if is_job && config.is_adopted() => Some(Duration::ZERO),
            Self::Ordinary if is_job => Some(JOB_LIFE),
            _ => None,
        }
    }
}

impl Pod {
    /// What a `match` looks at.
    pub(crate) fn facts(&self) -> PodFacts<'_> {
        let meta = &self.metadata;
        PodFacts {
            namespace: &meta.namespace,
            name: &meta.name,
            labels: &meta.labels,
            images: self.init_and_ordinary().map(|it| &*it.image).collect(),
            owners: meta.owner_references.iter().map(|it| &*it.kind).collect(),
        }
    }
}

/// The pod's annotation, else the first rule that matches it, else on an adopted node KWOK's markers.
pub fn behavior_of(config: &Config, pod: &Pod) -> Result<Behavior, Problems> {
    if let Some(annotation) = pod.metadata.annotations.get(BEHAVIOR_ANNOTATION) {
        return Behavior::parse(annotation);
    }
    match config
        .behaviors
        .iter()
        .find(|rule| rule.pods.matches(&pod.facts()))
    {
        Some(rule) => Ok(rule.behavior.clone()),
        None if config.is_adopted() => kwok_compat::behavior(pod),
        None => Ok(Behavior::default()),
    }
}

/// One run's behaviour, with its times drawn. They count from its start.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunBehavior {
    /// What it says of the run's own end, and of its end after SIGTERM.
    pub end: Option<Ending>,
    pub stop: Option<Ending>,
    /// The bytes that it uses.
    pub memory: Option<i64>,
    pub storage: Option<i64>,
    ready_after: Duration,
    failing_probes: Vec<ProbeKind>,
    failing: Range<Duration>,
}

/// What is unset here is left to the container's command.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ending {
    /// [`MAX_DURATION`] is never.
    pub after: Option<Duration>,
    pub code: Option<i32>,
    pub oom_killed: bool,
}

impl RunBehavior {
    /// The draws depend only on the seed and the run, so a run that fauxlet resumes keeps them.
    pub fn new(
        config: &Config,
        pod: &Pod,
        behavior: &Behavior,
        container: &Container,
        restart_count: i32,
    ) -> Self {
        let wish = Role::of(pod, container, config.quirks).behavior(behavior, &container.name);
        let seed = config.seed_of(pod).text(&container.name);
        let mut rng = seed.bytes(&restart_count.to_le_bytes()).rng();
        let mut draw = |range: Option<DurationRange>| range.map(|range| range.sample(&mut rng));

        let oom_killed = wish.oom_killed == Some(true);
        let is_ended = (wish.run_for.is_some() || wish.exit_code.is_some() || oom_killed)
            && wish
                .times
                .is_none_or(|times| i64::from(restart_count) < times.into());
        let end = is_ended.then(|| Ending {
            after: (wish.run_for).map(|RunTime(range)| draw(range).unwrap_or(MAX_DURATION)),
            code: wish.exit_code.or(oom_killed.then_some(137)),
            oom_killed,
        });
        let (after, code) = (draw(wish.stop_after), wish.stop_exit_code);
        let failing_from = draw(wish.fail_probes_after).unwrap_or_default();
        let used = |resource| Some(wish.usage.as_ref()?.get(resource)?.units());
        let limits = [&container.resources, &pod.spec.resources].map(|it| it.limits.get(MEMORY));
        let limit = limits
            .into_iter()
            .flatten()
            .map(|it| it.units())
            .filter(|bytes| *bytes > 0)
            .min();
        let is_over_limit = used(MEMORY)
            .zip(limit)
            .is_some_and(|(used, limit)| used > limit);
        let oom_kill = Ending {
            after: Some(TIME_TO_GROW),
            code: Some(137),
            oom_killed: true,
        };
        Self {
            end: if is_over_limit { Some(oom_kill) } else { end },
            stop: (after.is_some() || code.is_some()).then_some(Ending {
                after,
                code,
                oom_killed: false,
            }),
            memory: used(MEMORY).map(|used| used.min(limit.unwrap_or(used))),
            storage: used(STORAGE),
            ready_after: draw(wish.ready_after).unwrap_or_default(),
            failing: failing_from
                ..failing_from + draw(wish.fail_probes_for).unwrap_or(MAX_DURATION),
            failing_probes: wish.fail_probes.unwrap_or_default(),
        }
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
