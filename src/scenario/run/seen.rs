//! What a case has seen. It tells a thing that has gone from one that was misspelt.

use std::collections::{BTreeMap, BTreeSet};

use fauxlet_formats::Selector;
use serde_json::Value;

use super::api::Kind;
use super::query::{Query, name_of};
use crate::scenario::jsonpath::JsonPath;
use crate::scenario::words;

type Labels = BTreeMap<String, String>;

#[derive(Default)]
pub struct Seen {
    /// The names and labels of objects, by kind and namespace.
    objects: BTreeMap<(String, String), BTreeSet<(String, Labels)>>,
    /// The paths that have given a value, each after the sort of thing that it was taken from.
    paths: BTreeSet<(String, String)>,
    /// The fixed words, by the sort of thing and the field that showed them.
    words: BTreeMap<(String, String), BTreeSet<String>>,
}

impl Seen {
    pub fn saw(&mut self, kind: &Kind, object: &Value) {
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
        let labels =
            serde_json::from_value(object["metadata"]["labels"].clone()).unwrap_or_default();
        let key = (kind.resource.kind.clone(), namespace.to_owned());
        self.objects
            .entry(key)
            .or_default()
            .insert((name_of(object).to_owned(), labels));
        self.saw_words(&kind.resource.kind, object);
    }

    pub fn saw_words(&mut self, sort: &str, item: &Value) {
        words::shown_in(item, &mut |field, word| {
            let key = (sort.to_owned(), field.to_owned());
            self.words.entry(key).or_default().insert(word.to_owned());
        });
    }

    pub fn words(&self, sort: &str, fields: &[String]) -> Vec<String> {
        let of = |field: &String| self.words.get(&(sort.to_owned(), field.clone()));
        fields.iter().filter_map(of).flatten().cloned().collect()
    }

    /// Whether it has seen an object with the name or the labels that a query asks for. A query
    /// that asks for neither can misspell only its namespace.
    pub fn knows(&self, query: &Query) -> bool {
        let selector: Selector = query.labels.parse().unwrap_or_default();
        let fits = |(name, labels): &(String, Labels)| {
            query.name.as_ref().is_none_or(|wanted| wanted == name) && selector.matches(labels)
        };
        let seen = self
            .objects
            .get(&(query.kind.resource.kind.clone(), query.namespace.clone()));
        query.name.is_none() && selector.is_empty()
            || seen.is_some_and(|seen| seen.iter().any(fits))
    }

    pub fn saw_any_in(&self, namespace: &str) -> bool {
        self.objects.keys().any(|(_, seen)| seen == namespace)
    }

    pub fn saw_path(&mut self, sort: &str, path: &JsonPath) {
        self.paths.insert((sort.to_owned(), path.to_string()));
    }

    pub fn knows_path(&self, sort: &str, path: &JsonPath) -> bool {
        self.paths.contains(&(sort.to_owned(), path.to_string()))
    }
}
