//! What a filter reads: its files, or else its standard input.

use crate::turn::{Step, Stop, Turn};

pub struct Input {
    pub text: String,
    /// 1 if a file could not be read.
    pub code: i32,
    is_over: bool,
}

impl Input {
    pub fn whole(turn: &mut Turn, utility: &str, paths: &[&str]) -> Step<Self> {
        Self::read(turn, utility, paths, |_| None)
    }

    /// The whole lines that have come so far. End with [`Self::finish`].
    pub fn lines(turn: &mut Turn, utility: &str, paths: &[&str]) -> Step<Self> {
        Self::read(turn, utility, paths, |text| {
            Some(text.rfind('\n')? + 1).filter(|_| paths.len() < 2)
        })
    }

    pub fn read(
        turn: &mut Turn,
        utility: &str,
        paths: &[&str],
        wanted: impl FnOnce(&str) -> Option<usize>,
    ) -> Step<Self> {
        let is_standard = |path: &&str| matches!(*path, "-" | "/dev/stdin");
        let (mut standard, is_over) = match paths.is_empty() || paths.iter().any(is_standard) {
            true => turn.take_input(wanted)?,
            false => (String::new(), true),
        };
        let mut input = Self {
            text: String::new(),
            code: 0,
            is_over,
        };
        for path in paths {
            match is_standard(path) {
                true => input.text += &std::mem::take(&mut standard),
                false => match turn.read(path, !matches!(utility, "cat" | "head" | "tail")) {
                    Ok(file) => input.text += &file.text,
                    Err(why) => {
                        input.code =
                            turn.complain(&format!("{utility}: can't open '{path}': {why}"))
                    }
                },
            }
            turn.spend(input.text.len())?;
            turn.check_fuel()?;
        }
        input.text += &standard;
        turn.spend_steps(input.text.len() / 16);
        Ok(input)
    }

    pub fn split(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.text.split_terminator('\n')
    }

    /// Writes the output. The utility runs again if there is more to come.
    pub fn finish(&self, turn: &mut Turn, output: &str) -> Step<i32> {
        let code = turn.print(output)?;
        self.is_over
            .then_some(code.max(self.code))
            .ok_or(Stop::Again)
    }
}

pub fn as_lines<T: AsRef<str>>(lines: impl IntoIterator<Item = T>) -> String {
    lines
        .into_iter()
        .fold(String::new(), |text, line| text + line.as_ref() + "\n")
}
