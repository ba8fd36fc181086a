//! The decoders of fleets, behaviors and faults: what is allowed, and what the defaults are.

mod adopt;
mod behavior;
mod fault;
mod fault_fields;
mod fault_kinds;
mod fleet;
mod kubelet;
mod node_info;
mod plugin;
mod pool;
mod resources;

use std::path::{Path, PathBuf};

pub(super) use fault::CHOOSERS;
pub use fault_kinds::{FaultField, FaultKind, FieldType};
pub(super) use plugin::{MAX_ATTRIBUTE_BYTES, MAX_ATTRIBUTES, MAX_NUMA_NODES};
pub(super) use pool::{EFFECTS, RESERVED_LABELS};

use super::{Field, Object};

/// Where a document comes from.
#[derive(Clone, Copy)]
enum Origin<'a> {
    /// A file in this folder.
    File(&'a Path),
    /// The network, which may name no command.
    Request,
}

/// The absolute form of a path that a file in `folder` names.
fn resolve(field: &Field, path: &str, folder: &Path) -> Option<String> {
    if path.is_empty() || path.contains('\0') {
        return field.expected("a path");
    }
    if path.starts_with("~/") {
        return field.fail("no shell expands ~ here; write the whole path");
    }
    let absolute = std::path::absolute(folder.join(path)).map(PathBuf::into_os_string);
    let absolute =
        field.check(absolute.map_err(|error| format!("cannot be made absolute: {error}")))?;
    field.check(absolute.into_string().map_err(|_| {
        "is relative to a folder whose name is not UTF-8; write the whole path".to_owned()
    }))
}

/// Reads the list `name` of `object`, which has at most `limit` items. Bad items are left out, so
/// that the good ones can still be checked against each other.
fn bounded_list<T>(
    object: &Object,
    name: &str,
    limit: usize,
    read: impl FnMut(&Field) -> Option<T>,
) -> Vec<T> {
    let items = object.with(name, Field::items).unwrap_or_default();
    if items.len() > limit {
        object.report(
            name,
            format!("has {} entries, and the limit is {limit}", items.len()),
        );
        return Vec::new();
    }
    items.iter().filter_map(read).collect()
}
