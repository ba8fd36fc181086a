//! The steps `chaos` and `recover`.

use std::cell::Cell;
use std::time::Duration;

use fauxlet_formats::{Action, Chaos, Fault, ProgramFault};
use tokio::time::{Instant, sleep};

use super::stage::Stage;
use crate::chaos::{Prey, rage};
use crate::fleet::{FaultState, FaultView, RefusalKind};
use crate::scenario::outcome::{Cause, Failure};

/// The cluster is at rest once no object has changed for so long.
const STILLNESS: Duration = Duration::from_secs(2);
/// For how long a `chaos` lets its last faults, and the work of its last step, go on.
const AFTERMATH: Duration = Duration::from_secs(20);
/// Longer than a fault waits for a plugin or a component.
const RECOVERY: Duration = Duration::from_secs(300);
const POLL: Duration = Duration::from_millis(100);

struct Own<'s> {
    stage: &'s Stage<'s>,
    count: Cell<usize>,
}

impl Prey for Own<'_> {
    type Error = Failure;

    fn programs(&self) -> Vec<String> {
        let all = self.stage.fleet.programs();
        all.iter().map(|it| it.name.to_string()).collect()
    }

    async fn inject(&self, fault: Fault) -> Result<Result<u64, String>, Failure> {
        match self.stage.fleet.inject(self.stage.localize(fault)?).await {
            Err(refusal) if refusal.kind == RefusalKind::Unavailable => Err(refusal.into()),
            Err(refusal) => Ok(Err(refusal.to_string())),
            Ok(view) => {
                self.count.update(|it| it + 1);
                Ok(Ok(view.id))
            }
        }
    }

    async fn heal(&self, id: u64) -> Result<(), Failure> {
        // One that is forgotten is over.
        let _ = self.stage.fleet.heal(id).await;
        Ok(())
    }

    fn nothing_fits(&self, message: String) -> Failure {
        Cause::Step.because(message)
    }
}

impl Stage<'_> {
    /// Brings faults until `end` resolves, and then has all recover.
    pub async fn chaos(&self, chaos: &Chaos, seed: u64, end: impl Future) -> Result<(), Failure> {
        let own = Own {
            stage: self,
            count: Cell::new(0),
        };
        let first = self.fleet.last_fault_id() + 1;
        rage(&own, chaos, seed, end).await?;
        self.note(format!(
            "faults that chaos has brought: {}",
            own.count.get()
        ));
        if chaos.until.is_none() {
            // A chaos that is healed before any fault has taken hold has tested nothing.
            let is_to_come = |it: &FaultView| it.id == first && it.state == FaultState::Pending;
            poll(AFTERMATH, || !self.fleet.faults().iter().any(is_to_come)).await;
            self.fleet.heal_all();
        }
        self.recover(AFTERMATH).await
    }

    /// Lets faults run their course and the cluster come to rest, for up to `limit`. Then it heals
    /// what is left, and waits for recovery and rest.
    pub async fn recover(&self, limit: Duration) -> Result<(), Failure> {
        let is_at_rest = || self.fleet.history().stillness() >= STILLNESS;
        poll(limit, || {
            is_at_rest() && !self.fleet.faults().iter().any(is_running_its_course)
        })
        .await;
        self.armed.lock().values().for_each(|it| it.cancel());
        self.fleet.heal_all();
        let is_live = |it: &FaultView| it.state != FaultState::Recovered;
        poll(RECOVERY, || !self.fleet.faults().iter().any(is_live)).await;
        for fault in self.fleet.faults() {
            let (id, kind) = (fault.id, fault.kind);
            let trouble = match &fault.error {
                _ if is_live(&fault) => format!("has not recovered within {RECOVERY:?}"),
                // One that is drawn at random may find nothing to hit.
                Some(error) if !fault.request.action.is_one_shot() => format!("failed on {error}"),
                _ => continue,
            };
            return Err(Cause::Step.because(format!("fault {id} ({kind}) {trouble}")));
        }
        poll(limit, is_at_rest).await;
        Ok(())
    }
}

/// Whether it is to end by itself, and does not wait for a write that may never come.
fn is_running_its_course(fault: &FaultView) -> bool {
    let may_wait = matches!(&fault.request.action, Action::Program(ProgramFault::ProgramKill(it)) if it.are_awaited());
    let waits = may_wait && fault.progress.iter().all(|it| it.hits.is_none());
    fault.request.ends_by_itself() && fault.state < FaultState::Recovering && !waits
}

async fn poll(limit: Duration, is_done: impl Fn() -> bool) {
    let began = Instant::now();
    while began.elapsed() < limit && !is_done() {
        sleep(POLL).await;
    }
}
