//! A utility's options and operands.

use std::str::FromStr;

use crate::turn::{Step, Stop};

#[derive(Default)]
pub struct Arguments<'a> {
    pub options: Vec<(char, &'a str)>,
    pub operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// The letters in `valued` take a value. If `n` is among them, `-5` stands for `-n 5`.
    pub fn read(words: &'a [String], plain: &str, valued: &str) -> Step<Self> {
        let (mut all, mut words) = (Self::default(), words.iter().map(String::as_str));
        while let Some(word) = words.next() {
            match word.strip_prefix('-') {
                None | Some("") => all.operands.push(word),
                Some("-") => all.operands.extend(&mut words),
                Some(count) if valued.contains('n') && count.parse::<u64>().is_ok() => {
                    all.options.push(('n', count))
                }
                Some(mut letters) => {
                    while let Some(letter) = letters.chars().next() {
                        letters = &letters[letter.len_utf8()..];
                        let value = match letters {
                            _ if plain.contains(letter) => "",
                            _ if !valued.contains(letter) => return Err(Stop::Unread),
                            "" => words.next().ok_or(Stop::Unread)?,
                            _ => std::mem::take(&mut letters),
                        };
                        all.options.push((letter, value));
                    }
                }
            }
        }
        (all.options.len() <= 32).then_some(all).ok_or(Stop::Unread)
    }

    pub fn value(&self, letter: char) -> Option<&'a str> {
        self.options
            .iter()
            .rfind(|it| it.0 == letter)
            .map(|it| it.1)
    }

    pub fn has(&self, letter: char) -> bool {
        self.value(letter).is_some()
    }
}

pub fn number<T: FromStr>(text: &str) -> Step<T> {
    text.parse().map_err(|_| Stop::Unread)
}
