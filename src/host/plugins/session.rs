//! One run of a kubelet: its tasks and who has registered with it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use fauxlet_model::PluginEvent;
use fauxlet_proto::csi::NodeGetInfoResponse;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::Signal;
use super::context::Context;
use super::endpoint::Endpoint;
use super::name::Name;

/// A plugin that talks faster than the node listens is made to wait.
const QUEUE: usize = 16;

/// How many endpoints may be registered or registering at once.
pub const MAX_ENDPOINTS: usize = 64;

pub struct Session {
    pub context: Arc<Context>,
    pub registry: Mutex<Registry>,
    /// One for each endpoint.
    places: Arc<Semaphore>,
    pub signals: mpsc::Sender<Signal>,
    pub stopped: CancellationToken,
    /// Held while a CSI driver's entries in the Node and the CSINode are written.
    pub csi_turn: tokio::sync::Mutex<()>,
    pub is_watching: AtomicBool,
}

#[derive(Default)]
pub struct Registry {
    /// Oldest first.
    pub endpoints: Vec<Arc<Endpoint>>,
    /// The device plugins that wait for a fault to end.
    pub recovering: BTreeSet<Name>,
    pub csi_drivers: BTreeMap<Name, NodeGetInfoResponse>,
}

impl Registry {
    /// The endpoints of one plugin, newest first.
    pub fn of<'a>(&'a self, name: &'a Name) -> impl Iterator<Item = &'a Arc<Endpoint>> {
        let newest_first = self.endpoints.iter().rev();
        newest_first.filter(move |endpoint| endpoint.name == *name)
    }

    /// Removes the chosen endpoints, and cuts their connections.
    pub fn remove(&mut self, is_chosen: impl Fn(&Arc<Endpoint>) -> bool) {
        for endpoint in self.endpoints.extract_if(.., |e| is_chosen(e)) {
            endpoint.close();
        }
    }
}

impl Session {
    pub fn new(context: Arc<Context>) -> (Arc<Self>, mpsc::Receiver<Signal>) {
        let (signals, receiver) = mpsc::channel(QUEUE);
        let session = Self {
            context,
            registry: Mutex::default(),
            places: Arc::new(Semaphore::new(MAX_ENDPOINTS)),
            signals,
            stopped: CancellationToken::new(),
            csi_turn: Default::default(),
            is_watching: AtomicBool::new(false),
        };
        (Arc::new(session), receiver)
    }

    /// An endpoint that is not connected yet.
    pub fn endpoint(
        &self,
        name: Name,
        socket: PathBuf,
        api: &'static str,
    ) -> Result<Endpoint, String> {
        let place = Arc::clone(&self.places).try_acquire_owned();
        let place =
            place.map_err(|_| format!("this node has {MAX_ENDPOINTS} endpoints already"))?;
        self.context.learn(&name)?;
        Ok(Endpoint::new(
            place,
            self.stopped.child_token(),
            name,
            socket,
            api,
        ))
    }

    pub fn stop(&self) {
        self.stopped.cancel();
        self.registry.lock().remove(|_| true);
    }

    /// Runs a task until the kubelet stops.
    pub fn spawn<T>(&self, task: impl Future<Output = T> + Send + 'static) {
        let stopped = self.stopped.clone();
        let task = Box::pin(task);
        tokio::spawn(async move {
            tokio::select! {
                biased;
                () = stopped.cancelled() => {}
                _ = task => {}
            }
        });
    }

    /// Changes the registry and queues the event that tells of it in one step, so that the model
    /// learns of changes in their order, and before `is_up` shows them.
    pub async fn update<T>(
        &self,
        change: impl FnOnce(&mut Registry) -> (T, Option<PluginEvent>),
    ) -> T {
        let slot = self.signals.reserve().await;
        let mut registry = self.registry.lock();
        let (outcome, event) = change(&mut registry);
        if let (Ok(slot), Some(event)) = (slot, event) {
            slot.send(Signal::Plugin(event));
        }
        outcome
    }

    pub async fn emit(&self, event: PluginEvent) {
        self.update(|_| ((), Some(event))).await;
    }
}
