//! A scenario as JSON, for `fauxlet validate`.

use fauxlet_formats::schema::{fields, schema_of};
use fauxlet_formats::{Content, Entry, Fleet, Tree};
use serde_json::{Value, json};

use super::Scenario;
use super::step::Steps;
use super::values::Values;
use crate::scenario::typing;

impl Scenario {
    /// The same scenario with its defaults filled in. A fleet that uses `${NAME}` stays as written.
    pub fn to_json(&self) -> Value {
        let mut file = as_written(&self.tree, false);
        file["name"] = json!(self.name);
        let filled = self
            .tree
            .get("fleet")
            .map(|fleet| Values::default().fill(fleet));
        let decode = |tree: &Tree| tree.decode(|field| Fleet::decode(field, self.folder()));
        if let Some(Ok(Some(fleet))) = filled.map(|filled| filled.decode(decode)) {
            file["fleet"] = json!(fleet);
        }
        for step in file["steps"].as_array_mut().into_iter().flatten() {
            for (verb, schema) in fields(&schema_of::<Steps>()["items"]) {
                let within = schema["properties"]["within"].get("default");
                if let (Some(Value::Object(fields)), Some(within)) = (step.get_mut(verb), within) {
                    fields.entry("within").or_insert(within.clone());
                }
            }
        }
        file
    }
}

fn as_written(tree: &Tree, is_manifest: bool) -> Value {
    let entry = |Entry { key, value, .. }: &Entry| {
        let holds_manifest = ["apply", "merge", "strategic", "json"].contains(&key.as_str());
        (
            key.clone(),
            as_written(value, is_manifest || holds_manifest),
        )
    };
    match &tree.content {
        Content::Null => Value::Null,
        // As a number, the version 1.30 would come out as 1.3.
        Content::Scalar(scalar) if scalar.text.contains('.') && scalar.text.ends_with('0') => {
            json!(scalar.text)
        }
        Content::Scalar(scalar) if is_manifest => typing::scalar(scalar),
        Content::Scalar(scalar) => scalar.json(),
        Content::List(items) => items
            .iter()
            .map(|item| as_written(item, is_manifest))
            .collect(),
        Content::Map(entries) => entries.iter().map(entry).collect(),
    }
}
