//! Takes a fleet's objects out of a cluster. Only a fault deletes a Node that lacks the fleet's label.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use futures::future::try_join_all;

use super::Error;
use super::nodes::Member;
use crate::cluster::{self, Cluster, Owned, shard_lease};
use crate::config::Shard;

/// How many objects are removed at once.
const BATCH: usize = 32;

/// How long one step may take before the cluster counts as gone.
const STEP_TIME: Duration = Duration::from_secs(60);

/// Given to the API server to finish a registration that a stopped node had already sent.
const REGISTRATION_TIME: Duration = Duration::from_secs(1);

/// What a fleet has left in a cluster.
pub struct Leftovers {
    cluster: Cluster,
    fleet: String,
    objects: Vec<Owned>,
    shared: Vec<Owned>,
    dead: Vec<Shard>,
    live: Vec<Shard>,
}

impl Leftovers {
    /// Lists the Nodes, ResourceSlices and DeviceClasses of the fleet with this name. While a shard
    /// of it runs, only the Nodes of other shards are left over.
    pub async fn find(
        kubeconfig: Option<&Path>,
        context: Option<&str>,
        fleet: &str,
    ) -> Result<Self, Error> {
        let cluster = Cluster::connect(kubeconfig, context).await?;
        // In this order, a shard that starts meanwhile has no Node on the list or is seen to live.
        let mut objects = step(cluster.owned_by(fleet)).await?;
        let (mut dead, mut live) = (Vec::new(), Vec::new());
        for (shard, lives) in step(cluster.call_roll(fleet)).await? {
            if lives {
                objects.retain(|object| object.is_node() && !shard.owns(&object.name));
                live.push(shard);
            } else {
                dead.push(shard);
            }
        }
        let nodes = objects.iter().filter(|object| object.is_node());
        let nodes = nodes.map(|node| node.name.clone()).collect();
        if let Some(node) = step(cluster.find_renewed(&nodes)).await? {
            return Err(Error::Environment(format!(
                "a fauxlet is playing the Node {node} of the fleet {fleet}; stop it first"
            )));
        }
        Ok(Self {
            shared: step(cluster.spare_shared_classes(&mut objects)).await?,
            objects,
            dead,
            live,
            fleet: fleet.to_owned(),
            cluster,
        })
    }

    /// Each as `nodes/gpu-0`.
    pub fn names(&self) -> Vec<String> {
        let leases = self.dead.iter();
        let leases = leases.map(|shard| format!("leases/{}", shard_lease(&self.fleet, *shard)));
        let objects = self.objects.iter().map(Owned::to_string);
        objects.chain(leases).collect()
    }

    /// The DeviceClasses that others still use, and so are spared.
    pub fn shared_classes(&self) -> &[Owned] {
        &self.shared
    }

    /// The shards that still run, and so are spared.
    pub fn live_shards(&self) -> &[Shard] {
        &self.live
    }

    /// Removes them, and with each Node its pods, Lease and CSINode.
    pub async fn remove(self) -> Result<(), Error> {
        remove(&self.cluster, &self.fleet, &self.objects).await?;
        for shard in self.dead {
            step(self.cluster.leave_roll(&self.fleet, shard)).await?;
        }
        Ok(())
    }
}

/// Deletes one Node object and nothing else.
pub async fn delete_node(cluster: &Cluster, fleet: &str, member: &Member) -> Result<(), Error> {
    let name = &member.name;
    match cluster.node(name) {
        Some(node)
            if node.belongs_to(fleet) || member.adopted.as_ref() == Some(&node.metadata.uid) =>
        {
            step(cluster.delete_node(name, &node.metadata.uid)).await
        }
        Some(_) => Err(Error::Environment(format!(
            "the Node {name} does not belong to this fleet"
        ))),
        None => Ok(()),
    }
}

/// Removes stopped nodes with all that is bound to them.
pub async fn remove_nodes(
    cluster: &Cluster,
    fleet: &str,
    names: &BTreeSet<String>,
) -> Result<(), Error> {
    if names.iter().any(|name| cluster.node(name).is_none()) {
        tokio::time::sleep(REGISTRATION_TIME).await;
    }
    let mut nodes = step(cluster.owned_by(fleet)).await?;
    nodes.retain(|object| object.is_node() && names.contains(&object.name));
    remove(cluster, fleet, &nodes).await
}

/// Removes stopped nodes, and if this process `may_be_last`, the fleet's DeviceClasses unless
/// another has nodes of it or uses them.
pub async fn leave(
    cluster: &Cluster,
    fleet: &str,
    names: &BTreeSet<String>,
    may_be_last: bool,
) -> Result<(), Error> {
    let removed = async {
        remove_nodes(cluster, fleet, names).await?;
        // Listed afterwards, so that of shards that stop together the last finds no Node.
        let mut rest = step(cluster.owned_by(fleet)).await?;
        if !may_be_last || rest.iter().any(Owned::is_node) {
            return Ok(());
        }
        step(cluster.spare_shared_classes(&mut rest)).await?;
        remove(cluster, fleet, &rest).await
    };
    removed.await.map_err(|error| {
        Error::Environment(format!(
            "cannot remove the fleet from the cluster: {error}\n\
             Remove what is left with `fauxlet clean --name {fleet}`."
        ))
    })
}

async fn remove(cluster: &Cluster, fleet: &str, objects: &[Owned]) -> Result<(), Error> {
    for batch in objects.chunks(BATCH) {
        let removals: Vec<_> = batch
            .iter()
            .map(|object| step(cluster.remove(object, fleet)))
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
