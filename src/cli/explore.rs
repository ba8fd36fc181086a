//! `fauxlet explore`.

use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use fauxlet_formats::{Version, format_duration, parse_duration, quoted, suggestion};
use regex::Regex;
use tokio_util::sync::CancellationToken;

use super::CommandError;
use super::output::{remark, shell_word};
use super::signals::Signals;
use super::test::{exit_code, say, twice, write_junit};
use crate::explore::{Found, Options, Progress, Search, cores};
use crate::scenario::{Case, Cause, Failure, Outcome, Scenario, Settings, Verdict};

/// A trial waits for timers most of its time.
const TRIALS_PER_CORE: usize = 3;
const HISTORY_BYTES: u64 = 128 << 20;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet explore my.yaml --for 10m --seed 1 --out findings      your operator
  fauxlet explore --kubernetes 1.25.3 --for 15m                  Kubernetes itself

The exit code is 1 if there are findings.")]
pub struct ExploreArgs {
    /// A scenario [default: built-in workloads]
    file: Option<PathBuf>,
    /// The case to explore [default: the first with no failsAt]
    #[arg(
        long,
        value_name = "NAME",
        requires = "file",
        allow_hyphen_values = true
    )]
    case: Option<String>,
    /// How long to search. What has been found by then is still shrunk
    #[arg(long = "for", value_name = "DURATION", default_value = "10m", value_parser = parse_duration)]
    lasts: Duration,
    /// Decides what is drawn [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Where each finding's scenario and report go
    #[arg(long, value_name = "FOLDER", default_value = "findings")]
    out: PathBuf,
    /// The control plane's version, unless the case sets one
    #[arg(long, value_name = "VERSION")]
    kubernetes: Option<Version>,
    /// A folder with the control plane's binaries
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// How many trials run at once, of about 600 MiB each [default: three for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,
    /// Pass over findings whose first line matches; may be repeated
    #[arg(long, value_name = "REGEX")]
    ignore: Vec<Regex>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

impl ExploreArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let scenario = self.file.as_deref().map(Scenario::load).transpose()?;
        let case = scenario.as_ref().map(|it| self.choose(it)).transpose()?;
        let (seed, interrupt) = (
            self.seed.unwrap_or_else(|| fastrand::u32(..).into()),
            CancellationToken::new(),
        );
        write_junit(self.junit.as_deref(), &[], seed).map_err(CommandError::Input)?;
        std::fs::create_dir_all(&self.out).map_err(|error| {
            CommandError::Input(format!(
                "--out: cannot make the folder {}: {error}",
                self.out.display()
            ))
        })?;
        let jobs = self
            .jobs
            .map_or(cores() * TRIALS_PER_CORE, |it| it.get().into());
        let search = Search::new(Options {
            scenario: scenario.as_ref().zip(case),
            settings: Settings {
                kubernetes: self.kubernetes,
                bin_dir: self.bin_dir.clone(),
                kubeconfig: None,
                context: None,
                seed,
                keep: false,
                history_size: HISTORY_BYTES,
                interrupt: interrupt.clone(),
                probe: None,
            },
            lasts: self.lasts,
            jobs,
            out: self.out.clone(),
            ignored: self.ignore.clone(),
        });
        let search = search.await.map_err(refusal)?;
        say(&format!(
            "exploring for {} with seed {seed}, {jobs} trials at a time",
            format_duration(self.lasts)
        ));
        let tell = |it: &Found| say(&format!("FOUND after {}: {}", clock(it.after), it.message));
        let progress = async {
            loop {
                tokio::time::sleep(PROGRESS_INTERVAL).await;
                remark(describe(search.progress(), search.findings().len()));
            }
        };
        let ended = tokio::select! {
            biased;
            () = twice(Signals::catch()?, &interrupt) => Ok(()),
            ended = search.run(&tell) => ended,
            () = progress => Ok(()),
        };
        let findings = search.findings();
        findings
            .iter()
            .for_each(|it| say(&format!("\n{}", self.summary(it, seed))));
        say(&format!(
            "\n{}",
            describe(search.progress(), findings.len())
        ));
        let outcomes = self.outcomes(&findings, search.progress(), &ended, seed);
        write_junit(self.junit.as_deref(), &outcomes, seed).map_err(CommandError::Environment)?;
        match ended {
            Err(failure) if failure.cause != Cause::Interrupted => Err(refusal(failure)),
            _ if !findings.is_empty() => Err(CommandError::Reported(exit_code(Cause::Check))),
            _ if interrupt.is_cancelled() => {
                Err(CommandError::Reported(exit_code(Cause::Interrupted)))
            }
            _ => Ok(()),
        }
    }

    fn choose<'s>(&self, scenario: &'s Scenario) -> Result<&'s Case, CommandError> {
        if !scenario.missing.is_empty() {
            return Err(CommandError::Input(format!(
                "the environment lacks {}",
                scenario.missing.join(" and ")
            )));
        }
        let mut cases = scenario.cases.iter();
        let Some(name) = &self.case else {
            return Ok(cases
                .find(|it| it.fails_at.is_none())
                .unwrap_or(&scenario.cases[0]));
        };
        let names = Vec::from_iter(cases.clone().filter_map(|it| it.name.as_deref()));
        cases.find(|it| it.name == self.case).ok_or_else(|| {
            CommandError::Input(format!(
                "--case: no case has the name {}; {}",
                quoted(name),
                suggestion(name, &names)
            ))
        })
    }

    /// One for the search, and one for each finding.
    fn outcomes(
        &self,
        findings: &[Found],
        progress: Progress,
        ended: &Result<(), Failure>,
        seed: u64,
    ) -> Vec<Outcome> {
        let outcome = |title: &str, verdict, note, took| Outcome {
            file: self.file.clone().unwrap_or("built-in workloads".into()),
            title: title.to_owned(),
            verdict,
            notes: vec![note],
            took,
            kept: None,
        };
        let verdict = ended
            .clone()
            .map_or_else(Verdict::Failed, |()| Verdict::Passed);
        let search = outcome(
            "the search",
            verdict,
            describe(progress, findings.len()),
            progress.elapsed,
        );
        let failed = |it: &Found| {
            outcome(
                &it.key,
                Verdict::Failed(Cause::Check.because(&it.message)),
                self.summary(it, seed),
                Duration::ZERO,
            )
        };
        [search]
            .into_iter()
            .chain(findings.iter().map(failed))
            .collect()
    }

    fn summary(&self, found: &Found, seed: u64) -> String {
        let title = found.message.lines().next().unwrap_or_default();
        let word = |path: &PathBuf| shell_word(&path.to_string_lossy());
        let binaries = self
            .bin_dir
            .iter()
            .map(|it| format!(" --bin-dir {}", word(it)));
        format!(
            "{title}\n  with {}, it {}{}\n  fauxlet test {} --seed {seed}{}\n  its report is {}",
            counted(found.faults.len(), "fault"),
            found.rate(),
            String::from_iter(found.faults.iter().map(|it| format!("\n    {it}"))),
            word(&found.file),
            String::from_iter(binaries),
            found.file.with_extension("html").display()
        )
    }
}

fn refusal(failure: Failure) -> CommandError {
    match failure.cause {
        Cause::File => CommandError::Input(failure.message),
        _ => CommandError::Environment(failure.message),
    }
}

fn clock(time: Duration) -> String {
    format_duration(Duration::from_secs(time.as_secs()))
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn describe(progress: Progress, findings: usize) -> String {
    let Progress {
        elapsed,
        trials,
        void,
        states,
        pursued,
        dismissed,
    } = progress;
    let others = [
        (pursued, "being confirmed or shrunk"),
        (dismissed, "not confirmed"),
        (void, "trials void"),
    ];
    let others = others
        .iter()
        .filter(|it| it.0 > 0)
        .map(|(count, what)| format!(", {count} {what}"));
    let (trials, findings) = (counted(trials, "trial"), counted(findings, "finding"));
    format!(
        "{}: {trials}, {states} states, {findings}{}",
        clock(elapsed),
        String::from_iter(others)
    )
}
