//! What a reboot and a kubelet restart do to pods, devices, claims and plugins.

use futures::FutureExt;
use nix::sys::signal::kill;
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::lab::*;

fn reboot() -> Value {
    json!({"kind": "reboot"})
}

fn restart() -> Value {
    json!({"kind": "kubelet-restart"})
}

fn boot_id(node: &Value) -> &Value {
    &node["status"]["nodeInfo"]["bootID"]
}

#[tokio::test]
async fn reboots_and_kubelet_restarts() {
    let (four, first) = (
        json!([{"count": 4}]),
        json!([{"count": 4, "startsFirst": true}]),
    );
    let dra = |name, kubelet| json!({"name": name, "kubelet": kubelet, "draDrivers": four});
    let quirk = |is_on| json!({"draNoPrepareAfterReboot": is_on});
    let lab = Lab::up(json!({"pools": [
        {"name": "plain", "count": 2},
        {"name": "late", "count": 3, "devicePlugins": four},
        {"name": "first", "devicePlugins": first},
        {"name": "dra", "count": 3, "draDrivers": four, "kubelet": {"timeScale": 10}},
        dra("old", json!({"version": "1.28.4"})),
        dra("old-fixed", json!({"version": "1.28.4", "quirks": quirk(false)})),
        dra("new-broken", json!({"quirks": quirk(true)})),
        {"name": "both", "devicePlugins": four, "draDrivers": four},
    ]}))
    .await;
    together([
        a_reboot_loses_the_containers(lab.node("plain-0")).boxed_local(),
        a_kubelet_restart_keeps_them(lab.node("plain-1")).boxed_local(),
        a_late_plugin_costs_the_pod(lab.node("late-0")).boxed_local(),
        a_lost_device_checkpoint_books_twice(lab.node("late-1"), true).boxed_local(),
        a_lost_device_checkpoint_books_twice(lab.node("late-2"), false).boxed_local(),
        an_early_plugin_saves_the_pod(lab.node("first-0")).boxed_local(),
        a_claim_is_prepared_again(lab.node("dra-0")).boxed_local(),
        a_kubelet_restart_prepares_nothing(lab.node("dra-1")).boxed_local(),
        a_corrupt_dra_checkpoint_stops_the_kubelet(lab.node("dra-2")).boxed_local(),
        a_claim_is_not_prepared_again(lab.node("old-0")).boxed_local(),
        a_claim_is_prepared_again(lab.node("old-fixed-0")).boxed_local(),
        a_claim_is_not_prepared_again(lab.node("new-broken-0")).boxed_local(),
        a_deleted_node_comes_back_with_its_kubelet(lab.node("both-0")).boxed_local(),
    ])
    .await;
}

#[tokio::test]
async fn command_plugins_live_and_die_with_their_machine() {
    let mut early = go_device_plugin();
    early["startsFirst"] = json!(true);
    let lab = Lab::up(json!({"pools": [
        {"name": "class", "draDrivers": [{}]},
        {"name": "late", "devicePlugins": [go_device_plugin()]},
        {"name": "first", "devicePlugins": [early]},
        {"name": "dra", "draDrivers": [go_driver()]},
        {"name": "both", "devicePlugins": [go_device_plugin()], "draDrivers": [go_driver()]},
    ]}))
    .await;
    together([
        a_late_plugin_costs_the_pod(lab.node("late-0")).boxed_local(),
        an_early_plugin_saves_the_pod(lab.node("first-0")).boxed_local(),
        a_claim_is_prepared_again(lab.node("dra-0")).boxed_local(),
        processes_outlive_only_the_kubelet(lab.node("both-0")).boxed_local(),
    ])
    .await;
}

async fn a_reboot_loses_the_containers(node: Node<'_>) {
    node.run("always", json!({})).await;
    node.run("never", json!({"spec": {"restartPolicy": "Never"}}))
        .await;
    node.slow_down().await;
    let before = node.object().await;
    let after = node.undergo(reboot()).await;
    assert_ne!(boot_id(&before), boot_id(&after));
    assert_eq!(before["metadata"]["uid"], after["metadata"]["uid"]);
    let event = node.objects.event(&node.name, "Rebooted").await;
    assert_says(&event["message"], boot_id(&after).as_str().unwrap());

    let always = node.restarted("always", 1).await;
    let lost = &container(&always)["lastState"]["terminated"];
    assert_eq!(
        json!([lost["exitCode"], lost["reason"]]),
        json!([255, "Unknown"])
    );
    node.event("always", "SandboxChanged").await;
    let never = node.failure_of("never").await;
    let end = &never["containerStatuses"][0]["state"]["terminated"];
    assert_eq!(end["exitCode"], 255);
}

async fn a_kubelet_restart_keeps_them(node: Node<'_>) {
    let pod = node.run("kept", json!({})).await;
    let before = node.object().await;
    let id = node
        .begin(json!({"kind": "kubelet-restart", "for": "1h"}))
        .await;
    assert_eq!(node.report().await["kubeletRunning"], false);
    node.create("new", json!({})).await;
    assert_eq!(boot_id(&before), boot_id(&node.end(id).await));
    assert_undisturbed(&pod, &node.pod("kept").await);
    node.pod_until("new", is_ready).await;
}

async fn a_late_plugin_costs_the_pod(node: Node<'_>) {
    node.until_it_offers(4, 0).await;
    let pod = node.run("holder", with_gpu()).await;
    node.slow_down().await;
    node.undergo(restart()).await;
    assert_eq!(node.gpus().await, (4, 4));
    assert_undisturbed(&pod, &node.pod("holder").await);

    node.undergo(reboot()).await;
    assert_eq!(node.gpus().await, (4, 4));
    let status = node.failure_of("holder").await;
    assert_eq!(status["reason"], "UnexpectedAdmissionError");
    assert_eq!(
        status["message"],
        "Pod was rejected: Allocate failed due to no healthy devices present; \
         cannot allocate unhealthy devices nvidia.com/gpu, which is unexpected"
    );
    node.run("next", with_gpu()).await;
}

async fn an_early_plugin_saves_the_pod(node: Node<'_>) {
    node.until_it_offers(4, 0).await;
    node.run("other", with_gpu()).await;
    node.run("holder", with_gpu()).await;
    // A new allocation would now pick the device that this frees.
    node.delete("other").await;
    node.pod_until("other", Value::is_null).await;
    let device = node.device_of("holder").await;
    assert!(device.is_string());
    node.undergo(reboot()).await;
    assert_eq!(node.gpus().await, (4, 4));
    node.restarted("holder", 1).await;
    assert_eq!(node.device_of("holder").await, device);
    assert_eq!(node.calls("Allocate").await, 2);
}

async fn a_claim_is_prepared_again(node: Node<'_>) {
    node.run("holder", with_claim()).await;
    node.undergo(reboot()).await;
    assert_eq!(node.published().await.len(), 4);
    node.restarted("holder", 1).await;
    assert_eq!(node.calls("NodePrepareResources").await, 2);
}

async fn a_claim_is_not_prepared_again(node: Node<'_>) {
    node.run("holder", with_claim()).await;
    node.undergo(reboot()).await;
    let message = node.waiting("holder", "CreateContainerError").await;
    assert_says(&message, "unresolvable CDI devices");
    assert_eq!(node.calls("NodePrepareResources").await, 1);
}

async fn a_kubelet_restart_prepares_nothing(node: Node<'_>) {
    let pod = node.run("holder", with_claim()).await;
    node.slow_down().await;
    node.undergo(restart()).await;
    assert_eq!(node.published().await.len(), 4);
    assert_undisturbed(&pod, &node.pod("holder").await);
    assert_eq!(node.calls("NodePrepareResources").await, 1);

    node.delete("holder").await;
    node.pod_until("holder", Value::is_null).await;
    assert_eq!(node.calls("NodeUnprepareResources").await, 1);
}

async fn a_lost_device_checkpoint_books_twice(node: Node<'_>, corrupt: bool) {
    let pod = node.run("holder", with_gpu()).await;
    let device = node.device_of("holder").await;
    let stop = node.begin(json!({"kind": "kubelet-stop"})).await;
    node.begin(json!({"kind": "checkpoint-loss", "corrupt": corrupt}))
        .await;
    node.end(stop).await;
    assert_eq!(node.gpus().await, (4, 4));
    node.run("intruder", with_gpu()).await;
    assert_undisturbed(&pod, &node.pod("holder").await);
    assert_eq!(node.device_of("intruder").await, device);
}

async fn a_corrupt_dra_checkpoint_stops_the_kubelet(node: Node<'_>) {
    let pod = node.run("holder", with_claim()).await;
    let loss =
        |corrupt| json!({"kind": "checkpoint-loss", "checkpoint": "dra", "corrupt": corrupt});
    node.begin(loss(true)).await;
    let id = node.add(restart()).await;
    node.fauxlet.fault_reaches(id, "recovering").await;
    node.create("new", json!({})).await;
    assert_says(&node.report().await["problem"], "the kubelet cannot start");
    assert_eq!(node.state_of(id).await, "recovering");
    assert!(container(&node.pod("new").await).is_null());

    node.begin(loss(false)).await;
    node.end(id).await;
    node.pod_until("new", is_ready).await;
    assert_undisturbed(&pod, &node.pod("holder").await);
}

async fn a_deleted_node_comes_back_with_its_kubelet(node: Node<'_>) {
    let pod = node.run("left", json!({})).await;
    let before = node.object().await;
    node.begin(json!({"kind": "delete-node"})).await;
    assert_eq!(node.object().await, Value::Null);
    assert_undisturbed(&pod, &node.pod("left").await);

    let after = node.undergo(restart()).await;
    assert_ne!(before["metadata"]["uid"], after["metadata"]["uid"]);
    assert_eq!(
        (node.gpus().await, node.published().await.len()),
        ((4, 4), 4)
    );
    assert_undisturbed(&pod, &node.pod("left").await);
    node.run("new", with_claim()).await;
}

async fn processes_outlive_only_the_kubelet(node: Node<'_>) {
    let processes = || async {
        let plugins = node.report().await["plugins"].take();
        let pid = |plugin: &Value| Some(Pid::from_raw(plugin["pid"].as_i64()?.try_into().ok()?));
        items(&plugins).filter_map(pid).collect::<Vec<_>>()
    };
    let is_alive = |pid: &Pid| kill(*pid, None).is_ok();
    node.until_it_offers(4, 4).await;
    let first = processes().await;
    assert_eq!(first.len(), 2);

    let id = node.begin(json!({"kind": "power-off"})).await;
    assert!(!first.iter().any(is_alive));
    node.end(id).await;
    assert_eq!(
        (node.gpus().await, node.published().await.len()),
        ((4, 4), 4)
    );
    let second = processes().await;
    assert!(second.len() == 2 && second.iter().all(is_alive));

    node.undergo(restart()).await;
    assert_eq!(
        (node.gpus().await, node.published().await.len()),
        ((4, 4), 4)
    );
    assert_eq!(processes().await, second);
}
