//! Logs and usage.

use serde_json::json;

use crate::sim::bench::{Bench, action, behaving, pod_with, with};
use crate::sim::plugins::driver;
use crate::{DriverState, Input, Log, LogName, NoLog, WhichRun};

fn log(bench: &mut Bench, container: &str, run: WhichRun) -> Result<Log, NoLog> {
    bench.model.log(
        &LogName {
            namespace: "default".into(),
            pod: "a".into(),
            container: container.into(),
            run,
        },
        0,
    )
}

fn lines(bench: &mut Bench, run: WhichRun) -> Vec<String> {
    let log = log(bench, "main", run).unwrap();
    log.lines.into_iter().map(|(_, line)| line).collect()
}

#[test]
fn a_log_ends_where_its_run_was_cut_short() {
    let mut bench = Bench::new();
    let script =
        r#"echo $A "${A}s" '$A' $B ${A:-x}; sleep 2; echo two; sleep 0.5; echo late; sleep 9"#;
    let env = json!([{"name": "A", "value": "cat"}]);
    bench.apply(
        "a",
        pod_with(json!({"command": ["sh", "-c", script], "env": env})),
    );
    let so_far = log(&mut bench, "main", WhichRun::Latest).unwrap();
    assert_eq!(
        (so_far.count, so_far.next),
        (2, Some(bench.now + std::time::Duration::from_secs(2)))
    );
    bench.wait(2.25);
    let exit = json!({"kind": "container-exit", "exitCode": 7});
    bench.send(Input::Strike(action(exit)));
    bench.wait(5.0);
    assert_eq!(
        lines(&mut bench, WhichRun::Previous),
        [
            "[fauxlet] started on node-0, restart count 0",
            "cat cats $A cat",
            "two",
            "[fauxlet] exited with code 7 (Error)",
        ]
    );
    assert!(lines(&mut bench, WhichRun::Latest)[0].ends_with("restart count 1"));
}

#[test]
fn variables_cannot_blow_a_log_up() {
    let mut bench = Bench::new();
    let doubled = (0..40).map(|_| json!({"name": "A", "value": "$(A)$(A)"}));
    let env: Vec<_> = [json!({"name": "A", "value": "a"})]
        .into_iter()
        .chain(doubled)
        .collect();
    bench.apply(
        "a",
        pod_with(json!({"command": ["sh", "-c", "echo $A; echo $A; sleep 9"], "env": env})),
    );
    assert!(lines(&mut bench, WhichRun::Latest).concat().len() < 1 << 19);
}

#[test]
fn a_finished_pod_still_shows_its_claim() {
    let mut bench = Bench::new();
    bench.plug([driver(DriverState::Connected)]);
    let mut pod = bench.claim_for("a", "claim");
    pod["spec"]["restartPolicy"] = json!("Never");
    pod["spec"]["containers"][0]["command"] = json!(["sh", "-c", "echo $FROM_CDI"]);
    bench.apply("a", pod);
    bench.wait(5.0);
    assert!(bench.plugins.prepared.is_empty());
    assert_eq!(
        lines(&mut bench, WhichRun::Latest)[1..],
        [
            "[fauxlet] device gpu.example.com/node/claim of claim claim",
            "[fauxlet] cdi gpu.example.com/gpu=claim",
            "[fauxlet]   env FROM_CDI=yes",
            "yes",
            "[fauxlet] exited with code 0 (Completed)",
        ]
    );
}

#[test]
fn a_missing_log_is_explained_in_the_kubelets_words() {
    let mut bench = Bench::new();
    let why = |bench: &mut Bench, container, run| log(bench, container, run).unwrap_err();
    assert_eq!(
        why(&mut bench, "main", WhichRun::Latest),
        NoLog::Unknown(r#"pod "a" does not exist"#.into())
    );
    let init = json!([{"name": "init", "image": "box:1", "command": ["sleep", "9"]}]);
    let spec = json!({"spec": {"initContainers": init}});
    bench.apply("a", with(pod_with(json!({})), spec));
    assert_eq!(
        why(&mut bench, "other", WhichRun::Latest),
        NoLog::Unknown(r#"container "other" not found in pod "a""#.into())
    );
    assert_eq!(
        why(&mut bench, "main", WhichRun::Latest),
        NoLog::NotYet(r#"container "main" in pod "a" is waiting to start: PodInitializing"#.into())
    );
    assert_eq!(
        why(&mut bench, "init", WhichRun::Previous),
        NoLog::NotYet(r#"previous terminated container "init" in pod "a" not found"#.into())
    );
}

#[test]
fn cpu_counters_follow_an_edit_and_never_fall() {
    let mut bench = Bench::new();
    let using = |cpu: &str| behaving(&format!("{{usage: {{cpu: {cpu}, memory: 1Gi}}}}"));
    bench.apply("a", with(pod_with(json!({})), using("2")));
    // In thousandths of a second: the node's, and its containers'.
    let read_after = |bench: &mut Bench, seconds| {
        bench.wait(seconds);
        let usage = bench.model.read_usage(bench.now);
        let millis = |seconds: f64| (seconds * 1000.0).round() as i64;
        let containers = usage.containers.iter();
        let containers = containers.map(|one| millis(one.amounts.cpu_seconds));
        (millis(usage.node.cpu_seconds), containers.collect())
    };
    assert_eq!(read_after(&mut bench, 10.0), (20_100, vec![20_000]));
    bench.apply("a", using("100m"));
    assert_eq!(read_after(&mut bench, 10.0), (21_200, vec![21_000]));
    bench.delete("a", 30);
    assert_eq!(read_after(&mut bench, 10.0), (21_300, vec![]));
}
