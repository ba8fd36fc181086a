//! The time of day, as the nodes' timers need it.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use fauxlet_model::api::Time;

/// The system's clock, which it follows forward, as after a suspend. When that steps back, this one
/// runs on, so that no timer stands still.
pub fn time_of_day() -> Time {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    static CLOCK: Clock = Clock(AtomicU64::new(0));
    // In this order, a pause between the two readings cannot put the clock ahead.
    let (start, wall) = (*START, SystemTime::now().duration_since(UNIX_EPOCH));
    CLOCK.read(wall.unwrap_or_default(), start.elapsed())
}

/// The latest time at which the process has seemed to have started, in nanoseconds.
struct Clock(AtomicU64);

impl Clock {
    fn read(&self, wall: Duration, uptime: Duration) -> Time {
        let start = u64::try_from(wall.saturating_sub(uptime).as_nanos()).unwrap_or(u64::MAX);
        let start = self.0.fetch_max(start, Relaxed).max(start);
        Time::from_unix(Duration::from_nanos(start)) + uptime
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_runs_on_through_a_step_back_and_follows_one_forward() {
        let (clock, seconds) = (Clock(AtomicU64::new(0)), Duration::from_secs);
        for (wall, uptime, expected) in [
            (1000, 0, 1000),
            (401, 1, 1001),
            (405, 5, 1005),
            (2000, 6, 2000),
        ] {
            let time = clock.read(seconds(wall), seconds(uptime));
            assert_eq!(time, Time::from_unix(seconds(expected)));
        }
    }
}
