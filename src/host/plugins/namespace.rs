//! A private mount namespace in which a node's folder is `/var/lib/kubelet`.
//!
//! util-linux does the work, because mounting between fork and exec would need unsafe code.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use fauxlet_proto::paths;

use super::Error;

/// Takes the node's folder, two folders in it, and the command.
///
/// `provide` makes a mount point that the host lacks without writing to the host: it covers the
/// parent with a tmpfs that links to everything that was there. That is put together on `$stage`
/// and then moved away. `mount -n` keeps `/run/mount` as it is.
const SCRIPT: &str = r#"set -e
root=$1 cdi=$2 stage=$3
shift 3
provide() {
    [ -d "$1/$2" ] && return
    parent=$(cd -P "$1" && pwd)
    mount -n -t tmpfs -o mode=755 fauxlet "$stage"
    mkdir "$stage/.host" "$stage/$2"
    mount -n --rbind "$parent" "$stage/.host"
    (cd "$stage" && { ln -s .host/* . 2>/dev/null || true; })
    mount -n --move "$stage" "$parent"
}
provide /var/run cdi
provide /var/lib kubelet
mount -n --bind "$cdi" /var/run/cdi
mount -n --bind "$root" /var/lib/kubelet
exec "$@""#;

/// The flags of `unshare` to try, in order. The first needs CAP_SYS_ADMIN.
const WAYS: [&[&str]; 2] = [&["--mount"], &["--user", "--map-root-user", "--mount"]];

/// Says whether this host can run a plugin with `mountNamespace: true`. The first call blocks for
/// a trial run.
pub fn check_mount_namespace() -> Result<(), Error> {
    way().map(drop)
}

/// The start of a command line that runs the rest in a namespace for the node at `root`.
pub fn enter(root: &Path) -> Result<Command, Error> {
    Ok(unshare(way()?, root))
}

fn unshare(flags: &[&str], root: &Path) -> Command {
    let mut command = Command::new("unshare");
    command
        .args(flags)
        .args(["--propagation", "private", "/bin/sh", "-c", SCRIPT])
        .arg("fauxlet-namespace")
        .arg(root)
        .args([root.join(paths::CDI), root.join(paths::PLUGINS)]);
    command
}

fn way() -> Result<&'static [&'static str], Error> {
    static WAY: OnceLock<Result<&[&str], String>> = OnceLock::new();
    let find = || {
        if !cfg!(target_os = "linux") {
            return Err("only Linux has them".to_owned());
        }
        let [privileged, unprivileged] = WAYS;
        try_out(privileged).or_else(|_| try_out(unprivileged))
    };
    WAY.get_or_init(find).clone().map_err(Error::MountNamespace)
}

fn try_out(flags: &'static [&'static str]) -> Result<&'static [&'static str], String> {
    let scratch = |error| format!("cannot make a temporary folder: {error}");
    let root = tempfile::tempdir().map_err(scratch)?;
    for folder in [paths::CDI, paths::PLUGINS] {
        std::fs::create_dir(root.path().join(folder)).map_err(scratch)?;
    }
    let output = unshare(flags, root.path())
        .arg("true")
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("cannot run unshare, which is part of util-linux: {error}"))?;
    if output.status.success() {
        return Ok(flags);
    }
    Err(String::from_utf8_lossy(&output.stderr).trim().to_owned())
}
