//! A semaphore that serves its waiters by class, and those of one class in order.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::oneshot;

use super::Class;

#[derive(Clone)]
pub struct Budget(Arc<Mutex<State>>);

struct State {
    free: usize,
    waiting: BTreeMap<Class, VecDeque<oneshot::Sender<Turn>>>,
}

/// The right to have one request in flight. Dropping it passes it on.
pub struct Turn(Option<Budget>);

impl Budget {
    pub fn new(turns: usize) -> Self {
        Self(Arc::new(Mutex::new(State {
            free: turns,
            waiting: BTreeMap::new(),
        })))
    }

    /// Cancel-safe.
    pub async fn turn(&self, class: Class) -> Turn {
        let granted = {
            let mut state = self.0.lock();
            if state.free > 0 {
                state.free -= 1;
                return Turn(Some(self.clone()));
            }
            let (grant, granted) = oneshot::channel();
            state.waiting.entry(class).or_default().push_back(grant);
            granted
        };
        // A sender leaves its queue only to send, so this does not fail.
        granted.await.unwrap_or(Turn(None))
    }

    pub fn queued(&self) -> Vec<(Class, usize)> {
        let state = self.0.lock();
        let queues = state.waiting.iter();
        queues.map(|(class, queue)| (*class, queue.len())).collect()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let Some(budget) = self.0.take() else { return };
        loop {
            let mut state = budget.0.lock();
            let Some(next) = state.waiting.values_mut().find_map(VecDeque::pop_front) else {
                state.free += 1;
                return;
            };
            drop(state);
            match next.send(Turn(Some(budget.clone()))) {
                Ok(()) => return,
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
    }
}
