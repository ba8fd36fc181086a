//! What fleets of several sizes and kinds cost at rest, and what they withstand.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use fauxlet_e2e::load::{Usage, node_name, total};
use fauxlet_e2e::{Fauxlet, Signal, eventually_within};
use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::compare::LEASE_INTERVAL;
use crate::observer::{Observer, await_leases};
use crate::report::{Figure, Figures};
use crate::side;

/// How many lease intervals a fleet is watched at rest.
const REST: u64 = 3;
const LONG_LEASE_INTERVAL: u64 = 60;
/// Longer than the five intervals for which its controller manager waits for a node.
const LONG_REST: u64 = 6;
/// Longer than a stock controller manager waits for a node.
const AFTERMATH: Duration = Duration::from_secs(55);
const PATIENCE: Duration = Duration::from_secs(900);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Footprint {
    /// No node
    Empty,
    /// A tenth of the nodes
    Tenth,
    /// The nodes, with no devices
    Plain,
    /// The nodes, each with a device plugin and a DRA driver in memory; then half of them reboot
    Devices,
    /// The same on Unix sockets
    Sockets,
    /// The nodes, each with eight plain devices behind the device plugin
    Plugin,
    /// The same with H100s
    PluginModel,
    /// The nodes, each with eight plain devices behind the DRA driver
    Driver,
    /// The same with H100s
    DriverModel,
    /// Ten times the nodes, with both in memory, on leases of a minute
    Large,
}

impl Footprint {
    pub fn name(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::Tenth => "a tenth",
            Self::Plain => "plain",
            Self::Devices => "devices, memory",
            Self::Sockets => "devices, Unix",
            Self::Plugin => "plugin",
            Self::PluginModel => "plugin, H100",
            Self::Driver => "driver",
            Self::DriverModel => "driver, H100",
            Self::Large => "large",
        }
    }

    fn pool(self, nodes: usize, interval: u64) -> Value {
        let mut pool = json!({
            "count": nodes,
            "transport": if self == Self::Sockets { "unix" } else { "memory" },
            "kubelet": {"events": "none", "leaseInterval": format!("{interval}s")},
        });
        if matches!(
            self,
            Self::Devices | Self::Sockets | Self::Large | Self::Plugin
        ) {
            pool["devicePlugins"] = json!([{"resource": "example.com/gpu", "count": 8}]);
        }
        if matches!(
            self,
            Self::Devices | Self::Sockets | Self::Large | Self::Driver
        ) {
            pool["draDrivers"] = json!([{"name": "gpu.example.com", "count": 8}]);
        }
        match self {
            Self::PluginModel => pool["gpus"] = json!({"model": "h100"}),
            Self::DriverModel => pool["gpus"] = json!({"model": "h100", "api": "dra"}),
            _ => {}
        }
        pool
    }

    pub async fn measure(self, nodes: usize) -> Result<Figures> {
        let (nodes, interval, rest) = match self {
            Self::Empty => (0, LEASE_INTERVAL, 0),
            Self::Tenth => (nodes / 10, LEASE_INTERVAL, REST),
            Self::Large => (nodes * 10, LONG_LEASE_INTERVAL, LONG_REST),
            _ => (nodes, LEASE_INTERVAL, REST),
        };
        let cluster = Cluster::start(interval).await?;
        let mut observer = Observer::start(&cluster.wire);
        let began = Instant::now();
        let mut fauxlet = side::fauxlet(&cluster, self.pool(nodes, interval), &[]).await;
        fauxlet.ready().await;
        if nodes > 0 {
            await_leases(&cluster.wire, nodes).await?;
        }
        let took = began.elapsed().as_secs_f64();
        let open = observer.until("nodes have no taint", nodes, |seen| seen.open.len());
        open.await?;

        let started = Usage::of(fauxlet.pid())?;
        tokio::time::sleep(Duration::from_secs(rest * interval)).await;
        let rested = Usage::of(fauxlet.pid())?;
        let mut figures = Figures::from([
            (Figure::Nodes, nodes as f64),
            (Figure::NodeStart, took),
            (Figure::Rss, rested.rss),
            (Figure::PeakRss, rested.peak_rss),
            (Figure::StartCpu, started.cpu),
        ]);
        if rest > 0 {
            let share = (rested.cpu - started.cpu) / (rest * interval) as f64;
            figures.insert(Figure::RestCpu, share * 100.0);
        }
        if self == Self::Devices {
            let took = reboot(&fauxlet, nodes / 2).await?;
            figures.insert(Figure::Reboot, took.as_secs_f64());
            tokio::time::sleep(AFTERMATH.saturating_sub(took)).await;
            for index in 0..nodes / 2 {
                observer.seen().lost.remove(&node_name(index));
            }
        }
        let ready = observer.until("nodes are Ready", nodes, |seen| seen.ready.len());
        ready.await?;
        let metrics = fauxlet.get("/metrics").await.text;
        let late = total(&metrics, "fauxlet_late_leases_total", "");
        figures.extend([
            (Figure::NodesLost, observer.seen().lost.len() as f64),
            (Figure::LateLeases, late),
        ]);
        fauxlet.stop(Signal::SIGKILL).await;
        Ok(figures)
    }
}

/// Reboots the first nodes at once, and returns how long all took to recover.
async fn reboot(fauxlet: &Fauxlet, count: usize) -> Result<Duration> {
    let nodes: Vec<_> = (0..count).map(node_name).collect();
    let began = Instant::now();
    let fault = json!({"kind": "reboot", "nodes": nodes});
    let path = format!("/v1/faults/{}", fauxlet.inject(fault).await);
    eventually_within(PATIENCE, "the nodes to come back", || async {
        let state = fauxlet.get(&path).await.json["state"].take();
        ensure!(state == "recovered", "the fault is {state}");
        Ok(())
    })
    .await;
    Ok(began.elapsed())
}
