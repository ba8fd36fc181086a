//! Installs from conda-forge, through whichever client the user has.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fs, io};

use fauxlet_formats::Version;
use indicatif::ProgressBar;

use super::{ETCD, KUBECTL, Package, SERVERS, is_executable, version_in};
use crate::process::{self, Process};

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Start(#[from] process::Error),
    #[error("{} could not install {spec}:\n{tail}", client.display())]
    Failed {
        client: PathBuf,
        spec: String,
        tail: String,
    },
    #[error("cannot take {name} from {spec}: {cause}")]
    Take {
        name: &'static str,
        spec: String,
        cause: io::Error,
    },
}

pub(super) struct Conda {
    pub client: PathBuf,
}

impl Conda {
    pub fn on_path() -> Option<Self> {
        let path = std::env::var_os("PATH")?;
        ["micromamba", "mamba", "conda"]
            .iter()
            .flat_map(|name| std::env::split_paths(&path).map(move |dir| dir.join(name)))
            .find(|client| is_executable(client))
            .map(|client| Self { client })
    }

    /// Puts the package's programs into `files`, by way of environments under `work`.
    pub async fn install(&self, package: Package, work: &Path, files: &Path) -> Result<(), Error> {
        let prefix = work.join("main");
        let Package::Kubernetes(wanted) = package else {
            return self.take("etcd>=3.4.16", &[ETCD], &prefix, files).await;
        };
        let spec = format!("kubernetes-server={wanted}");
        self.take(&spec, &SERVERS, &prefix, files).await?;
        let installed = version_in(files).await.ok().flatten().unwrap_or(wanted);
        for (index, spec) in kubectl_specs(installed).iter().enumerate() {
            let prefix = work.join(format!("client-{index}"));
            if self.take(spec, &[KUBECTL], &prefix, files).await.is_ok() {
                return Ok(());
            }
        }
        eprintln!("conda-forge has no kubectl for Kubernetes {installed}; use your own");
        Ok(())
    }

    /// The programs are Go binaries that need no other package and run from any folder.
    async fn take(
        &self,
        spec: &str,
        programs: &[&'static str],
        prefix: &Path,
        files: &Path,
    ) -> Result<(), Error> {
        self.create(spec, prefix).await?;
        programs.iter().try_for_each(|&name| {
            let (from, to) = (prefix.join("bin").join(name), files.join(name));
            // The environment may hold only a symbolic link into the client's own cache.
            fs::canonicalize(from)
                .and_then(|from| {
                    fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))
                })
                .map_err(|cause| Error::Take {
                    name,
                    spec: spec.to_owned(),
                    cause,
                })
        })
    }

    async fn create(&self, spec: &str, prefix: &Path) -> Result<(), Error> {
        let mut command = Command::new(&self.client);
        command
            .args(["create", "--yes", "--quiet", "--no-deps"])
            .args([
                "--override-channels",
                "--channel",
                "conda-forge",
                "--prefix",
            ])
            .arg(prefix)
            .arg(spec)
            .env("CONDA_REGISTER_ENVS", "false")
            .env("MAMBA_REGISTER_ENVS", "false");
        let log = prefix.with_extension("log");
        let spinner = ProgressBar::new_spinner().with_message(spec.to_owned());
        spinner.enable_steady_tick(Duration::from_millis(100));
        let status = Process::spawn(command, &log)?.wait().await;
        match status {
            Ok(status) if status.success() => Ok(()),
            _ => Err(Error::Failed {
                client: self.client.clone(),
                spec: spec.to_owned(),
                tail: process::log_tail(&log),
            }),
        }
    }
}

/// The nearest first. kubectl works with a server one minor version to either side.
fn kubectl_specs(server: Version) -> [String; 3] {
    let minor = u64::from(server.minor);
    let (from, below) = (minor.saturating_sub(1), minor + 2);
    [
        format!("kubernetes-client={server}"),
        format!("kubernetes-client=1.{minor}"),
        format!("kubernetes-client>=1.{from},<1.{below}"),
    ]
}
