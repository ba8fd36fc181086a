//! The built-in device plugin and DRA driver.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::FileTypeExt;

use fauxlet_e2e::{Fauxlet, Objects, items};
use serde_json::{Value, json};

use super::{
    calls, claim_template, claims_gone, claims_in, files, held_by, pod_claiming, pod_with, report,
    report_when, text,
};

const GPU: &str = "nvidia.com/gpu";
const DRIVER: &str = "gpu.example.com";

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|n| format!("{prefix}-{n}")).collect()
}

/// Creates the pods, and returns each with its node once all run.
async fn run_all(
    objects: &Objects,
    names: &[String],
    pod: impl Fn(&str) -> Value,
) -> BTreeMap<String, String> {
    objects.apply_all(names.iter().map(|name| pod(name))).await;
    let mut nodes = BTreeMap::new();
    for name in names {
        let pod = objects.phase(name, "Running").await;
        nodes.insert(name.clone(), text(&pod["spec"]["nodeName"]).to_owned());
    }
    nodes
}

/// The device of each Allocate call, oldest first.
fn allocated(report: &Value) -> Vec<&str> {
    let device = |call| {
        let call: &Value = call;
        let ids = &call["request"]["containerRequests"][0]["devicesIds"];
        let envs = &call["response"]["containerResponses"][0]["envs"];
        assert_eq!(*ids, json!([envs["NVIDIA_VISIBLE_DEVICES"]]), "{call:#}");
        text(&ids[0])
    };
    calls(report, "Allocate").into_iter().map(device).collect()
}

#[tokio::test]
async fn four_hundred_pods_each_get_a_gpu_of_their_own() {
    let fleet = "pools: [{name: gpu, count: 50, devicePlugins: [{count: 8}]}]";
    let fauxlet = Fauxlet::up(fleet).await;
    let objects = Objects::new(fauxlet.client());
    let names = numbered("pod", 400);
    let placed = run_all(&objects, &names, |name| pod_with(name, GPU, 1)).await;

    for node in numbered("gpu", 50) {
        let report = report(&fauxlet, &node).await;
        assert_eq!(report["transport"], "unix");
        let socket = fs::metadata(text(&report["plugins"][0]["endpoint"])).unwrap();
        assert!(socket.file_type().is_socket());

        let pods = placed.iter().filter(|(_, own)| **own == node);
        let mut held: Vec<_> = pods.flat_map(|(pod, _)| held_by(&report, pod)).collect();
        let mut allocated = allocated(&report);
        held.sort_unstable();
        allocated.sort_unstable();
        assert_eq!(held, numbered("gpu", 8), "{report:#}");
        assert_eq!(allocated, held, "{report:#}");
    }

    objects.apply(pod_with("last", GPU, 1)).await;
    let refusal = objects.event("last", "FailedScheduling").await;
    let message = text(&refusal["message"]);
    assert!(
        message.contains("50 Insufficient nvidia.com/gpu"),
        "{message}"
    );
    let last = objects.get("pod", "last").await;
    assert_eq!(last["status"]["phase"], "Pending");

    let node = &placed["pod-123"];
    let before = report(&fauxlet, node).await;
    let freed = held_by(&before, "pod-123");
    objects.delete("pod", "pod-123").await;
    let last = objects.phase("last", "Running").await;
    assert_eq!(last["spec"]["nodeName"], *node);
    let after = report(&fauxlet, node).await;
    assert_eq!(held_by(&after, "last"), freed);
    assert_eq!(allocated(&after)[8..], freed);
}

#[tokio::test]
async fn four_hundred_claims_are_each_prepared_and_unprepared_once() {
    let fleet = "
        pools:
        - {name: new, count: 25, draDrivers: [{count: 8, attributes: {model: H100}, capacity: {memory: 80Gi}}]}
        - {name: old, count: 25, draDrivers: [{count: 8, attributes: {model: T4}, capacity: {memory: 16Gi}}]}";
    let fauxlet = Fauxlet::up(fleet).await;
    let objects = Objects::new(fauxlet.client());
    let wishes = [
        "device.attributes['gpu.example.com'].model == 'H100'",
        "device.attributes['gpu.example.com'].index >= 4",
        "device.capacity['gpu.example.com'].memory.isGreaterThan(quantity('40Gi'))",
    ];
    objects
        .apply(claim_template("picky", DRIVER, &wishes))
        .await;
    objects.apply(claim_template("any", DRIVER, &[])).await;
    // The picky ones go first, since the others would take their devices. A node gets one pod at a
    // time, or the scheduler of 1.34.3 may give a device to two (kubernetes#133602).
    let waves = [[("picky", 25); 4], [("any", 50); 4], [("any", 25); 4]].concat();
    let mut placed = BTreeMap::new();
    for (index, (template, count)) in waves.into_iter().enumerate() {
        let wave = format!("{template}-{index}");
        let apart = |name: &str| {
            let mut pod = pod_claiming(name, template);
            pod["metadata"]["labels"] = json!({"wave": wave});
            pod["spec"]["affinity"]["podAntiAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] = json!([{
                "labelSelector": {"matchLabels": {"wave": wave}},
                "topologyKey": "kubernetes.io/hostname",
            }]);
            pod
        };
        placed.extend(run_all(&objects, &numbered(&wave, count), apart).await);
    }

    let mut claims = BTreeMap::<String, BTreeSet<String>>::new();
    for claim in objects.list("resourceclaim").await {
        let pod = text(&claim["status"]["reservedFor"][0]["name"]);
        let result = &claim["status"]["allocation"]["devices"]["results"][0];
        let (node, device) = (text(&result["pool"]), text(&result["device"]));
        assert_eq!(node, placed[pod]);
        let suits_the_picky = node.starts_with("new-") && device >= "gpu-4";
        assert_eq!(suits_the_picky, pod.starts_with("picky-"), "{claim:#}");
        let uid = text(&claim["metadata"]["uid"]).to_owned();
        claims.entry(node.to_owned()).or_default().insert(uid);
    }
    assert_eq!(claims.len(), 50);
    let root = |node: &str| fauxlet.dir().join("nodes").join(node);
    let checkpoint = |node| fs::read_to_string(root(node).join("dra_manager_state")).unwrap();
    for (node, uids) in &claims {
        let report = report(&fauxlet, node).await;
        let listed = items(&report["claims"]);
        let prepared = listed.filter(|claim| claim["prepared"] == true);
        let devices: BTreeSet<_> = prepared.map(|claim| text(&claim["devices"][0])).collect();
        assert_eq!((uids.len(), devices.len()), (8, 8), "{report:#}");
        assert_eq!(files(&root(node).join("cdi")).len(), 8);
        assert!(uids.iter().all(|uid| checkpoint(node).contains(uid)));
    }

    objects.delete_all("pod").await;
    for pod in placed.keys() {
        objects.gone("pod", pod).await;
    }
    claims_gone(&objects).await;
    for (node, uids) in &claims {
        let report = report_when(&fauxlet, node, |report| report["pods"] == json!([])).await;
        let once_each: Vec<_> = uids.iter().collect();
        assert_eq!(claims_in(&report, "NodePrepareResources"), once_each);
        assert_eq!(claims_in(&report, "NodeUnprepareResources"), once_each);
        assert_eq!(report["claims"], json!([]));
        for folder in ["cdi", "plugins/gpu.example.com/prepared"] {
            assert_eq!(files(&root(node).join(folder)), [""; 0], "{node}/{folder}");
        }
        assert!(!uids.iter().any(|uid| checkpoint(node).contains(uid)));
    }
}

#[tokio::test]
async fn an_extended_resource_can_be_backed_by_dra() {
    let fleet = "
        pools: [{name: dra, draDrivers: [{count: 4, extendedResource: example.com/gpu}]}]
        controlPlane: {kubernetes: '1.34', featureGates: {DRAExtendedResource: true}}";
    let fauxlet = Fauxlet::up(fleet).await;
    let objects = Objects::new(fauxlet.client());
    let node = objects.get("node", "dra-0").await;
    assert_eq!(node["status"]["allocatable"].get("example.com/gpu"), None);

    objects.apply(pod_with("plain", "example.com/gpu", 2)).await;
    let pod = objects.phase("plain", "Running").await;
    let name = text(&pod["status"]["extendedResourceClaimStatus"]["resourceClaimName"]);
    let claim = objects.get("resourceclaim", name).await;
    let uid = [text(&claim["metadata"]["uid"])];
    let running = report(&fauxlet, "dra-0").await;
    assert_eq!(claims_in(&running, "NodePrepareResources"), uid);
    assert_eq!(items(&running["claims"][0]["devices"]).count(), 2);

    objects.delete("pod", "plain").await;
    objects.gone("pod", "plain").await;
    claims_gone(&objects).await;
    let after = report(&fauxlet, "dra-0").await;
    assert_eq!(claims_in(&after, "NodeUnprepareResources"), uid);
}
