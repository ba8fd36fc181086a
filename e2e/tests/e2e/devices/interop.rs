//! Other people's plugins, unmodified. `make interop` runs these.

use std::fs;
use std::path::PathBuf;

use fauxlet_e2e::{Fauxlet, Objects, items};
use serde_json::{Value, json};

use super::{
    calls, claims_gone, device_class, files, held_by, report, report_when, serve_pod, text,
};

fn path_in(variable: &str) -> PathBuf {
    let path = std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set"));
    fs::canonicalize(&path).unwrap_or_else(|error| panic!("{variable}={path:?}: {error}"))
}

/// What the plugin gave to the container of the latest Allocate call.
fn last_allocation(report: &Value) -> &Value {
    let call = calls(report, "Allocate").pop().expect("an Allocate call");
    &call["response"]["containerResponses"][0]
}

/// Has a node's kubelet restart, and waits until a plugin has listed its devices to the new one.
async fn restart_kubelet(fauxlet: &Fauxlet, node: &str) {
    let streams = calls(&report(fauxlet, node).await, "ListAndWatch").len();
    fauxlet
        .inject(json!({"kind": "kubelet-restart", "nodes": [node]}))
        .await;
    report_when(fauxlet, node, |report| {
        let new = calls(report, "ListAndWatch").split_off(streams);
        new.iter().any(|call| call["response"].is_object())
    })
    .await;
}

#[tokio::test]
#[ignore = "needs GENERIC_DEVICE_PLUGIN, a build of squat/generic-device-plugin"]
async fn generic_device_plugin_serves_pods() {
    let device = "{name: zero, groups: [{count: 3, paths: [{path: /dev/zero}]}]}";
    let command = json!([
        path_in("GENERIC_DEVICE_PLUGIN"),
        "--plugin-directory={root}/device-plugins",
        "--listen=127.0.0.1:0",
        "--domain=example.com",
        format!("--device={device}"),
    ]);
    let pool = json!({"name": "node", "count": 2, "devicePlugins": [{"command": command}]});
    let fauxlet = Fauxlet::up(&json!({"pools": [pool]}).to_string()).await;

    for node in ["node-0", "node-1"] {
        let report = serve_pod(&fauxlet, node, &format!("on-{node}"), "example.com/zero", 2).await;
        let given = last_allocation(&report);
        assert_eq!(given["devices"][0]["hostPath"], "/dev/zero", "{given:#}");
    }
    restart_kubelet(&fauxlet, "node-0").await;
    let report = serve_pod(&fauxlet, "node-0", "later", "example.com/zero", 1).await;
    assert!(!held_by(&report, "on-node-0").contains(&held_by(&report, "later")[0]));
}

#[tokio::test]
#[ignore = "needs NVIDIA_DEVICE_PLUGIN, a build of NVIDIA/k8s-device-plugin, and MOCK_NVML, \
            a folder with the libnvidia-ml.so.1 of NVIDIA/k8s-test-infra"]
async fn nvidias_device_plugin_serves_pods_on_a_mock_nvml() {
    let plugin = json!({
        "command": [path_in("NVIDIA_DEVICE_PLUGIN")],
        "env": {"LD_LIBRARY_PATH": path_in("MOCK_NVML"), "DEVICE_DISCOVERY_STRATEGY": "nvml"},
        "mountNamespace": true,
    });
    let pool = json!({"name": "gpu", "count": 2, "devicePlugins": [plugin]});
    let fauxlet = Fauxlet::up(&json!({"pools": [pool]}).to_string()).await;

    for node in ["gpu-0", "gpu-1"] {
        let report = serve_pod(&fauxlet, node, &format!("on-{node}"), "nvidia.com/gpu", 2).await;
        assert_eq!(items(&report["devices"]).count(), 8);
        assert_eq!(report["callCounts"]["GetPreferredAllocation"], 1);
        let visible = text(&last_allocation(&report)["envs"]["NVIDIA_VISIBLE_DEVICES"]);
        let mut visible: Vec<_> = visible.split(',').collect();
        let mut held = held_by(&report, &format!("on-{node}"));
        visible.sort_unstable();
        held.sort_unstable();
        assert_eq!(visible, held);
    }
    restart_kubelet(&fauxlet, "gpu-0").await;
    serve_pod(&fauxlet, "gpu-0", "later", "nvidia.com/gpu", 6).await;
}

/// The demos that need only the driver's defaults, each with the number of devices in its claims.
/// The first takes every device of one node.
const DEMOS: [(&str, usize); 9] = [
    ("admin-access", 8),
    ("basic-multiple-requests", 2),
    ("basic-resourceclaim-opaque-config", 2),
    ("basic-resourceclaimtemplate", 2),
    ("basic-shared-claim-across-containers", 1),
    ("basic-shared-claim-across-pods", 1),
    ("cel-selector", 1),
    ("initcontainer-shared-gpu", 1),
    ("prioritized-alternatives", 2),
];

#[tokio::test]
#[ignore = "needs DRA_EXAMPLE_DRIVER, a build of kubernetes-sigs/dra-example-driver's \
            dra-example-kubeletplugin, and DRA_EXAMPLE_CHECKOUT, its repository"]
async fn dra_example_driver_runs_its_own_demos() {
    let examples = path_in("DRA_EXAMPLE_CHECKOUT").join("demo/examples");
    let driver = json!({
        "command": [path_in("DRA_EXAMPLE_DRIVER")],
        "env": {
            "NODE_NAME": "{node}",
            "KUBECONFIG": "{kubeconfig}",
            "CDI_ROOT": "{cdi}",
            "KUBELET_REGISTRAR_DIRECTORY_PATH": "{root}/plugins_registry",
            "KUBELET_PLUGINS_DIRECTORY_PATH": "{root}/plugins",
        },
    });
    let pool = json!({"name": "gpu", "count": 3, "draDrivers": [driver]});
    let fauxlet = Fauxlet::up(&json!({"pools": [pool]}).to_string()).await;
    let cluster = Objects::new(fauxlet.client());
    cluster.apply(device_class("gpu.example.com")).await;

    let mut namespaces = Vec::new();
    for (demo, devices) in DEMOS {
        // Each demo has a namespace of its own name.
        let objects = cluster.namespace(demo).await;
        let manifest = examples.join(demo).join(format!("{demo}.yaml"));
        objects
            .apply_yaml(&fs::read_to_string(manifest).unwrap())
            .await;
        for pod in objects.list("pod").await {
            objects
                .phase(text(&pod["metadata"]["name"]), "Running")
                .await;
        }
        let mut prepared = 0;
        for node in ["gpu-0", "gpu-1", "gpu-2"] {
            let report = report(&fauxlet, node).await;
            let claims = items(&report["claims"]);
            let own =
                claims.filter(|claim| claim["namespace"] == demo && claim["prepared"] == true);
            prepared += own.flat_map(|claim| items(&claim["devices"])).count();
        }
        assert_eq!(prepared, devices, "{demo}");
        namespaces.push(objects);
    }

    for objects in &namespaces {
        objects.delete_all("pod").await;
        objects.delete_all("resourceclaim").await;
    }
    for objects in &namespaces {
        claims_gone(objects).await;
    }
    for node in ["gpu-0", "gpu-1", "gpu-2"] {
        let is_clear = |report: &Value| report["claims"] == json!([]);
        let report = report_when(&fauxlet, node, is_clear).await;
        let driver = &report["plugins"][0];
        assert_eq!(
            (&driver["connected"], &driver["restarts"]),
            (&json!(true), &json!(0))
        );
        let specs = files(&fauxlet.dir().join("nodes").join(node).join("cdi"));
        assert!(
            specs.iter().all(|spec| spec.contains("common")),
            "{specs:?}"
        );
    }
}

#[tokio::test]
#[ignore = "needs CSI_SANITY, a build of kubernetes-csi/csi-test"]
async fn csi_sanity_passes_against_the_built_in_driver() {
    let root = fauxlet_e2e::short_temp_dir();
    let socket = root.path().join("plugins/csi.fauxlet.dev/csi.sock");
    let _driver = tokio::process::Command::new(fauxlet_e2e::binary("fauxlet-csi-driver"))
        .args(["--node-name", "node", "--kubelet-root"])
        .arg(root.path())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    fauxlet_e2e::eventually("the driver's socket", async || Ok(fs::metadata(&socket)?)).await;
    let mut sanity = tokio::process::Command::new(path_in("CSI_SANITY"));
    sanity
        .arg("--csi.endpoint")
        .arg(&socket)
        .env("TMPDIR", root.path());
    assert!(sanity.status().await.unwrap().success());
}
