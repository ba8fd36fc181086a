//! From bytes as editors save them to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::limits::MAX_DOCUMENT_BYTES;
use crate::{Place, Problem, Problems};

/// Reads a small file that is no document of fauxlet's, such as a token. The error does not name it.
pub fn read_text(path: &Path) -> Result<String, Problems> {
    Ok(text_of(&read_bytes(File::open(path), MAX_DOCUMENT_BYTES)?)?.into_owned())
}

/// Reads just past the limit at most, so that an endless source is refused too.
pub(super) fn read_bytes(source: io::Result<impl Read>, limit: usize) -> Result<Vec<u8>, Problems> {
    let mut bytes = Vec::new();
    let limit = limit as u64 + 1;
    source
        .and_then(|source| source.take(limit).read_to_end(&mut bytes))
        .map_err(|error| Problems::unplaced("", format!("cannot read the file: {error}")))?;
    Ok(bytes)
}

/// Reads UTF-8, or what a byte-order mark names.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    text_within(bytes, MAX_DOCUMENT_BYTES)
}

pub(super) fn text_within(bytes: &[u8], limit: usize) -> Result<Cow<'_, str>, Problem> {
    if bytes.len() > limit {
        return Err(Place::default().problem(format!(
            "the document is larger than the limit of {} MiB",
            limit >> 20
        )));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        let before = text
            .split(char::REPLACEMENT_CHARACTER)
            .next()
            .unwrap_or_default();
        let message = "this is neither UTF-8 nor UTF-16; save the file as UTF-8";
        return Err(Place::after(before).problem(message));
    }
    // YAML forbids these, and its parsers take a NUL for the end of the text.
    let forbidden = |(_, next): &(usize, char)| *next < ' ' && !"\t\n\r".contains(*next);
    match text.char_indices().find(forbidden) {
        Some((at, control)) => Err(Place::after(&text[..at]).problem(format!(
            "the control character {control:?} is not allowed; remove it, or save the file as UTF-8"
        ))),
        None => Ok(text),
    }
}
