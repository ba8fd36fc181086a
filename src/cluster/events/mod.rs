//! Sends the kubelets' events after everything else, and Warnings before the rest.
//!
//! Each node has an [`Outbox`], which sends one event at a time, as a kubelet does. A few workers
//! serve the outboxes in turn. Normal events wait while the server is busy with Nodes and pods.

mod correlate;
mod write;

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use fauxlet_model::api::Event;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::correlate::Series;
use self::write::{Unsent, Wording};
use super::gate::{Direction, Gate, Port};
use super::writer::{Backoff, Writer};
use crate::memory::room;

pub use self::correlate::Correlator;

const WORKERS: usize = 32;
/// Normal events wait no longer once a node has so many, or one so old: a lasting load must cost none.
const CROWDED: usize = MOST_WAITING / 5;
const OVERDUE: Duration = Duration::from_secs(120);
/// A worker takes one after so long in any case.
const TRICKLE: Duration = Duration::from_secs(5);
/// How many events of one node may wait, as in client-go's `maxQueuedEvents`.
pub const MOST_WAITING: usize = 1000;
/// How often the server may fail at one event, as in client-go's `maxTriesPerEvent`.
const MOST_FAILURES: u8 = 12;
/// After such a silence, a failure is the server's and not the event's.
const OUTAGE: Duration = Duration::from_secs(5);
/// How many wordings are remembered for later events to share.
const WORDINGS: usize = 1024;

/// The places of the two sorts of event in each pair of queues.
const WARNING: usize = 0;
const NORMAL: usize = 1;

fn sort_of(event: &Unsent) -> usize {
    if event.wording.warning {
        WARNING
    } else {
        NORMAL
    }
}

pub struct Recorder {
    /// The outboxes that wait for a worker, by their most urgent event.
    lines: Mutex<[VecDeque<Arc<Outbox>>; 2]>,
    /// A permit for each place in each line.
    places: [Semaphore; 2],
    wordings: Mutex<HashSet<Arc<Wording>>>,
    unsent: Arc<AtomicUsize>,
    writer: Arc<Writer>,
    stop: CancellationToken,
}

/// The events of one node, which outlast the kubelet that recorded them.
pub struct Outbox {
    port: Arc<Port>,
    state: Mutex<State>,
    /// The count of the whole fleet.
    unsent: Arc<AtomicUsize>,
}

#[derive(Default)]
struct State {
    events: [VecDeque<Unsent>; 2],
    standing: Standing,
    /// Whether it has dropped an event since it was last empty.
    has_overflowed: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Standing {
    #[default]
    Idle,
    /// In this line. A place that it has in the other is void.
    InLine(usize),
    /// With a worker, or waiting at its node's gate.
    Busy,
}

impl State {
    fn len(&self) -> usize {
        self.events.iter().map(VecDeque::len).sum()
    }

    fn most_urgent(&self) -> Option<usize> {
        self.events.iter().position(|queue| !queue.is_empty())
    }
}

impl Outbox {
    /// Its kubelet has ended, and with it what a partition kept it from sending.
    pub fn lose_cut_off(&self) {
        if self.port.is_partitioned() {
            let mut state = self.state.lock();
            let before = state.len();
            (state.events.iter_mut()).for_each(|queue| queue.retain(|event| !event.was_cut_off));
            self.unsent.fetch_sub(before - state.len(), Relaxed);
        }
    }
}

impl Drop for Outbox {
    fn drop(&mut self) {
        self.unsent.fetch_sub(self.state.get_mut().len(), Relaxed);
    }
}

impl Recorder {
    pub fn start(writer: &Arc<Writer>, stop: &CancellationToken) -> Arc<Self> {
        let recorder = Arc::new(Self {
            lines: Mutex::default(),
            places: [Semaphore::new(0), Semaphore::new(0)],
            wordings: Mutex::default(),
            unsent: Arc::default(),
            writer: writer.clone(),
            stop: stop.clone(),
        });
        for _ in 0..WORKERS {
            let work = recorder.clone().work();
            tokio::spawn(stop.clone().run_until_cancelled_owned(work));
        }
        recorder
    }

    pub fn outbox(&self, port: &Arc<Port>) -> Arc<Outbox> {
        Arc::new(Outbox {
            port: port.clone(),
            state: Mutex::default(),
            unsent: self.unsent.clone(),
        })
    }

    /// The events that wait or are on their way.
    pub fn unsent(&self) -> usize {
        self.unsent.load(Relaxed)
    }

    pub fn record(self: &Arc<Self>, outbox: &Arc<Outbox>, event: Event, series: Series) {
        let mut state = outbox.state.lock();
        let share_pod = |pod| {
            let last = state.events[NORMAL].back().and_then(|it| it.pod.clone());
            last.filter(|it| **it == pod)
                .unwrap_or_else(|| Arc::new(pod))
        };
        let unsent = Unsent {
            wording: self.share(Wording {
                warning: event.warning,
                field_path: event.field_path,
                node_uid: event.node_uid,
                reason: event.reason,
                message: event.message,
            }),
            pod: event.pod.map(share_pod),
            time: event.time,
            series,
            was_cut_off: outbox.port.is_partitioned(),
            failures: 0,
        };
        let sort = sort_of(&unsent);
        state.events[sort].push_back(unsent);
        let is_overdue = |it: &Unsent| event.time - it.time > OVERDUE;
        if state.len() >= CROWDED || state.events[NORMAL].front().is_some_and(is_overdue) {
            self.writer.busy.waive();
        }
        if state.len() <= MOST_WAITING {
            self.unsent.fetch_add(1, Relaxed);
        } else {
            let [warnings, normal] = &mut state.events;
            normal.pop_back().or_else(|| warnings.pop_back());
            self.writer.note_shed_event();
            if !std::mem::replace(&mut state.has_overflowed, true) {
                let node = &outbox.port.node;
                tracing::warn!(
                    "{node} drops events, since {MOST_WAITING} of its own wait for the API server"
                );
            }
        }
        match state.standing {
            Standing::Idle => self.pass_gate(outbox, &mut state),
            Standing::InLine(NORMAL) if sort == WARNING => self.line_up(outbox, &mut state),
            Standing::InLine(_) | Standing::Busy => {}
        }
    }

    fn share(&self, wording: Wording) -> Arc<Wording> {
        let mut known = self.wordings.lock();
        known.get(&wording).cloned().unwrap_or_else(|| {
            if known.len() >= room(WORDINGS) {
                known.clear();
            }
            let wording = Arc::new(wording);
            known.insert(wording.clone());
            wording
        })
    }

    /// Lines an outbox up once its node's partition and delay allow, so that no worker waits for them.
    fn pass_gate(self: &Arc<Self>, outbox: &Arc<Outbox>, state: &mut State) {
        let mut gate = outbox.port.gate.subscribe();
        if state.len() == 0 || *gate.borrow() == Gate::default() {
            return self.line_up(outbox, state);
        }
        state.standing = Standing::Busy;
        let (recorder, outbox) = (self.clone(), Arc::downgrade(outbox));
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            gate.wait_for(|gate| !gate.partitioned).await.ok()?;
            let outbox = outbox.upgrade()?;
            outbox.port.wait(outbox.port.ticket(Direction::Out)).await;
            recorder.line_up(&outbox, &mut outbox.state.lock());
            Some(())
        }));
    }

    fn line_up(&self, outbox: &Arc<Outbox>, state: &mut State) {
        let Some(line) = state.most_urgent() else {
            return *state = State::default();
        };
        state.standing = Standing::InLine(line);
        self.lines.lock()[line].push_back(outbox.clone());
        self.places[line].add_permits(1);
    }

    /// The first outbox in line, unless that place is void.
    async fn take(&self) -> Option<Arc<Outbox>> {
        let spare = async {
            let _overdue = timeout(TRICKLE, self.writer.busy.ended()).await;
            self.places[NORMAL].acquire().await
        };
        let (line, place) = tokio::select! {
            biased;
            place = self.places[WARNING].acquire() => (WARNING, place),
            place = spare => (NORMAL, place),
        };
        place.ok()?.forget();
        let outbox = self.lines.lock()[line].pop_front()?;
        let mut state = outbox.state.lock();
        if state.standing != Standing::InLine(line) {
            return None;
        }
        state.standing = Standing::Busy;
        drop(state);
        Some(outbox)
    }

    async fn work(self: Arc<Self>) {
        let mut backoff = Backoff::default();
        loop {
            let Some(outbox) = self.take().await else {
                continue;
            };
            let next = outbox
                .state
                .lock()
                .events
                .iter_mut()
                .find_map(VecDeque::pop_front);
            if let Some(mut event) = next {
                if self.deliver(&mut event, &outbox.port).await {
                    backoff = Backoff::default();
                    self.unsent.fetch_sub(1, Relaxed);
                } else {
                    outbox.state.lock().events[sort_of(&event)].push_front(event);
                    if !outbox.port.is_partitioned() {
                        tokio::time::sleep(backoff.pause()).await;
                    }
                }
            }
            self.pass_gate(&outbox, &mut outbox.state.lock());
        }
    }

    /// False if the event is to be sent again. The writer logs each kind of refusal.
    async fn deliver(&self, event: &mut Unsent, port: &Port) -> bool {
        let Err(error) = event.write(&self.writer, port).await else {
            return true;
        };
        match error.code {
            None => false,
            Some(500..) if self.writer.silence() > OUTAGE => false,
            Some(500..) if event.failures < MOST_FAILURES => {
                event.failures += 1;
                false
            }
            // An earlier try has got through, or the pod's namespace is going or gone.
            Some(code) if matches!(code, 404 | 409) || error.is_of_ending_namespace() => true,
            Some(_) => {
                self.writer.note_shed_event();
                true
            }
        }
    }
}
