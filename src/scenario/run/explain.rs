//! What else was going on when a step failed.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;

use super::programs::Started;
use super::query::name_of;
use super::stage::{Stage, Suspects};
use crate::fleet::Filter;
use crate::process::log_tail;

/// How many events and journal entries are shown.
const SHOWN: usize = 12;
/// The API server may be what has failed.
const PATIENCE: Duration = Duration::from_secs(5);

impl Stage<'_> {
    /// Sections of text: the events of a failed check's objects, other recent events, the journal,
    /// and the output of started programs. Lines about something that `failure` names
    /// come before others when there is no room for all.
    pub async fn explain(&self, failure: &str, programs: &[Started]) -> String {
        let suspects = self.suspects.lock().clone();
        let events = timeout(PATIENCE, self.events(suspects.as_ref())).await;
        let is_suspect = |event: &Value| {
            suspects
                .as_ref()
                .is_some_and(|all| all.have(&event["involvedObject"]))
        };
        let (own, others): (Vec<_>, Vec<_>) =
            events.unwrap_or_default().into_iter().partition(is_suspect);
        let journal = self.fleet.journal().read(&Filter::default(), usize::MAX);
        let journal = journal.into_iter().map(|entry| {
            let subject = entry
                .pod
                .or(entry.node.map(|node| node.to_string()))
                .unwrap_or_default();
            let line = format!(
                "{} {} {subject}: {}",
                entry.time.strftime("%H:%M:%S%.3f"),
                entry.kind,
                entry.message
            );
            (subject, line)
        });
        let heading = if own.is_empty() {
            "events"
        } else {
            "other events"
        };
        let [own, others] = [own, others]
            .map(|events| self.relevant(events.iter().map(event_line).collect(), failure));
        let mut text = section("events of the check's objects", &own) + &section(heading, &others);
        text += &section("journal", &self.relevant(journal.collect(), failure));
        for program in programs {
            let lines: Vec<_> = log_tail(program.log()).lines().map(str::to_owned).collect();
            text += &section(&format!("output of step {}", program.step + 1), &lines);
        }
        text
    }

    /// The events of the case's namespace, of its nodes and of the suspects, the oldest first.
    async fn events(&self, suspects: Option<&Suspects>) -> Vec<Value> {
        let path = |kind: &str, namespace: &str| match namespace {
            "" => format!("/api/v1/events?fieldSelector=involvedObject.kind%3D{kind}"),
            _ => format!("/api/v1/namespaces/{namespace}/events"),
        };
        let mut paths = BTreeSet::from([path("", &self.isolation.namespace), path("Node", "")]);
        paths.extend(suspects.map(|all| path(&all.kind, &all.namespace)));
        let mut events = Vec::new();
        for path in paths {
            let list: Value = self.api.get(&path).await.unwrap_or_default();
            let items = list["items"].as_array().into_iter().flatten();
            events.extend(
                items
                    .filter(|event| self.isolation.admits("Event", event))
                    .cloned(),
            );
        }
        events.sort_by_cached_key(|event| {
            (
                time(event),
                name_of(event).rsplit('.').next().map(str::to_owned),
            )
        });
        events.dedup();
        events
    }

    /// The newest lines, in their order, with those whose subject the failure names preferred.
    fn relevant(&self, lines: Vec<(String, String)>, failure: &str) -> Vec<String> {
        let is_named = |subject: &str| {
            let name = subject.rsplit('/').next().unwrap_or_default();
            !name.is_empty()
                && failure.contains(name.strip_prefix(&self.isolation.prefix).unwrap_or(name))
        };
        let mut lines: Vec<_> = lines.into_iter().enumerate().collect();
        lines.sort_by_key(|(_, (subject, _))| is_named(subject));
        let mut chosen = lines.split_off(lines.len().saturating_sub(SHOWN));
        chosen.sort();
        chosen
            .into_iter()
            .map(|(_, (_, line))| line.replace('\n', " "))
            .collect()
    }
}

impl Suspects {
    fn have(&self, reference: &Value) -> bool {
        let [kind, namespace, name] =
            ["kind", "namespace", "name"].map(|key| reference[key].as_str().unwrap_or_default());
        kind == self.kind
            && (self.namespace.is_empty() || namespace == self.namespace)
            && self.names.contains(name)
    }
}

fn time(event: &Value) -> String {
    let times = [
        &event["series"]["lastObservedTime"],
        &event["lastTimestamp"],
        &event["eventTime"],
    ];
    times
        .into_iter()
        .find_map(|time| Some(time.as_str()?.get(11..19)?.to_owned()))
        .unwrap_or_default()
}

/// The name of an event's subject, and its line.
fn event_line(event: &Value) -> (String, String) {
    let [kind, name] =
        ["kind", "name"].map(|key| event["involvedObject"][key].as_str().unwrap_or_default());
    let [severity, reason, message] =
        ["type", "reason", "message"].map(|key| event[key].as_str().unwrap_or_default());
    let (time, kind) = (time(event), kind.to_lowercase());
    (
        name.to_owned(),
        format!("{time} {severity} {reason} {kind}/{name}: {message}"),
    )
}

fn section(heading: &str, lines: &[String]) -> String {
    match lines {
        [] => String::new(),
        _ => format!("\n{heading}:\n  {}", lines.join("\n  ")),
    }
}
