//! `grep`, and the commonest uses of `sed` and `awk`.

use regex::Regex;

use super::arguments::{Arguments, number};
use super::input::{Input, as_lines};
use crate::expand::spend_on_search;
use crate::pattern::posix;
use crate::turn::{Step, Stop, Turn};

pub fn grep(turn: &mut Turn, words: &[String], is_extended: bool) -> Step<i32> {
    let mut arguments = Arguments::read(words, "qvicoxwEFsha", "e")?;
    let given = arguments.options.iter().filter(|it| it.0 == 'e');
    let mut patterns: Vec<&str> = given.map(|it| it.1).collect();
    if patterns.is_empty() && !arguments.operands.is_empty() {
        patterns.push(arguments.operands.remove(0));
    }
    let has = |letter| arguments.has(letter);
    let translate = |pattern: &str| match has('F') {
        true => Some(regex::escape(pattern)),
        false => posix(pattern, is_extended || has('E')).map(|it| it.as_str().to_owned()),
    };
    let regex = patterns
        .iter()
        .map(|it| translate(it))
        .collect::<Option<Vec<_>>>()
        .ok_or(Stop::Unread)?
        .join("|");
    let (before, after) = if has('x') {
        ("^", "$")
    } else if has('w') {
        (r"(?-u:\b)", r"(?-u:\b)")
    } else {
        ("", "")
    };
    let whole = crate::pattern::compile(&format!("{before}(?:{regex}){after}"), has('i'))
        .ok_or(Stop::Unread)?;
    if arguments.operands.len() > 1 && !has('q') && !has('h') {
        return Err(Stop::Unread);
    }
    let read = if has('c') { Input::whole } else { Input::lines };
    let input = read(turn, "grep", &arguments.operands)?;
    spend_on_search(turn, &regex, &input.text)?;
    let mut found: Vec<&str> = input
        .split()
        .filter(|line| whole.is_match(line) != has('v'))
        .collect();
    turn.process.has_begun |= !found.is_empty();
    if has('q') && !found.is_empty() {
        return Ok(0);
    } else if has('o') && !has('c') {
        let parts = found.iter().flat_map(|line| whole.find_iter(line));
        found = parts
            .map(|it| it.as_str())
            .filter(|it| !it.is_empty())
            .collect();
    }
    let output = if has('c') {
        as_lines([found.len().to_string()])
    } else {
        as_lines(found)
    };
    Ok(if input.finish(turn, &output)? != 0 {
        2
    } else {
        i32::from(!turn.process.has_begun)
    })
}

/// `s/A/B/`, with or without `g`.
struct Substitution {
    regex: Regex,
    /// In the syntax of [`Regex::replace`].
    with: String,
    limit: usize,
}

fn substitution(script: &str, is_extended: bool) -> Option<Substitution> {
    let mut chars = script.trim().strip_prefix('s')?.chars();
    let (separator, mut parts) = (chars.next()?, vec![String::new()]);
    while let Some(char) = chars.next() {
        let is_replacement = parts.len() == 2;
        let part = parts.last_mut()?;
        match char {
            _ if char == separator => parts.push(String::new()),
            '\\' => match chars.next()? {
                next if next == separator => part.push(next),
                next if !is_replacement => part.extend(['\\', next]),
                digit @ '0'..='9' => *part += &format!("${{{digit}}}"),
                'n' => part.push('\n'),
                't' => part.push('\t'),
                '$' => *part += "$$",
                next => part.push(next),
            },
            '&' if is_replacement => *part += "${0}",
            '$' if is_replacement => *part += "$$",
            _ => part.push(char),
        }
    }
    let [pattern, with, flags] = <[String; 3]>::try_from(parts).ok()?;
    let limit = ["g", ""].iter().position(|it| *it == flags)?;
    Some(Substitution {
        regex: posix(&pattern, is_extended)?,
        with,
        limit,
    })
}

pub fn sed(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let mut arguments = Arguments::read(words, "Eri", "e")?;
    let mut scripts: Vec<&str> = arguments
        .options
        .iter()
        .filter(|it| it.0 == 'e')
        .map(|it| it.1)
        .collect();
    if scripts.is_empty() && !arguments.operands.is_empty() {
        scripts.push(arguments.operands.remove(0));
    }
    let is_extended = arguments.has('E') || arguments.has('r');
    let all = scripts
        .iter()
        .map(|it| substitution(it, is_extended))
        .collect::<Option<Vec<_>>>();
    let all = all
        .filter(|_| !arguments.has('i') || arguments.operands.len() == 1)
        .ok_or(Stop::Unread)?;
    let input = Input::lines(turn, "sed", &arguments.operands)?;
    let mut text = input.text.clone();
    for Substitution { regex, with, limit } in all {
        spend_on_search(turn, regex.as_str(), &text)?;
        // The most that it could come to.
        let found = regex
            .find_iter(&text)
            .count()
            .max(text.matches('\n').count());
        turn.spend((found * with.len() + with.matches('$').count() * text.len()) / 4)?;
        let replace = |line: &str| {
            let body = line.strip_suffix('\n').unwrap_or(line);
            regex.replacen(body, limit, &with).into_owned() + &line[body.len()..]
        };
        text = text.split_inclusive('\n').map(replace).collect();
        turn.spend(text.len())?;
    }
    match arguments
        .operands
        .first()
        .filter(|_| arguments.has('i') && input.code == 0)
    {
        None => input.finish(turn, &text),
        Some(path) => match turn.open(path, false) {
            Ok(stream) => turn.write(stream, &text),
            Err(why) => Ok(turn.complain(&format!("sed: can't create temp file '{path}': {why}"))),
        },
    }
}

/// Only `{print $N}`.
pub fn awk(turn: &mut Turn, words: &[String]) -> Step<i32> {
    let arguments = Arguments::read(words, "", "F")?;
    let (program, paths) = arguments.operands.split_first().ok_or(Stop::Unread)?;
    let program = program.replace(' ', "");
    let field = program
        .strip_prefix("{print$")
        .and_then(|it| it.strip_suffix('}'))
        .ok_or(Stop::Unread)?;
    let index: Option<usize> = (field != "NF").then(|| number(field)).transpose()?;
    let separator = arguments.value('F').map(number::<char>).transpose()?;
    let input = Input::lines(turn, "awk", paths)?;
    let chosen = input.split().map(|line| {
        let mut fields = vec![line];
        match separator {
            Some(separator) => fields.extend(line.split(separator)),
            None => fields.extend(line.split_whitespace()),
        }
        fields
            .get(index.unwrap_or(fields.len() - 1))
            .copied()
            .unwrap_or_default()
    });
    input.finish(turn, &as_lines(chosen))
}
