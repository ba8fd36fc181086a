//! A pod as `kubectl get pods` shows it, and why it is as it is. See `printPod` in `printers/internalversion`.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;

use crate::api::{ContainerStatus, Pod, RestartPolicy, Terminated, Time};

/// A reason in one word, and its message.
pub type Warning = (String, String);

/// A pod as the API server has it.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PodRow {
    pub namespace: String,
    pub name: String,
    /// Empty while it waits for the scheduler.
    pub node: String,
    /// This and the next three are kubectl's columns.
    pub ready: String,
    pub status: String,
    pub restarts: String,
    pub age: String,
    pub ip: String,
    /// What holds it up, or has last ended one of its containers. Empty if all is well.
    pub reason: String,
    pub message: String,
}

impl PodRow {
    /// The `warning` is its node's latest about it, and `silence` says why that node does nothing.
    pub fn of(pod: &Pod, warning: Option<&Warning>, silence: Option<&str>, now: Time) -> Self {
        let (status, counted) = status(pod);
        let is_up =
            |it: &&&ContainerStatus| it.ready && it.state.running.is_some() && stays(pod, it);
        let all = pod.spec.containers.len() + sidecars(pod).count();
        let ends = counted
            .iter()
            .filter_map(|it| it.last_state.terminated.as_ref()?.finished_at);
        let (reason, message) = cause(pod, warning, silence, now).unwrap_or_default();
        Self {
            namespace: pod.metadata.namespace.to_string(),
            name: pod.metadata.name.to_string(),
            node: pod.spec.node_name.to_string(),
            ready: format!("{}/{all}", counted.iter().filter(is_up).count()),
            restarts: match (
                counted
                    .iter()
                    .map(|it| i64::from(it.restart_count))
                    .sum::<i64>(),
                ends.max(),
            ) {
                (count @ 1.., Some(last)) => format!("{count} ({} ago)", age(now - last)),
                (count, _) => count.to_string(),
            },
            age: age(now - pod.metadata.creation_timestamp.unwrap_or(now)),
            ip: pod.status.pod_ip.as_deref().unwrap_or_default().to_owned(),
            status,
            reason,
            message,
        }
    }
}

fn sidecars(pod: &Pod) -> impl Iterator<Item = &str> {
    let init = pod.spec.init_containers.iter();
    init.filter(|it| it.restart_policy == Some(RestartPolicy::Always))
        .map(|it| &*it.name)
}

/// Whether it is an ordinary container or a sidecar.
fn stays(pod: &Pod, container: &ContainerStatus) -> bool {
    let mut names = pod
        .spec
        .containers
        .iter()
        .map(|it| &*it.name)
        .chain(sidecars(pod));
    names.any(|it| container.name == it)
}

fn holds(pod: &Pod, condition: &str) -> bool {
    pod.status
        .condition(condition)
        .is_some_and(|it| it.is_true())
}

fn ending(end: &Terminated) -> String {
    match &*end.reason {
        "" => format!("ExitCode:{}", end.exit_code),
        reason => reason.to_owned(),
    }
}

/// With the containers whose restarts count.
fn status(pod: &Pod) -> (String, Vec<&ContainerStatus>) {
    let own = &pod.status;
    let gate = own
        .condition("PodScheduled")
        .and_then(|it| it.reason.as_deref())
        .filter(|it| *it == "SchedulingGated");
    let mut word = gate
        .or(own.reason.as_deref())
        .map_or_else(|| format!("{:?}", own.phase), str::to_owned);
    let is_past = |it: &ContainerStatus| {
        it.state
            .terminated
            .as_ref()
            .is_some_and(|it| it.exit_code == 0)
            || stays(pod, it) && it.started == Some(true)
    };
    let init = &own.init_container_statuses;
    let current = init.iter().position(|it| !is_past(it));
    let mut counted = Vec::from_iter(init.iter().take(current.map_or(usize::MAX, |it| it + 1)));
    if let Some(index) = current {
        word = match (
            &init[index].state.terminated,
            init[index].state.waiting.as_ref().map(|it| &*it.reason),
        ) {
            (Some(end), _) => format!("Init:{}", ending(end)),
            (None, None | Some("" | "PodInitializing")) => {
                format!("Init:{index}/{}", pod.spec.init_containers.len())
            }
            (None, Some(reason)) => format!("Init:{reason}"),
        };
    }
    if current.is_none() || holds(pod, "Initialized") {
        let all = &own.container_statuses;
        counted.retain(|it| stays(pod, it));
        counted.extend(all);
        let waits = |it: &ContainerStatus| {
            Some(it.state.waiting.as_ref()?.reason.clone()).filter(|it| !it.is_empty())
        };
        word = all
            .iter()
            .find_map(|it| waits(it).or(it.state.terminated.as_deref().map(ending)))
            .unwrap_or(word);
        let runs = all.iter().any(|it| it.ready && it.state.running.is_some());
        let failure = all.iter().find_map(|it| {
            it.state
                .terminated
                .as_deref()
                .filter(|it| it.exit_code != 0)
        });
        word = match failure {
            _ if word != "Completed" => word,
            _ if runs && holds(pod, "Ready") => "Running".to_owned(),
            Some(end) => ending(end),
            None if runs => "NotReady".to_owned(),
            None => word,
        };
    }
    match pod.metadata.deletion_timestamp {
        Some(_) if own.reason.as_deref() == Some("NodeLost") => ("Unknown".to_owned(), counted),
        Some(_) if !own.phase.is_terminal() => ("Terminating".to_owned(), counted),
        _ => (word, counted),
    }
}

fn cause(
    pod: &Pod,
    warning: Option<&Warning>,
    silence: Option<&str>,
    now: Time,
) -> Option<Warning> {
    let own = &pod.status;
    let condition = |kind, status| {
        let found = own.condition(kind).filter(|it| it.status == status)?;
        Some((
            found.reason.as_deref()?.to_owned(),
            found.message.clone().unwrap_or_default(),
        ))
    };
    let failure = |container: &ContainerStatus| {
        let end = container
            .state
            .terminated
            .as_ref()
            .or(container.last_state.terminated.as_ref())?;
        let message = format!(
            "{} has ended with exit code {}. {}",
            container.name, end.exit_code, end.message
        );
        (end.exit_code != 0).then(|| (ending(end), message.trim_end().to_owned()))
    };
    let waiting = |container: &ContainerStatus| {
        let waits = container
            .state
            .waiting
            .as_ref()
            .filter(|it| !it.message.is_empty())?;
        Some(
            match failure(container).filter(|_| waits.reason == "CrashLoopBackOff") {
                Some((reason, message)) => (reason, format!("{message} {}", waits.message)),
                None => (waits.reason.clone(), waits.message.clone()),
            },
        )
    };
    let is_held_up = !own.phase.is_terminal()
        && (!holds(pod, "Ready") || pod.metadata.deletion_timestamp.is_some());
    let stopping = pod
        .metadata
        .deletion_timestamp
        .map(|end| match own.phase.is_terminal() {
            true => "it has stopped, and stays until its finalizers are gone".to_owned(),
            false if end > now => format!("its grace period lasts until {end}"),
            false => format!("its grace period has ended at {end}"),
        });
    let silence = silence.filter(|_| !own.phase.is_terminal() || stopping.is_some());
    (own.reason
        .clone()
        .map(|it| (it, own.message.clone().unwrap_or_default())))
    .or_else(|| Some(("NodeSilent".to_owned(), format!("its node {}", silence?))))
    .or_else(|| condition("PodScheduled", "False"))
    .or_else(|| condition("DisruptionTarget", "True"))
    .or_else(|| own.containers().find_map(waiting))
    .or_else(|| warning.filter(|_| is_held_up).cloned())
    .or_else(|| Some(("Deleted".to_owned(), stopping?)))
    .or_else(|| own.containers().find_map(failure))
    .or_else(|| condition("PodResizePending", "True"))
    .or_else(|| condition("Ready", "False").filter(|_| is_held_up))
}

/// See `HumanDuration` in apimachinery.
fn age(time: Duration) -> String {
    const UNITS: [(u64, &str); 5] = [
        (1, "s"),
        (60, "m"),
        (3600, "h"),
        (86_400, "d"),
        (365 * 86_400, "y"),
    ];
    // For each unit, from how many on it is used, and below how many it has the smaller one beside it.
    const SPANS: [(u64, u64); 5] = [(0, 0), (2, 10), (3, 8), (2, 8), (2, 8)];
    let seconds = time.as_secs();
    let index = (0..UNITS.len())
        .rfind(|it| seconds >= UNITS[*it].0 * SPANS[*it].0)
        .unwrap_or(0);
    let ((size, unit), (small, small_unit)) = (UNITS[index], UNITS[index.saturating_sub(1)]);
    match (seconds / size, seconds % size / small) {
        (whole, rest @ 1..) if whole < SPANS[index].1 => format!("{whole}{unit}{rest}{small_unit}"),
        (whole, _) => format!("{whole}{unit}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_age_has_kubectls_units() {
        let ages = [
            0, 119, 120, 599, 601, 10_799, 10_860, 28_860, 176_400, 700_000,
        ]
        .map(|it| super::age(super::Duration::from_secs(it)));
        assert_eq!(
            ages,
            [
                "0s", "119s", "2m", "9m59s", "10m", "179m", "3h1m", "8h", "2d1h", "8d"
            ]
        );
    }
}
