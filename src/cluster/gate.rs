//! The gate between one node and the API server, which faults close or slow.

use std::sync::{Arc, Weak};
use std::time::Duration;

use fauxlet_formats::DurationRange;
use fauxlet_model::api::Seed;
use parking_lot::Mutex;
use tokio::sync::{RwLock, watch};
use tokio::time::{Instant, timeout_at};

use super::inbox::{Inbox, News};

/// Keeps deadlines within what a clock can hold.
const LONGEST_DELAY: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Gate {
    pub partitioned: bool,
    /// Added in each direction, with the seed of its draws.
    pub delay: Option<(DurationRange, u64)>,
}

impl Gate {
    /// The delay of one in a series of messages.
    pub fn delay_of(self, turn: u64) -> Option<Duration> {
        let (range, seed) = self.delay?;
        Some(range.sample(&mut Seed::of(seed).turn(turn).rng()))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Out,
    In,
}

/// When something that is being delayed gets through, if the gate stays as it is.
#[derive(Clone, Copy)]
pub(super) struct Ticket {
    gate: Gate,
    due: Instant,
}

/// A node's end of its link: the gate, and those who listen behind it.
pub(super) struct Port {
    pub node: Arc<str>,
    pub gate: watch::Sender<Gate>,
    /// Fires when the node's ResourceSlices or its UID change.
    pub changed: watch::Sender<()>,
    /// Read-locked by each request, so that a removal can wait for those in flight.
    pub traffic: RwLock<()>,
    /// In each direction, how many messages have been delayed, and the latest deadline, which nothing
    /// overtakes.
    last_due: Mutex<[(u64, Option<Instant>); 2]>,
    inbox: Mutex<Weak<Inbox>>,
}

impl Port {
    pub fn new(node: &str) -> Self {
        Self {
            node: node.into(),
            gate: watch::Sender::default(),
            changed: watch::Sender::default(),
            traffic: RwLock::default(),
            last_due: Mutex::default(),
            inbox: Mutex::default(),
        }
    }

    pub fn is_partitioned(&self) -> bool {
        self.gate.borrow().partitioned
    }

    /// Edits the gate. A change ends the delays that are under way.
    pub fn set(&self, edit: impl FnOnce(&mut Gate)) {
        let changed = self.gate.send_if_modified(|gate| {
            let before = *gate;
            edit(gate);
            *gate != before
        });
        if changed {
            *self.last_due.lock() = Default::default();
            match self.inbox() {
                Some(inbox) if self.is_partitioned() => inbox.lose_news(),
                Some(inbox) => inbox.hurry(),
                None => {}
            }
        }
    }

    /// `None` if there is no delay.
    pub fn ticket(&self, direction: Direction) -> Option<Ticket> {
        let gate = *self.gate.borrow();
        let (count, last) = &mut self.last_due.lock()[direction as usize];
        let delay = gate.delay_of(*count * 2 + direction as u64)?;
        *count += 1;
        let own = Instant::now() + delay.min(LONGEST_DELAY);
        let due = *last.insert(last.map_or(own, |last| last.max(own)));
        Some(Ticket { gate, due })
    }

    pub fn is_due(&self, ticket: Option<Ticket>) -> bool {
        ticket.is_none_or(|it| it.due <= Instant::now() || it.gate != *self.gate.borrow())
    }

    pub async fn wait(&self, ticket: Option<Ticket>) {
        if let Some(ticket) = ticket {
            let mut gate = self.gate.subscribe();
            let changed = gate.wait_for(|gate| *gate != ticket.gate);
            // Either end of the wait lets the traffic through.
            let _ = Box::pin(timeout_at(ticket.due, changed)).await;
        }
    }

    /// Directs news to a new session.
    pub fn listen(&self, inbox: &Arc<Inbox>) {
        *self.inbox.lock() = Arc::downgrade(inbox);
    }

    pub fn tell(&self, news: News) {
        if let Some(inbox) = self.inbox().filter(|_| !self.is_partitioned()) {
            inbox.add(news, self.ticket(Direction::In).map(|ticket| ticket.due));
        }
    }

    pub fn ring(&self) {
        if !self.is_partitioned() {
            self.changed.send_replace(());
        }
    }

    fn inbox(&self) -> Option<Arc<Inbox>> {
        self.inbox.lock().upgrade()
    }
}
