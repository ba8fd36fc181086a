//! The faults of a fleet and how far each has come.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{Action, Fault};
use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use crate::memory::room;

/// How many faults may be under way at once.
pub const MAX_LIVE: usize = 1000;

/// How many recovered faults are remembered, and how many targets they may have between them.
const KEPT_FAULTS: usize = 1000;
const KEPT_TARGETS: usize = 200_000;

/// How far a fault has come. It only ever moves on, and may pass a state in an instant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(
    Serialize,
    Deserialize,
    ToSchema,
    JsonSchema,
    IntoStaticStr,
    VariantArray
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum FaultState {
    /// It has not taken hold yet.
    Pending,
    /// It has taken hold.
    Active,
    /// It has ended, but a node is not back yet.
    Recovering,
    /// It has ended and its nodes are up, connected and Ready, with their devices published.
    Recovered,
}

impl FaultState {
    /// The state as users write it.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// A fault at one moment.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = FaultStatus)]
pub struct FaultView {
    /// Counts from 1, anew in each start of fauxlet. Shards leave gaps.
    pub id: u64,
    /// The fault's kind.
    pub kind: &'static str,
    /// The state of the target that has come least far.
    pub state: FaultState,
    /// The nodes chosen, in the order of their turns.
    #[schema(value_type = Vec<String>)]
    pub nodes: Vec<Arc<str>>,
    /// The seed of what it has drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, format = "uint64")]
    pub seed: Option<u64>,
    /// What was asked for, with its defaults filled in.
    #[schema(value_type = Object)]
    pub request: Fault,
    /// When it was accepted.
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
    /// When the last target reached each state.
    #[serde(flatten)]
    pub times: Times,
    /// The first error of a target, after that target's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub error: Option<String>,
    /// One entry for each node, or one for a component or a program.
    pub progress: Vec<Progress>,
}

/// How far a fault has come on one target.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[schema(as = FaultProgress)]
pub struct Progress {
    /// A node, a component of the control plane or a program.
    #[schema(value_type = String)]
    pub target: Arc<str>,
    /// Its state.
    pub state: FaultState,
    /// When it reached each state.
    #[serde(flatten)]
    pub times: Times,
    /// How many containers a `container-exit` has ended here.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub containers: Option<usize>,
    /// How many containers, checkpoints or Nodes a kind that happens once has hit here. For a program, how many writes or changes, once it has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub hits: Option<usize>,
    /// Why the fault could not be carried out or undone, or that it has hit nothing anywhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub error: Option<String>,
}

impl Progress {
    pub fn pending(target: Arc<str>) -> Self {
        Self {
            target,
            state: FaultState::Pending,
            times: Times::default(),
            containers: None,
            hits: None,
            error: None,
        }
    }
}

/// The moments of a fault. One that was ended before its turn has only the last.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = FaultTimes)]
pub struct Times {
    /// When it took hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime, nullable = false)]
    pub active_at: Option<Timestamp>,
    /// When its cause was taken away.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime, nullable = false)]
    pub ended_at: Option<Timestamp>,
    /// When it was over.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime, nullable = false)]
    pub recovered_at: Option<Timestamp>,
}

/// An accepted fault, shared between the task that runs it and those who ask about it.
pub struct Record {
    pub id: u64,
    pub fault: Fault,
    /// Cancelled to end the fault early.
    pub healed: CancellationToken,
    pub seed: u64,
    created_at: Timestamp,
    progress: Mutex<Vec<Progress>>,
}

impl Record {
    pub fn new(id: u64, fault: Fault, seed: u64, targets: Vec<Arc<str>>) -> Self {
        Self {
            id,
            fault,
            healed: CancellationToken::new(),
            seed,
            created_at: Timestamp::now(),
            progress: Mutex::new(targets.into_iter().map(Progress::pending).collect()),
        }
    }

    /// Moves the target whose turn is `turn` on.
    pub fn advance(
        &self,
        turn: usize,
        state: FaultState,
        error: Option<String>,
    ) -> Option<Progress> {
        let mut all = self.progress.lock();
        let progress = all.get_mut(turn)?;
        let now = Some(Timestamp::now());
        match state {
            FaultState::Pending => {}
            FaultState::Active => progress.times.active_at = now,
            FaultState::Recovering => progress.times.ended_at = now,
            FaultState::Recovered => progress.times.recovered_at = now,
        }
        progress.state = state;
        progress.error = error.or(progress.error.take());
        Some(progress.clone())
    }

    pub fn count_hits(&self, turn: usize, hits: Option<usize>) {
        if let Some(progress) = self.progress.lock().get_mut(turn) {
            progress.hits = hits.map(|it| it + progress.hits.unwrap_or(0));
            progress.containers = progress
                .hits
                .filter(|_| self.fault.action.ends_containers());
        }
    }

    fn is_over(&self) -> bool {
        let progress = self.progress.lock();
        progress.iter().all(|it| it.state == FaultState::Recovered)
    }

    pub fn view(&self) -> FaultView {
        let (fault, progress) = (self.fault.clone(), self.progress.lock().clone());
        let seed = fault.is_random().then_some(self.seed);
        FaultView::new(self.id, fault, seed, self.created_at, progress)
    }
}

impl FaultView {
    /// Sums up the progress of a fault's targets.
    pub fn new(
        id: u64,
        fault: Fault,
        seed: Option<u64>,
        created_at: Timestamp,
        mut progress: Vec<Progress>,
    ) -> Self {
        let state = least(&progress);
        let is_final = fault.every.is_none() || state == FaultState::Recovered;
        if let Some(miss) = miss(&fault.action, &progress).filter(|_| is_final) {
            progress
                .iter_mut()
                .for_each(|each| each.error = Some(miss.to_owned()));
        }
        let last = |reached, time: fn(&Times) -> Option<Timestamp>| {
            let times = progress.iter().filter_map(|each| time(&each.times));
            times.max().filter(|_| state >= reached)
        };
        let nodes = progress.iter().filter(|_| fault.action.has_nodes());
        Self {
            id,
            kind: fault.action.kind(),
            state,
            nodes: nodes.map(|each| each.target.clone()).collect(),
            seed,
            request: fault,
            created_at,
            times: Times {
                active_at: last(FaultState::Active, |times| times.active_at),
                ended_at: last(FaultState::Recovering, |times| times.ended_at),
                recovered_at: last(FaultState::Recovered, |times| times.recovered_at),
            },
            error: (progress.iter())
                .find_map(|it| Some(format!("{}: {}", it.target, it.error.as_ref()?))),
            progress,
        }
    }
}

/// What a kind that happens once has lacked, if it has hit nothing on any of its nodes.
pub fn miss(action: &Action, progress: &[Progress]) -> Option<&'static str> {
    let has_missed = progress.iter().all(|each| each.hits == Some(0));
    (has_missed && action.is_one_shot()).then_some(action.miss())
}

fn least(progress: &[Progress]) -> FaultState {
    let states = progress.iter().map(|each| each.state);
    states.min().unwrap_or(FaultState::Recovered)
}

/// Every fault under way, and the newest of those that are over.
#[derive(Default)]
pub struct Records {
    by_id: BTreeMap<u64, Arc<Record>>,
    last_id: u64,
    /// How many of each kind have been accepted.
    totals: BTreeMap<&'static str, u64>,
}

impl Records {
    pub fn last_id(&self) -> u64 {
        self.last_id
    }

    pub fn get(&self, id: u64) -> Option<Arc<Record>> {
        self.by_id.get(&id).cloned()
    }

    pub fn all(&self) -> Vec<Arc<Record>> {
        self.by_id.values().cloned().collect()
    }

    pub fn totals(&self) -> BTreeMap<&'static str, u64> {
        self.totals.clone()
    }

    pub fn live(&self) -> usize {
        self.by_id.values().filter(|it| !it.is_over()).count()
    }

    pub fn insert(&mut self, record: Arc<Record>) {
        *self.totals.entry(record.fault.action.kind()).or_default() += 1;
        self.last_id = self.last_id.max(record.id);
        self.by_id.insert(record.id, record);
        self.forget_the_oldest();
    }

    fn forget_the_oldest(&mut self) {
        let (mut faults, mut targets) = (0, 0);
        let mut forgotten = Vec::new();
        for record in self.by_id.values().rev() {
            if record.is_over() {
                faults += 1;
                targets += record.progress.lock().len();
                if faults > room(KEPT_FAULTS) || targets > KEPT_TARGETS {
                    forgotten.push(record.id);
                }
            }
        }
        for id in forgotten {
            self.by_id.remove(&id);
        }
    }
}
