//! One run of a scenario's steps, with its own fleet and values.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use fauxlet_formats::limits::{MAX_CASE_STEPS, MAX_CASES, MAX_TEXT_BYTES};
use fauxlet_formats::names::ValueName;
use fauxlet_formats::schema::{Later, Map, extended};
use fauxlet_formats::{
    Content, Entry, Field, Fleet, Kubelet, Object, Problem, Problems, Tree, Version, Wish, quoted,
    shapes, suggestion,
};
use fauxlet_history::RULES;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::action::{Action, Scale, Verb};
use super::invariants::ANY_INVARIANT;
use super::nodes::Nodes;
use super::step::{INDEX, Step};
use super::values::Values;
use super::{Scenario, bounded_items, collect, few_enough, is_hopeless};

/// The values that each run supplies, unless the file has its own of that name.
const BUILT_IN: [&str; 5] = ["dir", "kubeconfig", "namespace", "prefix", "seed"];

/// One run of the steps.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "some parts are read once their values are put in")]
struct Written {
    #[schemars(length(max = MAX_TEXT_BYTES))]
    name: String,
    /// The control plane that it insists on.
    kubernetes: Option<Version>,
    /// Laid over the `kubelet` of each pool.
    kubelet: Option<Later<Kubelet>>,
    vars: Option<Later<Vars>>,
    /// The name of the step whose check must fail, or `invariants`, or the name of one of them.
    fails_at: Option<String>,
}

shapes! {
    pub struct Cases: extended::<Vec<Written>>(json!({"maxItems": MAX_CASES}));
    pub struct Vars: extended::<Map<ValueName, Value>>(json!({"description": "What each `${NAME}` stands for."}));
}

#[derive(Debug, Default)]
pub struct Case {
    pub name: Option<String>,
    /// The control plane that it insists on.
    pub kubernetes: Option<Version>,
    /// The name of the step or the invariant that must fail, or [`ANY_INVARIANT`].
    pub fails_at: Option<String>,
    /// Unset only while a required environment variable is.
    pub fleet: Option<Fleet>,
    pub values: Values,
    /// Whether a step may bring faults on programs, so that each needs a gate.
    pub has_gates: bool,
}

impl Case {
    /// Reads the cases of `file`, and checks the fleet and the steps with the values of each.
    pub(super) fn decode_all(
        file: &Object,
        scenario: &Scenario,
        env: &Values,
        problems: &mut Vec<Problem>,
    ) -> Vec<Self> {
        let shared = with_vars(file, env, problems);
        let objects: Vec<_> = match file.with("cases", |list| bounded_items(list, MAX_CASES)) {
            Some(items) => items
                .iter()
                .filter_map(|item| item.object::<Written>())
                .map(Some)
                .collect(),
            None => vec![None],
        };
        let total = objects.len() * scenario.steps.len();
        if total > MAX_CASE_STEPS {
            let why = format!("that makes {total} steps in all, and the limit is {MAX_CASE_STEPS}");
            file.report("cases", why);
            return Vec::new();
        }
        let steps = scenario.steps.iter().map(|step| &step.tree);
        env.foresee(
            steps.chain(file.get("fleet").map(Field::tree)),
            objects.len(),
        );
        let mut names = BTreeSet::new();
        let mut last = LastFleet::default();
        let decode = |object: Option<Object>| {
            if is_hopeless(problems, env) {
                return None;
            }
            let mut case = Self {
                values: shared.clone(),
                ..Self::default()
            };
            if let Some(object) = &object {
                case.read(object, scenario, problems);
                if case.name.is_some() && !names.insert(case.name.clone()) {
                    object.report("name", "another case has this name");
                }
            }
            let kubelet = object.as_ref().and_then(|object| object.get("kubelet"));
            case.check(
                file,
                kubelet.map(Field::tree),
                scenario,
                &mut last,
                problems,
            );
            if let Some(object) = &object {
                case.check_version(object);
            }
            case.values.lift_budget();
            Some(case)
        };
        objects.into_iter().map_while(decode).collect()
    }

    fn read(&mut self, object: &Object, scenario: &Scenario, problems: &mut Vec<Problem>) {
        if let Some(written) = object.decode::<Written>() {
            (self.name, self.kubernetes) = (Some(written.name), written.kubernetes);
            self.fails_at = written
                .fails_at
                .and_then(|name| fails_at(object.get("failsAt")?, name, scenario));
        }
        self.values = with_vars(object, &self.values, problems);
    }

    fn check_version(&self, object: &Object) {
        if let Some(Err(why)) = self
            .fleet
            .as_ref()
            .map(|it| it.check_version(self.kubernetes))
        {
            object.report("kubernetes", why);
        }
    }

    fn check(
        &mut self,
        file: &Object,
        kubelet: Option<&Tree>,
        scenario: &Scenario,
        last: &mut LastFleet,
        problems: &mut Vec<Problem>,
    ) {
        if let Some(field) = file.require("fleet")
            && let Some(tree) = with_kubelet(field.tree(), kubelet, &self.values)
        {
            let filled = self.values.fill(&tree);
            let fleet = filled.decode(|tree| last.decode(tree, scenario.folder()));
            self.fleet = collect(fleet, problems);
            if let Some(fleet) = self.fleet.as_ref().filter(|_| self.kubernetes.is_none()) {
                field.check(fleet.check_version(fleet.control_plane.kubernetes));
            }
        }
        for name in BUILT_IN {
            if !self.values.has(name) {
                self.values.promise(name);
            }
        }
        // A pool's name may be one of the values that are missing.
        let fleet = self.fleet.as_ref().filter(|_| scenario.missing.is_empty());
        let mut nodes = fleet.map(Nodes::of);
        let mut values = self.values.clone();
        for step in &scenario.steps {
            if is_hopeless(problems, &values) {
                return;
            }
            if let Some(when) = &step.trigger {
                collect(when.check(scenario, nodes.as_ref(), &values), problems);
            }
            // What a `when` saves is for its own fault alone.
            let own = step.trigger.as_ref().and_then(|it| it.saves()).map(|name| {
                let mut own = values.clone();
                own.promise(name);
                own
            });
            let action = step.check(scenario, nodes.as_ref(), own.as_ref().unwrap_or(&values));
            let action = collect(action, problems);
            self.open_gates(action.as_ref());
            // The steps after `failsAt` are not reached.
            let is_last = step.name.is_some() && step.name == self.fails_at;
            let may_scale = step
                .inner
                .iter()
                .chain([step])
                .any(|it| it.may_be(Verb::Scale));
            let last_round = match &action {
                Some(Action::Repeat(repeat)) => repeat.times - 1,
                _ => 0,
            };
            match (&mut nodes, action) {
                (Some(nodes), Some(Action::Scale(Scale { pool, count }))) => {
                    nodes.scale(&pool, count)
                }
                (Some(nodes), _) if is_last || may_scale => nodes.lose_count(),
                _ => {}
            }
            if step
                .inner
                .iter()
                .any(|it| values.has(INDEX) || it.saves() == Some(INDEX))
            {
                problems.push(
                    step.tree
                        .place
                        .problem("`repeat` sets ${index}, so give your own value another name"),
                );
            }
            for inner in &step.inner {
                let mut round = values.clone();
                for index in BTreeSet::from([0, last_round]) {
                    round.set_json(INDEX, index);
                    let action = collect(inner.check(scenario, nodes.as_ref(), &round), problems);
                    self.open_gates(action.as_ref());
                }
                inner.saves().inspect(|name| values.promise(name));
            }
            step.saves().inspect(|name| values.promise(name));
        }
    }
}

impl Case {
    /// Gives a gate to each program that this action may bring a fault on.
    fn open_gates(&mut self, action: Option<&Action>) {
        let (named, is_any): (Vec<_>, _) = match action {
            Some(Action::Fault(fault)) => match &fault.action {
                fauxlet_formats::Action::Program(fault) => (
                    fault.requests().program.as_deref().into_iter().collect(),
                    false,
                ),
                _ => return,
            },
            Some(Action::Chaos(chaos)) => (
                chaos.faults.iter().filter_map(Wish::program).collect(),
                true,
            ),
            _ => return,
        };
        self.has_gates = true;
        let clients = self
            .fleet
            .iter_mut()
            .flat_map(|it| it.control_plane.clients_mut());
        for (component, settings) in clients {
            settings.gate |=
                named.contains(&component.name()) || is_any && settings.binary.is_some();
        }
    }
}

/// The fleet that was decoded last, since cases often have the same one.
#[derive(Default)]
struct LastFleet(Option<(Tree, Result<Fleet, Problems>)>);

impl LastFleet {
    fn decode(&mut self, tree: &Tree, folder: &Path) -> Result<Fleet, Problems> {
        if let Some((last, fleet)) = &self.0
            && last == tree
        {
            return fleet.clone();
        }
        let fleet = tree.decode_at("fleet", |field| Fleet::decode(field, folder));
        self.0 = Some((tree.clone(), fleet.clone()));
        fleet
    }
}

/// `values` and the `vars` of `object`, which may use them.
fn with_vars(object: &Object, values: &Values, problems: &mut Vec<Problem>) -> Values {
    let mut all = values.clone();
    let vars = object.with("vars", |vars| few_enough(vars, vars.entries()?));
    for (name, field) in vars.into_iter().flatten() {
        if is_hopeless(problems, values)
            || !field.has_valid_key(name, |key| key.decode_as::<ValueName, String>())
        {
            continue;
        }
        let filled = values.fill(field.tree());
        let complete = filled.is_complete();
        match collect(filled.decode(|tree| Ok(tree.clone())), problems) {
            Some(tree) if complete => all.set(name, tree),
            _ => all.promise(name),
        }
    }
    all
}

fn fails_at(field: &Field, name: String, scenario: &Scenario) -> Option<String> {
    let steps = &scenario.steps;
    let has_check = |step: &Step| {
        [Verb::Wait, Verb::Hold, Verb::Run, Verb::Evict]
            .into_iter()
            .any(|it| step.may_be(it))
    };
    let rules = scenario
        .invariants
        .iter()
        .flat_map(|it| it.rules.iter().copied().chain([ANY_INVARIANT]));
    match steps.iter().find(|step| step.name.as_ref() == Some(&name)) {
        Some(_) if rules.clone().any(|it| it == name) => {
            field.fail("names both a step and the invariants; rename the step")
        }
        Some(step) => match step.verb? {
            _ if step.inner.iter().chain([step]).any(has_check) => Some(name),
            verb => field.fail(format!(
                "`{}` checks nothing; name a wait, hold, run or evict",
                verb.name()
            )),
        },
        None if rules.clone().any(|it| it == name) => Some(name),
        None if name == ANY_INVARIANT || RULES.iter().any(|it| it.name == name) => {
            field.fail("the scenario's `invariants` must ask for it")
        }
        None => {
            let names: Vec<_> = steps
                .iter()
                .filter_map(|step| step.name.as_deref())
                .chain(rules)
                .collect();
            field.fail(format!(
                "no step has the name {}; {}",
                quoted(&name),
                suggestion(&name, &names)
            ))
        }
    }
}

/// The fleet with a case's `kubelet` laid over that of each pool, unless that passes the budget.
fn with_kubelet(fleet: &Tree, kubelet: Option<&Tree>, values: &Values) -> Option<Tree> {
    let mut fleet = fleet.clone();
    if let Some(kubelet) = kubelet
        && let Content::Map(entries) = &mut fleet.content
        && let Some(pools) = entries.iter_mut().find(|entry| entry.key == "pools")
        && let Content::List(pools) = &mut pools.value.content
    {
        let place = kubelet.place;
        let entry = Entry {
            key: "kubelet".to_owned(),
            place,
            value: kubelet.clone(),
        };
        let patch = Tree {
            place,
            content: Content::Map(vec![entry]),
        };
        for pool in pools {
            values.charge(&patch);
            if values.is_over_budget() {
                return None;
            }
            overlay(pool, &patch);
        }
    }
    Some(fleet)
}

fn overlay(base: &mut Tree, patch: &Tree) {
    let (Content::Map(entries), Content::Map(changes)) = (&mut base.content, &patch.content) else {
        *base = patch.clone();
        return;
    };
    let keys = entries.iter().map(|entry| entry.key.clone());
    let own: BTreeMap<String, usize> = keys.zip(0..).collect();
    for change in changes {
        match own.get(&change.key) {
            Some(&index) => overlay(&mut entries[index].value, &change.value),
            None => entries.push(change.clone()),
        }
    }
}
