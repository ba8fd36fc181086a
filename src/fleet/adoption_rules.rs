//! Which pool's settings a Node of others' making gets.

use std::sync::Arc;

use fauxlet_formats::{AdoptSelector, Fleet, Pool};
use fauxlet_model::api::Node;

/// The fleet's `adopt`, each rule with its pool.
pub struct Rules(Vec<(AdoptSelector, Arc<Pool>)>);

impl Rules {
    pub fn of(fleet: &Fleet) -> Self {
        let rules = fleet.adopt.iter().filter_map(|rule| {
            let pool = fleet.pools.iter().find(|pool| pool.name == rule.pool)?;
            Some((rule.selector.clone(), Arc::new(pool.clone())))
        });
        Self(rules.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn borrow_from(&self, pool: &str) -> bool {
        self.0.iter().any(|(_, lender)| lender.name == pool)
    }

    pub fn pool_for(&self, node: &Node) -> Option<&Arc<Pool>> {
        let (labels, annotations) = (&node.metadata.labels, &node.metadata.annotations);
        let mut rules = self.0.iter();
        let rule = rules.find(|(selector, _)| selector.matches(labels, annotations));
        rule.map(|(_, pool)| pool)
    }
}
