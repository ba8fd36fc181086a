//! Faults, added over HTTP and seen through the API server.
//!
//! A test starts one cluster and runs its checks at once, each on a node of its own. What a fault's
//! state promises is asserted on a single read; only what others do about it is waited for.

mod conditions;
mod containers;
mod control_plane;
pub mod lab;
mod misses;
mod overlap;
mod plugins;
mod reboots;
mod schedule;
mod shutdown;
mod silence;

use futures::FutureExt;
use serde_json::json;

use lab::{Lab, together};

#[tokio::test]
async fn conditions_runtimes_shutdowns_and_schedules() {
    let pools = [
        conditions::pools(),
        containers::pools(),
        schedule::pools(),
        shutdown::pools(),
    ];
    let lab = Lab::up(json!({"pools": pools.concat()})).await;
    together([
        conditions::check(&lab).boxed_local(),
        containers::check(&lab).boxed_local(),
        schedule::check(&lab).boxed_local(),
        shutdown::check(&lab).boxed_local(),
    ])
    .await;
}
