//! `fauxlet test`: the catalog, the exit codes, and what is left afterwards.

mod confinement;
mod faults;
mod invariants;
mod verdicts;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Output, Signal, command, eventually, short_temp_dir};
use nix::unistd::Pid;
use serde_json::Value;
use tempfile::TempDir;

/// A pod and a program, to be cleaned up. The steps that follow begin on line 7.
const PRELUDE: &str = r#"fleet: {pools: [{name: node}]}
env: [TMPDIR]
steps:
- start: [tail, -f, /dev/null, "${TMPDIR}/absent"]
- apply: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: main, image: web}]}}
- wait: {get: pod/web, path: ".status.containerStatuses[0].ready", equals: true, within: 3m}
"#;

/// The command lines that hold this path.
pub fn processes_naming(path: &Path) -> String {
    let all = Command::new("ps")
        .args(["-A", "-ww", "-o", "args="])
        .output()
        .unwrap();
    let all = String::from_utf8_lossy(&all.stdout);
    let lines: Vec<_> = all
        .lines()
        .filter(|line| line.contains(path.to_str().unwrap()))
        .collect();
    lines.join("\n")
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A working directory for `fauxlet test`, with a `TMPDIR` of its own.
struct Bench {
    dir: TempDir,
}

impl Bench {
    fn new() -> Self {
        let dir = short_temp_dir();
        fs::create_dir(dir.path().join("t")).unwrap();
        Self { dir }
    }

    /// With `s.yaml`, which has these steps after the [`PRELUDE`].
    fn with(steps: &str) -> Self {
        let bench = Self::new();
        bench.write("s.yaml", &format!("{PRELUDE}{steps}"));
        bench
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.dir.path().join(name), text).unwrap();
    }

    fn command(&self, args: &[&str]) -> tokio::process::Command {
        let mut command = tokio::process::Command::from(command(&[&["test"], args].concat()));
        command
            .current_dir(&self.dir)
            .env("TMPDIR", self.dir.path().join("t"));
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .kill_on_drop(true);
        command
    }

    /// Gives all that it printed, after checking its exit code and that it has left only the histories that it names.
    async fn test(&self, args: &[&str], code: i32) -> String {
        self.ended(self.command(args).spawn().unwrap(), code).await
    }

    /// Sends Ctrl-C once a step has made the file `reached`.
    async fn interrupt(&self, args: &[&str]) {
        let child = self.command(args).spawn().unwrap();
        let reached = self.dir.path().join("reached");
        eventually("the last step", || async { Ok(fs::remove_file(&reached)?) }).await;
        let pid = Pid::from_raw(child.id().unwrap().cast_signed());
        nix::sys::signal::kill(pid, Signal::SIGINT).unwrap();
        let parts = [
            "SKIP  s.yaml",
            "was interrupted",
            "0 passed, 0 failed, 1 skipped",
        ];
        assert_has(&self.ended(child, 130).await, &parts);
    }

    async fn ended(&self, child: tokio::process::Child, code: i32) -> String {
        let output = child.wait_with_output().await.unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "{printed}");
        let temporary = self.dir.path().join("t");
        assert_eq!(processes_naming(&temporary), "", "{printed}");
        for kept in kept_histories(&printed) {
            fs::remove_dir_all(kept.join("history")).unwrap();
            fs::remove_dir(kept).unwrap();
        }
        assert_eq!(fs::read_dir(temporary).unwrap().count(), 0, "{printed}");
        printed
    }
}

fn kept_histories(printed: &str) -> Vec<PathBuf> {
    let commands = printed
        .lines()
        .filter_map(|it| it.trim().strip_prefix("fauxlet report "));
    commands
        .map(|it| it.split(' ').next().unwrap().into())
        .collect()
}

#[track_caller]
fn assert_has(printed: &str, parts: &[&str]) {
    for part in parts {
        assert!(printed.contains(part), "expected {part:?} in:\n{printed}");
    }
}

macro_rules! passes {
    ($($test:ident: $path:literal, $cases:literal;)*) => {$(
        #[tokio::test]
        async fn $test() {
            let path = repository($path);
            let printed = Bench::new().test(&[path.to_str().unwrap()], 0).await;
            assert_has(&printed, &[concat!("\n", $cases, " passed, 0 failed, 0 skipped\n")]);
        }
    )*};
}

passes! {
    catalog_dra_prepare_after_reboot: "scenarios/bugs/dra-prepare-after-reboot.yaml", 2;
    catalog_node_deleted_before_pods: "scenarios/bugs/scheduler-node-deleted-before-pods.yaml", 2;
    catalog_pod_on_deleted_node: "scenarios/bugs/scheduler-pod-on-deleted-node.yaml", 2;
    catalog_new_node_not_ready: "scenarios/bugs/scheduler-new-node-not-ready.yaml", 2;
    catalog_extended_resources: "scenarios/bugs/extended-resource-admission.yaml", 3;
    catalog_tolerated_device_taint: "scenarios/bugs/tolerated-device-taint-evicts.yaml", 1;
    catalog_examples: "scenarios/examples", 4;
    the_built_in_csi_driver_keeps_volumes: "e2e/scenarios/volumes.yaml", 1;
    every_step_works: "e2e/scenarios/every-step.yaml", 1;
}

#[tokio::test]
async fn the_demo_tells_what_happened() {
    let path = repository("scenarios/demo.yaml");
    let printed = Bench::new().test(&["-v", path.to_str().unwrap()], 0).await;
    assert_has(&printed, &["  ok  gpu-0 loses power\n", "1 passed"]);
}

#[tokio::test]
async fn every_step_works_on_the_oldest_control_plane() {
    let path = repository("e2e/scenarios/every-step.yaml");
    Bench::new()
        .test(&[path.to_str().unwrap(), "--kubernetes", "1.18"], 0)
        .await;
}

#[tokio::test]
async fn a_wrong_expectation_gives_1_and_explains_itself() {
    let steps = "- wait: {events: pod/web, reason: Scheduled, exists: true}\n- wait: {get: pod/web, path: .status.phase, equals: <Done>, within: 100ms}\ncases: [{name: it's}, {name: b}]";
    let bench = Bench::with(steps);
    let printed = bench
        .test(
            &[
                "s.yaml", "--seed", "7", "--case", "it's", "--junit", "j.xml",
            ],
            1,
        )
        .await;
    let explanation = [
        "s.yaml:8: step 5 (wait) failed",
        ".status.phase of pod/web: equals <Done>, within 100ms",
        "last seen: Running (web)",
        "events of the check's objects:",
        "Normal Scheduled pod/web",
        "other events:",
        "fleet-ready",
        r"fauxlet test s.yaml --case 'it'\''s' --seed 7",
        "0 passed, 1 failed, 0 skipped",
    ];
    assert_has(&printed, &explanation);
    let junit = fs::read_to_string(bench.dir.path().join("j.xml")).unwrap();
    assert_has(&junit, &["failures=\"1\"", "equals &lt;Done&gt;"]);
}

#[tokio::test]
async fn a_typo_gives_2_before_any_cluster_starts() {
    let bench = Bench::with("- wait: {get: pod/web, exist: true}");
    bench.write("a.yaml", "fleet: {}\nsteps: [run: touch ran]");
    assert_has(
        &bench.test(&["."], 2).await,
        &["s.yaml:7:", "did you mean exists?"],
    );
    assert!(!bench.dir.path().join("ran").exists());
    assert_has(
        &bench.test(&["a.yaml", "--case", "b"], 2).await,
        &["no case"],
    );
    assert_has(&bench.test(&["t"], 2).await, &["holds no scenario"]);
}

#[tokio::test]
async fn a_manifest_that_the_cluster_refuses_gives_2() {
    let bench =
        Bench::with("- apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, dta: {}}");
    assert_has(
        &bench.test(&["s.yaml"], 2).await,
        &["s.yaml:7: step 4 (apply) failed", ".dta"],
    );
}

#[tokio::test]
async fn a_broken_environment_gives_3_even_where_a_failure_is_expected() {
    let bench = Bench::with("- {name: tool, run: ./absent}\ncases: [{name: a, failsAt: tool}]");
    assert_has(
        &bench.test(&["s.yaml"], 3).await,
        &["./absent", "0 passed, 1 failed"],
    );
    bench.test(&["s.yaml", "--bin-dir", "t"], 3).await;
}

#[tokio::test]
async fn a_check_without_an_api_server_is_not_a_failed_check() {
    let steps = "- fault: {kind: control-plane-stop, component: apiServer}
- {name: gone, wait: {get: pod/web, exists: false, within: 100ms}}
cases: [{name: a, failsAt: gone}]";
    assert_has(
        &Bench::with(steps).test(&["s.yaml"], 3).await,
        &["the API server"],
    );
}

#[tokio::test]
async fn fails_at_passes_only_at_its_step() {
    let steps = "- {name: first, run: 'exit ${first}'}\n- {name: second, run: 'exit ${second}'}
cases:
- {name: there, failsAt: second, vars: {first: 0, second: 1}}
- {name: earlier, failsAt: second, vars: {first: 1, second: 1}}
- {name: nowhere, failsAt: second, vars: {first: 0, second: 0}}";
    let printed = Bench::with(steps).test(&["s.yaml"], 1).await;
    let verdicts = [
        "(second) failed, as it should",
        "(first) failed, but `failsAt`",
        "should have failed",
        "1 passed, 2 failed",
    ];
    assert_has(&printed, &verdicts);
}

#[tokio::test]
async fn a_step_on_nothing_neither_passes_nor_satisfies_fails_at() {
    let cluster = Fauxlet::up("pools: [{name: gpu, count: 0}]").await;
    let kubeconfig = cluster.kubeconfig();
    let steps = "- fault: {kind: container-exit, pool: node, pod: '${victim}', after: '${after}'}
  name: exit
- sleep: ${pause}
- {name: check, hold: '${check}'}
vars: {victim: web, after: 0s, pause: 0s, check: {get: pod/web, exists: false, for: 10ms}}
cases:
- {name: object, vars: {check: {get: pod/wbe, exists: false, for: 10ms}}}
- {name: path, vars: {check: {get: pod/web, path: .status.raeson, exists: false, for: 10ms}}}
- {name: namespace, vars: {check: {get: pods, namespace: btach, count: 0, for: 10ms}}}
- {name: no items, vars: {check: {get: jobs, path: .status.fialed, count: 0, for: 10ms}}}
- {name: fails on object, failsAt: check, vars: {check: {get: pod/ewb, exists: true, for: 10ms}}}
- {name: fails on path, failsAt: check, vars: {check: {get: pod/web, path: .status.phsae, notEquals: Failed, for: 10ms}}}
- {name: meant, failsAt: check, vars: {check: {get: pod/next, exists: true, neverSeen: true, for: 10ms}}}
- {name: no container, failsAt: check, vars: {victim: wbe}}
- {name: no container later, failsAt: check, vars: {victim: wbe, after: 100ms, pause: 1h}}";
    let args = [
        "s.yaml",
        "--jobs",
        "9",
        "--kubeconfig",
        kubeconfig.to_str().unwrap(),
    ];
    let printed = Bench::with(steps).test(&args, 1).await;
    let causes = [
        "never seen pod/wbe",
        "never seen a value at .status.raeson",
        "never seen pods in btach",
        "never seen a value at .status.fialed",
        "never seen pod/ewb",
        "no value (web, Running)",
        "never seen a value at .status.phsae",
        "no running container matched",
        "1 passed, 8 failed",
    ];
    assert_has(&printed, &causes);
}

#[tokio::test]
async fn a_hold_sees_a_change_that_is_undone_at_once() {
    let steps = "- name: steady
  hold: {get: pod/web, path: .spec.containers..image, equals: web, until: back}
- patch: {target: pod/web, json: [{op: replace, path: /spec/containers/0/image, value: other}]}
- name: back
  patch: {target: pod/web, json: [{op: replace, path: /spec/containers/0/image, value: web}]}
cases: [{name: a, failsAt: steady}]";
    assert_has(
        &Bench::with(steps).test(&["s.yaml"], 0).await,
        &["last seen: other"],
    );
}

#[tokio::test]
async fn cases_run_at_once_and_are_reported_in_order() {
    // Neither can end unless the other is running.
    let steps = "- run: touch ${mine}; until [ -e ${other} ]; do sleep 0.1; done
- {name: met, sleep: '${linger}'}
cases:
- {name: slow, vars: {mine: a, other: b, linger: 2s}}
- {name: quick, vars: {mine: b, other: a, linger: 1ms}}";
    let bench = Bench::with(steps);
    let printed = bench
        .test(&["s.yaml", "-v", "--jobs", "2", "--junit", "j.xml"], 0)
        .await;
    assert_has(&printed, &["  ok  s.yaml [quick]: met\n", "2 passed"]);
    let junit = fs::read_to_string(bench.dir.path().join("j.xml")).unwrap();
    assert!(
        junit.find("[slow]").unwrap() < junit.find("[quick]").unwrap(),
        "{junit}"
    );
}

#[tokio::test]
async fn a_missing_variable_skips_and_does_not_pass() {
    let bench = Bench::new();
    bench.write(
        "s.yaml",
        "env: [NO_SUCH_TOOL]\nfleet: {}\nsteps: [start: ['${NO_SUCH_TOOL}']]",
    );
    assert_has(
        &bench.test(&["s.yaml"], 0).await,
        &["lacks NO_SUCH_TOOL", "0 passed, 0 failed, 1 skipped"],
    );
}

#[tokio::test]
async fn validate_fills_in_a_scenarios_defaults() {
    let path = repository("scenarios/examples/gpu-failure.yaml");
    let printed = Output::of(command(&["validate", path.to_str().unwrap()]))
        .await
        .success();
    let scenario: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(
        scenario["fleet"]["pools"][0]["kubelet"]["leaseInterval"],
        "10s"
    );
    assert_eq!(scenario["steps"][1]["wait"]["within"], "1m0s");
}

#[tokio::test]
async fn ctrl_c_leaves_no_process_and_fails_no_case() {
    let bench = Bench::with("- run: touch reached; tail -f /dev/null $TMPDIR/absent");
    bench.interrupt(&["s.yaml", "--junit", "j.xml"]).await;
    let junit = fs::read_to_string(bench.dir.path().join("j.xml")).unwrap();
    assert_has(&junit, &["<skipped", "failures=\"0\"", "errors=\"0\""]);
}

#[tokio::test]
async fn keep_leaves_a_folder_but_no_process() {
    let bench = Bench::with("");
    let output = bench.command(&["s.yaml", "--keep"]).output().await.unwrap();
    let kept = fs::read_dir(bench.dir.path().join("t"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    assert_has(
        &String::from_utf8_lossy(&output.stdout),
        &[
            "1 passed",
            &format!("fauxlet up -f {}/fleet.json", kept.display()),
        ],
    );
    assert!(kept.join("fleet/kubeconfig").is_file());
    assert_eq!(processes_naming(&kept), "");
}

/// Every object of the kinds that a case makes, directly or not.
async fn inventory(cluster: &Fauxlet) -> String {
    let kinds = "namespaces,nodes,csinodes,leases,pods,configmaps,crds,deviceclasses,resourceslices,priorityclasses,\
        validatingadmissionpolicies,validatingadmissionpolicybindings";
    cluster
        .cli(&["kubectl", "get", kinds, "--all-namespaces", "-o", "name"])
        .await
        .success()
}

#[tokio::test]
async fn on_a_given_cluster_no_ending_leaves_an_object() {
    let cluster = Fauxlet::up("pools: [{name: gpu, count: 2}]").await;
    let kubeconfig = cluster.kubeconfig();
    let kubeconfig = kubeconfig.to_str().unwrap();
    let steps = "- apply: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 9}
- wait: {get: pod/web, path: .spec.nodeName, equals: node-0}
- patch: {target: priorityclass/high, merge: {metadata: {finalizers: [example.com/later]}}}
- apply: {apiVersion: v1, kind: Service, metadata: {name: made}, spec: {selector: {a: b}, ports: [{port: 80}]}}
- wait: {get: endpoints/made, exists: true}
- patch: {target: endpoints/made, merge: {metadata: {finalizers: '${held}'}}}
- fault: {kind: power-off, nodes: [node-0]}
- run: ['${last}', reached]
- sleep: 1h
vars: {held: []}
cases:
- {name: wrong, vars: {last: 'false', held: [example.com/later]}}
- {name: broken, vars: {last: ./absent}}
- {name: stuck, vars: {last: touch}}";
    let bench = Bench::with(steps);
    let before = eventually("the cluster to settle", || async {
        let now = inventory(&cluster).await;
        ensure!(
            now.matches("kube-root-ca.crt").count() == now.matches("namespace/").count(),
            "{now}"
        );
        ensure!(now.matches("gpu-").count() == 6, "{now}");
        Ok(now)
    })
    .await;

    let every_step = repository("e2e/scenarios/every-step.yaml");
    bench
        .test(
            &[every_step.to_str().unwrap(), "--kubeconfig", kubeconfig],
            0,
        )
        .await;
    assert_eq!(inventory(&cluster).await, before);
    for (case, code) in [("wrong", 1), ("broken", 3)] {
        bench
            .test(
                &["s.yaml", "--kubeconfig", kubeconfig, "--case", case],
                code,
            )
            .await;
        assert_eq!(inventory(&cluster).await, before, "{case}");
    }
    bench
        .interrupt(&["s.yaml", "--kubeconfig", kubeconfig, "--case", "stuck"])
        .await;
    assert_eq!(inventory(&cluster).await, before);
}
