//! Holds a history to the rules, at a cost that grows no faster than the history.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;
use std::rc::Rc;

use fauxlet_formats::Component;
use serde::Serialize;

use crate::object::{LONG_AGO, Object};
use crate::record::{Record, Time, What};
use crate::rule::{By, Look, Rule, Violation};
use crate::state::{Change, FaultSpan, State};

/// How many objects the rules that wait may look at, for each record that has come.
const LOOKS_PER_RECORD: u64 = 20;
/// The same for each second, so that a small cluster is looked over at every tick.
const LOOKS_PER_TICK: u64 = 2000;
/// How far one watch may lag behind another.
const WATCH_LAG: Time = 2000;
/// Clients back off for up to 30 s and more while the API server is away.
const RECONNECTION: Time = 45_000;
/// An old controller manager starts its controllers one by one, long after it says that it is well.
const CONTROLLERS_RESTART: Time = 30_000;
/// With more changes than this in a second, or a tick that is this late, the control plane may be behind.
const BUSY: (u32, Time) = (100, 3000);
/// So many violations of one rule may be a queue, which is no fault while it moves.
const QUEUE: usize = 10;
const FINDINGS_PER_RULE: usize = 50;
const FAULTS_NAMED: usize = 5;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule: &'static str,
    pub says: &'static str,
    pub message: String,
    /// Each as `KIND namespace/name`.
    pub objects: Vec<String>,
    /// When it came about, and when it was certain.
    pub time: Time,
    pub found: Time,
    /// The last faults that had begun by `time`. Those of its nodes go before later ones.
    pub faults: Vec<FaultSpan>,
    /// The field manager of the last change to the first object.
    pub last_writer: String,
}

pub struct Judge {
    pub state: State,
    pub findings: Vec<Finding>,
    rules: Vec<&'static Rule>,
    /// The names of the rules that have had what they need, at some time.
    pub judged: BTreeSet<&'static str>,
    /// The first objects of each rule's findings.
    told: BTreeMap<&'static str, BTreeSet<String>>,
    /// The objects in each rule's queue, and when it last formed or moved.
    queues: BTreeMap<&'static str, (BTreeSet<String>, Time)>,
    to_confirm: VecDeque<(Time, &'static Rule, Rc<Object>, Rc<Object>)>,
    /// Whether records are missing just here.
    is_blind: bool,
    /// How many more objects may be looked at.
    credit: i64,
    last_tick: Time,
    changes_since_tick: u32,
    last_busy: Time,
    last_change: Time,
    /// When the first violation that the last look over found would have stood long enough.
    next_due: Option<Time>,
}

impl Judge {
    pub fn new(rules: Vec<&'static Rule>) -> Self {
        Self {
            state: State::default(),
            findings: Vec::new(),
            rules,
            judged: BTreeSet::new(),
            told: BTreeMap::new(),
            queues: BTreeMap::new(),
            to_confirm: VecDeque::new(),
            is_blind: false,
            credit: 0,
            last_tick: 0,
            changes_since_tick: 0,
            last_busy: LONG_AGO,
            last_change: LONG_AGO,
            next_due: None,
        }
    }

    pub fn take(&mut self, record: Record) -> Vec<Change> {
        let is_tick = matches!(record.1, What::Tick {});
        match &record.1 {
            What::Start(_) => self.look_over(),
            What::Gap {} => self.state.synced.clear(),
            What::Summary {} => self.is_blind = true,
            What::Cut {} => (self.is_blind, self.last_busy) = (false, record.0),
            _ => {}
        }
        let changes = self.state.apply(record);
        self.credit += LOOKS_PER_RECORD as i64;
        for change in &changes {
            self.look_at(change);
        }
        if is_tick {
            self.tick();
        }
        changes
    }

    fn tick(&mut self) {
        let now = self.state.now;
        let is_late = now - std::mem::replace(&mut self.last_tick, now) > BUSY.1;
        if std::mem::take(&mut self.changes_since_tick) > BUSY.0 || is_late {
            self.last_busy = now;
        }
        while let Some((_, rule, old, new)) = self.to_confirm.pop_front_if(|it| it.0 <= now) {
            if let Look::ChangeTwice(look) = rule.look {
                let violation = look(&self.state, &old, &new);
                violation
                    .into_iter()
                    .for_each(|it| self.tell(rule, it, new.changed));
            }
        }
        self.credit += LOOKS_PER_TICK as i64;
        if self.credit > 0 {
            self.look_over();
        }
    }

    /// Since when a rule can be held against whoever is responsible. Unset if it cannot now.
    fn in_force_since(&self, rule: &Rule) -> Option<Time> {
        let state = &self.state;
        let chosen = state
            .start
            .controller_flags
            .get("controllers")
            .map_or("*", String::as_str);
        let is_off = |names: &[&str]| {
            let has = |sign| {
                chosen
                    .split(',')
                    .any(|it| it.strip_prefix(sign).is_some_and(|it| names.contains(&it)))
            };
            has("-") || !has("") && !chosen.split(',').any(|it| it == "*")
        };
        if self.is_blind
            || state.synced.is_empty()
            || matches!(rule.by, By::Controller(names) if is_off(names))
        {
            return None;
        }
        let up = |it, wait| {
            state
                .outages
                .get(&it)
                .map_or(Some(LONG_AGO), |up| Some((*up)? + wait))
        };
        let api = [Component::Etcd, Component::ApiServer].map(|it| up(it, RECONNECTION));
        let kinds = rule
            .needs
            .iter()
            .map(|kind| state.synced.get(*kind).copied());
        let is_restarted = matches!(rule.by, By::Controller(_)) && state.has_stopped_controllers;
        let own = rule
            .component()
            .map(|it| up(it, if is_restarted { CONTROLLERS_RESTART } else { 0 }));
        let all = kinds.chain(api).chain(own);
        all.into_iter()
            .try_fold(LONG_AGO, |latest, since| Some(latest.max(since?)))
    }

    fn look_at(&mut self, change: &Change) {
        let now = self.state.now;
        if matches!(change, Change::Object { .. }) {
            (self.last_change, self.changes_since_tick) =
                (now, self.changes_since_tick.saturating_add(1));
        }
        for rule in self.rules.clone() {
            let is_for = |it: &Object| rule.needs.first().is_none_or(|kind| *kind == it.kind);
            let applies = || self.in_force_since(rule).is_some_and(|since| since <= now);
            let violation = match (rule.look, change) {
                (Look::Start(look), Change::Start(run)) if applies() => look(&self.state, run),
                (Look::Event(look), Change::Event(event)) if applies() => look(&self.state, event),
                (
                    Look::Change(look),
                    Change::Object {
                        old,
                        new: Some(new),
                        is_listed: false,
                    },
                ) if is_for(new) && applies() => look(&self.state, old.as_deref(), new),
                (
                    Look::ChangeTwice(look),
                    Change::Object {
                        old: Some(old),
                        new: Some(new),
                        is_listed: false,
                    },
                ) if is_for(new) && applies() => {
                    let doubt = look(&self.state, old, new)
                        .map(|_| (now + WATCH_LAG, rule, old.clone(), new.clone()));
                    self.to_confirm.extend(doubt);
                    None
                }
                _ => None,
            };
            violation
                .into_iter()
                .for_each(|it| self.tell(rule, it, now));
        }
    }

    /// Applies the rules that wait. It is done by itself as often as can be afforded; do it once more at the end.
    pub fn look_over(&mut self) {
        self.state.work.set(0);
        self.next_due = None;
        for rule in self.rules.clone() {
            let Some(in_force) = self.in_force_since(rule) else {
                continue;
            };
            self.judged.insert(rule.name);
            let state = &self.state;
            let violations: Vec<Violation> = match rule.look {
                Look::Settled(_, look) => state
                    .all(rule.needs[0])
                    .filter_map(|it| look(state, it))
                    .collect(),
                Look::SettledAll(_, look) => look(state),
                _ => continue,
            };
            let moved = self.queue_moved(rule, &violations);
            for violation in violations {
                let from = violation.since.max(in_force).max(self.last_busy).max(moved);
                let due = from + rule.patience() * 1000 + violation.longer;
                if due <= self.state.now {
                    let since = violation.since;
                    self.tell(rule, violation, since);
                } else {
                    self.next_due = Some(self.next_due.map_or(due, |it| it.min(due)));
                }
            }
        }
        self.credit = self.credit.min(0) - self.state.work.get() as i64;
    }

    fn queue_moved(&mut self, rule: &Rule, violations: &[Violation]) -> Time {
        let queued = violations.iter().filter(|_| violations.len() >= QUEUE);
        let now = BTreeSet::from_iter(queued.map(|it| it.objects[0].clone()));
        let (before, moved) = self
            .queues
            .entry(rule.name)
            .or_insert((BTreeSet::new(), LONG_AGO));
        if before.is_empty() != now.is_empty() || !before.is_subset(&now) {
            *moved = self.state.now;
        }
        *before = now;
        *moved
    }

    pub fn unjudged(&self) -> Vec<&'static str> {
        self.rules
            .iter()
            .map(|it| it.name)
            .filter(|it| !self.judged.contains(it))
            .collect()
    }

    /// Whether to go on until `deadline` would show no more: all is still, and no violation would be due by then.
    pub fn has_settled(&mut self, deadline: Time) -> bool {
        let is_still = self.state.now - self.last_change.max(self.state.last_input) >= WATCH_LAG;
        is_still && self.to_confirm.is_empty() && {
            self.look_over();
            self.next_due.is_none_or(|due| due > deadline)
        }
    }

    fn tell(&mut self, rule: &'static Rule, violation: Violation, time: Time) {
        let told = self.told.entry(rule.name).or_default();
        if told.len() >= FINDINGS_PER_RULE || !told.insert(violation.objects[0].clone()) {
            return;
        }
        let begun = self
            .state
            .faults
            .iter()
            .rev()
            .filter(|it| it.from.is_some_and(|from| from <= time + WATCH_LAG));
        let nodes = Vec::from_iter(
            violation
                .objects
                .iter()
                .filter_map(|it| it.strip_prefix("Node ")),
        );
        let mut faults = Vec::from_iter(begun.enumerate());
        faults.sort_by_cached_key(|(_, it)| {
            !it.targets.iter().any(|it| nodes.contains(&it.as_str()))
        });
        faults.truncate(FAULTS_NAMED);
        faults.sort_by_key(|(age, _)| std::cmp::Reverse(*age));
        self.findings.push(Finding {
            rule: rule.name,
            says: rule.says,
            message: violation.message,
            objects: violation.objects,
            time,
            found: self.state.now,
            faults: faults.into_iter().map(|it| it.1.clone()).collect(),
            last_writer: violation.writer,
        });
    }
}

impl fmt::Display for FaultSpan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} ({} of {})",
            self.id,
            self.kind,
            some_of(&self.targets)
        )
    }
}

/// Up to three names, or else the first and how many more there are.
pub fn some_of(names: &[impl Borrow<str>]) -> String {
    match names {
        [first, _, _, _, ..] => format!("{} and {} more", first.borrow(), names.len() - 1),
        few => few.join(", "),
    }
}
