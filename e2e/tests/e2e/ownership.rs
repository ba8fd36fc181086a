//! Two fauxlets of one name on one cluster. Whatever B does, A's pods run on.

use std::path::Path;

use fauxlet_e2e::{Builder, Fauxlet, Output, Signal, command, eventually};
use futures::FutureExt;
use serde_json::{Value, json};

use crate::cli::assert_fails;
use crate::faults::lab::*;

#[tokio::test]
async fn a_node_has_one_owner() {
    let host = Lab::up(json!({"name": "host", "pools": [{"name": "host", "count": 0}]})).await;
    let case = |name| Case { host: &host, name };
    together([
        of_two_that_start_together_one_is_refused(case("together")).boxed_local(),
        a_stopped_fleet_keeps_its_nodes(case("stopped")).boxed_local(),
        no_fault_or_interval_silences_a_fleet(case("silent")).boxed_local(),
        a_pool_does_not_grow_into_another_s(case("growing")).boxed_local(),
        an_old_folder_or_a_copy_is_refused(case("old")).boxed_local(),
        one_fleet_adopts_a_node(case("adopting")).boxed_local(),
        a_refusal_names_the_clean_that_frees_the_nodes(case("killed")).boxed_local(),
        a_fleet_that_has_lost_a_node_says_so(case("losing")).boxed_local(),
        a_device_class_comes_back(case("class")).boxed_local(),
    ])
    .await;
}

/// Its name is that of its fleets and of their pool.
#[derive(Clone, Copy)]
struct Case<'a> {
    host: &'a Lab,
    name: &'static str,
}

impl<'a> Case<'a> {
    fn fleet_of(self, pool: Value) -> Builder {
        let fleet = json!({"name": self.name, "pools": [pool]});
        Fauxlet::with(&fleet.to_string()).on(&self.host.fauxlet.kubeconfig())
    }

    fn fleet(self, count: u32) -> Builder {
        self.fleet_of(json!({
            "name": self.name,
            "count": count,
            "devicePlugins": [{"count": 1}],
            "kubelet": {"leaseInterval": "40s"},
        }))
    }

    fn node(self, index: u32) -> Node<'a> {
        self.host.node(&format!("{}-{index}", self.name))
    }

    /// Runs a pod on the first node.
    async fn occupy(self) -> Value {
        self.node(0).run("a", with_gpu()).await
    }

    async fn assert_untouched(self, before: &Value) {
        assert_undisturbed(before, &self.node(0).pod("a").await);
        assert!(self.node(0).object().await.is_object());
    }

    async fn clean(self) -> Output {
        let mut clean = command(&["clean", "--name", self.name, "--kubeconfig"]);
        clean.arg(self.host.fauxlet.kubeconfig());
        Output::of(clean).await
    }
}

/// Returns what it has printed.
async fn is_refused(fauxlet: Builder, text: &str) -> String {
    let fauxlet = fauxlet.spawn().await;
    assert_eq!(fauxlet.exited().await.code(), Some(3), "{}", fauxlet.log());
    assert!(fauxlet.log().contains(text), "{}", fauxlet.log());
    fauxlet.log()
}

async fn of_two_that_start_together_one_is_refused(case: Case<'_>) {
    let start = || case.fleet(5).without_dir().spawn();
    let (a, b) = tokio::join!(start(), start());
    let (status, is_a) = tokio::select! {
        status = a.exited() => (status, true),
        status = b.exited() => (status, false),
    };
    let (loser, mut winner) = if is_a { (a, b) } else { (b, a) };
    assert_eq!(status.code(), Some(3));
    loser
        .says("another fauxlet is playing the Node together-0")
        .await;
    winner.ready().await;
    case.occupy().await;

    let fleet = winner.get("/v1/fleet").await.expect(200);
    let [context, server] = ["context", "server"].map(|it| fleet[it].as_str().unwrap());
    assert!(server.starts_with("https://127.0.0.1:"), "{fleet}");
    winner
        .says(&format!("the context {context}, at {server}"))
        .await;
    let node = case.node(4).object().await;
    assert_eq!(
        node["metadata"]["annotations"]["fauxlet.dev/owner"],
        fleet["owner"]
    );
    assert_eq!(node["spec"]["providerID"], "fauxlet://fake-together-4");
}

async fn a_stopped_fleet_keeps_its_nodes(case: Case<'_>) {
    let mut a = case.fleet(1).start().await;
    let pod = case.occupy().await;
    assert!(a.stop(Signal::SIGTERM).await.success());
    is_refused(case.fleet(1).without_dir(), "resume it with its --dir").await;
    a.restart(Signal::SIGTERM).await;
    case.assert_untouched(&pod).await;
}

async fn no_fault_or_interval_silences_a_fleet(case: Case<'_>) {
    let a = case.fleet(2).without_dir().start().await;
    let pod = case.occupy().await;
    for (kind, node) in [("partition", "silent-0"), ("power-off", "silent-1")] {
        let id = a.inject(json!({"kind": kind, "nodes": [node]})).await;
        a.fault_reaches(id, "active").await;
    }
    assert_fails(&case.clean().await, 3, &["stop it first", "the context"]);
    is_refused(case.fleet(2), "another fauxlet is playing").await;
    case.assert_untouched(&pod).await;
    assert!(case.node(1).object().await.is_object());
}

async fn a_pool_does_not_grow_into_another_s(case: Case<'_>) {
    let a = case.fleet(1).without_dir().start().await;
    let pod = case.occupy().await;
    let b = case.fleet(0).without_dir().start().await;
    let grow = || b.put("/v1/pools/growing", json!({"count": 1}));
    assert_says(&grow().await.expect(409)["detail"], "another fauxlet");
    b.put("/v1/pools/other", json!({"count": 1}))
        .await
        .expect(201);
    case.host.node("other-0").run("b", json!({})).await;
    case.assert_untouched(&pod).await;

    let id = a
        .inject(json!({"kind": "delete-node", "pool": "growing"}))
        .await;
    a.fault_reaches(id, "recovered").await;
    assert_says(&grow().await.expect(409)["detail"], "another fauxlet");
    let id = a
        .inject(json!({"kind": "kubelet-restart", "pool": "growing"}))
        .await;
    a.fault_reaches(id, "recovered").await;
    assert!(b.stop(Signal::SIGINT).await.success());
    assert!(case.host.node("other-0").object().await.is_null());
    case.assert_untouched(&pod).await;
}

async fn an_old_folder_or_a_copy_is_refused(case: Case<'_>) {
    let b = case.fleet(1).start().await;
    b.stop(Signal::SIGTERM).await;
    case.clean().await.success();
    let a = case.fleet(1).start().await;
    let pod = case.occupy().await;
    is_refused(
        case.fleet(1).resuming(b.dir()),
        "another fauxlet is playing the Node",
    )
    .await;
    is_refused(case.fleet(1).resuming(a.dir()), "a copy of this folder").await;
    case.assert_untouched(&pod).await;
}

async fn one_fleet_adopts_a_node(case: Case<'_>) {
    let metadata = json!({"name": "adopting-0", "labels": {"for": "adoption"}});
    let node = json!({"apiVersion": "v1", "kind": "Node", "metadata": metadata});
    case.host.objects.apply(node).await;
    let adopter = || {
        let fleet = case
            .fleet_of(json!({"name": "adopted", "count": 0, "kubelet": {"leaseInterval": "1s"}}));
        fleet
            .args(&["--adopt", "for=adoption"])
            .without_dir()
            .start()
    };
    let a = adopter().await;
    let pod = case.node(0).run("a", json!({})).await;
    let b = adopter().await;
    b.says("adopting-0 is not adopted: the fleet adopting has adopted it")
        .await;
    assert_eq!(b.get("/v1/nodes").await.json["total"], 0);
    case.assert_untouched(&pod).await;

    // With no folder to come back from, a fauxlet that is silent has given its nodes up.
    a.signal(Signal::SIGSTOP);
    case.node(0).restarted("a", 1).await;
    a.signal(Signal::SIGCONT);
    a.says("the Node adopting-0 is somebody else's now").await;
}

async fn a_refusal_names_the_clean_that_frees_the_nodes(case: Case<'_>) {
    let bystander = case.fleet_of(json!({"name": "bystander"})).start().await;
    bystander.stop(Signal::SIGTERM).await;
    let killed = case.fleet(1).without_dir().start().await;
    killed.stop(Signal::SIGKILL).await;
    let temp = killed.dir().parent().and_then(Path::to_str).unwrap();
    assert!(killed.dir().exists());
    let next = case.fleet(1).env("TMPDIR", temp);
    let refusal = is_refused(next, "`fauxlet clean --name killed --owner").await;
    assert!(!killed.dir().exists(), "a later start removes its folder");

    let words: Vec<_> = refusal.split('`').nth(1).unwrap().split(' ').collect();
    Output::of(command(&words[1..])).await.success();
    case.fleet(1).start().await;
    assert!(case.host.node("bystander-0").object().await.is_object());
}

async fn a_fleet_that_has_lost_a_node_says_so(case: Case<'_>) {
    let b = case.fleet(1).without_dir().start().await;
    b.signal(Signal::SIGSTOP);
    let cleaned = case.clean().await;
    let a = case.fleet(1).start().await;
    b.signal(Signal::SIGCONT);
    cleaned.success();
    let pod = case.occupy().await;
    b.says("the Node losing-0 is somebody else's now").await;
    assert!(b.stop(Signal::SIGINT).await.success());
    case.assert_untouched(&pod).await;
    drop(a);
}

async fn a_device_class_comes_back(case: Case<'_>) {
    let pool =
        |name| json!({"name": name, "draDrivers": [{"count": 1}], "kubelet": {"timeScale": 100}});
    let b = case
        .fleet_of(pool("first"))
        .args(&["--name", "maker"])
        .without_dir()
        .start()
        .await;
    let a = Lab::of(case.fleet_of(pool("class")).start().await).await;
    let crash = a
        .node("class-0")
        .begin(json!({"kind": "plugin-crash"}))
        .await;
    eventually("its slices to be wiped", || async {
        anyhow::ensure!(case.node(0).published().await.is_empty());
        Ok(())
    })
    .await;
    assert!(b.stop(Signal::SIGINT).await.success());
    let objects = &case.host.objects;
    assert!(objects.get("deviceclass", DRIVER).await.is_null());
    a.node("class-0").end(crash).await;
    assert!(objects.get("deviceclass", DRIVER).await.is_object());
}
