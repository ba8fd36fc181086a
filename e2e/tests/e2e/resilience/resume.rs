//! A second start on the same folder.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Context;
use fauxlet_e2e::{Fauxlet, Objects, Signal, eventually};
use futures::FutureExt;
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
    a_full_disk_books_no_device_twice(&mut run, "run-0").await;
    together([
        a_folder_of_format_1_is_read(&up).boxed_local(),
        nodes_without_a_mark_go_with_their_folder(&up).boxed_local(),
        every_edit_of_the_file_applies(&up).boxed_local(),
        no_credential_outlasts_a_stop(&up).boxed_local(),
    ])
    .await;
}

async fn a_full_disk_books_no_device_twice(lab: &mut Lab, name: &str) {
    let root = lab.fauxlet.dir().join("nodes").join(name);
    let (node, draft) = (lab.node(name), root.join(".checkpoint"));
    std::os::unix::fs::symlink("/dev/full", &draft).unwrap();
    let status = node.reject("unsaved", with_gpu()).await;
    assert_eq!(status["reason"], "UnexpectedAdmissionError");
    assert_says(&status["message"], "no space left on device");
    let uid = node.pod("unsaved").await["metadata"]["uid"].take();
    std::fs::remove_file(draft).unwrap();
    eventually("the checkpoint to be written", || async {
        let file = root.join("device-plugins/kubelet_internal_checkpoint");
        anyhow::ensure!(std::fs::read_to_string(file)?.contains(uid.as_str().unwrap()));
        Ok(())
    })
    .await;
    node.run("saved", with_gpu()).await;
    let before = node.report().await["devices"].take();
    lab.fauxlet.restart(Signal::SIGKILL).await;
    assert_eq!(lab.node(name).report().await["devices"], before);
}

/// Folder format 1 need not have an ID, and then its Nodes have no mark.
async fn nodes_without_a_mark_go_with_their_folder(host: &Lab) {
    let mut run = guest(host, pool("plain", 1)).await;
    let pod = run.node("plain-0").run("gpu", with_gpu()).await;
    let device = run.node("plain-0").device_of("gpu").await;
    run.fauxlet.stop(Signal::SIGTERM).await;
    std::fs::remove_file(run.fauxlet.dir().join("id")).unwrap();
    let unmark = json!({"metadata": {"annotations": {"fauxlet.dev/owner": null}}});
    host.objects.patch("node", "plain-0", unmark).await;

    let stranger = Fauxlet::with("{name: plain, pools: [{name: plain}]}");
    let stranger = stranger.on(&host.fauxlet.kubeconfig()).spawn().await;
    assert_eq!(stranger.exited().await.code(), Some(3));
    run.fauxlet.restart(Signal::SIGTERM).await;
    let node = run.node("plain-0");
    assert_undisturbed(&pod, &node.pod("gpu").await);
    assert_eq!(node.device_of("gpu").await, device);
}

async fn every_edit_of_the_file_applies(host: &Lab) {
    let fleet = |word: &str, id: &str| {
        let pool = json!({
            "name": "edited",
            "labels": {"changed": word, word: "x"},
            "annotations": {word: "x"},
            "taints": [{"key": word, "effect": "NoSchedule"}],
            "capacity": {format!("example.com/{word}"): 1},
        });
        let other = json!({"name": "renamed", "providerID": id});
        json!({"name": "edited", "pools": [pool, other]}).to_string()
    };
    let run = Fauxlet::with(&fleet("old", "old://{node}")).on(&host.fauxlet.kubeconfig());
    let mut run = run.start().await;
    run.cli(&["scale", "edited", "2", "--wait"]).await.success();
    let (node, renamed) = (host.node("edited-1"), host.node("renamed-0"));
    let pods = [
        node.run("a", json!({})).await,
        renamed.run("a", json!({})).await,
    ];
    let by_hand = json!({"metadata": {"labels": {"mine": "x"}}});
    host.objects.patch("node", "edited-1", by_hand).await;

    run.set_fleet(&fleet("new", "new://{node}"));
    run.restart(Signal::SIGTERM).await;
    let object = node.object().await;
    for (word, is_there) in [("old", false), ("new", true)] {
        let seen = [
            object["metadata"]["labels"][word].is_string(),
            object["metadata"]["annotations"][word].is_string(),
            has_taint(&object, word, "NoSchedule"),
            object["status"]["allocatable"][format!("example.com/{word}")].is_string(),
        ];
        assert_eq!(seen, [is_there; 4], "{object:#}");
    }
    let labels = &object["metadata"]["labels"];
    assert_eq!([&labels["changed"], &labels["mine"]], ["new", "x"]);
    assert!(has_taint(&object, "fauxlet.dev/node", "NoSchedule"));
    assert_eq!(
        renamed.object().await["spec"]["providerID"],
        "new://renamed-0"
    );
    assert_undisturbed(&pods[0], &node.pod("a").await);
    assert_undisturbed(&pods[1], &renamed.pod("a").await);
}

async fn no_credential_outlasts_a_stop(host: &Lab) {
    let plugin = json!({"command": ["sh", "-c", "sleep 86400", "{kubeconfig}"]});
    let mut run = guest(host, json!({"name": "secret", "draDrivers": [plugin]}))
        .await
        .fauxlet;
    let file = run.dir().join("nodes/secret-0/draDrivers-0.kubeconfig");
    let until = async |exists| {
        let check = || async { (file.exists() == exists).then_some(()).context("not yet") };
        eventually("the plugin's kubeconfig to come or go", check).await;
    };
    until(true).await;
    run.stop(Signal::SIGKILL).await;
    until(false).await;
    run.restart(Signal::SIGKILL).await;
    until(true).await;
    run.stop(Signal::SIGTERM).await;
    assert!(!file.exists());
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
