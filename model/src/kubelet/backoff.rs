//! Waits that double.

use std::time::Duration;

/// The waits between the tries of one thing.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Backoff {
    last: Option<Duration>,
}

impl Backoff {
    /// The next wait: `first`, and then twice the last, up to `cap`.
    pub fn next(&mut self, first: Duration, cap: Duration) -> Duration {
        let wait = self
            .last
            .map_or(first, |last| last.saturating_mul(2))
            .min(cap);
        *self.last.insert(wait)
    }

    /// The next wait of an operation on a volume.
    pub fn next_of_volume(&mut self) -> Duration {
        self.next(Duration::from_millis(500), Duration::from_secs(122))
    }

    /// The wait that was last handed out.
    pub fn current(self) -> Option<Duration> {
        self.last
    }
}
