//! What hits nothing, does not come back or does not answer must not look like success.

use fauxlet_e2e::{Fauxlet, Signal, eventually, short_temp_dir};
use futures::FutureExt;
use nix::sys::signal::kill;
use serde_json::json;

use super::lab::*;
use crate::cli::assert_fails;
use crate::lifecycle::component;

#[tokio::test]
async fn no_miss_looks_like_success() {
    // This plugin works only in its first run.
    let home = short_temp_dir();
    let mut once = go_device_plugin();
    let script = r#"mkdir "$0/has-run" && exec "$@""#;
    let wrapper = ["sh", "-c", script, home.path().to_str().unwrap()].map(|word| json!(word));
    once["command"].as_array_mut().unwrap().splice(..0, wrapper);
    let pools = json!([
        {"name": "plain", "count": 8, "kubelet": {"leaseInterval": "2s"}},
        {"name": "once", "devicePlugins": [once]},
    ]);
    let lab = Lab::up(json!({"pools": pools})).await;
    together([
        a_strike_that_hits_nothing_fails(&lab).boxed_local(),
        a_count_chooses_among_the_nodes_with_a_match(&lab).boxed_local(),
        a_plugin_that_stays_away_fails_the_fault(lab.node("once-0")).boxed_local(),
        a_plugin_that_cannot_start_ends_the_fleet(&lab).boxed_local(),
    ])
    .await;
    no_node_is_ready_while_the_api_server_is_silent(&lab.fauxlet).await;
}

async fn a_strike_that_hits_nothing_fails(lab: &Lab) {
    let fauxlet = &lab.fauxlet;
    fauxlet
        .cli(&["fault", "delete-node", "plain-0"])
        .await
        .success();
    for (args, text) in [
        (
            &["container-exit", "--pool", "plain", "--pod", "none"][..],
            "no running container matched",
        ),
        (
            &["container-exit", "--count", "1", "--pod", "none"],
            "no node with a running container",
        ),
        (
            &["checkpoint-loss", "plain-1", "--checkpoint", "dra"],
            "no such checkpoint",
        ),
        (&["delete-node", "plain-0"], "no Node to delete"),
    ] {
        assert_fails(&fauxlet.cli(&[&["fault"], args].concat()).await, 2, &[text]);
    }
    let id = fauxlet
        .inject(json!({"kind": "container-exit", "pool": "plain", "pod": "none"}))
        .await;
    let fault = fauxlet.fault_reaches(id, "recovered").await;
    assert_says(&fault["error"], "no running container matched");
    let overview = fauxlet.get("/v1/overview").await.expect(200);
    assert_eq!(overview["faults"][id.to_string()]["error"], fault["error"]);
    lab.node("plain-0")
        .undergo(json!({"kind": "kubelet-restart"}))
        .await;
}

async fn a_count_chooses_among_the_nodes_with_a_match(lab: &Lab) {
    for (seed, name) in ["plain-5", "plain-6", "plain-7"].into_iter().enumerate() {
        let node = lab.node(name);
        node.run("trainer", json!({"metadata": {"labels": {"app": name}}}))
            .await;
        let fault =
            json!({"kind": "container-exit", "labels": {"app": name}, "count": 1, "seed": seed});
        let id = lab.fauxlet.inject(fault).await;
        let fault = lab.fauxlet.fault_reaches(id, "recovered").await;
        assert_eq!(
            json!([
                fault["nodes"],
                fault["progress"][0]["containers"],
                fault["error"]
            ]),
            json!([[name], 1, null])
        );
    }
}

async fn a_plugin_that_stays_away_fails_the_fault(node: Node<'_>) {
    node.until_it_offers(4, 0).await;
    let reboot = node
        .fauxlet
        .cli(&["fault", "reboot", &node.name, "--wait"])
        .await;
    assert_fails(
        &reboot,
        3,
        &["the device plugin nvidia.com/gpu did not come back"],
    );
}

async fn a_plugin_that_cannot_start_ends_the_fleet(lab: &Lab) {
    for (command, text) in [
        (json!(["/no/such/program"]), "cannot start /no/such/program"),
        (
            json!(["sh", "-c", "echo first; echo last; sleep 1; exit 4"]),
            "first\nlast",
        ),
    ] {
        let fleet = json!({"name": "broken", "pools": [{"name": "broken", "draDrivers": [{"command": command}]}]});
        let run = Fauxlet::with(&fleet.to_string()).on(&lab.fauxlet.kubeconfig());
        let run = run.without_dir().spawn().await;
        assert_eq!(run.exited().await.code(), Some(3));
        let log = run.log();
        assert!(
            log.contains(text) && !log.contains("ready on Kubernetes"),
            "{log}"
        );
    }
}

async fn no_node_is_ready_while_the_api_server_is_silent(up: &Fauxlet) {
    let (server, earlier) = (component(up, "kube-apiserver"), up.log().len());
    for (signal, text) in [
        (Signal::SIGSTOP, "has not answered"),
        (Signal::SIGCONT, "answers again"),
    ] {
        kill(server, signal).unwrap();
        up.says(text).await;
        let node = up.get("/v1/nodes/plain-1").await.expect(200);
        assert_eq!(node["ready"], signal == Signal::SIGCONT, "{node}");
    }
    eventually("the late renewals to be counted", || async {
        anyhow::ensure!(
            !up.get("/metrics")
                .await
                .text
                .contains("late_leases_total 0\n")
        );
        Ok(())
    })
    .await;
    let log = up.log();
    assert!(!log[earlier..].contains("leaseInterval"), "{log}");
}
