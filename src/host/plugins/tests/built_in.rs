//! What needs a real API server: the built-in driver, and a command's kubeconfig.

use std::os::unix::fs::PermissionsExt;

use fauxlet_model::api::OWNER_ANNOTATION;

use super::*;
use crate::control_plane::testing::TestPlane;
use crate::host::plugins::Which;

const CLAIMS: &str = "/apis/resource.k8s.io/v1/namespaces/default/resourceclaims";

async fn send(plane: &TestPlane, method: &str, path: &str, body: Value) -> kube::Result<Value> {
    let request = http::Request::builder().method(method).uri(path);
    let request = request.header("content-type", "application/json");
    let request = request.body(body.to_string().into_bytes()).unwrap();
    plane.client().request(request).await
}

async fn connect(plane: &TestPlane) -> Cluster {
    let node = json!({"metadata": {"name": NODE, "annotations": {OWNER_ANNOTATION: "test"}}});
    send(plane, "POST", "/api/v1/nodes", node).await.unwrap();
    let cluster = Cluster::connect(Some(plane.kubeconfig()), None);
    let cluster = cluster.await.unwrap();
    cluster.watch(true).await.unwrap();
    cluster
}

/// Gives the UID of a claim that holds `gpu-0`.
async fn allocated_claim(plane: &TestPlane) -> String {
    let request = json!({"name": "gpu", "exactly": {"deviceClassName": DRIVER}});
    let new = json!({"metadata": {"name": "claim"}, "spec": {"devices": {"requests": [request]}}});
    let mut claim = within(async {
        // The namespace comes a moment after the server.
        loop {
            if let Ok(claim) = send(plane, "POST", CLAIMS, new.clone()).await {
                return claim;
            }
        }
    })
    .await;
    let result = json!({"request": "gpu", "driver": DRIVER, "pool": NODE, "device": "gpu-0"});
    claim["status"] = json!({"allocation": {"devices": {"results": [result]}}});
    let claim = send(plane, "PUT", &format!("{CLAIMS}/claim/status"), claim).await;
    claim.unwrap()["metadata"]["uid"].as_str().unwrap().into()
}

fn published(rig: &Rig) -> String {
    let slices = rig.link.slices(DRIVER);
    let devices = slices.iter().map(|slice| slice.devices.join(" "));
    devices.collect()
}

#[tokio::test]
async fn the_driver_publishes_prepares_and_loses_its_specs_with_the_power() {
    let plane = TestPlane::api_only().await;
    let pool = pool_of("draDrivers: [{count: 2}]");
    let mut rig = Rig::on(connect(&plane).await, pool);
    rig.plugins.start(Which::FirstAndBuiltIn);
    assert!(!rig.plugins.is_published());
    rig.changed_to(Plugins::is_published).await;
    assert_eq!(published(&rig), "gpu-0 gpu-1");
    assert_eq!(json!(rig.plugin())["source"], "built-in");

    let slice = rig.link.slices(DRIVER).remove(0);
    rig.link.delete_slice(&slice.metadata.name).await.unwrap();
    assert!(!rig.plugins.is_published());
    rig.changed_to(Plugins::is_published).await;

    let removed = rig.inject("device-removed, devices: [0]");
    rig.changed_to(Plugins::is_published).await;
    assert_eq!(published(&rig), "gpu-1");
    rig.heal(removed);
    rig.changed_to(Plugins::is_published).await;
    assert_eq!(published(&rig), "gpu-0 gpu-1");

    let uid = allocated_claim(&plane).await;
    let Ok(Reply::Prepared(mut claims)) = rig.prepare(&uid).await else {
        panic!("{}", rig.last_call("NodePrepareResources"));
    };
    let names = claims
        .remove(&uid)
        .unwrap()
        .unwrap()
        .remove(0)
        .cdi_device_ids;
    let resolve = Call::ResolveCdi {
        names: names.clone(),
    };
    let resolved = rig.plugins.call(resolve.clone()).await;
    assert!(matches!(resolved, Ok(Reply::Resolved(_))), "{resolved:?}");

    rig.plugins.power_off().await;
    rig.restart_kubelet();
    assert_eq!(
        rig.plugins.call(resolve).await,
        Ok(Reply::Unresolved(names))
    );
    rig.plugins.start(Which::All);
    rig.changed_to(Plugins::is_published).await;
    assert!(rig.prepare(&uid).await.is_ok());
}

#[tokio::test]
async fn a_commands_kubeconfig_is_private_and_follows_the_partition() {
    let plane = TestPlane::api_only().await;
    let mut pool = Pool::named("node");
    pool.device_plugins = vec![commands::script(": {kubeconfig}; sleep 600", false)];
    let mut rig = Rig::on(connect(&plane).await, pool);
    rig.plugins.start(Which::All);
    let path = rig.root.join("devicePlugins-0.kubeconfig");
    until(|| path.exists()).await;
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let client = Cluster::connect(Some(&path), None).await.unwrap().client();
    rig.link.set_partitioned(true);
    let cut_off = tokio::spawn(async move { client.apiserver_version().await });
    for _ in 0..20 {
        plane.client().apiserver_version().await.unwrap();
    }
    assert!(!cut_off.is_finished());
    rig.link.set_partitioned(false);
    within(cut_off).await.unwrap().unwrap();
}

/// A node of 1.34, whose plugin watcher does not try again, with its built-in plugins not started.
async fn older_node(plane: &TestPlane, plugins: &str) -> Rig {
    let pool = format!("{{kubelet: {{version: v1.34.0}}, {plugins}}}");
    Rig::on(connect(plane).await, pool_of(&pool))
}

#[tokio::test]
async fn a_stall_of_the_process_does_not_keep_a_driver_unpublished() {
    let plane = TestPlane::api_only().await;
    let mut rig = older_node(&plane, "draDrivers: [{count: 2}]").await;
    let call = "NotifyRegistrationStatus";
    // Held on its way, so that the stall is sure to meet it.
    let held = rig.inject(&format!("plugin-delay, rpc: {call}"));
    rig.plugins.start(Which::All);
    until(|| rig.count(call) == 1).await;
    tokio::time::pause();
    rig.heal(held);
    tokio::time::advance(Duration::from_secs(6)).await;
    tokio::time::resume();
    rig.noted("DeadlineExceeded").await;
    until(|| rig.count(call) == 2).await;
    rig.changed_to(Plugins::is_published).await;
    assert_eq!(published(&rig), "gpu-0 gpu-1");
}

#[tokio::test]
async fn a_csi_driver_that_was_refused_is_asked_again_after_the_heal() {
    let plane = TestPlane::api_only().await;
    let mut rig = older_node(&plane, "csiDrivers: [{name: disk.example.com}]").await;
    let fault = rig.inject("plugin-error, rpc: NodeGetInfo");
    rig.plugins.start(Which::All);
    rig.noted("plugin-refused").await;
    rig.heal(fault);
    until(|| rig.last_call("NodeGetInfo").to_string().contains(NODE)).await;
}
