//! Draws the next trial, from nothing or from one that has reached new states.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use fauxlet_formats::{Action, Fault, ProgramFault, Tree, format_duration};
use serde_json::{Value, json};

use super::built_in::{HEALED, LASTING, Library, SET_UP};
use super::plan::{Plan, Role, Subject, Unit};
use super::trace::{Aim, Moment, Trace};
use super::yaml::{name_of, reach, tree};

/// A fault of this length has its node given up, and that node's pods evicted.
pub const LONG: Duration = Duration::from_secs(12);
/// For programs that wait a while longer before they give a node up.
const VERY_LONG: Duration = Duration::from_secs(40);
/// The most that a scenario gets. The built-in workloads bear one more.
const MOST_FAULTS: usize = 3;

pub struct Drawer {
    pub rng: fastrand::Rng,
    pub library: Option<Library>,
    /// Faults that fit the fleet, each with its repair.
    pub fitting: Vec<Vec<Fault>>,
    pub aims: BTreeSet<Aim>,
    pub states: BTreeSet<u64>,
    /// Trials that have reached new states, each with how many more children it may have, and its own aims.
    promising: Vec<(Plan, usize, BTreeSet<Aim>)>,
    /// How often each kind of fault has had each aim.
    tried: BTreeMap<(String, Aim), u32>,
    /// The sorts of the units of each finding. A trial that has them all would only find it again.
    pub known: Vec<BTreeSet<String>>,
}

impl Drawer {
    pub fn new(seed: u64, library: Option<Library>) -> Self {
        Self {
            rng: fastrand::Rng::with_seed(seed),
            library,
            fitting: Vec::new(),
            aims: BTreeSet::new(),
            states: BTreeSet::new(),
            promising: Vec::new(),
            tried: BTreeMap::new(),
            known: Vec::new(),
        }
    }

    /// Takes in what a trial has shown.
    pub fn learn(&mut self, plan: &Plan, trace: &Trace) {
        let new = trace
            .states
            .iter()
            .filter(|it| self.states.insert(**it))
            .count();
        if self.library.is_some() {
            self.aims.extend(trace.aims.iter().cloned());
        }
        if new > 0 && !plan.faults().is_empty() {
            self.promising
                .push((plan.clone(), new.isqrt().min(3), trace.aims.clone()));
        }
    }

    /// One with no faults.
    pub fn clean(&mut self) -> Plan {
        Plan(
            self.library
                .as_ref()
                .map_or(Vec::new(), |it| it.draw_workloads(&mut self.rng)),
        )
    }

    pub fn next(&mut self, subject: &Subject) -> Plan {
        let mut plan = Plan::default();
        for _ in 0..10 {
            plan = match self.rng.u8(..3) {
                0 if !self.promising.is_empty() => self.child(subject),
                _ => self.fresh(subject),
            };
            let sorts = BTreeSet::from_iter(plan.0.iter().map(|it| it.sort.clone()));
            // One fault alone may bring out several bugs of a program.
            let is_known = |it: &BTreeSet<_>| self.library.is_some() && it.is_subset(&sorts);
            if !self.known.iter().any(is_known) {
                break;
            }
        }
        plan
    }

    fn fresh(&mut self, subject: &Subject) -> Plan {
        let (mut plan, aims) = (self.clean(), self.aims.clone());
        let place = self.library.as_ref().map(|_| {
            if self.rng.u8(..3) == 0 {
                LASTING
            } else {
                HEALED
            }
        });
        for _ in 0..self
            .rng
            .usize(2..=MOST_FAULTS + usize::from(place.is_some()))
        {
            self.add_fault(&mut plan, subject, &aims, place);
        }
        place.inspect(|place| {
            (0..self.rng.u8(2..=5)).for_each(|_| self.add_operation(&mut plan, *place))
        });
        plan
    }

    /// Keeps most of a promising trial, and aims a new fault at what that one has shown.
    fn child(&mut self, subject: &Subject) -> Plan {
        let index = self.rng.usize(..self.promising.len());
        let (parent, children, aims) = self.promising.swap_remove(index);
        let faults = parent
            .0
            .iter()
            .enumerate()
            .filter(|it| matches!(it.1.role, Role::Fault(_)));
        let dropped = self.rng.choice(Vec::from_iter(faults.map(|it| it.0)));
        let is_full = parent.faults().len() >= MOST_FAULTS;
        let mut plan = parent.without(|index, _| is_full && Some(index) == dropped);
        let place = plan.0.iter().map(|it| it.place).fold(HEALED, usize::max);
        let place = self.library.as_ref().map(|_| place);
        self.add_fault(&mut plan, subject, &aims, place);
        place.inspect(|place| self.add_operation(&mut plan, *place));
        self.promising
            .extend((children > 1).then_some((parent, children - 1, aims)));
        plan
    }

    fn add_operation(&mut self, plan: &mut Plan, place: usize) {
        let Some(library) = &self.library else { return };
        let unit = library.draw_operation(&mut self.rng, &workloads(plan), place);
        self.insert(plan, unit);
    }

    /// Anywhere after the workloads.
    fn insert(&mut self, plan: &mut Plan, unit: Unit) {
        let first = workloads(plan).len();
        plan.0.insert(self.rng.usize(first..=plan.0.len()), unit);
    }

    /// At the `given` place, or else at that of its aim.
    fn add_fault(
        &mut self,
        plan: &mut Plan,
        subject: &Subject,
        aims: &BTreeSet<Aim>,
        given: Option<usize>,
    ) {
        let Some(faults) = self.rng.choice(&self.fitting).cloned() else {
            return;
        };
        if plan.faults().len() + faults.len() > MOST_FAULTS + usize::from(given.is_some()) {
            return;
        }
        let (action, own) = (&faults[0].action, workloads(plan));
        let workload_of = |moment: &Moment| match moment {
            Moment::Pod { selector, .. } => own
                .iter()
                .find(|it| {
                    selector
                        .split(',')
                        .any(|label| label == format!("app={it}"))
                })
                .map(|it| (*it).clone()),
            _ => None,
        };
        let (lot, is_built_in) = (self.rng.u8(..10), given.is_some());
        let suits = |(_, moment): &&Aim| match (action, moment) {
            (
                Action::Program(ProgramFault::ProgramKill(_) | ProgramFault::WriteError { .. }),
                Moment::Write { nth, .. },
            ) => !is_built_in || *nth <= 3,
            (
                Action::Program(ProgramFault::ProgramKill(_) | ProgramFault::WriteError { .. }),
                _,
            ) => false,
            (Action::Program(_), moment) => matches!(moment, Moment::Watch { .. }) && lot < 8,
            (_, Moment::Pod { phase, .. }) => {
                let is_there = !is_built_in || workload_of(moment).is_some() && phase == "Running";
                action.has_nodes() && lot < 7 && is_there && (phase == "Running" || lot < 2)
            }
            (_, Moment::Change { .. }) => lot == 7 || !action.has_nodes() && lot < 7,
            _ => false,
        };
        let mut suitable = Vec::from_iter(
            aims.iter()
                .filter(suits)
                .filter(|it| is_allowed(subject, action, &it.1)),
        );
        self.rng.shuffle(&mut suitable);
        let sort = sort_of(&json!(faults[0]));
        let key = |aim: &Aim| (sort.clone(), aim.clone());
        let aim = suitable
            .into_iter()
            .min_by_key(|it| self.tried.get(&key(it)).copied());
        aim.inspect(|it| *self.tried.entry(key(it)).or_default() += 1);
        let windows = subject.windows.iter().flat_map(Clone::clone);
        let anywhere = self.rng.choice(Vec::from_iter(windows)).unwrap_or(0);
        let place = match (given, aim) {
            (Some(HEALED), _) if self.rng.u8(..10) == 0 => SET_UP,
            (Some(place), _) => place,
            // A watch can lag, and a pod's node can fail, at any later time too.
            (None, Some((place, Moment::Watch { .. } | Moment::Pod { .. }))) if self.rng.bool() => {
                anywhere.max(*place)
            }
            (None, aim) => aim.map_or(anywhere, |it| it.0),
        };
        let place = place.max(after_start(subject, action, aim.map(|it| &it.1)));
        if given.is_none() && !subject.windows.iter().any(|it| it.contains(&place)) {
            return;
        }
        let (steps, time) = self.write(
            &faults,
            aim.map(|it| &it.1),
            subject,
            given == Some(LASTING),
        );
        let unit = Unit {
            place,
            steps,
            role: Role::Fault(time),
            sort,
            workload: aim.and_then(|it| workload_of(&it.1)),
        };
        self.insert(plan, unit);
    }

    /// Gives its steps, and the time that they take. Of faults that `last`, none is repaired.
    fn write(
        &mut self,
        faults: &[Fault],
        moment: Option<&Moment>,
        subject: &Subject,
        last: bool,
    ) -> (Vec<Tree>, Duration) {
        let (mut steps, mut longest) = (Vec::new(), Duration::ZERO);
        for fault in faults.iter().take(if last { 1 } else { 2 }) {
            let mut written = json!(fault);
            let is_given = subject.wishes.iter().any(|it| {
                it.fields["kind"] == fault.action.kind() && it.fields.contains_key("for")
            });
            let lasts = fault.lasts.map(|drawn| match self.rng.u8(..20) {
                _ if is_given || fault.action.ends_by_itself() && self.rng.bool() => {
                    drawn.sample(&mut self.rng)
                }
                0 if self.library.is_none() && fault.action.has_nodes() => VERY_LONG,
                0..8 if fault.action.has_nodes() => LONG,
                _ => drawn.min,
            });
            let lasts = lasts
                .filter(|_| !last || fault.action.ends_by_itself() || !fault.action.has_nodes());
            written["for"] = json!(lasts.map(format_duration));
            longest = longest.max(lasts.unwrap_or_default() + fault.after.max);
            moment.inspect(|it| aim(&mut written, it));
            if let Value::Object(fields) = &mut written {
                let is_noise = |key: &str, it: &Value| {
                    *it == false
                        || key == "skip" && *it == 0
                        || key == "message"
                            && it.as_str().is_some_and(|it| it.ends_with("injected fault"))
                };
                fields.retain(|key, it| !is_noise(key, it));
            }
            steps.push(tree(&json!({"fault": written})));
        }
        if self.library.is_some() && (last || self.rng.bool()) {
            steps.push(tree(&json!({"sleep": if last { "2s" } else { "1s" }})));
        }
        (steps, longest)
    }
}

/// The first place at which the program of a fault runs, if that is one of the scenario's.
fn after_start(subject: &Subject, action: &Action, moment: Option<&Moment>) -> usize {
    let name = match (action, moment) {
        (_, Some(Moment::Write { program, .. } | Moment::Watch { program, .. })) => Some(program),
        (Action::Program(fault), _) => fault.requests().program.as_ref(),
        _ => return 0,
    };
    let is_it = |step: &Tree| name.is_none_or(|name| name_of(step) == Some(name));
    let mut steps = subject.steps.iter();
    steps
        .position(|it| it.get("start").is_some() && is_it(it))
        .map_or(0, |it| it + 1)
}

fn workloads(plan: &Plan) -> Vec<&String> {
    let own = plan.0.iter().filter(|it| it.role == Role::Workload);
    own.map(|it| &it.sort).collect()
}

fn sort_of(fault: &Value) -> String {
    let telling = ["kind", "graceful", "takesEffect", "type", "component"].map(|it| &fault[it]);
    json!(telling).to_string()
}

/// Whether the scenario's `faults` leave a fault of this kind free to have this aim.
fn is_allowed(subject: &Subject, action: &Action, moment: &Moment) -> bool {
    let mut wishes = subject
        .wishes
        .iter()
        .filter(|it| it.fields["kind"] == action.kind());
    wishes.any(|wish| {
        let mut aimed = json!({"kind": action.kind()});
        aim(&mut aimed, moment);
        let fixes_nodes = fauxlet_formats::CHOOSERS
            .iter()
            .any(|it| wish.fields.contains_key(*it));
        let agrees = |(key, given): (&String, &Value)| aimed.get(key).is_none_or(|it| it == given);
        wish.fields.iter().all(agrees) && !(fixes_nodes && aimed.get("nodes").is_some())
    })
}

/// The same plan with its faults on nodes aimed at a pod of a built-in workload, wherever the scheduler puts that.
pub fn aimed_at(plan: &Plan, workload: &str) -> Plan {
    let moment = Moment::Pod {
        namespace: "default".to_owned(),
        selector: format!("app={workload}"),
        phase: "Running".to_owned(),
    };
    let (mut plan, mut aimed) = (plan.clone(), json!({"kind": "container-exit"}));
    aim(&mut aimed, &moment);
    let steps = plan.0.iter_mut().flat_map(|it| &mut it.steps);
    let faults = steps.filter_map(|it| it.get_mut("fault"));
    for fault in faults.filter(|it| it.get("nodes").is_some()) {
        let labels = fault.get("labels").map(|_| "labels");
        for key in ["nodes", "when"].into_iter().chain(labels) {
            *reach(fault, &[key], json!(null)) = tree(&aimed[key]);
        }
    }
    plan
}

/// Makes a fault wait for a moment.
fn aim(fault: &mut Value, moment: &Moment) {
    let some = |text: &String| json!(Some(text).filter(|it| !it.is_empty()));
    let own = |namespace: &String| {
        some(namespace)
            .as_str()
            .filter(|it| *it != "default")
            .map(str::to_owned)
    };
    let fields = match moment {
        Moment::Write {
            program,
            objects,
            verb,
            nth,
        } => json!({"program": program, "objects": objects, "verb": verb, "write": nth}),
        Moment::Watch { program, objects } => json!({"program": program, "objects": objects}),
        Moment::Pod {
            namespace,
            selector,
            phase,
        } => {
            if fault["kind"] == "container-exit" {
                fault["labels"] = some(selector);
            }
            json!({"nodes": ["${node}"], "when": {
                "get": "pods", "namespace": own(namespace), "selector": some(selector), "fields": format!("status.phase={phase}"),
                "path": ".spec.nodeName", "exists": true, "save": "node",
            }})
        }
        Moment::Change {
            kind,
            namespace,
            path,
            value,
        } => json!({"when": {
            "get": kind, "namespace": own(namespace), "path": path, "equals": some(&value.replace("${", "$${")), "exists": true,
        }}),
    };
    for (key, value) in fields.as_object().into_iter().flatten() {
        fault[key] = value.clone();
    }
}

#[cfg(test)]
mod tests {
    use super::super::yaml::flow;
    use super::*;

    #[test]
    fn only_faults_on_nodes_are_aimed_at_a_workload() {
        let faults = [
            json!({"kind": "reboot", "nodes": ["node-2"]}),
            json!({"kind": "watch-lag"}),
            json!({"kind": "container-exit", "labels": "app=db", "nodes": ["node-2"]}),
        ];
        let plan = Plan(vec![Unit {
            place: HEALED,
            steps: Vec::from_iter(faults.iter().map(|it| tree(&json!({"fault": it})))),
            role: Role::Fault(LONG),
            sort: String::new(),
            workload: None,
        }]);
        let aimed = Vec::from_iter(aimed_at(&plan, "web").faults().into_iter().map(flow));
        let reboot = r#"{kind: reboot, nodes: ["${node}"], when: {get: pods, exists: true, fields: status.phase=Running, path: ".spec.nodeName", save: node, selector: app=web}}"#;
        let exit = reboot.replace("reboot", "container-exit, labels: app=web");
        assert_eq!(aimed, [reboot, "{kind: watch-lag}", &exit]);
    }
}
