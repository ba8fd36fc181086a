//! One run of a kubelet: its sockets, its tasks and who has registered with it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::{fs, io};

use fauxlet_formats::Quirk;
use fauxlet_model::PluginEvent;
use fauxlet_proto::paths;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::context::Shared;
use super::endpoint::Endpoint;
use super::faults::Name;
use super::{Error, Signal, device_plugin, pod_resources, watcher};

/// A plugin that talks faster than the node listens is made to wait.
const QUEUE: usize = 16;

/// How many endpoints may be registered or registering at once.
pub const MAX_ENDPOINTS: usize = 64;

const DEVICE_CHECKPOINT: &str = "kubelet_internal_checkpoint";

pub struct Session {
    pub context: Shared,
    pub registry: Mutex<Registry>,
    /// One for each endpoint.
    pub places: Arc<Semaphore>,
    pub signals: mpsc::Sender<Signal>,
    pub stopped: CancellationToken,
}

#[derive(Default)]
pub struct Registry {
    /// Oldest first.
    pub endpoints: Vec<Arc<Endpoint>>,
    /// The device plugins that wait for a fault to end.
    pub recovering: BTreeSet<Name>,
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
    /// Does what a starting kubelet does to its sockets.
    pub fn start(context: Shared) -> Result<(Arc<Self>, mpsc::Receiver<Signal>), Error> {
        let (signals, receiver) = mpsc::channel(QUEUE);
        let session = Arc::new(Self {
            context,
            registry: Mutex::default(),
            places: Arc::new(Semaphore::new(MAX_ENDPOINTS)),
            signals,
            stopped: CancellationToken::new(),
        });
        session.open().inspect_err(|_| session.stop())?;
        Ok((session, receiver))
    }

    fn open(self: &Arc<Self>) -> Result<(), Error> {
        let setup = &self.context.setup;
        // Nobody else can reach a node in memory, so it serves only what its own plugins use.
        let is_open = !setup.in_memory;
        self.wipe()?;
        if is_open || !setup.pool.device_plugins.is_empty() {
            device_plugin::serve(self)?;
        }
        if is_open || !setup.pool.dra_drivers.is_empty() {
            watcher::start(self)?;
        }
        if is_open {
            pod_resources::serve(self)?;
        }
        if is_open || !self.context.managed.is_empty() {
            self.spawn(Arc::clone(self).relay_changes());
        }
        Ok(())
    }

    /// Device plugins take the loss of their sockets as the sign to register again.
    fn wipe(&self) -> Result<(), Error> {
        let Self { context, .. } = self;
        let folder = context.path(paths::DEVICE_PLUGINS);
        for socket in context.sockets.list(&folder)? {
            if socket.parent() == Some(&folder) {
                context.sockets.remove(socket)?;
            }
        }
        if !context.has(Quirk::WipeAllPluginFiles) {
            return Ok(());
        }
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_name() != DEVICE_CHECKPOINT && !path.is_dir() {
                match fs::remove_file(&path) {
                    Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                        return Err(Error::file("remove", &path, cause));
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    async fn relay_changes(self: Arc<Self>) {
        let mut slices = self.context.setup.link.changes();
        loop {
            tokio::select! {
                () = self.context.changed.notified() => {}
                Ok(()) = slices.changed() => {}
            }
            if self.signals.send(Signal::Changed).await.is_err() {
                return;
            }
        }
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
