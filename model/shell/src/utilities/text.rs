//! Filters.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::arguments::{Arguments, number};
use super::input::{Input, as_lines};
use crate::files::Entry;
use crate::pattern::{posix, unescape};
use crate::process::{Frame, Wait};
use crate::turn::{Step, Stop, Turn};

pub fn cat(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let input = Input::lines(turn, "cat", &Arguments::read(words, "u", "")?.operands)?;
    input.finish(turn, &input.text)
}

pub fn tee(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "a", "")?;
    let mut input = Input::lines(turn, "tee", &[])?;
    let appends = std::mem::replace(&mut turn.process.has_begun, true) || arguments.has('a');
    for path in arguments.operands {
        turn.check_fuel()?;
        input.code |= match turn.open(path, appends) {
            Ok(stream) => turn.write(stream, &input.text)?,
            Err(why) => turn.complain(&format!("tee: {path}: {why}")),
        };
    }
    input.finish(turn, &input.text)
}

pub fn head(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "q", "nc")?;
    let lines: usize = arguments.value('n').map_or(Ok(10), number)?;
    let bytes: Option<usize> = arguments.value('c').map(number).transpose()?;
    let end = |text: &str| match bytes {
        Some(bytes) => (bytes <= text.len()).then(|| text.floor_char_boundary(bytes)),
        None if lines == 0 => Some(0),
        None => text
            .match_indices('\n')
            .nth(lines - 1)
            .map(|(index, _)| index + 1),
    };
    let input = Input::read(turn, "head", &arguments.operands, end)?;
    turn.print(&input.text[..end(&input.text).unwrap_or(input.text.len())])?;
    Ok(input.code)
}

pub fn tail(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "fFq", "ns")?;
    let count = arguments.value('n').unwrap_or("10");
    let lines: usize = number(count)?;
    let input = Input::whole(turn, "tail", &arguments.operands)?;
    let all: Vec<&str> = input.text.split_inclusive('\n').collect();
    let skipped = if count.starts_with('+') {
        lines.saturating_sub(1)
    } else {
        all.len().saturating_sub(lines)
    };
    turn.print(&all[skipped.min(all.len())..].concat())?;
    if let Some(path) = arguments.operands.first()
        && (arguments.has('F')
            || arguments.has('f') && (input.code == 0 || arguments.operands.len() > 1))
    {
        let read = match turn.look(path) {
            Entry::File(file) => file.cut + file.text.len(),
            _ => 0,
        };
        let place = Box::new(turn.place(path));
        turn.push(Frame::Wait(Wait::Follow(place, read)));
    }
    Ok(input.code)
}

pub fn wc(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "lwc", "")?;
    let input = Input::whole(turn, "wc", &arguments.operands)?;
    let text = &input.text;
    let counts = [
        ('l', text.matches('\n').count()),
        ('w', text.split_whitespace().count()),
        ('c', text.len()),
    ];
    let width = if arguments.options.len() == 1 { 0 } else { 9 };
    let wanted = counts
        .iter()
        .filter(|it| arguments.options.is_empty() || arguments.has(it.0));
    let mut columns: Vec<String> = wanted.map(|(_, count)| format!("{count:width$}")).collect();
    columns.extend(match arguments.operands[..] {
        [] => None,
        [path] => Some(path.to_owned()),
        _ => Some("total".to_owned()),
    });
    input.finish(turn, &as_lines([columns.join(" ")]))
}

pub fn cut(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "s", "dfcb")?;
    let list = ['f', 'c', 'b']
        .into_iter()
        .find_map(|it| arguments.value(it))
        .ok_or(Stop::Unread)?;
    let range = |text: &str| {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let bound = |text: &str, open| {
            if text.is_empty() {
                Ok(open)
            } else {
                number(text)
            }
        };
        Ok(bound(first, 1)?..=bound(last, usize::MAX)?)
    };
    let ranges = list
        .split(',')
        .take(32)
        .map(range)
        .collect::<Step<Vec<_>>>()?;
    let separator = if arguments.has('f') {
        arguments.value('d').unwrap_or("\t")
    } else {
        ""
    };
    let input = Input::lines(turn, "cut", &arguments.operands)?;
    let kept = input
        .split()
        .filter(|line| line.contains(separator) || !arguments.has('s'));
    let lines = kept.map(|line| {
        // An empty separator gives an empty first part.
        let parts = (usize::from(!separator.is_empty())..).zip(line.split(separator));
        let chosen = parts.filter(|(index, _)| {
            !line.contains(separator) && *index == 1 || ranges.iter().any(|it| it.contains(index))
        });
        chosen
            .map(|(_, part)| part)
            .collect::<Vec<_>>()
            .join(separator)
    });
    input.finish(turn, &as_lines(lines))
}

/// The characters of a set of `tr`, in order.
fn characters(set: &str) -> Step<Vec<char>> {
    if set.len() > 256 {
        return Err(Stop::Unread);
    } else if set.starts_with("[:") && set.ends_with(":]") {
        let class = posix(&format!("[{set}]"), true).ok_or(Stop::Unread)?;
        return Ok(('\0'..='\x7f')
            .filter(|it| class.is_match(&it.to_string()))
            .collect());
    }
    let chars: Vec<char> = unescape(set, false).0.chars().collect();
    let (mut all, mut rest) = (Vec::new(), &chars[..]);
    loop {
        rest = match rest {
            [first, '-', last, rest @ ..] if last.is_ascii() => {
                all.extend(*first..=*last);
                rest
            }
            [one, rest @ ..] => {
                all.push(*one);
                rest
            }
            [] => return Ok(all),
        };
    }
}

pub fn tr(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "dsc", "")?;
    let sets = arguments
        .operands
        .iter()
        .take(2)
        .map(|it| characters(it))
        .collect::<Step<Vec<_>>>()?;
    let (Some(from), Some(last)) = (sets.first(), sets.last()) else {
        return Err(Stop::Unread);
    };
    let input = Input::lines(turn, "tr", &[])?;
    turn.spend_steps(input.text.len() * (from.len() + last.len()) / 1024);
    turn.check_fuel()?;
    let mut output = String::new();
    for char in input.text.chars() {
        let index = from.iter().position(|it| *it == char);
        let new = match sets.get(1) {
            _ if index.is_some() == arguments.has('c') => char,
            _ if arguments.has('d') => continue,
            Some(to) => *index
                .and_then(|index| to.get(index))
                .or(to.last())
                .unwrap_or(&char),
            None => char,
        };
        if !(arguments.has('s') && output.ends_with(new) && last.contains(&new)) {
            output.push(new);
        }
    }
    input.finish(turn, &output)
}

pub fn sort(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "nru", "")?;
    let input = Input::whole(turn, "sort", &arguments.operands)?;
    let value = |line: &str| {
        let first = line
            .trim_start()
            .split(|it: char| !it.is_ascii_digit() && !"-.".contains(it))
            .next();
        first
            .and_then(|it| it.parse::<f64>().ok())
            .filter(|_| arguments.has('n'))
            .unwrap_or(0.0)
    };
    let mut lines: Vec<(f64, &str)> = input.split().map(|line| (value(line), line)).collect();
    turn.spend_steps(lines.len());
    lines.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1)));
    lines.dedup_by(|a, b| {
        arguments.has('u')
            && if arguments.has('n') {
                a.0 == b.0
            } else {
                a.1 == b.1
            }
    });
    if arguments.has('r') {
        lines.reverse();
    }
    input.finish(turn, &as_lines(lines.iter().map(|it| it.1)))
}

pub fn uniq(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "c", "")?;
    let input = Input::whole(turn, "uniq", &arguments.operands)?;
    let lines: Vec<&str> = input.split().collect();
    let counted = lines
        .chunk_by(|a, b| a == b)
        .map(|same| match arguments.has('c') {
            true => format!("{:7} {}", same.len(), same[0]),
            false => same[0].to_owned(),
        });
    input.finish(turn, &as_lines(counted))
}

pub fn rev(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let input = Input::lines(turn, "rev", &Arguments::read(words, "", "")?.operands)?;
    let mut output = as_lines(
        input
            .split()
            .map(|line| line.chars().rev().collect::<String>()),
    );
    output.truncate(input.text.len());
    input.finish(turn, &output)
}

pub fn base64(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let words: Vec<String> = words
        .iter()
        .map(|it| it.replace("--decode", "-d"))
        .collect();
    let arguments = Arguments::read(&words, "d", "w")?;
    let width: usize = arguments.value('w').map_or(Ok(76), number)?;
    let input = Input::whole(turn, "base64", &arguments.operands)?;
    if arguments.has('d') {
        return match BASE64_STANDARD.decode(input.text.replace('\n', "")) {
            Ok(bytes) => input.finish(turn, &String::from_utf8_lossy(&bytes)),
            Err(_) => Ok(turn.complain("base64: truncated input")),
        };
    }
    let text = BASE64_STANDARD.encode(&input.text);
    match width {
        0 => input.finish(turn, &text),
        _ => input.finish(
            turn,
            &as_lines(text.as_bytes().chunks(width).map(String::from_utf8_lossy)),
        ),
    }
}
