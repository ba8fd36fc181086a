//! `wait` and `hold`.

use std::pin::pin;
use std::time::Duration;

use tokio::time::{Instant, timeout};

use super::api::REQUEST_TIMEOUT;
use super::evidence::Evidence;
use super::judge::{Reading, Seen};
use super::observe::{Observer, Sight};
use super::query::name_of;
use super::stage::{Stage, Suspects};
use super::watch::version;
use crate::scenario::expect::Tally;
use crate::scenario::file::{Calls, Check, Events, Subject};
use crate::scenario::outcome::{Cause, Failure};

/// How long a watch may take to bring a change that a list has shown.
const WATCH_LAG: Duration = Duration::from_secs(5);

/// One check while it runs.
pub struct Checker<'s> {
    stage: &'s Stage<'s>,
    check: Check,
    /// How long it waits or holds, as "within 1m".
    term: String,
    observer: Observer<'s>,
    evidence: Evidence<'s>,
    /// Whether the observer was started ahead of its step.
    is_early: bool,
    /// Of all that the observer has shown, once it has been looked at.
    tally: Option<Tally>,
}

impl<'s> Checker<'s> {
    pub async fn new(stage: &'s Stage<'s>, check: Check, term: String) -> Result<Self, Failure> {
        let observer = Observer::new(stage, &check.subject).await?;
        let query = observer.watch.as_ref().map(|watch| watch.query.clone());
        Ok(Self {
            stage,
            evidence: Evidence::new(stage, &check, query),
            check,
            term,
            observer,
            is_early: false,
            tally: None,
        })
    }

    /// Starts to watch now, so that it later sees every change from here on. Tells whether the
    /// check is true at this point, with what to save.
    pub async fn watch_early(&mut self) -> Result<Option<Seen>, Failure> {
        self.is_early = true;
        let sight = first_sight(&mut self.observer, &self.check).await?;
        Ok(self.judge(&sight))
    }

    /// It must be true at some moment before `end` resolves.
    pub async fn wait(mut self, end: impl Future<Output = ()>) -> Result<Seen, Failure> {
        let mut end = pin!(end);
        loop {
            tokio::select! {
                biased;
                () = &mut end => break,
                changed = self.observer.changed() => changed?,
            }
            if let Some(sight) = self.look_if(true).await?
                && let Some(seen) = self.judge(&sight)
            {
                return self.pass(seen).await;
            }
        }
        let last = self.look_afresh().await?;
        let listed = (newest(&last), Instant::now());
        while self.changed_before(listed).await? {
            if let Some(sight) = self.look_if(true).await?
                && let Some(seen) = self.judge(&sight)
            {
                return self.pass(seen).await;
            }
        }
        match self.judge(&last) {
            Some(seen) => self.pass(seen).await,
            None => Err(self.failure(None, &last).await),
        }
    }

    /// The start of a `hold`: it must be true now.
    pub async fn begin_hold(&mut self) -> Result<(), Failure> {
        let sight = match self.is_early {
            true => self.look_afresh().await?,
            false => first_sight(&mut self.observer, &self.check).await?,
        };
        match self.judge(&sight) {
            Some(_) => Ok(()),
            None => Err(self.failure(Some("at the start"), &sight).await),
        }
    }

    /// The rest of a `hold`: it must stay true until `end` resolves.
    pub async fn hold(mut self, end: impl Future<Output = ()>) -> Result<Seen, Failure> {
        let (began, mut end) = (Instant::now(), pin!(end));
        loop {
            tokio::select! {
                biased;
                () = &mut end => break,
                changed = self.observer.changed() => changed?,
            }
            if let Some(sight) = self.look_if(false).await? {
                self.require_held(&sight, began).await?;
            }
        }
        let last = self.look_afresh().await?;
        let listed = (newest(&last), Instant::now());
        while self.changed_before(listed).await? {
            if let Some(sight) = self.look_if(false).await? {
                self.require_held(&sight, began).await?;
            }
        }
        let seen = self.require_held(&last, began).await?;
        let watch = self.observer.watch.as_ref();
        if watch.is_some_and(|watch| watch.had_gap) {
            let subject = &self.check.subject;
            self.stage.note(format!(
                "the watch of {subject} had to start again, so a hold may have missed a change"
            ));
        }
        self.pass(seen).await
    }

    async fn require_held(&mut self, sight: &Sight, began: Instant) -> Result<Seen, Failure> {
        if let Some(seen) = self.judge(sight) {
            return Ok(seen);
        }
        let when = match began.elapsed().as_secs_f32() {
            ..0.1 => "at once".to_owned(),
            held => format!("after {held:.1}s"),
        };
        Err(self.failure(Some(&when), sight).await)
    }

    /// A broken watch is as quiet as a steady cluster. A new list tells them apart, so that a
    /// broken environment is never taken for a verdict.
    async fn look_afresh(&self) -> Result<Sight, Failure> {
        let mut observer = Observer::new(self.stage, &self.check.subject).await?;
        first_sight(&mut observer, &self.check).await
    }

    /// Takes in the last change, at a cost that does not grow with the number of items. Gives all
    /// that there is only if the check may now be as `is_met` says.
    async fn look_if(&mut self, is_met: bool) -> Result<Option<Sight>, Failure> {
        let prefix = &self.stage.isolation.prefix;
        if let Some((tally, [gone, come])) = self.tally.zip(self.observer.difference(&self.check)?)
        {
            let reading = Reading::new(&self.check, &come, prefix);
            self.evidence.take_in(&self.check, &come, &reading);
            let tally = tally.replace(
                Reading::new(&self.check, &gone, prefix).tally(),
                reading.tally(),
            );
            self.tally = Some(tally);
            if reading.is_met_by(tally) == Some(!is_met) {
                return Ok(None);
            }
        }
        let sight = self.observer.look(&self.check).await?;
        self.tally = Some(Reading::new(&self.check, &sight, prefix).tally());
        Ok(Some(sight))
    }

    /// Waits for the next of the changes that were still under way when a list had this version, at this time.
    async fn changed_before(&mut self, (listed, at): (u64, Instant)) -> Result<bool, Failure> {
        let patience = match &self.observer.watch {
            None => return Ok(false),
            Some(watch) if watch.has_reached(listed) && at.elapsed() > WATCH_LAG => {
                return Ok(false);
            }
            Some(watch) if watch.has_reached(listed) => Duration::ZERO,
            Some(_) => WATCH_LAG,
        };
        let changed = timeout(patience, self.observer.changed()).await;
        changed.map_or(Ok(false), |it| it.map(|()| true))
    }

    /// What to save, if the sight meets the expectation.
    fn judge(&mut self, sight: &Sight) -> Option<Seen> {
        let reading = Reading::new(&self.check, sight, &self.stage.isolation.prefix);
        self.evidence.take_in(&self.check, sight, &reading);
        reading.verdict()
    }

    /// Refuses to pass by the absence of something that may only be misspelt.
    async fn pass(&self, seen: Seen) -> Result<Seen, Failure> {
        let doubt = self.evidence.doubt(&self.check, true).await?;
        doubt.map_or(Ok(seen), |doubt| Err(Cause::Step.because(doubt)))
    }

    /// A check on nothing is a failure of its step, so that it does not satisfy `failsAt`.
    async fn failure(&self, broken: Option<&str>, sight: &Sight) -> Failure {
        let reading = Reading::new(&self.check, sight, &self.stage.isolation.prefix);
        let suspects = self.suspects(&reading).await;
        *self.stage.suspects.lock() = suspects;
        let broken = broken.map(|when| format!("\nbroken:    {when}"));
        let mismatch = format!(
            "expected:  {}, {}{}\nlast seen: {}",
            self.check,
            self.term,
            broken.unwrap_or_default(),
            reading.lines().join("\n           ")
        );
        match self.evidence.doubt(&self.check, false).await {
            Ok(None) => Cause::Check.because(mismatch),
            Ok(Some(doubt)) => Cause::Step.because(format!("{mismatch}\n{doubt}")),
            Err(failure) => failure.cause.because(format!("{mismatch}\n{failure}")),
        }
    }

    async fn suspects(&self, reading: &Reading<'_>) -> Option<Suspects> {
        let culprits = reading.culprits().into_iter();
        let (about, names): (_, Vec<_>) = match &self.check.subject {
            Subject::Objects(target) => (target, culprits.map(name_of).collect()),
            Subject::Events(Events { about, .. }) => {
                let names = culprits.filter_map(|event| event["involvedObject"]["name"].as_str());
                (about, names.collect())
            }
            Subject::Node(node)
            | Subject::Calls(Calls {
                node: Some(node), ..
            }) => {
                return Some(Suspects {
                    kind: "Node".to_owned(),
                    namespace: String::new(),
                    names: [self.stage.isolation.name(node)].into(),
                });
            }
            _ => return None,
        };
        let query = self.stage.query(about).await.ok()?;
        Some(Suspects {
            kind: query.kind.resource.kind,
            namespace: query.namespace,
            names: names
                .into_iter()
                .map(str::to_owned)
                .chain(query.name)
                .collect(),
        })
    }
}

fn newest(sight: &Sight) -> u64 {
    sight.items.iter().map(|it| version(it)).max().unwrap_or(0)
}

async fn first_sight(observer: &mut Observer<'_>, check: &Check) -> Result<Sight, Failure> {
    let silence = |_| {
        Cause::Environment.because(format!(
            "the API server gave no list in {REQUEST_TIMEOUT:?}"
        ))
    };
    let changed = timeout(REQUEST_TIMEOUT, observer.changed()).await;
    changed.map_err(silence)??;
    observer.look(check).await
}
