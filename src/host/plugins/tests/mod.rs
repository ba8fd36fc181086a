//! Tests of the whole module over real sockets, and what they share.

mod built_in;
mod commands;
mod device_plugins;
mod drivers;
mod fake;
mod faults;
mod pod_resources;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Action, Fault, Pool, Quirks};
use fauxlet_model::{Call, ClaimRef, DriverState, PluginEvent, Reply};
use fauxlet_proto::transport::Sockets;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::sync::mpsc;

use super::report::PluginReport;
use super::{ActiveFault, Plugins, Setup, Signal};
use crate::cluster::{Cluster, Link};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

const NODE: &str = "node-0";
const RESOURCE: &str = "example.com/gpu";
const DRIVER: &str = "gpu.example.com";

async fn within<T>(work: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(PATIENCE, work).await;
    outcome.expect("timed out")
}

async fn until(mut holds: impl FnMut() -> bool) {
    within(async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    })
    .await;
}

/// A cluster for tests that send it nothing: its server only tells its version.
async fn idle_cluster() -> Cluster {
    let version = axum::routing::get(async || r#"{"gitVersion": "v1.34.0"}"#);
    let router = axum::Router::new().route("/version", version);
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let server = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    let kubeconfig = json!({
        "current-context": "idle",
        "contexts": [{"name": "idle", "context": {"cluster": "idle"}}],
        "clusters": [{"name": "idle", "cluster": {"server": server}}],
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, kubeconfig.to_string()).unwrap();
    Cluster::connect(Some(file.path()), None).await.unwrap()
}

/// A node with a running kubelet, in the place of the node's task.
struct Rig {
    plugins: Plugins,
    signals: mpsc::Receiver<Signal>,
    faults: BTreeMap<u64, ActiveFault>,
    last_fault: u64,
    notes: Arc<Mutex<Vec<String>>>,
    link: Link,
    /// As a plugin that is started by hand sees them.
    sockets: Sockets,
    root: PathBuf,
    _dir: TempDir,
}

impl Rig {
    /// `pool` is YAML. The cluster's version is 1.36.
    async fn start(pool: &str) -> Self {
        Self::on(idle_cluster().await, pool_of(pool))
    }

    fn on(cluster: Cluster, pool: Pool) -> Self {
        let dir = TempDir::new().unwrap();
        let (root, link) = (dir.path().join(NODE), cluster.link(NODE));
        let notes = Arc::new(Mutex::new(Vec::new()));
        let journal = Arc::clone(&notes);
        let kubelet = &pool.kubelet;
        let (gates, version) = (&kubelet.feature_gates, "1.36".parse().unwrap());
        let mut plugins = Plugins::new(Setup {
            node: NODE.into(),
            fleet: "test".into(),
            player: Arc::new(fauxlet_model::api::Player::read("test")),
            adopted: None,
            root: root.clone(),
            in_memory: pool.transport == fauxlet_formats::Transport::Memory,
            persistent: true,
            quirks: Quirks::select(kubelet.version, version, gates, &kubelet.quirks),
            machine: Arc::new(super::Machine {
                pool: Arc::new(pool.clone()),
                node: NODE.into(),
                index: 0,
                generation: 0.into(),
            }),
            pool: Arc::new(pool),
            cluster,
            link: link.clone(),
            storages: Arc::new(super::Storages::new(
                false,
                Arc::new(|_, misuse| panic!("{misuse}")),
            )),
            note: Arc::new(move |kind, text| journal.lock().push(format!("{kind}: {text}"))),
        })
        .unwrap();
        Self {
            signals: plugins.start_kubelet().unwrap(),
            plugins,
            faults: BTreeMap::new(),
            last_fault: 0,
            notes,
            link,
            sockets: Sockets::unix(&root),
            root,
            _dir: dir,
        }
    }

    fn restart_kubelet(&mut self) {
        self.signals = self.plugins.start_kubelet().unwrap();
    }

    async fn event(&mut self) -> PluginEvent {
        loop {
            if let Signal::Plugin(event) = within(self.signals.recv()).await.unwrap() {
                return event;
            }
        }
    }

    /// The next list, past a registration, with `!` after each unhealthy device.
    async fn devices(&mut self) -> String {
        loop {
            match self.event().await {
                PluginEvent::Connected { .. } => {}
                PluginEvent::Devices { devices, .. } => {
                    return describe(devices.into_iter().map(|d| (d.id, d.healthy)));
                }
                other => panic!("expected a list, got {other:?}"),
            }
        }
    }

    async fn disconnected(&mut self) {
        let resource = RESOURCE.into();
        assert_eq!(self.event().await, PluginEvent::Disconnected { resource });
    }

    /// The next state of the driver, past any news of health.
    async fn driver_state(&mut self) -> DriverState {
        loop {
            if let PluginEvent::Driver { state, .. } = self.event().await {
                return state;
            }
        }
    }

    /// Looks again only after `Changed`, as the node's task does.
    async fn changed_to(&mut self, holds: impl Fn(&Plugins) -> bool) {
        while !holds(&self.plugins) {
            while !matches!(within(self.signals.recv()).await.unwrap(), Signal::Changed) {}
        }
    }

    async fn noted(&self, text: &str) {
        until(|| self.notes.lock().iter().any(|note| note.contains(text))).await;
    }

    fn inject(&mut self, fault: &str) -> u64 {
        let action = action(fault);
        assert_eq!(self.plugins.fitness(&action).err(), None);
        self.last_fault += 1;
        let (action, seed) = (Arc::new(action), self.last_fault);
        self.faults
            .insert(self.last_fault, ActiveFault { action, seed });
        self.plugins.set_faults(&self.faults);
        self.last_fault
    }

    fn heal(&mut self, fault: u64) {
        self.faults.remove(&fault);
        self.plugins.set_faults(&self.faults);
    }

    fn plugin(&self) -> PluginReport {
        self.plugins.report().plugins.remove(0)
    }

    fn count(&self, rpc: &str) -> u64 {
        let counts = self.plugins.report().call_counts;
        counts.get(rpc).copied().unwrap_or(0)
    }

    fn last_call(&self, rpc: &str) -> Value {
        let calls = self.plugins.report().calls;
        json!(calls.iter().rfind(|call| call.rpc == rpc))
    }

    fn allocate(&self, device: &str) -> impl Future<Output = Result<Reply, String>> + use<> {
        within(self.plugins.call(Call::Allocate {
            resource: RESOURCE.into(),
            devices: vec![device.into()],
        }))
    }

    fn prepare(&self, uid: &str) -> impl Future<Output = Result<Reply, String>> + use<> {
        within(self.plugins.call(Call::Prepare {
            driver: DRIVER.into(),
            claims: vec![claim(uid)],
        }))
    }
}

fn pool_of(yaml: &str) -> Pool {
    let tree = fauxlet_formats::Tree::parse(yaml.as_bytes()).unwrap();
    Pool::of_request("node", &tree).unwrap()
}

fn describe(devices: impl Iterator<Item = (String, bool)>) -> String {
    let words = devices.map(|(id, healthy)| id + if healthy { "" } else { "!" });
    words.collect::<Vec<_>>().join(" ")
}

/// `fields` are those of a fault in YAML, from the value of `kind` on.
fn action(fields: &str) -> Action {
    let fault = format!("{{nodes: [{NODE}], kind: {fields}}}");
    Fault::parse(fault.as_bytes()).unwrap().action
}

fn claim(uid: &str) -> ClaimRef {
    ClaimRef {
        namespace: "default".into(),
        name: "claim".into(),
        uid: uid.into(),
    }
}
