//! Searches for faults under which a scenario goes wrong.
//!
//! Every trial is a plain scenario, written out and run as `fauxlet test` runs one. So what fails
//! here fails there, and to shrink a finding is to leave steps out.

mod built_in;
mod draw;
mod end_state;
mod findings;
mod plan;
mod shrink;
mod subject;
mod trace;
mod trial;
mod yaml;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Bounds, Wish};
use fauxlet_history::Time;
use futures::future::{LocalBoxFuture, try_join_all};
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt, TryFutureExt};
use regex::Regex;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use self::built_in::{HEALED, Library};
use self::draw::{Drawer, LONG};
use self::end_state::EndState;
use self::plan::{Plan, Subject};
use self::shrink::Evidence;
use self::trial::{Bench, Purpose, Symptom};
use crate::control_plane::Binaries;
use crate::scenario::{Case, Cause, Failure, Scenario, Settings};

pub use self::findings::Found;

/// Enough that two seldom agree by chance in what is drawn anew each time.
const CLEAN_RUNS: usize = 3;
/// How many faults each clean run tries against the fleet.
const DRAWS: usize = 500;
/// After so many trials in a row that say nothing, the next is not expected to.
const HOPELESS: usize = 20;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub struct Options<'a> {
    /// Unset for the built-in workloads.
    pub scenario: Option<(&'a Scenario, &'a Case)>,
    pub settings: Settings,
    /// No trial of the search begins after this, but for the first ones.
    pub lasts: Duration,
    pub jobs: usize,
    pub out: PathBuf,
    /// Findings whose first line matches are passed over.
    pub ignored: Vec<Regex>,
}

#[derive(Clone, Copy)]
pub struct Progress {
    pub elapsed: Duration,
    pub trials: usize,
    pub void: usize,
    pub states: usize,
    /// How many symptoms are being replayed, and how many have not come again.
    pub pursued: usize,
    pub dismissed: usize,
}

pub struct Search<'a> {
    bench: Bench,
    drawer: RefCell<Drawer>,
    options: Options<'a>,
    began: Instant,
    clean: RefCell<Vec<EndState>>,
    /// How often each symptom has been seen, by its key.
    sightings: RefCell<BTreeMap<String, usize>>,
    pursued: RefCell<BTreeSet<String>>,
    found: RefCell<BTreeMap<String, Found>>,
    void_in_a_row: Cell<usize>,
    /// Whether any trial with faults has counted.
    has_judged: Cell<bool>,
    /// That of the clean runs.
    latest_write: Cell<Time>,
}

type Suspects = Vec<(Plan, Symptom)>;

impl<'a> Search<'a> {
    pub async fn new(options: Options<'a>) -> Result<Self, Failure> {
        let (settings, out) = (options.settings.clone(), options.out.clone());
        let (subject, library) = match options.scenario {
            Some((scenario, case)) => (
                Subject::of(scenario, case, settings.kubernetes, &out)?,
                None,
            ),
            None => {
                let binaries =
                    Binaries::find(settings.kubernetes, settings.bin_dir.as_deref()).await;
                let version = binaries
                    .map_err(|it| Cause::Environment.because(it))?
                    .version();
                let library = Library::for_release(version);
                let scenario = library
                    .scenario(&out)
                    .map_err(|it| Cause::File.because(it))?;
                let mut subject = Subject::of(&scenario, &scenario.cases[0], Some(version), &out)?;
                subject.windows.push(HEALED..=HEALED);
                (subject, Some(library))
            }
        };
        Ok(Self {
            drawer: Drawer::new(settings.seed, library).into(),
            bench: Bench {
                subject,
                settings,
                out,
                slots: Semaphore::new(options.jobs),
                starts: Arc::new(Semaphore::new(cores().div_ceil(2))),
                trials: Cell::new(0),
                void: Cell::new(0),
            },
            options,
            began: Instant::now(),
            clean: RefCell::default(),
            sightings: RefCell::default(),
            pursued: RefCell::default(),
            found: RefCell::default(),
            void_in_a_row: Cell::new(0),
            has_judged: Cell::new(false),
            latest_write: Cell::new(0),
        })
    }

    pub fn progress(&self) -> Progress {
        let (pursued, found) = (self.pursued.borrow(), self.found.borrow());
        let is_dismissed = |key: &&String| !pursued.contains(*key) && !found.contains_key(*key);
        Progress {
            elapsed: self.began.elapsed(),
            trials: self.bench.trials.get(),
            void: self.bench.void.get(),
            states: self.drawer.borrow().states.len(),
            pursued: pursued.len(),
            dismissed: self.sightings.borrow().keys().filter(is_dismissed).count(),
        }
    }

    /// In the order in which they were found.
    pub fn findings(&self) -> Vec<Found> {
        let mut all = Vec::from_iter(self.found.borrow().values().cloned());
        all.sort_by_key(|it| it.after);
        all
    }

    /// Tells of each finding once it is confirmed. It returns when the time is up and all are shrunk.
    pub async fn run(&self, tell: &dyn Fn(&Found)) -> Result<(), Failure> {
        let first = try_join_all((0..CLEAN_RUNS).map(|_| self.run_clean())).await?;
        if self.drawer.borrow().fitting.is_empty() {
            return Err(Cause::File.because("none of the scenario's `faults` fits its fleet"));
        }
        // A `recover` waits two seconds by itself.
        let seconds = Some(self.latest_write.get().unsigned_abs() / 1000).filter(|it| *it >= 2);
        let linger = Duration::from_secs(seconds.map_or(0, |it| it + 1));
        self.bench.subject.linger.update(|it| it.min(linger));
        // A trial of the search gives its suspects, and a pursuit nothing.
        let mut work = FuturesUnordered::<LocalBoxFuture<Result<Option<Suspects>, Failure>>>::new();
        let mut suspects = first.concat();
        let (mut searchers, mut is_first) = (self.options.jobs, true);
        loop {
            for (plan, symptom) in suspects.drain(..).filter(|it| self.is_worth_replays(&it.1)) {
                work.push(
                    self.pursue(plan, symptom, tell)
                        .map_ok(|()| None)
                        .boxed_local(),
                );
            }
            let goes_on = (std::mem::take(&mut is_first)
                || self.began.elapsed() < self.options.lasts)
                && !self.bench.settings.interrupt.is_cancelled();
            for _ in (0..std::mem::take(&mut searchers)).filter(|_| goes_on) {
                work.push(self.search().map_ok(Some).boxed_local());
            }
            match work.next().await.transpose()? {
                Some(Some(seen)) => (suspects, searchers) = (seen, 1),
                Some(None) => {}
                None if self.has_judged.get() || self.bench.settings.interrupt.is_cancelled() => {
                    return Ok(());
                }
                None => {
                    return Err(Cause::Environment
                        .because("every trial with faults was void, so try fewer --jobs"));
                }
            }
        }
    }

    async fn run_clean(&self) -> Result<Suspects, Failure> {
        let (plan, mut rng) = {
            let mut drawer = self.drawer.borrow_mut();
            (drawer.clean(), drawer.rng.fork())
        };
        let subject = &self.bench.subject;
        let bounds = Bounds {
            programs: &[],
            longest: LONG,
            may_stop_api: false,
        };
        let draws = Vec::from_iter(
            (0..DRAWS).map(|_| Wish::draw_among(&subject.wishes, &mut rng, &bounds)),
        );
        let mut tried = loop {
            match self.bench.run(&plan, Purpose::Clean(draws.clone())).await {
                Err(failure) if failure.cause == Cause::Step => self.count_void(failure)?,
                tried => break tried?,
            }
        };
        if let Some((_, failure)) = &tried.observed.failure {
            return Err(Cause::File.because(format!(
                "the scenario must pass with no faults, and fails: {failure}"
            )));
        }
        let trace = tried.trace().await;
        let (mut drawer, mut clean) = (self.drawer.borrow_mut(), self.clean.borrow_mut());
        drawer.fitting.append(&mut tried.observed.fitting);
        // What only some clean runs show may not come again.
        if clean.is_empty() {
            drawer.aims.clone_from(&trace.aims);
        } else if drawer.library.is_none() {
            drawer.aims.retain(|it| trace.aims.contains(it));
        }
        drawer.learn(&plan, &trace);
        clean.push(trace.end);
        self.latest_write.update(|it| it.max(trace.latest_write));
        Ok(tried.suspects())
    }

    async fn search(&self) -> Result<Suspects, Failure> {
        let plan = self.drawer.borrow_mut().next(&self.bench.subject);
        let mut tried = match self.bench.run(&plan, Purpose::Search).await {
            Ok(tried) => tried,
            Err(failure) => return self.count_void(failure).map(|()| Vec::new()),
        };
        self.void_in_a_row.set(0);
        self.has_judged.set(true);
        let trace = tried.trace().await;
        tried.symptoms.retain(|it| self.counts(it));
        if tried.observed.failure.is_none() && tried.symptoms.is_empty() {
            let differences = trace.end.differences(&self.clean.borrow());
            // The later ones mostly follow from the first.
            let mut symptoms = differences.into_iter().map(Symptom::from);
            tried.symptoms.extend(symptoms.find(|it| self.counts(it)));
        }
        self.drawer.borrow_mut().learn(&tried.plan, &trace);
        Ok(tried.suspects())
    }

    fn count_void(&self, failure: Failure) -> Result<(), Failure> {
        self.void_in_a_row.update(|it| it + 1);
        if self.void_in_a_row.get() < HOPELESS || failure.cause == Cause::Interrupted {
            return Ok(());
        }
        Err(Cause::Environment.because(format!(
            "{HOPELESS} trials in a row have said nothing, so try fewer --jobs; the last: {failure}"
        )))
    }

    fn counts(&self, symptom: &Symptom) -> bool {
        let title = symptom.message.lines().next().unwrap_or_default();
        !self.options.ignored.iter().any(|it| it.is_match(title))
    }

    /// One that has not come again, or not often enough, gets another chance ever more seldom.
    fn is_worth_replays(&self, symptom: &Symptom) -> bool {
        let (key, is_sound) = (&symptom.key, |it: &Found| it.failed >= shrink::ENOUGH);
        if !self.counts(symptom)
            || self.pursued.borrow().contains(key)
            || self.found.borrow().get(key).is_some_and(is_sound)
        {
            return false;
        }
        let mut sightings = self.sightings.borrow_mut();
        let count = sightings
            .entry(key.clone())
            .and_modify(|it| *it += 1)
            .or_insert(1);
        count.is_power_of_two() && self.pursued.borrow_mut().insert(key.clone())
    }

    async fn pursue(
        &self,
        plan: Plan,
        symptom: Symptom,
        tell: &dyn Fn(&Found),
    ) -> Result<(), Failure> {
        tracing::debug!("a suspect: {}", symptom.message);
        if let Some(first) = self.bench.confirm(&plan, &symptom).await {
            self.keep(&first, tell).await?;
            let best = self.bench.shrink(first).await;
            self.keep(&best, tell).await?;
            let sorts = best.plan.0.iter().map(|it| it.sort.clone());
            self.drawer
                .borrow_mut()
                .known
                .extend(best.is_sound().then(|| sorts.collect()));
        }
        self.pursued.borrow_mut().remove(&symptom.key);
        Ok(())
    }

    /// Writes a finding's files, unless they have a surer scenario already.
    async fn keep(&self, evidence: &Evidence, tell: &dyn Fn(&Found)) -> Result<(), Failure> {
        let Symptom { key, message, .. } = evidence.symptom.clone();
        let earlier = self.found.borrow().get(&key).cloned();
        if earlier
            .as_ref()
            .is_some_and(|it| (it.replays, it.failed) >= (evidence.replays, evidence.failed))
        {
            return Ok(());
        }
        let found = Found {
            file: earlier
                .as_ref()
                .map_or_else(|| self.bench.file_for(&key), |it| it.file.clone()),
            after: earlier.as_ref().map_or(self.began.elapsed(), |it| it.after),
            faults: Vec::from_iter(evidence.plan.faults().into_iter().map(yaml::flow)),
            failed: evidence.failed,
            replays: evidence.replays,
            key: key.clone(),
            message,
        };
        self.found.borrow_mut().insert(key, found.clone());
        self.bench.save(&found, evidence).await?;
        earlier.is_none().then(|| tell(&found));
        Ok(())
    }
}
