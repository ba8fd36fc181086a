//! An executor for hyper whose tasks end with their owner.
//!
//! Spawned tasks would outlive a dropped server, if only for a moment, and could then still answer
//! a call or write a file on a machine that has lost power.

use std::convert::Infallible;
use std::future::poll_fn;
use std::task::Poll;

use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};
use tokio::sync::mpsc;

/// Hands futures to the future that [`Executor::new`] returned.
#[derive(Clone)]
pub(super) struct Executor(mpsc::UnboundedSender<BoxFuture<'static, ()>>);

impl Executor {
    /// An executor, and the future within which its tasks run.
    pub(super) fn new() -> (Self, impl Future<Output = Infallible>) {
        let (sender, mut added) = mpsc::unbounded_channel();
        let mut running = FuturesUnordered::new();
        let run = poll_fn(move |cx| {
            while let Poll::Ready(Some(task)) = added.poll_recv(cx) {
                running.push(task);
            }
            while let Poll::Ready(Some(())) = running.poll_next_unpin(cx) {}
            Poll::Pending
        });
        (Self(sender), run)
    }
}

impl<F: Future<Output = ()> + Send + 'static> hyper::rt::Executor<F> for Executor {
    fn execute(&self, task: F) {
        // If the owner is gone, dropping the task is what is wanted.
        let _ = self.0.send(Box::pin(task));
    }
}
