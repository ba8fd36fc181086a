//! One node's way to the API server.

use std::sync::Arc;

use fauxlet_formats::DurationRange;
use fauxlet_model::api::ApiError;
use serde_json::Value;
use tokio::sync::watch;

use super::call::{CLAIMS, parse};
use super::caller::Caller;
use super::events::Outbox;
use super::gate::{Gate, Port};
use super::{Class, Cluster};

/// One node's way to the API server, for as long as the node exists. Clones share the gate.
#[derive(Clone)]
pub struct Link {
    pub(super) caller: Caller,
    pub(super) outbox: Arc<Outbox>,
    _cluster: Cluster,
}

impl Cluster {
    /// Makes a new link, with an open gate.
    pub fn link(&self, node_name: &str) -> Link {
        let port = Arc::new(Port::new(node_name));
        self.shared.cache.attach(&port);
        Link {
            outbox: self.shared.events.outbox(&port),
            caller: Caller {
                shared: self.shared.clone(),
                port,
                stop: self.shared.stop.clone(),
            },
            _cluster: self.clone(),
        }
    }
}

impl Link {
    /// Cuts the node off, both ways, or heals it.
    pub fn set_partitioned(&self, partitioned: bool) {
        self.set_gate(|gate| gate.partitioned = partitioned);
    }

    /// Slows each direction. What is being delayed when the delay changes gets through at once.
    pub fn set_delay(&self, delay: Option<(DurationRange, u64)>) {
        self.set_gate(|gate| gate.delay = delay);
    }

    pub fn gate(&self) -> watch::Receiver<Gate> {
        self.caller.port.gate.subscribe()
    }

    /// Fires when the node's ResourceSlices or its UID change, and when a partition heals.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.caller.port.changed.subscribe()
    }

    pub async fn read_claim(&self, namespace: &str, name: &str) -> Result<Value, ApiError> {
        let get = CLAIMS.within(namespace).named(name).get();
        parse(&self.caller.send(Class::Pod, get).await?)
    }

    fn set_gate(&self, edit: impl FnOnce(&mut Gate)) {
        let Caller { shared, port, .. } = &self.caller;
        shared.cache.sync_if(port, || {
            let was_partitioned = port.is_partitioned();
            port.set(edit);
            let healed = was_partitioned && !port.is_partitioned();
            if healed {
                port.ring();
            }
            healed
        });
    }
}
