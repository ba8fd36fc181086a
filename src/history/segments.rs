//! The files of a history, and how they stay within its size.
//!
//! Each is a zstd stream of JSON lines, of which the first gives the format. The oldest are summed
//! up in one, which has only what still held at their end.

use std::collections::{HashMap, HashSet};
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use fauxlet_history::{FORMAT, Record, What};

use super::read::{Reader, Segment};

/// A history has room for so many files. One of them is being written, and one is left for a new summary.
const FILES: u64 = 8;

struct Output(zstd::Encoder<'static, File>);

impl Output {
    fn create(path: &Path) -> io::Result<Self> {
        let file = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(0o600)
            .open(path)?;
        let mut output = Self(zstd::Encoder::new(file, 1)?);
        output.line(format!(r#"{{"format":{FORMAT}}}"#).as_bytes())?;
        Ok(output)
    }

    fn line(&mut self, line: &[u8]) -> io::Result<()> {
        self.0.write_all(line)?;
        self.0.write_all(b"\n")
    }

    fn record(&mut self, record: &Record) -> io::Result<()> {
        self.line(&serde_json::to_vec(record)?)
    }

    fn size(&self) -> io::Result<u64> {
        Ok(self.0.get_ref().metadata()?.len())
    }
}

pub struct Segments {
    folder: PathBuf,
    size: u64,
    current: Segment,
    output: Output,
    /// The bytes that have come since the file's size was looked at.
    unmeasured: u64,
    trimming: Option<JoinHandle<io::Result<()>>>,
}

impl Segments {
    pub fn open(folder: PathBuf, size: u64) -> io::Result<Self> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)?;
        let current = Segment::after(Segment::all_in(&folder)?.last());
        let output = Output::create(&current.path(&folder))?;
        let mut segments = Self {
            folder,
            size,
            current,
            output,
            unmeasured: 0,
            trimming: None,
        };
        segments.begin_trimming()?;
        Ok(segments)
    }

    pub fn append(&mut self, line: &[u8]) -> io::Result<()> {
        self.output.line(line)?;
        self.unmeasured += line.len() as u64;
        if self.unmeasured > self.size / FILES / 2 {
            self.flush()
        } else {
            Ok(())
        }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.unmeasured = 0;
        self.output.0.flush()?;
        // A reader takes a file for complete once there is a later one.
        if self.output.size()? >= self.size / FILES {
            self.output.0.do_finish()?;
            self.current = Segment::after(Some(&self.current));
            self.output = Output::create(&self.current.path(&self.folder))?;
            self.begin_trimming()?;
        }
        Ok(())
    }

    pub fn close(mut self) -> io::Result<()> {
        self.output.0.do_finish()?;
        self.end_trimming()
    }

    fn begin_trimming(&mut self) -> io::Result<()> {
        self.end_trimming()?;
        let (folder, size, current) = (self.folder.clone(), self.size, self.current);
        self.trimming =
            Some(std::thread::Builder::new().spawn(move || trim(&folder, size, current))?);
        Ok(())
    }

    fn end_trimming(&mut self) -> io::Result<()> {
        let ended = self.trimming.take().map(JoinHandle::join);
        ended.and_then(Result::ok).unwrap_or(Ok(()))
    }
}

/// Sums up the oldest files, until those before `current` leave room for it and for the next summary.
fn trim(folder: &Path, size: u64, current: Segment) -> io::Result<()> {
    let mut files = Segment::all_in(folder)?;
    files.retain(|it| *it < current);
    let (mut kept, mut last) = (0, None);
    for file in files.iter().rev() {
        kept += fs::metadata(file.path(folder))?.len();
        last = last.or((kept > size / 2 && !file.is_summary).then_some(*file));
    }
    let Some(last) = last else { return Ok(()) };
    let (summary, draft) = (
        Segment {
            is_summary: true,
            ..last
        },
        folder.join("summary.new"),
    );
    sum_up(folder, last, &draft, size / FILES).map_err(io::Error::other)?;
    fs::rename(&draft, summary.path(folder))?;
    files
        .iter()
        .filter(|it| **it < summary)
        .try_for_each(|it| fs::remove_file(it.path(folder)))
}

/// It reads twice, so as not to hold the objects in memory.
fn sum_up(folder: &Path, last: Segment, to: &Path, limit: u64) -> Result<(), super::ReadError> {
    let (mut latest, mut start, mut span) = (HashMap::new(), None, None);
    for (index, record) in Reader::up_to(folder, last)?.enumerate() {
        span = Some((span.map_or(record.0, |(first, _)| first), record.0));
        if let What::Start(_) = record.1 {
            latest.clear();
            start = Some(record.clone());
        }
        match record.1.subject() {
            Some((subject, true)) => _ = latest.remove(&subject),
            Some((subject, false)) => _ = latest.insert(subject, index),
            None => {}
        }
    }
    let (wanted, (first, end)) = (
        HashSet::<_>::from_iter(latest.into_values()),
        span.unwrap_or_default(),
    );
    let write = |records: &mut dyn Iterator<Item = Record>| {
        let mut output = Output::create(to)?;
        let all = [Record(first, What::Summary {})]
            .into_iter()
            .chain(records)
            .chain([Record(end, What::Cut {})]);
        all.into_iter().try_for_each(|it| output.record(&it))?;
        output.0.do_finish()?;
        output.0.get_ref().sync_data()?;
        output.size()
    };
    let mut records = Reader::up_to(folder, last)?
        .enumerate()
        .filter(|it| wanted.contains(&it.0))
        .map(|it| it.1);
    let at = |source| super::ReadError::Io(to.to_owned(), source);
    if write(&mut records).map_err(at)? > limit {
        tracing::warn!(
            "the cluster is too large for the history, which can no longer be judged; raise --history-size"
        );
        write(&mut start.into_iter().chain([Record(end, What::Gap {})])).map_err(at)?;
    }
    Ok(())
}
