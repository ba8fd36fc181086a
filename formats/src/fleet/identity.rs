//! What tells one machine of a pool from another.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use ring::digest::{SHA256, digest};

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{uuid(:[^{}]*)?\}").expect("a pattern"));

/// One machine.
#[derive(Clone, Copy, Debug)]
pub struct Identity<'a> {
    pub node: &'a str,
    /// The node's place in its pool.
    pub index: u32,
    /// How many machines have had the node's name before.
    pub generation: u32,
}

impl Identity<'_> {
    /// This machine's, of texts that are dealt out to a pool's nodes.
    pub fn own(&self, texts: &[String]) -> Option<String> {
        super::dealt::turn(texts, self.index).map(|it| self.fill(it).into_owned())
    }

    /// Puts this machine's UUID for each `{uuid:NAME}`.
    pub fn fill<'t>(&self, text: &'t str) -> Cow<'t, str> {
        PLACEHOLDER.replace_all(text, |found: &Captures| {
            let key = format!("{}/{}/{}", self.node, self.generation, &found[0]);
            let bits = digest(&SHA256, key.as_bytes());
            let digits = bits.as_ref().iter().take(16);
            let mut uuid: String = digits.map(|byte| format!("{byte:02x}")).collect();
            [20, 16, 12, 8].iter().for_each(|at| uuid.insert(*at, '-'));
            uuid
        })
    }
}

pub(super) fn filled_length(text: &str) -> usize {
    PLACEHOLDER.replace_all(text, "0".repeat(36)).len()
}
