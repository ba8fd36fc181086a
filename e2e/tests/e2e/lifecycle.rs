//! `up` and `run` as processes: signals, the folder, and what is left afterwards.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Output, Signal, command, eventually, short_temp_dir};
use k8s_openapi::api::core::v1::Node;
use k8s_openapi::api::resource::v1::{DeviceClass, ResourceSlice};
use kube::{Api, Resource, ResourceExt};
use nix::unistd::Pid;
use serde_json::json;

use crate::cli::assert_fails;

const ONE: &str = "pools: [{name: a}]";

struct Process {
    pid: i32,
    parent: i32,
    command: String,
}

/// Every process but zombies, which an init that does not reap may keep for ever.
fn processes() -> Vec<Process> {
    let listing = Command::new("ps")
        .args(["-Aww", "-o", "pid=,ppid=,stat=,args="])
        .output()
        .unwrap();
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (pid, parent) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        words.next().filter(|state| !state.starts_with('Z'))?;
        Some(Process {
            pid,
            parent,
            command: words.collect::<Vec<_>>().join(" "),
        })
    };
    String::from_utf8_lossy(&listing.stdout)
        .lines()
        .filter_map(parse)
        .collect()
}

fn descendants(fauxlet: &Fauxlet) -> Vec<Process> {
    let (mut family, mut others) = (Vec::<Process>::new(), processes());
    let mut parents = vec![fauxlet.pid().as_raw()];
    while let Some(parent) = parents.pop() {
        let children: Vec<_> = others
            .extract_if(.., |process| process.parent == parent)
            .collect();
        parents.extend(children.iter().map(|child| child.pid));
        family.extend(children);
    }
    family
}

/// The process of a component of its control plane, such as `kube-scheduler`.
pub fn component(up: &Fauxlet, name: &str) -> Pid {
    let mut family = descendants(up).into_iter();
    let found = family.find(|process| process.command.contains(&format!("/{name} --")));
    Pid::from_raw(found.expect("it runs").pid)
}

async fn assert_all_end(family: &[Process]) {
    eventually("its processes to end", || async {
        let same = |now: &Process| {
            family
                .iter()
                .any(|then| (then.pid, &then.command) == (now.pid, &now.command))
        };
        let left: Vec<_> = processes()
            .into_iter()
            .filter(same)
            .map(|process| process.command)
            .collect();
        ensure!(left.is_empty(), "{left:?}");
        Ok(())
    })
    .await;
}

/// The names of all objects of a kind.
pub async fn names<K>(fauxlet: &Fauxlet) -> Vec<String>
where
    K: Resource<DynamicType = ()> + Clone + serde::de::DeserializeOwned + std::fmt::Debug,
{
    let list = Api::<K>::all(fauxlet.client())
        .list(&Default::default())
        .await
        .unwrap();
    list.iter().map(ResourceExt::name_any).collect()
}

async fn up_in(dir: &Path, args: &[&str]) -> Output {
    let mut up = command(&["up", "--listen", "127.0.0.1:0", "--dir"]);
    up.arg(dir).args(args);
    Output::of(up).await
}

#[tokio::test]
async fn no_process_outlives_a_signal() {
    // The plugin never registers, and has a child of its own.
    let fleet = "pools: [{name: a, devicePlugins: [{command: [sh, -c, 'sleep 86400 & wait']}]}]";
    for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL] {
        let up = Fauxlet::with(fleet).without_dir().start().await;
        let family = eventually("the plugin's child", || async {
            let family = descendants(&up);
            ensure!(
                family
                    .iter()
                    .any(|process| process.command == "sleep 86400")
            );
            Ok(family)
        })
        .await;
        for program in [
            "etcd",
            "kube-apiserver",
            "kube-scheduler",
            "kube-controller-manager",
        ] {
            assert!(
                family
                    .iter()
                    .any(|process| process.command.contains(&format!("/{program} "))),
                "{program}"
            );
        }
        let status = up.stop(signal).await;
        assert_all_end(&family).await;
        if signal != Signal::SIGKILL {
            assert_eq!(status.code(), Some(0), "{signal}");
            assert!(!up.dir().exists(), "the temporary folder is removed");
        }
    }
}

#[tokio::test]
async fn a_signal_during_the_start_stops_it_cleanly() {
    let mut up = Fauxlet::with(ONE).spawn().await;
    let family = eventually("the API server's process", || async {
        let family = descendants(&up);
        ensure!(
            family
                .iter()
                .any(|process| process.command.contains("/kube-apiserver --"))
        );
        Ok(family)
    })
    .await;
    assert_eq!(up.stop(Signal::SIGTERM).await.code(), Some(0));
    assert_all_end(&family).await;
    up.restart(Signal::SIGTERM).await;
    assert_eq!(names::<Node>(&up).await, ["a-0"]);
}

#[tokio::test]
async fn a_dead_component_is_named_with_its_log() {
    let up = Fauxlet::up(ONE).await;
    let family = descendants(&up);
    nix::sys::signal::kill(component(&up, "kube-scheduler"), Signal::SIGKILL).unwrap();
    assert_eq!(up.exited().await.code(), Some(3));
    let log = up.log();
    assert!(
        log.contains("kube-scheduler died") && log.contains("kube-scheduler.log"),
        "{log}"
    );
    assert_all_end(&family).await;
}

#[tokio::test]
async fn several_run_at_once_and_keep_their_secrets() {
    let (a, b) = tokio::join!(Fauxlet::up(ONE), Fauxlet::up("pools: [{name: b}]"));
    assert_eq!(names::<Node>(&a).await, ["a-0"]);
    assert_eq!(names::<Node>(&b).await, ["b-0"]);
    for name in ["", "kubeconfig", "control-plane", "fauxlet.json"] {
        let mode = fs::metadata(a.dir().join(name))
            .unwrap()
            .permissions()
            .mode();
        assert_eq!(mode & 0o077, 0, "{name:?} has mode {mode:o}");
    }
}

#[tokio::test]
async fn a_folder_belongs_to_one_fauxlet_and_one_fleet() {
    let mut up = Fauxlet::up(ONE).await;
    assert_fails(
        &up_in(up.dir(), &[]).await,
        3,
        &["another fauxlet is using"],
    );
    up.get("/readyz").await.expect(200);
    up.stop(Signal::SIGKILL).await;
    let nodes = command(&["nodes", "--dir", up.dir().to_str().unwrap()]);
    assert_fails(&Output::of(nodes).await, 3, &["no fleet is running in"]);
    up.restart(Signal::SIGKILL).await;
    up.stop(Signal::SIGTERM).await;

    assert_fails(
        &up_in(up.dir(), &["--name", "other"]).await,
        2,
        &["belongs to the fleet default"],
    );
    let mut run = command(&["run", "--listen", "127.0.0.1:0", "--dir"]);
    run.arg(up.dir());
    assert_fails(&Output::of(run).await, 2, &["was made by `fauxlet up`"]);

    let state = up.dir().join("fauxlet.json");
    fs::write(&state, r#"{"format": 2}"#).unwrap();
    assert_fails(
        &up_in(up.dir(), &["--nodes", "1"]).await,
        2,
        &["has format 2"],
    );
    assert_eq!(fs::read_to_string(&state).unwrap(), r#"{"format": 2}"#);
}

#[tokio::test]
async fn a_folder_that_holds_other_things_is_left_as_it_is() {
    let dir = short_temp_dir();
    fs::write(dir.path().join("kubeconfig"), "mine").unwrap();
    assert_fails(
        &up_in(dir.path(), &[]).await,
        2,
        &["is not a fleet's folder"],
    );
    assert_fails(
        &up_in(&dir.path().join("kubeconfig"), &[]).await,
        2,
        &["is not a folder"],
    );
    assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    assert_eq!(
        fs::read_to_string(dir.path().join("kubeconfig")).unwrap(),
        "mine"
    );
}

#[tokio::test]
async fn run_is_a_good_guest() {
    let up = Fauxlet::up(ONE).await;
    run_names_the_permissions_that_it_lacks(&up).await;
    run_removes_what_it_created_unless_it_can_resume(&up).await;
    run_refuses_a_node_that_it_does_not_own(&up).await;
}

async fn run_removes_what_it_created_unless_it_can_resume(up: &Fauxlet) {
    let fleet = "{name: guest, pools: [{name: g, count: 2, draDrivers: [{}]}]}";
    let run = Fauxlet::with(fleet)
        .on(&up.kubeconfig())
        .without_dir()
        .start()
        .await;
    let node = Api::<Node>::all(up.client()).get("g-0").await.unwrap();
    let taints: BTreeSet<_> = node
        .spec
        .unwrap()
        .taints
        .unwrap()
        .into_iter()
        .map(|taint| taint.key)
        .collect();
    assert!(taints.contains("fauxlet.dev/node"), "{taints:?}");
    assert_eq!(names::<ResourceSlice>(up).await.len(), 2);
    let refused = run
        .post(
            "/v1/faults",
            json!({"kind": "control-plane-stop", "component": "etcd"}),
        )
        .await;
    assert_eq!(refused.expect(409)["field"], "kind");
    assert_fails(
        &run.cli(&["kubectl", "version"]).await,
        3,
        &["Only `fauxlet up`"],
    );
    let mut clean = command(&["clean", "--name", "guest", "--kubeconfig"]);
    clean.arg(up.kubeconfig());
    assert_fails(&Output::of(clean).await, 3, &["stop it first"]);
    assert_eq!(run.stop(Signal::SIGINT).await.code(), Some(0));
    assert_eq!(names::<Node>(up).await, ["a-0"]);
    assert!(
        names::<ResourceSlice>(up).await.is_empty() && names::<DeviceClass>(up).await.is_empty()
    );

    let run = Fauxlet::run(&up.kubeconfig(), fleet).await;
    assert_eq!(run.stop(Signal::SIGINT).await.code(), Some(0));
    let kubeconfig = up.kubeconfig();
    let clean = [
        "clean",
        "--name",
        "guest",
        "--kubeconfig",
        kubeconfig.to_str().unwrap(),
        "--dry-run",
    ];
    let listed = Output::of(command(&clean)).await.success();
    assert!(
        listed.starts_with("nodes/g-0\nnodes/g-1\n") && listed.contains("deviceclasses/"),
        "{listed}"
    );
    assert_eq!(names::<Node>(up).await, ["a-0", "g-0", "g-1"]);
    Output::of(command(&clean[..5])).await.success();
    assert_eq!(names::<Node>(up).await, ["a-0"]);
    assert!(names::<DeviceClass>(up).await.is_empty());
}

async fn run_refuses_a_node_that_it_does_not_own(up: &Fauxlet) {
    let nodes = Api::<Node>::all(up.client());
    let foreign = serde_json::from_value(json!({"metadata": {"name": "g-1"}})).unwrap();
    nodes.create(&Default::default(), &foreign).await.unwrap();
    for (pools, text) in [
        (
            "[{name: h}, {name: g, count: 2}]",
            "g-1 that was not made by fauxlet",
        ),
        ("[{name: a}]", "belongs to the fleet default"),
    ] {
        let run = Fauxlet::with(&format!("{{name: guest, pools: {pools}}}"))
            .on(&up.kubeconfig())
            .spawn()
            .await;
        assert_eq!(run.exited().await.code(), Some(3));
        assert!(run.log().contains(text), "{}", run.log());
        assert_eq!(names::<Node>(up).await, ["a-0", "g-1"]);
    }

    let fleet = "{name: guest, pools: [{name: g, kubelet: {leaseInterval: 1s}}]}";
    let guest = || Fauxlet::with(fleet).on(&up.kubeconfig()).without_dir();
    let run = guest().start().await;
    let twin = guest().spawn().await;
    assert_eq!(twin.exited().await.code(), Some(3));
    assert!(
        twin.log()
            .contains("another fauxlet is playing the Node g-0"),
        "{}",
        twin.log()
    );
    assert_eq!(names::<Node>(up).await, ["a-0", "g-0", "g-1"]);
    run.put("/v1/pools/g", json!({"count": 3}))
        .await
        .expect(409);
    assert_eq!(run.get("/v1/pools/g").await.json["count"], 1);
    run.stop(Signal::SIGTERM).await;
    assert_eq!(names::<Node>(up).await, ["a-0", "g-1"]);
}

async fn run_names_the_permissions_that_it_lacks(up: &Fauxlet) {
    let mut kubeconfig = kube::config::Kubeconfig::read_from(up.kubeconfig()).unwrap();
    let user = kubeconfig.auth_infos[0].auth_info.as_mut().unwrap();
    user.impersonate = Some("nobody".into());
    let home = short_temp_dir();
    let path = home.path().join("kubeconfig");
    fs::write(&path, serde_json::to_string(&kubeconfig).unwrap()).unwrap();
    let run = Fauxlet::with("pools: [{name: g}]").on(&path).spawn().await;
    assert_eq!(run.exited().await.code(), Some(3));
    assert!(run.log().contains("create, delete nodes"), "{}", run.log());
}

#[tokio::test]
async fn dra_drivers_need_a_cluster_that_serves_dra() {
    let fleet = "{pools: [{name: a, draDrivers: [{}]}], controlPlane: {kubernetes: 1.29.4}}";
    let up = Fauxlet::with(fleet).spawn().await;
    assert_eq!(up.exited().await.code(), Some(2));
    assert!(
        up.log().contains("does not serve resource.k8s.io"),
        "{}",
        up.log()
    );
}
