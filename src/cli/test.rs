//! `fauxlet test`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;
use fauxlet_formats::{Version, quoted, suggestion};
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::CommandError;
use super::history::HistoryArgs;
use super::output::{self, Format, one_line, shell_word};
use super::signals::Signals;
use crate::scenario::{self, Case, Cause, Narration, Outcome, Scenario, Settings, Verdict};

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet test reboot.yaml
  fauxlet test scenarios/ --jobs 4 --junit report.xml
  fauxlet test reboot.yaml --case buggy --seed 7 --keep
  fauxlet test reboot.yaml --kubeconfig kind.yaml      in a namespace of that cluster")]
pub struct TestArgs {
    /// Scenario files, or folders to search for them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the cases with this name
    #[arg(long = "case", value_name = "NAME", allow_hyphen_values = true)]
    cases: Vec<String>,
    /// The control plane's version, for cases that set none
    #[arg(long, value_name = "VERSION")]
    kubernetes: Option<Version>,
    /// A folder with the control plane's binaries
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
    /// Use this cluster instead of a control plane for each case
    #[arg(long, value_name = "FILE", conflicts_with_all = ["kubernetes", "bin_dir"])]
    kubeconfig: Option<PathBuf>,
    /// The same with this context, of --kubeconfig or else of your usual kubeconfig
    #[arg(long, value_name = "NAME", conflicts_with_all = ["kubernetes", "bin_dir"])]
    context: Option<String>,
    /// How to print. With json, what is for people goes to standard error
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
    /// How many cases run at once
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write a page for each case into this folder
    #[arg(long, value_name = "FOLDER")]
    report: Option<PathBuf>,
    #[command(flatten)]
    history: HistoryArgs,
    /// Decides every random choice [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Keep each case's folder, and with --kubeconfig its namespace and nodes
    #[arg(long)]
    keep: bool,
    /// Print each step that has a name, once it is done, and the output of each `run`
    #[arg(short, long)]
    verbose: bool,
}

impl TestArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let scenarios = self.load()?;
        let cases = self.choose(&scenarios)?;
        let settings = Settings {
            kubernetes: self.kubernetes,
            bin_dir: self.bin_dir.clone(),
            kubeconfig: self.kubeconfig.clone(),
            context: self.context.clone(),
            seed: self.seed.unwrap_or_else(|| fastrand::u32(..).into()),
            keep: self.keep,
            history_size: self.history.history_size,
            interrupt: CancellationToken::new(),
            probe: None,
        };
        self.check_history_needs(&scenarios)?;
        // Finds a bad path now, and leaves no report of an earlier run behind.
        self.write_junit(&[], settings.seed)
            .map_err(CommandError::Input)?;
        let mut ended = BTreeMap::new();
        tokio::select! {
            biased;
            () = twice(Signals::catch()?, &settings.interrupt) => {}
            () = self.run_cases(&cases, &settings, &mut ended) => {}
        }
        let outcomes: Vec<_> = ended.into_values().collect();
        self.say(&tally(&outcomes));
        if self.output == Format::Json {
            say(&format!(
                "{:#}",
                json!({"seed": settings.seed, "cases": Vec::from_iter(outcomes.iter().map(as_json))})
            ));
        }
        self.write_junit(&outcomes, settings.seed)
            .map_err(CommandError::Environment)?;
        let causes = outcomes
            .iter()
            .filter_map(|outcome| match &outcome.verdict {
                Verdict::Failed(failure) => Some(failure.cause),
                _ => None,
            });
        let interrupted = settings
            .interrupt
            .is_cancelled()
            .then_some(Cause::Interrupted);
        causes.chain(interrupted).max().map_or(Ok(()), |cause| {
            Err(CommandError::Reported(exit_code(cause)))
        })
    }

    fn say(&self, text: &str) {
        match self.output {
            Format::Text => say(text),
            Format::Json => output::remark(text),
        }
    }

    fn check_history_needs(&self, scenarios: &[Scenario]) -> Result<(), CommandError> {
        let is_needed = self.report.is_some() || scenarios.iter().any(|it| it.invariants.is_some());
        if is_needed && self.history.history_size == 0 {
            return Err(CommandError::Input(
                "--report and `invariants` need a history; leave out --history-size 0".to_owned(),
            ));
        }
        let make = |folder: &PathBuf| {
            std::fs::create_dir_all(folder).map_err(|error| {
                CommandError::Input(format!(
                    "--report: cannot make {}: {error}",
                    folder.display()
                ))
            })
        };
        self.report.iter().try_for_each(make)
    }

    /// Every scenario, or else the problems of them all.
    fn load(&self) -> Result<Vec<Scenario>, CommandError> {
        let (mut scenarios, mut is_sound) = (Vec::new(), true);
        for path in &self.paths {
            for file in scenario::find(path, &[])? {
                let loaded = Scenario::load(&file).map_err(output::remark);
                is_sound &= loaded.is_ok();
                scenarios.extend(loaded);
            }
        }
        is_sound
            .then_some(scenarios)
            .ok_or(CommandError::Reported(exit_code(Cause::File)))
    }

    fn choose<'s>(
        &self,
        scenarios: &'s [Scenario],
    ) -> Result<Vec<(&'s Scenario, &'s Case)>, CommandError> {
        let all = scenarios
            .iter()
            .flat_map(|scenario| scenario.cases.iter().map(move |case| (scenario, case)));
        let names: Vec<_> = all
            .clone()
            .filter_map(|(_, case)| case.name.as_deref())
            .collect();
        if let Some(name) = self
            .cases
            .iter()
            .find(|name| !names.contains(&name.as_str()))
        {
            let hint = suggestion(name, &names);
            return Err(CommandError::Input(format!(
                "--case: no case has the name {}; {hint}",
                quoted(name)
            )));
        }
        let is_chosen = |case: &Case| {
            case.name
                .as_ref()
                .is_some_and(|name| self.cases.contains(name))
        };
        Ok(all
            .filter(|(_, case)| self.cases.is_empty() || is_chosen(case))
            .collect())
    }

    /// Prints each outcome as it comes, and files it under the index of its case.
    async fn run_cases(
        &self,
        cases: &[(&Scenario, &Case)],
        settings: &Settings,
        ended: &mut BTreeMap<usize, Outcome>,
    ) {
        let plural = if cases.len() == 1 { "" } else { "s" };
        self.say(&format!(
            "running {} case{plural} with seed {}",
            cases.len(),
            settings.seed
        ));
        let mut outcomes = stream::iter(cases.iter().enumerate())
            .map(async |(index, (scenario, case))| {
                (index, self.run_case(index, scenario, case, settings).await)
            })
            .buffer_unordered(self.jobs.get());
        while let Some((index, outcome)) = outcomes.next().await {
            self.say(&describe(&outcome));
            ended.insert(index, outcome);
        }
    }

    async fn run_case(
        &self,
        index: usize,
        scenario: &Scenario,
        case: &Case,
        settings: &Settings,
    ) -> Outcome {
        let whose = match self.jobs.get() {
            1 => String::new(),
            _ => format!("{}: ", one_line(&scenario.title(case))),
        };
        let narrate = |narration: Narration| match narration {
            Narration::Done(step) => self.say(&format!("  ok  {whose}{}", one_line(step))),
            Narration::Output(line) => self.say(&format!("   |  {whose}{line}")),
        };
        let narrate = self.verbose.then_some(&narrate as &dyn Fn(Narration));
        let page = self
            .report
            .as_ref()
            .map(|folder| folder.join(page_name(index, &scenario.title(case))));
        let mut outcome = scenario::run_case(scenario, case, settings, narrate, page).await;
        if let Verdict::Failed(failure) = &mut outcome.verdict {
            failure.message += &format!(
                "\nto run it again:\n  {}",
                self.again(scenario, case, settings.seed)
            );
        }
        let resume = outcome.kept.as_deref().map(|folder| self.resume(folder));
        outcome.notes.extend(resume);
        outcome
    }

    /// The command that runs one case the same way.
    fn again(&self, scenario: &Scenario, case: &Case, seed: u64) -> String {
        let flags = [
            ("--case", case.name.as_deref().map(shell_word)),
            ("--seed", Some(seed.to_string())),
            (
                "--kubernetes",
                self.kubernetes.map(|version| version.to_string()),
            ),
            ("--bin-dir", self.bin_dir.as_deref().map(word)),
            ("--kubeconfig", self.kubeconfig.as_deref().map(word)),
            ("--context", self.context.as_deref().map(shell_word)),
        ];
        let flags = flags
            .into_iter()
            .filter_map(|(flag, value)| Some(format!(" {flag} {}", value?)));
        format!(
            "fauxlet test {}{}",
            word(&scenario.path),
            flags.collect::<String>()
        )
    }

    fn resume(&self, folder: &Path) -> String {
        let (fleet, dir) = (
            word(&folder.join("fleet.json")),
            word(&folder.join("fleet")),
        );
        let context = self
            .context
            .iter()
            .map(|it| format!(" --context {}", shell_word(it)));
        let context = String::from_iter(context);
        let command = match (&self.kubeconfig, &self.bin_dir) {
            (Some(kubeconfig), _) => format!("run --kubeconfig {}{context}", word(kubeconfig)),
            (None, _) if !context.is_empty() => format!("run{context}"),
            (None, Some(bin_dir)) => format!("up --bin-dir {}", word(bin_dir)),
            (None, None) => "up".to_owned(),
        };
        format!("kept; to resume it:\n  fauxlet {command} -f {fleet} --dir {dir}")
    }

    fn write_junit(&self, outcomes: &[Outcome], seed: u64) -> Result<(), String> {
        write_junit(self.junit.as_deref(), outcomes, seed)
    }
}

pub fn write_junit(path: Option<&Path>, outcomes: &[Outcome], seed: u64) -> Result<(), String> {
    let Some(path) = path else {
        return Ok(());
    };
    let write = || {
        let report = scenario::junit(outcomes, seed).map_err(std::io::Error::other)?;
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(path, report)
    };
    write().map_err(|error| format!("--junit: cannot write {}: {error}", path.display()))
}

fn page_name(index: usize, title: &str) -> String {
    let words = title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|it| !it.is_empty());
    let name = Vec::from_iter(words).join("-").to_lowercase();
    format!("{:03}-{name:.80}.html", index + 1)
}

/// The first signal interrupts, and the second gives up on cleaning up.
pub async fn twice(mut signals: Signals, interrupt: &CancellationToken) {
    signals.next().await;
    interrupt.cancel();
    output::remark("cleaning up; interrupt again to leave at once");
    signals.next().await;
}

pub fn exit_code(cause: Cause) -> u8 {
    match cause {
        Cause::Check | Cause::Step => 1,
        Cause::File => 2,
        Cause::Environment => 3,
        Cause::Interrupted => 130,
    }
}

fn describe(outcome: &Outcome) -> String {
    let (label, detail) = match &outcome.verdict {
        Verdict::Passed => ("PASS", None),
        Verdict::Failed(failure) => ("FAIL", Some(&failure.message)),
        Verdict::Skipped(why) => ("SKIP", Some(why)),
    };
    let lines = detail
        .into_iter()
        .chain(&outcome.notes)
        .flat_map(|text| text.lines());
    let details: String = lines.map(|line| format!("\n      {line}")).collect();
    format!(
        "{label}  {} ({:.1}s){details}",
        one_line(&outcome.title),
        outcome.took.as_secs_f32()
    )
}

fn as_json(outcome: &Outcome) -> Value {
    let (verdict, message) = outcome.verdict.in_words();
    json!({
        "file": outcome.file.to_string_lossy(),
        "title": outcome.title,
        "verdict": verdict,
        "message": message,
        "notes": outcome.notes,
        "seconds": outcome.took.as_secs_f64(),
    })
}

fn tally(outcomes: &[Outcome]) -> String {
    let count = |is: fn(&Verdict) -> bool| {
        outcomes
            .iter()
            .filter(|outcome| is(&outcome.verdict))
            .count()
    };
    format!(
        "{} passed, {} failed, {} skipped",
        count(|verdict| matches!(verdict, Verdict::Passed)),
        count(|verdict| matches!(verdict, Verdict::Failed(_))),
        count(|verdict| matches!(verdict, Verdict::Skipped(_))),
    )
}

/// A reader that has gone must not change the exit code, nor cut a clean-up short.
pub fn say(text: &str) {
    let _ = output::print(text);
}

fn word(path: &Path) -> String {
    shell_word(&path.to_string_lossy())
}
