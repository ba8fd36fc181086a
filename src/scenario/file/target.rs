//! How a step names objects.

use std::fmt;

use fauxlet_formats::{Field, Object, Selector, names};

/// One object, as `pod/web`, or those of a kind that selectors choose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    /// As kubectl takes it: a kind, plural or short name, with or without `.group`.
    pub kind: String,
    pub name: Option<String>,
    pub namespace: Option<String>,
    pub selector: Selector,
    /// A field selector.
    pub fields: Option<String>,
}

impl Target {
    /// The fields that narrow a target.
    pub const FIELDS: [&str; 3] = ["selector", "fields", "namespace"];

    /// Reads `kind` or `kind/name`.
    pub fn short(field: &Field) -> Option<Self> {
        let text = field.text()?;
        let (kind, name) = text
            .split_once('/')
            .map_or((text, None), |(k, n)| (k, Some(n)));
        if kind.is_empty()
            || !kind
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || ".-".contains(c))
        {
            return field.expected("a kind, as pods, or kind/name, as pod/web");
        }
        field.check(name.map_or(Ok(()), path_segment))?;
        Some(Self {
            kind: kind.to_owned(),
            name: name.map(str::to_owned),
            ..Self::default()
        })
    }

    /// Reads the field `key` and those of [`Self::FIELDS`] beside it.
    pub fn within(object: &Object, key: &str) -> Option<Self> {
        let target = Self {
            namespace: object.with("namespace", |field| field.name(names::dns_label)),
            selector: object.or("selector", Selector::default()),
            fields: object.optional("fields"),
            ..object.require(key).and_then(Self::short)?
        };
        if target.name.is_some() {
            object.forbid(
                &["selector", "fields"],
                "goes with a kind alone, not with kind/name",
            );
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
