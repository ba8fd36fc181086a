//! Finds the programs that tests run.

use std::path::PathBuf;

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
/// `make test-programs` has to come first.
pub fn binary(name: &str) -> PathBuf {
    let path = profile_dir().join(name);
    assert!(
        path.is_file(),
        "{} is missing; run `make test-programs` first",
        path.display()
    );
    path
}

/// The build of `e2e/go/cmd/NAME`.
pub fn go_program(name: &str) -> PathBuf {
    binary(&format!("go/{name}"))
}
