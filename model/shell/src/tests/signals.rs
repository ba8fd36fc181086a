use super::*;

#[test]
fn sigterm_is_taken_as_by_pid_1() {
    for (script, end) in [
        ("sleep 50", (50, 0)),
        ("sleep 50 & wait", (50, 0)),
        ("trap 'exit 3' TERM; sleep 50 & wait", (12, 3)),
        ("trap 'exit 3' TERM; sleep 50", (50, 3)),
        ("trap 'exit 3' TERM; while true; do sleep 5; done", (15, 3)),
        ("trap 'sleep 2' SIGTERM; sleep 50 & wait $!", (14, 143)),
        ("trap '' TERM; sleep 50 & wait", (50, 0)),
        ("trap 'exit 3' TERM; exec sleep 50", (50, 0)),
        (
            "trap 'kill $p' TERM; (trap 'exit 9' TERM; sleep 50 & wait) & p=$!; wait; wait $p",
            (12, 9),
        ),
        ("cd /app && ./server", (12, 0)),
        ("trap 'kill $!; wait' TERM; ./server & wait", (12, 143)),
    ] {
        let mut system = sh(script);
        run_to(&mut system, 12.0);
        system.terminate(at(12.0), "main");
        run_to(&mut system, 100.0);
        assert_eq!(exit(&system), Some(end), "{script}");
    }
}

#[test]
fn pid_1_cannot_be_killed_from_inside_and_takes_the_rest_with_it() {
    let mut system = sh("(sleep 9; touch /shared/late) & kill -9 $$; kill 1; sleep 1; exit 5");
    run_to(&mut system, 100.0);
    assert_eq!(exit(&system), Some((1, 5)));
    assert!(system.read("main", "/shared/late").is_none());
}

#[test]
fn a_quiet_loop_sets_no_deadline_and_its_log_ends_at_the_kill() {
    let mut system = sh("i=0; while true; do echo $i $(date +%S); i=$((i+1)); sleep 1; done");
    assert_eq!(system.deadline(), None);
    system.kill_at("main", Some(at(2.5)));
    system.advance(at(100.0));
    assert_eq!(output(&system), "0 00\n1 01\n2 02\n");
}

#[test]
fn a_loop_that_could_end_or_be_seen_is_not_quiet() {
    for script in [
        "set -e; while true; do [ $(date +%S) != 05 ]; sleep 1; done",
        "while true; do date > /shared/now; sleep 1; done",
        "while true; do date; sleep 1; done > /shared/now",
        "date() { [ -f /shared/a ] && exit; }; while true; do date; sleep 1; done",
        "i=5; while :; do echo $((1 / (i -= 1))); sleep 1; done",
    ] {
        assert_eq!(sh(script).deadline(), Some(at(1.0)), "{script}");
    }
}
