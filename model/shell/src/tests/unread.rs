//! Programs and files of the image.

use super::*;

fn job(script: &str) -> System {
    let life = Some(Duration::from_secs(30));
    let mut system = started(
        Setup {
            life,
            ..setup("main")
        },
        "sh",
        script,
    );
    run_to(&mut system, 1000.0);
    system
}

#[test]
fn the_program_that_a_container_exists_for_gets_the_default_life() {
    for (script, end) in [
        ("cd /app && ./server; echo bye; exit 2", (30, 2)),
        ("./server & wait", (30, 0)),
        ("./prepare; ./train; ./upload", (30, 0)),
        ("./train | tee /tmp/log; sleep 5", (35, 0)),
        ("./prepare; sleep 600", (600, 0)),
        ("./agent & sleep 5", (5, 0)),
        ("wget example.com; echo $(./version); exit 0", (0, 0)),
        ("apk add jq; exit 3", (0, 3)),
        ("./train > /tmp/out; exit 3", (30, 3)),
        ("set -e; ./train > /tmp/out; grep -q done /tmp/out", (30, 0)),
        (
            "until curl db | grep -q ok; do sleep 2; done; exit 0",
            (4, 0),
        ),
        (
            "while true; do curl db | grep -q ok && break; sleep 2; done; exit 0",
            (6, 0),
        ),
        (
            ". /etc/profile; cat /etc/motd; exec python train.py",
            (30, 0),
        ),
    ] {
        assert_eq!(exit(&job(script)), Some(end), "{script}");
    }
}

#[test]
fn what_was_assumed_is_said_once() {
    let system = job("cd /app; for i in 1 2; do ./check; done; ./train");
    assert_eq!(
        system.assumptions("main"),
        [
            "/app is not known, since the image or its programs would make it: it is taken to be there",
            "./check is not run: it succeeds at once",
            "./train is not run: it succeeds after 30s",
        ]
    );
}

#[test]
fn no_service_ends_over_a_guess() {
    for script in [
        "[ -n \"$(./version)\" ] || exit 1; exec ./server",
        "set -e; cat /etc/app.conf | grep -q port; ./server",
        "set -u; . /opt/env.sh; echo $APP_HOME; ./server",
        "set -u; exec $SERVER --port 80",
        "set -e; echo a > /tmp/a.conf; cp /tmp/a.conf /etc/app; cd /etc/app; ./server",
        "while true; do ./worker; done",
        "ports[1]=443; ./server",
        "./work; while [ ! -f /tmp/stop ]; do sleep 1; done",
    ] {
        let mut system = started(
            Setup {
                is_service: true,
                ..setup("main")
            },
            "sh",
            script,
        );
        run_to(&mut system, 1000.0);
        assert_eq!((exit(&system), system.deadline()), (None, None), "{script}");
    }
}

#[test]
fn a_probe_follows_a_file_that_the_script_makes() {
    for path in ["/tmp/healthy", "/app/healthy"] {
        let mut system = sh(&format!(
            "./server & sleep 5; touch {path}; sleep 30; rm -f {path}; wait"
        ));
        let codes =
            [1.0, 10.0, 40.0].map(|seconds| probe(&mut system, seconds, &format!("cat {path}")));
        assert_eq!(codes, [1, 0, 1], "{path}");
    }
}

#[test]
fn a_probe_that_rests_on_the_unknown_succeeds() {
    for (script, check, code) in [
        ("rm -f /tmp/ready; exec ./server", "test -f /tmp/ready", 0),
        ("./server", "test ! -f /tmp/draining", 0),
        ("sleep 99", "cat /etc/app.conf", 0),
        ("sleep 99", "curl localhost | grep ok", 0),
        ("sleep 99", "test -f /tmp/ready", 1),
        ("./server", "exit 3", 3),
    ] {
        assert_eq!(
            probe(&mut sh(script), 1.0, check),
            code,
            "{script}: {check}"
        );
    }
}
