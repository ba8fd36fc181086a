//! What the comparison with real shells leaves out: time, bash, and a container's surroundings.

use super::*;
use crate::File;

fn says(shell: &str, cases: &[(&str, &str)]) {
    for (script, expected) in cases {
        let mut system = started(setup("main"), shell, script);
        run_to(&mut system, 100.0);
        assert_eq!(system.log("main").unwrap().text(), *expected, "{script}");
    }
}

#[test]
fn time_passes_only_in_sleeps() {
    says(
        "sh",
        &[
            (
                "date; sleep 1m 0.5; date +%T.%3N",
                "Tue Jan  1 00:00:00 UTC 2030\n00:01:00.500\n",
            ),
            (
                "(sleep 2; echo b) & (sleep 1; echo a) & wait; date +%S",
                "a\nb\n02\n",
            ),
            ("x=$(sleep 3; date +%S); echo $x", "03\n"),
            (
                "timeout 4 sleep 9; echo $? $(date +%S)",
                "Terminated\n143 04\n",
            ),
            (
                "for i in 1 2; do date +%S; sleep 5; done | while read t; do echo $t $(date +%S); done",
                "00 00\n05 05\n",
            ),
        ],
    );
}

#[test]
fn bash_has_its_extensions() {
    says(
        "bash",
        &[
            (
                "x=a.txt; [[ $x == *.txt && ! -z $x ]] && echo yes; [[ $x == '*.txt' ]] || echo no",
                "yes\nno\n",
            ),
            (
                "[[ web-12 =~ -([0-9]+)$ ]] && echo ${BASH_REMATCH[1]}",
                "12\n",
            ),
            (
                "a=(x 'y z'); a+=($(seq 2)); i=1; echo ${a[$i]} ${a[-1]} ${#a[@]} \"${a[*]}\"; printf '[%s]' \"${a[@]}\"",
                "y z 2 4 x y z 1 2\n[x][y z][1][2]",
            ),
            ("set -u\necho $LINENO ${BASH_SOURCE[0]}", "2 bash\n"),
            (
                "while read n; do echo $n; done < <(seq 2); exec > >(tr a-z A-Z); echo bye",
                "1\n2\nBYE\n",
            ),
            (
                "for ((i = 0; i < 3; i++)); do ((i == 1)) && continue; echo $i; done",
                "0\n2\n",
            ),
            ("echo n{1..3} {a,b}c '{1..2}'", "n1 n2 n3 ac bc {1..2}\n"),
            (
                "x=banana; x+=s; echo ${x//an/-} ${x:1:3} ${x^^}",
                "b--as ana BANANAS\n",
            ),
            (
                "set -o pipefail; false | true; echo $?; cat <<< $'a\\tb'",
                "1\na\tb\n",
            ),
            (
                "set -e; trap 'echo failed' ERR; x=$(false; echo on); echo $x; false; echo after",
                "on\nfailed\n",
            ),
            ("sleep 7 & sleep 2 & wait -n; echo $SECONDS", "2\n"),
        ],
    );
}

#[test]
fn a_syntax_error_ends_the_shell() {
    assert_eq!(exit(&sh("if true; then echo")), Some((0, 2)));
}

#[test]
fn containers_share_a_volume_and_nothing_else() {
    let mut system = sh("until [ -f /shared/go ]; do sleep 1; done; ls /tmp; tail -f /shared/go");
    let writer = "touch /tmp/own; sleep 2.5; echo a > /shared/go; sleep 5; echo b >> /shared/go";
    system.start(START, setup("other"), &argv("sh", writer), Vec::new());
    run_to(&mut system, 60.0);
    let lines: Vec<_> = system.log("main").unwrap().lines().cloned().collect();
    assert_eq!(lines, [(at(3.0), "a".into()), (at(7.5), "b".into())]);
}

#[test]
fn a_restart_keeps_only_the_volume() {
    let script = "ls /tmp /shared; touch /tmp/a /shared/b";
    let mut system = sh(script);
    let before = system.start(at(1.0), setup("main"), &argv("sh", script), Vec::new());
    assert_eq!(before.unwrap().text(), "/shared:\n\n/tmp:\n");
    assert_eq!(output(&system), "/shared:\nb\n\n/tmp:\n");
}

#[test]
fn a_mounted_script_runs_if_it_may() {
    for (is_executable, code) in [(true, 4), (false, 126)] {
        let mut system = System::default();
        let file = File {
            is_executable,
            ..File::from("#!/usr/bin/env bash\nexit $1".to_owned())
        };
        system.set_volume("shared", true, vec![("run".into(), file)]);
        system.start(
            START,
            setup("main"),
            &["/shared/run".into(), "4".into()],
            Vec::new(),
        );
        assert_eq!(exit(&system), Some((0, code)));
    }
}

#[test]
fn a_sub_path_is_made_for_its_mount() {
    let mut setup = setup("main");
    setup.mounts[0].sub_path = "a/b".into();
    assert_eq!(
        exit(&started(setup, "sh", "cd /shared && touch c")),
        Some((0, 0))
    );
}

#[test]
fn a_read_only_root_takes_no_file() {
    let setup = Setup {
        is_read_only: true,
        ..setup("main")
    };
    let system = started(
        setup,
        "sh",
        "touch /shared/a && echo why > /dev/termination-log && touch /tmp/a",
    );
    assert_eq!(output(&system), "touch: /tmp/a: Read-only file system\n");
    assert_eq!(
        *system.read("main", "/dev/termination-log").unwrap().text,
        "why\n"
    );
}
