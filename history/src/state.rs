//! The cluster and its nodes at one point of a history.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use fauxlet_formats::Component;
use serde::Serialize;
use serde_json::Value;

use crate::json::Json;
use crate::nodes::{Nodes, Truth};
use crate::object::{LONG_AGO, Object, key_of};
use crate::record::{Record, Run, Start, Time, Version, What};

/// For how long an object that has gone can still be looked at.
const REMEMBERED: Time = 30_000;

/// What one record has done.
#[derive(Clone)]
pub enum Change {
    /// With no `new`, it has gone. One that `is_listed` may have skipped versions.
    Object {
        old: Option<Rc<Object>>,
        new: Option<Rc<Object>>,
        is_listed: bool,
    },
    /// Of another component than a kubelet.
    Event(Rc<Object>),
    Start(Run),
    /// It has taken hold, ended or recovered.
    Fault(FaultSpan),
}

/// Objects that belong together, by kind and key.
pub struct Group {
    members: BTreeMap<String, Rc<Object>>,
    /// When a member last came, changed or went.
    pub changed: Time,
    /// When one last came, ended or went.
    pub turnover: Time,
    /// How many it has ever had.
    pub total: i64,
    /// How many pods have failed without having run, in a row, and since when.
    pub stillborn: (i64, Time),
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FaultSpan {
    pub id: u64,
    pub kind: String,
    pub targets: Vec<String>,
    /// When it first took hold, when it had ended on all its targets, and when they had recovered.
    pub from: Option<Time>,
    pub ended: Option<Time>,
    pub to: Option<Time>,
    #[serde(skip)]
    unrecovered: usize,
    #[serde(skip)]
    unended: usize,
}

#[derive(Default)]
pub struct State {
    pub now: Time,
    pub start: Start,
    pub has_ended: bool,
    /// When the history was last cut, or 0.
    pub cut: Time,
    objects: BTreeMap<String, BTreeMap<String, Rc<Object>>>,
    groups: BTreeMap<String, Group>,
    /// When each object went, by its UID and by its kind and key.
    pub gone: BTreeMap<String, Time>,
    /// The objects that have just gone, by kind and key, and the order in which to forget them.
    departed: BTreeMap<String, Rc<Object>>,
    departures: VecDeque<(Time, Rc<Object>)>,
    /// Since when each kind is known in full.
    pub synced: BTreeMap<String, Time>,
    /// Of each kind that is being listed, the keys that have not come yet.
    unlisted: BTreeMap<String, BTreeSet<String>>,
    pub nodes: Nodes,
    pub faults: Vec<FaultSpan>,
    /// Since when each component that has been down is up again, unless it still is down.
    pub outages: BTreeMap<Component, Option<Time>>,
    pub has_stopped_controllers: bool,
    /// When a controller last said of each UID that it could not make its pods.
    pub complaints: BTreeMap<String, Time>,
    /// The last fault, and the last step that writes.
    pub last_input: Time,
    /// The last start or end of a container, or change of a pod's readiness, in each namespace.
    stirred: BTreeMap<String, Time>,
    /// When a pod was last bound.
    pub last_binding: Time,
    /// Whether a step that writes is under way, and whether one has started a program.
    is_in_step: bool,
    has_program: bool,
    /// How many objects rules have looked at.
    pub work: Cell<u64>,
}

/// The groups that an object is in.
fn groups_of(object: &Object) -> BTreeSet<String> {
    let (namespace, mut groups) = (object.namespace(), BTreeSet::new());
    match object.kind.as_str() {
        "Pod" => {
            groups.extend([
                format!("pods on {}", object.node()),
                format!("pods in {namespace}"),
                "pods".into(),
            ]);
            groups.extend(
                object.owner()["uid"]
                    .as_str()
                    .map(|uid| format!("children of {uid}")),
            );
            groups.extend(
                object
                    .entries("metadata.labels")
                    .map(|(key, value)| format!("pods in {namespace} with {key}={value}")),
            );
        }
        "ReplicaSet" => groups.extend(
            object.owner()["uid"]
                .as_str()
                .map(|uid| format!("children of {uid}")),
        ),
        "ResourceClaim" => {
            for result in object.results() {
                let pool = format!(
                    "claims on {}/{}",
                    result.text("driver"),
                    result.text("pool")
                );
                groups.extend([format!("{pool} {}", result.text("device")), pool]);
            }
        }
        "ResourceSlice" => groups.extend([format!(
            "slices of {}/{}",
            object.text("spec.driver"),
            object.text("spec.pool.name")
        )]),
        "EndpointSlice" => groups.extend(
            object.labels()["kubernetes.io/service-name"]
                .as_str()
                .map(|name| format!("endpoints of {namespace}/{name}")),
        ),
        "VolumeAttachment" => groups.extend([format!(
            "attachments of {}",
            object.text("spec.source.persistentVolumeName")
        )]),
        "PodDisruptionBudget" => groups.extend([format!("budgets in {namespace}")]),
        _ => {}
    }
    groups
}

impl State {
    pub fn apply(&mut self, Record(time, what): Record) -> Vec<Change> {
        self.now = time.clamp(self.now, -LONG_AGO / 4);
        let now = self.now;
        match what {
            What::Start(start) => {
                *self = Self {
                    now,
                    cut: self.cut,
                    faults: std::mem::take(&mut self.faults),
                    ..Self::default()
                };
                self.faults
                    .iter_mut()
                    .for_each(|it| it.to = it.to.or(Some(now)));
                self.nodes.is_resumed = start.is_resumed;
                self.start = start;
            }
            What::Cut {} => {
                self.cut = now;
                self.nodes
                    .all
                    .values_mut()
                    .for_each(|it| it.is_known = false);
            }
            What::Listing { kind } => {
                self.synced.remove(&kind);
                let known = self.all(&kind).map(|it| it.key.clone()).collect();
                self.unlisted.insert(kind, known);
            }
            What::Synced { kind } => {
                let gone = self.unlisted.remove(&kind).unwrap_or_default();
                let changes = gone
                    .iter()
                    .flat_map(|key| self.remove(&kind, key, true))
                    .collect();
                self.synced.insert(kind, now);
                return changes;
            }
            What::Listed(version) => return self.put(version, true),
            What::Put(version) => return self.put(version, false),
            What::Gone(version) if version.kind == "Event" => {}
            What::Gone(version) => {
                let (kind, key) = (version.kind.clone(), key_of(&version.object));
                let mut changes = self.put(version, false);
                changes.extend(self.remove(&kind, &key, false));
                return changes;
            }
            What::Fault(fault) => self.faults.push(FaultSpan {
                id: fault.id,
                kind: fault.request.text("kind").to_owned(),
                unrecovered: fault.targets.len(),
                unended: fault.targets.len(),
                ended: None,
                from: None,
                to: None,
                targets: fault.targets,
            }),
            What::Turn { fault, progress } => {
                return Vec::from_iter(self.take_turn(fault, &progress));
            }
            What::Component { name, up } => {
                let was_up = self
                    .outages
                    .insert(name, up.then_some(now))
                    .flatten()
                    .is_some();
                self.has_stopped_controllers |=
                    was_up && !up && name == Component::ControllerManager;
            }
            What::Machine(machine) => self.nodes.take_machine(now, machine),
            What::Call(call) => self.nodes.take_call(now, call),
            What::Run(run) => {
                self.stirred.insert(
                    run.pod.split('/').next().unwrap_or_default().to_owned(),
                    now,
                );
                self.nodes.take_run(now, &run);
                return Vec::from_iter(run.exit_code.is_none().then_some(Change::Start(run)));
            }
            What::Step(step)
                if !["wait", "hold", "sleep", "chaos", "recover"].contains(&step.verb.as_str()) =>
            {
                self.has_program |= step.verb == "start";
                (self.last_input, self.is_in_step) = (now, !step.is_done);
            }
            What::Tick {} => {
                while let Some((_, object)) =
                    self.departures.pop_front_if(|it| it.0 + REMEMBERED < now)
                {
                    self.departed.remove(&object.to_string());
                }
            }
            What::End {} => self.has_ended = true,
            What::Gap {}
            | What::Summary {}
            | What::Event(_)
            | What::Journal(_)
            | What::Step(_)
            | What::Output { .. }
            | What::Verdict(_) => {}
        }
        Vec::new()
    }

    fn take_turn(&mut self, id: u64, progress: &Value) -> Option<Change> {
        let (now, state) = (self.now, progress.text("state"));
        self.last_input = now;
        let fault = self.faults.iter_mut().rfind(|it| it.id == id)?;
        let before = [fault.from, fault.ended, fault.to];
        match state {
            "recovered" => fault.unrecovered = fault.unrecovered.saturating_sub(1),
            _ => fault.from = fault.from.or(Some(now)),
        }
        if state == "recovering" || state == "recovered" && !progress.has("endedAt") {
            fault.unended = fault.unended.saturating_sub(1);
        }
        fault.ended = fault.ended.or((fault.unended == 0).then_some(now));
        fault.to = fault.to.or((fault.unrecovered == 0).then_some(now));
        if ["checkpoint-loss", "replace"].contains(&fault.kind.as_str()) {
            self.nodes.of(progress.text("target")).lost_disk = now;
        }
        (before != [fault.from, fault.ended, fault.to]).then(|| Change::Fault(fault.clone()))
    }

    fn put(&mut self, version: Version, is_listed: bool) -> Vec<Change> {
        let (kind, key, now) = (version.kind.clone(), key_of(&version.object), self.now);
        if kind == "Event" {
            let event = Object::new(version, now, None, now);
            if ["FailedCreate", "FailedDaemonPod"].contains(&event.text("reason")) {
                self.complaints
                    .insert(event.text("involvedObject.uid").to_owned(), now);
            }
            return vec![Change::Event(Rc::new(event))];
        }
        self.unlisted.get_mut(&kind).map(|keys| keys.remove(&key));
        let is_replaced = self
            .get(&kind, &key)
            .is_some_and(|old| old.uid() != version.object.text("metadata.uid"));
        let mut changes = Vec::from_iter(
            is_replaced
                .then(|| self.remove(&kind, &key, true))
                .flatten(),
        );
        let old = self.objects.get(&kind).and_then(|it| it.get(&key)).cloned();
        let stirred = self.stirred.get(version.object.text("metadata.namespace"));
        let last_input = if self.is_in_step {
            now
        } else {
            self.last_input.max(*stirred.unwrap_or(&0))
        };
        let new = Rc::new(Object::new(version, now, old.as_deref(), last_input));
        if kind == "Pod" && new.readiness_changed == now {
            self.stirred.insert(new.namespace().to_owned(), now);
        }
        if new.scheduled == Some(now) {
            self.last_binding = now;
        }
        self.regroup(old.as_deref(), Some(&new));
        self.objects
            .entry(kind)
            .or_default()
            .insert(key, new.clone());
        changes.push(Change::Object {
            old,
            new: Some(new),
            is_listed,
        });
        changes
    }

    fn remove(&mut self, kind: &str, key: &str, is_listed: bool) -> Option<Change> {
        let old = self.objects.get_mut(kind)?.remove(key)?;
        self.regroup(Some(&old), None);
        self.groups.remove(&format!("children of {}", old.uid()));
        self.gone.insert(old.uid().to_owned(), self.now);
        self.gone.insert(old.to_string(), self.now);
        self.departed.insert(old.to_string(), old.clone());
        self.departures.push_back((self.now, old.clone()));
        // The watch brings a step's deletion a moment after the step.
        let is_by_hand = !self.has_program || self.is_in_step || self.now < self.last_input + 250;
        let is_collected = old.is_terminal()
            || self
                .get("Node", old.node())
                .is_none_or(Object::is_out_of_service);
        if let Some(truth) = self.nodes.all.get_mut(old.node())
            && let Some(running) = truth.pods.get_mut(old.uid())
        {
            running.is_excused = Some(is_by_hand || is_collected || is_listed);
            truth.had_orphan = self.now;
        }
        Some(Change::Object {
            old: Some(old),
            new: None,
            is_listed,
        })
    }

    fn regroup(&mut self, old: Option<&Object>, new: Option<&Rc<Object>>) {
        let [before, after] =
            [old, new.map(|it| &**it)].map(|it| it.map(groups_of).unwrap_or_default());
        let has_ended =
            new.is_some_and(|it| it.is_terminal()) && !old.is_some_and(Object::is_terminal);
        let (now, key) = (
            self.now,
            old.or(new.map(|it| &**it))
                .map(|it| it.key.clone())
                .unwrap_or_default(),
        );
        for name in before.union(&after) {
            let group = self.groups.entry(name.clone()).or_insert_with(|| Group {
                members: BTreeMap::new(),
                changed: now,
                turnover: now,
                total: 0,
                stillborn: (0, now),
            });
            group.changed = now;
            if has_ended || before.contains(name) != after.contains(name) {
                group.turnover = now;
            }
            match new.filter(|_| after.contains(name)) {
                Some(new) => {
                    group.total +=
                        i64::from(group.members.insert(key.clone(), new.clone()).is_none())
                }
                None => _ = group.members.remove(&key),
            }
            if has_ended {
                let has_run = old.is_some_and(|it| it.has("status.containerStatuses"));
                let goes_on = !has_run && group.stillborn.1 >= self.last_input;
                group.stillborn = if goes_on {
                    (group.stillborn.0 + 1, group.stillborn.1)
                } else {
                    (0, now)
                };
            }
        }
    }

    fn counted<'a>(
        &'a self,
        objects: Option<&'a BTreeMap<String, Rc<Object>>>,
    ) -> impl Iterator<Item = &'a Object> + Clone + use<'a> {
        let all = objects.into_iter().flat_map(BTreeMap::values);
        all.map(|it| &**it)
            .inspect(|_| self.work.update(|it| it + 1))
    }

    pub fn all(&self, kind: &str) -> impl Iterator<Item = &Object> + Clone + use<'_> {
        self.counted(self.objects.get(kind))
    }

    pub fn everything(&self) -> impl Iterator<Item = &Object> {
        self.objects.values().flat_map(|it| self.counted(Some(it)))
    }

    pub fn get(&self, kind: &str, key: &str) -> Option<&Object> {
        self.objects.get(kind)?.get(key).map(|it| &**it)
    }

    /// The same, or one that has just gone.
    pub fn recall(&self, kind: &str, key: &str) -> Option<&Object> {
        self.get(kind, key)
            .or_else(|| self.departed.get(&format!("{kind} {key}")).map(|it| &**it))
    }

    /// The objects of a kind that have just gone.
    pub fn departed<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Object> {
        self.departures
            .iter()
            .rev()
            .take(1000)
            .map(|it| &*it.1)
            .filter(move |it| it.kind == kind)
    }

    pub fn group(&self, name: &str) -> Option<&Group> {
        self.groups.get(name)
    }

    pub fn members(&self, group: &str) -> impl Iterator<Item = &Object> + Clone + use<'_> {
        self.counted(self.group(group).map(|it| &it.members))
    }

    pub fn changed(&self, group: &str) -> Time {
        self.group(group).map_or(LONG_AGO, |it| it.changed)
    }

    pub fn turnover(&self, group: &str) -> Time {
        self.group(group).map_or(LONG_AGO, |it| it.turnover)
    }

    /// The name of a group that has all the pods of a namespace with these labels, and few others.
    pub fn narrowest(&self, namespace: &str, labels: &Value) -> String {
        let groups = labels
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| format!("pods in {namespace} with {key}={value}"));
        let smallest = groups.min_by_key(|name| self.group(name).map_or(0, |it| it.members.len()));
        smallest.unwrap_or_else(|| format!("pods in {namespace}"))
    }

    /// Unset for a node that this fauxlet does not play.
    pub fn truth(&self, node: &str) -> Option<&Truth> {
        self.nodes.all.get(node)
    }

    pub fn runs(&self, pod: &Object) -> bool {
        self.truth(pod.node())
            .is_some_and(|it| it.pods.contains_key(pod.uid()))
    }

    /// Whether this was so few seconds ago.
    pub fn is_within(&self, seconds: i64, time: Time) -> bool {
        self.now - time < seconds * 1000
    }

    /// A flag of the controller manager that holds a duration.
    pub fn timer(&self, flag: &str, default_seconds: i64) -> Time {
        let given = self
            .start
            .controller_flags
            .get(flag)
            .and_then(|it| fauxlet_formats::parse_duration(it).ok());
        given.map_or(default_seconds * 1000, |it| it.as_millis() as Time)
    }
}
