//! Walking a tree while logging what is wrong with it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;

use super::{Content, Place, Scalar, Tree};
use crate::limits::MAX_PROBLEMS;
use crate::{Problem, Problems, quoted, suggestion};

/// A type that can be read from a document.
pub trait Decode: Sized {
    /// Reads it, or logs why not.
    fn decode(field: &Field) -> Option<Self>;
}

impl Tree {
    /// Gives what `read` makes of this tree, unless it logs a problem.
    pub fn decode<T>(&self, read: impl FnOnce(&Field) -> Option<T>) -> Result<T, Problems> {
        self.decode_at("", read)
    }

    /// The same for a subtree, whose `path` in its document begins the field of each problem.
    pub fn decode_at<T>(
        &self,
        path: &str,
        read: impl FnOnce(&Field) -> Option<T>,
    ) -> Result<T, Problems> {
        let log = RefCell::default();
        let value = read(&Field {
            tree: self,
            key_place: self.place,
            path: path.to_owned(),
            log: &log,
        });
        let list = log.into_inner();
        match value {
            _ if !list.is_empty() => Err(Problems::first_of(list)),
            Some(value) => Ok(value),
            None => Err(self.place.problem("this value is not valid").into()),
        }
    }
}

/// A value that is being decoded.
#[derive(Clone)]
pub struct Field<'a> {
    tree: &'a Tree,
    key_place: Place,
    path: String,
    log: &'a RefCell<Vec<Problem>>,
}

impl<'a> Field<'a> {
    pub fn tree(&self) -> &'a Tree {
        self.tree
    }

    /// As `pools[0].capacity.memory`.
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn decode<T: Decode>(&self) -> Option<T> {
        T::decode(self)
    }

    /// Logs a problem with this value.
    pub fn report(&self, message: impl Into<String>) {
        self.log_at(self.tree.place, message.into());
    }

    /// Logs that this value is valid, and cannot be what its author meant. A tree with no places has
    /// no author to ask: it comes from code or from a folder, which must always resume.
    pub fn report_slip(&self, message: impl Into<String>) {
        if self.tree.place != Place::default() {
            self.report(message);
        }
    }

    /// Logs a problem with this value's key, or with its being there at all.
    pub fn report_key(&self, message: impl Into<String>) {
        self.log_at(self.key_place, message.into());
    }

    /// Logs a problem with this value, and gives `None`.
    pub fn fail<T>(&self, message: impl Into<String>) -> Option<T> {
        self.report(message);
        None
    }

    /// Gives what is `Ok`, or logs the error against this value.
    pub fn check<T>(&self, result: Result<T, String>) -> Option<T> {
        result.map_err(|message| self.report(message)).ok()
    }

    /// Logs that this is not `what` was expected, such as "a duration".
    pub fn expected<T>(&self, what: &str) -> Option<T> {
        let found = match &self.tree.content {
            Content::Null => "no value".to_owned(),
            Content::Scalar(scalar) => quoted(&scalar.text),
            Content::List(_) => "a list".to_owned(),
            Content::Map(entries) => match &entries[..] {
                [only] if only.value.content == Content::Null => {
                    "a map; put quotes around text that starts with {".to_owned()
                }
                _ => "a map".to_owned(),
            },
        };
        self.fail(format!("expected {what}, found {found}"))
    }

    /// Its scalar, which is to be `what`.
    pub fn scalar(&self, what: &str) -> Option<&'a Scalar> {
        match &self.tree.content {
            Content::Scalar(scalar) => Some(scalar),
            _ => self.expected(what),
        }
    }

    /// The items of a list.
    pub fn items(&self) -> Option<Vec<Self>> {
        let Content::List(items) = &self.tree.content else {
            return self.expected("a list, as [a, b] or lines that start with \"- \"");
        };
        let child = |(index, tree): (usize, &'a Tree)| Self {
            tree,
            key_place: tree.place,
            path: self.path_with(format_args!("[{index}]")),
            log: self.log,
        };
        Some(items.iter().enumerate().map(child).collect())
    }

    /// Reads each item of a list, even after one that is bad, until the log is full.
    pub fn list<T>(&self, mut read: impl FnMut(&Self) -> Option<T>) -> Option<Vec<T>> {
        let item = |item: &Self| match self.has_given_up() {
            true => None,
            false => read(item),
        };
        let values: Vec<_> = self.items()?.iter().map(item).collect();
        values.into_iter().collect()
    }

    /// Reads a list, or a single value as a list of one.
    pub fn one_or_more<T>(&self, mut read: impl FnMut(&Self) -> Option<T>) -> Option<Vec<T>> {
        match self.tree.content {
            Content::List(_) => self.list(read),
            _ => Some(vec![read(self)?]),
        }
    }

    /// The keys and values of a map. A repeated key is logged and left out.
    pub fn entries(&self) -> Option<Vec<(&'a str, Self)>> {
        let Content::Map(entries) = &self.tree.content else {
            return self.expected("a map, as {key: value}");
        };
        let mut lines = BTreeMap::new();
        let mut fields = Vec::with_capacity(entries.len());
        for entry in entries {
            let field = self.child(&entry.key, entry.place, &entry.value);
            match lines.insert(&entry.key, entry.place.line) {
                Some(line) => field.report_key(format!(
                    "this key is also on line {line}; keep one of the two"
                )),
                None => fields.push((entry.key.as_str(), field)),
            }
        }
        Some(fields)
    }

    /// Reads a map whose keys are free, as long as they pass `rule`. `read` gets each key and value.
    pub fn map<T>(
        &self,
        rule: impl Fn(&str) -> Result<(), String>,
        mut read: impl FnMut(&str, &Self) -> Option<T>,
    ) -> Option<BTreeMap<String, T>> {
        let entry = |(key, field): (&str, Self)| {
            if self.has_given_up() {
                return None;
            }
            let allowed = field
                .unless_run_together(key)
                .and_then(|()| rule(key).map_err(|message| field.report_key(message)).ok());
            // Under a bad key, a missing value is most likely the same mistake.
            if allowed.is_none() && field.tree.content == Content::Null {
                return None;
            }
            let value = read(key, &field);
            allowed.and(value).map(|value| (key.to_owned(), value))
        };
        let values: Vec<_> = self.entries()?.into_iter().map(entry).collect();
        values.into_iter().collect()
    }

    /// A map with fixed fields. Any that is not `known` is logged, with the nearest that is.
    pub fn object(&self, known: &[&str]) -> Option<Object<'a>> {
        let object = self.open_object()?;
        object.allow(known, |_| false);
        Some(object)
    }

    /// A map whose fields depend on one of them. The caller goes on to call [`Object::allow`].
    pub fn open_object(&self) -> Option<Object<'a>> {
        Some(Object {
            whole: self.clone(),
            fields: self.entries()?,
        })
    }

    /// Catches `{count:3}`, which YAML reads as one key with no value.
    fn unless_run_together(&self, key: &str) -> Option<()> {
        if self.tree.content != Content::Null || !key.contains([':', '=']) {
            return Some(());
        }
        self.fail("has no value; write it as `key: value`, with a space after the colon")
    }

    fn child(&self, key: &str, key_place: Place, tree: &'a Tree) -> Self {
        let simple = |byte: u8| byte.is_ascii_alphanumeric() || b"-_".contains(&byte);
        let path = match (1..=64).contains(&key.len()) && key.bytes().all(simple) {
            true if self.path.is_empty() => key.to_owned(),
            true => self.path_with(format_args!(".{key}")),
            false => self.path_with(format_args!("[{}]", quoted(key))),
        };
        Self {
            tree,
            key_place,
            path,
            log: self.log,
        }
    }

    /// The path of a child. Each holds a copy, so a very long one grows no further.
    fn path_with(&self, step: fmt::Arguments) -> String {
        match self.path.len() {
            ..256 => format!("{}{step}", self.path),
            _ => format!("{}...", self.path.trim_end_matches('.')),
        }
    }

    /// Whether further problems would be dropped, so that looking for them is wasted.
    pub fn has_given_up(&self) -> bool {
        self.log.borrow().len() >= MAX_PROBLEMS
    }

    fn log_at(&self, place: Place, message: String) {
        if !self.has_given_up() {
            self.log.borrow_mut().push(Problem {
                field: self.path.clone(),
                ..place.problem(message)
            });
        }
    }
}

/// A map with fixed fields. A field that is null counts as absent.
pub struct Object<'a> {
    whole: Field<'a>,
    fields: Vec<(&'a str, Field<'a>)>,
}

impl<'a> Object<'a> {
    /// Logs each field that is neither `known` nor `excused`.
    pub fn allow(&self, known: &[&str], excused: impl Fn(&str) -> bool) {
        for (name, field) in &self.fields {
            let unknown = !known.contains(name) && !field.has_given_up() && !excused(name);
            if unknown && field.unless_run_together(name).is_some() {
                field.report_key(format!("unknown field; {}", suggestion(name, known)));
            }
        }
    }

    /// The map itself.
    pub fn whole(&self) -> &Field<'a> {
        &self.whole
    }

    pub fn get(&self, name: &str) -> Option<&Field<'a>> {
        let (_, field) = self.fields.iter().find(|(key, _)| *key == name)?;
        (field.tree.content != Content::Null).then_some(field)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether the field is there with nothing after its colon, not even `null`.
    pub fn is_blank(&self, name: &str) -> bool {
        self.fields.iter().any(|(key, field)| {
            let Tree { place, content } = field.tree;
            let is_at_key = *place == field.key_place && *place != Place::default();
            *key == name && *content == Content::Null && is_at_key
        })
    }

    /// A field that must be there.
    pub fn require(&self, name: &str) -> Option<&Field<'a>> {
        let field = self.get(name);
        if field.is_none() {
            self.report(name, "is required");
        }
        field
    }

    pub fn required<T: Decode>(&self, name: &str) -> Option<T> {
        self.require(name)?.decode()
    }

    pub fn optional<T: Decode>(&self, name: &str) -> Option<T> {
        self.get(name)?.decode()
    }

    pub fn or<T: Decode>(&self, name: &str, default: T) -> T {
        self.optional(name).unwrap_or(default)
    }

    /// Reads a field with `read`, if it is there.
    pub fn with<T>(&self, name: &str, read: impl FnOnce(&Field<'a>) -> Option<T>) -> Option<T> {
        read(self.get(name)?)
    }

    /// Logs a problem with a field: at its key, or at the map if it is not there.
    pub fn report(&self, name: &str, message: impl Into<String>) {
        match self.fields.iter().find(|(key, _)| *key == name) {
            Some((_, field)) => field.report_key(message),
            None => self
                .whole
                .child(name, self.whole.key_place, self.whole.tree)
                .report(message),
        }
    }

    /// Logs `why` against each of these fields that is there.
    pub fn forbid(&self, names: &[&str], why: &str) {
        for field in names.iter().filter_map(|name| self.get(name)) {
            field.report_key(why);
        }
    }
}
