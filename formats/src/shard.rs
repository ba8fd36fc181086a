//! The part of a fleet that one process plays.

use std::fmt;
use std::str::FromStr;

use ring::digest::{SHA256, digest};

use super::limits::MAX_SHARDS;
use super::quoted;

/// One of `count` processes that share a fleet, written as `0/3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The only process of a fleet that is not split.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn index(self) -> u32 {
        self.index
    }

    pub fn count(self) -> u32 {
        self.count
    }

    /// Every shard of the same fleet.
    pub fn all(self) -> impl Iterator<Item = Self> {
        (0..self.count).map(move |index| Self { index, ..self })
    }

    /// Whether this shard plays the node of this name.
    pub fn owns(self, node: &str) -> bool {
        self.count == 1 || self.owner(node) == self
    }

    /// The shard that plays a node. It is the same on every machine and in every release.
    pub fn owner(self, node: &str) -> Self {
        let hash = digest(&SHA256, node.as_bytes());
        let start = hash.as_ref().iter().take(4);
        let number = start.fold(0, |sum, byte| sum << 8 | u32::from(*byte));
        Self {
            index: number % self.count,
            ..self
        }
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self::WHOLE
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text.split_once('/');
        match numbers.map(|(index, count)| (index.parse(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..=MAX_SHARDS))) if index < count => {
                Ok(Self { index, count })
            }
            _ => Err(format!(
                "{} is not a shard; write I/N, with N from 1 to {MAX_SHARDS} and I from 0 to N-1",
                quoted(text)
            )),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_belongs_to_the_start_of_its_sha256() {
        // printf gpu-0 | sha256sum
        let shard: Shard = "0/100".parse().unwrap();
        assert_eq!(shard.owner("gpu-0").index(), 0xc0d63064 % 100);
    }

    #[test]
    fn shards_get_about_as_many_nodes_each() {
        for text in ["0/3", "1/3", "2/3"] {
            let shard: Shard = text.parse().unwrap();
            let owned = (0..3000).filter(|index| shard.owns(&format!("node-{index}")));
            assert!((900..1100).contains(&owned.count()), "{shard}");
        }
    }

    #[test]
    fn an_index_counts_from_zero() {
        for text in ["3/3", "0/0", "1", "-1/3", "a/b", "0/101", "0/3/3", ""] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
