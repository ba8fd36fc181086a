//! The objects that an `apply` or a `delete` gives or names.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use fauxlet_formats::schema::OneOrMore;
use fauxlet_formats::{Content, Field, Problems, Tree, names, shapes};
use serde_json::{Value, json};

use super::target::path_segment;
use super::values::Values;
use crate::scenario::typing;

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

#[derive(Clone, Debug, PartialEq)]
pub enum Manifest {
    Object(Value),
    /// A folder whose objects kubectl has to build.
    Kustomization(PathBuf),
}

pub type Manifests = OneOrMore<PathOrObject>;

shapes! {
    pub struct PathOrObject: json!({"anyOf": [{"type": "string"}, {"type": "object", "required": ["kind"]}]});
}

/// Reads a path, an object, or a list of either. Paths start from `folder`.
pub fn decode(field: &Field, folder: &Path, values: &Values) -> Option<Vec<Manifest>> {
    let groups = field.one_or_more(|item| match &item.tree().content {
        _ if item.has_given_up() => None,
        Content::Scalar(path) => {
            let read = read_manifests(&folder.join(&path.text), values);
            read.map_err(|all| all.to_string().lines().for_each(|line| item.report(line)))
                .ok()
        }
        _ => document(item),
    })?;
    let manifests = groups.concat();
    if manifests.is_empty() {
        return field.fail("has no object");
    }
    Some(manifests)
}

/// Whether its name is that of a YAML or JSON file.
pub fn is_document(path: &Path) -> bool {
    let has = |wanted| {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case(wanted))
    };
    ["yaml", "yml", "json"].into_iter().any(has)
}

/// The YAML and JSON files and the folders in a folder, by name, less the hidden ones.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>, Problems> {
    let list = || -> std::io::Result<Vec<_>> {
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
    };
    let mut paths =
        list().map_err(|error| Problems::unplaced("", error.to_string()).in_file(folder))?;
    paths.retain(|path| {
        let hidden = path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !hidden && (path.is_dir() || is_document(path))
    });
    paths.sort();
    Ok(paths)
}

/// Reads a file, or the files in a folder.
pub fn read_manifests(path: &Path, values: &Values) -> Result<Vec<Manifest>, Problems> {
    if let Some(folder) = kustomization(path) {
        return Ok(vec![Manifest::Kustomization(folder.to_owned())]);
    }
    let files = match path.is_dir() {
        true => entries(path)?,
        false => vec![path.to_owned()],
    };
    // An object with a value still to come stands as a null until then.
    let unknown = || vec![Manifest::Object(Value::Null)];
    let mut objects = Vec::new();
    for file in files.iter().filter(|file| !file.is_dir()) {
        if values.is_over_budget() {
            return Ok(unknown());
        }
        for tree in &*values.read_manifest(file)? {
            if values.is_over_budget() {
                break;
            }
            let mut filled = values.fill_known(tree);
            keep_last_keys(&mut filled.tree);
            let read = filled.decode(|tree| tree.decode(document));
            objects.extend(
                read.map_err(|all| all.in_file(file))?
                    .unwrap_or_else(unknown),
            );
        }
    }
    Ok(objects)
}

/// The folder of a kustomization, if `path` is that folder or its file.
fn kustomization(path: &Path) -> Option<&Path> {
    KUSTOMIZATIONS.iter().find_map(|name| match path.is_dir() {
        true => path.join(name).is_file().then_some(path),
        false => path
            .parent()
            .filter(|_| path.ends_with(name) && path.is_file()),
    })
}

/// Of a key that repeats, kubectl takes the last value.
fn keep_last_keys(tree: &mut Tree) {
    match &mut tree.content {
        Content::List(items) => items.iter_mut().for_each(keep_last_keys),
        Content::Map(entries) => {
            let mut keys = BTreeSet::new();
            entries.reverse();
            entries.retain(|entry| keys.insert(entry.key.clone()));
            entries.reverse();
            for entry in entries {
                keep_last_keys(&mut entry.value);
            }
        }
        _ => {}
    }
}

/// One object, or the items of a `List`.
fn document(field: &Field) -> Option<Vec<Manifest>> {
    let object = field.open_object()?;
    let kind = object.required::<String>("kind");
    if let Some(items) = object.get("items")
        && kind.is_some_and(|kind| kind.ends_with("List"))
    {
        return Some(items.list(document)?.concat());
    }
    object.required::<String>("apiVersion");
    let metadata = object.require("metadata")?.open_object()?;
    metadata.with("namespace", |field| {
        field.name(|name| match name {
            "" => Ok(()),
            name => names::dns_label(name),
        })
    });
    if let Some(name) = metadata.get("name")
        && let Content::Scalar(scalar) = &name.tree().content
        && !typing::scalar(scalar).is_string()
    {
        return name.fail("kubectl reads this as a boolean or a number; put quotes around it");
    }
    if !metadata.has("generateName") {
        metadata.require("name")?.name(path_segment);
    }
    Some(vec![Manifest::Object(typing::json(field)?)])
}
