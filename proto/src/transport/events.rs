//! Says when to look at a folder of sockets again.
//!
//! Only Linux has a file event for a new socket. Without events, this process tells of its own
//! sockets, and those of others are found by looking.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{fs, io};

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use tokio::sync::watch;

/// What a signal to look again carries: whether the file watcher has met a new subfolder.
pub(super) type Nested = bool;

/// Set if there are no file events. A real kubelet takes as long to register a plugin.
pub(super) static POLL: LazyLock<Option<Duration>> = LazyLock::new(|| {
    let is_off = std::env::var_os("FAUXLET_FILE_EVENTS").is_some_and(|it| it == "off");
    (is_off || cfg!(not(target_os = "linux"))).then_some(Duration::from_secs(1))
});

/// Tells of a socket that this process has made or removed.
pub(super) fn changed(socket: &Path) {
    if let Some(Ok(folder)) = POLL.and(socket.parent()).map(Path::canonicalize) {
        let folders = FOLDERS.lock();
        let above = folder.ancestors().filter_map(|path| folders.get(path));
        above.for_each(|sender| sender.send_modify(|_| {}));
    }
}

/// The process's only file watcher: each costs a thread and one of a user's few inotify instances.
/// Its methods wait for its thread, so this lock must never be taken while [`FOLDERS`] is held.
static WATCHER: Mutex<Option<RecommendedWatcher>> = Mutex::new(None);

/// Whom to wake for each watched folder, by its real path.
static FOLDERS: LazyLock<Mutex<HashMap<PathBuf, watch::Sender<Nested>>>> =
    LazyLock::new(Mutex::default);

/// Takes a folder off [`WATCHER`] when dropped, unless someone still listens.
#[derive(Debug)]
pub(super) struct Subscription(PathBuf);

impl Subscription {
    pub(super) fn new(folder: &Path) -> io::Result<(watch::Receiver<Nested>, Self)> {
        fs::create_dir_all(folder)?;
        let folder = folder.canonicalize()?;
        let mut slot = WATCHER.lock();
        if POLL.is_none() {
            let watcher = match &mut *slot {
                Some(watcher) => watcher,
                None => slot.insert(start_watcher().map_err(explain)?),
            };
            let watched = watcher.watch(&folder, RecursiveMode::Recursive);
            watched.map_err(explain)?;
        }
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
pub(super) fn wait_for_watcher() {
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
