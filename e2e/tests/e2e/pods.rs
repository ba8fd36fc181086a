//! Pods as the API server sees them: what they do, what they cost, and their addresses.

use std::collections::BTreeSet;
use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;

use fauxlet_e2e::{Fauxlet, Objects, pod, short_temp_dir};
use k8s_openapi::jiff::Timestamp;
use kube::api::PostParams;
use serde_json::{Value, json};

const AUDIT_POLICY: &str = "
apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
- {level: Metadata, verbs: [patch, update], resources: [{group: '', resources: [pods/status]}]}
";

/// The addresses that a /28 has for pods: all but its first two and its last.
const ADDRESSES: usize = 13;

#[tokio::test]
async fn pods_run_as_their_manifests_say() {
    let dir = short_temp_dir();
    let (policy, audit) = (dir.path().join("policy"), dir.path().join("audit"));
    fs::write(&policy, AUDIT_POLICY).unwrap();
    let fleet = json!({
        "pools": [{"name": "node", "count": 2}, {"name": "net", "count": 3}, {"name": "odd"}],
        "behaviors": [
            {"match": {"labels": {"app": "train"}}, "runFor": "1s", "exitCode": 7},
            {"match": {"labels": "app"}, "exitCode": 8},
        ],
        "controlPlane": {
            "apiServer": {"args": [
                format!("--audit-policy-file={}", policy.display()),
                format!("--audit-log-path={}", audit.display()),
            ]},
            "controllerManager": {"args": [
                "--cluster-cidr=10.128.0.0/16",
                "--node-cidr-mask-size=28",
            ]},
        },
    });
    let fauxlet = Fauxlet::up(&fleet.to_string()).await;
    let objects = Objects::new(fauxlet.client());

    // A node's first pod waits for its address range, and for the cluster's certificate.
    for node in ["node-0", "node-1"] {
        let first = pod(node, json!({"spec": {"nodeName": node}}));
        objects.apply(first).await;
        objects.phase(node, "Running").await;
    }
    let quick: Vec<_> = (0..10).map(|n| format!("quick-{n}")).collect();
    for name in &quick {
        objects.apply(pod(name, in_pool("node", json!({})))).await;
        objects.phase(name, "Running").await;
    }
    tokio::join!(
        a_sleeping_job_takes_its_time(&objects),
        the_first_behavior_that_applies_wins(&objects),
        a_bad_annotation_gives_a_warning(&objects),
        addresses_are_unique_and_used_again(&objects),
        odd_pods_harm_nothing(&fauxlet, &objects),
    );
    // Counted last, so that a late second write shows too.
    for name in &quick {
        assert_eq!(status_writes(&audit, name), 1, "{name}");
    }
}

/// The requests to write a pod's status that the API server has had from others than the scheduler.
fn status_writes(audit: &Path, pod: &str) -> usize {
    let log = fs::read_to_string(audit).unwrap();
    let requests = log.lines().flat_map(serde_json::from_str::<Value>);
    let by_scheduler = |request: &Value| request["userAgent"].to_string().contains("scheduler");
    let counts = |request: &Value| request["objectRef"]["name"] == pod && !by_scheduler(request);
    requests.filter(counts).count()
}

fn in_pool(pool: &str, mut overrides: Value) -> Value {
    overrides["spec"]["nodeSelector"] = json!({"fauxlet.dev/pool": pool});
    overrides
}

/// How a pod's only container ended: its exit code, and the seconds that it ran for.
fn ending(pod: &Value) -> (i64, i64) {
    let end = &pod["status"]["containerStatuses"][0]["state"]["terminated"];
    let second = |field: &str| {
        let time: Timestamp = serde_json::from_value(end[field].clone()).expect("a time");
        time.as_second()
    };
    let code = end["exitCode"].as_i64().expect("an exit code");
    (code, second("finishedAt") - second("startedAt"))
}

async fn a_sleeping_job_takes_its_time(objects: &Objects) {
    let container = json!({"command": ["sleep", "5"]});
    let overrides = json!({"container": container, "spec": {"restartPolicy": "Never"}});
    let template = json!({"spec": pod("", in_pool("node", overrides))["spec"]});
    let job = json!({
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {"name": "nap"},
        "spec": {"template": template},
    });
    objects.apply(job).await;
    let is_complete = |job: &Value| job["status"]["completionTime"].is_string();
    objects.until("job", "nap", is_complete).await;
    let pods = objects.select("pod", "job-name=nap").await;
    assert_eq!(pods.iter().map(ending).collect::<Vec<_>>(), [(0, 5)]);
}

async fn the_first_behavior_that_applies_wins(objects: &Objects) {
    let annotated = |behavior: &str| json!({"labels": {"app": "train"}, "annotations": {"fauxlet.dev/behavior": behavior}});
    let cases = [
        ("yaml", annotated("runFor: 2s\nexitCode: 3"), (3, 2)),
        (
            "json",
            annotated(r#"{"containers": {"main": {"oomKilled": true}}}"#),
            (137, 0),
        ),
        ("first-rule", json!({"labels": {"app": "train"}}), (7, 1)),
        ("second-rule", json!({"labels": {"app": "other"}}), (8, 0)),
        ("command", json!({}), (9, 0)),
    ];
    for (name, metadata, _) in &cases {
        let overrides = json!({
            "metadata": metadata,
            "container": {"command": ["sh", "-c", "echo failing; exit 9"]},
            "spec": {"restartPolicy": "Never"},
        });
        objects.apply(pod(name, in_pool("node", overrides))).await;
    }
    for (name, _, expected) in cases {
        assert_eq!(
            ending(&objects.phase(name, "Failed").await),
            expected,
            "{name}"
        );
    }
}

async fn a_bad_annotation_gives_a_warning(objects: &Objects) {
    let annotations = json!({"fauxlet.dev/behavior": "{runFro: 1s, exitCode: 1}"});
    let overrides = json!({"metadata": {"annotations": annotations}});
    objects.apply(pod("typo", in_pool("node", overrides))).await;
    let event = objects.event("typo", "InvalidBehavior").await;
    assert_eq!(event["type"], "Warning");
    let message = event["message"].as_str().unwrap();
    assert!(message.contains("did you mean runFor?"), "{message}");
    let pod = objects.phase("typo", "Running").await;
    let container = &pod["status"]["containerStatuses"][0];
    assert_eq!(
        (&container["ready"], &container["restartCount"]),
        (&json!(true), &json!(0))
    );
}

async fn address_on(objects: &Objects, node: &str, name: &str) -> Ipv4Addr {
    objects
        .apply(pod(name, json!({"spec": {"nodeName": node}})))
        .await;
    let pod = objects.phase(name, "Running").await;
    serde_json::from_value(pod["status"]["podIP"].clone()).expect("an address")
}

async fn addresses_are_unique_and_used_again(objects: &Objects) {
    let mut seen = BTreeSet::new();
    for node in ["net-0", "net-1", "net-2"] {
        let has_range = |node: &Value| node["spec"]["podCIDR"].is_string();
        let object = objects.until("node", node, has_range).await;
        let range = object["spec"]["podCIDR"].as_str().unwrap();
        let network: Ipv4Addr = range.strip_suffix("/28").unwrap().parse().unwrap();
        // The last pod finds the range used up.
        let mut addresses = Vec::new();
        for index in 0..=ADDRESSES {
            let address = address_on(objects, node, &format!("{node}-{index}")).await;
            let is_inside = address.to_bits() & !0xf == network.to_bits();
            assert_eq!(is_inside, index < ADDRESSES, "{address} and {range}");
            assert!(seen.insert(address), "two pods have {address}");
            addresses.push(address);
        }
        let old = format!("{node}-5");
        objects.delete("pod", &old).await;
        objects.gone("pod", &old).await;
        assert_eq!(
            address_on(objects, node, &format!("{node}-new")).await,
            addresses[5]
        );
    }
}

/// Each of these passes the API server's validation.
async fn odd_pods_harm_nothing(fauxlet: &Fauxlet, objects: &Objects) {
    let on_node = |name: &str, mut overrides: Value| {
        overrides["spec"]["nodeName"] = json!("odd-0");
        pod(name, overrides)
    };
    objects.apply(on_node("before", json!({}))).await;
    objects.phase("before", "Running").await;

    let huge = json!({"container": {"resources": {"requests": {"cpu": "1e40", "memory": "9e99"}}}});
    objects.apply(on_node("huge", huge)).await;
    assert_eq!(
        objects.phase("huge", "Failed").await["status"]["reason"],
        "OutOfcpu"
    );
    let probe = json!({
        "exec": {"command": ["true"]},
        "initialDelaySeconds": i32::MAX,
        "periodSeconds": i32::MAX,
        "failureThreshold": i32::MAX,
    });
    let endless = json!({
        "container": {"command": ["sleep", "9".repeat(400)], "livenessProbe": probe},
        "spec": {"activeDeadlineSeconds": i32::MAX, "terminationGracePeriodSeconds": i64::MAX},
    });
    objects.apply(on_node("endless", endless)).await;
    objects.phase("endless", "Running").await;

    // The last hours of the year 9999 are past the times that fauxlet can read.
    objects
        .apply(pod(
            "unreadable",
            json!({"spec": {"schedulerName": "none"}}),
        ))
        .await;
    let condition =
        json!({"type": "Far", "status": "True", "lastProbeTime": "9999-12-31T23:59:59Z"});
    let status = json!({"status": {"conditions": [condition]}});
    objects.patch("pod/status", "unreadable", status).await;
    let binding = json!({"metadata": {"name": "unreadable"}, "target": {"name": "odd-0"}});
    let pods =
        kube::Api::<k8s_openapi::api::core::v1::Pod>::namespaced(fauxlet.client(), "default");
    let params = PostParams::default();
    let bound = pods.create_subresource::<_, Value>("binding", "unreadable", &params, &binding);
    bound.await.unwrap();
    let refused = objects.phase("unreadable", "Failed").await;
    let message = refused["status"]["message"].as_str().unwrap();
    assert!(
        message.contains("fauxlet cannot read this pod"),
        "{message}"
    );
    objects.delete("pod", "unreadable").await;
    objects.gone("pod", "unreadable").await;

    objects.apply(on_node("after", json!({}))).await;
    objects.phase("after", "Running").await;
    let before = objects.get("pod", "before").await;
    let container = &before["status"]["containerStatuses"][0];
    assert_eq!(
        (&container["ready"], &container["restartCount"]),
        (&json!(true), &json!(0))
    );
    assert_eq!(fauxlet.get("/v1/nodes/odd-0").await.json["ready"], true);
}
