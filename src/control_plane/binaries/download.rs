//! Installs from the official release downloads, checked against their published SHA-256.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use fauxlet_formats::Version;
use indicatif::{ProgressBar, ProgressStyle};
use ring::digest::{Context, SHA256};

use super::fetch::{self, Response};
use super::{ETCD, KUBECTL, Package, SERVERS};

/// Serves every Kubernetes version from 1.18 on.
pub(super) const ETCD_VERSION: &str = "v3.5.21";

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(
        "they have no Kubernetes servers for this system; conda-forge has them for Apple silicon, through micromamba"
    )]
    Platform,
    #[error(transparent)]
    Fetch(#[from] fetch::Error),
    #[error("{url} does not hold {expected}")]
    Malformed { url: String, expected: String },
    #[error("{url} has the SHA-256 {found}, but {published} is published")]
    Checksum {
        url: String,
        found: String,
        published: String,
    },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

/// Where releases are published.
pub(super) struct Downloads {
    pub kubernetes: String,
    pub etcd: String,
    /// Go's name for this machine's architecture, if there are releases for it.
    pub arch: Option<&'static str>,
    /// For macOS there is etcd, in a zip file, and no server of Kubernetes.
    pub is_macos: bool,
}

impl Downloads {
    pub fn official() -> Self {
        Self {
            kubernetes: "https://dl.k8s.io/release".into(),
            etcd: "https://github.com/etcd-io/etcd/releases/download".into(),
            arch: match (std::env::consts::OS, std::env::consts::ARCH) {
                ("linux" | "macos", "x86_64") => Some("amd64"),
                ("linux" | "macos", "aarch64") => Some("arm64"),
                _ => None,
            },
            is_macos: cfg!(target_os = "macos"),
        }
    }

    /// Puts the package's programs into `files`.
    pub async fn install(&self, package: Package, files: &Path) -> Result<(), Error> {
        let arch = self.arch.ok_or(Error::Platform)?;
        match package {
            Package::Etcd => self.etcd(arch, files).await,
            Package::Kubernetes(_) if self.is_macos => Err(Error::Platform),
            Package::Kubernetes(version) => self.kubernetes(version, arch, files).await,
        }
    }

    async fn kubernetes(&self, version: Version, arch: &str, files: &Path) -> Result<(), Error> {
        let version = self.newest_patch(version).await?;
        for name in SERVERS.into_iter().chain([KUBECTL]) {
            let url = format!("{}/v{version}/bin/linux/{arch}/{name}", self.kubernetes);
            let sum = published_sum(format!("{url}.sha256"), name).await?;
            download(url, sum, &files.join(name)).await?;
        }
        Ok(())
    }

    async fn newest_patch(&self, version: Version) -> Result<Version, Error> {
        if version.patch.is_some() {
            return Ok(version);
        }
        let url = format!("{}/stable-{version}.txt", self.kubernetes);
        let text = fetch::text(&url).await?;
        text.trim().parse().map_err(|_| Error::Malformed {
            url,
            expected: "a version".into(),
        })
    }

    async fn etcd(&self, arch: &str, files: &Path) -> Result<(), Error> {
        let release = format!("{}/{ETCD_VERSION}", self.etcd);
        let (name, unpack): (_, fn(&Path, &Path) -> _) = match self.is_macos {
            true => (format!("etcd-{ETCD_VERSION}-darwin-{arch}.zip"), unzip_etcd),
            false => (
                format!("etcd-{ETCD_VERSION}-linux-{arch}.tar.gz"),
                unpack_etcd,
            ),
        };
        let sum = published_sum(format!("{release}/SHA256SUMS"), &name).await?;
        let (archive, program) = (files.join(&name), files.join(ETCD));
        download(format!("{release}/{name}"), sum, &archive).await?;
        unpack(&archive, &program).map_err(write_failed(&program))
    }
}

/// Reads a lone checksum, or the line for `name` in the output of `sha256sum`.
async fn published_sum(url: String, name: &str) -> Result<String, Error> {
    let text = fetch::text(&url).await?;
    let sum = text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let sum = words.next()?;
        let is_sum = sum.len() == 64 && sum.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_ours = words.next().is_none_or(|file| file.ends_with(name));
        (is_sum && is_ours).then(|| sum.to_ascii_lowercase())
    });
    sum.ok_or_else(|| Error::Malformed {
        url,
        expected: format!("a SHA-256 for {name}"),
    })
}

async fn download(url: String, published: String, path: &Path) -> Result<(), Error> {
    let mut response = Response::get(&url).await?;
    let mut file = create_program(path).map_err(write_failed(path))?;
    let bar = progress_bar(path, response.length());
    let mut digest = Context::new(&SHA256);
    while let Some(chunk) = response.chunk().await? {
        digest.update(&chunk);
        file.write_all(&chunk).map_err(write_failed(path))?;
        bar.inc(chunk.len() as u64);
    }
    let found = hex(digest.finish().as_ref());
    if found != published {
        return Err(Error::Checksum {
            url,
            found,
            published,
        });
    }
    Ok(())
}

fn progress_bar(path: &Path, length: Option<u64>) -> ProgressBar {
    let template = "{msg:24} {wide_bar} {bytes}/{total_bytes}";
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    let name = path.file_name().unwrap_or_default().display().to_string();
    ProgressBar::new(length.unwrap_or(0))
        .with_style(style)
        .with_message(name)
}

/// Copies out the one file, so that no path in the archive decides where anything is written.
fn unpack_etcd(archive: &Path, program: &Path) -> io::Result<()> {
    let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(File::open(archive)?));
    for entry in tar.entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()?.ends_with(ETCD) {
            io::copy(&mut entry, &mut create_program(program)?)?;
            return fs::remove_file(archive);
        }
    }
    Err(io::Error::other("the archive has no etcd"))
}

fn unzip_etcd(archive: &Path, program: &Path) -> io::Result<()> {
    let mut zip = zip::ZipArchive::new(File::open(archive)?)?;
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        if entry.is_file() && entry.enclosed_name().is_some_and(|it| it.ends_with(ETCD)) {
            io::copy(&mut entry, &mut create_program(program)?)?;
            return fs::remove_file(archive);
        }
    }
    Err(io::Error::other("the archive has no etcd"))
}

fn create_program(path: &Path) -> io::Result<File> {
    let file = File::create(path)?;
    file.set_permissions(Permissions::from_mode(0o755))?;
    Ok(file)
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn write_failed(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Write {
        path: path.to_owned(),
        cause,
    }
}
