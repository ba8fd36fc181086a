//! Node conditions, and the three that reject and evict pods.

use futures::FutureExt;
use serde_json::{Value, json};

use super::lab::*;

pub fn pools() -> Vec<Value> {
    vec![json!({"name": "pressed", "count": 6, "kubelet": {"timeScale": 10}})]
}

pub async fn check(lab: &Lab) {
    let pressure = |node, kind, resource, taint| {
        pressure_evicts(lab.node(node), kind, resource, taint).boxed_local()
    };
    together([
        pressure("pressed-0", "MemoryPressure", "memory", "memory-pressure"),
        pressure(
            "pressed-1",
            "DiskPressure",
            "ephemeral-storage",
            "disk-pressure",
        ),
        pressure("pressed-2", "PIDPressure", "pids", "pid-pressure"),
        a_node_is_not_ready(lab.node("pressed-3")).boxed_local(),
        any_condition_can_be_set(lab.node("pressed-4")).boxed_local(),
        the_greediest_pod_goes_first(lab.node("pressed-5")).boxed_local(),
    ])
    .await;
}

async fn pressure_evicts(node: Node<'_>, kind: &str, resource: &str, taint: &str) {
    let taint = format!("node.kubernetes.io/{taint}");
    let critical = || json!({"spec": {"priorityClassName": "system-node-critical"}});
    let spared = node.run("critical", critical()).await;
    node.run("victim", behaving("{stopAfter: 1h}")).await;
    node.slow_down().await;

    let id = node.begin(json!({"kind": "condition", "type": kind})).await;
    assert_eq!(condition(&node.object().await, kind)["status"], "True");
    node.until(|node| has_taint(node, &taint, "NoSchedule"))
        .await;
    let evicted = node.failure_of("victim").await;
    assert_eq!(evicted["reason"], "Evicted");
    assert_says(
        &evicted["message"],
        &format!("The node was low on resource: {resource}."),
    );
    let rejected = node.reject("late", json!({})).await;
    assert_eq!(rejected["reason"], "Evicted");
    assert_says(
        &rejected["message"],
        &format!("The node had condition: [{kind}]."),
    );
    node.run("late-critical", critical()).await;

    assert_eq!(condition(&node.end(id).await, kind)["status"], "False");
    node.until(|node| !has_taint(node, &taint, "NoSchedule"))
        .await;
    node.run("new", json!({})).await;
    assert_undisturbed(&spared, &node.pod("critical").await);
}

async fn the_greediest_pod_goes_first(node: Node<'_>) {
    for (name, memory) in [("a-modest", "1Mi"), ("b-greedy", "8Gi")] {
        let behavior = format!("{{usage: {{memory: {memory}}}, stopExitCode: 143}}");
        node.run(name, behaving(&behavior)).await;
    }
    node.begin(json!({"kind": "condition", "type": "MemoryPressure"}))
        .await;
    let (greedy, modest) = (
        node.failure_of("b-greedy").await,
        node.failure_of("a-modest").await,
    );
    assert_says(&greedy["message"], "Container main was using 8Gi");
    let ends = [&greedy, &modest].map(|it| &it["containerStatuses"][0]["state"]["terminated"]);
    assert!(
        ends[0]["finishedAt"].as_str() < ends[1]["finishedAt"].as_str(),
        "{ends:#?}"
    );
}

async fn a_node_is_not_ready(node: Node<'_>) {
    let taint = "node.kubernetes.io/not-ready";
    let pod = node.run("kept", json!({})).await;
    node.slow_down().await;
    let id = node
        .begin(json!({"kind": "condition", "type": "Ready"}))
        .await;
    assert_eq!(condition(&node.object().await, "Ready")["status"], "False");
    node.until(|node| has_taint(node, taint, "NoSchedule"))
        .await;
    node.end(id).await;
    node.until(|node| !has_taint(node, taint, "NoSchedule"))
        .await;
    assert_undisturbed(&pod, &node.pod_until("kept", is_ready).await);
}

async fn any_condition_can_be_set(node: Node<'_>) {
    let kind = "KernelDeadlock";
    node.slow_down().await;
    let fault =
        json!({"kind": "condition", "type": kind, "reason": "Hung", "message": "task \"a\" <b>"});
    let id = node.begin(fault.clone()).await;
    let held = node.object().await;
    let shown = condition(&held, kind);
    assert_eq!(shown["status"], "True");
    assert_eq!(
        (&shown["reason"], &shown["message"]),
        (&fault["reason"], &fault["message"])
    );
    assert_eq!(condition(&node.end(id).await, kind)["status"], "False");
}
