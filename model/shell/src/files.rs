//! The files of one pod. Of an image, and of what an unread program writes, nothing is known.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::limits::{FILE_BYTES, FILES, PATH_BYTES, TEXT_BYTES};

pub const NOT_FOUND: &str = "No such file or directory";

/// The folders that an image is taken to leave empty.
const SCRATCH: [&str; 3] = ["/tmp", "/var/tmp", "/dev/shm"];

#[derive(Clone, Default)]
pub struct File {
    pub text: Arc<String>,
    pub is_executable: bool,
    /// The bytes that were cut from its start when it grew too long.
    pub cut: usize,
    /// Where its latest openings that do not append write next, each after its number. Any other appends.
    pub offsets: Vec<(u32, usize)>,
}

impl File {
    /// Adds an opening that writes from the start, and returns its number, which is never 0.
    pub(crate) fn open(&mut self) -> u32 {
        const KEPT: usize = 4;
        let number = self
            .offsets
            .last()
            .and_then(|it| it.0.checked_add(1))
            .unwrap_or(1);
        self.offsets
            .drain(..self.offsets.len().saturating_sub(KEPT - 1));
        self.offsets.push((number, 0));
        number
    }
}

impl From<String> for File {
    fn from(text: String) -> Self {
        Self {
            text: Arc::new(text),
            ..Self::default()
        }
    }
}

#[derive(Clone)]
pub struct Mount {
    pub path: SmolStr,
    pub volume: SmolStr,
    pub sub_path: SmolStr,
    pub is_read_only: bool,
}

/// Where a container's path leads.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// For a container's own files, its name after a slash.
    pub volume: SmolStr,
    /// Empty for the volume itself, or else it starts with a slash.
    pub path: String,
}

#[derive(Clone)]
pub enum Entry {
    File(File),
    Folder,
    Absent,
    /// Not there yet, by the look of a script that is going to make it.
    Promised,
    Unknown,
}

#[derive(Clone, Default)]
pub struct Files {
    entries: BTreeMap<Place, Entry>,
    /// The volumes that hold only what `entries` says. Of a container's own, that is [`SCRATCH`].
    known: Vec<SmolStr>,
    /// Counts the writes.
    pub changes: u64,
}

impl Place {
    pub fn own_volume(container: &str) -> SmolStr {
        smol_str::format_smolstr!("/{container}")
    }

    /// Also says whether it is mounted read-only, if it is mounted.
    pub fn of(container: &str, mounts: &[Mount], path: &str) -> (Self, Option<bool>) {
        let holders = mounts
            .iter()
            .filter_map(|it| Some((it, below(path, &it.path)?)));
        let (volume, path, is_read_only) = match holders.min_by_key(|(_, rest)| rest.len()) {
            Some((mount, rest)) => {
                let path = absolute("/", &format!("{}{rest}", mount.sub_path));
                (mount.volume.clone(), path, Some(mount.is_read_only))
            }
            None => (Self::own_volume(container), path.to_owned(), None),
        };
        let path = path.trim_end_matches('/').to_owned();
        (Self { volume, path }, is_read_only)
    }

    fn parent(&self) -> Option<Self> {
        let (path, _) = self.path.rsplit_once('/')?;
        let (volume, path) = (self.volume.clone(), path.to_owned());
        Some(Self { volume, path })
    }
}

/// The part of `path` after `folder`, if it is that or lies in it.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

pub fn absolute(folder: &str, path: &str) -> String {
    let mut parts = Vec::new();
    let start = if path.starts_with('/') { "" } else { folder };
    for part in start.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    let mut path = format!("/{}", parts.join("/"));
    path.truncate(path.floor_char_boundary(PATH_BYTES));
    path
}

impl Files {
    /// Makes a volume anew.
    pub fn reset(&mut self, volume: &SmolStr, is_known: bool, files: Vec<(String, File)>) {
        self.entries.retain(|place, _| place.volume != *volume);
        self.known.retain(|it| it != volume);
        self.known.reserve_exact(1);
        self.known.extend(is_known.then(|| volume.clone()));
        for (path, file) in files {
            let (volume, path) = (volume.clone(), absolute("/", &path));
            self.entries
                .insert(Place { volume, path }, Entry::File(file));
        }
        self.changes += 1;
    }

    /// An unread program may have written anything there.
    pub fn forget(&mut self, volume: &str) {
        let count = self.entries.len() + self.known.len();
        self.known.retain(|it| it != volume);
        self.entries
            .retain(|place, entry| place.volume != volume || !matches!(entry, Entry::Absent));
        self.changes += u64::from(count > self.entries.len() + self.known.len());
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Everything that lies in a folder, at any depth, by its path from there.
    pub fn within(&self, folder: &Place) -> impl Iterator<Item = (&str, &Entry)> {
        let mut first = folder.clone();
        first.path.push('/');
        let later = self
            .entries
            .range((Bound::Excluded(first), Bound::Unbounded));
        let inside = later.map_while(|(place, entry)| {
            let rest =
                below(&place.path, &folder.path).filter(|_| place.volume == folder.volume)?;
            Some((&rest[1..], entry))
        });
        inside.filter(|(_, entry)| matches!(entry, Entry::File(_) | Entry::Folder))
    }

    /// Whether all that is in this folder is known.
    pub fn is_known(&self, folder: &Place) -> bool {
        let is_scratch = SCRATCH.iter().any(|it| below(&folder.path, it).is_some());
        self.known.contains(&folder.volume) && (is_scratch || !folder.volume.starts_with('/'))
    }

    /// Whether it is absent only because an image is taken to have nothing in its scratch folders.
    pub fn is_assumed_absent(&self, place: &Place) -> bool {
        place.volume.starts_with('/') && self.is_known(place) && !self.entries.contains_key(place)
    }

    pub fn look(&self, place: &Place) -> Entry {
        let is_top = place.path.is_empty()
            || place.volume.starts_with('/') && SCRATCH.contains(&&*place.path);
        match self.entries.get(place) {
            Some(entry @ Entry::File(_)) => entry.clone(),
            _ if is_top || self.within(place).next().is_some() => Entry::Folder,
            Some(Entry::Promised) | None if self.is_known(place) => Entry::Absent,
            Some(entry) => entry.clone(),
            None => {
                let mut above = std::iter::successors(place.parent(), Place::parent).take(8);
                match above.find_map(|place| self.entries.get(&place)) {
                    Some(Entry::Absent | Entry::File(_)) => Entry::Absent,
                    _ => Entry::Unknown,
                }
            }
        }
    }

    /// The kubelet makes a folder for a `subPath` that is not there.
    pub fn make_mount_point(&mut self, place: Place) {
        if matches!(self.look(&place), Entry::Absent) {
            self.entries.insert(place, Entry::Folder);
        }
    }

    pub fn promise(&mut self, place: Place) {
        if self.entries.len() < FILES / 2 {
            self.entries.entry(place).or_insert(Entry::Promised);
        }
    }

    pub fn put(&mut self, place: Place, entry: Entry) -> Result<(), &'static str> {
        let parent = place.parent().map(|parent| self.look(&parent));
        if matches!(parent, Some(Entry::Absent | Entry::File(_))) {
            return Err(NOT_FOUND);
        }
        self.make_room(&place, &entry)?;
        self.entries.insert(place, entry);
        Ok(())
    }

    fn make_room(&mut self, place: &Place, entry: &Entry) -> Result<(), &'static str> {
        let size = |entry: &Entry| match entry {
            Entry::File(file) => file.text.len(),
            _ => 0,
        };
        self.changes += 1;
        let others = self.entries.iter().filter(|(other, _)| *other != place);
        let (count, bytes) = others.fold((0, 0), |sum, it| (sum.0 + 1, sum.1 + size(it.1)));
        let has_room = count < FILES && bytes + size(entry) <= FILE_BYTES;
        has_room.then_some(()).ok_or("No space left on device")
    }

    /// Writes to a file that is open. One that has been removed since takes anything.
    pub fn write(&mut self, place: &Place, opening: u32, text: &str) -> Result<(), &'static str> {
        let Some(Entry::File(file)) = self.entries.get_mut(place) else {
            return Ok(());
        };
        let mut file = std::mem::take(file);
        let (whole, length) = (Arc::make_mut(&mut file.text), text.len());
        let offset = file.offsets.iter_mut().find(|it| it.0 == opening);
        let offset = offset.map(|(_, next)| std::mem::replace(next, next.saturating_add(length)));
        let start = offset.map_or(whole.len(), |it| {
            whole.floor_char_boundary(it.saturating_sub(file.cut))
        });
        whole.replace_range(
            start..whole.ceil_char_boundary(whole.len().min(start + length)),
            text,
        );
        if whole.len() > TEXT_BYTES {
            let cut = whole.ceil_char_boundary(whole.len() - TEXT_BYTES / 2);
            whole.drain(..cut);
            file.cut += cut;
        }
        let room = self.make_room(place, &Entry::File(file.clone()));
        if room.is_err() {
            let whole = Arc::make_mut(&mut file.text);
            whole.truncate(whole.floor_char_boundary(whole.len().saturating_sub(length)));
        }
        self.entries.insert(place.clone(), Entry::File(file));
        room
    }

    /// Removes it with all that is in it.
    pub fn remove(&mut self, place: &Place) {
        let is_inside =
            |it: &Place| it.volume == place.volume && below(&it.path, &place.path).is_some();
        self.entries.retain(|other, _| !is_inside(other));
        self.changes += 1;
        if self.entries.len() < FILES / 2 {
            self.entries.insert(place.clone(), Entry::Absent);
        }
    }
}
