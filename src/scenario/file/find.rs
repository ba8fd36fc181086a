//! Finds the scenarios among the files of a folder.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use fauxlet_formats::limits::MAX_DOCUMENT_BYTES;
use fauxlet_formats::{Problems, Tree};

use super::{Scenario, manifest};

/// The scenarios in a folder and below it, and the files with one of the `other` keys, or else `path` itself.
pub fn find(path: &Path, other: &[&str]) -> Result<Vec<PathBuf>, Problems> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = Vec::new();
    walk(path, other, &mut BTreeSet::new(), &mut found)?;
    if found.is_empty() {
        let message = match other {
            [] => "holds no scenario: no YAML or JSON file with `fleet` and `steps`",
            _ => {
                "holds no fleet and no scenario: no YAML or JSON file with `pools`, `fleet` or `steps`"
            }
        };
        return Err(Problems::unplaced("", message).in_file(path));
    }
    Ok(found)
}

/// `visited` keeps links from leading in a circle.
fn walk(
    folder: &Path,
    other: &[&str],
    visited: &mut BTreeSet<PathBuf>,
    found: &mut Vec<PathBuf>,
) -> Result<(), Problems> {
    if folder
        .canonicalize()
        .is_ok_and(|real| !visited.insert(real))
    {
        return Ok(());
    }
    for path in manifest::entries(folder)? {
        if path.is_dir() {
            walk(&path, other, visited, found)?;
        } else if is_wanted(&path, other) {
            found.push(path);
        }
    }
    Ok(())
}

/// A scenario with bad syntax counts, so that it is refused and not passed over. Another file with
/// bad syntax, such as a Helm template, does not.
fn is_wanted(path: &Path, other: &[&str]) -> bool {
    if let Ok(documents) = Tree::read_all(path) {
        let is_other =
            |it: &Tree| it.get("kind").is_none() && other.iter().any(|key| it.get(key).is_some());
        return documents
            .iter()
            .any(|it| Scenario::is_meant_by(it) || is_other(it));
    }
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(MAX_DOCUMENT_BYTES as u64).read_to_end(&mut bytes));
    // Without its zeros and its mark, UTF-16 is close enough to read keys from.
    bytes.retain(|byte| (1..0x80).contains(byte));
    let text = String::from_utf8_lossy(&bytes);
    let has = |key: &str| {
        text.contains(&format!("\"{key}\":"))
            || text
                .lines()
                .any(|line| line.starts_with(&format!("{key}:")))
    };
    read.is_err() || ["steps", "fleet"].iter().chain(other).any(|key| has(key))
}
