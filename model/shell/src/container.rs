//! One run of a container: its processes, and what they share.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use smol_str::SmolStr;

use crate::Time;
use crate::files::{Mount, Place};
use crate::limits::{ASSUMPTIONS, BURST};
use crate::log::Log;
use crate::process::{Frame, Lookup, Pid, Process, SIGKILL, Stream, Streams, Wait};
use crate::variables::{Layer, Variables};

/// The container's own command.
pub const INIT: Pid = 1;

/// Sets fauxlet's lines in a log apart from the container's own.
pub const REMARK: &str = "[fauxlet] ";

/// Says that a program, or with none the image's command, gets this life.
pub fn not_run(program: Option<&str>, life: Option<Duration>) -> String {
    let program = program.unwrap_or("the image's own command");
    format!("{program} is not run: it {}", in_words(life))
}

pub fn in_words(life: Option<Duration>) -> String {
    match life {
        None => "runs until it is stopped".to_owned(),
        Some(Duration::ZERO) => "succeeds at once".to_owned(),
        Some(life) => format!("succeeds after {}s", life.as_secs()),
    }
}

/// What a container is made with.
#[derive(Clone, Default)]
pub struct Setup {
    pub name: SmolStr,
    /// Later layers override earlier ones.
    pub environment: Arc<[Layer]>,
    pub folder: SmolStr,
    pub mounts: Box<[Mount]>,
    pub is_read_only: bool,
    pub hostname: SmolStr,
    pub address: SmolStr,
    pub user: i64,
    /// What `nvidia-smi -L` prints.
    pub gpus: SmolStr,
    /// How long a program that cannot be read runs; unset, until it is stopped.
    pub life: Option<Duration>,
    /// Whether it is restarted even after it has succeeded.
    pub is_service: bool,
    /// Whether its standard input stays open.
    pub has_input: bool,
    /// Whether something that is not played again may have left files.
    pub has_unknown_past: bool,
    pub seed: u64,
}

/// The processes of the container's command, or of a probe or hook.
#[derive(Clone, Default)]
pub struct Session {
    pub leader: Pid,
    pub log: Log,
    pub is_hook: bool,
    /// How often it has met a program or a file that is not known.
    pub unknowns: u32,
    /// How often it has gone on from such a one's output or presence.
    pub guesses: u32,
    /// Whether it has read the clock, a random number or another process's state.
    pub is_erratic: bool,
    pub exit: Option<(Time, i32)>,
}

/// How a probe or hook ended.
pub struct Outcome {
    pub code: i32,
    pub output: String,
    /// Whether it would end the same way until a file changes.
    pub is_steady: bool,
}

#[derive(Clone)]
pub struct Container {
    pub setup: Setup,
    pub started: Time,
    pub processes: Vec<Process>,
    /// The first is [`INIT`]'s.
    pub sessions: Vec<Session>,
    pub pipes: BTreeMap<u32, String>,
    pub assumptions: Vec<String>,
    /// When something outside kills it.
    pub killed: Option<Time>,
    /// Whether a program has had the default life.
    pub has_lived: bool,
    /// Whether its exit stands, whatever it has guessed.
    pub is_stopping: bool,
    /// How many programs have succeeded at once at one time.
    pub passed: (Time, u32),
    /// Whether it is a copy that looks for another program to come.
    pub is_trial: bool,
    /// The steps that it has taken.
    pub spent: u64,
    /// The steps that it may take, as of `refilled`.
    pub fuel: i64,
    pub refilled: Time,
    pub rng: fastrand::Rng,
    last_pid: Pid,
    last_pipe: u32,
}

impl Container {
    pub fn new(setup: Setup, now: Time) -> Self {
        Self {
            rng: fastrand::Rng::with_seed(setup.seed),
            setup,
            started: now,
            processes: Vec::new(),
            sessions: Vec::new(),
            pipes: BTreeMap::new(),
            assumptions: Vec::new(),
            killed: None,
            has_lived: false,
            is_stopping: false,
            passed: (now, 0),
            is_trial: false,
            spent: 0,
            fuel: BURST,
            refilled: now,
            last_pid: 0,
            last_pipe: 0,
        }
    }

    pub fn new_pid(&mut self) -> Pid {
        self.last_pid = self.last_pid.checked_add(1).unwrap_or(INIT + 1);
        self.last_pid
    }

    pub fn new_pipe(&mut self, text: String) -> u32 {
        self.last_pipe = self.last_pipe.wrapping_add(1);
        self.pipes.insert(self.last_pipe, text);
        self.last_pipe
    }

    /// Starts a command with a session of its own. The first is [`INIT`].
    pub fn launch(&mut self, argv: &[String]) -> Pid {
        let pid = self.new_pid();
        let input = if self.setup.has_input && pid == INIT {
            Stream::Idle
        } else {
            Stream::Null
        };
        self.sessions.reserve_exact(1);
        self.sessions.push(Session {
            leader: pid,
            ..Session::default()
        });
        self.processes.reserve_exact(1);
        self.processes.push(Process {
            pid,
            leader: pid,
            shell: pid,
            frames: vec![Frame::Start(argv.into(), Lookup::Programs)],
            variables: Variables::new(self.setup.environment.clone()),
            streams: Streams(vec![
                (0, input),
                (1, Stream::Log(pid)),
                (2, Stream::Log(pid)),
            ]),
            folder: self.setup.folder.clone(),
            ..Process::default()
        });
        pid
    }

    pub fn session(&mut self, leader: Pid) -> Option<&mut Session> {
        self.sessions.iter_mut().find(|it| it.leader == leader)
    }

    pub fn set_life(&mut self, life: Option<Duration>) {
        self.setup.life = life;
        for process in &mut self.processes {
            if let Some(Frame::Wait(Wait::Life { since, until })) = process.frames.last_mut() {
                *until = life.map(|life| *since + life);
            }
        }
    }

    /// Kills a probe or hook.
    pub fn cancel(&mut self, leader: Pid) {
        self.sessions.retain(|it| it.leader != leader);
        self.processes.retain(|it| it.leader != leader);
    }

    pub fn exit(&self) -> Option<(Time, i32)> {
        self.sessions.first()?.exit
    }

    /// Also says whether it is read-only.
    pub fn place(&self, path: &str) -> (Place, bool) {
        let (place, is_read_only) = Place::of(&self.setup.name, &self.setup.mounts, path);
        (
            place,
            is_read_only.unwrap_or(
                self.setup.is_read_only
                    && !["/dev/", "/proc/", "/sys/"]
                        .iter()
                        .any(|it| path.starts_with(it)),
            ),
        )
    }

    /// Says in the log, once, what was taken for granted.
    pub fn assume(&mut self, now: Time, what: String) {
        let what: String = what
            .chars()
            .take(300)
            .map(|it| if it.is_control() { ' ' } else { it })
            .collect();
        if self.assumptions.len() < ASSUMPTIONS && !self.assumptions.contains(&what) {
            self.remark(now, &what);
            self.assumptions.push(what);
        }
    }

    pub fn remark(&mut self, now: Time, what: &str) {
        if let Some(session) = self.session(INIT) {
            session.log.add(now, format!("{REMARK}{what}"));
        }
    }

    /// Whether the signal would have any effect.
    pub fn heeds(process: &Process, signal: u8) -> bool {
        match process.traps.get(&signal) {
            Some(trap) => trap.is_some(),
            // The kernel drops a signal that PID 1 has no handler for.
            None if process.pid == INIT => process.is_unread(),
            None => !matches!(signal, 0 | 17..=23 | 28),
        }
    }

    pub fn deliver(process: &mut Process, signal: u8) {
        if !Self::heeds(process, signal) {
            return;
        }
        process.is_quiet = false;
        if !process.traps.contains_key(&signal) {
            let is_graceful = process.is_unread() && signal != SIGKILL;
            process.frames = vec![Frame::Exit(if is_graceful {
                0
            } else {
                128 + i32::from(signal)
            })];
            process.traps.clear();
        } else if !process.signals.contains(&signal) {
            process.signals.push(signal);
        }
    }

    /// Ends every process.
    pub fn stop(&mut self, now: Time, code: i32) {
        self.processes = Vec::new();
        self.pipes.clear();
        for session in &mut self.sessions {
            let code = if session.leader == INIT { code } else { 137 };
            session.exit.get_or_insert((now, code));
        }
    }

    /// Replaces all that the container's command has started with the default life.
    pub fn live(&mut self, now: Time) {
        self.has_lived = true;
        self.processes.retain(|it| it.leader != INIT);
        self.processes.push(Process {
            pid: INIT,
            leader: INIT,
            frames: vec![Frame::Wait(Wait::Life {
                since: now,
                until: self.setup.life.map(|life| now + life),
            })],
            ..Process::default()
        });
    }
}
