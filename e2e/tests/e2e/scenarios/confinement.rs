//! On a given cluster, a case's pods stay on its nodes, and its folder keeps no credentials.

use std::fs;

use fauxlet_e2e::Fauxlet;

use super::{Bench, assert_has};

/// The cluster's own nodes have no taint, and far more room than the case's.
const OUTSIDE: &str = "pools: [{name: real, count: 2, capacity: {cpu: 500, memory: 4Ti}}]";

/// Pods that `apply` knows nothing of. The steps after these may use `${kubectl}`.
const STEPS: &str = r#"- run: |
    set -e
    ${kubectl} run bare --image=app --labels=made=yes
    ${kubectl} create -f - <<END
    apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: agent}
    spec:
      selector: {matchLabels: {made: agent}}
      template: {metadata: {labels: {made: agent}}, spec: {containers: [{name: main, image: app}]}}
    END
- wait: {get: pods, selector: made, path: .status.phase, equals: Running, count: 2}
- wait: {get: pods, path: .spec.nodeName, equals: node-0}
"#;

const NAMED: &str = r#"'--overrides={"apiVersion": "v1", "spec": {"nodeName": "real-0"}}'"#;

async fn bench(cluster: &Fauxlet, more: &str) -> Bench {
    let kubectl = cluster.dir().join("kubectl");
    Bench::with(&format!("{STEPS}{more}\nvars: {{kubectl: {kubectl:?}}}"))
}

#[tokio::test]
async fn no_pod_gets_onto_another_node_and_keep_leaves_no_credentials() {
    let cluster = Fauxlet::up(OUTSIDE).await;
    let steps = format!(
        r#"- run: {{command: ['${{kubectl}}', run, named, --image=app, {NAMED}], exitCode: 1}}
- apply: {{apiVersion: v1, kind: Pod, metadata: {{name: bound}}, spec: {{schedulerName: mine, containers: [{{name: main, image: app}}]}}}}
- run:
    command: |
      echo '{{apiVersion: v1, kind: Binding, metadata: {{name: bound}}, target: {{name: real-0}}}}' | ${{kubectl}} create -f -
    exitCode: 1
- run: ['${{kubectl}}', run, other, --namespace=default, --image=app, {NAMED}]"#
    );
    let bench = bench(&cluster, &steps).await;
    let kubeconfig = cluster.kubeconfig();
    let args = [
        "s.yaml",
        "-v",
        "--keep",
        "--kubeconfig",
        kubeconfig.to_str().unwrap(),
    ];
    let output = bench.command(&args).output().await.unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert_has(&printed, &["1 passed"]);
    assert_eq!(
        printed.matches("may run only on its own nodes").count(),
        2,
        "{printed}"
    );
    assert!(!printed.contains("cannot refuse"), "{printed}");

    let limits = [
        "kubectl",
        "get",
        "pod/other",
        "-o=jsonpath={..containers..resources}",
    ];
    assert_eq!(cluster.cli(&limits).await.success(), "{}");
    let mut kept = fs::read_dir(bench.dir.path().join("t")).unwrap();
    let kept = kept.next().unwrap().unwrap().path();
    assert!(kept.join("fleet.json").exists() && !kept.join("kubeconfig").exists());
}

#[tokio::test]
async fn a_cluster_without_policies_says_so_and_a_stray_fails_the_case() {
    let cluster = Fauxlet::with(OUTSIDE)
        .args(&["--kubernetes", "1.18"])
        .start()
        .await;
    let steps = format!("- run: ['${{kubectl}}', run, named, --image=app, {NAMED}]");
    let kubeconfig = cluster.kubeconfig();
    let args = ["s.yaml", "--kubeconfig", kubeconfig.to_str().unwrap()];
    let printed = bench(&cluster, &steps).await.test(&args, 1).await;
    assert_has(
        &printed,
        &["pod/named was put on real-0", "takes Kubernetes 1.30"],
    );
}
