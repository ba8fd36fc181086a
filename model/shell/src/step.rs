//! Takes one step of a process.

use std::sync::Arc;

use crate::expand::{attempt, matches};
use crate::limits::{FRAMES, FUNCTIONS, PIPE_BYTES};
use crate::process::{Frame, Lookup, ON_ERROR, Part, Stream, Wait};
use crate::redirect;
use crate::tree::{Command, Link, Node, Tree};
use crate::turn::{Step, Stop, Turn};
use crate::utilities::test;
use crate::wait::poll;
use crate::{command, loops};

/// After [`Stop::Unread`] the command is still on the stack.
pub fn step(turn: &mut Turn) -> Step {
    if turn.process.frames.len() > FRAMES {
        return Err(Stop::GiveUp("its calls are nested too deeply"));
    }
    take_signal(turn);
    let frame = turn
        .process
        .frames
        .pop()
        .ok_or(Stop::Exit(turn.process.status))?;
    let status = turn.process.status;
    match frame {
        Frame::Run(tree) => {
            let depth = turn.process.frames.len();
            match enter(turn, &tree) {
                Err(Stop::Substitute(_)) => turn.process.frames.insert(depth, Frame::Run(tree)),
                other => other?,
            }
        }
        Frame::Start(argv, lookup) => {
            let result = if is_output_full(turn) {
                Err(Stop::Blocked)
            } else {
                command::start(turn, &argv, lookup)
            };
            match result {
                Err(Stop::Blocked | Stop::Again | Stop::Unread) => {
                    turn.push(Frame::Start(argv, lookup))
                }
                _ => turn.process.has_begun = false,
            }
            turn.process.status = result?;
        }
        Frame::List(tree, index) => continue_list(turn, &tree, index),
        Frame::If(tree, index) => match &*tree {
            Node::If(arms) if status == 0 => turn.push(Frame::Run(arms[index].1.clone())),
            _ => try_arm(turn, &tree, index + 1),
        },
        Frame::Loop(turns) => loops::go_on(turn, turns),
        Frame::For(tree, mut values) => {
            if let (Node::For(name, _, body), Some(value)) = (&*tree, values.pop()) {
                turn.assign(name, &value, &mut Vec::new())?;
                turn.process
                    .frames
                    .extend([Frame::For(tree.clone(), values), Frame::Run(body.clone())]);
            }
        }
        Frame::Not => turn.process.status = i32::from(status == 0),
        Frame::Tested => {}
        Frame::Check if status == 0 || turn.process.is_tested() => {}
        Frame::Check => {
            let trap = turn.process.traps.get(&ON_ERROR).cloned().flatten();
            let is_fatal = turn.process.options.exits_on_error;
            turn.push(if is_fatal {
                Frame::Exit(status)
            } else {
                Frame::RestoreStatus(status)
            });
            turn.process.frames.extend(
                trap.into_iter()
                    .flat_map(|it| [Frame::Tested, Frame::Run(it)]),
            );
        }
        Frame::Exit(code) => return Err(Stop::Exit(code)),
        Frame::RestoreStatus(status) => turn.process.status = status,
        Frame::Wait(mut wait) => {
            let result = poll(turn, &mut wait);
            if matches!(result, Err(Stop::Blocked)) {
                turn.push(Frame::Wait(wait));
            }
            turn.process.status = result?;
        }
        other => turn.process.leave(other),
    }
    Ok(())
}

/// A trap runs when the command in the foreground has ended, but it cuts `wait` short.
fn take_signal(turn: &mut Turn) {
    let process = &mut *turn.process;
    let Some(&signal) = process.signals.first() else {
        return;
    };
    match process.frames.last() {
        Some(Frame::Wait(Wait::Jobs { .. })) => {
            process.frames.pop();
            process.status = 128 + i32::from(signal);
        }
        Some(Frame::Start(argv, _)) if argv.first().is_some_and(|it| it == "read") => {
            process.frames.pop();
            process.status = 1;
        }
        Some(Frame::Wait(_) | Frame::Start(..) | Frame::RestoreStreams(_)) => return,
        _ if !process.substituted.is_empty() => return,
        _ => {}
    }
    // The trap does not get the redirections of the command that it follows.
    while let Some(frame) = (process.frames).pop_if(|it| matches!(it, Frame::RestoreStreams(_))) {
        process.leave(frame);
    }
    process.signals.remove(0);
    if let Some(Some(trap)) = process.traps.get(&signal) {
        process.frames.extend([
            Frame::RestoreStatus(process.status),
            Frame::Run(trap.clone()),
        ]);
    }
}

/// A reader that needs all of its input waits for it, and so takes any amount.
fn is_output_full(turn: &mut Turn) -> bool {
    let Some(&Stream::Writer(pipe)) = turn.process.streams.get(1) else {
        return false;
    };
    let is_reading = |it: &crate::process::Process| {
        it.streams.get(0) == Some(&Stream::Reader(pipe))
            && matches!(it.frames.last(), Some(Frame::Start(..)))
    };
    turn.container
        .pipes
        .get(&pipe)
        .is_some_and(|it| it.len() > PIPE_BYTES)
        && turn.is_held(&Stream::Reader(pipe))
        && (turn.container.pipes[&pipe].len() > crate::limits::TEXT_BYTES
            || !turn.container.processes.iter().any(is_reading))
}

/// The frames of a child that runs `tree`.
fn child_frames(turn: &Turn, tree: &Tree) -> Vec<Frame> {
    let tested = turn.process.is_tested().then_some(Frame::Tested);
    tested
        .into_iter()
        .chain([Frame::Run(tree.clone())])
        .collect()
}

fn enter(turn: &mut Turn, tree: &Tree) -> Step {
    let run = |tree: &Tree| Frame::Run(tree.clone());
    match &**tree {
        Node::Command(command) => return prepare(turn, command),
        Node::List(items) if items.is_empty() => turn.process.status = 0,
        Node::List(_) => continue_list(turn, tree, 0),
        Node::Not(inner) => turn.process.frames.extend([Frame::Not, run(inner)]),
        Node::Condition(inner) => {
            turn.process
                .frames
                .extend([Frame::Check, Frame::Tested, run(inner)])
        }
        Node::If(_) => try_arm(turn, tree, 0),
        Node::Loop(_) => loops::begin(turn, tree),
        Node::For(_, words, _) => {
            let mut values = attempt(turn, |it| it.fields(words))?;
            turn.process.status *= i32::from(!values.is_empty());
            values.reverse();
            turn.push(Frame::For(tree.clone(), values));
        }
        Node::Case(word, arms) => {
            let chosen = attempt(turn, |it| {
                let text = it.text(word)?;
                for (pattern, body) in arms
                    .iter()
                    .flat_map(|(all, body)| all.iter().map(move |one| (one, body)))
                {
                    let pattern = it.whole(pattern)?;
                    if matches(it.turn, &pattern, &text)? {
                        return Ok(Some(run(body)));
                    }
                }
                Ok(None)
            })?;
            turn.push(chosen.unwrap_or(Frame::RestoreStatus(0)));
        }
        Node::Subshell(inner) => pipeline(turn, std::slice::from_ref(inner))?,
        Node::Pipeline(commands) => pipeline(turn, commands)?,
        Node::Background(inner) => {
            // Only in bash is `set -e` off for a job that a test starts.
            let frames = match turn.process.options.is_bash {
                true => child_frames(turn, inner),
                false => vec![run(inner)],
            };
            let mut child = turn.fork(frames)?;
            child.streams.set(0, Some(Stream::Null));
            child.part = Part::Job;
            turn.process.last_job = turn.spawn(child);
            turn.process.status = 0;
        }
        Node::Redirected(redirects, inner) => {
            let targets = attempt(turn, |it| redirect::targets(it, redirects))?;
            let is_open = redirect::apply(turn, redirects, targets)?;
            if !is_open && !turn.process.options.is_bash {
                // As in dash, and in busybox wherever the command is a process of its own.
                turn.process.status = 2;
            }
            turn.push(if is_open { run(inner) } else { Frame::Check });
        }
        Node::Function(name, body) if turn.process.functions.len() < FUNCTIONS => {
            turn.spend_steps(turn.process.functions.len() / 8);
            Arc::make_mut(&mut turn.process.functions).insert(name.clone(), body.clone());
            turn.process.status = 0;
        }
        Node::Function(..) => return Err(Stop::GiveUp("it defines more than 256 functions")),
        Node::Unary(predicate, word) => {
            let operand = attempt(turn, |it| it.text(word))?;
            turn.process.status = i32::from(!test::unary(turn, predicate, &operand));
        }
        Node::Binary(predicate, left, right) => {
            let is_true = attempt(turn, |it| test::extended(it, predicate, left, right))?;
            turn.process.status = i32::from(!is_true);
        }
        Node::Arithmetic(word) => {
            turn.process.status = i32::from(attempt(turn, |it| it.number(word))? == 0)
        }
        Node::Unsupported(why) => return Err(Stop::GiveUp(why)),
    }
    Ok(())
}

/// Expands a simple command, and sets up what it runs with.
fn prepare(turn: &mut Turn, command: &Command) -> Step {
    let last_substitution = turn.process.substituted.last().map(|it| it.1);
    let (argv, targets, assigned) = attempt(turn, |it| {
        let argv = it.fields(&command.words)?;
        let targets = redirect::targets(it, &command.redirects)?;
        let mut assigned = Vec::new();
        for (name, word) in &command.assignments {
            let value = it.text(word)?;
            it.turn.assign(name, &value, &mut it.old)?;
            assigned.extend(it.old.last().cloned());
        }
        Ok((argv, targets, assigned))
    })?;
    if turn.process.options.traces {
        let value = |name| turn.process.variables.get(name).value.unwrap_or_default();
        let assignments = assigned
            .iter()
            .map(|(name, _)| format!("{name}={}", traced(&value(name))));
        let words: Vec<_> = assignments
            .chain(argv.iter().map(|it| traced(it)))
            .collect();
        turn.complain(&format!("+ {}", words.join(" ")));
    }
    turn.push(Frame::Check);
    if !argv.is_empty() && !assigned.is_empty() {
        for (name, _) in &assigned {
            let mut variable = turn.process.variables.get(name);
            variable.is_exported = true;
            turn.process.variables.put(name, variable);
        }
        turn.push(Frame::RestoreVariables(assigned));
    }
    match redirect::apply(turn, &command.redirects, targets)? {
        false => {}
        true if argv.is_empty() => turn.process.status = last_substitution.unwrap_or(0),
        true => turn.push(Frame::Start(argv.into(), Lookup::Functions)),
    }
    Ok(())
}

/// A word as `set -x` shows it.
fn traced(word: &str) -> String {
    let is_plain = |it: char| it.is_alphanumeric() || "_-+./:,@%".contains(it);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{word}'"),
    }
}

fn continue_list(turn: &mut Turn, tree: &Tree, from: usize) {
    let Node::List(items) = &**tree else { return };
    let skipped = if turn.process.status == 0 {
        Link::AfterFailure
    } else {
        Link::AfterSuccess
    };
    let Some(index) = (from..items.len()).find(|&index| items[index].0 != skipped) else {
        return;
    };
    turn.spend_steps((index - from) / 64);
    if let Some((link, _)) = items.get(index + 1) {
        turn.push(Frame::List(tree.clone(), index + 1));
        turn.process
            .frames
            .extend((*link != Link::Always).then_some(Frame::Tested));
    }
    turn.push(Frame::Run(items[index].1.clone()));
}

fn try_arm(turn: &mut Turn, tree: &Tree, index: usize) {
    let Node::If(arms) = &**tree else { return };
    match arms.get(index) {
        Some((Some(condition), _)) => {
            turn.process.frames.extend([
                Frame::If(tree.clone(), index),
                Frame::Run(condition.clone()),
            ]);
        }
        Some((None, body)) => turn.push(Frame::Run(body.clone())),
        None => turn.process.status = 0,
    }
}

fn pipeline(turn: &mut Turn, commands: &[Tree]) -> Step {
    let (mut pids, mut input) = (Vec::new(), turn.process.streams.get(0).cloned());
    for (index, command) in commands.iter().enumerate() {
        let mut child = turn.fork(child_frames(turn, command))?;
        child.streams.set(0, input.take());
        if index + 1 < commands.len() {
            let pipe = turn.container.new_pipe(String::new());
            child.streams.set(1, Some(Stream::Writer(pipe)));
            input = Some(Stream::Reader(pipe));
        }
        pids.push(turn.spawn(child));
    }
    turn.process
        .frames
        .extend([Frame::Check, Frame::Wait(Wait::Children(pids))]);
    Ok(())
}
