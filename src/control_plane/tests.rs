//! Real control planes, started, broken and resumed.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use futures::FutureExt;
use k8s_openapi::api::core::v1::{ConfigMap, Node, Pod, ServiceAccount};
use kube::api::{Api, Patch, PatchParams, PostParams};
use serde::de::DeserializeOwned;
use serde_json::json;
use strum::VariantArray;
use tempfile::TempDir;

use super::testing::{TestPlane, options, write_program};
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
            &format!("https://127.0.0.1:{}", api_port(plane)),
        ])
        .arg("--certificate-authority")
        .arg(plane.folder.join("pki/ca.crt"))
        .env("KUBECONFIG", "/dev/null")
        .output();
    let said = String::from_utf8(output.await.unwrap().stderr).unwrap();
    let refusal = r#"User "system:serviceaccount:default:default" cannot list"#;
    assert!(said.contains(refusal), "{said}");
}

/// Whether etcd syncs its writes, of which a start makes hundreds. It always syncs its first two.
async fn has_synced(plane: &ControlPlane) -> bool {
    let metrics = etcd::get(&plane.addresses.etcd.path, "/metrics").await;
    let metrics = metrics.unwrap();
    let count = |line: &str| {
        let count = line.strip_prefix("etcd_disk_wal_fsync_duration_seconds_count ")?;
        count.parse::<u32>().ok()
    };
    metrics.lines().find_map(count).unwrap() > 20
}

/// `gated` is a gate, and a list that only the API that it needs has.
async fn check_version(version: &str, gated: Option<(&str, &str)>) -> TestPlane {
    let gate = gated.map(|(gate, _)| (gate.to_owned(), true));
    let turn_on = |options: &mut Options| options.settings.feature_gates.extend(gate);
    let plane = TestPlane::start_with(Some(version), turn_on).await;
    assert_eq!(plane.version.to_string(), version);
    if let Some((_, list)) = gated {
        plane.api.get(&format!("/apis/{list}")).await.unwrap();
    }
    // Without these, a component would be taken for ready at its word.
    for component in CLIENTS {
        let stacks = plane
            .supervisor
            .probe(component)
            .unwrap()
            .get(working::STACKS);
        let package = format!("{}/app.", binaries::program(component));
        assert!(stacks.await.unwrap().contains(&package));
    }
    schedule_a_pod(&plane, "a", "default-scheduler").await;
    check_tokens(&plane).await;
    assert!(!has_synced(&plane).await);
    plane
}

#[tokio::test]
async fn kubernetes_1_18_works() {
    check_version("1.18.8", None).await;
}

#[tokio::test]
async fn kubernetes_1_20_works() {
    let list = "storage.k8s.io/v1alpha1/csistoragecapacities";
    check_version("1.20.1", Some(("CSIStorageCapacity", list))).await;
}

#[tokio::test]
async fn kubernetes_1_24_works() {
    check_version("1.24.3", None).await;
}

#[tokio::test]
async fn kubernetes_1_29_works() {
    let list = "resource.k8s.io/v1alpha2/resourceclaims";
    check_version("1.29.4", Some(("DynamicResourceAllocation", list))).await;
}

#[tokio::test]
async fn kubernetes_1_34_works() {
    let list = "resource.k8s.io/v1alpha3/devicetaintrules";
    let plane = check_version("1.34.3", Some(("DRADeviceTaints", list))).await;
    let watch = "/api/v1/namespaces?watch=true&allowWatchBookmarks=true&timeoutSeconds=1";
    let events = plane.api.get(watch).await.unwrap();
    assert!(events.starts_with(r#"{"type":"ADDED""#), "{events}");
}

#[tokio::test]
async fn a_component_that_is_healthy_and_does_nothing_is_not_ready() {
    for (version, gate, api) in [
        ("1.29.4", "DynamicResourceAllocation", "v1alpha2"),
        ("1.34.3", "DRADeviceTaints", "v1alpha3"),
    ] {
        let dir = TempDir::new().unwrap();
        let mut options = options(dir.path(), Some(version)).await;
        let settings = &mut options.settings;
        settings.scheduler.args = vec![format!("--feature-gates={gate}=true")];
        settings.api_server.args = vec![format!("--runtime-config=resource.k8s.io/{api}=false")];
        let never_elected = [
            "--leader-elect=true",
            "--leader-elect-resource-namespace=absent",
        ];
        settings.controller_manager.args = never_elected.map(String::from).into();
        let mut plane = ControlPlane::start(options).await.unwrap();
        let error = plane.wait_usable().await.unwrap_err().to_string();
        assert!(
            error.starts_with("kube-scheduler cannot schedule"),
            "{error}"
        );
        assert!(
            error.contains(&format!("failed to list *{api}.")),
            "{error}"
        );
        let [scheduler, controllers] = CLIENTS.map(|it| plane.supervisor.probe(it).unwrap());
        assert!(working::scheduler(scheduler).await.is_err());
        assert!(working::controller_manager(controllers).await.is_err());

        // A user's scheduler that waits for its CRD must not keep the user from installing that.
        plane.options.settings.scheduler.binary = Some("mine".into());
        let log = fs::File::options()
            .append(true)
            .open(plane.folder.log(Component::Scheduler));
        let line = "failed to list a.io/v1, Resource=groups: the server could not find the requested resource";
        writeln!(log.unwrap(), "{line}").unwrap();
        plane.wait_for_scheduler().await.unwrap();
    }
}

fn api_port(plane: &ControlPlane) -> u16 {
    plane.addresses.api_server.number
}

fn is_open(port: u16) -> bool {
    std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()
}

/// For each of the components.
fn listening(plane: &ControlPlane) -> [bool; 4] {
    let addresses = &plane.addresses;
    [
        std::os::unix::net::UnixStream::connect(&addresses.etcd.path).is_ok(),
        is_open(addresses.api_server.number),
        is_open(addresses.scheduler.number),
        is_open(addresses.controller_manager.number),
    ]
}

async fn start_error(options: Options) -> String {
    let usable = async { ControlPlane::start(options).await?.wait_usable().await };
    usable.await.unwrap_err().to_string()
}

#[tokio::test]
async fn the_others_ride_out_an_ordered_stop() {
    let plane = TestPlane::start().await;
    for component in Component::VARIANTS.iter().copied() {
        for _ in 0..2 {
            plane.stop_component(component).await;
        }
        let expected = Vec::from_iter(Component::VARIANTS.iter().map(|other| *other != component));
        assert_eq!(listening(&plane)[..], expected);
        for _ in 0..2 {
            plane.start_component(component).await.unwrap();
        }
    }
    schedule_a_pod(&plane, "a", "default-scheduler").await;

    // The scheduler is held until the API server, which it needs, is back.
    plane.stop_component(Component::Scheduler).await;
    plane.stop_component(Component::ApiServer).await;
    plane.start_component(Component::Scheduler).await.unwrap();
    assert_eq!(listening(&plane)[1..3], [false; 2]);
    plane.start_component(Component::ApiServer).await.unwrap();
    assert_eq!(listening(&plane), [true; 4]);

    plane.shutdown().await;
    assert_eq!(listening(&plane), [false; 4]);
    assert!(plane.failed().now_or_never().is_none());
}

#[tokio::test]
async fn a_killed_cluster_resumes_with_every_confirmed_write() {
    let dir = TempDir::new().unwrap();
    // Too long for a socket address, and not fit for a URL.
    let path = dir.path().join("a, b% ".repeat(20));
    let same = Options {
        durable: true,
        ..options(&path, None).await
    };
    let first = ControlPlane::start_store(same.clone()).await.unwrap();
    let error = start_error(same.clone()).await;
    assert!(
        error.contains("another control plane is running"),
        "{error}"
    );
    let kubeconfig = fs::read(first.kubeconfig()).unwrap();
    let maps = Api::<ConfigMap>::namespaced(first.api.client.clone(), "kube-system");
    let map = object(json!({"metadata": {"name": "last-write"}}));
    let post = PostParams::default();
    eventually("it is stored", async || {
        maps.create(&post, &map).await.is_ok()
    })
    .await;
    assert!(has_synced(&first).await);
    let used = api_port(&first);
    drop(first);

    let error = start_error(options(&path, Some("1.29.4")).await).await;
    assert!(error.contains("pass --kubernetes 1.34"), "{error}");
    eventually("dropping has killed it", async || !is_open(used)).await;

    let second = ControlPlane::start_store(same.clone()).await.unwrap();
    assert_eq!(fs::read(second.kubeconfig()).unwrap(), kubeconfig);
    maps.get("last-write").await.unwrap();
    second.shutdown().await;
    drop(second);

    let _squatter = std::net::TcpListener::bind(("127.0.0.1", used)).unwrap();
    let third = ControlPlane::start_store(same).await.unwrap();
    assert_ne!(api_port(&third), used);
    let path = "/api/v1/namespaces/kube-system/configmaps/last-write";
    third.api.get(path).await.unwrap();
}

#[tokio::test]
async fn only_the_owner_reaches_the_credentials_and_etcd() {
    let plane = TestPlane::api_only().await;
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(plane.kubeconfig()), 0o600);
    let socket = fs::canonicalize(&plane.addresses.etcd.path).unwrap();
    assert_eq!(mode(socket.parent().unwrap()), 0o700);
    assert_eq!(mode(&plane.folder.join("pki/ca.key")), 0o600);
}

#[tokio::test]
async fn a_users_scheduler_gets_its_config_and_its_death_is_reported() {
    let dir = TempDir::new().unwrap();
    let (config, wrapper) = (dir.path().join("config"), dir.path().join("wrapper"));
    let profile = "apiVersion: kubescheduler.config.k8s.io/v1\n\
        kind: KubeSchedulerConfiguration\n\
        profiles: [{schedulerName: mine}]\n";
    fs::write(&config, profile).unwrap();
    let plane = TestPlane::start_with(None, |options| {
        let stock = options.binaries.path(Component::Scheduler);
        let run = format!("'{}' \"$@\" & echo $! > \"$0.pid\"", stock.display());
        write_program(
            &wrapper,
            &format!("#!/bin/sh\n{run}; wait; echo last words; exit 9"),
        );
        options.settings.scheduler.binary = Some(wrapper.clone());
        options.settings.scheduler.config = Some(config);
    })
    .await;
    schedule_a_pod(&plane, "a", "mine").await;

    let pid = fs::read_to_string(wrapper.with_extension("pid")).unwrap();
    let pid = nix::unistd::Pid::from_raw(pid.trim().parse().unwrap());
    nix::sys::signal::kill(pid, nix::sys::signal::SIGKILL).unwrap();
    let error = plane.failed().await.to_string();
    assert!(
        error.starts_with("kube-scheduler died (exit status: 9)"),
        "{error}"
    );
    assert!(error.ends_with("last words"), "{error}");
}

#[tokio::test]
async fn a_mistaken_setting_ends_in_advice() {
    for version in ["1.18.8", "1.34.3"] {
        let dir = TempDir::new().unwrap();
        let stock = options(dir.path(), Some(version)).await;
        let error_with = async |change: fn(&mut fauxlet_formats::ControlPlane)| {
            let mut options = stock.clone();
            change(&mut options.settings);
            start_error(options).await
        };
        let error = error_with(|it| it.feature_gates.extend([("Typo".into(), true)])).await;
        assert!(error.contains("unrecognized feature gate: Typo"), "{error}");
        assert!(
            error.contains("Correct controlPlane.featureGates"),
            "{error}"
        );
        let error = error_with(|it| it.api_server.args.push("--typo".into())).await;
        assert!(
            error.contains("Check controlPlane.apiServer.args"),
            "{error}"
        );
        let error = error_with(|it| it.etcd.args.push("--typo".into())).await;
        assert!(error.contains("Check controlPlane.etcd.args"), "{error}");
        let error = error_with(|it| it.etcd.binary = Some("/no/such".into())).await;
        assert!(
            error.starts_with("etcd did not start: cannot start /no/such"),
            "{error}"
        );
    }
}
