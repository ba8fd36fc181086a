//! `fauxlet prepare` and `run` on a cluster that has kind's DaemonSets.

use fauxlet_e2e::{Fauxlet, Objects, Output, command};
use serde_json::{Value, json};

pub fn daemon(name: &str, affinity: Value) -> Value {
    let main = json!({"name": "main", "image": name, "resources": {"limits": {"cpu": "100m", "memory": "50Mi"}, "requests": {"memory": "50Mi"}}});
    json!({
        "apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": name},
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": {
            "metadata": {"labels": {"app": name}},
            "spec": {"affinity": affinity, "tolerations": [{"operator": "Exists"}], "containers": [main]},
        }},
    })
}

#[tokio::test]
async fn a_fleet_that_would_harm_kindnet_waits_for_prepare_which_can_be_undone() {
    let plane = Fauxlet::up("{name: plane, pools: [{name: unused, count: 0}]}").await;
    let objects = Objects::new(plane.client()).namespace("kube-system").await;
    let terms = json!([{"matchExpressions": [{"key": "own", "operator": "DoesNotExist"}]}]);
    let own = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}});
    objects
        .apply_all([daemon("kindnet", Value::Null), daemon("kube-proxy", own)])
        .await;
    let fauxlet = async |args: &[&str]| {
        let mut command = command(args);
        command.env("KUBECONFIG", plane.kubeconfig());
        Output::of(command).await
    };
    let specs = async || {
        Vec::from_iter(
            objects
                .list("daemonset")
                .await
                .iter()
                .map(|it| it["spec"].clone()),
        )
    };
    let before = specs().await;

    let refused = fauxlet(&["run", "--nodes", "1000", "--listen", "127.0.0.1:0"]).await;
    assert!(
        refused.code == Some(3) && refused.stderr.contains("fauxlet prepare"),
        "{refused:?}"
    );
    assert!(objects.list("node").await.is_empty());
    let fleet = Fauxlet::run(&plane.kubeconfig(), "pools: [{name: node}]").await;
    let refused = fleet.cli(&["scale", "node", "1000"]).await;
    assert!(
        refused.code == Some(2) && refused.stderr.contains("fauxlet prepare"),
        "{refused:?}"
    );
    let has_pods = |count: u32| move |it: &Value| it["status"]["desiredNumberScheduled"] == count;
    objects.until("daemonset", "kindnet", has_pods(1)).await;

    let planned = fauxlet(&["prepare", "--dry-run"]).await.success();
    assert!(
        planned.contains("daemonset/kindnet: stays off fake nodes, and has no limits"),
        "{planned}"
    );
    assert_eq!(specs().await, before);
    fauxlet(&["prepare"]).await.success();
    let prepared = specs().await;
    assert!(
        prepared[0]
            .pointer("/template/spec/containers/0/resources/limits")
            .is_none()
    );
    assert!(
        objects
            .get("flowschema", "fauxlet-leases")
            .await
            .is_object()
    );
    for name in ["kindnet", "kube-proxy"] {
        objects.until("daemonset", name, has_pods(0)).await;
    }
    fauxlet(&["prepare"]).await.success();
    assert_eq!(specs().await, prepared);

    fauxlet(&["prepare", "--undo"]).await.success();
    assert_eq!(specs().await, before);
    objects.gone("flowschema", "fauxlet-leases").await;
}
