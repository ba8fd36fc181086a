//! Requests on behalf of one node, which pass its gate in both directions.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use fauxlet_model::api::{ApiError, Node, Uid};
use tokio_util::sync::CancellationToken;

use super::call::{self, Call, NODES, unanswered};
use super::gate::{Direction, Port, Ticket};
use super::writer::unless;
use super::{Class, Connection};

#[derive(Clone)]
pub struct Caller {
    pub shared: Arc<Connection>,
    pub port: Arc<Port>,
    /// Ends what has not been sent.
    pub stop: CancellationToken,
}

impl Caller {
    pub fn node_name(&self) -> &str {
        &self.port.node
    }

    pub fn node_uid(&self) -> Option<Uid> {
        let node = self.shared.cache.node(self.node_name());
        node.map(|node| node.metadata.uid.clone())
    }

    /// Starts a request's delay.
    pub fn depart(&self) -> Option<Ticket> {
        self.port.ticket(Direction::Out)
    }

    pub async fn send(&self, class: Class, call: Call) -> Result<Bytes, ApiError> {
        self.exchange(class, self.depart(), || call.clone(), |answer| answer)
            .await
    }

    /// Sends what `newest` gives when the turn comes. `absorb` sees the answer at once, even if the
    /// node gets it late or never.
    pub async fn exchange<T>(
        &self,
        class: Class,
        ticket: Option<Ticket>,
        newest: impl FnMut() -> Call,
        absorb: impl FnOnce(Result<Bytes, ApiError>) -> Result<T, ApiError>,
    ) -> Result<T, ApiError> {
        self.pass(ticket).await?;
        let answer = {
            let _in_flight = self.port.traffic.read().await;
            let writer = &self.shared.writer;
            absorb(writer.send_unless(class, newest, self.cut_off()).await)
        };
        self.pass(self.port.ticket(Direction::In)).await?;
        answer
    }

    /// Passes the gate around work that is shared with other nodes, and that may be dropped.
    pub async fn round_trip<T>(
        &self,
        ticket: Option<Ticket>,
        work: impl Future<Output = Result<T, ApiError>>,
    ) -> Result<T, ApiError> {
        self.pass(ticket).await?;
        let answer = unless(self.cut_off(), work).await?;
        self.pass(self.port.ticket(Direction::In)).await?;
        answer
    }

    /// Sends a request whose answer is the node's Node.
    pub async fn ask_node(
        &self,
        ticket: Option<Ticket>,
        call: Call,
    ) -> Result<Arc<Node>, ApiError> {
        let absorb = |answer: Result<Bytes, _>| self.shared.cache.absorb(&answer?);
        self.exchange(Class::Node, ticket, || call.clone(), absorb)
            .await
    }

    /// Fails unless the server itself says that the Node has this UID. It comes before taking over
    /// what another Node of the name owns, as the cache may not know yet that ours is the older.
    pub async fn confirm_node(&self, uid: &Uid) -> Result<(), ApiError> {
        let get = NODES.named(self.node_name()).get();
        match call::found(self.ask_node(self.depart(), get).await)? {
            Some(node) if node.metadata.uid == *uid => Ok(()),
            _ => Err(unanswered("the Node is gone")),
        }
    }

    /// Waits until the gate is open and the Node of this UID exists. False if stopped first.
    pub async fn await_node(&self, uid: &Uid) -> bool {
        let mut changes = self.port.changed.subscribe();
        while self.port.is_partitioned() || self.node_uid().as_ref() != Some(uid) {
            if self
                .stop
                .run_until_cancelled(changes.changed())
                .await
                .is_none()
            {
                break;
            }
        }
        !self.stop.is_cancelled()
    }

    /// Sleeps, but not past a change of the gate or a stop.
    pub async fn rest(&self, duration: Duration) {
        let mut gate = self.port.gate.subscribe();
        if !gate.borrow().partitioned {
            let rest = tokio::time::timeout(duration, gate.changed());
            self.stop.run_until_cancelled(rest).await;
        }
    }

    async fn pass(&self, ticket: Option<Ticket>) -> Result<(), ApiError> {
        unless(self.cut_off(), self.port.wait(ticket)).await
    }

    async fn cut_off(&self) -> ApiError {
        tokio::select! {
            () = self.stop.cancelled() => unanswered("the node has stopped"),
            error = partition(&self.port) => error,
        }
    }
}

/// Waits until the node is partitioned.
pub async fn partition(port: &Port) -> ApiError {
    // The port holds the sender, so the wait ends in no other way.
    let _ = port
        .gate
        .subscribe()
        .wait_for(|gate| gate.partitioned)
        .await;
    unanswered("the node is cut off from the API server")
}
