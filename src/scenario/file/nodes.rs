//! Which nodes a case can have by each of its steps.

use std::collections::BTreeMap;

use fauxlet_formats::{Field, Fleet, quoted};

use crate::fleet::split_node_name;

pub struct Nodes {
    /// The most nodes that each pool has had.
    counts: BTreeMap<String, u32>,
    adopts: bool,
}

impl Nodes {
    pub fn of(fleet: &Fleet) -> Self {
        let pools = fleet.pools.iter();
        Self {
            counts: pools.map(|pool| (pool.name.clone(), pool.count)).collect(),
            adopts: !fleet.adopt.is_empty(),
        }
    }

    pub fn scale(&mut self, pool: &str, count: u32) {
        if let Some(most) = self.counts.get_mut(pool) {
            *most = count.max(*most);
        }
    }

    /// From here on, any pool may have any size.
    pub fn lose_count(&mut self) {
        self.counts.values_mut().for_each(|most| *most = u32::MAX);
    }

    /// Reports a pool that the fleet lacks, or that `needs_nodes` and cannot have any.
    pub fn check_pool(&self, field: &Field, needs_nodes: bool) {
        if let Some(pool) = field.keyword(&self.pools())
            && needs_nodes
            && !self.adopts
            && self.counts.get(pool) == Some(&0)
        {
            field.report(format!(
                "the pool {pool} has no nodes, and no earlier `scale` adds any"
            ));
        }
    }

    /// The rule for the name of a node.
    pub fn check_name(&self, name: &str) -> Result<(), String> {
        let place = split_node_name(name)
            .and_then(|(pool, index)| Some((pool, index, *self.counts.get(pool)?)));
        match place {
            _ if self.adopts => Ok(()),
            Some((_, index, count)) if index < count => Ok(()),
            Some((pool, _, count)) => Err(format!(
                "there is no node {name}: the pool {pool} has {count}, numbered from 0, and no earlier `scale` adds more"
            )),
            None => Err(format!(
                "{} is not a node's name, which is POOL-INDEX; the pools are {}",
                quoted(name),
                self.pools().join(", ")
            )),
        }
    }

    fn pools(&self) -> Vec<&str> {
        self.counts.keys().map(String::as_str).collect()
    }
}
