//! Whether a fleet with default settings stops growing under a stream of short pods.

use anyhow::Result;
use fauxlet_e2e::load::{Usage, Wire};
use http::Method;
use serde_json::json;

use crate::cluster::Cluster;
use crate::compare::LEASE_INTERVAL;
use crate::objects::{self, PODS};
use crate::observer::Observer;
use crate::side::Side;

const NODES: usize = 20;
const ALL: usize = 16_000;
/// So many are made, have ended and are deleted before the next.
const WAVE: usize = 200;
/// The RSS is read after each so many, and its growth is taken over the last three readings.
const STRETCH: usize = 2000;

pub async fn measure() -> Result<()> {
    let cluster = Cluster::start(LEASE_INTERVAL).await?;
    let (wire, mut observer) = (&cluster.wire, Observer::start(&cluster.wire));
    let mut player = Side::Fauxlet.start(&cluster, NODES).await?;
    let open = observer.until("nodes have no taint", NODES, |seen| seen.open.len());
    open.await?;
    println!("| Pods | RSS, MiB |\n|--:|--:|");
    let mut readings = Vec::new();
    for first in (0..ALL).step_by(WAVE) {
        Wire::each(WAVE, |index| async move {
            let mut pod = objects::pod(first + index, NODES);
            pod["spec"]["restartPolicy"] = json!("Never");
            pod["spec"]["containers"][0]["command"] = json!(["true"]);
            wire.tell(Method::POST, PODS, &pod).await
        })
        .await?;
        let done = first + WAVE;
        observer
            .until("pods have ended", done, |seen| seen.ended.len())
            .await?;
        Wire::each(WAVE, |index| async move {
            let path = format!("{PODS}/{}", objects::pod_name(first + index));
            wire.tell(Method::DELETE, &path, &json!({})).await
        })
        .await?;
        if done.is_multiple_of(STRETCH) {
            let rss = Usage::of(player.pid()?)?.rss;
            println!("| {done} | {rss:.1} |");
            readings.push(rss);
        }
    }
    let events = player.events().await?;
    if let [.., before, _, _, last] = readings[..] {
        let growth = (last - before) * 1024.0 / (3 * STRETCH) as f64;
        println!(
            "\nOver the last {}, RSS grew by {growth:.3} KiB a pod. All {events} events were delivered.\n",
            3 * STRETCH
        );
    }
    Ok(())
}
