//! Mirrors the model's disk in the node's folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use fauxlet_formats::Checkpoint;
use fauxlet_model::Disk;
use fauxlet_model::api::Time;
use fauxlet_proto::paths;

use crate::durable;

const FILES: [Checkpoint; 3] = [Checkpoint::Devices, Checkpoint::Dra, Checkpoint::Cpus];
/// Holds the number of machines that the node has had before this one, if any.
const GENERATION: &str = "generation";
const RETRY_PAUSE: Duration = Duration::from_secs(1);

pub struct Checkpoints {
    /// Unset if nobody could ever read them there.
    pub root: Option<PathBuf>,
    /// Whether they must outlast a power cut of the host.
    is_durable: bool,
    /// Those that differ from the model's.
    unsaved: BTreeSet<Checkpoint>,
    /// When those that could not be written are tried again.
    pub retry: Option<Time>,
}

impl Checkpoints {
    pub fn new(root: Option<PathBuf>, is_durable: bool) -> Self {
        Self {
            root,
            is_durable,
            unsaved: BTreeSet::new(),
            retry: None,
        }
    }

    pub fn mark_changed(&mut self, file: Checkpoint) {
        self.unsaved.extend(self.root.as_ref().map(|_| file));
    }

    /// Reads the files as they are now, which somebody may have changed by hand.
    pub fn load(&mut self, disk: &mut Disk) -> Result<(), String> {
        let Some(root) = &self.root else {
            return Ok(());
        };
        (self.unsaved, self.retry) = Default::default();
        for file in FILES {
            let path = path(root, file);
            match fs::read(&path) {
                Ok(content) => disk.set(file, Some(content)),
                Err(error) if error.kind() == io::ErrorKind::NotFound => disk.set(file, None),
                Err(error) => return Err(format!("cannot read {}: {error}", path.display())),
            }
        }
        Ok(())
    }

    /// Removes the files, and marks the folder as that of a machine of this generation.
    pub fn start_over(&mut self, generation: u32) -> io::Result<()> {
        (self.unsaved, self.retry) = Default::default();
        let Some(root) = &self.root else {
            return Ok(());
        };
        FILES
            .iter()
            .try_for_each(|file| write(root, *file, None, self.is_durable))?;
        let text = generation.to_string();
        durable::replace(
            &root.join(GENERATION),
            &root.join(".checkpoint"),
            text.as_bytes(),
            self.is_durable,
        )
    }

    pub fn has_unsaved(&self) -> bool {
        !self.unsaved.is_empty()
    }

    /// Writes what has changed, and returns each file that could not be written, with the cause.
    pub async fn save(&mut self, disk: &Disk, now: Time) -> Vec<(Checkpoint, String)> {
        let mut failures = Vec::new();
        for file in std::mem::take(&mut self.unsaved) {
            let Some(root) = self.root.clone() else { break };
            let (path, is_durable) = (path(&root, file), self.is_durable);
            let content = disk.get(file).map(<[u8]>::to_vec);
            let write = move || write(&root, file, content.as_deref(), is_durable);
            // A sync takes milliseconds, for which the other nodes of this thread must not wait.
            let written = match is_durable {
                true => tokio::task::spawn_blocking(write)
                    .await
                    .unwrap_or_else(|error| Err(error.into())),
                false => write(),
            };
            if let Err(error) = written {
                self.unsaved.insert(file);
                failures.push((
                    file,
                    format!("write {}: {}", path.display(), in_go_words(&error)),
                ));
            }
        }
        self.retry = self.has_unsaved().then(|| now + RETRY_PAUSE);
        failures
    }
}

pub fn generation(root: &Path) -> u32 {
    let text = fs::read_to_string(root.join(GENERATION));
    text.ok().and_then(|it| it.parse().ok()).unwrap_or(0)
}

fn path(root: &Path, file: Checkpoint) -> PathBuf {
    root.join(match file {
        Checkpoint::Devices => "device-plugins/kubelet_internal_checkpoint",
        Checkpoint::Dra => "dra_manager_state",
        Checkpoint::Cpus => "cpu_manager_state",
    })
}

/// As `no space left on device`.
fn in_go_words(error: &io::Error) -> String {
    let text = error.to_string().to_lowercase();
    text.split(" (os error")
        .next()
        .unwrap_or_default()
        .to_owned()
}

fn write(
    root: &Path,
    file: Checkpoint,
    content: Option<&[u8]>,
    is_durable: bool,
) -> io::Result<()> {
    let path = path(root, file);
    if is_durable && file == Checkpoint::Dra {
        // The prepared claims rest on their drivers' CDI specs, any of which may go meanwhile.
        let specs = fs::read_dir(root.join(paths::CDI))
            .into_iter()
            .flatten()
            .flatten();
        let specs = specs.filter(|spec| spec.file_type().is_ok_and(|it| it.is_file()));
        specs.for_each(|spec| drop(durable::sync(&spec.path())));
    }
    match content {
        Some(content) => durable::replace(&path, &root.join(".checkpoint"), content, is_durable),
        None if path.exists() => fs::remove_file(&path),
        None => Ok(()),
    }
}
