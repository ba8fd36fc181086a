//! A script, as the interpreter walks it.

use std::sync::Arc;

pub use brush_parser::ast::{BinaryPredicate, UnaryPredicate};
use smol_str::SmolStr;

pub type Tree = Arc<Node>;

#[derive(Clone)]
pub struct Script {
    pub tree: Tree,
    /// The paths that it names as files to make.
    pub makes: Arc<[String]>,
}

pub enum Node {
    Command(Command),
    List(Vec<(Link, Tree)>),
    Not(Tree),
    /// Each condition with its branch. An `else` has none.
    If(Vec<(Option<Tree>, Tree)>),
    Loop(Loop),
    For(SmolStr, Vec<Word>, Tree),
    Case(Word, Vec<(Vec<Word>, Tree)>),
    Pipeline(Vec<Tree>),
    Subshell(Tree),
    Background(Tree),
    Redirected(Vec<Redirect>, Tree),
    Function(SmolStr, Tree),
    /// `[[ ]]`, whose failure counts only as a whole.
    Condition(Tree),
    Unary(UnaryPredicate, Word),
    Binary(BinaryPredicate, Word, Word),
    Arithmetic(Word),
    /// Valid syntax that this shell does not have.
    Unsupported(&'static str),
}

/// When an item of a list runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    Always,
    AfterSuccess,
    AfterFailure,
}

pub struct Loop {
    pub condition: Tree,
    pub is_until: bool,
    pub body: Tree,
    /// The third part of `for ((;;))`.
    pub update: Option<Tree>,
    /// Only `break` or the like can end it.
    pub is_endless: bool,
    /// It never ends, and changes nothing outside its process but for its output.
    pub is_quiet: bool,
}

#[derive(Default)]
pub struct Command {
    pub assignments: Vec<(SmolStr, Word)>,
    pub words: Vec<Word>,
    pub redirects: Vec<Redirect>,
}

pub struct Redirect {
    pub descriptor: u8,
    pub kind: RedirectKind,
    pub word: Word,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RedirectKind {
    Read,
    Write,
    Append,
    Duplicate,
    /// The word is the input.
    Text,
    /// `< <(...)` or `> >(...)`. The word is that command.
    Process {
        is_input: bool,
    },
}

#[derive(Clone, Default)]
pub struct Word {
    pub pieces: Vec<Piece>,
    /// As after `export`: it stays one field.
    pub is_assignment: bool,
}

#[derive(Clone)]
pub struct Piece {
    pub source: Source,
    pub is_quoted: bool,
}

#[derive(Clone)]
pub enum Source {
    Text(String),
    Parameter(SmolStr, Operation),
    Command(Tree),
    Arithmetic(Word),
    /// The value of the array `a`, which is the variable `a[]` with a zero byte after each item.
    Array(Vec<Word>),
}

#[derive(Clone)]
pub enum Operation {
    /// Of an array.
    Item(Word),
    Value,
    Length,
    /// One of `-`, `=`, `?` and `+`.
    Fallback {
        sign: char,
        has_colon: bool,
        word: Word,
    },
    Trim {
        is_prefix: bool,
        is_longest: bool,
        pattern: Word,
    },
    Substring(Word, Option<Word>),
    Replace {
        is_global: bool,
        pattern: Word,
        with: Word,
    },
    Uppercase,
    Lowercase,
}

impl Word {
    pub fn of(source: Source) -> Self {
        let is_quoted = true;
        Self {
            pieces: vec![Piece { source, is_quoted }],
            is_assignment: false,
        }
    }

    /// Its text, if nothing in it is expanded.
    pub fn literal(&self) -> Option<String> {
        let texts = self.pieces.iter().map(|piece| match &piece.source {
            Source::Text(text) => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}

/// Whether a command of this name can neither end its shell nor change a file.
pub fn is_harmless(name: &str) -> bool {
    const NAMES: &str =
        "echo printf date sleep usleep true false : test [ hostname cat ls seq nvidia-smi";
    NAMES.split(' ').any(|one| one == name)
}
