//! The small languages inside arguments: wildcards, regular expressions and backslash escapes.

use regex::{Regex, RegexBuilder};

/// A wildcard pattern as a regular expression. In it, a backslash quotes the next character.
fn translate(pattern: &str) -> String {
    let (mut regex, mut rest) = (String::new(), pattern);
    while let Some(char) = rest.chars().next() {
        rest = &rest[char.len_utf8()..];
        match char {
            '*' => regex += ".*",
            '?' => regex.push('.'),
            '[' if let Some((class, after)) = class(rest, true) => {
                regex += &class;
                rest = after;
            }
            '\\' if let Some(next) = rest.chars().next() => {
                regex += &literal(next);
                rest = &rest[next.len_utf8()..];
            }
            _ => regex += &literal(char),
        }
    }
    regex
}

fn literal(char: char) -> String {
    regex::escape(char.encode_utf8(&mut [0; 4]))
}

/// What follows a `[`, as a class of a regular expression, and the rest.
fn class(text: &str, is_wildcard: bool) -> Option<(String, &str)> {
    let negated = text.strip_prefix(|it| it == '^' || is_wildcard && it == '!');
    let mut class = String::from(if negated.is_some() { "[^" } else { "[" });
    let (mut rest, start) = (negated.unwrap_or(text), class.len());
    while class.len() < 256 {
        let mut chars = rest.chars();
        match chars.next()? {
            ']' if class.len() > start => return Some((class + "]", chars.as_str())),
            '[' if let Some((name, after)) =
                rest.strip_prefix("[:").and_then(|it| it.split_once(":]")) =>
            {
                class += &format!("[:{name}:]");
                chars = after.chars();
            }
            '-' if class.len() > start && !chars.as_str().starts_with(']') => class.push('-'),
            '\\' if is_wildcard => class += &literal(chars.next()?),
            other => class += &literal(other),
        }
        rest = chars.as_str();
    }
    None
}

pub fn compile(regex: &str, ignores_case: bool) -> Option<Regex> {
    let mut builder = RegexBuilder::new(regex);
    builder
        .case_insensitive(ignores_case)
        .dot_matches_new_line(true);
    builder
        .size_limit(64 << 10)
        .dfa_size_limit(64 << 10)
        .nest_limit(16);
    (regex.len() <= 2048).then(|| builder.build().ok())?
}

pub fn has_wildcard(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    while let Some(char) = chars.next() {
        match char {
            '\\' => drop(chars.next()),
            '*' | '?' => return true,
            '[' if class(chars.as_str(), true).is_some() => return true,
            _ => {}
        }
    }
    false
}

/// A wildcard pattern between two pieces of a regular expression, such as anchors.
pub fn wildcard(before: &str, pattern: &str, is_shortest: bool, after: &str) -> Option<Regex> {
    let flag = if is_shortest { "U" } else { "s" };
    compile(
        &format!("{before}((?{flag}){}){after}", translate(pattern)),
        false,
    )
}

/// A POSIX regular expression, basic or extended.
pub fn posix(pattern: &str, is_extended: bool) -> Option<Regex> {
    let (mut regex, mut chars) = (String::new(), pattern.chars());
    while let Some(char) = chars.next() {
        let is_escaped = char == '\\';
        match if is_escaped { chars.next()? } else { char } {
            '[' if !is_escaped => {
                let (class, after) = class(chars.as_str(), false)?;
                regex += &class;
                chars = after.chars();
            }
            sign @ ('(' | ')' | '{' | '}' | '|' | '+' | '?') if is_escaped != is_extended => {
                regex.push(sign)
            }
            '*' if !is_escaped && !regex.is_empty() => regex.push('*'),
            sign @ ('.' | '^' | '$') if !is_escaped => regex.push(sign),
            kind @ ('w' | 'W' | 's' | 'S' | 'b' | 'n' | 't' | '<' | '>' | '1'..='9')
                if is_escaped =>
            {
                regex += &match kind {
                    'W' => "[^[:word:]]".to_owned(),
                    'S' => "[^[:space:]]".to_owned(),
                    _ => format!("(?-u:\\{kind})"),
                };
            }
            other => regex += &literal(other),
        }
    }
    compile(&regex, false)
}

/// Reads escapes as `printf` does, or as `echo -e` does. Also says whether `\c` cut the text off.
pub fn unescape(text: &str, is_echo: bool) -> (String, bool) {
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let number = |text: &str, radix, most| {
            let count = text
                .chars()
                .take(most)
                .take_while(|it| it.is_digit(radix))
                .count();
            (
                u32::from_str_radix(&text[..count], radix).unwrap_or(0) as u8,
                count,
            )
        };
        let (byte, length) = match after.bytes().next() {
            Some(b'c') if is_echo => return (String::from_utf8_lossy(&bytes).into_owned(), true),
            Some(b'0') if is_echo => number(after, 8, 4),
            Some(b'0'..=b'7') => number(after, 8, 3),
            Some(b'x') if let (byte, count @ 1..) = number(&after[1..], 16, 2) => (byte, count + 1),
            Some(letter) if let Some(index) = b"abefnrtv\\".iter().position(|it| *it == letter) => {
                (b"\x07\x08\x1b\x0c\n\r\t\x0b\\"[index], 1)
            }
            _ => (b'\\', 0),
        };
        bytes.push(byte);
        rest = &after[length..];
    }
    bytes.extend(rest.bytes());
    (String::from_utf8_lossy(&bytes).into_owned(), false)
}
