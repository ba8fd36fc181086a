//! One kubelet's lifetime on a link.

use std::sync::Arc;

use fauxlet_model::api::{Node, Pod, Request, Uid, Update};
use tokio_util::sync::DropGuard;

use super::call::{Call, NODES, PODS, VOLUME_CLAIMS};
use super::caller::Caller;
use super::events::Correlator;
use super::inbox::Inbox;
use super::outlet::{Outlet, PodWrites};
use super::{Class, Link, csi_node, lease, reads, slices};

/// Carries one kubelet's requests and updates. Dropping it cancels its unsent writes and stops its
/// lease.
pub struct Session {
    outlet: Arc<Outlet>,
    correlator: Correlator,
    lease: Option<DropGuard>,
    csi_node: Option<DropGuard>,
    _stop: DropGuard,
    link: Link,
}

impl Link {
    /// Starts a kubelet's lifetime. An earlier session on this link hears no more news.
    pub fn session(&self) -> Session {
        Session::new(self.clone(), false)
    }

    /// The same after a restart. The watch may lag behind an edit that was made while the kubelet
    /// was down, so the Node is read again first, as a real kubelet does.
    pub fn next_session(&self) -> Session {
        Session::new(self.clone(), true)
    }
}

impl Session {
    /// With `rereads_node`, the first `Synced` waits until the server has been asked for the Node.
    fn new(link: Link, rereads_node: bool) -> Self {
        let (caller, stop) = branch(&link.caller);
        let inbox = Arc::default();
        match caller.node_uid().filter(|_| rereads_node) {
            Some(uid) => drop(tokio::spawn(reread(
                caller.clone(),
                uid,
                Arc::clone(&inbox),
            ))),
            None => listen(&caller, &inbox),
        }
        Self {
            outlet: Arc::new(Outlet {
                caller,
                inbox,
                pods: PodWrites::default(),
            }),
            correlator: Correlator::default(),
            lease: None,
            csi_node: None,
            _stop: stop,
            link,
        }
    }

    /// Never blocks.
    pub fn submit(&mut self, request: Request) {
        let caller = &self.outlet.caller;
        let node = || NODES.named(caller.node_name());
        match request {
            Request::CreateNode(body) => self.ask_node(NODES.all().post(body)),
            Request::GetNode => self.ask_node(node().get()),
            Request::PatchNode(patch) => self.ask_node(node().named("status").patch(patch)),
            Request::KeepLease {
                node_uid,
                interval,
                adopter,
            } => {
                let (caller, stop) = branch(caller);
                self.lease = Some(stop);
                let inbox = self.outlet.inbox.clone();
                tokio::spawn(lease::keep(caller, inbox, node_uid, interval, adopter));
            }
            Request::EnsureCsiNode { node_uid } => {
                let (caller, stop) = branch(caller);
                self.csi_node = Some(stop);
                tokio::spawn(csi_node::ensure(caller, node_uid));
            }
            Request::PatchPod { pod, serial, patch } => self.outlet.patch_pod(pod, serial, patch),
            Request::DeletePod(pod) => self.outlet.delete_pod(pod),
            Request::CreateMirror { namespace, body } => {
                self.tell(PODS.within(&namespace).post(body))
            }
            Request::PatchClaim {
                namespace,
                name,
                body,
            } => {
                self.tell(
                    VOLUME_CLAIMS
                        .within(&namespace)
                        .named(&name)
                        .named("status")
                        .patch(body),
                );
            }
            Request::DeleteSlices { driver } => {
                let (outlet, ticket) = (self.outlet.clone(), caller.depart());
                tokio::spawn(async move {
                    let result = slices::wipe(&outlet.caller, ticket, driver.as_deref()).await;
                    outlet
                        .inbox
                        .answer(Update::SlicesDeleted { driver, result });
                });
            }
            Request::Read { id, object } => {
                let (outlet, ticket) = (self.outlet.clone(), caller.depart());
                tokio::spawn(async move {
                    let read = Box::pin(reads::read(&outlet.caller.shared, object));
                    let result = outlet.caller.round_trip(ticket, read).await;
                    outlet.inbox.answer(Update::Read { id, result });
                });
            }
            Request::Event(mut event) => {
                let pods = || {
                    let pods = caller.shared.cache.of_node::<Pod>(caller.node_name());
                    let pods = pods.into_iter().flatten();
                    pods.map(|pod| pod.metadata.uid.clone()).collect()
                };
                if let Some(series) = self.correlator.observe(&mut event, pods) {
                    (caller.shared.events).record(&self.link.outbox, event, series);
                }
            }
        }
    }

    /// Cancel-safe. Nothing comes before the first `Synced`, which needs the watches and an open gate.
    pub async fn next(&mut self) -> Update {
        self.outlet.inbox.next().await
    }

    /// The writer logs a refusal, and the kubelet asks again if nothing has come of it.
    fn tell(&self, call: Call) {
        let (outlet, ticket) = (self.outlet.clone(), self.outlet.caller.depart());
        tokio::spawn(async move {
            let send = Box::pin(outlet.caller.shared.writer.send(Class::Pod, call));
            let _answer = outlet.caller.round_trip(ticket, send).await;
        });
    }

    fn ask_node(&self, call: Call) {
        let (outlet, ticket) = (self.outlet.clone(), self.outlet.caller.depart());
        tokio::spawn(async move {
            let Outlet { caller, inbox, .. } = &*outlet;
            let result = caller.ask_node(ticket, call).await;
            inbox.answer(Update::NodeAnswered(result.clone()));
            if let Ok(node) = result {
                caller.shared.cache.correct(&caller.port, &node);
            }
        });
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.link.outbox.lose_cut_off();
    }
}

fn listen(caller: &Caller, inbox: &Arc<Inbox>) {
    caller.shared.cache.sync_if(&caller.port, || {
        // A session that has ended must not take the news from the next.
        let is_live = !caller.stop.is_cancelled();
        if is_live {
            caller.port.listen(inbox);
        }
        is_live
    });
}

/// Brings the cached Node up to date, if the server can be reached, and then listens.
async fn reread(caller: Caller, uid: Uid, inbox: Arc<Inbox>) {
    let get = NODES.named(caller.node_name()).get();
    let answer = caller.ask_node(caller.depart(), get).await;
    if answer.is_err_and(|error| error.is_not_found()) {
        caller.shared.cache.bury::<Node>(caller.node_name(), &uid);
    }
    listen(&caller, &inbox);
}

/// A caller that also stops when the guard is dropped.
fn branch(caller: &Caller) -> (Caller, DropGuard) {
    let stop = caller.stop.child_token();
    let guard = stop.clone().drop_guard();
    (
        Caller {
            stop,
            ..caller.clone()
        },
        guard,
    )
}
