//! Utilities that start another program.

use std::sync::Arc;

use super::arguments::{Arguments, number};
use super::input::Input;
use super::machine::{after, printenv, seconds};
use crate::process::{Frame, Lookup, SIGTERM, Wait, signal_number};
use crate::turn::{Step, Stop, Turn};
use crate::variables::Variable;

fn start(argv: impl Into<Arc<[String]>>) -> Frame {
    Frame::Start(argv.into(), Lookup::Programs)
}

pub fn run(turn: &mut Turn, argv: &[String]) -> Step<i32> {
    turn.spend(argv.iter().map(|it| it.len() + 8).sum())?;
    turn.push(start(argv));
    Ok(0)
}

pub fn env(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let pairs: Vec<_> = words.iter().map_while(|it| it.split_once('=')).collect();
    let argv = &words[pairs.len()..];
    if words.first().is_some_and(|it| it.starts_with('-')) || pairs.len() > 256 {
        return Err(Stop::Unread);
    }
    let old = pairs.into_iter().map(|(name, value)| {
        let variable = Variable {
            value: Some(value.into()),
            is_exported: true,
            is_read_only: false,
        };
        turn.process.variables.put(&name.into(), variable)
    });
    let old = old.collect();
    turn.push(Frame::RestoreVariables(old));
    if argv.is_empty() {
        printenv(turn, &[])
    } else {
        run(turn, argv)
    }
}

pub fn timeout(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let (signal, rest) = match words {
        [flag, name, rest @ ..] if flag == "-s" => (signal_number(name).ok_or(Stop::Unread)?, rest),
        _ => (SIGTERM, words),
    };
    let (limit, argv) = rest.split_first().ok_or(Stop::Unread)?;
    let limit = seconds(limit).ok_or(Stop::Unread)?;
    let Some(at) = after(turn, limit).filter(|_| limit > 0.0) else {
        return run(turn, argv);
    };
    let child = turn.fork(vec![start(argv)])?;
    let pid = turn.spawn(child);
    turn.push(Frame::Wait(Wait::Timeout { pid, at, signal }));
    Ok(0)
}

pub fn xargs(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let own = words
        .iter()
        .take_while(|it| it.starts_with('-') || it.parse::<u32>().is_ok())
        .count();
    let arguments = Arguments::read(&words[..own], "r", "n")?;
    let size = arguments.value('n').map_or(Ok(usize::MAX), number)?.max(1);
    let echo = ["echo".to_owned()];
    let command = Some(&words[own..])
        .filter(|it| !it.is_empty())
        .unwrap_or(&echo);
    let input = Input::whole(turn, "xargs", &[])?;
    let items: Vec<String> = input.text.split_whitespace().map(str::to_owned).collect();
    let none = (items.is_empty() && !arguments.has('r')).then_some(&items[..]);
    for some in items
        .chunks(size)
        .rev()
        .chain(none)
        .take(crate::limits::FRAMES + 1)
    {
        run(turn, &[command, some].concat())?;
        turn.check_fuel()?;
    }
    Ok(0)
}
