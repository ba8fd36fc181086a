//! Runs this program again in private network, mount and process namespaces.
//!
//! There every port is free, no packet leaves, and when the program ends the kernel removes every
//! process, mount and link that it made.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;
use tokio::signal::unix::{SignalKind, signal};

use super::{NODE_IP, cgroups, programs};

/// Holds the working folder, and tells the second run from the first.
const INSIDE: &str = "FAUXLET_REAL_KUBELET_DIR";

/// Which of the two runs this is.
pub enum Side {
    /// The first. The second has ended, with this code.
    Outside(ExitCode),
    /// The second, with an empty folder to work in.
    Inside(PathBuf),
}

/// Call this first. After a failure the working folder is kept, for its logs.
pub async fn isolate() -> Result<Side> {
    match env::var_os(INSIDE) {
        Some(dir) => {
            ensure!(std::process::id() == 1, "{INSIDE} is not for users to set");
            set_up_network().await?;
            Ok(Side::Inside(dir.into()))
        }
        None => run_inside().await.map(Side::Outside),
    }
}

async fn run_inside() -> Result<ExitCode> {
    ensure!(
        nix::unistd::geteuid().is_root(),
        "a real kubelet needs root"
    );
    programs::prepare().await?;
    let dir = tempfile::Builder::new().prefix("kubelets-").tempdir()?;
    let mut terminated = signal(SignalKind::terminate())?;
    let mut inside = Command::new("unshare")
        .args(["--net", "--mount", "--pid", "--mount-proc", "--kill-child"])
        .arg(env::current_exe()?)
        .args(env::args_os().skip(1))
        .env(INSIDE, dir.path())
        .spawn()
        .context("cannot run unshare")?;
    let succeeded = tokio::select! {
        status = inside.wait() => status?.success(),
        _ = terminated.recv() => inside.kill().await.map(|()| false)?,
        _ = tokio::signal::ctrl_c() => inside.kill().await.map(|()| false)?,
    };
    cgroups::remove_all(dir.path()).await?;
    if succeeded {
        return Ok(ExitCode::SUCCESS);
    }
    eprintln!("the logs are in {}", dir.keep().display());
    Ok(ExitCode::FAILURE)
}

/// A kubelet refuses a loopback address for its node, so that gets a link to nowhere.
async fn set_up_network() -> Result<()> {
    for command in [
        "link set lo up",
        "link add node type veth peer name nowhere",
        &format!("address add {NODE_IP}/24 dev node"),
        "link set node up",
    ] {
        programs::run("ip", &command.split(' ').collect::<Vec<_>>()).await?;
    }
    Ok(())
}
