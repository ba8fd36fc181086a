//! The lanes of a timeline, each with its states and its log.

use std::collections::HashMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use fauxlet_history::{Change, Json, Machine, Object, Record, State, Time, What};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde_json::json;

use super::changes;

/// The logs are packed in so many parts, of which the page unpacks one at a time.
const PARTS: usize = 64;
/// The first lane, which has the steps. Its log has the faults and the output too.
const RUN: &str = "The run";

/// The name of one of the dashboard's colours, and what it stands for. Unset while there is nothing.
type Look = Option<(&'static str, String)>;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Lane {
    group: &'static str,
    name: String,
    /// Each lasts until the next.
    states: Vec<(Time, Look)>,
    /// When a program printed, or an object that has no states changed.
    marks: Vec<Time>,
}

pub struct Lanes {
    lanes: Vec<Lane>,
    places: HashMap<String, usize>,
    parts: Vec<GzEncoder<Vec<u8>>>,
    /// The lane of each program, by its step, and of each fault of this start.
    steps: HashMap<usize, usize>,
    faults: HashMap<u64, usize>,
    now: Time,
}

impl Default for Lanes {
    fn default() -> Self {
        let parts = (0..PARTS)
            .map(|_| GzEncoder::new(Vec::new(), Compression::new(3)))
            .collect();
        let mut lanes = Self {
            lanes: Vec::new(),
            places: HashMap::new(),
            parts,
            steps: HashMap::new(),
            faults: HashMap::new(),
            now: 0,
        };
        lanes.add("steps", RUN.to_owned());
        lanes
    }
}

fn node_look(node: Option<&Object>, machine: Option<&Machine>) -> Look {
    let said = node.map_or(
        "no Node",
        |it| if it.is_ready() { "Ready" } else { "NotReady" },
    );
    match machine {
        Some(it) if !it.is_on => node.map(|_| ("off", format!("Off (Node is {said})"))),
        Some(it) if !it.is_heard => Some(("bad", format!("Not heard (Node is {said})"))),
        _ if said != "Ready" => node.map(|_| ("warn", said.to_owned())),
        Some(it) if it.has_faults => Some(("warn", "Under a fault".to_owned())),
        _ => Some(("good", said.to_owned())),
    }
}

fn pod_look(pod: &Object) -> Look {
    let (tone, state) = match pod.phase() {
        "Failed" => ("bad", "Failed"),
        "Succeeded" => ("plain", "Succeeded"),
        _ if pod.is_deleting() => ("off", "Terminating"),
        _ if pod.node().is_empty() => return Some(("use", "Not scheduled".to_owned())),
        "Running" if pod.is_ready() => ("good", "Running"),
        "Running" => ("warn", "Not ready"),
        _ => ("busy", "Pending"),
    };
    Some((tone, format!("{state} on {}", pod.node())))
}

impl Lanes {
    fn add(&mut self, group: &'static str, name: String) -> usize {
        self.lanes.push(Lane {
            group,
            name,
            states: Vec::new(),
            marks: Vec::new(),
        });
        self.lanes.len() - 1
    }

    /// Objects of one name share a lane.
    fn of(&mut self, kind: &str, key: &str) -> usize {
        let name = format!("{kind} {key}");
        self.places.get(&name).copied().unwrap_or_else(|| {
            let group = match kind {
                "Node" => "nodes",
                "Pod" => "pods",
                _ => "objects",
            };
            let lane = self.add(group, name.clone());
            *self.places.entry(name).or_insert(lane)
        })
    }

    fn of_pod_or_node(&mut self, pod: Option<&str>, node: Option<&str>) -> usize {
        let named = pod.map(|it| ("Pod", it)).or(node.map(|it| ("Node", it)));
        named.map_or(0, |(kind, key)| self.of(kind, key))
    }

    fn show(&mut self, lane: usize, look: Look) {
        let states = &mut self.lanes[lane].states;
        if states.last().map_or(&None, |it| &it.1) != &look {
            states.push((self.now, look));
        }
    }

    fn mark(&mut self, lane: usize) {
        let marks = &mut self.lanes[lane].marks;
        if marks.last().is_none_or(|it| it + 100 < self.now) {
            marks.push(self.now);
        }
    }

    fn log(&mut self, lanes: &[usize], kind: &str, text: &str) {
        for lane in lanes {
            let line = json!([lane, self.now, kind, text]).to_string() + "\n";
            // It writes to memory.
            let _ = self.parts[lane % PARTS].write_all(line.as_bytes());
        }
    }

    /// `state` is the one before this record.
    pub fn take(&mut self, Record(time, what): &Record, state: &State) {
        if let What::Start(_) = what {
            (0..self.lanes.len()).for_each(|lane| self.show(lane, None));
        }
        self.now = *time;
        match what {
            What::Step(step) if step.is_done => self.show(0, None),
            What::Step(step) => {
                self.show(0, Some(("busy", step.title.clone())));
                self.log(&[0], "step", &step.title);
                if step.verb == "start" {
                    let lane = self.add("steps", format!("The program of {}", step.title));
                    self.steps.insert(step.index, lane);
                    self.show(lane, Some(("use", "Running".to_owned())));
                }
            }
            What::Output { step, line } => {
                let lane = self.steps.get(step).copied();
                self.mark(lane.unwrap_or(0));
                self.log(&Vec::from_iter(lane.into_iter().chain([0])), "output", line);
            }
            What::Verdict(verdict) => {
                if let Some((_, Some((tone, _)))) = self.lanes[0].states.last_mut() {
                    *tone = "bad";
                }
                self.log(&[0], "verdict", &verdict.outcome);
            }
            What::Fault(fault) => {
                let more = match fault.targets.len() {
                    0 | 1 => String::new(),
                    count => format!(" and {} more", count - 1),
                };
                let first = fault.targets.first().map_or("", String::as_str);
                let lane = self.add(
                    "faults",
                    format!(
                        "#{} {} of {first}{more}",
                        fault.id,
                        fault.request.text("kind")
                    ),
                );
                self.faults.insert(fault.id, lane);
                self.log(&[lane], "request", &fault.request.to_string());
            }
            What::Journal(entry) => {
                let mut lanes =
                    vec![self.of_pod_or_node(entry["pod"].as_str(), entry["node"].as_str())];
                lanes.extend(
                    entry["fault"]
                        .as_u64()
                        .and_then(|id| self.faults.get(&id))
                        .into_iter()
                        .flat_map(|it| [0, *it]),
                );
                lanes.dedup();
                self.log(&lanes, entry.text("kind"), entry.text("message"));
            }
            What::Machine(machine) => {
                let lane = self.of("Node", &machine.node);
                self.show(
                    lane,
                    node_look(state.get("Node", &machine.node), Some(machine)),
                );
            }
            What::Event(event) => {
                let lane = self.of_pod_or_node(event.pod.as_deref(), Some(&event.node));
                self.log(
                    &[lane],
                    if event.is_warning { "warning" } else { "event" },
                    &format!("{}: {}", event.reason, event.message),
                );
            }
            What::Call(call) => {
                let (lane, plugin) = (
                    self.of("Node", &call.node),
                    call.plugin.as_deref().unwrap_or("the node"),
                );
                let outcome = call.error.as_deref().unwrap_or("done");
                self.log(
                    &[lane],
                    "call",
                    &format!(
                        "{}({}) to {plugin}, {}ms: {outcome}",
                        call.rpc,
                        call.about.join(", "),
                        call.millis
                    ),
                );
            }
            _ => {}
        }
    }

    pub fn take_change(&mut self, change: &Change, state: &State) {
        match change {
            Change::Start(_) => {}
            Change::Fault(fault) => {
                let look = match fault.ended {
                    _ if fault.to.is_some() || fault.from.is_none() => None,
                    None => Some(("bad", "Active".to_owned())),
                    Some(_) => Some(("warn", "Recovering".to_owned())),
                };
                self.faults
                    .get(&fault.id)
                    .copied()
                    .into_iter()
                    .for_each(|lane| self.show(lane, look.clone()));
            }
            Change::Event(event) => {
                let about = event.at("involvedObject");
                let key = fauxlet_history::key_in(about.text("namespace"), about.text("name"));
                let lane = self.of(
                    &fauxlet_history::kind_name(about.text("apiVersion"), about.text("kind")),
                    &key,
                );
                let kind = if event.text("type") == "Warning" {
                    "warning"
                } else {
                    "event"
                };
                self.log(
                    &[lane],
                    kind,
                    &format!("{}: {}", event.text("reason"), event.text("message")),
                );
            }
            Change::Object {
                old,
                new,
                is_listed,
            } => {
                let Some(object) = new.as_ref().or(old.as_ref()) else {
                    return;
                };
                let lane = self.of(&object.kind, &object.key);
                let look = match (object.kind.as_str(), new) {
                    ("Node", _) => node_look(
                        new.as_deref(),
                        state.truth(&object.key).map(|it| &it.machine),
                    ),
                    (_, None) => None,
                    ("Pod", Some(pod)) => pod_look(pod),
                    (_, Some(it)) => Some(if it.is_deleting() {
                        ("off", "Terminating".to_owned())
                    } else {
                        ("plain", String::new())
                    }),
                };
                self.show(lane, look);
                if self.lanes[lane].group == "objects" && !is_listed {
                    self.mark(lane);
                }
                match (old, new) {
                    (_, None) => self.log(&[lane], "gone", ""),
                    (None, Some(new)) => self.log(&[lane], "object", &new.json().to_string()),
                    (Some(old), Some(new)) => {
                        let lines = changes::lines(old.json(), new.json());
                        if !lines.is_empty() {
                            let writer = Some(&*new.writer)
                                .filter(|it| !it.is_empty())
                                .unwrap_or("somebody");
                            self.log(
                                &[lane],
                                "change",
                                &format!("by {}\n{}", writer, lines.join("\n")),
                            );
                        }
                    }
                }
            }
        }
    }

    /// The lanes, and the parts of their logs: lines of JSON in gzip in base64.
    pub fn finish(self) -> io::Result<(Vec<Lane>, Vec<String>)> {
        let parts = self
            .parts
            .into_iter()
            .map(|it| Ok(BASE64_STANDARD.encode(it.finish()?)));
        Ok((self.lanes, parts.collect::<io::Result<_>>()?))
    }
}
