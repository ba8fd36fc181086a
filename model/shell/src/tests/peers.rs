//! Compares generated scripts with what dash and busybox make of them.

#![expect(
    clippy::disallowed_types,
    clippy::disallowed_methods,
    clippy::disallowed_macros,
    reason = "it runs real shells"
)]

use std::path::Path;
use std::process::{Command, Stdio};

use super::generator::script;
use super::*;

fn real(shell: &[&str], path: &str, script: &str) -> (String, Option<i32>) {
    let folder = tempfile::tempdir().unwrap();
    // busybox spins for ever on a few of these.
    let script = format!("ulimit -t 2\n{script}");
    let mut command = Command::new(shell[0]);
    command
        .args(&shell[1..])
        .args(["-c", &script])
        .current_dir(&folder)
        .stdin(Stdio::null());
    command
        .env_clear()
        .envs([("PATH", path), ("HOME", "/root")]);
    let output = command
        .output()
        .unwrap_or_else(|error| panic!("this test needs {}: {error}", shell[0]));
    (
        String::from_utf8_lossy(&output.stdout).into_owned(),
        output.status.code(),
    )
}

fn link_applets(folder: &Path) {
    let installed = Command::new("busybox")
        .args(["--install", "-s"])
        .arg(folder)
        .status();
    assert!(installed.expect("this test needs busybox").success());
}

/// `SHELL_SEEDS=FROM..TO` chooses other scripts.
#[test]
fn generated_scripts_end_as_under_dash_and_busybox() {
    let seeds = std::env::var("SHELL_SEEDS").unwrap_or("0..1100".into());
    let (from, to) = seeds.split_once("..").unwrap();
    let seeds = from.parse::<u64>().unwrap()..to.parse().unwrap();
    let applets = tempfile::tempdir().unwrap();
    link_applets(applets.path());
    let (mut compared, mut differences) = (0, Vec::new());
    for seed in seeds.clone() {
        let script = script(seed);
        let expected = real(&["dash"], "/usr/bin:/bin", &script);
        if expected != real(&["sh"], applets.path().to_str().unwrap(), &script) {
            continue;
        }
        compared += 1;
        let mut system = sh(&format!("cd /tmp; exec 2>/dev/null\n{script}"));
        run_to(&mut system, 600.0);
        let own = (
            system.log("main").unwrap().text(),
            exit(&system).map(|it| it.1),
        );
        if own != expected {
            differences.push(format!(
                "seed {seed}:\n{script}\n  real: {expected:?}\n  here: {own:?}\n"
            ));
        }
    }
    println!("{compared} scripts compared, {} differ", differences.len());
    differences.sort_by_key(String::len);
    assert!(
        differences.is_empty(),
        "{}",
        differences[..differences.len().min(9)].join("\n")
    );
    assert!(
        compared * 11 >= seeds.count() * 10,
        "the real shells seldom agree"
    );
}
