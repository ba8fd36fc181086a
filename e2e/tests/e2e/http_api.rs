//! The routes: nodes, pools, the life of a fault, the journal and metrics.

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Signal, eventually};
use k8s_openapi::api::core::v1::Node;
use kube::Api;
use kube::api::Patch;
use serde_json::{Value, json};

use crate::lifecycle::names;

/// One field of each member of an array.
fn each(array: &Value, field: &str) -> Vec<Value> {
    let members = array
        .as_array()
        .unwrap_or_else(|| panic!("{array} is no array"));
    members.iter().map(|member| member[field].clone()).collect()
}

async fn nodes_become(up: &Fauxlet, expected: &[&str]) {
    eventually(&format!("the nodes {expected:?}"), || async {
        let (found, listed) = (names::<Node>(up).await, up.get("/v1/nodes").await.json);
        ensure!(found == expected, "in the cluster: {found:?}");
        ensure!(each(&listed["items"], "name") == expected, "{listed}");
        ensure!(
            each(&listed["items"], "settled")
                .iter()
                .all(|settled| settled == true),
            "{listed}"
        );
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn nodes_are_listed_in_pages() {
    let up =
        Fauxlet::up("pools: [{name: b}, {name: a, count: 11, devicePlugins: [{count: 2}]}]").await;
    let first = up.get("/v1/nodes?limit=10").await.expect(200);
    assert_eq!(
        (&first["total"], &first["next"]),
        (&json!(12), &json!("a-9"))
    );
    let second = up.get("/v1/nodes?limit=10&after=a-9").await.expect(200);
    assert_eq!(each(&second["items"], "name"), ["a-10", "b-0"]);
    assert_eq!(second.get("next"), None);
    assert_eq!(
        each(&up.get("/v1/nodes?pool=b").await.json["items"], "name"),
        ["b-0"]
    );

    let node = up.get("/v1/nodes/a-3").await.expect(200);
    let status = Api::<Node>::all(up.client())
        .get("a-3")
        .await
        .unwrap()
        .status
        .unwrap();
    assert_eq!(node["bootId"], status.node_info.unwrap().boot_id);
    assert_eq!(each(&node["devices"], "healthy"), [true, true]);
    assert_eq!(node["transport"], "unix");
    assert_eq!(up.get("/v1/fleet").await.json["settledNodes"], 12);
}

#[tokio::test]
async fn pools_change_and_a_second_start_resumes_them() {
    let mut up =
        Fauxlet::up("pools: [{name: a, count: 3, devicePlugins: [{count: 2}]}, {name: b}]").await;
    let added = json!({"count": 2, "labels": {"zone": ["x", "y"]}, "draDrivers": [{}]});
    up.put("/v1/pools/c", added.clone()).await.expect(201);
    let printed = up.put("/v1/pools/c", added).await.expect(200);
    assert_eq!(
        up.put("/v1/pools/c", printed.clone()).await.expect(200),
        printed
    );
    up.put("/v1/pools/c", json!({"count": 3, "labels": {"zone": "z"}}))
        .await
        .expect(409);

    let scaled = up.put("/v1/pools/a", json!({"count": 1})).await.expect(200);
    assert_eq!(scaled["devicePlugins"][0]["count"], 2);
    up.delete("/v1/pools/b").await.expect(204);
    up.delete("/v1/pools/b").await.expect(404);
    nodes_become(&up, &["a-0", "c-0", "c-1"]).await;
    let has_folder = |node: &str| up.dir().join("nodes").join(node).exists();
    assert_eq!(["a-0", "a-1", "b-0"].map(has_folder), [true, false, false]);

    up.restart(Signal::SIGKILL).await;
    nodes_become(&up, &["a-0", "c-0", "c-1"]).await;
    assert_eq!(up.get("/v1/pools/c").await.json, printed);

    up.set_fleet("pools: [{name: d}]");
    up.restart(Signal::SIGTERM).await;
    nodes_become(&up, &["c-0", "c-1", "d-0"]).await;
}

#[tokio::test]
async fn a_pool_shrinks_while_the_api_server_is_down() {
    let up = Fauxlet::up("pools: [{name: a, count: 2}]").await;
    let outage = json!({"kind": "control-plane-stop", "component": "apiServer"});
    let (first, second) = (up.inject(outage.clone()).await, up.inject(outage).await);
    up.fault_reaches(second, "active").await;
    up.put("/v1/pools/a", json!({"count": 1})).await.expect(200);
    up.heal(first).await;
    assert_eq!(
        up.fault_reaches(first, "recovering").await["state"],
        "recovering"
    );
    assert!(
        up.client().apiserver_version().await.is_err(),
        "the second fault still holds it"
    );
    up.heal(second).await;
    up.fault_reaches(first, "recovered").await;
    nodes_become(&up, &["a-0"]).await;
}

#[tokio::test]
async fn a_fault_chooses_its_nodes() {
    let up = Fauxlet::up("pools: [{name: a, count: 10, labels: {zone: [x, y]}}, {name: b}]").await;
    let chosen = async |mut choice: Value| {
        choice["kind"] = json!("partition");
        choice["after"] = json!("1h");
        up.post("/v1/faults", choice).await.expect(201)
    };
    assert_eq!(
        chosen(json!({"nodes": ["b-0", "a-2"]})).await["nodes"],
        json!(["b-0", "a-2"])
    );
    assert_eq!(chosen(json!({"pool": "b"})).await["nodes"], json!(["b-0"]));
    assert_eq!(
        chosen(json!({"selector": "zone=y"})).await["nodes"],
        json!(["a-1", "a-3", "a-5", "a-7", "a-9"])
    );

    let drawn = chosen(json!({"pool": "a", "percent": 25})).await;
    assert_eq!(drawn["nodes"].as_array().unwrap().len(), 3);
    assert_eq!(
        chosen(json!({"pool": "a", "count": 3, "seed": drawn["seed"]})).await["nodes"],
        drawn["nodes"]
    );

    let label = Patch::Merge(json!({"metadata": {"labels": {"late": "yes"}}}));
    Api::<Node>::all(up.client())
        .patch("a-4", &Default::default(), &label)
        .await
        .unwrap();
    eventually("a label that a user added to choose its node", || async {
        let reply = up
            .post(
                "/v1/faults",
                json!({"kind": "partition", "selector": "late", "after": "1h"}),
            )
            .await;
        ensure!(reply.json["nodes"] == json!(["a-4"]), "{}", reply.text);
        Ok(())
    })
    .await;

    up.delete("/v1/faults").await.expect(204);
    let spared = up.fault_reaches(1, "recovered").await;
    assert_eq!(spared.get("activeAt"), None, "{spared}");
}

#[tokio::test]
async fn a_fault_goes_through_its_states_on_each_node() {
    let up = Fauxlet::up("pools: [{name: a, count: 3}]").await;
    let rolling = up
        .inject(json!({"kind": "reboot", "nodes": ["a-1", "a-0"], "stagger": "1h", "for": "100ms"}))
        .await;
    let fault = eventually("the first node to recover", || async {
        let fault = up.get(&format!("/v1/faults/{rolling}")).await.json;
        ensure!(
            each(&fault["progress"], "state") == ["recovered", "pending"],
            "{fault}"
        );
        Ok(fault)
    })
    .await;
    assert_eq!(fault["state"], "pending");
    let time = |name: &str| {
        fault["progress"][0][name]
            .as_str()
            .unwrap()
            .parse::<k8s_openapi::jiff::Timestamp>()
            .unwrap()
    };
    assert!(["activeAt", "endedAt", "recoveredAt"].map(time).is_sorted());

    // Of two faults on one node, the first to end is not over until the node is back.
    let off = json!({"kind": "power-off", "nodes": ["a-2"]});
    let (first, second) = (up.inject(off.clone()).await, up.inject(off).await);
    up.fault_reaches(first, "active").await;
    up.fault_reaches(second, "active").await;
    up.heal(first).await;
    assert_eq!(
        up.fault_reaches(first, "recovering").await["state"],
        "recovering"
    );
    assert_eq!(
        up.get("/v1/nodes/a-2").await.json["faults"],
        json!([first, second])
    );
    up.heal(second).await;
    up.fault_reaches(first, "recovered").await;
    assert_eq!(up.get("/v1/nodes/a-2").await.json["settled"], true);

    // A node that leaves the fleet keeps no fault waiting.
    up.delete("/v1/pools/a").await.expect(204);
    up.fault_reaches(rolling, "recovered").await;
}

#[tokio::test]
async fn refusals_leave_no_trace_and_faults_do() {
    let up = Fauxlet::up("pools: [{name: gpu, count: 2, devicePlugins: [{}]}, {name: cpu}]").await;
    a_refused_request_names_its_field_and_changes_nothing(&up).await;
    the_journal_and_the_metrics_tell_what_happened(&up).await;
    a_pool_that_could_not_work_is_refused(&up).await;
}

async fn a_pool_that_could_not_work_is_refused(up: &Fauxlet) {
    let slow = json!({"kubelet": {"leaseInterval": "1m"}});
    let refusal = up.put("/v1/pools/slow", slow).await.expect(409);
    assert_eq!(refusal["field"], "kubelet.leaseInterval");

    let scale = |count| up.put("/v1/pools/cpu", json!({"count": count}));
    let outage = json!({"kind": "control-plane-stop", "component": "apiServer"});
    let outage = up.inject(outage).await;
    up.fault_reaches(outage, "active").await;
    scale(0).await.expect(200);
    let refusal = scale(1).await.expect(503);
    assert!(
        refusal.to_string().contains("cpu-0 has not left"),
        "{refusal}"
    );
    up.heal(outage).await;
    up.fault_reaches(outage, "recovered").await;
    scale(1).await.expect(200);
}

async fn a_refused_request_names_its_field_and_changes_nothing(up: &Fauxlet) {
    let faults = [
        (
            json!({"kind": "rebot", "pool": "gpu"}),
            400,
            "kind",
            "did you mean reboot?",
        ),
        (
            json!({"kind": "reboot", "node": ["gpu-0"]}),
            400,
            "node",
            "did you mean nodes?",
        ),
        (
            json!({"kind": "reboot", "pool": "gpu", "for": "soon"}),
            400,
            "for",
            "not a duration",
        ),
        (
            json!({"kind": "reboot", "count": "1"}),
            400,
            "count",
            "JSON integer",
        ),
        (
            json!({"kind": "reboot", "nodes": ["gpu-0", "gpu1"]}),
            404,
            "nodes[1]",
            "did you mean gpu-1?",
        ),
        (
            json!({"kind": "reboot", "pool": "gpus"}),
            404,
            "pool",
            "did you mean gpu?",
        ),
        (
            json!({"kind": "reboot", "selector": ""}),
            400,
            "selector",
            "is empty",
        ),
        (
            json!({"kind": "reboot", "selector": "zone=none"}),
            409,
            "selector",
            "chooses no node",
        ),
        (
            json!({"kind": "reboot", "pool": "gpu", "count": 3}),
            409,
            "count",
            "3 of 2",
        ),
        (
            json!({"kind": "device-removed", "nodes": ["gpu-0"], "resource": "a.com/b"}),
            409,
            "resource",
            "gpu-0",
        ),
    ];
    for (body, status, field, text) in faults {
        let reply = up.post("/v1/faults", body).await;
        assert_eq!(reply.headers["content-type"], "application/problem+json");
        assert!(reply.text.contains(text), "{}", reply.text);
        let problem = reply.expect(status);
        assert!(
            each(&problem["errors"], "field").contains(&json!(field)),
            "{problem}"
        );
    }
    let command = json!({"devicePlugins": [{"command": ["true"]}]});
    assert_eq!(
        up.put("/v1/pools/new", command).await.expect(400)["field"],
        "devicePlugins[0].command"
    );
    assert_eq!(
        up.put("/v1/pools/..%2Fnew", json!({})).await.expect(400)["field"],
        "name"
    );
    up.put("/v1/pools/new", json!({"count": 100_000}))
        .await
        .expect(409);
    assert_eq!(
        up.delete("/v1/faults?id=1").await.expect(400)["field"],
        "id"
    );
    assert_eq!(
        up.get("/v1/nodes?limit=0").await.expect(400)["field"],
        "limit"
    );
    assert_eq!(up.get("/v1/faults/first").await.expect(400)["field"], "id");
    assert!(
        up.get("/v1/node")
            .await
            .text
            .contains("did you mean /v1/nodes?")
    );
    let wrong_method = up.post("/v1/nodes", json!({})).await;
    assert_eq!(wrong_method.headers["allow"], "GET,HEAD");
    assert_eq!(wrong_method.expect(405)["status"], 405);

    assert_eq!(up.get("/v1/faults").await.json["items"], json!([]));
    assert_eq!(
        each(&up.get("/v1/pools").await.json["items"], "name"),
        ["cpu", "gpu"]
    );
    assert_eq!(up.inject(json!({"kind": "reboot", "pool": "cpu"})).await, 1);
}

async fn the_journal_and_the_metrics_tell_what_happened(up: &Fauxlet) {
    let id = up
        .inject(json!({"kind": "kubelet-stop", "nodes": ["gpu-1"]}))
        .await;
    up.fault_reaches(id, "active").await;

    let all = up.get("/v1/journal").await.expect(200);
    let seqs = each(&all["items"], "seq");
    assert!(
        seqs.iter().zip(1..).all(|(seq, expected)| *seq == expected),
        "{all}"
    );
    assert_eq!(all["items"][0]["kind"], "fleet-started");
    let page = up
        .get(&format!("/v1/journal?fault={id}&limit=1"))
        .await
        .json;
    assert_eq!(each(&page["items"], "kind"), ["fault-added"]);
    let page = up
        .get(&format!("/v1/journal?fault={id}&after={}", page["next"]))
        .await
        .json;
    assert_eq!(each(&page["items"], "kind"), ["fault-active"]);
    up.get("/v1/journal?node=cpu-0").await.expect(200);
    let misspelt = up.get("/v1/journal?node=gpu1").await.expect(404);
    assert!(
        misspelt.to_string().contains("did you mean gpu-1?"),
        "{misspelt}"
    );

    let metrics = up.get("/metrics").await.text;
    for line in [
        "fauxlet_ready 1",
        r#"fauxlet_nodes{pool="gpu"} 2"#,
        r#"fauxlet_nodes_running{pool="gpu"} 1"#,
        r#"fauxlet_faults{kind="kubelet-stop",state="active"} 1"#,
        r#"fauxlet_faults_added_total{kind="kubelet-stop"} 1"#,
    ] {
        assert!(
            metrics.lines().any(|found| found == line),
            "{line} is not in\n{metrics}"
        );
    }
    assert!(metrics.contains(r#"fauxlet_apiserver_requests_total{class="node",outcome="ok"}"#));
    assert!(!metrics.contains("gpu-"), "no series is about one node");
    up.get("/readyz").await.expect(200);
}

#[tokio::test]
async fn a_fleet_is_not_ready_until_its_nodes_are() {
    let up = Fauxlet::with("pools: [{name: a}, {name: slow, timing: {boot: 1h}}]")
        .spawn()
        .await;
    eventually("one node of two", || async {
        let url = std::fs::read_to_string(up.dir().join("url"))?;
        let address = url.trim().trim_start_matches("http://");
        let get = |path| {
            fauxlet_e2e::send(
                address,
                fauxlet_e2e::json_request(http::Method::GET, path, None),
            )
        };
        assert_eq!(get("/healthz").await?.status, 200);
        let detail = get("/readyz").await?.expect(503)["detail"].clone();
        ensure!(detail == "1 of 2 nodes are ready", "{detail}");
        Ok(())
    })
    .await;
}
