//! A document's values with their places.

use crate::Problem;

/// A place in a text. Both count from 1; the default stands for no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub line: u32,
    pub column: u32,
}

impl Place {
    /// The place just after `text`.
    pub(super) fn after(text: &str) -> Self {
        let line = text.rsplit('\n').next().unwrap_or_default();
        Self {
            line: text.matches('\n').count() as u32 + 1,
            column: line.chars().count() as u32 + 1,
        }
    }

    /// A problem here that belongs to no field.
    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem {
            line: self.line,
            column: self.column,
            field: String::new(),
            message: message.into(),
        }
    }
}

/// A value of a document, with aliases and merge keys expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree {
    pub place: Place,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    Null,
    Scalar(Scalar),
    List(Vec<Tree>),
    /// In the document's order. A key may repeat; decoding reports that.
    Map(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub text: String,
    /// Marked as a string, by quotes or otherwise. That matters only where several types are allowed.
    pub quoted: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub key: String,
    /// The place of the key.
    pub place: Place,
    pub value: Tree,
}

impl Tree {
    /// The value of a map's key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Content::Map(entries) = &self.content else {
            return None;
        };
        entries
            .iter()
            .find(|entry| entry.key == key)
            .map(|entry| &entry.value)
    }
}
