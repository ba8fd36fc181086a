//! Chooses the pods that give way to a critical one. See `preemption/preemption.go`.

use std::collections::VecDeque;
use std::sync::Arc;

use fauxlet_formats::{Quirks, Resources};

use super::fit::Shortage;
use crate::api::{Pod, Uid};
use crate::resources::{CPU, MEMORY, PODS, Qos, count, qos, requests};

/// What is still lacking of each resource.
type Needs<'a> = Vec<(&'a str, i64)>;

struct Candidate {
    uid: Uid,
    qos: Qos,
    requests: Resources,
}

impl Candidate {
    fn frees(&self, resource: &str) -> i64 {
        if resource == PODS {
            1
        } else {
            count(&self.requests, resource)
        }
    }

    /// How far from enough it would leave things.
    fn distance(&self, needs: &Needs) -> f64 {
        let share = |&(resource, need): &(&str, i64)| {
            need.saturating_sub(self.frees(resource)).max(0) as f64 / need as f64
        };
        needs.iter().map(|need| share(need).powi(2)).sum()
    }
}

fn without<'a, 'c>(
    needs: &Needs<'a>,
    victims: impl Iterator<Item = &'c Candidate> + Clone,
) -> Needs<'a> {
    let left = needs.iter().map(|&(resource, need)| {
        (
            resource,
            victims.clone().fold(need, |need, victim| {
                need.saturating_sub(victim.frees(resource))
            }),
        )
    });
    left.filter(|&(_, need)| need > 0).collect()
}

/// The victims, in the order in which they are stopped.
pub fn choose<'a>(
    quirks: Quirks,
    pod: &Pod,
    active: impl Iterator<Item = &'a Arc<Pod>>,
    shortages: &[Shortage],
) -> Result<VecDeque<Uid>, String> {
    let weaker =
        active.filter(|other| !other.is_critical() || other.spec.priority < pod.spec.priority);
    let candidates: Vec<Candidate> = weaker
        .map(|other| Candidate {
            uid: other.metadata.uid.clone(),
            qos: qos(other, quirks),
            requests: requests(other, quirks),
        })
        .collect();
    let needs: Needs = shortages
        .iter()
        .map(|shortage| (shortage.resource.as_str(), shortage.lacking()))
        .collect();
    let unmet = without(&needs, candidates.iter());
    if !unmet.is_empty() {
        let list: String = unmet
            .iter()
            .map(|(resource, need)| format!("(res: {resource}, q: {need}), "))
            .collect();
        return Err(format!(
            "preemption: error finding a set of pods to preempt: no set of running pods found to reclaim resources: [{list}]"
        ));
    }
    // Each class gives only what the classes below it could not, even if they gave everything.
    let mut victims: Vec<&Candidate> = Vec::new();
    for class in [Qos::Guaranteed, Qos::Burstable, Qos::BestEffort] {
        let lower = candidates.iter().filter(|candidate| candidate.qos < class);
        let share = without(&needs, lower.chain(victims.iter().copied()));
        let chosen = closest(
            candidates
                .iter()
                .filter(|candidate| candidate.qos == class)
                .collect(),
            share,
        );
        victims.splice(0..0, chosen);
    }
    Ok(victims
        .into_iter()
        .map(|victim| victim.uid.clone())
        .collect())
}

fn closest<'c>(mut candidates: Vec<&'c Candidate>, mut needs: Needs) -> Vec<&'c Candidate> {
    let mut chosen = Vec::new();
    while !needs.is_empty() {
        let size = |candidate: &Candidate| (candidate.frees(MEMORY), candidate.frees(CPU));
        let best = candidates.iter().enumerate().min_by(|(_, a), (_, b)| {
            a.distance(&needs)
                .total_cmp(&b.distance(&needs))
                .then_with(|| size(a).cmp(&size(b)))
        });
        let Some((index, _)) = best else { break };
        let victim = candidates.remove(index);
        needs = without(&needs, [victim].into_iter());
        chosen.push(victim);
    }
    chosen
}
