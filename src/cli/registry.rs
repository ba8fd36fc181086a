//! The fleets of this user on this machine, so that commands find them by name.
//!
//! Each `up` and `run` keeps a file locked, which it removes when it stops. One that is not locked is a killed fleet's.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use fauxlet_formats::quoted;
use serde::{Deserialize, Serialize};

use super::CommandError;

pub const DEFAULT_NAME: &str = "default";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub name: String,
    /// `up` or `run`.
    pub command: String,
    pub pid: u32,
    pub url: String,
    pub dir: PathBuf,
    pub is_temporary: bool,
    /// With the ID that marks its nodes, what it takes to remove them.
    pub kubeconfig: Option<PathBuf>,
    pub context: String,
    pub owner: String,
    /// Where a detached one logs.
    pub log: Option<PathBuf>,
}

/// A listing as it was found.
pub struct Found {
    pub fleet: Listing,
    pub is_running: bool,
    path: PathBuf,
}

/// Keeps a fleet listed as running.
pub struct Registration {
    path: PathBuf,
    _lock: File,
}

/// It is made if need be.
pub fn folder() -> io::Result<PathBuf> {
    let state = std::env::var_os("XDG_STATE_HOME")
        .filter(|it| !it.is_empty())
        .map(PathBuf::from);
    let state = state.or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    let folder = state
        .ok_or_else(|| io::Error::other("there is no home folder; set XDG_STATE_HOME"))?
        .join("fauxlet");
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(&folder)?;
    Ok(folder)
}

impl Listing {
    pub fn register(&self) -> io::Result<Registration> {
        let is_obsolete = |it: &Found| {
            let has_left_nothing = it.fleet.command == "up"
                && !it.fleet.dir.exists()
                && (it.fleet.log.is_none() || it.fleet.name == self.name);
            !it.is_running && (has_left_nothing || it.fleet.dir == self.dir)
        };
        all()
            .iter()
            .filter(|it| is_obsolete(it))
            .for_each(Found::forget);
        let mut draft = tempfile::NamedTempFile::new_in(folder()?)?;
        draft.as_file().lock()?;
        draft.write_all(&serde_json::to_vec(self)?)?;
        let path = draft
            .path()
            .with_file_name(format!("{}.{}.json", self.name, self.owner));
        let _lock = draft.persist(&path)?;
        Ok(Registration { path, _lock })
    }
}

impl Registration {
    pub fn end(self) {
        let _ = fs::remove_file(&self.path);
    }
}

impl Found {
    fn read(path: PathBuf) -> Option<Self> {
        let file = File::open(&path).ok()?;
        Some(Self {
            fleet: serde_json::from_reader(io::BufReader::new(&file)).ok()?,
            is_running: file.try_lock_shared().is_err(),
            path,
        })
    }

    /// The same one now. It is unset once it has stopped cleanly.
    pub fn again(&self) -> Option<Self> {
        Self::read(self.path.clone())
    }

    pub fn forget(&self) {
        self.fleet
            .log
            .iter()
            .chain([&self.path])
            .for_each(|it| _ = fs::remove_file(it));
    }
}

/// By name.
pub fn all() -> Vec<Found> {
    let entries = folder()
        .and_then(fs::read_dir)
        .into_iter()
        .flatten()
        .flatten();
    let paths = entries
        .map(|it| it.path())
        .filter(|it| it.extension().is_some_and(|it| it == "json"));
    let mut all = Vec::from_iter(paths.filter_map(Found::read));
    all.sort_by(|a, b| a.path.cmp(&b.path));
    all
}

/// The one running fleet of this name.
pub fn find(name: &str) -> Result<Listing, CommandError> {
    let running = Vec::from_iter(
        all()
            .into_iter()
            .filter(|it| it.is_running)
            .map(|it| it.fleet),
    );
    let names = Vec::from_iter(running.iter().map(|it| &*it.name));
    match &Vec::from_iter(running.iter().filter(|it| it.name == name))[..] {
        [only] => Ok((*only).clone()),
        [] if names.is_empty() => Err(CommandError::Environment(
            "no fleet is running; start one with `fauxlet up`".to_owned(),
        )),
        [] => Err(CommandError::Environment(format!(
            "no running fleet has the name {}; {}",
            quoted(name),
            format_args!("pass --name with one of: {}", names.join(", "))
        ))),
        many => Err(CommandError::Input(format!(
            "{} fleets have the name {name}; choose one with --dir, as `fauxlet list` shows it",
            many.len()
        ))),
    }
}
