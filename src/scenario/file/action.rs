//! What one step does. A kind of step is a variant here, and an arm of the player's `perform`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fauxlet_formats::limits::MAX_NODES;
use fauxlet_formats::names::{DnsLabel, ValueName, Variable};
use fauxlet_formats::schema::{Either, Later, Map, field_names, schema_of, short_for};
use fauxlet_formats::{AnyFault, Chaos, Content, DurationText, Fault, Field, Scalar, Tree, shapes};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use strum::{EnumDiscriminants, EnumString, IntoStaticStr, VariantNames};

use super::check::{Check, Hold, Span, Wait, a_minute};
use super::manifest::{self, Manifest, Manifests};
use super::target::{Choice, Narrowing, Target};
use super::values::Values;
use crate::scenario::typing;

#[derive(Debug, JsonSchema, EnumDiscriminants)]
#[serde(rename_all = "camelCase")]
#[strum_discriminants(
    name(Verb),
    derive(EnumString, IntoStaticStr, VariantNames),
    strum(serialize_all = "camelCase")
)]
pub enum Action {
    /// Creates or updates objects, from files, folders or written out.
    Apply(#[schemars(with = "Manifests")] Vec<Manifest>),
    /// Changes objects.
    Patch(#[schemars(with = "WrittenPatch")] Patch),
    /// Deletes objects, by `kind/name` or by what `apply` takes.
    #[schemars(with = "Either<WrittenDelete, Manifests>")]
    Delete { what: Deletion, grace: Option<u64> },
    /// Evicts pods.
    Evict(#[schemars(with = "WrittenEvict")] Evict),
    /// Breaks something.
    Fault(#[schemars(with = "FaultWhen")] Fault),
    /// Brings random faults, and then has all recover.
    Chaos(Chaos),
    /// Lets faults run their course for up to so long, heals the rest, and waits until the cluster is at rest.
    Recover(#[schemars(with = "DurationText")] Duration),
    /// Ends the fault of an earlier step.
    Heal(Heal),
    /// Sets the size of a pool.
    Scale(Scale),
    /// Waits for a check to pass.
    #[schemars(with = "Wait")]
    Wait { check: Check, within: Duration },
    /// Fails if a check stops passing.
    #[schemars(with = "Hold")]
    Hold { check: Check, span: Span },
    /// Lets time pass.
    Sleep(#[schemars(with = "DurationText")] Duration),
    /// Runs a program to its end.
    Run(Run),
    /// Starts a program, which runs beside the next steps.
    Start(Program),
    /// Carries out steps many times, with `${index}` counting from 0.
    Repeat(Repeat),
}

impl Verb {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Action {
    /// Reads the value of a step's `verb`.
    pub fn decode(verb: Verb, field: &Field, folder: &Path, values: &Values) -> Option<Self> {
        match verb {
            Verb::Apply => manifest::decode(field, folder, values).map(Self::Apply),
            Verb::Patch => patch(field).map(Self::Patch),
            Verb::Delete => delete(field, folder, values),
            Verb::Evict => evict(field).map(Self::Evict),
            Verb::Fault => field.decode().map(Self::Fault),
            Verb::Chaos => Chaos::read(field).map(Self::Chaos),
            Verb::Recover => field.duration().map(Self::Recover),
            Verb::Heal => field.decode().map(Self::Heal),
            Verb::Scale => field.decode().map(Self::Scale),
            Verb::Wait => Check::wait(field).map(|(check, within)| Self::Wait { check, within }),
            Verb::Hold => Check::hold(field).map(|(check, span)| Self::Hold { check, span }),
            Verb::Sleep => field.duration().map(Self::Sleep),
            Verb::Run => field.decode().map(Self::Run),
            Verb::Start => field.decode().map(Self::Start),
            Verb::Repeat => field.decode().map(Self::Repeat),
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = short_for("fault"))]
pub struct Heal {
    /// The name of its step.
    pub fault: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Repeat {
    #[schemars(range(min = 1, max = 1_000_000))]
    pub times: u32,
    /// From the beginning of one round to that of the next. Unset, they follow at once.
    #[serde(default, with = "DurationText")]
    pub every: Duration,
    /// Any but `start` and `repeat`, with no names.
    #[serde(rename = "steps")]
    #[schemars(with = "Option<Later<Vec<BTreeMap<String, Value>>>>")]
    _steps: Option<serde::de::IgnoredAny>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Scale {
    pub pool: String,
    #[schemars(range(max = MAX_NODES))]
    pub count: u32,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = short_for("command"))]
pub struct Program {
    /// A script for `sh`, or a program and its arguments.
    #[schemars(with = "Command")]
    pub command: Vec<String>,
    #[serde(default)]
    #[schemars(with = "Map<Variable, String>")]
    pub env: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    #[serde(flatten)]
    pub program: Program,
    #[serde(default = "five_minutes", with = "DurationText")]
    pub within: Duration,
    /// The code that it must end with.
    #[serde(default)]
    #[schemars(range(min = 0, max = 255))]
    pub exit_code: i32,
    /// The name under which to keep its output.
    #[schemars(with = "Option<ValueName>")]
    pub save: Option<String>,
}

fn five_minutes() -> Duration {
    Duration::from_secs(300)
}

/// A fault that may wait for a check.
fn fault_when() -> Value {
    let mut schema = schema_of::<AnyFault>().clone();
    schema["properties"]["when"] = schema_of::<Wait>().clone();
    schema["properties"]["when"]["description"] = json!("The fault comes when this check passes.");
    for kind in schema["allOf"].as_array_mut().into_iter().flatten() {
        let names = kind["then"]["propertyNames"]["enum"].as_array_mut();
        names.into_iter().for_each(|it| it.push(json!("when")));
    }
    schema
}

shapes! {
    struct FaultWhen: fault_when();
    struct Command: schema_of::<Either<String, Vec<String>>>().clone(), |field| match field.decode()? {
        Either::<String, Vec<_>>::Scalar(script) => Some(vec!["sh".to_owned(), "-c".to_owned(), script]),
        Either::Other(words) if words.is_empty() => field.fail("names no program"),
        Either::Other(words) => Some(words),
    };
}

#[derive(Debug)]
pub struct Patch {
    pub target: Target,
    pub subresource: Option<String>,
    pub content_type: &'static str,
    pub body: Value,
}

#[derive(Deserialize, JsonSchema)]
#[expect(dead_code, reason = "the body is typed as kubectl would")]
struct WrittenPatch {
    #[serde(flatten)]
    choice: Choice,
    #[schemars(with = "Option<DnsLabel>")]
    subresource: Option<String>,
    /// A JSON merge patch.
    merge: Option<Later<BTreeMap<String, Value>>>,
    /// A strategic merge patch.
    strategic: Option<Later<BTreeMap<String, Value>>>,
    /// A JSON patch.
    json: Option<Later<Vec<BTreeMap<String, Value>>>>,
}

fn patch(field: &Field) -> Option<Patch> {
    if let Content::Scalar(_) = field.tree().content {
        return field.expected("a map, as {target: pod/web, merge: {...}}");
    }
    let object = field.object::<WrittenPatch>()?;
    let WrittenPatch {
        choice,
        subresource,
        ..
    } = object.decode()?;
    let target = choice.target(&object);
    let format = object.one_of(&["merge", "strategic", "json"])?;
    let body = object.get(format)?;
    let content_type = match format {
        "json" => body.items().and(Some("application/json-patch+json")),
        "merge" => body.entries().and(Some("application/merge-patch+json")),
        _ => body
            .entries()
            .and(Some("application/strategic-merge-patch+json")),
    };
    Some(Patch {
        target: target?,
        subresource,
        content_type: content_type?,
        body: typing::json(body)?,
    })
}

/// What a `delete` names.
#[derive(Debug)]
pub enum Deletion {
    Manifests(Vec<Manifest>),
    /// With the folder of that name, if there is one. It is meant if the cluster has no such kind.
    Target(Target, Option<PathBuf>),
}

#[derive(JsonSchema)]
#[schemars(transform = short_for("target"))]
struct WrittenDelete {
    #[serde(flatten)]
    _choice: Choice,
    #[serde(flatten)]
    _haste: Haste,
}

#[derive(Deserialize, JsonSchema)]
struct Haste {
    /// Allows no grace period.
    #[serde(default)]
    force: bool,
    /// In place of the object's own grace period.
    #[serde(default, with = "DurationText")]
    grace: Option<Duration>,
}

fn delete(field: &Field, folder: &Path, values: &Values) -> Option<Action> {
    let whole = field.tree();
    let named = whole.get("target").or(whole.get("get"));
    let is_narrowed = field_names::<Narrowing>()
        .iter()
        .any(|key| whole.get(key).is_some());
    let is_manifests = !is_narrowed && names_manifests(named.unwrap_or(whole), folder);
    if is_manifests && named.is_none() {
        let what = Deletion::Manifests(manifest::decode(field, folder, values)?);
        return Some(Action::Delete { what, grace: None });
    }
    let object = field.object::<WrittenDelete>()?;
    let grace = match object.decode()? {
        Haste { force: true, .. } => {
            object.forbid(&["grace"], "cannot go with `force`, which allows none");
            Some(0)
        }
        Haste {
            grace: Some(grace), ..
        } if grace.subsec_nanos() > 0 || grace.is_zero() => object
            .get("grace")?
            .expected("whole seconds, from 1s; for none, write `force: true`"),
        Haste { grace, .. } => grace.map(|grace| grace.as_secs()),
    };
    let what = if is_manifests {
        let named = object.get(object.one_of(&["target", "get"])?)?;
        Deletion::Manifests(manifest::decode(named, folder, values)?)
    } else {
        let target = object.decode::<Choice>()?.target(&object)?;
        let path = Some(folder.join(target.to_string()));
        Deletion::Target(target, path.filter(|path| !is_narrowed && path.is_dir()))
    };
    Some(Action::Delete { what, grace })
}

/// Whether this is what `apply` takes, rather than `kind/name`.
fn names_manifests(tree: &Tree, folder: &Path) -> bool {
    let Content::Scalar(Scalar { text, .. }) = &tree.content else {
        return matches!(tree.content, Content::List(_)) || tree.get("apiVersion").is_some();
    };
    let path = folder.join(text);
    match text.split('/').collect::<Vec<_>>()[..] {
        [""] => false,
        ["" | "." | "..", ..] | [_, .., ""] => true,
        // A ConfigMap's name may well end in `.yaml`.
        [_, _] => path.is_file(),
        _ => path.exists() || manifest::is_document(&path),
    }
}

#[derive(Debug)]
pub struct Evict {
    pub target: Target,
    pub within: Duration,
    pub refused: bool,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = short_for("target"))]
struct WrittenEvict {
    #[serde(flatten)]
    choice: Choice,
    /// How long it tries.
    #[serde(default = "a_minute", with = "DurationText")]
    within: Duration,
    /// Expects a disruption budget to forbid it.
    #[serde(default)]
    refused: bool,
}

fn evict(field: &Field) -> Option<Evict> {
    let object = field.object::<WrittenEvict>()?;
    let WrittenEvict {
        choice,
        within,
        refused,
    } = object.decode()?;
    let target = choice.target(&object)?;
    if !["po", "pod", "pods"].contains(&target.kind.to_lowercase().as_str()) {
        return field.fail("only pods can be evicted");
    }
    Some(Evict {
        target,
        within,
        refused,
    })
}
