//! A pool's `gpus`, under the real scheduler.

use std::collections::BTreeSet;

use fauxlet_e2e::{Fauxlet, Objects, Signal, items, pod};
use serde_json::{Value, json};

use super::{report, runs_with, text};

async fn log(fauxlet: &Fauxlet, pod: &str) -> String {
    let all = fauxlet.cli(&["kubectl", "logs", pod]).await.success();
    all.split_inclusive('\n')
        .filter(|line| !line.starts_with("[fauxlet]"))
        .collect()
}

/// The series of one DCGM metric that have all these labels.
async fn gauge(fauxlet: &Fauxlet, name: &str, labels: &[&str]) -> Vec<f64> {
    let all = fauxlet.get("/metrics/gpus").await.text;
    let own = all.lines().filter(|it| {
        it.starts_with(&format!("DCGM_FI_{name}{{"))
            && labels.iter().all(|label| it.contains(label))
    });
    own.map(|it| it.rsplit(' ').next().unwrap().parse().unwrap())
        .collect()
}

fn holder(name: &str, resource: &str, usage: &str) -> Value {
    let command = [
        "sh",
        "-c",
        "nvidia-smi -L; echo $NVIDIA_VISIBLE_DEVICES; trap 'exit 0' TERM; sleep 999 & wait",
    ];
    let main = json!({"name": "main", "image": "cuda", "command": command, "resources": {"limits": {resource: 1}}});
    let annotations = json!({"fauxlet.dev/behavior": format!("usage: {{{usage}}}")});
    pod(
        name,
        json!({"metadata": {"annotations": annotations}, "spec": {"containers": [main]}}),
    )
}

#[tokio::test]
async fn a_pcie_root_has_two_gpus_and_a_nic() {
    let fleet = "pools:
- name: train
  count: 128
  gpus: {model: h100, count: 8, api: dra, nics: 4}
  topology: [{label: topology.kubernetes.io/zone, size: 64}, {label: example.com/rack, size: 8}]";
    let fauxlet = Fauxlet::up(fleet).await;
    let objects = Objects::new(fauxlet.client());
    let on_one_root = |gpus| {
        json!({
            "requests": [
                {"name": "gpus", "exactly": {"deviceClassName": "gpu.nvidia.com", "count": gpus}},
                {"name": "nic", "exactly": {"deviceClassName": "dra.net"}},
            ],
            "constraints": [{"matchAttribute": "resource.kubernetes.io/pcieRoot"}],
        })
    };
    assert!(runs_with(&objects, "two", on_one_root(2)).await);
    assert!(!runs_with(&objects, "four", on_one_root(4)).await);
    let (listed, slices) = (
        log(&fauxlet, "two").await,
        json!(objects.list("resourceslice").await).to_string(),
    );
    assert_eq!(listed.lines().count(), 2, "{listed}");
    for (index, line) in listed.lines().enumerate() {
        let uuid = line
            .strip_prefix(&format!("GPU {index}: NVIDIA H100 80GB HBM3 (UUID: "))
            .expect(line);
        assert_eq!(slices.matches(uuid.trim_end_matches(')')).count(), 1);
    }
    let labels = objects.get("node", "train-71").await["metadata"]["labels"].take();
    let shown = [
        "topology.kubernetes.io/zone",
        "example.com/rack",
        "nvidia.com/gpu.product",
        "nvidia.com/gpu.memory",
    ];
    assert_eq!(
        shown.map(|key| text(&labels[key])),
        ["zone-1", "rack-8", "NVIDIA-H100-80GB-HBM3", "81559"]
    );
}

#[tokio::test]
async fn the_scheduler_carves_gpus() {
    let models = [
        ("a100-40gb", "A100-SXM4-40GB", "1g.5gb"),
        ("a100-80gb", "A100-SXM4-80GB", "1g.10gb"),
        ("h100", "H100", "1g.10gb"),
    ];
    let pools = models.map(|(model, ..)| json!({"name": model, "gpus": {"model": model, "count": 1, "api": "dra", "mig": "dynamic"}}));
    let fauxlet = Fauxlet::up(&json!({"pools": pools}).to_string()).await;
    let objects = Objects::new(fauxlet.client());
    let wish = |product: &str, profile: &str| {
        let own = "device.attributes['gpu.nvidia.com']";
        let expression =
            format!("{own}.profile == '{profile}' && {own}.productName.contains('{product}')");
        json!({"requests": [{"name": "mig", "exactly": {"deviceClassName": "mig.nvidia.com", "selectors": [{"cel": {"expression": expression}}]}}]})
    };
    for (name, profile, fits) in [
        ("four", "4g.40gb", true),
        ("again", "4g.40gb", false),
        ("three", "3g.40gb", true),
    ] {
        assert_eq!(
            runs_with(&objects, name, wish("H100", profile)).await,
            fits,
            "{name}"
        );
    }
    assert!(
        log(&fauxlet, "three")
            .await
            .contains("\n  MIG 3g.40gb     Device  0: (UUID: MIG-")
    );
    assert_eq!(
        gauge(&fauxlet, "DEV_FB_FREE", &["h100-0", "GPU_I_PROFILE"]).await,
        [40448.0; 2]
    );
    for name in ["again", "four", "three"] {
        objects.delete("pod", name).await;
        objects
            .until("resourceclaim", name, |it| {
                it["status"]["allocation"].is_null()
            })
            .await;
    }
    for (model, product, profile) in models {
        for turn in 1..=8 {
            let name = format!("{model}-{turn}");
            assert_eq!(
                runs_with(&objects, &name, wish(product, profile)).await,
                turn < 8,
                "{name}"
            );
        }
    }
    let id = fauxlet
        .inject(json!({"kind": "gpu-xid", "xid": 43, "nodes": ["h100-0"], "devices": [0]}))
        .await;
    assert_eq!(
        fauxlet.fault_reaches(id, "recovered").await["progress"][0]["containers"],
        7
    );
}

#[tokio::test]
async fn a_fatal_xid_takes_a_shared_gpu_until_its_machine_is_replaced() {
    let mut fauxlet =
        Fauxlet::up("pools: [{name: gpu, gpus: {model: a100-80gb, count: 2, timeSlicing: 2}}]")
            .await;
    let objects = Objects::new(fauxlet.client());
    for name in ["a", "b", "c"] {
        objects
            .apply(holder(name, "nvidia.com/gpu", "gpu: 40, gpu-memory: 1Gi"))
            .await;
        objects.phase(name, "Running").await;
    }
    let printed = log(&fauxlet, "a").await;
    let uuid = printed.lines().nth(1).unwrap();
    assert_eq!(
        printed,
        format!("GPU 0: NVIDIA A100-SXM4-80GB (UUID: {uuid})\n{uuid}\n")
    );
    assert_eq!(
        gauge(&fauxlet, "DEV_GPU_UTIL", &[uuid, r#"pod="c""#]).await,
        [80.0]
    );
    assert_eq!(
        gauge(&fauxlet, "DEV_FB_USED", &[r#"gpu="1""#, r#"pod="b""#]).await,
        [1024.0]
    );

    let xid = |xid, device: Value| json!({"kind": "gpu-xid", "xid": xid, "nodes": ["gpu-0"], "devices": [device]});
    fauxlet
        .post("/v1/faults", xid(79, json!(2)))
        .await
        .expect(409);
    let restarts = |pod: &Value| pod["status"]["containerStatuses"][0]["restartCount"].as_u64();
    let allocatable = async || {
        objects.get("node", "gpu-0").await["status"]["allocatable"]["nvidia.com/gpu"].take()
    };
    fauxlet.inject(xid(31, json!(1))).await;
    objects
        .until("pod", "b", |it| restarts(it) == Some(1))
        .await;
    assert_eq!(allocatable().await, "4");

    // What a resumed node holds is known only from its checkpoint.
    fauxlet.restart(Signal::SIGTERM).await;
    let objects = Objects::new(fauxlet.client());
    let id = fauxlet.inject(xid(79, json!(uuid))).await;
    fauxlet.fault_reaches(id, "active").await;
    let before = objects.get("node", "gpu-0").await["status"].take();
    assert_eq!(before["allocatable"]["nvidia.com/gpu"], "2");
    for name in ["a", "c"] {
        let has_failed_again = |it: &Value| {
            restarts(it) >= Some(1)
                && it["status"]["containerStatuses"][0]["lastState"]["terminated"]["exitCode"] == 1
                && it["status"]["containerStatuses"][0]["ready"] == false
        };
        objects.until("pod", name, has_failed_again).await;
    }
    assert_eq!(restarts(&objects.get("pod", "b").await), Some(1));
    assert_eq!(gauge(&fauxlet, "DEV_XID_ERRORS", &[uuid]).await, [79.0]);

    let id = fauxlet
        .inject(json!({"kind": "replace", "nodes": ["gpu-0"]}))
        .await;
    fauxlet.fault_reaches(id, "recovered").await;
    let after = objects.get("node", "gpu-0").await["status"].take();
    for path in [
        "/nodeInfo/machineID",
        "/nodeInfo/systemUUID",
        "/nodeInfo/bootID",
        "/addresses/0/address",
    ] {
        assert_ne!(before.pointer(path), after.pointer(path), "{path}");
    }
    assert_eq!(after["allocatable"]["nvidia.com/gpu"], "4");
    objects.phase("b", "Failed").await;
    let devices = async |fauxlet| {
        BTreeSet::from_iter(
            items(&report(fauxlet, "gpu-0").await["devices"]).map(|it| text(&it["id"]).to_owned()),
        )
    };
    let new = devices(&fauxlet).await;
    assert!(
        new.len() == 4 && new.iter().all(|it| !it.contains(uuid)),
        "{new:?}"
    );
    fauxlet.restart(Signal::SIGTERM).await;
    let resumed = Objects::new(fauxlet.client()).get("node", "gpu-0").await;
    assert_eq!(resumed["status"]["nodeInfo"], after["nodeInfo"]);
    assert!(
        report(&fauxlet, "gpu-0")
            .await
            .to_string()
            .contains(new.first().unwrap())
    );
}

#[tokio::test]
async fn the_plugin_offers_partitions_under_either_strategy() {
    let fleet = "pools:
- {name: single, gpus: {model: a100-40gb, count: 2, mig: [3g.20gb, 3g.20gb]}}
- {name: mixed, gpus: {model: h100, count: 2, nics: 1, mig: [1g.10gb+me, 2g.20gb, 2g.20gb]}}";
    let fauxlet = Fauxlet::up(fleet).await;
    let objects = Objects::new(fauxlet.client());
    for (node, path, wanted) in [
        ("single-0", "/status/allocatable/nvidia.com~1gpu", "4"),
        (
            "single-0",
            "/metadata/labels/nvidia.com~1gpu.product",
            "NVIDIA-A100-SXM4-40GB-MIG-3g.20gb",
        ),
        ("single-0", "/metadata/labels/nvidia.com~1gpu.count", "4"),
        (
            "mixed-0",
            "/status/allocatable/nvidia.com~1mig-1g.10gb.me",
            "2",
        ),
        ("mixed-0", "/status/allocatable/rdma~1hca", "1"),
        (
            "mixed-0",
            "/metadata/labels/nvidia.com~1mig-2g.20gb.count",
            "4",
        ),
        ("mixed-0", "/metadata/labels/nvidia.com~1gpu.count", "2"),
    ] {
        assert_eq!(
            objects.get("node", node).await.pointer(path),
            Some(&json!(wanted)),
            "{path}"
        );
    }
    objects
        .apply(holder("a", "nvidia.com/mig-2g.20gb", "gpu: 50"))
        .await;
    objects.phase("a", "Running").await;
    let printed = log(&fauxlet, "a").await;
    let uuid = printed.lines().last().unwrap();
    assert!(
        printed.contains(&format!("  MIG 2g.20gb     Device  0: (UUID: {uuid})")),
        "{printed}"
    );
    assert_eq!(
        gauge(&fauxlet, "PROF_GR_ENGINE_ACTIVE", &[r#"pod="a""#]).await,
        [0.5]
    );
}

#[tokio::test]
async fn replicas_of_one_gpu_count_once_and_a_racing_crash_loop_holds_up_no_fault() {
    let fleet = "pools: [{name: a, gpus: {model: h100, count: 1, timeSlicing: 3}, kubelet: {timeScale: 1000000}}]";
    let fauxlet = Fauxlet::up(fleet).await;
    let mut both = holder("both", "nvidia.com/gpu", "gpu: 30");
    both["spec"]["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] = json!(2);
    both["spec"]["containers"][0]["command"] = Value::Null;
    both["spec"]["restartPolicy"] = json!("Always");
    let objects = Objects::new(fauxlet.client());
    objects.apply(both).await;
    objects.phase("both", "Running").await;
    assert_eq!(gauge(&fauxlet, "DEV_GPU_UTIL", &[]).await, [30.0]);
    let xid = [
        "fault", "gpu-xid", "a-0", "--xid", "79", "--for", "1s", "--wait",
    ];
    fauxlet.cli(&xid).await.success();
}
