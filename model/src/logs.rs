//! A container's log, worked out from its run when somebody asks.

use std::cell::Cell;
use std::time::Duration;

use fauxlet_formats::printable;

use super::Model;
use super::machine::{Exit, Outcome, Run};
use crate::api::{Container, ContainerStatus, Terminated, Time};
use crate::kubelet::device_edits::{self, describe};

/// Sets fauxlet's lines apart from the container's own.
const PREFIX: &str = "[fauxlet] ";
/// What variables may add to a log. A pod could name a long one very many times.
const EXPANSION_BYTES: usize = 1 << 20;

/// Which log is wanted.
#[derive(Clone, Debug)]
pub struct LogName {
    pub namespace: String,
    pub pod: String,
    pub container: String,
    pub run: WhichRun,
}

#[derive(Clone, Debug)]
pub enum WhichRun {
    Latest,
    Previous,
    /// The one with this container ID.
    Id(String),
}

/// The log of one run, with the lines that are still to come unless something ends it sooner.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    pub container_id: String,
    pub lines: Vec<(Time, String)>,
    /// The last line.
    pub exit: Option<(Time, String)>,
}

/// Why there is no log, in the kubelet's words.
#[derive(Clone, Debug, PartialEq)]
pub enum NoLog {
    Unknown(String),
    NotYet(String),
}

/// What one run's log is made from.
struct Story<'a> {
    edits: &'a str,
    restart_count: i32,
    started: Time,
    exit: Option<Exit>,
}

impl Model {
    /// See `GetKubeletContainerLogs` in `kubelet_pods.go`.
    pub fn log(&self, name: &LogName) -> Result<Log, NoLog> {
        let LogName { pod, container, .. } = name;
        let found = self.kubelet.as_ref().and_then(|kubelet| {
            let worker = kubelet.pods.values().find(|worker| {
                let meta = &worker.api.metadata;
                // A pod that was deleted by force may still be stopping beside its namesake.
                let is_wanted = match &name.run {
                    WhichRun::Id(id) => (self.world.machine.run(&meta.uid, container))
                        .is_some_and(|run| Story::of(run, id).is_some()),
                    _ => !worker.is_gone,
                };
                is_wanted && meta.name == *pod && meta.namespace == name.namespace
            });
            Some((kubelet, worker?))
        });
        let (kubelet, worker) =
            found.ok_or_else(|| NoLog::Unknown(format!("pod {pod:?} does not exist")))?;
        let spec = worker.api.container(container).ok_or_else(|| {
            NoLog::Unknown(format!("container {container:?} not found in pod {pod:?}"))
        })?;
        let id = container_id(name, worker.last_status().container(container));
        let id = id.map_err(NoLog::NotYet)?;
        let run = self.world.machine.run(&worker.api.metadata.uid, container);
        let story = run.and_then(|run| Story::of(run, id));
        let mut story = story
            .ok_or_else(|| NoLog::NotYet(format!("unable to retrieve container logs for {id}")))?;
        // After a restart of fauxlet, the checkpoints are all that is left of what plugins gave.
        let remembered;
        if story.edits.is_empty() {
            remembered = describe(&self.world, &kubelet.managers, &worker.api, spec, &[]);
            story.edits = &remembered;
        }
        Ok(story.tell(id, &self.world.config.name, spec))
    }
}

/// See `validateContainerLogStatus`.
fn container_id<'a>(
    name: &'a LogName,
    status: Option<&'a ContainerStatus>,
) -> Result<&'a str, String> {
    let subject = format!("container {:?} in pod {:?}", name.container, name.pod);
    let id_of = |end: &'a Option<Box<Terminated>>| {
        let id = end.as_ref().map(|end| end.container_id.as_str());
        id.filter(|id| !id.is_empty())
    };
    let status = match (&name.run, status) {
        (WhichRun::Id(id), _) => return Ok(id),
        (_, None) => return Err(format!("{subject} is not available")),
        (_, Some(status)) => status,
    };
    let (state, last) = (&status.state, id_of(&status.last_state.terminated));
    if matches!(name.run, WhichRun::Previous) {
        return last.ok_or_else(|| format!("previous terminated {subject} not found"));
    }
    let running = state.running.as_ref().map(|_| status.container_id.as_str());
    let id = running.or(id_of(&state.terminated)).or(last);
    id.ok_or_else(|| {
        let why = match state.waiting.as_ref().map(|it| it.reason.as_str()) {
            None => return format!("{subject} is terminated"),
            Some("ErrImagePull") => "image can't be pulled",
            Some("ImagePullBackOff") => "trying and failing to pull image",
            Some(reason) => reason,
        };
        format!("{subject} is waiting to start: {why}")
    })
}

impl<'a> Story<'a> {
    /// The runtime keeps a container's latest run and the one before.
    fn of(run: &'a Run, id: &str) -> Option<Self> {
        let trace = run.trace.as_deref();
        if run.id == id {
            return Some(Self {
                edits: trace.map_or("", |trace| &trace.edits),
                restart_count: run.restart_count,
                started: run.started,
                exit: run.exit.clone(),
            });
        }
        let end = run.previous.as_ref().filter(|end| end.container_id == id)?;
        let past = trace.and_then(|trace| trace.before.as_deref());
        let ended = past.map(|past| past.ended).or(end.finished_at)?;
        let exit = Exit::with_reason(ended, end.exit_code, &end.reason, &end.message);
        Some(Self {
            edits: past.map_or("", |past| &past.edits),
            restart_count: run.restart_count.saturating_sub(1),
            started: past.map(|past| past.started).or(end.started_at)?,
            exit: Some(exit),
        })
    }

    fn tell(&self, id: &str, node: &str, container: &Container) -> Log {
        let mut lines = Vec::new();
        // A container that could not start has no time of start.
        if self.started != Time::default() {
            let start = format!("started on {node}, restart count {}", self.restart_count);
            let own = [start.as_str()].into_iter().chain(self.edits.lines());
            lines.extend(own.map(|line| (self.started, format!("{PREFIX}{line}"))));
            lines.extend(self.echoes(container));
        }
        let exit = self.exit.as_ref().map(|exit| {
            let mut line = format!("{PREFIX}exited with code {} ({})", exit.code, exit.reason);
            if !exit.message.is_empty() {
                line += &format!(": {}", printable(&exit.message));
            }
            (exit.at, line)
        });
        Log {
            container_id: id.to_owned(),
            lines,
            exit,
        }
    }

    fn echoes(&self, container: &Container) -> Vec<(Time, String)> {
        let room = Cell::new(EXPANSION_BYTES);
        let variable = |name: &str| {
            let value = device_edits::variable(self.edits, container, name)?;
            room.set(room.get().checked_sub(value.len())?);
            Some(value)
        };
        let mut lines = Vec::new();
        for (after, text) in Outcome::echoes(container, &variable) {
            let mut at = self.started + after;
            if let Some(exit) = self.exit.as_ref().filter(|exit| exit.at < at) {
                // An end that was read back from a status has lost its fraction of a second.
                let is_rounded = exit.at == exit.at.whole_seconds();
                if !is_rounded || at - exit.at >= Duration::from_secs(1) {
                    break;
                }
                at = exit.at;
            }
            lines.extend(text.split('\n').map(|line| (at, line.to_owned())));
        }
        lines
    }
}
