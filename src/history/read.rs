//! Reads a history, also one that is being written or whose writer was killed.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use fauxlet_history::{FORMAT, Record, What};
use serde_json::Value;

/// The API server stores no object of half this size.
const MAX_LINE: u64 = 16 << 20;

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0}: {1}")]
    Io(PathBuf, io::Error),
    #[error("{0} has no history; name the --dir of a fleet, or the folder that a case has kept")]
    Absent(PathBuf),
    #[error(
        "{0} has format {1}, and this fauxlet reads only format {FORMAT}; use the fauxlet that wrote it"
    )]
    Format(PathBuf, u64),
    #[error(
        "records were dropped, since the cluster did not fit the history; raise --history-size"
    )]
    Dropped,
}

/// One file of a history. A summary stands for all up to the file of its number.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub number: u64,
    pub is_summary: bool,
}

impl Segment {
    pub fn after(last: Option<&Self>) -> Self {
        Self {
            number: last.map_or(1, |it| it.number.saturating_add(1)),
            is_summary: false,
        }
    }

    pub fn path(&self, folder: &Path) -> PathBuf {
        let middle = if self.is_summary { ".summary" } else { "" };
        folder.join(format!("{:06}{middle}.jsonl.zst", self.number))
    }

    /// In order.
    pub fn all_in(folder: &Path) -> io::Result<Vec<Self>> {
        let parse = |name: &str| {
            let stem = name.strip_suffix(".jsonl.zst")?;
            let summed = stem.strip_suffix(".summary");
            Some(Self {
                number: summed.unwrap_or(stem).parse().ok()?,
                is_summary: summed.is_some(),
            })
        };
        let mut all = Vec::new();
        for entry in fs::read_dir(folder)? {
            all.extend(entry?.file_name().to_str().and_then(parse));
        }
        all.sort();
        Ok(all)
    }
}

/// A file whose end is only the end so far.
struct Growing(File);

impl Read for Growing {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

type Lines = BufReader<zstd::Decoder<'static, BufReader<Growing>>>;

/// Gives the records so far. After its end, it goes on with those that have been written since.
pub struct Reader {
    folder: PathBuf,
    /// The last file to read, if not all.
    last: Option<Segment>,
    current: Option<Segment>,
    /// Unset for a file that cannot be read on.
    lines: Option<Lines>,
    has_header: bool,
    line: Vec<u8>,
    time: i64,
    /// What could not be read. A gap stands in its place.
    pub damage: Vec<ReadError>,
}

impl Reader {
    /// Opens the history of a fleet's folder or a case's, or the folder of the history itself.
    pub fn open(dir: &Path) -> Result<Self, ReadError> {
        fs::read_dir(dir).map_err(|error| ReadError::Io(dir.to_owned(), error))?;
        let places = [
            dir.join(super::FOLDER),
            dir.join("fleet").join(super::FOLDER),
            dir.to_owned(),
        ];
        let has_files = |it: &PathBuf| Segment::all_in(it).is_ok_and(|it| !it.is_empty());
        let folder = places
            .into_iter()
            .find(has_files)
            .ok_or_else(|| ReadError::Absent(dir.to_owned()))?;
        Self::new(folder, None)
    }

    pub(super) fn up_to(folder: &Path, last: Segment) -> Result<Self, ReadError> {
        Self::new(folder.to_owned(), Some(last))
    }

    fn new(folder: PathBuf, last: Option<Segment>) -> Result<Self, ReadError> {
        let reader = |folder| Self {
            folder,
            last,
            current: None,
            lines: None,
            has_header: false,
            line: Vec::new(),
            time: 0,
            damage: Vec::new(),
        };
        let mut trial = reader(folder.clone());
        trial.next();
        match trial.damage.pop() {
            Some(error @ ReadError::Format(..)) => Err(error),
            _ => Ok(reader(folder)),
        }
    }

    /// The file after the current one, or a summary that has taken its place.
    fn successor(&self) -> Option<Segment> {
        let all = Segment::all_in(&self.folder).unwrap_or_default();
        let is_later = |it: &Segment| {
            self.current
                .is_none_or(|current| it.number > current.number)
        };
        let mut later = all
            .into_iter()
            .filter(|it| is_later(it) && self.last.is_none_or(|last| *it <= last));
        later.clone().rfind(|it| it.is_summary).or(later.next())
    }

    /// The next record of the current file, if it has one yet.
    fn read(&mut self) -> Result<Option<Record>, ReadError> {
        let path = || {
            self.current
                .map(|it| it.path(&self.folder))
                .unwrap_or_default()
        };
        let bad = |error: io::Error| ReadError::Io(path(), error);
        while let Some(lines) = &mut self.lines {
            match lines.take(MAX_LINE).read_until(b'\n', &mut self.line) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                read => read.map_err(bad)?,
            };
            let line = std::mem::take(&mut self.line);
            if std::mem::replace(&mut self.has_header, true) {
                return serde_json::from_slice(&line)
                    .map(Some)
                    .map_err(|it| bad(it.into()));
            }
            let header: Value = serde_json::from_slice(&line).map_err(|it| bad(it.into()))?;
            if header["format"] != FORMAT {
                return Err(ReadError::Format(
                    path(),
                    header["format"].as_u64().unwrap_or(0),
                ));
            }
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<Option<Record>, ReadError> {
        loop {
            if let Some(record) = self.read()? {
                return Ok(Some(record));
            }
            let Some(next) = self.successor() else {
                return Ok(None);
            };
            // Its last records may have come just before the next file.
            if let Some(record) = self.read()? {
                return Ok(Some(record));
            }
            let path = next.path(&self.folder);
            let opened = File::open(&path).and_then(|file| zstd::Decoder::new(Growing(file)));
            if opened.is_err() && self.successor() != Some(next) {
                continue;
            }
            (self.current, self.has_header) = (Some(next), false);
            self.line.clear();
            self.lines = Some(BufReader::new(
                opened.map_err(|it| ReadError::Io(path, it))?,
            ));
        }
    }
}

impl Iterator for Reader {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        let read = self
            .advance()
            .inspect_err(|_| self.lines = None)
            .transpose()?;
        let whole = read.and_then(|it| {
            if matches!(it.1, What::Gap {}) {
                Err(ReadError::Dropped)
            } else {
                Ok(it)
            }
        });
        let mut record = whole.unwrap_or_else(|error| {
            self.damage.push(error);
            Record(self.time, What::Gap {})
        });
        // A clock may have been set back.
        self.time = record.0.clamp(self.time, 1 << 47);
        record.0 = self.time;
        Some(record)
    }
}
