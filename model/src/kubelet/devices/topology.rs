//! Chooses NUMA nodes under a topology policy. See `topology_hints.go` and `topologymanager/policy.go`.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use fauxlet_formats::TopologyPolicy;

use crate::ListedDevice;

/// The topology manager refuses machines with more; here the further ones are left out.
const MAX_NUMA_NODES: usize = 8;

/// What is wanted of one resource.
pub struct Demand<'a> {
    pub count: usize,
    pub all: &'a [ListedDevice],
    pub free: Vec<&'a ListedDevice>,
    /// Devices that will be used in any case.
    pub required: Vec<&'a ListedDevice>,
}

/// The policy does not allow the best that there is.
pub struct Unaligned;

/// A set of NUMA nodes, as bits, that could serve.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Hint {
    mask: u32,
    is_preferred: bool,
}

/// The NUMA nodes to take devices from first, if there is a preference.
pub fn align<'a>(
    policy: TopologyPolicy,
    machine: &BTreeSet<i64>,
    demands: impl Iterator<Item = &'a Demand<'a>>,
) -> Result<Option<BTreeSet<i64>>, Unaligned> {
    if policy == TopologyPolicy::None {
        return Ok(None);
    }
    let nodes: Vec<i64> = machine.iter().copied().take(MAX_NUMA_NODES).collect();
    let mut lists: Vec<Vec<Hint>> = demands.filter_map(|demand| hints(demand, &nodes)).collect();
    if policy == TopologyPolicy::SingleNumaNode {
        lists
            .iter_mut()
            .for_each(|list| list.retain(|hint| hint.is_preferred && hint.mask.count_ones() == 1));
    }
    if lists.is_empty() {
        return Ok(None);
    }
    match merge(&lists, (1 << nodes.len()) - 1) {
        Hint {
            is_preferred: false,
            ..
        } if policy != TopologyPolicy::BestEffort => Err(Unaligned),
        Hint { mask, .. } => Ok(Some(members(mask, &nodes).collect())),
    }
}

fn members(mask: u32, nodes: &[i64]) -> impl Iterator<Item = i64> {
    nodes
        .iter()
        .enumerate()
        .filter(move |(bit, _)| mask >> bit & 1 == 1)
        .map(|(_, &node)| node)
}

/// Unset if the resource has no topology.
fn hints(demand: &Demand, nodes: &[i64]) -> Option<Vec<Hint>> {
    demand
        .all
        .iter()
        .find(|device| !device.numa_nodes.is_empty())?;
    let is_in = |mask, device: &ListedDevice| {
        members(mask, nodes).any(|node| device.numa_nodes.contains(&node))
    };
    let masks = 1..1u32 << nodes.len();
    let could_serve = |&mask: &u32| {
        demand
            .all
            .iter()
            .filter(|device| is_in(mask, device))
            .count()
            >= demand.count
    };
    let narrowest = masks
        .clone()
        .filter(could_serve)
        .map(u32::count_ones)
        .min()
        .unwrap_or(nodes.len() as u32);
    let serves = |&mask: &u32| {
        let placed = || {
            demand
                .required
                .iter()
                .filter(|device| !device.numa_nodes.is_empty())
        };
        placed().all(|device| is_in(mask, device))
            && placed().count()
                + demand
                    .free
                    .iter()
                    .filter(|device| is_in(mask, device))
                    .count()
                >= demand.count
    };
    Some(
        masks
            .filter(serves)
            .map(|mask| Hint {
                mask,
                is_preferred: mask.count_ones() == narrowest,
            })
            .collect(),
    )
}

/// The best of all ways to take one hint from each list.
fn merge(lists: &[Vec<Hint>], everywhere: u32) -> Hint {
    let nowhere = [Hint {
        mask: everywhere,
        is_preferred: false,
    }];
    let mut lists_or_any = lists
        .iter()
        .map(|list| if list.is_empty() { &nowhere[..] } else { list });
    let first: BTreeSet<Hint> = lists_or_any
        .next()
        .unwrap_or(&nowhere)
        .iter()
        .copied()
        .collect();
    let merged = lists_or_any.fold(first, |so_far, list| {
        let pairs = so_far.iter().flat_map(|a| list.iter().map(move |b| (a, b)));
        pairs
            .map(|(a, b)| Hint {
                mask: a.mask & b.mask,
                is_preferred: a.is_preferred && b.is_preferred && a.mask == b.mask,
            })
            .collect()
    });
    // Short of a preferred one, the best is as wide as the most demanding resource needs.
    let needed = lists
        .iter()
        .filter_map(|list| list.iter().map(|hint| hint.mask.count_ones()).min())
        .max()
        .unwrap_or(0);
    let rank = |hint: &Hint| {
        let width = hint.mask.count_ones();
        let goal = if hint.is_preferred { 0 } else { needed };
        (
            Reverse(hint.is_preferred),
            width > goal,
            width.abs_diff(goal),
            hint.mask,
        )
    };
    merged
        .into_iter()
        .filter(|hint| hint.mask != 0)
        .min_by_key(rank)
        .unwrap_or(nowhere[0])
}
