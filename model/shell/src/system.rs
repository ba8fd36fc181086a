//! The containers and volumes of one pod.

use std::time::Duration;

use crate::Time;
use crate::container::{Container, INIT, Outcome, Setup};
use crate::files::{Entry, File, Files, Place, absolute};
use crate::limits::{CATCH_UP, FOR_EVER, REFILL};
use crate::log::Log;
use crate::process::SIGTERM;
use crate::schedule::{alarm, copy, forget_files, run_alone, run_round};

#[derive(Clone, Default)]
pub struct System {
    containers: Vec<Container>,
    files: Files,
    now: Time,
}

impl System {
    fn container(&self, name: &str) -> Option<&Container> {
        self.containers.iter().find(|it| it.setup.name == name)
    }

    fn container_mut(&mut self, name: &str) -> Option<&mut Container> {
        self.containers.iter_mut().find(|it| it.setup.name == name)
    }

    /// Makes a volume anew. With `is_known` it holds nothing else.
    pub fn set_volume(&mut self, name: &str, is_known: bool, files: Vec<(String, File)>) {
        self.files.reset(&name.into(), is_known, files);
    }

    /// Starts a container with these files of its own. With no `argv`, it runs its image's command.
    /// Returns the log of its run before.
    pub fn start(
        &mut self,
        now: Time,
        setup: Setup,
        argv: &[String],
        files: Vec<(String, File)>,
    ) -> Option<Log> {
        self.advance(now);
        let before = self
            .containers
            .iter()
            .position(|it| it.setup.name == setup.name);
        let before = before.map(|index| self.containers.remove(index));
        self.files
            .reset(&Place::own_volume(&setup.name), true, files);
        for mount in setup.mounts.iter().filter(|it| !it.sub_path.is_empty()) {
            self.files
                .make_mount_point(Place::of(&setup.name, &setup.mounts, &mount.path).0);
        }
        let mut container = Container::new(setup, self.now);
        if container.setup.has_unknown_past {
            forget_files(&container, &mut self.files);
        }
        container.launch(argv);
        self.containers.reserve_exact(1);
        self.containers.push(container);
        self.advance(now);
        Some(before?.sessions.into_iter().next()?.log)
    }

    /// When something other than a log may next change.
    pub fn deadline(&self) -> Option<Time> {
        let next = |container: &Container| {
            let next = alarm(container, |process| !process.is_quiet);
            next.filter(|next| container.killed.is_none_or(|killed| *next <= killed))
        };
        self.containers.iter().filter_map(next).min()
    }

    /// When a log may next change.
    pub fn next_output(&self) -> Option<Time> {
        self.containers
            .iter()
            .filter_map(|it| alarm(it, |_| true))
            .min()
    }

    pub fn advance(&mut self, to: Time) {
        let spent = |all: &[Container]| all.iter().map(|it| it.spent).sum::<u64>();
        let mut mark = (self.now, spent(&self.containers));
        loop {
            let (files, now) = (&mut self.files, self.now);
            while (self.containers.iter_mut()).any(|it| run_round(it, files, now)) {}
            for container in &mut self.containers {
                if container.killed.take_if(|at| *at <= now).is_some() {
                    container.stop(now, 137);
                }
            }
            let kill = self.containers.iter().filter_map(|it| it.killed).min();
            let next = self.next_output().into_iter().chain(kill).min();
            let Some(next) = next.filter(|next| *next <= to) else {
                break;
            };
            self.now = next.max(now);
            if spent(&self.containers) - mark.1 > CATCH_UP {
                // As much again is left to do, so that the end of a log is whole.
                let end = kill.map_or(to, |kill| kill.min(to));
                self.skip_to(end.saturating_sub(self.now - mark.0));
                mark = (self.now, spent(&self.containers));
            }
        }
        self.now = self.now.max(to);
    }

    fn skip_to(&mut self, time: Time) {
        let seconds = time.saturating_sub(self.now).as_secs();
        for container in &mut self.containers {
            if seconds > 0 && alarm(container, |_| true).is_some_and(|at| at < time) {
                container.remark(
                    time,
                    &format!("the script skipped {seconds}s, in which nobody looked at it"),
                );
            }
        }
        self.now += Duration::from_secs(seconds);
    }

    /// Changes the default life of a container's programs, those that run too.
    pub fn set_life(&mut self, name: &str, life: Option<Duration>) {
        if let Some(container) = self.container_mut(name) {
            container.set_life(life);
        }
    }

    /// When and with what code a container's command has ended.
    pub fn exit(&self, name: &str) -> Option<(Time, i32)> {
        self.container(name)?.exit()
    }

    /// The same for its future, if it is left alone and programs that cannot be read take no time.
    pub fn forecast(&mut self, name: &str) -> Option<(Time, i32)> {
        let (files, now) = (self.files.clone(), self.now);
        let mut trial = copy(self.container_mut(name)?, CATCH_UP as i64);
        trial.set_life(Some(Duration::ZERO));
        run_alone(&mut trial, files, now, now + FOR_EVER)
    }

    /// Kills a container when that time has come, or with none no longer plans to.
    pub fn kill_at(&mut self, name: &str, at: Option<Time>) {
        if let Some(container) = self.container_mut(name).filter(|it| it.exit().is_none()) {
            container.killed = at;
        }
    }

    /// Sends SIGTERM. Returns whether the container takes any notice.
    pub fn terminate(&mut self, now: Time, name: &str) -> bool {
        let mut processes = self
            .container(name)
            .into_iter()
            .flat_map(|it| &it.processes);
        if !processes.any(|it| it.pid == INIT && Container::heeds(it, SIGTERM)) {
            return false;
        }
        self.advance(now);
        if let Some(container) = self.container_mut(name) {
            (container.has_lived, container.is_stopping) = (true, true);
            for process in &mut container.processes {
                process.is_quiet = false;
                if process.pid == INIT {
                    Container::deliver(process, SIGTERM);
                }
            }
        }
        self.advance(now);
        true
    }

    /// Starts a probe or a hook. Returns its ID, if the container runs.
    pub fn exec(&mut self, now: Time, name: &str, argv: &[String], is_hook: bool) -> Option<u32> {
        self.advance(now);
        let container = self.container_mut(name).filter(|it| it.exit().is_none())?;
        // Those that a kubelet has left behind.
        while let Some(oldest) = container
            .sessions
            .get(1)
            .filter(|_| container.sessions.len() > 8)
        {
            container.cancel(oldest.leader);
        }
        // A script that spins does not hold it up.
        container.fuel = container.fuel.max(REFILL);
        let pid = container.launch(argv);
        container.session(pid)?.is_hook = is_hook;
        container.processes.rotate_right(1);
        self.advance(now);
        Some(pid)
    }

    /// How a probe or hook has ended, once.
    pub fn take_outcome(&mut self, name: &str, id: u32) -> Option<Outcome> {
        let sessions = &mut self.container_mut(name)?.sessions;
        let index = sessions.iter().position(|it| it.leader == id)?;
        let (_, code) = sessions[index].exit?;
        let session = sessions.remove(index);
        Some(Outcome {
            code,
            output: session.log.text(),
            is_steady: !session.is_erratic,
        })
    }

    /// Kills a probe or hook.
    pub fn cancel(&mut self, name: &str, id: u32) {
        self.container_mut(name)
            .into_iter()
            .for_each(|it| it.cancel(id));
    }

    /// Counts the changes to files.
    pub fn changes(&self) -> u64 {
        self.files.changes
    }

    pub fn log(&self, name: &str) -> Option<&Log> {
        Some(&self.container(name)?.sessions.first()?.log)
    }

    /// What was taken for granted about a container's programs and files.
    pub fn assumptions(&self, name: &str) -> &[String] {
        self.container(name).map_or(&[], |it| &it.assumptions)
    }

    /// What keeps the runtime from starting a container with this program, if that is known.
    pub fn why_not_executable(&self, setup: &Setup, program: &str) -> Option<&'static str> {
        let (place, _) = Place::of(
            &setup.name,
            &setup.mounts,
            &absolute(&setup.folder, program),
        );
        match self.files.look(&place) {
            _ if !program.contains('/') => None,
            Entry::File(File {
                is_executable: false,
                ..
            }) => Some("permission denied"),
            Entry::Absent => Some("no such file or directory"),
            _ => None,
        }
    }

    pub fn read(&self, name: &str, path: &str) -> Option<File> {
        match self.files.look(&self.container(name)?.place(path).0) {
            Entry::File(file) => Some(file),
            _ => None,
        }
    }
}
