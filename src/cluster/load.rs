//! How busy the API server is, as its answers show.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};

/// With so many writes in flight on average, the server has nothing to spare.
const BUSY_WRITES: u32 = 3;
/// How long it counts as busy after a burst, at most.
const AFTERMATH: Duration = Duration::from_millis(300);

/// How long events go on once one of them can wait no longer.
const WAIVER: Duration = Duration::from_secs(1);

pub(super) static IS_HEEDED: AtomicBool = AtomicBool::new(false);
static CROWDED_ANSWER_MICROS: AtomicU64 = AtomicU64::new(0);

/// Has this process give up promptness for throughput while the server is busy. One that runs
/// scenarios does not, since their verdicts depend on time.
pub fn heed_load() {
    IS_HEEDED.store(true, Relaxed);
}

/// How long the latest answer took if many requests were in flight, and else zero.
pub fn crowded_answer_time() -> Duration {
    Duration::from_micros(CROWDED_ANSWER_MICROS.load(Relaxed))
}

pub(super) fn note_answer_time(took: Duration, is_crowded: bool) {
    CROWDED_ANSWER_MICROS.store(took.as_micros() as u64 * u64::from(is_crowded), Relaxed);
}

/// Each write of a Node or a pod moves a time on by a share of what it took. That outruns the clock
/// only while several are in flight.
pub(super) struct Busy {
    until: Mutex<Instant>,
    waived_until: Mutex<Instant>,
}

impl Busy {
    pub fn new() -> Self {
        Self {
            until: Instant::now().into(),
            waived_until: Instant::now().into(),
        }
    }

    pub fn note_write(&self, took: Duration) {
        let (mut until, now) = (self.until.lock(), Instant::now());
        *until = (now.max(*until) + took / BUSY_WRITES).min(now + AFTERMATH);
    }

    /// Has it count as ended for a while.
    pub fn waive(&self) {
        *self.waived_until.lock() = Instant::now() + WAIVER;
    }

    pub async fn ended(&self) {
        loop {
            let (until, now) = (*self.until.lock(), Instant::now());
            if until <= now || now < *self.waived_until.lock() {
                return;
            }
            sleep_until(until).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::{sleep, timeout};

    use super::*;

    /// Whether there is time to spare while so many writes of 60 ms are always in flight.
    async fn has_spare(in_flight: u32, is_waived: bool) -> bool {
        let (busy, took) = (Busy::new(), Duration::from_millis(60));
        let writes = async {
            loop {
                busy.note_write(took);
                is_waived.then(|| busy.waive());
                sleep(took / in_flight).await;
            }
        };
        tokio::select! {
            biased;
            never = writes => never,
            ended = timeout(Duration::from_secs(60), busy.ended()) => ended.is_ok(),
        }
    }

    #[tokio::test(start_paused = true)]
    async fn only_several_writes_at_once_leave_nothing_to_spare() {
        assert!(has_spare(1, false).await && has_spare(2, false).await);
        assert!(!has_spare(4, false).await && !has_spare(20, false).await);
        assert!(has_spare(20, true).await);
    }
}
