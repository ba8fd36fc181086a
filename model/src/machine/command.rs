//! Works out what a simple command would do: `sleep`, `true`, `false`, `exit` and `echo`, alone
//! or under `sh -c`.

use std::iter::Peekable;
use std::time::Duration;

use fauxlet_formats::MAX_DURATION;

use crate::api::Container;

/// What running a command comes to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// Unset, it never ends.
    pub takes: Option<Duration>,
    pub code: i32,
    /// What each `echo` says, and how long after the start.
    echoes: Vec<(Duration, String)>,
}

/// The value of a variable, if it is known.
type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Then,
    And,
    Or,
}

impl Outcome {
    /// Unset if the command is not a simple one.
    pub fn of<'a>(argv: impl IntoIterator<Item = &'a String>) -> Option<Self> {
        Self::with_variables(argv, &|_| None)
    }

    /// What a container's command says, and when.
    pub fn echoes(container: &Container, variables: Variables) -> Vec<(Duration, String)> {
        let argv = || container.command.iter().chain(&*container.args);
        // A variable's value must not make simple what the run did not take for simple.
        let outcome = Self::of(argv()).and_then(|_| Self::with_variables(argv(), variables));
        outcome.unwrap_or_default().echoes
    }

    pub fn output(&self) -> String {
        let lines = self.echoes.iter();
        lines.flat_map(|(_, line)| [line.as_str(), "\n"]).collect()
    }

    fn with_variables<'a>(
        argv: impl IntoIterator<Item = &'a String>,
        variables: Variables,
    ) -> Option<Self> {
        let argv: Vec<&str> = argv.into_iter().map(String::as_str).collect();
        let mut outcome = Self {
            takes: Some(Duration::ZERO),
            ..Self::default()
        };
        match argv[..] {
            [shell, flags, script, ..] if is_shell(shell) && is_script_flag(flags) => {
                outcome.run_script(&split(script, variables)?, flags.contains('e'))?;
            }
            ["exit", ..] => return None,
            _ => outcome.run(&argv)?,
        }
        Some(outcome)
    }

    fn run_script(&mut self, commands: &[(Link, Vec<String>)], stop_on_error: bool) -> Option<()> {
        let mut is_over = false;
        for (index, (link, words)) in commands.iter().enumerate() {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            let is_skipped = match link {
                Link::Then => false,
                Link::And => self.code != 0,
                Link::Or => self.code == 0,
            };
            if is_over || is_skipped {
                // It does not run, but it too must be simple.
                Self::default().run(&words)?;
                continue;
            }
            self.run(&words)?;
            let ends_list = commands
                .get(index + 1)
                .is_none_or(|(next, _)| *next == Link::Then);
            let has_failed = stop_on_error && ends_list && self.code != 0;
            is_over =
                has_failed || self.takes.is_none() || matches!(words[..], ["exit" | "exec", ..]);
        }
        Some(())
    }

    fn run(&mut self, words: &[&str]) -> Option<()> {
        let words = words.strip_prefix(&["exec"]).unwrap_or(words);
        let (program, args) = words.split_first()?;
        self.code = match (base_name(program), args) {
            ("true", _) => 0,
            ("false", _) => 1,
            ("exit", []) => self.code,
            ("exit", [code]) => i32::from(code.parse::<u32>().ok()? as u8),
            ("echo", _) => {
                self.echoes
                    .extend(self.takes.map(|after| (after, args.join(" "))));
                0
            }
            ("sleep", [_, ..]) => {
                for arg in args {
                    let total = self
                        .takes
                        .zip(sleep_time(arg)?)
                        .map(|(sum, more)| sum + more);
                    self.takes = total.filter(|total| *total < MAX_DURATION);
                }
                0
            }
            _ => return None,
        };
        Some(())
    }
}

fn base_name(program: &str) -> &str {
    ["/bin/", "/usr/bin/"]
        .iter()
        .find_map(|folder| program.strip_prefix(folder))
        .unwrap_or(program)
}

fn is_shell(program: &str) -> bool {
    matches!(base_name(program), "sh" | "bash" | "ash" | "dash")
}

fn is_script_flag(flags: &str) -> bool {
    let letters = flags.strip_prefix('-').unwrap_or("");
    letters.contains('c') && letters.chars().all(|letter| "ceux".contains(letter))
}

/// An argument of `sleep`; the inner value is unset for one that never ends.
fn sleep_time(arg: &str) -> Option<Option<Duration>> {
    let units = [('s', 1.0), ('m', 60.0), ('h', 3600.0), ('d', 86400.0)];
    let with_unit = units
        .iter()
        .find_map(|&(unit, size)| Some((arg.strip_suffix(unit)?, size)));
    let (number, size) = with_unit.unwrap_or((arg, 1.0));
    let seconds = number.parse::<f64>().ok().filter(|number| *number >= 0.0)? * size;
    Some(
        Duration::try_from_secs_f64(seconds)
            .ok()
            .filter(|time| *time < MAX_DURATION),
    )
}

/// Splits a script into commands and their words. Pipes, redirections, background jobs and
/// subshells make it not simple.
fn split(script: &str, variables: Variables) -> Option<Vec<(Link, Vec<String>)>> {
    let mut commands = Vec::new();
    let (mut link, mut words, mut word) = (Link::Then, Vec::new(), None::<String>);
    let mut chars = script.chars().chain(['\n']).peekable();
    while let Some(char) = chars.next() {
        match char {
            '\'' | '"' => loop {
                let word = word.get_or_insert_default();
                match chars.next()? {
                    end if end == char => break,
                    '\\' if char == '"' => word.push(chars.next()?),
                    '$' if char == '"' => word.push_str(&expand(&mut chars, variables)),
                    inner => word.push(inner),
                }
            },
            '\\' => match chars.next()? {
                '\n' => {}
                escaped => word.get_or_insert_default().push(escaped),
            },
            '$' => {
                let value = expand(&mut chars, variables);
                word.get_or_insert_default().push_str(&value);
            }
            '#' if word.is_none() => while chars.next_if(|&next| next != '\n').is_some() {},
            ' ' | '\t' | '\r' => words.extend(word.take()),
            ';' | '\n' | '&' | '|' => {
                let next = match char {
                    '&' => chars.next_if_eq(&'&').map(|_| Link::And)?,
                    '|' => chars.next_if_eq(&'|').map(|_| Link::Or)?,
                    _ => Link::Then,
                };
                words.extend(word.take());
                if !words.is_empty() {
                    commands.push((
                        std::mem::replace(&mut link, next),
                        std::mem::take(&mut words),
                    ));
                }
            }
            '<' | '>' | '(' | ')' | '`' => return None,
            _ => word.get_or_insert_default().push(char),
        }
    }
    (!commands.is_empty()).then_some(commands)
}

/// Reads what follows a `$`. What is not a known variable stays as it was written.
fn expand(chars: &mut Peekable<impl Iterator<Item = char>>, variables: Variables) -> String {
    let open = chars.next_if_eq(&'{');
    let is_in_name = |next: &char| next.is_ascii_alphanumeric() || *next == '_';
    let name: String = std::iter::from_fn(|| chars.next_if(is_in_name)).collect();
    let close = open.and_then(|_| chars.next_if_eq(&'}'));
    let value = variables(&name).filter(|_| open.is_some() == close.is_some());
    let written = ['$'].into_iter().chain(open).chain(name.chars());
    value.unwrap_or_else(|| written.chain(close).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(argv: &[&str]) -> Option<(Option<f64>, i32)> {
        let argv: Vec<String> = argv.iter().map(|&arg| arg.to_owned()).collect();
        let outcome = Outcome::of(&argv)?;
        Some((outcome.takes.map(|takes| takes.as_secs_f64()), outcome.code))
    }

    #[test]
    fn plain_commands() {
        assert_eq!(outcome(&["sleep", "5"]), Some((Some(5.0), 0)));
        assert_eq!(outcome(&["/bin/sleep", "1m", "0.5"]), Some((Some(60.5), 0)));
        assert_eq!(outcome(&["sleep", "infinity"]), Some((None, 0)));
        assert_eq!(outcome(&["sleep", "1e300"]), Some((None, 0)));
        assert_eq!(outcome(&["false"]), Some((Some(0.0), 1)));
    }

    #[test]
    fn scripts_follow_the_shell() {
        for (script, takes, code) in [
            ("echo 'a; b' && sleep 2; exit 3", 2.0, 3),
            ("false && sleep 9 || sleep 1", 1.0, 0),
            ("exit 300; sleep 9", 0.0, 44),
            ("# why not\nsleep 1 &&\n  false\nexit\n", 1.0, 1),
            (
                "echo \"say \\\"hi\\\" > there\"; exec sleep 4; false",
                4.0,
                0,
            ),
        ] {
            assert_eq!(
                outcome(&["sh", "-c", script]),
                Some((Some(takes), code)),
                "{script}"
            );
        }
        assert_eq!(
            outcome(&["bash", "-ec", "false; sleep 1"]),
            Some((Some(0.0), 1))
        );
        assert_eq!(
            outcome(&["bash", "-ec", "false || true; sleep 1"]),
            Some((Some(1.0), 0))
        );
    }

    #[test]
    fn anything_else_is_not_simple() {
        for script in [
            "sleep 9 & wait",
            "exit 0; nginx",
            "echo a | cat",
            "echo > f",
            "sleep $T",
            "echo 'a",
            "sleep -1",
            "sleep nan",
            "",
        ] {
            assert_eq!(outcome(&["sh", "-c", script]), None, "{script}");
        }
        assert_eq!(outcome(&["python", "-c", "exit 1"]), None);
        assert_eq!(outcome(&[]), None);
    }
}
