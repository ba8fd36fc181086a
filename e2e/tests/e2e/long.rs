//! Tests that take minutes each. `make long` runs them.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, Signal, eventually_within, pod};
use k8s_openapi::api::core::v1::{Event, Pod};
use kube::api::ListParams;
use nix::sys::signal::kill;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::faults::lab::*;
use crate::lifecycle::component;
use crate::resilience::kills::check_grants;
use crate::resilience::pool;
use crate::volumes::{claim, user};

const PATIENCE: Duration = Duration::from_secs(1800);

/// Waits until exactly so many objects of a kind have these fields.
async fn until_count<K>(up: &Fauxlet, fields: &str, expected: usize)
where
    K: kube::Resource<DynamicType = ()> + Clone + serde::de::DeserializeOwned + std::fmt::Debug,
{
    let (api, params) = (
        kube::Api::<K>::all(up.client()),
        ListParams::default().fields(fields),
    );
    eventually_within(PATIENCE, fields, || async {
        let count = api.list_metadata(&params).await?.items.len();
        if count < expected {
            sleep(Duration::from_secs(5)).await;
        }
        ensure!(count >= expected, "{count} of {expected}");
        assert_eq!(count, expected, "{fields}");
        Ok(())
    })
    .await;
}

/// Waits until no event waits, and asserts that none was dropped.
async fn until_events_are_sent(up: &Fauxlet) {
    eventually_within(PATIENCE, "the events to be sent", || async {
        let metrics = up.get("/metrics").await.text;
        assert!(
            metrics.contains("fauxlet_events_shed_total 0\n"),
            "{metrics}"
        );
        ensure!(metrics.contains("fauxlet_apiserver_requests_queued{class=\"event\"} 0\n"));
        Ok(())
    })
    .await;
}

/// Runs so many pods on each node, the first `with_gpus` of them with a GPU.
async fn fill(up: &Fauxlet, nodes: usize, each: usize, with_gpus: usize) {
    let pods = (0..nodes * each).map(|index| {
        let mut fields = if index / nodes < with_gpus {
            with_gpu()
        } else {
            json!({})
        };
        fields["spec"] = json!({"nodeName": format!("node-{}", index % nodes)});
        pod(&format!("pod-{index}"), fields)
    });
    Objects::new(up.client()).apply_all(pods).await;
    until_count::<Pod>(up, "status.phase=Running", nodes * each).await;
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_large_start_delivers_every_event() {
    let up = Fauxlet::up("pools: [{name: node, count: 2000}]").await;
    fill(&up, 2000, 10, 0).await;
    until_events_are_sent(&up).await;
    until_count::<Event>(&up, "reason=NodeReady", 2000).await;
    for reason in ["Pulled", "Created", "Started"] {
        until_count::<Event>(&up, &format!("reason={reason}"), 20_000).await;
    }
}

async fn a_reboot_delivers_every_warning(is_slowed: bool) {
    let up = Fauxlet::up("pools: [{name: node, count: 100, devicePlugins: [{count: 8}]}]").await;
    fill(&up, 100, 28, 8).await;
    let server = component(&up, "kube-apiserver");
    let delivered = async {
        up.inject(json!({"kind": "reboot", "pool": "node"})).await;
        until_count::<Event>(&up, "reason=Rebooted", 100).await;
        until_count::<Event>(&up, "reason=UnexpectedAdmissionError", 800).await;
    };
    let run_a_tenth_of_the_time = async {
        loop {
            for (signal, millis) in [(Signal::SIGSTOP, 90), (Signal::SIGCONT, 10)] {
                kill(server, signal).unwrap();
                sleep(Duration::from_millis(millis)).await;
            }
        }
    };
    tokio::select! {
        () = delivered => kill(server, Signal::SIGCONT).unwrap(),
        () = run_a_tenth_of_the_time, if is_slowed => {}
    }
    until_events_are_sent(&up).await;
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_reboot_of_many_nodes_delivers_every_warning() {
    a_reboot_delivers_every_warning(false).await;
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_slow_api_server_gets_every_warning() {
    a_reboot_delivers_every_warning(true).await;
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn twenty_kills_of_up_lose_no_pod_and_book_no_device_twice() {
    let mut lab = Lab::up(json!({"pools": [pool("node", 1)]})).await;
    let node = lab.node("node-0");
    let residents = [
        ("gpu", node.run("gpu", with_gpu()).await),
        ("claim", node.run("claim", with_claim()).await),
    ];
    // With the residents, these fill the node, so a single leaked device gets a pod rejected.
    for (name, fields) in [("gpus", with_gpu()), ("claims", with_claim())] {
        let mut template = pod(name, fields);
        template["spec"]["restartPolicy"] = json!("Never");
        let template = json!({"metadata": behaving("runFor: 0s..300ms")["metadata"], "spec": template["spec"]});
        let spec = json!({"completions": 100_000, "parallelism": 4, "template": template});
        let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name}, "spec": spec});
        lab.objects.apply(job).await;
    }

    let (mut rng, mut grants) = (fastrand::Rng::with_seed(5), BTreeMap::new());
    for kill in 0..20 {
        if kill % 4 != 3 {
            lab.fauxlet.ready().await;
        }
        sleep(Duration::from_millis(rng.u64(..4000))).await;
        lab.fauxlet.stop(Signal::SIGKILL).await;
        check_grants(&lab.fauxlet.dir().join("nodes/node-0"), &mut grants);
        lab.fauxlet.respawn(Signal::SIGKILL).await;
    }
    lab.fauxlet.ready().await;
    lab.objects = Objects::new(lab.fauxlet.client());

    let pods = lab.objects.list("pod").await;
    println!("{} pods ran", pods.len());
    assert!(pods.len() > 40);
    let is_harmed = |pod: &&Value| {
        pod["status"]["phase"] == "Failed" || container(pod)["restartCount"].as_u64() > Some(0)
    };
    assert_eq!(pods.iter().find(is_harmed), None);
    for (name, before) in &residents {
        assert_undisturbed(before, &lab.node("node-0").pod(name).await);
    }
}

#[tokio::test]
#[ignore = "takes minutes"]
async fn a_rolling_reboot_leaves_no_volume_behind() {
    let up = Fauxlet::up(
        "pools: [{name: node, count: 500, transport: memory, kubelet: {events: warnings}}]",
    )
    .await;
    let (objects, names) = (
        Objects::new(up.client()),
        (0..1000).map(|index| format!("db-{index}")),
    );
    objects
        .apply_all(names.flat_map(|name| [claim(&name, None), user(&name)]))
        .await;
    until_count::<Pod>(&up, "status.phase=Running", 1000).await;
    let until = async |what: &str, kind: &str, is_right: fn(&Value) -> bool| {
        eventually_within(PATIENCE, what, async || {
            sleep(Duration::from_secs(5)).await;
            let wrong = objects
                .list(kind)
                .await
                .iter()
                .filter(|it| !is_right(it))
                .count();
            ensure!(wrong == 0, "{wrong} are not");
            Ok(())
        })
        .await;
    };

    up.inject(json!({"kind": "reboot", "pool": "node", "for": "5s", "stagger": "200ms"}))
        .await;
    until("every pod to run again", "pod", |pod| {
        let container = &pod["status"]["containerStatuses"][0];
        container["restartCount"] == 1 && container["ready"] == true
    })
    .await;
    assert_eq!(objects.list("volumeattachment").await.len(), 1000);

    // The second time, the pods go while their nodes are away.
    up.inject(json!({"kind": "reboot", "pool": "node", "for": "5s", "stagger": "100ms"}))
        .await;
    objects.delete_all("pod").await;
    until("every pod to be gone", "pod", |_| false).await;
    until("every volume to be detached", "volumeattachment", |_| false).await;
    until("every Node to be free", "node", |node| {
        node["status"]["volumesInUse"].is_null() && node["status"]["volumesAttached"].is_null()
    })
    .await;
    assert!(
        !up.cli(&["journal"])
            .await
            .success()
            .contains("volume-misused")
    );
}
