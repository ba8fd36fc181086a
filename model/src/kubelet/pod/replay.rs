//! Brings back the scripts of containers that ran before fauxlet itself started again.

use std::task::{Poll, ready};
use std::time::Duration;

use super::PodSync;
use crate::api::Time;
use crate::kubelet::caller::Reader;
use crate::kubelet::device_edits;
use crate::machine::trace::Past;
use crate::machine::{Launch, Run, Sandbox, State};

/// A status has its times in whole seconds.
const ROUNDING: Duration = Duration::from_millis(999);

/// A run that is to be played again.
struct Replay<'a> {
    latest: &'a Run,
    /// Unset for the run before that.
    is_latest: bool,
    started: Time,
    ended: Option<Time>,
    launch: Launch,
}

impl PodSync<'_> {
    /// Runs each again from its start, and its run before if the status shows one.
    pub(super) fn replay(&mut self) -> Poll<()> {
        let runs = self
            .sandbox()
            .into_iter()
            .flat_map(|sandbox| &sandbox.containers);
        let lost: Vec<Run> = runs
            .filter(|run| run.process.state == State::Lost)
            .cloned()
            .collect();
        if lost.is_empty() {
            return Poll::Ready(());
        }
        let (pod, mut replays) = (self.pod.clone(), Vec::new());
        for container in pod
            .init_and_ordinary()
            .chain(&pod.spec.ephemeral_containers)
        {
            let Some(latest) = lost
                .iter()
                .find(|run| run.name == container.name && run.started != Time::default())
            else {
                continue;
            };
            let edits = device_edits::describe(self.world, self.managers, &pod, container, &[]);
            let Ok(Some(mut launch)) = ready!(self.launch(container, &edits, latest.restart_count))
            else {
                continue;
            };
            let has_hook = container
                .lifecycle
                .as_ref()
                .is_some_and(|it| it.post_start.is_some());
            launch.setup.has_unknown_past = has_hook || latest.restart_count > 1;
            let before = latest
                .previous
                .as_ref()
                .and_then(|end| Some((false, end.started_at?, end.finished_at)));
            let own = (
                true,
                latest.started,
                latest.exit.as_ref().map(|exit| exit.at),
            );
            let replay = |(is_latest, started, ended)| Replay {
                latest,
                is_latest,
                started,
                ended,
                launch: launch.clone(),
            };
            replays.extend(before.into_iter().chain([own]).map(replay));
        }
        self.worker.reader = Reader::default();
        replays.sort_by_key(|replay| replay.started);
        let (now, sandbox) = (self.world.now, self.sandbox_mut());
        for run in &mut sandbox.containers {
            run.process.state = State::Unread;
        }
        for replay in replays {
            replay.play(sandbox);
        }
        for run in lost.iter().filter(|run| run.exit.is_none()) {
            sandbox.behave(&run.name, run.behavior.clone(), run.started);
        }
        sandbox.advance(now);
        Poll::Ready(())
    }
}

impl Replay<'_> {
    fn play(self, sandbox: &mut Sandbox) -> Option<()> {
        let (name, message) = (&self.latest.name, self.launch.message.clone());
        let log = sandbox.launch(self.started, self.launch);
        sandbox
            .system
            .as_mut()?
            .kill_at(name, self.ended.map(|at| (at + ROUNDING).unix()));
        let run = sandbox.run_mut(name).filter(|_| self.is_latest)?;
        run.process.state = self.ended.map_or(State::Running(message), |_| State::Ended);
        let before = run.previous.as_ref()?;
        let (edits, started, ended) = (Box::default(), before.started_at?, before.finished_at?);
        run.trace.get_or_insert_default().before = Some(Box::new(Past {
            edits,
            started,
            ended,
            log,
        }));
        Some(())
    }
}
