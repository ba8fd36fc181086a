//! `fauxlet run` is killed again and again while pods come and go.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;
use std::path::Path;
use std::time::Duration;

use fauxlet_e2e::{Fauxlet, Signal};
use futures::TryStreamExt;
use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;
use kube::runtime::{WatchStreamExt, watcher};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::{guest, pool};
use crate::faults::lab::*;

const KILLS: usize = 20;
const SEED: u64 = 5;
const NODES: [&str; 2] = ["run-0", "run-1"];

#[tokio::test]
async fn twenty_kills_lose_no_pod_and_book_no_device_twice() {
    let host = Lab::up(json!({"pools": [{"name": "host", "count": 0}]})).await;
    let mut run = guest(&host, pool("run", 2)).await;
    let nodes = NODES.map(|name| host.node(name));
    let mut residents = Vec::new();
    for node in &nodes {
        residents.push((node, "gpu", node.run("gpu", with_gpu()).await));
        residents.push((node, "claim", node.run("claim", with_claim()).await));
    }

    let (is_over, busy_lanes) = (Cell::new(false), Cell::new(0));
    // With the resident, these fill a node, so a single leaked device gets a pod rejected.
    let sorts = [with_gpu(), with_gpu(), with_gpu(), with_claim()];
    let lanes = nodes.iter().flat_map(|node| {
        let lanes = sorts.iter().enumerate();
        lanes.map(|(lane, fields)| churn(node, lane, fields, &is_over, &busy_lanes))
    });
    let kills = async {
        let is_enough = || busy_lanes.get() == nodes.len() * sorts.len();
        kill_again_and_again(&mut run.fauxlet, is_enough).await;
        is_over.set(true);
    };
    let (counts, ()) = tokio::select! {
        done = futures::future::join(join_all(lanes), kills) => done,
        never = no_pod_is_disturbed(host.fauxlet.client()) => match never {},
    };
    println!("pods in each lane: {counts:?}");

    for (node, name, before) in &residents {
        assert_undisturbed(before, &node.pod(name).await);
    }
    for name in NODES {
        let report = run.node(name).report().await;
        let holders = items(&report["devices"]).filter_map(|device| device["pod"].as_str());
        assert_eq!(holders.collect::<Vec<_>>(), [format!("default/{name}-gpu")]);
        let users: Vec<_> = items(&report["claims"])
            .map(|claim| &claim["pods"])
            .collect();
        assert_eq!(users, [&json!([format!("default/{name}-claim")])]);
        let specs = std::fs::read_dir(run.fauxlet.dir().join("nodes").join(name).join("cdi"));
        let is_spec = |path: &Path| path.extension().is_some_and(|it| it == "json");
        let specs = specs.unwrap().map(|entry| entry.unwrap().path());
        let specs: Vec<_> = specs.filter(|path| is_spec(path)).collect();
        assert_eq!(specs.len(), 1, "{specs:?}");
    }
}

/// Runs one pod after another, and says how many. It counts as busy once its first has gone.
async fn churn(
    node: &Node<'_>,
    lane: usize,
    fields: &Value,
    is_over: &Cell<bool>,
    busy_lanes: &Cell<usize>,
) -> usize {
    let mut fields = fields.clone();
    fields["metadata"] =
        behaving("{readyAfter: 0s..200ms, stopAfter: 0s..200ms}")["metadata"].take();
    let mut count = 0;
    while !is_over.get() {
        let name = format!("{lane}-{count}");
        node.run(&name, fields.clone()).await;
        sleep(Duration::from_millis(100 * lane as u64)).await;
        node.delete(&name).await;
        node.pod_until(&name, Value::is_null).await;
        busy_lanes.update(|it| it + usize::from(count == 0));
        count += 1;
    }
    count
}

/// Every other kill comes during a start, and the rest after one.
async fn kill_again_and_again(fauxlet: &mut Fauxlet, is_enough: impl Fn() -> bool) {
    let mut rng = fastrand::Rng::with_seed(SEED);
    let mut grants = BTreeMap::new();
    for kill in (0..).take_while(|kill| *kill < KILLS || !is_enough()) {
        if kill % 2 == 0 {
            fauxlet.ready().await;
        }
        sleep(Duration::from_millis(rng.u64(..800))).await;
        fauxlet.stop(Signal::SIGKILL).await;
        for node in NODES {
            check_grants(&fauxlet.dir().join("nodes").join(node), &mut grants);
        }
        fauxlet.respawn(Signal::SIGKILL).await;
    }
    fauxlet.ready().await;
}

/// In a node's checkpoint no device has two pods, and no pod has another device than before.
pub fn check_grants(root: &Path, earlier: &mut BTreeMap<String, Value>) {
    let file = std::fs::read(root.join("device-plugins/kubelet_internal_checkpoint")).unwrap();
    let file: Value = serde_json::from_slice(&file).unwrap();
    let mut booked = BTreeSet::new();
    for entry in items(&file["Data"]["PodDeviceEntries"]) {
        let device = &entry["DeviceIDs"]["-1"][0];
        assert!(booked.insert(device.as_str().unwrap()), "{file:#}");
        let first = earlier
            .entry(entry["PodUID"].to_string())
            .or_insert(device.clone());
        assert_eq!(first, device, "{file:#}");
    }
    assert!(!booked.is_empty(), "{file:#}");
}

/// Sees every version of every pod. None fails, and until its deletion each keeps its container,
/// its readiness and an address of its own.
async fn no_pod_is_disturbed(client: kube::Client) -> Infallible {
    let pods = kube::Api::<Pod>::default_namespaced(client);
    let mut versions = Box::pin(watcher(pods, watcher::Config::default()).touched_objects());
    let mut running = BTreeMap::<String, Value>::new();
    loop {
        let pod = json!(
            versions
                .try_next()
                .await
                .unwrap()
                .expect("a watcher has no end")
        );
        assert_ne!(pod["status"]["phase"], "Failed", "{pod:#}");
        let uid = pod["metadata"]["uid"].to_string();
        let before = running.remove(&uid);
        if pod["metadata"]["deletionTimestamp"].is_string() {
            continue;
        }
        if let Some(before) = before {
            assert_undisturbed(&before, &pod);
            assert!(is_ready(&pod) || !is_ready(&before), "{pod:#}");
        }
        if pod["status"]["phase"] == "Running" {
            let shares = |other: &Value| other["status"]["podIP"] == pod["status"]["podIP"];
            assert!(!running.values().any(shares), "{pod:#}");
            running.insert(uid, pod);
        }
    }
}
