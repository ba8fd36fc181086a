//! Plugins that are programs of their own: those in `e2e/go`, used as `docs/drivers.md` says.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, ensure};
use fauxlet_e2e::{Fauxlet, Objects, Output, eventually, go_program, items};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::{
    calls, claim_template, claims_gone, claims_in, device_class, files, held_by, on_node,
    pod_claiming, report, report_when, serve_pod, text,
};

const WIDGET: &str = "example.com/widget";
const DRIVER: &str = "go.example.com";

/// Waits until the first plugin of a node is connected, after at least so many restarts.
async fn connected(fauxlet: &Fauxlet, node: &str, restarts: u64) -> Value {
    let report = report_when(fauxlet, node, |report| {
        let plugin = &report["plugins"][0];
        plugin["connected"] == true && plugin["restarts"].as_u64() >= Some(restarts)
    });
    report.await["plugins"][0].clone()
}

fn process_of(plugin: &Value) -> Pid {
    let id = plugin["pid"].as_i64().expect("a running command");
    Pid::from_raw(id.try_into().unwrap())
}

/// Waits until a command has printed a text so many times.
async fn logged(plugin: &Value, line: &str, times: usize) {
    eventually(&format!("{line:?} in the plugin's log"), || async {
        let log = fs::read_to_string(text(&plugin["log"]))?;
        ensure!(log.matches(line).count() == times, "{log}");
        Ok(())
    })
    .await;
}

/// Waits for an entry of a node's journal, and returns its message.
async fn noted(fauxlet: &Fauxlet, node: &str, kind: &str) -> String {
    eventually(&format!("{kind} in the journal of {node}"), || async {
        let journal = fauxlet.get(&format!("/v1/journal?node={node}")).await.json;
        let mut entries = items(&journal["items"]);
        let entry = entries.find(|entry| entry["kind"] == kind);
        let entry = entry.with_context(|| format!("{journal:#}"))?;
        Ok(text(&entry["message"]).to_owned())
    })
    .await
}

#[tokio::test]
async fn a_device_plugin_in_go_serves_pods() {
    let program = go_program("device-plugin");
    let command =
        |extra: &str| json!([{"command": [program, "-dir", "{root}/device-plugins", extra]}]);
    let fleet = json!({"pools": [
        {"name": "command", "count": 2, "devicePlugins": command("-count=4")},
        {"name": "watched", "devicePlugins": command("-registry")},
        {"name": "bare", "transport": "unix"},
    ]});
    let fauxlet = Fauxlet::up(&fleet.to_string()).await;

    the_call_log_has_each_call(&fauxlet).await;
    a_killed_command_is_started_again(&fauxlet).await;
    serve_pod(&fauxlet, "watched-0", "watched", WIDGET, 1).await;
    a_plugin_can_be_started_by_hand(&fauxlet, &program).await;

    let process = process_of(&connected(&fauxlet, "command-0", 0).await);
    assert!(fauxlet.stop(Signal::SIGTERM).await.success());
    assert!(kill(process, None).is_err(), "the plugin outlived fauxlet");
}

async fn the_call_log_has_each_call(fauxlet: &Fauxlet) {
    let report = serve_pod(fauxlet, "command-0", "first", WIDGET, 2).await;
    let registered = calls(&report, "Register").pop().unwrap();
    assert_eq!(registered["request"]["resourceName"], WIDGET);
    let stream = calls(&report, "ListAndWatch").pop().unwrap();
    assert_eq!(stream["open"], true);
    assert_eq!(items(&stream["response"]["devices"]).count(), 4);

    let held = held_by(&report, "first");
    let [allocate] = calls(&report, "Allocate")[..] else {
        panic!("{report:#}");
    };
    let request = json!({"containerRequests": [{"devicesIds": held}]});
    assert_eq!(allocate["request"], request);
    let envs = &allocate["response"]["containerResponses"][0]["envs"];
    assert_eq!(envs["GO_DEVICES"], held.join(","));
    assert_eq!(allocate["plugin"], WIDGET);
    assert_eq!(allocate["error"], Value::Null);
    assert!(allocate["durationSeconds"].as_f64() > Some(0.0));
    assert_eq!(report["callCounts"]["Allocate"], 1);

    let plugin = &report["plugins"][0];
    assert_eq!(plugin["source"], "command");
    logged(plugin, &format!("allocated {}", held.join(",")), 1).await;
}

async fn a_killed_command_is_started_again(fauxlet: &Fauxlet) {
    let neighbor = connected(fauxlet, "command-1", 0).await;
    let old = connected(fauxlet, "command-0", 0).await;
    kill(process_of(&old), Signal::SIGKILL).unwrap();
    let exit = noted(fauxlet, "command-0", "plugin-exited").await;
    assert!(exit.starts_with("devicePlugins[0]: signal: 9"), "{exit}");
    let log = fauxlet.dir().join("nodes/command-0/devicePlugins-0.log");
    assert!(exit.contains(log.to_str().unwrap()), "{exit}");
    let new = connected(fauxlet, "command-0", 1).await;
    assert_ne!(new["pid"], old["pid"]);
    logged(&new, "registered example.com/widget", 2).await;

    let report = serve_pod(fauxlet, "command-0", "second", WIDGET, 2).await;
    let mut held = [held_by(&report, "first"), held_by(&report, "second")].concat();
    held.sort_unstable();
    assert_eq!(held, ["dev-0", "dev-1", "dev-2", "dev-3"]);
    assert_eq!(connected(fauxlet, "command-1", 0).await, neighbor);
}

async fn a_plugin_can_be_started_by_hand(fauxlet: &Fauxlet, program: &Path) {
    let mut plugin = tokio::process::Command::new(program)
        .arg("-dir")
        .arg(fauxlet.dir().join("nodes/bare-0/device-plugins"))
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let report = serve_pod(fauxlet, "bare-0", "by-hand", WIDGET, 1).await;
    assert_eq!(report["plugins"][0]["source"], "outside");

    plugin.kill().await.unwrap();
    let is_withdrawn = |node: &Value| node["status"]["allocatable"][WIDGET] == "0";
    let objects = Objects::new(fauxlet.client());
    objects.until("node", "bare-0", is_withdrawn).await;
}

fn driver_command(paths: &[&str]) -> Value {
    let program = go_program("dra-driver");
    let always = ["-node-name={node}", "-kubeconfig={kubeconfig}"];
    json!([&[program.to_str().unwrap()], &always[..], paths].concat())
}

/// Has a pod run on a node with a device of the Go driver, and returns its claim's UID.
async fn serve_claim(fauxlet: &Fauxlet, node: &str, name: &str) -> String {
    let objects = Objects::new(fauxlet.client());
    objects.apply(device_class(DRIVER)).await;
    objects.apply(claim_template("go", DRIVER, &[])).await;
    objects.apply(on_node(node, pod_claiming(name, "go"))).await;
    let pod = objects.phase(name, "Running").await;
    let claim = text(&pod["status"]["resourceClaimStatuses"][0]["resourceClaimName"]);
    let claim = objects.get("resourceclaim", claim).await;
    let uid = text(&claim["metadata"]["uid"]);
    let specs = files(&fauxlet.dir().join("nodes").join(node).join("cdi"));
    assert!(specs.iter().any(|spec| spec.contains(uid)), "{specs:?}");
    uid.to_owned()
}

/// Waits for a node's only ResourceSlice, other than an `old` one, and returns its UID.
async fn slice_of(objects: &Objects, node: &str, old: &Value) -> Value {
    eventually(&format!("a new slice of {node}"), || async {
        let mut slices = objects.list("resourceslice").await;
        slices.retain(|slice| slice["spec"]["nodeName"] == node);
        ensure!(slices.len() == 1, "{slices:?}");
        ensure!(slices[0]["metadata"]["uid"] != *old, "the old one");
        Ok(slices[0]["metadata"]["uid"].clone())
    })
    .await
}

#[tokio::test]
async fn a_dra_driver_in_go_serves_pods_through_faults() {
    let command = driver_command(&["-kubelet-root={root}", "-cdi-dir={cdi}"]);
    let pool = json!({"name": "go", "count": 2, "draDrivers": [{"command": command}]});
    let fauxlet = Fauxlet::up(&json!({"pools": [pool]}).to_string()).await;
    let objects = Objects::new(fauxlet.client());

    // This comes first, since the library may take 30 s to publish again.
    let wiped = slice_of(&objects, "go-1", &Value::Null).await;
    let restart = json!({"kind": "kubelet-restart", "nodes": ["go-1"]});
    fauxlet.inject(restart).await;

    let first = serve_claim(&fauxlet, "go-0", "first").await;
    let driver = connected(&fauxlet, "go-0", 0).await;
    assert_eq!(driver["name"], DRIVER);
    assert_eq!(driver["apiVersion"], "v1");
    logged(&driver, " prepare default/first-", 1).await;

    // A reboot empties the CDI folder, so the container starts only if the claim is prepared again.
    fauxlet
        .inject(json!({"kind": "reboot", "nodes": ["go-0"]}))
        .await;
    let runs_again = |pod: &Value| {
        let container = &pod["status"]["containerStatuses"][0];
        container["restartCount"] == 1 && container["ready"] == true
    };
    objects.until("pod", "first", runs_again).await;
    logged(&driver, " prepare default/first-", 2).await;

    let crash = json!({"kind": "plugin-crash", "nodes": ["go-0"]});
    let crash = fauxlet.inject(crash).await;
    report_when(&fauxlet, "go-0", |node| node["plugins"][0]["pid"].is_null()).await;
    fauxlet.heal(crash).await;
    connected(&fauxlet, "go-0", 2).await;

    slice_of(&objects, "go-1", &wiped).await;
    let second = serve_claim(&fauxlet, "go-1", "second").await;

    objects.delete_all("pod").await;
    claims_gone(&objects).await;
    for (node, uid) in [("go-0", first), ("go-1", second)] {
        let report = report_when(&fauxlet, node, |node| node["claims"] == json!([])).await;
        assert_eq!(claims_in(&report, "NodeUnprepareResources"), [uid]);
        let cdi = fauxlet.dir().join("nodes").join(node).join("cdi");
        assert_eq!(files(&cdi), [""; 0]);
    }
}

async fn host_allows_mount_namespaces() -> bool {
    let mut probe = Command::new("sh");
    let ways = "unshare --mount true || unshare --user --map-root-user --mount true";
    probe.args(["-c", ways]);
    Output::of(probe).await.code == Some(0)
}

/// Each plugin is left with its default paths, under `/var/lib/kubelet` and `/var/run/cdi`.
#[tokio::test]
async fn hard_coded_paths_work_in_a_mount_namespace_or_the_host_is_blamed() {
    let fleet = json!({"pools": [{
        "name": "private",
        "count": 2,
        "devicePlugins": [{"command": [go_program("device-plugin")], "mountNamespace": true}],
        "draDrivers": [{"command": driver_command(&[]), "mountNamespace": true}],
    }]});
    let mut fauxlet = Fauxlet::with(&fleet.to_string()).spawn().await;
    if !host_allows_mount_namespaces().await {
        assert_eq!(fauxlet.exited().await.code(), Some(3));
        assert!(fauxlet.log().contains("mountNamespace"));
        return;
    }
    fauxlet.ready().await;
    for node in ["private-0", "private-1"] {
        serve_pod(&fauxlet, node, &format!("widget-{node}"), WIDGET, 4).await;
        let uid = serve_claim(&fauxlet, node, &format!("claim-{node}")).await;
        let report = report(&fauxlet, node).await;
        assert_eq!(claims_in(&report, "NodePrepareResources"), [uid]);
        let sources = items(&report["plugins"]).map(|each| &each["source"]);
        assert!(sources.eq(["command", "command"]), "{report:#}");
    }
    assert!(!Path::new("/var/lib/kubelet/plugins").join(DRIVER).exists());
}
