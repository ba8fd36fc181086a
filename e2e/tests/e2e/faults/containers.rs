//! Faults of the container runtime.

use futures::FutureExt;
use serde_json::{Value, json};

use super::lab::*;

pub fn pools() -> Vec<Value> {
    vec![json!({"name": "runtime", "count": 3, "kubelet": {"timeScale": 20}})]
}

pub async fn check(lab: &Lab) {
    together([
        containers_exit(lab.node("runtime-0")).boxed_local(),
        pulls_fail(lab.node("runtime-1")).boxed_local(),
        sandboxes_fail(lab.node("runtime-2")).boxed_local(),
    ])
    .await;
}

async fn containers_exit(node: Node<'_>) {
    let spared = node.run("spared", json!({})).await;
    node.run(
        "crasher",
        json!({"metadata": {"labels": {"app": "crasher"}}}),
    )
    .await;
    node.run("glutton", json!({"spec": {"restartPolicy": "Never"}}))
        .await;
    node.slow_down().await;

    let pod = node.pod_name("glutton");
    node.undergo(json!({"kind": "container-exit", "pod": pod, "oomKilled": true}))
        .await;
    let glutton = node.pod("glutton").await;
    let end = &container(&glutton)["state"]["terminated"];
    assert_eq!(
        json!([end["exitCode"], end["reason"]]),
        json!([137, "OOMKilled"])
    );
    node.failure_of("glutton").await;

    node.undergo(json!({"kind": "container-exit", "labels": "app=crasher", "exitCode": 3}))
        .await;
    let crasher = node.restarted("crasher", 1).await;
    assert_eq!(
        container(&crasher)["lastState"]["terminated"]["exitCode"],
        3
    );
    assert_undisturbed(&spared, &node.pod("spared").await);
}

async fn pulls_fail(node: Node<'_>) {
    let of = |image| json!({"container": {"image": image, "imagePullPolicy": "Always"}});
    let fault =
        json!({"kind": "image-pull-error", "image": "example.com/bad:1", "message": "no route"});
    let id = node.begin(fault).await;
    node.create("bad", of("example.com/bad:1")).await;
    node.run("good", of("example.com/good:1")).await;
    assert_says(&node.waiting("bad", "ImagePullBackOff").await, "no route");
    node.end(id).await;
    node.restarted("bad", 0).await;
}

async fn sandboxes_fail(node: Node<'_>) {
    let old = node.run("old", json!({})).await;
    let id = node
        .begin(json!({"kind": "sandbox-error", "message": "no bridge"}))
        .await;
    node.create("new", json!({})).await;
    assert_says(
        &node.event("new", "FailedCreatePodSandBox").await,
        "no bridge",
    );
    node.waiting("new", "ContainerCreating").await;
    assert!(node.pod("new").await["status"]["podIP"].is_null());
    node.end(id).await;
    node.restarted("new", 0).await;
    assert_undisturbed(&old, &node.pod("old").await);
}
