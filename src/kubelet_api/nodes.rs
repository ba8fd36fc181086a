//! Tells which node a caller means.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fauxlet_model::KUBELET_PORT;
use parking_lot::Mutex;

use super::FindNode;
use crate::cluster::Cluster;
use crate::host::NodeHandle;

/// How long the index is believed about an address that it has.
const FRESH: Duration = Duration::from_secs(1);
/// The same for one that it lacks, so that strangers cannot have it made over and over.
const FRESH_MISS: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Node {
    pub name: String,
    pub handle: NodeHandle,
}

/// What is at an address.
pub enum Place {
    Node(Node),
    /// Several nodes, as the clones that an autoscaler makes of one.
    Shared,
    Elsewhere,
}

/// The name of the node at each address, or none if there are several.
type Index = HashMap<String, Option<String>>;

pub struct Nodes {
    cluster: Cluster,
    find: FindNode,
    /// Made when it is first needed.
    index: Mutex<Option<(Instant, Index)>>,
}

impl Nodes {
    pub fn new(cluster: Cluster, find: FindNode) -> Self {
        Self {
            cluster,
            find,
            index: Mutex::default(),
        }
    }

    pub fn named(&self, name: &str) -> Option<Node> {
        Some(Node {
            handle: (self.find)(name)?,
            name: name.to_owned(),
        })
    }

    pub fn of_pod(&self, namespace: &str, name: &str) -> Option<Node> {
        self.named(&self.cluster.pod(namespace, name)?.spec.node_name)
    }

    /// Looks `HOST:PORT` up among the addresses that the Nodes show.
    pub fn at(&self, target: &str) -> Place {
        let Some(host) = target.strip_suffix(&format!(":{KUBELET_PORT}")) else {
            return Place::Elsewhere;
        };
        let host = host.trim_matches(['[', ']']);
        let mut index = self.index.lock();
        index.take_if(|(made, index)| {
            made.elapsed()
                > if index.contains_key(host) {
                    FRESH
                } else {
                    FRESH_MISS
                }
        });
        let (_, index) = index.get_or_insert_with(|| (Instant::now(), self.survey()));
        match index.get(host) {
            Some(Some(name)) => self.named(name).map_or(Place::Elsewhere, Place::Node),
            Some(None) => Place::Shared,
            None => Place::Elsewhere,
        }
    }

    fn survey(&self) -> Index {
        let mut index = Index::new();
        for node in self.cluster.nodes() {
            let name = &node.metadata.name;
            if (self.find)(name).is_none() {
                continue;
            }
            for address in &node.status.addresses {
                let entry = index.entry(address.address.to_string());
                let owner = entry.or_insert_with(|| Some(name.to_string()));
                owner.take_if(|owner| *owner != *name);
            }
        }
        index
    }
}
