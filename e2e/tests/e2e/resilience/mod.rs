//! What fauxlet itself lives through.

mod api_server;
pub mod kills;
mod resume;
mod slow_writes;
mod webhook;

use fauxlet_e2e::Fauxlet;
use serde_json::{Value, json};

use crate::faults::lab::Lab;

/// A pool whose nodes have four devices of each sort.
pub fn pool(name: &str, count: u32) -> Value {
    let four = json!([{"count": 4}]);
    json!({"name": name, "count": count, "devicePlugins": four, "draDrivers": four})
}

/// Starts `fauxlet run` on the cluster of `host`.
async fn guest(host: &Lab, pool: Value) -> Lab {
    let fleet = json!({"name": pool["name"], "pools": [pool]}).to_string();
    let run = Fauxlet::with(&fleet).on(&host.fauxlet.kubeconfig());
    Lab::of(run.args(&["--no-taint"]).start().await).await
}
