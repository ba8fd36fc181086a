//! The sockets that a starting kubelet wipes and opens.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::{fs, io};

use fauxlet_formats::{PluginKind, Quirk};
use fauxlet_proto::paths;
use tokio::sync::mpsc;

use super::context::Context;
use super::session::Session;
use super::{Error, Signal, device_plugin, pod_resources, watcher};

const DEVICE_CHECKPOINT: &str = "kubelet_internal_checkpoint";

impl Session {
    /// Does what a starting kubelet does to its sockets.
    pub fn start(context: Arc<Context>) -> Result<(Arc<Self>, mpsc::Receiver<Signal>), Error> {
        let (session, receiver) = Self::new(context);
        session.open().inspect_err(|_| session.stop())?;
        Ok((session, receiver))
    }

    fn open(self: &Arc<Self>) -> Result<(), Error> {
        let setup = &self.context.setup;
        // Nobody else can reach a node in memory, so it serves only what its own plugins use.
        let is_open = !setup.in_memory;
        self.wipe()?;
        if is_open || !setup.pool.hardware().device_plugins.is_empty() {
            device_plugin::serve(self)?;
        }
        if is_open {
            pod_resources::serve(self)?;
        }
        if is_open || self.context.managed.iter().any(|it| !it.is_dormant()) {
            self.watch_plugins()?;
        }
        Ok(())
    }

    /// Does nothing the second time.
    pub fn watch_plugins(self: &Arc<Self>) -> Result<(), Error> {
        if !self.is_watching.swap(true, Ordering::Relaxed) {
            self.spawn(Arc::clone(self).relay_changes());
            let mut plugins = self.context.managed.iter();
            if !self.context.setup.in_memory
                || plugins.any(|it| it.kind != PluginKind::DevicePlugin)
            {
                watcher::start(self)?;
            }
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
}
