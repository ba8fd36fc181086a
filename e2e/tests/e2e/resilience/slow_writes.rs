//! A write that is overtaken while the API server works on it.

use std::pin::pin;
use std::time::Duration;

use fauxlet_e2e::{Output, command, eventually, is_ready};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::webhook::Webhook;
use super::{guest, pool};
use crate::faults::lab::Lab;

/// For how long something that must wait for a write is seen to do so.
const WATCHED: Duration = Duration::from_secs(3);

#[tokio::test]
async fn a_slow_write_is_not_overtaken() {
    let host = Lab::up(json!({"pools": [{"name": "host", "count": 0}]})).await;
    let webhook = Webhook::install(&host.objects, &["nodes", "daemonsets", "secrets"]).await;
    webhook.refuse_with(Some(403));
    eventually("the webhook to be in force", async || {
        let probe = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "probe"}});
        anyhow::ensure!(host.objects.try_apply(&probe).await.is_err());
        Ok(())
    })
    .await;
    webhook.refuse_with(None);

    let run = guest(&host, pool("run", 1)).await;
    a_restart_repairs_a_deletion_that_is_under_way(&run, &webhook).await;
    a_node_that_leaves_while_it_registers_is_removed(&run, &webhook).await;
    prepare_starts_over_after_a_conflict(&host, &webhook).await;
}

async fn a_restart_repairs_a_deletion_that_is_under_way(run: &Lab, webhook: &Webhook) {
    let (node, trap) = (run.node("run-0"), webhook.trap("DELETE", "nodes"));
    let uid = node.object().await["metadata"]["uid"].take();
    let restart = json!({"kind": "kubelet-restart", "for": "1h"});
    let restart = node.begin(restart).await;
    node.add(json!({"kind": "delete-node"})).await;
    let held = trap.await;
    let mut back = pin!(node.end(restart));
    assert!(timeout(WATCHED, &mut back).await.is_err());
    drop(held);
    back.await;
    let after = node.object().await;
    assert!(
        is_ready(&after) && after["metadata"]["uid"] != uid,
        "{after}"
    );
}

async fn a_node_that_leaves_while_it_registers_is_removed(run: &Lab, webhook: &Webhook) {
    let scale = |count: u32| run.fauxlet.put("/v1/pools/run", json!({"count": count}));
    let trap = webhook.trap("CREATE", "nodes");
    scale(2).await.expect(200);
    let held = trap.await;
    let mut shrunk = pin!(scale(1));
    assert!(timeout(WATCHED, &mut shrunk).await.is_err());
    drop(held);
    shrunk.await.expect(200);
    assert_eq!(run.objects.get("node", "run-1").await, Value::Null);
}

async fn prepare_starts_over_after_a_conflict(host: &Lab, webhook: &Webhook) {
    let system = host.objects.namespace("kube-system").await;
    system
        .apply(crate::kind::daemon("kindnet", Value::Null))
        .await;
    let trap = webhook.trap("UPDATE", "daemonsets");
    let mut prepare = command(&["prepare"]);
    prepare.env("KUBECONFIG", host.fauxlet.kubeconfig());
    let (prepared, ()) = tokio::join!(Output::of(prepare), async {
        let _held = trap.await;
        let label = json!({"metadata": {"labels": {"came": "between"}}});
        system.patch("daemonset", "kindnet", label).await;
    });
    assert!(prepared.success().contains("stays off fake nodes"));
    let kindnet = system.get("daemonset", "kindnet").await;
    assert!(kindnet["spec"]["template"]["spec"]["affinity"].is_object());
}
