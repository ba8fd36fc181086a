//! Durations, written as in Go.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serializer, de};
use serde_json::{Value, json};

use super::problem::quoted;
use super::quantity::split_decimal;
use crate::schema::serde_as_text;
use crate::{Field, shapes};

/// A hundred years: far from what would overflow an `Instant`, even when scaled or staggered.
pub const MAX_DURATION: Duration = Duration::from_secs(876_000 * 3600);

const SECOND: u128 = 1_000_000_000;

/// Reads a duration such as `1m30s` or `0.5s`. It is never negative or above [`MAX_DURATION`].
pub fn parse_duration(text: &str) -> Result<Duration, String> {
    let refuse = |why: &str| format!("{} {why}", quoted(text));
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let nanos = match split_decimal(unsigned) {
        _ if unsigned == "0" => 0,
        Some((.., "")) if text.len() < 30 => {
            return Err(refuse(&format!("has no unit; write {unsigned}s for seconds")));
        }
        _ => sum_terms(unsigned).ok_or_else(|| {
            refuse("is not a duration; write it as 500ms, 30s or 1h30m (the units are ns, us, ms, s, m and h)")
        })?,
    };
    if nanos > 0 && text.starts_with('-') {
        return Err(refuse("is negative"));
    }
    if nanos > MAX_DURATION.as_nanos() {
        return Err(refuse("is longer than the limit of 876000h, or 100 years"));
    }
    Ok(Duration::from_nanos(nanos as u64))
}

/// Adds up one or more numbers with units, in nanoseconds.
fn sum_terms(mut text: &str) -> Option<u128> {
    let number = |digits: &str| {
        digits.bytes().fold(0_u128, |sum, digit| {
            sum.saturating_mul(10).saturating_add((digit - b'0').into())
        })
    };
    let mut sum = 0_u128;
    loop {
        let (whole, fraction, rest) = split_decimal(text)?;
        let end = rest.find(|next: char| next == '.' || next.is_ascii_digit());
        let (unit, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let unit = unit_nanos(unit)?;
        let fraction = &fraction[..fraction.len().min(18)];
        let part = number(fraction) * unit / 10_u128.pow(fraction.len() as u32);
        sum = sum
            .saturating_add(number(whole).saturating_mul(unit))
            .saturating_add(part);
        if rest.is_empty() {
            return Some(sum);
        }
        text = rest;
    }
}

fn unit_nanos(unit: &str) -> Option<u128> {
    Some(match unit {
        "ns" => 1,
        // The micro sign, and the Greek letter that looks the same.
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => 60 * SECOND,
        "h" => 3600 * SECOND,
        _ => return None,
    })
}

/// Prints a duration as Go does: `1m20s`, `5m0s`, `1.5ms`.
pub fn format_duration(duration: Duration) -> String {
    let (hours, minutes) = (duration.as_secs() / 3600, duration.as_secs() / 60 % 60);
    let nanos = duration.as_nanos();
    let seconds = || decimal(nanos % (60 * SECOND), 9);
    match nanos {
        0 => "0s".to_owned(),
        1..1_000 => format!("{nanos}ns"),
        1_000..1_000_000 => format!("{}\u{b5}s", decimal(nanos, 3)),
        1_000_000..SECOND => format!("{}ms", decimal(nanos, 6)),
        _ if hours > 0 => format!("{hours}h{minutes}m{}s", seconds()),
        _ if minutes > 0 => format!("{minutes}m{}s", seconds()),
        _ => format!("{}s", seconds()),
    }
}

/// `value` with its last `places` digits after the point, and no trailing zeros.
fn decimal(value: u128, places: usize) -> String {
    let one = 10_u128.pow(places as u32);
    let text = format!("{}.{:0places$}", value / one, value % one);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A duration, or a range from which one is drawn, as `20s..40s`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DurationRange {
    pub min: Duration,
    pub max: Duration,
}

impl DurationRange {
    pub fn is_zero(&self) -> bool {
        self.max.is_zero()
    }

    /// Draws a duration, evenly from the range.
    pub fn sample(self, rng: &mut fastrand::Rng) -> Duration {
        self.min + self.max.saturating_sub(self.min).mul_f64(rng.f64())
    }
}

impl From<Duration> for DurationRange {
    fn from(duration: Duration) -> Self {
        Self {
            min: duration,
            max: duration,
        }
    }
}

impl FromStr for DurationRange {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((min, max)) = text.split_once("..") else {
            let one = parse_duration(text).map(Self::from);
            return one.map_err(|error| other_range(text).unwrap_or(error));
        };
        if max.starts_with('.') {
            return Err(not_a_range(text, "20s", "40s"));
        }
        let (min, max) = (parse_duration(min.trim())?, parse_duration(max.trim())?);
        if min > max {
            return Err(format!(
                "{} ends before it starts; put the shorter time first",
                quoted(text)
            ));
        }
        Ok(Self { min, max })
    }
}

/// The advice for a range in another notation, as `20s-40s`.
fn other_range(text: &str) -> Option<String> {
    let ends = ["-", "\u{2013}", "~", "to"]
        .into_iter()
        .filter_map(|sign| text.split_once(sign));
    let (min, max) = ends
        .map(|(min, max)| (min.trim(), max.trim()))
        .find(|(min, max)| !min.is_empty() && parse_duration(max).is_ok())?;
    Some(match parse_duration(min) {
        Ok(_) => not_a_range(text, min, max),
        Err(_) => not_a_range(text, "20s", "40s"),
    })
}

fn not_a_range(text: &str, min: &str, max: &str) -> String {
    format!(
        "{} is not a range; write it with two dots, as {min}..{max}",
        quoted(text)
    )
}

impl fmt::Display for DurationRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format_duration(self.min))?;
        if self.max != self.min {
            write!(f, "..{}", format_duration(self.max))?;
        }
        Ok(())
    }
}

serde_as_text!(DurationRange);

/// How long a container runs. Unset, it is `forever`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunTime(pub Option<DurationRange>);

impl FromStr for RunTime {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        (text != "forever")
            .then(|| text.parse())
            .transpose()
            .map(Self)
    }
}

impl fmt::Display for RunTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Some(range) => range.fmt(f),
            None => f.write_str("forever"),
        }
    }
}

serde_as_text!(RunTime);

const PATTERN: &str = r"\+?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)";

shapes! {
    /// For `#[serde(with)]`, on a `Duration` or an `Option` of one.
    pub struct DurationText: schema(PATTERN), |field| field.duration().map(format_duration);
    impl DurationRange: schema(&format!(r"{PATTERN}(\.\.{PATTERN})?")),
        |field| field.parse("a duration or a range, as 30s or 20s..40s", Self::from_str);
    impl RunTime: schema(&format!(r"forever|{PATTERN}(\.\.{PATTERN})?")),
        |field| field.parse("a duration, a range or forever, as 30s or 20s..40s", Self::from_str);
}

fn schema(pattern: &str) -> Value {
    json!({"x-takes": "DURATION", "type": "string", "pattern": format!("^({pattern})$")})
}

impl Field<'_> {
    pub fn duration(&self) -> Option<Duration> {
        self.parse("a duration, as 30s", parse_duration)
    }
}

impl DurationText {
    pub fn serialize<S: Serializer>(
        time: &(impl Copy + Into<Option<Duration>>),
        to: S,
    ) -> Result<S::Ok, S::Error> {
        to.serialize_some(&(*time).into().map(format_duration))
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: From<Duration>>(
        from: D,
    ) -> Result<T, D::Error> {
        parse_duration(&String::deserialize(from)?)
            .map(T::from)
            .map_err(de::Error::custom)
    }
}
