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

use serde_json::json;

use lab::Lab;

#[tokio::test]
async fn a_condition_fault_has_the_effects_of_a_real_one() {
    conditions::check(&Lab::up(json!({"pools": conditions::pools()})).await).await;
}

#[tokio::test]
async fn runtime_faults_end_or_hold_up_containers() {
    containers::check(&Lab::up(json!({"pools": containers::pools()})).await).await;
}

#[tokio::test]
async fn faults_keep_their_schedule() {
    schedule::check(&Lab::up(json!({"pools": schedule::pools()})).await).await;
}

#[tokio::test]
async fn a_graceful_shutdown_ends_pods_in_order() {
    shutdown::check(&Lab::up(json!({"pools": shutdown::pools()})).await).await;
}
