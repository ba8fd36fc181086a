//! Holds the history of a case to the invariants.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use fauxlet_history::{Finding, Judge, RULES, Time};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::history::{self, History, Reader};
use crate::scenario::file::{ANY_INVARIANT, Invariants};
use crate::scenario::outcome::{Cause, Failure};

/// How many findings a verdict or a note spells out.
const SHOWN: usize = 5;
const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// So many changes a second, for so long, are a cluster that may never settle.
const STORM_RATE: Time = 30;
const STORM_SECONDS: Time = 5;

pub struct Judgement {
    pub findings: Vec<Finding>,
    unjudged: Vec<&'static str>,
}

/// Reads the history as it is written, so that no part is gone before it is judged. Dropping it gives up.
pub struct Judging {
    history: History,
    /// For the time at which to stop at the latest.
    deadline: mpsc::Sender<Time>,
    judged: JoinHandle<Result<Judgement, String>>,
    /// Cancelled once there is a finding after which it is no use to go on.
    pub decided: CancellationToken,
}

impl Judging {
    /// A finding of the `decisive` rule ends the time to settle.
    pub fn begin(history: &History, dir: PathBuf, decisive: Option<&'static str>) -> Self {
        let ((deadline, told), own) = (mpsc::channel(), history.clone());
        let decided = CancellationToken::new();
        let decision = (decisive, decided.clone());
        let judged = tokio::task::spawn_blocking(move || follow(&own, &dir, &told, decision));
        Self {
            decided,
            history: history.clone(),
            deadline,
            judged,
        }
    }

    /// Reads on for up to `settle`, while more may come of it.
    pub async fn end(&mut self, settle: Duration) -> Result<Judgement, Failure> {
        self.history.flush();
        let _ = self
            .deadline
            .send(history::now() + settle.as_millis() as Time);
        let judged = (&mut self.judged)
            .await
            .map_err(|it| it.to_string())
            .flatten();
        judged.map_err(|why| {
            Cause::Environment.because(format!("the history cannot be judged: {why}"))
        })
    }
}

fn follow(
    history: &History,
    dir: &Path,
    told: &mpsc::Receiver<Time>,
    (decisive, decided): (Option<&str>, CancellationToken),
) -> Result<Judgement, String> {
    let (mut reader, mut judge) = (
        Reader::open(dir).map_err(|it| it.to_string())?,
        Judge::new(RULES.clone()),
    );
    let (mut deadline, mut calm) = (None, (history::now(), 0));
    loop {
        match told.recv_timeout(LOOK_INTERVAL) {
            Ok(time) => deadline = Some(time),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err("it was given up".to_owned()),
        }
        let began = history::now();
        for record in &mut reader {
            calm.1 += judge.take(record).len() as Time;
            if judge.state.now > began {
                break;
            }
        }
        let restless = (began - calm.0) / 1000;
        if calm.1 < restless * STORM_RATE {
            calm = (began, 0);
        }
        let is_stormy = decisive.is_none() && restless >= STORM_SECONDS && calm.1 > 0;
        if judge
            .findings
            .iter()
            .any(|it| is_stormy || Some(it.rule) == decisive)
        {
            decided.cancel();
        }
        let is_decided = decisive.is_some() && decided.is_cancelled();
        if let Some(damage) = reader.damage.first() {
            return Err(damage.to_string());
        } else if judge.state.cut > 0 {
            return Err("it was cut before it was read; raise --history-size".to_owned());
        } else if !history.is_open() {
            return Err("it could not be written to its end".to_owned());
        } else if deadline.is_some_and(|it| began >= it || is_decided || judge.has_settled(it)) {
            judge.look_over();
            return Ok(Judgement {
                unjudged: judge.unjudged(),
                findings: judge.findings,
            });
        }
    }
}

impl Judgement {
    /// Fails by the findings that `invariants` asks for, or by their absence if `fails_at` does. The rest become notes.
    pub fn verdict(
        self,
        file: &Path,
        invariants: Option<&Invariants>,
        fails_at: Option<&str>,
        notes: &mut Vec<String>,
    ) -> Result<(), Failure> {
        let counts = |it: &Finding| invariants.is_some_and(|asked| asked.rules.contains(&it.rule));
        let (counted, others): (Vec<_>, Vec<_>) = self.findings.into_iter().partition(counts);
        notes.extend(
            (!others.is_empty())
                .then(|| format!("found, and no part of the verdict:\n{}", list(&others))),
        );
        let Some(Invariants {
            rules,
            are_named,
            line,
            ..
        }) = invariants
        else {
            return Ok(());
        };
        let place = format!("{}:{line}: the invariants", file.display());
        let unjudged = Vec::from_iter(
            rules
                .iter()
                .copied()
                .filter(|it| self.unjudged.contains(it)),
        );
        let lack = history::describe_unjudged(&unjudged);
        if *are_named && !unjudged.is_empty() || unjudged.len() == rules.len() {
            return Err(Cause::Step.because(format!("{place} were {lack}")));
        }
        notes.extend((!unjudged.is_empty()).then_some(lack));
        match fails_at {
            None if counted.is_empty() => Ok(()),
            None => Err(Cause::Check.because(format!("{place} failed\n{}", list(&counted)))),
            Some(name)
                if counted
                    .iter()
                    .any(|it| name == ANY_INVARIANT || name == it.rule) =>
            {
                notes.push(format!(
                    "{place} failed, as they should\n{}",
                    list(&counted)
                ));
                Ok(())
            }
            Some(name) => Err(Cause::Check.because(
                format!(
                    "{place} lack the finding that `failsAt: {name}` asks for\n{}",
                    list(&counted)
                )
                .trim_end(),
            )),
        }
    }
}

/// The first of each rule goes before any second.
fn list(findings: &[Finding]) -> String {
    let mut shown = Vec::from_iter(findings.iter().enumerate());
    shown.sort_by_cached_key(|(at, it)| {
        findings[..*at]
            .iter()
            .filter(|other| other.rule == it.rule)
            .count()
    });
    let more = (findings.len() > SHOWN).then(|| format!("({} more)", findings.len() - SHOWN));
    Vec::from_iter(
        shown
            .iter()
            .take(SHOWN)
            .map(|it| history::describe(it.1))
            .chain(more),
    )
    .join("\n")
}
