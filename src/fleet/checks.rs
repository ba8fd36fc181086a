//! Whether this cluster and this machine can carry more nodes, and over which transport.

use fauxlet_formats::{Fleet, Pool, Transport, format_duration};

use super::RefusalKind::{Conflict, Unfit};
use super::running::Core;
use super::{Refusal, open_files};
use crate::host::plugins::{check_mount_namespace, sample_slices};

/// Nodes that are about to join a pool.
pub struct Growth<'a> {
    pub pool: &'a Pool,
    pub indexes: Vec<u32>,
}

impl Growth<'_> {
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.indexes.iter().map(|index| self.pool.node_name(*index))
    }

    fn open_files(&self, in_memory: bool, has_default_class: bool) -> u64 {
        self.indexes.len() as u64 * open_files::of_node(self.pool, in_memory, has_default_class)
    }

    /// Whether its nodes are in memory, unless fauxlet may choose.
    fn fixed_transport(&self) -> Option<bool> {
        let pool = self.pool;
        let outside = pool.commands().next().is_some();
        match pool.transport {
            Transport::Memory => Some(true),
            Transport::Auto if !outside => None,
            Transport::Auto | Transport::Unix => Some(false),
        }
    }
}

impl Core {
    /// Holds the fleet, with `pool` added or changed, to the limits of a fleet file.
    pub fn check_limits(&self, pool: &Pool) -> Result<(), Refusal> {
        let roster = self.roster.read();
        let others = roster
            .groups
            .values()
            .filter(|group| group.pool.name != pool.name);
        let pools = others.map(|group| &*group.pool).chain([pool]);
        let fleet = Fleet {
            pools: pools.cloned().collect(),
            ..Fleet::default()
        };
        fleet.check().map_err(|problems| {
            Refusal::new(
                Unfit,
                "",
                format!("the fleet would break a rule: {problems}"),
            )
        })
    }

    /// Checks each growth, and says of each whether its nodes have to be in memory.
    pub fn admit(&self, growths: &[Growth]) -> Result<Vec<bool>, Refusal> {
        for growth in growths {
            self.check_needs(growth.pool)?;
            for name in growth.names() {
                self.ownership.check(&name, &self.folder)?;
            }
        }
        choose_transports(
            growths,
            self.spare_files(),
            self.host.settings.has_default_class,
        )
    }

    /// Refuses a new pool whose nodes the fleet's own control plane would keep taking for lost.
    pub fn check_lease_interval(&self, pool: &Pool) -> Result<(), Refusal> {
        let Some(grace) = self.plane().map(|plane| plane.node_grace_period()) else {
            return Ok(());
        };
        // The rest is for jitter and a slow renewal.
        let longest = grace / 5 * 4;
        if pool.kubelet.lease_interval <= longest {
            return Ok(());
        }
        let message = format!(
            "the controller manager takes a node for lost after {} of silence; use at most {}, or \
             start the fleet with this pool in its file",
            format_duration(grace),
            format_duration(longest),
        );
        Err(Refusal::new(Conflict, "kubelet.leaseInterval", message))
    }

    /// Whether one more node with this pool's settings has to be in memory.
    pub fn admit_adopted(&self, pool: &Pool) -> Result<bool, Refusal> {
        let indexes = vec![0];
        Ok(choose_transports(
            &[Growth { pool, indexes }],
            self.spare_files(),
            self.host.settings.has_default_class,
        )?
        .contains(&true))
    }

    fn spare_files(&self) -> u64 {
        let in_use = self.roster.read().open_files();
        self.open_files.saturating_sub(in_use)
    }

    /// Tries a new pool's ResourceSlices on the API server, which drops in silence what its gates do not allow.
    pub async fn check_slices(&self, pool: &Pool) -> Result<(), Refusal> {
        let slices = sample_slices(pool, &self.name, self.cluster.version().minor);
        for slice in slices.into_iter().filter(|_| self.cluster.has_dra()) {
            let driver = slice["spec"]["driver"].clone();
            if let Some(why) = self.cluster.objection_to(slice).await {
                let message = format!(
                    "the pool {} cannot publish the devices of {driver}: {why}",
                    pool.name
                );
                return Err(Refusal::new(Unfit, "", message));
            }
        }
        Ok(())
    }

    fn check_needs(&self, pool: &Pool) -> Result<(), Refusal> {
        if pool.has_dra() && !self.cluster.has_dra() {
            let message = format!(
                "the pool {} has a DRA driver, but this cluster ({}) does not serve resource.k8s.io; \
                 that takes Kubernetes 1.34, or 1.32 with the gate DynamicResourceAllocation",
                pool.name,
                self.cluster.version(),
            );
            return Err(Refusal::new(Unfit, "draDrivers", message));
        }
        if pool.commands().any(|command| command.mount_namespace) {
            check_mount_namespace()
                .map_err(|error| Refusal::new(Conflict, "mountNamespace", error))?;
        }
        Ok(())
    }
}

/// Serves those that need sockets first. Each of the others then gets sockets for all its nodes,
/// or for none.
fn choose_transports(
    growths: &[Growth],
    available: u64,
    has_default_class: bool,
) -> Result<Vec<bool>, Refusal> {
    let fixed = growths
        .iter()
        .filter_map(|growth| Some(growth.open_files(growth.fixed_transport()?, has_default_class)));
    let needed: u64 = fixed.sum();
    let mut spare = available.checked_sub(needed).ok_or_else(|| {
        let message = format!(
            "the nodes need {needed} open files, and the limit leaves {available}; raise `ulimit -n`, \
             or use fewer nodes, or `transport: auto` with built-in plugins only"
        );
        Refusal::new(Conflict, "count", message)
    })?;
    let in_memory = |growth: &Growth| {
        growth.fixed_transport().unwrap_or_else(|| {
            let left = spare.checked_sub(growth.open_files(false, has_default_class));
            spare = left.unwrap_or(spare);
            left.is_none()
        })
    };
    Ok(growths.iter().map(in_memory).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sockets_go_first_to_those_that_must_have_them() {
        let pools = [Transport::Auto, Transport::Unix, Transport::Memory].map(|transport| Pool {
            transport,
            ..Pool::named("a")
        });
        let growths: Vec<_> = pools
            .iter()
            .map(|pool| Growth {
                pool,
                indexes: (0..10).collect(),
            })
            .collect();
        let unix = growths[0].open_files(false, true);
        let choose = |available| {
            choose_transports(&growths, available, true).map_err(|refusal| refusal.kind)
        };
        assert_eq!(choose(2 * unix), Ok(vec![false, false, true]));
        assert_eq!(choose(2 * unix - 1), Ok(vec![true, false, true]));
        assert_eq!(choose(unix - 1), Err(Conflict));
    }
}
