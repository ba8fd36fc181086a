//! Brings random faults on a fleet, one after the other.

use std::collections::VecDeque;
use std::pin::pin;
use std::time::Duration;

use fauxlet_formats::{Action, Bounds, Chaos, Fault, Wish};
use tokio::time::{Instant, sleep};

/// A fault of this length outlasts a node's grace period.
const LONGEST: Duration = Duration::from_secs(120);
/// Steps wait a minute, so a fault beside them is over well before.
const LONGEST_BESIDE_STEPS: Duration = Duration::from_secs(10);
/// So many faults in a row may be refused before none is taken to fit.
const TRIES: usize = 200;

/// A fleet, in this process or in another.
pub trait Prey {
    type Error;

    /// The names of those that may have a gate.
    fn programs(&self) -> Vec<String>;

    /// Gives the fault's ID, or why it does not fit.
    async fn inject(&self, fault: Fault) -> Result<Result<u64, String>, Self::Error>;

    async fn heal(&self, id: u64) -> Result<(), Self::Error>;

    fn nothing_fits(&self, message: String) -> Self::Error;
}

/// Goes on until `end`, which it heeds only between two rounds: so it brings a fault or says why
/// not, however soon that comes, and leaves none half brought. The caller heals what it leaves.
pub async fn rage<P: Prey>(
    prey: &P,
    chaos: &Chaos,
    seed: u64,
    end: impl Future,
) -> Result<(), P::Error> {
    let (wishes, mut rng) = (chaos.wishes(), fastrand::Rng::with_seed(seed));
    let longest = chaos
        .lasts
        .map_or(LONGEST_BESIDE_STEPS, |it| it.min(LONGEST));
    let (mut waiting, mut has_struck) = (VecDeque::new(), false);
    let mut end = pin!(end);
    loop {
        // Seeded apart, so that a refusal changes no later draw.
        let (mut draws, mut refusal) = (rng.fork(), None);
        let bounds = Bounds {
            programs: &prey.programs(),
            longest,
            may_stop_api: chaos.until.is_none(),
        };
        'tries: for _ in 0..TRIES {
            let faults = Wish::draw_among(&wishes, &mut draws, &bounds);
            let count = faults.len();
            // A repair goes first, since a selector finds no Node once that is deleted.
            for (fault, place) in faults.into_iter().rev().zip(1..) {
                let waits = matches!(fault.action, Action::Program(_));
                match prey.inject(fault).await? {
                    Ok(id) => waiting.extend(waits.then(|| (id, Instant::now()))),
                    Err(why) => {
                        refusal = Some(why);
                        break;
                    }
                }
                if place == count {
                    has_struck = true;
                    break 'tries;
                }
            }
        }
        if let Some(why) = refusal.filter(|_| !has_struck) {
            return Err(prey.nothing_fits(format!(
                "none of its faults fits the fleet; the last: {why}"
            )));
        }
        // One that waits for a write might wait for ever.
        while let Some((id, _)) = waiting.pop_front_if(|it| it.1.elapsed() > LONGEST) {
            prey.heal(id).await?;
        }
        tokio::select! {
            biased;
            _ = &mut end => return Ok(()),
            () = sleep(chaos.every.sample(&mut rng)) => {}
        }
    }
}
