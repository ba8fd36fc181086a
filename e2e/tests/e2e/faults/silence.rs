//! Nodes that the API server does not hear from, and what the controller manager does about them.

use futures::FutureExt;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::lab::*;

const UNREACHABLE: &str = "node.kubernetes.io/unreachable";

#[tokio::test]
async fn silent_nodes() {
    let lab = Lab::up(json!({
        "pools": [{
            "name": "node",
            // Eviction slows down or stops when most nodes are lost.
            "count": 8,
            "kubelet": {"leaseInterval": "1s"},
            "devicePlugins": [{"count": 4, "startsFirst": true}],
            "draDrivers": [{"count": 4}],
        }],
        "controlPlane": {
            "apiServer": {"args": ["--default-unreachable-toleration-seconds=2"]},
            "controllerManager": {"args": [
                "--node-monitor-grace-period=10s",
                "--node-monitor-period=1s",
                "--node-eviction-rate=100",
            ]},
        },
    }))
    .await;
    together([
        lost_and_found(lab.node("node-0"), "partition", 0).boxed_local(),
        lost_and_found(lab.node("node-1"), "kubelet-stop", 0).boxed_local(),
        lost_and_found(lab.node("node-2"), "power-off", 1).boxed_local(),
        a_delay_slows_both_ways(lab.node("node-3")).boxed_local(),
    ])
    .await;
}

async fn lost_and_found(node: Node<'_>, kind: &str, restarts: u32) {
    let tolerant = || {
        let mut fields = with_gpu();
        fields["spec"] = json!({"tolerations": [{"operator": "Exists"}]});
        fields
    };
    node.run("evicted", with_claim()).await;
    let survivor = node.run("survivor", tolerant()).await;

    let id = node.begin(json!({"kind": kind})).await;
    node.create("unheard", tolerant()).await;
    let is_tainted =
        |node: &Value| ["NoSchedule", "NoExecute"].map(|it| has_taint(node, UNREACHABLE, it));
    let lost = node.until(|node| is_tainted(node) == [true; 2]).await;
    let ready = condition(&lost, "Ready");
    assert_eq!(
        json!([ready["status"], ready["reason"]]),
        json!(["Unknown", "NodeStatusUnknown"])
    );
    node.pod_until("survivor", |pod| !is_ready(pod)).await;
    let is_deleted = |pod: &Value| pod["metadata"]["deletionTimestamp"].is_string();
    let evicted = node.pod_until("evicted", is_deleted).await;
    assert_eq!(
        condition(&evicted, "DisruptionTarget")["reason"],
        "DeletionByTaintManager"
    );
    assert_eq!(evicted["status"]["phase"], "Running");
    assert!(container(&node.pod("unheard").await).is_null());
    assert_eq!(node.state_of(id).await, "active");

    node.slow_down().await;
    let found = node.end(id).await;
    assert_eq!(condition(&found, "MemoryPressure")["status"], "False");
    assert_eq!(
        (node.gpus().await, node.published().await.len()),
        ((4, 4), 4)
    );
    node.until(|node| is_tainted(node) == [false; 2]).await;
    let back = node.restarted("survivor", restarts).await;
    if restarts == 0 {
        assert_undisturbed(&survivor, &back);
    }
    node.pod_until("unheard", is_ready).await;
    node.pod_until("evicted", Value::is_null).await;
    assert_eq!(node.calls("NodeUnprepareResources").await, 1);
}

async fn a_delay_slows_both_ways(node: Node<'_>) {
    let short = node
        .begin(json!({"kind": "api-delay", "delay": "1s"}))
        .await;
    let began = Timestamp::now();
    node.run("slow", json!({})).await;
    assert!(began.duration_until(Timestamp::now()) >= SignedDuration::from_secs(2));
    node.end(short).await;

    let long = node
        .begin(json!({"kind": "api-delay", "delay": "1h"}))
        .await;
    node.create(
        "held",
        json!({"spec": {"tolerations": [{"operator": "Exists"}]}}),
    )
    .await;
    node.until(|node| condition(node, "Ready")["status"] == "Unknown")
        .await;
    assert!(container(&node.pod("held").await).is_null());
    node.end(long).await;
    node.pod_until("held", is_ready).await;
}
