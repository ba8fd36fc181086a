//! Graceful shutdown.

use futures::FutureExt;
use serde_json::{Value, json};

use super::lab::*;

const MESSAGE: &str = "Pod was terminated in response to imminent node shutdown.";

pub fn pools() -> Vec<Value> {
    let kubelet = json!({"shutdownGracePeriod": "10m", "shutdownGracePeriodCriticalPods": "5m"});
    vec![json!({"name": "graceful", "count": 3, "kubelet": kubelet})]
}

pub async fn check(lab: &Lab) {
    together([
        critical_pods_stop_last(lab.node("graceful-0"), "reboot").boxed_local(),
        critical_pods_stop_last(lab.node("graceful-1"), "power-off").boxed_local(),
        a_power_cut_ends_a_shutdown(lab.node("graceful-2")).boxed_local(),
    ])
    .await;
}

async fn critical_pods_stop_last(node: Node<'_>, kind: &str) {
    let mut critical = behaving("{stopExitCode: 143}");
    critical["spec"] = json!({"priorityClassName": "system-node-critical"});
    node.run("critical", critical).await;
    node.run("slow", behaving("{stopAfter: 3s, stopExitCode: 143}"))
        .await;

    let id = node
        .begin(json!({"kind": kind, "graceful": true, "for": "1h"}))
        .await;
    let down = node.object().await;
    assert_eq!(condition(&down, "Ready")["status"], "False");
    assert_says(
        &condition(&down, "Ready")["message"],
        "node is shutting down",
    );
    let pods = [node.pod("slow").await, node.pod("critical").await];
    for pod in &pods {
        let status = &pod["status"];
        let verdict = json!([status["phase"], status["reason"], status["message"]]);
        assert_eq!(verdict, json!(["Failed", "Terminated", MESSAGE]));
        assert_eq!(condition(pod, "DisruptionTarget")["message"], MESSAGE);
    }
    assert!(finished(&pods[0]) <= finished(&pods[1]), "{pods:#?}");

    node.end(id).await;
    node.run("new", json!({})).await;
    for (mut before, name) in pods.into_iter().zip(["slow", "critical"]) {
        // A new kubelet writes the status of an ended pod again, without its address.
        before["status"]["podIP"] = Value::Null;
        let after = node
            .pod_until(name, |pod| pod["status"]["podIP"].is_null())
            .await;
        assert_undisturbed(&before, &after);
    }
}

fn finished(pod: &Value) -> &str {
    let end = &container(pod)["state"]["terminated"];
    end["finishedAt"].as_str().expect("it has ended")
}

async fn a_power_cut_ends_a_shutdown(node: Node<'_>) {
    let mut slow = behaving("{stopAfter: 1h}");
    slow["spec"] = json!({"terminationGracePeriodSeconds": 3600});
    node.run("slow", slow).await;
    let graceful = node
        .add(json!({"kind": "power-off", "graceful": true}))
        .await;
    node.until(|node| !is_ready(node)).await;
    let status = node.reject("late", json!({})).await;
    assert_eq!(status["reason"], "NodeShutdown");
    assert_eq!(node.state_of(graceful).await, "pending");

    let cut = node.begin(json!({"kind": "power-off"})).await;
    node.fauxlet.fault_reaches(graceful, "active").await;
    node.fauxlet.heal(graceful).await;
    node.end(cut).await;
    node.restarted("slow", 1).await;
}
