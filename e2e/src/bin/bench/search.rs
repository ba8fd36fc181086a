//! How long the dashboard's search takes in a large fleet.

use anyhow::{Context, Result};
use fauxlet_e2e::load::{Wire, node_name};
use fauxlet_e2e::{Browser, Signal};
use http::Method;
use serde_json::json;

use crate::cluster::Cluster;
use crate::compare::LEASE_INTERVAL;
use crate::objects::{PODS, pod, pod_name};
use crate::observer::Observer;
use crate::side;

const ROUNDS: usize = 15;

/// Types a text, and waits for the frame after the one that shows it in an element.
const TIMED: &str = "async (text, selector) => {
  const [box, frame] = [document.querySelector('#search'), () => new Promise(requestAnimationFrame)];
  const type = (value) => Object.assign(box, {value}).dispatchEvent(new Event('input', {bubbles: true}));
  type('');
  await new Promise((later) => setTimeout(later, 1100));
  const began = performance.now();
  type(text);
  while (!document.querySelector(selector)?.textContent.includes(text)) await frame();
  await frame();
  return performance.now() - began;
}";

/// A line for the search of a node, and one for that of a pod.
pub async fn measure(nodes: usize, pods: usize) -> Result<String> {
    let cluster = Cluster::start(LEASE_INTERVAL).await?;
    let (wire, mut observer) = (&cluster.wire, Observer::start(&cluster.wire));
    let pool = json!({"count": nodes, "transport": "memory", "kubelet": {"events": "none"}});
    let mut fauxlet = side::fauxlet(&cluster, pool, &[]).await;
    fauxlet.ready().await;
    Wire::each(pods, |index| async move {
        wire.tell(Method::POST, PODS, &pod(index, nodes)).await
    })
    .await?;
    observer
        .until("pods run", pods, |seen| seen.latencies.len())
        .await?;
    let page = Browser::start().await;
    page.open(&fauxlet.url()).await;
    page.shows(".cells", "").await;
    let mut lines = String::new();
    for (what, name, count, selector) in [
        ("node", node_name as fn(_) -> _, nodes, ".hits p"),
        ("pod", pod_name, pods, ".hits .pods"),
    ] {
        let mut times = Vec::new();
        for round in 1..=ROUNDS {
            let text = name(count - round * count / (4 * ROUNDS) - 1);
            let took = page
                .run(&format!(
                    "return ({TIMED})({}, {})",
                    json!(text),
                    json!(selector)
                ))
                .await;
            times.push(took.as_f64().context("a time")?);
        }
        times.sort_by(f64::total_cmp);
        let (median, most) = (times[ROUNDS / 2], times[ROUNDS - 1]);
        lines += &format!(
            "The search finds a {what} among {count} in {median:.0} ms, and in {most:.0} ms at most.\n"
        );
    }
    fauxlet.stop(Signal::SIGKILL).await;
    Ok(lines)
}
