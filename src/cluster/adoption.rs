//! Taking a Node that somebody else created, by way of its Lease.

use fauxlet_model::api::{ApiError, FLEET_LABEL, Node, Player};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;

use super::call::{found, parse};
use super::{Class, Cluster, Error, lease};

/// Who plays a Node, by its Lease.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeaseHolder {
    /// A fauxlet of this fleet. A node that a fault holds down is still its own, so this never lapses.
    Fauxlet(String, Player),
    /// A fleet of this name, whose Lease has no owner and has not expired.
    Fleet(String),
    /// Whoever is renewing the Lease under this identity.
    Other(String),
}

impl Cluster {
    /// Marks a Node's Lease as this fauxlet's, or returns the holder who `keeps` it. Of two that try
    /// at once, one gets an error.
    pub async fn take_lease(
        &self,
        node: &Node,
        (fleet, player): (&str, &Player),
        keeps: impl Fn(&LeaseHolder) -> bool,
    ) -> Result<Option<LeaseHolder>, Error> {
        let (name, writer) = (&node.metadata.name, &self.shared.writer);
        let taken = async {
            let existing = found(writer.send(Class::Node, lease::target(name).get()).await)?;
            let mut lease: Lease = existing
                .as_deref()
                .map(parse)
                .transpose()?
                .unwrap_or_default();
            match player_of(&lease, node) {
                Some(LeaseHolder::Fauxlet(_, own)) if own == *player => return Ok(None),
                Some(holder) if keeps(&holder) => return Ok(Some(holder)),
                _ => {}
            }
            lease::set_owner(&mut lease, name, &node.metadata.uid)?;
            lease::set_adopter(&mut lease, fleet, player);
            let write = lease::stamp(&mut lease, name, lease::SHORTEST_DURATION);
            writer.send(Class::Node, write).await?;
            Ok::<_, ApiError>(None)
        };
        taken
            .await
            .map_err(Error::during(format!("take the Lease of {name}")))
    }
}

fn player_of(lease: &Lease, node: &Node) -> Option<LeaseHolder> {
    let holder = holder(lease);
    // A fleet renews under the node's name. Whoever took over after it may have left its label on.
    let is_taken_over = holder.as_ref().is_some_and(|it| *it != node.metadata.name);
    let Some(fleet) = lease.labels().get(FLEET_LABEL).filter(|_| !is_taken_over) else {
        return holder.map(LeaseHolder::Other);
    };
    let owners = lease.owner_references();
    owners.iter().find(|it| it.uid == *node.metadata.uid)?;
    match lease::adopter_of(lease) {
        Some(player) => Some(LeaseHolder::Fauxlet(fleet.clone(), player)),
        None => holder.map(|_| LeaseHolder::Fleet(fleet.clone())),
    }
}

/// Who holds the Lease, unless it has expired.
fn holder(lease: &Lease) -> Option<String> {
    let spec = lease.spec.as_ref()?;
    let age = Timestamp::now().as_second() - spec.renew_time.as_ref()?.0.as_second();
    let is_held = age < spec.lease_duration_seconds?.into();
    is_held.then(|| spec.holder_identity.clone().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_live_holder_outranks_the_label_that_a_fleet_left() {
        let node = from_value(json!({"metadata": {"name": "a", "uid": "1"}})).unwrap();
        let held_by = |holder: &str, renewed: &str| {
            let owner = super::super::call::node_owner("a", "1");
            let metadata = json!({
                "labels": {FLEET_LABEL: "ours"},
                "annotations": {fauxlet_model::api::OWNER_ANNOTATION: "id"},
                "ownerReferences": [owner],
            });
            let spec =
                json!({"holderIdentity": holder, "renewTime": renewed, "leaseDurationSeconds": 40});
            player_of(
                &from_value(json!({"metadata": metadata, "spec": spec})).unwrap(),
                &node,
            )
        };
        let (past, future) = ("2000-01-01T00:00:00.000000Z", "3000-01-01T00:00:00.000000Z");
        let ours = Some(LeaseHolder::Fauxlet("ours".into(), Player::read("id")));
        assert_eq!(held_by("a", future), ours);
        assert_eq!(held_by("kwok", past), ours);
        assert_eq!(
            held_by("kwok", future),
            Some(LeaseHolder::Other("kwok".into()))
        );
    }
}
