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

    pub fn free(&self) -> usize {
        self.0.lock().free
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

#[cfg(test)]
mod tests {
    use futures::{FutureExt, poll};

    use super::*;

    #[tokio::test]
    async fn turns_go_by_class_and_skip_those_who_left() {
        let budget = Budget::new(1);
        let held = budget.turn(Class::Pod).await;
        let classes = [
            Class::Event,
            Class::Pod,
            Class::Node,
            Class::Node,
            Class::Node,
        ];
        let mut waiters = classes.map(|class| Box::pin(budget.turn(class)));
        for waiter in &mut waiters {
            assert!(poll!(waiter).is_pending());
        }
        let [mut event, mut pod, left_early, left_late, mut node] = waiters;
        drop(left_early);
        drop(held);
        assert!(poll!(&mut node).is_pending());
        drop(left_late);
        let turn = node.now_or_never().unwrap();
        assert!(poll!(&mut pod).is_pending());
        drop(turn);
        assert!(poll!(&mut event).is_pending());
        assert!(pod.now_or_never().is_some());
        assert!(event.now_or_never().is_some());
        assert_eq!(budget.0.lock().free, 1);
    }
}
