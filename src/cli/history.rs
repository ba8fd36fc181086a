//! What commands have to do with a history: `check`, `report` and `--history-size`.

use std::path::PathBuf;

use clap::Args;
use fauxlet_formats::Quantity;
use fauxlet_history::{Judge, RULES};
use serde_json::json;

use super::CommandError;
use super::fleets::Choice;
use super::output::{Format, print, print_json, remark};
use crate::history::{ReadError, Reader, clock, describe, describe_unjudged};
use crate::report;

#[derive(Args, Debug)]
pub struct HistoryArgs {
    /// The most that the history takes on disk, beyond which its oldest part goes; 0 keeps none
    #[arg(long, value_name = "BYTES", default_value = "128Mi", value_parser = size)]
    pub history_size: u64,
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = text
        .parse::<Quantity>()
        .ok()
        .and_then(|it| u64::try_from(it.units()).ok());
    bytes
        .filter(|it| *it == 0 || *it >= 1_000_000)
        .ok_or("expected 0, or a size from 1Mi on, as 500Mi or 2Gi")
}

impl From<ReadError> for CommandError {
    fn from(error: ReadError) -> Self {
        Self::Input(error.to_string())
    }
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet check ./cluster      the --dir of a fleet, running or not
  fauxlet check ./cluster -o json")]
pub struct CheckArgs {
    /// A fleet's folder, or one that a case has kept
    #[arg(value_name = "DIR", required_unless_present_any = ["dir", "name"], conflicts_with_all = ["dir", "name"])]
    folder: Option<PathBuf>,
    #[command(flatten)]
    fleet: Choice,
    /// How to print
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
}

impl CheckArgs {
    pub fn run(self) -> Result<(), CommandError> {
        let (mut reader, mut judge) = (
            Reader::open(&self.folder.map_or_else(|| self.fleet.dir(), Ok)?)?,
            Judge::new(RULES.clone()),
        );
        reader.by_ref().for_each(|record| _ = judge.take(record));
        judge.look_over();
        let (findings, unjudged) = (&judge.findings, judge.unjudged());
        let is_cut = judge.state.cut > 0;
        let damage = Vec::from_iter(reader.damage.iter().map(ToString::to_string));
        // A reader that has gone must not turn a finding into a success.
        let _ = match self.output {
            Format::Json => print_json(
                &json!({"findings": findings, "judged": judge.judged, "notJudged": unjudged, "isCut": is_cut, "hasEnded": judge.state.has_ended, "damage": damage}),
            ),
            Format::Text => {
                let mut lines = Vec::from_iter(findings.iter().map(describe));
                lines.extend(is_cut.then(|| {
                    "the history has outgrown its size, so its beginning is not judged".to_owned()
                }));
                let end = clock(judge.state.now);
                lines.extend((!judge.state.has_ended).then(|| format!("the history breaks off at {end}: its fleet still runs or was killed, or its file was cut short")));
                if !unjudged.is_empty() {
                    lines.push(describe_unjudged(&unjudged));
                }
                let plural = if findings.len() == 1 { "" } else { "s" };
                lines.push(format!(
                    "{} finding{plural} by {} invariants",
                    findings.len(),
                    judge.judged.len()
                ));
                print(lines.join("\n"))
            }
        };
        match (findings.is_empty(), require_whole(&reader)) {
            (false, whole) => {
                whole.unwrap_or_else(remark);
                Err(CommandError::Reported(1))
            }
            (true, Ok(())) if judge.judged.is_empty() => Err(CommandError::Reported(3)),
            (true, whole) => whole,
        }
    }
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet report ./cluster -o run.html
  fauxlet report before after -o both.html      side by side
  fauxlet report ./cluster -o figures.json")]
pub struct ReportArgs {
    /// Folders of fleets, or that cases have kept
    #[arg(value_name = "DIR", required_unless_present_any = ["dir", "name"], conflicts_with_all = ["dir", "name"])]
    dirs: Vec<PathBuf>,
    #[command(flatten)]
    fleet: Choice,
    /// The file to write: FILE.html for a page, or FILE.json for the figures
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl ReportArgs {
    pub fn run(mut self) -> Result<(), CommandError> {
        if self.dirs.is_empty() {
            self.dirs.push(self.fleet.dir()?);
        }
        let damage = report::write(&self.dirs, &self.output)
            .map_err(|error| CommandError::Input(error.to_string()))?;
        damage
            .iter()
            .for_each(|it| remark(format!("fauxlet: a part of the history is missing: {it}")));
        Ok(())
    }
}

/// Fails if a part of a history could not be read.
pub fn require_whole(reader: &Reader) -> Result<(), CommandError> {
    let damage = reader
        .damage
        .first()
        .map(|it| format!("a part of the history is missing: {it}"));
    damage.map_or(Ok(()), |it| Err(CommandError::Environment(it)))
}
