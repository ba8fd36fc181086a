//! What becomes of a case's history at its end.

use std::path::PathBuf;

use fauxlet_history::What;

use super::programs::LAST_OUTPUT;
use super::stage::Stage;
use crate::report;
use crate::scenario::outcome::{Cause, Failure, Verdict};

/// Before the case's own removal, which is no part of it.
pub fn close_history(stage: &Stage, title: String, verdict: &Result<Verdict, Failure>) {
    let (outcome, message) = match verdict {
        Ok(verdict) => verdict.in_words(),
        Err(failure) => ("failed", failure.message.as_str()),
    };
    let (outcome, message) = (
        outcome.to_owned(),
        message.split(LAST_OUTPUT).take(1).collect(),
    );
    stage.transcript.end(None);
    let history = stage.fleet.history();
    history.record(What::Verdict(fauxlet_history::Verdict {
        title,
        outcome,
        message,
    }));
    history.close();
}

/// Gives the note that says where it is.
pub async fn write_page(dir: PathBuf, page: PathBuf) -> Result<String, Failure> {
    let note = format!("its report is {}", page.display());
    let write = move || report::write(&[dir], &page).map_err(|error| error.to_string());
    let written = tokio::task::spawn_blocking(write)
        .await
        .map_err(|error| error.to_string())
        .flatten();
    written
        .map(|_| note)
        .map_err(|error| Cause::Environment.because(format!("--report: {error}")))
}
