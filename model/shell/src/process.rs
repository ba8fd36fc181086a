//! One process: a shell with what it has left to do, as plain data.

use std::collections::BTreeMap;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::Time;
use crate::files::Place;
use crate::tree::Tree;
use crate::variables::{self, Variable, Variables};

pub type Pid = u32;
pub type Saved = Vec<(SmolStr, Variable)>;

/// The condition of `trap` that is no signal.
pub const ON_EXIT: u8 = 0;
pub const SIGKILL: u8 = 9;
pub const SIGPIPE: u8 = 13;
pub const SIGTERM: u8 = 15;
/// bash's and ash's `trap ... ERR`.
pub const ON_ERROR: u8 = 32;

/// A signal or another condition of `trap`, by its name or number.
pub fn signal_number(name: &str) -> Option<u8> {
    const NAMES: &str = "EXIT HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD \
                         CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS ERR";
    let name = name.to_ascii_uppercase();
    let named = NAMES
        .split(' ')
        .position(|it| it == name.trim_start_matches("SIG"));
    (named.map(|index| index as u8)).or(name.parse().ok().filter(|it| *it < ON_ERROR))
}

#[derive(Clone, Default)]
pub struct Process {
    pub pid: Pid,
    pub parent: Pid,
    /// The first process of the container, probe or hook that it belongs to.
    pub leader: Pid,
    /// `$$`.
    pub shell: Pid,
    /// The top is next.
    pub frames: Vec<Frame>,
    pub status: i32,
    pub variables: Variables,
    /// From `$0` on.
    pub arguments: Arc<[SmolStr]>,
    pub functions: Arc<BTreeMap<SmolStr, Tree>>,
    /// A condition that has no tree is ignored.
    pub traps: BTreeMap<u8, Option<Tree>>,
    /// The signals whose traps have yet to run.
    pub signals: Vec<u8>,
    pub streams: Streams,
    pub folder: SmolStr,
    pub options: Options,
    /// The exit codes of its children, until it asks for them.
    pub ended: Vec<(Pid, i32)>,
    /// `$!`.
    pub last_job: Pid,
    /// The output and exit code of each substitution that the next command has had run so far.
    pub substituted: Vec<(String, i32)>,
    /// Whether the filter that it runs has had a first result, in an earlier step.
    pub has_begun: bool,
    pub part: Part,
    /// Whether it is in a loop that will never do more than write to the log.
    pub is_quiet: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Part {
    #[default]
    Foreground,
    Job,
    Substitution,
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub is_bash: bool,
    pub exits_on_error: bool,
    pub refuses_unset: bool,
    pub traces: bool,
    pub has_no_wildcards: bool,
    pub exports_all: bool,
    pub fails_pipelines: bool,
}

#[derive(Clone)]
pub enum Frame {
    Run(Tree),
    /// A command whose words are expanded.
    Start(Arc<[String]>, Lookup),
    /// The index of the next item.
    List(Tree, usize),
    /// The index of the condition that runs above.
    If(Tree, usize),
    Loop(Turns),
    /// The values that are left, from the last.
    For(Tree, Vec<String>),
    Not,
    /// A failure above does not end the shell.
    Tested,
    /// A failure does, under `set -e`.
    Check,
    RestoreStreams(Streams),
    RestoreVariables(Saved),
    /// After a trap.
    RestoreStatus(i32),
    /// The bottom of a function or a sourced file, with the caller's arguments and variables.
    Call(Option<Arc<[SmolStr]>>, Saved),
    Exit(i32),
    Wait(Wait),
}

/// How far a `while` or `until` has come.
#[derive(Clone)]
pub struct Turns {
    pub tree: Tree,
    pub is_testing: bool,
    /// That of its last body.
    pub status: i32,
    /// The session's count of guesses when this turn began, and how many turns in a row have added to it.
    pub guesses: u32,
    pub blind: u8,
}

/// Where a command's name is looked for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lookup {
    Programs,
    Builtins,
    Functions,
}

#[derive(Clone)]
pub enum Wait {
    Sleep(Option<Time>),
    /// The default life of a program that is not run.
    Life {
        since: Time,
        until: Option<Time>,
    },
    Children(Vec<Pid>),
    /// `wait`, which a trap cuts short. With `is_any`, the first to end is enough.
    Jobs {
        pids: Vec<Pid>,
        is_any: bool,
        is_named: bool,
    },
    Substitution {
        pid: Pid,
        pipe: u32,
        text: String,
    },
    Timeout {
        pid: Pid,
        at: Time,
        signal: u8,
    },
    /// `tail -f`, and how far it has read.
    Follow(Box<Place>, usize),
}

/// The open file descriptors.
#[derive(Clone, Default)]
pub struct Streams(pub Vec<(u8, Stream)>);

#[derive(Clone, PartialEq)]
pub enum Stream {
    Null,
    /// An input on which nothing ever comes.
    Idle,
    /// The output of the container, probe or hook with this leader.
    Log(Pid),
    Reader(u32),
    Writer(u32),
    /// With the number of its opening, for [`crate::files::File::offsets`].
    File(Arc<Place>, u32),
}

impl Streams {
    pub fn get(&self, descriptor: u8) -> Option<&Stream> {
        self.0.iter().find(|it| it.0 == descriptor).map(|it| &it.1)
    }

    /// With no stream, closes it.
    pub fn set(&mut self, descriptor: u8, stream: Option<Stream>) {
        self.0.retain(|it| it.0 != descriptor);
        self.0.extend(stream.map(|stream| (descriptor, stream)));
    }
}

impl Process {
    /// Puts back what a frame has saved, as it leaves the stack.
    pub fn leave(&mut self, frame: Frame) {
        match frame {
            Frame::RestoreStreams(streams) => self.streams = streams,
            Frame::RestoreVariables(old) => self.variables.restore(old),
            Frame::Call(arguments, old) => {
                self.variables.restore(old);
                self.arguments = arguments.unwrap_or(self.arguments.clone());
            }
            _ => {}
        }
    }

    /// Leaves all frames but the lowest `depth`.
    pub fn unwind(&mut self, depth: usize) {
        let left = self.frames.split_off(depth.min(self.frames.len()));
        left.into_iter().rev().for_each(|frame| self.leave(frame));
    }

    /// The exit code of a child that has ended.
    pub fn reap(&mut self, pid: Pid) -> Option<i32> {
        let index = self.ended.iter().position(|it| it.0 == pid)?;
        Some(self.ended.remove(index).1)
    }

    pub fn holds(&self, stream: &Stream) -> bool {
        let saved = self.frames.iter().filter_map(|frame| match frame {
            Frame::RestoreStreams(streams) => Some(streams),
            _ => None,
        });
        let collects = matches!((self.frames.last(), stream),
            (Some(Frame::Wait(Wait::Substitution { pipe, .. })), Stream::Reader(id)) if pipe == id);
        collects || (saved.chain([&self.streams])).any(|all| all.0.iter().any(|it| it.1 == *stream))
    }

    /// Whether the command that runs now is a condition, which may fail under `set -e`.
    pub fn is_tested(&self) -> bool {
        self.frames.iter().any(|frame| {
            matches!(
                frame,
                Frame::Tested
                    | Frame::Not
                    | Frame::If(..)
                    | Frame::Loop(Turns {
                        is_testing: true,
                        ..
                    })
            )
        })
    }

    /// Whether the command that starts now is its last, so that a shell would `exec` it.
    pub fn is_at_last_command(&self) -> bool {
        let is_tidying = |frame: &Frame| {
            matches!(
                frame,
                Frame::Check | Frame::RestoreStreams(_) | Frame::RestoreVariables(_)
            )
        };
        self.frames.iter().all(is_tidying) && self.traps.values().all(Option::is_none)
    }

    /// Whether it has become a program that is not run.
    pub fn is_unread(&self) -> bool {
        matches!(self.frames[..], [Frame::Wait(Wait::Life { .. })]) && self.traps.is_empty()
    }

    /// The time that it waits for.
    pub fn alarm(&self) -> Option<Time> {
        match self.frames.last()? {
            Frame::Wait(Wait::Sleep(at) | Wait::Life { until: at, .. }) => *at,
            Frame::Wait(Wait::Timeout { at, .. }) => Some(*at),
            _ => None,
        }
    }

    pub fn weight(&self) -> usize {
        let texts = |texts: &[String]| texts.iter().map(|it| it.len() + 24).sum::<usize>();
        let words = |words: &[SmolStr]| words.iter().map(|it| it.len() + 24).sum::<usize>();
        let saved = |saved: &Saved| {
            saved
                .iter()
                .map(|it| variables::weight((&it.0, &it.1)))
                .sum::<usize>()
        };
        let frames = self.frames.iter().map(|frame| match frame {
            Frame::For(_, values) => texts(values),
            Frame::RestoreVariables(old) => saved(old),
            Frame::Call(arguments, old) => saved(old) + arguments.as_deref().map_or(0, words),
            Frame::Wait(Wait::Substitution { text, .. }) => text.len(),
            _ => 0,
        });
        let substituted = self.substituted.iter().map(|it| it.0.len());
        frames.chain(substituted).sum::<usize>() + words(&self.arguments) + self.variables.weight()
    }
}
