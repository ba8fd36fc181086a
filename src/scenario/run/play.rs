//! Carries out the steps of a case in order, beside the holds and programs that they leave running.

use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::checks::{Checker, Seen};
use super::programs::{Started, first_to_end};
use super::stage::Stage;
use crate::config;
use crate::fleet::FaultState;
use crate::scenario::Scenario;
use crate::scenario::file::{Action, Check, Span, Step, Subject, Values};
use crate::scenario::outcome::{Cause, Failure};

/// A failure, and the index of the step that it belongs to.
pub type StepFailure = (usize, Failure);

type Hold<'s> = LocalBoxFuture<'s, Result<(), StepFailure>>;

/// What a step leaves running.
enum Lasting<'s> {
    Program(Box<Started>),
    /// With the name of the step that ends it, and the means to.
    Hold(Hold<'s>, String, CancellationToken),
}

pub struct Play<'s> {
    actor: Actor<'s>,
    programs: Vec<Started>,
    holds: FuturesUnordered<Hold<'s>>,
    /// For each of `holds`, the name of the step that ends it.
    ends: Vec<(String, CancellationToken)>,
    /// The index of the step in progress.
    pub current: usize,
}

/// Carries out one step at a time.
struct Actor<'s> {
    stage: &'s Stage<'s>,
    scenario: &'s Scenario,
    values: Values,
    /// The next step's `hold`, already watching.
    early: Option<Checker<'s>>,
    /// The step and the ID of each `container-exit` that has yet to strike.
    strikes: Vec<(usize, u64)>,
}

impl<'s> Play<'s> {
    pub fn new(stage: &'s Stage<'s>, scenario: &'s Scenario, values: Values) -> Self {
        Self {
            actor: Actor {
                stage,
                scenario,
                values,
                early: None,
                strikes: Vec::new(),
            },
            programs: Vec::new(),
            holds: FuturesUnordered::new(),
            ends: Vec::new(),
            current: 0,
        }
    }

    pub async fn run(&mut self, narrate: &dyn Fn(&str)) -> Result<(), StepFailure> {
        for step in &self.actor.scenario.steps {
            self.current = step.index;
            tracing::debug!("{step}");
            let performed = self.perform(step).await;
            self.actor.review_strikes()?;
            match performed? {
                Some(Lasting::Program(started)) => self.programs.push(*started),
                Some(Lasting::Hold(hold, until, end)) => {
                    self.holds.push(hold);
                    self.ends.push((until, end));
                }
                None => {}
            }
            let ended = self
                .ends
                .extract_if(.., |(until, _)| Some(&*until) == step.name.as_ref());
            ended.for_each(|(_, end)| end.cancel());
            while self.holds.len() > self.ends.len() {
                self.holds.next().await.transpose()?;
            }
            step.name.as_deref().into_iter().for_each(narrate);
        }
        Ok(())
    }

    /// Ends the holds, and hands over the programs that are still running.
    pub fn into_programs(self) -> Vec<Started> {
        self.programs
    }

    /// The programs that `start` has started.
    pub fn programs(&self) -> &[Started] {
        &self.programs
    }

    async fn perform(&mut self, step: &'s Step) -> Result<Option<Lasting<'s>>, StepFailure> {
        tokio::select! {
            biased;
            failure = first_to_end(&mut self.programs) => Err(failure),
            Some(Err(failure)) = self.holds.next() => Err(failure),
            done = self.actor.perform(step) => done.map_err(|failure| (step.index, failure)),
        }
    }
}

impl<'s> Actor<'s> {
    fn action(&self, step: &Step) -> Result<Action, Failure> {
        let action = step.action(self.scenario.folder(), &self.values);
        action.map_err(|problems| Cause::File.because(problems.in_file(&self.scenario.path)))
    }

    async fn perform(&mut self, step: &'s Step) -> Result<Option<Lasting<'s>>, Failure> {
        let (stage, folder) = (self.stage, self.scenario.folder());
        match self.action(step)? {
            Action::Apply(objects) => {
                for object in objects {
                    stage.apply(object).await?;
                }
            }
            Action::Patch(patch) => stage.patch(patch).await?,
            Action::Delete { target, grace } => stage.delete(&target, grace).await?,
            Action::Evict(evict) => stage.evict(&evict).await?,
            Action::Fault(fault) => {
                self.early = self.watch_ahead(step).await;
                let is_strike = matches!(fault.action, config::Action::ContainerExit(_));
                let id = stage.inject(step.name.as_ref(), fault).await?;
                self.strikes.extend(is_strike.then_some((step.index, id)));
            }
            Action::Heal(name) => stage.fleet.heal(stage.fault_id(&name)?).await?,
            Action::Scale { pool, count } => {
                stage.fleet.scale(&stage.fence.name(&pool), count).await?
            }
            Action::Wait { check, within } => {
                let name = check.save.clone();
                self.save(name, Checker::new(stage, check).await?.wait(within).await?)?;
            }
            Action::Hold { check, span } => return self.hold(step, check, span).await,
            Action::Sleep(time) => sleep(time).await,
            Action::Run(run) => {
                let output = stage
                    .spawn(step, &run.program, folder, &self.values)?
                    .finish(&run)
                    .await?;
                self.save(run.save, output.map(Into::into))?;
            }
            Action::Start(program) => {
                let started = stage.spawn(step, &program, folder, &self.values)?;
                stage.logs.lock().extend(
                    step.name
                        .clone()
                        .map(|name| (name, started.log().to_owned())),
                );
                return Ok(Some(Lasting::Program(Box::new(started))));
            }
        }
        Ok(None)
    }

    /// Fails the step of a `container-exit` that has ended no container, even if it was delayed.
    fn review_strikes(&mut self) -> Result<(), StepFailure> {
        for (step, id) in std::mem::take(&mut self.strikes) {
            let fault = self.stage.fault(id).map_err(|failure| (step, failure))?;
            let counts = fault.progress.iter().filter_map(|node| node.containers);
            if fault.state == FaultState::Pending {
                self.strikes.push((step, id));
            } else if counts.max() == Some(0) {
                return Err((
                    step,
                    Cause::Step.because("the fault matched no running container"),
                ));
            }
        }
        Ok(())
    }

    /// What a fault does may be over in milliseconds, so a `hold` right after it must be watching
    /// before it. Any problem with that hold comes up again in its own step.
    async fn watch_ahead(&self, fault: &Step) -> Option<Checker<'s>> {
        let next = self.scenario.steps.get(fault.index + 1)?;
        let Ok(Action::Hold {
            check:
                check @ Check {
                    subject: Subject::Objects(_),
                    ..
                },
            ..
        }) = self.action(next)
        else {
            return None;
        };
        let mut checker = Checker::new(self.stage, check).await.ok()?;
        checker.watch_early().await.ok().map(|()| checker)
    }

    async fn hold(
        &mut self,
        step: &'s Step,
        check: Check,
        span: Span,
    ) -> Result<Option<Lasting<'s>>, Failure> {
        let name = check.save.clone();
        let mut checker = match self.early.take() {
            Some(checker) => checker,
            None => Checker::new(self.stage, check).await?,
        };
        checker.begin_hold().await?;
        match span {
            Span::For(time) => self
                .save(name, checker.hold(sleep(time)).await?)
                .map(|()| None),
            Span::Until(until) => {
                let end = CancellationToken::new();
                let hold = checker.hold(end.clone().cancelled_owned());
                let hold = hold.map(|held| held.map(drop).map_err(|failure| (step.index, failure)));
                Ok(Some(Lasting::Hold(hold.boxed_local(), until, end)))
            }
        }
    }

    fn save(&mut self, name: Option<String>, seen: Seen) -> Result<(), Failure> {
        if let Some(name) = name {
            let nothing =
                || Cause::Step.because(format!("the check saw no value to save as {name}"));
            self.values.set_json(&name, seen.ok_or_else(nothing)?);
        }
        Ok(())
    }
}
