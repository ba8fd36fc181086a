//! The patch that gives a pod the kubelet's status.

use std::collections::BTreeMap;

use fauxlet_formats::{Quantity, Resources};
use serde::Serialize;

use super::conditions::OWN_CONDITIONS;
use crate::api::{ContainerStatus, Phase, Pod, PodCondition, PodStatus, Time};

#[derive(Serialize)]
struct Patch<'a> {
    metadata: Precondition<'a>,
    status: Status<'a>,
}

#[derive(Serialize)]
struct Precondition<'a> {
    uid: &'a str,
}

/// A field that is written as null is cleared, and one that is skipped stays as it is.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Status<'a> {
    phase: Phase,
    reason: Option<&'a str>,
    message: Option<&'a str>,
    start_time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    observed_generation: Option<i64>,
    #[serde(rename = "hostIP")]
    host_ip: Option<&'a str>,
    #[serde(rename = "hostIPs", skip_serializing_if = "Option::is_none")]
    host_ips: Option<Option<Vec<Item<'a>>>>,
    #[serde(rename = "podIP")]
    pod_ip: Option<&'a str>,
    /// Only ever cleared. The server makes it from `podIP`; a list would be merged with the old one.
    #[serde(rename = "podIPs", skip_serializing_if = "Option::is_none")]
    pod_ips: Option<()>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    conditions: Vec<Item<'a>>,
    #[serde(
        rename = "$setElementOrder/conditions",
        skip_serializing_if = "Vec::is_empty"
    )]
    condition_order: Vec<Item<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    allocated_resources: Option<Amounts<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resources: Option<BTreeMap<&'static str, Amounts<'a>>>,
    init_container_statuses: &'a [ContainerStatus],
    container_statuses: &'a [ContainerStatus],
    ephemeral_container_statuses: &'a [ContainerStatus],
}

/// The server merges a map, so what is to go is null.
type Amounts<'a> = BTreeMap<&'a str, Option<Quantity>>;

fn amounts<'a>(old: Option<&'a Resources>, new: &'a Resources) -> Amounts<'a> {
    let names = old.into_iter().chain([new]).flat_map(|it| it.keys());
    names
        .map(|name| (name.as_str(), new.get(name).copied()))
        .collect()
}

/// An item of a list that the server merges.
#[derive(Serialize)]
#[serde(untagged)]
enum Item<'a> {
    Condition(&'a PodCondition),
    Address {
        ip: &'a str,
    },
    Key {
        r#type: &'a str,
    },
    Directive {
        #[serde(skip_serializing_if = "Option::is_none")]
        r#type: Option<&'a str>,
        #[serde(rename = "$patch")]
        verb: &'static str,
    },
}

pub fn is_own(condition: &&PodCondition) -> bool {
    OWN_CONDITIONS.contains(&condition.kind.as_str())
}

/// The kubelet's conditions that the API server has and `new` does not.
pub fn obsolete<'a>(
    api: &'a PodStatus,
    new: &'a PodStatus,
) -> impl Iterator<Item = &'a PodCondition> {
    api.conditions
        .iter()
        .filter(is_own)
        .filter(|condition| new.condition(&condition.kind).is_none())
}

/// A strategic merge patch that sets every field of the kubelet's, so it needs no fresh read and
/// may replace an earlier one that was never sent.
pub fn patch(api: &Pod, new: &PodStatus, has_host_ips: bool) -> String {
    let (uid, old) = (&*api.metadata.uid, &api.status);
    let removals = obsolete(old, new).map(|gone| Item::Directive {
        r#type: Some(&gone.kind),
        verb: "delete",
    });
    let conditions = new.conditions.iter().map(Item::Condition);
    let status = Status {
        phase: new.phase,
        reason: new.reason.as_deref(),
        message: new.message.as_deref(),
        start_time: new.start_time,
        observed_generation: new.observed_generation,
        host_ip: new.host_ip.as_deref(),
        host_ips: (has_host_ips || new.host_ip != old.host_ip)
            .then(|| host_ips(old, new).filter(|_| has_host_ips)),
        pod_ip: new.pod_ip.as_deref(),
        pod_ips: new.pod_ip.is_none().then_some(()),
        conditions: conditions.chain(removals).collect(),
        condition_order: condition_order(old, new),
        allocated_resources: (new.resources.as_ref())
            .map(|_| amounts(Some(&old.allocated_resources), &new.allocated_resources)),
        resources: new.resources.as_ref().map(|new| {
            let old = old.resources.as_deref();
            let requests = (
                "requests",
                amounts(old.map(|it| &it.requests), &new.requests),
            );
            [
                requests,
                ("limits", amounts(old.map(|it| &it.limits), &new.limits)),
            ]
            .into()
        }),
        init_container_statuses: &new.init_container_statuses,
        container_statuses: &new.container_statuses,
        ephemeral_container_statuses: &new.ephemeral_container_statuses,
    };
    let metadata = Precondition { uid };
    // It has only string keys, so writing it cannot fail.
    serde_json::to_string(&Patch { metadata, status }).unwrap_or_default()
}

/// Other owners' conditions come first.
fn condition_order<'a>(old: &'a PodStatus, new: &'a PodStatus) -> Vec<Item<'a>> {
    if new.conditions.is_empty() {
        return Vec::new();
    }
    let is_others = |it: &&PodCondition| !is_own(it) && new.condition(&it.kind).is_none();
    let others = old.conditions.iter().filter(is_others);
    let all = others.chain(&*new.conditions);
    all.map(|it| Item::Key { r#type: &it.kind }).collect()
}

fn host_ips<'a>(old: &PodStatus, new: &'a PodStatus) -> Option<Vec<Item<'a>>> {
    let mut items = vec![Item::Address {
        ip: new.host_ip.as_deref()?,
    }];
    if old.host_ip.is_some() && old.host_ip != new.host_ip {
        items.push(Item::Directive {
            r#type: None,
            verb: "replace",
        });
    }
    Some(items)
}
