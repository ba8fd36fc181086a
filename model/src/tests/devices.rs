//! Devices and claims by kubelet version, over long waits, and after a lost checkpoint.

use fauxlet_formats::{Quirk, TopologyPolicy};
use serde_json::{Value, json};

use crate::api::{Phase, Update};
use crate::sim::bench::{Bench, action, asking, pod_with, with};
use crate::sim::plugins::{DRIVER, GPU, driver, registration};
use crate::{Call, DriverState, Input, PluginEvent};

fn at(version: &str) -> Bench {
    Bench::of(|pool| pool.kubelet.version = Some(version.parse().unwrap()))
}

fn prepares(bench: &Bench) -> usize {
    bench
        .plugins
        .count(|call| matches!(call, Call::Prepare { .. }))
}

fn with_claim_pod(mut bench: Bench) -> Bench {
    bench.plug([driver(DriverState::Connected)]);
    let pod = bench.claim_for("a", "claim");
    bench.apply("a", pod);
    assert_eq!(bench.status("a").phase, Phase::Running);
    bench
}

/// The reason for which a pod that asks for an extended resource is rejected.
fn extended(
    version: Option<&str>,
    gate: bool,
    allocatable: Option<&str>,
    is_mapped: bool,
) -> Option<String> {
    let mut bench = Bench::of(|pool| {
        pool.kubelet.version = version.map(|version| version.parse().unwrap());
        pool.kubelet
            .feature_gates
            .insert("DRAExtendedResource".into(), gate);
        pool.capacity
            .extend(allocatable.map(|amount| (GPU.to_owned(), amount.parse().unwrap())));
    });
    bench.plug([driver(DriverState::Connected)]);
    bench.claim_for("a", "made");
    let mapping = json!({"containerName": "main", "resourceName": GPU, "requestName": "r"});
    let status =
        is_mapped.then(|| json!({"resourceClaimName": "made", "requestMappings": [mapping]}));
    bench.apply(
        "a",
        with(
            pod_with(asking(GPU, "1")),
            json!({"status": {"extendedResourceClaimStatus": status}}),
        ),
    );
    let status = bench.status("a");
    assert_eq!(
        status.phase,
        if status.reason.is_some() {
            Phase::Failed
        } else {
            Phase::Running
        }
    );
    assert_eq!(
        prepares(&bench),
        usize::from(gate && is_mapped && status.reason.is_none())
    );
    status.reason
}

fn out_of_gpus() -> Option<String> {
    Some(format!("OutOf{GPU}"))
}

#[test]
fn an_absent_extended_resource_is_admitted_by_every_version() {
    for version in ["1.27", "1.33", "1.34", "1.35", "1.36"] {
        assert_eq!(
            extended(Some(version), false, None, false),
            None,
            "{version}"
        );
    }
    assert_eq!(extended(Some("1.34"), true, None, true), None);
}

#[test]
fn a_zero_extended_resource_is_rejected_with_the_gate_off_and_by_1_34() {
    for version in ["1.33", "1.34", "1.35", "1.36"] {
        assert_eq!(
            extended(Some(version), false, Some("0"), true),
            out_of_gpus(),
            "{version}"
        );
    }
    assert_eq!(
        extended(Some("1.34.3"), true, Some("0"), true),
        out_of_gpus()
    );
}

#[test]
fn a_zero_extended_resource_is_admitted_regardless_by_1_35() {
    assert_eq!(extended(Some("1.35"), true, Some("0"), true), None);
    assert_eq!(extended(Some("1.35"), true, Some("0"), false), None);
}

#[test]
fn a_zero_extended_resource_needs_its_claim_from_1_36_and_by_default() {
    for version in [Some("1.36"), None] {
        assert_eq!(extended(version, true, Some("0"), true), None);
        assert_eq!(extended(version, true, Some("0"), false), out_of_gpus());
    }
}

#[test]
fn only_its_quirk_keeps_1_28_4_from_preparing_after_a_reboot() {
    let cured = Bench::of(|pool| {
        pool.kubelet.version = Some("1.28.4".parse().unwrap());
        pool.kubelet
            .quirks
            .insert(Quirk::DraNoPrepareAfterReboot, false);
    });
    for (bench, calls, waiting) in [
        (at("1.28.4"), 1, json!("CreateContainerError")),
        (cured, 2, Value::Null),
        (at("1.28.5"), 2, Value::Null),
    ] {
        let mut bench = with_claim_pod(bench);
        bench.send(Input::CutPower);
        bench.start_kubelet([]);
        bench.wait(1.0);
        bench.plug([driver(DriverState::Connected)]);
        bench.wait(1.0);
        assert_eq!(
            (
                prepares(&bench),
                &bench.main("a")["state"]["waiting"]["reason"]
            ),
            (calls, &waiting)
        );
    }
}

#[test]
fn a_failed_prepare_waits_for_the_next_periodic_sync() {
    let mut bench = Bench::new();
    bench.plug([driver(DriverState::Connected)]);
    bench.plugins.fails = true;
    let pod = bench.claim_for("a", "claim");
    bench.apply("a", pod);
    bench.plugins.fails = false;
    bench.wait(59.0);
    assert_eq!(bench.status("a").phase, Phase::Pending);
    bench.wait(31.0);
    assert_eq!(bench.status("a").phase, Phase::Running);
}

#[test]
fn slices_are_wiped_as_each_version_does() {
    for (version, state, after) in [
        ("1.30", DriverState::Deregistered, None),
        ("1.32", DriverState::Deregistered, Some(0)),
        ("1.33", DriverState::Deregistered, Some(30)),
        ("1.33", DriverState::Disconnected, None),
        ("1.34", DriverState::Disconnected, Some(30)),
    ] {
        let mut bench = at(version);
        bench.plug([driver(DriverState::Connected), driver(state)]);
        let wiped = (0..60).find(|&second| {
            bench.wait(f64::from(second.min(1)));
            bench.server.wipes.contains(&Some(DRIVER.to_owned()))
        });
        assert_eq!(wiped, after, "{version} {state:?}");
    }
}

#[test]
fn a_resource_is_forgotten_five_minutes_after_its_plugin() {
    let mut bench = Bench::new();
    bench.plug(registration(&[true, true, false]));
    let counts = |bench: &Bench| {
        ["capacity", "allocatable"].map(|kind| bench.node()["status"][kind][GPU].clone())
    };
    bench.settle();
    assert_eq!(counts(&bench), ["3", "2"]);
    bench.plug([PluginEvent::Disconnected {
        resource: GPU.into(),
    }]);
    bench.wait(299.0);
    assert_eq!(counts(&bench), ["3", "0"]);
    bench.wait(1.0);
    assert_eq!(counts(&bench), ["0", "0"]);
}

#[test]
fn a_hanging_allocate_holds_up_later_pods() {
    let mut bench = Bench::new();
    bench.plug(registration(&[true]));
    bench.holds_calls = true;
    bench.apply("device", pod_with(asking(GPU, "1")));
    bench.apply("plain", pod_with(json!({})));
    bench.wait(3600.0);
    assert_eq!(bench.server.pod_writes, 0);
    bench.holds_calls = false;
    bench.settle();
    assert_eq!(
        [bench.status("device").phase, bench.status("plain").phase],
        [Phase::Running; 2]
    );
}

#[test]
fn topology_policies_differ_once_the_devices_are_scattered() {
    use TopologyPolicy::{BestEffort, Restricted, SingleNumaNode};
    // Four devices on each of two NUMA nodes: how many each pod asks for, and whether the last gets them.
    for (policy, sizes, is_admitted) in [
        (BestEffort, &["3", "3", "2"][..], true),
        (Restricted, &["3", "3", "2"], false),
        (Restricted, &["6"], true),
        (SingleNumaNode, &["6"], false),
        (SingleNumaNode, &["3", "4"], true),
    ] {
        let mut bench = Bench::of(|pool| pool.kubelet.topology_policy = policy);
        bench.plug(registration(&[true; 8]));
        sizes
            .iter()
            .zip(["a", "b", "c"])
            .for_each(|(size, name)| bench.apply(name, pod_with(asking(GPU, size))));
        let reason = bench.status(["a", "b", "c"][sizes.len() - 1]).reason;
        assert_eq!(
            reason.as_deref(),
            (!is_admitted).then_some("TopologyAffinityError"),
            "{policy:?} {sizes:?}"
        );
    }
}

#[test]
fn a_lost_device_checkpoint_gives_a_device_out_twice() {
    for corrupt in [false, true] {
        let mut bench = Bench::new();
        bench.plug(registration(&[true, true]));
        bench.apply("old", pod_with(asking(GPU, "1")));
        bench.send(Input::StopKubelet);
        bench.send(Input::Strike(action(
            json!({"kind": "checkpoint-loss", "corrupt": corrupt}),
        )));
        bench.start_kubelet(registration(&[true, true]));
        bench.apply("new", pod_with(asking(GPU, "1")));
        assert_eq!(
            [bench.status("old").phase, bench.status("new").phase],
            [Phase::Running; 2]
        );
        assert_eq!(
            bench.plugins.count(
                |call| matches!(call, Call::Allocate { devices, .. } if *devices == ["gpu-1"])
            ),
            2
        );
    }
}

#[test]
fn a_lost_dra_checkpoint_leaks_the_claim() {
    let mut bench = with_claim_pod(Bench::new());
    bench.send(Input::Strike(action(
        json!({"kind": "checkpoint-loss", "checkpoint": "dra"}),
    )));
    bench.start_kubelet([driver(DriverState::Connected)]);
    bench.delete("a", 30);
    bench.wait(600.0);
    assert!(bench.server.pods.is_empty() && bench.plugins.prepared.contains("claim"));
}

#[test]
fn a_damaged_dra_checkpoint_keeps_the_kubelet_from_starting() {
    let mut bench = with_claim_pod(Bench::new());
    bench.send(Input::Strike(action(
        json!({"kind": "checkpoint-loss", "checkpoint": "dra", "corrupt": true}),
    )));
    bench.start_kubelet([]);
    bench.show(Update::Node(None));
    assert!(bench.model.problem().unwrap().contains("dra_manager_state"));
    assert!(bench.requests.is_empty());
}

#[test]
fn preemption_gives_up_on_a_victim_whose_claim_cannot_be_unprepared() {
    let mut bench = Bench::new();
    bench.plug([driver(DriverState::Connected)]);
    let mut victim = bench.claim_for("victim", "claim");
    victim["spec"]["containers"][0]["resources"]["requests"] = json!({"cpu": "3"});
    bench.apply("victim", victim);
    bench.plugins.fails = true;
    let priority = json!({"spec": {"priority": 2_000_000_000}});
    bench.apply("critical", with(pod_with(asking("cpu", "2")), priority));
    bench.wait(44.0);
    assert_eq!(bench.status("critical").phase, Phase::Pending);
    bench.wait(1.0);
    assert_eq!(bench.status("critical").phase, Phase::Running);
    assert!(bench.has_event("ExceededGracePeriod"));
}

#[test]
fn with_a_full_disk_no_claim_is_prepared_until_there_is_room() {
    let mut bench = Bench::new();
    bench.plug([driver(DriverState::Connected)]);
    bench.plugins.has_full_disk = true;
    let pod = bench.claim_for("a", "claim");
    bench.apply("a", pod);
    assert!(bench.has_event("FailedPrepareDynamicResources"));
    assert_eq!(prepares(&bench), 0);
    bench.plugins.has_full_disk = false;
    bench.wait(90.0);
    assert_eq!(bench.status("a").phase, Phase::Running);
}
