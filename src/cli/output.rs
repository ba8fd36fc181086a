//! Writing to the terminal. Names and messages come from files, clusters and plugins, so all that
//! is printed goes through here and loses its power over the terminal.

use std::fmt::{Display, Write as _};
use std::io::{self, Write};

use clap::ValueEnum;
use k8s_openapi::jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use super::CommandError;
pub use crate::process::shell_word;

/// The value of `-o`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// For programs; from a running fleet, the HTTP API's own answer
    Json,
}

/// Control characters, and those that reverse the direction of what follows.
fn acts_on_terminals(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Replaces each character that acts on terminals, but for `kept`, with its JSON escape.
fn escape_except(kept: &[char], text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if acts_on_terminals(c) && !kept.contains(&c) {
            let _ = write!(shown, "\\u{:04x}", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Text that is safe to print, with its lines kept.
pub fn escape(text: &str) -> String {
    escape_except(&['\n', '\t'], text)
}

/// Text that is safe to print, on one line.
pub fn one_line(text: &str) -> String {
    escape_except(&[], text)
}

/// Prints a line to standard output.
pub fn print(text: impl Display) -> Result<(), CommandError> {
    writeln!(io::stdout(), "{}", escape(&text.to_string())).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => CommandError::OutputClosed,
        _ => CommandError::Environment(format!("cannot write to standard output: {error}")),
    })
}

/// Prints a line to standard error, where a failure has nowhere to be reported.
pub fn remark(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", escape(&text.to_string()));
}

/// Prints indented JSON.
pub fn print_json(value: &impl Serialize) -> Result<(), CommandError> {
    let json = serde_json::to_string_pretty(value);
    print(json.map_err(|error| CommandError::Environment(format!("cannot write JSON: {error}")))?)
}

/// Standard error for the log, which quotes plugins and API servers.
pub struct Log;

impl Write for Log {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        remark(String::from_utf8_lossy(bytes).trim_end());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A JSON value as the cell of a table.
pub fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(items) if items.is_empty() => "-".to_owned(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// A timestamp from the API as a time of day, in UTC.
pub fn clock(value: &Value) -> String {
    match value
        .as_str()
        .and_then(|text| text.parse::<Timestamp>().ok())
    {
        Some(time) => time.strftime("%H:%M:%S%.3f").to_string(),
        None => cell(value),
    }
}

/// Rows under a heading, in columns as wide as their widest cell.
pub fn table(heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let heading = heading.iter().map(ToString::to_string).collect();
    let rows: Vec<Vec<_>> = (std::iter::once(heading).chain(rows))
        .map(|row| row.iter().map(|cell| one_line(cell)).collect())
        .collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let line = |row: &Vec<String>| {
        let pad = |(cell, width): (&String, &usize)| {
            cell.clone() + &" ".repeat(width + 3 - cell.chars().count())
        };
        row.iter()
            .zip(&widths)
            .map(pad)
            .collect::<String>()
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\x1b[2J\u{9b}\r\u{202e}\x7f\né";

    #[test]
    fn escapes_are_shown_as_text() {
        assert_eq!(
            escape(HOSTILE),
            "a\\u001b[2J\\u009b\\u000d\\u202e\\u007f\né"
        );
    }

    #[test]
    fn escaped_json_means_the_same() {
        let shown = escape(&serde_json::to_string(HOSTILE).unwrap());
        assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), HOSTILE);
    }

    #[test]
    fn a_cell_cannot_forge_a_row() {
        let rows = [vec!["a\nb".to_owned(), "c".to_owned()]];
        assert_eq!(table(&["X", "Y"], rows), "X          Y\na\\u000ab   c");
    }
}
