//! DRA devices of any kind, older clusters, and a cluster's copy.

use std::fs;

use fauxlet_e2e::{Fauxlet, Objects, Output, command, pod, short_temp_dir};
use regex::Regex;
use serde_json::{Value, json};

use super::{runs_with, text};

const DEVICES: &str = r#"pools:
- name: net
  count: 2
  labels: {rack: [a, b]}
  annotations: {example.com/team: net}
  draDrivers:
  - name: net.example.com
    sharedCounters: {card: {lanes: 2}}
    devices:
    - name: nic
      attributes: {kind: nic, mac: ["02:00:01", "02:00:02"], id: "nic-{uuid}"}
      allowMultipleAllocations: true
      capacity: {bandwidth: {value: 100G, requestPolicy: {default: 10G, validRange: {min: 10G}}}}
    - {name: vf, count: 3, attributes: {kind: vf}, counters: {card: {lanes: 1}}}
    - {name: vf, count: 1, attributes: {kind: spare}, taints: [{key: example.com/spare, effect: NoSchedule}]}
    - {name: far, attributes: {kind: far}, bindsToNode: true, bindingConditions: [Attached], bindingFailureConditions: [Lost]}
"#;

#[tokio::test]
async fn groups_have_capacities_counters_taints_and_conditions() {
    let fauxlet = Fauxlet::up(&DEVICES.replacen("count: 2", "count: 1", 1)).await;
    let objects = Objects::new(fauxlet.client());
    let wish = |kind: &str, mut request: Value| {
        request["deviceClassName"] = json!("net.example.com");
        request["selectors"] = json!([{"cel": {"expression": format!("device.attributes['net.example.com'].kind == '{kind}'")}}]);
        json!({"requests": [{"name": "it", "exactly": request}]})
    };
    let share = |amount| json!({"capacity": {"requests": {"bandwidth": amount}}});
    for (name, kind, request, fits) in [
        ("sixty", "nic", share("60G"), true),
        ("fifty", "nic", share("50G"), false),
        // Not 40G: in 1.34.3 a device that is used up hides those after it in its slice.
        ("thirty", "nic", share("30G"), true),
        ("three", "vf", json!({"count": 3}), false),
        ("two", "vf", json!({"count": 2}), true),
        ("plain", "spare", json!({}), false),
        (
            "tolerant",
            "spare",
            json!({"tolerations": [{"operator": "Exists"}]}),
            true,
        ),
    ] {
        assert_eq!(
            runs_with(&objects, name, wish(kind, request)).await,
            fits,
            "{name}"
        );
    }
    let attach = async {
        let is_there = async || {
            objects
                .list("resourceclaim")
                .await
                .iter()
                .any(|it| it["status"].to_string().contains("Attached"))
        };
        fauxlet_e2e::eventually("an allocation", async || {
            anyhow::ensure!(is_there().await);
            Ok(())
        })
        .await;
        assert_eq!(
            objects.get("pod", "far").await["spec"]["nodeName"],
            Value::Null
        );
        let condition = json!({"type": "Attached", "status": "True", "reason": "Done", "message": "", "lastTransitionTime": "2026-01-01T00:00:00Z"});
        let status = json!({"status": {"devices": [{"driver": "net.example.com", "pool": "net-0", "device": "far", "conditions": [condition]}]}});
        let patch = [
            "kubectl",
            "patch",
            "resourceclaim/far",
            "--subresource=status",
            "--type=merge",
            "-p",
            &status.to_string(),
        ];
        fauxlet.cli(&patch).await.success();
    };
    assert!(tokio::join!(runs_with(&objects, "far", wish("far", json!({}))), attach).0);
}

#[tokio::test]
async fn a_pool_is_refused_where_the_cluster_would_drop_its_counters() {
    let fauxlet = Fauxlet::up("pools: []").await;
    let pool = json!({"gpus": {"model": "h100", "api": "dra", "mig": "dynamic"}});
    let refusal = fauxlet.put("/v1/pools/gpu", pool).await.expect(409);
    assert!(
        refusal.to_string().contains("DRAPartitionableDevices"),
        "{refusal}"
    );
}

#[tokio::test]
async fn the_driver_works_before_resource_v1() {
    for (version, mig, class) in [
        ("1.32.3", Value::Null, "gpu"),
        ("1.33.4", json!("dynamic"), "mig"),
    ] {
        let pool =
            json!({"name": "old", "gpus": {"model": "h100", "count": 2, "api": "dra", "mig": mig}});
        let fauxlet = Fauxlet::up(
            &json!({"pools": [pool], "controlPlane": {"kubernetes": version}}).to_string(),
        )
        .await;
        let objects = Objects::new(fauxlet.client());
        let request = json!({"name": "it", "deviceClassName": format!("{class}.nvidia.com")});
        let claim = json!({"apiVersion": "resource.k8s.io/v1beta1", "kind": "ResourceClaim", "metadata": {"name": "it"}, "spec": {"devices": {"requests": [request]}}});
        let file = fauxlet.dir().join("claim.json");
        fs::write(&file, claim.to_string()).unwrap();
        fauxlet
            .cli(&["kubectl", "apply", "-f", file.to_str().unwrap()])
            .await
            .success();
        let main = json!({"name": "main", "image": "cuda", "command": ["nvidia-smi", "-L"], "resources": {"claims": [{"name": "it"}]}});
        let spec = json!({"restartPolicy": "Never", "resourceClaims": [{"name": "it", "resourceClaimName": "it"}], "containers": [main]});
        objects.apply(pod("user", json!({"spec": spec}))).await;
        objects.phase("user", "Succeeded").await;
        assert!(
            fauxlet
                .cli(&["kubectl", "logs", "user"])
                .await
                .success()
                .contains("H100")
        );
    }
}

/// Its Nodes and slices, with each UUID numbered and without what differs at every start.
async fn likeness(fauxlet: &Fauxlet) -> String {
    let (objects, mut all) = (Objects::new(fauxlet.client()), Vec::new());
    for mut node in objects.list("node").await {
        let team = node["metadata"]["annotations"]["example.com/team"].take();
        let parts = [
            "/metadata/labels",
            "/status/capacity",
            "/status/allocatable",
            "/status/nodeInfo/kubeletVersion",
        ];
        let taints = node["spec"]["taints"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|it| !text(&it["key"]).starts_with("node."));
        all.push(json!([
            team,
            Vec::from_iter(taints),
            parts.map(|it| node.pointer(it))
        ]));
    }
    for mut slice in objects.list("resourceslice").await {
        slice["spec"]["devices"]
            .as_array_mut()
            .unwrap()
            .sort_by_key(|it| text(&it["name"]).to_owned());
        all.push(slice["spec"].take());
    }
    all.extend(
        objects
            .list("deviceclass")
            .await
            .iter()
            .map(|it| it["spec"].clone()),
    );
    let (mut seen, all) = (Vec::new(), format!("{:#}", json!(all)));
    let uuid = Regex::new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").unwrap();
    let number = |found: &regex::Captures| {
        seen.push(found[0].to_owned());
        format!("{:?}", seen.iter().position(|it| *it == found[0]))
    };
    let numbered = uuid.replace_all(&all, number);
    numbered
        .split_inclusive('\n')
        .filter(|it| !it.contains("timeAdded"))
        .collect()
}

#[tokio::test]
async fn a_copy_of_a_cluster_has_the_same_nodes_and_slices() {
    let fleet = format!("{DEVICES}\
- name: train
  count: 12
  gpus: {{model: h100, count: 8, api: dra, nics: 4, mig: dynamic}}
  topology: [{{label: topology.kubernetes.io/zone, size: 8}}, {{label: example.com/rack, size: 2}}]
- {{name: cut, count: 2, gpus: {{model: a100-40gb, api: dra, mig: [1g.5gb, 3g.20gb]}}, taints: ['gpu=yes:NoSchedule']}}
- {{name: shared, count: 3, gpus: {{model: a100-80gb, timeSlicing: 4}}, reserved: {{cpu: 500m}}, draDrivers: [{{count: 12}}]}}");
    let (original, home) = (Fauxlet::up(&fleet).await, short_temp_dir());
    let dump = original
        .cli(&["kubectl", "get", "nodes,resourceslices", "-o", "json"])
        .await
        .success();
    assert!(dump.len() > 4 << 20);
    let file = home.path().join("dump.json");
    fs::write(&file, dump).unwrap();
    let copy = Output::of(command(&["pool", "--all", file.to_str().unwrap()]))
        .await
        .success();
    let wanted = likeness(&original).await;
    drop(original);
    let seen = likeness(&Fauxlet::up(&copy).await).await;
    let difference = wanted
        .lines()
        .zip(seen.lines())
        .enumerate()
        .find(|(_, (a, b))| a != b);
    assert!(wanted == seen, "{difference:?}");
}
