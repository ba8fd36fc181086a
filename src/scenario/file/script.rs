//! Keeps values out of shell scripts.
//!
//! A value pasted into a script would be read as code. So `${NAME}` there becomes a reference to an
//! environment variable that holds the value, quoted so that it stays one word.

use super::values::{Piece, Values, pieces};
use crate::config::{Content, Entry, Tree};

/// Begins the names of those variables.
pub const EXPORTED: &str = "FAUXLET_VALUE_";

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// Rewrites the script of a `run` or `start` step, if it has one.
pub fn protect(step: &mut Tree, values: &Values) {
    let Content::Map(entries) = &mut step.content else {
        return;
    };
    let is_command = |entry: &&mut Entry| ["run", "start", "command"].contains(&entry.key.as_str());
    for Entry { value, .. } in entries.iter_mut().filter(is_command) {
        protect(value, values);
        if let Some(script) = script_of(value) {
            *script = rewrite(script, values);
        }
    }
}

/// A command that is one text, or the argument after the `-c` of a shell.
fn script_of(command: &mut Tree) -> Option<&mut String> {
    match &mut command.content {
        Content::Scalar(scalar) => Some(&mut scalar.text),
        Content::List(words) => {
            let mut words = words.iter_mut().filter_map(|word| match &mut word.content {
                Content::Scalar(scalar) => Some(&mut scalar.text),
                _ => None,
            });
            words.find(|word| {
                word.rsplit('/')
                    .next()
                    .is_some_and(|name| SHELLS.contains(&name))
            })?;
            words.find(|word| {
                word.starts_with('-') && !word.starts_with("--") && word.contains('c')
            })?;
            words.find(|word| !word.starts_with('-'))
        }
        _ => None,
    }
}

/// The result still has `$${` for each `${`, as it is yet to be filled.
fn rewrite(script: &str, values: &Values) -> String {
    let mut quotes = Quotes::default();
    let rewrite_piece = |piece| match piece {
        Piece::Text(text) => {
            text.chars().for_each(|next| quotes.read(next));
            text.to_owned()
        }
        Piece::Escape => "$${".to_owned(),
        Piece::Name(name) if values.has(name) => match quotes.open.last() {
            Some('\'') => format!("'\"$${{{EXPORTED}{name}}}\"'"),
            Some('"') => format!("$${{{EXPORTED}{name}}}"),
            _ => format!("\"$${{{EXPORTED}{name}}}\""),
        },
        // Left for `fill` to refuse.
        Piece::Name(name) if name.starts_with("${") => name.to_owned(),
        Piece::Name(name) => format!("${{{name}}}"),
    };
    pieces(script).into_iter().map(rewrite_piece).collect()
}

/// Follows a shell's quoting. Where it is wrong, as in a here-document, a value gains or loses a
/// pair of quotes, but is still never run.
#[derive(Default)]
struct Quotes {
    /// The quotes, `$(` and comments that are open, innermost last.
    open: Vec<char>,
    previous: Option<char>,
}

impl Quotes {
    fn read(&mut self, next: char) {
        let previous = self.previous.replace(next);
        match (self.open.last(), next) {
            (Some('\''), '\'') | (Some('#'), '\n') => drop(self.open.pop()),
            (Some('\'' | '#'), _) => {}
            _ if previous == Some('\\') => self.previous = Some('_'),
            (Some('"'), '"') | (Some('('), ')') => drop(self.open.pop()),
            (_, '(') if previous == Some('$') => self.open.push(next),
            (Some('"'), _) => {}
            (_, '\'' | '"' | '(') => self.open.push(next),
            (_, '#') if previous.is_none_or(char::is_whitespace) => self.open.push(next),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_one_word_whatever_the_quotes() {
        let value = "a  b'\"; $(echo c) `echo d` *";
        let mut values = Values::default();
        values.set_json("v", value);
        let script =
            "# it's a comment\nprintf '<%s>' ${v} \"${v}\" '${v}' \\'${v} \"$(printf %s ${v})\"";
        let step = serde_json::json!({"run": {"command": ["env", "/bin/sh", "-ec", script]}});
        let mut step = Tree::from(&step);
        protect(&mut step, &values);
        let step = values
            .fill(&step)
            .tree
            .decode(|field| field.json())
            .unwrap();
        let output = std::process::Command::new("sh")
            .args(["-c", step["run"]["command"][3].as_str().unwrap()])
            .env(format!("{EXPORTED}v"), value)
            .output();
        let want = format!("<{value}><{value}><{value}><'{value}><{value}>");
        assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), want);
    }
}
