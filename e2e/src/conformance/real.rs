//! Records cases on real kubelets.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use futures::{StreamExt, stream};
use tokio::sync::{Mutex, Semaphore};

use super::api::Api;
use super::case::Case;
use super::runner;
use super::target::{Outage, Place, Target};
use crate::real_kubelet::{Cluster, Machine, NodeSettings};

/// How many kubelets run at once.
const MACHINES: usize = 3;
/// How many cases run at once on the node that they share.
const SHARING: usize = 6;

struct RealNode {
    place: Place,
    machine: Mutex<Machine>,
}

impl Target for RealNode {
    fn place(&self) -> &Place {
        &self.place
    }

    async fn begin(&self, outage: Outage) -> Result<()> {
        let mut machine = self.machine.lock().await;
        match outage {
            Outage::KubeletStop => machine.stop_kubelet().await,
            Outage::PowerOff => machine.power_off().await,
            Outage::MemoryPressure => machine.set_memory_pressure(true),
        }
    }

    async fn end(&self, outage: Outage) -> Result<()> {
        let mut machine = self.machine.lock().await;
        match outage {
            Outage::KubeletStop => machine.start_kubelet().await,
            Outage::PowerOff => machine.power_on().await,
            Outage::MemoryPressure => machine.set_memory_pressure(false),
        }
    }
}

/// Runs the cases and writes their recordings, with a line on each. `dir` is that of
/// [`Side::Inside`](crate::real_kubelet::Side). One case that fails does not stop the others.
pub async fn record(cases: &[Case], dir: PathBuf) -> Result<()> {
    let cluster = Cluster::start(dir).await?;
    let recorder = Recorder {
        api: Api::new(cluster.client()),
        cluster,
        machines: Semaphore::new(MACHINES),
    };
    let sharing: Vec<_> = cases.iter().filter(|case| case.node.is_none()).collect();
    let mut groups: Vec<_> = cases
        .iter()
        .filter(|case| case.node.is_some())
        .map(|case| vec![case])
        .collect();
    if !sharing.is_empty() {
        groups.insert(0, sharing);
    }
    let nodes = groups
        .iter()
        .enumerate()
        .map(|(index, group)| recorder.record_on_new_node(index, group));
    let mut recorded = 0;
    for count in futures::future::join_all(nodes).await {
        recorded += count?;
    }
    ensure!(
        recorded == cases.len(),
        "{} of {} cases failed",
        cases.len() - recorded,
        cases.len()
    );
    Ok(())
}

struct Recorder {
    cluster: Cluster,
    api: Api,
    machines: Semaphore,
}

impl Recorder {
    /// Returns how many of the cases were recorded.
    async fn record_on_new_node(&self, index: usize, cases: &[&Case]) -> Result<usize> {
        let _turn = self.machines.acquire().await?;
        let name = format!("real-{index:03}");
        let settings: Option<&NodeSettings> = cases.iter().find_map(|case| case.node.as_ref());
        let machine = self
            .cluster
            .add_machine(&name, &settings.cloned().unwrap_or_default())
            .await?;
        let place = Place {
            node: name,
            kubelet_root: machine.kubelet_root(),
            kubeconfig: self.cluster.kubeconfig().to_owned(),
        };
        let node = RealNode {
            place,
            machine: Mutex::new(machine),
        };
        let results = stream::iter(cases)
            .map(|case| self.record_case(case, &node))
            .buffer_unordered(SHARING);
        Ok(results
            .filter(|recorded| std::future::ready(*recorded))
            .count()
            .await)
    }

    async fn record_case(&self, case: &Case, node: &RealNode) -> bool {
        let observations = runner::run(case, &self.api, node, None).await;
        let saved = observations.and_then(|observations| case.save(&observations));
        match &saved {
            Ok(true) => println!("changed    {}", case.name),
            Ok(false) => println!("unchanged  {}", case.name),
            Err(error) => println!("FAILED     {} on {}: {error:#}", case.name, node.place.node),
        }
        saved.is_ok()
    }
}
