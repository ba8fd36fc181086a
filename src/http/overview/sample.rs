//! The fleet at one moment. Samples are taken only for a reader, so nodes do nothing to be watched.

use std::sync::{Arc, Weak};
use std::time::Duration;

use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

use super::patch;
use super::patch::Texts;
use crate::fleet::{FaultSummary, Running};
use crate::http::shards::Shards;

/// A sample holds for so many times as long as it took, which keeps a large fleet's cost down.
const REST: u32 = 20;
const SHORTEST_LIFE: Duration = Duration::from_millis(250);
const LONGEST_LIFE: Duration = Duration::from_secs(3);

#[derive(Serialize)]
pub struct Sample {
    nodes: Texts,
    faults: Texts,
    problems: Vec<String>,
    #[serde(skip)]
    stale_at: Instant,
}

impl Sample {
    pub async fn take(fleet: &Arc<Running>) -> Self {
        let began = Instant::now();
        let (nodes, faults, mut problems) = match Shards::of(fleet) {
            Some(shards) => shards.overview().await,
            None => (own_nodes(fleet).await, fleet.faults(), Vec::new()),
        };
        let stale = "the API server does not answer, so what is shown of the cluster is old";
        problems.extend(fleet.has_outage().then(|| stale.to_owned()));
        let faults = faults.into_iter().map(FaultSummary::from);
        Self {
            nodes,
            faults: faults.map(|it| (it.id.to_string(), text(&it))).collect(),
            problems,
            stale_at: Instant::now() + (began.elapsed() * REST).clamp(SHORTEST_LIFE, LONGEST_LIFE),
        }
    }

    pub async fn grown_stale(&self) {
        sleep_until(self.stale_at).await;
    }

    /// The merge patch that leads from an earlier sample to this one.
    pub fn since(&self, old: &Self) -> Map<String, Value> {
        let parts = [
            ("nodes", patch::of_texts(&old.nodes, &self.nodes)),
            ("faults", patch::of_texts(&old.faults, &self.faults)),
        ];
        let changed = parts.into_iter().filter(|(_, part)| !part.is_empty());
        let mut patch: Map<_, _> = changed
            .map(|(key, part)| (key.to_owned(), Value::from(part)))
            .collect();
        if self.problems != old.problems {
            patch.insert("problems".to_owned(), json!(self.problems));
        }
        patch
    }
}

/// The nodes that this process plays.
pub async fn own_nodes(fleet: &Running) -> Texts {
    let summaries = fleet.summaries().await;
    summaries
        .map(|it| (it.node.name.to_string(), text(&it)))
        .collect()
}

pub fn text(summary: &impl Serialize) -> Box<RawValue> {
    to_raw_value(summary).expect("a summary has only strings for keys")
}

/// Lets all followers share one sample, which goes with the last of them.
#[derive(Default)]
pub struct Sampler(Mutex<Weak<Sample>>);

impl Sampler {
    pub async fn current(&self, fleet: &Arc<Running>) -> Arc<Sample> {
        let mut latest = self.0.lock().await;
        if let Some(sample) = latest.upgrade().filter(|it| it.stale_at > Instant::now()) {
            return sample;
        }
        let sample = Arc::new(Sample::take(fleet).await);
        *latest = Arc::downgrade(&sample);
        sample
    }
}
