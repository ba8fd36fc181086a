//! What takes too long to record on a real kubelet, and what only fauxlet has.

use serde_json::json;

use crate::Input;
use crate::api::{Phase, Pod, Update};
use crate::sim::bench::{Bench, action, asking, behaving, pod_with, with};

fn crashing() -> serde_json::Value {
    pod_with(json!({"command": ["false"]}))
}

#[test]
fn a_pod_that_starts_at_once_costs_one_write_and_then_no_wake() {
    let mut bench = Bench::new();
    let idle = bench.model.deadline();
    bench.server.objects.insert("ca".into(), json!({}));
    let probe = json!({"periodSeconds": 1, "successThreshold": 1});
    let main = json!({"readinessProbe": probe, "volumeMounts": [{"name": "v"}]});
    let spec = json!({"initContainers": [{"name": "init", "image": "box:1"}], "volumes": [{"name": "v", "configMap": {"name": "ca"}}]});
    bench.apply("a", with(pod_with(main), json!({"spec": spec})));
    assert!(bench.status("a").condition("Ready").unwrap().is_true());
    assert_eq!(bench.model.deadline(), idle);
    bench.wait(3600.0);
    assert_eq!(bench.server.pod_writes, 1);
}

#[test]
fn the_restart_back_off_doubles_to_five_minutes() {
    let mut bench = Bench::new();
    bench.apply("a", crashing());
    for (restarts, (wait, text)) in (1..).zip([
        (10, "10s"),
        (20, "20s"),
        (40, "40s"),
        (80, "1m20s"),
        (160, "2m40s"),
        (300, "5m0s"),
        (300, "5m0s"),
    ]) {
        bench.wait(f64::from(wait) - 0.5);
        assert_eq!(bench.main("a")["restartCount"], restarts);
        let message = format!("back-off {text} restarting failed container=main pod=a_default(a)");
        assert_eq!(bench.main("a")["state"]["waiting"]["message"], message);
        bench.wait(0.5);
    }
    assert_eq!(bench.main("a")["restartCount"], 8);
}

#[test]
fn ten_good_minutes_reset_the_back_off() {
    let mut bench = Bench::new();
    bench.apply(
        "a",
        with(pod_with(json!({})), behaving("{exitCode: 1, times: 3}")),
    );
    bench.wait(30.0 + 601.0);
    assert_eq!(bench.main("a")["restartCount"], 3);
    bench.send(Input::Strike(action(
        json!({"kind": "container-exit", "oomKilled": true}),
    )));
    bench.settle();
    assert_eq!(bench.main("a")["restartCount"], 4);
    assert_eq!(
        bench.main("a")["lastState"]["terminated"]["reason"],
        "OOMKilled"
    );
}

#[test]
fn the_time_scale_shortens_back_offs_but_not_commands() {
    let mut bench = Bench::of(|pool| pool.kubelet.time_scale = 10.0);
    bench.apply("crashing", crashing());
    bench.apply(
        "job",
        with(
            pod_with(json!({"command": ["sleep", "5"]})),
            json!({"spec": {"restartPolicy": "Never"}}),
        ),
    );
    bench.wait(4.9);
    assert_eq!(bench.main("crashing")["restartCount"], 3);
    assert_eq!(bench.status("job").phase, Phase::Running);
    bench.wait(0.1);
    assert_eq!(bench.status("job").phase, Phase::Succeeded);
}

#[test]
fn a_pull_is_tried_again_when_its_back_off_ends() {
    let mut bench = Bench::new();
    bench.set_faults([json!({"kind": "image-pull-error"})]);
    bench.apply("a", pod_with(json!({})));
    assert_eq!(
        bench.main("a")["state"]["waiting"]["reason"],
        "ErrImagePull"
    );
    bench.wait(10.0 + 20.0 + 39.0);
    assert_eq!(
        bench.main("a")["state"]["waiting"]["reason"],
        "ImagePullBackOff"
    );
    bench.set_faults([]);
    assert_eq!(bench.status("a").phase, Phase::Pending);
    bench.wait(1.0);
    assert_eq!(bench.status("a").phase, Phase::Running);
}

#[test]
fn pulls_take_turns() {
    let mut bench = Bench::new();
    for name in ["a", "b"] {
        bench.apply(
            name,
            with(pod_with(json!({"image": name})), behaving("pullFor: 10s")),
        );
    }
    bench.wait(19.0);
    assert_eq!(
        [bench.status("a").phase, bench.status("b").phase],
        [Phase::Running, Phase::Pending]
    );
    bench.wait(1.0);
    assert_eq!(bench.status("b").phase, Phase::Running);
    assert_eq!(
        bench.node()["status"]["images"][1]["names"][0],
        "docker.io/library/b:latest"
    );
}

#[test]
fn readiness_follows_its_probe_through_a_bad_spell() {
    let mut bench = Bench::new();
    let probe = json!({"periodSeconds": 10, "failureThreshold": 3, "successThreshold": 1});
    let behavior = behaving("{failProbes: readiness, failProbesAfter: 95s, failProbesFor: 60s}");
    bench.apply(
        "a",
        with(pod_with(json!({"readinessProbe": probe})), behavior),
    );
    for (wait, is_ready) in [(119.0, true), (1.0, false), (39.0, false), (1.0, true)] {
        bench.wait(wait);
        assert_eq!(bench.main("a")["ready"], is_ready);
    }
}

#[test]
fn the_annotation_goes_before_the_command_unless_it_is_bad() {
    let mut bench = Bench::new();
    let job = with(
        pod_with(json!({"command": ["sh", "-c", "exit 3"]})),
        json!({"spec": {"restartPolicy": "Never"}}),
    );
    for (name, behavior, code) in [
        ("own", "exitCode: 0", 0),
        ("silent", "readyAfter: 0s", 3),
        ("bad", "runFor: 1", 3),
    ] {
        assert!(!bench.has_event("InvalidBehavior"));
        bench.apply(name, with(job.clone(), behaving(behavior)));
        bench.wait(1.0);
        assert_eq!(
            bench.main(name)["state"]["terminated"]["exitCode"],
            code,
            "{name}"
        );
    }
    assert!(bench.has_event("InvalidBehavior"));
}

#[test]
fn an_unreadable_pod_is_rejected_alone() {
    let mut bench = Bench::new();
    let Update::Pods { changed, gone } = bench.server.edit_pod("odd", bench.now, &json!({})) else {
        unreachable!()
    };
    let odd = Pod {
        unreadable: Some("no idea".into()),
        ..(*changed[0]).clone()
    };
    bench.show(Update::Pods {
        changed: vec![odd.into()],
        gone,
    });
    bench.apply("a", pod_with(json!({})));
    assert_eq!(
        bench.status("odd").message.unwrap(),
        "Pod was rejected: fauxlet cannot read this pod: no idea"
    );
    assert_eq!(bench.status("a").phase, Phase::Running);
}

#[test]
fn a_refused_status_is_repeated_with_a_back_off() {
    let mut bench = Bench::new();
    bench.server.refuses = true;
    bench.apply("a", pod_with(json!({})));
    bench.wait(60.0);
    assert!(
        (6..15).contains(&bench.server.pod_writes),
        "{} writes",
        bench.server.pod_writes
    );
    bench.server.refuses = false;
    bench.wait(10.0);
    assert_eq!(bench.status("a").phase, Phase::Running);
}

#[test]
fn a_fight_over_readiness_costs_one_write_in_ten_seconds() {
    let mut bench = Bench::new();
    bench.apply("a", pod_with(json!({})));
    for _ in 0..25 {
        bench.apply(
            "a",
            json!({"status": {"conditions": [{"type": "Ready", "status": "False"}]}}),
        );
        bench.wait(1.0);
    }
    bench.wait(10.0);
    assert!(bench.status("a").condition("Ready").unwrap().is_true());
    assert_eq!(bench.server.pod_writes, 1 + 4);
}

#[test]
fn pressure_evicts_one_pod_a_round_and_spares_critical_ones() {
    let mut bench = Bench::new();
    let slow = behaving("stopAfter: 1m");
    bench.apply(
        "critical",
        with(
            pod_with(json!({})),
            json!({"spec": {"priority": 2_000_000_000}}),
        ),
    );
    bench.apply("modest", with(pod_with(asking("memory", "1Gi")), slow));
    bench.apply(
        "greedy",
        with(
            pod_with(json!({"resources": {"requests": {"memory": "1Gi"}}})),
            behaving("{stopAfter: 1m, usage: {memory: 2Gi}}"),
        ),
    );
    bench.set_faults([json!({"kind": "condition", "type": "MemoryPressure"})]);
    bench.wait(9.0);
    assert!(bench.status("greedy").message.unwrap().ends_with(
        "Container main was using 2Gi, request is 1Gi, has larger consumption of memory. "
    ));
    assert_eq!(bench.status("modest").phase, Phase::Running);
    bench.wait(60.0);
    assert_eq!(bench.status("modest").reason.unwrap(), "Evicted");
    assert_eq!(bench.status("critical").phase, Phase::Running);
}

#[test]
fn a_shutdown_stops_critical_pods_last() {
    let mut bench = Bench::new();
    let slow = with(pod_with(json!({})), behaving("stopAfter: 1m"));
    bench.apply(
        "critical",
        with(slow.clone(), json!({"spec": {"priority": 2_000_000_000}})),
    );
    bench.apply("ordinary", slow);
    bench.send(Input::ShutDown);
    bench.apply("late", pod_with(json!({})));
    assert_eq!(bench.status("late").reason.unwrap(), "NodeShutdown");
    bench.wait(29.0);
    assert_eq!(bench.status("ordinary").reason.unwrap(), "Terminated");
    assert_eq!(bench.status("critical").phase, Phase::Running);
    assert!(!bench.model.has_shut_down());
    bench.wait(1.0);
    assert_eq!(
        bench
            .status("critical")
            .condition("DisruptionTarget")
            .unwrap()
            .reason
            .as_deref(),
        Some("TerminationByKubelet")
    );
    assert!(bench.model.has_shut_down());
}

#[test]
fn a_container_exits_on_time_while_no_kubelet_looks() {
    let mut bench = Bench::new();
    bench.apply(
        "a",
        with(
            pod_with(json!({"command": ["sleep", "5"]})),
            json!({"spec": {"restartPolicy": "Never"}}),
        ),
    );
    let due = bench.now + std::time::Duration::from_secs(5);
    bench.send(Input::StopKubelet);
    bench.wait(60.0);
    bench.start_kubelet([]);
    bench.settle();
    assert_eq!(
        bench.main("a")["state"]["terminated"]["finishedAt"],
        json!(due)
    );
}

#[test]
fn resuming_writes_no_pod() {
    let mut bench = Bench::new();
    let probe = json!({"periodSeconds": 1});
    bench.apply(
        "probed",
        pod_with(json!({"startupProbe": probe, "readinessProbe": probe})),
    );
    bench.apply(
        "done",
        with(crashing(), json!({"spec": {"restartPolicy": "Never"}})),
    );
    bench.apply(
        "restarted",
        with(
            pod_with(asking("cpu", "1")),
            behaving("{exitCode: 1, times: 1}"),
        ),
    );
    bench.apply("restarted", pod_with(asking("cpu", "9")));
    bench.wait(5.0);
    let (writes, boot_id) = (bench.server.pod_writes, bench.model.boot_id().to_owned());
    bench.resume([]);
    bench.wait(60.0);
    assert_eq!(
        (bench.server.pod_writes, bench.model.boot_id()),
        (writes, boot_id.as_str())
    );
    bench.apply("new", pod_with(json!({})));
    assert!(
        ["probed", "restarted"]
            .iter()
            .all(|old| bench.status(old).pod_ip != bench.status("new").pod_ip)
    );
}

#[test]
fn a_pod_shows_no_address_while_its_image_is_pulled() {
    let mut bench = Bench::new();
    bench.apply("a", with(pod_with(json!({})), behaving("pullFor: 10s")));
    bench.wait(9.0);
    assert_eq!(
        bench.main("a")["state"]["waiting"]["reason"],
        "ContainerCreating"
    );
    assert_eq!(bench.status("a").pod_ip, None);
    bench.wait(1.0);
    assert!(bench.status("a").pod_ip.is_some());
}

#[test]
fn a_deferred_resize_goes_ahead_when_the_node_changes() {
    let mut bench = Bench::new();
    let show_label = |bench: &mut Bench, value| {
        let node = bench
            .server
            .edit_node(&json!({"metadata": {"labels": {"disk": value}}}));
        bench.show(Update::Node(node.ok()));
        bench.settle();
    };
    show_label(&mut bench, "ssd");
    let selector = json!({"spec": {"nodeSelector": {"disk": "ssd"}}});
    bench.apply("a", with(pod_with(asking("cpu", "1")), selector));
    show_label(&mut bench, "hdd");
    bench.apply("a", pod_with(asking("cpu", "2")));
    assert!(bench.status("a").condition("PodResizePending").is_some());
    show_label(&mut bench, "ssd");
    assert_eq!(bench.main("a")["resources"]["requests"]["cpu"], "2");
}

#[test]
fn a_block_volume_needs_its_claim() {
    let mut bench = Bench::new();
    let volumes = json!([{"name": "v", "persistentVolumeClaim": {"claimName": "absent"}}]);
    let user = pod_with(json!({"volumeDevices": [{"name": "v"}]}));
    bench.apply("a", with(user, json!({"spec": {"volumes": volumes}})));
    assert_eq!(bench.status("a").phase, Phase::Pending);
    assert!(bench.has_event("FailedMount"));
}

#[test]
fn an_edit_that_cannot_be_read_leaves_a_pod_running() {
    let mut bench = Bench::new();
    bench.apply("a", pod_with(json!({})));
    let mut metadata = crate::sim::server::parse::<Pod>(&bench.server.pods["a"])
        .metadata
        .clone();
    metadata.resource_version += 1;
    let outline = Pod {
        metadata,
        unreadable: Some("a test".into()),
        ..Pod::default()
    };
    bench.show(Update::Pods {
        changed: vec![outline.into()],
        gone: Vec::new(),
    });
    bench.wait(60.0);
    assert_eq!(bench.status("a").phase, Phase::Running);
}
