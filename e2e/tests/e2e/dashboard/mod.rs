//! The dashboard in headless Chromium.

mod handling;
mod report;
mod truth;

use std::process::Command;
use std::sync::Arc;

use fauxlet_e2e::{Browser, Fauxlet, Objects, Output, pod};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use crate::cli::{MARKUP, MARKUP_SHOWN};
use crate::volumes::{claim, user};

const TOKEN: &str = "sesame";

const FLEET: &str = "
pools:
- {name: gpu, count: 4, labels: {topology.kubernetes.io/zone: [a, b]}, devicePlugins: [{count: 2}]}
- {name: dra, kubelet: {featureGates: {ResourceHealthStatus: true}}, draDrivers: [{name: gpu.example.com, count: 3}]}
- {name: cpu}
";

const CLAIMANT: &str = "
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: one}
spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.example.com}}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: infer}
spec:
  resourceClaims: [{name: gpu, resourceClaimName: one}]
  containers: [{name: main, image: app, resources: {claims: [{name: gpu}]}}]
";

const TAB: &str = "\u{e004}";
const ENTER: &str = "\u{e007}";
const RIGHT: &str = "\u{e014}";

const CELLS: &str = ".cells > a";
const SUBMIT: &str = "dialog [type=submit]";

/// Passes connections on to fauxlet, or drops them all, until it is aborted.
fn relay(listener: &Arc<TcpListener>, to: Option<&Fauxlet>) -> JoinHandle<()> {
    let (listener, to) = (listener.clone(), to.map(|up| up.address().to_owned()));
    tokio::spawn(async move {
        let mut links = JoinSet::new();
        while let Ok((mut near, _)) = listener.accept().await {
            let Some(to) = to.clone() else { continue };
            links.spawn(async move {
                let mut far = TcpStream::connect(to).await?;
                tokio::io::copy_bidirectional(&mut near, &mut far).await
            });
        }
    })
}

async fn ask_for_a_gpu(objects: &Objects, name: &str, node: &str) {
    let container = json!({"resources": {"limits": {"nvidia.com/gpu": 1}}});
    let fields = json!({"spec": {"nodeName": node}, "container": container});
    objects.apply(pod(name, fields)).await;
}

#[tokio::test]
async fn the_dashboard_shows_and_breaks_a_fleet() {
    let up = Fauxlet::with(FLEET).env("FAUXLET_TOKEN", TOKEN);
    let (up, page) = tokio::join!(up.start(), Browser::start());
    let objects = Objects::new(up.client());
    let listener = Arc::new(TcpListener::bind("127.0.0.1:0").await.unwrap());
    let link = relay(&listener, Some(&up));
    let url = format!("http://{}/", listener.local_addr().unwrap());
    page.open(&url).await;

    the_token_is_asked_for(&page).await;
    the_keyboard_finds_a_node(&page).await;
    a_node_is_rebooted_and_shows_its_devices(&page, &objects).await;
    let fault = json!({"kind": "device-unhealthy", "pool": "dra", "devices": [2]});
    let id = up.inject(fault).await;
    page.shows(".devices .bad", "Unhealthy").await;
    page.click("#to-fleet").await;
    page.shows(".totals", "1 unhealthy").await;
    up.heal(id).await;
    page.counts(".fault-list", 0).await;
    markup_is_shown_as_text(&page, &objects).await;
    assert_eq!(page.console().await, [""; 0]);
    a_refusal_is_shown_at_its_field(&page).await;

    page.click("#to-fleet").await;
    link.abort();
    let cut = relay(&listener, None);
    page.shows("#notices", "No connection").await;
    up.cli(&["scale", "gpu", "1"]).await.success();
    cut.abort();
    relay(&listener, Some(&up));
    page.counts(CELLS, 3).await;
    page.shows("#connection", "Live").await;
    page.counts("#notices > *", 0).await;
    let mut said = page.console().await;
    said.retain(|line| !line.contains("net::ERR_") && !line.contains("status of 400"));
    assert_eq!(said, [""; 0]);
}

async fn the_token_is_asked_for(page: &Browser) {
    page.fill("[name=token]", &format!("guess{ENTER}")).await;
    page.shows("main", "The token is wrong").await;
    page.fill("[name=token]", &format!("{TOKEN}{ENTER}")).await;
    page.counts(CELLS, 6).await;
    let said = page.console().await;
    let refusals = said.iter().filter(|line| line.contains("status of 401"));
    assert_eq!((refusals.count(), said.len()), (2, 2), "{said:?}");
}

async fn the_keyboard_finds_a_node(page: &Browser) {
    assert_eq!(page.texts("[data-key=gpu] h3").await, ["a", "b"]);
    page.press("/zone=b").await;
    page.counts(CELLS, 2).await;
    page.shows(".totals", "2 of 2").await;
    for _ in 0..20 {
        if page.texts(".cell:focus").await.is_empty() {
            page.press(TAB).await;
        }
    }
    page.press(&format!("{RIGHT}{ENTER}")).await;
    page.shows("h1", "gpu-3").await;
    page.click("#to-fleet").await;
    page.fill("#search", " ").await;
    page.counts(CELLS, 6).await;
}

async fn a_node_is_rebooted_and_shows_its_devices(page: &Browser, objects: &Objects) {
    page.click(".cell[data-key=gpu-0]").await;
    let before = page.shows(".facts code", "-").await;
    page.click("[data-inject*=reboot]").await;
    page.fill("dialog [name=for]", "1h").await;
    let request = r#"{"kind": "reboot", "nodes": ["gpu-0"], "for": "1h"}"#;
    page.shows(".curl", request).await;
    page.click(SUBMIT).await;
    page.shows("h1", "Off").await;
    page.click("#to-fleet").await;
    page.shows(".cell[data-key=gpu-0][data-sign='✕']", "Off")
        .await;

    page.click("#to-faults").await;
    page.click("[data-heal='1']").await;
    page.shows(".curl", "-X DELETE").await;
    page.click(SUBMIT).await;
    page.shows(".timeline", "Recovered").await;
    page.click(".fault-name").await;
    page.shows(".journal", "The kubelet has started").await;
    page.click(".targets a").await;
    page.shows("h1", "Ready").await;
    assert_ne!(page.shows(".facts code", "-").await, before);

    ask_for_a_gpu(objects, "train", "gpu-0").await;
    objects.apply_yaml(CLAIMANT).await;
    page.shows(".devices .held", "default/train").await;
    page.shows("[data-key=Devices]", "1 in use, 1 free").await;
    page.shows(".call", "Allocate").await;
    page.click("#to-fleet").await;
    page.shows(".totals", "2 of 11").await;
    page.click(".cell[data-key=dra-0]").await;
    page.shows(".devices .held", "default/infer").await;
    page.shows("[data-key=Claims]", "Prepared").await;
    let mut database = user("db");
    database["spec"]["nodeSelector"] = json!({"kubernetes.io/hostname": "dra-0"});
    objects.apply_all([claim("db", None), database]).await;
    page.shows("[data-key=Volumes]", "mounted").await;
}

/// The fault is added by the form's curl line, so the shell must take the markup as text too.
async fn markup_is_shown_as_text(page: &Browser, objects: &Objects) {
    page.click("[data-inject]").await;
    page.click("[value=plugin-error]").await;
    page.click("[value=Allocate]").await;
    page.fill("[name=nodes]", "gpu-1").await;
    page.paste("[name=message]", MARKUP).await;
    let line = page.shows(".curl", "<img").await;
    assert!(!line.contains(TOKEN), "{line}");
    let mut shell = Command::new("sh");
    shell.args(["-c", &line]);
    shell.envs([("FAUXLET_TOKEN", TOKEN), ("no_proxy", "*")]);
    Output::of(shell).await.success();
    page.click("dialog .actions [type=button]").await;

    page.shows(".fault-list", "Active").await;
    ask_for_a_gpu(objects, "refused", "gpu-1").await;
    page.click(".fault-name").await;
    page.shows(".facts", MARKUP_SHOWN).await;
    page.shows(".journal", MARKUP_SHOWN).await;
    page.click(".targets a").await;
    page.shows(".call .error", MARKUP_SHOWN).await;
    page.counts("main img", 0).await;
}

/// Kubernetes allows no markup in a name or a label, so a refusal is where it can turn up.
async fn a_refusal_is_shown_at_its_field(page: &Browser) {
    page.click("[data-inject*=reboot]").await;
    for (field, text) in [("nodes", "<b>a</b>"), ("selector", "<i>=a")] {
        page.fill("[name=nodes]", "gpu-0").await;
        page.fill(&format!("[name={field}]"), text).await;
        page.click(SUBMIT).await;
        page.shows("dialog [role=alert]", &text[..3]).await;
        page.counts(&format!("[name={field}][aria-invalid]"), 1)
            .await;
    }
    page.click("dialog .actions [type=button]").await;
}
