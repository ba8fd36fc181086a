//! The builtins for variables, arguments and options.

use smol_str::SmolStr;

use crate::arithmetic;
use crate::expand::separators;
use crate::process::{Frame, Options};
use crate::turn::{Step, Stop, Turn};
use crate::variables::{Variable, is_name};

/// Reads the options of `set` or of a shell. Returns the other letters that it met, and the operands.
pub fn set_options<'a>(
    options: &mut Options,
    mut rest: &'a [String],
) -> Option<(String, &'a [String])> {
    let mut others = String::new();
    while let [first, more @ ..] = rest
        && let Some(letters) = first.strip_prefix(['-', '+'])
    {
        rest = more;
        match letters {
            "" | "-" => return Some((others + "-", rest)),
            "-login" | "-noprofile" | "-norc" | "-posix" => continue,
            _ => {}
        }
        for letter in letters.chars() {
            let long = if letter == 'o' {
                rest.split_off_first()?.as_str()
            } else {
                ""
            };
            let option = match (letter, long) {
                ('e', _) | (_, "errexit") => &mut options.exits_on_error,
                ('u', _) | (_, "nounset") => &mut options.refuses_unset,
                ('x', _) | (_, "xtrace") => &mut options.traces,
                ('f', _) | (_, "noglob") => &mut options.has_no_wildcards,
                ('a', _) | (_, "allexport") => &mut options.exports_all,
                (_, "pipefail") => &mut options.fails_pipelines,
                ('c' | 's' | 'l' | 'i' | 'm' | 'v' | 'E' | 'h' | 'b', _)
                | (_, "errtrace" | "monitor" | "verbose") => {
                    others.push(letter);
                    continue;
                }
                _ => return None,
            };
            *option = first.starts_with('-');
        }
    }
    Some((others, rest))
}

fn print_all(turn: &mut Turn, prefix: &str) -> Step<i32> {
    let all = turn.process.variables.list(!prefix.is_empty()).into_iter();
    let line = |(name, value): (SmolStr, SmolStr)| {
        format!("{prefix}{name}='{}'\n", value.replace('\'', "'\"'\"'"))
    };
    turn.print(&all.map(line).collect::<String>())
}

pub fn set(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    if arguments.is_empty() {
        return print_all(turn, "");
    }
    let read = set_options(&mut turn.process.options, arguments);
    let (others, operands) = read.ok_or(Stop::GiveUp(
        "it sets an option that this shell does not have",
    ))?;
    if others.contains('-') || !operands.is_empty() {
        let name = turn.process.arguments.iter().take(1).cloned();
        turn.process.arguments = name.chain(operands.iter().map(SmolStr::from)).collect();
    }
    Ok(0)
}

pub fn shift(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let count = arguments
        .first()
        .map_or(Some(1), |it| it.parse::<u32>().ok());
    let all = turn.process.arguments.clone();
    turn.spend_steps(all.len() / 16);
    let Some(rest) = count.and_then(|count| all.get(count as usize + 1..)) else {
        return Ok(1);
    };
    turn.process.arguments = all.iter().take(1).chain(rest).cloned().collect();
    Ok(0)
}

/// `kind` is `x` to export, `r` for read-only, or `l` for local.
pub fn declare(turn: &mut Turn, arguments: &[String], kind: &str) -> Step<i32> {
    let (flags, operands): (Vec<_>, Vec<_>) = arguments.iter().partition(|it| it.starts_with('-'));
    let has = |letter| kind.contains(letter) || flags.iter().take(4).any(|it| it.contains(letter));
    if has('A') || has('n') || has('i') || has('f') {
        return Err(Stop::GiveUp(
            "it declares a kind of variable that only bash has",
        ));
    } else if operands.is_empty() {
        return print_all(turn, "export ");
    }
    for operand in operands {
        turn.spend_steps(1 + turn.process.frames.len() / 16);
        turn.check_fuel()?;
        let (name, value) = operand
            .split_once('=')
            .map_or((&**operand, None), |it| (it.0, Some(it.1)));
        if !is_name(name.trim_end_matches("[]")) {
            return Err(turn.fail(&format!("{name}: bad variable name")));
        }
        let name = SmolStr::from(name);
        let before = turn.process.variables.get(&name);
        let call = turn
            .process
            .frames
            .iter_mut()
            .rev()
            .find_map(|frame| match frame {
                Frame::Call(Some(_), old) if has('l') && !has('g') => Some(old),
                _ => None,
            });
        if let Some(old) = call.filter(|old| old.iter().take(256).all(|it| it.0 != name)) {
            old.push((name.clone(), before));
        }
        if let Some(value) = value {
            turn.assign(&name, value, &mut Vec::new())?;
        }
        let mut variable = turn.process.variables.get(&name);
        variable.is_exported |= has('x');
        variable.is_read_only |= has('r');
        turn.process.variables.put(&name, variable);
    }
    Ok(0)
}

pub fn unset(turn: &mut Turn, names: &[String]) -> Step<i32> {
    for name in names.iter().filter(|it| !it.starts_with('-')) {
        turn.spend_steps(1 + turn.process.variables.count() / 64);
        turn.check_fuel()?;
        if names[0] == "-f" {
            std::sync::Arc::make_mut(&mut turn.process.functions).remove(name.as_str());
        } else if turn.process.variables.get(name).is_read_only {
            return Err(turn.fail(&format!("unset: {name}: is read only")));
        } else {
            turn.process
                .variables
                .put(&name.into(), Variable::default());
        }
    }
    Ok(0)
}

pub fn calculate(turn: &mut Turn, expressions: &[String]) -> Step<i32> {
    expressions.iter().try_fold(1, |_, text| {
        turn.check_fuel()?;
        Ok(i32::from(
            arithmetic::evaluate(turn, text, &mut Vec::new())? == 0,
        ))
    })
}

pub fn read(turn: &mut Turn, arguments: &[String]) -> Step<i32> {
    let is_raw = arguments.first().is_some_and(|it| it == "-r");
    let reply = ["REPLY".to_owned()];
    let names = Some(&arguments[usize::from(is_raw)..])
        .filter(|it| !it.is_empty())
        .unwrap_or(&reply);
    if names.len() > 64 || !names.iter().all(|it| is_name(it)) {
        return Err(Stop::GiveUp("it gives `read` an option other than -r"));
    }
    let (line, is_over) = turn.take_input(|text| Some(text.find('\n')? + 1))?;
    // Each character, and whether it separates fields.
    let (separators, mut chars, mut marked) = (
        separators(turn),
        line.trim_end_matches('\n').chars(),
        Vec::new(),
    );
    while let Some(char) = chars.next() {
        match char {
            '\\' if !is_raw => marked.extend(chars.next().map(|next| (next, false))),
            _ => marked.push((char, separators.contains(char))),
        }
    }
    let is_space = |it: &(char, bool)| it.1 && it.0.is_ascii_whitespace();
    let spaces = |all: &[(char, bool)]| all.iter().take_while(|it| is_space(it)).count();
    let end = marked
        .iter()
        .rposition(|it| !is_space(it))
        .map_or(0, |index| index + 1);
    let mut rest = &marked[spaces(&marked[..end])..end];
    for (index, name) in names.iter().enumerate() {
        let length = rest.iter().take_while(|it| !it.1).count();
        let mut after = &rest[length + spaces(&rest[length..])..];
        if let [(_, true), more @ ..] = after {
            after = &more[spaces(more)..];
        }
        let value = if index + 1 == names.len() && !after.is_empty() {
            rest
        } else {
            &rest[..length]
        };
        turn.assign(
            &name.into(),
            &value.iter().map(|it| it.0).collect::<String>(),
            &mut Vec::new(),
        )?;
        rest = after;
    }
    Ok(i32::from(is_over))
}
