//! Carries a fault through its rounds, and gives each of its targets a turn.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, sleep, sleep_until};

use super::choose::{self, mix};
use super::faults::{FaultState, Record, miss};
use super::journal::Entry;
use super::running::Core;
use super::turn::{Turn, Victim};

/// Runs a fault until all its victims have recovered.
pub async fn run(core: Arc<Core>, record: Arc<Record>, victims: Vec<Victim>) {
    let work = async {
        match record.fault.every {
            None => round(&core, &record, &victims, record.seed).await,
            Some(_) => recur(&core, &record, &victims).await,
        }
    };
    core.stopping.run_until_cancelled(work).await;
    let action = &record.fault.action;
    if let Some(miss) = miss(action, &record.view().progress) {
        let message = format!("fault {} ({}) failed: {miss}", record.id, action.kind());
        core.journal.record(Entry {
            fault: Some(record.id),
            ..Entry::new("fault-failed", message)
        });
    }
}

/// Its victims are all that it may choose, and it is active on each of them until it is healed.
async fn recur(core: &Core, record: &Record, victims: &[Victim]) {
    let (fault, mut rng) = (&record.fault, fastrand::Rng::with_seed(record.seed));
    let all_reach = |state| (0..victims.len()).for_each(|it| core.advance(record, it, state, None));
    let first = sleep(fault.after.sample(&mut rng));
    if record.healed.run_until_cancelled(first).await.is_some() {
        all_reach(FaultState::Active);
    }
    while !record.healed.is_cancelled() {
        let next = Instant::now() + fault.every.unwrap_or_default().sample(&mut rng);
        round(core, record, victims, rng.u64(..)).await;
        record.healed.run_until_cancelled(sleep_until(next)).await;
    }
    all_reach(FaultState::Recovered);
}

async fn round(core: &Core, record: &Record, victims: &[Victim], seed: u64) {
    let (fault, began) = (&record.fault, Instant::now());
    let group = |(index, victim): (usize, &Victim)| {
        let group = core.group_of(fault, &victim.name());
        (group.unwrap_or_default(), index)
    };
    let mut chosen = Vec::from_iter(victims.iter().enumerate().map(group));
    if fault.every.is_some() {
        choose::narrow(fault, &mut chosen, seed);
    }
    let (action, mut places) = (Arc::new(fault.action.clone()), HashMap::new());
    let turns = chosen.into_iter().map(|(group, index)| {
        let mut rng = fastrand::Rng::with_seed(mix(!seed, group.as_bytes()));
        let next = places.len() as u32;
        let earlier = *places.entry(group).or_insert(next);
        let after = fault.every.is_none().then(|| fault.after.sample(&mut rng));
        let start = fault.stagger.saturating_mul(earlier);
        let at_once = action.ends_by_itself().then_some(Duration::ZERO);
        let turn = Turn {
            core,
            record,
            action: &action,
            index,
            victim: &victims[index],
            seed,
            began,
            start: start.saturating_add(after.unwrap_or_default()),
            lasts: fault.lasts.map(|it| it.sample(&mut rng)).or(at_once),
        };
        turn.run()
    });
    // Free of tokio's budget, for the same reason as `join_nodes`.
    unconstrained(FuturesUnordered::from_iter(turns).count()).await;
}
