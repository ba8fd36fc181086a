//! Faults on programs, faults that wait or recur, and `chaos`.

use fauxlet_e2e::{Fauxlet, go_program};
use serde_json::{Value, json};

use super::{Bench, assert_has, repository};

/// Runs these steps beside an operator of `e2e/go/cmd/operator`, which has its bug. `${shop}` is a widget.
async fn beside(operator: &str, steps: &str, code: i32) -> String {
    let (program, kinds) = (
        go_program("operator"),
        repository("e2e/operators/widgets.yaml"),
    );
    let head = format!(
        "fleet: {{pools: [{{name: node, count: 2}}]}}
vars:
  shop: {{apiVersion: example.com/v1, kind: Widget, metadata: {{name: shop}}, spec: {{size: 2}}}}
steps:
- apply: {kinds:?}
- {{name: operator, start: [{program:?}, {operator}]}}
"
    );
    let bench = Bench::new();
    bench.write("s.yaml", &(head + steps));
    bench.test(&["s.yaml"], code).await
}

#[tokio::test]
async fn a_kill_comes_between_two_writes_and_a_write_fails_before_or_after_its_effect() {
    let steps = r#"- {name: kill, fault: {kind: program-kill, write: 1}}
- apply: ${shop}
- wait: {fault: kill, state: recovered}
- wait: {get: secret/shop, exists: true}
- {name: lost, fault: {kind: write-error, objects: secrets, times: 1, takesEffect: true}}
- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: lost}}
- wait: {output: operator, matches: injected fault, count: 1}
- wait: {get: secret/lost, exists: true}
- {name: refused, fault: {kind: write-error, program: operator, verb: create}}
- apply: {apiVersion: example.com/v1, kind: Widget, metadata: {name: refused}}
- wait: {output: operator, matches: injected fault, count: {atLeast: 3}}
- wait: {get: secrets, path: .metadata.name, equals: [lost, shop]}
- recover: 1s
- wait: {get: configmaps, selector: example.com/widget, path: .metadata.name, equals: [refused]}
- wait: {fault: lost, path: ".progress[0].hits", equals: 1}"#;
    beside("issuer", steps, 0).await;
}

#[tokio::test]
async fn a_watch_lags_or_breaks_and_catches_up() {
    let steps = r#"- apply: ${shop}
- wait: {get: configmap/shop-part-1, exists: true}
- {name: broken, fault: {kind: watch-break, objects: widgets}}
- patch: {target: widget/shop, merge: {spec: {size: 3}}}
- hold: {get: configmaps, selector: example.com/widget, count: 2, for: 2s}
- heal: broken
- wait: {get: configmap/shop-part-2, exists: true}
- wait: {fault: broken, state: recovered}
- {name: late, fault: {kind: watch-lag, objects: configmaps}}
- patch: {target: widget/shop, merge: {spec: {size: 4}}}
- wait: {output: operator, matches: '"shop-part-[23]" already exists', count: {atLeast: 3}}
- heal: late
- patch: {target: widget/shop, merge: {spec: {size: 0}}}
- wait: {get: configmaps, selector: example.com/widget, count: 0}"#;
    beside("janitor", steps, 0).await;
}

#[tokio::test]
async fn a_program_may_end_only_while_it_is_cut_off() {
    let program = "- {name: writer, start: 'until test -e armed; do sleep 0.1; done; echo began; test -e go || exit 0; kubectl create secret generic s || exit 1; echo made; exec sleep 600'}\n";
    let steps = "- wait: {output: writer, equals: began, count: {atLeast: 2}}\n- run: touch go\n- wait: {output: writer, matches: injected fault}\n- heal: cut\n- wait: {output: writer, equals: made}";
    let cut = "- {name: cut, fault: {kind: write-error, program: writer}}\n";
    Bench::with(&format!("{program}{cut}- run: touch armed\n{steps}"))
        .test(&["s.yaml"], 0)
        .await;

    let once = cut.replace("program: writer", "program: writer, times: 1");
    let printed = Bench::with(&format!("{program}{once}- run: touch armed\n{steps}"))
        .test(&["s.yaml"], 1)
        .await;
    assert_has(
        &printed,
        &["step 4 (writer) failed", "the program ended early"],
    );
}

#[tokio::test]
async fn the_scheduler_gets_a_gate_if_a_fault_names_it() {
    let steps = "- {name: deaf, fault: {kind: watch-lag, program: scheduler, objects: pods}}
- apply: {apiVersion: v1, kind: Pod, metadata: {name: late}, spec: {containers: [{name: main, image: web}]}}
- hold: {get: pod/late, path: .spec.nodeName, exists: false, for: 1s}
- {name: kill, fault: {kind: program-kill, program: scheduler, objects: pods/binding}}
- heal: deaf
- wait: {fault: kill, state: recovered}
- wait: {get: pod/late, path: .status.phase, equals: Running}";
    Bench::with(steps).test(&["s.yaml"], 0).await;
}

#[tokio::test]
async fn a_fault_waits_for_its_check_and_must_come_unless_it_is_healed() {
    let steps = r#"- name: aimed
  fault: {kind: container-exit, nodes: ["${node}"], pod: late, when: {get: pods, fields: "metadata.name=late,status.phase=Running", path: .spec.nodeName, exists: true, save: node}}
- {name: spared, fault: {kind: power-off, count: 1, when: {get: secret/never, exists: true}}}
- wait: {fault: aimed, path: .state, equals: pending}
- apply: {apiVersion: v1, kind: Pod, metadata: {name: late}, spec: {containers: [{name: main, image: web}]}}
- wait: {get: pod/late, path: ".status.containerStatuses[0].restartCount", equals: 1}
- heal: spared
- wait: {fault: spared, state: recovered}
- fault: {kind: power-off, count: 1, when: {get: secret/never, exists: true}}"#;
    let printed = Bench::with(steps).test(&["s.yaml"], 1).await;
    assert_has(
        &printed,
        &["step 11 (fault) failed", "its `when` never passed"],
    );
}

#[tokio::test]
async fn chaos_draws_from_its_faults_and_leaves_all_well() {
    let steps = r#"- chaos: {for: 1ms, faults: {kind: reboot, graceful: false}}
- wait: {get: pod/web, path: ".status.containerStatuses[0].restartCount", equals: 1}
- chaos: {for: 3s, every: 200ms, faults: [{kind: reboot, graceful: false, weight: 5}, delete-node, gpu-xid]}
- hold: {node: node-0, path: .ready, equals: true, for: 1ms}
- wait: {get: pod/web, path: ".status.containerStatuses[0].restartCount", atLeast: 2}
- chaos: {until: done, faults: program-kill}
- {name: done, sleep: 1ms}
- chaos: {for: 1ms, faults: gpu-xid}"#;
    // The first draw, which alone is sure to be made, is a reboot.
    let printed = Bench::with(steps).test(&["s.yaml", "--seed", "2"], 1).await;
    assert_has(
        &printed,
        &[
            "faults that chaos has brought: 1",
            "step 11 (chaos) failed",
            "none of its faults fits",
            "no built-in GPU",
        ],
    );
}

#[tokio::test]
async fn a_running_fleet_takes_racks_rounds_random_devices_and_chaos() {
    let fleet = "pools: [{name: gpu, count: 6, topology: [{label: rack, size: 2}], devicePlugins: [{count: 4}]}]";
    let up = Fauxlet::up(fleet).await;
    let nodes =
        async |fault| up.fault_reaches(up.inject(fault).await, "recovered").await["nodes"].clone();
    let beside = nodes(json!({"kind": "kubelet-restart", "nodes": ["gpu-3"], "by": "rack"})).await;
    assert_eq!(beside, json!(["gpu-2", "gpu-3"]));
    let drawn = nodes(json!({"kind": "partition", "by": "rack", "count": 2, "for": "1ms..20ms", "after": "0s..20ms"})).await;
    assert_eq!(drawn.as_array().unwrap().len(), 4);
    up.post("/v1/faults", json!({"kind": "reboot", "by": "row"}))
        .await
        .expect(409);

    let some =
        |count| json!({"kind": "device-unhealthy", "nodes": ["gpu-0"], "deviceCount": count});
    up.post("/v1/faults", some(5)).await.expect(409);
    up.fault_reaches(up.inject(some(3)).await, "active").await;
    let api = kube::Api::<k8s_openapi::api::core::v1::Node>::all(up.client());
    assert_eq!(
        json!(api.get("gpu-0").await.unwrap())["status"]["allocatable"]["nvidia.com/gpu"],
        "1"
    );

    let id = up
        .inject(json!({"kind": "kubelet-restart", "count": 1, "every": "100ms", "seed": 1}))
        .await;
    fauxlet_e2e::eventually("rounds on three nodes", || async {
        let journal = up.get("/v1/journal?limit=1000").await.expect(200);
        let hits = journal["items"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["fault"] == id);
        let hit = std::collections::BTreeSet::from_iter(hits.filter_map(|it| it["node"].as_str()));
        anyhow::ensure!(hit.len() >= 3, "{hit:?}");
        Ok(())
    })
    .await;
    assert_eq!(
        up.get(&format!("/v1/faults/{id}")).await.expect(200)["state"],
        "active"
    );
    up.cli(&["heal", "--wait"]).await.success();

    let chaos = [
        "chaos",
        "--for",
        "2s",
        "--every",
        "200ms",
        "--faults",
        "partition=2,power-off",
        // Its first draw is a partition.
        "--seed=1",
    ];
    assert_has(
        &up.cli(&chaos).await.success(),
        &["partition of", "all have recovered"],
    );
    let faults = up.get("/v1/faults").await.expect(200);
    let is_over = |it: &Value| it["state"] == "recovered";
    assert!(
        faults["items"].as_array().unwrap().iter().all(is_over),
        "{faults}"
    );
}
