//! The API server's rules for names, so that a bad one is refused before anything starts.

use super::problem::quoted;

/// Whether `text` has 1 to `max` bytes that are `edge` ones or, away from its ends, in `inner`.
fn is_word(text: &str, max: usize, edge: fn(&u8) -> bool, inner: &[u8]) -> bool {
    let bytes = text.as_bytes();
    bytes.len() <= max
        && bytes.first().is_some_and(edge)
        && bytes.last().is_some_and(edge)
        && bytes.iter().all(|byte| edge(byte) || inner.contains(byte))
}

fn is_subdomain(text: &str) -> bool {
    let edge = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    text.len() <= 253 && text.split('.').all(|part| is_word(part, 253, edge, b"-"))
}

fn is_label_word(text: &str) -> bool {
    is_word(text, 63, u8::is_ascii_alphanumeric, b"-_.")
}

fn require(holds: bool, text: &str, what: &str, rule: &str) -> Result<(), String> {
    match holds {
        true => Ok(()),
        false => Err(format!("{} is not {what}; use {rule}", quoted(text))),
    }
}

const LABEL_WORD: &str =
    "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

/// The key of a label, an annotation or a taint.
pub fn label_key(text: &str) -> Result<(), String> {
    let (prefix, name) = text.split_once('/').unwrap_or(("a", text));
    let rule = "a lower-case domain before the '/', as in example.com/name";
    require(is_subdomain(prefix), text, "a valid key", rule)?;
    require(is_label_word(name), text, "a valid key", LABEL_WORD)
}

/// The value of a label or a taint, which may be empty.
pub fn label_value(text: &str) -> Result<(), String> {
    require(
        text.is_empty() || is_label_word(text),
        text,
        "a valid label value",
        LABEL_WORD,
    )
}
