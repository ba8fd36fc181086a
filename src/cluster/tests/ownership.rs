//! What fauxlet may touch in a real API server, and what it leaves alone.

use std::time::Duration;

use fauxlet_model::api::{FLEET_LABEL, Request, Update};
use serde_json::{Value, json};

use super::api_server::{EVERY_NEED, FLEET, HOURLY, Kubelet, Rig, connect_as};
use super::{sent, until, update};
use crate::cluster::call::pod_target;
use crate::cluster::call::{CSI_NODES, DEVICE_CLASSES, NODES, SLICES};
use crate::cluster::permissions::rbac_rules;
use crate::cluster::{Class, Error, Needs, lease};

const GPU: &str = "gpu.example.com";

fn slice(name: &str, node: &str, driver: &str, generation: i64) -> Value {
    json!({
        "metadata": {"name": name, "labels": {FLEET_LABEL: FLEET}},
        "spec": {
            "nodeName": node,
            "driver": driver,
            "pool": {"name": node, "generation": generation, "resourceSliceCount": 1},
            "devices": [{"name": "gpu-0"}],
        },
    })
}

#[tokio::test]
async fn every_missing_permission_is_named() {
    let rig = Rig::start().await;
    rig.admin.check_permissions(EVERY_NEED).await.unwrap();
    let mut rules = rbac_rules();
    rules.retain(|rule| rule["resources"] != json!(["pods/status"]));
    rules.retain(|rule| rule["resources"] != json!(["leases"]));
    rig.grant("limited", &rules).await;
    let limited = connect_as(&rig.plane, "limited").await;
    let expected = [
        "get, list, create, update, delete leases.coordination.k8s.io in kube-node-lease",
        "patch pods/status",
    ];
    until("just these two", async || {
        let checked = limited.check_permissions(Needs::default()).await;
        matches!(checked, Err(Error::Permissions(missing)) if missing == expected)
    })
    .await;
    let error = connect_as(&rig.plane, "nobody")
        .await
        .watch(false)
        .await
        .unwrap_err();
    assert!(matches!(error, Error::Request { cause, .. } if cause.code == Some(403)));
}

#[tokio::test]
async fn a_lease_is_kept_only_for_its_own_node() {
    let rig = Rig::start().await;
    let often = Duration::from_millis(50);
    let mut old = rig.register("a", often).await;
    rig.cluster.delete_node("a", &old.uid).await.unwrap();
    assert_eq!(rig.cluster.node("a"), None);
    update!(old.session, Update::Node(None));

    // Nothing collects garbage here, so the new node has to take the Lease and the CSINode over.
    let new = rig.register("a", HOURLY).await;
    let lease = rig.lease("a").await;
    let _clock = rig.register("clock", often).await;
    for _ in 0..5 {
        rig.renewal("clock", &rig.lease("clock").await).await;
    }
    assert_eq!(rig.lease("a").await, lease);
    assert_eq!(rig.owner(lease::target("a")).await, *new.uid);
}

#[tokio::test]
async fn removal_spares_what_is_another_s() {
    let rig = Rig::start().await;
    rig.create_node("real", "another").await;
    let Kubelet { link, .. } = rig.register("a", HOURLY).await;
    link.write_slice(&slice("a-gpu", "a", GPU, 1).to_string())
        .await
        .unwrap();
    let class = json!({"metadata": {"name": GPU, "labels": {FLEET_LABEL: FLEET}}, "spec": {}});
    link.ensure_device_class(class).await.unwrap();
    let spared = pod_target(&rig.create_pod("spared", "real").await);
    let ours = pod_target(&rig.create_pod("ours", "a").await);

    // As `fauxlet clean` does it, with no watch.
    let cleaner = connect_as(&rig.plane, "fauxlet").await;
    let owned = cleaner.owned_by(FLEET).await.unwrap();
    let names: Vec<_> = owned.iter().map(ToString::to_string).collect();
    assert_eq!(
        names,
        [
            "nodes/a",
            "resourceslices/a-gpu",
            "deviceclasses/gpu.example.com"
        ]
    );

    let mut namesake = owned[0].clone();
    namesake.name = "real".into();
    cleaner.remove(&namesake).await.unwrap();

    let spare = async || {
        let mut rest = owned.clone();
        let shared = cleaner.spare_shared_classes(&mut rest).await.unwrap();
        (rest.len(), shared)
    };
    assert_eq!(spare().await, (3, vec![]));
    let mut foreign = slice("real-gpu", "real", GPU, 1);
    foreign["metadata"]["labels"][FLEET_LABEL] = json!("another");
    rig.send(SLICES.all().post(foreign.to_string())).await;
    assert_eq!(spare().await, (2, vec![owned[2].clone()]));

    cleaner.remove(&owned[0]).await.unwrap();
    for target in [
        ours,
        SLICES.named("a-gpu"),
        lease::target("a"),
        CSI_NODES.named("a"),
    ] {
        assert_eq!(rig.get(target).await, None);
    }
    for object in &owned {
        cleaner.remove(object).await.unwrap();
    }
    assert_eq!(cleaner.owned_by(FLEET).await.unwrap(), []);
    assert!(rig.get(spared).await.is_some() && rig.get(NODES.named("real")).await.is_some());

    // As a clean stop does it, after the watches have ended.
    rig.create_node("last", FLEET).await;
    rig.cluster.shutdown();
    let late = pod_target(&rig.create_pod("late", "last").await);
    let last = rig.cluster.owned_by(FLEET).await.unwrap();
    rig.cluster.remove(&last[0]).await.unwrap();
    assert_eq!(rig.get(late).await, None);
}

#[tokio::test]
async fn a_node_publishes_and_wipes_only_its_own_slices() {
    let rig = Rig::start().await;
    let Kubelet {
        link, mut session, ..
    } = rig.register("a", HOURLY).await;
    let other = rig.cluster.link("b");
    other
        .write_slice(&slice("b-gpu", "b", GPU, 1).to_string())
        .await
        .unwrap();
    assert!(
        link.write_slice(&slice("b-more", "b", GPU, 1).to_string())
            .await
            .is_err()
    );
    assert!(
        link.write_slice(&slice("b-gpu", "a", GPU, 2).to_string())
            .await
            .is_err()
    );
    assert!(link.delete_slice("b-gpu").await.is_err());

    let changes = link.changes();
    let unwatched = connect_as(&rig.plane, "fauxlet").await.link("a");
    for (link, generation) in [(&link, 1), (&unwatched, 2), (&link, 3)] {
        link.write_slice(&slice("a-gpu", "a", GPU, generation).to_string())
            .await
            .unwrap();
    }
    assert!(changes.has_changed().unwrap());
    let known = &link.slices(GPU)[0];
    assert_eq!((known.pool_generation, &*known.devices[0]), (3, "gpu-0"));
    for name in ["a-nic", "a-spare"] {
        link.write_slice(&slice(name, "a", "nic.example.com", 1).to_string())
            .await
            .unwrap();
    }
    for _ in 0..2 {
        link.delete_slice("a-spare").await.unwrap();
    }

    let mut wipe = async |driver: Option<&str>| {
        let (before, driver) = (sent(&rig.cluster, Class::Node), driver.map(Into::into));
        session.submit(Request::DeleteSlices { driver });
        update!(session, Update::SlicesDeleted { result, .. } => result.unwrap());
        let left = link.slices(GPU).len() + link.slices("nic.example.com").len();
        (sent(&rig.cluster, Class::Node) - before, left)
    };
    assert_eq!(wipe(Some(GPU)).await, (1, 1));
    assert_eq!(wipe(None).await, (1, 0));
    assert_eq!(wipe(None).await, (0, 0));
    let left = rig.get(SLICES.all()).await.unwrap();
    assert_eq!(left["items"].as_array().unwrap().len(), 1);
    assert_eq!(left["items"][0]["spec"]["pool"]["name"], "b");
}

#[tokio::test]
async fn a_device_class_is_made_when_it_lacks_and_changed_only_by_its_fleet() {
    let rig = Rig::start().await;
    let class = |maker| json!({"metadata": {"name": GPU, "labels": {"maker": maker}}, "spec": {}});
    rig.send(DEVICE_CLASSES.all().post(class("user").to_string()))
        .await;
    let before = sent(&rig.cluster, Class::Node);
    let links = ["a", "b", "c"].map(|name| rig.cluster.link(name));
    let ensured = links
        .iter()
        .map(|link| link.ensure_device_class(class("fauxlet")));
    futures::future::try_join_all(ensured).await.unwrap();
    assert_eq!(sent(&rig.cluster, Class::Node) - before, 2);
    let stored = rig.get(DEVICE_CLASSES.named(GPU)).await.unwrap();
    assert_eq!(stored["metadata"]["labels"]["maker"], "user");

    // Without its feature gate the server drops the field, so the patch shows only as a request.
    let name = "nic.example.com";
    for (fleet, resource, requests) in [
        (FLEET, None, 2),
        (FLEET, None, 1),
        ("another", Some("example.com/a"), 1),
        (FLEET, Some("example.com/b"), 2),
    ] {
        let class = json!({
            "metadata": {"name": name, "labels": {FLEET_LABEL: fleet}},
            "spec": {"extendedResourceName": resource},
        });
        let before = sent(&rig.cluster, Class::Node);
        links[0].ensure_device_class(class).await.unwrap();
        assert_eq!(
            sent(&rig.cluster, Class::Node) - before,
            requests,
            "{resource:?}"
        );
    }
}
