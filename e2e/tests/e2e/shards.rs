//! A fleet that is split over three processes, with no more rights than the Helm chart gives them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::ensure;
use fauxlet_e2e::{
    Builder, Fauxlet, Objects, Output, Signal, command, condition, eventually, kubeconfig_as, pod,
    render_chart,
};
use futures::future::join_all;
use serde_json::{Value, json};

use crate::overview::Follower;

const NAME: &str = "split";
const TOKEN: &str = "shared-by-all-shards";

/// With no podCIDRs, the pods of all shards draw on one range.
const CONTROL_PLANE: &str = "
name: plane
pools: [{name: unused, count: 0}]
controlPlane:
  controllerManager: {args: [--allocate-node-cidrs=false]}
";

const FLEET: &str = "
name: split
pools:
- {name: cpu, count: 24, internalIP: true, labels: {zone: [a, b]}}
- {name: gpu, count: 6, internalIP: true, draDrivers: [{name: gpu.example.com, count: 1}]}
";

/// A control plane with the chart installed. No node there can run the chart's own pods.
struct Installed {
    plane: Fauxlet,
    objects: Objects,
    /// The kubeconfig of the chart's service account.
    kubeconfig: PathBuf,
}

impl Installed {
    async fn start() -> Self {
        let chart = render_chart(NAME, &json!({"shards": 3}));
        let plane = Fauxlet::up(CONTROL_PLANE).await;
        let objects = Objects::new(plane.client()).namespace(NAME).await;
        let strict =
            json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
        objects.patch("namespace", NAME, strict).await;
        for object in chart {
            objects.apply(object).await;
        }
        let last = objects.until("pod", "split-2", Value::is_object).await;
        assert_eq!(
            last["metadata"]["labels"]["apps.kubernetes.io/pod-index"],
            "2"
        );
        let kubeconfig = plane.dir().with_file_name("account.json");
        let user = json!({"token": objects.log_in(NAME, "login").await});
        let config = kubeconfig_as(&plane.kubeconfig(), user);
        std::fs::write(&kubeconfig, config.to_string()).unwrap();
        let objects = objects.namespace("default").await;
        Self {
            plane,
            objects,
            kubeconfig,
        }
    }

    fn fleet(&self) -> Builder {
        let fleet = Fauxlet::with(FLEET).on(&self.kubeconfig);
        fleet.env("FAUXLET_TOKEN", TOKEN)
    }

    fn shard(&self, index: u32) -> Builder {
        self.fleet().args(&["--shard", &format!("{index}/3")])
    }

    /// The names of the Nodes whose Ready condition has this status.
    async fn nodes(&self, status: &str) -> BTreeSet<String> {
        let mut nodes = self.objects.list("node").await;
        nodes.retain(|node| ready_status(node) == status);
        texts(&nodes, "/metadata/name")
    }

    async fn until_nodes(&self, status: &str, expected: &BTreeSet<String>) {
        eventually(&format!("the nodes with Ready={status}"), || async {
            let nodes = self.nodes(status).await;
            let wrong: Vec<_> = nodes.symmetric_difference(expected).collect();
            ensure!(wrong.is_empty(), "these differ: {wrong:?}");
            Ok(())
        })
        .await;
    }

    async fn ready_pods(&self, count: usize) -> Vec<Value> {
        eventually("the pods to be ready", || async {
            let mut pods = self.objects.list("pod").await;
            pods.retain(|pod| ready_status(pod) == "True");
            ensure!(pods.len() == count, "{} are", pods.len());
            Ok(pods)
        })
        .await
    }

    async fn clean(&self) -> Output {
        let mut clean = command(&["clean", "--name", NAME, "--kubeconfig"]);
        clean.arg(&self.kubeconfig);
        Output::of(clean).await
    }
}

fn ready_status(object: &Value) -> &str {
    let status = &condition(object, "Ready")["status"];
    status.as_str().unwrap_or_default()
}

/// The different texts that these objects have in one place.
fn texts(objects: &[Value], pointer: &str) -> BTreeSet<String> {
    let found = objects
        .iter()
        .filter_map(|it| it.pointer(pointer)?.as_str());
    found.map(str::to_owned).collect()
}

/// The nodes that a shard plays, which are those that have their folders in its own.
fn played_by(shard: &Fauxlet) -> BTreeSet<String> {
    let folders = shard.dir().join("nodes").read_dir().unwrap().flatten();
    let names = folders.map(|folder| folder.file_name().into_string().unwrap());
    names.collect()
}

async fn listed(fauxlet: &Fauxlet) -> Vec<Value> {
    let list = fauxlet.cli(&["nodes", "-o", "json"]).await.success();
    serde_json::from_value(serde_json::from_str::<Value>(&list).unwrap()["items"].take()).unwrap()
}

/// What a fleet answers to requests whose answers must not depend on its being split.
async fn answers(fauxlet: &Fauxlet) -> Vec<Value> {
    let mut answers = Vec::new();
    for choice in [
        json!({"percent": 40, "seed": 7}),
        json!({"pool": "cpu", "selector": "zone=b", "count": 5, "seed": 8}),
        json!({"nodes": ["gpu-3", "cpu-20", "cpu-1", "gpu-0"]}),
        json!({"pool": "gpu", "count": 7}),
        json!({"nodes": ["cpu-1", "cpu-99"]}),
        json!({"selector": "zone=c"}),
        json!({"kind": "plugin-crash", "nodes": ["gpu-0", "gpu-1", "gpu-2", "cpu-7"]}),
    ] {
        let mut fault = json!({"kind": "partition", "after": "1h"});
        let fields = fault.as_object_mut().unwrap();
        fields.extend(choice.as_object().unwrap().clone());
        let reply = fauxlet.post("/v1/faults", fault).await;
        answers.push(json!([
            reply.status,
            reply.json["nodes"],
            reply.json["field"]
        ]));
    }
    let faults = fauxlet.get("/v1/faults").await.expect(200);
    answers.push(faults["items"].as_array().unwrap().len().into());
    fauxlet.cli(&["heal", "--wait"]).await.success();
    for query in ["limit=7&after=cpu-19", "pool=gpu&limit=6"] {
        let page = fauxlet.get(&format!("/v1/nodes?{query}")).await.expect(200);
        let names = page["items"].as_array().unwrap().iter();
        let names: Vec<_> = names.map(|node| &node["name"]).collect();
        answers.push(json!([names, page["total"], page["next"]]));
    }
    answers
}

#[tokio::test]
async fn three_shards_act_as_one_fleet() {
    let cluster = Installed::start().await;
    let whole = cluster.fleet().without_dir().start().await;
    let expected = answers(&whole).await;
    let statuses: Vec<_> = expected[..7].iter().map(|it| it[0].clone()).collect();
    assert_eq!(statuses, [201, 201, 201, 409, 404, 409, 409]);
    assert!(whole.stop(Signal::SIGTERM).await.success());

    let foreign = json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "spare-9"}});
    cluster.objects.apply(foreign).await;
    let start = |index| cluster.shard(index).without_dir().start();
    let shards = join_all([0, 1, 2].map(start)).await;
    let played: Vec<_> = shards.iter().map(played_by).collect();
    assert_eq!(played.iter().map(BTreeSet::len).sum::<usize>(), 30);
    assert_eq!(answers(&shards[1]).await, expected);

    a_fault_is_followed_and_ended_from_any_shard(&shards).await;
    a_pool_comes_and_goes_on_all_shards(&cluster, &shards).await;

    let twin = cluster.shard(1).spawn().await;
    assert_eq!(twin.exited().await.code(), Some(3));
    assert!(twin.log().contains("another fauxlet is playing shard 1/3"));
    assert_eq!(shards[0].post("/shard", json!(null)).await.status, 401);

    // A clean stop takes away a shard's own nodes, and `clean` those of one that was killed.
    assert!(shards[0].stop(Signal::SIGTERM).await.success());
    assert_eq!(cluster.nodes("True").await, &played[1] | &played[2]);
    shards[1].stop(Signal::SIGKILL).await;
    let cleaned = cluster.clean().await;
    assert!(
        cleaned.stderr.contains("Shard 2/3 is running"),
        "{cleaned:?}"
    );
    cleaned.success();
    assert_eq!(cluster.nodes("True").await, played[2]);
    assert_eq!(cluster.objects.list("deviceclass").await.len(), 1);

    a_shard_with_another_token_is_not_called(&cluster, &shards[2], &played[0]).await;
    assert!(shards[2].stop(Signal::SIGTERM).await.success());
    assert_eq!(cluster.clean().await.success(), "");
}

async fn a_fault_is_followed_and_ended_from_any_shard(shards: &[Fauxlet]) {
    let before = listed(&shards[0]).await;
    let mut follower = Follower::of(&shards[2], Some(TOKEN)).await;
    let fault = json!({"kind": "power-off", "percent": 50, "seed": 1});
    let id = shards[0].inject(fault).await;
    let fault = shards[1].fault_reaches(id, "active").await;
    let chosen = fault["nodes"].as_array().unwrap();
    assert_eq!(chosen.len(), 15);
    for node in listed(&shards[2]).await {
        assert_eq!(
            node["power"] == "off",
            chosen.contains(&node["name"]),
            "{node}"
        );
    }
    let is_active = |all: &Value| all["faults"][id.to_string()]["counts"] == json!({"active": 15});
    let is_off = |all: &Value, name: &Value| all["nodes"][name.as_str().unwrap()]["power"] == "off";
    follower
        .until(|all| is_active(all) && chosen.iter().all(|name| is_off(all, name)))
        .await;
    let heal = ["heal", &id.to_string(), "--wait"];
    shards[2].cli(&heal).await.success();
    for old in before {
        let path = format!("/v1/nodes/{}", old["name"].as_str().unwrap());
        let new = shards[0].get(&path).await.expect(200);
        assert_eq!(
            new["bootId"] != old["bootId"],
            chosen.contains(&old["name"]),
            "{new}"
        );
    }
}

async fn a_pool_comes_and_goes_on_all_shards(cluster: &Installed, shards: &[Fauxlet]) {
    let spare = || cluster.objects.select("node", "fauxlet.dev/pool=spare");
    // Only one shard would play the name that is taken, and its refusal stops all.
    shards[0]
        .put("/v1/pools/spare", json!({"count": 10}))
        .await
        .expect(409);
    for shard in shards {
        shard.get("/v1/pools/spare").await.expect(404);
    }
    cluster.objects.delete("node", "spare-9").await;
    shards[0]
        .put("/v1/pools/spare", json!({"count": 9}))
        .await
        .expect(201);
    shards[1]
        .cli(&["scale", "spare", "8", "--wait"])
        .await
        .success();
    assert_eq!(spare().await.len(), 8);
    shards[2].delete("/v1/pools/spare").await.expect(204);
    assert_eq!(spare().await, [] as [Value; 0]);
}

async fn a_shard_with_another_token_is_not_called(
    cluster: &Installed,
    caller: &Fauxlet,
    nodes: &BTreeSet<String>,
) {
    let stranger = Fauxlet::with(FLEET).on(&cluster.kubeconfig).without_dir();
    let stranger = stranger.args(&["--shard", "0/3"]).start().await;
    let fault = json!({"kind": "reboot", "nodes": [nodes.first()]});
    let refusal = caller.post("/v1/faults", fault).await.expect(503);
    assert_eq!(
        refusal["detail"],
        "cannot reach shard 0/3: its Lease was not written with this shard's token"
    );
    assert!(stranger.stop(Signal::SIGTERM).await.success());
}

#[tokio::test]
async fn killing_one_of_three_shards_affects_only_its_own_of_600_nodes() {
    let cluster = Installed::start().await;
    let mut shards = join_all([0, 1, 2].map(|index| cluster.shard(index).start())).await;
    shards[0]
        .cli(&["scale", "cpu", "594", "--wait"])
        .await
        .success();
    // On a busy machine, the start can hold up some leases for longer than the grace period.
    let all = eventually("600 Nodes to be Ready", || async {
        let ready = cluster.nodes("True").await;
        ensure!(ready.len() == 600, "{} are", ready.len());
        Ok(ready)
    })
    .await;
    let nodes = cluster.objects.list("node").await;
    assert_eq!(texts(&nodes, "/status/addresses/0/address").len(), 600);
    let on = |node: &String| pod(node, json!({"spec": {"nodeName": node}}));
    cluster
        .objects
        .apply_all(all.iter().step_by(10).map(on))
        .await;
    let pods = cluster.ready_pods(60).await;
    assert_eq!(texts(&pods, "/status/podIP").len(), 60);

    let lost = played_by(&shards[1]);
    let kept = &all - &lost;
    assert!((150..250).contains(&lost.len()), "{}", lost.len());
    shards[1].stop(Signal::SIGKILL).await;
    let overview = shards[0].get("/v1/overview").await.expect(200);
    let problems = overview["problems"].to_string();
    assert!(problems.contains("cannot reach shard 1/3"), "{problems}");
    let shown = overview["nodes"].as_object().unwrap();
    assert!(shown.keys().all(|name| kept.contains(name)));
    assert!(
        played_by(&shards[0])
            .iter()
            .all(|name| shown[name]["shard"] == "0/3")
    );
    let refusal = shards[0].cli(&["fault", "reboot", "--percent", "10"]).await;
    assert_eq!(refusal.code, Some(3));
    assert!(
        refusal.stderr.contains("cannot reach shard 1/3"),
        "{refusal:?}"
    );
    shards[2]
        .put("/v1/pools/cpu", json!({"count": 1}))
        .await
        .expect(503);
    assert_eq!(shards[2].get("/v1/faults").await.json["items"], json!([]));
    let elsewhere = played_by(&shards[2]).pop_first().unwrap();
    let restart = ["fault", "kubelet-restart", &elsewhere, "--wait"];
    shards[0].cli(&restart).await.success();
    cluster.until_nodes("Unknown", &lost).await;
    cluster.until_nodes("True", &kept).await;

    shards[1].restart(Signal::SIGKILL).await;
    cluster.until_nodes("True", &all).await;
    let after = cluster.ready_pods(60).await;
    for place in ["/status/podIP", "/status/containerStatuses/0/containerID"] {
        assert_eq!(texts(&after, place), texts(&pods, place));
    }
    let reboot = ["fault", "reboot", "--percent", "2", "--wait"];
    shards[0].cli(&reboot).await.success();
    for log in shards.iter().chain([&cluster.plane]).map(Fauxlet::log) {
        assert!(!log.contains("forbidden"), "{log}");
    }
}
