//! What waits for one kubelet: answers in order, and only the latest state of each object.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem::take;
use std::sync::Arc;

use fauxlet_model::api::{Node, Pod, Uid, Update};
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

/// With more news than this under a delay, the oldest arrives early.
const MOST_DELAYED: usize = 4096;

/// What the cache tells a node.
pub enum News {
    Synced {
        node: Option<Arc<Node>>,
        pods: Vec<Arc<Pod>>,
    },
    Node(Option<Arc<Node>>),
    PodAdded(Arc<Pod>),
    PodChanged(Arc<Pod>),
    PodGone(Uid),
}

#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    filled: Notify,
}

#[derive(Default)]
struct State {
    /// Whether the first `Synced` has been handed out. Nothing comes before it.
    started: bool,
    answers: VecDeque<Update>,
    delayed: VecDeque<(Instant, News)>,
    arrived: Arrived,
}

#[derive(Default)]
struct Arrived {
    /// Whether the rest is everything there is, and not a difference.
    complete: bool,
    node: Option<Option<Arc<Node>>>,
    pods: BTreeMap<Uid, Arc<Pod>>,
    /// Those of `pods` that the kubelet has not heard of, and so need not hear the end of.
    unheard: BTreeSet<Uid>,
    gone: Vec<Uid>,
}

impl Inbox {
    pub fn add(&self, news: News, due: Option<Instant>) {
        self.edit(|state| {
            match due {
                Some(due) => state.delayed.push_back((due, news)),
                None => {
                    state.arrive(|_| true);
                    state.arrived.merge(news);
                }
            }
            state.arrive(|due| due <= Instant::now());
        });
    }

    pub fn answer(&self, answer: Update) {
        self.edit(|state| state.answers.push_back(answer));
    }

    /// Lets delayed news arrive now.
    pub fn hurry(&self) {
        self.edit(|state| state.arrive(|_| true));
    }

    /// Forgets the news that was not yet read. A `Synced` has to follow.
    pub fn lose_news(&self) {
        let mut state = self.state.lock();
        state.delayed.clear();
        state.arrived = Arrived::default();
    }

    /// Cancel-safe, for one reader.
    pub async fn next(&self) -> Update {
        loop {
            let due = {
                let mut state = self.state.lock();
                if let Some(update) = state.pop() {
                    return update;
                }
                state.delayed.front().map(|(due, _)| *due)
            };
            match due {
                Some(due) => drop(timeout_at(due, self.filled.notified()).await),
                None => self.filled.notified().await,
            }
        }
    }

    fn edit(&self, edit: impl FnOnce(&mut State)) {
        edit(&mut self.state.lock());
        self.filled.notify_one();
    }
}

impl State {
    fn arrive(&mut self, is_due: impl Fn(Instant) -> bool) {
        while let Some((due, _)) = self.delayed.front()
            && (is_due(*due) || self.delayed.len() > MOST_DELAYED)
            && let Some((_, news)) = self.delayed.pop_front()
        {
            self.arrived.merge(news);
        }
    }

    /// Answers come before news, so that the kubelet is left with the latest state.
    fn pop(&mut self) -> Option<Update> {
        self.arrive(|due| due <= Instant::now());
        if self.started {
            return self.answers.pop_front().or_else(|| self.arrived.pop());
        }
        self.started = self.arrived.complete;
        self.started.then(|| self.arrived.pop())?
    }
}

impl Arrived {
    fn merge(&mut self, news: News) {
        let keyed = |pod: Arc<Pod>| (pod.metadata.uid.clone(), pod);
        match news {
            News::Synced { node, pods } => {
                *self = Self {
                    complete: true,
                    node: Some(node),
                    pods: pods.into_iter().map(keyed).collect(),
                    ..Self::default()
                };
            }
            News::Node(node) => self.node = Some(node),
            News::PodAdded(pod) => {
                self.unheard.insert(pod.metadata.uid.clone());
                self.pods.extend([keyed(pod)]);
            }
            News::PodChanged(pod) => self.pods.extend([keyed(pod)]),
            News::PodGone(uid) => {
                self.pods.remove(&uid);
                if !self.unheard.remove(&uid) && !self.complete {
                    self.gone.push(uid);
                }
            }
        }
    }

    fn pop(&mut self) -> Option<Update> {
        if !self.complete
            && let Some(node) = self.node.take()
        {
            return Some(Update::Node(node));
        }
        let all = take(self);
        let pods: Vec<_> = all.pods.into_values().collect();
        if all.complete {
            let node = all.node.flatten();
            return Some(Update::Synced { node, pods });
        }
        (!pods.is_empty() || !all.gone.is_empty()).then_some(Update::Pods {
            changed: pods,
            gone: all.gone,
        })
    }
}
