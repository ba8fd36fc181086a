//! Learning that a socket appeared or went.
//!
//! A file event only says "look again": changes come from comparing listings. So events may be
//! merged, or lost in an overflow, without harm.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::sync::watch;

use super::{Error, Listing, Sockets, failed};

/// What happened to a socket. One that was replaced is first gone and then appears.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The socket is new, or was there when the watch began.
    Appeared(PathBuf),
    /// The socket was removed.
    Gone(PathBuf),
}

/// What a signal to look again carries: whether the file watcher has met a new subfolder.
pub(super) type Nested = bool;

/// The changes to the sockets in one folder.
#[derive(Debug)]
pub struct Watch {
    sockets: Sockets,
    folder: PathBuf,
    /// What the caller has been told.
    reported: Listing,
    latest: Listing,
    signal: watch::Receiver<Nested>,
    /// After `signal`, so that it is dropped later.
    _subscription: Option<Subscription>,
}

impl Watch {
    pub(super) fn new(sockets: Sockets, folder: PathBuf) -> Result<Self, Error> {
        let (signal, subscription) = match &sockets.memory {
            Some(table) => (table.changes(), None),
            None => {
                let subscribed = Subscription::new(&folder).map_err(failed("watch", &folder))?;
                (subscribed.0, Some(subscribed.1))
            }
        };
        Ok(Self {
            latest: sockets.listing(&folder)?,
            reported: Listing::new(),
            sockets,
            folder,
            signal,
            _subscription: subscription,
        })
    }

    /// Waits for the next change. Cancelling the wait loses none.
    pub async fn next(&mut self) -> Change {
        loop {
            if let Some(change) = self.take_change() {
                return change;
            }
            if self.signal.changed().await.is_err() {
                return std::future::pending().await;
            }
            if *self.signal.borrow() {
                wait_for_watcher();
            }
            match self.sockets.listing(&self.folder) {
                Ok(listing) => self.latest = listing,
                Err(error) => tracing::warn!("{error}"),
            }
        }
    }

    fn take_change(&mut self) -> Option<Change> {
        if let Some(path) = first_missing(&self.reported, &self.latest) {
            self.reported.remove(&path);
            return Some(Change::Gone(path));
        }
        let path = first_missing(&self.latest, &self.reported)?;
        self.reported.insert(path.clone(), *self.latest.get(&path)?);
        Some(Change::Appeared(path))
    }
}

/// The first socket of `these` that `those` lacks.
fn first_missing(these: &Listing, those: &Listing) -> Option<PathBuf> {
    let missing = these.iter().find(|(path, id)| those.get(*path) != Some(id));
    missing.map(|(path, _)| path.clone())
}

/// The process's only file watcher: each costs a thread and one of a user's few inotify instances.
/// Its methods wait for its thread, so this lock must never be taken while [`FOLDERS`] is held.
static WATCHER: Mutex<Option<RecommendedWatcher>> = Mutex::new(None);

/// Whom to wake for each watched folder, by its real path.
static FOLDERS: LazyLock<Mutex<HashMap<PathBuf, watch::Sender<Nested>>>> =
    LazyLock::new(Mutex::default);

/// Takes a folder off [`WATCHER`] when dropped, unless someone still listens.
#[derive(Debug)]
struct Subscription(PathBuf);

impl Subscription {
    fn new(folder: &Path) -> io::Result<(watch::Receiver<Nested>, Self)> {
        fs::create_dir_all(folder)?;
        let folder = folder.canonicalize()?;
        let mut slot = WATCHER.lock();
        let watcher = match &mut *slot {
            Some(watcher) => watcher,
            None => slot.insert(start_watcher().map_err(explain)?),
        };
        let watched = watcher.watch(&folder, RecursiveMode::Recursive);
        watched.map_err(explain)?;
        let signal = FOLDERS
            .lock()
            .entry(folder.clone())
            .or_default()
            .subscribe();
        Ok((signal, Self(folder)))
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut watcher = WATCHER.lock();
        let mut folders = FOLDERS.lock();
        if !folders.get(&self.0).is_some_and(watch::Sender::is_closed) {
            return;
        }
        folders.remove(&self.0);
        drop(folders);
        if let Some(watcher) = &mut *watcher {
            // This fails only if the folder is gone, and its watch with it.
            let _ = watcher.unwatch(&self.0);
        }
    }
}

fn start_watcher() -> notify::Result<RecommendedWatcher> {
    // Not accesses: a listing would cause the next event.
    let kinds = EventKindMask::CREATE | EventKindMask::REMOVE | EventKindMask::MODIFY_NAME;
    let config = notify::Config::default()
        .with_event_kinds(kinds)
        .with_follow_symlinks(false);
    RecommendedWatcher::new(wake, config)
}

fn wake(event: notify::Result<Event>) {
    let signal = |sender: &watch::Sender<Nested>, is_folder: bool| {
        sender.send_modify(|nested| *nested |= is_folder);
    };
    match event {
        Ok(event) if !event.need_rescan() => {
            for path in &event.paths {
                let is_folder = path.is_dir();
                let folders = FOLDERS.lock();
                let above = path.ancestors().filter_map(|path| folders.get(path));
                above.for_each(|sender| signal(sender, is_folder));
            }
        }
        _ => FOLDERS.lock().values().for_each(|each| signal(each, false)),
    }
}

/// The watcher reports a new subfolder before it watches it, and misses a socket that is made in
/// between. Once its thread has answered a request, it watches, and a listing closes the gap.
fn wait_for_watcher() {
    if let Some(watcher) = &mut *WATCHER.lock() {
        let _ = watcher.configure(notify::Config::default());
    }
}

fn explain(error: notify::Error) -> io::Error {
    match error.kind {
        notify::ErrorKind::MaxFilesWatch => io::Error::other(
            "too many folders are watched; raise the sysctl fs.inotify.max_user_watches",
        ),
        _ => io::Error::other(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overflow_wakes_every_folder() {
        let folder = tempfile::tempdir().unwrap();
        let (signal, _subscription) = Subscription::new(folder.path()).unwrap();
        assert!(!signal.has_changed().unwrap());
        wake(Ok(Event::default().set_flag(notify::event::Flag::Rescan)));
        assert!(signal.has_changed().unwrap());
    }
}
