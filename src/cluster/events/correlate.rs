//! Folds repeated events together and drops floods, as `events_cache.go` in client-go does.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use fauxlet_model::api::{Event, Time, Uid};

use crate::memory::room;

/// Events about one object that pass at once, and the time in which one more is earned.
const SPAM_BURST: u32 = 25;
const SPAM_REFILL: Duration = Duration::from_secs(300);
/// This many events that differ only in their message are combined, until none comes for a while.
const SIMILAR_EVENTS: usize = 10;
const SIMILAR_WITHIN: Duration = Duration::from_secs(600);
/// How many different events of one object are remembered.
const MOST_SERIES: usize = 256;

/// The Event object that stands for an event and its repeats.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Series {
    /// The end of the object's name.
    pub id: i64,
    pub count: u32,
    pub first: Time,
}

/// What one kubelet remembers of its events.
#[derive(Default)]
pub struct Correlator {
    hasher: RandomState,
    /// By the pod's UID, and the node's under none.
    objects: HashMap<Option<Uid>, History>,
    last_id: i64,
}

#[derive(Default)]
struct History {
    similar: Vec<Similar>,
    /// By a hash of what is said, the most recent last.
    series: Vec<(u64, Series)>,
    /// When the allowances for Normal events and for Warnings are full again.
    refilled: [Time; 2],
}

/// The messages that came with one reason.
struct Similar {
    reason: u64,
    messages: Vec<u64>,
    last: Time,
}

impl Correlator {
    /// Counts an event, and may reword it. `None` if it is spam. Before it grows, it forgets the
    /// pods that are not among the node's `pods`.
    pub fn observe(
        &mut self,
        event: &mut Event,
        pods: impl FnOnce() -> Vec<Uid>,
    ) -> Option<Series> {
        let object = event.pod.as_ref().map(|pod| pod.uid.clone());
        if self.objects.len() == self.objects.capacity() && !self.objects.contains_key(&object) {
            let pods = pods();
            (self.objects).retain(|uid, _| uid.as_ref().is_none_or(|uid| pods.contains(uid)));
        }
        let (history, hasher) = (self.objects.entry(object).or_default(), &self.hasher);
        let mut key = hasher.hash_one((event.warning, &event.reason));
        if history.has_many_similar(key, hasher.hash_one(&event.message), event.time) {
            event
                .message
                .insert_str(0, "(combined from similar events): ");
        } else {
            key = hasher.hash_one((key, &event.field_path, &event.message));
        }
        let known = history.series.iter().position(|(own, _)| *own == key);
        let mut series = match known {
            Some(index) => history.series.remove(index).1,
            None => {
                self.last_id = event.time.unix_nanos().max(self.last_id.saturating_add(1));
                Series {
                    id: self.last_id,
                    count: 0,
                    first: event.time,
                }
            }
        };
        series.count = series.count.saturating_add(1);
        if history.series.len() >= room(MOST_SERIES) {
            history.series.remove(0);
        }
        history.series.reserve_exact(1);
        history.series.push((key, series));
        history.allows(event).then_some(series)
    }
}

impl History {
    fn has_many_similar(&mut self, reason: u64, message: u64, now: Time) -> bool {
        (self.similar).retain(|similar| now - similar.last <= SIMILAR_WITHIN);
        let Some(similar) = self.similar.iter_mut().find(|it| it.reason == reason) else {
            self.similar.reserve_exact(1);
            self.similar.push(Similar {
                reason,
                messages: vec![message],
                last: now,
            });
            return false;
        };
        similar.last = now;
        if !similar.messages.contains(&message) {
            similar.messages.push(message);
        }
        let many = similar.messages.len() >= SIMILAR_EVENTS;
        if many {
            similar.messages.remove(0);
        }
        many
    }

    fn allows(&mut self, event: &Event) -> bool {
        let refilled = &mut self.refilled[usize::from(event.warning)];
        let after = event.time.max(*refilled) + SPAM_REFILL;
        let allowed = after - event.time <= SPAM_REFILL * SPAM_BURST;
        if allowed {
            *refilled = after;
        }
        allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::tests::{node_event, pod_event};

    fn at(seconds: u64, message: &str) -> Event {
        Event {
            time: Time::from_unix(Duration::from_secs(seconds)),
            ..node_event(message)
        }
    }

    #[test]
    fn spam_is_dropped_but_counted() {
        let mut correlator = Correlator::default();
        let mut count = |seconds| {
            let series = correlator.observe(&mut at(seconds, "same"), Vec::new);
            series.map(|series| series.count)
        };
        for expected in 1..=25 {
            assert_eq!(count(1000), Some(expected));
        }
        assert_eq!(count(1000), None);
        assert_eq!(count(1299), None);
        assert_eq!(count(1300), Some(28));
        assert_eq!(count(1300), None);
    }

    #[test]
    fn the_tenth_similar_event_is_combined() {
        let mut correlator = Correlator::default();
        let mut observe = |seconds, number: u32| {
            let mut event = at(seconds, &number.to_string());
            (
                correlator.observe(&mut event, Vec::new).unwrap(),
                event.message,
            )
        };
        let seen: Vec<_> = (1..=11).map(|number| observe(1000, number)).collect();
        assert!(seen[..10].is_sorted_by(|a, b| a.0.id < b.0.id));
        assert_eq!(seen[8].1, "9");
        assert_eq!(seen[9].1, "(combined from similar events): 10");
        assert_eq!((seen[10].0.id, seen[10].0.count), (seen[9].0.id, 2));
        assert_eq!(observe(1601, 12).1, "12");
    }

    #[test]
    fn a_pod_is_remembered_for_as_long_as_it_is_on_the_node() {
        let mut correlator = Correlator::default();
        let mut observe =
            |pod: &str| correlator.observe(&mut pod_event(pod), || vec!["stays".into()]);
        observe("stays");
        for passing in 0..10_000 {
            observe(&passing.to_string());
        }
        assert_eq!(observe("stays").unwrap().count, 2);
        assert!(correlator.objects.len() < 10);
    }
}
