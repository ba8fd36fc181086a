//! `wait` and `hold`.

use std::pin::pin;
use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, sleep, timeout};

use super::api::REQUEST_TIMEOUT;
use super::memory::is_in_schema;
use super::observe::{Observer, Sight, event_query};
use super::stage::{Stage, name_of};
use crate::config::format_duration;
use crate::scenario::expect::text;
use crate::scenario::file::{Check, Events, Subject, Target};
use crate::scenario::jsonpath::{JsonPath, Segment};
use crate::scenario::outcome::{Cause, Failure};

/// Above this many objects, a `wait` looks once for each batch of changes, not once for each change.
const MANY: usize = 200;
/// How many things a failure lists.
const SHOWN_ITEMS: usize = 10;
/// How many characters it shows of each.
const SHOWN_CHARS: usize = 300;

/// What a passing check saw, for `save`.
pub type Seen = Option<Value>;

/// One check while it runs.
pub struct Checker<'s> {
    stage: &'s Stage<'s>,
    check: Check,
    observer: Observer<'s>,
    /// The sort of thing that its path is taken from, such as a kind.
    sort: String,
    /// Whether there has been anything to take the path from.
    had_items: bool,
    /// Whether the observer was started ahead of its step.
    is_early: bool,
}

impl<'s> Checker<'s> {
    pub async fn new(stage: &'s Stage<'s>, check: Check) -> Result<Self, Failure> {
        let sort = match &check.subject {
            Subject::Objects(target) => stage.query(target).await?.kind.resource.kind,
            other => format!("{:?}", std::mem::discriminant(other)),
        };
        let observer = Observer::new(stage, &check.subject).await?;
        Ok(Self {
            stage,
            check,
            observer,
            sort,
            had_items: false,
            is_early: false,
        })
    }

    /// Starts to watch now, so that a later `hold` sees every change from here on.
    pub async fn watch_early(&mut self) -> Result<(), Failure> {
        self.is_early = true;
        first_change(&mut self.observer).await
    }

    pub async fn wait(mut self, within: Duration) -> Result<Seen, Failure> {
        let (mut deadline, mut is_large) = (pin!(sleep(within)), false);
        loop {
            tokio::select! {
                biased;
                () = &mut deadline => break,
                changed = self.observer.changed() => changed?,
            }
            if is_large {
                self.observer.catch_up()?;
            }
            let sight = self.observer.look(&self.check).await?;
            if let Some(seen) = self.judge(&sight) {
                return self.require_substance().await.map(|()| seen);
            }
            is_large = sight.items.len() > MANY;
        }
        let sight = self.look_afresh().await?;
        match self.judge(&sight) {
            Some(seen) => self.require_substance().await.map(|()| seen),
            None => {
                let when = format!("within {}", format_duration(within));
                Err(self.failure(&when, &sight).await)
            }
        }
    }

    /// The start of a `hold`: it must be true now.
    pub async fn begin_hold(&mut self) -> Result<(), Failure> {
        let sight = match self.is_early {
            true => self.look_afresh().await?,
            false => {
                first_change(&mut self.observer).await?;
                self.observer.look(&self.check).await?
            }
        };
        match self.judge(&sight) {
            Some(_) => Ok(()),
            None => Err(self.failure("from the start", &sight).await),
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
            let sight = self.observer.look(&self.check).await?;
            self.require_held(&sight, began).await?;
        }
        // While this takes its round trip, the watch delivers what was still under way.
        let last = self.look_afresh().await?;
        while self.observer.watch.is_some()
            && let Ok(changed) = timeout(Duration::ZERO, self.observer.changed()).await
        {
            changed?;
            let sight = self.observer.look(&self.check).await?;
            self.require_held(&sight, began).await?;
        }
        let seen = self.require_held(&last, began).await?;
        if self
            .observer
            .watch
            .as_ref()
            .is_some_and(|watch| watch.had_gap)
        {
            let subject = &self.check.subject;
            self.stage.note(format!(
                "the watch of {subject} had to start again, so a hold may have missed a change"
            ));
        }
        self.require_substance().await.map(|()| seen)
    }

    async fn require_held(&mut self, sight: &Sight, began: Instant) -> Result<Seen, Failure> {
        if let Some(seen) = self.judge(sight) {
            return Ok(seen);
        }
        let held = began.elapsed().as_secs_f32();
        let when = format!("throughout, but only for {held:.1}s");
        Err(self.failure(&when, sight).await)
    }

    /// A broken watch is as quiet as a steady cluster. A new list tells them apart, so that a
    /// broken environment is never taken for a verdict.
    async fn look_afresh(&self) -> Result<Sight, Failure> {
        let mut observer = Observer::new(self.stage, &self.check.subject).await?;
        first_change(&mut observer).await?;
        observer.look(&self.check).await
    }

    /// The values of each item. A list stands for its elements.
    fn values<'v>(&self, sight: &'v Sight) -> Option<Vec<Vec<&'v Value>>> {
        let elements = |value: &'v Value| {
            value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice)
        };
        let items = sight.items.iter();
        match (&self.check.path, &self.check.subject) {
            (Some(path), _) => Some(
                items
                    .map(|item| path.select(item).into_iter().flat_map(elements).collect())
                    .collect(),
            ),
            (None, Subject::Output(_)) => Some(items.map(|line| vec![&**line]).collect()),
            (None, _) => None,
        }
    }

    /// What to save, if the sight meets the expectation.
    fn judge(&mut self, sight: &Sight) -> Option<Seen> {
        self.had_items |= !sight.items.is_empty();
        let expectation = &self.check.expectation;
        let Some(values) = self.values(sight) else {
            return expectation
                .met_by_number(sight.number)
                .then(|| Some(sight.number.into()));
        };
        if let Some(path) = &self.check.path
            && sight.items.iter().any(|item| !path.select(item).is_empty())
        {
            self.stage.memory.lock().saw_path(&self.sort, path);
        }
        let passed = expectation.met_by(&values, &self.stage.fence.prefix)?;
        Some(passed.first().copied().cloned())
    }

    /// Refuses to pass by the absence of something that may only be misspelt.
    async fn require_substance(&self) -> Result<(), Failure> {
        let Check {
            subject,
            path,
            expectation,
            ..
        } = &self.check;
        let has_values = path.is_some() || matches!(subject, Subject::Output(_));
        let allows_nothing = if has_values {
            expectation.allows_nothing()
        } else {
            expectation.met_by_number(0)
        };
        if allows_nothing && let Some(lack) = self.lack().await? {
            return Err(Cause::Step.because(lack));
        }
        Ok(())
    }

    /// Why the check proves nothing, if it names something that may only be misspelt.
    async fn lack(&self) -> Result<Option<String>, Failure> {
        let Check {
            subject,
            path,
            never_seen,
            ..
        } = &self.check;
        let has_schema = matches!(subject, Subject::Objects(_) | Subject::Events(_));
        let unseen = if *never_seen {
            return Ok(None);
        } else if !self.had_items && !self.knows_subject().await? {
            subject.to_string()
        } else if let Some(path) = path.as_ref().filter(|_| self.had_items || has_schema)
            && !self.knows_path(path).await?
        {
            format!("a value at {path} of {subject}")
        } else {
            return Ok(None);
        };
        Ok(Some(format!(
            "this case has never seen {unseen}, so the check proves nothing. Check the spelling, wait for it in an earlier step, or add `neverSeen: true`."
        )))
    }

    async fn knows_subject(&self) -> Result<bool, Failure> {
        let knows = async |target: &Target| {
            let query = self.stage.query(target).await?;
            self.stage.list(&query).await?;
            let is_known = self.stage.memory.lock().knows(&query);
            Ok::<_, Failure>(is_known && self.knows_namespace(&query.namespace).await?)
        };
        match &self.check.subject {
            Subject::Objects(target) => Ok(knows(target).await? || self.has_events(target).await?),
            Subject::Events(events) => knows(&events.about).await,
            Subject::Output(_) => Ok(false),
            Subject::Calls(_) | Subject::Node(_) | Subject::Fault(_) => Ok(true),
        }
    }

    async fn knows_namespace(&self, name: &str) -> Result<bool, Failure> {
        if ["", &self.stage.fence.namespace].contains(&name)
            || self.stage.memory.lock().saw_any_in(name)
        {
            return Ok(true);
        }
        let namespace = Target {
            kind: "namespaces".to_owned(),
            name: Some(name.to_owned()),
            ..Target::default()
        };
        let query = self.stage.query(&namespace).await?;
        self.stage.list(&query).await?;
        Ok(self.stage.memory.lock().knows(&query))
    }

    /// Events outlive their object, and so show that one of this name has been there.
    async fn has_events(&self, target: &Target) -> Result<bool, Failure> {
        let events = Events {
            about: target.clone(),
            reason: None,
            severity: None,
        };
        let query = event_query(self.stage, &events).await?;
        Ok(target.name.is_some() && !self.stage.list(&query).await?.is_empty())
    }

    async fn knows_path(&self, path: &JsonPath) -> Result<bool, Failure> {
        if self.stage.memory.lock().knows_path(&self.sort, path) {
            return Ok(true);
        }
        let query = match &self.check.subject {
            Subject::Objects(target) => self.stage.query(target).await?,
            Subject::Events(events) => event_query(self.stage, events).await?,
            // Every call has this field, which is null unless it failed.
            Subject::Calls(_) => {
                return Ok(path.segments() == [Segment::Fields(vec!["error".to_owned()])]);
            }
            _ => return Ok(false),
        };
        Ok(is_in_schema(
            self.stage.api.openapi().await?,
            &query.kind,
            path,
        ))
    }

    /// A check on nothing is a failure of its step, so that it does not satisfy `failsAt`.
    async fn failure(&self, when: &str, sight: &Sight) -> Failure {
        let mismatch = self.mismatch(when, sight);
        match self.lack().await {
            Ok(None) => Cause::Check.because(mismatch),
            Ok(Some(lack)) => Cause::Step.because(format!("{mismatch}\n{lack}")),
            Err(failure) => failure.cause.because(format!("{mismatch}\n{failure}")),
        }
    }

    fn mismatch(&self, when: &str, sight: &Sight) -> String {
        let mut lines: Vec<_> = match self.values(sight) {
            _ if sight.items.is_empty() && self.check.path.is_some() => {
                vec![format!("no {}", self.check.subject)]
            }
            None => vec![sight.number.to_string()],
            Some(values) => sight
                .items
                .iter()
                .zip(values)
                .map(|(item, values)| describe(item, &values))
                .collect(),
        };
        let hidden = lines.len().saturating_sub(SHOWN_ITEMS);
        lines.splice(..hidden, (hidden > 0).then(|| format!("({hidden} more)")));
        let seen = if lines.is_empty() {
            "nothing".to_owned()
        } else {
            lines.join("\n           ")
        };
        format!("expected:  {}, {when}\nlast seen: {seen}", self.check)
    }
}

async fn first_change(observer: &mut Observer<'_>) -> Result<(), Failure> {
    let silence = |_| {
        Cause::Environment.because(format!(
            "the API server gave no list in {REQUEST_TIMEOUT:?}"
        ))
    };
    timeout(REQUEST_TIMEOUT, observer.changed())
        .await
        .map_err(silence)?
}

fn describe(item: &Value, values: &[&Value]) -> String {
    let texts: Vec<_> = values.iter().map(|value| text(value)).collect();
    let values = if texts.is_empty() {
        "no value".to_owned()
    } else {
        texts.join(", ")
    };
    let values: String = values
        .replace('\n', " ")
        .chars()
        .take(SHOWN_CHARS)
        .collect();
    match name_of(item) {
        "" => values,
        name => format!("{values} ({name})"),
    }
}
