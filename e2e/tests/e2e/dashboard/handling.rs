//! The page in a user's hands: reloads, restarts, shards, many windows and forms.

use fauxlet_e2e::{Browser, Fauxlet, Objects, Signal, eventually, go_program, pod};
use serde_json::json;

use super::{CELLS, ENTER, SUBMIT, relay};

const FLEET: &str = "pools: [{name: node, count: 70, labels: {topology.kubernetes.io/zone: [a, b]}, devicePlugins: [{count: 2}]}]";

#[tokio::test]
async fn choices_outlast_a_reload_and_forms_take_what_people_type() {
    let (mut up, page) = tokio::join!(Fauxlet::up(FLEET), Browser::start());
    let listener = std::sync::Arc::new(tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap());
    let (link, url) = (
        relay(&listener, Some(&up)),
        format!("http://{}/", listener.local_addr().unwrap()),
    );
    page.open(&url).await;
    page.fill("#search", "node-1").await;
    page.click("[data-group=state][data-only=ready]").await;
    page.run("location.reload()").await;
    page.counts("[data-only=ready][aria-pressed=true]", 1).await;
    page.counts(CELLS, 11).await;
    page.click("#search").await;
    page.press(ENTER).await;
    page.shows("[data-key=Labels]", "hostname=node-1").await;
    page.run("scrollTo(0, 200); document.querySelector('#to-faults').click()")
        .await;
    page.click("[data-inject]").await;
    page.counts("dialog", 1).await;
    page.run("history.back()").await;
    page.counts("dialog", 0).await;
    page.until("scrollY === 200").await;
    page.run("scrollTo(0, 0)").await;

    page.click("[data-inject*=reboot]").await;
    page.shows(".curl", "10s").await;
    page.press(ENTER).await;
    page.shows(".journal", "fault 1 (reboot)").await;
    page.counts("dialog", 0).await;
    page.click("[data-inject*=reboot]").await;
    page.click("[value=device-unhealthy]").await;
    assert!(
        !page
            .shows(".curl", "device-unhealthy")
            .await
            .contains("10s")
    );
    page.fill("[name=devices]", &format!("9{ENTER}")).await;
    page.counts("[name=devices][aria-invalid]", 1).await;
    let seed = u64::MAX.to_string();
    for (name, text) in [
        ("devices", "1"),
        ("nodes", " "),
        ("selector", "zone=a"),
        ("percent", ".5"),
        ("seed", &seed),
    ] {
        page.fill(&format!("[name={name}]"), text).await;
    }
    page.click(SUBMIT).await;
    page.counts("dialog", 0).await;
    page.open(&format!("{url}#/faults/2")).await;
    page.shows(".facts", &seed).await;

    page.click("[data-heal='2']").await;
    link.abort();
    let cut = relay(&listener, None);
    page.click(SUBMIT).await;
    page.shows("dialog [role=alert]", "fauxlet does not answer")
        .await;
    up.restart(Signal::SIGTERM).await;
    for _ in 0..2 {
        up.inject(json!({"kind": "sandbox-error", "count": 1}))
            .await;
    }
    cut.abort();
    let link = relay(&listener, Some(&up));
    page.click(SUBMIT).await;
    page.shows("dialog [role=alert]", "that fault is gone")
        .await;
    assert_eq!(up.fault_reaches(2, "active").await["state"], "active");
    page.click("dialog .actions [type=button]").await;

    for _ in 0..7 {
        page.open_window(&url).await;
        page.counts(CELLS, 70).await;
    }
    // The kinds of fault come beside the nodes, and may come later.
    page.until(&format!(
        "performance.getEntriesByName('{url}openapi.json').length > 0"
    ))
    .await;
    link.abort();
    relay(&listener, None);
    page.shows("#connection", "Offline").await;
    page.click("[data-inject]").await;
    page.counts("dialog select[name=kind]", 1).await;
}

#[tokio::test]
async fn under_run_it_shows_an_outside_plugin_and_says_when_a_shard_is_away() {
    let (plane, page) = tokio::join!(
        Fauxlet::up("{name: plane, pools: [{name: unused, count: 0}]}"),
        Browser::start()
    );
    let plugin = json!([{"command": [go_program("device-plugin"), "-dir", "{root}/device-plugins", "-count=4"]}]);
    let fleet =
        json!({"pools": [{"name": "node", "count": 6, "devicePlugins": plugin}]}).to_string();
    let start = |shard| {
        Fauxlet::with(&fleet)
            .on(&plane.kubeconfig())
            .args(&["--shard", shard])
            .start()
    };
    let (first, second) = tokio::join!(start("0/2"), start("1/2"));
    let nodes = eventually("the nodes of both shards", || async {
        let nodes = first.get("/v1/overview").await.json["nodes"].take();
        anyhow::ensure!(nodes.as_object().unwrap().len() == 6, "{nodes}");
        Ok(nodes)
    })
    .await;
    let others = Vec::from_iter(
        nodes
            .as_object()
            .unwrap()
            .iter()
            .filter(|it| it.1["shard"] == "1/2"),
    );
    let name = others[0].0;
    let widget = json!({"resources": {"limits": {"example.com/widget": 1}}});
    let objects = Objects::new(plane.client());
    objects
        .until("node", name, |it| {
            it["status"]["allocatable"]["example.com/widget"] == "4"
        })
        .await;
    objects
        .apply(pod(
            "user",
            json!({"spec": {"nodeName": name}, "container": widget}),
        ))
        .await;

    page.open(&format!("{}/#/nodes/{name}", first.url())).await;
    page.shows(".devices .held", "default/user").await;
    page.shows("[data-key=Plugins]", "command").await;
    page.shows("#taints", "fauxlet.dev/node=fake:NoSchedule")
        .await;
    page.click("#to-findings").await;
    page.shows("main", "The history lacks").await;
    page.click("#to-fleet").await;
    page.counts(CELLS, 6).await;
    second.stop(Signal::SIGKILL).await;
    page.shows("#notices", "1/2").await;
    page.counts(CELLS, 6 - others.len()).await;
    page.click("#to-pods").await;
    page.shows(".pods", "default/user").await;
}

#[tokio::test]
async fn a_finding_shows_as_it_comes() {
    let (up, page) = tokio::join!(Fauxlet::up("pools: [{name: node}]"), Browser::start());
    page.open(&format!("{}/#/findings", up.url())).await;
    page.shows("main", "Nothing has been found").await;
    let event = json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": "sorry"}, "type": "Warning", "reason": "Failed",
        "involvedObject": {"kind": "Pod", "namespace": "default", "name": "p"}, "message": "internal error: <b>lost</b>",
    });
    Objects::new(up.client()).apply(event).await;
    page.shows("main td", "internal error: <b>lost</b>").await;
    page.shows("#to-findings .count", "1").await;
}
