//! What one process can reach while it runs: its streams, its pod's files and the clock.

use smol_str::SmolStr;

use crate::Time;
use crate::container::{Container, INIT, Session};
use crate::files::{Entry, File, Files, NOT_FOUND, Place, absolute, below};
use crate::limits::{BYTES_PER_STEP, PROCESSES, TEXT_BYTES};
use crate::process::{Frame, Part, Pid, Process, SIGPIPE, Saved, Stream, Wait};
use crate::tree::Tree;
use crate::variables::Variable;

pub struct Turn<'a> {
    pub process: &'a mut Process,
    /// Its `processes` are the others.
    pub container: &'a mut Container,
    pub files: &'a mut Files,
    pub now: Time,
}

/// Why a step did not come to its end.
pub enum Stop {
    /// It must be taken again later.
    Blocked,
    /// It has got on, and must be taken again.
    Again,
    /// It must be taken again once this has run and its output is known.
    Substitute(Tree),
    Exit(i32),
    /// A program, or a use of a utility, that this shell does not have.
    Unread,
    /// The script as a whole cannot be followed, for this reason.
    GiveUp(&'static str),
}

pub type Step<T = ()> = Result<T, Stop>;

/// A builtin or a utility. It gets its arguments, and gives its exit code.
pub type Program = fn(&mut Turn, &[String]) -> Step<i32>;

pub const TOO_MUCH_TEXT: Stop = Stop::GiveUp("it handles more than 1 MiB of text at once");

impl Turn<'_> {
    /// Charges the container for handling so many bytes at once.
    pub fn spend(&mut self, bytes: usize) -> Step {
        self.container.fuel -= (bytes / BYTES_PER_STEP) as i64;
        (bytes <= TEXT_BYTES).then_some(()).ok_or(TOO_MUCH_TEXT)
    }

    pub fn spend_steps(&mut self, steps: usize) {
        self.container.fuel -= steps as i64;
    }

    /// For work that one step may repeat, so that the step as a whole stays short.
    pub fn check_fuel(&self) -> Step {
        let is_overdrawn = self.container.fuel < -crate::limits::BURST;
        (!is_overdrawn)
            .then_some(())
            .ok_or(Stop::GiveUp("one command takes too many steps"))
    }

    pub fn push(&mut self, frame: Frame) {
        self.process.frames.push(frame);
    }

    pub fn mark(&mut self, mark: impl FnOnce(&mut Session)) {
        self.container.session(self.process.leader).map(mark);
    }

    pub fn variable(&mut self, name: &str) -> Option<SmolStr> {
        self.spend_steps(self.process.variables.count() / 64);
        self.process.variables.get(name).value
    }

    /// The same, with those that a shell works out unless they are set.
    pub fn dynamic_variable(&mut self, name: &str) -> Option<SmolStr> {
        self.variable(name).or_else(|| {
            let number = match name {
                "PWD" => return Some(self.process.folder.clone()),
                "RANDOM" => self.container.rng.u64(..1 << 15),
                "SECONDS" if self.process.options.is_bash => {
                    (self.now - self.container.started).as_secs()
                }
                _ => return None,
            };
            self.mark(|session| session.is_erratic = true);
            Some(number.to_string().into())
        })
    }

    /// Adds what it was to `old`.
    pub fn assign(&mut self, name: &SmolStr, value: &str, old: &mut Saved) -> Step {
        let before = self.process.variables.get(name);
        if before.is_read_only {
            return Err(self.fail(&format!("{name}: is read only")));
        }
        self.spend(value.len())?;
        let variable = Variable {
            value: Some(value.into()),
            is_exported: before.is_exported || self.process.options.exports_all,
            is_read_only: false,
        };
        old.push(self.process.variables.put(name, variable));
        Ok(())
    }

    /// A copy of this process that does only `frames`. Give it to [`Self::spawn`].
    pub fn fork(&mut self, frames: Vec<Frame>) -> Step<Process> {
        if self.container.processes.len() + 1 >= PROCESSES {
            return Err(Stop::GiveUp("it starts more than 64 processes"));
        }
        let parent = &*self.process;
        self.container.fuel -= 4 + parent.variables.count() as i64 / 8;
        let ignored = parent.traps.iter().filter(|(_, trap)| trap.is_none());
        Ok(Process {
            pid: self.container.new_pid(),
            parent: parent.pid,
            frames,
            traps: ignored.map(|(signal, _)| (*signal, None)).collect(),
            variables: parent.variables.clone(),
            arguments: parent.arguments.clone(),
            functions: parent.functions.clone(),
            streams: parent.streams.clone(),
            folder: parent.folder.clone(),
            signals: Vec::new(),
            ended: Vec::new(),
            substituted: Vec::new(),
            ..*parent
        })
    }

    pub fn spawn(&mut self, process: Process) -> Pid {
        let pid = process.pid;
        self.container.processes.push(process);
        pid
    }

    /// Starts a command substitution, and waits for it.
    pub fn substitute(&mut self, tree: &Tree) -> Step {
        let mut child = self.fork(vec![Frame::Run(tree.clone())])?;
        let pipe = self.container.new_pipe(String::new());
        child.streams.set(1, Some(Stream::Writer(pipe)));
        child.part = Part::Substitution;
        child.options.exits_on_error &= !child.options.is_bash;
        let (pid, text) = (self.spawn(child), String::new());
        self.push(Frame::Wait(Wait::Substitution { pid, pipe, text }));
        Ok(())
    }

    pub fn is_held(&mut self, stream: &Stream) -> bool {
        let mut all = self.container.processes.iter().chain([&*self.process]);
        self.container.fuel -= all.clone().map(|it| it.frames.len() as i64).sum::<i64>() / 64;
        all.any(|process| process.holds(stream))
    }

    /// Returns the exit code of a command that has nothing else to do.
    pub fn print(&mut self, text: &str) -> Step<i32> {
        self.write(self.process.streams.get(1).cloned(), text)
    }

    pub fn write(&mut self, stream: Option<Stream>, text: &str) -> Step<i32> {
        self.spend(text.len())?;
        self.spend_steps(text.matches('\n').count() / 4);
        match stream {
            _ if text.is_empty() => {}
            Some(Stream::Log(leader)) => {
                if let Some(session) = self.container.session(leader) {
                    session.log.write(self.now, text);
                }
            }
            Some(Stream::Writer(pipe)) if !self.is_held(&Stream::Reader(pipe)) => {
                return Err(Stop::Exit(128 + i32::from(SIGPIPE)));
            }
            Some(Stream::Writer(pipe)) => *self.container.pipes.entry(pipe).or_default() += text,
            Some(Stream::File(place, opening)) => {
                self.spend_steps(self.files.count() / 16);
                return Ok(i32::from(self.files.write(&place, opening, text).is_err()));
            }
            Some(Stream::Null | Stream::Idle) => {}
            Some(Stream::Reader(_)) | None => return Ok(1),
        }
        Ok(0)
    }

    /// Writes a line of standard error, and returns the usual exit code.
    pub fn complain(&mut self, line: &str) -> i32 {
        let line = &line[..line.floor_char_boundary(4096)];
        let _lost = self.write(self.process.streams.get(2).cloned(), &format!("{line}\n"));
        1
    }

    /// The same in the shell's own name.
    pub fn complain_as_shell(&mut self, message: &str) -> i32 {
        let name = self.process.arguments.first().cloned().unwrap_or_default();
        self.complain(&format!("{name}: {message}"))
    }

    /// An error that ends the shell.
    pub fn fail(&mut self, message: &str) -> Stop {
        self.complain_as_shell(message);
        Stop::Exit(if self.process.options.is_bash { 1 } else { 2 })
    }

    /// Takes as much of the standard input as `wanted` says, given what has come. Without an answer
    /// it waits for more, and takes all at the end of the input. Also says whether that has come.
    pub fn take_input(
        &mut self,
        wanted: impl FnOnce(&str) -> Option<usize>,
    ) -> Step<(String, bool)> {
        let pipe = match self.process.streams.get(0) {
            Some(Stream::Reader(pipe)) => *pipe,
            Some(Stream::Idle) => return Err(Stop::Blocked),
            _ => return Ok((String::new(), true)),
        };
        let is_open = self.is_held(&Stream::Writer(pipe));
        let waiting = self.container.pipes.entry(pipe).or_default();
        let (length, wanted) = (waiting.len(), wanted(waiting));
        let taken = match wanted {
            None if is_open => None,
            _ => Some(
                waiting
                    .drain(..wanted.unwrap_or(length))
                    .collect::<String>(),
            ),
        };
        self.spend_steps(length / 4096);
        (length <= TEXT_BYTES).then_some(()).ok_or(TOO_MUCH_TEXT)?;
        Ok((taken.ok_or(Stop::Blocked)?, wanted.is_none()))
    }

    pub fn absolute(&self, path: &str) -> String {
        absolute(&self.process.folder, path)
    }

    pub fn place(&mut self, path: &str) -> Place {
        self.spend_steps(2 + (path.len() + self.container.setup.mounts.len()) / 16);
        self.container.place(&self.absolute(path)).0
    }

    pub fn look(&mut self, path: &str) -> Entry {
        let (place, whole) = (self.place(path), self.absolute(path));
        let mut mounts = self.container.setup.mounts.iter();
        match self.files.look(&place) {
            _ if path.is_empty() => Entry::Absent,
            _ if whole == "/dev/null" => Entry::File(File::default()),
            Entry::Unknown | Entry::Absent
                if mounts
                    .any(|it| below(&it.path, &whole).is_some_and(|rest| !rest.is_empty())) =>
            {
                Entry::Folder
            }
            Entry::Promised if self.process.leader != INIT => Entry::Absent,
            entry => entry,
        }
    }

    /// Notes that a path is taken to exist. With `matters`, what the script does next may rest on that.
    pub fn assume_path(&mut self, path: &str, matters: bool) {
        let path = self.absolute(path);
        let what = format!(
            "{path} is not known, since the image or its programs would make it: it is taken to be there"
        );
        self.container.assume(self.now, what);
        self.guess(matters);
    }

    /// A probe or hook that uses anything unknown must not fail for it.
    pub fn guess(&mut self, matters: bool) {
        let is_seen = matches!(
            self.process.streams.get(1),
            Some(Stream::Writer(_) | Stream::File(..))
        );
        let counts = matters || is_seen || self.process.leader != INIT;
        self.mark(|session| {
            session.unknowns = session.unknowns.saturating_add(1);
            session.guesses = session.guesses.saturating_add(counts.into());
        });
    }

    /// For a program that is not run. A file that it would have filled is not known.
    pub fn lose_output(&mut self) {
        match self.process.streams.get(1) {
            Some(Stream::File(place, _))
                if self.process.leader == INIT
                    && matches!(self.files.look(place), Entry::File(file) if file.text.is_empty()) =>
            {
                let _full = self.files.put((**place).clone(), Entry::Unknown);
            }
            _ => self.guess(false),
        }
    }

    /// A file's text. One that is not known is taken to be empty.
    pub fn read(&mut self, path: &str, matters: bool) -> Result<File, &'static str> {
        match self.look(path) {
            Entry::File(file) => {
                self.spend_steps(file.text.len() / BYTES_PER_STEP);
                Ok(file)
            }
            Entry::Folder => Err("Is a directory"),
            Entry::Absent => Err(NOT_FOUND),
            Entry::Promised | Entry::Unknown => {
                self.assume_path(path, matters);
                Ok(File::default())
            }
        }
    }

    pub fn writable(&mut self, path: &str) -> Result<Place, &'static str> {
        self.spend_steps(2 + self.files.count() / 16);
        match self.container.place(&self.absolute(path)) {
            _ if path.is_empty() => Err(NOT_FOUND),
            (_, true) => Err("Read-only file system"),
            (place, false) => Ok(place),
        }
    }

    pub fn open(&mut self, path: &str, appends: bool) -> Result<Option<Stream>, &'static str> {
        let own = |descriptor| Ok(self.process.streams.get(descriptor).cloned());
        match self.absolute(path).as_str() {
            "/dev/null" => return Ok(Some(Stream::Null)),
            "/dev/stdout" | "/dev/fd/1" | "/proc/self/fd/1" => return own(1),
            "/dev/stderr" | "/dev/fd/2" | "/proc/self/fd/2" => return own(2),
            "/proc/1/fd/1" | "/proc/1/fd/2" => return Ok(Some(Stream::Log(INIT))),
            _ => {}
        }
        let place = self.writable(path)?;
        let mut file = match self.look(path) {
            Entry::Folder => return Err("Is a directory"),
            Entry::File(file) if appends => file,
            Entry::File(file) => File {
                is_executable: file.is_executable,
                offsets: file.offsets,
                ..File::default()
            },
            _ => File::default(),
        };
        let opening = if appends { 0 } else { file.open() };
        self.files.put(place.clone(), Entry::File(file))?;
        Ok(Some(Stream::File(place.into(), opening)))
    }

    /// The names in a folder, as far as they are known.
    pub fn list(&mut self, folder: &str) -> Vec<String> {
        let (place, whole) = (self.place(folder), self.absolute(folder));
        let mounts = self.container.setup.mounts.iter();
        let mounted = mounts.filter_map(|it| below(&it.path, &whole)?.get(1..));
        let paths = self
            .files
            .within(&place)
            .map(|(path, _)| path)
            .chain(mounted);
        let mut names: Vec<String> = paths
            .filter_map(|it| Some(it.split('/').next()?.to_owned()))
            .collect();
        self.spend_steps(names.len());
        names.sort();
        names.dedup();
        if !self.files.is_known(&place) {
            self.guess(false);
        }
        names
    }
}
