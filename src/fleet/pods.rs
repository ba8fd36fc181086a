//! Finds pods, and what they wait for.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fauxlet_model::PodRow;
use futures::future::join_all;
use tokio::time::{Instant, timeout};

use super::cluster_view::{live_pods, sorted};
use super::nodes::NodeDetail;
use super::{Refusal, Running};

/// How long an answer waits for what is not in the cache.
const PATIENCE: Duration = Duration::from_secs(2);
/// For how long searches share a list of the pods that have no node.
const FRESH: Duration = Duration::from_secs(2);

impl Running {
    /// The pods of the fleet's nodes and those with no node that have all `words`, and whether the latter could be listed.
    pub async fn pods(&self, words: &[&str]) -> (Vec<PodRow>, bool) {
        let cluster = &self.core.cluster;
        let mut known = self.core.unbound.lock().await;
        if known.as_ref().is_none_or(|it| it.0.elapsed() > FRESH) {
            let listed = timeout(PATIENCE, cluster.unbound_pods()).await;
            *known = Some((Instant::now(), listed.ok().and_then(Result::ok)));
        }
        let unbound = known.as_ref().and_then(|it| it.1.clone());
        drop(known);
        let (nodes, roster) = (cluster.nodes(), self.core.roster.read());
        // Another shard's nodes are known by their label.
        let labelled = nodes
            .iter()
            .filter(|it| self.peers().is_some() && it.fleet() == Some(self.name()));
        let names = BTreeSet::from_iter(
            roster
                .members()
                .map(|it| &*it.name)
                .chain(labelled.map(|it| &*it.metadata.name)),
        );
        let bound = Vec::from_iter(names.into_iter().flat_map(|it| cluster.pods_of(it)));
        let bound_uids = BTreeSet::from_iter(bound.iter().map(|it| &it.metadata.uid));
        let waiting = unbound
            .iter()
            .flatten()
            .filter(|it| !bound_uids.contains(&it.metadata.uid));
        let found = bound.iter().chain(waiting).filter_map(|pod| {
            let row = roster.pod_row(pod);
            let text = format!(
                "{}/{} {} {}",
                row.namespace, row.name, row.status, row.reason
            )
            .to_lowercase();
            let has = |word: &&str| match word.split_once('=') {
                Some((key, value)) => pod.metadata.labels.iter().any(|it| {
                    it.1.eq_ignore_ascii_case(value)
                        && format!("/{}", it.0.to_lowercase()).ends_with(&format!("/{key}"))
                }),
                None => text.contains(word) || row.node == *word,
            };
            words.iter().all(has).then_some(row)
        });
        (sorted(found.collect()), unbound.is_some())
    }

    /// A node, and the DRA devices that its pods have been allocated, which takes reading their claims.
    pub async fn node_with_allocations(&self, name: &str) -> Result<NodeDetail, Refusal> {
        let (mut detail, cluster) = (self.node(name).await?, &self.core.cluster);
        let mut users = BTreeMap::<_, Vec<_>>::new();
        for pod in live_pods(cluster, name) {
            let own = pod
                .spec
                .resource_claims
                .iter()
                .filter_map(|it| it.resource_claim_name.as_ref());
            let made = pod
                .status
                .resource_claim_statuses
                .iter()
                .filter_map(|it| it.resource_claim_name.as_ref());
            let implied = pod
                .status
                .extended_resource_claim_status
                .iter()
                .map(|it| &it.resource_claim_name);
            for claim in own.chain(made).chain(implied) {
                users
                    .entry((pod.metadata.namespace.to_string(), claim.clone()))
                    .or_default()
                    .push(pod.full_name());
            }
        }
        for claim in detail
            .report
            .holdings
            .claims
            .iter()
            .filter(|it| it.prepared)
        {
            users.remove(&(claim.namespace.clone(), claim.name.clone()));
        }
        let reads = users
            .keys()
            .map(|(namespace, claim)| timeout(PATIENCE, cluster.allocation(namespace, claim)));
        for (allocation, pods) in join_all(reads).await.into_iter().zip(users.values()) {
            let Ok(Ok(allocation)) = allocation else {
                let problem = &mut detail.node.state.problem;
                problem.get_or_insert(
                    "a claim cannot be read, so a DRA device that reads as free may be allocated"
                        .to_owned(),
                );
                continue;
            };
            for allocated in allocation {
                let mut all = detail.dra_devices.iter_mut();
                let device =
                    all.find(|it| (&it.driver, &it.name) == (&allocated.driver, &allocated.device));
                device
                    .into_iter()
                    .for_each(|it| it.awaited_by.extend_from_slice(pods));
            }
        }
        Ok(detail)
    }
}
