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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::tests::node_event;

    fn at(seconds: u64, message: &str) -> Event {
        Event {
            time: Time::from_unix(Duration::from_secs(seconds)),
            ..node_event(message)
        }
    }

    #[test]
    fn spam_is_dropped_but_counted() {
        let mut correlator = Correlator::default();
        let mut count = |kubelet, seconds| {
            let series = correlator.observe(kubelet, &mut at(seconds, "same"));
            series.map(|series| series.count)
        };
        for expected in 1..=25 {
            assert_eq!(count(1, 1000), Some(expected));
        }
        assert_eq!(count(1, 1000), None);
        assert_eq!(count(1, 1299), None);
        assert_eq!(count(1, 1300), Some(28));
        assert_eq!(count(1, 1300), None);
        assert_eq!(count(2, 1300), Some(1), "a new kubelet starts afresh");
    }

    #[test]
    fn the_tenth_similar_event_is_combined() {
        let mut correlator = Correlator::default();
        let mut observe = |seconds, number: u32| {
            let mut event = at(seconds, &number.to_string());
            (correlator.observe(1, &mut event).unwrap(), event.message)
        };
        let seen: Vec<_> = (1..=11).map(|number| observe(1000, number)).collect();
        assert!(seen[..10].is_sorted_by(|a, b| a.0.id < b.0.id));
        assert_eq!(seen[8].1, "9");
        assert_eq!(seen[9].1, "(combined from similar events): 10");
        assert_eq!((seen[10].0.id, seen[10].0.count), (seen[9].0.id, 2));
        assert_eq!(observe(1601, 12).1, "12");
    }

    #[test]
    fn only_what_is_in_use_is_remembered() {
        let mut recent = Recent::default();
        for key in 1..=10_000 {
            recent.entry(key, || 0);
            *recent.entry(0, || 0) += 1;
        }
        assert_eq!(*recent.entry(0, || 0), 10_000);
        assert!(recent.young.len() + recent.old.len() <= 2 * GENERATION);
    }
}
