//! Runs one case, from its cluster's start to its removal.

mod api;
mod chaos;
mod checks;
mod confine;
mod ending;
mod evidence;
mod explain;
mod faults;
mod invariants;
mod isolation;
mod judge;
mod lines;
mod objects;
mod observe;
mod observed;
mod openapi;
mod play;
mod probe;
mod programs;
mod query;
mod seen;
mod shared_cluster;
mod stage;
#[cfg(test)]
mod tests;
mod transcript;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Duration;

use fauxlet_formats::{ControlPlane, Fleet, Version};
use futures::future::OptionFuture;
use regex::{Captures, Regex};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use self::invariants::{Judgement, Judging};
use self::isolation::Isolation;
use self::play::{Narrator, Play, StepFailure};
use self::programs::{Started, stop_all};
use self::stage::Stage;
use super::outcome::{Cause, Failure, Outcome, Verdict};
use super::{Case, Scenario};
use crate::fleet::{self, Running, Target};
use crate::history;
use crate::process::shell_word;
use crate::temporary::TemporaryFolder;

pub use self::observed::{Observed, Sent};
pub use self::play::Narration;
pub use self::probe::Probe;

/// How long the nodes of a started fleet may take to be Ready.
const READY_WITHIN: Duration = Duration::from_secs(600);
const INTERRUPTED: &str = "the run was interrupted";

/// What holds for every case of a run.
#[derive(Clone)]
pub struct Settings {
    /// The control plane of the cases that name none.
    pub kubernetes: Option<Version>,
    pub bin_dir: Option<PathBuf>,
    /// With either, that cluster is used instead of a control plane for each case.
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub seed: u64,
    /// Leaves each case's folder, and on a given cluster its namespace and nodes.
    pub keep: bool,
    /// In bytes, for each case.
    pub history_size: u64,
    /// Cancelled to stop and clean up.
    pub interrupt: CancellationToken,
    pub probe: Option<Probe>,
}

impl Settings {
    fn is_shared(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some()
    }
}

/// Runs a case. Unless it is to be kept, all that is left of it is its `page` and, if it fails, its history.
pub async fn run_case(
    scenario: &Scenario,
    case: &Case,
    settings: &Settings,
    narrate: Narrator<'_>,
    page: Option<PathBuf>,
) -> Outcome {
    probe_case(scenario, case, settings, narrate, page).await.0
}

/// The same, with what the `probe` of the settings has seen. The history then goes with that.
pub async fn probe_case(
    scenario: &Scenario,
    case: &Case,
    settings: &Settings,
    narrate: Narrator<'_>,
    page: Option<PathBuf>,
) -> (Outcome, Observed) {
    let began = Instant::now();
    let mut trial = Trial {
        scenario,
        case,
        settings,
        narrate,
        notes: Vec::new(),
        kept: None,
        recorded: None,
        page,
        context: String::new(),
        programs: Vec::new(),
        observed: Observed::default(),
    };
    let verdict = match case.fleet.clone().filter(|_| scenario.missing.is_empty()) {
        _ if settings.interrupt.is_cancelled() => Verdict::Skipped(INTERRUPTED.to_owned()),
        Some(fleet) if !fleet.adopt.is_empty() && settings.is_shared() => Verdict::Skipped(
            "on an existing cluster, it could adopt nodes that are not its own".to_owned(),
        ),
        Some(fleet) => trial.run(fleet).await.unwrap_or_else(|failure| {
            Verdict::Failed(
                failure
                    .cause
                    .because(without_removed_folders(&failure.message)),
            )
        }),
        None => Verdict::Skipped(format!(
            "the environment lacks {}",
            scenario.missing.join(" and ")
        )),
    };
    let outcome = Outcome {
        file: scenario.path.clone(),
        title: scenario.title(case),
        verdict,
        notes: Vec::from_iter(trial.notes.iter().map(|note| without_removed_folders(note))),
        took: began.elapsed(),
        kept: trial.kept,
    };
    (outcome, trial.observed)
}

struct Trial<'a> {
    scenario: &'a Scenario,
    case: &'a Case,
    settings: &'a Settings,
    narrate: Narrator<'a>,
    notes: Vec<String>,
    kept: Option<PathBuf>,
    /// The folder with its history.
    recorded: Option<PathBuf>,
    page: Option<PathBuf>,
    /// The events and the output that go with its failure. The history has them already.
    context: String,
    /// What `start` has left running.
    programs: Vec<Started>,
    observed: Observed,
}

impl Trial<'_> {
    async fn run(&mut self, mut fleet: Fleet) -> Result<Verdict, Failure> {
        let isolation = self.place(&mut fleet);
        let no_folder =
            |error| Cause::Environment.because(format!("cannot make a folder: {error}"));
        let scratch = self.scratch(&fleet).map_err(no_folder)?;
        // One of its own, so that no log or credential stays with the history.
        let mut apart = TemporaryFolder::new().map_err(no_folder)?;
        self.kept = self.settings.keep.then(|| scratch.path().to_owned());
        let recorded = self
            .kept
            .as_ref()
            .map_or(apart.path().to_owned(), |it| it.join("fleet"));
        self.recorded = (self.settings.history_size > 0).then_some(recorded);
        let probe = self.settings.probe.as_ref();
        let start = self.settings.interrupt.run_until_cancelled(async {
            let _turn = OptionFuture::from(probe.map(|it| it.starts.acquire())).await;
            Running::start(self.options(fleet, &isolation)).await
        });
        let Some(running) = start.await.transpose()? else {
            return Ok(Verdict::Skipped(INTERRUPTED.to_owned()));
        };
        let mut stage = Stage::new(&running, &self.scenario.steps, isolation, scratch.path());
        stage
            .optional
            .extend(probe.iter().flat_map(|it| &it.optional));
        let verdict = tokio::select! {
            verdict = self.perform(&stage) => verdict,
            never = stage.transcript.keep_copying() => never,
        };
        let verdict = verdict.or_else(|failure| match failure.cause {
            Cause::Interrupted => Ok(Verdict::Skipped(failure.message)),
            _ => Err(failure),
        });
        ending::close_history(&stage, self.scenario.title(self.case), &verdict);
        let verdict = verdict.map_err(|it| it.cause.because(it.message + &self.context));
        let mut left_over = self.tear_down(&stage).await;
        self.notes.append(&mut stage.notes.lock());
        if let Some((dir, page)) = self.recorded.clone().zip(self.page.take()) {
            left_over = left_over.and(
                ending::write_page(dir, page)
                    .await
                    .map(|it| self.notes.push(it)),
            );
        }
        let has_failed = verdict.is_err() || left_over.is_err();
        if probe.is_some() {
            self.observed = std::mem::take(&mut *stage.observed.lock());
            self.observed.history = Some(apart);
        } else if let Some(dir) = self.recorded.as_ref().filter(|_| has_failed)
            && (self.kept.is_some() || apart.keep().is_ok())
        {
            let dir = shell_word(&dir.to_string_lossy());
            self.notes.push(format!(
                "its history is kept; to read it:\n  fauxlet report {dir} -o report.html"
            ));
        }
        match (verdict, left_over) {
            (verdict, Ok(())) => verdict,
            (Ok(_), Err(left_over)) => Err(left_over),
            (Err(failure), Err(left_over)) => Err(failure
                .cause
                .max(left_over.cause)
                .because(format!("{failure}\n{left_over}"))),
        }
    }

    /// Fits the fleet to its cluster.
    fn place(&mut self, fleet: &mut Fleet) -> Isolation {
        let plane = &mut fleet.control_plane;
        if !self.settings.is_shared() {
            plane.kubernetes = self
                .case
                .kubernetes
                .or(self.settings.kubernetes)
                .or(plane.kubernetes);
            return Isolation::open();
        }
        if *plane != ControlPlane::default() {
            self.notes.push(
                "the fleet's `controlPlane` has no effect on the cluster of --kubeconfig"
                    .to_owned(),
            );
        }
        Isolation::around(fleet)
    }

    /// A folder for logs. One that is kept also gets the fleet, from which `up` or `run` resumes.
    fn scratch(&self, fleet: &Fleet) -> std::io::Result<TemporaryFolder> {
        let mut folder = TemporaryFolder::new()?;
        if self.settings.keep {
            folder.keep()?;
            std::fs::write(
                folder.path().join("fleet.json"),
                serde_json::to_vec_pretty(fleet)?,
            )?;
        }
        Ok(folder)
    }

    fn options(&self, fleet: Fleet, isolation: &Isolation) -> fleet::Options {
        let Settings {
            bin_dir,
            kubeconfig,
            seed,
            ..
        } = self.settings;
        fleet::Options {
            fleet,
            target: match self.settings.is_shared() {
                true => Target::Existing {
                    kubeconfig: kubeconfig.clone(),
                    context: self.settings.context.clone(),
                    membership: None,
                    kubelet_api: None,
                },
                false => Target::Up {
                    kubernetes: None,
                    bin_dir: bin_dir.clone(),
                },
            },
            dir: self.kept.as_ref().map(|folder| folder.join("fleet")),
            taint: self.settings.is_shared(),
            seed: *seed,
            name_prefix: isolation.prefix.clone(),
            history: history::Options {
                size: self.settings.history_size,
                within: self.recorded.clone(),
                namespace: Some(isolation.namespace.clone()),
            },
        }
    }

    async fn perform(&mut self, stage: &Stage<'_>) -> Result<Verdict, Failure> {
        let actual = stage.fleet.kubernetes();
        if let Some(wanted) = self
            .case
            .kubernetes
            .filter(|wanted| !is_release_of(actual, *wanted))
        {
            return Ok(Verdict::Skipped(format!(
                "it is for Kubernetes {wanted}, and the cluster has {actual}"
            )));
        }
        let probe = self.settings.probe.as_ref();
        let rules = self.scenario.invariants.as_ref().map(|it| &it.rules);
        let decisive = rules.filter(|it| it.len() == 1).map(|it| it[0]);
        let mut judging =
            (self.recorded.clone()).map(|dir| Judging::begin(stage.fleet.history(), dir, decisive));
        self.unless_stopped(stage, prepare(stage)).await??;
        let mut values = self.case.values.clone();
        values.fulfil("dir", stage.fleet.dir().to_string_lossy());
        values.fulfil("kubeconfig", stage.kubeconfig.to_string_lossy());
        values.fulfil("namespace", stage.isolation.namespace.as_str());
        values.fulfil("prefix", stage.isolation.prefix.as_str());
        values.fulfil("seed", self.settings.seed);
        let mut play = Play::new(
            stage,
            self.scenario,
            self.case,
            (values, self.settings.seed),
            self.narrate,
        );
        let played = stage.ushering(self.play(&mut play, judging.as_mut()));
        let played = async {
            tokio::select! {
                played = played => played,
                never = stage.feel_pulse(), if probe.is_some() => never,
            }
        };
        let (mut judgement, played) = (None, self.unless_stopped(stage, played).await.flatten());
        let ended = played
            .unwrap_or_else(|failure| Err((play.current, failure)))
            .map(|it| judgement = it);
        let invariants = self.scenario.invariants.as_ref().filter(|_| ended.is_ok());
        stage.observed.lock().failure = ended.clone().err();
        let mut judged = self.judge(ended);
        let is_stopped = judged
            .as_ref()
            .is_err_and(|it| it.cause >= Cause::Environment);
        if let Some(judging) = judging
            .as_mut()
            .filter(|_| judgement.is_none() && !is_stopped)
        {
            let late = judging.end(Duration::ZERO);
            judgement = self.settings.interrupt.run_until_cancelled(late).await;
        }
        if let Some((probe, Ok(it))) = probe.zip(judgement.as_ref()) {
            stage.observed.lock().findings = it.findings.clone();
            stage.observe(probe).await;
        }
        let fails_at = self.case.fails_at.as_deref();
        match judgement {
            Some(Ok(it)) if judged.is_ok() => {
                judged = it.verdict(&self.scenario.path, invariants, fails_at, &mut self.notes)
            }
            Some(Ok(it)) => it.verdict(&self.scenario.path, None, None, &mut self.notes)?,
            Some(Err(failure)) if invariants.is_some() => judged = judged.and(Err(failure)),
            Some(Err(failure)) => self.notes.push(failure.message),
            None => {}
        }
        if let Err(failure) = &judged
            && failure.cause != Cause::Interrupted
            && probe.is_none()
        {
            self.context = stage.explain(&failure.message, play.programs()).await;
        }
        self.programs = play.into_programs();
        judged.map(|()| Verdict::Passed)
    }

    /// Carries out the steps, and lets the cluster settle if the scenario has `invariants`.
    async fn play(
        &self,
        play: &mut Play<'_>,
        judging: Option<&mut Judging>,
    ) -> Result<Option<Result<Judgement, Failure>>, StepFailure> {
        let Some((judging, invariants)) = judging.zip(self.scenario.invariants.as_ref()) else {
            return play.run().await.map(|()| None);
        };
        // A search has other trials to run.
        let decided = match self.settings.probe {
            Some(_) => judging.decided.clone(),
            None => CancellationToken::new(),
        };
        let whole = async {
            play.run().await?;
            play.beside_programs(judging.end(invariants.settle)).await
        };
        match decided.run_until_cancelled(whole).await {
            Some(judgement) => judgement.map(Some),
            None => Ok(Some(judging.end(Duration::ZERO).await)),
        }
    }

    async fn unless_stopped<T>(
        &self,
        stage: &Stage<'_>,
        work: impl Future<Output = T>,
    ) -> Result<T, Failure> {
        tokio::select! {
            biased;
            () = self.settings.interrupt.cancelled() => Err(interrupted()),
            error = stage.fleet.failed() => Err(error.into()),
            done = work => Ok(done),
        }
    }

    /// Holds how the steps ended against `failsAt`.
    fn judge(&mut self, ended: Result<(), StepFailure>) -> Result<(), Failure> {
        let steps = &self.scenario.steps;
        let place = |index: usize| {
            let step = steps
                .get(index)
                .map(|step| format!("{}: {step}", step.line()));
            format!(
                "{}:{}",
                self.scenario.path.display(),
                step.unwrap_or_default()
            )
        };
        let expected = self.case.fails_at.as_ref().and_then(|name| {
            steps
                .iter()
                .position(|step| step.name.as_ref() == Some(name))
        });
        match (ended, expected) {
            (Ok(()), None) => Ok(()),
            (Ok(()), Some(expected)) => Err(Cause::Check.because(format!(
                "{} should have failed, but every step passed",
                place(expected)
            ))),
            (Err((index, failure)), _) if failure.cause == Cause::Interrupted => Err(failure
                .cause
                .because(format!("{} was interrupted", place(index)))),
            (Err((index, failure)), Some(expected))
                if index == expected && failure.cause == Cause::Check =>
            {
                self.notes
                    .push(format!("{} failed, as it should\n{failure}", place(index)));
                Ok(())
            }
            (Err((index, failure)), expected) => {
                let instead = expected
                    .and_then(|expected| steps.get(expected))
                    .map(|step| format!(", but `failsAt` asks for a failed check in {step}"));
                Err(failure.cause.because(format!(
                    "{} failed{}\n{failure}",
                    place(index),
                    instead.unwrap_or_default()
                )))
            }
        }
    }

    async fn tear_down(&mut self, stage: &Stage<'_>) -> Result<(), Failure> {
        let is_guest = stage.isolation.is_shared();
        if is_guest && self.settings.keep {
            self.notes.push(format!(
                "the namespace and the fleet {} stay in the cluster",
                stage.isolation.namespace
            ));
        }
        if !is_guest || self.settings.keep {
            stop_all(&mut self.programs).await;
            return Ok(stage.fleet.shutdown().await?);
        }
        // A controller must still be running to remove its finalizers.
        let left = stage.leave().await;
        stop_all(&mut self.programs).await;
        let stopped = stage.fleet.shutdown().await;
        stage.remove_node_events().await;
        left.and(stopped.map_err(Failure::from))
    }
}

async fn prepare(stage: &Stage<'_>) -> Result<(), Failure> {
    if stage.isolation.is_shared() {
        stage.arrive().await?;
        OptionFuture::from(
            stage
                .fleet
                .followers()
                .map(|it| timeout(READY_WITHIN, it.follow_all())),
        )
        .await;
    }
    timeout(READY_WITHIN, stage.fleet.ready())
        .await
        .map_err(|_| {
            let now = stage.fleet.readiness();
            let (nodes, ready_nodes) = (now.nodes, now.ready_nodes);
            Cause::Environment.because(format!(
                "{ready_nodes} of {nodes} nodes were Ready after {READY_WITHIN:?}"
            ))
        })
}

fn is_release_of(actual: Version, wanted: Version) -> bool {
    actual.minor == wanted.minor && wanted.patch.is_none_or(|patch| actual.patch == Some(patch))
}

fn interrupted() -> Failure {
    Cause::Interrupted.because(INTERRUPTED)
}

/// Leaves only the name of each file whose temporary folder has been removed.
fn without_removed_folders(message: &str) -> String {
    let start = regex::escape(&std::env::temp_dir().join("fauxlet-").to_string_lossy());
    let Ok(paths) = Regex::new(&format!(r"({start}[\w-]+)/(?:[\w.-]+/)*")) else {
        return message.to_owned();
    };
    let shorten = |path: &Captures| match Path::new(&path[1]).exists() {
        true => path[0].to_owned(),
        false => String::new(),
    };
    paths.replace_all(message, shorten).into_owned()
}
