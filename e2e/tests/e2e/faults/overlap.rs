//! Faults that overlap, and end in either order.

use futures::future::join_all;
use serde_json::{Value, json};

use super::lab::*;

fn kind(kind: &str) -> Value {
    json!({"kind": kind})
}

/// What the API server shows of a node's faults: GPUs, DRA devices and the condition `Odd`.
async fn shown(node: &Node<'_>) -> Value {
    let is_odd = condition(&node.object().await, "Odd")["status"] == "True";
    json!([node.gpus().await.1, node.published().await.len(), is_odd])
}

/// Each fault comes with what shows while it alone holds, or null if it silences the node.
fn pairs() -> Vec<[(Value, Value); 2]> {
    let unhealthy = |ids| json!({"kind": "device-unhealthy", "resource": GPU, "devices": ids});
    let removed = |ids| json!({"kind": "device-removed", "driver": DRIVER, "devices": ids});
    let one_bad = || (unhealthy(json!([0])), json!([3, 4, false]));
    let one_gone = || (removed(json!([0])), json!([4, 3, false]));
    let odd = || {
        (
            json!({"kind": "condition", "type": "Odd"}),
            json!([4, 4, true]),
        )
    };
    let crash = || {
        (
            json!({"kind": "plugin-crash", "resource": GPU}),
            json!([0, 4, false]),
        )
    };
    let silent = |name| (kind(name), Value::Null);
    vec![
        [one_bad(), (unhealthy(json!([0, 1])), json!([2, 4, false]))],
        [one_gone(), (removed(json!([1, 2])), json!([4, 2, false]))],
        [one_bad(), crash()],
        [odd(), odd()],
        [odd(), silent("power-off")],
        [crash(), silent("power-off")],
        [one_gone(), silent("kubelet-stop")],
        [silent("partition"), one_bad()],
        [silent("partition"), one_gone()],
        [silent("partition"), silent("partition")],
        [silent("partition"), silent("power-off")],
        [silent("kubelet-stop"), silent("power-off")],
    ]
}

#[tokio::test]
async fn overlapping_faults_end_in_either_order() {
    let (pairs, four) = (pairs(), json!([{"count": 4}]));
    let pool = json!({"name": "node", "count": 2 * pairs.len(), "devicePlugins": four, "draDrivers": four});
    let lab = Lab::up(json!({"pools": [pool]})).await;
    let cases = pairs.iter().flat_map(|pair| [(pair, 0), (pair, 1)]);
    let checks = cases
        .enumerate()
        .map(|(index, (pair, first))| overlap(lab.node(&format!("node-{index}")), pair, first));
    join_all(checks).await;
}

async fn overlap(node: Node<'_>, pair: &[(Value, Value); 2], first: usize) {
    let case = format!("{} with {}, ending {first} first", pair[0].0, pair[1].0);
    node.slow_down().await;
    let ids = [
        node.begin(pair[0].0.clone()).await,
        node.begin(pair[1].0.clone()).await,
    ];
    let (early, late, left) = (ids[first], ids[1 - first], &pair[1 - first].1);
    if left.is_null() {
        node.fauxlet.heal(early).await;
        node.fauxlet.fault_reaches(early, "recovering").await;
        node.create("unheard", json!({})).await;
        assert_eq!(node.report().await["ready"], false, "{case}");
        assert_eq!(node.state_of(early).await, "recovering", "{case}");
    } else {
        node.end(early).await;
        assert_eq!(shown(&node).await, *left, "{case}");
    }
    assert_eq!(node.state_of(late).await, "active", "{case}");
    node.end(late).await;
    assert_eq!(shown(&node).await, json!([4, 4, false]), "{case}");
    node.fauxlet.fault_reaches(early, "recovered").await;
    node.run("unheard", json!({})).await;
}
