//! What a process can wait for.

use crate::container::Container;
use crate::files::Entry;
use crate::process::{Frame, Pid, Stream, Wait};
use crate::turn::{Step, Stop, TOO_MUCH_TEXT, Turn};

/// The exit code, once the wait is over.
pub fn poll(turn: &mut Turn, wait: &mut Wait) -> Step<i32> {
    let is_alive =
        |turn: &Turn, pid: &Pid| turn.container.processes.iter().any(|it| it.pid == *pid);
    match wait {
        Wait::Sleep(at) | Wait::Life { until: at, .. } if at.is_some_and(|at| at <= turn.now) => {
            Ok(0)
        }
        Wait::Children(pids) if !pids.iter().any(|pid| is_alive(turn, pid)) => {
            let codes: Vec<i32> = pids
                .iter()
                .map(|pid| turn.process.reap(*pid).unwrap_or(0))
                .collect();
            let counts = |code: &&i32| **code != 0 || !turn.process.options.fails_pipelines;
            Ok(codes.iter().rfind(counts).copied().unwrap_or(0))
        }
        Wait::Jobs {
            pids, is_any: true, ..
        } if let Some(pid) = pids.iter().find(|pid| !is_alive(turn, pid)) => {
            Ok(turn.process.reap(*pid).unwrap_or(127))
        }
        Wait::Jobs { pids, is_named, .. } if !pids.iter().any(|pid| is_alive(turn, pid)) => {
            let last = pids.iter().fold(None, |_, pid| turn.process.reap(*pid));
            Ok(if *is_named { last.unwrap_or(127) } else { 0 })
        }
        Wait::Substitution { pid, pipe, text } => {
            text.push_str(&turn.container.pipes.remove(pipe).unwrap_or_default());
            if text.len() > crate::limits::TEXT_BYTES {
                return Err(TOO_MUCH_TEXT);
            } else if is_alive(turn, pid) || turn.is_held(&Stream::Writer(*pipe)) {
                return Err(Stop::Blocked);
            }
            let code = turn.process.reap(*pid).unwrap_or(0);
            turn.process
                .substituted
                .push((text.trim_end_matches('\n').to_owned(), code));
            Ok(turn.process.status)
        }
        Wait::Timeout { pid, .. } if !is_alive(turn, pid) => {
            Ok(turn.process.reap(*pid).unwrap_or(0))
        }
        Wait::Timeout { pid, at, signal } if *at <= turn.now => {
            let child = turn
                .container
                .processes
                .iter_mut()
                .find(|it| it.pid == *pid);
            child
                .into_iter()
                .for_each(|child| Container::deliver(child, *signal));
            // GNU's has a code of its own, and busybox's has the command's.
            let code = if turn.process.options.is_bash {
                124
            } else {
                128 + i32::from(*signal)
            };
            if code == 143 {
                turn.complain("Terminated");
            }
            turn.push(Frame::RestoreStatus(code));
            turn.push(Frame::Wait(Wait::Children(vec![*pid])));
            Ok(0)
        }
        Wait::Follow(place, read)
            if let Entry::File(file) = turn.files.look(place)
                && file.cut + file.text.len() != *read =>
        {
            let start = read
                .checked_sub(file.cut)
                .filter(|start| file.text.is_char_boundary(*start));
            turn.print(&file.text[start.unwrap_or(0)..])?;
            turn.push(Frame::Wait(Wait::Follow(
                place.clone(),
                file.cut + file.text.len(),
            )));
            Ok(0)
        }
        _ => Err(Stop::Blocked),
    }
}
