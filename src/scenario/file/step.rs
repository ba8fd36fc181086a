//! A step as it is written. It is decoded once to check it, and again when its values are known.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use fauxlet_formats::arguments::{Takes, report_splits};
use fauxlet_formats::limits::{MAX_STEPS, MAX_TEXT_BYTES};
use fauxlet_formats::schema::{fields, items, schema_of};
use fauxlet_formats::{Content, Field, Problems, Tree, nearest, quoted, shapes, suggestion};
use serde_json::{Map, Value, json};
use strum::VariantNames;

use super::action::{Action, Verb};
use super::nodes::Nodes;
use super::values::Values;
use super::{Scenario, bounded_items, script};

shapes! {
    pub struct Steps: json!({"type": "array", "items": schema_of::<Written>(), "maxItems": MAX_STEPS});
    struct Written: json!({"type": "object", "properties": step_fields()});
    struct Name: json!({"type": "string", "maxLength": MAX_TEXT_BYTES});
}

/// A name, and each verb with the description of its variant.
fn step_fields() -> Map<String, Value> {
    let mut all = Map::from_iter([("name".to_owned(), schema_of::<Name>().clone())]);
    for variant in items(&schema_of::<Action>()["oneOf"]) {
        for (verb, schema) in fields(variant) {
            all.entry(verb).or_insert(schema.clone())["description"] =
                variant["description"].clone();
        }
    }
    all
}

/// The value that counts the rounds of a `repeat`.
pub const INDEX: &str = "index";

#[derive(Debug)]
pub struct Step {
    /// From 0. One within a `repeat` has that of the `repeat`.
    pub index: usize,
    pub name: Option<String>,
    /// Unset if the step is too wrong to tell.
    pub(super) verb: Option<Verb>,
    /// Without the steps of a `repeat`, which are `inner`.
    pub(super) tree: Tree,
    pub inner: Vec<Step>,
    /// The `when` of a `fault`, as a `wait`. It too is not in `tree`.
    pub trigger: Option<Box<Step>>,
    /// What `tree` has its action under.
    key: &'static str,
    /// Its place in the file, as `steps[2]`.
    path: String,
}

impl Step {
    /// Reads the name and the verb of each step.
    pub(super) fn outline(list: &Field) -> Option<Vec<Self>> {
        let mut names = BTreeSet::new();
        let outline = |(index, field): (usize, &Field)| {
            let object = field.object::<Written>()?;
            let name = object.with("name", Field::decode_as::<Name, String>);
            if name.is_some() && !names.insert(name.clone()) {
                object.report("name", "another step has this name");
            }
            // A misspelt verb has already been reported, as an unknown field.
            let verbs = Verb::VARIANTS;
            let is_misspelt = |key| {
                key != "name"
                    && !verbs.contains(&key)
                    && nearest(key, verbs.iter().copied()).is_some()
            };
            let verb = match object.fields().any(|(key, _)| is_misspelt(key)) {
                true => None,
                false => object.one_of(verbs).and_then(|verb| verb.parse().ok()),
            };
            if let Some(verb @ (Verb::Apply | Verb::Patch | Verb::Run | Verb::Start)) = verb {
                let takes = matches!(verb, Verb::Run | Verb::Start).then_some(Takes::Command);
                report_splits(object.get(verb.name())?, takes);
            }
            let (tree, path) = (field.tree().clone(), format!("steps[{index}]"));
            let mut step = Self {
                index,
                name,
                verb,
                tree,
                inner: Vec::new(),
                trigger: None,
                key: verb.map_or("", Verb::name),
                path,
            };
            if let Some(when) = object.with("fault", |it| child(it, "when")) {
                child(&when, "within")
                    .inspect(|it| it.report("a `when` waits until its fault is healed"));
                step.take_trigger();
            }
            if verb == Some(Verb::Repeat) {
                step.take_inner(object.get("repeat")?);
            }
            Some(step)
        };
        Some(
            bounded_items(list, MAX_STEPS)?
                .iter()
                .enumerate()
                .filter_map(outline)
                .collect(),
        )
    }

    fn take_inner(&mut self, repeat: &Field) -> Option<()> {
        let list = repeat.open_object()?.require("steps")?.clone();
        for item in list.items()? {
            let until = child(&item, "hold").and_then(|hold| child(&hold, "until"));
            let when = child(&item, "fault").and_then(|fault| child(&fault, "when"));
            let lasting = ["name", "start", "repeat", "chaos"]
                .into_iter()
                .filter_map(|key| child(&item, key));
            lasting
                .chain(until)
                .chain(when)
                .for_each(|it| it.report("cannot stand within a `repeat`"));
        }
        self.inner = Self::outline(&list)?;
        for inner in &mut self.inner {
            (inner.index, inner.path) =
                (self.index, format!("{}.repeat.{}", self.path, inner.path));
        }
        self.tree.get_mut("repeat")?.take("steps").map(drop)
    }

    fn take_trigger(&mut self) -> Option<()> {
        let when = self.tree.get_mut("fault")?.take("when")?;
        self.trigger = Some(Box::new(Self {
            index: self.index,
            name: None,
            verb: Some(Verb::Wait),
            tree: Tree {
                place: when.place,
                content: Content::Map(vec![when]),
            },
            inner: Vec::new(),
            trigger: None,
            key: "when",
            path: format!("{}.fault", self.path),
        }));
        Some(())
    }

    pub fn verb(&self) -> &'static str {
        self.key
    }

    /// What faults call the program of a `start`.
    pub fn program(&self) -> String {
        (self.name.clone()).unwrap_or_else(|| format!("step-{}", self.index + 1))
    }

    pub(super) fn may_be(&self, verb: Verb) -> bool {
        self.verb.is_none_or(|own| own == verb)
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
        let action = self.decode(values, |verb, field| {
            Action::decode(verb, field, folder, values)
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
        self.decode(values, |verb, field| {
            self.check_steps_named(field, &scenario.steps);
            nodes.inspect(|nodes| self.check_nodes_named(field, nodes));
            Action::decode(verb, field, scenario.folder(), values)
        })
    }

    fn decode<T>(
        &self,
        values: &Values,
        read: impl FnOnce(Verb, &Field) -> Option<T>,
    ) -> Result<Option<T>, Problems> {
        let Some(verb) = self.verb else {
            return Ok(None);
        };
        let mut tree = self.tree.clone();
        script::protect(&mut tree, values)?;
        let read_step = |step: &Field| read(verb, step.open_object()?.require(self.key)?);
        values
            .fill(&tree)
            .decode(|tree| tree.decode_at(&self.path, read_step))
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
        let earlier = |verb| move |step: &Self| step.index < self.index && step.may_be(verb);
        match self.verb {
            Some(Verb::Heal) => {
                let name = match field.tree().content {
                    Content::Map(_) => child(field, "fault"),
                    _ => Some(field.clone()),
                };
                refer(name, "earlier `fault`", &earlier(Verb::Fault));
            }
            Some(Verb::Chaos) => refer(child(field, "until"), "later step", &|step| {
                step.index > self.index
            }),
            Some(Verb::Fault) => {
                let is_own =
                    |it: &Field| !matches!(it.text(), Some("scheduler" | "controllerManager"));
                let program = child(field, "program").filter(is_own);
                refer(program, "earlier `start`", &earlier(Verb::Start));
            }
            Some(Verb::Wait | Verb::Hold) => {
                refer(
                    child(field, "fault"),
                    "earlier `fault`",
                    &earlier(Verb::Fault),
                );
                refer(
                    child(field, "output"),
                    "earlier `start`",
                    &earlier(Verb::Start),
                );
                refer(child(field, "until"), "later step", &|step| {
                    step.index > self.index
                });
            }
            _ => {}
        }
    }

    fn check_nodes_named(&self, field: &Field, nodes: &Nodes) {
        if !matches!(
            self.verb,
            Some(Verb::Fault | Verb::Scale | Verb::Wait | Verb::Hold)
        ) {
            return;
        }
        child(field, "pool").inspect(|pool| nodes.check_pool(pool, self.verb == Some(Verb::Fault)));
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
            self.name.as_deref().unwrap_or(self.verb())
        )
    }
}
