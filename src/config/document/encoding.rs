//! From bytes as editors save them to text.

use std::borrow::Cow;

use super::Place;
use crate::config::Problem;

/// Reads UTF-8 or UTF-16, with or without a byte-order mark.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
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
