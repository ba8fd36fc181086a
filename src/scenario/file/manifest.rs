//! The objects that an `apply` step gives or names.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::target::path_segment;
use super::values::Values;
use crate::config::{Content, Field, Problems, names};

/// Reads a path, an object, or a list of either. Paths start from `folder`.
pub fn objects(field: &Field, folder: &Path, values: &Values) -> Option<Vec<Value>> {
    let groups = field.one_or_more(|item| match &item.tree().content {
        _ if item.has_given_up() => None,
        Content::Scalar(path) => {
            let read = read_path(&folder.join(&path.text), values);
            read.map_err(|all| all.to_string().lines().for_each(|line| item.report(line)))
                .ok()
        }
        _ => document(item),
    })?;
    let objects = groups.concat();
    if objects.is_empty() {
        return field.fail("has no object to apply");
    }
    Some(objects)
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
        let has = |wanted| {
            path.extension()
                .is_some_and(|end| end.eq_ignore_ascii_case(wanted))
        };
        !hidden && (path.is_dir() || ["yaml", "yml", "json"].into_iter().any(has))
    });
    paths.sort();
    Ok(paths)
}

fn read_path(path: &Path, values: &Values) -> Result<Vec<Value>, Problems> {
    let files = match path.is_dir() {
        true => entries(path)?,
        false => vec![path.to_owned()],
    };
    let mut objects = Vec::new();
    for file in files.iter().filter(|file| !file.is_dir()) {
        if values.is_over_budget() {
            return Ok(vec![Value::Null]);
        }
        for tree in &*values.read_manifest(file)? {
            if values.is_over_budget() {
                break;
            }
            let read = values.fill_known(tree).decode(|tree| tree.decode(document));
            // An object with a value still to come stands as a null until then.
            objects.extend(
                read.map_err(|all| all.in_file(file))?
                    .unwrap_or(vec![Value::Null]),
            );
        }
    }
    Ok(objects)
}

/// One object, or the items of a `List`.
fn document(field: &Field) -> Option<Vec<Value>> {
    let object = field.open_object()?;
    let kind = object.required::<String>("kind");
    if let Some(items) = object.get("items")
        && kind.is_some_and(|kind| kind.ends_with("List"))
    {
        return Some(items.list(document)?.concat());
    }
    object.required::<String>("apiVersion");
    let metadata = object.require("metadata")?.open_object()?;
    metadata.with("namespace", |field| field.name(names::dns_label));
    if !metadata.has("generateName") {
        metadata.require("name")?.name(path_segment);
    }
    Some(vec![field.json()?])
}
