//! One task for each node, which feeds the model and carries out its effects.

mod checkpoints;
mod clock;
mod handle;
mod messages;
pub mod plugins;
mod task;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use fauxlet_formats::{BehaviorRule, Pool, Quirks, Shard};
use fauxlet_model::api::{Player, Uid};
use fauxlet_model::{Addresses, Config, Origin};

use crate::cluster::Cluster;
use crate::history::History;
use plugins::Storages;

pub use clock::time_of_day;
pub use handle::NodeHandle;
pub use messages::{LiveLog, NodeReport, NodeState, Silence};
pub use plugins::{ActiveFault, Error};

/// What all nodes of a fleet have in common.
pub struct Settings {
    /// Its watches must be running.
    pub cluster: Cluster,
    pub fleet: String,
    pub player: Arc<Player>,
    pub shard: Shard,
    /// An absolute path; each node's root is `nodes/NAME` below it.
    pub dir: PathBuf,
    /// Whether a later start may resume from that folder.
    pub persistent: bool,
    pub behaviors: Vec<BehaviorRule>,
    /// The control plane's, which hold for kubelets unless their pool says otherwise.
    pub feature_gates: BTreeMap<String, bool>,
    pub taint: bool,
    /// See [`Config::provider_prefix`].
    pub provider_prefix: Option<&'static str>,
    /// Whether nodes publish an InternalIP, unless their pool says.
    pub internal_ip: bool,
    /// Where nodes send the callers of their API, if not to their own addresses.
    pub endpoint: Option<Arc<(String, u16)>>,
    pub seed: u64,
    /// Whether every node has the default CSI driver on demand.
    pub has_default_class: bool,
    /// See [`Config::name_prefix`].
    pub name_prefix: Arc<str>,
    pub journal: Arc<dyn Fn(Note) + Send + Sync>,
}

/// A line for the journal.
pub struct Note {
    pub node: Arc<str>,
    pub kind: &'static str,
    /// As `namespace/name`.
    pub pod: Option<String>,
    pub message: String,
}

/// One node of a pool.
pub struct NodeSpec {
    pub name: String,
    pub index: u32,
    pub pool: Arc<Pool>,
    /// Whether pipes stand in for Unix sockets.
    pub in_memory: bool,
    /// The UID of its Node, if somebody else created that.
    pub adopted: Option<Uid>,
}

pub struct HostContext {
    pub settings: Settings,
    pub storages: Arc<Storages>,
    pub history: History,
    behaviors: Arc<[BehaviorRule]>,
    addresses: Arc<Addresses>,
}

impl HostContext {
    pub fn new(mut settings: Settings) -> Arc<Self> {
        // Nodes start in any order, so what each will claim is set aside before the first begins.
        let addresses = Arc::new(Addresses::of(settings.shard));
        let (nodes, pods) = (settings.cluster.nodes(), settings.cluster.pods());
        let live = pods.iter().filter(|pod| !pod.status.phase.is_terminal());
        let of_pods = live.filter_map(|pod| pod.status.pod_ip.as_deref());
        let of_hosts = pods.iter().filter_map(|pod| pod.status.host_ip.as_deref());
        let in_use = nodes
            .iter()
            .filter_map(|node| node.status.internal_ip())
            .chain(of_pods)
            .chain(of_hosts);
        in_use
            .filter_map(|ip| ip.parse().ok())
            .for_each(|ip| addresses.reserve(ip));
        nodes
            .iter()
            .for_each(|node| addresses.note_range(&node.spec.pod_cidr));
        let behaviors = std::mem::take(&mut settings.behaviors).into();
        let journal = settings.journal.clone();
        let on_misuse = move |node: &str, message| {
            journal(Note {
                node: node.into(),
                kind: "volume-misused",
                pod: None,
                message,
            })
        };
        Arc::new(Self {
            storages: Arc::new(Storages::new(
                settings.has_default_class,
                Arc::new(on_misuse),
            )),
            history: settings.cluster.history(),
            settings,
            behaviors,
            addresses,
        })
    }

    fn config(&self, spec: &NodeSpec, origin: Origin, generation: u32) -> Config {
        let (settings, kubelet) = (&self.settings, &spec.pool.kubelet);
        let mut gates = settings.feature_gates.clone();
        gates.extend(kubelet.feature_gates.clone());
        let cluster_version = settings.cluster.version().modelled();
        Config {
            name: spec.name.clone(),
            index: spec.index,
            fleet: settings.fleet.clone(),
            player: settings.player.clone(),
            provider_prefix: settings.provider_prefix,
            pool: spec.pool.clone(),
            behaviors: self.behaviors.clone(),
            version: kubelet.version.unwrap_or(cluster_version),
            quirks: Quirks::select(kubelet.version, cluster_version, &gates, &kubelet.quirks),
            taint: settings.taint,
            internal_ip: spec.pool.internal_ip.unwrap_or(settings.internal_ip),
            endpoint: settings.endpoint.clone(),
            origin,
            generation,
            adopted: spec.adopted.clone(),
            addresses: self.addresses.clone(),
            seed: settings.seed,
            name_prefix: settings.name_prefix.clone(),
        }
    }
}
