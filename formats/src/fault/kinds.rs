//! The kinds of fault with their fields, as [`Action`]'s schema has them, and reading a fault by them.

use std::sync::LazyLock;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Fault;
use super::action::Action;
use super::plugin::both;
use crate::schema::{fields, items, published, schema_of, types, words};
use crate::{Content, Field, Object, Origin, Problems, Tree, shapes};

/// The fields that choose nodes, and those that narrow the choice.
pub const CHOOSERS: [&str; 6] = ["nodes", "pool", "selector", "count", "percent", "by"];
/// Those that narrow it to some pods, plugins, devices, images or calls.
const NARROWERS: &str = "namespace pod labels container resource driver devices deviceCount image times program objects write";

pub const SHORTEST_ROUND: Duration = Duration::from_millis(100);

/// A value of `kind`.
pub struct FaultKind {
    pub name: &'static str,
    pub description: &'static str,
    /// The fields that it has beside the common ones, the required ones first.
    pub own_fields: Vec<FaultField>,
    common_fields: Vec<FaultField>,
    /// With both sorts of field.
    schema: Value,
}

/// A field of a fault.
#[derive(Clone, Copy)]
pub struct FaultField {
    pub name: &'static str,
    pub schema: &'static Value,
    pub required: bool,
}

impl FaultKind {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<FaultKind>> = LazyLock::new(|| {
            let groups = items(&schema_of::<Action>()["anyOf"]).iter();
            groups
                .flat_map(|group| items(&group["oneOf"]))
                .map(FaultKind::of)
                .collect()
        });
        &ALL
    }

    fn of(variant: &'static Value) -> Self {
        let lists = |keyword, name| items(&variant[keyword]).iter().any(|it| it == name);
        let field = |(name, schema)| FaultField {
            name,
            schema,
            required: lists("required", name),
        };
        let mut own_fields = Vec::from_iter(fields(variant).filter(|it| it.0 != "kind").map(field));
        own_fields.sort_by_key(|field| !field.required);
        let common = fields(schema_of::<Fault>()).filter(|it| !lists("x-without", it.0));
        let mut common_fields = Vec::from_iter(common.map(field));
        common_fields.sort_by_key(|field| !CHOOSERS.contains(&field.name));
        let mut schema = variant.clone();
        for field in &common_fields {
            schema["properties"][field.name] = field.schema.clone();
        }
        Self {
            name: variant["properties"]["kind"]["enum"][0]
                .as_str()
                .unwrap_or_default(),
            description: variant["description"].as_str().unwrap_or_default(),
            own_fields,
            common_fields,
            schema,
        }
    }

    /// Every field that it takes beside `kind`, its own first.
    pub fn fields(&self) -> impl Iterator<Item = &FaultField> {
        self.own_fields.iter().chain(&self.common_fields)
    }

    pub fn takes(&self, name: &str) -> bool {
        self.fields().any(|field| field.name == name)
    }

    /// An action of this kind. Each field is drawn from its words or `examples`, or left out.
    pub fn draw(&self, rng: &mut fastrand::Rng) -> Result<Action, Problems> {
        let mut fault = json!({"kind": self.name, "count": self.takes("count").then_some(1)});
        for FaultField {
            name,
            schema,
            required,
        } in &self.own_fields
        {
            let choices = match types(schema).contains(&"boolean") {
                true => vec![json!(true)],
                false => [items(&schema["examples"]), items(&json!(words(schema)))].concat(),
            };
            fault[name] = json!(rng.choice(choices).filter(|_| *required || rng.bool()));
        }
        Ok(Tree::from(&fault)
            .decode(|field| field.decode::<Fault>())?
            .action)
    }

    /// Its schema for the API's description.
    pub fn published(&self) -> Value {
        let mut schema = published(&self.schema);
        if self.takes("nodes") {
            let given = |name: &str| json!({"required": [name], "properties": {name: {"not": {"type": "null"}}}});
            schema["anyOf"] = json!(CHOOSERS.map(given));
            let clashes = [("count", "percent"), ("devices", "deviceCount")];
            let clashes = clashes.iter().filter(|it| self.takes(it.0));
            schema["allOf"] = clashes
                .map(|it| json!({"not": both(it.0, it.1, &[])}))
                .collect();
        }
        schema
    }
}

shapes! {
    /// A fault of any kind, as one object, in which an editor can offer every field.
    pub struct AnyFault: any_fault();
}

fn any_fault() -> Value {
    let kinds = FaultKind::all();
    let every = kinds.iter().rev().flat_map(FaultKind::fields);
    let mut fields =
        Map::from_iter(every.map(|field| (field.name.to_owned(), field.schema.clone())));
    let names = Vec::from_iter(kinds.iter().map(|kind| kind.name));
    fields.insert("kind".into(), json!({"type": "string", "enum": names}));
    let narrowed = kinds.iter().map(|kind| {
        let names = Vec::from_iter(kind.fields().map(|field| field.name).chain(["kind"]));
        json!({
            "if": {"type": "object", "required": ["kind"], "properties": {"kind": {"const": kind.name}}, "additionalProperties": true},
            "then": {"required": kind.schema["required"], "propertyNames": {"enum": names}},
        })
    });
    json!({"type": "object", "required": ["kind"], "properties": fields, "allOf": Vec::from_iter(narrowed)})
}

/// Reads `kind` first, so that every other field is held to that kind's schema.
pub(super) fn read(field: &Field) -> Option<Value> {
    let (fault, kinds) = (field.open_object()?, FaultKind::all());
    let names = Vec::from_iter(kinds.iter().map(|kind| kind.name));
    let kind = fault
        .require("kind")
        .and_then(|kind| kinds.get(kind.choice(&names)?));
    let schema = kind.map_or(schema_of::<Fault>(), |kind| &kind.schema);
    let owners =
        |name: &str| Vec::from_iter(kinds.iter().filter(|it| it.takes(name)).map(|it| it.name));
    let known = Vec::from_iter(fields(schema).map(|(name, _)| name));
    fault.allow(&known, |name| name == "kind" || !owners(name).is_empty());
    for (name, _) in fault.fields().take_while(|_| !field.has_given_up()) {
        let is_given = fault.has(name) || field.origin() == Origin::Request;
        if let Some(kind) =
            kind.filter(|kind| is_given && !kind.takes(name) && !owners(name).is_empty())
        {
            let why = match name {
                "for" => "which happens once and leaves nothing to end".to_owned(),
                _ if schema_of::<Fault>()["properties"].get(name).is_some() => {
                    "which has no nodes".to_owned()
                }
                _ => format!("only to {}", owners(name).join(", ")),
            };
            fault.report(name, format!("does not belong to {}, {why}", kind.name));
        }
    }
    check_choices(&fault, kind.is_some_and(|kind| kind.takes("nodes")));
    let value = fault.conform(schema).filter(|_| kind.is_some())?;
    if let Ok(whole) = Fault::deserialize(&value) {
        check_rounds(&whole, &fault);
    }
    Some(value)
}

fn check_rounds(whole: &Fault, fault: &Object) {
    if whole.every.is_some_and(|it| it.min < SHORTEST_ROUND) {
        fault.report("every", format!("must be at least {SHORTEST_ROUND:?}"));
    } else if !fault.has("for") && !whole.action.ends_by_itself() {
        fault.forbid(
            &["every"],
            "needs `for`, since its first round would never end",
        );
    }
}

fn check_choices(fault: &Object, needs_nodes: bool) {
    if needs_nodes
        && !CHOOSERS
            .iter()
            .any(|name| fault.has(name) || fault.is_blank(name))
    {
        fault.report("nodes", "no nodes are chosen; give nodes, pool, selector, count or percent (percent 100 is every node)");
    }
    if fault.has("count") {
        fault.forbid(&["percent"], "cannot go with count; give one of the two");
    }
    // An unset shell variable leaves a field empty, which must not turn a fault on everything.
    for name in CHOOSERS.into_iter().chain(NARROWERS.split(' ')) {
        let is_empty = match fault.get(name).map(|field| &field.tree().content) {
            Some(Content::Scalar(scalar)) => scalar.text.trim().is_empty(),
            Some(Content::Map(entries)) => entries.is_empty(),
            _ => false,
        };
        if fault.is_blank(name) || is_empty && ["selector", "labels"].contains(&name) {
            let all = if CHOOSERS.contains(&name) {
                "percent 100 is every node"
            } else {
                "leave it out to choose all"
            };
            fault.report(
                name,
                format!("is empty, and would rule nothing out; give it a value ({all})"),
            );
        }
    }
}
