//! Why a control plane did not start, or stopped.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::binaries::{self, program};
use crate::config::{Component, Version};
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
#[error("{} died ({status}). {log}{advice}", program(*component))]
pub struct Death {
    pub component: Component,
    status: String,
    log: String,
    advice: String,
}

impl Death {
    pub(super) fn new(component: Component, status: String, log: &Path) -> Self {
        let log = quote_log(log);
        Self {
            component,
            status,
            advice: advice(component, &log),
            log,
        }
    }
}

pub(super) fn quote_log(path: &Path) -> String {
    match process::log_tail(path) {
        tail if tail.is_empty() => format!("Its log, {}, is empty.", path.display()),
        tail => format!("The end of {}:\n{tail}", path.display()),
    }
}

fn advice(component: Component, log: &str) -> String {
    let name = component.name();
    let says = |texts: &[&str]| texts.iter().any(|text| log.contains(text));
    if says(&["unrecognized feature gate", "cannot set feature gate"]) {
        format!(
            "\nThis version of it does not take that feature gate. Correct controlPlane.featureGates, \
             choose another Kubernetes version, or give the gate only to the component that knows it, \
             as --feature-gates in its args, and not to {name}."
        )
    } else if says(&["unknown flag", "flag provided but not defined"]) {
        format!(
            "\nCheck controlPlane.{name}.args, and that the binary fits the Kubernetes version."
        )
    } else {
        String::new()
    }
}
