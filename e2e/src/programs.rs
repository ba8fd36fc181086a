//! Finds and builds the programs that tests run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

/// The folder that holds the binaries of the profile under test, as `target/debug`.
fn profile_dir() -> PathBuf {
    let executable = std::env::current_exe().expect("the path of this program");
    let dir = executable.parent().expect("a program lies in a folder");
    match dir.parent() {
        Some(parent) if dir.ends_with("deps") => parent.to_owned(),
        _ => dir.to_owned(),
    }
}

/// A binary of this workspace. Cargo does not build another package's binaries for a test, so
/// `cargo build --workspace` has to come first.
pub fn binary(name: &str) -> PathBuf {
    let path = profile_dir().join(name);
    assert!(
        path.is_file(),
        "{} is missing; run `cargo build --workspace` first",
        path.display()
    );
    path
}

/// Builds `e2e/go/cmd/NAME`, once in a test run, and returns the program's path.
pub fn go_program(name: &str) -> PathBuf {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let path = profile_dir().join("go").join(name);
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if !built.contains(name) {
        let output = Command::new("go")
            .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("go"))
            .args(["build", "-buildvcs=false", "-o"])
            .arg(&path)
            .arg(format!("./cmd/{name}"))
            .output()
            .expect("this test needs `go` on the PATH");
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "building {name} failed:\n{errors}");
        built.insert(name.to_owned());
    }
    path
}
