//! The clock, and what a container can learn of itself.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::strtime::{BrokenDownTime, Config};
use jiff::tz::TimeZone;

use super::arguments::{Arguments, number};
use super::input::as_lines;
use crate::limits::FOR_EVER;
use crate::process::{Frame, Wait};
use crate::turn::{Step, Stop, Turn};

/// What waking its node costs, in steps.
const WAKE_STEPS: usize = 40;

/// A time as `sleep` and `timeout` read it, in seconds.
pub fn seconds(text: &str) -> Option<f64> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86400.0)];
    let with_unit = units
        .iter()
        .find_map(|&(unit, size)| Some((text.strip_suffix(unit)?, size)));
    let (number, size) = with_unit.unwrap_or((text, 1.0));
    Some(number.parse::<f64>().ok().filter(|number| *number >= 0.0)? * size)
}

pub fn after(turn: &mut Turn, seconds: f64) -> Option<crate::Time> {
    turn.spend_steps(if turn.process.is_quiet { 0 } else { WAKE_STEPS });
    let time = Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|time| *time < FOR_EVER);
    time.map(|time| turn.now + time)
}

pub fn sleep(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let total: Option<f64> = words.iter().map(|it| seconds(it)).sum();
    let Some(total) = total.filter(|_| !words.is_empty()) else {
        return Ok(turn.complain(&format!("sleep: invalid number '{}'", words.join(" "))));
    };
    let until = after(turn, total);
    turn.push(Frame::Wait(Wait::Sleep(until)));
    Ok(0)
}

pub fn usleep(turn: &mut Turn, words: &[String]) -> Step<i32> {
    sleep(turn, &[words.concat() + "e-6"])
}

/// Always in UTC.
pub fn date(turn: &mut Turn, words: &[String]) -> Step<i32> {
    const ISO: &str = "%Y-%m-%dT%H:%M:%S%:z";
    let mut format = "%a %b %e %H:%M:%S UTC %Y";
    let mut time = Timestamp::from_nanosecond(turn.now.as_nanos() as i128);
    let mut words = words.iter().map(String::as_str);
    while let Some(word) = words.next() {
        match word {
            "-u" | "--utc" => {}
            "-R" => format = "%a, %d %b %Y %H:%M:%S %z",
            "-I" => format = "%Y-%m-%d",
            "-Iseconds" | "-Is" | "--iso-8601=seconds" => format = ISO,
            "-d" => {
                time = Timestamp::from_second(number(
                    words
                        .next()
                        .and_then(|it| it.strip_prefix('@'))
                        .ok_or(Stop::Unread)?,
                )?)
            }
            _ => {
                format = word
                    .strip_prefix('+')
                    .filter(|it| it.len() < 256)
                    .ok_or(Stop::Unread)?
            }
        }
    }
    let zoned = time.map_err(|_| Stop::Unread)?.to_zoned(TimeZone::UTC);
    let text =
        BrokenDownTime::from(&zoned).to_string_with_config(&Config::new().lenient(true), format);
    turn.mark(|session| session.is_erratic = true);
    turn.print(&as_lines([text.map_err(|_| Stop::Unread)?]))
}

pub fn hostname(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "dfsiI", "")?;
    let hosts = match arguments.has('d') || arguments.has('f') {
        true => turn.read("/etc/hosts", false).unwrap_or_default(),
        false => Default::default(),
    };
    let setup = &turn.container.setup;
    let own = hosts
        .text
        .lines()
        .find_map(|line| line.strip_prefix(&*setup.address)?.strip_prefix('\t'));
    let name = own
        .and_then(|names| names.split('\t').next())
        .unwrap_or(&setup.hostname);
    let (short, domain) = name.split_once('.').unwrap_or((name, ""));
    let answer = match () {
        () if arguments.has('i') || arguments.has('I') => &setup.address,
        () if arguments.has('d') => domain,
        () if arguments.has('s') => short,
        () => name,
    };
    turn.print(&format!("{answer}\n"))
}

/// Only for root is the name known.
pub fn id(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "un", "")?;
    match (
        turn.container.setup.user,
        arguments.has('u'),
        arguments.has('n'),
    ) {
        (0, true, true) => turn.print("root\n"),
        (user, true, false) => turn.print(&format!("{user}\n")),
        (0, false, false) => turn.print("uid=0(root) gid=0(root) groups=0(root)\n"),
        _ => Err(Stop::Unread),
    }
}

pub fn printenv(turn: &mut Turn, names: &[String]) -> Step<i32> {
    let all = turn.process.variables.list(true);
    turn.spend_steps(all.len());
    if names.is_empty() {
        return turn.print(&as_lines(
            all.iter().map(|(name, value)| format!("{name}={value}")),
        ));
    }
    names
        .iter()
        .take(64)
        .try_fold(0, |code, name| match all.get(name.as_str()) {
            Some(value) => Ok(turn.print(&as_lines([value]))? | code),
            None => Ok(1),
        })
}

/// Without `-L` it lists the GPUs all the same.
pub fn nvidia_smi(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let lines = turn.container.setup.gpus.clone();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] | ["-L" | "--list-gpus"] if !lines.is_empty() => turn.print(&lines),
        _ => Err(Stop::Unread),
    }
}
