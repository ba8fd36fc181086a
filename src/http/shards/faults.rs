//! Faults whose nodes lie on several shards.
//!
//! The shard that gets a fault chooses among the nodes of all. Each shard with a chosen node then
//! keeps the whole list and plays its own turns, so a fault outlives the shard that accepted it.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{Fault, Shard};
use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::call::read_fault;
use super::nodes::by_name;
use super::{Answers, Call, Shards, to_its_end, unanimous, unavailable};
use crate::fleet::{FaultState, FaultView, Progress, Refusal};

/// A fault as one shard sees it. Only the progress of that shard's own nodes is true.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Part {
    id: u64,
    request: Value,
    seed: Option<u64>,
    created_at: Timestamp,
    progress: Vec<Progress>,
}

impl Shards {
    /// Adds a fault unless a shard that it needs is away or refuses.
    pub async fn inject(self, fault: Fault) -> Result<FaultView, Refusal> {
        let request = serde_json::json!(fault);
        to_its_end(async move {
            let _alone = self.peers.admission.lock().await;
            let (last_id, candidates) = self.candidates(&fault, &request).await?;
            let id = next_id(last_id, self.peers.own());
            let seed = self.fleet.fault_seed(id, &fault);
            let nodes = self.fleet.choose_nodes(&fault, candidates, seed)?;
            let owners = self.owners(&nodes);
            let check = Call::CheckFault(request.clone(), nodes.clone());
            unanimous::<IgnoredAny>(self.ask_each(&owners, &check).await)?;
            let start = Call::StartFault {
                id,
                fault: request,
                seed,
                nodes,
            };
            let started = self.ask_each(&owners, &start).await;
            let view = self.join(&started)?.pop();
            if let Err(refusal) = unanimous(started) {
                let heal = Call::Heal(Some(id));
                self.ask_each::<IgnoredAny>(&owners, &heal).await;
                return Err(unavailable(format!(
                    "fault {id} did not begin on every shard, and is ended again: {refusal}"
                )));
            }
            view.ok_or_else(|| Refusal::no_fault(id))
        })
        .await
    }

    /// The highest ID in use, and the nodes to choose from, in the order that one process has.
    async fn candidates(
        &self,
        fault: &Fault,
        request: &Value,
    ) -> Result<(u64, Vec<Arc<str>>), Refusal> {
        let (mut last_id, mut nodes) = (0_u64, Vec::new());
        let (call, named) = (Call::Candidates(request.clone()), self.owners(&fault.nodes));
        for (shard, answer) in self.ask_all::<(u64, Vec<Arc<str>>)>(&call).await {
            let is_needed = named.is_empty() || fault.by.is_some() || named.contains(&shard);
            if answer.is_ok() || is_needed {
                let (id, own) = answer?;
                last_id = last_id.max(id);
                nodes.extend(own);
            }
        }
        let names = fault.nodes.iter().map(String::as_str);
        let places: BTreeMap<_, _> = names.zip(0_u32..).collect();
        nodes.sort_by(|a, b| {
            let by_place = places.get(&**a).cmp(&places.get(&**b));
            by_place.then_with(|| by_name(a, b))
        });
        Ok((last_id, nodes))
    }

    fn owners(&self, nodes: &[impl AsRef<str>]) -> Vec<Shard> {
        let owners = nodes.iter().map(|node| self.owner(node.as_ref()));
        let by_index: BTreeMap<_, _> = owners.map(|shard| (shard.index(), shard)).collect();
        by_index.into_values().collect()
    }

    /// The faults that the shards which answer know of. A node of another has an error.
    pub async fn faults(&self) -> Result<Vec<FaultView>, Refusal> {
        self.join(&self.ask_all(&Call::Faults(None)).await)
    }

    /// One fault, unless a shard that has, or may have, a part in it is away.
    pub async fn fault(&self, id: u64) -> Result<FaultView, Refusal> {
        let mut answers = self.ask_all(&Call::Faults(Some(id))).await;
        let view = self.join(&answers)?.pop();
        if let Some(view) = &view {
            let owners = self.owners(&view.nodes);
            answers.retain(|(shard, _)| owners.contains(shard));
        }
        unanimous(answers)?;
        view.ok_or_else(|| Refusal::no_fault(id))
    }

    /// Ends one fault or all, once every shard that this needs has answered.
    pub async fn heal(self, id: Option<u64>) -> Result<(), Refusal> {
        to_its_end(async move {
            let shards = match id {
                Some(id) => self.owners(&self.fault(id).await?.nodes),
                None => {
                    unanimous::<IgnoredAny>(self.ask_all(&Call::Ping).await)?;
                    self.peers.own().all().collect()
                }
            };
            unanimous::<IgnoredAny>(self.ask_each(&shards, &Call::Heal(id)).await).map(drop)
        })
        .await
    }

    /// Puts each fault together, with every node's progress as its own shard tells it.
    pub(super) fn join(&self, answers: &Answers<Vec<Part>>) -> Result<Vec<FaultView>, Refusal> {
        let mut faults: BTreeMap<u64, BTreeMap<u32, &Part>> = BTreeMap::new();
        for (shard, parts) in answers {
            for part in parts.iter().flatten() {
                let of_fault = faults.entry(part.id).or_default();
                of_fault.insert(shard.index(), part);
            }
        }
        let mut views = Vec::new();
        for parts in faults.values() {
            let Some(first) = parts.values().next() else {
                continue;
            };
            let progress = first.progress.iter().enumerate().map(|(turn, seen)| {
                let owner = self.owner(&seen.target);
                let part = parts.get(&owner.index());
                let own = part.and_then(|part| part.progress.get(turn));
                own.cloned()
                    .unwrap_or_else(|| untold(&seen.target, owner, answers))
            });
            views.push(FaultView::new(
                first.id,
                read_fault(&first.request)?,
                first.seed,
                first.created_at,
                progress.collect(),
            ));
        }
        Ok(views)
    }
}

/// The progress of a node whose shard says nothing of the fault.
fn untold<T>(node: &Arc<str>, owner: Shard, answers: &Answers<T>) -> Progress {
    let (state, error) = match answers.iter().find(|(shard, _)| *shard == owner) {
        Some((_, Err(refusal))) => (FaultState::Pending, refusal.to_string()),
        _ => (
            FaultState::Recovered,
            format!("shard {owner} no longer knows the fault; a restart ends every fault"),
        ),
    };
    Progress {
        target: node.clone(),
        state,
        times: Default::default(),
        containers: None,
        hits: None,
        error: Some(error),
    }
}

/// The next ID above `last` among those that only this shard gives out.
fn next_id(last: u64, shard: Shard) -> u64 {
    let (index, count) = (u64::from(shard.index()), u64::from(shard.count()));
    last.saturating_add(1 + (index + count - last % count) % count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_that_accept_faults_at_once_give_them_different_ids() {
        let shards: Shard = "0/3".parse().unwrap();
        let ids = |last| Vec::from_iter(shards.all().map(|shard| next_id(last, shard)));
        assert_eq!(ids(0), [1, 2, 3]);
        assert_eq!(ids(1), [4, 2, 3]);
        assert_eq!(ids(5), [7, 8, 6]);
    }
}
