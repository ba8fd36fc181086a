//! Why a control plane did not start, or stopped.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use fauxlet_formats::{Component, Version};

use super::binaries::{self, program};
use crate::process;

/// Each message is whole: it includes its cause, and says what to do where that is known.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Binaries(#[from] binaries::Error),
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("another control plane is running in {}; stop it, or choose another --dir", .0.display())]
    InUse(PathBuf),
    #[error("cannot resume from {}: {reason}; choose another --dir", path.display())]
    State { path: PathBuf, reason: String },
    #[error(
        "{} holds a cluster of Kubernetes {found}, not {wanted}; pass --kubernetes {found}, or choose another --dir",
        dir.display()
    )]
    OtherVersion {
        dir: PathBuf,
        found: Version,
        wanted: Version,
    },
    #[error("cannot make the cluster's certificates: {0}")]
    Certificates(#[from] rcgen::Error),
    #[error("cannot use the credentials in {}: {reason}", dir.display())]
    Credentials { dir: PathBuf, reason: String },
    #[error("cannot find a free port on 127.0.0.1: {0}")]
    NoPort(io::Error),
    #[error("the API server cannot listen on port {port}: {cause}; choose another --secure-port")]
    PortTaken { port: u16, cause: io::Error },
    #[error("cannot use the scheduler configuration {}: {reason}", path.display())]
    SchedulerConfig { path: PathBuf, reason: String },
    #[error("{} did not start: {cause}", program(*component))]
    Spawn {
        component: Component,
        cause: process::Error,
    },
    #[error(transparent)]
    Died(#[from] Death),
    #[error(
        "kube-scheduler cannot schedule, since it waits for an API that is off. It said:\n{0}\n\
         Turn that API on with --runtime-config in controlPlane.apiServer.args, or turn off the feature gate that needs it."
    )]
    MissingApi(String),
    #[error("{} did not {goal} within {}s ({last}). {log}", program(*component), waited.as_secs())]
    NotReady {
        component: Component,
        goal: &'static str,
        waited: Duration,
        last: String,
        log: String,
    },
}

impl Error {
    pub(super) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File {
            path: path.to_owned(),
            cause,
        }
    }
}

/// A component that ended without being told to.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} died ({status}). {explanation}", program(*component))]
pub struct Death {
    component: Component,
    status: String,
    explanation: String,
}

impl Death {
    /// `start` is where this run's output begins in `log`.
    pub(super) fn new(component: Component, status: String, log: &Path, start: u64) -> Self {
        let output = first_output(log, start).unwrap_or_default();
        let refusal = output.lines().find_map(|line| refusal(component, line));
        Self {
            component,
            status,
            explanation: refusal.unwrap_or_else(|| quote_log(log)),
        }
    }
}

/// It names only the file, since a temporary folder is gone by the time that this is printed.
pub(super) fn quote_log(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().display();
    match process::log_tail(path) {
        tail if tail.is_empty() => format!("Its log, {name}, is empty."),
        tail => format!("The end of {name}:\n{tail}"),
    }
}

pub(super) fn first_output(log: &Path, start: u64) -> io::Result<String> {
    let mut file = File::open(log)?;
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(128 * 1024).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// Explains a line that refuses the command line. Pages of usage may follow it, and fill the tail.
fn refusal(component: Component, line: &str) -> Option<String> {
    let says = |texts: &[&str]| texts.iter().any(|text| line.contains(text));
    let args = format!("controlPlane.{}.args", component.name());
    let advice = if says(&["unrecognized feature gate", "cannot set feature gate"]) {
        format!(
            "Correct controlPlane.featureGates or {args}, or choose a Kubernetes version that has the gate."
        )
    } else if says(&[
        "unknown flag: ",
        "flag provided but not defined",
        "Error: invalid argument",
    ]) {
        format!("Check {args}, and that the binary fits the Kubernetes version.")
    } else {
        return None;
    };
    let line = line.replace(char::is_control, " ");
    Some(format!("It said:\n{line}\n{advice}"))
}
