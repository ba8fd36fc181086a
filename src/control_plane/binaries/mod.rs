//! Finds the programs of a control plane, and installs them into the user's cache if need be.

mod cache;
mod conda;
mod download;
mod fetch;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use fauxlet_formats::{Component, Version};
use nix::unistd::{AccessFlags, access};

use self::cache::Cache;
use self::conda::Conda;
use self::download::Downloads;

const DEFAULT_VERSION: Version = Version {
    minor: 34,
    patch: None,
};
const OLDEST_MINOR: u32 = 18;
const DOWNLOADS_VARIABLE: &str = "FAUXLET_DOWNLOADS";

const ETCD: &str = "etcd";
const API_SERVER: &str = "kube-apiserver";
const SCHEDULER: &str = "kube-scheduler";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const KUBECTL: &str = "kubectl";
const SERVERS: [&str; 3] = [API_SERVER, SCHEDULER, CONTROLLER_MANAGER];

/// Why there are no binaries to run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("Kubernetes {0} is too old; choose 1.{OLDEST_MINOR} or later")]
    TooOld(Version),
    #[error(
        "{} has no executable {missing}; put that there, or drop --bin-dir to have everything installed",
        dir.display()
    )]
    Missing { dir: PathBuf, missing: String },
    #[error(
        "{} holds Kubernetes {found}, but {wanted} was asked for; drop --bin-dir or the version",
        dir.display()
    )]
    WrongVersion {
        dir: PathBuf,
        found: Version,
        wanted: Version,
    },
    #[error("cannot run {}: {cause}", program.display())]
    Run { program: PathBuf, cause: io::Error },
    #[error("there is no home folder for the cache; set FAUXLET_CACHE to a folder")]
    NoCache,
    #[error(
        "cannot write to the cache in {}: {cause}; set FAUXLET_CACHE to another folder",
        dir.display()
    )]
    Cache { dir: PathBuf, cause: io::Error },
    #[error(
        "cannot install {package}\n{reasons}\nCheck the version and the network, or pass --bin-dir \
         with a folder that holds {ETCD}, {API_SERVER}, {SCHEDULER} and {CONTROLLER_MANAGER}"
    )]
    Install { package: String, reasons: String },
}

/// The programs of one Kubernetes version.
#[derive(Clone, Debug)]
pub struct Binaries {
    version: Version,
    etcd_dir: PathBuf,
    kubernetes_dir: PathBuf,
    kubectl: Option<PathBuf>,
}

impl Binaries {
    /// Takes them from `bin_dir` if given, else from the cache, else from conda-forge or the official
    /// downloads. An install reports its progress on stderr.
    pub async fn find(version: Option<Version>, bin_dir: Option<&Path>) -> Result<Self, Error> {
        version.map(supported).transpose()?;
        if let Some(dir) = bin_dir {
            return Self::in_folder(dir, version).await;
        }
        let conda = Conda::on_path();
        // Tests download only on a machine that has no other source.
        let no_downloads = std::env::var_os(DOWNLOADS_VARIABLE).is_some_and(|value| value == "off")
            || (cfg!(test) && conda.is_some());
        let installer = Installer {
            cache: Cache::of_user()?,
            conda,
            downloads: (!no_downloads).then(Downloads::official),
        };
        installer.get(version.unwrap_or(DEFAULT_VERSION)).await
    }

    async fn in_folder(dir: &Path, wanted: Option<Version>) -> Result<Self, Error> {
        let dir = std::path::absolute(dir).unwrap_or_else(|_| dir.to_owned());
        let mut missing = [&[ETCD], &SERVERS[..]].concat();
        missing.retain(|name| !is_executable(&dir.join(name)));
        if !missing.is_empty() {
            let missing = missing.join(", ");
            return Err(Error::Missing { dir, missing });
        }
        let version = match (version_in(&dir).await?, wanted) {
            (Some(found), Some(wanted)) if !satisfies(found, wanted) => {
                return Err(Error::WrongVersion { dir, found, wanted });
            }
            // A build from an untagged source tree calls itself v0.0.0.
            (found, _) => found.or(wanted).unwrap_or(DEFAULT_VERSION),
        };
        Ok(Self::new(supported(version)?, dir.clone(), dir))
    }

    fn new(version: Version, etcd_dir: PathBuf, kubernetes_dir: PathBuf) -> Self {
        Self {
            version,
            etcd_dir,
            kubectl: Some(kubernetes_dir.join(KUBECTL)).filter(|path| is_executable(path)),
            kubernetes_dir,
        }
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub(super) fn kubectl(&self) -> Option<&Path> {
        self.kubectl.as_deref()
    }

    pub(super) fn path(&self, component: Component) -> PathBuf {
        let dir = match component {
            Component::Etcd => &self.etcd_dir,
            _ => &self.kubernetes_dir,
        };
        dir.join(program(component))
    }
}

/// The usual name of a component's binary.
pub(super) fn program(component: Component) -> &'static str {
    match component {
        Component::Etcd => ETCD,
        Component::ApiServer => API_SERVER,
        Component::Scheduler => SCHEDULER,
        Component::ControllerManager => CONTROLLER_MANAGER,
    }
}

/// What is installed in one piece.
#[derive(Clone, Copy, Debug)]
enum Package {
    Etcd,
    /// The three servers, and kubectl if there is one.
    Kubernetes(Version),
}

impl std::fmt::Display for Package {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Etcd => f.write_str(ETCD),
            Self::Kubernetes(version) => write!(f, "Kubernetes {version}"),
        }
    }
}

enum Source {
    Conda,
    Downloads,
}

struct Installer {
    cache: Cache,
    conda: Option<Conda>,
    downloads: Option<Downloads>,
}

impl Installer {
    async fn get(&self, wanted: Version) -> Result<Binaries, Error> {
        if let Some(binaries) = self.cache.binaries(wanted) {
            return Ok(binaries);
        }
        let mut staging = self.cache.lock().await?;
        // Whoever held the lock may have installed either part.
        let (version, kubernetes_dir) = match self.cache.kubernetes(wanted) {
            Some(found) => found,
            None => {
                let files = self
                    .fetch(Package::Kubernetes(wanted), &mut staging)
                    .await?;
                let version = version_in(&files).await?.unwrap_or(wanted);
                (version, self.cache.keep_kubernetes(version, &files)?)
            }
        };
        let etcd_dir = match self.cache.etcd() {
            Some(found) => found,
            None => {
                let files = self.fetch(Package::Etcd, &mut staging).await?;
                self.cache.keep_etcd(&files)?
            }
        };
        Ok(Binaries::new(version, etcd_dir, kubernetes_dir))
    }

    /// Returns a folder that holds the package's programs, from the first source that has them.
    async fn fetch(
        &self,
        package: Package,
        staging: &mut cache::Staging,
    ) -> Result<PathBuf, Error> {
        let sources = match package {
            // conda-forge's etcd is years older, and cannot serve streaming lists.
            Package::Etcd => [Source::Downloads, Source::Conda],
            Package::Kubernetes(_) => [Source::Conda, Source::Downloads],
        };
        let mut reasons = Vec::new();
        for source in sources {
            let files = staging.folder()?;
            let installed = match (source, &self.conda, &self.downloads) {
                (Source::Conda, None, _) => continue,
                (Source::Conda, Some(conda), _) => {
                    eprintln!("Installing {package} from conda-forge (once only)");
                    let installed = conda.install(package, &staging.folder()?, &files).await;
                    installed.map_err(|error| format!("from conda-forge: {error}"))
                }
                (Source::Downloads, _, None) => Err(format!(
                    "the official downloads are turned off by {DOWNLOADS_VARIABLE}"
                )),
                (Source::Downloads, _, Some(downloads)) => {
                    eprintln!("Downloading the official release of {package} (once only)");
                    let installed = downloads.install(package, &files).await;
                    installed.map_err(|error| format!("from the official downloads: {error}"))
                }
            };
            match installed {
                Ok(()) => return Ok(files),
                Err(reason) => reasons.push(reason),
            }
        }
        Err(Error::Install {
            package: package.to_string(),
            reasons: reasons.join("\n"),
        })
    }
}

fn supported(version: Version) -> Result<Version, Error> {
    match version.minor {
        OLDEST_MINOR.. => Ok(version),
        _ => Err(Error::TooOld(version)),
    }
}

fn satisfies(found: Version, wanted: Version) -> bool {
    found == wanted || (wanted.patch.is_none() && found.minor == wanted.minor)
}

fn is_executable(path: &Path) -> bool {
    path.is_file() && access(path, AccessFlags::X_OK).is_ok()
}

/// Asks the API server in a folder for its version, which it prints as `Kubernetes v1.34.3`.
async fn version_in(dir: &Path) -> Result<Option<Version>, Error> {
    let program = dir.join(API_SERVER);
    let mut command = tokio::process::Command::new(&program);
    command.arg("--version").kill_on_drop(true);
    let output = loop {
        match command.output().await {
            // A process that another thread forked holds a newly written file open until its exec.
            Err(error) if error.kind() == io::ErrorKind::ExecutableFileBusy => {
                tokio::time::sleep(super::POLL).await;
            }
            other => break other.map_err(|cause| Error::Run { program, cause })?,
        }
    };
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text.split_whitespace().find_map(Version::from_git_version))
}
