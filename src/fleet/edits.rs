//! Carries an edit of the fleet file to the Nodes that exist, where a kubelet would not: it sets
//! labels, annotations, taints and the provider ID only when it registers.
//!
//! Only what the edit has changed is written, so what others have put on a Node stays.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{Pool, Taint};
use fauxlet_model::api::Node;
use fauxlet_model::{NO_LOAD_BALANCER_LABEL, provider_id, taints};
use futures::future::try_join_all;
use serde_json::{Map, Value, json};

use super::removal::BATCH;
use crate::cluster::Error;
use crate::host::Settings;

/// A pool as the last start had it, and as it is now.
pub struct Edit<'a> {
    before: &'a Pool,
    after: &'a Pool,
}

impl<'a> Edit<'a> {
    pub fn of_pools(before: &'a [Pool], after: &'a [Pool]) -> Vec<Self> {
        let edit = |after: &'a Pool| {
            let before = before.iter().find(|pool| pool.name == after.name)?;
            (before != after).then_some(Self { before, after })
        };
        after.iter().filter_map(edit).collect()
    }

    pub fn changes_spec(&self) -> bool {
        let spec = |pool| (taints(pool, false), provider_id(pool, "{node}", None));
        spec(self.before) != spec(self.after)
    }

    /// It may be applied twice, so a start that is killed in the middle loses none of it.
    pub async fn apply(&self, settings: &Settings) -> Result<(), Error> {
        let nodes = own_nodes(settings, self.after);
        for batch in nodes.chunks(BATCH) {
            let edits = batch
                .iter()
                .map(|(index, node)| self.on_node(settings, *index, node));
            try_join_all(edits.collect::<Vec<_>>()).await?;
        }
        Ok(())
    }

    async fn on_node(&self, settings: &Settings, index: u32, node: &Node) -> Result<(), Error> {
        let (cluster, name) = (&settings.cluster, &node.metadata.name);
        let pools = [self.before, self.after];
        let [old_id, id] = pools.map(|pool| provider_id(pool, name, settings.provider_prefix));
        let shown = &node.spec.provider_id;
        if old_id != id && !shown.is_empty() && id.as_deref() != Some(shown) {
            // A provider ID cannot change, so the node registers anew. Its pods stay.
            return cluster.delete_node(name, &node.metadata.uid).await;
        }
        if self.changes_spec() {
            let [old, new] = pools.map(|pool| taints(pool, settings.taint));
            let edit = |spec: &mut Value| {
                spec["taints"] = retaint(&spec["taints"], &old, &new);
                if old_id != id {
                    spec["providerID"] = json!(id);
                }
            };
            cluster.edit_node_spec(node, edit).await?;
        }
        match self.patch(index) {
            Some(patch) => cluster.patch_node(node, patch).await,
            None => Ok(()),
        }
    }

    /// A kubelet puts the amounts of its resources right, but takes no extended resource away.
    fn patch(&self, index: u32) -> Option<Value> {
        let pools = [self.before, self.after];
        let labels = difference(pools.map(|pool| pool.labels_of(index)));
        let annotations = difference(pools.map(|pool| pool.annotations.clone()));
        let dropped = self
            .before
            .capacity
            .keys()
            .filter(|name| !self.after.capacity.contains_key(*name));
        let dropped: Map<_, _> = dropped.map(|name| (name.clone(), Value::Null)).collect();
        [&labels, &annotations, &dropped]
            .iter()
            .any(|part| !part.is_empty())
            .then(|| {
                json!({
                    "metadata": {"labels": labels, "annotations": annotations},
                    "status": {"capacity": dropped, "allocatable": dropped},
                })
            })
    }
}

/// Gives each Node that has no provider ID what a new one has, which saves it from a cloud's controllers.
pub async fn shield_from_clouds(settings: &Settings, pools: &[Pool]) {
    let cluster = &settings.cluster;
    let shield = async |node: Arc<Node>, id: String| {
        cluster
            .edit_node_spec(&node, |spec| spec["providerID"] = json!(id))
            .await?;
        let labels = json!({NO_LOAD_BALANCER_LABEL: "true"});
        cluster
            .patch_node(&node, json!({"metadata": {"labels": labels}}))
            .await
    };
    let mut bare = Vec::new();
    for pool in pools.iter().filter(|_| settings.provider_prefix.is_some()) {
        for (_, node) in own_nodes(settings, pool) {
            let id = provider_id(pool, &node.metadata.name, settings.provider_prefix);
            bare.extend(
                id.filter(|_| node.spec.provider_id.is_empty())
                    .map(|id| (node, id)),
            );
        }
    }
    for batch in bare.chunks(BATCH) {
        let shields: Vec<_> = batch
            .iter()
            .cloned()
            .map(|(node, id)| shield(node, id))
            .collect();
        if let Err(error) = try_join_all(shields).await {
            return tracing::warn!(
                "some Nodes stay without a provider ID, so a cloud may delete them: {error}"
            );
        }
    }
}

/// The Nodes of a pool that are there and this fauxlet's, each with its index.
fn own_nodes(settings: &Settings, pool: &Pool) -> Vec<(u32, Arc<Node>)> {
    let existing = |index| {
        let node = settings.cluster.node(&pool.node_name(index))?;
        node.belongs_to(&settings.player).then_some((index, node))
    };
    (0..pool.count).filter_map(existing).collect()
}

/// The merge patch that leads from the first map to the second.
fn difference([old, new]: [BTreeMap<String, String>; 2]) -> Map<String, Value> {
    let changed = old
        .keys()
        .chain(new.keys())
        .filter(|key| old.get(*key) != new.get(*key));
    changed
        .map(|key| ((*key).to_owned(), json!(new.get(key))))
        .collect()
}

/// A Node's taints, less those that only `old` has and with those that only `new` has.
fn retaint(shown: &Value, old: &[Taint], new: &[Taint]) -> Value {
    let removed = old.iter().filter(|taint| !new.contains(taint));
    let added = new.iter().filter(|taint| !old.contains(taint));
    let is_replaced = |one: &Value| {
        let mut changed = removed.clone().chain(added.clone());
        changed.any(|taint| one["key"] == taint.key && one["effect"] == taint.effect)
    };
    let kept = shown
        .as_array()
        .into_iter()
        .flatten()
        .filter(|one| !is_replaced(one));
    kept.cloned()
        .chain(added.clone().map(|taint| json!(taint)))
        .collect()
}
