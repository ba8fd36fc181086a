//! Runs a plan as `fauxlet test` would, and says what has gone wrong in it.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;

use fauxlet_formats::{Fault, Tree};
use fauxlet_history::Finding;
use tokio::sync::Semaphore;

use super::end_state::Difference;
use super::plan::{Plan, Proof, Source, Subject};
use super::trace::{Trace, places};
use super::yaml::{name_of, tree};
use crate::history::describe;
use crate::scenario::{Cause, Failure, Observed, Probe, Scenario, Settings, Verdict, probe_case};

/// Something that has gone wrong.
#[derive(Clone, Debug)]
pub struct Symptom {
    /// The same for symptoms that are alike.
    pub key: String,
    pub message: String,
    pub proof: Proof,
}

impl From<Difference> for Symptom {
    fn from(difference: Difference) -> Self {
        Self {
            key: format!("end state: {}", difference.key),
            message: format!("end state: {}", difference.message),
            proof: Proof::Check(tree(&difference.check)),
        }
    }
}

impl From<&Finding> for Symptom {
    fn from(finding: &Finding) -> Self {
        let kind = finding.objects.first().and_then(|it| it.split(' ').next());
        // Names and numbers have digits, dashes or slashes in them.
        let words = finding.message.split([' ', ',', ':', '\n']);
        let words = words.filter(|it| !it.is_empty() && it.chars().all(char::is_alphabetic));
        let words = Vec::from_iter(words.take(12)).join(" ");
        Self {
            key: format!("{}: {}: {words}", finding.rule, kind.unwrap_or_default()),
            message: describe(finding),
            proof: Proof::Rule(finding.rule),
        }
    }
}

pub struct Bench {
    pub subject: Subject,
    pub settings: Settings,
    pub out: PathBuf,
    /// One for each trial that may run at a time, and for each that may start at a time.
    pub slots: Semaphore,
    pub starts: Arc<Semaphore>,
    pub trials: Cell<usize>,
    /// Those that say nothing, since the machine was too slow or failed.
    pub void: Cell<usize>,
}

/// What a trial is for.
pub enum Purpose<'a> {
    /// With faults to try against the fleet.
    Clean(Vec<Vec<Fault>>),
    Search,
    Replay(&'a Symptom),
}

pub struct Tried {
    /// Without what has come to nothing.
    pub plan: Plan,
    pub symptoms: Vec<Symptom>,
    pub observed: Observed,
    places: Vec<Option<usize>>,
}

impl Bench {
    /// Fails if the trial says nothing.
    pub async fn run(&self, plan: &Plan, purpose: Purpose<'_>) -> Result<Tried, Failure> {
        let _slot = self.slots.acquire().await;
        let tried = self.run_now(plan, purpose).await;
        if !self.settings.interrupt.is_cancelled() {
            self.trials.update(|it| it + 1);
            self.void.update(|it| it + usize::from(tried.is_err()));
        }
        tried.inspect_err(|it| tracing::debug!("a trial says nothing: {it}"))
    }

    async fn run_now(&self, plan: &Plan, purpose: Purpose<'_>) -> Result<Tried, Failure> {
        let sought = match &purpose {
            Purpose::Replay(symptom) => Some(*symptom),
            _ => None,
        };
        let written = plan.write(&self.subject, sought.map(|it| &it.proof));
        let path = self.out.join("trial.yaml");
        let scenario =
            Tree::parse(written.text.as_bytes()).and_then(|it| Scenario::of_file(it, &path));
        let mut scenario = scenario.map_err(|it| Cause::File.because(it))?;
        let mut case = scenario.cases.swap_remove(0);
        // A replay has the gates that `fauxlet test` gives it.
        case.has_gates |= sought.is_none();
        // With built-in workloads, the programs under test are Kubernetes' own.
        if matches!(purpose, Purpose::Clean(_)) && !plan.0.is_empty() {
            let clients = case
                .fleet
                .iter_mut()
                .flat_map(|it| it.control_plane.clients_mut());
            clients.for_each(|it| it.1.gate = true);
        }
        let units = written.sources.iter().enumerate();
        let units = units.filter(|it| sought.is_none() && matches!(it.1, Source::Unit(_)));
        let settings = Settings {
            probe: Some(Probe {
                starts: self.starts.clone(),
                optional: units.map(|it| it.0).collect(),
                draws: if let Purpose::Clean(draws) = purpose {
                    draws
                } else {
                    Vec::new()
                },
            }),
            ..self.settings.clone()
        };
        let (outcome, observed) = probe_case(&scenario, &case, &settings, None, None).await;
        tracing::debug!(
            "{}{:?} in {:?}",
            written.text,
            outcome.verdict,
            outcome.took
        );
        match outcome.verdict {
            Verdict::Skipped(why) => return Err(Cause::Interrupted.because(why)),
            Verdict::Failed(failure) if failure.cause >= Cause::Environment => return Err(failure),
            _ if observed.was_slow => {
                return Err(Cause::Step.because("the machine was too slow for it"));
            }
            _ => {}
        }
        let counted = observed
            .findings
            .iter()
            .filter(|it| self.subject.rules.contains(&it.rule));
        let mut symptoms = Vec::from_iter(counted.map(Symptom::from));
        if let Some((index, failure)) = &observed.failure {
            // `fauxlet test` would tell only of the step.
            symptoms.retain(|_| sought.is_none());
            symptoms.extend(self.of_step(written.sources.get(*index), failure, sought));
        }
        let has_missed = |unit: usize| {
            let mut steps = written.sources.iter().enumerate();
            steps.any(|(index, it)| *it == Source::Unit(unit) && observed.missed.contains(&index))
        };
        Ok(Tried {
            plan: plan.without(|unit, _| has_missed(unit)),
            symptoms,
            places: places(&self.subject, &written.sources, |unit| plan.0[unit].place),
            observed,
        })
    }

    fn of_step(
        &self,
        source: Option<&Source>,
        failure: &Failure,
        sought: Option<&Symptom>,
    ) -> Option<Symptom> {
        let index = match source? {
            Source::Subject(index) => *index,
            Source::Proof if failure.cause == Cause::Check => return sought.cloned(),
            _ => return None,
        };
        let step = &self.subject.steps[index];
        let name = name_of(step).map_or(format!("step {}", index + 1), str::to_owned);
        let is_check = step.get("wait").or(step.get("hold")).is_some();
        let what = match failure.cause {
            Cause::Step if step.get("start").is_some() => "ends by itself",
            // A fault that is under way may well keep a command or an eviction from working.
            Cause::Check if is_check || !self.subject.is_in_window(index) => "fails",
            _ => return None,
        };
        let key = format!("{name} {what}");
        Some(Symptom {
            message: format!("{key}\n{failure}"),
            key,
            proof: Proof::Step,
        })
    }
}

impl Tried {
    /// Each symptom, with the plan that has brought it.
    pub fn suspects(self) -> Vec<(Plan, Symptom)> {
        let with_plan = |symptom| (self.plan.clone(), symptom);
        self.symptoms.into_iter().map(with_plan).collect()
    }

    /// Reads its history, which then goes.
    pub async fn trace(&mut self) -> Trace {
        let (history, places) = (self.observed.history.take(), self.places.clone());
        let requests = std::mem::take(&mut self.observed.requests);
        let read = move || Trace::read(history?.path(), &places, &requests);
        tokio::task::spawn_blocking(read)
            .await
            .ok()
            .flatten()
            .unwrap_or_default()
    }
}
