//! Narrows a fault's nodes by `count` or `percent`, one by one or `by` a label.

use std::collections::BTreeSet;
use std::sync::Arc;

use fauxlet_formats::Fault;
use ring::digest::{Context, SHA256};

use super::RefusalKind::Unfit;
use super::running::Core;
use super::{Refusal, Running};

impl Core {
    /// Without the prefix that is drawn for each run, which has no part in any choice.
    pub fn bare_name<'n>(&self, node: &'n str) -> &'n str {
        let prefix = &*self.host.settings.name_prefix;
        node.strip_prefix(prefix).unwrap_or(node)
    }

    /// What a node is chosen as: its value of the label `by`, or else itself.
    pub fn group_of(&self, fault: &Fault, node: &str) -> Option<String> {
        Some(match &fault.by {
            Some(label) => self.cluster.node(node)?.metadata.labels.get(label)?.clone(),
            None => self.bare_name(node).to_owned(),
        })
    }
}

impl Running {
    /// The nodes that a fault takes from those that meet its conditions. There is at least one.
    /// One with `every` keeps them all, and chooses in each round.
    pub fn choose_nodes(
        &self,
        fault: &Fault,
        candidates: Vec<Arc<str>>,
        seed: u64,
    ) -> Result<Vec<Arc<str>>, Refusal> {
        let group = |name: Arc<str>| Some((self.core.group_of(fault, &name)?, name));
        let mut chosen = Vec::from_iter(candidates.into_iter().filter_map(group));
        let total = groups(&chosen).len();
        let sort = match &fault.by {
            _ if needs_victims(fault) => " with a running container that matches".to_owned(),
            Some(label) => format!(" with the label {label}"),
            None => String::new(),
        };
        if total == 0 {
            let field = match (&fault.by, &fault.selector, &fault.pool) {
                (Some(_), ..) => "by",
                (_, Some(_), _) => "selector",
                (_, _, Some(_)) => "pool",
                _ => "nodes",
            };
            return Err(Refusal::new(Unfit, field, format!("chooses no node{sort}")));
        }
        if let Some(count) = fault.count.filter(|it| *it as usize > total) {
            let unit = fault.by.as_ref().map_or("", |_| "groups of ");
            let message = format!("cannot choose {count} of {total} {unit}nodes{sort}");
            return Err(Refusal::new(Unfit, "count", message));
        }
        if fault.every.is_none() {
            narrow(fault, &mut chosen, seed);
        }
        Ok(chosen.into_iter().map(|it| it.1).collect())
    }
}

/// Whether it chooses only among nodes where it would end a container.
pub fn needs_victims(fault: &Fault) -> bool {
    let is_one_choice = fault.by.is_none() && fault.every.is_none();
    fault.is_narrowed() && is_one_choice && fault.action.needs_containers()
}

fn groups<T>(items: &[(String, T)]) -> BTreeSet<&str> {
    items.iter().map(|it| &*it.0).collect()
}

/// Mixes a seed with a name, in a way that is the same on every machine and in every release.
pub fn mix(seed: u64, name: &[u8]) -> u64 {
    let mut hash = Context::new(&SHA256);
    hash.update(&seed.to_be_bytes());
    hash.update(name);
    let digest = hash.finish();
    let bytes = digest.as_ref().iter().take(8);
    bytes.fold(0, |sum, byte| sum << 8 | u64::from(*byte))
}

/// How many of `total` nodes a percentage is. It rounds up, so that a fault always has a node.
fn share(total: usize, percent: f64) -> usize {
    // Without the allowance, the error of a binary fraction would round a whole number up.
    let exact = total as f64 * percent / 100.0 - 1e-9;
    (exact.ceil() as usize).max(1).min(total)
}

/// Keeps the items of as many groups as the fault asks for, in their order. Which ones depends only on
/// the seed and on the set of groups, and a larger count keeps all that a smaller one does.
pub fn narrow<T>(fault: &Fault, items: &mut Vec<(String, T)>, seed: u64) {
    let rank = |group: &str| mix(seed, group.as_bytes());
    let mut ranks = Vec::from_iter(groups(items).into_iter().map(rank));
    let count = match (fault.count, fault.percent) {
        (Some(count), _) => count as usize,
        (None, Some(percent)) => share(ranks.len(), percent),
        (None, None) if fault.is_narrowed() => 1,
        (None, None) => return,
    };
    ranks.sort_unstable();
    if let Some(first_left_out) = ranks.get(count) {
        items.retain(|item| rank(&item.0) < *first_left_out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(indexes: impl Iterator<Item = u32>, count: usize, seed: u64) -> Vec<String> {
        let fault = Fault::parse(format!("{{kind: reboot, count: {count}}}").as_bytes());
        let mut names = indexes.map(|index| (format!("gpu-{index}"), ())).collect();
        narrow(&fault.unwrap(), &mut names, seed);
        names.sort();
        names.into_iter().map(|it| it.0).collect()
    }

    #[test]
    fn the_choice_depends_on_the_seed_and_not_on_the_order() {
        let five = chosen(0..100, 5, 7);
        assert_eq!(five.len(), 5);
        assert_eq!(five, chosen((0..100).rev(), 5, 7));
        assert_ne!(five, chosen(0..100, 5, 8));
        assert!(five.iter().all(|name| chosen(0..100, 6, 7).contains(name)));
        assert_eq!(chosen(0..3, 3, 7).len(), 3);
    }

    #[test]
    fn mixing_is_the_start_of_a_sha256() {
        // printf '\0\0\0\0\0\0\0\7gpu-0' | sha256sum
        assert_eq!(mix(7, b"gpu-0"), 0x52006468c1960f1b);
    }

    #[test]
    fn a_share_rounds_up() {
        let cases = [
            (30, 10.0, 3),
            (3, 10.0, 1),
            (3, 50.0, 2),
            (3, 100.0, 3),
            (3000, 1.1, 33),
            (5, 1e-12, 1),
        ];
        for (total, percent, expected) in cases {
            assert_eq!(share(total, percent), expected, "{percent}% of {total}");
        }
    }
}
