//! One round of one side: its nodes start, then a burst of pods starts and goes.

use std::time::{Duration, Instant};

use anyhow::Result;
use fauxlet_e2e::load::{Usage, Wire};
use http::Method;
use nix::unistd::Pid;
use serde_json::json;

use crate::cluster::Cluster;
use crate::objects::{self, PODS};
use crate::observer::{Observer, await_leases};
use crate::report::{Figure, Figures};
use crate::side::{Player, Side};

pub const LEASE_INTERVAL: u64 = 10;

pub async fn measure(side: Side, nodes: usize, pods: usize) -> Result<Figures> {
    let cluster = Cluster::start(LEASE_INTERVAL).await?;
    let observer = Observer::start(&cluster.wire);
    let before = cluster.requests().await?.others;
    let began = Instant::now();
    let player = side.start(&cluster, nodes).await?;
    let mut round = Round {
        cluster: &cluster,
        observer,
        player,
        figures: Figures::new(),
    };
    let pid = round.player.pid()?;
    let stages = async {
        round.start_nodes(nodes, began, before).await?;
        match pods {
            0 => Ok(()),
            _ => round.burst(side, nodes, pods).await,
        }
    };
    tokio::select! {
        done = stages => done?,
        failure = outlive(pid) => failure?,
    }
    Ok(round.figures)
}

/// Fails once the process has ended.
async fn outlive(pid: Pid) -> Result<()> {
    loop {
        Usage::of(pid)?;
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

struct Round<'a> {
    cluster: &'a Cluster,
    observer: Observer,
    player: Player,
    figures: Figures,
}

impl Round<'_> {
    async fn start_nodes(&mut self, nodes: usize, began: Instant, before: f64) -> Result<()> {
        let observer = &mut self.observer;
        await_leases(&self.cluster.wire, nodes).await?;
        let ready = observer.until("nodes are Ready", nodes, |seen| seen.ready.len());
        ready.await?;
        let took = began.elapsed().as_secs_f64();
        let open = observer.until("nodes have no taint", nodes, |seen| seen.open.len());
        open.await?;
        let requests = self.cluster.requests().await?.others - before;
        self.figures.extend([
            (Figure::NodeStart, took),
            (Figure::RequestsPerNode, requests / nodes as f64),
        ]);
        Ok(())
    }

    async fn burst(&mut self, side: Side, nodes: usize, pods: usize) -> Result<()> {
        let (wire, observer) = (&self.cluster.wire, &mut self.observer);
        let before = self.cluster.requests().await?;

        let began = Instant::now();
        Wire::each(pods, |index| async move {
            let mut pod = objects::pod(index, nodes);
            if side == Side::FauxletLoops {
                pod["spec"]["containers"][0]["command"] =
                    json!(["sh", "-c", "while true; do date; sleep 1; done"]);
            }
            wire.tell(Method::POST, PODS, &pod).await
        })
        .await?;
        let running = observer.until("pods run", pods, |seen| seen.latencies.len());
        running.await?;
        let starting = began.elapsed().as_secs_f64();

        Wire::each(pods, |index| async move {
            let path = format!("{PODS}/{}", objects::pod_name(index));
            wire.tell(Method::DELETE, &path, &json!({})).await
        })
        .await?;
        let gone = observer.until("pods are gone", pods, |seen| seen.gone);
        gone.await?;
        let took = began.elapsed().as_secs_f64();

        let events = self.player.events().await?;
        let (usage, whole) = (
            Usage::of(self.player.pid()?)?,
            began.elapsed().as_secs_f64(),
        );
        let after = self.cluster.requests().await?;
        let mut seen = observer.seen();
        seen.latencies.sort();
        let percentile =
            |share: usize| seen.latencies[(pods - 1) * share / 100].as_secs_f64() * 1000.0;
        let (nodes, pods) = (nodes as f64, pods as f64);
        let renewals = (after.leases - before.leases) / nodes;
        self.figures.extend([
            (Figure::PodStart, starting),
            (Figure::PodRemoval, took - starting),
            (Figure::LastEvent, whole - took),
            (Figure::Events, events),
            (Figure::MedianLatency, percentile(50)),
            (Figure::TailLatency, percentile(99)),
            (Figure::PeakRss, usage.peak_rss),
            (Figure::Cpu, usage.cpu),
            (
                Figure::RequestsPerPod,
                (after.others - before.others) / pods,
            ),
            (Figure::RenewalsPerMinute, renewals / whole * 60.0),
            (Figure::NodesLost, seen.lost.len() as f64),
        ]);
        Ok(())
    }
}
