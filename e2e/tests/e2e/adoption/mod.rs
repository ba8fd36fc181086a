//! Playing Nodes that others create, with stand-ins shaped like each autoscaler's.

mod ownership;
mod playing;

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, eventually};
use serde_json::{Value, json};

/// As Karpenter makes one: its capacity is the claim's requests, which allocatable exceeds.
fn karpenter_node(name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {
                "kubernetes.io/hostname": "the-claim",
                "kubernetes.io/os": "linux",
                "kubernetes.io/arch": "arm64",
                "kwok.x-k8s.io/node": "fake",
            },
            "annotations": {"kwok.x-k8s.io/node": "fake"},
        },
        "spec": {"providerID": format!("kwok://{name}")},
        "status": {
            "phase": "Pending",
            "capacity": {"cpu": "1", "pods": "1"},
            "allocatable": {"cpu": "3900m", "memory": "8Gi", "pods": "64", "example.com/dongle": "2"},
        },
    })
}

/// As cluster-autoscaler makes one: a copy of a real node, with its range, addresses and IDs.
fn cloned_node(name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {"kubernetes.io/hostname": "template", "kubernetes.io/os": "linux"},
            "annotations": {"kwok.x-k8s.io/node": "fake"},
        },
        "spec": {
            "providerID": format!("kwok:{name}"),
            "podCIDR": "10.244.2.0/24",
            "taints": [{"key": "kwok-provider", "value": "true", "effect": "NoSchedule"}],
        },
        "status": {
            "capacity": {"cpu": "12", "memory": "32Gi", "pods": "110"},
            "allocatable": {"cpu": "12", "memory": "31Gi", "pods": "110"},
            "addresses": [{"type": "InternalIP", "address": "192.0.2.3"}],
            "conditions": [{"type": "Ready", "status": "True", "reason": "KubeletReady"}],
            "nodeInfo": {"kubeletVersion": "fake", "bootID": "of-the-template", "systemUUID": "of-the-template"},
        },
    })
}

/// Waits until a fleet plays a node and has nothing more to tell of it, and returns its Node.
async fn played(fauxlet: &Fauxlet, name: &str) -> Value {
    eventually(&format!("{name} to be played"), || async {
        let node = fauxlet.get(&format!("/v1/nodes/{name}")).await.json;
        ensure!(node["settled"] == true && node["adopted"] == true, "{node}");
        Ok(())
    })
    .await;
    Objects::new(fauxlet.client()).get("node", name).await
}

/// The names of a fleet's nodes, read one page a node.
async fn names(fauxlet: &Fauxlet) -> Vec<String> {
    let (mut names, mut after) = (Vec::new(), String::new());
    loop {
        let page = fauxlet
            .get(&format!("/v1/nodes?limit=1{after}"))
            .await
            .expect(200);
        names.extend(page["items"][0]["name"].as_str().map(str::to_owned));
        match page["next"].as_str() {
            Some(next) => after = format!("&after={next}"),
            None => return names,
        }
    }
}

async fn plays_exactly(fauxlet: &Fauxlet, expected: &[&str]) {
    eventually(&format!("the nodes to be {expected:?}"), || async {
        let names = names(fauxlet).await;
        ensure!(names == expected, "{names:?}");
        Ok(())
    })
    .await;
}
