//! Pauses between attempts.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(20);

/// Pauses that double. They have no jitter, so that two runs of a test wait alike.
#[derive(Default)]
pub(crate) struct Backoff {
    attempts: u32,
}

impl Backoff {
    /// Whether there has been no pause yet.
    pub(crate) fn is_fresh(&self) -> bool {
        self.attempts == 0
    }

    pub(crate) async fn pause(&mut self) {
        let pause = FIRST.saturating_mul(2u32.saturating_pow(self.attempts));
        self.attempts = self.attempts.saturating_add(1);
        tokio::time::sleep(pause.min(LONGEST)).await;
    }
}
