//! The fleet's nodes and pods as the API server has them, which is what kubectl shows.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{Quantity, Quirks};
use fauxlet_model::api::Pod;
use fauxlet_model::{PodRow, pod_requests};
use serde::Serialize;
use tokio::time::Instant;
use utoipa::ToSchema;

use crate::cluster::Cluster;

/// The pods that have no node, and when they were listed.
pub type Unbound = tokio::sync::Mutex<Option<(Instant, Option<Vec<Arc<Pod>>>)>>;

/// A node as the API server has it.
#[derive(Clone, Serialize, ToSchema)]
pub struct ClusterView {
    /// `Ready`, `NotReady` or `Unknown` as for kubectl, or `Absent` if it has no Node.
    status: &'static str,
    cordoned: bool,
    /// Each as `KEY=VALUE:EFFECT`.
    taints: Vec<String>,
    /// How many pods are bound to it and have not ended.
    pods: usize,
}

/// One resource of a Node, in quantities.
#[derive(Serialize, ToSchema)]
pub struct ResourceRow {
    name: String,
    #[schema(value_type = String)]
    capacity: Quantity,
    #[schema(value_type = String)]
    allocatable: Quantity,
    /// By the pods that are bound to it and have not ended.
    #[schema(value_type = String)]
    requested: Quantity,
}

pub fn live_pods(cluster: &Cluster, node: &str) -> Vec<Arc<Pod>> {
    let mut pods = cluster.pods_of(node);
    pods.retain(|it| !it.status.phase.is_terminal());
    pods
}

impl ClusterView {
    pub fn of(cluster: &Cluster, name: &str) -> Self {
        let node = cluster.node(name);
        let taints = node.iter().flat_map(|it| it.spec.taints.iter()).map(|it| {
            let sign = if it.value.is_empty() { "" } else { "=" };
            format!("{}{sign}{}:{}", it.key, it.value, it.effect)
        });
        Self {
            status: match &node {
                None => "Absent",
                Some(node) if node.status.is_ready() => "Ready",
                Some(node) if node.status.condition("Ready").is_some() => "NotReady",
                Some(_) => "Unknown",
            },
            cordoned: node.as_ref().is_some_and(|it| it.spec.unschedulable),
            taints: taints.collect(),
            pods: live_pods(cluster, name).len(),
        }
    }
}

pub fn resources(cluster: &Cluster, name: &str) -> Vec<ResourceRow> {
    let Some(node) = cluster.node(name) else {
        return Vec::new();
    };
    let quirks = Quirks::select(
        None,
        cluster.version().modelled(),
        &BTreeMap::new(),
        &Default::default(),
    );
    let requests = Vec::from_iter(
        live_pods(cluster, name)
            .iter()
            .map(|it| pod_requests(it, quirks)),
    );
    let row = |(name, capacity): (&String, &Quantity)| ResourceRow {
        requested: match &**name {
            "pods" => Quantity::from_units(requests.len() as i64),
            _ => requests.iter().filter_map(|it| it.get(name)).sum(),
        },
        allocatable: node
            .status
            .allocatable
            .get(name)
            .copied()
            .unwrap_or_default(),
        capacity: *capacity,
        name: name.clone(),
    };
    node.status.capacity.iter().map(row).collect()
}

pub fn sorted(mut rows: Vec<PodRow>) -> Vec<PodRow> {
    rows.sort_unstable_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
    rows
}
