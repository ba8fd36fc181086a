//! Turns histories into one page, or into figures.

mod changes;
mod charts;
mod lanes;
mod page;

use std::io;
use std::path::{Path, PathBuf};

use fauxlet_history::{
    FaultSpan, Figures, Finding, Judge, Meter, RULES, Start, Time, Verdict, What,
};
use serde::Serialize;

use crate::history::{ReadError, Reader};
use lanes::Lanes;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{0} must end in .html or .json")]
    Extension(PathBuf),
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
}

/// What there is to say of one history.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    folder: String,
    fleet: String,
    kubernetes: String,
    from: Time,
    to: Time,
    /// Whether its beginning has made room for the rest.
    is_cut: bool,
    damage: Vec<String>,
    verdict: Option<Verdict>,
    findings: Vec<Finding>,
    not_judged: Vec<&'static str>,
    faults: Vec<FaultSpan>,
    figures: Figures,
}

impl Run {
    fn read(dir: &Path, mut lanes: Option<&mut Lanes>) -> Result<Self, ReadError> {
        let (mut reader, mut judge, mut meter) = (
            Reader::open(dir)?,
            Judge::new(RULES.clone()),
            Meter::default(),
        );
        let (mut from, mut verdict) = (None, None);
        for record in &mut reader {
            let now = record.0;
            from.get_or_insert(now);
            match &record.1 {
                What::Start(_) => (_, verdict) = (meter.restart(), None),
                What::Cut {} => from = Some(now),
                What::Verdict(it) => verdict = Some(it.clone()),
                _ => {}
            }
            lanes
                .iter_mut()
                .for_each(|it| it.take(&record, &judge.state));
            for change in judge.take(record) {
                meter.take(now, &change);
                lanes
                    .iter_mut()
                    .for_each(|it| it.take_change(&change, &judge.state));
            }
        }
        judge.look_over();
        let Start {
            fleet, kubernetes, ..
        } = judge.state.start.clone();
        Ok(Self {
            folder: dir.display().to_string(),
            from: from.unwrap_or_default(),
            to: judge.state.now,
            is_cut: judge.state.cut > 0,
            damage: reader.damage.iter().map(ToString::to_string).collect(),
            not_judged: judge.unjudged(),
            findings: judge.findings,
            faults: judge.state.faults,
            figures: meter.finish(),
            fleet,
            kubernetes,
            verdict,
        })
    }
}

/// Writes a page or JSON, as the name of the file says. Returns what could not be read.
pub fn write(dirs: &[PathBuf], to: &Path) -> Result<Vec<String>, Error> {
    let is_page = match to
        .extension()
        .and_then(|it| it.to_str())
        .map(str::to_lowercase)
        .as_deref()
    {
        Some("html" | "htm") => true,
        Some("json") => false,
        _ => return Err(Error::Extension(to.to_owned())),
    };
    let (mut runs, mut all_lanes) = (Vec::new(), Vec::new());
    for dir in dirs {
        let mut lanes = is_page.then(Lanes::default);
        runs.push(Run::read(dir, lanes.as_mut())?);
        all_lanes.extend(lanes);
    }
    let write = || {
        let text = match is_page {
            true => page::render(&runs, all_lanes)?,
            false => serde_json::json!({"runs": runs}).to_string() + "\n",
        };
        to.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        std::fs::write(to, text)
    };
    write().map_err(|error| Error::Write(to.to_owned(), error))?;
    Ok(runs.into_iter().flat_map(|it| it.damage).collect())
}
