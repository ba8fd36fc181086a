//! One owner for each node.
//!
//! A Node carries the mark of the fauxlet that made it, which holds while that one is stopped.
//! While it runs, its Lease also names the nodes that it wants, whether or not they have a Node.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_model::api::{Node, OWNER_ANNOTATION, Player};
use futures::future::try_join_all;
use serde_json::json;

use super::Refusal;
use super::RefusalKind::{Conflict, Unavailable};
use super::folder::Folder;
use super::nodes::node_name;
use super::removal::BATCH;
use crate::cluster::{self, Cluster, FleetLease, LeaseHolder, Presence};
use crate::process::shell_word;

/// Some nodes of a pool. A shard means its own among them.
pub type Span<'a> = (&'a str, Range<u32>);

pub struct Ownership {
    cluster: Cluster,
    fleet: String,
    pub player: Arc<Player>,
    pub presence: Presence,
    /// The flags that lead a command to this cluster.
    cluster_flags: String,
}

/// Whether each fauxlet that has been asked about runs, since it takes seconds to tell.
#[derive(Default)]
pub struct Liveness(tokio::sync::Mutex<HashMap<String, bool>>);

impl Ownership {
    pub fn new(
        cluster: &Cluster,
        kubeconfig: Option<&Path>,
        fleet: &str,
        player: Arc<Player>,
        presence: Presence,
    ) -> Self {
        let file =
            kubeconfig.map(|path| format!("--kubeconfig {} ", shell_word(&path.to_string_lossy())));
        let context = shell_word(cluster.context());
        Self {
            cluster: cluster.clone(),
            fleet: fleet.to_owned(),
            player,
            presence,
            cluster_flags: format!("{}--context {context}", file.unwrap_or_default()),
        }
    }

    /// The command that removes what one fauxlet has left, or all of a fleet.
    pub fn clean_command(&self, fleet: &str, player: Option<&Player>) -> String {
        let owner = player.map(|player| format!(" --owner {}", shell_word(&player.id)));
        let (fleet, owner) = (shell_word(fleet), owner.unwrap_or_default());
        format!(
            "`fauxlet clean --name {fleet}{owner} {}`",
            self.cluster_flags
        )
    }

    /// Announces that it wants these nodes, unless another fauxlet that runs does. Of two that
    /// announce at once, both step back, and the one that comes again first has them.
    pub async fn claim(&self, spans: &[Span<'_>]) -> Result<(), Refusal> {
        let sizes = |size: fn(&Range<u32>) -> u32| {
            Vec::from_iter(spans.iter().map(|(pool, range)| (*pool, size(range))))
        };
        while spans.iter().any(|(_, range)| !range.is_empty()) {
            let rivals = self.rivals(spans).await?;
            let refusals: Vec<_> = rivals.iter().map(|it| self.yield_to(it, spans)).collect();
            try_join_all(refusals).await?;
            self.presence.announce(sizes(|range| range.end)).await?;
            if self.rivals(spans).await?.is_empty() {
                break;
            }
            self.presence.announce(sizes(|range| range.start)).await?;
            tokio::time::sleep(Duration::from_millis(fastrand::u64(..500))).await;
        }
        Ok(())
    }

    async fn rivals(&self, spans: &[Span<'_>]) -> Result<Vec<FleetLease>, Refusal> {
        let mut leases = self.cluster.fleet_leases(None).await?;
        for lease in leases
            .extract_if(.., |it| it.is_long_dead())
            .collect::<Vec<_>>()
        {
            self.cluster.delete_lease(&lease).await?;
        }
        leases.retain(|it| !self.presence.is_own(it) && self.contested(it, spans).is_some());
        Ok(leases)
    }

    /// Refuses if the rival runs and still wants one of the nodes. One that is gone is forgotten.
    async fn yield_to(&self, rival: &FleetLease, spans: &[Span<'_>]) -> Result<(), Refusal> {
        let Some(now) = self.cluster.renewal_of(rival).await? else {
            return Ok(self.cluster.delete_lease(rival).await?);
        };
        self.contested(&now, spans).map_or(Ok(()), |node| {
            Err(in_the_way(format!(
                "another fauxlet is playing the Node {node}, which belongs to the fleet {}; stop it, or give the pool another name",
                now.fleet()
            )))
        })
    }

    /// A node that both this fauxlet and that of the Lease want.
    fn contested(&self, lease: &FleetLease, spans: &[Span]) -> Option<String> {
        let (sizes, rival) = (lease.pools(), Player::of(&lease.metadata)?);
        let shards = [self.player.shard, rival.shard].map(Option::unwrap_or_default);
        let mut names = spans.iter().flat_map(|(pool, range)| {
            let end = range.end.min(sizes.get(*pool).copied().unwrap_or(0));
            (range.start..end).map(|index| node_name(pool, index))
        });
        names.find(|name| shards.iter().all(|shard| shard.owns(name)))
    }

    /// Refuses the name of a Node that is somebody else's. One without a mark goes with its folder, or
    /// to a shard.
    pub fn check(&self, name: &str, folder: &Folder) -> Result<(), Refusal> {
        let Some(node) = self.cluster.node(name) else {
            return Ok(());
        };
        let Some(fleet) = node.fleet() else {
            return Err(in_the_way(format!(
                "the cluster has a Node {name} that was not made by fauxlet; give the pool another name"
            )));
        };
        let owner = Player::of(&node.metadata);
        let is_heir = match &owner {
            Some(owner) => self.player.succeeds(owner),
            None => folder.has_node(name) || self.player.shard.is_some(),
        };
        if fleet == self.fleet && is_heir {
            return Ok(());
        }
        Err(in_the_way(format!(
            "the cluster has a Node {name} that belongs to the fleet {fleet} of another fauxlet; give the pool another name, or if that one has stopped, {}",
            self.way_out(fleet, owner.as_ref())
        )))
    }

    /// Whether the Node of this name was last played from this very folder.
    pub fn has_played(&self, name: &str, folder: &Folder) -> bool {
        let owner = self
            .cluster
            .node(name)
            .and_then(|node| Player::of(&node.metadata));
        owner.map_or_else(|| folder.has_node(name), |owner| owner.id == self.player.id)
    }

    fn way_out(&self, fleet: &str, owner: Option<&Player>) -> String {
        let resume = owner
            .is_none_or(|owner| owner.can_resume)
            .then_some("resume it with its --dir or ");
        format!(
            "{}free its nodes with {}",
            resume.unwrap_or_default(),
            self.clean_command(fleet, owner)
        )
    }

    /// Puts this fauxlet's mark on those of the Nodes that pass [`Self::check`] and lack it. Whoever
    /// had them must have stopped, as all have if this fauxlet `is_alone` in the cluster.
    pub async fn inherit(
        &self,
        names: Vec<String>,
        folder: &Folder,
        is_alone: bool,
    ) -> Result<(), Refusal> {
        let free = names.iter().filter(|name| self.check(name, folder).is_ok());
        let mut nodes: Vec<_> = free.filter_map(|name| self.cluster.node(name)).collect();
        nodes.retain(|node| !node.belongs_to(&self.player));
        let (liveness, mut unmarked, mut played) = (Liveness::default(), BTreeSet::new(), None);
        for node in nodes.iter().filter(|_| !is_alone) {
            let name = node.metadata.name.to_string();
            match Player::of(&node.metadata) {
                None => drop(unmarked.insert(name)),
                Some(it)
                    if it.id != self.player.id
                        && self.is_running((&self.fleet, &it), None, &liveness).await? =>
                {
                    played = Some(name)
                }
                Some(_) => {}
            }
        }
        if let Some(node) = played.or(self.cluster.find_renewed(&unmarked).await?) {
            return Err(in_the_way(format!(
                "another fauxlet is playing the Node {node}; stop it, or give the pool another name"
            )));
        }
        for batch in nodes.chunks(BATCH) {
            let marks: Vec<_> = batch.iter().map(|node| self.mark(node, folder)).collect();
            try_join_all(marks).await?;
        }
        Ok(())
    }

    async fn mark(&self, node: &Node, folder: &Folder) -> Result<(), Refusal> {
        // What this folder has of the node is older than what the other has done with it.
        if Player::of(&node.metadata).is_some_and(|earlier| earlier.id != self.player.id) {
            folder.remove_node(&node.metadata.name).await?;
        }
        let annotations = json!({OWNER_ANNOTATION: self.player.to_string()});
        let patch = json!({"metadata": {"annotations": annotations}});
        Ok(self.cluster.patch_node(node, patch).await?)
    }

    /// Takes the Lease of a Node that is to be adopted, or says who keeps it.
    pub async fn adopt(
        &self,
        node: &Node,
        folder: &Folder,
        liveness: &Liveness,
    ) -> Result<(), Refusal> {
        let (name, own) = (&node.metadata.name, (&*self.fleet, &*self.player));
        let keeps = |holder: &LeaseHolder| match holder {
            LeaseHolder::Fauxlet(_, player) => player.id != self.player.id,
            LeaseHolder::Fleet(fleet) => *fleet != self.fleet || !folder.has_node(name),
            LeaseHolder::Other(_) => true,
        };
        let mut holder = self.cluster.take_lease(node, own, keeps).await?;
        if let Some(earlier @ LeaseHolder::Fauxlet(fleet, player)) = &holder
            && (!player.can_resume || *fleet == self.fleet && self.player.succeeds(player))
            && !self
                .is_running((fleet, player), Some(name), liveness)
                .await?
        {
            folder.remove_node(name).await?;
            holder = self
                .cluster
                .take_lease(node, own, |now| now != earlier)
                .await?;
        }
        Err(in_the_way(match holder {
            None => return Ok(()),
            Some(LeaseHolder::Fauxlet(fleet, player)) if player.can_resume => format!(
                "the fleet {fleet} has adopted it; if that fauxlet has stopped, {}",
                self.way_out(&fleet, Some(&player))
            ),
            Some(LeaseHolder::Fauxlet(fleet, _) | LeaseHolder::Fleet(fleet)) => {
                format!("the fleet {fleet} has adopted it, in another fauxlet")
            }
            Some(LeaseHolder::Other(holder)) => {
                format!("its Lease is held by {holder:?}, and has not expired")
            }
        }))
    }

    /// Frees a node that this fauxlet has adopted, and no longer plays.
    pub async fn release(&self, name: &str) -> Result<(), cluster::Error> {
        match self.cluster.node_lease(name).await? {
            Some(lease) if Player::of(&lease.metadata).as_ref() == Some(&self.player) => {
                self.cluster.delete_lease(&lease).await
            }
            _ => Ok(()),
        }
    }

    /// If it has no Lease of its own, which somebody may have deleted, that of its `node` tells.
    async fn is_running(
        &self,
        (fleet, player): (&str, &Player),
        node: Option<&str>,
        liveness: &Liveness,
    ) -> Result<bool, Refusal> {
        let (mut known, key) = (liveness.0.lock().await, player.to_string());
        if let Some(runs) = known.get(&key) {
            return Ok(*runs);
        }
        let runs = match self.cluster.lease_of(fleet, player).await? {
            Some(lease) => self.cluster.renewal_of(&lease).await?.is_some(),
            None => {
                let nodes = node.map(str::to_owned).into_iter().collect();
                self.cluster.find_renewed(&nodes).await?.is_some()
            }
        };
        known.insert(key, runs);
        Ok(runs)
    }
}

fn in_the_way(message: String) -> Refusal {
    Refusal::new(Conflict, "name", message)
}

impl From<cluster::Error> for Refusal {
    fn from(error: cluster::Error) -> Self {
        Self::new(Unavailable, "", error)
    }
}
