//! Scripts, default lives and behaviours together. The recordings hold scripts alone to a real kubelet.

use serde_json::{Value, json};

use crate::Input;
use crate::sim::bench::{Bench, behaving, pod_with, with};

fn once(script: &str) -> Value {
    with(
        pod_with(json!({"command": ["sh", "-c", script]})),
        json!({"spec": {"restartPolicy": "Never"}}),
    )
}

fn of_job(pod: Value) -> Value {
    with(
        pod,
        json!({"metadata": {"ownerReferences": [{"kind": "Job"}]}, "spec": {"restartPolicy": "Never"}}),
    )
}

/// How many seconds the container of `a` ran, and its exit code.
fn end(bench: &Bench) -> Option<(u64, i32)> {
    let end = bench
        .status("a")
        .container("main")?
        .state
        .terminated
        .clone()?;
    Some((
        (end.finished_at? - end.started_at?).as_secs(),
        end.exit_code,
    ))
}

fn end_of(pod: Value) -> Option<(u64, i32)> {
    let mut bench = Bench::new();
    bench.apply("a", pod);
    bench.wait(500.0);
    end(&bench)
}

#[test]
fn a_program_that_cannot_be_read_ends_only_in_a_job() {
    for pod in [
        pod_with(json!({})),
        pod_with(json!({"command": ["python", "train.py"]})),
        once("cd /app && ./train"),
    ] {
        assert_eq!(end_of(pod.clone()), None, "{pod}");
        assert_eq!(end_of(of_job(pod.clone())), Some((30, 0)), "{pod}");
        assert_eq!(
            end_of(with(of_job(pod.clone()), behaving("runFor: forever"))),
            None,
            "{pod}"
        );
    }
}

#[test]
fn a_behaviour_overrides_only_what_it_names() {
    for (behavior, script, expected) in [
        ("runFor: 1s", "sleep 5; exit 42", (1, 42)),
        ("runFor: 9s", "sleep 5; exit 42", (9, 42)),
        ("exitCode: 3", "sleep 5; exit 42", (5, 3)),
        ("runFor: 2s", "./train; exit 42", (2, 42)),
        ("runFor: 2s", "while true; do sleep 1; done", (2, 0)),
        ("exitCode: 3", "./train", (0, 3)),
    ] {
        assert_eq!(
            end_of(with(once(script), behaving(behavior))),
            Some(expected),
            "{behavior}: {script}"
        );
    }
}

#[test]
fn so_does_one_for_sigterm() {
    let trap = "trap 'sleep 4; exit 7' TERM; sleep 99 & wait";
    for (behavior, script, expected) in [
        ("stopAfter: 2s", trap, (2, 7)),
        ("stopExitCode: 1", trap, (4, 1)),
        ("stopAfter: 2s", "sleep 99", (2, 0)),
        ("runFor: 1h", "sleep 99", (30, 137)),
        ("runFor: 1h", trap, (4, 7)),
    ] {
        let mut bench = Bench::new();
        bench.apply("a", with(once(script), behaving(behavior)));
        bench.apply("a", json!({"status": {"phase": "Failed"}}));
        bench.wait(60.0);
        assert_eq!(end(&bench), Some(expected), "{behavior}: {script}");
    }
}

#[test]
fn a_changed_annotation_applies_to_the_running_container() {
    for pod in [of_job(pod_with(json!({}))), of_job(once("./train; exit 0"))] {
        let mut bench = Bench::new();
        bench.apply("a", pod);
        bench.wait(10.0);
        bench.apply("a", behaving("runFor: forever"));
        bench.wait(90.0);
        assert_eq!(end(&bench), None);
        bench.apply("a", behaving("exitCode: 5"));
        assert_eq!(end(&bench), Some((100, 5)));
    }
}

#[test]
fn so_does_one_that_fails_a_probe_which_was_at_rest() {
    let mut bench = Bench::new();
    let probe = json!({"tcpSocket": {"port": 80}, "periodSeconds": 1, "successThreshold": 1, "failureThreshold": 1});
    bench.apply("a", pod_with(json!({"readinessProbe": probe})));
    bench.wait(60.0);
    assert_eq!(bench.main("a")["ready"], true);
    bench.apply("a", behaving("failProbes: readiness"));
    bench.wait(1.0);
    assert_eq!(bench.main("a")["ready"], false);
}

#[test]
fn a_script_ends_on_time_with_no_kubelet() {
    let mut bench = Bench::new();
    bench.apply("a", once("for i in 1 2 3; do sleep 2; done; exit 4"));
    bench.send(Input::StopKubelet);
    bench.wait(60.0);
    bench.start_kubelet([]);
    bench.settle();
    assert_eq!(end(&bench), Some((6, 4)));
}

#[test]
fn a_resumed_script_goes_on_where_it_was() {
    let script = "[ -f /data/ran ] || { touch /data/ran; sleep 2; exit 1; }; sleep 50";
    let container = json!({"command": ["sh", "-c", script], "volumeMounts": [{"name": "data", "mountPath": "/data"}]});
    let spec = json!({"spec": {"restartPolicy": "OnFailure", "volumes": [{"name": "data", "emptyDir": {}}]}});
    let mut bench = Bench::new();
    bench.apply("a", with(pod_with(container), spec));
    bench.wait(20.0);
    bench.resume([]);
    bench.wait(60.0);
    assert_eq!(
        (end(&bench), &bench.main("a")["restartCount"]),
        (Some((50, 0)), &json!(1))
    );
}

#[test]
fn a_loop_that_only_logs_and_its_probe_never_wake_the_node() {
    let probe = json!({"exec": {"command": ["cat", "/tmp/up"]}, "periodSeconds": 1, "successThreshold": 1, "failureThreshold": 1});
    let command = [
        "sh",
        "-c",
        "touch /tmp/up; while true; do date; sleep 1; done",
    ];
    let mut bench = Bench::new();
    bench.apply(
        "a",
        pod_with(json!({"command": command, "livenessProbe": probe})),
    );
    bench.wait(5.0);
    assert!(
        bench
            .model
            .deadline()
            .is_none_or(|at| (at - bench.now).as_secs() > 60)
    );
}

#[test]
fn the_report_says_what_was_assumed() {
    let mut bench = Bench::new();
    bench.apply("a", once("./migrate; exec ./server"));
    bench.apply("b", of_job(pod_with(json!({"command": ["python"]}))));
    let assumed: Vec<_> = bench
        .model
        .holdings()
        .pods
        .into_iter()
        .flat_map(|pod| pod.assumed)
        .collect();
    assert_eq!(
        assumed,
        [
            "main: ./migrate is not run: it succeeds at once",
            "main: ./server is not run: it runs until it is stopped",
            "main: python is not run: it succeeds after 30s",
        ]
    );
}

#[test]
fn each_resumed_container_keeps_its_own_time() {
    let init = json!({"spec": {"initContainers": [{"name": "init", "image": "box:1", "command": ["sleep", "5"]}]}});
    let mut bench = Bench::new();
    bench.apply("a", with(once("sleep 100"), init));
    bench.wait(90.0);
    bench.resume([]);
    bench.wait(20.0);
    assert_eq!(end(&bench), Some((100, 0)));
}

#[test]
fn a_probe_at_rest_sees_what_a_pre_stop_hook_removes() {
    let probe = json!({"exec": {"command": ["cat", "/tmp/up"]}, "periodSeconds": 1, "successThreshold": 1, "failureThreshold": 1});
    let hooks = json!({"preStop": {"exec": {"command": ["sh", "-c", "rm /tmp/up; sleep 20"]}}});
    let command = ["sh", "-c", "touch /tmp/up; sleep 999"];
    let mut bench = Bench::new();
    bench.apply(
        "a",
        pod_with(json!({"command": command, "readinessProbe": probe, "lifecycle": hooks})),
    );
    bench.wait(5.0);
    assert_eq!(bench.main("a")["ready"], true);
    bench.delete("a", 30);
    bench.wait(2.0);
    assert_eq!(bench.main("a")["ready"], false);
}

#[test]
fn hostname_knows_the_domain_of_a_headless_service() {
    let script =
        "[ $(hostname -f) = a.db.default.svc.cluster.local ] && [ $(hostname) = a ] && exit 7";
    assert_eq!(
        end_of(with(once(script), json!({"spec": {"subdomain": "db"}}))),
        Some((0, 7))
    );
}
