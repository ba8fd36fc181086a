//! Watches Nodes and pods, and notes when each gets somewhere.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use fauxlet_e2e::load::{Outline, Wire};
use parking_lot::{Mutex, MutexGuard};
use tokio::task::JoinSet;

use crate::objects::{LEASES, NODES, PODS};

/// How long any one stage may take.
pub const PATIENCE: Duration = Duration::from_secs(1800);
const POLL: Duration = Duration::from_millis(20);

pub struct Observer {
    seen: Arc<Mutex<Seen>>,
    watches: JoinSet<Result<()>>,
}

#[derive(Default)]
pub struct Seen {
    pub ready: HashSet<String>,
    /// The Nodes that the controllers have finished with.
    pub open: HashSet<String>,
    /// The Nodes that have gone from Ready to anything else.
    pub lost: HashSet<String>,
    /// When each pod that does not run yet was first seen on its node.
    bound: HashMap<String, Instant>,
    running: HashSet<String>,
    /// How long each running pod took from there.
    pub latencies: Vec<Duration>,
    pub ended: HashSet<String>,
    pub gone: usize,
}

impl Seen {
    fn node(&mut self, node: &Outline) {
        let name = node.name();
        if node.is_ready() {
            self.ready.insert(name.to_owned());
        } else if self.ready.remove(name) {
            self.lost.insert(name.to_owned());
        }
        if node.is_open() {
            self.open.insert(name.to_owned());
        }
    }

    fn pod(&mut self, pod: &Outline, is_gone: bool) {
        self.gone += usize::from(is_gone);
        let name = pod.name();
        self.ended
            .extend((pod.phase() == "Succeeded").then(|| name.to_owned()));
        if self.running.contains(name) {
            return;
        }
        let bound = *self.bound.entry(name.into()).or_insert_with(Instant::now);
        if pod.phase() == "Running" {
            self.bound.remove(name);
            self.running.insert(name.to_owned());
            self.latencies.push(bound.elapsed());
        }
    }
}

impl Observer {
    pub fn start(wire: &Wire) -> Self {
        let seen = Arc::<Mutex<Seen>>::default();
        let mut watches = JoinSet::new();
        let (own, sink) = (wire.clone(), seen.clone());
        watches.spawn(async move { own.watch(NODES, |it, _| sink.lock().node(&it)).await });
        let (own, sink) = (wire.clone(), seen.clone());
        watches.spawn(async move { own.watch(PODS, |it, gone| sink.lock().pod(&it, gone)).await });
        Self { seen, watches }
    }

    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock()
    }

    /// Waits until `count` reaches `wanted`.
    pub async fn until(
        &mut self,
        what: &str,
        wanted: usize,
        count: fn(&Seen) -> usize,
    ) -> Result<()> {
        let began = Instant::now();
        loop {
            if let Some(ended) = self.watches.try_join_next() {
                ended??;
            }
            match count(&self.seen()) {
                reached if reached >= wanted => return Ok(()),
                reached if began.elapsed() > PATIENCE => bail!("{reached} of {wanted} {what}"),
                _ => {}
            }
            tokio::time::sleep(POLL).await;
        }
    }
}

/// Waits until so many nodes have a Lease. The watch ends there, since renewals would keep it busy.
pub async fn await_leases(wire: &Wire, wanted: usize) -> Result<()> {
    let (mut names, all) = (HashSet::new(), tokio::sync::Notify::new());
    let watch = wire.watch(LEASES, |lease, _| {
        if names.insert(lease.name().to_owned()) && names.len() == wanted {
            all.notify_one();
        }
    });
    tokio::select! {
        failure = watch => failure,
        done = tokio::time::timeout(PATIENCE, all.notified()) => done.context("waiting for Leases"),
    }
}
