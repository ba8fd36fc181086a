//! From bytes as editors save them to text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::Place;
use crate::limits::MAX_DOCUMENT_BYTES;
use crate::{Problem, Problems};

/// Reads a small file that is no document of fauxlet's, such as a token. The error does not name it.
pub fn read_text(path: &Path) -> Result<String, Problems> {
    Ok(text_of(&read_bytes(File::open(path))?)?.into_owned())
}

/// Reads just past the limit at most, so that an endless source is refused too.
pub(super) fn read_bytes(source: io::Result<impl Read>) -> Result<Vec<u8>, Problems> {
    let mut bytes = Vec::new();
    let limit = MAX_DOCUMENT_BYTES as u64 + 1;
    source
        .and_then(|source| source.take(limit).read_to_end(&mut bytes))
        .map_err(|error| Problems::unplaced("", format!("cannot read the file: {error}")))?;
    Ok(bytes)
}

/// Reads UTF-8 or UTF-16, with or without a byte-order mark.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    if bytes.len() > MAX_DOCUMENT_BYTES {
        return Err(Place::default().problem(format!(
            "the document is larger than the limit of {} MiB",
            MAX_DOCUMENT_BYTES >> 20
        )));
    }
    let text = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest)?.into(),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?.into(),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?.into(),
        [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes)?.into(),
        [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes)?.into(),
        _ => Cow::from(utf8(bytes)?),
    };
    // YAML forbids these, and its parsers take a NUL for the end of the text.
    let forbidden = |(_, next): &(usize, char)| *next < ' ' && !"\t\n\r".contains(*next);
    match text.char_indices().find(forbidden) {
        Some((at, control)) => Err(Place::after(&text[..at]).problem(format!(
            "the control character {control:?} is not allowed; remove it, or save the file as UTF-8"
        ))),
        None => Ok(text),
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, Problem> {
    str::from_utf8(bytes)
        .map_err(|error| undecodable(&String::from_utf8_lossy(&bytes[..error.valid_up_to()])))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Problem> {
    let (pairs, rest) = bytes.as_chunks();
    let mut text = String::with_capacity(pairs.len());
    for next in char::decode_utf16(pairs.iter().copied().map(unit)) {
        text.push(next.map_err(|_| undecodable(&text))?);
    }
    if rest.is_empty() {
        Ok(text)
    } else {
        Err(undecodable(&text))
    }
}

fn undecodable(before: &str) -> Problem {
    Place::after(before).problem("this is neither UTF-8 nor UTF-16; save the file as UTF-8")
}
