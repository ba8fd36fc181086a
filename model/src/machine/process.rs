//! What runs in a container: its command in the pod's shell, under what its behaviour overrides.

use std::time::Duration;

use fauxlet_formats::MAX_DURATION;
use fauxlet_shell::{File, Setup, System};

use super::{Ending, Exit, Run, RunBehavior, Sandbox};
use crate::api::{Text, Time};

/// What the kubelet reads of a termination message, and of a log in its place.
const MESSAGE_BYTES: usize = 4096;
const FALLBACK_BYTES: usize = 2048;
const FALLBACK_LINES: usize = 80;

#[derive(Clone, Default)]
pub(crate) struct Process {
    pub state: State,
    /// How long a program that cannot be read runs; unset, until it is stopped.
    pub life: Option<Duration>,
    /// Whether a behaviour has decided the run's end, so that its command's own does not count.
    is_overridden: bool,
    is_signalled: bool,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) enum State {
    /// Neither its command nor any probe or hook can be read, so it needs no shell.
    #[default]
    Unread,
    /// fauxlet has started again, and has yet to see whether it needs one.
    Lost,
    Running(Message),
    /// Its log is still in the shell.
    Ended,
}

/// Where a container's termination message comes from.
#[derive(Clone, PartialEq)]
pub(crate) struct Message {
    pub path: Text,
    pub falls_back_to_log: bool,
}

/// All that it takes to start a container in the shell.
#[derive(Clone)]
pub(crate) struct Launch {
    pub setup: Setup,
    /// Empty for the image's own command.
    pub argv: Vec<String>,
    pub message: Message,
    pub files: Vec<(String, File)>,
    /// The volumes that are made of API objects, with their files.
    pub volumes: Vec<(Text, Vec<(String, File)>)>,
    /// The pod's emptyDirs that only scripts write to.
    pub empty_volumes: Vec<Text>,
}

impl Launch {
    /// What is wrong with a program in one of its `volumes`.
    pub fn why_not_executable(&self) -> Option<&'static str> {
        let mut system = System::default();
        for (name, files) in &self.volumes {
            system.set_volume(name, true, files.clone());
        }
        system.why_not_executable(&self.setup, self.argv.first()?)
    }
}

impl Process {
    pub fn new(state: State, life: Option<Duration>) -> Self {
        Self {
            state,
            life,
            ..Self::default()
        }
    }

    pub fn has_shell(&self) -> bool {
        matches!(self.state, State::Running(_) | State::Ended)
    }
}

impl Ending {
    /// `own` is how the command would end by itself.
    fn exit(self, since: Time, own: Option<(Time, i32)>) -> Option<Exit> {
        let at = match self.after {
            Some(MAX_DURATION) => return None,
            Some(after) => since + after,
            None => own.map_or(since, |own| own.0),
        };
        let code = self.code.or(own.map(|own| own.1)).unwrap_or(0);
        Some(Exit::of_process(at, code, self.oom_killed))
    }
}

fn forecast(system: &mut Option<Box<System>>, run: &Run) -> Option<(Time, i32)> {
    let system = system.as_mut().filter(|_| run.process.has_shell())?;
    let (at, code) = system.forecast(&run.name)?;
    Some((Time::from_unix(at), code))
}

impl Sandbox {
    /// Starts a command in the shell. Returns the log of the container's run before.
    pub fn launch(&mut self, at: Time, launch: Launch) -> Option<fauxlet_shell::Log> {
        let system = self.system.get_or_insert_with(|| {
            let mut system = Box::<System>::default();
            (launch.empty_volumes.iter())
                .for_each(|name| system.set_volume(name, true, Vec::new()));
            system
        });
        system.advance(at.unix());
        for (name, files) in launch.volumes {
            system.set_volume(&name, true, files);
        }
        system.start(at.unix(), launch.setup, &launch.argv, launch.files)
    }

    /// Gives a run its behaviour, and works out the end that follows from that.
    pub fn behave(&mut self, container: &str, behavior: RunBehavior, now: Time) {
        let Some(run) = self.containers.iter_mut().find(|run| run.name == container) else {
            return;
        };
        let (end, process) = (behavior.end, &mut run.process);
        run.behavior = behavior;
        if process.is_signalled {
            return;
        }
        process.is_overridden = end.is_some();
        let life = process.life.filter(|_| !process.has_shell());
        let exit = match end {
            Some(end) => end.exit(run.started, forecast(&mut self.system, run)),
            None => life.map(|life| Exit::of_process(run.started + life, 0, false)),
        };
        run.exit = exit.map(|exit| Exit {
            at: exit.at.max(now),
            ..exit
        });
        if let Some(system) = &mut self.system {
            system.set_life(container, run.process.life.filter(|_| end.is_none()));
        }
        self.advance(now);
    }

    /// Sends SIGTERM.
    pub fn terminate(&mut self, container: &str, now: Time) {
        let Some(run) = self.containers.iter_mut().find(|run| run.name == container) else {
            return;
        };
        let system = self.system.as_mut().filter(|_| run.process.has_shell());
        // Where a behaviour keeps a container up after its script, nothing ignores the signal.
        let script = system.filter(|system| system.exit(container).is_none());
        let is_heeded = script.map(|system| system.terminate(now.unix(), container));
        run.process.is_signalled = true;
        let exit = match (run.behavior.stop, is_heeded) {
            (Some(stop), Some(true)) => stop.exit(now, forecast(&mut self.system, run)),
            (Some(stop), _) => stop.exit(now, None),
            (None, None) => Some(Exit::of_process(now, 0, false)),
            (None, Some(_)) => None,
        };
        if is_heeded == Some(true) {
            run.process.is_overridden = exit.is_some();
        }
        exit.into_iter().for_each(|exit| run.end_by(exit));
        self.advance(now);
    }

    /// Runs the scripts that are due, and notes which runs have ended. Returns whether any was due.
    pub fn advance(&mut self, now: Time) -> bool {
        let Some(system) = &mut self.system else {
            return false;
        };
        let is_running = |run: &&mut Run| matches!(run.process.state, State::Running(_));
        for run in self.containers.iter_mut().filter(is_running) {
            system.kill_at(&run.name, run.exit.as_ref().map(|exit| exit.at.unix()));
        }
        let is_due = system.deadline().is_some_and(|at| at <= now.unix());
        if is_due {
            system.advance(now.unix());
        }
        for run in self.containers.iter_mut().filter(is_running) {
            if let Some((at, code)) = system
                .exit(&run.name)
                .filter(|_| !run.process.is_overridden)
            {
                run.end_by(Exit::of_process(Time::from_unix(at), code, false));
            }
            if let Some(exit) = run.exit.as_mut().filter(|exit| exit.at <= now)
                && let State::Running(source) =
                    std::mem::replace(&mut run.process.state, State::Ended)
            {
                let message = source.read(system, &run.name, exit, now);
                exit.message += &message;
            }
        }
        is_due
    }
}

impl Message {
    /// See `getTerminationMessage` in `kuberuntime_container.go`.
    fn read(&self, system: &mut System, container: &str, exit: &Exit, now: Time) -> String {
        let end = |text: &str, bytes| {
            text[text.ceil_char_boundary(text.len().saturating_sub(bytes))..].to_owned()
        };
        let file = system.read(container, &self.path).unwrap_or_default();
        if !file.text.is_empty() || !self.falls_back_to_log || exit.code == 0 {
            return end(&file.text, MESSAGE_BYTES);
        }
        system.advance(now.unix());
        let text = system
            .log(container)
            .map(|log| log.text())
            .unwrap_or_default();
        let own = text
            .split_inclusive('\n')
            .filter(|line| !line.starts_with(fauxlet_shell::REMARK));
        let lines: Vec<&str> = own.collect();
        end(
            &lines[lines.len().saturating_sub(FALLBACK_LINES)..].concat(),
            FALLBACK_BYTES,
        )
    }
}
