//! What the scripted device plugin and DRA driver have in common.

use std::collections::{BTreeSet, HashSet};
use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use fauxlet_proto::transport::{Routes, Sockets};
use futures::stream::{self, BoxStream, StreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;

/// The answers of a streaming call.
pub type Answers<T> = BoxStream<'static, tonic::Result<T>>;

/// A script that can be replaced while it is played, and a log.
#[derive(Clone)]
pub struct Fake<S> {
    script: watch::Sender<S>,
    pub log: Arc<Log>,
}

impl<S: Clone + Send + Sync + 'static> Fake<S> {
    pub fn new(script: S, log: Arc<Log>) -> Self {
        Self {
            script: watch::Sender::new(script),
            log,
        }
    }

    pub fn script(&self) -> S {
        self.script.borrow().clone()
    }

    pub fn rewrite(&self, script: S) {
        self.script.send_replace(script);
    }

    /// The script as it is now, and then each new one.
    pub fn scripts(&self) -> BoxStream<'static, S> {
        let mut scripts = self.script.subscribe();
        scripts.mark_changed();
        let next = async |mut scripts: watch::Receiver<S>| {
            scripts.changed().await.ok()?;
            let script = scripts.borrow_and_update().clone();
            Some((script, scripts))
        };
        stream::unfold(scripts, next).boxed()
    }
}

/// What a kubelet has asked of a plugin.
#[derive(Default)]
pub struct Log {
    /// The calls of registering, without order or repeats: a kubelet opens streams in the
    /// background, and tries a refused plugin again and again.
    registration: Mutex<BTreeSet<String>>,
    /// The calls on behalf of pods, in order.
    calls: Mutex<Vec<String>>,
}

impl Log {
    pub fn registering(&self, line: impl Into<String>) {
        self.registration.lock().insert(line.into());
    }

    pub fn call(&self, line: String) {
        self.calls.lock().push(line);
    }

    pub fn view(&self) -> Value {
        json!({"registration": *self.registration.lock(), "calls": *self.calls.lock()})
    }

    pub fn view_of_last_two(&self) -> Value {
        json!({"calls": self.calls.lock().rchunks(2).next()})
    }

    pub fn view_without_repeats(&self) -> Value {
        let mut seen = HashSet::new();
        let mut calls = self.calls.lock().clone();
        calls.retain(|call| seen.insert(call.clone()));
        json!({"calls": calls})
    }
}

/// The sockets of one plugin. Dropping this cuts their connections.
pub struct Servers {
    sockets: Sockets,
    paths: Vec<PathBuf>,
    tasks: JoinSet<Infallible>,
}

impl Servers {
    pub fn new(sockets: &Sockets) -> Self {
        Self {
            sockets: sockets.clone(),
            paths: Vec::new(),
            tasks: JoinSet::new(),
        }
    }

    /// Serves at a path under the kubelet root, and returns the whole path.
    pub fn serve(&mut self, path: &str, routes: Routes) -> Result<String> {
        let path = self.sockets.root().join(path);
        self.tasks.spawn(self.sockets.listen(&path)?.serve(routes));
        self.paths.push(path.clone());
        Ok(path.display().to_string())
    }

    pub fn stop(self) -> Result<()> {
        Ok(self
            .paths
            .iter()
            .try_for_each(|path| self.sockets.remove(path))?)
    }
}
