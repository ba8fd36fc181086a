//! What else was going on when a step failed.

use std::time::Duration;

use serde_json::Value;
use tokio::time::timeout;

use super::programs::Started;
use super::stage::{Stage, name_of};
use crate::fleet::Filter;
use crate::process::log_tail;

/// How many events and journal entries are shown.
const SHOWN: usize = 12;
/// The API server may be what has failed.
const PATIENCE: Duration = Duration::from_secs(5);

impl Stage<'_> {
    /// Sections of text: recent events, the journal, and the output of started programs. Lines
    /// about something that `failure` names come before others when there is no room for all.
    pub async fn explain(&self, failure: &str, programs: &[Started]) -> String {
        let events = timeout(PATIENCE, self.events()).await.unwrap_or_default();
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
        let mut text = section("events", &self.relevant(events, failure));
        text += &section("journal", &self.relevant(journal.collect(), failure));
        for program in programs {
            let lines: Vec<_> = log_tail(program.log()).lines().map(str::to_owned).collect();
            text += &section(&format!("output of step {}", program.step + 1), &lines);
        }
        text
    }

    /// The events of the case's namespace and of its nodes, the oldest first, each after its subject.
    async fn events(&self) -> Vec<(String, String)> {
        let of_nodes = "/api/v1/events?fieldSelector=involvedObject.kind%3DNode".to_owned();
        let mut events = Vec::new();
        for path in [
            format!("/api/v1/namespaces/{}/events", self.fence.namespace),
            of_nodes,
        ] {
            let list: Value = self.api.get(&path).await.unwrap_or_default();
            let items = list["items"].as_array().into_iter().flatten();
            events.extend(
                items
                    .filter(|event| self.fence.admits("Event", event))
                    .cloned(),
            );
        }
        let time = |event: &Value| {
            let times = [
                &event["series"]["lastObservedTime"],
                &event["lastTimestamp"],
                &event["eventTime"],
            ];
            times
                .into_iter()
                .find_map(|time| Some(time.as_str()?.get(11..19)?.to_owned()))
                .unwrap_or_default()
        };
        events.sort_by_cached_key(|event| {
            (
                time(event),
                name_of(event).rsplit('.').next().map(str::to_owned),
            )
        });
        events.dedup();
        let line = |event: &Value| {
            let [kind, name] = ["kind", "name"]
                .map(|key| event["involvedObject"][key].as_str().unwrap_or_default());
            let [severity, reason, message] =
                ["type", "reason", "message"].map(|key| event[key].as_str().unwrap_or_default());
            (
                name.to_owned(),
                format!(
                    "{} {severity} {reason} {}/{name}: {message}",
                    time(event),
                    kind.to_lowercase()
                ),
            )
        };
        events.iter().map(line).collect()
    }

    /// The newest lines, in their order, with those whose subject the failure names preferred.
    fn relevant(&self, lines: Vec<(String, String)>, failure: &str) -> Vec<String> {
        let is_named = |subject: &str| {
            let name = subject.rsplit('/').next().unwrap_or_default();
            !name.is_empty()
                && failure.contains(name.strip_prefix(&self.fence.prefix).unwrap_or(name))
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

fn section(heading: &str, lines: &[String]) -> String {
    match lines {
        [] => String::new(),
        _ => format!("\n{heading}:\n  {}", lines.join("\n  ")),
    }
}
