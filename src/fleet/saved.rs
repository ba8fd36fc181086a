//! What a fleet keeps in its folder, and how a second start merges that with the fleet file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fauxlet_formats::{Fleet, Pool, Problems, Tree};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::nodes::node_name;

/// Raised with every change that an older fauxlet would misread.
pub const FORMAT: u64 = 1;

/// The state file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Saved {
    format: u64,
    /// The fleet's name.
    pub fleet: String,
    /// `up` or `run`.
    pub command: String,
    /// The fleet file of the last start.
    file: Value,
    /// The pools as they are.
    pools: BTreeMap<String, SavedPool>,
    /// Nodes that have left the fleet, and may still be in the cluster or have a folder.
    pub leaving: BTreeSet<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedPool {
    count: u32,
    /// The definition of a pool that was added while running. The others have theirs in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    added: Option<Value>,
}

impl Saved {
    /// The state of a fleet that has never run.
    pub fn new(fleet: &str, command: &str) -> Self {
        Self {
            format: FORMAT,
            fleet: fleet.to_owned(),
            command: command.to_owned(),
            file: Value::Null,
            pools: BTreeMap::new(),
            leaving: BTreeSet::new(),
        }
    }

    /// The fleet that the last start was given, if one got as far as its nodes.
    pub fn last_fleet(&self) -> Result<Option<Fleet>, Problems> {
        (!self.file.is_null()).then(|| read(&self.file)).transpose()
    }

    /// The pools as the last start left them.
    pub fn last_pools(&self) -> Result<Vec<Pool>, Problems> {
        self.pools_with(&self.last_fleet()?.unwrap_or_default())
    }

    /// The pools to start. What was changed while running holds, unless an edit of the file has since
    /// changed the same thing: the later wish wins.
    pub fn resume(&mut self, file: &Fleet) -> Result<Vec<Pool>, Problems> {
        let last = self.last_fleet()?.unwrap_or_default();
        let [before, now] = [&last, file]
            .map(|fleet| BTreeMap::from_iter(fleet.pools.iter().map(|pool| (&*pool.name, pool))));
        self.file = json!(file);
        for name in before.keys() {
            if !now.contains_key(name)
                && self
                    .pools
                    .get(*name)
                    .is_some_and(|pool| pool.added.is_none())
            {
                self.resize(name, None);
            }
        }
        for pool in &file.pools {
            let old = before.get(&*pool.name);
            if old.is_some_and(|old| json!(old) == json!(pool)) {
                continue;
            }
            if old.is_none_or(|old| old.count != pool.count) || !self.pools.contains_key(&pool.name)
            {
                self.resize(&pool.name, Some(pool.count));
            }
            self.define(&pool.name, None);
        }
        self.pools_with(file)
    }

    fn pools_with(&self, file: &Fleet) -> Result<Vec<Pool>, Problems> {
        let mut pools = Vec::new();
        for (name, saved) in &self.pools {
            let pool = match &saved.added {
                Some(added) => read(&json!({"pools": [added]}))?.pools.pop(),
                None => file.pools.iter().find(|pool| pool.name == *name).cloned(),
            };
            pools.extend(pool.map(|pool| Pool {
                count: saved.count,
                ..pool
            }));
        }
        Ok(pools)
    }

    /// Notes a pool's new size, or with `None` its removal.
    pub fn resize(&mut self, name: &str, count: Option<u32>) {
        let (old, new) = (
            self.pools.get(name).map_or(0, |pool| pool.count),
            count.unwrap_or(0),
        );
        self.leaving
            .extend((new..old).map(|index| node_name(name, index)));
        for index in old..new {
            self.leaving.remove(&node_name(name, index));
        }
        let added = self.pools.remove(name).and_then(|pool| pool.added);
        self.pools
            .extend(count.map(|count| (name.to_owned(), SavedPool { count, added })));
    }

    /// Notes the definition of a pool, or with `None` that the file has it.
    pub fn define(&mut self, name: &str, added: Option<Value>) {
        if let Some(pool) = self.pools.get_mut(name) {
            pool.added = added;
        }
    }
}

/// Paths were made absolute before they were saved, so the folder does not matter.
fn read(fleet: &Value) -> Result<Fleet, Problems> {
    Tree::from(fleet).decode(|field| Fleet::decode(field, Path::new("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn start(saved: &mut Saved, sizes: &[(&str, u32)]) -> Vec<String> {
        let pool = |&(name, count): &(&str, u32)| Pool {
            count,
            ..Pool::named(name)
        };
        let file = Fleet {
            pools: sizes.iter().map(pool).collect(),
            ..Fleet::default()
        };
        let pools = saved.resume(&file).unwrap();
        pools
            .iter()
            .map(|pool| format!("{}={}", pool.name, pool.count))
            .collect()
    }

    fn changed_while_running() -> Saved {
        let mut saved = Saved::new("default", "up");
        assert_eq!(start(&mut saved, &[("a", 1), ("b", 1)]), ["a=1", "b=1"]);
        saved.resize("a", Some(3));
        saved.resize("b", None);
        saved.resize("c", Some(2));
        saved.define("c", serde_json::to_value(Pool::named("c")).ok());
        saved
    }

    #[test]
    fn changes_outlive_any_number_of_starts() {
        let mut saved = changed_while_running();
        for _ in 0..2 {
            assert_eq!(start(&mut saved, &[("a", 1), ("b", 1)]), ["a=3", "c=2"]);
            assert!(saved.leaving.iter().eq(["b-0"]));
        }
    }

    #[test]
    fn a_later_edit_of_the_file_wins() {
        let mut saved = changed_while_running();
        assert_eq!(
            start(&mut saved, &[("a", 2), ("b", 2), ("c", 1)]),
            ["a=2", "b=2", "c=1"]
        );
        assert!(saved.leaving.iter().eq(["a-2", "c-1"]));
        assert_eq!(start(&mut saved, &[("a", 2)]), ["a=2"]);
        assert!(saved.leaving.iter().eq(["a-2", "b-0", "b-1", "c-0", "c-1"]));
    }

    #[test]
    fn an_edit_of_a_pool_s_settings_applies_and_leaves_its_size() {
        let mut saved = changed_while_running();
        saved.define("a", serde_json::to_value(Pool::named("a")).ok());
        let labelled = |name| Pool {
            labels: [("zone".to_owned(), vec!["x".to_owned()])].into(),
            ..Pool::named(name)
        };
        let file = Fleet {
            pools: vec![labelled("a"), labelled("b")],
            ..Fleet::default()
        };
        let pools = saved.resume(&file).unwrap();
        let seen = pools
            .iter()
            .map(|pool| (&*pool.name, pool.count, pool.labels.len()));
        assert_eq!(
            Vec::from_iter(seen),
            [("a", 3, 1), ("b", 1, 1), ("c", 2, 0)]
        );
    }
}
