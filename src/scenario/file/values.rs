//! `${NAME}`, and what it stands for.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fauxlet_formats::limits::{MAX_DOCUMENT_BYTES, MAX_PROBLEMS, MAX_SCENARIO_BYTES};
use fauxlet_formats::{Content, Place, Problem, Problems, Scalar, Tree, suggestion};
use parking_lot::Mutex;
use serde_json::Value;

/// The names that a step may use. One without a value gets it later, from `save` or from the run.
#[derive(Clone, Debug, Default)]
pub struct Values {
    by_name: BTreeMap<String, Option<Arc<Tree>>>,
    /// Set while a file is being checked, and shared by these values and their clones.
    checking: Option<Arc<Checking>>,
}

#[derive(Debug, Default)]
struct Checking {
    /// The size of all that has been filled.
    spent: AtomicUsize,
    /// The manifests that have been read, which every step and case may name again.
    manifests: Mutex<BTreeMap<PathBuf, Documents>>,
    /// Their size. Past the budget, no more are kept.
    kept: AtomicUsize,
}

type Documents = Result<Arc<[Tree]>, Problems>;

/// A part of a text.
#[derive(Debug, PartialEq, Eq)]
pub enum Piece<'t> {
    Text(&'t str),
    /// `$${`.
    Escape,
    /// `${NAME}`.
    Name(&'t str),
}

/// Splits a text at each `${`. One that is never closed gives the rest of the text as its name.
pub fn pieces(mut rest: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = rest.split_once("${") {
        let (text, piece);
        (text, piece, rest) = match (before.strip_suffix('$'), after.split_once('}')) {
            (Some(text), _) => (text, Piece::Escape, after),
            (None, Some((name, after))) => (before, Piece::Name(name), after),
            (None, None) => (before, Piece::Name(&rest[before.len()..]), ""),
        };
        pieces.extend([Piece::Text(text), piece]);
    }
    pieces.push(Piece::Text(rest));
    pieces.retain(|piece| *piece != Piece::Text(""));
    pieces
}

impl Values {
    /// No values yet, and a count of what is filled, by which a small file cannot take all memory.
    pub(super) fn with_budget() -> Self {
        Self {
            checking: Some(Arc::default()),
            ..Self::default()
        }
    }

    /// Stops counting, for the run.
    pub(super) fn lift_budget(&mut self) {
        self.checking = None;
    }

    /// Counts a copy of `tree`.
    pub(super) fn charge(&self, tree: &Tree) {
        if let Some(checking) = &self.checking {
            checking.spent.fetch_add(size(tree), Ordering::Relaxed);
        }
    }

    /// Goes over the budget now if so many `copies` of the `trees` would, before any is made.
    pub(super) fn foresee<'t>(&self, trees: impl Iterator<Item = &'t Tree>, copies: usize) {
        let bytes = trees.map(size).sum::<usize>().saturating_mul(copies);
        if let Some(checking) = &self.checking
            && bytes > MAX_SCENARIO_BYTES
        {
            checking.spent.fetch_max(bytes, Ordering::Relaxed);
        }
    }

    pub(super) fn is_over_budget(&self) -> bool {
        let checking = self.checking.as_ref();
        checking.is_some_and(|it| it.spent.load(Ordering::Relaxed) > MAX_SCENARIO_BYTES)
    }

    /// Reads a manifest: once for a whole check, but each time in a run, whose steps may write it.
    pub(super) fn read_manifest(&self, path: &Path) -> Documents {
        let read = || Tree::read_all(path).map(Arc::from);
        let Some(checking) = &self.checking else {
            return read();
        };
        let mut manifests = checking.manifests.lock();
        if let Some(known) = manifests.get(path) {
            return known.clone();
        }
        let documents: Documents = read();
        let bytes = documents.iter().flat_map(|all| all.iter()).map(size).sum();
        if checking.kept.fetch_add(bytes, Ordering::Relaxed) < MAX_SCENARIO_BYTES {
            manifests.insert(path.into(), documents.clone());
        }
        documents
    }

    pub fn set(&mut self, name: &str, value: Tree) {
        self.by_name.insert(name.to_owned(), Some(value.into()));
    }

    pub fn set_json(&mut self, name: &str, value: impl Into<Value>) {
        self.set(name, Tree::from(&value.into()));
    }

    pub fn forget(&mut self, name: &str) {
        self.by_name.remove(name);
    }

    /// Allows a name whose value is not known yet.
    pub fn promise(&mut self, name: &str) {
        self.by_name.insert(name.to_owned(), None);
    }

    /// Gives a value to a name that still waits for one.
    pub fn fulfil(&mut self, name: &str, value: impl Into<Value>) {
        if let Some(slot @ None) = self.by_name.get_mut(name) {
            *slot = Some(Tree::from(&value.into()).into());
        }
    }

    /// The names and texts of the values that are scalars.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.by_name
            .iter()
            .filter_map(|(name, value)| match &value.as_ref()?.content {
                Content::Scalar(scalar) => Some((name.as_str(), scalar.text.as_str())),
                _ => None,
            })
    }

    /// Unset for a name that is not known, or has no value yet.
    pub fn get(&self, name: &str) -> Option<&Content> {
        Some(&self.by_name.get(name)?.as_ref()?.content)
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Replaces each `${NAME}` in keys and values. A value that is nothing else takes the type of
    /// what it stands for.
    pub fn fill(&self, tree: &Tree) -> Filled {
        Filler::run(self, tree, true)
    }

    /// The same for a file that was not written for scenarios: a name that is not known stays.
    pub fn fill_known(&self, tree: &Tree) -> Filled {
        Filler::run(self, tree, false)
    }
}

/// A tree after [`Values::fill`].
pub struct Filled {
    pub tree: Tree,
    problems: Vec<Problem>,
    /// Where a name could not be replaced.
    open: Vec<Place>,
}

impl Filled {
    /// Whether every name was replaced.
    pub fn is_complete(&self) -> bool {
        self.open.is_empty()
    }

    /// Decodes the tree, and leaves out the problems of values that are not known yet. Gives
    /// `None` if there were only such.
    pub fn decode<T>(
        mut self,
        decode: impl FnOnce(&Tree) -> Result<T, Problems>,
    ) -> Result<Option<T>, Problems> {
        let is_open = |problem: &Problem| {
            let (line, column) = (problem.line, problem.column);
            self.open.contains(&Place { line, column })
        };
        let value = decode(&self.tree).map_err(|all| {
            self.problems
                .extend(all.list.into_iter().filter(|p| !is_open(p)))
        });
        match self.problems.is_empty() {
            true => Ok(value.ok()),
            false => Err(Problems {
                file: None,
                list: self.problems,
            }),
        }
    }
}

struct Filler<'v> {
    values: &'v Values,
    strict: bool,
    /// How much more may be put in, so that a small file cannot fill the memory.
    room: usize,
    problems: Vec<Problem>,
    open: Vec<Place>,
}

impl<'v> Filler<'v> {
    fn run(values: &'v Values, tree: &Tree, strict: bool) -> Filled {
        let mut filler = Self {
            values,
            strict,
            room: MAX_DOCUMENT_BYTES,
            problems: Vec::new(),
            open: Vec::new(),
        };
        let mut tree = tree.clone();
        filler.tree(&mut tree);
        values.charge(&tree);
        Filled {
            tree,
            problems: filler.problems,
            open: filler.open,
        }
    }

    fn tree(&mut self, tree: &mut Tree) {
        match &mut tree.content {
            Content::Null => {}
            Content::List(items) => items.iter_mut().for_each(|item| self.tree(item)),
            Content::Map(entries) => {
                for entry in entries {
                    entry.key = self.text(&entry.key, entry.place);
                    self.tree(&mut entry.value);
                }
            }
            Content::Scalar(scalar) => match pieces(&scalar.text)[..] {
                [] | [Piece::Text(_)] => {}
                [Piece::Name(name)] => {
                    if let Some(value) = self.value(name, tree.place) {
                        tree.content = value.content.clone();
                        keep_text(tree);
                    }
                }
                _ => {
                    let text = self.text(&scalar.text, tree.place);
                    *scalar = Scalar { text, quoted: true };
                }
            },
        }
    }

    fn text(&mut self, text: &str, place: Place) -> String {
        let mut filled = String::new();
        let mut pieces = pieces(text).into_iter().peekable();
        let values = self.values;
        let closes_known = |next: Option<&Piece>| match next {
            Some(Piece::Text(text)) => text
                .split_once('}')
                .is_some_and(|(name, _)| values.has(name)),
            _ => false,
        };
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Text(text) => filled.push_str(text),
                Piece::Escape if self.strict || closes_known(pieces.peek()) => {
                    filled.push_str("${")
                }
                Piece::Escape => filled.push_str("$${"),
                Piece::Name(name) => match self.value(name, place).map(|value| &value.content) {
                    Some(Content::Scalar(scalar)) => filled.push_str(&scalar.text),
                    Some(_) => self.refuse(
                        place,
                        format!("${{{name}}} is not text, so it must stand alone"),
                    ),
                    None if name.starts_with("${") => filled.push_str(name),
                    None => filled.push_str(&format!("${{{name}}}")),
                },
            }
        }
        filled
    }

    fn value(&mut self, name: &str, place: Place) -> Option<&'v Tree> {
        if self.problems.len() >= MAX_PROBLEMS {
            self.open.push(place);
            return None;
        }
        let values = &self.values.by_name;
        match values.get(name) {
            Some(Some(value)) => match self.room.checked_sub(size(value)) {
                Some(room) => {
                    self.room = room;
                    return Some(value);
                }
                None => self.refuse(
                    place,
                    format!("the values put in here exceed {MAX_DOCUMENT_BYTES} bytes"),
                ),
            },
            Some(None) => self.open.push(place),
            None if !self.strict => {}
            None if name.starts_with("${") => {
                self.refuse(
                    place,
                    "`${` is not closed; write `$${` for a plain `${`".to_owned(),
                );
            }
            None => {
                let known: Vec<_> = values.keys().map(String::as_str).collect();
                let hint = suggestion(name, &known);
                self.refuse(place, format!(
                    "${{{name}}} is not in `vars` or `env`, nor saved by an earlier step (`$${{` is a plain `${{`); {hint}"
                ));
            }
        }
        None
    }

    fn refuse(&mut self, place: Place, message: String) {
        self.problems.push(place.problem(message));
        self.open.push(place);
    }
}

fn size(tree: &Tree) -> usize {
    size_of::<Tree>()
        + match &tree.content {
            Content::Null => 0,
            Content::Scalar(scalar) => scalar.text.len(),
            Content::List(items) => items.iter().map(size).sum(),
            Content::Map(entries) => entries.iter().map(|e| e.key.len() + size(&e.value)).sum(),
        }
}

/// A value that is text stays so in a manifest, where a bare `off` would be a boolean.
fn keep_text(tree: &mut Tree) {
    match &mut tree.content {
        Content::Null => {}
        Content::Scalar(scalar) => scalar.quoted |= scalar.json().is_string(),
        Content::List(items) => items.iter_mut().for_each(keep_text),
        Content::Map(entries) => entries.iter_mut().for_each(|it| keep_text(&mut it.value)),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn values() -> Values {
        let mut values = Values::default();
        values.set_json("n", 3);
        values.set_json("text", "007");
        values.set_json("tricky", "${n}, a: [b]");
        values.set_json("list", json!(["a"]));
        values.promise("later");
        values
    }

    fn fill(yaml: &str) -> Result<Option<Value>, Problems> {
        let filled = values().fill(&Tree::parse(yaml.as_bytes()).unwrap());
        filled.decode(|tree| tree.decode(|field| field.json()))
    }

    #[test]
    fn a_value_keeps_its_type_and_is_not_read_again() {
        let got = fill(
            r#"{a: "${n}", b: "${text}", "c${n}": "x${tricky}", d: "${list}", e: "$${n} $n"}"#,
        );
        let want = json!({"a": 3, "b": "007", "c3": "x${n}, a: [b]", "d": ["a"], "e": "${n} $n"});
        assert_eq!(got, Ok(Some(want)));
    }

    #[test]
    fn a_bad_reference_is_refused_in_its_place() {
        for (yaml, want) in [
            ("a: ${txet}", "did you mean text?"),
            ("a: x${n", "not closed"),
            ("a: x${list}", "stand alone"),
        ] {
            let error = fill(yaml).unwrap_err().to_string();
            assert!(
                error.starts_with("1:4: ") && error.contains(want),
                "{error}"
            );
        }
    }

    #[test]
    fn only_the_problems_of_a_promised_value_are_left_out() {
        let numbers = |yaml: &str| {
            let filled = values().fill(&Tree::parse(yaml.as_bytes()).unwrap());
            filled.decode(|tree| tree.decode(|field| field.decode::<Vec<u32>>()))
        };
        assert_eq!(numbers("['${later}', 1]"), Ok(None));
        assert_eq!(numbers("['${later}', x]").unwrap_err().list.len(), 1);
    }

    #[test]
    fn a_manifest_keeps_what_is_not_ours() {
        let tree = Tree::parse(b"a: ${HOME} $${HOME} $${n} ${n} ${").unwrap();
        let got = values().fill_known(&tree).tree.decode(|field| field.json());
        assert_eq!(got, Ok(json!({"a": "${HOME} $${HOME} ${n} 3 ${"})));
    }
}
