//! Each component of the control plane stops and comes back.

use std::time::Duration;

use fauxlet_e2e::pod;
use k8s_openapi::api::core::v1::Pod;
use serde_json::{Value, json};

use super::lab::*;

#[tokio::test]
async fn components_stop_and_come_back() {
    let four = json!([{"count": 4}]);
    let pool = json!({"name": "node", "devicePlugins": four, "draDrivers": four});
    let lab = Lab::up(json!({"pools": [pool]})).await;
    let node = lab.node("node-0");
    let kept = node.run("kept", with_gpu()).await;
    only_the_work_of_a_stopped_controller_waits(&lab, &node).await;
    for component in ["apiServer", "etcd"] {
        a_node_tells_what_happened_during_an_outage(&lab, &node, component).await;
    }
    assert_undisturbed(&kept, &node.pod("kept").await);
}

async fn only_the_work_of_a_stopped_controller_waits(lab: &Lab, node: &Node<'_>) {
    let scheduler = lab.stop("scheduler").await;
    let controllers = lab.stop("controllerManager").await;
    lab.objects
        .apply(pod(&node.pod_name("unbound"), json!({})))
        .await;
    node.create("claimant", with_claim()).await;
    node.run("bound", json!({})).await;
    assert!(node.pod("unbound").await["spec"]["nodeName"].is_null());

    lab.start_again(scheduler).await;
    node.pod_until("unbound", is_ready).await;
    assert_eq!(lab.objects.list("resourceclaim").await, [] as [Value; 0]);
    lab.start_again(controllers).await;
    node.pod_until("claimant", is_ready).await;
}

async fn a_node_tells_what_happened_during_an_outage(lab: &Lab, node: &Node<'_>, component: &str) {
    let name = component.to_lowercase();
    node.run(&name, json!({})).await;
    let outage = lab.stop(component).await;
    let pods = kube::Api::<Pod>::default_namespaced(lab.fauxlet.client());
    // Without etcd the API server keeps its clients waiting.
    let read = tokio::time::timeout(Duration::from_secs(2), pods.get(&node.pod_name(&name))).await;
    assert!(!matches!(read, Ok(Ok(_))), "{component} still answers");
    if component == "apiServer" {
        let id = node.add(json!({"kind": "delete-node"})).await;
        let fault = lab.fauxlet.fault_reaches(id, "recovered").await;
        assert_says(&fault["progress"][0]["error"], "delete node node-0");
    }
    node.add(json!({"kind": "container-exit", "pod": node.pod_name(&name)}))
        .await;
    let removal = node
        .add(json!({"kind": "device-removed", "devices": [3]}))
        .await;
    fauxlet_e2e::eventually("the node to lose the device", || async {
        let devices = node.report().await["devices"].take();
        anyhow::ensure!(items(&devices).count() == 3, "{devices}");
        Ok(())
    })
    .await;

    lab.start_again(outage).await;
    node.restarted(&name, 1).await;
    node.until_it_offers(3, 3).await;
    node.end(removal).await;
    assert_eq!(
        (node.gpus().await, node.published().await.len()),
        ((4, 4), 4)
    );
    node.run(&format!("after-{name}"), with_claim()).await;
}
