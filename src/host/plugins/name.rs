//! What a plugin registers as.

use std::fmt;
use std::sync::Arc;

use fauxlet_formats::{PluginKind, PluginMatch};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    /// Unset for a type of plugin that a kubelet has no handler for.
    pub kind: Option<PluginKind>,
    text: Arc<str>,
}

impl Name {
    pub fn new(kind: impl Into<Option<PluginKind>>, text: impl Into<Arc<str>>) -> Self {
        Self {
            kind: kind.into(),
            text: text.into(),
        }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    pub fn is_chosen_by(&self, choice: &PluginMatch) -> bool {
        choice.only().is_none_or(|(field, text)| {
            self.kind.map(PluginKind::field) == Some(field) && *self.text == *text
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Some(kind) => write!(f, "{kind} {}", self.text),
            None => write!(f, "plugin {}", self.text),
        }
    }
}
