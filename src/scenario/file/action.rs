//! What one step does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fauxlet_formats::{Content, Fault, Field, Object, Scalar, Tree, limits, names};
use serde_json::Value;

use super::check::{Check, Span, WITHIN, one_of};
use super::manifest::{self, Manifest};
use super::target::Target;
use super::values::{Values, value_name};
use crate::scenario::typing;

/// The keys of which a step has one.
pub const VERBS: [&str; 12] = [
    "apply", "patch", "delete", "evict", "fault", "heal", "scale", "wait", "hold", "sleep", "run",
    "start",
];

/// The same for `run`.
pub const RUN_WITHIN: Duration = Duration::from_secs(300);

#[derive(Debug)]
pub enum Action {
    Apply(Vec<Manifest>),
    Patch(Patch),
    Delete {
        what: Deletion,
        grace: Option<u64>,
    },
    Evict(Evict),
    Fault(Fault),
    /// Ends the fault of the step with this name.
    Heal(String),
    Scale {
        pool: String,
        count: u32,
    },
    Wait {
        check: Check,
        within: Duration,
    },
    Hold {
        check: Check,
        span: Span,
    },
    Sleep(Duration),
    Run(Run),
    Start(Program),
}

/// What a `delete` names.
#[derive(Debug)]
pub enum Deletion {
    Manifests(Vec<Manifest>),
    /// With the folder of that name, if there is one. It is meant if the cluster has no such kind.
    Target(Target, Option<PathBuf>),
}

#[derive(Debug)]
pub struct Patch {
    pub target: Target,
    pub subresource: Option<String>,
    pub content_type: &'static str,
    pub body: Value,
}

#[derive(Debug)]
pub struct Evict {
    pub target: Target,
    pub within: Duration,
    /// Expects a disruption budget to forbid it.
    pub refused: bool,
}

#[derive(Debug)]
pub struct Program {
    pub program: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

#[derive(Debug)]
pub struct Run {
    pub program: Program,
    pub within: Duration,
    pub exit_code: i32,
    /// The name under which to keep its output.
    pub save: Option<String>,
}

impl Action {
    /// Reads the value of a step's `verb`.
    pub fn decode(verb: &str, field: &Field, folder: &Path, values: &Values) -> Option<Self> {
        match verb {
            "apply" => manifest::decode(field, folder, values).map(Self::Apply),
            "patch" => patch(field).map(Self::Patch),
            "delete" => delete(field, folder, values),
            "evict" => evict(field).map(Self::Evict),
            "fault" => field.decode().map(Self::Fault),
            "heal" => heal(field).map(Self::Heal),
            "scale" => scale(field),
            "wait" => Check::wait(field).map(|(check, within)| Self::Wait { check, within }),
            "hold" => Check::hold(field).map(|(check, span)| Self::Hold { check, span }),
            "sleep" => field.decode().map(Self::Sleep),
            "run" => run(field).map(Self::Run),
            _ => Some(Self::Start(program(field, &[])?.0)),
        }
    }
}

/// Reads `kind/name`, or a map with `target` (or `get`) and these further fields.
fn targeted<'a>(field: &Field<'a>, more: &[&str]) -> Option<(Target, Option<Object<'a>>)> {
    let (target, object) = match field.tree().content {
        Content::Scalar(_) => (Target::short(field)?, None),
        _ => {
            let object = field.object(&[&["target", "get"], &Target::FIELDS[..], more].concat())?;
            let key = one_of(&object, &["target", "get"])?;
            (Target::within(&object, key)?, Some(object))
        }
    };
    let has_fields = target
        .fields
        .as_ref()
        .is_some_and(|it| !it.trim().is_empty());
    let is_map = |field: &Field| matches!(field.tree().content, Content::Map(_));
    let says_all = object
        .as_ref()
        .and_then(|it| it.get("selector"))
        .is_some_and(is_map);
    if target.name.is_none() && target.selector.is_empty() && !has_fields && !says_all {
        return field.fail("needs kind/name, or a kind with `selector` or `fields`; for all of a kind, write `selector: {}`");
    }
    Some((target, object))
}

fn patch(field: &Field) -> Option<Patch> {
    const FORMATS: [&str; 3] = ["merge", "strategic", "json"];
    let (target, object) = targeted(field, &[&FORMATS[..], &["subresource"]].concat())?;
    let object = object.or_else(|| field.expected("a map, as {target: pod/web, merge: {...}}"))?;
    let subresource = object.with("subresource", |field| field.name(names::dns_label));
    let format = one_of(&object, &FORMATS)?;
    let body = object.get(format)?;
    let content_type = match format {
        "json" => body.items().and(Some("application/json-patch+json")),
        "merge" => body.entries().and(Some("application/merge-patch+json")),
        _ => body
            .entries()
            .and(Some("application/strategic-merge-patch+json")),
    };
    Some(Patch {
        target,
        subresource,
        content_type: content_type?,
        body: typing::json(body)?,
    })
}

fn delete(field: &Field, folder: &Path, values: &Values) -> Option<Action> {
    let whole = field.tree();
    let named = whole.get("target").or(whole.get("get"));
    let is_narrowed = Target::FIELDS.iter().any(|key| whole.get(key).is_some());
    let (what, object) = if is_narrowed || !names_manifests(named.unwrap_or(whole), folder) {
        let (target, object) = targeted(field, &["force", "grace"])?;
        let path = Some(folder.join(target.to_string()));
        let path = path.filter(|path| !is_narrowed && path.is_dir());
        (Deletion::Target(target, path), object)
    } else if named.is_some() {
        let object = field.object(&["target", "get", "force", "grace"])?;
        let named = object.get(one_of(&object, &["target", "get"])?)?;
        let manifests = manifest::decode(named, folder, values)?;
        (Deletion::Manifests(manifests), Some(object))
    } else {
        let manifests = manifest::decode(field, folder, values)?;
        (Deletion::Manifests(manifests), None)
    };
    let grace = object.and_then(|object| {
        if object.or("force", false) {
            object.forbid(&["grace"], "cannot go with `force`, which allows none");
            return Some(0);
        }
        object.with("grace", |field| match field.decode::<Duration>()? {
            grace if grace.subsec_nanos() == 0 && !grace.is_zero() => Some(grace.as_secs()),
            _ => field.expected("whole seconds, from 1s; for none, write `force: true`"),
        })
    });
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

fn evict(field: &Field) -> Option<Evict> {
    let (target, object) = targeted(field, &["within", "refused"])?;
    if !["po", "pod", "pods"].contains(&target.kind.to_lowercase().as_str()) {
        return field.fail("only pods can be evicted");
    }
    Some(Evict {
        target,
        within: object
            .as_ref()
            .map_or(WITHIN, |object| object.or("within", WITHIN)),
        refused: object.is_some_and(|object| object.or("refused", false)),
    })
}

fn heal(field: &Field) -> Option<String> {
    match field.tree().content {
        Content::Map(_) => field.object(&["fault"])?.required("fault"),
        _ => field.decode(),
    }
}

fn scale(field: &Field) -> Option<Action> {
    let object = field.object(&["pool", "count"])?;
    let pool = object.required("pool");
    let count = object.require("count")?.integer(0..=limits::MAX_NODES)?;
    Some(Action::Scale { pool: pool?, count })
}

fn run(field: &Field) -> Option<Run> {
    let (program, object) = program(field, &["within", "exitCode", "save"])?;
    let get = |name| object.as_ref().and_then(|object| object.get(name));
    Some(Run {
        program,
        within: get("within").and_then(Field::decode).unwrap_or(RUN_WITHIN),
        exit_code: get("exitCode")
            .and_then(|code| code.integer(0..=255))
            .unwrap_or(0),
        save: get("save").and_then(|name| name.name(value_name)),
    })
}

/// Reads a command, or a map with `command`, `env` and these further fields.
fn program<'a>(field: &Field<'a>, more: &[&str]) -> Option<(Program, Option<Object<'a>>)> {
    let object = match field.tree().content {
        Content::Map(_) => Some(field.object(&[&["command", "env"], more].concat())?),
        _ => None,
    };
    let env = object.as_ref().and_then(|object| object.get("env"));
    let env = env.and_then(|env| env.map(names::variable, |_, value| value.decode()));
    let command = object
        .as_ref()
        .map_or(Some(field), |object| object.require("command"))?;
    let words: Vec<String> = match &command.tree().content {
        Content::Scalar(script) => ["sh", "-c", &script.text].map(str::to_owned).into(),
        _ => command.decode()?,
    };
    let Some((program, args)) = words.split_first() else {
        return command.fail("names no program");
    };
    let program = Program {
        program: program.clone(),
        args: args.to_vec(),
        env: env.unwrap_or_default(),
    };
    Some((program, object))
}
