//! fauxlet beside a real kubelet, on what comes closest to kind without Docker.
//!
//! The test runs itself again in private namespaces, so it has this program to itself.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use fauxlet_e2e::real_kubelet::{Cluster, IMAGE, Kubeadm, NodeSettings, Side, isolate};
use fauxlet_e2e::{Fauxlet, Objects, Output, Signal, binary, eventually, pod, render_chart};
use serde_json::{Value, json};

/// The name that a pool `real` would give its first node.
const REAL_NODE: &str = "real-0";
const NODES: usize = 300;

/// Every node and pod of the fleet has a name that begins with `fake`.
const FLEET: &str = "
pools:
- {name: fake-cpu, count: 280}
- {name: fake-gpu, count: 20, draDrivers: [{name: fake.example.com, count: 2}]}
";

#[tokio::test]
#[ignore = "runs a real kubelet as root; see `make kubeadm`"]
async fn a_fleet_does_no_harm_to_a_real_node() -> Result<()> {
    let chart = chart_for_a_node_with_no_image();
    let dir = match isolate().await? {
        Side::Inside(dir) => dir,
        Side::Outside(code) => {
            assert_eq!(code, ExitCode::SUCCESS);
            return Ok(());
        }
    };
    let (cluster, kubeadm) = Cluster::start_with_kubeadm(dir, REAL_NODE).await?;
    let _machine = cluster
        .add_machine(REAL_NODE, &NodeSettings::default())
        .await?;
    let objects = Objects::new(cluster.client()).namespace("default").await;
    prepare_as_kind(&objects, cluster.kubeconfig()).await;
    objects
        .apply(pod("real", json!({"container": {"image": IMAGE}})))
        .await;
    let real = objects
        .until("pod", "real", |pod| {
            pod["status"]["containerStatuses"][0]["ready"] == true
        })
        .await;

    let admin = kubeadm.admin_kubeconfig();
    let usurper = Fauxlet::with("pools: [{name: real}]")
        .on(&admin)
        .spawn()
        .await;
    assert_eq!(usurper.exited().await.code(), Some(3));
    assert!(
        usurper
            .log()
            .contains("real-0 that was not made by fauxlet")
    );
    join_work_reboot_and_leave(&objects, &admin).await;

    let containers = |pod: &Value| pod["status"]["containerStatuses"].clone();
    assert_eq!(
        containers(&objects.get("pod", "real").await),
        containers(&real)
    );
    only_fake_objects_were_written(&kubeadm)?;
    leases_had_a_kubelets_priority(&cluster).await?;
    the_chart_runs_on_the_real_node(&objects, chart).await;
    Ok(())
}

/// Adds DaemonSets that go where kind's do, and runs the script that keeps them off fake nodes.
async fn prepare_as_kind(objects: &Objects, kubeconfig: &Path) {
    for (name, container) in [("kindnet", "kindnet-cni"), ("kube-proxy", "kube-proxy")] {
        let limits = json!({"limits": {"memory": "50Mi"}});
        let spec = json!({
            "nodeSelector": {"kubernetes.io/os": "linux"},
            "tolerations": [{"operator": "Exists"}],
            "containers": [{"name": container, "image": IMAGE, "resources": limits}],
        });
        let labels = json!({"k8s-app": name});
        let daemons = json!({
            "apiVersion": "apps/v1",
            "kind": "DaemonSet",
            "metadata": {"name": name, "namespace": "kube-system"},
            "spec": {
                "selector": {"matchLabels": labels},
                "template": {"metadata": {"labels": labels}, "spec": spec},
            },
        });
        objects.apply(daemons).await;
    }
    let mut prepare = fauxlet_e2e::command(&["prepare"]);
    prepare.arg("--kubeconfig").arg(kubeconfig);
    Output::of(prepare).await.success();
    let system = objects.namespace("kube-system").await;
    let kindnet = system.get("daemonset", "kindnet").await;
    let container = &kindnet["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(container["resources"], json!({}));
}

async fn join_work_reboot_and_leave(objects: &Objects, admin: &Path) {
    let fleet = Fauxlet::with(FLEET).on(admin).without_dir().start().await;
    eventually("each node to have a podCIDR", || async {
        let nodes = objects.list("node").await;
        let cidrs = nodes
            .iter()
            .filter_map(|node| node["spec"]["podCIDR"].as_str());
        let count = cidrs.collect::<BTreeSet<_>>().len();
        ensure!(count == NODES + 1, "{count} have");
        Ok(())
    })
    .await;
    for node in objects.select("node", "fauxlet.dev/fleet").await {
        let name = &node["metadata"]["name"];
        assert_eq!(
            node["status"]["addresses"],
            json!([{"type": "Hostname", "address": name}])
        );
    }
    let spec = json!({
        "nodeSelector": {"fauxlet.dev/fleet": "default"},
        "tolerations": [{"key": "fauxlet.dev/node", "operator": "Exists"}],
    });
    let fake = |index| {
        pod(
            &format!("fake-{index}"),
            json!({"metadata": {"labels": {"fake": "yes"}}, "spec": spec}),
        )
    };
    objects.apply_all((0..NODES).map(fake)).await;
    until_fake_pods_run(objects, 0).await;
    let reboot = [
        "fault",
        "reboot",
        "--percent",
        "100",
        "--for",
        "2s",
        "--wait",
    ];
    fleet.cli(&reboot).await.success();
    until_fake_pods_run(objects, 1).await;
    let system_pods = objects.namespace("kube-system").await.list("pod").await;
    let hosts: Vec<_> = system_pods
        .iter()
        .map(|pod| &pod["spec"]["nodeName"])
        .collect();
    assert_eq!(hosts, [REAL_NODE, REAL_NODE]);

    assert!(fleet.stop(Signal::SIGTERM).await.success());
    for (kind, left) in [
        ("node", 1),
        ("pod", 1),
        ("resourceslice", 0),
        ("deviceclass", 0),
    ] {
        assert_eq!(objects.list(kind).await.len(), left, "{kind}");
    }
}

async fn until_fake_pods_run(objects: &Objects, restarts: u32) {
    eventually("the fake pods to run", || async {
        let mut pods = objects.select("pod", "fake").await;
        pods.retain(|pod| {
            let status = &pod["status"]["containerStatuses"][0];
            status["ready"] == true && status["restartCount"] == restarts
        });
        ensure!(pods.len() == NODES, "{} do", pods.len());
        Ok(())
    })
    .await;
}

fn only_fake_objects_were_written(kubeadm: &Kubeadm) -> Result<()> {
    let all = kubeadm.writes()?;
    let by = |user: &'static str| all.iter().filter(move |it| it["user"]["username"] == user);
    let name = |write: &Value| {
        write["objectRef"]["name"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    // The log does show writes to the real pod.
    assert!(by("system:node:real-0").any(|write| name(write) == "real"));
    let mut count = 0;
    for write in by("kubernetes-admin") {
        let agent = write["userAgent"].as_str().unwrap_or_default();
        let uri = write["requestURI"].as_str().unwrap_or_default();
        if agent.starts_with("kubeadm/") || uri.ends_with("/selfsubjectaccessreviews") {
            continue;
        }
        let of_fake_node = uri.contains("fieldSelector=spec.nodeName%3Dfake-");
        assert!(name(write).starts_with("fake") || of_fake_node, "{write:#}");
        count += 1;
    }
    assert!(count > 5 * NODES, "{count}");
    println!("fauxlet made {count} writes, all to its own objects");
    Ok(())
}

async fn leases_had_a_kubelets_priority(cluster: &Cluster) -> Result<()> {
    let request = http::Request::get("/metrics").body(Vec::new())?;
    let metrics = cluster.client().request_text(request).await?;
    let series = r#"apiserver_flowcontrol_dispatched_requests_total{flow_schema="fauxlet-leases",priority_level="node-high"} "#;
    let count = metrics.lines().find_map(|line| line.strip_prefix(series));
    assert!(count.unwrap_or("0").parse::<usize>()? >= NODES, "{count:?}");
    Ok(())
}

/// With no way to build the image, the pods run the host's fauxlet on the host's libraries. With no
/// kube-proxy, they reach the API server at the node's address.
fn chart_for_a_node_with_no_image() -> Vec<Value> {
    let (repository, tag) = IMAGE.rsplit_once(':').unwrap();
    let values = json!({
        "shards": 2,
        "fleet": {"pools": [{"name": "hosted", "count": 10, "devicePlugins": [{"resource": "example.com/gpu", "count": 1}]}]},
        "image": {"repository": repository, "tag": tag},
        "persistence": {"enabled": false},
    });
    let mut chart = render_chart("chart", &values);
    let shards = chart.iter_mut().find(|it| it["kind"] == "StatefulSet");
    let spec = &mut shards.unwrap()["spec"]["template"]["spec"];
    let add = |list: &mut Value, item| list.as_array_mut().unwrap().push(item);
    let host_paths = [
        ("fauxlet", binary("fauxlet")),
        ("lib", PathBuf::from("/usr/lib")),
        ("lib64", PathBuf::from("/usr/lib64")),
    ];
    for (name, path) in host_paths {
        add(
            &mut spec["volumes"],
            json!({"name": name, "hostPath": {"path": path}}),
        );
        let mount = json!({"name": name, "mountPath": format!("/{name}"), "readOnly": true});
        add(&mut spec["containers"][0]["volumeMounts"], mount);
    }
    let container = &mut spec["containers"][0];
    container["command"] = json!(["/fauxlet"]);
    let host = json!({"fieldRef": {"fieldPath": "status.hostIP"}});
    add(
        &mut container["env"],
        json!({"name": "KUBERNETES_SERVICE_HOST", "valueFrom": host}),
    );
    add(
        &mut container["env"],
        json!({"name": "KUBERNETES_SERVICE_PORT", "value": "6443"}),
    );
    chart
}

async fn the_chart_runs_on_the_real_node(objects: &Objects, chart: Vec<Value>) {
    let objects = objects.namespace("chart").await;
    for object in chart {
        objects.apply(object).await;
    }
    let both_ready = |shards: &Value| shards["status"]["readyReplicas"] == 2;
    objects.until("statefulset", "chart", both_ready).await;
    let ip = objects.get("pod", "chart-0").await["status"]["podIP"].take();
    let mut reboot = fauxlet_e2e::command(&["fault", "reboot", "--pool", "hosted", "--wait"]);
    reboot
        .env("FAUXLET_SERVER", format!("{}:10280", ip.as_str().unwrap()))
        .env("FAUXLET_TOKEN", objects.token_in("chart").await);
    let told = Output::of(reboot).await.success();
    assert!(
        told.contains("hosted-3, hosted-4 and 5 more: recovered"),
        "{told}"
    );
    objects.delete("statefulset", "chart").await;
    objects.gone("pod", "chart-0").await;
    objects.gone("pod", "chart-1").await;
    assert_eq!(objects.list("node").await.len(), 1);
}
