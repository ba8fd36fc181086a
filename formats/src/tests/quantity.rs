use proptest::prelude::*;

use super::{rows, seeded};
use crate::Quantity;

fn quantity(text: &str) -> Quantity {
    text.parse().unwrap()
}

#[test]
fn prints_in_canonical_form() {
    let table = "
        0Gi => 0
        +1 => 1
        0.5 => 500m
        .5 => 500m
        5. => 5
        1000m => 1
        1000 => 1k
        1024 => 1024
        1.5Gi => 1536Mi
        1.1Gi => 1181116006400m
        1024Mi => 1Gi
        0.5Ki => 512
        1.5Ki => 1536
        0.9765625Ki => 1k
        -1.5Mi => -1536Ki
        1E => 1E
        1E3 => 1e3
        12e+4 => 120e3
        1e-2 => 10e-3
        5e0 => 5
        0.0000000001 => 1n
        -0.0000000011 => -2n
        1e-2000000000 => 1e-9
        0e2000000000 => 0
        8Ei => 9223372036854775807
        1e2000000000 => 9223372036854775807
        9007199254740993 => 9007199254740993";
    for (text, canonical) in rows(table) {
        assert_eq!(quantity(text).to_string(), canonical, "{text}");
    }
}

#[test]
fn refuses_what_is_no_quantity_with_a_fix() {
    let table = "
        16GB => write 16Gi for powers of 1024, or 16G
        16 GiB => write 16Gi
        512mb => write 512Mi
        1K => write 1Ki for powers of 1024, or 1k
        Gi => write it as
        1.2.3 => write it as
        1e => write 1Ei
        1e1.5 => write it as
        --1 => write it as";
    for (text, fix) in rows(table) {
        let error = text.parse::<Quantity>().unwrap_err();
        assert!(error.contains(fix), "{error}");
    }
    assert!("".parse::<Quantity>().is_err());
}

#[test]
fn rounds_away_from_zero_and_saturates() {
    assert_eq!(
        (quantity("1001m").units(), quantity("-1m").units()),
        (2, -1)
    );
    assert_eq!(
        (quantity("1n").millis(), quantity("8Ei").millis()),
        (1, i64::MAX)
    );
}

#[test]
fn a_sum_keeps_the_first_format() {
    assert_eq!(
        ["0", "1Gi", "1073741824"]
            .map(quantity)
            .iter()
            .sum::<Quantity>()
            .to_string(),
        "2Gi"
    );
    assert_eq!((quantity("1") - quantity("1500m")).to_string(), "-500m");
    assert_eq!(quantity("1Ki"), quantity("1024"));
}

#[test]
fn json_may_hold_text_or_a_number() {
    let read: Vec<Quantity> = serde_json::from_str(r#"["1Gi", 2, -3, 0.1]"#).unwrap();
    assert_eq!(
        serde_json::to_string(&read).unwrap(),
        r#"["1Gi","2","-3","100m"]"#
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn reads_back_what_it_prints(text in r"-?[0-9]{1,22}(\.[0-9]{0,14})?([numkMGTPE]|[KMGTPE]i|e-?[0-9]{1,2})?") {
        let read = quantity(&text);
        prop_assert_eq!(quantity(&read.to_string()), read);
    }

    #[test]
    fn binary_fractions_are_exact(thousandths in 0..1_000_000_i64, power in 1..=3_usize) {
        let text = format!("{}.{:03}{}", thousandths / 1000, thousandths % 1000, ["Ki", "Mi", "Gi"][power - 1]);
        prop_assert_eq!(quantity(&text), Quantity::from_millis(thousandths << (10 * power)));
    }

    #[test]
    fn arithmetic_and_order_are_those_of_integers(a in any::<i64>(), b in any::<i64>()) {
        let (first, second) = (Quantity::from_millis(a), Quantity::from_millis(b));
        prop_assert_eq!((first + second).millis(), a.saturating_add(b));
        prop_assert_eq!(first + second - second, first);
        prop_assert_eq!(first.cmp(&second), a.cmp(&b));
    }

    #[test]
    fn any_text_is_read_or_refused(text in "[-+.0-9eEiKMm µ]{0,8}") {
        match text.parse::<Quantity>() {
            Ok(read) => prop_assert_eq!(quantity(&read.to_string()), read),
            Err(error) => prop_assert!(error.contains("is not a quantity")),
        }
    }
}
