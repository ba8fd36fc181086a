//! The Node and its addresses.

use serde_json::json;

use crate::api::{OWNER_ANNOTATION, Phase, Update};
use crate::sim::bench::{Bench, pod_with};

#[test]
fn an_idle_node_writes_only_its_heartbeat() {
    let mut bench = Bench::new();
    assert_eq!(bench.server.node_writes, 1);
    bench.wait(3000.0);
    assert!(
        (7..=21).contains(&bench.server.node_writes),
        "{} writes",
        bench.server.node_writes
    );
}

#[test]
fn a_node_of_somebody_else_is_left_alone() {
    for metadata in [
        json!({"uid": "theirs", "annotations": {OWNER_ANNOTATION: null}}),
        json!({"annotations": {OWNER_ANNOTATION: "another"}}),
    ] {
        is_left_alone(json!({"metadata": metadata}));
    }
}

fn is_left_alone(patch: serde_json::Value) {
    let mut bench = Bench::new();
    let theirs = bench.server.edit_node(&patch).unwrap();
    bench.show(Update::Node(Some(theirs)));
    for _ in ["as it runs", "after a restart"] {
        bench.apply("a", pod_with(json!({})));
        bench.wait(600.0);
        assert_eq!(
            (
                bench.server.node_writes,
                bench.server.pod_writes,
                bench.server.wipes.len()
            ),
            (1, 0, 1)
        );
        assert_eq!(
            bench.model.problem(),
            Some("the Node node-0 is somebody else's now, so this fauxlet no longer writes to it")
        );
        bench.start_kubelet([]);
    }
}

#[test]
fn a_mark_that_was_removed_is_put_back() {
    let mut bench = Bench::new();
    let edited = bench
        .server
        .edit_node(&json!({"metadata": {"annotations": {OWNER_ANNOTATION: null}}}));
    bench.show(Update::Node(edited.ok()));
    bench.wait(11.0);
    assert!(bench.node()["metadata"]["annotations"][OWNER_ANNOTATION].is_string());
}

#[test]
fn a_deleted_node_returns_only_with_a_new_kubelet() {
    let mut bench = Bench::new();
    bench.server.node = None;
    bench.show(Update::Node(None));
    bench.wait(600.0);
    assert!(bench.server.node.is_none());
    bench.start_kubelet([]);
    bench.settle();
    assert!(bench.model.is_ready());
}

#[test]
fn unknown_is_corrected_at_once_and_other_edits_after_ten_seconds() {
    let mut bench = Bench::new();
    for (reason, wait) in [("NodeStatusUnknown", None), ("ByHand", Some(10.0))] {
        let patch = json!({"status": {"conditions": [{"type": "Ready", "status": "Unknown", "reason": reason}]}});
        let node = bench.server.edit_node(&patch).unwrap();
        bench.show(Update::Node(Some(node)));
        bench.settle();
        assert_eq!(bench.model.is_ready(), wait.is_none());
        bench.wait(wait.unwrap_or(0.0));
        assert!(bench.model.is_ready());
    }
}

#[test]
fn only_host_network_pods_start_before_the_network() {
    let mut bench =
        Bench::of(|pool| pool.timing.network_ready = std::time::Duration::from_secs(20).into());
    bench.apply("plain", pod_with(json!({})));
    bench.apply(
        "host",
        crate::sim::bench::with(pod_with(json!({})), json!({"spec": {"hostNetwork": true}})),
    );
    bench.wait(19.0);
    assert!(!bench.model.is_ready() && bench.has_event("NetworkNotReady"));
    assert_eq!(
        [bench.status("plain").phase, bench.status("host").phase],
        [Phase::Pending, Phase::Running]
    );
    bench.wait(1.0);
    assert!(bench.model.is_ready());
    assert_eq!(bench.status("plain").phase, Phase::Running);
}

#[test]
fn addresses_come_from_the_pod_cidr_and_are_used_again() {
    let mut bench = Bench::new();
    let node = bench
        .server
        .edit_node(&json!({"spec": {"podCIDR": "10.1.2.0/29"}}))
        .unwrap();
    bench.show(Update::Node(Some(node)));
    let start = |bench: &mut Bench, name: &str| {
        bench.apply(name, pod_with(json!({})));
        bench.status(name).pod_ip.unwrap()
    };
    let ips = ["a", "b", "c", "d", "e", "f"].map(|name| start(&mut bench, name));
    assert_eq!(
        ips,
        [
            "10.1.2.2",
            "10.1.2.3",
            "10.1.2.4",
            "10.1.2.5",
            "10.1.2.6",
            "100.64.0.2"
        ]
    );
    bench.delete("c", 30);
    assert_eq!(start(&mut bench, "g"), "10.1.2.4");
}

#[test]
fn a_pod_waits_a_while_for_the_range_of_a_node_that_registers_again() {
    for (range, expected) in [(Some("10.2.0.0/24"), "10.2.0."), (None, "100.64.0.")] {
        let mut bench = Bench::new();
        let give = |bench: &mut Bench, range: &str| {
            let node = bench.server.edit_node(&json!({"spec": {"podCIDR": range}}));
            bench.show(Update::Node(node.ok()));
        };
        give(&mut bench, "10.1.0.0/24");
        bench.server.node = None;
        bench.start_kubelet([]);
        bench.apply("a", pod_with(json!({})));
        bench.wait(29.0);
        assert_eq!(bench.status("a").pod_ip, None);
        range.inspect(|range| give(&mut bench, range));
        bench.wait(if range.is_some() { 0.0 } else { 1.0 });
        assert!(bench.status("a").pod_ip.unwrap().starts_with(expected));
    }
}

#[test]
fn a_cloud_providers_addresses_stay() {
    let mut bench = Bench::of(|pool| pool.kubelet.external_cloud_provider = true);
    let addresses = json!([{"type": "ExternalIP", "address": "192.0.2.1"}]);
    let node = bench
        .server
        .edit_node(&json!({"status": {"addresses": addresses}}));
    bench.show(Update::Node(node.ok()));
    bench.wait(600.0);
    assert_eq!(bench.node()["status"]["addresses"], addresses);
}
