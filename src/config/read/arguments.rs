//! The arguments of a plugin's `command` and of a component's `args`.

use crate::config::{Content, Field, quoted};

/// What a list of arguments is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    /// A program, and whatever that accepts.
    Command,
    Anything,
    /// A stock component, which has no use for a word that belongs to no flag.
    OnlyFlags,
}

/// An argument of a command, or the value of a variable.
pub fn argument(field: &Field) -> Option<String> {
    field.name(|text| match text.contains('\0') {
        true => Err("a program cannot be given a NUL character".to_owned()),
        false => Ok(()),
    })
}

/// Reads a list of them. In `[--ids=a,b]`, YAML sees two where the author meant one.
pub fn list(field: &Field, takes: Takes) -> Option<Vec<String>> {
    let items = field.items()?;
    let commas = items
        .windows(2)
        .map(|pair| Comma::between(&pair[0], &pair[1]));
    let commas = Vec::from_iter(commas);
    // Whoever writes [./program,--verbose] puts no space after any comma.
    let is_terse = commas.iter().enumerate().any(|(index, comma)| {
        let after_program = takes == Takes::Command && index == 0;
        comma
            .as_ref()
            .is_some_and(|it| it.is_tight && (after_program || is_flag(it.after)))
    });
    let splits = |comma: &Comma| {
        let (in_flag, has_value) = (comma.before.starts_with('-'), comma.before.contains('='));
        !is_flag(comma.after)
            && (comma.is_tight && !is_terse && (has_value || !in_flag)
                || takes == Takes::OnlyFlags
                    && in_flag
                    && has_value
                    && !comma.after.starts_with('-'))
    };
    let split = commas
        .iter()
        .zip(&items)
        .find_map(|(comma, item)| Some((comma.as_ref().filter(|it| splits(it))?, item)));
    if let Some((Comma { before, after, .. }, item)) = split {
        let whole = quoted(&format!("{before},{after}"));
        item.report_slip(format!(
            "YAML ends this argument at the comma; put quotes around all of it, as {whole}, or around each if they are two"
        ));
    }
    field.list(argument)
}

/// One between two items that are on one line and have no quotes.
struct Comma<'a> {
    before: &'a str,
    after: &'a str,
    /// No space follows it.
    is_tight: bool,
}

impl<'a> Comma<'a> {
    fn between(first: &Field<'a>, second: &Field<'a>) -> Option<Self> {
        let plain = |field: &Field<'a>| match &field.tree().content {
            Content::Scalar(scalar) if !scalar.quoted => Some(scalar.text.as_str()),
            _ => None,
        };
        let (before, after) = (plain(first)?, plain(second)?);
        let (from, to) = (first.tree().place, second.tree().place);
        (from.line == to.line).then(|| Self {
            before,
            after,
            is_tight: to.column as usize == from.column as usize + before.chars().count() + 1,
        })
    }
}

/// Not `-ttl`, which is the rest of `--controllers=*,-ttl`.
fn is_flag(text: &str) -> bool {
    text.starts_with("--") || text.starts_with('-') && (text.len() == 2 || text.contains('='))
}
