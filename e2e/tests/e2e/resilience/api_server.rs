//! An API server that forgets its history, throttles and refuses.

use fauxlet_e2e::{Signal, eventually};
use futures::TryStreamExt;
use k8s_openapi::api::core::v1::Pod;
use kube::api::{DeleteParams, WatchEvent, WatchParams};
use serde_json::{Value, json};

use super::webhook::{WRITES, Webhook};
use super::{guest, pool};
use crate::faults::lab::*;

#[tokio::test]
async fn an_unkind_api_server_is_ridden_out() {
    let host = Lab::up(json!({"pools": [{"name": "host", "count": 0}]})).await;
    let mut pool = pool("run", 1);
    pool["kubelet"] = json!({"leaseInterval": "1s"});
    let run = guest(&host, pool).await;
    let node = run.node("run-0");
    let kept = node.run("kept", with_gpu()).await;
    an_expired_watch_misses_nothing(&host, &node).await;
    let webhook = Webhook::install(&host.objects, &WRITES).await;
    for code in [429, 403] {
        refused_writes_are_made_later(&node, &webhook, code).await;
    }
    assert_undisturbed(&kept, &node.pod("kept").await);
}

/// While fauxlet is frozen the API server restarts, and so forgets where its watches were.
async fn an_expired_watch_misses_nothing(host: &Lab, node: &Node<'_>) {
    node.run("vanished", with_gpu()).await;
    node.run("deleted", json!({})).await;
    node.fauxlet.signal(Signal::SIGSTOP);
    let marker =
        |name| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    let frozen_at =
        host.objects.apply(marker("frozen")).await["metadata"]["resourceVersion"].take();
    host.objects.apply(marker("later")).await;
    host.start_again(host.stop("apiServer").await).await;
    node.create("new", with_gpu()).await;
    node.delete("deleted").await;
    let at_once = DeleteParams::default().grace_period(0);
    node.objects
        .delete_with("pod", &node.pod_name("vanished"), &at_once)
        .await;
    let pods = kube::Api::<Pod>::all(host.fauxlet.client());
    let watch = pods
        .watch(&WatchParams::default(), frozen_at.as_str().unwrap())
        .await;
    let first = Box::pin(watch.unwrap()).try_next().await;
    node.fauxlet.signal(Signal::SIGCONT);
    assert!(
        matches!(&first, Ok(Some(WatchEvent::Error(it))) if it.code == 410),
        "{first:?}"
    );

    node.pod_until("new", is_ready).await;
    node.pod_until("deleted", Value::is_null).await;
    // The test may learn of the deletion before the node does.
    eventually("the node to list only the pods that exist", || async {
        let pods = node.report().await["pods"].take();
        let names: Vec<_> = items(&pods).map(|pod| &pod["name"]).collect();
        anyhow::ensure!(names == ["run-0-kept", "run-0-new"], "{names:?}");
        Ok(())
    })
    .await;
}

async fn refused_writes_are_made_later(node: &Node<'_>, webhook: &Webhook, code: u16) {
    let [old, new] = ["old", "new"].map(|age| format!("{age}-{code}"));
    node.run(&old, json!({})).await;
    webhook.refuse_with(Some(code));
    webhook.until_it_has_refused("leases", 1).await;
    node.create(&new, json!({})).await;
    node.delete(&old).await;
    let removal = node
        .add(json!({"kind": "device-removed", "devices": [3]}))
        .await;
    for resource in WRITES {
        webhook.until_it_has_refused(resource, 3).await;
    }
    assert!(container(&node.pod(&new).await).is_null());
    assert_eq!(
        (node.gpus().await, node.published().await.len()),
        ((4, 4), 4)
    );
    let leases = node.objects.namespace("kube-node-lease").await;
    let stale = leases.get("lease", &node.name).await;

    webhook.refuse_with(None);
    node.pod_until(&new, is_ready).await;
    node.pod_until(&old, Value::is_null).await;
    node.until_it_offers(3, 3).await;
    let is_renewed = |lease: &Value| lease["spec"]["renewTime"] != stale["spec"]["renewTime"];
    leases.until("lease", &node.name, is_renewed).await;
    node.end(removal).await;
}
