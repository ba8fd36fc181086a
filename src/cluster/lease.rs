//! The heartbeat of a node: its Lease. See the lease controller in k8s.io/component-helpers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use fauxlet_model::api::{ApiError, FLEET_LABEL, OWNER_ANNOTATION, Player, Uid, Update};
use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use serde::Deserialize;
use tokio::time::Instant;

use super::call::{Call, LEASES, Target, bad_request, found, node_owner, parse, unanswered};
use super::caller::Caller;
use super::inbox::Inbox;
use super::watch::{Page, list};
use super::writer::{Backoff, jittered};
use super::{Class, Cluster, Error};

pub const NAMESPACE: &str = "kube-node-lease";
pub const SHORTEST_DURATION: Duration = Duration::from_secs(40);
const JITTER: f64 = 0.04;
/// The part of an interval between two times at which Leases are renewed.
const STEP: f64 = 0.01;

/// How long Leases are watched for a sign of life: a stock interval, and some more.
const WATCH_TIME: Duration = Duration::from_secs(12);
const WATCH_INTERVAL: Duration = Duration::from_secs(2);

pub fn target(node: &str) -> Target {
    LEASES.within(NAMESPACE).named(node)
}

impl Cluster {
    /// One of these nodes whose Lease is seen to be renewed. Unless all have expired, it takes
    /// [`WATCH_TIME`] to find none.
    pub async fn find_renewed(&self, nodes: &BTreeSet<String>) -> Result<Option<String>, Error> {
        if nodes.is_empty() {
            return Ok(None);
        }
        let (first, began) = (self.renewals(nodes).await?, Instant::now());
        let mut watched = Duration::ZERO;
        while !first.is_empty() && watched < WATCH_TIME {
            tokio::time::sleep(WATCH_INTERVAL).await;
            watched = began.elapsed();
            let mut now = self.renewals(nodes).await?.into_iter();
            if let Some((node, _)) = now.find(|(node, time)| first.get(node) != Some(time)) {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    /// When the Lease of each node was last renewed, unless it has expired.
    async fn renewals(
        &self,
        nodes: &BTreeSet<String>,
    ) -> Result<BTreeMap<String, Timestamp>, Error> {
        let renewal = |lease: Lease| {
            let name = lease.metadata.name.filter(|name| nodes.contains(name))?;
            let spec = lease.spec?;
            let MicroTime(time) = spec.renew_time?;
            let age = Timestamp::now().duration_since(time).as_secs();
            (age < i64::from(spec.lease_duration_seconds?)).then_some((name, time))
        };
        let mut renewals = BTreeMap::new();
        let take = |page: &Page| {
            renewals.extend(page.bodies().flat_map(parse::<Lease>).filter_map(renewal));
        };
        let listed = list(&self.shared.writer, LEASES.within(NAMESPACE), take).await;
        listed.map_err(Error::during("list the Leases of nodes"))?;
        Ok(renewals)
    }
}

/// Renews the Lease until the caller is stopped, pausing while the Node of this UID is not there.
/// It gives an adopted node's Lease up, and tells the `inbox`, if another fauxlet has taken it.
pub async fn keep(
    caller: Caller,
    inbox: Arc<Inbox>,
    node_uid: Uid,
    interval: Duration,
    adopter: Option<(String, Arc<Player>)>,
) {
    let duration = interval.saturating_mul(4).max(SHORTEST_DURATION);
    let mut keeper = Keeper {
        caller,
        node_uid,
        duration,
        adopter,
        is_taken: false,
        lease: Box::default(),
    };
    let (mut backoff, mut was_late) = (Backoff::default(), false);
    while keeper.caller.await_node(&keeper.node_uid).await {
        let (started, delayed) = (Instant::now(), keeper.caller.port.gate.borrow().delay);
        // Boxed, so that the task is small while it sleeps.
        let renewed = Box::pin(keeper.renew()).await;
        if keeper.is_taken {
            return inbox.answer(Update::LeaseTaken);
        }
        let is_late = started.elapsed() > interval && delayed.is_none();
        if is_late {
            let writer = &keeper.caller.shared.writer;
            writer.note_late_lease(was_late && renewed.is_ok());
        }
        was_late = is_late && renewed.is_ok();
        let pause = match renewed {
            Ok(()) => {
                backoff = Backoff::default();
                next_renewal(started, interval) - Instant::now()
            }
            Err(_) => backoff.pause(),
        };
        keeper.caller.rest(pause).await;
    }
}

/// When to renew a Lease next. Nodes whose times are close get the same one, since a wake-up costs
/// more than a renewal.
fn next_renewal(last: Instant, interval: Duration) -> Instant {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    let due = last + jittered(interval, JITTER - STEP);
    let step = interval.mul_f64(STEP).as_nanos().max(1);
    let early = step - (due - *ORIGIN).as_nanos() % step;
    due + Duration::from_nanos_u128(early)
}

struct Keeper {
    caller: Caller,
    node_uid: Uid,
    duration: Duration,
    adopter: Option<(String, Arc<Player>)>,
    is_taken: bool,
    /// As it was last read or written.
    lease: Box<Lease>,
}

impl Keeper {
    async fn renew(&mut self) -> Result<(), ApiError> {
        match self.write().await {
            Err(error) if error.is_conflict() || error.is_not_found() => {
                Box::pin(self.reread()).await?;
                self.write().await
            }
            written => written,
        }
    }

    async fn reread(&mut self) -> Result<(), ApiError> {
        let get = target(self.caller.node_name()).get();
        let existing = found(self.caller.send(Class::Lease, get).await)?;
        let existing: Option<Lease> = existing.as_deref().map(parse).transpose()?;
        let mut lease = existing.unwrap_or_default();
        let owners = lease.owner_references();
        // A Lease that is gone, or another's, may be the first sign that the Node is gone.
        if !owners.iter().any(|it| it.uid == *self.node_uid) {
            self.caller.confirm_node(&self.node_uid).await?;
        } else if let Some(((_, own), player)) = self.adopter.as_ref().zip(adopter_of(&lease))
            && player != **own
        {
            self.is_taken = true;
            return Err(unanswered("another fauxlet has taken the Lease"));
        }
        lease.metadata.managed_fields = None;
        lease.metadata.owner_references = None;
        *self.lease = lease;
        Ok(())
    }

    /// Replaces the Lease, or creates it.
    async fn write(&mut self) -> Result<(), ApiError> {
        let (name, lease) = (self.caller.node_name(), &mut *self.lease);
        if lease.metadata.owner_references.is_none() {
            set_owner(lease, name, &self.node_uid)?;
            if let Some((fleet, player)) = &self.adopter {
                set_adopter(lease, fleet, player);
            }
        }
        // The time is taken when the turn comes, however long that took.
        let newest = || stamp(lease, name, self.duration);
        let ticket = self.caller.depart();
        let sent = self.caller.exchange(Class::Lease, ticket, newest, |it| it);
        let Written { metadata } = parse(&sent.await?)?;
        lease.metadata.uid = metadata.uid;
        lease.metadata.resource_version = metadata.resource_version;
        Ok(())
    }
}

/// What the server adds to a Lease that it is sent.
#[derive(Deserialize)]
struct Written {
    metadata: Identity,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity {
    uid: Option<String>,
    resource_version: Option<String>,
}

/// Makes it the Lease of the Node with this name and UID.
pub fn set_owner(lease: &mut Lease, name: &str, node_uid: &str) -> Result<(), ApiError> {
    let owner = serde_json::from_value(node_owner(name, node_uid));
    lease.metadata.name = Some(name.to_owned());
    lease.metadata.owner_references = Some(vec![owner.map_err(bad_request)?]);
    Ok(())
}

pub fn set_adopter(lease: &mut Lease, fleet: &str, player: &Player) {
    lease.labels_mut().insert(FLEET_LABEL.into(), fleet.into());
    lease
        .annotations_mut()
        .insert(OWNER_ANNOTATION.into(), player.to_string());
}

pub fn adopter_of(lease: &Lease) -> Option<Player> {
    lease
        .annotations()
        .get(OWNER_ANNOTATION)
        .map(|text| Player::read(text))
}

/// Renews a Lease as of now, and gives the call that writes it.
pub fn stamp(lease: &mut Lease, name: &str, duration: Duration) -> Call {
    lease.spec = Some(LeaseSpec {
        holder_identity: Some(name.to_owned()),
        lease_duration_seconds: Some(duration.as_secs().try_into().unwrap_or(i32::MAX)),
        renew_time: Some(MicroTime(Timestamp::now())),
        ..LeaseSpec::default()
    });
    // A Lease has only string keys, so writing it cannot fail.
    let body = serde_json::to_string(lease).unwrap_or_default();
    match lease.metadata.resource_version {
        Some(_) => target(name).put(body),
        None => LEASES.within(NAMESPACE).post(body),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renewals_keep_within_the_jitter_and_fall_together() {
        let (last, interval) = (Instant::now(), Duration::from_secs(10));
        let times: BTreeSet<_> = (0..1000).map(|_| next_renewal(last, interval)).collect();
        let allowed = interval..=interval.mul_f64(1.0 + JITTER);
        assert!(times.iter().all(|time| allowed.contains(&(*time - last))));
        assert!((2..=4).contains(&times.len()), "{times:?}");
    }
}
