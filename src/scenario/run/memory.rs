//! What a case has seen. It tells a thing that has gone from one that was misspelt.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::api::Kind;
use super::stage::{Query, name_of};
use crate::config::Selector;
use crate::scenario::jsonpath::{JsonPath, Segment};

type Labels = BTreeMap<String, String>;

#[derive(Default)]
pub struct Memory {
    /// The names and labels of objects, by kind and namespace.
    objects: BTreeMap<(String, String), BTreeSet<(String, Labels)>>,
    /// The paths that have given a value, each after the sort of thing that it was taken from.
    paths: BTreeSet<(String, String)>,
}

impl Memory {
    pub fn saw(&mut self, kind: &Kind, object: &Value) {
        let namespace = object["metadata"]["namespace"].as_str().unwrap_or_default();
        let labels =
            serde_json::from_value(object["metadata"]["labels"].clone()).unwrap_or_default();
        let key = (kind.resource.kind.clone(), namespace.to_owned());
        self.objects
            .entry(key)
            .or_default()
            .insert((name_of(object).to_owned(), labels));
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

/// Whether a cluster's OpenAPI v2 document vouches for a whole path. It cannot for the key of a
/// label, or for the value in a filter.
pub fn is_in_schema(openapi: &Value, kind: &Kind, path: &JsonPath) -> bool {
    let resource = &kind.resource;
    let describes = |schema: &&Value| {
        let kinds = schema["x-kubernetes-group-version-kind"]
            .as_array()
            .into_iter()
            .flatten();
        kinds.into_iter().any(|gvk| {
            gvk["group"] == resource.group
                && gvk["version"] == resource.version
                && gvk["kind"] == resource.kind
        })
    };
    let definitions = openapi["definitions"]
        .as_object()
        .into_iter()
        .flat_map(|all| all.values());
    definitions
        .into_iter()
        .find(describes)
        .is_some_and(|root| has(openapi, root, path.segments()))
}

fn has(openapi: &Value, schema: &Value, segments: &[Segment]) -> bool {
    let referred = schema["$ref"]
        .as_str()
        .and_then(|link| openapi.pointer(link.strip_prefix('#')?));
    let schema = referred.unwrap_or(schema);
    let below = |child: &Value, rest| !child.is_null() && has(openapi, child, rest);
    match segments.split_first() {
        None => true,
        Some((Segment::Fields(names), rest)) => names
            .iter()
            .all(|name| below(&schema["properties"][name], rest)),
        Some((Segment::Indexes(_) | Segment::Slice(..) | Segment::Wildcard, rest)) => {
            below(&schema["items"], rest)
        }
        Some((Segment::Descend | Segment::Filter(..), _)) => false,
    }
}
