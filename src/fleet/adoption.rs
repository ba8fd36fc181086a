//! Plays the Nodes that others create, for as long as they exist.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::Pool;
use fauxlet_model::api::{FLEET_LABEL, Node};
use futures::FutureExt;
use futures::future::join_all;
use serde_json::{Map, Value, json};
use tokio::time::{Instant, sleep_until};

use super::journal::Entry;
use super::nodes::Member;
use super::ownership::Liveness;
use super::running::Core;
use crate::cluster::NodeFollower;
use crate::host;

/// The pause before another look at the Nodes that could not be adopted.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

/// How many Nodes are looked at together.
const BATCH: usize = 64;

/// Keeps the fleet's adopted nodes in line with the cluster.
pub struct Adopter<'a> {
    core: &'a Core,
    follower: NodeFollower,
    /// The Nodes that a rule chooses and that are not played, each with the cause that was told.
    refused: BTreeMap<String, String>,
}

impl<'a> Adopter<'a> {
    /// Adopts the Nodes that there are. A fleet with no rules has no adopter.
    pub async fn start(core: &'a Core) -> Option<Self> {
        if core.adoption.is_empty() {
            return None;
        }
        let mut adopter = Self {
            core,
            follower: core.cluster.follow_nodes(),
            refused: BTreeMap::new(),
        };
        // The folders too, for the Nodes that went while no fauxlet ran.
        let folders = core.folder.node_names().into_iter();
        for name in folders.filter(|name| core.cluster.node(name).is_none()) {
            if core.shard.owns(&name) && core.roster.read().find(&name).is_none() {
                core.remove_folder(&name).await;
            }
        }
        adopter.review(BTreeSet::new()).await;
        Some(adopter)
    }

    pub async fn run(mut self) {
        let mut retry = Instant::now() + RETRY_INTERVAL;
        loop {
            let names = tokio::select! {
                (name, _) = self.follower.next() => [name].into(),
                () = sleep_until(retry), if !self.refused.is_empty() => {
                    retry = Instant::now() + RETRY_INTERVAL;
                    self.refused.keys().cloned().collect()
                }
            };
            self.review(names).await;
        }
    }

    /// Looks at these Nodes, and at all that have changed.
    async fn review(&mut self, mut names: BTreeSet<String>) {
        while let Some((name, _)) = self.follower.next().now_or_never() {
            names.insert(name);
        }
        let core = self.core;
        let names: Vec<_> = names.into_iter().filter(|it| core.shard.owns(it)).collect();
        let liveness = Liveness::default();
        for batch in names.chunks(BATCH) {
            let reviews: Vec<_> = batch
                .iter()
                .map(|name| core.review(name, &liveness))
                .collect();
            for (name, outcome) in batch.iter().zip(join_all(reviews).await) {
                let told = self.refused.remove(name);
                let Err(cause) = outcome else { continue };
                if told.as_ref() != Some(&cause) {
                    core.warn(
                        "adoption-refused",
                        format!("{name} is not adopted: {cause}"),
                    );
                }
                self.refused.insert(name.clone(), cause);
            }
        }
    }
}

impl Core {
    /// Starts or stops playing the Node of this name, as the rules ask.
    async fn review(&self, name: &str, liveness: &Liveness) -> Result<(), String> {
        let node = self.cluster.node(name);
        let wanted = (node.as_deref()).and_then(|node| Some((node, self.adoption.pool_for(node)?)));
        let member = self.roster.read().find(name).cloned();
        if let Some(member) = member {
            let Some(uid) = &member.adopted else {
                return Ok(());
            };
            if wanted.is_some_and(|(node, _)| node.metadata.uid == *uid && !node.shows_a_kubelet())
                && !member.is_lost()
            {
                return Ok(());
            }
            self.release(&member).await;
        }
        match wanted {
            Some((node, pool)) => self.adopt(node, pool, liveness).await,
            None => Ok(()),
        }
    }

    async fn adopt(
        &self,
        node: &Node,
        pool: &Arc<Pool>,
        liveness: &Liveness,
    ) -> Result<(), String> {
        let name = &node.metadata.name;
        self.take(node, liveness).await?;
        if !node.was_adopted() {
            self.remove_folder(name).await;
            if !pool.timing.boot.max.is_zero() {
                let patched = self
                    .cluster
                    .patch_node(node, booting_status(node, pool))
                    .await;
                patched.map_err(|error| error.to_string())?;
            }
        }
        let spec = host::NodeSpec {
            name: name.to_string(),
            index: 0,
            pool: on_platform_of(node, pool),
            in_memory: self
                .admit_adopted(pool)
                .map_err(|refusal| refusal.message)?,
            adopted: Some(node.metadata.uid.clone()),
        };
        let member = self.spawn_node(spec).map_err(|refusal| refusal.message)?;
        self.roster.write().adopt(member.clone());
        self.journal.record(Entry {
            node: Some(member.name.clone()),
            ..Entry::new(
                "node-adopted",
                format!("{name} is adopted into the pool {}", pool.name),
            )
        });
        Ok(())
    }

    /// Makes sure that nobody else plays a Node, and that no other fleet will.
    async fn take(&self, node: &Node, liveness: &Liveness) -> Result<(), String> {
        if let Some(fleet) = node.fleet() {
            return Err(format!(
                "it has the label {FLEET_LABEL}={fleet}, so that fleet made it"
            ));
        }
        if node.shows_a_kubelet() {
            let version = &node.status.node_info.kubelet_version;
            return Err(format!("its status is that of a real kubelet, {version}"));
        }
        let taken = self.ownership.adopt(node, &self.folder, liveness).await;
        taken.map_err(|refusal| refusal.message)
    }

    async fn release(&self, member: &Member) {
        let name = &member.name;
        member.stop().await;
        self.remove_folder(name).await;
        if let Err(error) = self.ownership.release(name).await {
            self.warn("removal-failed", error.to_string());
        }
        self.roster.write().release(name);
        self.journal.record(Entry {
            node: Some(name.clone()),
            ..Entry::new("node-released", format!("{name} is no longer played"))
        });
    }

    async fn remove_folder(&self, node: &str) {
        if let Err(error) = self.folder.remove_node(node).await {
            self.warn(
                "removal-failed",
                format!("cannot remove the folder of {node}: {error}"),
            );
        }
    }
}

/// A real machine has no Node while it boots. One that has keeps pods off by being not ready, and
/// offers no device before its plugin does.
fn booting_status(node: &Node, pool: &Pool) -> Value {
    let lent = pool
        .hardware()
        .device_plugins
        .iter()
        .filter_map(|plugin| Some(&plugin.settings()?.resource));
    let given = lent.filter(|name| node.status.allocatable.contains_key(*name));
    let none: Map<_, _> = given.map(|name| (name.clone(), json!("0"))).collect();
    let now = host::time_of_day();
    let not_ready = json!({
        "type": "Ready",
        "status": "False",
        "reason": "KubeletNotReady",
        "message": "the machine is booting",
        "lastHeartbeatTime": now,
        "lastTransitionTime": now,
    });
    json!({"status": {"conditions": [not_ready], "capacity": none, "allocatable": none}})
}

/// The pool, with the operating system and architecture that the Node's labels give.
fn on_platform_of(node: &Node, pool: &Arc<Pool>) -> Arc<Pool> {
    let (mut pool, labels) = (pool.clone(), &node.metadata.labels);
    if let Some(os) = labels.get("kubernetes.io/os")
        && *os != pool.node_info.operating_system
    {
        Arc::make_mut(&mut pool)
            .node_info
            .operating_system
            .clone_from(os);
    }
    if let Some(arch) = labels.get("kubernetes.io/arch")
        && *arch != pool.node_info.architecture
    {
        Arc::make_mut(&mut pool)
            .node_info
            .architecture
            .clone_from(arch);
    }
    pool
}
