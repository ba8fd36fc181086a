//! The threads that the nodes run on.

use std::cell::Cell;
use std::time::{Duration, Instant};
use std::{io, thread};

use tokio::runtime::{Builder, Handle, Runtime};

use crate::cluster::crowded_answer_time;

/// A request costs the API server ten times what it costs here, and spare threads only wake each other.
const CORES_PER_THREAD: usize = 4;
const MOST_THREADS: usize = 8;

/// The least time between two wake-ups of a thread. A wake-up, with its cold caches, costs more
/// than most messages do, so messages are left to gather. An API server takes longer for a write.
const GATHER: Duration = Duration::from_millis(3);
/// While many requests are in flight, it is this part of the time that one takes, up to a limit.
const PARTS_OF_ANSWER: u32 = 3;
const LONGEST_GATHER: Duration = Duration::from_millis(40);
/// A fleet with fewer tasks costs little either way, so its messages do not wait.
const MANY_TASKS: usize = 256;

thread_local! {
    static WOKE: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub fn build() -> io::Result<Runtime> {
    let cores = thread::available_parallelism().map_or(1, usize::from);
    Builder::new_multi_thread()
        .worker_threads(cores.div_ceil(CORES_PER_THREAD).min(MOST_THREADS))
        .on_thread_unpark(|| WOKE.set(Some(Instant::now())))
        .on_thread_park(gather)
        .enable_all()
        .build()
}

/// Runs only when the thread has nothing to do.
fn gather() {
    if let (Some(woke), Ok(runtime)) = (WOKE.get(), Handle::try_current())
        && runtime.metrics().num_alive_tasks() >= MANY_TASKS
    {
        let gather = (crowded_answer_time() / PARTS_OF_ANSWER).clamp(GATHER, LONGEST_GATHER);
        thread::sleep(gather.saturating_sub(woke.elapsed()));
    }
}
