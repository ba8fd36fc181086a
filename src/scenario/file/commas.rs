//! Finds the arguments that YAML has split at a comma, as in `[app, --gates=A=true,B=true]`.
//!
//! A list may well be written with no spaces, so only what cannot have been meant is reported.

use super::script::script_index;
use crate::config::{Content, Field, Tree, quoted};

/// The flags whose value, as the next argument, is a list with commas.
const LIST_FLAGS: [&str; 7] = [
    "-l",
    "-o",
    "--selector",
    "--field-selector",
    "--labels",
    "--feature-gates",
    "--output",
];

/// Looks at a command, and at each `command` and `args` below a field.
pub fn report_splits(field: &Field, is_command: bool) {
    match &field.tree().content {
        Content::List(words) if is_command => {
            let items = field.items().unwrap_or_default();
            for index in splits(words) {
                let whole = format!("{},{}", text(&words[index]), text(&words[index + 1]));
                items[index].report(format!(
                    "YAML ends this argument at the comma; put quotes around all of it, as {}",
                    quoted(&whole)
                ));
            }
        }
        Content::List(_) => {
            let items = field.items().into_iter().flatten();
            items.for_each(|item| report_splits(&item, false));
        }
        Content::Map(_) => {
            for (key, child) in field.entries().into_iter().flatten() {
                report_splits(&child, ["command", "args"].contains(&key));
            }
        }
        _ => {}
    }
}

/// The indexes of the words that the next one belongs to.
fn splits(words: &[Tree]) -> Vec<usize> {
    let gaps: Vec<_> = words.windows(2).map(|two| gap(&two[0], &two[1])).collect();
    let is_spaced = gaps.iter().flatten().any(|&spaces| spaces > 0);
    let script = script_index(words.iter().map(text));
    let is_split = |&index: &usize| {
        let (word, next) = (text(&words[index]), text(&words[index + 1]));
        if gaps[index].is_none() || is_quoted(&words[index]) || is_quoted(&words[index + 1]) {
            return false;
        }
        if script == Some(index) {
            // What follows a script is its `$0`, `$1` and so on.
            let goes_on = next.contains(' ') || is_spaced && gaps[index] == Some(0);
            return goes_on && word.contains(' ') && !word.contains('$');
        }
        let flag = index.checked_sub(1).map_or("", |at| text(&words[at]));
        let value = match word.split_once('=') {
            Some((name, value)) if name.starts_with('-') => value,
            _ if LIST_FLAGS.contains(&flag) => word,
            _ => return false,
        };
        let are_pairs = value.contains('=') && next.contains('=');
        gaps[index] == Some(0) && !next.starts_with('-') && (is_spaced || are_pairs)
    };
    (0..gaps.len()).filter(is_split).collect()
}

/// How many spaces follow the comma between two words of a line.
fn gap(word: &Tree, next: &Tree) -> Option<usize> {
    let quotes = if is_quoted(word) { 2 } else { 0 };
    let comma = word.place.column as usize + text(word).chars().count() + quotes;
    let spaces = (next.place.column as usize).checked_sub(comma + 1);
    spaces.filter(|_| word.place.line == next.place.line)
}

fn text(word: &Tree) -> &str {
    match &word.content {
        Content::Scalar(scalar) => &scalar.text,
        _ => "",
    }
}

fn is_quoted(word: &Tree) -> bool {
    !matches!(&word.content, Content::Scalar(scalar) if !scalar.quoted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_split_that_cannot_be_meant_is_found() {
        for (list, want) in [
            ("[app, --gates=A=true,B=true]", Some(1)),
            ("[--gates=A=true,B=true]", Some(0)),
            ("[app, --zones=a,b]", Some(1)),
            ("[kubectl, get, pods, -l, a=b,c=d]", Some(4)),
            ("[sh, -c, echo a,b]", Some(2)),
            ("[sh, -c, echo hello, world; exit 1]", Some(2)),
            ("[sh, -c, sleep 9, name]", None),
            ("[app, '--gates=A=true,B=true']", None),
            ("[kubectl,--namespace=a,get,pods]", None),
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
            assert_eq!(splits(&words), Vec::from_iter(want), "{list}");
        }
    }
}
