//! What a real API server does only under stress: expired watches, 429s and slow answers.

use std::time::Duration;

use fauxlet_formats::DurationRange;
use fauxlet_model::api::{Event, ObjectKind, ObjectRef, PodRef, Request, Update};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::server::{Exchange, Feed, Server};
use super::{next, node_event, pod_event, sent, until, update, within};
use crate::cluster::events::MOST_WAITING;
use crate::cluster::{Class, Cluster, Session};

fn pod(name: &str, version: u64) -> Value {
    let metadata = json!({"name": name, "uid": name, "resourceVersion": version.to_string()});
    json!({"metadata": metadata, "spec": {"nodeName": "node"}, "status": {"phase": "Running"}})
}

fn patch(name: &str, serial: u64) -> Request {
    let (namespace, uid, name) = ("default".into(), name.into(), name.into());
    Request::PatchPod {
        pod: PodRef {
            namespace,
            name,
            uid,
        },
        serial,
        patch: fauxlet_model::api::Draft::new(move || serial.to_string()),
    }
}

fn read(id: u64, kind: ObjectKind, name: &str) -> Request {
    let (namespace, name) = ("default".into(), name.into());
    let object = ObjectRef {
        kind,
        namespace,
        name,
    };
    Request::Read { id, object }
}

fn feed(watch: &Feed, kind: &str, object: Value) {
    watch.send(json!({"type": kind, "object": object})).unwrap();
}

async fn start() -> (Server, Cluster, [Feed; 2], Session) {
    let mut server = Server::start().await;
    let (cluster, feeds) = server.watched().await;
    let mut session = cluster.link("node").session();
    assert!(matches!(next(&mut session).await, Update::Synced { .. }));
    (server, cluster, feeds, session)
}

async fn queued(cluster: &Cluster, class: Class, count: usize) {
    let holds = async || cluster.stats().queued.get(&class) == Some(&count);
    until("a queue's length", holds).await;
}

/// Takes every turn with pod patches, and leaves the last of them waiting.
async fn clog(server: &mut Server, cluster: &Cluster, session: &mut Session) -> Vec<Exchange> {
    let mut held = Vec::new();
    for index in 0..crate::cluster::writer::TURNS {
        session.submit(patch(&format!("held-{index}"), 1));
        held.push(server.expect("PATCH").await);
    }
    session.submit(patch("waiting", 1));
    queued(cluster, Class::Pod, 1).await;
    held
}

#[tokio::test]
async fn an_expired_watch_is_followed_by_a_paged_list() {
    let (mut server, cluster, [_nodes, pods], mut session) = start().await;
    feed(&pods, "ADDED", pod("lost", 2));
    feed(&pods, "ADDED", pod("kept", 3));
    update!(session, Update::Pods { changed, .. } if changed[0].metadata.name == "kept");
    let expired = json!({"kind": "Status", "metadata": {}, "status": "Failure", "code": 410});
    feed(&pods, "ERROR", expired);

    server.expect("limit=500").await.page(8, "stale", &[]);
    server.expect("continue=stale").await.refuse(410, "too old");
    server
        .expect("limit=500")
        .await
        .page(9, "a+b", &[pod("kept", 3)]);
    server.expect("continue=a%2Bb").await.page(9, "", &[]);
    let (changed, gone) = update!(session, Update::Pods { changed, gone } => (changed, gone));
    assert_eq!((changed, gone), (vec![], vec!["lost".into()]));
    assert_eq!(cluster.pods().len(), 1);

    let pods = server.expect("resourceVersion=9").await.stream();
    let bookmark = json!({"metadata": {"resourceVersion": "12"}, "spec": {"containers": null}});
    feed(&pods, "BOOKMARK", bookmark);
    drop(pods);
    server.expect("resourceVersion=12").await;
    assert_eq!(cluster.pods().len(), 1);
}

#[tokio::test]
async fn an_unreadable_pod_does_not_stop_the_watch() {
    let (_server, _cluster, [_nodes, pods], mut session) = start().await;
    let mut odd = pod("odd", 2);
    odd["spec"]["restartPolicy"] = "Sometimes".into();
    feed(&pods, "ADDED", odd.clone());
    let seen = update!(session, Update::Pods { changed, .. } => changed[0].clone());
    assert!(seen.unreadable.as_ref().unwrap().contains("Sometimes"));
    assert_eq!(seen.status.phase, fauxlet_model::api::Phase::Running);
    feed(&pods, "DELETED", odd);
    assert_eq!(
        update!(session, Update::Pods { gone, .. } => gone),
        ["odd".into()]
    );
}

#[tokio::test]
async fn a_throttled_patch_waits_and_is_replaced_by_a_newer_one() {
    let (mut server, _cluster, _feeds, mut session) = start().await;
    session.submit(patch("web", 1));
    let first = server
        .expect("PATCH /api/v1/namespaces/default/pods/web/status")
        .await;
    assert!(
        first.head.headers["user-agent"]
            .as_bytes()
            .starts_with(b"fauxlet/")
    );
    session.submit(patch("web", 2));
    session.submit(patch("web", 3));
    let refused = Instant::now();
    first.put_off(429, 1);
    let second = server.expect("PATCH").await;
    assert!(refused.elapsed() >= Duration::from_secs(1));
    assert_eq!(second.body, "3");

    session.submit(patch("web", 4));
    second.ok(pod("web", 5));
    assert_eq!(
        update!(session, Update::PodPatched { serial, result: Ok(_), .. } => serial),
        3
    );
    server.expect("PATCH").await.put_off(503, 0);
    server
        .expect("PATCH")
        .await
        .refuse(500, "the webhook says no");
    let error =
        update!(session, Update::PodPatched { serial: 4, result, .. } => result.unwrap_err());
    assert_eq!(
        (error.code, &*error.message),
        (Some(500), "the webhook says no")
    );
}

#[tokio::test]
async fn leases_pass_a_burst_and_events_wait() {
    let (mut server, cluster, [nodes, _pods], mut session) = start().await;
    let mut held = clog(&mut server, &cluster, &mut session).await;
    session.submit(Request::Event(node_event("last")));
    session.submit(Request::GetNode);
    queued(&cluster, Class::Node, 1).await;

    feed(&nodes, "ADDED", pod("node", 2));
    let (node_uid, interval) = ("node".into(), Duration::from_millis(1));
    session.submit(Request::KeepLease {
        node_uid,
        interval,
        adopter: None,
    });
    let lease = server.expect("").await;
    assert!(lease.line().ends_with("/leases"));
    tokio::time::sleep(interval * 2).await;
    lease.ok(json!({}));
    let _renewal = server.expect("/leases").await;
    assert_eq!(cluster.stats().late_leases, 1);

    for expected in ["/nodes/node", "/pods/waiting/status", "/events"] {
        held.remove(0).refuse(404, "");
        held.push(server.expect("").await);
        assert!(held.last().unwrap().line().ends_with(expected));
    }
}

fn subject_of(event: &Exchange) -> Value {
    let mut event: Value = serde_json::from_slice(&event.body).unwrap();
    event["involvedObject"]["name"].take()
}

#[tokio::test]
async fn each_node_keeps_a_thousand_events_and_warnings_go_first() {
    let (mut server, cluster, _feeds, _) = start().await;
    let (link, quiet) = (cluster.link("loud"), cluster.link("quiet"));
    let (mut loud, mut quiet) = (link.session(), quiet.session());
    link.set_partitioned(true);
    for pod in 0..MOST_WAITING + 5 {
        loud.submit(Request::Event(pod_event(&pod.to_string())));
    }
    loud.submit(Request::Event(Event {
        warning: true,
        ..pod_event("urgent")
    }));
    quiet.submit(Request::Event(pod_event("elsewhere")));
    assert_eq!(cluster.stats().events_shed, 6);
    let mut deliver = async || {
        let request = server.expect("/events").await;
        let subject = subject_of(&request);
        request.ok(json!({}));
        subject
    };
    assert_eq!(deliver().await, "elsewhere");
    link.set_partitioned(false);
    assert_eq!(deliver().await, "urgent");
    for pod in 0..MOST_WAITING - 1 {
        assert_eq!(deliver().await, pod.to_string());
    }
    queued(&cluster, Class::Event, 0).await;
}

#[tokio::test]
async fn an_event_is_sent_again_unless_the_server_refuses_it() {
    let (mut server, cluster, _feeds, mut session) = start().await;
    session.submit(Request::Event(pod_event("first")));
    session.submit(Request::Event(pod_event("second")));
    server.expect("/events").await.refuse(500, "not now");
    let again = server.expect("/events").await;
    assert_eq!(subject_of(&again), "first");
    again.refuse(403, "never");
    assert_eq!(subject_of(&server.expect("/events").await), "second");
    assert_eq!(cluster.stats().events_shed, 1);
}

#[tokio::test]
async fn a_throttled_event_leaves_its_turn_to_statuses() {
    let (mut server, cluster, _feeds, mut session) = start().await;
    session.submit(Request::Event(node_event("throttled")));
    server.expect("/events").await.put_off(429, 3600);
    let held = clog(&mut server, &cluster, &mut session).await;
    assert_eq!(held.len(), crate::cluster::writer::TURNS);
}

#[tokio::test]
async fn a_dropped_session_sends_no_more_but_its_answers_are_kept() {
    let (mut server, cluster, _feeds, mut session) = start().await;
    let mut held = clog(&mut server, &cluster, &mut session).await;
    session.submit(patch("held-0", 2));
    drop(session);
    held.remove(0).ok(pod("held-0", 7));
    let mut session = cluster.link("node").session();
    until("the answer", async || cluster.pods().len() == 1).await;
    session.submit(patch("later", 1));
    assert!(server.expect("").await.line().contains("/later/"));
}

#[tokio::test]
async fn a_restarted_kubelet_sees_its_node_as_it_is_though_the_watch_lags() {
    let (mut server, cluster, [nodes, _pods], _) = start().await;
    feed(&nodes, "ADDED", pod("node", 2));
    until("the Node", async || cluster.node("node").is_some()).await;
    let link = cluster.link("node");

    let mut session = link.next_session();
    server.expect("/nodes/node").await.ok(pod("node", 3));
    let node = update!(session, Update::Synced { node, .. } => node);
    assert_eq!(node.unwrap().metadata.resource_version, 3);

    let mut session = link.next_session();
    server.expect("/nodes/node").await.refuse(404, "gone");
    assert!(update!(session, Update::Synced { node, .. } => node).is_none());
}

#[tokio::test]
async fn a_partition_fails_what_is_waiting_and_what_is_in_flight() {
    let (mut server, cluster, _feeds, _) = start().await;
    let link = cluster.link("node");
    let mut session = link.session();
    update!(session, Update::Synced { .. });
    let mut held = clog(&mut server, &cluster, &mut session).await;
    link.set_partitioned(true);
    held.remove(0).ok(pod("held-0", 7));
    for _ in ["waiting", "held-0"] {
        let update = next(&mut session).await;
        assert!(matches!(update, Update::PodPatched { result: Err(it), .. } if it.code.is_none()));
    }
    link.set_partitioned(false);
    assert!(matches!(next(&mut session).await, Update::Synced { pods, .. } if pods.len() == 1));
}

#[tokio::test]
async fn a_delay_slows_both_directions() {
    let (mut server, cluster, _feeds, _) = start().await;
    let link = cluster.link("node");
    let mut session = link.session();
    let min = Duration::from_millis(200);
    link.set_delay(Some((DurationRange { min, max: min }, 0)));
    let asked = Instant::now();
    session.submit(patch("web", 1));
    let request = server.expect("PATCH").await;
    assert!(asked.elapsed() >= min);
    let answered = Instant::now();
    request.ok(pod("web", 2));
    update!(session, Update::PodPatched { .. });
    assert!(answered.elapsed() >= min);

    let min = Duration::from_secs(3600);
    link.set_delay(Some((DurationRange { min, max: min }, 0)));
    session.submit(patch("web", 2));
    link.set_delay(None);
    assert_eq!(server.expect("PATCH").await.body, "2");
}

#[tokio::test]
async fn config_maps_are_read_once_and_claims_every_time() {
    let (mut server, cluster, _feeds, mut session) = start().await;
    let root_ca = |id| read(id, ObjectKind::ConfigMap, "kube-root-ca.crt");
    session.submit(root_ca(1));
    server.expect("/configmaps/").await.refuse(404, "not yet");
    assert!(update!(session, Update::Read { result, .. } => result.unwrap_err()).is_not_found());
    session.submit(root_ca(2));
    session.submit(root_ca(3));
    server
        .expect("/configmaps/")
        .await
        .ok(json!({"data": {"ca.crt": ""}}));
    for id in 4..8 {
        assert!(update!(session, Update::Read { result, .. } => result.unwrap()).has_key("ca.crt"));
        session.submit(root_ca(id));
    }
    assert_eq!(sent(&cluster, Class::Pod), 2);
    for id in [8, 9] {
        session.submit(read(id, ObjectKind::ResourceClaim, "gpu"));
        server.expect("/resourceclaims/gpu").await.ok(json!({}));
        update!(session, Update::Read { id: own, .. } if own == id);
    }
}

#[tokio::test]
async fn the_last_handle_ends_the_watches() {
    let (_server, cluster, [nodes, pods], session) = start().await;
    assert_eq!(
        (cluster.version().to_string(), cluster.has_dra()),
        ("1.30.3".into(), false)
    );
    let shared = std::sync::Arc::downgrade(&cluster.shared);
    drop((cluster, session));
    within("the watches' end", async {
        tokio::join!(nodes.closed(), pods.closed())
    })
    .await;
    until("the tasks' end", async || shared.strong_count() == 0).await;
}
