//! Points in time, as plain data.

use std::fmt;
use std::ops::{Add, Sub};
use std::time::Duration;

use fauxlet_formats::MAX_DURATION;
use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Nanoseconds since the Unix epoch. It is written in whole seconds, as the API does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

const SECOND: i64 = 1_000_000_000;

impl Time {
    pub fn from_unix(elapsed: Duration) -> Self {
        Self(0) + elapsed
    }

    pub fn unix(self) -> Duration {
        self - Self(0)
    }

    pub fn unix_nanos(self) -> i64 {
        self.0
    }

    /// What remains of it after a trip through the API.
    pub fn whole_seconds(self) -> Self {
        Self(self.0.div_euclid(SECOND).saturating_mul(SECOND))
    }
}

impl Add<Duration> for Time {
    type Output = Self;

    fn add(self, duration: Duration) -> Self {
        let nanos = i64::try_from(duration.as_nanos()).unwrap_or(i64::MAX);
        Self(self.0.saturating_add(nanos))
    }
}

/// The time since `earlier`, or zero if that is later.
impl Sub for Time {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0).try_into().unwrap_or(0))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Every i64 of nanoseconds lies within a Timestamp's range.
        Timestamp::from_second(self.0.div_euclid(SECOND))
            .unwrap_or_default()
            .fmt(f)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let nanos = Timestamp::deserialize(deserializer)?.as_nanosecond();
        Ok(Self(nanos.clamp(i64::MIN.into(), i64::MAX.into()) as i64))
    }
}

/// A number of seconds from an API object, where it may be anything.
pub(crate) fn seconds(count: i64) -> Duration {
    Duration::from_secs(count.try_into().unwrap_or(0)).min(MAX_DURATION)
}
