//! Utilities whose output follows from their arguments.

use super::arguments::number;
use super::input::as_lines;
use crate::limits::TEXT_BYTES;
use crate::pattern::unescape;
use crate::turn::{Step, Stop, TOO_MUCH_TEXT, Turn};

pub fn echo(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let is_option = |word: &&String| {
        word.len() > 1
            && word
                .strip_prefix('-')
                .is_some_and(|it| it.chars().all(|it| "neE".contains(it)))
    };
    let (options, words) = words.split_at(words.iter().take_while(is_option).count());
    let (mut text, mut is_cut) = (words.join(" "), false);
    if options.concat().matches(['e', 'E']).next_back() == Some("e") {
        (text, is_cut) = unescape(&text, true);
    }
    if !is_cut && !options.concat().contains('n') {
        text.push('\n');
    }
    turn.print(&text)
}

pub fn printf(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let words = words.strip_prefix(&["--".to_owned()]).unwrap_or(words);
    let (format, mut values) = words
        .split_first()
        .filter(|it| it.0 != "-v")
        .ok_or(Stop::Unread)?;
    let (mut output, mut code) = (String::new(), 0);
    loop {
        let (mut rest, left) = (format.as_str(), values.len());
        turn.spend_steps(1 + format.len() / 16);
        turn.check_fuel()?;
        while let Some((before, after)) = rest.split_once('%') {
            let end = after
                .find(|it: char| !it.is_ascii_digit() && !"-+ .".contains(it))
                .ok_or(Stop::Unread)?;
            let kind = after[end..].chars().next().ok_or(Stop::Unread)?;
            let value = if kind == '%' {
                None
            } else {
                values.split_off_first()
            };
            let value = value.map_or("", String::as_str);
            output += &unescape(before, false).0;
            output += &match convert(&after[..end], kind, value)? {
                Some(text) => text,
                None => {
                    code = turn.complain(&format!("printf: invalid number '{value}'"));
                    convert(&after[..end], kind, "")?.unwrap_or_default()
                }
            };
            (output.len() <= TEXT_BYTES)
                .then_some(())
                .ok_or(TOO_MUCH_TEXT)?;
            rest = &after[end + 1..];
        }
        output += &unescape(rest, false).0;
        if values.is_empty() || values.len() == left {
            return Ok(turn.print(&output)?.max(code));
        }
    }
}

/// One conversion of `printf`, or none if it wants a number and has none.
fn convert(style: &str, kind: char, value: &str) -> Step<Option<String>> {
    let sizes = style.trim_start_matches(['-', '+', ' ', '0']);
    let flags = &style[..style.len() - sizes.len()];
    let size = |text: &str| {
        if text.is_empty() {
            Ok(0)
        } else {
            number::<u16>(text).map(|it| usize::from(it.min(4096)))
        }
    };
    let (width, precision) = match sizes.split_once('.') {
        Some((width, precision)) => (size(width)?, Some(size(precision)?)),
        None => (size(sizes)?, None),
    };
    let integer = match value.trim_start() {
        "" => Some(0),
        text if let Some(quoted) = text.strip_prefix(['\'', '"']) => {
            quoted.chars().next().map(|it| it as i64)
        }
        text if let Some(digits) = text.strip_prefix("0x") => i64::from_str_radix(digits, 16).ok(),
        text => i64::from_str_radix(text, if text.starts_with('0') { 8 } else { 10 }).ok(),
    };
    let cut = |text: &str| text.chars().take(precision.unwrap_or(usize::MAX)).collect();
    let digits = precision.unwrap_or(0);
    let text: Option<String> = match kind {
        '%' => Some("%".into()),
        's' => Some(cut(value)),
        'b' => Some(cut(&unescape(value, true).0)),
        'c' => Some(value.chars().take(1).collect()),
        'd' | 'i' | 'u' => integer.map(|it| format!("{it:0digits$}")),
        'x' => integer.map(|it| format!("{it:0digits$x}")),
        'X' => integer.map(|it| format!("{it:0digits$X}")),
        'o' => integer.map(|it| format!("{it:0digits$o}")),
        'f' => (value.parse::<f64>().ok().or(integer.map(|it| it as f64)))
            .map(|it| format!("{it:.0$}", precision.unwrap_or(6))),
        _ => return Err(Stop::Unread),
    };
    Ok(text.map(|text| {
        let is_number = !"%sbc".contains(kind);
        let (sign, body) = match text.strip_prefix('-').filter(|_| is_number) {
            Some(body) => ("-", body),
            None => (
                if is_number && flags.contains('+') {
                    "+"
                } else {
                    ""
                },
                &*text,
            ),
        };
        let gap = width.saturating_sub(sign.len() + body.len());
        match flags {
            _ if flags.contains('-') => format!("{sign}{body}{}", " ".repeat(gap)),
            _ if flags.contains('0') && is_number => format!("{sign}{}{body}", "0".repeat(gap)),
            _ => format!("{}{sign}{body}", " ".repeat(gap)),
        }
    }))
}

pub fn seq(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let is_padded = words.first().is_some_and(|it| it == "-w");
    let words = &words[usize::from(is_padded)..];
    let numbers = words
        .iter()
        .map(|it| number::<i32>(it).map(i64::from))
        .collect::<Step<Vec<_>>>()?;
    let (first, step, last) = match numbers[..] {
        [last] => (1, 1, last),
        [first, last] => (first, 1, last),
        [first, step, last] if step != 0 => (first, step, last),
        _ => return Err(Stop::Unread),
    };
    let width = words
        .iter()
        .map(String::len)
        .max()
        .filter(|_| is_padded)
        .unwrap_or(0)
        .min(16);
    let all = (0..)
        .map(|index| first + index * step)
        .take_while(|it| (last - it) * step.signum() >= 0);
    turn.print(&as_lines(
        all.take(TEXT_BYTES / 4).map(|it| format!("{it:0width$}")),
    ))
}

pub fn yes(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let line = as_lines([if words.is_empty() {
        "y".to_owned()
    } else {
        words.join(" ")
    }]);
    turn.print(&line.repeat(1 + 256 / line.len()))?;
    Err(Stop::Again)
}

/// Only arithmetic, and one comparison of numbers.
pub fn expr(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let is_sign = |word: &str| {
        "+ - * / % ( ) < <= > >= != ="
            .split(' ')
            .any(|it| it == word)
    };
    let token = |word: &String| match word.as_str() {
        "=" => Ok("==".to_owned()),
        _ if is_sign(word) => Ok(word.clone()),
        _ => number::<i64>(word).map(|it| it.to_string()),
    };
    let tokens = words.iter().map(token).collect::<Step<Vec<_>>>()?;
    let value = match crate::arithmetic::evaluate(turn, &tokens.join(" "), &mut Vec::new()) {
        Err(Stop::Exit(_)) => return Ok(2),
        other => other?,
    };
    turn.print(&format!("{value}\n"))?;
    Ok(i32::from(value == 0))
}

/// A path's folder and name.
fn split(words: &[String]) -> Step<(&str, &str)> {
    let path = words
        .first()
        .filter(|it| !it.starts_with('-'))
        .ok_or(Stop::Unread)?;
    Ok(match path.trim_end_matches('/').rsplit_once('/') {
        Some((folder, name)) => (
            Some(folder.trim_end_matches('/'))
                .filter(|it| !it.is_empty())
                .unwrap_or("/"),
            name,
        ),
        None if path.starts_with('/') => ("/", "/"),
        None => (".", path.trim_end_matches('/')),
    })
}

pub fn basename(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let (_, name) = split(words)?;
    let stem = words
        .get(1)
        .and_then(|suffix| name.strip_suffix(suffix))
        .filter(|it| !it.is_empty());
    turn.print(&as_lines([stem.unwrap_or(name)]))
}

pub fn dirname(turn: &mut Turn, words: &[String]) -> Step<i32> {
    turn.print(&as_lines([split(words)?.0]))
}
