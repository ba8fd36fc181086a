//! The objects of a query, one change at a time.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::BoxStream;
use kube::api::DynamicObject;
use kube::runtime::watcher::{self, Event};
use serde_json::{Value, json};
use tokio::time::sleep;

use super::api::{RETRY_PAUSE, Refused};
use super::query::{Query, name_of};
use super::stage::Stage;
use crate::scenario::outcome::{Cause, Failure};

type Objects = BTreeMap<String, Arc<Value>>;

pub struct Watch {
    pub query: Query,
    events: BoxStream<'static, watcher::Result<Event<DynamicObject>>>,
    /// Unset until the first list is complete.
    objects: Option<Objects>,
    listing: Objects,
    /// The highest resource version that it has seen.
    newest: u64,
    /// The watch could not go on from where it had broken off, so changes may have been missed.
    pub had_gap: bool,
    /// The version that the last change took away, and the one that it brought. Unset after a list.
    pub last_change: Option<[Option<Arc<Value>>; 2]>,
}

impl Watch {
    /// With an empty namespace in the query, it watches all.
    pub fn new(stage: &Stage, query: Query) -> Self {
        let (client, resource) = (stage.api.client.clone(), &query.kind.resource);
        let api = match query.namespace.as_str() {
            "" => kube::Api::all_with(client, resource),
            namespace => kube::Api::namespaced_with(client, namespace, resource),
        };
        let config = watcher::Config::default()
            .labels(&query.labels)
            .fields(&query.fields);
        let pause_after_error = |event: watcher::Result<_>| async {
            if event.is_err() {
                sleep(RETRY_PAUSE).await;
            }
            event
        };
        Self {
            query,
            events: watcher::watcher(api, config)
                .then(pause_after_error)
                .boxed(),
            objects: None,
            listing: Objects::new(),
            newest: 0,
            had_gap: false,
            last_change: None,
        }
    }

    /// By name.
    pub fn objects(&self) -> Vec<Arc<Value>> {
        self.objects
            .iter()
            .flat_map(Objects::values)
            .cloned()
            .collect()
    }

    /// Whether it has brought every change up to this version.
    pub fn has_reached(&self, version: u64) -> bool {
        version <= self.newest
    }

    /// Waits for the first list, or for one change after it. It may be cancelled. A connection that
    /// fails is made again.
    pub async fn changed(&mut self, stage: &Stage<'_>) -> Result<(), Failure> {
        while let Some(event) = self.events.next().await {
            match event {
                Ok(Event::Init) => self.listing.clear(),
                Ok(Event::InitApply(object)) => {
                    let entry = self.entry(stage, &object);
                    self.listing.extend(entry);
                }
                Ok(Event::InitDone) => {
                    self.last_change = None;
                    self.had_gap = self
                        .objects
                        .replace(std::mem::take(&mut self.listing))
                        .is_some();
                    return Ok(());
                }
                Ok(ref event @ (Event::Apply(ref object) | Event::Delete(ref object))) => {
                    let Some((name, object)) = self.entry(stage, object) else {
                        continue;
                    };
                    let objects = self.objects.get_or_insert_default();
                    self.last_change = Some(match event {
                        Event::Delete(_) => [objects.remove(&name), None],
                        _ => [objects.insert(name, object.clone()), Some(object)],
                    });
                    return Ok(());
                }
                Err(
                    watcher::Error::InitialListFailed(error)
                    | watcher::Error::WatchStartFailed(error),
                ) => {
                    let refusal = Refused::from(error);
                    if matches!(refusal.code, Some(400 | 405))
                        || refusal.code == Some(403) && self.objects.is_none()
                    {
                        return Err(refusal.into());
                    }
                }
                Err(_) => {}
            }
        }
        Err(Cause::Environment.because("the watch ended"))
    }

    fn entry(&mut self, stage: &Stage, object: &DynamicObject) -> Option<(String, Arc<Value>)> {
        let resource = &self.query.kind.resource;
        let mut object = serde_json::to_value(object).ok()?;
        // The items of a list lack these.
        let types = [
            ("apiVersion", &resource.api_version),
            ("kind", &resource.kind),
        ];
        object
            .as_object_mut()?
            .extend(types.map(|(key, value)| (key.to_owned(), json!(value))));
        self.newest = self.newest.max(version(&object));
        if !stage.isolation.admits(&resource.kind, &object) {
            return None;
        }
        stage.seen.lock().saw(&self.query.kind, &object);
        Some((name_of(&object).to_owned(), Arc::new(object)))
    }
}

/// 0 for a server whose versions are not numbers.
pub fn version(object: &Value) -> u64 {
    let text = object["metadata"]["resourceVersion"].as_str();
    text.and_then(|text| text.parse().ok()).unwrap_or(0)
}
