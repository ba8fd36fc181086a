//! What the page says of pods and nodes, held to kubectl and the API server.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, ensure};
use fauxlet_e2e::{Browser, Fauxlet, Objects, Signal, condition, eventually, items, pod};
use fauxlet_formats::{Quantity, parse_duration};
use serde_json::{Value, json};

use super::{CELLS, CLAIMANT, ask_for_a_gpu};

const FLEET: &str = "
pools: [{name: node}, {name: broken}]
behaviors:
- {match: {image: crash}, runFor: 0s, exitCode: 3}
- {match: {image: done}, runFor: 0s}
- {match: {image: greedy}, runFor: 0s, oomKilled: true}
- {match: {image: absent}, pullError: no such image}
- {match: {image: deaf}, failProbes: readiness}
- {match: {image: stubborn}, stopAfter: 1h}
";

/// The cells of each row of a table.
async fn rows(page: &Browser, table: &str) -> Vec<Vec<String>> {
    let rows = page.texts(&format!("{table} tbody tr")).await;
    let cells = |row: &String| row.split('\t').map(|it| it.trim().to_owned()).collect();
    rows.iter().map(cells).collect()
}

/// The page is up to two loads behind, so ages may differ by that much.
async fn pods_are_kubectls(
    up: &Fauxlet,
    page: &Browser,
    fields: &str,
) -> anyhow::Result<Vec<Vec<String>>> {
    let printed = up
        .cli(&[
            "kubectl",
            "get",
            "pods",
            "--no-headers",
            "--field-selector",
            fields,
        ])
        .await
        .success();
    let shown = rows(page, ".pods").await;
    ensure!(
        shown.len() == printed.lines().count(),
        "{shown:?}\n{printed}"
    );
    for (row, line) in shown.iter().zip(printed.lines()) {
        let own = format!(
            "{} {}",
            row[0].trim_start_matches("default/"),
            row[1..5].join(" ")
        );
        let age = |word: &str| parse_duration(word.trim_start_matches('(')).ok();
        let agree = |(a, b): (&str, &str)| {
            a == b
                || a.ends_with(['s', 'm'])
                    && age(a)
                        .zip(age(b))
                        .is_some_and(|(a, b)| a.abs_diff(b).as_secs() <= 4)
        };
        let (own_words, words) = (own.split(' '), line.split_whitespace());
        ensure!(
            own_words.clone().count() == words.clone().count() && own_words.zip(words).all(agree),
            "{own}\n{line}"
        );
    }
    Ok(shown)
}

#[tokio::test]
async fn each_pod_reads_as_in_kubectl_and_says_why() {
    let (mut up, page) = tokio::join!(Fauxlet::up(FLEET), Browser::start());
    let objects = Objects::new(up.client());
    let fail_sandboxes =
        json!({"kind": "sandbox-error", "pool": "broken", "message": "no network today"});
    up.fault_reaches(up.inject(fail_sandboxes.clone()).await, "active")
        .await;
    let (once, probe) = (
        json!({"restartPolicy": "Never"}),
        json!({"tcpSocket": {"port": 80}, "periodSeconds": 1}),
    );
    let init = |command: &str| json!({"restartPolicy": "Never", "initContainers": [{"name": "first", "image": "app", "command": ["sh", "-c", command]}]});
    let cases = [
        ("well", "app", json!({}), "1/1 Running", ""),
        (
            "sidecar",
            "app",
            json!({"initContainers": [{"name": "beside", "image": "app", "restartPolicy": "Always"}]}),
            "2/2 Running",
            "",
        ),
        (
            "unready",
            "deaf",
            json!({"containers": [{"name": "main", "image": "deaf", "readinessProbe": probe}]}),
            "0/1 Running",
            "Readiness probe failed",
        ),
        (
            "crashing",
            "crash",
            json!({}),
            "0/1 CrashLoopBackOff",
            "exit code 3",
        ),
        ("failed", "crash", once.clone(), "0/1 Error", "exit code 3"),
        ("completed", "done", once.clone(), "0/1 Completed", ""),
        ("killed", "greedy", once, "0/1 OOMKilled", "OOMKilled"),
        ("unpulled", "absent", json!({}), "Image", "absent"),
        (
            "initialising",
            "app",
            init("sleep 9999"),
            "0/1 Init:0/1",
            "ContainersNotReady",
        ),
        (
            "uninitialised",
            "app",
            init("exit 1"),
            "0/1 Init:Error",
            "first has ended",
        ),
        (
            "unmounted",
            "app",
            json!({"volumes": [{"name": "v", "configMap": {"name": "lost"}}], "containers": [{"name": "main", "image": "app", "volumeMounts": [{"name": "v", "mountPath": "/v"}]}]}),
            "0/1 ContainerCreating",
            "\"lost\" not found",
        ),
        (
            "unconfigured",
            "app",
            json!({"containers": [{"name": "main", "image": "app", "envFrom": [{"secretRef": {"name": "lost"}}]}]}),
            "0/1 CreateContainerConfigError",
            "\"lost\" not found",
        ),
        (
            "unboxed",
            "app",
            json!({"nodeName": "broken-0"}),
            "0/1 ContainerCreating",
            "no network today",
        ),
        (
            "rejected",
            "app",
            json!({"containers": [{"name": "main", "image": "app", "resources": {"requests": {"cpu": 9000}}}]}),
            "0/1",
            "OutOfcpu Pod was rejected",
        ),
        (
            "unplaced",
            "app",
            json!({"nodeName": null, "nodeSelector": {"no": "such"}}),
            "0/1 Pending",
            "0/2 nodes are available",
        ),
        (
            "gated",
            "app",
            json!({"nodeName": null, "schedulingGates": [{"name": "later"}]}),
            "0/1 SchedulingGated",
            "scheduling gates",
        ),
        (
            "leaving",
            "stubborn",
            json!({"terminationGracePeriodSeconds": 3600}),
            "1/1 Terminating",
            "grace period",
        ),
    ];
    for (name, image, spec, ..) in &cases {
        let mut pod = pod(name, json!({"spec": spec, "container": {"image": image}}));
        if spec.get("nodeName").is_none() {
            pod["spec"]["nodeName"] = json!("node-0");
        }
        objects.apply(pod).await;
    }
    objects.phase("leaving", "Running").await;
    objects.delete("pod", "leaving").await;
    let all_is_told = async |up: &Fauxlet| {
        page.open(&format!("{}/#/pods", up.url())).await;
        eventually("each row to be kubectl's, with its reason", || async {
            let shown = pods_are_kubectls(up, &page, "").await?;
            for (name, _, _, state, why) in &cases {
                let row = shown
                    .iter()
                    .find(|it| it[0] == format!("default/{name}"))
                    .context(*name)?;
                let own = row.get(6).map_or("", |it| it);
                ensure!(
                    row[1..3].join(" ").contains(state)
                        && own.contains(why)
                        && own.is_empty() == why.is_empty(),
                    "{row:?}"
                );
            }
            Ok(())
        })
        .await;
    };
    all_is_told(&up).await;
    assert!(
        up.cli(&["nodes", "broken-0"])
            .await
            .success()
            .contains("no network today")
    );

    for _ in 0..170 {
        up.inject(
            json!({"kind": "image-pull-error", "image": "unused", "pool": "node", "for": "1ms"}),
        )
        .await;
    }
    page.open(&format!("{}/#/nodes/node-0", up.url())).await;
    page.counts(".journal li", 40).await;
    for _ in 0..2 {
        page.click(".more").await;
    }
    page.shows(".journal", "pod-rejected").await;
    assert!(page.texts(".journal li").await.len() > 500);
    all_is_told(&up).await;

    // The fault that holds this one up ends with the fleet.
    objects.delete("pod", "unboxed").await;
    objects.gone("pod", "unboxed").await;
    up.restart(Signal::SIGTERM).await;
    up.fault_reaches(up.inject(fail_sandboxes).await, "active")
        .await;
    Objects::new(up.client())
        .apply(pod("unboxed", json!({"spec": {"nodeName": "broken-0"}})))
        .await;
    all_is_told(&up).await;

    page.click("#to-fleet").await;
    page.fill("#search", "unplac").await;
    page.shows(".hits", "Unschedulable").await;
}

/// One of each kind that has nodes.
fn faults() -> Vec<Value> {
    let plain = [
        "reboot",
        "power-off",
        "replace",
        "kubelet-restart",
        "kubelet-stop",
        "partition",
        "image-pull-error",
        "sandbox-error",
        "container-exit",
        "checkpoint-loss",
        "plugin-crash",
        "delete-node",
    ];
    let others = [
        json!({"kind": "api-delay", "delay": "1s"}),
        json!({"kind": "condition", "type": "Ready"}),
        json!({"kind": "gpu-xid", "xid": 79, "devices": [0]}),
        json!({"kind": "device-unhealthy", "devices": [7]}),
        json!({"kind": "device-removed"}),
        json!({"kind": "plugin-error", "rpc": "ListAndWatch"}),
        json!({"kind": "plugin-delay", "rpc": "Allocate"}),
    ];
    plain
        .map(|kind| json!({"kind": kind}))
        .into_iter()
        .chain(others)
        .collect()
}

async fn node_is_the_servers(up: &Fauxlet, page: &Browser, name: &str) -> anyhow::Result<()> {
    let objects = Objects::new(up.client());
    let node = objects.get("node", name).await;
    let status = match condition(&node, "Ready")["status"].as_str() {
        None => "Absent",
        Some("True") => "Ready",
        Some(_) => "NotReady",
    };
    ensure!(
        page.texts("#cluster-status").await == [status],
        "{name} is {status}"
    );
    let taints = page.texts("#taints").await.concat();
    let own = Vec::from_iter(items(&node["spec"]["taints"]));
    ensure!(
        taints.matches(':').count() == own.len()
            && own
                .iter()
                .all(|it| taints.contains(it["key"].as_str().unwrap())),
        "{taints}"
    );
    let pods = pods_are_kubectls(up, page, &format!("spec.nodeName={name}")).await?;
    let phase = &objects.get("pod", name).await["status"]["phase"];
    let live = usize::from(!pods.is_empty() && phase != "Failed").to_string();
    let shown = rows(page, "[data-key=Resources]").await;
    ensure!(
        shown.len()
            == node["status"]["capacity"]
                .as_object()
                .map_or(0, |it| it.len()),
        "{shown:?}"
    );
    for row in shown {
        let amount = |part: &str| {
            serde_json::from_value::<Quantity>(node["status"][part][&row[0]].clone()).ok()
        };
        let requested = if ["pods", "nvidia.com/gpu"].contains(&&*row[0]) {
            &live
        } else {
            "0"
        };
        ensure!(
            (row[1].parse().ok(), row[2].parse().ok(), &*row[3])
                == (amount("capacity"), amount("allocatable"), requested),
            "{row:?}"
        );
    }
    ensure!(
        page.texts("[data-key=Devices] .card-head")
            .await
            .concat()
            .contains("own view")
    );
    Ok(())
}

#[tokio::test]
async fn under_each_kind_of_fault_a_node_reads_as_the_server_has_it() {
    let faults = BTreeMap::from_iter(
        faults()
            .into_iter()
            .map(|it| (it["kind"].as_str().unwrap().to_owned(), it)),
    );
    let pool = |name: &String| json!({"name": name, "gpus": {"model": "h100"}, "kubelet": {"leaseInterval": "2s"}});
    let mut pools = Vec::from_iter(faults.keys().map(pool));
    pools.push(json!({"name": "dra", "draDrivers": [{"name": "gpu.example.com", "count": 2}], "kubelet": {"leaseInterval": "2s"}}));
    let timers = [
        "--node-monitor-period=1s",
        "--node-monitor-grace-period=12s",
        "--node-eviction-rate=10",
    ];
    let fleet = json!({"pools": pools, "controlPlane": {"controllerManager": {"args": timers}}})
        .to_string();
    let (up, page) = tokio::join!(Fauxlet::up(&fleet), Browser::start());
    let objects = Objects::new(up.client());
    let schemas = up.get("/openapi.json").await.json["components"]["schemas"].take();
    let schemas = schemas
        .as_object()
        .unwrap()
        .values()
        .map(|it| &it["properties"]);
    let kinds = schemas
        .filter(|it| it["stagger"].is_object())
        .filter_map(|it| it["kind"]["enum"][0].as_str());
    assert_eq!(
        BTreeSet::from_iter(kinds),
        faults.keys().map(String::as_str).collect()
    );

    for kind in faults.keys() {
        ask_for_a_gpu(&objects, &format!("{kind}-0"), &format!("{kind}-0")).await;
    }
    for (kind, mut fault) in faults.clone() {
        objects.phase(&format!("{kind}-0"), "Running").await;
        fault["pool"] = json!(kind);
        up.fault_reaches(up.inject(fault).await, "active").await;
    }
    let hang = json!({"kind": "plugin-delay", "pool": "dra", "rpc": "NodePrepareResources"});
    up.fault_reaches(up.inject(hang).await, "active").await;
    objects.apply_yaml(CLAIMANT).await;
    for name in ["power-off-0", "kubelet-stop-0", "partition-0"] {
        objects
            .until("node", name, |it| {
                condition(it, "Ready")["status"] == "Unknown"
            })
            .await;
    }
    let visit = async |name: &str| {
        page.open(&format!("{}/#/nodes/{name}", up.url())).await;
        page.shows("h1", name).await;
    };
    for name in faults.keys().map(|kind| format!("{kind}-0")) {
        visit(&name).await;
        eventually(&name, || node_is_the_servers(&up, &page, &name)).await;
    }
    for (name, told) in [
        ("device-unhealthy-0", "1 unhealthy"),
        ("device-removed-0", "1 in use, 0 free, 1 removed"),
        ("kubelet-stop-0", "1 in use, 7 free"),
        ("dra-0", "allocated, not prepared"),
    ] {
        visit(name).await;
        page.shows("[data-key=Devices]", told).await;
    }

    visit("partition-0").await;
    page.shows(".pods", "its node is cut off").await;
    objects
        .patch(
            "node",
            "partition-0",
            json!({"spec": {"unschedulable": true}}),
        )
        .await;
    up.inject(json!({"kind": "power-off", "nodes": ["reboot-0", "replace-0"], "stagger": "1h"}))
        .await;
    page.click("#to-fleet").await;
    page.shows(".fault-list li:first-child", "Active").await;
    page.click("[data-group=cluster][data-only=not-ready]")
        .await;
    eventually("the filter to give kubectl's nodes", || async {
        let down = up
            .cli(&["kubectl", "get", "nodes"])
            .await
            .success()
            .matches("NotReady")
            .count();
        let absent = usize::from(objects.get("node", "delete-node-0").await.is_null());
        ensure!(page.texts(CELLS).await.len() == down + absent && down >= 4);
        Ok(())
    })
    .await;
    page.click("[data-only=cordoned]").await;
    page.counts(CELLS, 1).await;
    page.shows(CELLS, "partition-0").await;
    page.open(&format!("{}/#/?mark=upcoming", up.url())).await;
    page.shows(CELLS, "replace-0").await;
    page.counts(CELLS, 1).await;
}
