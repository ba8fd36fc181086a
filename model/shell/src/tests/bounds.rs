//! Scripts are untrusted.

use super::*;
use crate::limits::{BURST, LOG_BYTES};

#[test]
fn a_script_past_a_limit_gets_the_default_life() {
    let nested =
        |open: &str, close: &str, count| open.repeat(count) + "echo" + &close.repeat(count);
    for script in [
        "f() { f | f & }; f; sleep 9".to_owned(),
        "f() { f; }; f".to_owned(),
        "x=a; while :; do x=$x$x; done".to_owned(),
        "x=$(yes)".to_owned(),
        "x=$(seq 99999); i=0; while :; do i=$((i+1)); eval v$i=\\${x}$i; done".to_owned(),
        "x='eval $x'; eval $x; echo".to_owned(),
        "echo ".repeat(30_000),
        nested("(", " )", 5000),
        nested("$(", ")", 190),
        nested("echo \"$(", ")\"", 40),
        nested("echo ${a:-", "}", 5000),
        nested("case a in a) ", " ;; esac", 40),
        format!("cat <<E\n{}\nE", "$(".repeat(50)),
        format!("[[ {} a ]]", "! ".repeat(9000)),
        format!("echo $(({}1))", "-".repeat(9000)),
        "echo 99999999999>a".to_owned(),
        format!("bash -c 'echo {}'", "{1..9999} ".repeat(100)),
    ] {
        let mut system = sh(&script);
        run_to(&mut system, 600.0);
        let said = system.assumptions("main").join("\n");
        let start = &script[..script.len().min(40)];
        assert!(
            said.starts_with("the script is followed no further"),
            "{start}: {said}"
        );
        assert_eq!((exit(&system), system.deadline()), (None, None), "{start}");
    }
}

#[test]
fn a_script_that_spins_slows_down_and_still_sees_what_it_waits_for() {
    let mut system = sh(
        "i=0; end=$(($(date +%s) + 60)); until [ $(date +%s) -ge $end ]; do i=$((i+1)); done; echo $i",
    );
    assert_eq!(probe(&mut system, 1.1, "exit 4"), 4);
    run_to(&mut system, 100.0);
    assert_eq!(exit(&system), Some((60, 0)));
    assert!(output(&system).trim().parse::<i64>().unwrap() < BURST / 4);
}

#[test]
fn an_old_loop_skips_to_near_the_end_and_keeps_little() {
    let mut system = sh("while true; do date; sleep 1; done");
    system.advance(at(365.0 * 86_400.0));
    let log = system.log("main").unwrap();
    assert_eq!(
        log.lines().next_back().unwrap().1,
        "Wed Jan  1 00:00:00 UTC 2031"
    );
    assert!(log.text().len() < LOG_BYTES && log.dropped() < 50_000);
}

#[test]
fn files_fill_their_disk() {
    let mut system = sh("i=0; while touch /tmp/$i; do i=$((i+1)); done");
    run_to(&mut system, 600.0);
    assert_eq!(
        output(&system),
        "touch: /tmp/1024: No space left on device\n"
    );
}
