//! Logs and usage, which are worked out on request.

use std::time::Duration;

use serde_json::json;

use crate::sim::bench::{Bench, action, behaving, pod_with, with};
use crate::sim::plugins::driver;
use crate::{DriverState, Input, Log, LogName, NoLog, WhichRun};

fn log(bench: &Bench, container: &str, run: WhichRun) -> Result<Log, NoLog> {
    bench.model.log(&LogName {
        namespace: "default".into(),
        pod: "a".into(),
        container: container.into(),
        run,
    })
}

fn lines(bench: &Bench, run: WhichRun) -> Vec<String> {
    let log = log(bench, "main", run).unwrap();
    let all = log.lines.into_iter().chain(log.exit);
    all.map(|(_, line)| line).collect()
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
    let planned = log(&bench, "main", WhichRun::Latest).unwrap();
    assert_eq!(planned.lines[2].0, bench.now + Duration::from_secs(2));
    bench.wait(2.25);
    let exit = json!({"kind": "container-exit", "exitCode": 7});
    bench.send(Input::Strike(action(exit)));
    bench.wait(5.0);
    assert_eq!(
        lines(&bench, WhichRun::Previous),
        [
            "[fauxlet] started on node-0, restart count 0",
            "cat cats $A $B ${A:-x}",
            "two",
            "[fauxlet] exited with code 7 (Error)",
        ]
    );
    assert!(lines(&bench, WhichRun::Latest)[0].ends_with("restart count 1"));
}

#[test]
fn variables_cannot_blow_a_log_up() {
    let mut bench = Bench::new();
    let env = json!([{"name": "A", "value": "a".repeat(600_000)}]);
    let container = json!({"command": ["sh", "-c", "echo $A; echo $A"], "env": env});
    bench.apply("a", pod_with(container));
    let lines = lines(&bench, WhichRun::Latest);
    assert_eq!((lines[1].len(), lines[2].as_str()), (600_000, "$A"));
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
        lines(&bench, WhichRun::Latest)[1..],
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
    let why = |bench: &Bench, container, run| log(bench, container, run).unwrap_err();
    assert_eq!(
        why(&bench, "main", WhichRun::Latest),
        NoLog::Unknown(r#"pod "a" does not exist"#.into())
    );
    let init = json!([{"name": "init", "image": "box:1", "command": ["sleep", "9"]}]);
    let spec = json!({"spec": {"initContainers": init}});
    bench.apply("a", with(pod_with(json!({})), spec));
    assert_eq!(
        why(&bench, "other", WhichRun::Latest),
        NoLog::Unknown(r#"container "other" not found in pod "a""#.into())
    );
    assert_eq!(
        why(&bench, "main", WhichRun::Latest),
        NoLog::NotYet(r#"container "main" in pod "a" is waiting to start: PodInitializing"#.into())
    );
    assert_eq!(
        why(&bench, "init", WhichRun::Previous),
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
