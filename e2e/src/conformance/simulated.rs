//! Replays cases on fauxlet.

use std::collections::{BTreeMap, HashMap};
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures::{FutureExt, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use super::api::Api;
use super::case::Case;
use super::runner;
use super::target::{Outage, Place, Target};
use crate::load::total;
use crate::real_kubelet::{CONTROL_PLANE_GATES, IMAGE, NodeSettings, VERSION};
use crate::{Fauxlet, eventually};

/// The most cases that run at once.
const AT_ONCE: usize = 36;
/// The least time between the starts of two cases, so that the load of one shows before the next.
const SPACING: Duration = Duration::from_millis(300);

/// Runs the cases, each on a node of its own in one fauxlet, and says of each whether it matched its
/// recording.
pub async fn replay(cases: &[Case]) -> Vec<Result<()>> {
    let fauxlet = Fauxlet::up(&fleet(cases).to_string()).await;
    let api = Api::new(fauxlet.client());
    eventually(
        "the events of the nodes' start are out of the way",
        async || {
            let ready = api.select("event", "default", |event| event["reason"] == "NodeReady")?;
            ensure!(ready.len() >= cases.len(), "{} have come", ready.len());
            Ok(())
        },
    )
    .await;
    let run = async |index: usize, case: &Case| {
        let node = SimulatedNode::new(&fauxlet, format!("{}-0", pool_name(index)));
        let recording = case.recording()?;
        // The harness panics when fauxlet refuses a fault, which must not end the other cases.
        let run = AssertUnwindSafe(runner::run(case, &api, &node, Some(&recording)));
        let outcome = run
            .catch_unwind()
            .await
            .map_err(|_| anyhow!("it panicked; see above"))?;
        outcome
            .map(drop)
            .with_context(|| format!("on {}", node.place.node))
    };
    let runs = stream::iter(cases.iter().enumerate())
        .then(|case| await_room(&fauxlet).map(move |()| case))
        .map(async |(index, case)| (index, run(index, case).await));
    let outcomes: BTreeMap<_, _> = runs.buffer_unordered(AT_ONCE).collect().await;
    outcomes.into_values().collect()
}

/// Waits until the API server keeps up. While it does not, events wait behind all other writes, and
/// would come later than the states that cases observe them with.
async fn await_room(fauxlet: &Fauxlet) {
    tokio::time::sleep(SPACING).await;
    eventually("the API server to catch up", async || {
        let metrics = fauxlet.get("/metrics").await.text;
        let queued = total(&metrics, "fauxlet_apiserver_requests_queued", "");
        ensure!(queued == 0.0, "{queued} requests wait");
        Ok(())
    })
    .await;
}

/// Short, to leave room in the paths of sockets.
fn pool_name(index: usize) -> String {
    format!("sim-{index:03}")
}

fn fleet(cases: &[Case]) -> Value {
    let pools = cases
        .iter()
        .enumerate()
        .map(|(index, case)| pool(&pool_name(index), &case.node.clone().unwrap_or_default()));
    let gates: Map<_, _> = CONTROL_PLANE_GATES
        .into_iter()
        .map(|gate| (gate.to_owned(), json!(true)))
        .collect();
    json!({"pools": pools.collect::<Vec<_>>(), "defaultStorageClass": false, "controlPlane": {"kubernetes": VERSION, "featureGates": gates}})
}

/// The twin of the machine that recorded.
fn pool(name: &str, settings: &NodeSettings) -> Value {
    let huge_pages_mib = settings.huge_pages * settings.numa_nodes() * 2;
    without_nulls(json!({
        "name": name,
        "capacity": {
            "cpu": NodeSettings::CPUS * settings.numa_nodes(),
            "memory": format!("{}Gi", NodeSettings::MEMORY_GIB),
            "ephemeral-storage": format!("{}Gi", NodeSettings::DISK_GIB),
            "hugepages-2Mi": format!("{huge_pages_mib}Mi"),
            "pods": settings.pods,
        },
        "reserved": {"cpu": settings.reserved_cpu, "memory": NodeSettings::MEMORY_THRESHOLD},
        "labels": settings.labels,
        "taints": settings.taints,
        "providerID": settings.provider_id,
        "images": [IMAGE],
        "staticPods": settings.static_pods,
        "nodeInfo": {"containerRuntimeVersion": "containerd://1.7.24"},
        "transport": "unix",
        "kubelet": {
            "version": VERSION,
            "featureGates": settings.gates(),
            "topologyPolicy": settings.topology_policy,
            "cpuManagerPolicy": settings.cpu_manager_policy,
            "topologyScope": settings.topology_scope,
            "allowedUnsafeSysctls": settings.allowed_unsafe_sysctls,
        },
    }))
}

fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(map) => map
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key, without_nulls(value)))
            .collect(),
        other => other,
    }
}

struct SimulatedNode<'a> {
    fauxlet: &'a Fauxlet,
    place: Place,
    faults: Mutex<HashMap<Outage, u64>>,
}

impl<'a> SimulatedNode<'a> {
    fn new(fauxlet: &'a Fauxlet, node: String) -> Self {
        let place = Place {
            kubelet_root: fauxlet.dir().join("nodes").join(&node),
            kubeconfig: fauxlet.kubeconfig(),
            node,
        };
        Self {
            fauxlet,
            place,
            faults: Mutex::default(),
        }
    }

    /// Adds a fault, and waits until it is in a state.
    async fn inject(&self, mut fault: Value, state: &str) -> u64 {
        fault["nodes"] = json!([self.place.node]);
        let id = self.fauxlet.inject(fault).await;
        self.fauxlet.fault_reaches(id, state).await;
        id
    }
}

impl Target for SimulatedNode<'_> {
    fn place(&self) -> &Place {
        &self.place
    }

    async fn begin(&self, outage: Outage) -> Result<()> {
        let fault = match outage {
            Outage::KubeletStop => json!({"kind": "kubelet-stop"}),
            Outage::PowerOff => json!({"kind": "power-off"}),
            Outage::MemoryPressure => json!({"kind": "condition", "type": "MemoryPressure"}),
        };
        let id = self.inject(fault, "active").await;
        self.faults.lock().insert(outage, id);
        Ok(())
    }

    async fn end(&self, outage: Outage) -> Result<()> {
        let id = self
            .faults
            .lock()
            .remove(&outage)
            .context("it has not begun")?;
        self.fauxlet.heal(id).await;
        self.fauxlet.fault_reaches(id, "recovered").await;
        Ok(())
    }

    async fn restart_kubelet(&self) -> Result<()> {
        self.inject(json!({"kind": "kubelet-restart"}), "recovered")
            .await;
        Ok(())
    }

    async fn reboot(&self) -> Result<()> {
        self.inject(json!({"kind": "reboot"}), "recovered").await;
        Ok(())
    }
}
