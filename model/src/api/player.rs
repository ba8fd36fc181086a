//! Which fauxlet a Node belongs to.

use std::fmt;

use fauxlet_formats::Shard;

use super::Meta;

/// Holds a [`Player`]: on a Node that fauxlet made, and on the Lease of one that it adopted.
pub const OWNER_ANNOTATION: &str = "fauxlet.dev/owner";

/// A fauxlet that plays nodes, written as `ID`, `ID,dir` or `ID,dir,0/3`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Player {
    /// Drawn when its folder is made.
    pub id: String,
    /// Whether that folder outlasts the process, so that it may come back.
    pub can_resume: bool,
    pub shard: Option<Shard>,
}

impl Player {
    /// The one that has marked this object as its own.
    pub fn of(object: &Meta) -> Option<Self> {
        object
            .annotations
            .get(OWNER_ANNOTATION)
            .map(|text| Self::read(text))
    }

    pub fn read(text: &str) -> Self {
        let mut words = text.split(',');
        Self {
            id: words.next().unwrap_or_default().to_owned(),
            can_resume: words.clone().any(|word| word == "dir"),
            shard: words.find_map(|word| word.parse().ok()),
        }
    }

    /// Whether the nodes of `earlier`, of the same fleet, are this one's once that has stopped. Shards
    /// with folders hand nodes on when their number changes, and one without to its successor.
    pub fn succeeds(&self, earlier: &Self) -> bool {
        let shards = self.shard.zip(earlier.shard);
        self.id == earlier.id
            || shards.is_some_and(|(own, its)| !earlier.can_resume || own != its && self.can_resume)
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.id,
            if self.can_resume { ",dir" } else { "" }
        )?;
        self.shard.map_or(Ok(()), |shard| write!(f, ",{shard}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_pass_only_to_the_same_folder_or_between_shards() {
        for (own, earlier, succeeds) in [
            ("a,dir", "a", true),
            ("a,dir,0/2", "a,dir", true),
            ("b", "a", false),
            ("b,dir", "a,dir,0/2", false),
            ("b,0/2", "a", false),
            ("b,0/2", "a,0/2", true),
            ("b,dir,0/2", "a,dir,0/2", false),
            ("b,0/1", "a,dir,0/2", false),
            ("b,dir,2/3", "a,dir,0/2", true),
        ] {
            let [player, other] = [own, earlier].map(Player::read);
            assert_eq!(player.to_string(), own);
            assert_eq!(player.succeeds(&other), succeeds, "{own} after {earlier}");
        }
    }
}
