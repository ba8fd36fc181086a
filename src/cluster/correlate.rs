//! Folds repeated events together and drops floods, as `events_cache.go` in client-go does.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hash, RandomState};
use std::time::Duration;

use crate::api::{Event, Time};

/// Events about one object that pass at once, and the time in which one more is earned.
const SPAM_BURST: u32 = 25;
const SPAM_REFILL: Duration = Duration::from_secs(300);
/// This many events that differ only in their message are combined, until none comes for a while.
const SIMILAR_EVENTS: usize = 10;
const SIMILAR_WITHIN: Duration = Duration::from_secs(600);
/// The entries in each half of a [`Recent`].
const GENERATION: usize = 896;

/// The Event object that stands for an event and its repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Series {
    /// The end of the object's name.
    pub id: i64,
    pub count: u32,
    pub first: Time,
}

#[derive(Default)]
pub struct Correlator {
    hasher: RandomState,
    similar: Recent<Similar>,
    series: Recent<Series>,
    /// When each object's allowance is full again.
    refilled: Recent<Time>,
    last_id: i64,
}

#[derive(Default)]
struct Similar {
    messages: Vec<u64>,
    last: Time,
}

impl Correlator {
    /// Counts an event of one kubelet, and may reword it. `None` if it is spam.
    pub fn observe(&mut self, kubelet: u64, event: &mut Event) -> Option<Series> {
        let object = self.hash((
            kubelet,
            event.pod.as_ref().map(|pod| &pod.uid),
            event.warning,
        ));
        let mut key = self.hash((object, &event.reason));
        if self.has_many_similar(key, event) {
            event
                .message
                .insert_str(0, "(combined from similar events): ");
        } else {
            key = self.hash((key, &event.field_path, &event.message));
        }
        let series = self.series.entry(key, || {
            self.last_id = event.time.unix_nanos().max(self.last_id.saturating_add(1));
            Series {
                id: self.last_id,
                count: 0,
                first: event.time,
            }
        });
        series.count = series.count.saturating_add(1);
        let series = *series;
        self.allows(object, event.time).then_some(series)
    }

    fn has_many_similar(&mut self, key: u64, event: &Event) -> bool {
        let message = self.hash(&event.message);
        let similar = self.similar.entry(key, Similar::default);
        if event.time - similar.last > SIMILAR_WITHIN {
            similar.messages.clear();
        }
        similar.last = event.time;
        if !similar.messages.contains(&message) {
            similar.messages.push(message);
        }
        let many = similar.messages.len() >= SIMILAR_EVENTS;
        if many {
            similar.messages.remove(0);
        }
        many
    }

    fn allows(&mut self, object: u64, now: Time) -> bool {
        let refilled = self.refilled.entry(object, || now);
        let after = now.max(*refilled) + SPAM_REFILL;
        let allowed = after - now <= SPAM_REFILL * SPAM_BURST;
        if allowed {
            *refilled = after;
        }
        allowed
    }

    fn hash(&self, value: impl Hash) -> u64 {
        self.hasher.hash_one(value)
    }
}

/// A map that forgets what has not been used while a generation of other keys came.
struct Recent<V> {
    young: HashMap<u64, V>,
    old: HashMap<u64, V>,
}

impl<V> Default for Recent<V> {
    fn default() -> Self {
        Self {
            young: HashMap::new(),
            old: HashMap::new(),
        }
    }
}

impl<V> Recent<V> {
    fn entry(&mut self, key: u64, new: impl FnOnce() -> V) -> &mut V {
        let kept = self.young.remove(&key).or_else(|| self.old.remove(&key));
        if self.young.len() >= GENERATION {
            self.old = std::mem::take(&mut self.young);
        }
        self.young.entry(key).or_insert(kept.unwrap_or_else(new))
    }
}
