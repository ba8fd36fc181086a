//! How a step names objects.

use std::fmt;

use fauxlet_formats::names::DnsLabel;
use fauxlet_formats::{Content, Object, Selector, quoted, shapes};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

/// One object, as `pod/web`, or those of a kind that selectors choose.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Target {
    /// As kubectl takes it: a kind, plural or short name, with or without `.group`.
    pub kind: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub selector: Selector,
    /// A field selector.
    pub fields: Option<String>,
}

/// The fields that narrow a target.
#[derive(Deserialize, JsonSchema)]
pub struct Narrowing {
    /// Only objects with these labels.
    selector: Option<Selector>,
    /// A field selector, as `spec.nodeName=node-0`.
    fields: Option<String>,
    #[schemars(with = "Option<DnsLabel>")]
    namespace: Option<String>,
}

shapes! {
    impl Target: json!({"type": "string"}), |field| field.name(|text| Self::try_from(text.to_owned()).map(drop));
}

/// From `kind` or `kind/name`.
impl TryFrom<String> for Target {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let (kind, name) = text
            .split_once('/')
            .map_or((&*text, None), |(k, n)| (k, Some(n)));
        if kind.is_empty()
            || !kind
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        {
            return Err(format!(
                "expected a kind, as pods, or kind/name, as pod/web, found {}",
                quoted(&text)
            ));
        }
        name.map_or(Ok(()), path_segment)?;
        Ok(Self {
            kind: kind.to_owned(),
            name: name.map(str::to_owned),
            ..Self::default()
        })
    }
}

impl Narrowing {
    /// `object` is the map that both are written in.
    pub fn apply(self, target: Target, object: &Object) -> Target {
        if target.name.is_some() {
            object.forbid(
                &["selector", "fields"],
                "goes with a kind alone, not with kind/name",
            );
        }
        Target {
            namespace: self.namespace,
            selector: self.selector.unwrap_or_default(),
            fields: self.fields,
            ..target
        }
    }
}

/// The objects that a step changes.
#[derive(Deserialize, JsonSchema)]
pub struct Choice {
    /// `kind/name`, or a kind with `selector` or `fields`.
    target: Option<Target>,
    /// The same as `target`.
    get: Option<Target>,
    #[serde(flatten)]
    narrowing: Narrowing,
}

impl Choice {
    pub fn target(self, object: &Object) -> Option<Target> {
        object.one_of(&["target", "get"])?;
        let target = self.narrowing.apply(self.target.or(self.get)?, object);
        let has_fields = target
            .fields
            .as_ref()
            .is_some_and(|it| !it.trim().is_empty());
        let says_all = object
            .get("selector")
            .is_some_and(|it| matches!(it.tree().content, Content::Map(_)));
        if target.name.is_none()
            && target.selector.is_empty()
            && !has_fields
            && !says_all
            && object.is_sound("selector")
        {
            return object.whole().fail("needs kind/name, or a kind with `selector` or `fields`; for all of a kind, write `selector: {}`");
        }
        Some(target)
    }
}

/// The rule for a name that becomes part of a URL. Kinds differ in what else they ask of it.
pub fn path_segment(name: &str) -> Result<(), String> {
    let plain = name
        .chars()
        .all(|c| c.is_ascii_graphic() && !"/%?#,\\\"<>".contains(c));
    match plain && !["", ".", ".."].contains(&name) {
        true => Ok(()),
        false => Err(format!("{name:?} is not the name of an object")),
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind)?;
        if let Some(name) = &self.name {
            write!(f, "/{name}")?;
        }
        if !self.selector.is_empty() {
            write!(f, " with {}", self.selector)?;
        }
        if let Some(fields) = &self.fields {
            write!(f, " where {fields}")?;
        }
        match &self.namespace {
            Some(namespace) => write!(f, " in {namespace}"),
            None => Ok(()),
        }
    }
}
