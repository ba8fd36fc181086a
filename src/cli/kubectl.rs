//! `fauxlet kubectl`.

use std::ffi::OsString;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Args;

use super::CommandError;
use super::client::ServerArgs;
use crate::fleet::{KUBECONFIG_FILE, KUBECTL_FILE};

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet kubectl get nodes
  fauxlet kubectl --name ci apply -f pod.yaml      a later --name is kubectl's")]
pub struct KubectlArgs {
    /// Arguments for kubectl
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
    #[command(flatten)]
    server: ServerArgs,
}

impl KubectlArgs {
    /// Becomes kubectl, and so returns only if that fails.
    pub async fn run(self) -> Result<(), CommandError> {
        let dir = match self.server.dir()? {
            Some(dir) => dir,
            None => {
                let fleet = self.server.client()?.get("/v1/fleet").await?;
                own_folder(Path::new(fleet["dir"].as_str().unwrap_or_default()))?
            }
        };
        let kubectl = dir.join(KUBECTL_FILE);
        if !kubectl.is_file() {
            return Err(CommandError::Environment(format!(
                "{} is missing. Only `fauxlet up` provides a kubectl; under `fauxlet run`, use your own.",
                kubectl.display()
            )));
        }
        let mut command = Command::new(&kubectl);
        let error = command
            .args(self.args)
            .env("KUBECONFIG", dir.join(KUBECONFIG_FILE))
            .exec();
        Err(CommandError::Environment(format!(
            "cannot run {}: {error}",
            kubectl.display()
        )))
    }
}

/// Checks a folder that a server has named, before a program in it is run. Any local user can
/// listen on the default port.
fn own_folder(dir: &Path) -> Result<PathBuf, CommandError> {
    let refuse = |why: String| {
        let dir = dir.display();
        CommandError::Environment(format!(
            "the fleet's folder is {dir}, but {why}; if you trust it, pass it as --dir"
        ))
    };
    let real = dir
        .canonicalize()
        .map_err(|error| refuse(format!("it cannot be read here ({error})")))?;
    let user = nix::unistd::geteuid().as_raw();
    for folder in real.ancestors() {
        let owner = folder
            .metadata()
            .map_err(|error| refuse(error.to_string()))?;
        let sticky = owner.mode() & 0o1000 != 0 && folder != real;
        if ![0, user].contains(&owner.uid()) || (owner.mode() & 0o002 != 0 && !sticky) {
            return Err(refuse(format!(
                "another user can write to {}",
                folder.display()
            )));
        }
    }
    Ok(real)
}

#[cfg(test)]
mod tests {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_folder_that_anyone_can_write_to_is_not_trusted() {
        let dir = tempfile::tempdir().unwrap();
        assert!(own_folder(dir.path()).is_ok());
        for mode in [0o777, 0o1777] {
            set_permissions(dir.path(), Permissions::from_mode(mode)).unwrap();
            let error = own_folder(dir.path()).unwrap_err().to_string();
            assert!(error.contains("another user can write to"), "{error}");
        }
    }
}
