//! Finds and runs the programs that the harness needs.

use std::env;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use super::VERSION;

/// The conda environment that holds the kubelet, the control plane and etcd.
pub fn kubernetes_dir() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../target/kubernetes-{VERSION}"))
}

/// Checks the host's programs, and fetches those of Kubernetes if they are not there yet.
pub async fn prepare() -> Result<()> {
    // The runtime's words are in the recordings, and CDI came with 1.7.
    let version = run("containerd", &["--version"]).await?;
    ensure!(
        version.contains(" 1.7.") || version.contains(" v1.7."),
        "containerd 1.7 must come first on PATH, not {version}"
    );
    let dir = kubernetes_dir();
    if !dir.join("bin/kubelet").exists() {
        let server = format!("kubernetes-server={VERSION}");
        let prefix = dir.to_string_lossy();
        run(
            "micromamba",
            &[
                "create",
                "-qy",
                "-p",
                &prefix,
                "-c",
                "conda-forge",
                &server,
                "etcd",
            ],
        )
        .await?;
    }
    Ok(())
}

/// Runs a program to its end and returns what it printed.
pub async fn run(program: &str, args: &[&str]) -> Result<String> {
    let output = Command::new(program)
        .args(args)
        .output()
        .await
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(
        output.status.success(),
        "{program} {args:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// The first `program` on `PATH`.
pub fn locate(program: &str) -> Result<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|dir| dir.join(program))
        .find(|path| path.is_file())
        .with_context(|| format!("{program} is not on PATH"))
}

/// An output stream that appends to a file.
pub fn log(path: &Path) -> Result<Stdio> {
    Ok(File::options().create(true).append(true).open(path)?.into())
}
