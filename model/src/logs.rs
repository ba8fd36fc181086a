//! A container's log: what its command wrote, between fauxlet's own lines.

use std::time::Duration;

use fauxlet_formats::printable;
use fauxlet_shell::{REMARK, not_run};

use super::Model;
use super::machine::{Exit, Run};
use crate::api::{Container, ContainerStatus, Terminated, Time};
use crate::kubelet::device_edits::describe;
use crate::kubelet::pod::program_of;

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

/// The log of one run, or its latest part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    pub container_id: String,
    pub lines: Vec<(Time, String)>,
    /// How many lines the run has written so far.
    pub count: usize,
    pub has_ended: bool,
    /// When there may be more, if not before.
    pub next: Option<Time>,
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
    /// Unset if it has no shell.
    output: Option<&'a fauxlet_shell::Log>,
    /// The default life, unless a behaviour says otherwise.
    life: Option<Option<Duration>>,
}

impl Model {
    /// The log after its first `seen` lines, as of the last input. See `GetKubeletContainerLogs`.
    pub fn log(&mut self, name: &LogName, seen: usize) -> Result<Log, NoLog> {
        let LogName { pod, container, .. } = name;
        let found = self.kubelet.as_ref().and_then(|kubelet| {
            let worker = kubelet.pods.values().find(|worker| {
                let meta = &worker.api.metadata;
                // A pod that was deleted by force may still be stopping beside its namesake.
                let is_wanted = match &name.run {
                    WhichRun::Id(id) => (self.world.machine.run(&meta.uid, container))
                        .is_some_and(|run| Story::of(run, None, id).is_some()),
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
        let (uid, now) = (&worker.api.metadata.uid, self.world.now);
        if let Some(system) = self
            .world
            .machine
            .pods
            .get_mut(uid)
            .and_then(|it| it.system.as_mut())
        {
            system.advance(now.unix());
        }
        let sandbox = self.world.machine.pods.get(uid);
        let system = sandbox.and_then(|it| it.system.as_deref());
        let run = sandbox.and_then(|it| it.run(container));
        let story = run.and_then(|run| Story::of(run, system.and_then(|it| it.log(container)), id));
        let mut story = story
            .ok_or_else(|| NoLog::NotYet(format!("unable to retrieve container logs for {id}")))?;
        // After a restart of fauxlet, the checkpoints are all that is left of what plugins gave.
        let remembered;
        if story.edits.is_empty() {
            remembered = describe(&self.world, &kubelet.managers, &worker.api, spec, &[]);
            story.edits = &remembered;
        }
        let next_output = system.and_then(|it| it.next_output()).map(Time::from_unix);
        let next = crate::world::earliest([next_output, story.exit.as_ref().map(|exit| exit.at)]);
        story.exit.take_if(|exit| now < exit.at);
        let (lines, count) = story.tell(&self.world.config.name, spec, seen);
        Ok(Log {
            container_id: id.to_owned(),
            lines,
            count,
            has_ended: story.exit.is_some(),
            next: next.filter(|_| story.exit.is_none()),
        })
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
    fn of(run: &'a Run, output: Option<&'a fauxlet_shell::Log>, id: &str) -> Option<Self> {
        let trace = run.trace.as_deref();
        let life = run.default_life();
        if run.id == id {
            return Some(Self {
                edits: trace.map_or("", |trace| &trace.edits),
                restart_count: run.restart_count,
                started: run.started,
                exit: run.exit.clone(),
                output: output.filter(|_| run.process.has_shell()),
                life,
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
            output: past.and_then(|past| past.log.as_ref()),
            life,
        })
    }

    /// The lines after the first `seen`, and the number of all. Those that the shell has dropped count.
    fn tell(&self, node: &str, container: &Container, seen: usize) -> (Vec<(Time, String)>, usize) {
        let mut opening = Vec::new();
        // A container that could not start has no time of start.
        if self.started != Time::default() {
            opening.push(format!(
                "started on {node}, restart count {}",
                self.restart_count
            ));
            opening.extend(self.edits.lines().map(str::to_owned));
            opening.extend(self.output.is_none().then(|| unread(container, self.life)));
        }
        let mut count = opening.len();
        let opening = opening.into_iter().skip(seen);
        let mut lines: Vec<_> = opening
            .map(|line| (self.started, format!("{REMARK}{line}")))
            .collect();
        // A time that was read back from a status has lost its fraction of a second.
        let latest = |at| {
            self.exit
                .iter()
                .fold(Time::from_unix(at), |at, exit| at.min(exit.at))
        };
        if let Some(output) = self.output {
            count += output.dropped();
            let new = output.lines().skip(seen.saturating_sub(count));
            lines.extend(new.map(|(at, line)| (latest(*at), line.clone())));
            count += output.lines().len();
        }
        if let Some(exit) = &self.exit {
            let unfinished = self
                .output
                .map(|it| it.unfinished())
                .filter(|it| !it.is_empty());
            let mut last = format!("{REMARK}exited with code {} ({})", exit.code, exit.reason);
            // A script's own message is in the status.
            if !exit.message.is_empty() && self.output.is_none() {
                last += &format!(": {}", printable(&exit.message));
            }
            let closing: Vec<_> = unfinished
                .map(str::to_owned)
                .into_iter()
                .chain([last])
                .collect();
            lines.extend(
                closing
                    .iter()
                    .skip(seen.saturating_sub(count))
                    .map(|line| (exit.at, line.clone())),
            );
            count += closing.len();
        }
        (lines, count)
    }
}

/// What is assumed of a container that has no shell.
pub(crate) fn unread(container: &Container, life: Option<Option<Duration>>) -> String {
    let program = program_of(container).map(|it| printable(&it));
    let whole = not_run(program.as_deref(), life.flatten());
    match whole.rsplit_once(": ").filter(|_| life.is_none()) {
        Some((subject, _)) => format!("{subject}: it does what its behaviour says"),
        None => whole,
    }
}
