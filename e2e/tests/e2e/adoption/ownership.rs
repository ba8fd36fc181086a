//! Which Nodes a fleet takes, and that they outlast it.

use fauxlet_e2e::{Fauxlet, Objects, Output, Signal, command, pod};
use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};

use super::{cloned_node, karpenter_node, names, played, plays_exactly};

#[tokio::test]
async fn only_free_nodes_are_taken_and_they_outlast_the_fleet() {
    let up = Fauxlet::up("pools: [{name: own, annotations: {kwok.x-k8s.io/node: fake}}]").await;
    let api = Objects::new(up.client());
    let leases = api.namespace("kube-node-lease").await;
    let mut real = cloned_node("real");
    real["status"]["nodeInfo"]["kubeletVersion"] = json!("v1.34.0");
    let mut unmarked = karpenter_node("unmarked");
    unmarked["metadata"]["annotations"] = json!({});
    let now = format!("{:.6}", Timestamp::now());
    leases
        .apply(json!({
            "apiVersion": "coordination.k8s.io/v1",
            "kind": "Lease",
            "metadata": {"name": "leased"},
            "spec": {"holderIdentity": "kwok-1", "leaseDurationSeconds": 3600, "renewTime": now},
        }))
        .await;
    let free = ["free", "gone", "leased"].map(karpenter_node);
    api.apply_all(free.into_iter().chain([real, unmarked]))
        .await;

    let adopter = |name| {
        Fauxlet::with(&format!("name: {name}"))
            .on(&up.kubeconfig())
            .args(&["--adopt", "kwok"])
    };
    let mut first = adopter("first").start().await;
    assert_eq!(names(&first).await, ["free", "gone"]);
    first
        .says("real is not adopted: its status is that of a real kubelet")
        .await;
    first
        .says("leased is not adopted: its Lease is held by \"kwok-1\"")
        .await;
    first
        .says("own-0 is not adopted: it has the label fauxlet.dev/fleet=default")
        .await;
    for name in ["real", "unmarked"] {
        assert_eq!(leases.get("lease", name).await, Value::Null);
    }
    let expired = json!({"spec": {"renewTime": "2020-01-01T00:00:00.000000Z"}});
    leases.patch("lease", "leased", expired).await;
    played(&first, "leased").await;

    let second = adopter("second").start().await;
    second
        .says("free is not adopted: the fleet first has adopted it")
        .await;
    assert_eq!(names(&second).await, [""; 0]);
    drop(second);

    resuming_costs_no_pod(&mut first, &api).await;
    api.patch("node", "leased", json!({"metadata": {"annotations": null}}))
        .await;
    plays_exactly(&first, &["free"]).await;
    assert!(first.stop(Signal::SIGTERM).await.success());

    let kubeconfig = up.kubeconfig();
    let clean = [
        "clean",
        "--name",
        "first",
        "--kubeconfig",
        kubeconfig.to_str().unwrap(),
    ];
    Output::of(command(&clean)).await.success();
    assert!(!api.get("node", "free").await.is_null());
    assert!(!api.get("pod", "steady").await.is_null());
    shards_split_the_names(&up, &api).await;
}

async fn resuming_costs_no_pod(fauxlet: &mut Fauxlet, api: &Objects) {
    let on_free = |name| pod(name, json!({"spec": {"nodeName": "free"}}));
    api.apply(on_free("steady")).await;
    let before = api.phase("steady", "Running").await;
    let node = played(fauxlet, "free").await;
    fauxlet.stop(Signal::SIGKILL).await;
    api.delete("node", "gone").await;
    let folder = fauxlet.dir().join("nodes/gone");
    assert!(folder.exists());

    fauxlet.restart(Signal::SIGKILL).await;
    assert_eq!(names(fauxlet).await, ["free", "leased"]);
    assert!(!folder.exists());
    assert_eq!(api.get("node", "gone").await, Value::Null);
    api.apply(on_free("later")).await;
    api.phase("later", "Running").await;
    let containers = |pod: &Value| pod["status"]["containerStatuses"].clone();
    assert_eq!(
        containers(&api.get("pod", "steady").await),
        containers(&before)
    );
    let info = |node: &Value| node["status"]["nodeInfo"].clone();
    assert_eq!(info(&played(fauxlet, "free").await), info(&node));
}

/// These have no `--dir`, so they clean up when they stop.
async fn shards_split_the_names(up: &Fauxlet, api: &Objects) {
    let mut all = vec!["free".to_owned()];
    all.extend((0..6).map(|index| format!("clone-{index}")));
    api.apply_all(all[1..].iter().map(|name| cloned_node(name)))
        .await;
    let shard = |shard| {
        let fleet = Fauxlet::with("{name: first, adopt: kwok}").on(&up.kubeconfig());
        fleet
            .env("FAUXLET_TOKEN", "a-token-for-the-shards")
            .args(&["--shard", shard])
            .without_dir()
            .start()
    };
    let (a, b) = tokio::join!(shard("0/2"), shard("1/2"));
    let (mut seen, mut ips) = (Vec::new(), std::collections::BTreeSet::new());
    for shard in [&a, &b] {
        let roots = std::fs::read_dir(shard.dir().join("nodes")).unwrap();
        let own: Vec<_> = roots
            .map(|it| it.unwrap().file_name().into_string().unwrap())
            .collect();
        assert!(!own.is_empty());
        for name in &own {
            api.apply(pod(name, json!({"spec": {"nodeName": name}})))
                .await;
            ips.insert(api.phase(name, "Running").await["status"]["podIP"].to_string());
        }
        seen.extend(own);
    }
    seen.sort();
    all.sort();
    plays_exactly(&a, &all.iter().map(String::as_str).collect::<Vec<_>>()).await;
    assert_eq!((&seen, ips.len()), (&all, all.len()));
    for shard in [a, b] {
        assert!(shard.stop(Signal::SIGTERM).await.success());
    }
    for name in &all {
        assert!(!api.get("node", name).await.is_null(), "{name}");
    }
}
