//! A fault, from a request, the command line or a scenario.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{FaultField, FaultKind, behavior};
use crate::fault::GRPC_CODES;
use crate::limits::MAX_NODES;
use crate::{
    Action, CallMatch, Checkpoint, ContainerExit, Content, Decode, DeviceRef, Devices, Fault,
    Field, NodeCondition, Object, PluginMatch, Problems, Tree, names,
};

/// The fields that choose nodes, and those that narrow the choice.
pub const CHOOSERS: [&str; 5] = ["nodes", "pool", "selector", "count", "percent"];
/// Those that narrow it to some pods, plugins, devices, images or calls.
const NARROWERS: [&str; 9] = [
    "namespace",
    "pod",
    "labels",
    "container",
    "resource",
    "driver",
    "devices",
    "image",
    "times",
];
const KNOWN_CONDITIONS: [&str; 5] = [
    "Ready",
    "MemoryPressure",
    "DiskPressure",
    "PIDPressure",
    "NetworkUnavailable",
];
pub const STATUSES: &[&str] = &["True", "False", "Unknown"];
/// Every gRPC code but OK.
pub const ERROR_CODES: &[&str] = GRPC_CODES.split_at(1).1;
const UNKNOWN_CODE: i32 = 2;
/// 128 and SIGKILL.
const KILLED: i32 = 137;

impl Fault {
    /// Reads a fault from JSON or YAML.
    pub fn parse(bytes: &[u8]) -> Result<Self, Problems> {
        Tree::parse(bytes)?.decode(Self::decode)
    }

    /// Reads a fault that is a JSON value already, whose strings may hold what YAML text may not.
    pub fn of_json(value: &Value) -> Result<Self, Problems> {
        Tree::from(value).decode(Self::decode)
    }
}

impl Decode for Fault {
    fn decode(field: &Field) -> Option<Self> {
        let fault = field.open_object()?;
        let kinds: Vec<_> = Self::KINDS.iter().map(|kind| kind.name).collect();
        let kind = fault
            .require("kind")
            .and_then(|kind| Self::KINDS.get(kind.choice(&kinds)?));
        check_fields(&fault, kind);
        check_choice_of_nodes(&fault, kind);
        refuse_empty_choices(&fault);
        Some(Self {
            nodes: fault.with("nodes", nodes).unwrap_or_default(),
            pool: fault.with("pool", |pool| pool.name(names::short_name)),
            selector: fault.optional("selector"),
            count: fault.with("count", |count| count.integer(1..=MAX_NODES)),
            percent: fault.with("percent", percent),
            seed: fault.optional("seed"),
            after: fault.optional("after").unwrap_or_default(),
            stagger: fault.optional("stagger").unwrap_or_default(),
            lasts: fault.optional("for"),
            action: (kind?.build)(&fault)?,
        })
    }
}

/// Holds the fields that are there against the table of kinds.
fn check_fields(fault: &Object, kind: Option<&FaultKind>) {
    let belongs = |kind: &FaultKind, name: &str| kind.fields().any(|field| field.name == name);
    let owners = |name: &str| -> Vec<_> {
        Fault::KINDS
            .iter()
            .filter(|kind| belongs(kind, name))
            .map(|kind| kind.name)
            .collect()
    };
    let own = kind.map_or(&[][..], |kind| kind.own_fields);
    let known = Fault::COMMON_FIELDS
        .iter()
        .chain(own)
        .map(|field| field.name);
    let known: Vec<_> = ["kind"].into_iter().chain(known).collect();
    fault.allow(&known, |name| !owners(name).is_empty());
    let Some(kind) = kind else { return };
    let every: BTreeSet<_> = Fault::KINDS
        .iter()
        .flat_map(FaultKind::fields)
        .map(|field| field.name)
        .collect();
    for name in every
        .into_iter()
        .filter(|name| fault.has(name) && !belongs(kind, name))
    {
        let why = match name {
            "for" => "which happens once and leaves nothing to end".to_owned(),
            _ if known.contains(&name) => "which has no nodes".to_owned(),
            _ => format!("only to {}", owners(name).join(", ")),
        };
        fault.report(name, format!("does not belong to {}, {why}", kind.name));
    }
    for FaultField { name, .. } in own.iter().filter(|field| field.required) {
        fault.require(name);
    }
}

fn check_choice_of_nodes(fault: &Object, kind: Option<&FaultKind>) {
    let is_written = |name: &&str| fault.has(name) || fault.is_blank(name);
    if kind.is_some_and(FaultKind::has_nodes) && !CHOOSERS.iter().any(is_written) {
        fault.report("nodes", "no nodes are chosen; give nodes, pool, selector, count or percent (percent 100 is every node)");
    }
    if fault.has("count") {
        fault.forbid(&["percent"], "cannot go with count; give one of the two");
    }
}

/// An unset shell variable leaves a field empty, which must not turn a fault on everything.
fn refuse_empty_choices(fault: &Object) {
    let is_empty_selector = |name: &str| {
        let content = fault.get(name).map(|field| &field.tree().content);
        ["selector", "labels"].contains(&name)
            && match content {
                Some(Content::Scalar(scalar)) => scalar.text.trim().is_empty(),
                Some(Content::Map(entries)) => entries.is_empty(),
                _ => false,
            }
    };
    for name in CHOOSERS.into_iter().chain(NARROWERS) {
        if fault.is_blank(name) || is_empty_selector(name) {
            let all = match CHOOSERS.contains(&name) {
                true => "percent 100 is every node",
                false => "leave it out to choose all",
            };
            fault.report(
                name,
                format!("is empty, and would rule nothing out; give it a value ({all})"),
            );
        }
    }
}

fn nodes(field: &Field) -> Option<Vec<String>> {
    let mut nodes = field.one_or_more(|node| node.name(names::object_name))?;
    if nodes.is_empty() {
        return field.fail("the list is empty; name at least one node");
    }
    let mut seen = BTreeSet::new();
    nodes.retain(|node| seen.insert(node.clone()));
    Some(nodes)
}

fn percent(field: &Field) -> Option<f64> {
    match field.number(0.0..=100.0)? {
        0.0 => field.fail("0 chooses no node; give a number above it"),
        percent => Some(percent),
    }
}

pub fn message(fault: &Object, default: &str) -> String {
    fault
        .with("message", Field::short_text)
        .unwrap_or_else(|| default.to_owned())
}

pub fn condition(fault: &Object) -> Option<Action> {
    let status = fault.with("status", |field| match field.text()? {
        // What a JSON boolean, or a YAML tool's reading of `True`, comes to.
        "true" => Some("True"),
        "false" => Some("False"),
        _ => field.keyword(STATUSES),
    });
    let (reason, message) = (
        fault.with("reason", Field::short_text),
        fault.with("message", Field::short_text),
    );
    let kind = fault.with("type", |field| field.name(condition_type))?;
    let status = status
        .unwrap_or(if kind == "Ready" { "False" } else { "True" })
        .to_owned();
    Some(Action::Condition(NodeCondition {
        kind,
        status,
        reason,
        message,
    }))
}

/// Any name is a condition, but a misspelt standard one would have none of its effects.
fn condition_type(text: &str) -> Result<(), String> {
    let letters = text.replace(['-', '_', ' '], "");
    let mut known = KNOWN_CONDITIONS.into_iter();
    // `Ready` is too short for a slip to be told from another word.
    let long = known.clone().filter(|name| *name != "Ready");
    let same = known.find(|known| known.eq_ignore_ascii_case(&letters));
    match same.or_else(|| crate::misspelt(&letters, long, 1)) {
        Some(known) if known != text => Err(format!("Kubernetes spells it {known}")),
        _ => names::label_key(text),
    }
}

pub fn plugin(fault: &Object) -> PluginMatch {
    if fault.has("resource") {
        fault.forbid(&["driver"], "cannot go with resource; give one of the two");
    }
    let resource = fault.with("resource", |field| field.name(names::extended_resource));
    // Another vendor's driver may have capitals in its name.
    let driver = fault.with("driver", |field| {
        field.name(|name| names::short_name(&name.to_ascii_lowercase()))
    });
    resource
        .map(PluginMatch::Resource)
        .or(driver.map(PluginMatch::Driver))
        .unwrap_or(PluginMatch::Any)
}

pub fn devices(fault: &Object) -> Devices {
    let ids = fault.with("devices", |field| {
        match field.one_or_more(DeviceRef::decode)? {
            ids if ids.is_empty() => {
                field.fail("the list is empty; leave it out to choose every device")
            }
            ids => Some(ids),
        }
    });
    Devices {
        plugin: plugin(fault),
        ids: ids.unwrap_or_default(),
    }
}

/// A bare number is an index, and anything else an ID.
impl Decode for DeviceRef {
    fn decode(field: &Field) -> Option<Self> {
        match &field.tree().content {
            Content::Scalar(scalar) if scalar.json().is_number() => {
                field.integer(0..=u32::MAX as usize).map(Self::Index)
            }
            Content::Scalar(scalar) if !scalar.text.is_empty() => field.short_text().map(Self::Id),
            _ => field.expected("a device's ID or its index"),
        }
    }
}

fn calls(fault: &Object) -> Option<CallMatch> {
    let calls = CallMatch {
        plugin: plugin(fault),
        skip: fault.or("skip", 0),
        times: fault.with("times", |times| times.integer(1..=u32::MAX)),
        rpc: fault.optional("rpc")?,
    };
    if let Some(field) = calls.rpc.foreign_field() {
        let advice = match field {
            "resource" => "DRA drivers; choose one with driver",
            _ => "device plugins; choose one with resource",
        };
        let name = calls.rpc.name();
        fault.forbid(&[field], &format!("{name} is a call to {advice}"));
    }
    Some(calls)
}

pub fn plugin_error(fault: &Object) -> Option<Action> {
    let code = fault.with("code", |code| code.choice(ERROR_CODES));
    Some(Action::PluginError {
        code: code.map_or(UNKNOWN_CODE, |place| place as i32 + 1),
        message: message(fault, "injected fault"),
        calls: calls(fault)?,
    })
}

pub fn plugin_delay(fault: &Object) -> Option<Action> {
    Some(Action::PluginDelay {
        delay: fault.optional("delay"),
        calls: calls(fault)?,
    })
}

pub fn container_exit(fault: &Object) -> Option<Action> {
    let oom_killed = fault.or("oomKilled", false);
    Some(Action::ContainerExit(ContainerExit {
        pods: behavior::pod_match(fault, "pod"),
        container: fault.with("container", |field| field.name(names::dns_label)),
        exit_code: fault
            .with("exitCode", behavior::exit_code)
            .unwrap_or(if oom_killed { KILLED } else { 1 }),
        oom_killed,
    }))
}

pub fn image_pull_error(fault: &Object) -> Option<Action> {
    Some(Action::ImagePullError {
        image: fault.with("image", |image| image.name(names::image)),
        message: message(fault, "failed to pull and unpack image: injected fault"),
    })
}

pub fn checkpoint_loss(fault: &Object) -> Option<Action> {
    Some(Action::CheckpointLoss {
        checkpoint: fault.or("checkpoint", Checkpoint::Devices),
        corrupt: fault.or("corrupt", false),
    })
}
