//! What happened to a fleet, in order.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use fauxlet_history::What;
use futures::{Stream, StreamExt, stream};
use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::watch;
use utoipa::ToSchema;

use crate::history::History;
use crate::memory::room;

/// How many entries are kept. Older ones make room.
const CAPACITY: usize = 20_000;

/// The longest message kept, in bytes. Plugins choose the text of their errors.
const MAX_MESSAGE: usize = 2048;

/// How many entries a follower takes under one hold of the lock.
const BATCH: usize = 256;

/// One thing that happened.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = JournalEntry)]
pub struct Entry {
    /// Counts from 1. A gap between two entries of an unfiltered journal means that some were dropped.
    pub seq: u64,
    /// When it happened.
    #[schema(value_type = String, format = DateTime)]
    pub time: Timestamp,
    /// What happened, as `fault-active` or `pod-rejected`.
    pub kind: &'static str,
    /// The node that it happened to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, nullable = false)]
    pub node: Option<Arc<str>>,
    /// The pod that it happened to, as `namespace/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub pod: Option<String>,
    /// The fault that it is a step of.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub fault: Option<u64>,
    /// The same for people.
    pub message: String,
}

impl Entry {
    /// An entry about the whole fleet. The journal numbers it.
    pub(super) fn new(kind: &'static str, message: String) -> Self {
        Self {
            seq: 0,
            time: Timestamp::now(),
            kind,
            node: None,
            pod: None,
            fault: None,
            message,
        }
    }
}

/// Chooses entries. The default chooses all.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Only those after this `seq`.
    pub after: u64,
    /// Only those of this node.
    pub node: Option<String>,
    /// Only those of this fault.
    pub fault: Option<u64>,
}

impl Filter {
    fn admits(&self, entry: &Entry) -> bool {
        (self.node.is_none() || self.node.as_deref() == entry.node.as_deref())
            && (self.fault.is_none() || self.fault == entry.fault)
    }
}

/// The newest entries. A writer never waits for a reader.
#[derive(Debug, Default)]
pub struct Journal {
    kept: Mutex<Kept>,
    written: watch::Sender<()>,
    history: History,
}

#[derive(Debug)]
struct Kept {
    entries: VecDeque<Entry>,
    totals: BTreeMap<&'static str, u64>,
}

impl Default for Kept {
    fn default() -> Self {
        Self {
            // Pages cost nothing until they are used, and a ring that grew would use too many.
            entries: VecDeque::with_capacity(CAPACITY),
            totals: BTreeMap::new(),
        }
    }
}

impl Journal {
    pub(super) fn new(history: History) -> Self {
        Self {
            history,
            ..Self::default()
        }
    }

    pub(super) fn record(&self, mut entry: Entry) {
        if entry.message.len() > MAX_MESSAGE {
            let end = entry.message.floor_char_boundary(MAX_MESSAGE);
            entry.message = format!("{}...", &entry.message[..end]);
        }
        tracing::debug!(
            entry.kind,
            node = entry.node.as_deref(),
            "{}",
            entry.message
        );
        let mut kept = self.kept.lock();
        entry.seq = kept.entries.back().map_or(1, |last| last.seq + 1);
        *kept.totals.entry(entry.kind).or_default() += 1;
        if kept.entries.len() == room(CAPACITY) {
            kept.entries.pop_front();
        }
        if self.history.scope().is_some() {
            self.history.record(What::Journal(serde_json::json!(entry)));
        }
        kept.entries.push_back(entry);
        drop(kept);
        self.written.send_replace(());
    }

    /// The nodes that it has entries of.
    pub(super) fn nodes(&self) -> BTreeSet<Arc<str>> {
        let kept = self.kept.lock();
        kept.entries
            .iter()
            .filter_map(|entry| entry.node.clone())
            .collect()
    }

    /// The oldest `limit` entries that the filter chooses.
    pub fn read(&self, filter: &Filter, limit: usize) -> Vec<Entry> {
        self.page(filter, limit).0
    }

    /// [`Self::read`], and the `after` from which to go on.
    pub fn page(&self, filter: &Filter, limit: usize) -> (Vec<Entry>, u64) {
        let kept = self.kept.lock();
        let first = kept
            .entries
            .partition_point(|entry| entry.seq <= filter.after);
        let mut seen = filter.after;
        let chosen = (kept.entries.range(first..))
            .inspect(|entry| seen = entry.seq)
            .filter(|entry| filter.admits(entry));
        (chosen.take(limit).cloned().collect(), seen)
    }

    /// The entries that the filter chooses, now and from now on. A reader that falls behind by
    /// more than the journal keeps misses the oldest.
    pub fn follow(self: &Arc<Self>, filter: Filter) -> impl Stream<Item = Entry> + Send + use<> {
        let start = (self.clone(), self.written.subscribe(), filter);
        let batches = stream::unfold(start, |(journal, mut written, mut filter)| async move {
            let batch;
            (batch, filter.after) = journal.page(&filter, BATCH);
            if batch.is_empty() {
                written.changed().await.ok()?;
            }
            Some((stream::iter(batch), (journal, written, filter)))
        });
        batches.flatten()
    }

    /// How many entries of each kind there have been, with those that were dropped.
    pub fn totals(&self) -> BTreeMap<&'static str, u64> {
        self.kept.lock().totals.clone()
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn of_node(node: &str) -> Entry {
        Entry {
            node: Some(node.into()),
            ..Entry::new("test", String::new())
        }
    }

    #[test]
    fn the_oldest_entries_make_room_and_are_still_counted() {
        let journal = Journal::default();
        (0..CAPACITY + 5).for_each(|_| journal.record(of_node("a")));
        let entries = journal.read(&Filter::default(), usize::MAX);
        assert!(
            entries
                .iter()
                .map(|entry| entry.seq)
                .eq(6..=CAPACITY as u64 + 5)
        );
        assert_eq!(journal.totals()["test"], CAPACITY as u64 + 5);
    }

    #[test]
    fn a_page_ends_where_the_next_one_starts() {
        let journal = Journal::default();
        for node in ["a", "b", "a", "a", "b"] {
            journal.record(of_node(node));
        }
        let mut filter = Filter {
            node: Some("a".into()),
            ..Filter::default()
        };
        for (expected, next) in [(vec![1, 3], 3), (vec![4], 5), (vec![], 5)] {
            let page;
            (page, filter.after) = journal.page(&filter, 2);
            let seqs: Vec<_> = page.iter().map(|entry| entry.seq).collect();
            assert_eq!((seqs, filter.after), (expected, next));
        }
    }

    #[test]
    fn a_follower_gets_the_past_and_then_the_future() {
        let journal = Arc::new(Journal::default());
        journal.record(of_node("a"));
        let mut entries = Box::pin(journal.follow(Filter::default()));
        let mut next = || {
            entries
                .next()
                .now_or_never()
                .flatten()
                .map(|entry| entry.seq)
        };
        assert_eq!((next(), next()), (Some(1), None));
        journal.record(of_node("b"));
        assert_eq!((next(), next()), (Some(2), None));
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let journal = Journal::default();
        journal.record(Entry::new("test", "€".repeat(MAX_MESSAGE)));
        let message = &journal.read(&Filter::default(), 1)[0].message;
        assert!(message.ends_with("€...") && message.len() <= MAX_MESSAGE + 3);
    }
}
