//! What a cluster's OpenAPI v2 document says of a path in a kind.

use kube::api::ApiResource;
use serde_json::Value;

use crate::scenario::jsonpath::Segment;

/// The schema of one kind.
pub struct Schema<'d> {
    document: &'d Value,
    root: &'d Value,
}

impl<'d> Schema<'d> {
    pub fn of(resource: &ApiResource, document: &'d Value) -> Option<Self> {
        let describes = |schema: &&Value| {
            let kinds = schema["x-kubernetes-group-version-kind"].as_array();
            kinds.into_iter().flatten().any(|gvk| {
                gvk["group"] == resource.group
                    && gvk["version"] == resource.version
                    && gvk["kind"] == resource.kind
            })
        };
        let root = document["definitions"]
            .as_object()?
            .values()
            .find(describes)?;
        Some(Self { document, root })
    }

    /// Whether it vouches for a whole path. It cannot for the key of a label, or for the value in
    /// a filter.
    pub fn has(&self, path: &[Segment]) -> bool {
        let is_filter = |segment: &Segment| matches!(segment, Segment::Filter(..));
        !path.iter().any(is_filter) && self.at(path).iter().all(|schema| !schema.is_null())
    }

    /// The values that it allows at a path, if it lists them.
    pub fn choices(&self, path: &[Segment]) -> impl Iterator<Item = &'d str> {
        let schemas = self.at(path).into_iter();
        let lists = schemas.flat_map(|schema| [&schema["enum"], &schema["items"]["enum"]]);
        lists
            .filter_map(Value::as_array)
            .flatten()
            .filter_map(Value::as_str)
    }

    /// The schemas that a path leads to, with a null for each that is missing.
    fn at(&self, path: &[Segment]) -> Vec<&'d Value> {
        let mut schemas = vec![self.root];
        for segment in path {
            let below = |schema: &'d Value| match segment {
                _ if schema.is_null() => vec![schema],
                Segment::Fields(names) => names
                    .iter()
                    .map(|name| &schema["properties"][name])
                    .collect(),
                Segment::Descend => vec![&Value::Null],
                _ => vec![&schema["items"]],
            };
            let next = schemas.into_iter().flat_map(below);
            schemas = next.map(|schema| self.resolve(schema)).collect();
        }
        schemas
    }

    fn resolve(&self, schema: &'d Value) -> &'d Value {
        let link = schema["$ref"]
            .as_str()
            .and_then(|link| link.strip_prefix('#'));
        link.and_then(|link| self.document.pointer(link))
            .unwrap_or(schema)
    }
}
