//! Whether a check's verdict rests on anything, or may only come from a misspelling.

use std::collections::BTreeSet;

use super::judge::Reading;
use super::observe::{Sight, event_query};
use super::openapi::Schema;
use super::query::Query;
use super::stage::Stage;
use crate::scenario::file::{Check, Events, Subject, Target};
use crate::scenario::jsonpath::{JsonPath, Segment};
use crate::scenario::outcome::Failure;
use crate::scenario::words::{self, Word};

/// What one check has met with so far.
pub struct Evidence<'s> {
    stage: &'s Stage<'s>,
    /// What it watches, if its subject is in the cluster.
    query: Option<Query>,
    /// The sort of thing that its path is taken from, such as a kind.
    sort: String,
    /// Whether there has been anything to take the path from.
    had_items: bool,
    /// Those of its words that have not been among its values.
    words: Vec<Word>,
}

impl<'s> Evidence<'s> {
    pub fn new(stage: &'s Stage<'s>, check: &Check, query: Option<Query>) -> Self {
        Self {
            stage,
            sort: match &query {
                Some(query) => query.kind.resource.kind.clone(),
                None => format!("{:?}", std::mem::discriminant(&check.subject)),
            },
            query,
            had_items: false,
            words: Word::all_in(check),
        }
    }

    pub fn take_in(&mut self, check: &Check, sight: &Sight, reading: &Reading) {
        self.had_items |= !sight.items.is_empty();
        let mut seen = self.stage.seen.lock();
        if let Some(path) = &check.path
            && sight.items.iter().any(|item| !path.select(item).is_empty())
        {
            seen.saw_path(&self.sort, path);
        }
        let texts = || reading.values().filter_map(|value| value.as_str());
        self.words
            .retain(|word| !texts().any(|text| word.fits(text)));
        if self.query.is_none() && !self.words.is_empty() {
            for item in &sight.items {
                seen.saw_words(&self.sort, item);
            }
        }
    }

    /// Why the check proves nothing, now that it has `passed` or failed.
    pub async fn doubt(&self, check: &Check, passed: bool) -> Result<Option<String>, Failure> {
        if check.never_seen {
            return Ok(None);
        }
        let allows_nothing =
            match check.path.is_some() || matches!(check.subject, Subject::Output(_)) {
                true => check.expectation.allows_nothing(),
                false => check.expectation.met_by_number(0),
            };
        let unseen = match allows_nothing || !passed {
            true => self.unseen(check).await?,
            false => None,
        };
        for word in &self.words {
            if let Some(meant) = self.slip(check, word).await? {
                return Ok(Some(format!(
                    "this case has never seen {}, so the check proves nothing; did you mean {meant}? If not, add `neverSeen: true`.",
                    word.text
                )));
            }
        }
        Ok(unseen.map(|unseen| format!(
            "this case has never seen {unseen}, so the check proves nothing. Check the spelling, wait for it in an earlier step, or add `neverSeen: true`."
        )))
    }

    /// The subject or the path, if the case knows of no such thing.
    async fn unseen(&self, check: &Check) -> Result<Option<String>, Failure> {
        let subject = &check.subject;
        if !self.had_items && !self.knows_subject(subject).await? {
            return Ok(Some(subject.to_string()));
        }
        let can_tell = self.had_items || self.query.is_some();
        match check.path.as_ref().filter(|_| can_tell) {
            Some(path) if !self.knows_path(subject, path).await? => {
                Ok(Some(format!("a value at {path} of {subject}")))
            }
            _ => Ok(None),
        }
    }

    /// The word that this one is a slip for.
    async fn slip(&self, check: &Check, word: &Word) -> Result<Option<String>, Failure> {
        let (stage, mut known) = (self.stage, BTreeSet::new());
        let about = match &check.subject {
            Subject::Objects(about) | Subject::Events(Events { about, .. }) => {
                Some(stage.query(about).await?.kind)
            }
            _ => None,
        };
        // Another kind's phases may well be in lower case.
        if about.as_ref().is_none_or(|kind| kind.is_built_in()) {
            let own = word
                .fields()
                .iter()
                .flat_map(|name| words::of_kubernetes(name));
            known.extend(own.map(str::to_owned));
        }
        let shown = || stage.seen.lock().words(&self.sort, word.fields());
        known.extend(shown());
        if let Some(query) = &self.query
            && !known.iter().any(|known| word.fits(known))
        {
            if word.fields().iter().any(|name| words::is_fixed(name)) {
                // The word may be what has kept the right one out of sight.
                let fields = match (&check.subject, about) {
                    (Subject::Events(_), Some(kind)) => {
                        format!("involvedObject.kind={}", kind.resource.kind)
                    }
                    _ => String::new(),
                };
                stage
                    .list(&Query {
                        fields,
                        ..query.clone()
                    })
                    .await?;
                known.extend(shown());
            }
            let document = stage.api.openapi(&query.kind).await?;
            if let Some(schema) = Schema::of(&query.kind.resource, &document) {
                known.extend(schema.choices(&word.path).map(str::to_owned));
            }
        }
        Ok(word.slip_for(&known).map(str::to_owned))
    }

    async fn knows_subject(&self, subject: &Subject) -> Result<bool, Failure> {
        let knows = async |target: &Target| {
            let query = self.stage.query(target).await?;
            self.stage.list(&query).await?;
            let is_known = self.stage.seen.lock().knows(&query);
            Ok::<_, Failure>(is_known && self.knows_namespace(&query.namespace).await?)
        };
        match subject {
            Subject::Objects(target) => Ok(knows(target).await? || self.has_events(target).await?),
            Subject::Events(events) => knows(&events.about).await,
            Subject::Output(_) => Ok(false),
            Subject::Calls(_) | Subject::Node(_) | Subject::Fault(_) => Ok(true),
        }
    }

    async fn knows_namespace(&self, name: &str) -> Result<bool, Failure> {
        if ["", &self.stage.isolation.namespace].contains(&name)
            || self.stage.seen.lock().saw_any_in(name)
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
        Ok(self.stage.seen.lock().knows(&query))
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

    async fn knows_path(&self, subject: &Subject, path: &JsonPath) -> Result<bool, Failure> {
        if self.stage.seen.lock().knows_path(&self.sort, path) {
            return Ok(true);
        }
        let Some(Query { kind, .. }) = &self.query else {
            // Every call has this field, which is null unless it failed.
            let error = [Segment::Fields(vec!["error".to_owned()])];
            return Ok(matches!(subject, Subject::Calls(_)) && path.segments() == error);
        };
        let document = self.stage.api.openapi(kind).await?;
        Ok(Schema::of(&kind.resource, &document).is_some_and(|schema| schema.has(path.segments())))
    }
}
