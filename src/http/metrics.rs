//! `/metrics`. No series has a node or a pod as a label, so their number does not grow with the fleet.

use std::collections::BTreeMap;

use axum::response::IntoResponse;
use http::{StatusCode, header};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, NoLabelSet, text};
use prometheus_client::metrics::MetricType;
use prometheus_client::registry::Registry;
use tokio::runtime::Handle;

use super::extract::Fleet;
use super::problem::Problem;
use crate::fleet::{FaultState, NodeView, Running};
use crate::memory::LIVE_HEAP;

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Gives Prometheus metrics.
#[utoipa::path(
    get,
    path = "/metrics",
    responses((status = OK, description = "The metrics.", body = String, content_type = "application/openmetrics-text")),
)]
pub async fn metrics(Fleet(fleet): Fleet) -> Result<impl IntoResponse, Problem> {
    let mut registry = Registry::with_prefix("fauxlet");
    let families = of_nodes(&fleet)
        .into_iter()
        .chain(of_faults(&fleet))
        .chain(of_traffic(&fleet));
    families.for_each(|family| registry.register_collector(Box::new(family)));
    let mut body = String::new();
    text::encode(&mut body, &registry)
        .map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))?;
    Ok(([(header::CONTENT_TYPE, MEDIA_TYPE)], body))
}

/// The series of one metric, as they are at a scrape.
#[derive(Debug)]
struct Family {
    name: &'static str,
    help: &'static str,
    kind: MetricType,
    series: BTreeMap<Vec<(&'static str, String)>, u64>,
}

impl Family {
    fn gauge(name: &'static str, help: &'static str) -> Self {
        Self {
            name,
            help,
            kind: MetricType::Gauge,
            series: BTreeMap::new(),
        }
    }

    fn counter(name: &'static str, help: &'static str) -> Self {
        Self {
            kind: MetricType::Counter,
            ..Self::gauge(name, help)
        }
    }

    fn add(&mut self, labels: &[(&'static str, &str)], value: u64) {
        let labels = labels
            .iter()
            .map(|(name, value)| (*name, (*value).to_owned()));
        *self.series.entry(labels.collect()).or_default() += value;
    }

    fn of(mut self, value: u64) -> Self {
        self.add(&[], value);
        self
    }

    fn by<'a>(
        mut self,
        label: &'static str,
        values: impl IntoIterator<Item = (&'a str, u64)>,
    ) -> Self {
        for (name, value) in values {
            self.add(&[(label, name)], value);
        }
        self
    }
}

impl Collector for Family {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        let mut family = encoder.encode_descriptor(self.name, self.help, None, self.kind)?;
        for (labels, value) in &self.series {
            let mut series = family.encode_family(labels)?;
            match self.kind {
                MetricType::Counter => series.encode_counter::<NoLabelSet, _, u64>(value, None)?,
                _ => series.encode_gauge(value)?,
            }
        }
        Ok(())
    }
}

fn of_nodes(fleet: &Running) -> Vec<Family> {
    let (pools, nodes) = (fleet.pools(), fleet.nodes());
    let by_pool = |name, help, value: fn(&NodeView) -> u64| {
        let empty = pools.iter().map(|pool| (pool.name.as_str(), 0));
        let values = nodes.iter().map(|node| (node.pool.as_str(), value(node)));
        Family::gauge(name, help).by("pool", empty.chain(values))
    };
    let tasks = Handle::current().metrics().num_alive_tasks();
    let heap = LIVE_HEAP.get().map_or(0, |read| read());
    vec![
        Family::gauge("ready", "1 once /readyz answers 200.").of(fleet.readiness().ready.into()),
        Family::gauge("tasks", "Asynchronous tasks in the process.").of(tasks as u64),
        Family::gauge("heap_bytes", "Bytes that are allocated.").of(heap as u64),
        by_pool("nodes", "Nodes.", |_| 1),
        by_pool("nodes_running", "Nodes whose kubelet runs.", |node| {
            node.state.kubelet_running.into()
        }),
        by_pool(
            "nodes_settled",
            "Nodes that are up, connected and Ready, with their devices published.",
            |node| node.state.settled.into(),
        ),
        by_pool("pods", "Pods on the nodes.", |node| {
            node.state.pod_count as u64
        }),
    ]
}

fn of_faults(fleet: &Running) -> Vec<Family> {
    let mut live = Family::gauge("faults", "Faults that have not recovered.");
    for fault in fleet.faults() {
        for state in [
            FaultState::Pending,
            FaultState::Active,
            FaultState::Recovering,
        ] {
            live.add(
                &[("kind", fault.kind), ("state", state.name())],
                (fault.state == state).into(),
            );
        }
    }
    vec![
        live,
        Family::counter("faults_added", "Faults accepted.").by("kind", fleet.fault_totals()),
        Family::counter("journal_entries", "Entries written to the journal.")
            .by("kind", fleet.journal().totals()),
    ]
}

fn of_traffic(fleet: &Running) -> Vec<Family> {
    let stats = fleet.traffic();
    let mut requests = Family::counter(
        "apiserver_requests",
        "Requests to the API server. Each try counts.",
    );
    for ((class, outcome), count) in stats.requests {
        requests.add(
            &[("class", class.name()), ("outcome", outcome.name())],
            count,
        );
    }
    let queued = stats
        .queued
        .iter()
        .map(|(class, count)| (class.name(), *count as u64));
    vec![
        requests,
        Family::gauge(
            "apiserver_requests_queued",
            "Requests that wait for their turn.",
        )
        .by("class", queued),
        Family::counter(
            "events_shed",
            "Events dropped because the API server was behind.",
        )
        .of(stats.events_shed),
        Family::counter(
            "late_leases",
            "Lease renewals that took longer than their interval.",
        )
        .of(stats.late_leases),
    ]
}
