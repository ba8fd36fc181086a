//! The way out for a kubelet's requests. A pod has one write at a time, and only its newest status.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use bytes::Bytes;
use fauxlet_model::api::{Draft, Pod, PodRef, Uid, Update};
use parking_lot::Mutex;

use super::Class;
use super::call::{left_nothing, pod_target};
use super::caller::Caller;
use super::gate::Ticket;
use super::inbox::Inbox;

/// The unsent writes of each pod that has a task to send them.
#[derive(Default)]
pub struct PodWrites(Mutex<BTreeMap<Uid, Unsent>>);

#[derive(Default)]
struct Unsent {
    patch: Option<Patch>,
    delete: Option<Option<Ticket>>,
}

struct Patch {
    serial: u64,
    body: Draft,
    ticket: Option<Ticket>,
}

enum Write {
    Patch(Patch),
    Delete(Option<Ticket>),
}

impl PodWrites {
    /// The next write. With none left, the pod's task has to end.
    fn take(&self, uid: &Uid) -> Option<Write> {
        let mut pods = self.0.lock();
        let unsent = pods.get_mut(uid)?;
        let patch = unsent.patch.take().map(Write::Patch);
        let write = patch.or_else(|| unsent.delete.take().map(Write::Delete));
        if write.is_none() {
            pods.remove(uid);
        }
        write
    }

    fn take_patch_if(&self, uid: &Uid, wanted: impl FnOnce(&mut Patch) -> bool) -> Option<Patch> {
        self.0.lock().get_mut(uid)?.patch.take_if(wanted)
    }
}

impl Outlet {
    pub fn patch_pod(self: &Arc<Self>, pod: PodRef, serial: u64, body: Draft) {
        let patch = Patch {
            serial,
            body,
            ticket: self.caller.depart(),
        };
        self.queue(pod, |unsent| unsent.patch = Some(patch));
    }

    pub fn delete_pod(self: &Arc<Self>, pod: PodRef) {
        let ticket = self.caller.depart();
        self.queue(pod, |unsent| unsent.delete = Some(ticket));
    }

    fn queue(self: &Arc<Self>, pod: PodRef, add: impl FnOnce(&mut Unsent)) {
        match self.pods.0.lock().entry(pod.uid.clone()) {
            Entry::Occupied(entry) => add(entry.into_mut()),
            Entry::Vacant(entry) => {
                add(entry.insert(Unsent::default()));
                tokio::spawn(self.clone().drain(pod));
            }
        }
    }

    async fn drain(self: Arc<Self>, pod: PodRef) {
        while let Some(write) = self.pods.take(&pod.uid) {
            self.inbox.answer(match write {
                Write::Patch(patch) => self.send_patch(&pod, patch).await,
                Write::Delete(ticket) => self.send_delete(&pod, ticket).await,
            });
        }
    }

    async fn send_patch(&self, pod: &PodRef, mut patch: Patch) -> Update {
        let (caller, ticket, uid) = (&self.caller, patch.ticket, &pod.uid);
        let newest = || {
            let is_due = |newer: &mut Patch| caller.port.is_due(newer.ticket);
            if let Some(newer) = self.pods.take_patch_if(uid, is_due) {
                patch = newer;
            }
            pod_target(pod).named("status").patch(patch.body.write())
        };
        let (cache, node) = (&caller.shared.cache, caller.node_name());
        let absorb = |answer: Result<Bytes, _>| cache.absorb_pod(node, uid, &answer?);
        let result = caller.exchange(Class::Pod, ticket, newest, absorb).await;
        Update::PodPatched {
            uid: uid.clone(),
            serial: patch.serial,
            result,
        }
    }

    async fn send_delete(&self, pod: &PodRef, ticket: Option<Ticket>) -> Update {
        let caller = &self.caller;
        let delete = || pod_target(pod).delete(&pod.uid);
        let absorb = |answer| {
            if left_nothing(&answer) {
                caller
                    .shared
                    .cache
                    .bury::<Pod>(caller.node_name(), &pod.uid);
            }
            answer.map(drop)
        };
        Update::PodDeleted {
            uid: pod.uid.clone(),
            result: caller.exchange(Class::Pod, ticket, delete, absorb).await,
        }
    }
}

/// What a session shares with its requests' tasks.
pub(super) struct Outlet {
    pub caller: Caller,
    pub inbox: Arc<Inbox>,
    pub pods: PodWrites,
}
