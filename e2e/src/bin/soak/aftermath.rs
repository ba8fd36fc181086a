//! What must hold once the faults are over.

use std::time::Duration;

use anyhow::{Result, ensure};
use fauxlet_e2e::load::node_name;
use fauxlet_e2e::{Fauxlet, Objects, eventually_within, is_ready, items};
use serde_json::Value;

use crate::DEVICES;

/// Longer than a kubelet's longest back-off.
const PATIENCE: Duration = Duration::from_secs(420);

fn ensure_none(wrong: impl IntoIterator<Item = Value>) -> Result<()> {
    let wrong: Vec<_> = wrong.into_iter().collect();
    ensure!(wrong.is_empty(), "{}, as {:#}", wrong.len(), wrong[0]);
    Ok(())
}

/// Panics, with the last that it saw, if something does not come right.
pub async fn check(fauxlet: &Fauxlet, nodes: usize) {
    let objects = Objects::new(fauxlet.client());
    eventually_within(PATIENCE, "every fault to have recovered", || async {
        let faults = fauxlet.get("/v1/faults").await.expect(200);
        ensure!(faults["items"].is_array(), "{faults}");
        let faults = items(&faults["items"]).cloned();
        ensure_none(faults.filter(|fault| fault["state"] != "recovered"))
    })
    .await;
    eventually_within(PATIENCE, "every Node to be Ready", || async {
        let all = objects.list("node").await;
        ensure!(all.len() == nodes, "there are {}", all.len());
        ensure_none(all.into_iter().filter(|node| !is_ready(node)))
    })
    .await;
    eventually_within(PATIENCE, "every pod to have started or gone", || async {
        ensure_none(objects.list("pod").await.into_iter().filter(is_stuck))
    })
    .await;

    objects.delete_all("pod").await;
    for kind in ["pod", "resourceclaim"] {
        eventually_within(PATIENCE, &format!("every {kind} to go"), || async {
            ensure_none(objects.list(kind).await)
        })
        .await;
    }
    for node in (0..nodes).map(node_name) {
        eventually_within(PATIENCE, &format!("{node} to hold nothing"), || async {
            let report = fauxlet.get(&format!("/v1/nodes/{node}")).await.expect(200);
            let (devices, pods, claims) = (&report["devices"], &report["pods"], &report["claims"]);
            ensure!(pods.is_array() && claims.is_array(), "{report:#}");
            let count = items(devices).count();
            ensure!(count == DEVICES, "it has {count} devices");
            let held = items(devices).filter(|device| !device["pod"].is_null());
            ensure_none(held.chain(items(pods)).chain(items(claims)).cloned())
        })
        .await;
    }
}

/// A pod that is not meant to end is stuck unless it is Ready or has failed.
fn is_stuck(pod: &Value) -> bool {
    let phase = &pod["status"]["phase"];
    let runs_for_good = pod["spec"]["containers"][0]["command"].is_null();
    !pod["metadata"]["deletionTimestamp"].is_null()
        || phase == "Pending"
        || phase == "Running" && runs_for_good && !is_ready(pod)
}
