//! Faults of devices and plugins, on the built-in ones and on those in Go.

use std::process::Stdio;

use fauxlet_e2e::go_program;
use futures::FutureExt;
use serde_json::{Value, json};

use super::lab::*;

#[tokio::test]
async fn faults_of_built_in_plugins() {
    let lab = lab(json!({"count": 4}), json!({"count": 4})).await;
    together([
        any_plugin(&lab).boxed_local(),
        dra_devices_are_removed(lab.node("own-0")).boxed_local(),
        dra_devices_are_unhealthy(lab.node("own-1")).boxed_local(),
    ])
    .await;
}

#[tokio::test]
async fn faults_of_go_plugins() {
    let lab = lab(go_device_plugin(), go_driver()).await;
    together([
        any_plugin(&lab).boxed_local(),
        an_outside_driver_keeps_its_devices(lab.node("dra-3")).boxed_local(),
        a_plugin_that_is_started_by_hand(lab.node("bare-0")).boxed_local(),
        a_node_recovers_without_a_plugin_that_has_left(lab.node("bare-1")).boxed_local(),
    ])
    .await;
}

async fn lab(plugin: Value, driver: Value) -> Lab {
    let kubelet = json!({"timeScale": 20});
    Lab::up(json!({
        "pools": [
            {"name": "gpu", "count": 4, "kubelet": kubelet, "devicePlugins": [plugin]},
            {"name": "dra", "count": 4, "kubelet": kubelet, "draDrivers": [driver]},
            {"name": "own", "count": 2, "draDrivers": [{"count": 4}]},
            {"name": "bare", "count": 2},
        ],
        "controlPlane": {"featureGates": {"ResourceHealthStatus": true}},
    }))
    .await
}

async fn any_plugin(lab: &Lab) {
    together([
        devices_fail_and_vanish(&lab.node("gpu-0")).boxed_local(),
        a_device_plugin_goes_away(&lab.node("gpu-1")).boxed_local(),
        allocations_fail(lab.node("gpu-2")).boxed_local(),
        a_hung_allocation_holds_up_the_node(lab.node("gpu-3")).boxed_local(),
        a_driver_crashes(lab.node("dra-0")).boxed_local(),
        preparing_and_unpreparing_fail(lab.node("dra-1")).boxed_local(),
        a_slow_prepare_times_out(lab.node("dra-2")).boxed_local(),
    ])
    .await;
}

async fn devices_fail_and_vanish(node: &Node<'_>) {
    node.until_it_offers(4, 0).await;
    node.slow_down().await;
    for (kind, devices, left) in [
        ("device-unhealthy", json!([0, 2]), (4, 2)),
        ("device-removed", json!([1]), (3, 3)),
        ("device-removed", Value::Null, (0, 0)),
    ] {
        let id = node
            .begin(json!({"kind": kind, "resource": GPU, "devices": devices}))
            .await;
        assert_eq!(node.gpus().await, left, "{kind}");
        node.end(id).await;
        assert_eq!(node.gpus().await, (4, 4), "{kind}");
    }
}

async fn a_device_plugin_goes_away(node: &Node<'_>) {
    node.until_it_offers(4, 0).await;
    let holder = node.run("holder", with_gpu()).await;
    node.slow_down().await;
    for (name, fault) in [
        ("crash", json!({"kind": "plugin-crash", "resource": GPU})),
        (
            "stream",
            json!({"kind": "plugin-error", "rpc": "ListAndWatch"}),
        ),
    ] {
        let id = node.begin(fault).await;
        assert_eq!(node.gpus().await.1, 0, "{name}");
        let status = node.reject(name, with_gpu()).await;
        assert_eq!(status["reason"], "UnexpectedAdmissionError");
        node.end(id).await;
        assert_eq!(node.gpus().await, (4, 4), "{name}");
    }
    node.run("new", with_gpu()).await;
    assert_undisturbed(&holder, &node.pod("holder").await);
}

async fn allocations_fail(node: Node<'_>) {
    node.until_it_offers(4, 0).await;
    let fault = json!({"kind": "plugin-error", "rpc": "Allocate", "code": "Internal", "message": "on fire"});
    let id = node.begin(fault).await;
    let status = node.reject("refused", with_gpu()).await;
    assert_eq!(status["reason"], "UnexpectedAdmissionError");
    assert_says(
        &status["message"],
        "rpc error: code = Internal desc = on fire",
    );
    node.end(id).await;

    node.begin(json!({"kind": "plugin-error", "rpc": "Allocate", "skip": 1, "times": 1}))
        .await;
    node.run("skipped", with_gpu()).await;
    node.reject("hit", with_gpu()).await;
    node.run("spared", with_gpu()).await;
}

async fn a_hung_allocation_holds_up_the_node(node: Node<'_>) {
    node.until_it_offers(4, 0).await;
    let id = node
        .begin(json!({"kind": "plugin-delay", "rpc": "Allocate"}))
        .await;
    node.create("hung", with_gpu()).await;
    node.open_call("Allocate").await;
    node.create("behind", json!({})).await;
    // The node has seen that pod by the time that it has made a later write.
    node.begin(json!({"kind": "condition", "type": "Marker"}))
        .await;
    for name in ["hung", "behind"] {
        assert!(container(&node.pod(name).await).is_null());
    }
    node.end(id).await;
    node.restarted("hung", 0).await;
    node.restarted("behind", 0).await;
}

async fn a_driver_crashes(node: Node<'_>) {
    let holder = node.run("holder", with_claim()).await;
    node.slow_down().await;
    let id = node
        .begin(json!({"kind": "plugin-crash", "driver": DRIVER}))
        .await;
    assert_eq!(node.report().await["plugins"][0]["connected"], false);
    node.until_it_offers(0, 0).await;
    node.create("new", with_claim()).await;
    node.event("new", "FailedScheduling").await;
    node.end(id).await;
    assert_eq!(node.published().await.len(), 4);
    node.restarted("new", 0).await;
    assert_undisturbed(&holder, &node.pod("holder").await);
}

async fn preparing_and_unpreparing_fail(node: Node<'_>) {
    let failing = |rpc| json!({"kind": "plugin-error", "rpc": rpc, "message": "on fire"});
    node.until_it_offers(0, 4).await;
    let id = node.begin(failing("NodePrepareResources")).await;
    node.create("holder", with_claim()).await;
    assert_says(
        &node.event("holder", "FailedPrepareDynamicResources").await,
        "on fire",
    );
    assert_eq!(node.pod("holder").await["status"]["phase"], "Pending");
    node.end(id).await;
    node.restarted("holder", 0).await;

    let id = node.begin(failing("NodeUnprepareResources")).await;
    node.delete("holder").await;
    fauxlet_e2e::eventually("a second try", || async {
        anyhow::ensure!(node.calls("NodeUnprepareResources").await >= 2);
        Ok(())
    })
    .await;
    assert!(!node.pod("holder").await.is_null());
    node.end(id).await;
    node.pod_until("holder", Value::is_null).await;
    assert_eq!(node.report().await["claims"], json!([]));
}

async fn a_slow_prepare_times_out(node: Node<'_>) {
    node.until_it_offers(0, 4).await;
    let id = node
        .begin(json!({"kind": "plugin-delay", "rpc": "NodePrepareResources", "delay": "1h"}))
        .await;
    node.create("holder", with_claim()).await;
    let message = node.event("holder", "FailedPrepareDynamicResources").await;
    assert_says(&message, "code = DeadlineExceeded");
    node.end(id).await;
    node.restarted("holder", 0).await;
}

async fn dra_devices_are_removed(node: Node<'_>) {
    node.slow_down().await;
    for (devices, left) in [
        (json!(["gpu-1", 3]), vec!["gpu-0", "gpu-2"]),
        (Value::Null, vec![]),
    ] {
        let id = node
            .begin(json!({"kind": "device-removed", "driver": DRIVER, "devices": devices}))
            .await;
        assert_eq!(node.published().await, left);
        node.end(id).await;
        assert_eq!(node.published().await.len(), 4);
    }
}

async fn dra_devices_are_unhealthy(node: Node<'_>) {
    let health = |pod: &Value| {
        container(pod)["allocatedResourcesStatus"][0]["resources"][0]["health"].clone()
    };
    node.create("holder", with_claim()).await;
    node.pod_until("holder", |pod| health(pod) == "Healthy")
        .await;
    node.slow_down().await;
    let id = node
        .begin(json!({"kind": "device-unhealthy", "driver": DRIVER}))
        .await;
    assert_eq!(health(&node.pod("holder").await), "Unhealthy");
    node.end(id).await;
    assert_eq!(health(&node.pod("holder").await), "Healthy");
}

async fn an_outside_driver_keeps_its_devices(node: Node<'_>) {
    node.run("holder", with_claim()).await;
    let fault = json!({"kind": "device-removed", "nodes": [node.name], "driver": DRIVER});
    let problem = node.fauxlet.post("/v1/faults", fault).await.expect(409);
    assert_eq!(problem["field"], "driver");
    assert_says(&problem["detail"], "is not built in");
    assert_eq!(node.report().await["faults"], json!([]));
    assert_eq!(node.published().await.len(), 4);
}

fn start_by_hand(node: &Node<'_>) -> tokio::process::Child {
    let dir = node.fauxlet.dir().join("nodes").join(&node.name);
    let mut plugin = tokio::process::Command::new(go_program("device-plugin"));
    plugin
        .args(["-resource", GPU, "-dir"])
        .arg(dir.join("device-plugins"));
    plugin
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .unwrap()
}

async fn a_plugin_that_is_started_by_hand(node: Node<'_>) {
    let _plugin = start_by_hand(&node);
    devices_fail_and_vanish(&node).await;
    a_device_plugin_goes_away(&node).await;
    node.undergo(json!({"kind": "reboot"})).await;
    assert_eq!(node.gpus().await, (4, 4));
}

async fn a_node_recovers_without_a_plugin_that_has_left(node: Node<'_>) {
    let mut plugin = start_by_hand(&node);
    node.until_it_offers(4, 0).await;
    let id = node.begin(json!({"kind": "plugin-crash"})).await;
    plugin.kill().await.unwrap();
    node.end(id).await;
    assert_eq!(node.gpus().await.1, 0);
}
