//! The faults that stand in a gate, and what has passed through it.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fauxlet_formats::ProgramFault;
use fauxlet_history::Time;

use super::request::Request;

/// How many requests are remembered. Faults are aimed at the first ones.
const REMEMBERED: usize = 10_000;
/// How long a program may take to die of what it has met while it was cut off.
const AFTERMATH: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Traffic {
    pub faults: BTreeMap<u64, Standing>,
    /// The first watches, and the writes that have succeeded, with their times.
    pub log: Vec<(Time, Request)>,
    /// How many watches are open, and how many broken ones have yet to be told so, by their objects.
    pub watches: BTreeMap<String, usize>,
    pub expired: BTreeMap<String, usize>,
    /// How many faults want the program dead, and whether it is.
    pub kills: usize,
    pub is_dead: bool,
    pub last_cut: Option<Instant>,
}

pub struct Standing {
    pub fault: ProgramFault,
    rng: fastrand::Rng,
    /// How many of its writes have come.
    seen: u32,
    pub hits: usize,
}

impl Standing {
    pub fn new(fault: ProgramFault, seed: u64) -> Self {
        Self {
            fault,
            rng: fastrand::Rng::with_seed(seed),
            seen: 0,
            hits: 0,
        }
    }

    /// Counts a write, and tells whether it is among `times` from the `first` on.
    fn strikes(&mut self, first: Option<u32>, times: Option<u32>) -> bool {
        self.seen = self.seen.saturating_add(1);
        let turn = self.seen.checked_sub(first.unwrap_or(1));
        let is_hit = turn.is_some_and(|turn| times.is_none_or(|times| turn < times));
        self.hits += usize::from(is_hit);
        is_hit
    }
}

impl Traffic {
    /// Whether the program is as good as dead, so that nothing more of it may pass.
    pub fn is_shut(&self) -> bool {
        let has_sprung =
            |it: &Standing| matches!(it.fault, ProgramFault::ProgramKill(_)) && it.hits > 0;
        self.kills > 0 || self.faults.values().any(has_sprung)
    }

    pub fn is_cut_off(&self) -> bool {
        self.has_cut() || self.last_cut.is_some_and(|it| it.elapsed() < AFTERMATH)
    }

    /// Whether a fault leaves the program no way to do its work.
    pub fn has_cut(&self) -> bool {
        use ProgramFault::{WatchBreak, WriteError};
        (self.faults.values())
            .any(|it| matches!(it.fault, WatchBreak(_) | WriteError { times: None, .. }))
    }

    /// Set if the write is to fail, and then whether it takes effect first.
    pub fn fails(&mut self, request: &Request) -> Option<bool> {
        let mut verdict = None;
        for standing in self.faults.values_mut() {
            if let ProgramFault::WriteError {
                writes,
                times,
                takes_effect,
            } = standing.fault.clone()
                && request.is_write_among(&writes)
                && standing.strikes(writes.write, times)
            {
                verdict = verdict.or(Some(takes_effect));
            }
        }
        verdict
    }

    /// Takes in a write that has succeeded, or a watch that has begun.
    pub fn pass(&mut self, time: Time, request: &Request) {
        for standing in self.faults.values_mut() {
            if let ProgramFault::ProgramKill(writes) = standing.fault.clone()
                && request.is_write_among(&writes)
            {
                standing.strikes(writes.write, Some(1));
            }
        }
        if self.log.len() < REMEMBERED && !request.is_routine() {
            self.log.push((time, request.clone()));
        }
    }

    pub fn breaks(&self, watch: &Request) -> bool {
        self.faults.values().any(
            |it| matches!(&it.fault, ProgramFault::WatchBreak(chosen) if watch.is_watch_among(chosen)),
        )
    }

    /// The faults that hold back a watch's next change, each for a time or until it ends.
    pub fn lags(&mut self, watch: &Request) -> Vec<(u64, Option<Duration>)> {
        let lag = |(id, standing): (&u64, &mut Standing)| match &standing.fault {
            ProgramFault::WatchLag { requests, delay } if watch.is_watch_among(requests) => {
                standing.hits += 1;
                Some((*id, delay.map(|it| it.sample(&mut standing.rng))))
            }
            _ => None,
        };
        self.faults.iter_mut().filter_map(lag).collect()
    }

    /// Whether a new watch takes the place of a broken one, and so must be told to list again.
    pub fn has_expired(&mut self, watch: &Request) -> bool {
        let count = self.expired.get_mut(&watch.objects);
        count.filter(|it| **it > 0).map(|it| *it -= 1).is_some()
    }
}
