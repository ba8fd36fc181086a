//! A fault, from a request, the command line or a scenario.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{FaultField, FaultKind};
use crate::limits::MAX_NODES;
use crate::{Content, Decode, Fault, Field, Object, Problems, Tree, names};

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
