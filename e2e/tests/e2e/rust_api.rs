//! Driving fauxlet from other people's tests: the Rust API, and the example in Go.

use std::path::Path;

use fauxlet::{Cluster, Error};
use fauxlet_e2e::{binary, eventually};
use k8s_openapi::api::core::v1::Node;

use crate::scenarios::processes_naming;

#[tokio::test]
async fn a_test_breaks_a_node_and_leaves_nothing() {
    let cluster = Cluster::start("pools: [{name: gpu, count: 2}]")
        .await
        .unwrap();
    let nodes = kube::Api::<Node>::all(cluster.client());
    let boot_id = async |name| {
        nodes
            .get(name)
            .await
            .unwrap()
            .status
            .unwrap()
            .node_info
            .unwrap()
            .boot_id
    };
    let before = [boot_id("gpu-0").await, boot_id("gpu-1").await];

    let outage = cluster
        .inject("{kind: power-off, nodes: [gpu-0]}")
        .await
        .unwrap();
    cluster.active(outage).await.unwrap();
    cluster.heal(outage).await.unwrap();
    cluster.recovered(outage).await.unwrap();
    assert_ne!(boot_id("gpu-0").await, before[0]);
    assert_eq!(boot_id("gpu-1").await, before[1]);
    assert_eq!(cluster.node("gpu-1").await.unwrap()["bootId"], before[1]);

    cluster.scale("gpu", 3).await.unwrap();
    eventually("the new node", || async { Ok(nodes.get("gpu-2").await?) }).await;
    let refused = cluster.inject("{kind: reboot, nodes: [gpu-9]}").await;
    assert!(matches!(refused, Err(Error::Input(_))), "{refused:?}");

    let folder = cluster.kubeconfig().parent().unwrap().to_owned();
    assert_ne!(processes_naming(&folder), "");
    drop(cluster);
    assert_eq!(processes_naming(&folder), "");
    assert!(!folder.exists());
}

#[tokio::test]
async fn a_bad_fleet_is_refused_in_its_place() {
    let Err(Error::Input(message)) = Cluster::start("pools: [{name: a, cuont: 2}]").await else {
        panic!("expected a refusal");
    };
    assert!(message.starts_with("1:19: "), "{message}");
}

#[tokio::test]
async fn the_go_example_passes() {
    let mut go = tokio::process::Command::new("go");
    go.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("go"));
    go.args(["test", "-count=1", "-v", "./example"])
        .env("FAUXLET", binary("fauxlet"));
    let output = go.output().await.expect("this test needs `go` on the PATH");
    let passed =
        String::from_utf8_lossy(&output.stdout).contains("--- PASS: TestPodRestartsAfterReboot");
    assert!(output.status.success() && passed, "{output:?}");
}
