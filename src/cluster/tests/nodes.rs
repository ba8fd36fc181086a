//! A node's traffic with a real API server.

use std::time::Duration;

use fauxlet_formats::Component;
use fauxlet_model::api::{Event, ObjectKind, ObjectRef, Phase, PodRef, Request, Update};
use futures::FutureExt;
use serde_json::{Value, json};

use super::api_server::{FLEET, HOURLY, Kubelet, Rig, node_body};
use super::{next, node_event, sent, until, update, within};
use crate::cluster::call::pod_target;
use crate::cluster::call::{CSI_NODES, EVENTS, NODES, SECRETS};
use crate::cluster::{Class, lease};
use crate::control_plane::testing::TestPlane;

const OFTEN: Duration = Duration::from_millis(200);

#[tokio::test]
async fn a_node_s_life() {
    live(Rig::start().await).await;
}

#[tokio::test]
async fn a_node_s_life_on_the_oldest_version() {
    let rig = Rig::on(TestPlane::start_with(Some("1.18.8"), |_| ()).await).await;
    assert!(!rig.cluster.has_dra());
    live(rig).await;
}

async fn live(rig: Rig) {
    let mut follower = rig.cluster.follow_nodes();
    let mut kubelet = rig.register("a", OFTEN).await;
    assert!(within("the node", follower.next()).await.1.is_some());
    write_node(&mut kubelet).await;
    keep_lease(&rig).await;
    let pod = write_pod(&rig, &mut kubelet).await;
    record_events(&rig, &mut kubelet, pod).await;
    read_secret(&rig, &mut kubelet).await;

    let left = rig.create_pod("left", "a").await;
    let Kubelet { mut session, .. } = kubelet;
    update!(session, Update::Pods { changed, .. } if changed.iter().any(|it| it.metadata.uid == left.uid));
    session.submit(Request::DeleteSlices { driver: None });
    update!(session, Update::SlicesDeleted { result, .. } => result.unwrap());
    drop(session);
    rig.cluster
        .remove(&rig.cluster.owned_by(FLEET).await.unwrap()[0])
        .await
        .unwrap();
    assert!(rig.cluster.nodes().is_empty() && rig.cluster.pods().is_empty());
    assert_eq!(follower.next().await, ("a".into(), None));
    let pod = pod_target(&left);
    for target in [
        NODES.named("a"),
        lease::target("a"),
        CSI_NODES.named("a"),
        pod,
    ] {
        assert_eq!(rig.get(target).await, None);
    }
}

async fn write_node(Kubelet { session, .. }: &mut Kubelet) {
    session.submit(Request::CreateNode(node_body("a", FLEET)));
    assert!(update!(session, Update::NodeAnswered(result) => result.unwrap_err()).is_conflict());
    let patch = json!({"status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    for request in [Request::PatchNode(patch.to_string()), Request::GetNode] {
        session.submit(request);
        let node = update!(session, Update::NodeAnswered(result) => result.unwrap());
        assert!(node.status.is_ready());
    }
}

async fn keep_lease(rig: &Rig) {
    let first = rig.lease("a").await;
    assert_eq!(first["holderIdentity"], "a");
    assert_eq!(first["leaseDurationSeconds"], 40);
    let label = json!({"metadata": {"labels": {"seen": "yes"}}});
    let edited = rig.send(lease::target("a").patch(label.to_string())).await;
    rig.renewal("a", &edited["spec"]).await;
    let lease = rig.get(lease::target("a")).await.unwrap();
    assert_eq!(lease["metadata"]["labels"], label["metadata"]["labels"]);
    let uid = lease["metadata"]["uid"].as_str().unwrap();
    rig.send(lease::target("a").delete(uid)).await;
    rig.renewal("a", &Value::Null).await;
}

async fn write_pod(rig: &Rig, Kubelet { session, .. }: &mut Kubelet) -> PodRef {
    let pod = rig.create_pod("web", "a").await;
    let seen = update!(session, Update::Pods { changed, .. } => changed[0].clone());
    assert_eq!(
        (PodRef::from(&*seen), &seen.unreadable),
        (pod.clone(), &None)
    );
    let patch = json!({"metadata": {"uid": pod.uid}, "status": {"phase": "Running"}}).to_string();
    session.submit(Request::PatchPod {
        pod: pod.clone(),
        serial: 7,
        patch: fauxlet_model::api::Draft::new(move || patch.clone()),
    });
    update!(session, Update::PodPatched { serial: 7, result, .. } => result.unwrap());
    assert_eq!(rig.cluster.pods()[0].status.phase, Phase::Running);

    let uid = "of-an-earlier-pod".into();
    session.submit(Request::DeletePod(PodRef { uid, ..pod.clone() }));
    assert!(
        update!(session, Update::PodDeleted { result, .. } => result.unwrap_err()).is_conflict()
    );
    session.submit(Request::DeletePod(pod.clone()));
    update!(session, Update::PodDeleted { result, .. } => result.unwrap());
    assert!(rig.cluster.pods().is_empty());
    assert_eq!(rig.get(pod_target(&pod)).await, None);
    pod
}

async fn record_events(rig: &Rig, Kubelet { session, .. }: &mut Kubelet, pod: PodRef) {
    let first = node_event("about the node");
    let time = first.time + Duration::from_secs(5);
    let about_pod = Event {
        pod: Some(pod.clone()),
        field_path: Some("spec.containers{main}".into()),
        warning: true,
        ..node_event("about the pod")
    };
    for event in [
        first.clone(),
        Event {
            time,
            ..first.clone()
        },
        about_pod,
        Event {
            node_uid: Some("real".into()),
            reason: "Newer".into(),
            ..first.clone()
        },
    ] {
        session.submit(Request::Event(event));
    }
    until("the events", async || sent(&rig.cluster, Class::Event) == 4).await;
    let newer = rig
        .get(EVENTS.within("default").with_fields(&[("reason", "Newer")]))
        .await
        .unwrap();
    assert_eq!(
        newer["items"][0]["involvedObject"],
        json!({"apiVersion": "v1", "kind": "Node", "name": "a", "uid": "real"})
    );
    let ours = EVENTS
        .within("default")
        .with_fields(&[("reason", "Tested")]);
    let list = rig.get(ours).await.unwrap();
    let [of_node, of_pod] = &list["items"].as_array().unwrap()[..] else {
        panic!("{list}");
    };
    assert_eq!(
        of_node["involvedObject"],
        json!({"kind": "Node", "name": "a", "uid": "a"})
    );
    assert_eq!(of_node["count"], 2);
    assert_eq!(of_node["firstTimestamp"], json!(first.time));
    assert_eq!(of_node["lastTimestamp"], json!(time));
    assert_eq!(of_pod["type"], "Warning");
    assert_eq!(of_pod["involvedObject"]["uid"], *pod.uid);
    assert_eq!(
        of_pod["involvedObject"]["fieldPath"],
        "spec.containers{main}"
    );
    assert_eq!(
        of_pod["source"],
        json!({"component": "kubelet", "host": "a"})
    );
    assert_eq!(of_pod["reportingComponent"], "kubelet");
    assert_eq!(of_pod["reportingInstance"], "a");
}

async fn read_secret(rig: &Rig, Kubelet { session, .. }: &mut Kubelet) {
    let mut read = async |kind, namespace: &str| {
        let (namespace, name) = (namespace.into(), "key".into());
        session.submit(Request::Read {
            id: 1,
            object: ObjectRef {
                kind,
                namespace,
                name,
            },
        });
        update!(session, Update::Read { result, .. } => result)
    };
    let missing = [
        (ObjectKind::Secret, "default", "secrets"),
        (ObjectKind::ConfigMap, "default", "configmaps"),
        (
            ObjectKind::PersistentVolumeClaim,
            "default",
            "persistentvolumeclaims",
        ),
        (ObjectKind::PersistentVolume, "", "persistentvolumes"),
        (ObjectKind::CsiDriver, "", "csidrivers.storage.k8s.io"),
    ];
    for (kind, namespace, resource) in missing {
        let error = read(kind, namespace).await.unwrap_err();
        assert_eq!(error.message, format!("{resource} \"key\" not found"));
    }
    let secret = json!({"metadata": {"name": "key"}, "stringData": {"password": "x"}});
    rig.send(SECRETS.within("default").post(secret.to_string()))
        .await;
    assert!(
        read(ObjectKind::Secret, "default")
            .await
            .unwrap()
            .has_key("password")
    );
}

#[tokio::test]
async fn a_partition_works_both_ways_and_heals_at_once() {
    let rig = Rig::start().await;
    let Kubelet {
        link, mut session, ..
    } = rig.register("a", HOURLY).await;
    let lease = rig.lease("a").await;
    assert_eq!(lease["leaseDurationSeconds"], 4 * 3600);
    link.set_partitioned(true);
    assert!(link.gate().borrow().partitioned);
    rig.create_pod("web", "a").await;
    until("the pod", async || rig.cluster.pods().len() == 1).await;
    session.submit(Request::Event(node_event("kept back")));
    session.submit(Request::GetNode);
    let update = next(&mut session).await;
    assert!(matches!(update, Update::NodeAnswered(Err(error)) if error.code.is_none()));
    assert!(session.next().now_or_never().is_none());
    assert_eq!(
        link.read_claim("default", "any").await.unwrap_err().code,
        None
    );

    assert_eq!(sent(&rig.cluster, Class::Event), 0);

    link.set_partitioned(false);
    let update = next(&mut session).await;
    assert!(matches!(update, Update::Synced { node: Some(_), pods } if pods.len() == 1));
    rig.renewal("a", &lease).await;
    until("the event", async || sent(&rig.cluster, Class::Event) == 1).await;

    link.set_partitioned(true);
    session.submit(Request::Event(node_event("lost with its kubelet")));
    drop(session);
    assert_eq!(rig.cluster.stats().queued[&Class::Event], 0);
    let mut restarted = link.session();
    assert!(restarted.next().now_or_never().is_none());
    link.set_partitioned(false);
    assert!(matches!(next(&mut restarted).await, Update::Synced { .. }));
}

#[tokio::test]
async fn a_restart_of_the_api_server_is_ridden_out() {
    let rig = Rig::start().await;
    let Kubelet { mut session, .. } = rig.register("a", OFTEN).await;
    let old = rig.create_pod("old", "a").await;
    update!(session, Update::Pods { .. });
    rig.plane.stop_component(Component::ApiServer).await;
    session.submit(Request::GetNode);
    assert_eq!(
        update!(session, Update::NodeAnswered(result) => result.unwrap_err()).code,
        None
    );

    rig.plane
        .start_component(Component::ApiServer)
        .await
        .unwrap();
    rig.send(pod_target(&old).delete(&old.uid)).await;
    update!(session, Update::Pods { gone, .. } if gone.contains(&old.uid));
    rig.create_pod("new", "a").await;
    assert_eq!(
        update!(session, Update::Pods { changed, .. } => changed)[0]
            .metadata
            .name,
        "new"
    );
    rig.renewal("a", &rig.lease("a").await).await;
}
