//! Real control planes, started, broken and resumed.

use k8s_openapi::api::core::v1::{Node, Pod, ServiceAccount};
use kube::api::{Api, Patch, PatchParams, PostParams};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::testing::TestPlane;
use super::*;

fn object<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

async fn eventually(what: &str, check: impl AsyncFn() -> bool) {
    let poll = async {
        while !check().await {
            tokio::time::sleep(POLL).await;
        }
    };
    let outcome = tokio::time::timeout(Duration::from_secs(180), poll).await;
    outcome.unwrap_or_else(|_| panic!("timed out waiting until {what}"));
}

/// Needs all four components: the pod is admitted and bound, and its node is given a range.
async fn schedule_a_pod(plane: &ControlPlane, name: &str, scheduler: &str) {
    let (client, post) = (&plane.api.client, PostParams::default());
    let nodes = Api::<Node>::all(client.clone());
    let node = object(json!({"metadata": {"name": name, "labels": {"for": name}}}));
    nodes.create(&post, &node).await.unwrap();
    let room = Patch::Merge(json!({"status": {"allocatable": {"pods": "10"}}}));
    (nodes
        .patch_status(name, &PatchParams::default(), &room)
        .await)
        .unwrap();
    let pods = Api::<Pod>::default_namespaced(client.clone());
    let pod = object(json!({"metadata": {"name": name}, "spec": {
        "schedulerName": scheduler,
        "nodeSelector": {"for": name},
        "tolerations": [{"operator": "Exists"}],
        "containers": [{"name": "c", "image": "i", "securityContext": {"privileged": true}}],
    }}));
    pods.create(&post, &pod).await.unwrap();
    eventually("the pod is bound", async || {
        pods.get(name)
            .await
            .unwrap()
            .spec
            .unwrap()
            .node_name
            .as_deref()
            == Some(name)
    })
    .await;
    eventually("the node has a pod range", async || {
        let range = nodes.get(name).await.unwrap().spec.unwrap().pod_cidr;
        range.is_some_and(|range| range.starts_with("10.128.") && range.ends_with("/24"))
    })
    .await;
}

/// A service account's token is accepted, and RBAC grants it nothing.
async fn check_tokens(plane: &ControlPlane) {
    let accounts = Api::<ServiceAccount>::default_namespaced(plane.api.client.clone());
    let request = object(json!({"spec": {"audiences": []}}));
    let post = PostParams::default();
    let answer = accounts
        .create_token_request("default", &post, &request)
        .await;
    let token = answer.unwrap().status.unwrap().token;
    let output = tokio::process::Command::new(plane.kubectl().unwrap())
        .args(["get", "--raw", "/api/v1/nodes", "--token", &token])
        .args([
            "--server",
            &format!("https://127.0.0.1:{}", plane._ports.api_server.number),
        ])
        .arg("--certificate-authority")
        .arg(plane._folder.join("pki/ca.crt"))
        .env("KUBECONFIG", "/dev/null")
        .output();
    let said = String::from_utf8(output.await.unwrap().stderr).unwrap();
    let refusal = r#"User "system:serviceaccount:default:default" cannot list"#;
    assert!(said.contains(refusal), "{said}");
}

async fn check_version(version: &str) {
    let plane = TestPlane::start_with(Some(version), |_| ()).await;
    assert_eq!(plane.version().to_string(), version);
    schedule_a_pod(&plane, "a", "default-scheduler").await;
    check_tokens(&plane).await;
}

#[tokio::test]
async fn kubernetes_1_18_works() {
    check_version("1.18.8").await;
}

#[tokio::test]
async fn kubernetes_1_20_works() {
    check_version("1.20.1").await;
}

#[tokio::test]
async fn kubernetes_1_24_works() {
    check_version("1.24.3").await;
}

#[tokio::test]
async fn kubernetes_1_29_works() {
    check_version("1.29.4").await;
}

#[tokio::test]
async fn kubernetes_1_34_works() {
    check_version("1.34.3").await;
}
