//! Every node and every fault in brief, for those who watch the whole fleet.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::Fault;
use fauxlet_model::api::Labels;
use fauxlet_model::{DeviceUse, GpuReading, Holdings};
use k8s_openapi::jiff::Timestamp;
use serde::Serialize;
use tokio::time::timeout;
use utoipa::ToSchema;

use super::faults::{FaultState, FaultView, Times};
use super::nodes::{DraDevice, Member, NodeView, join_nodes};
use super::running::{Core, Running};

/// How many of a fault's targets its summary names.
const NAMED: usize = 3;

/// How long a busy node may hold up the news of the others.
const COUNT_TIME: Duration = Duration::from_secs(2);

/// A node with its labels and the use of its devices.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeSummary {
    /// What a list shows of it.
    #[serde(flatten)]
    pub node: NodeView,
    /// Those of its Node, or its pool's while it has no Node.
    #[schema(value_type = BTreeMap<String, String>)]
    labels: Labels,
    /// The devices of its device plugins and DRA drivers, of which it has none while it is
    /// off. It is absent if the node is too busy to count them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    device_use: Option<DeviceUse>,
    /// The IDs of the faults whose turn on it is still to come.
    upcoming: Vec<u64>,
    /// The shard that plays it, as `0/3`, if the fleet is split.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    shard: Option<String>,
}

/// A fault, with counts in place of each target's progress.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct FaultSummary {
    pub id: u64,
    kind: &'static str,
    /// The state of the target that has come least far.
    state: FaultState,
    /// What was asked for, with its defaults filled in.
    #[schema(value_type = Object)]
    request: Fault,
    /// When it was accepted.
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    /// When it took hold of the first target.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime, nullable = false)]
    first_active_at: Option<Timestamp>,
    /// When the last target reached each state.
    #[serde(flatten)]
    times: Times,
    /// The first three of its nodes, or its component.
    #[schema(value_type = Vec<String>)]
    first_targets: Vec<Arc<str>>,
    /// How many targets are in each state that has any.
    #[schema(value_type = BTreeMap<String, usize>)]
    counts: BTreeMap<&'static str, usize>,
    /// The first error of a target, after that target's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    error: Option<String>,
}

impl From<FaultView> for FaultSummary {
    fn from(fault: FaultView) -> Self {
        let targets = || fault.progress.iter();
        let mut counts = BTreeMap::new();
        targets().for_each(|each| *counts.entry(each.state.name()).or_default() += 1);
        Self {
            first_targets: targets().take(NAMED).map(|it| it.target.clone()).collect(),
            first_active_at: targets().filter_map(|it| it.times.active_at).min(),
            counts,
            id: fault.id,
            error: fault.error,
            kind: fault.kind,
            state: fault.state,
            request: fault.request,
            created_at: fault.created_at,
            times: fault.times,
        }
    }
}

impl Running {
    /// The GPUs of each node that has any and is in reach.
    pub async fn read_gpus(&self) -> Vec<(Arc<str>, Vec<GpuReading>)> {
        let mut members = self.core.members();
        members.retain(|it| !it.pool.hardware().gpus.is_empty());
        let readings = join_nodes(Vec::from_iter(
            members.iter().map(|it| it.handle.read_gpus()),
        ))
        .await;
        let named = members.iter().zip(readings);
        named
            .filter_map(|(it, gpus)| Some((it.name.clone(), gpus?)))
            .collect()
    }

    pub fn has_outage(&self) -> bool {
        super::outage::is_on(&self.core.cluster)
    }

    /// Every node, in no order.
    pub async fn summaries(&self) -> impl Iterator<Item = NodeSummary> {
        let members = self.core.members();
        let count = |member| timeout(COUNT_TIME, self.core.device_use(member));
        let counts = join_nodes(
            members
                .iter()
                .map(Arc::as_ref)
                .map(count)
                .collect::<Vec<_>>(),
        )
        .await;
        let shard = self.peers().map(|peers| peers.own().to_string());
        let mut upcoming = BTreeMap::<_, Vec<_>>::new();
        for fault in self.faults() {
            for turn in fault
                .progress
                .into_iter()
                .filter(|it| it.state == FaultState::Pending)
            {
                upcoming.entry(turn.target).or_default().push(fault.id);
            }
        }
        let counted = members.into_iter().zip(counts);
        counted.map(move |(member, counts)| NodeSummary {
            node: super::outage::view(&self.core.cluster, &member),
            labels: self.core.labels(&member),
            device_use: counts.ok().flatten(),
            upcoming: upcoming.remove(&member.name).unwrap_or_default(),
            shard: shard.clone(),
        })
    }
}

impl Core {
    fn labels(&self, member: &Member) -> Labels {
        match self.cluster.node(&member.name) {
            Some(object) => object.metadata.labels.clone(),
            None => member.pool.labels_of(member.index).into_iter().collect(),
        }
    }

    async fn device_use(&self, member: &Member) -> Option<DeviceUse> {
        let mut counts = member.handle.device_use().await?;
        if !member.handle.state().borrow().boot_id.is_empty() {
            let slices = self.cluster.slices(&member.name);
            let published = slices.iter().map(|it| it.devices.len()).sum::<usize>();
            counts.total += published;
            counts.free += published.saturating_sub(counts.dra_not_free);
        }
        Some(counts)
    }

    pub(super) fn dra_devices(&self, node: &str, holdings: &Holdings) -> Vec<DraDevice> {
        let slices = self.cluster.slices(node);
        let devices = slices.iter().flat_map(|slice| {
            slice.devices.iter().map(|name| DraDevice {
                driver: slice.driver.clone(),
                name: name.clone(),
                awaited_by: Vec::new(),
                healthy: !(holdings.unhealthy_dra_devices.iter())
                    .any(|(driver, device)| (driver, device) == (&slice.driver, name)),
            })
        });
        devices.collect()
    }
}
