//! Following every Node of the cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_model::api::Node;
use parking_lot::Mutex;
use tokio::sync::Notify;

/// Reports Nodes that appear, change or go. A slow reader gets only the latest state of each name,
/// so a Node that was replaced shows as a change of UID.
pub struct NodeFollower(Arc<Unseen>);

#[derive(Default)]
pub(super) struct Unseen {
    nodes: Mutex<BTreeMap<String, Option<Arc<Node>>>>,
    added: Notify,
}

impl Unseen {
    pub fn add(&self, name: &str, node: Option<Arc<Node>>) {
        self.nodes.lock().insert(name.to_owned(), node);
        self.added.notify_one();
    }
}

impl NodeFollower {
    pub(super) fn new(unseen: Arc<Unseen>) -> Self {
        Self(unseen)
    }

    /// A name, and its Node unless that is gone. Cancel-safe.
    pub async fn next(&mut self) -> (String, Option<Arc<Node>>) {
        loop {
            if let Some(next) = self.0.nodes.lock().pop_first() {
                return next;
            }
            self.0.added.notified().await;
        }
    }
}
