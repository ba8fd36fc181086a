//! Kubernetes quantities, with exact arithmetic, after apimachinery's `quantity.go`.

use std::cmp::Ordering;
use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::problem::quoted;
use crate::SharedMap;

const NANOS_PER_UNIT: i128 = 1_000_000_000;
const NANOS_PER_MILLI: i128 = 1_000_000;
/// Kubernetes caps what it reads at 2^63 - 1.
const MAX_NANOS: i128 = i64::MAX as i128 * NANOS_PER_UNIT;

/// Powers of 1000, from 10^-9.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
/// Powers of 1024, from 1024.
const BINARY_SUFFIXES: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// An amount of a resource. It compares by value, and prints in the format it was written in.
#[derive(Clone, Copy, Default)]
pub struct Quantity {
    nanos: i128,
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Format {
    #[default]
    Decimal,
    Binary,
    Exponent,
}

impl Quantity {
    pub const ZERO: Self = Self::from_units(0);

    pub const fn from_units(units: i64) -> Self {
        Self {
            nanos: units as i128 * NANOS_PER_UNIT,
            format: Format::Decimal,
        }
    }

    #[cfg(test)]
    pub const fn from_millis(millis: i64) -> Self {
        Self {
            nanos: millis as i128 * NANOS_PER_MILLI,
            format: Format::Decimal,
        }
    }

    /// Whole units that print with a binary suffix.
    pub const fn from_bytes(bytes: i64) -> Self {
        Self {
            format: Format::Binary,
            ..Self::from_units(bytes)
        }
    }

    /// Whole units, rounded away from zero, as Go's `Value()`.
    pub fn units(self) -> i64 {
        self.in_steps_of(NANOS_PER_UNIT)
    }

    /// Thousandths, rounded away from zero, as Go's `MilliValue()`.
    pub fn millis(self) -> i64 {
        self.in_steps_of(NANOS_PER_MILLI)
    }

    pub fn is_zero(self) -> bool {
        self.nanos == 0
    }

    /// Whether it has no fraction.
    pub fn is_whole(self) -> bool {
        self.nanos % NANOS_PER_UNIT == 0
    }

    fn in_steps_of(self, step: i128) -> i64 {
        let steps = self.nanos / step + (self.nanos % step).signum();
        steps.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// A sum or difference has the format of its first term that is not zero.
    fn combined(self, other: Self, nanos: i128) -> Self {
        let format = if self.is_zero() {
            other.format
        } else {
            self.format
        };
        Self { nanos, format }
    }
}

/// What a suffix multiplies by.
struct Scale {
    format: Format,
    tens: i64,
    kibis: usize,
}

impl Scale {
    fn of(suffix: &str) -> Option<Self> {
        let place = |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix);
        let (format, tens, kibis) = match (place(&DECIMAL_SUFFIXES), place(&BINARY_SUFFIXES)) {
            (Some(place), _) => (Format::Decimal, 3 * place as i64 - 9, 0),
            (_, Some(place)) => (Format::Binary, 0, place + 1),
            _ => {
                let exponent: i32 = suffix.strip_prefix(['e', 'E'])?.parse().ok()?;
                (Format::Exponent, exponent.into(), 0)
            }
        };
        Some(Self {
            format,
            tens,
            kibis,
        })
    }

    /// `whole.fraction` at this scale in nanos, rounded up and capped. It works digit by digit,
    /// so that a number of any length is exact.
    fn nanos(&self, whole: &str, fraction: &str) -> i128 {
        let written = whole.bytes().chain(fraction.bytes());
        let mut digits: Vec<u8> = written.rev().map(|digit| digit - b'0').collect();
        for _ in 0..self.kibis {
            multiply_by_1024(&mut digits);
        }
        let shift = self.tens + 9 - fraction.len() as i64;
        let (lost, kept) = digits.split_at((-shift).clamp(0, digits.len() as i64) as usize);
        let push = |sum: i128, digit: &u8| sum.saturating_mul(10).saturating_add((*digit).into());
        let factor = 10_i128.pow(shift.clamp(0, 30) as u32);
        let nanos = kept.iter().rev().fold(0, push).saturating_mul(factor);
        let rounding = i128::from(lost.iter().any(|digit| *digit != 0));
        nanos.saturating_add(rounding).min(MAX_NANOS)
    }
}

/// Multiplies decimal digits, the lowest first.
fn multiply_by_1024(digits: &mut Vec<u8>) {
    digits.extend([0; 4]);
    let mut carry = 0;
    for digit in digits {
        carry += u32::from(*digit) * 1024;
        *digit = (carry % 10) as u8;
        carry /= 10;
    }
}

/// Splits `12.5rest` into `12`, `5` and `rest`. One of the first two has a digit.
pub(super) fn split_decimal(text: &str) -> Option<(&str, &str, &str)> {
    fn split_digits(text: &str) -> (&str, &str) {
        text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
    }
    let (whole, rest) = split_digits(text);
    let (fraction, rest) = rest.strip_prefix('.').map_or(("", rest), split_digits);
    (whole.len() + fraction.len() > 0).then_some((whole, fraction, rest))
}

impl FromStr for Quantity {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let (whole, fraction, suffix) = split_decimal(unsigned).ok_or_else(|| refusal(text, ""))?;
        let scale = Scale::of(suffix).ok_or_else(|| refusal(text, suffix))?;
        let nanos = scale.nanos(whole, fraction);
        let format = match scale.format {
            Format::Binary if (1..NANOS_PER_UNIT).contains(&nanos) => Format::Decimal,
            format => format,
        };
        let nanos = if text.starts_with('-') { -nanos } else { nanos };
        Ok(Self { nanos, format })
    }
}

/// Says why `text` is no quantity, with a guess at what its `suffix` was meant to be.
fn refusal(text: &str, suffix: &str) -> String {
    let number = text.strip_suffix(suffix).unwrap_or(text);
    let unit = suffix.trim().to_ascii_uppercase();
    let unit = unit.trim_end_matches('B').trim_end_matches('I');
    let meant = BINARY_SUFFIXES
        .iter()
        .zip(&DECIMAL_SUFFIXES[4..])
        .find(|(binary, _)| binary.strip_suffix('i') == Some(unit));
    let fix = match meant {
        Some((binary, decimal)) if number.len() < 30 => format!(
            "write {number}{binary} for powers of 1024, or {number}{decimal} for powers of 1000"
        ),
        _ => "write it as 2, 0.5, 500m or 24Gi".to_owned(),
    };
    format!("{} is not a quantity; {fix}", quoted(text))
}

/// Divides by `base` while that is exact, at most `limit` times, and says how often it did.
fn strip_factors(mut value: i128, base: i128, limit: usize) -> (i128, usize) {
    let mut count = 0;
    while count < limit && value % base == 0 {
        value /= base;
        count += 1;
    }
    (value, count)
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_zero() {
            return f.write_str("0");
        }
        let units = self.nanos / NANOS_PER_UNIT;
        if self.format == Format::Binary && self.is_whole() && units.abs() >= 1024 {
            return match strip_factors(units, 1024, BINARY_SUFFIXES.len()) {
                (number, 0) => write!(f, "{number}"),
                (number, kibis) => write!(f, "{number}{}", BINARY_SUFFIXES[kibis - 1]),
            };
        }
        let (number, place) = strip_factors(self.nanos, 1000, DECIMAL_SUFFIXES.len() - 1);
        match 3 * place as i32 - 9 {
            tens if tens != 0 && self.format == Format::Exponent => write!(f, "{number}e{tens}"),
            _ => write!(f, "{number}{}", DECIMAL_SUFFIXES[place]),
        }
    }
}

impl fmt::Debug for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.nanos == other.nanos
    }
}

impl Eq for Quantity {}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        self.nanos.cmp(&other.nanos)
    }
}

impl Add for Quantity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combined(other, self.nanos.saturating_add(other.nanos))
    }
}

/// The difference may be negative.
impl Sub for Quantity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combined(other, self.nanos.saturating_sub(other.nanos))
    }
}

impl AddAssign for Quantity {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Quantity {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl<'a> Sum<&'a Self> for Quantity {
    fn sum<I: Iterator<Item = &'a Self>>(terms: I) -> Self {
        terms.copied().sum()
    }
}

impl Serialize for Quantity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(QuantityVisitor)
    }
}

struct QuantityVisitor;

impl de::Visitor<'_> for QuantityVisitor {
    type Value = Quantity;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a quantity")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Quantity, E> {
        text.trim().parse().map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, units: i64) -> Result<Quantity, E> {
        Ok(Quantity::from_units(units))
    }

    fn visit_u64<E: de::Error>(self, units: u64) -> Result<Quantity, E> {
        self.visit_i64(units.try_into().unwrap_or(i64::MAX))
    }

    fn visit_f64<E: de::Error>(self, units: f64) -> Result<Quantity, E> {
        self.visit_str(&units.to_string())
    }
}

/// Amounts by resource name.
pub type Resources = SharedMap<Quantity>;

crate::shapes! {
    impl Quantity: serde_json::json!({"type": ["string", "number"]}),
        |field| field.parse("a quantity, as 500m or 24Gi", Self::from_str);
}
