//! Pauses between attempts.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(100);
const LONGEST: Duration = Duration::from_secs(20);

/// Pauses that double, with jitter so that many nodes do not retry in step.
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
        tokio::time::sleep(pause.min(LONGEST).mul_f64(1.0 + fastrand::f64() / 2.0)).await;
    }
}
