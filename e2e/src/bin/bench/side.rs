//! The programs that play the nodes.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fauxlet_e2e::Fauxlet;
use fauxlet_e2e::load::{Wire, node_name, total};
use http::Method;
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::objects::{self, NODES};
use crate::observer::PATIENCE;

/// KWOK's workers of each kind when raised.
const RAISED: u32 = 32;

const KWOK_LOG: &str = "target/kwok.log";

/// KWOK's stages that take no time.
const FAST_STAGES: [&str; 5] = [
    "node/fast/node-initialize",
    "node/heartbeat-with-lease/node-heartbeat-with-lease",
    "pod/fast/pod-ready",
    "pod/fast/pod-complete",
    "pod/fast/pod-delete",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Side {
    /// fauxlet with its default settings
    Fauxlet,
    /// fauxlet with `events: none`
    FauxletNoEvents,
    /// The same with pods that print the date each second
    FauxletLoops,
    /// The same with no history
    FauxletNoHistory,
    /// KWOK with its default parallelism
    Kwok,
    /// KWOK with 32 workers of each kind
    KwokRaised,
    /// A client that sends fauxlet's writes with no logic
    Bare,
}

/// A side at work. Dropping it kills it.
pub enum Player {
    Fauxlet(Box<Fauxlet>),
    Other(tokio::process::Child),
}

pub fn kwok() -> Option<PathBuf> {
    std::env::var_os("KWOK_BIN").map(PathBuf::from)
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fauxlet => "fauxlet",
            Self::FauxletNoEvents => "fauxlet, no events",
            Self::FauxletLoops => "fauxlet, loops",
            Self::FauxletNoHistory => "fauxlet, no history",
            Self::Kwok => "KWOK",
            Self::KwokRaised => "KWOK, raised",
            Self::Bare => "bare client",
        }
    }

    /// Starts the process. KWOK creates no Nodes, so that is done for it.
    pub async fn start(self, cluster: &Cluster, nodes: usize) -> Result<Player> {
        let pool = |events| json!({"count": nodes, "kubelet": {"events": events}});
        let played = async |events, args| {
            Ok(Player::Fauxlet(
                fauxlet(cluster, pool(events), args).await.into(),
            ))
        };
        match self {
            Self::Fauxlet => played("all", &[]).await,
            Self::FauxletNoEvents | Self::FauxletLoops => played("none", &[]).await,
            Self::FauxletNoHistory => played("none", &["--history-size", "0"]).await,
            Self::Bare => {
                let mut command = Command::new(std::env::current_exe()?);
                command.arg("--bare").arg(&cluster.kubeconfig);
                command.args(["--nodes", &nodes.to_string()]);
                Player::spawn(command)
            }
            Self::Kwok | Self::KwokRaised => {
                let player = Player::spawn(self.kwok_command(cluster)?)?;
                let wire = &Wire::new(&cluster.kubeconfig).await?;
                Wire::each(nodes, |index| async move {
                    let mut node = objects::node(&node_name(index));
                    node["metadata"]["annotations"] = json!({"kwok.x-k8s.io/node": "fake"});
                    wire.tell(Method::POST, NODES, &node).await
                })
                .await?;
                Ok(player)
            }
        }
    }

    fn kwok_command(self, cluster: &Cluster) -> Result<Command> {
        let mut command = Command::new(kwok().context("KWOK_BIN is not set")?);
        command.env("HOME", cluster.dir()).env_remove("GOGC");
        command.arg("--kubeconfig").arg(&cluster.kubeconfig).args([
            "-v=WARN",
            "--manage-nodes-with-annotation-selector=kwok.x-k8s.io/node=fake",
            "--node-lease-duration-seconds=40",
            "--cidr=10.0.0.0/12",
        ]);
        // It logs each conflict over a Lease, of which a busy server causes thousands.
        command.stderr(File::create(KWOK_LOG)?);
        if let Some(folder) = std::env::var_os("KWOK_STAGES").map(PathBuf::from) {
            for stage in FAST_STAGES {
                let path = folder.join(format!("{stage}.yaml"));
                File::open(&path).with_context(|| format!("KWOK_STAGES: {}", path.display()))?;
                command.arg("--config").arg(path);
            }
        }
        if self == Self::KwokRaised {
            let config = json!({
                "apiVersion": "config.kwok.x-k8s.io/v1alpha1",
                "kind": "KwokConfiguration",
                "options": {
                    "nodeLeaseParallelism": RAISED,
                    "nodePlayStageParallelism": RAISED,
                    "podPlayStageParallelism": RAISED,
                    "podsOnNodeSyncParallelism": RAISED,
                },
            });
            let path = cluster.dir().join("kwok.yaml");
            fs::write(&path, config.to_string())?;
            command.arg("--config").arg(path);
        }
        Ok(command)
    }
}

/// Starts `fauxlet run` with one pool, and returns at once.
pub async fn fauxlet(cluster: &Cluster, mut pool: Value, args: &[&str]) -> Fauxlet {
    pool["name"] = json!("node");
    pool["capacity"] = objects::capacity();
    let fleet = json!({"pools": [pool]}).to_string();
    let run = Fauxlet::with(&fleet).on(&cluster.kubeconfig);
    run.args(&[&["--no-taint"], args].concat()).spawn().await
}

impl Player {
    fn spawn(command: Command) -> Result<Self> {
        let mut command = tokio::process::Command::from(command);
        let child = command.stdin(Stdio::null()).kill_on_drop(true).spawn();
        let child = child.with_context(|| format!("starting {:?}", command.as_std()))?;
        Ok(Self::Other(child))
    }

    /// Waits until its last event is delivered, and counts them. It fails if one was dropped.
    pub async fn events(&mut self) -> Result<f64> {
        let Self::Fauxlet(fauxlet) = self else {
            return Ok(0.0);
        };
        fauxlet.ready().await;
        let began = Instant::now();
        loop {
            let metrics = fauxlet.get("/metrics").await.text;
            let count = |name, labels| total(&metrics, &format!("fauxlet_{name}"), labels);
            let waiting = count("apiserver_requests_queued", r#"class="event""#);
            let shed = count("events_shed_total", "");
            ensure!(shed == 0.0, "{shed} events were dropped");
            if waiting == 0.0 {
                return Ok(count(
                    "apiserver_requests_total",
                    r#"class="event",outcome="ok""#,
                ));
            }
            ensure!(began.elapsed() < PATIENCE, "{waiting} events still wait");
            // A scrape costs it a look at every node.
            tokio::time::sleep(Duration::from_secs(2)).await;
        }
    }

    pub fn pid(&self) -> Result<Pid> {
        match self {
            Self::Fauxlet(fauxlet) => Ok(fauxlet.pid()),
            Self::Other(child) => Ok(Pid::from_raw(child.id().context("it ended")?.try_into()?)),
        }
    }
}
