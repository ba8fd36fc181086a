//! Expands words into fields.
//!
//! A command substitution whose output is not known yet stops the expansion. It starts again from
//! the first word when that has run, so the variables that it has changed are put back.

use smol_str::SmolStr;

use crate::arithmetic;
use crate::files::Entry;
use crate::limits::FIELDS;
use crate::pattern::{has_wildcard, wildcard};
use crate::process::Saved;
use crate::tree::{Operation, Piece, Source, Word};
use crate::turn::{Step, Stop, TOO_MUCH_TEXT, Turn};
use crate::variables::is_name;

/// What it costs to compile a regular expression, in steps.
pub const REGEX_STEPS: usize = 100;
const BAD_PATTERN: Stop =
    Stop::GiveUp("it has a pattern that is too long, or has a range backwards");

/// The expansion of one command's words.
pub struct Expansion<'a, 'b> {
    pub turn: &'a mut Turn<'b>,
    /// The variables that it has changed.
    pub old: Saved,
    /// How many substitutions it has passed.
    substitutions: usize,
    bytes: usize,
}

#[derive(Default)]
pub struct Field {
    pub text: String,
    /// The same with a backslash before each sign that was quoted.
    pub pattern: String,
}

#[derive(Default)]
struct Fields {
    done: Vec<Field>,
    open: Option<Field>,
    /// Unset where a word stays whole.
    separators: Option<SmolStr>,
    /// Whether white space ended the last field, so that another separator adds none.
    is_after_space: bool,
}

impl Fields {
    fn add(&mut self, text: &str, is_quoted: bool) {
        let field = self.open.get_or_insert_default();
        field.text += text;
        for char in text.chars() {
            if is_quoted && char.is_ascii_punctuation() && char != '/' {
                field.pattern.push('\\');
            }
            field.pattern.push(char);
        }
        self.is_after_space = false;
    }

    /// Adds the result of an expansion.
    fn split(&mut self, text: &str, is_quoted: bool) {
        let Some(separators) = self.separators.clone().filter(|_| !is_quoted) else {
            return self.add(text, is_quoted);
        };
        for char in text.chars() {
            if self.done.len() > FIELDS {
                return;
            } else if !separators.contains(char) {
                self.add(char.encode_utf8(&mut [0; 4]), false);
            } else if char.is_ascii_whitespace() {
                self.is_after_space |= self.open.is_some();
                self.done.extend(self.open.take());
            } else if !std::mem::take(&mut self.is_after_space) {
                self.done.push(self.open.take().unwrap_or_default());
            }
        }
    }
}

/// Runs `expand`, or asks for a substitution and leaves all as it was.
pub fn attempt<T>(turn: &mut Turn, expand: impl FnOnce(&mut Expansion) -> Step<T>) -> Step<T> {
    let mut expansion = Expansion {
        turn,
        old: Vec::new(),
        substitutions: 0,
        bytes: 0,
    };
    let result = expand(&mut expansion);
    let Expansion { turn, old, .. } = expansion;
    match &result {
        Err(Stop::Substitute(tree)) => {
            let started = turn.substitute(tree);
            turn.process.variables.restore(old);
            started?;
        }
        _ => turn.process.substituted = Vec::new(),
    }
    result
}

/// Whether a variable is named as those of images and of bash itself are.
fn is_of_images(name: &str) -> bool {
    name.starts_with("BASH")
        || ["HOME", "PATH", "VERSION", "UID"]
            .iter()
            .any(|end| name.ends_with(end))
}

pub fn separators(turn: &mut Turn) -> SmolStr {
    let set = turn.variable("IFS").map(|it| it.chars().take(32).collect());
    set.unwrap_or(SmolStr::new_static(" \t\n"))
}

pub fn matches(turn: &mut Turn, pattern: &Field, text: &str) -> Step<bool> {
    if !has_wildcard(&pattern.pattern) {
        let mut chars = pattern.pattern.chars();
        let plain = std::iter::from_fn(|| match chars.next()? {
            '\\' => chars.next().or(Some('\\')),
            other => Some(other),
        });
        return Ok(plain.eq(text.chars()));
    } else if pattern.pattern == "*" {
        return Ok(true);
    }
    spend_on_search(turn, &pattern.pattern, text)?;
    Ok(wildcard("^", &pattern.pattern, false, "$")
        .ok_or(BAD_PATTERN)?
        .is_match(text))
}

/// At worst, a search takes each part of the pattern over the whole text.
pub fn spend_on_search(turn: &mut Turn, pattern: &str, text: &str) -> Step {
    turn.spend_steps(REGEX_STEPS + pattern.len() + pattern.len().min(64) * text.len() / 256);
    turn.check_fuel()
}

impl Expansion<'_, '_> {
    pub fn fields(&mut self, words: &[Word]) -> Step<Vec<String>> {
        let mut all = Vec::new();
        let is_plain = |word: &Word| {
            word.pieces
                .iter()
                .all(|it| matches!(it.source, Source::Text(_)))
        };
        for word in words {
            if word.is_assignment {
                all.push(self.text(word)?);
                continue;
            }
            let separators = (!is_plain(word)).then(|| separators(self.turn));
            let mut fields = Fields {
                separators,
                ..Fields::default()
            };
            self.word(word, &mut fields, false)?;
            self.turn.spend_steps(fields.done.len() / 4);
            for field in fields.done.into_iter().chain(fields.open) {
                let paths = self.paths(&field.pattern)?;
                all.extend(
                    paths
                        .is_empty()
                        .then_some(field.text)
                        .into_iter()
                        .chain(paths),
                );
                if all.len() > FIELDS {
                    return Err(TOO_MUCH_TEXT);
                }
            }
        }
        Ok(all)
    }

    pub fn whole(&mut self, word: &Word) -> Step<Field> {
        let mut fields = Fields::default();
        self.word(word, &mut fields, false)?;
        Ok(fields.open.unwrap_or_default())
    }

    pub fn text(&mut self, word: &Word) -> Step<String> {
        Ok(self.whole(word)?.text)
    }

    pub fn number(&mut self, word: &Word) -> Step<i64> {
        let text = self.text(word)?;
        arithmetic::evaluate(self.turn, &text, &mut self.old)
    }

    fn count(&mut self, text: &str) -> Step {
        self.bytes += text.len() + 1;
        self.turn.spend(text.len() + 16)?;
        self.turn.check_fuel()?;
        (self.bytes <= 2 * crate::limits::TEXT_BYTES)
            .then_some(())
            .ok_or(TOO_MUCH_TEXT)
    }

    /// With `is_inner` it stands in another expansion, whose result is split as a whole.
    fn word(&mut self, word: &Word, fields: &mut Fields, is_inner: bool) -> Step {
        for Piece { source, is_quoted } in &word.pieces {
            let value = match source {
                Source::Text(text) if !is_inner => {
                    self.count(text)?;
                    fields.add(text, *is_quoted);
                    continue;
                }
                Source::Text(text) => text.clone(),
                Source::Arithmetic(word) => self.number(word)?.to_string(),
                Source::Command(tree) => {
                    let output = self.turn.process.substituted.get(self.substitutions);
                    self.substitutions += 1;
                    output
                        .ok_or_else(|| Stop::Substitute(tree.clone()))?
                        .0
                        .clone()
                }
                Source::Array(words) => self
                    .fields(words)?
                    .iter()
                    .flat_map(|it| [it, "\0"])
                    .collect(),
                Source::Parameter(name, Operation::Length)
                    if let Some(items) = self.items(name) =>
                {
                    items.len().to_string()
                }
                Source::Parameter(name, Operation::Value)
                    if fields.separators.is_some()
                        && !(name.contains('*') && *is_quoted)
                        && let Some(items) = self.items(name) =>
                {
                    for (index, item) in items.iter().enumerate() {
                        fields.done.extend(fields.open.take_if(|_| index > 0));
                        self.count(item)?;
                        fields.split(item, *is_quoted);
                    }
                    continue;
                }
                Source::Parameter(
                    name,
                    Operation::Fallback {
                        sign,
                        has_colon,
                        word,
                    },
                ) => {
                    let value = self
                        .parameter(name)
                        .filter(|it| !has_colon || !it.is_empty());
                    match (sign, value) {
                        ('+', Some(_)) | ('-', None) => {
                            fields.split("", *is_quoted);
                            self.word(word, fields, true)?;
                            continue;
                        }
                        ('+', None) => String::new(),
                        (_, Some(value)) => value,
                        (sign, None) => self.assign_or_fail(name, *sign, word)?,
                    }
                }
                Source::Parameter(name, operation) => {
                    let value = match self.parameter(name) {
                        None if self.turn.process.options.refuses_unset => {
                            // The image may set it.
                            if self.turn.container.setup.is_service || is_of_images(name) {
                                self.turn.guess(true);
                            }
                            return Err(self.turn.fail(&format!("{name}: parameter not set")));
                        }
                        value => value.unwrap_or_default(),
                    };
                    self.count(&value)?;
                    self.operate(operation, value)?
                }
            };
            self.count(&value)?;
            fields.split(&value, *is_quoted);
        }
        Ok(())
    }

    fn assign_or_fail(&mut self, name: &SmolStr, sign: char, word: &Word) -> Step<String> {
        let text = self.text(word)?;
        if sign == '=' && is_name(name) {
            self.turn.assign(name, &text, &mut self.old)?;
            return Ok(text);
        }
        let why = if text.is_empty() {
            "parameter not set or null"
        } else {
            &text
        };
        Err(self.turn.fail(&format!("{name}: {why}")))
    }

    /// Those of `$@` or `${a[@]}`, or the same with `*`.
    fn items(&mut self, name: &str) -> Option<Vec<SmolStr>> {
        let items: Vec<SmolStr> = match name.strip_suffix("[@]").or(name.strip_suffix("[*]")) {
            Some(array) => {
                let value = self
                    .turn
                    .variable(&format!("{array}[]"))
                    .unwrap_or_default();
                value.split_terminator('\0').map(SmolStr::new).collect()
            }
            None if name == "@" || name == "*" => self
                .turn
                .process
                .arguments
                .iter()
                .skip(1)
                .cloned()
                .collect(),
            None => return None,
        };
        self.turn.spend_steps(items.len() / 4);
        Some(items)
    }

    fn parameter(&mut self, name: &str) -> Option<String> {
        if let Some(items) = self.items(name) {
            let first = name
                .contains('*')
                .then(|| separators(self.turn).chars().take(1).collect());
            return Some(items.join(&first.unwrap_or(String::from(" "))));
        }
        let process = &*self.turn.process;
        Some(match name {
            "#" => process.arguments.len().saturating_sub(1).to_string(),
            "?" => process.status.to_string(),
            "$" => process.shell.to_string(),
            "!" => Some(process.last_job).filter(|pid| *pid != 0)?.to_string(),
            "-" => if process.options.exits_on_error {
                "e"
            } else {
                ""
            }
            .to_owned(),
            _ if let Ok(index) = name.parse::<usize>() => process.arguments.get(index)?.to_string(),
            _ if let Some(name) = name.strip_prefix('!') => {
                let name = self.turn.variable(name)?;
                self.turn.variable(&name)?.into()
            }
            _ => self.turn.dynamic_variable(name)?.into(),
        })
    }

    fn operate(&mut self, operation: &Operation, value: String) -> Step<String> {
        Ok(match operation {
            Operation::Value | Operation::Fallback { .. } => value,
            Operation::Item(index) => {
                let (index, mut items) = (self.number(index)?, value.split_terminator('\0'));
                let item = if index < 0 {
                    items.nth_back(!index as usize)
                } else {
                    items.nth(index as usize)
                };
                item.unwrap_or_default().to_owned()
            }
            Operation::Length => value.chars().count().to_string(),
            Operation::Uppercase => value.to_uppercase(),
            Operation::Lowercase => value.to_lowercase(),
            Operation::Trim {
                is_prefix,
                is_longest,
                pattern,
            } => {
                let pattern = self.whole(pattern)?.pattern;
                spend_on_search(self.turn, &pattern, &value)?;
                let regex = match (is_prefix, is_longest) {
                    (true, _) => wildcard("^", &pattern, !is_longest, ""),
                    (false, true) => wildcard("", &pattern, false, "$"),
                    (false, false) => wildcard("^.*", &pattern, false, "$"),
                };
                let found = regex
                    .ok_or(BAD_PATTERN)?
                    .captures(&value)
                    .and_then(|it| it.get(1));
                found.map_or(value.clone(), |it| {
                    [&value[..it.start()], &value[it.end()..]].concat()
                })
            }
            Operation::Replace {
                is_global,
                pattern,
                with,
            } => {
                let (pattern, with) = (self.whole(pattern)?.pattern, self.text(with)?);
                spend_on_search(self.turn, &pattern, &value)?;
                let regex = wildcard("", &pattern, false, "").ok_or(BAD_PATTERN)?;
                let found = regex.find_iter(&value).filter(|it| !it.is_empty());
                let (mut replaced, mut end) = (String::new(), 0);
                for found in found.take(if *is_global { usize::MAX } else { 1 }) {
                    self.count(&with)?;
                    replaced.extend([&value[end..found.start()], &with]);
                    end = found.end();
                }
                replaced + &value[end..]
            }
            Operation::Substring(offset, length) => {
                let count = value.chars().count() as i64;
                let from_either_end = |index: i64| if index < 0 { count + index } else { index };
                let start = from_either_end(self.number(offset)?);
                let end = match length.as_ref().map(|it| self.number(it)).transpose()? {
                    Some(length @ 0..) => start.saturating_add(length),
                    length => length.map_or(count, from_either_end),
                };
                let kept = (0..)
                    .zip(value.chars())
                    .filter(|(index, _)| start >= 0 && (start..end).contains(index));
                kept.map(|(_, char)| char).collect()
            }
        })
    }

    /// The files that a field's wildcards match.
    fn paths(&mut self, pattern: &str) -> Step<Vec<String>> {
        if self.turn.process.options.has_no_wildcards || !has_wildcard(pattern) {
            return Ok(Vec::new());
        }
        let mut paths = vec![String::new()];
        for (index, part) in pattern.split('/').enumerate() {
            spend_on_search(self.turn, part, "")?;
            let regex = wildcard("^", part, false, "$").filter(|_| has_wildcard(part));
            let slash = if index == 0 { "" } else { "/" };
            for path in std::mem::take(&mut paths) {
                let folder = format!("{path}{slash}");
                let names = match &regex {
                    None => vec![part.replace('\\', "")],
                    Some(regex) => {
                        let is_shown = |it: &str| {
                            !it.starts_with('.') || part.trim_start_matches('\\').starts_with('.')
                        };
                        let names = self.turn.list(&folder).into_iter();
                        names
                            .filter(|it| is_shown(it) && regex.is_match(it))
                            .collect()
                    }
                };
                paths.extend(names.iter().map(|name| format!("{folder}{name}")));
                self.count(&folder)?;
            }
        }
        paths.retain(|path| matches!(self.turn.look(path), Entry::File(_) | Entry::Folder));
        Ok(paths)
    }
}
