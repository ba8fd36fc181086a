//! A document's values with their places.

use crate::Place;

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
    /// Text, with no place.
    pub fn text(text: &str) -> Self {
        Self::unplaced(Content::Scalar(Scalar {
            text: text.to_owned(),
            quoted: true,
        }))
    }

    pub(super) fn unplaced(content: Content) -> Self {
        Self {
            place: Place::default(),
            content,
        }
    }

    /// How many lists and maps are inside one another.
    pub fn depth(&self) -> usize {
        let deepest = match &self.content {
            Content::List(items) => items.iter().map(Self::depth).max(),
            Content::Map(entries) => entries.iter().map(|entry| entry.value.depth()).max(),
            _ => return 0,
        };
        1 + deepest.unwrap_or(0)
    }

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

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Content::Map(entries) = &mut self.content else {
            return None;
        };
        let entry = entries.iter_mut().find(|entry| entry.key == key)?;
        Some(&mut entry.value)
    }

    /// Removes a map's key.
    pub fn take(&mut self, key: &str) -> Option<Entry> {
        let Content::Map(entries) = &mut self.content else {
            return None;
        };
        entries.extract_if(.., |entry| entry.key == key).next()
    }
}
