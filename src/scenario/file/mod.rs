//! The scenario file.

mod action;
mod case;
mod check;
mod find;
mod invariants;
mod manifest;
mod nodes;
mod print;
mod quoting;
mod script;
mod step;
mod target;
#[cfg(test)]
mod tests;
mod values;

use std::path::{Path, PathBuf};

use fauxlet_formats::limits::{MAX_PROBLEMS, MAX_SCENARIO_BYTES, MAX_TEXT_BYTES, MAX_VARS};
use fauxlet_formats::names::ValueName;
use fauxlet_formats::schema::{AnyNumber, Later, schema_of};
use fauxlet_formats::{Content, Field, Fleet, Problem, Problems, Tree};
use schemars::JsonSchema;
use serde::Deserialize;

use self::case::{Cases, Vars};
use self::invariants::WrittenInvariants;
use self::step::Steps;

pub use action::{Action, Deletion, Evict, Heal, Patch, Program, Repeat, Run, Scale};
pub use case::Case;
pub use check::{Calls, Check, Events, Span, Subject};
pub use find::find;
pub use invariants::{ANY_INVARIANT, Invariants};
pub use manifest::{Manifest, read_manifests};
pub use script::EXPORTED;
pub use step::{INDEX, Step};
pub use target::Target;
pub use values::Values;

/// Steps to play on a fleet, with what must come of them.
#[derive(Deserialize, JsonSchema)]
#[schemars(extend("patternProperties" = {r"^(\$schema|x-.*)$": true}))]
#[schemars(extend("allOf" = [{"required": ["fleet", "steps"]}]))]
#[expect(
    dead_code,
    reason = "some parts are read for each case, once their values are put in"
)]
struct Written {
    /// Unset, the file's path.
    #[schemars(length(max = MAX_TEXT_BYTES))]
    name: Option<String>,
    description: Option<String>,
    /// Where its paths start and its commands run, from the file's own folder.
    folder: Option<PathBuf>,
    /// The environment variables that it needs. Without one of them, it is skipped.
    #[serde(default)]
    #[schemars(with = "AnyNumber<ValueName>")]
    env: Vec<String>,
    vars: Option<Later<Vars>>,
    fleet: Option<Later<Fleet>>,
    steps: Option<Later<Steps>>,
    /// The rules whose findings fail a case. Unset, findings are only printed.
    invariants: Option<Later<WrittenInvariants>>,
    cases: Option<Later<Cases>>,
}

/// A file whose every step has been checked for every case.
#[derive(Debug)]
pub struct Scenario {
    pub path: PathBuf,
    pub name: String,
    pub steps: Vec<Step>,
    pub invariants: Option<Invariants>,
    /// Never empty: a file without `cases` has one with no name.
    pub cases: Vec<Case>,
    /// The required environment variables that are not set. With any, every case is skipped.
    pub missing: Vec<String>,
    /// The file as it is written.
    pub tree: Tree,
    folder: PathBuf,
}

impl Scenario {
    /// Whether a document is meant as a scenario, rather than as a fleet or a manifest.
    pub fn is_meant_by(tree: &Tree) -> bool {
        let has = |key| tree.get(key).is_some();
        (has("steps") || has("fleet") || has("cases")) && !(has("kind") && has("metadata"))
    }

    /// It has shapes only; what one step says of another is for [`Self::load`] to check.
    pub fn schema() -> &'static serde_json::Value {
        schema_of::<Written>()
    }

    pub fn load(path: &Path) -> Result<Self, Problems> {
        Self::of_file(Tree::read(path)?, path)
    }

    /// Checks what has been read from `path`.
    pub fn of_file(tree: Tree, path: &Path) -> Result<Self, Problems> {
        Self::decode(tree, path, &|name| std::env::var(name).ok())
    }

    fn decode(
        tree: Tree,
        path: &Path,
        environment: &dyn Fn(&str) -> Option<String>,
    ) -> Result<Self, Problems> {
        let mut problems = Vec::new();
        let outline = tree.decode(|field| {
            let file = field.object::<Written>()?;
            let Written { name, env, folder, .. } = file.decode()?;
            let own = path.parent().filter(|it| !it.as_os_str().is_empty());
            let own = own.unwrap_or(Path::new("."));
            let folder = folder.map_or(own.to_owned(), |it| own.join(it));
            if !folder.is_dir() {
                file.forbid(&["folder"], &format!("{} is not a folder", folder.display()));
            }
            let mut scenario = Self {
                path: path.to_owned(),
                name: name.unwrap_or_else(|| path.display().to_string()),
                steps: file
                    .require("steps")
                    .and_then(Step::outline)
                    .unwrap_or_default(),
                invariants: file.with("invariants", Invariants::decode),
                cases: Vec::new(),
                missing: Vec::new(),
                tree: tree.clone(),
                folder,
            };
            if let Some(Tree { place, content: Content::Null }) = tree.get("invariants") {
                problems.push(place.problem("`invariants` is empty; write `all`, or leave the field out"));
            }
            let env = file.with("env", |field| few_enough(field, env));
            let values = scenario.read_env(env.unwrap_or_default(), environment);
            scenario.cases = Case::decode_all(&file, &scenario, &values, &mut problems);
            if values.is_over_budget() {
                field.report(format!(
                    "with its manifests and values put in, and a copy for each case, the scenario passes the limit of {} MiB; split it",
                    MAX_SCENARIO_BYTES >> 20
                ));
            }
            Some(scenario)
        });
        let outline = outline.map_err(|all| problems.extend(all.list));
        problems.sort();
        problems.dedup();
        outline
            .ok()
            .filter(|_| problems.is_empty())
            .ok_or_else(|| Problems::first_of(problems).in_file(path))
    }

    fn read_env(
        &mut self,
        names: Vec<String>,
        environment: &dyn Fn(&str) -> Option<String>,
    ) -> Values {
        let mut values = Values::with_budget();
        for name in names {
            match environment(&name).filter(|value| !value.is_empty()) {
                Some(value) => values.set_json(&name, value),
                None => {
                    values.promise(&name);
                    self.missing.push(name);
                }
            }
        }
        values
    }

    /// Where its relative paths start, and its commands run.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Its name, with the case's.
    pub fn title(&self, case: &Case) -> String {
        match &case.name {
            Some(name) => format!("{} [{name}]", self.name),
            None => self.name.clone(),
        }
    }
}

/// Gives the value of a part that was decoded by itself, or adds its problems to the file's.
fn collect<T>(part: Result<Option<T>, Problems>, problems: &mut Vec<Problem>) -> Option<T> {
    part.map_err(|all| problems.extend(all.list)).ok().flatten()
}

/// Whether checking more of the file would be wasted. Each case repeats the others' problems.
fn is_hopeless(problems: &mut Vec<Problem>, values: &Values) -> bool {
    if problems.len() >= MAX_PROBLEMS {
        problems.sort();
        problems.dedup();
    }
    problems.len() >= MAX_PROBLEMS || values.is_over_budget()
}

/// The entries of `vars` or `env`, unless there are too many.
fn few_enough<T>(field: &Field, entries: Vec<T>) -> Option<Vec<T>> {
    match entries.len() {
        ..=MAX_VARS => Some(entries),
        count => field.fail(format!("has {count} entries, and the limit is {MAX_VARS}")),
    }
}

/// The items of a list that has from one to `limit`.
fn bounded_items<'a>(field: &Field<'a>, limit: usize) -> Option<Vec<Field<'a>>> {
    match field.items()? {
        items if (1..=limit).contains(&items.len()) => Some(items),
        items => field.fail(format!(
            "has {} entries, and needs from 1 to {limit}",
            items.len()
        )),
    }
}
