//! Narrows a fault's nodes by `count` or `percent`.

use std::sync::Arc;

use fauxlet_formats::Fault;
use ring::digest::{Context, SHA256};

use super::Refusal;
use super::RefusalKind::Unfit;

/// The nodes that a fault takes from those that meet its conditions. There is at least one.
/// A `prefix` of their names has no part in the choice.
pub fn choose_nodes(
    fault: &Fault,
    mut candidates: Vec<Arc<str>>,
    seed: u64,
    prefix: &str,
) -> Result<Vec<Arc<str>>, Refusal> {
    let total = candidates.len();
    let is_narrowed = fault.count.is_some() || fault.percent.is_some();
    let sort = match fault.action {
        ref action if is_narrowed && action.needs_containers() => {
            " with a running container that matches"
        }
        _ => "",
    };
    if total == 0 {
        let field = match (&fault.selector, &fault.pool) {
            (Some(_), _) => "selector",
            (None, Some(_)) => "pool",
            (None, None) => "nodes",
        };
        return Err(Refusal::new(Unfit, field, format!("chooses no node{sort}")));
    }
    let count = match (fault.count, fault.percent) {
        (Some(count), _) => count as usize,
        (None, Some(percent)) => share(total, percent),
        (None, None) => total,
    };
    if count > total {
        let message = format!("cannot choose {count} of {total} nodes{sort}");
        return Err(Refusal::new(Unfit, "count", message));
    }
    narrow(
        &mut candidates,
        |name| name.strip_prefix(prefix).unwrap_or(name),
        count,
        seed,
    );
    Ok(candidates)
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

/// Keeps `count` of the items, in their order. Which ones depends only on the seed and on the
/// set of names, and a larger count keeps all that a smaller one does.
fn narrow<T>(items: &mut Vec<T>, name: impl Fn(&T) -> &str, count: usize, seed: u64) {
    let rank = |item: &T| mix(seed, name(item).as_bytes());
    let mut ranks: Vec<_> = items.iter().map(rank).collect();
    ranks.sort_unstable();
    if let Some(first_left_out) = ranks.get(count) {
        items.retain(|item| rank(item) < *first_left_out);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(indexes: impl Iterator<Item = u32>, count: usize, seed: u64) -> Vec<String> {
        let mut names = indexes.map(|index| format!("gpu-{index}")).collect();
        narrow(&mut names, String::as_str, count, seed);
        names.sort();
        names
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
