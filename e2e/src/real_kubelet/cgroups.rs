//! One control group for each machine's pods. No namespace cleans these up.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

/// Makes the group of a machine in every hierarchy, and returns its name as a kubelet takes it.
pub fn create(run_dir: &Path, machine: u8) -> Result<String> {
    let name = format!("{}{machine}", prefix(run_dir)?);
    for hierarchy in hierarchies()? {
        fs::create_dir_all(hierarchy.join(&name))?;
    }
    Ok(format!("/{name}"))
}

/// Removes the groups of all machines of a run, waiting for killed processes to leave them.
pub async fn remove_all(run_dir: &Path) -> Result<()> {
    let prefix = prefix(run_dir)?;
    for _ in 0..100 {
        if remove_matching(&prefix).is_ok() {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    remove_matching(&prefix).with_context(|| format!("cannot remove the cgroups {prefix}*"))
}

fn remove_matching(prefix: &str) -> io::Result<()> {
    for hierarchy in hierarchies()? {
        for entry in fs::read_dir(hierarchy)? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(prefix) {
                remove_tree(&entry.path())?;
            }
        }
    }
    Ok(())
}

/// Unlike a folder, a group is removed with its files still in it.
fn remove_tree(group: &Path) -> io::Result<()> {
    for entry in fs::read_dir(group)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            remove_tree(&entry.path())?;
        }
    }
    fs::remove_dir(group)
}

fn prefix(run_dir: &Path) -> Result<String> {
    let run = run_dir.file_name().context("the folder has no name")?;
    Ok(format!("fauxlet-{}-", run.to_string_lossy()))
}

fn hierarchies() -> io::Result<Vec<PathBuf>> {
    let mounts = fs::read_to_string("/proc/self/mounts")?;
    let hierarchy = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [_, path, "cgroup" | "cgroup2", ..] => Some(PathBuf::from(path)),
        _ => None,
    };
    Ok(mounts.lines().filter_map(hierarchy).collect())
}
