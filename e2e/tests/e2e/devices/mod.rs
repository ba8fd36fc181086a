//! Device plugins and DRA drivers, from the scheduler's choice to the gRPC call.

mod built_in;
mod gpus;
mod interop;
mod kinds;
mod outside;

use std::fs;
use std::path::Path;

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, eventually, items, pod};
use serde_json::{Value, json};

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

/// Creates a claim for these `devices` and a pod of the same name that lists its GPUs, and says whether
/// that runs or the scheduler has found no devices for it.
async fn runs_with(objects: &Objects, name: &str, devices: Value) -> bool {
    let claim = json!({
        "apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "metadata": {"name": name}, "spec": {"devices": devices},
    });
    objects.apply(claim).await;
    let main = json!({
        "name": "main", "image": "cuda", "command": ["sh", "-c", "nvidia-smi -L; trap 'exit 0' TERM; sleep 999 & wait"],
        "resources": {"claims": [{"name": "it"}]},
    });
    let claims = json!([{"name": "it", "resourceClaimName": name}]);
    objects
        .apply(pod(
            name,
            json!({"spec": {"resourceClaims": claims, "containers": [main]}}),
        ))
        .await;
    let runs = |pod: &Value| pod["status"]["phase"] == "Running";
    let is_refused = |pod: &Value| {
        pod["status"]["conditions"]
            .to_string()
            .contains("cannot allocate all claims")
    };
    runs(
        &objects
            .until("pod", name, |pod| runs(pod) || is_refused(pod))
            .await,
    )
}

/// The names in a folder.
#[track_caller]
fn files(dir: &Path) -> Vec<String> {
    let entries = fs::read_dir(dir).expect("a folder").flatten();
    let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
    names.collect()
}

/// What the control API shows of a node.
async fn report(fauxlet: &Fauxlet, node: &str) -> Value {
    fauxlet.get(&format!("/v1/nodes/{node}")).await.expect(200)
}

/// Waits until a node's report passes a test, and returns it.
async fn report_when(fauxlet: &Fauxlet, node: &str, test: impl Fn(&Value) -> bool) -> Value {
    eventually(&format!("the report of {node} to change"), || async {
        let report = report(fauxlet, node).await;
        ensure!(test(&report), "{report:#}");
        Ok(report)
    })
    .await
}

/// The logged calls of one method, oldest first.
fn calls<'a>(report: &'a Value, rpc: &str) -> Vec<&'a Value> {
    let all = items(&report["calls"]);
    all.filter(|call| call["rpc"] == rpc).collect()
}

/// The UIDs of the claims in all calls of a DRA method, sorted, with any repeats.
fn claims_in<'a>(report: &'a Value, rpc: &str) -> Vec<&'a str> {
    let calls = calls(report, rpc).into_iter();
    let claims = calls.flat_map(|call| items(&call["request"]["claims"]));
    let mut uids: Vec<_> = claims.map(|claim| text(&claim["uid"])).collect();
    uids.sort_unstable();
    uids
}

/// The devices that a device plugin has given to a pod of the namespace `default`.
fn held_by<'a>(report: &'a Value, pod: &str) -> Vec<&'a str> {
    let devices = items(&report["devices"]);
    let held = devices.filter(|device| device["pod"] == format!("default/{pod}"));
    held.map(|device| text(&device["id"])).collect()
}

/// A pod that asks for an extended resource.
fn pod_with(name: &str, resource: &str, count: u32) -> Value {
    let limits = json!({resource: count});
    pod(
        name,
        json!({"container": {"resources": {"limits": limits}}}),
    )
}

/// Leaves the scheduler only one node for a pod.
fn on_node(node: &str, mut pod: Value) -> Value {
    pod["spec"]["nodeSelector"] = json!({"kubernetes.io/hostname": node});
    pod
}

/// Has a pod run on a node with `count` devices of a device plugin, and returns the node's report.
async fn serve_pod(fauxlet: &Fauxlet, node: &str, name: &str, resource: &str, count: u32) -> Value {
    let objects = Objects::new(fauxlet.client());
    let pod = on_node(node, pod_with(name, resource, count));
    objects.apply(pod).await;
    objects.phase(name, "Running").await;
    let report = report(fauxlet, node).await;
    assert_eq!(held_by(&report, name).len(), count as usize, "{report:#}");
    report
}

/// The class of all devices of a driver, named as the driver is.
fn device_class(driver: &str) -> Value {
    let expression = format!("device.driver == '{driver}'");
    json!({
        "apiVersion": "resource.k8s.io/v1",
        "kind": "DeviceClass",
        "metadata": {"name": driver},
        "spec": {"selectors": [{"cel": {"expression": expression}}]},
    })
}

/// A template for one device of a class, which meets each of the CEL expressions.
fn claim_template(name: &str, class: &str, expressions: &[&str]) -> Value {
    let selector = |expression| json!({"cel": {"expression": expression}});
    let selectors: Vec<_> = expressions.iter().map(selector).collect();
    let request = json!({"deviceClassName": class, "selectors": selectors});
    json!({
        "apiVersion": "resource.k8s.io/v1",
        "kind": "ResourceClaimTemplate",
        "metadata": {"name": name},
        "spec": {"spec": {"devices": {"requests": [{"name": "device", "exactly": request}]}}},
    })
}

/// A pod with a claim of its own, made from a template.
fn pod_claiming(name: &str, template: &str) -> Value {
    let claim = json!({"name": "device", "resourceClaimTemplateName": template});
    let overrides = json!({
        "container": {"resources": {"claims": [{"name": "device"}]}},
        "spec": {"resourceClaims": [claim]},
    });
    pod(name, overrides)
}

/// Waits until no ResourceClaim is left.
async fn claims_gone(objects: &Objects) {
    eventually("the claims to be deleted", || async {
        let left = objects.list("resourceclaim").await;
        ensure!(left.is_empty(), "{} claims, as {:#}", left.len(), left[0]);
        Ok(())
    })
    .await;
}
