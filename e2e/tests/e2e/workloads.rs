//! The built-in controllers' workloads, under old and new control planes.

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, eventually};
use kube::api::DeleteParams;
use serde_json::{Value, json};

const NODES: u64 = 3;

/// An object whose pods have the label `app=NAME`, with the fields of `spec` added.
fn workload(kind: &str, name: &str, image: &str, mut spec: Value) -> Value {
    let labels = json!({"app": name});
    spec["template"] = json!({
        "metadata": {"labels": labels},
        "spec": {"containers": [{"name": "main", "image": image}]},
    });
    let version = if kind == "Job" {
        spec["template"]["spec"]["restartPolicy"] = json!("Never");
        spec["template"]["spec"]["containers"][0]["command"] = json!(["true"]);
        "batch/v1"
    } else {
        spec["selector"] = json!({"matchLabels": labels});
        "apps/v1"
    };
    json!({"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec})
}

async fn roll_out(objects: &Objects, image: &str) {
    let deployment = workload("Deployment", "web", image, json!({"replicas": 4}));
    let generation = objects.apply(deployment).await["metadata"]["generation"].clone();
    let is_done = |deployment: &Value| {
        let status = &deployment["status"];
        let counts = ["replicas", "updatedReplicas", "availableReplicas"];
        status["observedGeneration"] == generation && counts.iter().all(|name| status[name] == 4)
    };
    objects.until("deployment", "web", is_done).await;
    eventually("only the new pods to be left", || async {
        let pods = objects.select("pod", "app=web").await;
        let running = |pod: &Value| pod["status"]["containerStatuses"][0]["image"].clone();
        let images: Vec<_> = pods.iter().map(running).collect();
        ensure!(images == [image; 4], "{images:?}");
        Ok(())
    })
    .await;
}

async fn workloads_run_and_are_deleted(version: &str) {
    let fleet = json!({"pools": [{"name": "node", "count": NODES}]}).to_string();
    let builder = Fauxlet::with(&fleet).args(&["--kubernetes", version]);
    let fauxlet = builder.start().await;
    let server = fauxlet.client().apiserver_version().await.unwrap();
    assert!(
        server.git_version.starts_with(&format!("v{version}")),
        "{server:?}"
    );
    let objects = Objects::new(fauxlet.client());

    let image = "example.com/app:1";
    let job = json!({"completions": 4, "parallelism": 2});
    let set = json!({"replicas": 3, "serviceName": "db"});
    objects.apply(workload("Job", "batch", image, job)).await;
    objects
        .apply(workload("DaemonSet", "agent", image, json!({})))
        .await;
    objects
        .apply(workload("StatefulSet", "db", image, set))
        .await;
    roll_out(&objects, image).await;
    roll_out(&objects, "example.com/app:2").await;

    let is_complete = |job: &Value| job["status"]["completionTime"].is_string();
    let job = objects.until("job", "batch", is_complete).await;
    assert_eq!(job["status"]["succeeded"], 4, "{job:#}");
    assert_eq!(job["status"].get("failed"), None, "{job:#}");
    let on_each_node = |set: &Value| set["status"]["numberReady"] == NODES;
    objects.until("daemonset", "agent", on_each_node).await;
    let all_ready = |set: &Value| set["status"]["readyReplicas"] == 3;
    objects.until("statefulset", "db", all_ready).await;
    let log = http::Request::get("/api/v1/namespaces/default/pods/db-0/log").body(Vec::new());
    let log = fauxlet.client().request_text(log.unwrap()).await.unwrap();
    assert!(log.starts_with("[fauxlet] started on node-"), "{log}");

    let all = [
        ("deployment", "web"),
        ("job", "batch"),
        ("daemonset", "agent"),
        ("statefulset", "db"),
    ];
    for (kind, name) in all {
        objects
            .delete_with(kind, name, &DeleteParams::foreground())
            .await;
    }
    for (kind, name) in all {
        objects.gone(kind, name).await;
    }
    eventually("the cluster and the nodes to have no pods", || async {
        let pods = objects.list("pod").await;
        ensure!(pods.is_empty(), "{:#}", json!(pods));
        for index in 0..NODES {
            let node = fauxlet.get(&format!("/v1/nodes/node-{index}")).await.json;
            ensure!(node["pods"] == json!([]), "{node:#}");
        }
        Ok(())
    })
    .await;
    let mut complaints = objects.list("event").await;
    complaints
        .retain(|event| event["type"] == "Warning" && event["source"]["component"] == "kubelet");
    assert!(complaints.is_empty(), "{:#}", json!(complaints));
}

#[tokio::test]
async fn on_1_18() {
    workloads_run_and_are_deleted("1.18.8").await;
}

#[tokio::test]
async fn on_1_24() {
    workloads_run_and_are_deleted("1.24.3").await;
}

#[tokio::test]
async fn on_1_29() {
    workloads_run_and_are_deleted("1.29.4").await;
}

#[tokio::test]
async fn on_1_34() {
    workloads_run_and_are_deleted("1.34.3").await;
}
