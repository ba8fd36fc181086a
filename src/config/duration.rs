//! Durations, written as in Go.

use std::time::Duration;

/// A duration, or a range from which one is drawn, as `20s..40s`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DurationRange {
    pub min: Duration,
    pub max: Duration,
}

impl DurationRange {
    /// Draws a duration, evenly from the range.
    pub fn sample(self, rng: &mut fastrand::Rng) -> Duration {
        self.min + self.max.saturating_sub(self.min).mul_f64(rng.f64())
    }
}
