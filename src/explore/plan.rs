//! A trial: what is added to the scenario under search, and the plain scenario that this makes.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::time::Duration;

use fauxlet_formats::{Content, Tree, Wish, format_duration};
use serde_json::json;

use super::yaml::{document, reach, tree};

/// What every trial of a search has.
pub struct Subject {
    /// The file without its steps.
    pub head: Tree,
    pub steps: Vec<Tree>,
    /// The places at which faults may come, where place `n` is before step `n`. At the last of each, all recover.
    pub windows: Vec<RangeInclusive<usize>>,
    pub wishes: Vec<Wish>,
    /// The rules whose findings count.
    pub rules: Vec<&'static str>,
    pub settle: Duration,
    /// For how long a program may go on writing after a window's steps, with pauses that look like rest.
    pub linger: Cell<Duration>,
}

impl Subject {
    /// Whether faults may be under way during this step.
    pub fn is_in_window(&self, step: usize) -> bool {
        self.windows
            .iter()
            .any(|it| (*it.start()..*it.end()).contains(&step))
    }
}

/// Steps that a trial has or lacks together.
#[derive(Clone, Debug, PartialEq)]
pub struct Unit {
    pub place: usize,
    pub steps: Vec<Tree>,
    pub role: Role,
    /// What units that are alike have in common, as the kind of a fault.
    pub sort: String,
    /// The built-in workload that it is, or acts on.
    pub workload: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Workload,
    Operation,
    /// With the time that it takes to run its course.
    Fault(Duration),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan(pub Vec<Unit>);

/// How a scenario is made to fail by what a trial has shown.
#[derive(Clone, Debug)]
pub enum Proof {
    Rule(&'static str),
    /// One of its own steps does.
    Step,
    /// A `wait` for what clean runs end with.
    Check(Tree),
}

/// Where a step of a written scenario has come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Subject(usize),
    Unit(usize),
    /// These two end a window, at this place.
    Linger(usize),
    Recovery(usize),
    Proof,
}

pub struct Written {
    pub text: String,
    pub sources: Vec<Source>,
}

/// Time for the cluster to come to rest after a fault's end.
const REST: Duration = Duration::from_secs(10);

impl Plan {
    /// Those of its `fault` steps, in the order of their places.
    pub fn faults(&self) -> Vec<&Tree> {
        let mut units = Vec::from_iter(&self.0);
        units.sort_by_key(|it| it.place);
        let steps = units.into_iter().flat_map(|it| &it.steps);
        steps.filter_map(|it| it.get("fault")).collect()
    }

    /// The same without these units, nor those that act on a workload among them.
    pub fn without(&self, is_out: impl Fn(usize, &Unit) -> bool) -> Self {
        let all = self.0.iter().enumerate();
        let mut kept = Vec::from_iter(all.filter(|it| !is_out(it.0, it.1)).map(|it| it.1.clone()));
        let workloads = kept.iter().filter(|it| it.role == Role::Workload);
        let workloads = Vec::from_iter(workloads.map(|it| it.workload.clone()));
        kept.retain(|it| it.workload.is_none() || workloads.contains(&it.workload));
        Self(kept)
    }

    /// The same with each fault that waits for a write or a change set a step sooner. A program's answer
    /// to one step often comes as the next begins, and so races with a fault that is set between them.
    pub fn sooner(&self, subject: &Subject) -> Self {
        let mut plan = self.clone();
        for unit in &mut plan.0 {
            let mut faults = unit.steps.iter().filter_map(|it| it.get("fault"));
            if faults.any(|it| it.get("write").or(it.get("when")).is_some()) {
                let before = unit.place.checked_sub(1);
                unit.place = (before.filter(|it| subject.is_in_window(*it))).unwrap_or(unit.place);
            }
        }
        plan
    }

    /// With no `proof`, it is held to all rules.
    pub fn write(&self, subject: &Subject, proof: Option<&Proof>) -> Written {
        let recover = |time: Duration| tree(&json!({"recover": format_duration(time + REST)}));
        let (mut steps, mut longest) = (Vec::new(), Duration::ZERO);
        let last = self
            .0
            .iter()
            .map(|it| it.place)
            .fold(subject.steps.len(), usize::max);
        for place in 0..=last {
            for (index, unit) in self.0.iter().enumerate().filter(|it| it.1.place == place) {
                steps.extend(
                    unit.steps
                        .iter()
                        .map(|it| (it.clone(), Source::Unit(index))),
                );
                if let Role::Fault(time) = unit.role {
                    longest = longest.max(time);
                }
            }
            let follows_one = matches!(steps.last(), Some((_, Source::Recovery(_))));
            if subject.windows.iter().any(|it| *it.end() == place) && !follows_one {
                let linger = Some(subject.linger.get()).filter(|it| !it.is_zero());
                let sleep = linger.map(|it| tree(&json!({"sleep": format_duration(it)})));
                steps.extend(sleep.map(|it| (it, Source::Linger(place))));
                steps.push((
                    recover(std::mem::take(&mut longest)),
                    Source::Recovery(place),
                ));
            }
            steps.extend(
                subject
                    .steps
                    .get(place)
                    .map(|it| (it.clone(), Source::Subject(place))),
            );
        }
        let mut file = subject.head.clone();
        let settle = format_duration(subject.settle);
        let invariants = match proof {
            None => json!({"settle": settle}),
            Some(Proof::Rule(rule)) => json!({"only": [rule], "settle": settle}),
            Some(Proof::Step) => json!(null),
            Some(Proof::Check(check)) => {
                if !matches!(steps.last(), Some((_, Source::Recovery(_)))) {
                    steps.push((recover(Duration::ZERO), Source::Proof));
                }
                steps.push((check.clone(), Source::Proof));
                json!(null)
            }
        };
        if !invariants.is_null() {
            reach(&mut file, &["invariants"], invariants);
        }
        let (steps, sources) = steps.into_iter().unzip();
        reach(&mut file, &["steps"], json!([])).content = Content::List(steps);
        Written {
            text: document(&file),
            sources,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_aimed_faults_come_sooner_and_none_leaves_its_window() {
        let subject = Subject {
            head: tree(&json!({})),
            steps: Vec::new(),
            windows: vec![1..=4],
            wishes: Vec::new(),
            rules: Vec::new(),
            settle: REST,
            linger: Cell::default(),
        };
        let unit = |(place, field): (usize, &str)| Unit {
            place,
            steps: vec![tree(&json!({"fault": {field: 1}}))],
            role: Role::Fault(REST),
            sort: String::new(),
            workload: None,
        };
        let plan = |places: [usize; 4]| {
            let units = places.into_iter().zip(["write", "when", "for", "write"]);
            Plan(units.map(unit).collect())
        };
        assert_eq!(plan([3, 4, 3, 1]).sooner(&subject), plan([2, 3, 3, 1]));
    }
}
