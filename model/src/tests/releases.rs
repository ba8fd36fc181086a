//! Kubelets of 1.35 to 1.37, of which no recording can be made.

use serde_json::{Value, json};

use crate::Input;
use crate::api::Phase;
use crate::sim::bench::{Bench, action, asking, behaving, pod_with, with};

fn release(version: &str, gates: &[(&str, bool)]) -> Bench {
    Bench::of(|pool| {
        pool.kubelet.version = Some(version.parse().unwrap());
        pool.kubelet.feature_gates = gates.iter().map(|it| (it.0.into(), it.1)).collect();
    })
}

fn said(bench: &Bench, reason: &str) -> Vec<String> {
    let events = bench.server.events.iter().filter(|it| it.reason == reason);
    events.map(|it| it.message.clone()).collect()
}

fn status<'b>(bench: &'b Bench, pod: &str) -> &'b Value {
    &bench.server.pods[pod]["status"]
}

fn restarting_all() -> Value {
    let rule =
        json!({"action": "RestartAllContainers", "exitCodes": {"operator": "In", "values": [42]}});
    json!({"restartPolicy": "Never", "restartPolicyRules": [rule]})
}

#[test]
fn a_node_declares_its_features_in_order() {
    let declared =
        |version, gates| release(version, gates).node()["status"]["declaredFeatures"].clone();
    let four = json!([
        "ExtendWebSocketsToKubelet",
        "InPlacePodLevelResourcesVerticalScaling",
        "InPlacePodVerticalScalingInitContainers",
        "RestartAllContainersOnContainerExits",
    ]);
    assert_eq!(
        [declared("1.36", &[]), declared("1.37", &[])],
        [four.clone(), four]
    );
    assert_eq!(declared("1.35", &[]), Value::Null);
    assert_eq!(
        declared("1.35", &[("NodeDeclaredFeatures", true)]),
        json!(["GuaranteedQoSPodCPUResize"])
    );
}

#[test]
fn a_pod_that_needs_an_undeclared_feature_is_rejected() {
    let mut bench = release("1.37", &[("RestartAllContainersOnContainerExits", false)]);
    let mount = json!({"volumeMounts": [{"name": "v", "bindMountOptions": ["noexec"]}]});
    let spec = json!({"spec": {"hostNetwork": true, "hostUsers": false}});
    bench.apply("a", with(pod_with(with(restarting_all(), mount)), spec));
    assert_eq!(status(&bench, "a")["reason"], "PodFeatureUnsupported");
    assert_eq!(
        status(&bench, "a")["message"],
        "Pod was rejected: Pod requires node features that are not available: \
         RestartAllContainersOnContainerExits, UserNamespacesHostNetworkSupport, VolumeBindMountOptions"
    );
}

#[test]
fn a_rule_restarts_the_whole_pod_in_its_sandbox() {
    let mut bench = release("1.36", &[]);
    let container = |name| json!({"name": name, "image": "box:1"});
    let hook = json!({"lifecycle": {"preStop": {"sleep": {"seconds": 20}}}});
    let containers = [
        with(container("main"), restarting_all()),
        container("once"),
        with(container("peer"), hook),
    ];
    let spec = json!({"restartPolicy": "Never", "initContainers": [container("init")], "containers": containers});
    bench.apply(
        "a",
        with(
            json!({"spec": spec}),
            behaving("{containers: {init: {runFor: 2s}, once: {runFor: 1s}}}"),
        ),
    );
    bench.wait(5.0);
    let condition = |bench: &Bench, kind| bench.status("a").condition(kind).unwrap().clone();
    let (ip, at_rest) = (
        status(&bench, "a")["podIP"].clone(),
        condition(&bench, "AllContainersRestarting"),
    );
    assert!(!at_rest.is_true() && at_rest.reason.is_none());
    assert_eq!(bench.status("a").conditions.last(), Some(&at_rest));

    let exit = |bench: &mut Bench, code| {
        bench.send(Input::Strike(action(
            json!({"kind": "container-exit", "container": "main", "exitCode": code}),
        )));
        bench.settle();
    };
    exit(&mut bench, 42);
    let restarting = condition(&bench, "AllContainersRestarting");
    assert!(restarting.is_true());
    assert_eq!(
        restarting.reason.as_deref(),
        Some("RestartAllContainersStarted")
    );
    assert_eq!(
        restarting.message.as_deref(),
        Some("container exited with restart policy rule")
    );
    assert_eq!(
        status(&bench, "a")["containerStatuses"][2]["state"]["terminated"]["exitCode"],
        137
    );
    assert_eq!(bench.status("a").phase, Phase::Running);

    bench.wait(1.5);
    let removed = json!({"reason": "RestartingAllContainers", "message": "The container is removed because RestartAllContainers in place"});
    assert_eq!(bench.main("a")["state"]["waiting"], removed);
    let last = &bench.main("a")["lastState"]["terminated"];
    assert_eq!(
        (&last["exitCode"], &last["reason"], &last["finishedAt"]),
        (&json!(137), &removed["reason"], &Value::Null)
    );
    assert_eq!(bench.main("a")["restartCount"], 1);
    let holds = ["Initialized", "Ready", "AllContainersRestarting"]
        .map(|it| condition(&bench, it).is_true());
    assert_eq!(
        (holds, bench.status("a").phase),
        ([true, false, false], Phase::Pending)
    );

    bench.resume([]);
    bench.wait(2.0);
    let now = bench.status("a");
    assert!(now.containers().all(|it| it.restart_count == 1));
    assert!(
        now.container_statuses
            .iter()
            .all(|it| it.state.running.is_some())
    );
    assert_eq!(status(&bench, "a")["podIP"], ip);

    bench.apply(
        "c",
        with(
            pod_with(with(restarting_all(), json!({"command": ["false"]}))),
            json!({"spec": {"restartPolicy": "Never"}}),
        ),
    );
    let failed = bench.status("c");
    assert_eq!(
        failed
            .condition("AllContainersRestarting")
            .unwrap()
            .reason
            .as_deref(),
        Some("PodFailed")
    );
    bench.apply(
        "b",
        with(
            pod_with(with(restarting_all(), json!({"command": ["true"]}))),
            json!({"spec": {"restartPolicy": "Never"}}),
        ),
    );
    let ended = bench.status("b");
    assert_eq!(
        ended
            .condition("AllContainersRestarting")
            .unwrap()
            .reason
            .as_deref(),
        Some("PodCompleted")
    );
}

#[test]
fn resizes_tell_of_their_start_and_their_generation() {
    let events = |version| {
        let mut bench = release(version, &[]);
        bench.apply("other", pod_with(asking("cpu", "2")));
        for cpus in ["500m", "1", "3"] {
            bench.apply("a", pod_with(asking("cpu", cpus)));
        }
        ["ResizeStarted", "ResizeCompleted", "ResizeDeferred"].map(|it| said(&bench, it).concat())
    };
    let sizes = r#"{"containers":[{"name":"main","resources":{"limits":{"cpu":"1"},"requests":{"cpu":"1"}}}]"#;
    assert_eq!(
        events("1.34"),
        [
            String::new(),
            format!("Pod resize completed: {sizes}}}"),
            String::new()
        ]
    );
    let [started, completed, deferred] = events("1.35");
    assert_eq!(
        started,
        format!(r#"Pod resize started: {sizes},"generation":2}}"#)
    );
    assert_eq!(
        completed,
        format!(r#"Pod resize completed: {sizes},"generation":2}}"#)
    );
    assert!(
        deferred.starts_with("Pod resize Deferred: {")
            && deferred.contains(r#"],"generation":3,"error":"Node"#),
        "{deferred}"
    );
    assert!(events("1.37")[2].starts_with("Pod resize OutOfcpu: {"));
}

#[test]
fn an_init_container_is_resized_while_it_runs() {
    for (version, wanted) in [("1.35", "1"), ("1.36", "2")] {
        let mut bench = release(version, &[]);
        for cpus in ["1", "2"] {
            let init = with(
                json!({"name": "init", "image": "box:1"}),
                asking("cpu", cpus),
            );
            let pod = with(
                pod_with(json!({})),
                json!({"spec": {"initContainers": [init]}}),
            );
            bench.apply(
                "a",
                with(pod, behaving("{containers: {init: {runFor: 1h}}}")),
            );
        }
        assert_eq!(
            status(&bench, "a")["initContainerStatuses"][0]["resources"]["limits"]["cpu"],
            wanted
        );
    }
}

#[test]
fn a_pod_shows_its_own_size() {
    let main = json!({"resources": {"requests": {"cpu": "1", "memory": "1Gi", "ephemeral-storage": "1Gi"}, "limits": {"memory": "2Gi"}}});
    let mut old = release("1.35", &[]);
    old.apply("a", pod_with(main.clone()));
    assert!(
        status(&old, "a")["resources"].is_null()
            && status(&old, "a")["allocatedResources"].is_null()
    );

    let mut bench = release("1.36", &[]);
    bench.apply("a", with(pod_with(main.clone()), behaving("{pullFor: 5s}")));
    assert_eq!(status(&bench, "a")["resources"], main["resources"]);
    bench.wait(6.0);
    assert_eq!(
        status(&bench, "a")["allocatedResources"],
        main["resources"]["requests"]
    );
    assert_eq!(
        status(&bench, "a")["resources"],
        json!({"requests": {"cpu": "1", "memory": "1Gi"}, "limits": {"memory": "2Gi"}})
    );

    bench.apply("a", json!({"spec": asking("cpu", "2")}));
    let resized =
        json!({"requests": {"cpu": "2", "memory": "1Gi"}, "limits": {"cpu": "2", "memory": "2Gi"}});
    assert_eq!(status(&bench, "a")["resources"], resized);
}

#[test]
fn a_sandbox_shows_before_a_pull() {
    for (version, wanted) in [("1.35", false), ("1.36", true)] {
        let mut bench = release(version, &[]);
        bench.apply("a", with(pod_with(json!({})), behaving("{pullFor: 5s}")));
        assert_eq!(
            bench
                .status("a")
                .condition("PodReadyToStartContainers")
                .unwrap()
                .is_true(),
            wanted
        );
    }
}

#[test]
fn events_have_the_words_and_the_references_of_their_release() {
    for (version, ending, uid) in [
        ("1.34", "on machine", None),
        (
            "1.35",
            "on machine and can be accessed by the pod",
            Some("node-0"),
        ),
        (
            "1.37",
            "on machine and can be accessed by the pod",
            Some("uid-0"),
        ),
    ] {
        let mut bench = release(version, &[]);
        bench.apply("a", pod_with(json!({"imagePullPolicy": "IfNotPresent"})));
        assert!(said(&bench, "Pulled")[0].ends_with(ending));
        bench.set_faults([json!({"kind": "condition", "type": "DiskPressure"})]);
        let last = bench.server.events.iter().rfind(|it| it.pod.is_none());
        assert_eq!(last.unwrap().node_uid.as_deref(), uid);
    }
}

#[test]
fn sysctls_and_strict_groups_follow_the_release() {
    let reason = |version, context: Value| {
        let mut bench = release(version, &[]);
        bench.apply(
            "a",
            with(
                pod_with(json!({})),
                json!({"spec": {"securityContext": context}}),
            ),
        );
        bench.status("a").reason
    };
    for name in [
        "net.ipv4.tcp_slow_start_after_idle",
        "net.ipv4.tcp_notsent_lowat",
    ] {
        let context = json!({"sysctls": [{"name": name, "value": "1"}]});
        assert_eq!(
            reason("1.36", context.clone()).as_deref(),
            Some("SysctlForbidden")
        );
        assert_eq!(reason("1.37", context), None);
    }
    assert_eq!(
        reason("1.34", json!({"supplementalGroupsPolicy": "Strict"})),
        None
    );
    assert_eq!(
        release("1.36", &[]).node()["status"]["nodeInfo"]["containerRuntimeVersion"],
        "containerd://2.3.1"
    );
}

#[test]
fn an_init_container_may_restart_the_pod_too() {
    let mut bench = release("1.36", &[]);
    let init = with(
        restarting_all(),
        json!({"name": "init", "image": "app", "command": ["sh", "-c", "sleep 1; exit 42"]}),
    );
    bench.apply(
        "a",
        with(
            pod_with(json!({})),
            json!({"spec": {"restartPolicy": "Never", "initContainers": [init]}}),
        ),
    );
    bench.wait(2.5);
    let now = bench.status("a");
    assert_eq!(
        (now.phase, now.init_container_statuses[0].restart_count),
        (Phase::Pending, 1)
    );
}

#[test]
fn a_pod_that_waits_to_grow_has_its_old_size_after_a_resume() {
    let mut bench = release("1.36", &[]);
    let sized = |cpu: &str| json!({"spec": {"resources": {"requests": {"cpu": cpu}}}});
    bench.apply("a", with(pod_with(json!({})), sized("1")));
    bench.apply("a", sized("9000"));
    bench.resume([]);
    bench.wait(1.0);
    assert_eq!(
        (
            &status(&bench, "a")["phase"],
            &status(&bench, "a")["allocatedResources"]["cpu"]
        ),
        (&json!("Running"), &json!("1"))
    );
}

#[test]
fn from_1_37_a_container_shows_the_health_of_only_its_request() {
    for (version, request, devices) in [
        ("1.36", "slow", 1),
        ("1.37", "slow", 0),
        ("1.37", "fast", 1),
    ] {
        let mut bench = release(version, &[]);
        bench.plug([crate::sim::plugins::driver(crate::DriverState::Connected)]);
        let mut pod = bench.claim_for("a", "split");
        let uses = json!([{"name": "gpu", "request": request}]);
        pod["spec"]["containers"][0]["resources"]["claims"] = uses;
        bench.apply("a", pod);
        assert_eq!(bench.status("a").phase, Phase::Running);
        let shown = &bench.status("a").container_statuses[0].allocated_resources_status;
        assert_eq!(
            shown.iter().flat_map(|it| &it.resources).count(),
            devices,
            "{version} {request}"
        );
    }
}
