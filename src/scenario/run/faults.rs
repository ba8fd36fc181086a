//! The step `fault`.

use std::time::Duration;

use fauxlet_formats::{Action, Fault, Strike};
use tokio::time::{Instant, sleep};

use super::stage::Stage;
use crate::fleet::{FaultState, FaultView};
use crate::scenario::outcome::{Cause, Failure};

const POLL: Duration = Duration::from_millis(10);
/// The longest that the step waits for a fault to take hold.
const PATIENCE: Duration = Duration::from_secs(30);

impl Stage<'_> {
    /// Sets a fault going, and gives its ID. Unless it is delayed or spread out, it has taken hold
    /// on return, so that the next step cannot overtake it.
    pub async fn inject(&self, name: Option<&String>, mut fault: Fault) -> Result<u64, Failure> {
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
        // A graceful shutdown takes as long as its pods do, and steps may want to watch that.
        let is_slow = fault.action.outage().is_some_and(|outage| outage.graceful);
        let is_prompt = !is_slow && fault.after.is_zero() && fault.stagger.is_zero();
        // What happens once is over at once, and only then is it known to have worked.
        let awaited = match fault.action.is_one_shot() {
            true => FaultState::Recovered,
            false => FaultState::Active,
        };
        let id = self.fleet.inject(fault).await?.id;
        self.faults
            .lock()
            .extend(name.map(|name| (name.clone(), id)));
        let deadline = Instant::now() + PATIENCE;
        while is_prompt && self.fault(id)?.state < awaited {
            if Instant::now() >= deadline {
                return Err(
                    Cause::Step.because(format!("the fault did not take hold within {PATIENCE:?}"))
                );
            }
            sleep(POLL).await;
        }
        Ok(id)
    }

    /// A fault as it is now, unless it could not be carried out.
    pub fn fault(&self, id: u64) -> Result<FaultView, Failure> {
        let view = self.fleet.fault(id)?;
        match &view.error {
            Some(error) => Err(Cause::Step.because(format!("the fault failed on {error}"))),
            None => Ok(view),
        }
    }
}
