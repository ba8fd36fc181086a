//! Carries out the steps of a case in order, beside the holds and programs that they leave running.

use std::time::Duration;

use fauxlet_formats::{Problems, format_duration};
use fauxlet_history::What;
use futures::future::LocalBoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::checks::Checker;
use super::judge::Seen;
use super::programs::{Started, first_to_end};
use super::stage::Stage;
use crate::fleet::FaultState;
use crate::scenario::file::{
    Action, Check, Deletion, Heal, INDEX, Manifest, Repeat, Scale, Span, Step, Subject, Values,
    read_manifests,
};
use crate::scenario::outcome::{Cause, Failure};
use crate::scenario::{Case, Scenario};

/// How often the faults under way are asked whether they have failed.
const REVIEW: Duration = Duration::from_millis(250);

/// What a case tells as it goes.
pub enum Narration<'a> {
    /// The step with this name is done.
    Done(&'a str),
    /// A `run` has printed this line.
    Output(&'a str),
}

pub type Narrator<'a> = Option<&'a dyn Fn(Narration)>;

/// A failure, and the index of the step that it belongs to.
pub type StepFailure = (usize, Failure);

type Hold<'s> = LocalBoxFuture<'s, Result<(), StepFailure>>;

/// What a step leaves running.
enum Lasting<'s> {
    Program(Box<Started>),
    /// With the name of the step that ends it, and the means to.
    Hold(Hold<'s>, String, CancellationToken),
    /// A fault that waits for its `when`.
    Trigger(Hold<'s>),
}

pub struct Play<'s> {
    actor: Actor<'s>,
    programs: Vec<Started>,
    holds: FuturesUnordered<Hold<'s>>,
    /// For each of `holds`, the name of the step that ends it.
    ends: Vec<(String, CancellationToken)>,
    triggers: FuturesUnordered<Hold<'s>>,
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
    narrate: Narrator<'s>,
    seed: u64,
    /// Whether programs get gates.
    has_gates: bool,
}

impl<'s> Play<'s> {
    pub fn new(
        stage: &'s Stage<'s>,
        scenario: &'s Scenario,
        case: &Case,
        (values, seed): (Values, u64),
        narrate: Narrator<'s>,
    ) -> Self {
        Self {
            actor: Actor {
                stage,
                scenario,
                values,
                early: None,
                narrate,
                seed,
                has_gates: case.has_gates,
            },
            programs: Vec::new(),
            holds: FuturesUnordered::new(),
            ends: Vec::new(),
            triggers: FuturesUnordered::new(),
            current: 0,
        }
    }

    pub async fn run(&mut self) -> Result<(), StepFailure> {
        let stage = self.actor.stage;
        let reviews = async {
            loop {
                sleep(REVIEW).await;
                stage.review()?;
            }
        };
        let ended = tokio::select! {
            ended = self.run_steps() => ended,
            failed = reviews => failed,
        };
        // A check that fails after its fault has failed says nothing.
        stage.review().and(ended)?;
        for (step, trigger) in stage.armed.lock().clone() {
            let never = "its `when` never passed, so the fault did not come";
            stage.observed.lock().missed.insert(step);
            match trigger.is_cancelled() {
                true => stage.note(format!("step {}: {never}", step + 1)),
                false => stage.excuse(step, Cause::Step.because(never))?,
            }
        }
        Ok(())
    }

    async fn run_steps(&mut self) -> Result<(), StepFailure> {
        for step in &self.actor.scenario.steps {
            self.current = step.index;
            tracing::debug!("{step}");
            self.record(step, false);
            match self.perform(step).await? {
                Some(Lasting::Program(started)) => self.programs.push(*started),
                Some(Lasting::Hold(hold, until, end)) => {
                    self.holds.push(hold);
                    self.ends.push((until, end));
                }
                Some(Lasting::Trigger(trigger)) => self.triggers.push(trigger),
                None => {}
            }
            self.record(step, true);
            let ended = self
                .ends
                .extract_if(.., |(until, _)| Some(&*until) == step.name.as_ref());
            ended.for_each(|(_, end)| end.cancel());
            while self.holds.len() > self.ends.len() {
                tokio::select! {
                    failure = first_to_end(&mut self.programs, self.actor.stage) => return Err(failure),
                    failure = first_failure(&mut self.triggers) => return Err(failure),
                    held = self.holds.next() => held.transpose()?,
                };
            }
            if let Some((narrate, name)) = self.actor.narrate.zip(step.name.as_deref()) {
                narrate(Narration::Done(name));
            }
        }
        Ok(())
    }

    fn record(&self, step: &Step, is_done: bool) {
        let (index, title, verb) = (step.index, step.to_string(), step.verb().to_owned());
        let step = fauxlet_history::Step {
            index,
            title,
            verb,
            is_done,
        };
        self.actor.stage.fleet.history().record(What::Step(step));
    }

    /// Does some work after the last step, during which the programs must still run.
    pub async fn beside_programs<T>(
        &mut self,
        work: impl Future<Output = T>,
    ) -> Result<T, StepFailure> {
        tokio::select! {
            failure = first_to_end(&mut self.programs, self.actor.stage) => Err(failure),
            done = work => Ok(done),
        }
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
        let stage = self.actor.stage;
        tokio::select! {
            biased;
            failure = first_to_end(&mut self.programs, stage) => Err(failure),
            failure = first_failure(&mut self.holds) => Err(failure),
            failure = first_failure(&mut self.triggers) => Err(failure),
            done = self.actor.perform(step) => done.or_else(|it| stage.excuse(step.index, it).map(|()| None)),
        }
    }
}

async fn first_failure(all: &mut FuturesUnordered<Hold<'_>>) -> StepFailure {
    while let Some(ended) = all.next().await {
        if let Err(failure) = ended {
            return failure;
        }
    }
    std::future::pending().await
}

impl<'s> Actor<'s> {
    fn action(&self, step: &Step) -> Result<Action, Failure> {
        let action = step.action(self.scenario.folder(), &self.values);
        action.map_err(|problems| bad_file(problems.in_file(&self.scenario.path)))
    }

    async fn perform(&mut self, step: &'s Step) -> Result<Option<Lasting<'s>>, Failure> {
        let (stage, folder) = (self.stage, self.scenario.folder());
        if let Some(when) = &step.trigger {
            return self.arm(step, when).await;
        }
        match self.action(step)? {
            Action::Apply(manifests) => {
                for object in self.objects(step, manifests).await? {
                    stage.apply(object).await?;
                }
            }
            Action::Patch(patch) => stage.patch(patch).await?,
            Action::Delete { what, grace } => self.delete(step, what, grace).await?,
            Action::Evict(evict) => stage.evict(&evict).await?,
            Action::Fault(fault) => {
                self.early = self.watch_ahead(step).await;
                stage.inject(step, fault).await?;
            }
            Action::Chaos(chaos) => {
                let seed = self.seed.wrapping_add((step.index as u64) << 32);
                let Some(until) = chaos.until.clone() else {
                    let end = sleep(chaos.lasts.unwrap_or_default());
                    return stage.chaos(&chaos, seed, end).await.map(|()| None);
                };
                let end = CancellationToken::new();
                let ended = end.clone().cancelled_owned();
                let work = async move { stage.chaos(&chaos, seed, ended).await };
                let work = work.map(|done| done.map_err(|failure| (step.index, failure)));
                return Ok(Some(Lasting::Hold(work.boxed_local(), until, end)));
            }
            Action::Recover(limit) => stage.recover(limit).await?,
            Action::Heal(Heal { fault: name }) => stage.heal(&name).await?,
            Action::Scale(Scale { pool, count }) => {
                stage
                    .fleet
                    .scale(&stage.isolation.name(&pool), count)
                    .await?
            }
            Action::Wait { check, within } => {
                let name = check.save.clone();
                let term = format!("within {}", format_duration(within));
                let checker = Checker::new(stage, check, term).await?;
                self.save(name, checker.wait(sleep(within)).await?)?;
            }
            Action::Hold { check, span } => return self.hold(step, check, span).await,
            Action::Sleep(time) => sleep(time).await,
            Action::Run(run) => {
                let started = stage.spawn(step, &run.program, folder, &self.values)?;
                // What is saved may well be a credential.
                if run.save.is_none() {
                    stage.transcribe(&started)?;
                }
                let output = match self.narrate {
                    Some(narrate) => {
                        started
                            .finish_aloud(&run, |line| narrate(Narration::Output(line)))
                            .await?
                    }
                    None => started.finish(&run).await?,
                };
                stage.transcript.end(Some(step.index));
                self.save(run.save, output.map(Into::into))?;
            }
            Action::Start(program) => {
                let started = match self.has_gates {
                    true => stage.spawn_gated(step, self.scenario, &self.values).await?,
                    false => stage.spawn(step, &program, folder, &self.values)?,
                };
                stage.transcribe(&started)?;
                stage.logs.lock().extend(
                    step.name
                        .clone()
                        .map(|name| (name, started.log().to_owned())),
                );
                return Ok(Some(Lasting::Program(Box::new(started))));
            }
            Action::Repeat(repeat) => self.repeat(step, repeat).await?,
        }
        Ok(None)
    }

    /// Brings a step's fault now if its check passes, and else leaves it waiting for that.
    async fn arm(&self, step: &'s Step, when: &Step) -> Result<Option<Lasting<'s>>, Failure> {
        let (stage, scenario, mut values) = (self.stage, self.scenario, self.values.clone());
        let Action::Wait { check, .. } = self.action(when)? else {
            return Ok(None);
        };
        let (name, off) = (check.save.clone(), CancellationToken::new());
        let fire = async move |seen: Seen| {
            name.zip(seen)
                .inspect(|(name, it)| values.set_json(name, it.clone()));
            match step.action(scenario.folder(), &values) {
                Ok(Action::Fault(fault)) => stage.inject(step, fault).await,
                other => other
                    .map(drop)
                    .map_err(|it| bad_file(it.in_file(&scenario.path))),
            }
        };
        let mut checker = Checker::new(stage, check, "at some time".to_owned()).await?;
        if let Some(seen) = checker.watch_early().await? {
            return fire(seen).await.map(|()| None);
        }
        stage.armed.lock().insert(step.index, off.clone());
        let work = async move {
            match off
                .run_until_cancelled(checker.wait(std::future::pending()))
                .await
            {
                Some(seen) => fire(seen?).await,
                None => Ok(()),
            }
        };
        let work = work.map(|done| done.or_else(|it| stage.excuse(step.index, it)));
        Ok(Some(Lasting::Trigger(work.boxed_local())))
    }

    async fn repeat(
        &mut self,
        step: &'s Step,
        Repeat { times, every, .. }: Repeat,
    ) -> Result<(), Failure> {
        let (mut due, mut lag) = (Instant::now(), Duration::ZERO);
        for index in 0..times {
            sleep_until(due).await;
            (lag, due) = (lag.max(due.elapsed()), due + every);
            self.values.set_json(INDEX, index);
            for inner in &step.inner {
                Box::pin(self.perform(inner)).await.map_err(|failure| {
                    let (verb, line) = (inner.verb(), inner.line());
                    failure.cause.because(format!(
                        "in the `{verb}` of line {line}, at the index {index}\n{failure}"
                    ))
                })?;
            }
        }
        self.values.forget(INDEX);
        if !every.is_zero() && lag > every.max(Duration::from_secs(1)) {
            self.stage.note(format!(
                "{step} fell up to {:.1}s behind its `every`",
                lag.as_secs_f32()
            ));
        }
        Ok(())
    }

    async fn objects(&self, step: &Step, manifests: Vec<Manifest>) -> Result<Vec<Value>, Failure> {
        let mut objects = Vec::new();
        for manifest in manifests {
            match manifest {
                Manifest::Object(object) => objects.push(object),
                Manifest::Kustomization(folder) => {
                    let file = self.stage.kustomize(step, &folder).await?;
                    let built = read_manifests(&file, &self.values).map_err(bad_file)?;
                    objects.extend(Box::pin(self.objects(step, built)).await?);
                }
            }
        }
        match objects.is_empty() {
            true => Err(Cause::File.because("the manifests have no object")),
            false => Ok(objects),
        }
    }

    async fn delete(&self, step: &Step, what: Deletion, grace: Option<u64>) -> Result<(), Failure> {
        let manifests = match what {
            Deletion::Manifests(manifests) => manifests,
            Deletion::Target(target, Some(folder))
                if !self.stage.api.serves(&target.kind).await? =>
            {
                read_manifests(&folder, &self.values).map_err(bad_file)?
            }
            Deletion::Target(target, _) => return self.stage.delete(&target, grace).await,
        };
        let objects = self.objects(step, manifests).await?;
        self.stage.delete_objects(&objects, grace).await
    }

    /// What a fault does may be over in milliseconds, so a `hold` right after it must be watching
    /// before it. One that is false until then is about the fault's effect, and must not see that
    /// half done. Any problem with that hold comes up again in its own step.
    async fn watch_ahead(&self, fault: &Step) -> Option<Checker<'s>> {
        let [own, next, ..] = &self.scenario.steps[fault.index..] else {
            return None;
        };
        // One within a `repeat` is not right before the next step.
        own.inner.is_empty().then_some(())?;
        let Ok(Action::Hold {
            check:
                check @ Check {
                    subject: Subject::Objects(_),
                    ..
                },
            span,
        }) = self.action(next)
        else {
            return None;
        };
        let mut checker = Checker::new(self.stage, check, span.to_string())
            .await
            .ok()?;
        checker.watch_early().await.ok()?.map(|_| checker)
    }

    /// Whether the step before this one is a fault that has yet to reach a node.
    fn follows_pending_fault(&self, step: &Step) -> bool {
        let last = self.stage.live_faults.lock().last().copied();
        let fault = last.filter(|(index, _)| index + 1 == step.index);
        let fault = fault.and_then(|(_, id)| self.stage.fault(id).ok());
        fault.is_some_and(|fault| fault.state == FaultState::Pending)
    }

    async fn hold(
        &mut self,
        step: &'s Step,
        check: Check,
        span: Span,
    ) -> Result<Option<Lasting<'s>>, Failure> {
        let name = check.save.clone();
        let is_too_soon = self.early.is_none() && self.follows_pending_fault(step);
        let mut checker = match self.early.take() {
            Some(checker) => checker,
            None => Checker::new(self.stage, check, span.to_string()).await?,
        };
        checker.begin_hold().await.map_err(|failure| match failure.cause {
            Cause::Check if is_too_soon => Cause::Step.because(format!(
                "{failure}\nthe fault before it had not taken hold on every node; first wait for its state `active`"
            )),
            _ => failure,
        })?;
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

fn bad_file(problems: Problems) -> Failure {
    Cause::File.because(problems)
}
