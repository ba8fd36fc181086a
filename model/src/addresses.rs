//! IP addresses that are unique across a fleet.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use fauxlet_formats::Shard;
use ipnet::{IpNet, Ipv4Net};
use parking_lot::Mutex;

/// For the pods of nodes that have no podCIDR, or have used it up: shared address space, RFC 6598.
const SPARE_PODS: IpNet = IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(100, 64, 0, 0), 10));
/// For nodes: the range that RFC 2544 keeps for benchmarks, which nothing routes.
const NODES: IpNet = IpNet::V4(Ipv4Net::new_assert(Ipv4Addr::new(198, 18, 0, 0), 15));
/// The network's own address and its gateway.
const RESERVED: u128 = 2;

/// The addresses in use. It is the only state that nodes share.
#[derive(Default)]
pub struct Addresses {
    /// Shards take turns in the ranges that they all draw on.
    shard: Shard,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    used: BTreeSet<IpAddr>,
    spare_cursor: u128,
    node_cursor: u128,
    has_seen_range: bool,
}

/// An address, which is free again when this is dropped.
pub(crate) struct Address {
    pub ip: IpAddr,
    owner: Arc<Addresses>,
}

impl Drop for Address {
    fn drop(&mut self) {
        self.owner.state.lock().used.remove(&self.ip);
    }
}

impl Addresses {
    /// Addresses that no other shard of the fleet hands out.
    pub fn of(shard: Shard) -> Self {
        Self {
            shard,
            ..Self::default()
        }
    }

    /// Takes note of a Node's podCIDR, which may be empty.
    pub fn note_range(&self, cidr: &str) {
        self.state.lock().has_seen_range |= !cidr.is_empty();
    }

    /// Whether the cluster is known to give Nodes a podCIDR.
    pub(crate) fn are_ranges_given(&self) -> bool {
        self.state.lock().has_seen_range
    }

    /// Keeps an address that the cluster already has in use from being handed out.
    pub fn reserve(&self, ip: IpAddr) {
        self.state.lock().used.insert(ip);
    }

    /// Takes over an address that was this node's before fauxlet started.
    pub(crate) fn claim(self: &Arc<Self>, ip: IpAddr) -> Address {
        self.reserve(ip);
        Address {
            ip,
            owner: self.clone(),
        }
    }

    /// The next free address of `cidr` after the node's `cursor`, as the host-local plugin picks it.
    /// A range that `is_shared` may be another node's too.
    pub(crate) fn for_pod(
        self: &Arc<Self>,
        cidr: &str,
        is_shared: bool,
        cursor: &mut u128,
    ) -> Option<Address> {
        let turns = if is_shared { self.shard } else { Shard::WHOLE };
        let State {
            used, spare_cursor, ..
        } = &mut *self.state.lock();
        let own = cidr.parse().ok();
        let own = own.and_then(|cidr| take(used, cidr, turns, cursor));
        let ip = own.or_else(|| take(used, SPARE_PODS, self.shard, spare_cursor))?;
        Some(Address {
            ip,
            owner: self.clone(),
        })
    }

    pub(crate) fn for_node(self: &Arc<Self>) -> Option<Address> {
        let State {
            used, node_cursor, ..
        } = &mut *self.state.lock();
        let ip = take(used, NODES, self.shard, node_cursor)?;
        Some(Address {
            ip,
            owner: self.clone(),
        })
    }
}

fn take(
    used: &mut BTreeSet<IpAddr>,
    net: IpNet,
    shard: Shard,
    cursor: &mut u128,
) -> Option<IpAddr> {
    let host_bits = (net.max_prefix_len() - net.prefix_len()).min(32);
    let (first, step) = (u128::from(shard.index()), u128::from(shard.count()));
    // The last address is for broadcasts.
    let usable = (1u128 << host_bits).saturating_sub(RESERVED + 1) / step;
    (0..usable).find_map(|_| {
        let offset = RESERVED + first + *cursor % usable * step;
        *cursor += 1;
        let ip = match net.network() {
            IpAddr::V4(base) => IpAddr::V4((base.to_bits() + offset as u32).into()),
            IpAddr::V6(base) => IpAddr::V6((base.to_bits() + offset).into()),
        };
        used.insert(ip).then_some(ip)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_split_a_range_with_no_overlap() {
        let (net, shards): (IpNet, Shard) =
            ("10.0.0.0/28".parse().unwrap(), "0/3".parse().unwrap());
        let mut hosts = Vec::new();
        for shard in shards.all() {
            let (mut used, mut cursor) = (BTreeSet::new(), 0);
            hosts.extend(std::iter::from_fn(|| {
                take(&mut used, net, shard, &mut cursor)
            }));
        }
        hosts.sort();
        assert_eq!(hosts, Vec::from_iter(net.hosts().skip(1).take(12)));
    }
}
