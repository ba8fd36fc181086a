use std::time::Duration;

use proptest::prelude::*;

use super::{rows, seeded};
use crate::{DurationRange, MAX_DURATION, format_duration, parse_duration};

#[test]
fn reads_and_prints_as_go_does() {
    let table = "
        0 => 0s
        -0s => 0s
        +80s => 1m20s
        5m => 5m0s
        1.5h => 1h30m0s
        .5s => 500ms
        1s1h1ms => 1h0m1.001s
        1500us => 1.5ms
        1100ns => 1.1µs
        10μs => 10µs
        1.0000000009s => 1s
        876000h => 876000h0m0s
        20s..40s => 20s..40s
        0 .. 1m => 0s..1m0s
        1m..60s => 1m0s";
    for (text, printed) in rows(table) {
        assert_eq!(
            text.parse::<DurationRange>().unwrap().to_string(),
            printed,
            "{text}"
        );
    }
}

#[test]
fn refuses_what_is_no_duration_with_a_fix() {
    let table = "
        30 => has no unit; write 30s
        20..40s => has no unit; write 20s
        1m30 => is not a duration
        5M => the units are
        1d => the units are
        s => is not a duration
        1s.. => is not a duration
        -1s => is negative
        876001h => longer than the limit
        9999999999999999999999999999999999999999999h => longer than the limit
        40s..20s => shorter time first
        1s...5s => two dots";
    for (text, fix) in rows(table) {
        let error = text.parse::<DurationRange>().unwrap_err();
        assert!(error.contains(fix), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn reads_back_what_it_prints(nanos in 0..=MAX_DURATION.as_nanos() as u64, shift in 0..64_u32) {
        let duration = Duration::from_nanos(nanos >> shift);
        prop_assert_eq!(parse_duration(&format_duration(duration)), Ok(duration));
    }

    #[test]
    fn terms_add_up(hours in 0..1000_u64, minutes in 0..1000_u64, millis in 0..100_000_u64) {
        let text = format!("{minutes}m{hours}h{}.{:03}s", millis / 1000, millis % 1000);
        prop_assert_eq!(parse_duration(&text), Ok(Duration::from_millis((hours * 60 + minutes) * 60_000 + millis)));
    }

    #[test]
    fn a_draw_from_any_accepted_range_is_within_it(text in r"([0-9.]{1,3}[hmsµ]{1,2}(\.\.)?){1,2}", seed in any::<u64>()) {
        if let Ok(range) = text.parse::<DurationRange>() {
            let drawn = range.sample(&mut fastrand::Rng::with_seed(seed));
            prop_assert!(range.min <= drawn && drawn <= range.max && range.max <= MAX_DURATION);
        }
    }
}
