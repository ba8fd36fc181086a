//! Learning that a socket appeared or went.
//!
//! A file event only says "look again": changes come from comparing listings. So events may be
//! merged, or lost in an overflow, without harm.

use std::path::PathBuf;

use tokio::sync::watch;

use super::events::{Nested, POLL, Subscription, wait_for_watcher};
use super::{Error, Listing, Sockets, failed};

/// What happened to a socket. One that was replaced is first gone and then appears.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The socket is new, or was there when the watch began.
    Appeared(PathBuf),
    /// The socket was removed.
    Gone(PathBuf),
}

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
            let changed = self.signal.changed();
            let changed = match POLL.filter(|_| self.sockets.memory.is_none()) {
                Some(poll) => tokio::time::timeout(poll, changed).await.unwrap_or(Ok(())),
                None => changed.await,
            };
            if changed.is_err() {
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
