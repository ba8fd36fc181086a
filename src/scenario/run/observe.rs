//! Follows the subject of a check.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use tokio::time::sleep;

use super::lines::Lines;
use super::query::{Query, name_of};
use super::stage::Stage;
use super::watch::Watch;
use crate::scenario::file::{Calls, Check, Events, Subject, Target};
use crate::scenario::outcome::{Cause, Failure};

/// How often a subject without a watch is read.
pub const POLL: Duration = Duration::from_millis(25);

/// A subject at one moment.
#[derive(Default)]
pub struct Sight {
    pub items: Vec<Arc<Value>>,
    /// How many there have been: an event may stand for several, and a log of calls is cut short.
    pub number: usize,
}

impl From<Vec<Arc<Value>>> for Sight {
    fn from(items: Vec<Arc<Value>>) -> Self {
        Self {
            number: items.len(),
            items,
        }
    }
}

pub struct Observer<'s> {
    stage: &'s Stage<'s>,
    /// For objects and events.
    pub watch: Option<Watch>,
    /// For output: the log, and its lines so far.
    output: Option<Lines>,
    lines: Vec<Arc<Value>>,
    polled: bool,
}

impl<'s> Observer<'s> {
    pub async fn new(stage: &'s Stage<'s>, subject: &Subject) -> Result<Self, Failure> {
        let mut observer = Self {
            stage,
            watch: None,
            output: None,
            lines: Vec::new(),
            polled: false,
        };
        match subject {
            Subject::Objects(target) => {
                observer.watch = Some(Watch::new(stage, stage.query(target).await?))
            }
            Subject::Events(events) => {
                observer.watch = Some(Watch::new(stage, event_query(stage, events).await?))
            }
            Subject::Output(step) => {
                let log = stage.logs.lock().get(step).cloned();
                let log = log.ok_or_else(|| {
                    Cause::File.because(format!("no earlier `start` has the name {step:?}"))
                })?;
                let lines = Lines::open(&log).map_err(|error| Cause::Environment.because(error))?;
                observer.output = Some(lines);
            }
            Subject::Calls(_) | Subject::Node(_) | Subject::Fault(_) => {}
        }
        Ok(observer)
    }

    /// Waits until there is something new to look at, the first time too. It may be cancelled.
    pub async fn changed(&mut self) -> Result<(), Failure> {
        if let Some(watch) = &mut self.watch {
            return watch.changed(self.stage).await;
        }
        if std::mem::replace(&mut self.polled, true) {
            sleep(POLL).await;
        }
        Ok(())
    }

    /// The items that have gone and come with the last change, if that is known.
    pub fn difference(&mut self, check: &Check) -> Result<Option<[Sight; 2]>, Failure> {
        let change = self.watch.as_mut().and_then(|it| it.last_change.take());
        let change = change.map(|it| it.map(Vec::from_iter));
        Ok(match check.subject {
            Subject::Events(_) => change.map(|it| it.map(events)),
            Subject::Output(_) => {
                let known = self.lines.len();
                self.read_output()
                    .map_err(|error| Cause::Environment.because(error))?;
                Some([Sight::default(), self.lines[known..].to_vec().into()])
            }
            _ => change.map(|it| it.map(Sight::from)),
        })
    }

    pub async fn look(&mut self, check: &Check) -> Result<Sight, Failure> {
        let Stage {
            fleet, isolation, ..
        } = self.stage;
        let watched = || {
            self.watch
                .iter()
                .flat_map(Watch::objects)
                .collect::<Vec<_>>()
        };
        let one = |value: Value| Sight::from(vec![Arc::new(value)]);
        Ok(match &check.subject {
            Subject::Objects(_) => watched().into(),
            Subject::Events(_) => events(watched()),
            Subject::Calls(wanted) => calls(self.stage, wanted, check.path.is_some()).await?,
            Subject::Node(name) => one(json!(fleet.node(&isolation.name(name)).await?)),
            Subject::Fault(step) => one(self.stage.fault_named(step)?),
            Subject::Output(_) => {
                self.read_output()
                    .map_err(|error| Cause::Environment.because(error))?;
                self.lines.clone().into()
            }
        })
    }

    fn read_output(&mut self) -> io::Result<()> {
        while let Some(log) = &mut self.output
            && let Some(line) = log.read()?
        {
            self.lines.push(Arc::new(line.into()));
        }
        Ok(())
    }
}

/// Chooses events. Those about a node, which has no namespace, may be in any.
pub async fn event_query(stage: &Stage<'_>, events: &Events) -> Result<Query, Failure> {
    let about = stage.query(&events.about).await?;
    let fields = [
        ("involvedObject.kind", Some(&about.kind.resource.kind)),
        ("involvedObject.name", about.name.as_ref()),
        ("reason", events.reason.as_ref()),
        ("type", events.severity.as_ref()),
    ];
    let fields: Vec<_> = fields
        .iter()
        .filter_map(|(field, value)| Some(format!("{field}={}", (*value)?)))
        .collect();
    let kind = Target {
        kind: "events".to_owned(),
        ..Target::default()
    };
    Ok(Query {
        namespace: about.namespace,
        fields: fields.join(","),
        ..stage.query(&kind).await?
    })
}

/// In the order of their first occurrence, whose time in nanoseconds ends an event's name.
fn events(mut items: Vec<Arc<Value>>) -> Sight {
    items.sort_by_cached_key(|event| name_of(event).rsplit('.').next().map(str::to_owned));
    let times = |event: &Arc<Value>| {
        event["series"]["count"]
            .as_u64()
            .or(event["count"].as_u64())
            .unwrap_or(1)
            .max(1)
    };
    Sight {
        number: items.iter().map(times).fold(0, u64::saturating_add) as usize,
        items,
    }
}

async fn calls(stage: &Stage<'_>, wanted: &Calls, needs_each: bool) -> Result<Sight, Failure> {
    let nodes = match &wanted.node {
        Some(name) => vec![stage.isolation.name(name)],
        None => stage
            .fleet
            .nodes()
            .iter()
            .map(|node| node.name.to_string())
            .collect(),
    };
    let is_wanted = |rpc: &str| wanted.rpcs.iter().any(|wanted| wanted.name() == rpc);
    let mut sight = Sight::default();
    let mut has_plugin = false;
    for name in nodes {
        let log = stage.fleet.node(&name).await?.report.plugins;
        let kept: Vec<_> = log
            .calls
            .iter()
            .filter(|call| is_wanted(call.rpc))
            .collect();
        let total: u64 = log
            .call_counts
            .iter()
            .filter(|(rpc, _)| is_wanted(rpc))
            .map(|(_, count)| count)
            .sum();
        if total > kept.len() as u64 && (needs_each || wanted.plugin.is_some()) {
            let kept = kept.len();
            return Err(Cause::Step.because(format!(
                "{name} remembers only {kept} of these {total} calls, so they can only be counted"
            )));
        }
        has_plugin |= log
            .plugins
            .iter()
            .any(|plugin| plugin.name == wanted.plugin || plugin.name.is_none());
        let chosen = kept
            .iter()
            .filter(|call| wanted.plugin.is_none() || call.plugin == wanted.plugin);
        sight.items.extend(chosen.map(|call| Arc::new(json!(call))));
        sight.number += total as usize;
    }
    if wanted.node.is_none() {
        let began = |call: &Arc<Value>| call["time"].as_str()?.parse::<Timestamp>().ok();
        sight.items.sort_by_cached_key(began);
    }
    match &wanted.plugin {
        None => Ok(sight),
        Some(_) if has_plugin || !sight.items.is_empty() => Ok(sight.items.into()),
        Some(plugin) => {
            Err(Cause::Step.because(format!("there is no plugin {plugin:?} to count calls to")))
        }
    }
}
