//! Lists of arguments, and those that YAML has split at a comma, as in `[app, --gates=A=true,B=true]`.
//!
//! A list may well be written with no spaces, so only what can hardly have been meant is reported.

use serde_json::json;

use crate::{Content, Field, Origin, Tree, quoted, shapes};

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// What a list of arguments is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// A program, and whatever that accepts.
    Command,
    Anything,
    /// A stock component, which has no use for a word that belongs to no flag.
    OnlyFlags,
}

shapes! {
    /// An argument of a command, or the value of a variable.
    pub struct Argument: json!({"type": "string"}), |field| field.name(|text| match text.contains('\0') {
        true => Err("a program cannot be given a NUL character".to_owned()),
        false => Ok(()),
    });
    pub struct FilePath: json!({"type": "string"}), |field| resolve(field, field.text()?);
}

/// The absolute form of a path that a file names in `field`.
pub(crate) fn resolve(field: &Field, path: &str) -> Option<String> {
    let folder = match field.origin() {
        _ if path.starts_with("~/") => {
            return field.fail("no shell expands ~ here; write the whole path");
        }
        Origin::File(folder) if !path.is_empty() && !path.contains('\0') => folder,
        _ => return field.expected("a path"),
    };
    let absolute = std::path::absolute(folder.join(path));
    let absolute =
        field.check(absolute.map_err(|error| format!("cannot be made absolute: {error}")))?;
    let text = absolute.into_os_string().into_string().ok();
    text.or_else(|| {
        field.fail("is relative to a folder whose name is not UTF-8; write the whole path")
    })
}

/// Looks at a list that `takes` arguments, or else at each `command` and `args` below a field.
pub fn report_splits(field: &Field, takes: Option<Takes>) {
    match (&field.tree().content, takes) {
        (Content::List(words), Some(takes)) => {
            if let Some((index, items)) = first_split(words, takes).zip(field.items()) {
                let whole = quoted(&format!(
                    "{},{}",
                    text(&words[index]),
                    text(&words[index + 1])
                ));
                items[index].report_slip(format!(
                    "YAML ends this argument at the comma; put quotes around all of it, as {whole}, or around each if they are two"
                ));
            }
        }
        (Content::List(_), None) => {
            let items = field.items().into_iter().flatten();
            items.for_each(|item| report_splits(&item, None));
        }
        (Content::Map(_), _) => {
            for (key, child) in field.entries().into_iter().flatten() {
                let takes = [("command", Takes::Command), ("args", Takes::Anything)];
                report_splits(&child, takes.iter().find(|it| it.0 == key).map(|it| it.1));
            }
        }
        _ => {}
    }
}

/// The index of a word that the next one belongs to.
fn first_split(words: &[Tree], takes: Takes) -> Option<usize> {
    let gaps: Vec<_> = words.windows(2).map(|two| gap(&two[0], &two[1])).collect();
    let is_tight = |index: usize| gaps[index] == Some(0);
    // Whoever writes [./program,--verbose] puts no space after any comma.
    let is_terse = (0..gaps.len()).any(|index| {
        is_tight(index)
            && (takes == Takes::Command && index == 0 || is_flag(text(&words[index + 1])))
    });
    let script = script_index(words.iter().map(text));
    (0..gaps.len()).find(|&index| {
        let (word, next) = (text(&words[index]), text(&words[index + 1]));
        if gaps[index].is_none() || is_flag(next) {
            return false;
        }
        if script == Some(index) {
            // What follows a script is its `$0`, `$1` and so on.
            let goes_on = next.contains(' ') || !is_terse && is_tight(index);
            return goes_on && word.contains(' ') && !word.contains('$');
        }
        let before = index.checked_sub(1).map_or("", |at| text(&words[at]));
        let value = match word.split_once('=') {
            Some((name, value)) if name.starts_with('-') => value,
            _ if is_flag(before) && !before.contains('=') && !word.starts_with('-') => word,
            _ => return false,
        };
        let are_pairs = value.contains('=') && next.contains('=');
        is_tight(index) && (!is_terse || are_pairs)
            || takes == Takes::OnlyFlags && !next.starts_with('-')
    })
}

/// How many spaces follow the comma between two words that are on one line and have no quotes.
fn gap(word: &Tree, next: &Tree) -> Option<usize> {
    let is_plain = |word: &Tree| matches!(&word.content, Content::Scalar(scalar) if !scalar.quoted);
    let comma = word.place.column as usize + text(word).chars().count();
    let spaces = (next.place.column as usize).checked_sub(comma + 1);
    spaces.filter(|_| word.place.line == next.place.line && is_plain(word) && is_plain(next))
}

fn text(word: &Tree) -> &str {
    match &word.content {
        Content::Scalar(scalar) => &scalar.text,
        _ => "",
    }
}

/// Not `-ttl`, which is the rest of `--controllers=*,-ttl`.
fn is_flag(text: &str) -> bool {
    text.starts_with("--") || text.starts_with('-') && (text.len() == 2 || text.contains('='))
}

/// The index of the script that a shell among these words gets with `-c`.
pub fn script_index<'w>(words: impl Iterator<Item = &'w str>) -> Option<usize> {
    let (mut in_options, mut has_c, mut is_operand) = (false, false, false);
    for (index, word) in words.enumerate() {
        if std::mem::take(&mut is_operand) {
            continue;
        }
        if in_options && word.starts_with(['-', '+']) {
            let is_short = !word.starts_with("--");
            has_c |= is_short && word.contains('c');
            is_operand = is_short && word.contains(['o', 'O'])
                || ["--rcfile", "--init-file"].contains(&word);
        } else if has_c {
            return Some(index);
        } else {
            in_options = is_shell(word);
        }
    }
    None
}

pub fn is_shell(word: &str) -> bool {
    SHELLS.contains(&word.rsplit('/').next().unwrap_or(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_split_that_cannot_be_meant_is_found() {
        for (list, want) in [
            ("[app, --gates=A=true,B=true]", Some(1)),
            ("[app,--gates=A=true,B=true,--v=2]", Some(1)),
            ("[app, --zones=a,b]", Some(1)),
            ("[app, --gpus, 0,1]", Some(2)),
            ("[app, --controllers=*,-ttl]", Some(1)),
            ("[kubectl, get, pods, -l, a=b,c=d]", Some(4)),
            ("[sh, -c, echo a,b]", Some(2)),
            ("[sh, -c, echo hello, world; exit 1]", Some(2)),
            ("[sh, -c, sleep 9, name]", None),
            ("[app, '--gates=A=true,B=true']", None),
            ("[kubectl,--namespace=a,get,pods]", None),
            ("[kubectl, label,--overwrite=true,nodes, gpu-0, a=b]", None),
            ("[kubectl, get,pods]", None),
            ("[app, --a=1,--b=2]", None),
            ("[app, --a=1, b]", None),
            ("[kubectl, label, node/a, a=b,c=d]", None),
            ("[sh, -c, echo $0,world]", None),
            ("[sh, -c, 'echo hello', name]", None),
            ("- --gates=A=true\n- B=true", None),
        ] {
            let Content::List(words) = Tree::parse(list.as_bytes()).unwrap().content else {
                panic!("{list}");
            };
            assert_eq!(first_split(&words, Takes::Command), want, "{list}");
        }
    }
}
