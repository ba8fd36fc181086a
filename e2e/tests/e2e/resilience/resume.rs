//! A second start on the same folder.

use std::collections::BTreeSet;
use std::path::Path;

use fauxlet_e2e::{Fauxlet, Objects, Signal, eventually};
use serde_json::{Value, json};

use super::{guest, pool};
use crate::faults::lab::*;

const PODS: [&str; 4] = ["plain", "gpu", "claim", "done"];

#[tokio::test]
async fn a_killed_fauxlet_resumes() {
    let mut up = Lab::up(json!({"pools": [pool("up", 1)]})).await;
    everything_stays_in_place(&mut up, "up-0").await;
    let mut run = guest(&up, pool("run", 1)).await;
    everything_stays_in_place(&mut run, "run-0").await;
    a_folder_of_format_1_is_read(&up).await;
}

async fn everything_stays_in_place(lab: &mut Lab, name: &str) {
    let node = lab.node(name);
    // A new allocation would pick the address and the device that this pod frees.
    node.run("gone", with_gpu()).await;
    node.run("plain", json!({})).await;
    node.run("gpu", with_gpu()).await;
    node.run("claim", with_claim()).await;
    node.delete("gone").await;
    node.pod_until("gone", Value::is_null).await;
    let job = json!({"spec": {"restartPolicy": "Never"}, "container": {"command": ["true"]}});
    node.create("done", job).await;
    node.objects
        .phase(&node.pod_name("done"), "Succeeded")
        .await;
    let before = belongings(&node).await;

    lab.fauxlet.restart(Signal::SIGKILL).await;
    lab.objects = Objects::new(lab.fauxlet.client());
    let node = lab.node(name);
    assert_eq!(belongings(&node).await, before);
    assert_eq!(node.calls("Allocate").await, 0);

    let mut addresses = BTreeSet::new();
    for pod in ["plain", "gpu", "claim"] {
        addresses.insert(node.pod(pod).await["status"]["podIP"].to_string());
    }
    for pod in ["second", "third"] {
        let new = node.run(pod, with_gpu()).await;
        assert!(
            addresses.insert(new["status"]["podIP"].to_string()),
            "{new:#}"
        );
        assert_ne!(node.device_of(pod).await, node.device_of("gpu").await);
    }
    node.delete("claim").await;
    node.pod_until("claim", Value::is_null).await;
    assert_eq!(node.calls("NodeUnprepareResources").await, 1);
}

/// All that must outlast the process.
async fn belongings(node: &Node<'_>) -> Value {
    let (object, report) = (node.object().await, node.report().await);
    let mut pods = Vec::new();
    for name in PODS {
        let pod = node.pod(name).await;
        pods.push(json!([essence(&pod), condition(&pod, "Ready")]));
    }
    let status = &object["status"];
    let claims = items(&report["claims"]).map(|it| json!([it["uid"], it["pods"], it["devices"]]));
    json!({
        "node": [object["metadata"]["uid"], status["nodeInfo"], status["addresses"], status["allocatable"]],
        "pods": pods,
        "devices": report["devices"],
        "claims": claims.collect::<Vec<_>>(),
        "published": node.published().await,
    })
}

/// The sample is what a killed fauxlet left. Its file had one node, it was scaled to two and given
/// another pool, and a pod on `old-0` held a device and a claim. It must stay readable.
async fn a_folder_of_format_1_is_read(host: &Lab) {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/folders/format-1");
    let fleet = json!({"name": "old", "pools": [pool("old", 1)]}).to_string();
    let run = Fauxlet::with(&fleet).on(&host.fauxlet.kubeconfig());
    let lab = Lab::of(run.resuming(&sample).start().await).await;
    let nodes = lab.objects.select("node", "fauxlet.dev/fleet=old").await;
    let names: Vec<_> = nodes.iter().map(|node| &node["metadata"]["name"]).collect();
    assert_eq!(names, ["added-0", "old-0", "old-1"]);
    assert_eq!(nodes[0]["status"]["capacity"]["cpu"], "3");

    // That pod is not in this cluster, so its claim is given back.
    eventually("the claim of the checkpoint to be unprepared", || async {
        anyhow::ensure!(lab.node("old-0").calls("NodeUnprepareResources").await == 1);
        Ok(())
    })
    .await;
    let journal = lab.fauxlet.get("/v1/journal").await.expect(200);
    let is_ignored = |entry: &Value| entry["kind"] == "checkpoint-ignored";
    assert!(!items(&journal["items"]).any(is_ignored), "{journal:#}");
}
