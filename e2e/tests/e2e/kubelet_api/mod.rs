//! The kubelet's own API: through kubectl, and as a scraper calls it.

mod callers;
mod interop;
mod logs;

use std::fs;

use fauxlet_e2e::{Fauxlet, Output};
use serde_json::{Value, json};

async fn kubectl(fauxlet: &Fauxlet, args: &str) -> Output {
    let args: Vec<_> = ["kubectl"].into_iter().chain(args.split(' ')).collect();
    fauxlet.cli(&args).await
}

#[track_caller]
fn assert_refused(output: Output, why: &str) {
    assert!(
        output.code == Some(1) && output.stderr.contains(why),
        "{why}: {output:#?}"
    );
}

/// The URL of the proxy that leads to the nodes of `up`.
fn proxy(fauxlet: &Fauxlet) -> String {
    let url = fs::read_to_string(fauxlet.dir().join("kubelet-proxy"));
    url.expect("`up` writes it").trim().to_owned()
}

/// A pod on a node, with a behaviour.
fn pod_on(node: &str, name: &str, behavior: &str, container: Value) -> Value {
    let overrides = json!({
        "metadata": {"annotations": {"fauxlet.dev/behavior": behavior}},
        "spec": {"nodeName": node},
        "container": container,
    });
    fauxlet_e2e::pod(name, overrides)
}
