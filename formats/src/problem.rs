//! What is wrong with a file or a request, and where.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::limits::MAX_PROBLEMS;

/// A place in a text. Both count from 1; the default stands for no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

impl Place {
    /// The place just after `text`.
    pub(crate) fn after(text: &str) -> Self {
        let line = text.rsplit('\n').next().unwrap_or_default();
        Self {
            line: text.matches('\n').count() as u32 + 1,
            column: line.chars().count() as u32 + 1,
        }
    }

    /// A problem here that belongs to no field.
    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem {
            line: self.line,
            column: self.column,
            field: String::new(),
            message: message.into(),
        }
    }
}

/// One mistake, with its cause and the likely fix.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    /// From 1, or 0 if the mistake has no place in a text.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
    /// As `pools[0].capacity.memory`. Empty for the document as a whole.
    pub field: String,
    pub message: String,
}

/// Every mistake in one document, in its order. Prints as `FILE:LINE:COL: field: message`, a line each.
#[derive(Clone, Debug, Default, PartialEq, Eq, thiserror::Error)]
pub struct Problems {
    pub file: Option<PathBuf>,
    pub list: Vec<Problem>,
}

impl Problems {
    /// A mistake that has no place in a text.
    pub fn unplaced(field: impl Into<String>, message: impl Into<String>) -> Self {
        Problem {
            line: 0,
            column: 0,
            field: field.into(),
            message: message.into(),
        }
        .into()
    }

    /// Puts them in the document's order, each once, and cuts the list short at the limit.
    pub fn first_of(mut list: Vec<Problem>) -> Self {
        let stopped = Place::default().problem(format!("stopped after {MAX_PROBLEMS} problems"));
        let is_full = list.len() >= MAX_PROBLEMS || list.contains(&stopped);
        list.retain(|problem| *problem != stopped);
        list.sort_by_key(|problem| (problem.line, problem.column));
        let mut seen = BTreeSet::new();
        list.retain(|problem| seen.insert(problem.clone()));
        list.truncate(MAX_PROBLEMS);
        list.extend(is_full.then_some(stopped));
        Self { file: None, list }
    }

    /// Names the file that they are in.
    pub fn in_file(self, path: &Path) -> Self {
        Self {
            file: Some(path.to_owned()),
            ..self
        }
    }
}

impl From<Problem> for Problems {
    fn from(problem: Problem) -> Self {
        Self {
            file: None,
            list: vec![problem],
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line > 0 {
            write!(f, "{}:{}: ", self.line, self.column)?;
        }
        if !self.field.is_empty() {
            write!(f, "{}: ", printable(&self.field))?;
        }
        f.write_str(&printable(&self.message))
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, problem) in self.list.iter().enumerate() {
            f.write_str(if index == 0 { "" } else { "\n" })?;
            if let Some(file) = &self.file {
                let gap = if problem.line > 0 { "" } else { " " };
                write!(f, "{}:{gap}", printable(&file.to_string_lossy()))?;
            }
            write!(f, "{problem}")?;
        }
        Ok(())
    }
}

/// Escapes control characters, so that a user's text stays on its line and cannot drive a terminal.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for next in text.chars() {
        match next.is_control() {
            true => shown.extend(next.escape_debug()),
            false => shown.push(next),
        }
    }
    shown
}

/// A user's text in quotes for a message, cut short if it is long.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(64) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The known name that `text` most likely is a misspelling of.
pub fn nearest<'a>(text: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if text.len() > 256 {
        return None;
    }
    // Case and separators do not count, so `run_for` is as near to `runFor` as can be.
    let letters = |name: &str| {
        name.replace(|next: char| !next.is_alphanumeric(), "")
            .to_lowercase()
    };
    let text = letters(text);
    let scored = known.into_iter().filter_map(|name| {
        let candidate = letters(name);
        let shorter = text.len().min(candidate.len());
        let part = shorter >= 4 && (candidate.contains(&text) || text.contains(&candidate));
        let allowed = text.len().max(candidate.len()).div_euclid(3).min(3);
        // The distance is slow to work out, and is at least the difference in length.
        if !part && text.chars().count().abs_diff(candidate.chars().count()) > allowed {
            return None;
        }
        let distance = strsim::osa_distance(&text, &candidate);
        (part || distance <= allowed).then_some((distance, name))
    });
    scored
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, name)| name)
}

/// What to write in place of `text`: the nearest of the `known` names, or else any of them.
pub fn suggestion(text: &str, known: &[&str]) -> String {
    let longer = Vec::from_iter(
        known
            .iter()
            .copied()
            .filter(|it| it.strip_prefix(text).is_some_and(|it| it.starts_with('-'))),
    );
    if (2..5).contains(&longer.len()) {
        return format!("did you mean {}?", longer.join(" or "));
    }
    match (nearest(text, known.iter().copied()), known) {
        (Some(name), _) if name.eq_ignore_ascii_case(text) => format!("case matters: write {name}"),
        (Some(name), _) => format!("did you mean {name}?"),
        (None, []) => "there is none to choose from".to_owned(),
        (None, [only]) => format!("use {only}"),
        (None, [first @ .., last]) if known.len() <= 32 => {
            format!("use {} or {last}", first.join(", "))
        }
        (None, _) => "the manual lists them".to_owned(),
    }
}

/// The one of `known` that `text` differs from only by letter case and at most so many `slips`,
/// unless it is one of them. It is stricter than [`nearest`], for where other names are valid too.
pub fn misspelt<'a>(
    text: &str,
    known: impl IntoIterator<Item = &'a str>,
    slips: usize,
) -> Option<&'a str> {
    let lower = text.to_lowercase();
    let known = known
        .into_iter()
        .filter(|name| name.len().abs_diff(text.len()) <= slips);
    let scored = known.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
    let (distance, name) = scored.min()?;
    (distance <= slips && name != text).then_some(name)
}
