//! `invariants` and `repeat`, and the history of a case.

use fauxlet_e2e::{Fauxlet, Objects, eventually, pod};
use serde_json::json;

use super::{Bench, assert_has};
use crate::history::text_of;

/// Takes back the end of a pod whose node is off.
const REGRESS: &str = "- fault: {kind: power-off, nodes: [node-0]}
- patch: {target: pod/web, subresource: status, merge: {status: {containerStatuses: [{name: main, restartCount: 3}]}}}
- patch: {target: pod/web, subresource: status, merge: {status: {containerStatuses: [{name: main, restartCount: 1}]}}}
";

#[tokio::test]
async fn a_finding_fails_only_a_case_that_asks_for_its_rule() {
    let finding = [
        "statuses-only-advance: Pod default/web: its restarts fell from 3 to 1",
        "1 (power-off of node-0)",
    ];
    let cases = "cases: [{name: a}, {name: b, failsAt: statuses-only-advance}, {name: c, failsAt: bindings-fit}]";
    let bench = Bench::with(&format!("{REGRESS}invariants: {{settle: 3s}}\n{cases}"));
    let printed = bench.test(&["s.yaml"], 1).await;
    assert_has(&printed, &finding);
    assert_has(
        &printed,
        &[
            "FAIL  s.yaml [a]",
            "s.yaml:10: the invariants failed",
            "PASS  s.yaml [b]",
            "FAIL  s.yaml [c]",
        ],
    );

    let printed = Bench::with(&format!("{REGRESS}- sleep: 1s"))
        .test(&["s.yaml"], 0)
        .await;
    assert_has(&printed, &finding);
}

#[tokio::test]
async fn a_repeat_counts_its_rounds_and_names_the_one_that_fails() {
    let steps = r#"- repeat:
    times: 30
    every: 10ms
    steps:
    - apply: {apiVersion: v1, kind: ConfigMap, metadata: {name: "c${index}", labels: {a: b}}}
- wait: {get: configmaps, selector: a=b, count: 30}
- repeat: {times: 5, steps: [{run: "echo round ${index}; test ${index} -lt 2"}]}"#;
    let printed = Bench::with(steps).test(&["s.yaml"], 1).await;
    assert_has(
        &printed,
        &[
            "step 6 (repeat) failed",
            "in the `run` of line 13, at the index 2",
            "round 2",
        ],
    );
    assert!(!printed.contains("round 1"), "{printed}");
}

#[tokio::test]
async fn a_case_on_a_shared_cluster_records_its_own_and_no_more() {
    let up = Fauxlet::up("pools: [{name: theirs}]").await;
    let objects = Objects::new(up.client());
    objects.apply(pod("their-pod", json!({}))).await;
    let steps = r#"- apply:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: toys.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Toy, plural: toys}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  - {apiVersion: example.com/v1, kind: Toy, metadata: {name: my-toy}}
  - {apiVersion: v1, kind: Secret, metadata: {name: my-login}, stringData: {password: hunter-two}}
- run: kubectl label toy my-toy colour=teal; kubectl get secret my-login -o yaml; echo hunter-two
- run: until test -e met; do sleep 0.1; done
- wait: {get: toy/my-toy, path: .metadata.labels.colour, equals: red, within: 1s}"#;
    let bench = Bench::with(steps);
    let child = bench
        .command(&["s.yaml", "--kubeconfig", up.kubeconfig().to_str().unwrap()])
        .spawn();
    eventually(
        "the cluster's own fauxlet to meet the new kind",
        async || {
            anyhow::ensure!(text_of(up.dir()).contains("Toy.example.com"));
            Ok(())
        },
    )
    .await;
    bench.write("met", "");
    let printed =
        String::from_utf8(child.unwrap().wait_with_output().await.unwrap().stdout).unwrap();
    let [kept] = &super::kept_histories(&printed)[..] else {
        panic!("{printed}")
    };
    let text = text_of(kept);
    assert_has(
        &text,
        &[
            "Toy.example.com",
            r#""colour":"teal""#,
            "my-login",
            "password: (hidden)",
            r#""outcome":"failed""#,
        ],
    );
    for other in [
        "their-pod",
        "theirs-0",
        "hunter-two",
        "aHVudGVyLXR3bw",
        "kube-system",
    ] {
        assert!(
            !text.contains(other),
            "{other} in {:?}",
            text.lines().find(|it| it.contains(other))
        );
    }
}
