//! Writes a run's history to its folder, and reads it back. `fauxlet-history` says what is in it.

mod findings;
mod live;
mod read;
mod scope;
mod scrub;
mod segments;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use fauxlet_history::{Record, Time, What};
use k8s_openapi::jiff::Timestamp;
use parking_lot::{Mutex, RwLock};

pub use findings::{clock, describe, describe_unjudged};
pub use live::{Findings, LiveJudge};
pub use read::{ReadError, Reader};
pub use scope::Scope;
use scope::Sieve;
use scrub::Secrets;
use segments::Segments;

/// Where a fleet's folder has it.
pub const FOLDER: &str = "history";
/// How often what has been recorded is handed to the kernel. Every second time, there is a tick.
const FLUSH_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The most bytes on disk. With 0, there is no history.
    pub size: u64,
    /// Another place than the fleet's folder.
    pub within: Option<PathBuf>,
    /// That of a case on a shared cluster.
    pub namespace: Option<String>,
}

/// How a version of an object was met with.
#[derive(Clone, Copy)]
pub enum Sighting {
    Listed,
    Put,
    Gone,
}

/// Takes records from any thread. Clones share it, and the default one drops them.
#[derive(Clone, Default)]
pub struct History(Option<Arc<Shared>>);

struct Shared {
    /// Unset once it is closed.
    segments: Mutex<Option<Segments>>,
    sieve: Sieve,
    secrets: RwLock<Secrets>,
    /// When an object other than an event last changed, or a fault or a step moved on.
    stirred: AtomicI64,
}

impl std::fmt::Debug for History {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("History")
    }
}

pub fn now() -> Time {
    Timestamp::now().as_millisecond()
}

impl History {
    /// Goes on after what [`FOLDER`] in `dir` already has.
    pub fn open(dir: &Path, size: u64, scope: Scope) -> io::Result<Self> {
        if size == 0 {
            return Ok(Self::default());
        }
        let shared = Arc::new(Shared {
            segments: Mutex::new(Some(Segments::open(dir.join(FOLDER), size)?)),
            sieve: Sieve::new(scope),
            secrets: RwLock::default(),
            stirred: AtomicI64::default(),
        });
        let weak = Arc::downgrade(&shared);
        // A thread, so that a busy runtime cannot put off a flush.
        std::thread::Builder::new()
            .name("history".into())
            .spawn(move || {
                for is_tick in [false, true].into_iter().cycle() {
                    std::thread::sleep(FLUSH_INTERVAL);
                    let history = Self(weak.upgrade());
                    if !history.is_open() {
                        return;
                    }
                    if is_tick {
                        history.record(What::Tick {});
                    }
                    history.flush();
                }
            })?;
        Ok(Self(Some(shared)))
    }

    pub fn is_open(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|it| it.segments.lock().is_some())
    }

    /// For how long nothing has happened. With no history, that is always long.
    pub fn stillness(&self) -> Duration {
        let stirred = self
            .0
            .as_ref()
            .map_or(0, |it| it.stirred.load(Ordering::Relaxed));
        Duration::from_millis((now() - stirred).max(0) as u64)
    }

    /// Unset if there is no history.
    pub fn scope(&self) -> Option<&Scope> {
        Some(&self.0.as_ref()?.sieve.scope)
    }

    /// Says whether a node is this fauxlet's, from now on.
    pub fn set_own(&self, node: &str, is_own: bool) {
        self.0.iter().for_each(|it| it.sieve.set_own(node, is_own));
    }

    pub fn record(&self, mut what: What) {
        if let Some(shared) = self.0.as_ref().filter(|it| it.sieve.admits(&what)) {
            if matches!(what, What::Turn { .. } | What::Step(_)) {
                shared.stirred.store(now(), Ordering::Relaxed);
            }
            scrub::record(&mut what, &shared.sieve.scope, &shared.secrets.read());
            self.write(|it| it.append(&serde_json::to_vec(&Record(now(), what))?));
        }
    }

    /// Records an object as the API server has sent it, if it is within the scope.
    pub fn object(&self, sighting: Sighting, kind: &str, json: &str) {
        if self
            .0
            .as_ref()
            .is_some_and(|it| it.sieve.admits_object(kind, json))
        {
            self.own_object(sighting, kind, json);
        }
    }

    /// The same for one that is known to be the fleet's or the case's.
    pub fn own_object(&self, sighting: Sighting, kind: &str, json: &str) {
        let Some(shared) = &self.0 else { return };
        if kind != "Event" {
            shared.stirred.store(now(), Ordering::Relaxed);
        }
        let tag = match sighting {
            Sighting::Listed => "listed",
            Sighting::Put => "put",
            Sighting::Gone => "gone",
        };
        let mut line = String::with_capacity(json.len() + 80);
        line += &format!(
            r#",{{"{tag}":{{"kind":{},"object":"#,
            serde_json::json!(kind)
        );
        scrub::object(kind, json, &shared.sieve.scope, &shared.secrets, &mut line);
        line += "}}]";
        // The time is taken under the lock, so that it never goes back.
        self.write(|it| {
            line.insert_str(0, &format!("[{}", now()));
            it.append(line.as_bytes())
        });
    }

    /// Hides a Secret's values from now on, without waiting for its watch.
    pub fn learn_secret(&self, secret: &serde_json::Value) {
        self.0
            .iter()
            .for_each(|it| it.secrets.write().learn(secret));
    }

    /// Makes all so far readable.
    pub fn flush(&self) {
        self.write(Segments::flush);
    }

    /// Nothing is recorded after this.
    pub fn close(&self) {
        self.record(What::Tick {});
        self.record(What::End {});
        let segments = self.0.as_ref().and_then(|it| it.segments.lock().take());
        if let Some(Err(error)) = segments.map(Segments::close) {
            tracing::warn!("the end of the history is lost: {error}");
        }
    }

    fn write(&self, write: impl FnOnce(&mut Segments) -> io::Result<()>) {
        let Some(shared) = &self.0 else { return };
        let mut segments = shared.segments.lock();
        if let Some(Err(error)) = segments.as_mut().map(write) {
            tracing::warn!("the history ends here, since it cannot be written: {error}");
            *segments = None;
        }
    }
}
