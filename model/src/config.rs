//! What a node is given when it is made.

use std::sync::Arc;

use fauxlet_formats::{BehaviorRule, Identity, Pool, Quirks, Version};

use crate::Addresses;
use crate::api::{Player, Pod, Seed, Uid};

/// The port that a Node shows, unless it has an `endpoint`.
pub const KUBELET_PORT: u16 = 10250;

/// What makes one node the node it is.
#[derive(Clone)]
pub struct Config {
    pub name: String,
    /// Its place in the pool, by which labels are dealt out.
    pub index: u32,
    pub fleet: String,
    /// The fauxlet whose node it is.
    pub player: Arc<Player>,
    pub pool: Arc<Pool>,
    pub behaviors: Arc<[BehaviorRule]>,
    /// The version that the kubelet reports.
    pub version: Version,
    pub quirks: Quirks,
    /// Whether the Node gets the taint that keeps real workloads off it.
    pub taint: bool,
    /// On a cluster that may be a cloud's: the provider ID, less the name, unless the pool has one.
    pub provider_prefix: Option<&'static str>,
    /// Whether the Node has an InternalIP.
    pub internal_ip: bool,
    /// The host and the port to which it sends the callers of its API, if not to its own address. Nodes share it.
    pub endpoint: Option<Arc<(String, u16)>>,
    pub origin: Origin,
    /// How many machines have had this name before.
    pub generation: u32,
    /// The UID of its Node, if somebody else created that.
    pub adopted: Option<Uid>,
    pub addresses: Arc<Addresses>,
    pub seed: u64,
    /// What keeps this run's nodes apart from those of another on the same cluster. It has no part
    /// in a draw, and neither has the namespace that is named after the fleet then.
    pub name_prefix: Arc<str>,
}

impl Config {
    pub fn is_adopted(&self) -> bool {
        self.adopted.is_some()
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity {
            node: &self.name,
            index: self.index,
            generation: self.generation,
        }
    }

    /// The key of draws that depend only on the seed, the node and the `purpose`.
    pub fn seed_for(&self, purpose: &str) -> Seed {
        let name = self.name.strip_prefix(&*self.name_prefix);
        Seed::of(self.seed)
            .text(name.unwrap_or(&self.name))
            .text(purpose)
    }

    /// The key of draws that depend only on the seed and the pod's name.
    pub fn seed_of(&self, pod: &Pod) -> Seed {
        let namespace = &*pod.metadata.namespace;
        let is_own = !self.name_prefix.is_empty() && namespace == self.fleet;
        let seed = Seed::of(self.seed).text(if is_own { "default" } else { namespace });
        seed.text(&pod.metadata.name)
    }
}

/// What a node finds when it first starts, if its Node is already in the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// Its disk is new, so the machine is too, and the containers of its pods are lost.
    New,
    /// Its disk is the old one, and its containers have run on.
    Resumed,
}
