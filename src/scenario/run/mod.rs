//! Runs one case, from its cluster's start to its removal.

mod api;
mod checks;
mod confine;
mod evidence;
mod explain;
mod faults;
mod isolation;
mod judge;
mod lines;
mod objects;
mod observe;
mod openapi;
mod play;
mod programs;
mod query;
mod seen;
mod shared_cluster;
mod stage;
#[cfg(test)]
mod tests;
mod watch;

use std::path::{Path, PathBuf};
use std::time::Duration;

use fauxlet_formats::{ControlPlane, Fleet, Version};
use regex::{Captures, Regex};
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use self::isolation::Isolation;
use self::play::{Narrator, Play, StepFailure};
use self::programs::{Started, stop_all};
use self::stage::Stage;
use super::outcome::{Cause, Failure, Outcome, Verdict};
use super::{Case, Scenario};
use crate::fleet::{self, Running, Target};
use crate::temporary::TemporaryFolder;

pub use self::play::Narration;

/// How long the nodes of a started fleet may take to be Ready.
const READY_WITHIN: Duration = Duration::from_secs(600);
const INTERRUPTED: &str = "the run was interrupted";

/// What holds for every case of a run.
pub struct Settings {
    /// The control plane of the cases that name none.
    pub kubernetes: Option<Version>,
    pub bin_dir: Option<PathBuf>,
    /// A cluster to use instead of a control plane for each case.
    pub kubeconfig: Option<PathBuf>,
    pub seed: u64,
    /// Leaves each case's folder, and on a given cluster its namespace and nodes.
    pub keep: bool,
    /// Cancelled to stop and clean up.
    pub interrupt: CancellationToken,
}

/// Runs a case. Unless it is to be kept, nothing of it is left on return.
pub async fn run_case(
    scenario: &Scenario,
    case: &Case,
    settings: &Settings,
    narrate: Narrator<'_>,
) -> Outcome {
    let began = Instant::now();
    let mut trial = Trial {
        scenario,
        case,
        settings,
        narrate,
        notes: Vec::new(),
        kept: None,
        programs: Vec::new(),
    };
    let verdict = match case.fleet.clone().filter(|_| scenario.missing.is_empty()) {
        _ if settings.interrupt.is_cancelled() => Verdict::Skipped(INTERRUPTED.to_owned()),
        Some(fleet) if !fleet.adopt.is_empty() && settings.kubeconfig.is_some() => {
            Verdict::Skipped(
                "on an existing cluster, it could adopt nodes that are not its own".to_owned(),
            )
        }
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
    Outcome {
        file: scenario.path.clone(),
        title: scenario.title(case),
        verdict,
        notes: Vec::from_iter(trial.notes.iter().map(|note| without_removed_folders(note))),
        took: began.elapsed(),
        kept: trial.kept,
    }
}

struct Trial<'a> {
    scenario: &'a Scenario,
    case: &'a Case,
    settings: &'a Settings,
    narrate: Narrator<'a>,
    notes: Vec<String>,
    kept: Option<PathBuf>,
    /// What `start` has left running.
    programs: Vec<Started>,
}

impl Trial<'_> {
    async fn run(&mut self, mut fleet: Fleet) -> Result<Verdict, Failure> {
        let isolation = self.place(&mut fleet);
        let scratch = self.scratch(&fleet).map_err(|error| {
            Cause::Environment.because(format!("cannot make a folder: {error}"))
        })?;
        self.kept = self.settings.keep.then(|| scratch.path().to_owned());
        let start = self
            .settings
            .interrupt
            .run_until_cancelled(Running::start(self.options(fleet, &isolation)));
        let Some(running) = start.await.transpose()? else {
            return Ok(Verdict::Skipped(INTERRUPTED.to_owned()));
        };
        let stage = Stage::new(&running, isolation, scratch.path());
        let verdict = self
            .perform(&stage)
            .await
            .or_else(|failure| match failure.cause {
                Cause::Interrupted => Ok(Verdict::Skipped(failure.message)),
                _ => Err(failure),
            });
        let left_over = self.tear_down(&stage).await;
        self.notes.append(&mut stage.notes.lock());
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
        if self.settings.kubeconfig.is_none() {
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
            target: match kubeconfig {
                Some(_) => Target::Existing {
                    kubeconfig: kubeconfig.clone(),
                    context: None,
                    membership: None,
                    kubelet_api: None,
                },
                None => Target::Up {
                    kubernetes: None,
                    bin_dir: bin_dir.clone(),
                },
            },
            dir: self.kept.as_ref().map(|folder| folder.join("fleet")),
            taint: kubeconfig.is_some(),
            seed: *seed,
            name_prefix: isolation.prefix.clone(),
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
        self.unless_stopped(stage, prepare(stage, self.settings.kubeconfig.as_deref()))
            .await??;
        let mut values = self.case.values.clone();
        values.fulfil("kubeconfig", stage.kubeconfig.to_string_lossy());
        values.fulfil("namespace", stage.isolation.namespace.as_str());
        values.fulfil("prefix", stage.isolation.prefix.as_str());
        values.fulfil("seed", self.settings.seed);
        let mut play = Play::new(stage, self.scenario, values, self.narrate);
        let ended = self
            .unless_stopped(stage, stage.ushering(play.run()))
            .await
            .flatten();
        let mut judged = self.judge(ended.unwrap_or_else(|failure| Err((play.current, failure))));
        if let Err(failure) = &mut judged
            && failure.cause != Cause::Interrupted
        {
            let context = stage.explain(&failure.message, play.programs()).await;
            failure.message += &context;
        }
        self.programs = play.into_programs();
        judged.map(|()| Verdict::Passed)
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

async fn prepare(stage: &Stage<'_>, shared: Option<&Path>) -> Result<(), Failure> {
    if let Some(kubeconfig) = shared {
        stage.arrive(kubeconfig).await?;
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
