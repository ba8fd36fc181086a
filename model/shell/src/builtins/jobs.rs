//! Background jobs and signals.

use super::load_made;
use crate::container::Container;
use crate::process::{Frame, Part, Pid, SIGKILL, SIGTERM, Wait, signal_number};
use crate::turn::{Step, Stop, Turn};

pub fn trap(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let (action, conditions) = match arguments
        .strip_prefix(&["--".to_owned()])
        .unwrap_or(arguments)
    {
        [] => return Ok(0),
        all @ [_] => ("-", all),
        [action, conditions @ ..] => (action.as_str(), conditions),
    };
    let tree = match action {
        "" | "-" => None,
        _ => match load_made(turn, action, "trap")? {
            Frame::Run(tree) => Some(tree),
            _ => return Err(Stop::GiveUp("one of its traps does not parse")),
        },
    };
    let mut code = 0;
    for condition in conditions {
        match signal_number(condition) {
            None => {
                code = turn
                    .complain_as_shell(&format!("trap: {condition}: invalid signal specification"))
            }
            Some(SIGKILL) => {}
            Some(signal) if action == "-" => drop(turn.process.traps.remove(&signal)),
            Some(signal) => drop(turn.process.traps.insert(signal, tree.clone())),
        }
    }
    Ok(code)
}

/// The running jobs of the process `shell`.
fn jobs(turn: &Turn, shell: Pid) -> Vec<Pid> {
    let jobs = turn
        .container
        .processes
        .iter()
        .filter(|it| it.parent == shell && it.part == Part::Job);
    jobs.map(|it| it.pid).collect()
}

/// A process by its ID, or a job as `%1` or `%%`.
fn pid(turn: &Turn, text: &str) -> Option<Pid> {
    match text.strip_prefix('%') {
        Some("%" | "+" | "") => Some(turn.process.last_job),
        Some(index) => jobs(turn, turn.process.pid)
            .get(index.parse::<usize>().ok()?.checked_sub(1)?)
            .copied(),
        None => text.parse().ok(),
    }
}

pub fn list(turn: &mut Turn, _: &[String]) -> Step<i32> {
    let pids = jobs(turn, turn.process.shell);
    turn.print(
        &pids
            .iter()
            .map(|pid| format!("{pid}\n"))
            .collect::<String>(),
    )
}

pub fn wait(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let named = arguments
        .iter()
        .filter_map(|it| pid(turn, it))
        .take(crate::limits::PROCESSES);
    let mut pids: Vec<Pid> = named.collect();
    let (is_any, is_named) = (arguments.iter().any(|it| it == "-n"), !pids.is_empty());
    let running = jobs(turn, turn.process.pid);
    let ended = turn.process.ended.iter().map(|it| it.0);
    let own: Vec<Pid> = ended.chain(running).collect();
    if !is_named {
        pids = own;
    } else if !pids.iter().all(|pid| own.contains(pid)) {
        return Ok(127);
    }
    turn.push(Frame::Wait(Wait::Jobs {
        pids,
        is_any,
        is_named,
    }));
    Ok(0)
}

pub fn kill(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let (signal, targets) = match arguments {
        [flag, name, rest @ ..] if flag == "-s" => (signal_number(name), rest),
        [flag, rest @ ..] if let Some(name) = flag.strip_prefix('-') => (signal_number(name), rest),
        _ => (Some(SIGTERM), arguments),
    };
    let Some(signal) = signal.filter(|_| !targets.is_empty()) else {
        return Ok(turn.complain_as_shell("kill: give a signal and a process"));
    };
    turn.mark(|session| session.is_erratic = true);
    let mut code = 0;
    for target in targets.iter().take(crate::limits::PROCESSES) {
        let (pid, leader, mut is_found) = (pid(turn, target), turn.process.leader, false);
        for process in turn
            .container
            .processes
            .iter_mut()
            .chain([&mut *turn.process])
        {
            // 0 is the process group.
            if pid == Some(process.pid) || pid == Some(0) && process.leader == leader {
                Container::deliver(process, signal);
                is_found = true;
            }
            process.is_quiet = false;
        }
        if !is_found {
            code = turn.complain_as_shell(&format!("can't kill pid {target}: No such process"));
        }
    }
    Ok(code)
}
