//! Confirms a symptom by replay, and takes out of its trial all that it can do without.

use futures::future::join_all;

use super::draw::aimed_at;
use super::plan::{Plan, Proof, Role, Unit};
use super::trial::{Bench, Purpose, Symptom, Tried};

/// A finding's rate is of so many replays, and it is sound if enough of them fail.
pub const REPLAYS: usize = 5;
pub const ENOUGH: usize = 4;
/// How often a replay that says nothing is begun.
const ATTEMPTS: usize = 3;

/// A plan that has shown a symptom in a replay.
pub struct Evidence {
    /// The last replay that has failed.
    pub tried: Tried,
    pub plan: Plan,
    pub symptom: Symptom,
    pub failed: usize,
    pub replays: usize,
}

impl Evidence {
    pub fn is_sound(&self) -> bool {
        self.failed >= ENOUGH
    }
}

fn is_named(workload: &Unit, symptom: &Symptom) -> bool {
    symptom.message.contains(&format!("/{}", workload.sort))
}

impl Bench {
    async fn replay(&self, plan: &Plan, sought: &Symptom) -> Option<Evidence> {
        for _ in 0..ATTEMPTS {
            if let Ok(tried) = self.run(plan, Purpose::Replay(sought)).await {
                let symptom = tried
                    .symptoms
                    .iter()
                    .find(|it| it.key == sought.key)?
                    .clone();
                let (plan, failed, replays) = (plan.clone(), 1, 1);
                return Some(Evidence {
                    tried,
                    plan,
                    symptom,
                    failed,
                    replays,
                });
            }
        }
        None
    }

    /// Unset if no replay shows it. The first has only the workloads that the symptom names.
    pub async fn confirm(&self, plan: &Plan, sought: &Symptom) -> Option<Evidence> {
        // A check that fails with no faults too says nothing of them.
        if !matches!(sought.proof, Proof::Rule(_))
            && self.replay(&Plan::default(), sought).await.is_some()
        {
            return None;
        }
        let narrow = plan.without(|_, it| it.role == Role::Workload && !is_named(it, sought));
        for plan in [&narrow, plan, plan]
            .into_iter()
            .take(if narrow == *plan { 2 } else { 3 })
        {
            if let Some(evidence) = self.replay(plan, sought).await {
                return Some(evidence);
            }
        }
        None
    }

    /// Gives the smallest plan that fails soundly, or else the smallest.
    pub async fn shrink(&self, first: Evidence) -> Evidence {
        let (sought, whole) = (first.symptom.clone(), first.tried.plan.clone());
        let smaller = |out: &[usize]| whole.without(|index, _| out.contains(&index));
        let removable = (0..whole.0.len()).filter(|it| !smaller(&[*it]).0.is_empty());
        let replays =
            removable.map(async |it| self.replay(&smaller(&[it]), &sought).await.map(|_| it));
        let idle = Vec::from_iter(join_all(replays).await.into_iter().flatten());
        // Two units may each stand in for the other, so that they cannot both go.
        let (mut out, mut parts) = (Vec::new(), vec![&idle[..]]);
        while let Some(part) = parts.pop() {
            let fewer = [&out[..], part].concat();
            let is_something = !smaller(&fewer).0.is_empty();
            if fewer.len() <= 1
                || is_something && self.replay(&smaller(&fewer), &sought).await.is_some()
            {
                out = fewer;
            } else if part.len() > 1 {
                parts.extend(<[_; 2]>::from(part.split_at(part.len() / 2)));
            }
        }
        let mut best = first;
        let least = smaller(&out);
        let mut plans = vec![least.clone(), least.sooner(&self.subject)];
        let mut workloads = least.0.iter().filter(|it| it.role == Role::Workload);
        let named = workloads.find(|it| is_named(it, &sought));
        plans.extend(named.map(|it| aimed_at(&least, &it.sort)));
        plans.extend((!out.is_empty()).then(|| whole.clone()));
        plans.dedup();
        for plan in plans {
            let replays = join_all((0..REPLAYS).map(|_| self.replay(&plan, &sought))).await;
            let mut failures = Vec::from_iter(replays.into_iter().flatten());
            let failed = failures.len();
            if self.settings.interrupt.is_cancelled() {
                return best;
            }
            let is_better = best.replays < REPLAYS || failed >= ENOUGH;
            if let Some(last) = failures.pop().filter(|_| is_better) {
                best = Evidence {
                    failed,
                    replays: REPLAYS,
                    ..last
                };
            }
            if best.is_sound() {
                break;
            }
        }
        if best.replays < REPLAYS {
            (best.failed, best.replays) = (0, REPLAYS);
        }
        best
    }
}
