//! What a trial has gone through: the states that it reached, and the moments to aim a fault at.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::Path;

use fauxlet_formats::WriteVerb;
use fauxlet_history::{Change, Json, Object, State, Time, What};

use super::end_state::{EndState, is_volatile, kind_for_checks};
use super::plan::{Source, Subject};
use crate::history::Reader;
use crate::scenario::Sent;

/// A moment of a trial, as a fault can wait for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// The `nth` of its sort, from the aim's place on.
    Write {
        program: String,
        objects: String,
        verb: WriteVerb,
        nth: u32,
    },
    Watch {
        program: String,
        objects: String,
    },
    /// A pod with these labels has a node, and this phase.
    Pod {
        namespace: String,
        selector: String,
        phase: String,
    },
    /// An object of a kind has come to have a value at a path. An empty one stands for any.
    Change {
        kind: String,
        namespace: String,
        path: String,
        value: String,
    },
}

/// With the place from which to wait for it.
pub type Aim = (usize, Moment);

#[derive(Default)]
pub struct Trace {
    /// Hashes of changes, told without names and numbers.
    pub states: BTreeSet<u64>,
    pub aims: BTreeSet<Aim>,
    pub end: EndState,
    /// The kinds of which an object has been edited, in lower case.
    changed: BTreeSet<String>,
    /// The longest time from the beginning of a step in a window to a program's write.
    pub latest_write: Time,
}

impl Trace {
    /// `places` has, for each step, the place of the window's part that it belongs to.
    pub fn read(dir: &Path, places: &[Option<usize>], requests: &[Sent]) -> Option<Self> {
        let (mut trace, mut state) = (Self::default(), State::default());
        let mut parts: Vec<(Time, Option<usize>)> = Vec::new();
        let first = places.iter().flatten().next().copied().unwrap_or(0);
        for record in Reader::open(dir).ok()? {
            if let What::Step(step) = &record.1 {
                let place = places.get(step.index).copied().flatten();
                // What comes after the last step is outside.
                let is_last = step.is_done && step.index + 1 == places.len();
                parts.push((record.0, place.filter(|_| !is_last)));
            }
            for change in state.apply(record) {
                match change {
                    Change::Event(event) => {
                        trace.reach((event.text("reason"), event.text("involvedObject.kind")))
                    }
                    Change::Object {
                        old,
                        new: Some(new),
                        ..
                    } => {
                        let place = parts.last().and_then(|it| it.1);
                        trace.take_change(old.as_deref(), &new, place, first);
                    }
                    _ => {}
                }
            }
        }
        trace.take_requests(requests, &parts, first);
        trace.end = EndState::of(&state, requests);
        Some(trace)
    }

    fn reach(&mut self, state: impl Hash) {
        (self.states).insert(BuildHasherDefault::<DefaultHasher>::default().hash_one(state));
    }

    fn take_change(
        &mut self,
        old: Option<&Object>,
        new: &Object,
        place: Option<usize>,
        first: usize,
    ) {
        let (before, after) = (old.map(facts).unwrap_or_default(), facts(new));
        self.reach((&new.kind, new.owner().text("kind"), &before, &after));
        self.changed.extend(old.map(|it| kind_for_checks(&it.kind)));
        let namespace = new.namespace().to_owned();
        if new.kind == "Pod" && !new.node().is_empty() && !new.is_terminal() {
            let labels = new
                .entries("metadata.labels")
                .filter_map(|(key, it)| Some((key, it.as_str()?)));
            let is_steady = |key: &str| {
                !["hash", "generation", "index", "pod-name"]
                    .iter()
                    .any(|it| key.ends_with(it))
            };
            let steady = labels.filter(|(key, it)| is_steady(key) && !is_volatile(it));
            let moment = Moment::Pod {
                namespace: namespace.clone(),
                selector: Vec::from_iter(steady.map(|(key, it)| format!("{key}={it}"))).join(","),
                phase: new.phase().to_owned(),
            };
            self.aims.insert((place.unwrap_or(first), moment));
        }
        let Some(place) = place.filter(|_| old.is_some()) else {
            return;
        };
        for (path, value) in after.difference(&before).cloned() {
            let (kind, namespace) = (kind_for_checks(&new.kind), namespace.clone());
            self.aims.insert((
                place,
                Moment::Change {
                    kind,
                    namespace,
                    path,
                    value,
                },
            ));
        }
    }

    fn take_requests(&mut self, requests: &[Sent], parts: &[(Time, Option<usize>)], first: usize) {
        let (mut counts, mut last) = (BTreeMap::new(), None);
        for Sent {
            program,
            time,
            request,
            is_component,
            ..
        } in requests
        {
            let (program, objects) = (program.to_string(), request.objects.clone());
            let Some(verb) = request.verb else {
                // A component watches dozens of kinds, of which few ever change.
                let is_lively = self.changed.iter().any(|it| objects.starts_with(it));
                let moment = Moment::Watch { program, objects };
                self.aims
                    .extend((is_lively || !is_component).then_some((first, moment)));
                continue;
            };
            let write = (objects.clone(), verb as u8);
            if !is_component {
                self.reach((last.replace(write.clone()), &write));
            }
            let part = parts[..parts.partition_point(|it| it.0 <= *time)].last();
            if let Some(&(began, Some(place))) = part {
                self.latest_write = self.latest_write.max(time - began);
                let nth = *counts
                    .entry((place, program.clone(), write))
                    .and_modify(|it| *it += 1)
                    .or_insert(1);
                self.aims.insert((
                    place,
                    Moment::Write {
                        program,
                        objects,
                        verb,
                        nth,
                    },
                ));
            }
        }
    }
}

/// What tells an object's states apart, each as a JSONPath and a value.
fn facts(object: &Object) -> BTreeSet<(String, String)> {
    let mut facts = BTreeSet::new();
    for path in [
        "status.phase",
        "status.state",
        "status.reason",
        "status.attached",
    ] {
        let value = object.at(path);
        let text = value
            .as_str()
            .map(str::to_owned)
            .or(value.as_bool().map(|it| it.to_string()));
        facts.extend(text.map(|it| (format!(".{path}"), it)));
    }
    for path in [
        "metadata.deletionTimestamp",
        "spec.nodeName",
        "status.nominatedNodeName",
        "status.allocation",
    ] {
        facts.extend(
            object
                .has(path)
                .then(|| (format!(".{path}"), String::new())),
        );
    }
    for condition in object.list("status.conditions") {
        let path = format!(
            ".status.conditions[?(@.type=={})].status",
            condition["type"]
        );
        facts.insert((path, condition.text("status").to_owned()));
    }
    let taints = object.list("spec.taints").iter();
    facts.extend(taints.map(|it| (".spec.taints[*].key".to_owned(), it.text("key").to_owned())));
    facts
}

/// For each step, the place that a fault must have to come before it and after the input before it.
pub fn places(
    subject: &Subject,
    sources: &[Source],
    unit_place: impl Fn(usize) -> usize,
) -> Vec<Option<usize>> {
    let mut current = None;
    let place = |source: &Source| {
        let (place, is_input) = match *source {
            Source::Unit(unit) => (Some(unit_place(unit)), true),
            Source::Linger(place) | Source::Recovery(place) => (Some(place), false),
            Source::Subject(index) => {
                let is_within = subject.is_in_window(index);
                let waits = ["wait", "hold", "sleep"]
                    .iter()
                    .any(|it| subject.steps[index].get(it).is_some());
                (is_within.then_some(index), !waits)
            }
            Source::Proof => (None, false),
        };
        current = place.and_then(|own| current.filter(|_| !is_input).or(Some(own)));
        let own = current;
        current = current.filter(|_| !matches!(source, Source::Recovery(_)));
        own
    };
    sources.iter().map(place).collect()
}
