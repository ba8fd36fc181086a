//! What the binaries share.

use std::convert::Infallible;
use std::error::Error;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use fauxlet_proto::paths::DEFAULT_ROOT;
use fauxlet_proto::transport::Sockets;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

use crate::{Devices, UnknownDevice};

/// Why a binary ends early.
#[derive(Debug, thiserror::Error)]
pub enum ProgramError {
    /// A flag is wrong: exit code 2.
    #[error("{0}: {1}")]
    Flag(&'static str, UnknownDevice),
    /// The machine or the cluster is not as needed: exit code 3.
    #[error("{0}: {1}")]
    Environment(String, Box<dyn Error>),
}

impl ProgramError {
    /// For `map_err`: a failure of the environment while doing `what`.
    pub fn of<E: Error + 'static>(what: impl Into<String>) -> impl FnOnce(E) -> Self {
        |error| Self::Environment(what.into(), error.into())
    }
}

/// The flag of every binary.
#[derive(Debug, clap::Args)]
pub struct RootFlag {
    /// The kubelet's root folder, by a path that the kubelet can use too
    #[arg(long, value_name = "DIR", default_value = DEFAULT_ROOT)]
    kubelet_root: PathBuf,
}

/// The flags of the binaries that have devices.
#[derive(Debug, clap::Args)]
pub struct CommonFlags {
    /// Where the kubelet is
    #[command(flatten)]
    pub root: RootFlag,
    /// The number of devices
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(..=65_536))]
    pub count: u32,
    /// Devices that are unhealthy
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    unhealthy: Vec<String>,
    /// Devices that are missing
    #[arg(long, value_name = "ID,...", value_delimiter = ',')]
    removed: Vec<String>,
}

impl CommonFlags {
    /// Puts the devices in the state that the flags ask for.
    pub fn apply(&self, devices: &Devices) -> Result<(), ProgramError> {
        let unhealthy = devices.set_unhealthy(&self.unhealthy);
        unhealthy.map_err(|error| ProgramError::Flag("--unhealthy", error))?;
        let removed = devices.set_removed(&self.removed);
        removed.map_err(|error| ProgramError::Flag("--removed", error))
    }
}

impl RootFlag {
    /// The sockets under the kubelet root, which must exist.
    pub fn sockets(&self) -> Result<Sockets, ProgramError> {
        let root = &self.kubelet_root;
        let found = root.read_dir().and_then(|_| std::path::absolute(root));
        let what = format!("cannot use --kubelet-root {}", root.display());
        found.map(Sockets::unix).map_err(ProgramError::of(what))
    }
}

/// Runs a binary's work with logging, and turns its failure into a message and an exit code.
pub async fn run(work: impl Future<Output = Result<(), ProgramError>>) -> ExitCode {
    let filter = EnvFilter::try_from_default_env();
    tracing_subscriber::fmt()
        .with_env_filter(filter.unwrap_or_else(|_| "warn,fauxlet_plugins=debug".into()))
        .with_target(false)
        .with_ansi(io::stderr().is_terminal())
        .with_writer(io::stderr)
        .init();
    let Err(failure) = work.await else {
        return ExitCode::SUCCESS;
    };
    eprintln!("error: {failure}");
    match failure {
        ProgramError::Flag(..) => ExitCode::from(2),
        ProgramError::Environment(..) => ExitCode::from(3),
    }
}

/// Serves until SIGINT or SIGTERM, then removes the `own` sockets, which tells the kubelet.
pub async fn serve_until_stopped(
    server: impl Future<Output = Infallible>,
    sockets: &Sockets,
    own: &[PathBuf],
) -> Result<(), ProgramError> {
    let listen = |kind| signal(kind).map_err(ProgramError::of("cannot listen for signals"));
    let mut interrupt = listen(SignalKind::interrupt())?;
    let mut terminate = listen(SignalKind::terminate())?;
    tokio::select! {
        never = server => match never {},
        _ = interrupt.recv() => {}
        _ = terminate.recv() => {}
    }
    let removed = own.iter().try_for_each(|socket| sockets.remove(socket));
    removed.map_err(ProgramError::of("cannot clean up"))
}

/// Reads a flag that is a DNS name.
pub fn dns_name(text: &str) -> Result<String, &'static str> {
    let is_label = |label: &str| {
        let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        !label.is_empty() && label.trim_matches('-') == label && label.chars().all(is_allowed)
    };
    if text.split('.').all(is_label) {
        Ok(text.to_owned())
    } else {
        Err("expected a DNS name: lower-case letters, digits, hyphens and dots")
    }
}

/// Reads a flag that is `NAME=VALUE`.
pub fn pair(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = pair.ok_or("expected NAME=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}
