//! Files that must pass, and files that must not.

use std::fs;

use fauxlet_e2e::Fauxlet;

use super::{Bench, assert_has};

#[tokio::test]
async fn a_slip_in_a_fixed_word_neither_passes_nor_satisfies_fails_at() {
    let cluster = Fauxlet::up("pools: []").await;
    let kubeconfig = cluster.kubeconfig();
    let steps = "- apply:
    apiVersion: v1
    kind: Event
    metadata: {name: a}
    involvedObject: {kind: Pod, name: web, namespace: '${namespace}'}
    reason: Reconciled
- hold: {get: pod/web, path: .metadata.name, notEquals: Web, for: 10ms}
- hold: {events: pod/web, reason: Evicted, count: 0, for: 10ms}
- hold: {events: pod/web, reason: Backoff, count: 0, neverSeen: true, for: 10ms}
- {name: check, hold: '${check}'}
cases:
- {name: kubelet, vars: {check: {events: pod/web, reason: Backoff, equals: 0, for: 10ms}}}
- {name: shown, vars: {check: {events: pod/web, reason: Reconcilled, count: 0, for: 10ms}}}
- {name: schema, vars: {check: {get: pod/web, path: .spec.dnsPolicy, notEquals: Defualt, for: 10ms}}}
- {name: fails, failsAt: check, vars: {check: {get: pod/web, path: .status.phase, equals: running, for: 10ms}}}
- {name: right, failsAt: check, vars: {check: {get: pod/web, path: .status.phase, notEquals: Running, for: 10ms}}}";
    let kubeconfig = kubeconfig.to_str().unwrap();
    let args = ["s.yaml", "--jobs", "5", "--kubeconfig", kubeconfig];
    let printed = Bench::with(steps).test(&args, 1).await;
    let causes = [
        "never seen Backoff, so the check proves nothing; did you mean BackOff?",
        "did you mean Reconciled?",
        "did you mean Default?",
        "did you mean Running?",
        "PASS  s.yaml [right]",
        "1 passed, 4 failed",
    ];
    assert_has(&printed, &causes);
}

#[tokio::test]
async fn a_hold_after_a_fault_sees_a_passing_harm_but_no_half_done_effect() {
    let steps = r#"- scale: {pool: node, count: 3}
- wait: {get: nodes, path: &ready '..conditions[?(@.type=="Ready")].status', equals: true, count: 3}
- fault: {kind: condition, pool: node, type: Odd}
- hold: {get: nodes, path: '..conditions[?(@.type=="Odd")].status', equals: true, for: 10ms}
- fault: '${fault}'
- {name: check, hold: '${check}'}
cases:
- name: harm
  failsAt: check
  vars:
    fault: {kind: condition, pool: node, type: Ready, for: 1ms}
    check: {get: nodes, path: *ready, equals: true, for: 10ms}
- name: staggered
  failsAt: check
  vars:
    fault: {kind: condition, pool: node, type: Odd, status: "False", stagger: 1h}
    check: {get: nodes, path: '..conditions[?(@.type=="Odd")].status', equals: false, for: 10ms}"#;
    let printed = Bench::with(steps).test(&["s.yaml"], 1).await;
    let parts = [
        "PASS  s.yaml [harm]",
        "broken:    at ",
        "had not taken hold on every node",
    ];
    assert_has(&printed, &parts);
}

#[tokio::test]
async fn manifests_and_scripts_mean_what_they_do_to_kubectl() {
    let steps = r#"- apply: plain
- wait: {get: pod/plain, path: .spec.automountServiceAccountToken, equals: false}
- apply: built/overlay
- wait: {get: configmap/dev-settings, path: .data.code, equals: is 3}
- delete: built/overlay
- delete: {target: plain/pod.yaml, force: true}
- wait: {get: configmap/dev-settings, exists: false, within: 0s}
- wait: {get: pod/plain, exists: false, within: 0s}
- run: [kubectl, run, nested, --image=app, --restart=Never, --command, --, sh, -c, "exit ${code}"]
- wait: {get: pod/nested, path: ..terminated.exitCode, equals: 3}
- run: printf 'last words'
- {name: again, delete: plain}
vars: {code: 3}"#;
    let bench = Bench::with(steps);
    for folder in ["plain", "built/overlay"] {
        fs::create_dir_all(bench.dir.path().join(folder)).unwrap();
    }
    let spec = "{automountServiceAccountToken: no, containers: [{name: main, image: app}]}";
    let pod = format!("{{apiVersion: v1, kind: Pod, metadata: {{name: plain}}, spec: {spec}}}");
    bench.write("plain/pod.yaml", &pod);
    bench.write(
        "built/overlay/kustomization.yaml",
        "namePrefix: dev-\nresources: [settings.yaml]",
    );
    let settings =
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {code: 'is ${code}'}}";
    bench.write("built/overlay/settings.yaml", settings);
    let parts = [
        "   |  pod/nested created\n",
        "   |  last words\n",
        "(again) failed\n      found none of the objects",
    ];
    assert_has(&bench.test(&["s.yaml", "-v"], 1).await, &parts);
}

#[tokio::test]
async fn a_failure_names_no_file_that_has_been_removed() {
    let bench = Bench::new();
    let fleet = "fleet: {controlPlane: {etcd: {args: [--name=other]}}}";
    bench.write("s.yaml", &format!("{fleet}\nsteps: [sleep: 1s]"));
    let printed = bench.test(&["s.yaml"], 3).await;
    assert_has(&printed, &["The end of etcd.log:"]);
    assert!(
        !printed.contains(bench.dir.path().to_str().unwrap()),
        "{printed}"
    );
}
