//! The JSON Schema of a scenario file.

use fauxlet_formats::Rpc;
use fauxlet_formats::limits::{MAX_CASES, MAX_NODES, MAX_STEPS};
use fauxlet_formats::schema::*;
use serde_json::{Value, json};

use super::Scenario;
use super::action::VERBS;
use super::check::{COMMON, SUBJECTS};
use super::target::Target;
use crate::fleet::FaultState;

impl Scenario {
    /// For editors. It checks shapes; what one step says of another is for [`Scenario::load`].
    pub fn schema() -> Value {
        let case = [
            ("name", text()),
            ("kubernetes", version()),
            ("kubelet", kubelet()),
            ("vars", vars()),
            ("failsAt", string()),
        ];
        let verbs = VERBS.into_iter().map(|name| (name, verb(name)));
        let step = object(&[], verbs.chain([("name", text())]));
        let fields = [
            ("name", text()),
            ("description", string()),
            ("env", any_of([value_name(), list(value_name())])),
            ("vars", vars()),
            ("fleet", fleet()),
            ("steps", bounded_list(step, MAX_STEPS)),
            ("cases", bounded_list(object(&["name"], case), MAX_CASES)),
        ];
        let file = top_level(object(&["fleet", "steps"], fields), "");
        for_editors("fauxlet scenario", file, Some(r"\$\{"))
    }
}

fn value_name() -> Value {
    matching("[A-Za-z_][A-Za-z0-9_]*")
}

fn vars() -> Value {
    map(value_name(), json!({}))
}

fn verb(name: &str) -> Value {
    match name {
        "apply" => manifests(),
        "patch" => targeted(&["merge", "strategic", "json", "subresource"]),
        "delete" => any_of([targeted(&["force", "grace"]), manifests()]),
        "evict" => any_of([string(), targeted(&["within", "refused"])]),
        "fault" => any_fault(),
        "heal" => any_of([string(), object(&["fault"], [("fault", string())])]),
        "scale" => {
            let fields = [("pool", string()), ("count", integer(0, MAX_NODES))];
            object(&["pool", "count"], fields)
        }
        "wait" => check(&["within", "save"]),
        "hold" => check(&["for", "until", "save"]),
        "sleep" => duration(),
        "run" => program(&["within", "exitCode", "save"]),
        _ => program(&[]),
    }
}

fn manifests() -> Value {
    one_or_more(&[string(), json!({"type": "object", "required": ["kind"]})])
}

fn targeted(own: &[&str]) -> Value {
    with_fields(
        &[],
        &[&["target", "get"], &Target::FIELDS[..], own].concat(),
    )
}

fn check(own: &[&str]) -> Value {
    let mut names = [&COMMON, own].concat();
    for (subject, narrowing) in SUBJECTS {
        names.push(subject);
        names.extend(narrowing);
    }
    with_fields(&[], &names)
}

fn program(own: &[&str]) -> Value {
    let long = with_fields(&["command"], &[&["command", "env"], own].concat());
    any_of([string(), list(string()), long])
}

fn with_fields(required: &[&str], names: &[&str]) -> Value {
    object(required, names.iter().map(|name| (*name, field(name))))
}

/// A field has one type, whatever its step.
fn field(name: &str) -> Value {
    let count = || integer(0, u32::MAX);
    match name {
        "within" | "for" | "grace" => duration(),
        "force" | "refused" | "exists" | "neverSeen" => boolean(),
        "merge" | "strategic" => json!({"type": "object"}),
        "json" => list(json!({"type": "object"})),
        "equals" | "notEquals" | "atLeast" | "atMost" => json!({}),
        "count" => {
            let bounds = [("atLeast", count()), ("atMost", count())];
            any_of([count(), object(&[], bounds)])
        }
        "selector" => selector(),
        "namespace" | "subresource" => dns_label(),
        "calls" => one_or_more(&[word(Rpc::NAMES)]),
        "type" => word(&["Normal", "Warning"]),
        "state" => word(&FaultState::ALL.map(FaultState::name)),
        "save" => value_name(),
        "command" => any_of([string(), list(string())]),
        "env" => environment(),
        "exitCode" => integer(0, u8::MAX),
        _ => string(),
    }
}
