//! The steps `fault` and `heal`.

use std::time::Duration;

use fauxlet_formats::{Action, Component, Fault, Strike};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::stage::Stage;
use crate::fleet::{FaultState, FaultView};
use crate::scenario::file::Step;
use crate::scenario::outcome::{Cause, Failure};

const POLL: Duration = Duration::from_millis(10);
/// The longest that the step waits for a fault to take hold.
const PATIENCE: Duration = Duration::from_secs(30);

impl Stage<'_> {
    /// Gives a fault the real names of its nodes and its namespace.
    pub fn localize(&self, mut fault: Fault) -> Result<Fault, Failure> {
        let isolation = &self.isolation;
        fault
            .nodes
            .iter_mut()
            .chain(&mut fault.pool)
            .for_each(|name| *name = isolation.name(name));
        if let Some(selector) = &mut fault.selector {
            *selector = isolation
                .selector(&selector.to_string())
                .parse()
                .map_err(|error| Cause::File.because(error))?;
        }
        if let Action::Strike(Strike::ContainerExit(exit)) = &mut fault.action {
            isolation.move_from_default(&mut exit.namespace);
        }
        Ok(fault)
    }

    /// Sets a step's fault going. Unless it is delayed or spread out, it has taken hold on return,
    /// so that the next step cannot overtake it.
    pub async fn inject(&self, step: &Step, fault: Fault) -> Result<(), Failure> {
        let fault = self.localize(fault)?;
        // A graceful shutdown takes as long as its pods do, and steps may want to watch that.
        let is_slow = fault.action.outage().is_some_and(|outage| outage.graceful);
        let is_prompt = !is_slow && fault.is_prompt();
        // What happens once is over at once, and only then is it known to have worked.
        let awaited = match fault.action.is_one_shot() {
            true => FaultState::Recovered,
            false => FaultState::Active,
        };
        let id = self.fleet.inject(fault).await?.id;
        self.faults.lock().extend(step.name.clone().zip(Some(id)));
        self.armed.lock().remove(&step.index);
        self.live_faults.lock().push((step.index, id));
        let deadline = Instant::now() + PATIENCE;
        while is_prompt && self.fault(id)?.state < awaited {
            if Instant::now() >= deadline {
                return Err(
                    Cause::Step.because(format!("the fault did not take hold within {PATIENCE:?}"))
                );
            }
            sleep(POLL).await;
        }
        Ok(())
    }

    /// Ends the fault of the step with this name, or keeps it from coming.
    pub async fn heal(&self, name: &str) -> Result<(), Failure> {
        match self.trigger_of(name) {
            Some(trigger) => trigger.cancel(),
            None => self.fleet.heal(self.fault_id(name)?).await?,
        }
        Ok(())
    }

    /// The fault of the step with this name, as a check sees it.
    pub fn fault_named(&self, name: &str) -> Result<Value, Failure> {
        Ok(match self.trigger_of(name).map(|it| it.is_cancelled()) {
            Some(true) => json!({"state": FaultState::Recovered}),
            Some(false) => json!({"state": FaultState::Pending}),
            None => json!(self.fault(self.fault_id(name)?)?),
        })
    }

    /// Set while its `when` has not passed.
    fn trigger_of(&self, name: &str) -> Option<tokio_util::sync::CancellationToken> {
        let step = self
            .steps
            .iter()
            .find(|it| it.name.as_deref() == Some(name))?;
        self.armed.lock().get(&step.index).cloned()
    }

    fn fault_id(&self, step: &str) -> Result<u64, Failure> {
        let id = self.faults.lock().get(step).copied();
        id.ok_or_else(|| Cause::File.because(format!("no earlier `fault` has the name {step:?}")))
    }

    /// A fault as it is now, unless it could not be carried out.
    pub fn fault(&self, id: u64) -> Result<FaultView, Failure> {
        let view = self.fleet.fault(id)?;
        match &view.error {
            Some(error) => Err(Cause::Step.because(format!("the fault failed on {error}"))),
            None => Ok(view),
        }
    }

    /// Fails the step of a fault that could not be carried out or undone, however long ago it was.
    pub fn review(&self) -> Result<(), (usize, Failure)> {
        let mut live = Vec::new();
        for (step, id) in self.live_faults.lock().clone() {
            match self.fault(id) {
                Ok(fault) if fault.state != FaultState::Recovered => live.push((step, id)),
                Ok(fault) if fault.progress.iter().all(|it| it.hits == Some(0)) => {
                    self.note(format!("the fault of step {} has hit nothing", step + 1));
                    self.observed.lock().missed.insert(step);
                }
                Ok(_) => {}
                Err(failure) => self.excuse(step, failure)?,
            }
        }
        *self.live_faults.lock() = live;
        Ok(())
    }

    /// Fails a step, unless a search can do without it.
    pub fn excuse(&self, step: usize, failure: Failure) -> Result<(), (usize, Failure)> {
        self.observed.lock().missed.insert(step);
        self.optional
            .contains(&step)
            .then_some(())
            .ok_or((step, failure))
    }

    /// Whether a fault has stopped the API server or etcd, and is not over.
    pub fn lacks_api_server(&self) -> bool {
        self.fleet.faults().iter().any(|fault| {
            let stopped = fault.request.action.component();
            matches!(stopped, Some(Component::Etcd | Component::ApiServer))
                && fault.state != FaultState::Recovered
        })
    }
}
