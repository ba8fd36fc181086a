//! The nodes of a fleet, by pool and by name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fauxlet_formats::Pool;
use fauxlet_model::PodRow;
use fauxlet_model::api::{Pod, Uid};
use futures::future::{JoinAll, join_all};
use parking_lot::Mutex;
use serde::Serialize;
use tokio::task::coop::{Unconstrained, unconstrained};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::Refusal;
use super::cluster_view::{ClusterView, ResourceRow};
use crate::cluster::Cluster;
use crate::host;

pub fn node_name(pool: &str, index: u32) -> String {
    format!("{pool}-{index}")
}

/// The pool and the index in a node's name.
pub fn split_node_name(name: &str) -> Option<(&str, u32)> {
    let (pool, digits) = name.rsplit_once('-')?;
    let plain = digits == "0" || digits.starts_with(|first| ('1'..='9').contains(&first));
    Some((pool, digits.parse().ok().filter(|_| plain)?))
}

/// What nodes are listed by. An adopted node's name may have no index.
pub fn node_order(name: &str) -> (&str, Option<u32>) {
    split_node_name(name).map_or((name, None), |(pool, index)| (pool, Some(index)))
}

/// Waits for a future of each of many nodes, in time that is linear in their number.
///
/// Under tokio's budget only 128 of them would get on in each poll, and all the others would be
/// polled in vain. None may be a loop that is always ready.
pub fn join_nodes<I>(futures: I) -> Unconstrained<JoinAll<I::Item>>
where
    I: IntoIterator,
    I::Item: Future,
{
    unconstrained(join_all(futures))
}

/// A node at one moment.
#[derive(Clone, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Node)]
pub struct NodeView {
    /// Its name.
    #[schema(value_type = String)]
    pub name: Arc<str>,
    /// Its pool.
    pub pool: String,
    /// Whether somebody else created its Node. Its pool then only lends it its settings.
    pub adopted: bool,
    /// How it reaches its built-in plugins: `unix` or `memory`.
    pub transport: &'static str,
    /// The IDs of the faults that have begun on it and from which it has not recovered.
    pub faults: Vec<u64>,
    /// What the API server has of it. All else is the node's own view.
    pub cluster: ClusterView,
    /// Its power, readiness and boot ID.
    #[serde(flatten)]
    pub state: host::NodeState,
}

/// A node with all that it holds.
#[derive(Serialize, ToSchema)]
pub struct NodeDetail {
    /// What a list shows of it.
    #[serde(flatten)]
    pub node: NodeView,
    /// Its pods, devices, claims, plugins and calls.
    #[serde(flatten)]
    pub report: host::NodeReport,
    /// The devices in its ResourceSlices. Its claims tell which are in use.
    #[serde(rename = "draDevices")]
    pub dra_devices: Vec<DraDevice>,
    /// What its Node has and its pods ask for, as the API server has it.
    pub resources: Vec<ResourceRow>,
    /// The pods that the API server has bound to it.
    #[serde(rename = "boundPods")]
    pub bound_pods: Vec<PodRow>,
}

/// A running node.
pub struct Member {
    pub name: Arc<str>,
    pub index: u32,
    pub pool: Arc<Pool>,
    pub in_memory: bool,
    /// The most that it may keep open.
    pub open_files: u64,
    /// The UID of its Node, if somebody else created that.
    pub adopted: Option<Uid>,
    pub handle: host::NodeHandle,
    /// Cancelled when it leaves the fleet.
    pub gone: CancellationToken,
    pub faults: Mutex<BTreeSet<u64>>,
    /// Held while a fault deletes its Node.
    pub deletion: tokio::sync::Mutex<()>,
}

impl Member {
    pub fn view(&self, cluster: &Cluster) -> NodeView {
        NodeView {
            cluster: ClusterView::of(cluster, &self.name),
            name: self.name.clone(),
            pool: self.pool.name.clone(),
            adopted: self.adopted.is_some(),
            transport: if self.in_memory { "memory" } else { "unix" },
            faults: self.faults.lock().iter().copied().collect(),
            state: self.handle.state().borrow().clone(),
        }
    }

    /// Waits until it is up, connected and Ready with its devices published, or has left.
    pub async fn settled(&self) {
        let mut state = self.handle.state();
        let settled = async { state.wait_for(|state| state.settled).await.is_ok() };
        self.gone.run_until_cancelled(settled).await;
    }

    /// Whether somebody else has its Node.
    pub fn is_lost(&self) -> bool {
        self.handle.state().borrow().is_lost
    }

    pub async fn stop(&self) {
        self.gone.cancel();
        self.handle.stop().await;
    }
}

/// A pool and its nodes, by index.
pub struct Group {
    pub pool: Arc<Pool>,
    pub members: Vec<Arc<Member>>,
}

/// Every pool, and every adopted node, by name.
#[derive(Default)]
pub struct Roster {
    pub groups: BTreeMap<String, Group>,
    adopted: BTreeMap<String, Arc<Member>>,
    /// A running sum, since every adoption asks for it.
    open_files: u64,
}

impl Roster {
    pub fn members(&self) -> impl Iterator<Item = &Arc<Member>> {
        let own = self.groups.values().flat_map(|group| &group.members);
        own.chain(self.adopted.values())
    }

    pub fn group(&self, name: &str) -> Result<&Group, Refusal> {
        let unknown = || Refusal::unknown("pool", name, self.groups.keys().map(String::as_str));
        self.groups.get(name).ok_or_else(unknown)
    }

    pub fn find(&self, name: &str) -> Option<&Arc<Member>> {
        let own = split_node_name(name).and_then(|(pool, index)| {
            let members = &self.groups.get(pool)?.members;
            members.get(members.binary_search_by_key(&index, |it| it.index).ok()?)
        });
        own.or_else(|| self.adopted.get(name))
    }

    /// With its node's latest warning about it, if that node is here.
    pub fn pod_row(&self, pod: &Pod) -> PodRow {
        let state = self.find(&pod.spec.node_name).map(|it| it.handle.state());
        let state = state.as_ref().map(|it| it.borrow());
        let warning = state
            .as_ref()
            .and_then(|it| it.warnings.get(&pod.metadata.uid));
        let silence = state.as_ref().and_then(|it| match it {
            it if it.boot_id.is_empty() => Some("is off"),
            it if !it.kubelet_running => Some("has no kubelet running"),
            it => it.is_cut_off.then_some("is cut off from the API server"),
        });
        PodRow::of(pod, warning, silence, host::time_of_day())
    }

    pub fn member(&self, name: &str) -> Result<Arc<Member>, Refusal> {
        let unknown = || Refusal::unknown("node", name, self.members().map(|member| &*member.name));
        self.find(name).cloned().ok_or_else(unknown)
    }

    /// How many open files its members may take between them.
    pub fn open_files(&self) -> u64 {
        self.open_files
    }

    /// Enters a pool's new shape, and returns the nodes that have left it.
    pub fn regroup(
        &mut self,
        name: &str,
        pool: Option<Arc<Pool>>,
        joined: Vec<Arc<Member>>,
    ) -> Vec<Arc<Member>> {
        let before = self.groups.remove(name);
        let mut members = before.map(|group| group.members).unwrap_or_default();
        self.open_files += joined.iter().map(|it| it.open_files).sum::<u64>();
        members.extend(joined);
        let count = pool.as_ref().map_or(0, |pool| pool.count);
        let left = members.split_off(members.partition_point(|it| it.index < count));
        self.open_files -= left.iter().map(|it| it.open_files).sum::<u64>();
        if let Some(pool) = pool {
            self.groups.insert(name.to_owned(), Group { pool, members });
        }
        left
    }

    /// Enters an adopted node.
    pub fn adopt(&mut self, member: Arc<Member>) {
        self.release(&member.name);
        self.open_files += member.open_files;
        self.adopted.insert(member.name.to_string(), member);
    }

    /// Takes an adopted node out, if it is there.
    pub fn release(&mut self, name: &str) {
        if let Some(member) = self.adopted.remove(name) {
            self.open_files -= member.open_files;
        }
    }
}

/// A device in one of a node's ResourceSlices.
#[derive(Serialize, ToSchema)]
pub struct DraDevice {
    pub driver: String,
    pub name: String,
    /// False while its driver reports it as unhealthy.
    pub healthy: bool,
    /// The pods to which it is allocated, and for which it has not been prepared.
    #[serde(rename = "awaitedBy")]
    pub awaited_by: Vec<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_node_has_one_spelling() {
        assert_eq!(split_node_name("a-1-10"), Some(("a-1", 10)));
        assert_eq!(split_node_name("a-0"), Some(("a", 0)));
        for name in ["a", "a-", "a-01", "a-+1", "a-x", "a-99999999999"] {
            assert_eq!(split_node_name(name), None, "{name}");
        }
    }
}
