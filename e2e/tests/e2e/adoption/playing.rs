//! What an adopted node does, and what it leaves alone.

use std::future::ready;
use std::pin::pin;

use fauxlet_e2e::{Fauxlet, Objects, condition, is_ready, pod};
use futures::StreamExt;
use k8s_openapi::api::core::v1::Node;
use kube::api::{Api, WatchParams};
use serde_json::{Value, json};

use super::{cloned_node, karpenter_node, played, plays_exactly};

const FLEET: &str = "
pools:
- name: gpu
  count: 0
  kubelet: {version: 1.33.2}
  timing: {boot: 1s}
  devicePlugins: [{resource: example.com/gpu, count: 2}]
  draDrivers: [{name: lent.example.com, count: 1}]
- name: slow
  count: 0
  timing: {boot: 8s, pluginStart: 1s}
  devicePlugins: [{resource: example.com/dongle, count: 2}]
- {name: adopted, count: 0, kubelet: {timeScale: 100}}
adopt: [{selector: 'kwok,type=gpu', pool: gpu}, {selector: 'kwok,type=slow', pool: slow}, kwok]
";

#[tokio::test]
async fn nodes_shaped_like_each_autoscalers_are_played() {
    let up = Fauxlet::up(FLEET).await;
    let api = Objects::new(up.client());
    tokio::join!(
        karpenters_node_is_kept_as_given(&up, &api),
        clones_share_a_range_but_no_address(&up, &api),
        outside_conditions_stand(&up, &api),
        slices_without_a_driver_serve(&up, &api),
        a_pool_lends_its_devices(&up, &api),
        markers_are_honoured(&up, &api),
        a_booting_node_costs_no_pod(&up, &api),
    );
    plays_exactly(&up, &["bare", "clone-a", "clone-b", "marked", "sliced"]).await;
    let nodes = api.list("node").await;
    assert_eq!(nodes.len(), 5, "a deleted Node came back: {nodes:?}");
}

async fn a_booting_node_costs_no_pod(up: &Fauxlet, api: &Objects) {
    let dongle = json!({"resources": {"limits": {"example.com/dongle": 1}}});
    let mut node = karpenter_node("booting");
    node["metadata"]["labels"]["type"] = json!("slow");
    let named = WatchParams::default().fields("metadata.name=booting");
    let versions = Api::<Node>::all(up.client()).watch(&named, "0").await;
    api.apply(node).await;
    api.apply(pod_on("booting", "bound-early", dongle)).await;
    let is_booting = |node: &Value| condition(node, "Ready")["message"] == "the machine is booting";
    let versions = versions
        .unwrap()
        .map(|it| json!(it.unwrap())["object"].take());
    let booting = pin!(versions.filter(|it| ready(is_booting(it))))
        .next()
        .await
        .unwrap();
    assert_eq!(booting["status"]["allocatable"]["example.com/dongle"], "0");
    let has_left_pending = |pod: &Value| pod["status"]["phase"] != "Pending";
    let pod = api.until("pod", "bound-early", has_left_pending).await;
    assert_eq!(pod["status"]["phase"], "Running", "{pod:#}");
    api.delete("node", "booting").await;
}

fn pod_on(node: &str, name: &str, container: Value) -> Value {
    pod(
        name,
        json!({"spec": {"nodeName": node}, "container": container}),
    )
}

async fn karpenters_node_is_kept_as_given(up: &Fauxlet, api: &Objects) {
    let mut node = karpenter_node("claimed");
    let startup = json!({"key": "example.com/startup", "effect": "NoSchedule"});
    node["spec"]["taints"] = json!([startup]);
    node["metadata"]["finalizers"] = json!(["karpenter.sh/termination"]);
    let given = api.apply(node).await;
    let node = played(up, "claimed").await;
    for path in [
        "/status/capacity",
        "/status/allocatable",
        "/spec/providerID",
    ] {
        assert_eq!(node.pointer(path), given.pointer(path), "{path}");
    }
    for part in ["labels", "annotations"] {
        // The controller manager adds its own.
        let mut now = node["metadata"][part].clone();
        let is_own = |key: &String| !key.starts_with("beta.") && !key.starts_with("node.alpha.");
        now.as_object_mut().unwrap().retain(|key, _| is_own(key));
        assert_eq!(now, given["metadata"][part]);
    }
    assert_eq!(condition(&node, "Ready")["status"], "True");
    assert_eq!(condition(&node, "MemoryPressure")["status"], "False");
    assert_eq!(node["status"]["phase"], "Running");
    assert_eq!(node["status"]["nodeInfo"]["architecture"], "arm64");
    api.until("node", "claimed", |it| {
        it["spec"]["taints"] == json!([startup])
    })
    .await;
    let leases = api.namespace("kube-node-lease").await;
    let owner = &leases.get("lease", "claimed").await["metadata"]["ownerReferences"][0];
    assert_eq!(owner["uid"], node["metadata"]["uid"]);

    let cpus = |count| json!({"resources": {"requests": {"cpu": count}}});
    api.apply(pod_on("claimed", "fits", cpus(3))).await;
    api.phase("fits", "Running").await;
    api.apply(pod_on("claimed", "overflows", cpus(1))).await;
    assert_eq!(
        api.phase("overflows", "Failed").await["status"]["reason"],
        "OutOfcpu"
    );

    // Karpenter drains a Node after deleting it.
    api.delete("node", "claimed").await;
    api.delete("pod", "fits").await;
    api.gone("pod", "fits").await;
    assert_eq!(
        condition(&played(up, "claimed").await, "Ready")["status"],
        "True"
    );
    let stop = up
        .inject(json!({"kind": "kubelet-stop", "nodes": ["claimed"]}))
        .await;
    up.fault_reaches(stop, "active").await;
    api.patch("node", "claimed", json!({"metadata": {"finalizers": null}}))
        .await;
    up.fault_reaches(stop, "recovered").await;
}

async fn clones_share_a_range_but_no_address(up: &Fauxlet, api: &Objects) {
    let mut ips = Vec::new();
    for name in ["clone-a", "clone-b"] {
        let given = api.apply(cloned_node(name)).await;
        let node = played(up, name).await;
        assert_eq!(node["status"]["addresses"], given["status"]["addresses"]);
        assert_eq!(node["spec"]["taints"][0]["key"], "kwok-provider");
        let pod = format!("on-{name}");
        api.apply(pod_on(name, &pod, json!({}))).await;
        ips.push(api.phase(&pod, "Running").await["status"]["podIP"].clone());
    }
    assert_eq!(ips, ["10.244.2.2", "10.244.2.3"]);
    api.event("clone-a", "NodeReady").await;
    let events = api.events("clone-a").await;
    assert!(
        events.iter().all(|it| it["reason"] != "Rebooted"),
        "{events:?}"
    );

    let before = played(up, "clone-a").await;
    let reboot = up
        .inject(json!({"kind": "reboot", "nodes": ["clone-a"]}))
        .await;
    up.fault_reaches(reboot, "recovered").await;
    let boot_id = |node: &Value| node["status"]["nodeInfo"]["bootID"].clone();
    assert_ne!(boot_id(&played(up, "clone-a").await), boot_id(&before));
    api.event("clone-a", "Rebooted").await;
    let restarts = |pod: &Value| pod["status"]["containerStatuses"][0]["restartCount"] == 1;
    api.until("pod", "on-clone-a", restarts).await;
}

async fn outside_conditions_stand(up: &Fauxlet, api: &Objects) {
    let mut node = karpenter_node("bare");
    node["status"] = json!({});
    api.apply(node).await;
    assert_eq!(
        played(up, "bare").await["status"]["allocatable"]["cpu"],
        "32"
    );

    let since = "2020-01-01T00:00:00Z";
    let broken = json!({"type": "Ready", "status": "False", "lastTransitionTime": since});
    api.patch(
        "node/status",
        "bare",
        json!({"status": {"conditions": [broken]}}),
    )
    .await;
    // This makes the node write its status.
    let fault = json!({"kind": "condition", "nodes": ["bare"], "type": "DiskPressure"});
    up.inject(fault).await;
    let is_written = |node: &Value| condition(node, "DiskPressure")["status"] == "True";
    let node = api.until("node", "bare", is_written).await;
    assert_eq!(condition(&node, "Ready")["status"], "False");

    up.inject(json!({"kind": "kubelet-restart", "nodes": ["bare"]}))
        .await;
    api.until("node", "bare", is_ready).await;
}

/// A pod with a claim on a device of the class `class`.
async fn run_with_claim(api: &Objects, name: &str, class: &str) {
    api.apply(json!({
        "apiVersion": "resource.k8s.io/v1",
        "kind": "ResourceClaim",
        "metadata": {"name": name},
        "spec": {"devices": {"requests": [{"name": "one", "exactly": {"deviceClassName": class}}]}},
    }))
    .await;
    let uses = json!({
        "spec": {"resourceClaims": [{"name": "one", "resourceClaimName": name}]},
        "container": {"resources": {"claims": [{"name": "one"}]}},
    });
    api.apply(pod(name, uses)).await;
    api.phase(name, "Running").await;
}

async fn slices_without_a_driver_serve(up: &Fauxlet, api: &Objects) {
    api.apply_yaml(
        r#"
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: paper}
spec: {selectors: [{cel: {expression: 'device.driver == "paper.example.com"'}}]}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: paper}
spec:
  driver: paper.example.com
  nodeName: sliced
  pool: {name: paper.example.com/sliced, generation: 1, resourceSliceCount: 1}
  devices: [{name: only}]
"#,
    )
    .await;
    api.apply(karpenter_node("sliced")).await;
    played(up, "sliced").await;
    run_with_claim(api, "on-paper", "paper").await;
    api.delete("pod", "on-paper").await;
    api.gone("pod", "on-paper").await;
    assert!(!api.get("resourceslice", "paper").await.is_null());
}

async fn a_pool_lends_its_devices(up: &Fauxlet, api: &Objects) {
    let mut node = karpenter_node("lent");
    node["metadata"]["labels"]["type"] = json!("gpu");
    node["status"]["allocatable"]["example.com/gpu"] = json!("8");
    api.apply(node).await;
    let status = &played(up, "lent").await["status"];
    assert_eq!(status["allocatable"]["example.com/gpu"], "2");
    assert_eq!(status["allocatable"]["cpu"], "3900m");
    assert_eq!(status["nodeInfo"]["kubeletVersion"], "v1.33.2");
    run_with_claim(api, "on-lent", "lent.example.com").await;
    let report = up.get("/v1/nodes/lent").await.expect(200);
    assert_eq!(report["pool"], "gpu");
    assert!(
        report["calls"].to_string().contains("NodePrepareResources"),
        "{report}"
    );
    up.delete("/v1/pools/gpu").await.expect(409);

    let fault = json!({"kind": "plugin-error", "pool": "gpu", "rpc": "Allocate"});
    up.fault_reaches(up.inject(fault).await, "active").await;
    let gpu = json!({"resources": {"limits": {"example.com/gpu": 1}}});
    api.apply(pod_on("lent", "unlucky", gpu)).await;
    let failed = api.phase("unlucky", "Failed").await;
    assert_eq!(failed["status"]["reason"], "UnexpectedAdmissionError");

    up.inject(json!({"kind": "delete-node", "nodes": ["lent"]}))
        .await;
    api.gone("node", "lent").await;
}

async fn markers_are_honoured(up: &Fauxlet, api: &Objects) {
    api.apply(karpenter_node("marked")).await;
    played(up, "marked").await;
    let marked = |name, metadata| {
        // The grace period is divided by the pool's timeScale.
        let spec = json!({"nodeName": "marked", "terminationGracePeriodSeconds": 100_000});
        pod(name, json!({"metadata": metadata, "spec": spec}))
    };
    let witness = json!(["example.com/witness"]);
    let delay = |value| json!({"pod-delete.stage.kwok.x-k8s.io/delay": value});
    let mut deaf = marked("deaf", json!({}));
    deaf["spec"]["containers"][0]["command"] = json!(["sleep", "3600"]);
    let job = |name, annotations| {
        let mut template = marked(name, json!({"annotations": annotations}));
        template["spec"]["restartPolicy"] = json!("Never");
        let template = json!({"metadata": template["metadata"], "spec": template["spec"]});
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": {"template": template}})
    };
    api.apply_all([
        marked(
            "unhealthy",
            json!({"labels": {"kwok.x-k8s.io/stage": "unhealthy"}}),
        ),
        marked(
            "lingers",
            json!({"annotations": delay("3s"), "finalizers": witness}),
        ),
        marked("misspelt", json!({"annotations": delay("soon")})),
        deaf,
        job("prompt", json!({})),
        job(
            "slow",
            json!({"pod-complete.stage.kwok.x-k8s.io/delay": "3s"}),
        ),
    ])
    .await;

    assert_eq!(
        condition(&api.phase("unhealthy", "Running").await, "Ready")["status"],
        "False"
    );
    let warning = api.event("misspelt", "InvalidBehavior").await;
    assert!(
        warning["message"].to_string().contains("pod-delete.stage"),
        "{warning}"
    );

    api.phase("deaf", "Running").await;
    api.delete("pod", "deaf").await;
    api.gone("pod", "deaf").await;

    api.phase("lingers", "Running").await;
    let deleted = std::time::Instant::now();
    api.delete("pod", "lingers").await;
    api.phase("lingers", "Succeeded").await;
    assert!(deleted.elapsed().as_secs() >= 3);

    for (name, seconds) in [("prompt", 0), ("slow", 3)] {
        api.until("job", name, |job| job["status"]["succeeded"] == 1)
            .await;
        let pods = api.select("pod", &format!("job-name={name}")).await;
        let run = &pods[0]["status"]["containerStatuses"][0]["state"]["terminated"];
        let second = |field: &str| {
            let time = run[field]
                .as_str()
                .unwrap()
                .parse::<k8s_openapi::jiff::Timestamp>();
            time.unwrap().as_second()
        };
        assert_eq!(second("finishedAt") - second("startedAt"), seconds, "{run}");
    }
}
