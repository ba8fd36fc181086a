//! Gives a container's processes their turns, within its fuel, and decides what a program that
//! cannot be read is taken to do.

use std::time::Duration;

use crate::Time;
use crate::command::{base_name, is_known};
use crate::container::{Container, INIT, in_words, not_run};
use crate::files::{Files, Place};
use crate::limits::{BURST, MEMORY_BYTES, PAUSE, REFILL};
use crate::process::{Frame, ON_EXIT, Part, Process, Stream, Wait};
use crate::step::step;
use crate::turn::{Stop, Turn};

const STEPS_IN_A_TURN: usize = 64;
const STEPS_BETWEEN_WEIGHINGS: u64 = 4096;
/// A script that goes on for this long after a program does not exist for that program.
const LONG_AFTER: Duration = Duration::from_secs(60);
/// A script that starts this many programs at one time is a loop around the one that it exists for.
const SPINS: u32 = 100;
const TRIAL_STEPS: i64 = 5000;
/// Programs that do one thing and end, so that a script with more to do never exists for them.
const TOOLS: &str = "apk apt apt-get awk chgrp curl dd df diff dig dnf du find free getent git groupadd gunzip gzip \
                     host ifconfig ip iptables jq ln lscpu md5sum modprobe mount nproc nslookup openssl pgrep pip pip3 pkill \
                     ps readlink realpath rsync sha256sum stat sysctl tar umount unzip uptime useradd wget yq yum";

/// Gives each process a turn. Returns whether any of them got on.
pub fn run_round(container: &mut Container, files: &mut Files, now: Time) -> bool {
    let pauses = (now.saturating_sub(container.refilled).as_millis() / PAUSE.as_millis())
        .min(1 << 30) as u32;
    container.refilled += PAUSE * pauses;
    container.fuel = BURST.min(container.fuel + i64::from(pauses) * REFILL);
    let mut has_moved = false;
    for _ in 0..container.processes.len() {
        if container.fuel <= 0 || container.processes.is_empty() {
            break;
        }
        let (fuel, mut process) = (container.fuel, container.processes.remove(0));
        let mut turn = Turn {
            process: &mut process,
            container,
            files,
            now,
        };
        let (moved, end) = take_turn(&mut turn);
        has_moved |= moved;
        match end {
            None => container.processes.push(process),
            Some(Ok(code)) => bury(container, &process, code, now),
            Some(Err(why)) => give_up(container, files, process.leader, why, now),
        }
        let (pipes, processes) = (&mut container.pipes, &container.processes);
        container.fuel -= (pipes.len() * processes.len() / 16) as i64;
        pipes.retain(|pipe, _| processes.iter().any(|it| it.holds(&Stream::Reader(*pipe))));
        let before = container.spent;
        container.spent += fuel.abs_diff(container.fuel);
        if before / STEPS_BETWEEN_WEIGHINGS != container.spent / STEPS_BETWEEN_WEIGHINGS
            && weight(container) > MEMORY_BYTES
        {
            let heaviest = container.processes.iter().max_by_key(|it| it.weight());
            give_up(
                container,
                files,
                heaviest.map_or(INIT, |it| it.leader),
                "it holds more than 8 MiB",
                now,
            );
        }
    }
    has_moved
}

fn weight(container: &Container) -> usize {
    let pipes = container.pipes.values().map(String::len);
    pipes
        .chain(container.processes.iter().map(Process::weight))
        .sum()
}

/// When these of the container's processes next want a turn.
pub fn alarm(container: &Container, counts: impl Fn(&Process) -> bool) -> Option<Time> {
    let mut processes = container.processes.iter().filter(|it| counts(it));
    match container.fuel {
        ..=0 => processes
            .next()
            .map(|_| container.refilled + PAUSE * (1 - container.fuel / REFILL) as u32),
        _ => processes.filter_map(Process::alarm).min(),
    }
}

/// Whether it got on, and its exit code or why it cannot be followed.
fn take_turn(turn: &mut Turn) -> (bool, Option<Result<i32, &'static str>>) {
    for steps in 0..STEPS_IN_A_TURN {
        turn.container.fuel -= 1;
        match step(turn) {
            Ok(()) | Err(Stop::Again | Stop::Substitute(_)) => {}
            Err(Stop::Blocked) => return (steps > 0, None),
            Err(Stop::Unread) => pass_or_live(turn),
            Err(Stop::GiveUp(why)) => return (true, Some(Err(why))),
            // What reads its output gets one more turn, as it mostly would.
            Err(Stop::Exit(code))
                if steps > 0 && turn.process.pid == INIT && !turn.container.pipes.is_empty() =>
            {
                turn.push(Frame::Exit(code));
                break;
            }
            Err(Stop::Exit(code)) => {
                let Some(Some(trap)) = turn.process.traps.remove(&ON_EXIT) else {
                    return (true, Some(Ok(code)));
                };
                turn.process.unwind(0);
                turn.process.frames = vec![Frame::Exit(code), Frame::Run(trap)];
                turn.process.status = code;
            }
        }
        if turn.container.fuel <= 0 {
            break;
        }
    }
    (true, None)
}

fn bury(container: &mut Container, process: &Process, code: i32, now: Time) {
    if let Some(parent) = container
        .processes
        .iter_mut()
        .find(|it| it.pid == process.parent)
    {
        parent.ended.drain(..parent.ended.len().saturating_sub(255));
        parent.ended.push((process.pid, code));
    }
    let Some(session) = container.session(process.pid) else {
        return;
    };
    let has_guessed = session.guesses > 0;
    if process.pid != INIT {
        session.exit = Some((now, if has_guessed { 0 } else { code }));
    } else if has_guessed
        && !container.is_stopping
        && (code != 0 || container.setup.is_service && !container.has_lived)
    {
        if container.has_lived {
            container.setup.life = Some(Duration::ZERO);
        }
        let life = in_words(container.setup.life);
        container.assume(now, format!("the script would exit with code {code} here, but that rests on what is not known: it {life}"));
        container.live(now);
    } else {
        container.stop(now, code);
    }
}

fn give_up(container: &mut Container, files: &mut Files, leader: u32, why: &str, now: Time) {
    forget_files(container, files);
    if leader == INIT {
        let life = in_words(container.setup.life);
        container.assume(
            now,
            format!("the script is followed no further, since {why}: it {life}"),
        );
        return container.live(now);
    }
    container.assume(
        now,
        format!("a probe or hook is followed no further, since {why}: it succeeds"),
    );
    container.processes.retain(|it| it.leader != leader);
    container
        .session(leader)
        .map(|session| session.exit.get_or_insert((now, 0)));
}

pub fn forget_files(container: &Container, files: &mut Files) {
    files.forget(&Place::own_volume(&container.setup.name));
    for mount in container.setup.mounts.iter().filter(|it| !it.is_read_only) {
        files.forget(&mount.volume);
    }
}

/// A program that cannot be read succeeds at once, unless the container exists for it.
fn pass_or_live(turn: &mut Turn) {
    let program = match turn.process.frames.pop() {
        Some(Frame::Start(argv, _)) => argv.first().cloned(),
        _ => None,
    };
    let name = program.as_deref().unwrap_or_default();
    turn.process.status = 0;
    turn.lose_output();
    let (at, count) = turn.container.passed;
    turn.container.passed = (
        turn.now,
        if at == turn.now {
            count.saturating_add(1)
        } else {
            1
        },
    );
    let is_spinning = at == turn.now && count > SPINS;
    // A probe only looks.
    if turn.process.leader == INIT
        || turn
            .container
            .session(turn.process.leader)
            .is_some_and(|it| it.is_hook)
    {
        turn.spend_steps(turn.files.count() * (1 + turn.container.setup.mounts.len()) / 64);
        forget_files(turn.container, turn.files);
    }
    let is_last = turn.process.is_at_last_command();
    let is_tool = TOOLS.split(' ').any(|it| it == base_name(name))
        || is_known(name) && !crate::is_shell(name);
    let is_job = is_last && turn.process.part == Part::Job;
    let lives = match turn.process {
        Process { pid: INIT, .. } if is_last && !turn.container.has_lived => true,
        Process {
            part: Part::Substitution,
            ..
        } => false,
        Process { leader: INIT, .. }
            if !is_tool && turn.container.setup.life != Some(Duration::ZERO) =>
        {
            is_job
                || turn.container.is_trial
                || !turn.container.has_lived && (is_spinning || would_end_soon(turn))
        }
        _ => false,
    };
    let life = if lives {
        turn.container.setup.life
    } else {
        Some(Duration::ZERO)
    };
    turn.container
        .assume(turn.now, not_run(program.as_deref(), life));
    if lives {
        if is_last {
            (turn.process.frames, turn.process.traps) = Default::default();
        }
        turn.container.has_lived |= !is_job;
        let life = life.filter(|_| !turn.container.is_trial);
        turn.push(Frame::Wait(Wait::Life {
            since: turn.now,
            until: life.map(|life| turn.now + life),
        }));
    }
}

/// Whether the container would end soon if the program at hand did, with no other to come.
fn would_end_soon(turn: &mut Turn) -> bool {
    let mut trial = copy(turn.container, TRIAL_STEPS);
    trial.processes.push(turn.process.clone());
    (trial.is_trial, trial.has_lived, trial.is_stopping) = (true, true, true);
    let end = run_alone(
        &mut trial,
        turn.files.clone(),
        turn.now,
        turn.now + LONG_AFTER,
    );
    turn.spend_steps(
        (TRIAL_STEPS - trial.fuel) as usize + turn.files.count() + weight(&trial) / 1024,
    );
    end.is_some()
}

/// A container to try things on, with no log and only so much fuel.
pub fn copy(container: &mut Container, fuel: i64) -> Container {
    let logs: Vec<_> = container
        .sessions
        .iter_mut()
        .map(|it| std::mem::take(&mut it.log))
        .collect();
    let mut copy = container.clone();
    container
        .sessions
        .iter_mut()
        .zip(logs)
        .for_each(|(session, log)| session.log = log);
    (copy.fuel, copy.refilled) = (fuel, Time::MAX / 2);
    copy
}

/// How a copy ends, if it does so before `horizon`.
pub fn run_alone(
    container: &mut Container,
    mut files: Files,
    mut now: Time,
    horizon: Time,
) -> Option<(Time, i32)> {
    while container.exit().is_none() {
        if !run_round(container, &mut files, now) {
            now = alarm(container, |it| !it.is_quiet)
                .filter(|at| *at < horizon)?
                .max(now);
        }
    }
    container.exit()
}
