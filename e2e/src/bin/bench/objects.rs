//! The objects that the benchmark creates.

use fauxlet_e2e::load::node_name;
use serde_json::{Value, json};

pub const NODES: &str = "/api/v1/nodes";
pub const PODS: &str = "/api/v1/namespaces/default/pods";
pub const LEASES: &str = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";

pub const IMAGE: &str = "registry.k8s.io/pause:3.10";

pub fn pod_name(index: usize) -> String {
    format!("web-5d8c7b9f64-{index:05}")
}

pub fn capacity() -> Value {
    json!({"cpu": "32", "memory": "256Gi", "ephemeral-storage": "100Gi", "pods": "110"})
}

/// A Node as its kubelet labels it, before anybody has written its conditions.
pub fn node(name: &str) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": {
                "kubernetes.io/hostname": name,
                "kubernetes.io/os": "linux",
                "kubernetes.io/arch": "amd64",
                "beta.kubernetes.io/os": "linux",
                "beta.kubernetes.io/arch": "amd64",
            },
        },
        "status": {"capacity": capacity(), "allocatable": capacity()},
    })
}

pub fn resources() -> Value {
    json!({"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "128Mi"}})
}

/// A pod that is bound from the start. The server adds its token volume and tolerations.
pub fn pod(index: usize, nodes: usize) -> Value {
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": pod_name(index),
            "labels": {"app": "web", "pod-template-hash": "5d8c7b9f64"},
        },
        "spec": {
            "nodeName": node_name(index % nodes),
            "containers": [{"name": "web", "image": IMAGE, "resources": resources()}],
        },
    })
}
