//! Walking a tree while logging what is wrong with it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use super::{Content, Scalar, Tree};
use crate::limits::MAX_PROBLEMS;
use crate::{Place, Problem, Problems, quoted, suggestion};

/// Where a document comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin<'a> {
    /// A file in this folder, or text like a file's.
    File(&'a Path),
    /// The network. It may name no command, and its values must have their JSON types.
    Request,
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
            origin: Origin::File(Path::new("")),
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
    origin: Origin<'a>,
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

    pub fn origin(&self) -> Origin<'a> {
        self.origin
    }

    pub fn coming_from(&self, origin: Origin<'a>) -> Self {
        Self {
            origin,
            ..self.clone()
        }
    }

    /// Whether no problem has been logged with it, or with anything in it.
    pub fn is_sound(&self) -> bool {
        let is_within = |problem: &Problem| {
            let rest = problem.field.strip_prefix(&self.path);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        !self.log.borrow().iter().any(is_within)
    }

    /// Logs a problem with this value.
    pub fn report(&self, message: impl Into<String>) {
        self.log_at(self.tree.place, message.into());
    }

    /// Logs that this value is valid, and cannot be what its author meant. A file's tree with no places
    /// has no author to ask: it comes from code or from a folder, which must always resume.
    pub fn report_slip(&self, message: impl Into<String>) {
        if self.tree.place != Place::default() || self.origin == Origin::Request {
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
            ..*self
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
                Some(0) => field.report_key("this key is there twice; keep one of the two"),
                Some(line) => field.report_key(format!(
                    "this key is also on line {line}; keep one of the two"
                )),
                None => fields.push((entry.key.as_str(), field)),
            }
        }
        Some(fields)
    }

    /// A map whose fields the caller goes on to check, as with [`Object::allow`].
    pub fn open_object(&self) -> Option<Object<'a>> {
        Some(Object {
            whole: self.clone(),
            fields: self.entries()?,
        })
    }

    /// This value as if it were the one field of a map.
    pub(crate) fn as_field_named(&self, name: &'a str) -> Object<'a> {
        Object {
            whole: self.clone(),
            fields: vec![(name, self.clone())],
        }
    }

    /// Whether `read` takes this value's `key`, which it gets as a value at the key's place.
    pub fn has_valid_key<T>(&self, key: &str, read: impl FnOnce(&Field) -> Option<T>) -> bool {
        let tree = &Tree {
            place: self.key_place,
            ..Tree::text(key)
        };
        self.unless_run_together(key).is_some()
            && read(&Field {
                tree,
                ..self.clone()
            })
            .is_some()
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
            ..*self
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

/// A map. A field that is null counts as absent.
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

    /// Whether the field is absent, or has been read with no problem.
    pub fn is_sound(&self, name: &str) -> bool {
        self.get(name).is_none_or(Field::is_sound)
    }

    /// Every field, null ones too.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, &Field<'a>)> {
        self.fields.iter().map(|(name, field)| (*name, field))
    }

    /// Each of the `values` that the list `name` was read as, with the item that it is from.
    pub fn beside<T>(&self, name: &str, values: impl IntoIterator<Item = T>) -> Vec<(T, Self)> {
        let items = self.with(name, |list| list.one_or_more(|item| Some(item.clone())));
        let object = |(value, item): (T, Field<'a>)| match item.tree.content {
            Content::Map(_) => Some((value, item.open_object()?)),
            _ => Some((value, item.as_field_named(""))),
        };
        values
            .into_iter()
            .zip(items.into_iter().flatten())
            .filter_map(object)
            .collect()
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

    /// The one of `names` that it has.
    pub fn one_of<'n>(&self, names: &[&'n str]) -> Option<&'n str> {
        let mut present = names.iter().filter(|name| self.has(name));
        let Some(first) = present.next() else {
            return self
                .whole
                .fail(format!("needs one of {}", names.join(", ")));
        };
        present.for_each(|other| self.report(other, format!("cannot go with `{first}`")));
        Some(first)
    }
}
