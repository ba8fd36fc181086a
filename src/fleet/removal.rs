//! Takes a fleet's objects out of a cluster. A running fauxlet removes only its own.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::Duration;

use fauxlet_model::api::Player;
use futures::FutureExt;
use futures::future::try_join_all;

use super::Error;
use super::nodes::Member;
use crate::cluster::{self, Cluster, FleetLease, Owned};

/// How many objects are changed or removed at once.
pub const BATCH: usize = 32;

/// How long one step may take before the cluster counts as gone.
pub const STEP_TIME: Duration = Duration::from_secs(60);

/// What the stopped fauxlets of a fleet have left in a cluster.
pub struct Leftovers {
    cluster: Cluster,
    objects: Vec<Owned>,
    /// Their own, and those of the nodes that they have adopted.
    leases: Vec<FleetLease>,
    shared: Vec<Owned>,
    running: Vec<Player>,
}

impl Leftovers {
    /// Lists the Nodes, ResourceSlices, classes, volumes and Leases of the fleet with this name, or only
    /// those of the fauxlet with the ID `owner`. What a fauxlet that runs may need is left out.
    pub async fn find(
        kubeconfig: Option<&Path>,
        context: Option<&str>,
        fleet: &str,
        owner: Option<&str>,
    ) -> Result<Self, Error> {
        let cluster = Cluster::connect(kubeconfig, context).await?;
        tracing::info!("looking for the fleet {fleet} in {}", cluster.whereabouts());
        // In this order, a fauxlet that starts meanwhile has no Node on the list or is seen to run.
        let mut objects = step(cluster.owned_by(fleet)).await?;
        let mut leases = step(cluster.fleet_leases(Some(fleet))).await?;
        let of_leases = leases.iter().map(|lease| Player::of(&lease.metadata));
        let of_nodes = objects
            .iter()
            .filter(|it| it.is_node())
            .map(|node| node.player.clone());
        let mut players = Vec::new();
        for player in of_leases.chain(of_nodes) {
            if !players.contains(&player) {
                players.push(player);
            }
        }
        let is_meant = |player: &Option<Player>| {
            owner.is_none_or(|id| player.as_ref().is_some_and(|it| it.id == id))
        };
        let meant = players.iter().filter(|it| is_meant(it)).flatten();
        let looks: Vec<_> = meant
            .map(|player| if_running(&cluster, fleet, player))
            .collect();
        let running: Vec<_> = step(try_join_all(looks))
            .await?
            .into_iter()
            .flatten()
            .collect();
        let goes = |player: &Option<Player>| {
            is_meant(player) && player.as_ref().is_none_or(|it| !running.contains(it))
        };

        leases.retain(|lease| goes(&Player::of(&lease.metadata)));
        if !players.iter().all(goes) {
            let adopted: BTreeSet<_> = leases.iter().map(|it| &*it.metadata.name).collect();
            objects.retain(|object| match &object.node {
                Some(_) if object.is_node() => goes(&object.player),
                node => node.as_deref().is_some_and(|node| adopted.contains(node)),
            });
        }
        if objects.is_empty() && leases.is_empty() && running.iter().any(|it| it.shard.is_none()) {
            return Err(Error::Environment(format!(
                "a fauxlet is playing the fleet {fleet}; stop it first"
            )));
        }
        // A second witness, since somebody may have deleted the Lease of a fauxlet that runs.
        let nodes = objects
            .iter()
            .filter(|it| it.is_node())
            .map(|it| it.name.clone());
        let names = nodes.chain(leases.iter().map(|it| it.metadata.name.to_string()));
        if let Some(name) = step(cluster.find_renewed(&names.collect())).await? {
            return Err(Error::Environment(format!(
                "a fauxlet is playing {name} of the fleet {fleet}; stop it first"
            )));
        }
        // The looks took seconds, in which a fauxlet may have resumed or taken Nodes over.
        let unchanged: HashSet<_> = step(cluster.owned_by(fleet))
            .await?
            .into_iter()
            .map(|it| (it.uid, it.player.map(|it| it.to_string())))
            .collect();
        objects.retain(|it| {
            unchanged.contains(&(it.uid.clone(), it.player.as_ref().map(Player::to_string)))
        });
        let known: HashSet<_> = leases
            .iter()
            .map(|it| it.metadata.resource_version)
            .collect();
        let is_back = |now: &FleetLease| {
            let player = Player::of(&now.metadata);
            players.contains(&player)
                && goes(&player)
                && !known.contains(&now.metadata.resource_version)
        };
        if step(cluster.fleet_leases(Some(fleet)))
            .await?
            .iter()
            .any(is_back)
        {
            return Err(Error::Environment(format!(
                "a fauxlet of the fleet {fleet} has just resumed; stop it first"
            )));
        }
        Ok(Self {
            shared: step(cluster.spare_shared_classes(&mut objects)).await?,
            objects,
            leases,
            running,
            cluster,
        })
    }

    /// Each as `nodes/gpu-0`.
    pub fn names(&self) -> Vec<String> {
        let leases = self
            .leases
            .iter()
            .map(|lease| format!("leases/{}", lease.metadata.name));
        let objects = self.objects.iter().map(Owned::to_string);
        objects.chain(leases).collect()
    }

    /// The DeviceClasses that others still use, and so are spared.
    pub fn shared_classes(&self) -> &[Owned] {
        &self.shared
    }

    /// The fauxlets that still run, and so are spared.
    pub fn running(&self) -> &[Player] {
        &self.running
    }

    /// Removes them, and with each Node its pods, Lease and CSINode.
    pub async fn remove(self) -> Result<(), Error> {
        remove(&self.cluster, &self.objects).await?;
        for batch in self.leases.chunks(BATCH) {
            let removals: Vec<_> = batch
                .iter()
                .map(|it| self.cluster.delete_lease(it))
                .collect();
            step(try_join_all(removals)).await?;
        }
        Ok(())
    }
}

async fn if_running(
    cluster: &Cluster,
    fleet: &str,
    player: &Player,
) -> Result<Option<Player>, cluster::Error> {
    let Some(lease) = cluster.lease_of(fleet, player).await? else {
        return Ok(None);
    };
    Ok(cluster.renewal_of(&lease).await?.map(|_| player.clone()))
}

/// Deletes one Node object and nothing else, and says whether there was one.
pub async fn delete_node(
    cluster: &Cluster,
    player: &Player,
    member: &Member,
) -> Result<bool, Error> {
    let (name, _under_way) = (&member.name, member.deletion.lock().await);
    match cluster.node(name) {
        Some(node)
            if node.belongs_to(player)
                || member.adopted.as_ref() == Some(&node.metadata.uid) && !member.is_lost() =>
        {
            step(cluster.delete_node(name, &node.metadata.uid))
                .await
                .map(|()| true)
        }
        Some(_) => Err(Error::Environment(format!(
            "the Node {name} is somebody else's"
        ))),
        None => Ok(false),
    }
}

/// Removes those of these stopped nodes that are this fauxlet's, with all that is bound to them.
pub async fn remove_nodes(
    cluster: &Cluster,
    (fleet, player): (&str, &Player),
    names: &BTreeSet<String>,
) -> Result<(), Error> {
    for name in names {
        // A registration that is in flight would come after the list.
        step(cluster.await_answers(name).map(Ok)).await?;
    }
    let mut nodes = step(cluster.nodes_of(fleet)).await?;
    nodes.retain(|it| names.contains(&it.name) && it.player.as_ref() == Some(player));
    remove(cluster, &nodes).await
}

/// Removes the ResourceSlices and VolumeAttachments of the nodes that this fauxlet had, and the fleet's
/// classes and volumes unless another has nodes of it or uses them.
pub async fn remove_rest(
    cluster: &Cluster,
    fleet: &str,
    adopted: &BTreeSet<String>,
) -> Result<(), Error> {
    let mut rest = step(cluster.owned_by(fleet)).await?;
    let is_last = !rest.iter().any(Owned::is_node);
    // An adopted Node has no label of the fleet, but its Lease has.
    let is_of_a_node = |lease: &FleetLease| cluster.node(&lease.metadata.name).is_some();
    let others_adopt = step(cluster.fleet_leases(Some(fleet)))
        .await?
        .iter()
        .any(is_of_a_node);
    rest.retain(|it| match &it.node {
        _ if it.is_node() => false,
        Some(node) => adopted.contains(node) || it.is_attachment() && cluster.node(node).is_none(),
        None => is_last && !(it.is_storage() && others_adopt),
    });
    step(cluster.spare_shared_classes(&mut rest)).await?;
    remove(cluster, &rest).await
}

async fn remove(cluster: &Cluster, objects: &[Owned]) -> Result<(), Error> {
    for batch in objects.chunks(BATCH) {
        let removals: Vec<_> = batch
            .iter()
            .map(|object| step(cluster.remove(object)))
            .collect();
        try_join_all(removals).await?;
    }
    Ok(())
}

async fn step<T>(request: impl Future<Output = Result<T, cluster::Error>>) -> Result<T, Error> {
    let late = |_| {
        Error::Environment(format!(
            "the API server did not answer within {STEP_TIME:?}"
        ))
    };
    Ok(tokio::time::timeout(STEP_TIME, request)
        .await
        .map_err(late)??)
}
