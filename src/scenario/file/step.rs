//! A step as it is written. It is decoded once to check it, and again when its values are known.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use fauxlet_formats::arguments::{Takes, report_splits};
use fauxlet_formats::limits::MAX_STEPS;
use fauxlet_formats::{Content, Field, Problems, Tree, nearest, quoted, suggestion};

use super::action::{Action, VERBS};
use super::check::one_of;
use super::nodes::Nodes;
use super::values::Values;
use super::{Scenario, bounded_items, script};

#[derive(Debug)]
pub struct Step {
    /// From 0.
    pub index: usize,
    pub name: Option<String>,
    /// Empty if the step is too wrong to tell.
    pub verb: &'static str,
    pub(super) tree: Tree,
}

impl Step {
    /// Reads the name and the verb of each step.
    pub(super) fn outline(list: &Field) -> Option<Vec<Self>> {
        let mut names = BTreeSet::new();
        let outline = |(index, field): (usize, &Field)| {
            let object = field.object(&[&["name"], &VERBS[..]].concat())?;
            let name = object.with("name", Field::short_text);
            if name.is_some() && !names.insert(name.clone()) {
                object.report("name", "another step has this name");
            }
            // A misspelt verb has already been reported, as an unknown field.
            let keys = field.entries()?;
            let misspelt = keys.iter().any(|(key, _)| {
                *key != "name" && !VERBS.contains(key) && nearest(key, VERBS).is_some()
            });
            let verb = if misspelt {
                None
            } else {
                one_of(&object, &VERBS)
            };
            if let Some(verb @ ("apply" | "patch" | "run" | "start")) = verb
                && let Some(field) = object.get(verb)
            {
                report_splits(
                    field,
                    ["run", "start"].contains(&verb).then_some(Takes::Command),
                );
            }
            Some(Self {
                index,
                name,
                verb: verb.unwrap_or_default(),
                tree: field.tree().clone(),
            })
        };
        Some(
            bounded_items(list, MAX_STEPS)?
                .iter()
                .enumerate()
                .filter_map(outline)
                .collect(),
        )
    }

    pub fn line(&self) -> u32 {
        self.tree.place.line
    }

    /// The name under which it keeps a value.
    pub(super) fn saves(&self) -> Option<&str> {
        let Content::Map(entries) = &self.tree.content else {
            return None;
        };
        match &entries
            .iter()
            .find_map(|entry| entry.value.get("save"))?
            .content
        {
            Content::Scalar(name) => Some(&name.text),
            _ => None,
        }
    }

    /// What it does, given every value that it uses.
    pub fn action(&self, folder: &Path, values: &Values) -> Result<Action, Problems> {
        let action = self.decode(values, |field| {
            Action::decode(self.verb, field, folder, values)
        })?;
        action.ok_or_else(|| self.tree.place.problem("a value is missing").into())
    }

    /// Checks all that can be checked before the run.
    pub(super) fn check(
        &self,
        scenario: &Scenario,
        nodes: Option<&Nodes>,
        values: &Values,
    ) -> Result<Option<Action>, Problems> {
        if self.verb.is_empty() {
            return Ok(None);
        }
        self.decode(values, |field| {
            self.check_steps_named(field, &scenario.steps);
            nodes.inspect(|nodes| self.check_nodes_named(field, nodes));
            Action::decode(self.verb, field, scenario.folder(), values)
        })
    }

    fn decode<T>(
        &self,
        values: &Values,
        read: impl FnOnce(&Field) -> Option<T>,
    ) -> Result<Option<T>, Problems> {
        let mut tree = self.tree.clone();
        script::protect(&mut tree, values)?;
        let path = format!("steps[{}]", self.index);
        let read_step = |step: &Field| read(step.open_object()?.require(self.verb)?);
        values
            .fill(&tree)
            .decode(|tree| tree.decode_at(&path, read_step))
    }

    fn check_steps_named(&self, field: &Field, steps: &[Self]) {
        let refer = |name: Option<Field>, what: &str, fits: &dyn Fn(&Self) -> bool| {
            let Some((field, name)) = name.and_then(|field| Some((field.clone(), field.text()?)))
            else {
                return;
            };
            let fitting = steps.iter().filter(|step| fits(step));
            let names: Vec<_> = fitting.filter_map(|step| step.name.as_deref()).collect();
            if !names.contains(&name) {
                field.report(format!(
                    "no {what} has the name {}; {}",
                    quoted(name),
                    suggestion(name, &names)
                ));
            }
        };
        let earlier =
            |verb| move |step: &Self| step.index < self.index && [verb, ""].contains(&step.verb);
        match self.verb {
            "heal" => {
                let name = match field.tree().content {
                    Content::Map(_) => child(field, "fault"),
                    _ => Some(field.clone()),
                };
                refer(name, "earlier `fault`", &earlier("fault"));
            }
            "wait" | "hold" => {
                refer(child(field, "fault"), "earlier `fault`", &earlier("fault"));
                refer(child(field, "output"), "earlier `start`", &earlier("start"));
                refer(child(field, "until"), "later step", &|step| {
                    step.index > self.index
                });
            }
            _ => {}
        }
    }

    fn check_nodes_named(&self, field: &Field, nodes: &Nodes) {
        if !["fault", "scale", "wait", "hold"].contains(&self.verb) {
            return;
        }
        child(field, "pool").inspect(|pool| nodes.check_pool(pool, self.verb == "fault"));
        for names in ["node", "nodes"].iter().filter_map(|key| child(field, key)) {
            names.one_or_more(|name| name.name(|name| nodes.check_name(name)));
        }
    }
}

/// A field of a map, with no complaint about any other value.
fn child<'a>(field: &Field<'a>, key: &str) -> Option<Field<'a>> {
    field.tree().get(key)?;
    field.open_object()?.get(key).cloned()
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "step {} ({})",
            self.index + 1,
            self.name.as_deref().unwrap_or(self.verb)
        )
    }
}
