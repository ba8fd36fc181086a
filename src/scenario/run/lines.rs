//! Reads a log that is still being written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::Path;

/// A longer line comes in pieces.
const MAX_LINE: usize = 1 << 20;

pub struct Lines {
    log: BufReader<File>,
    /// The line that is not complete yet.
    line: Vec<u8>,
}

impl Lines {
    pub fn open(log: &Path) -> io::Result<Self> {
        Ok(Self {
            log: BufReader::new(File::open(log)?),
            line: Vec::new(),
        })
    }

    /// The next line, if it is complete.
    pub fn read(&mut self) -> io::Result<Option<String>> {
        let room = MAX_LINE - self.line.len();
        (&mut self.log)
            .take(room as u64)
            .read_until(b'\n', &mut self.line)?;
        let is_complete = self.line.ends_with(b"\n") || self.line.len() == MAX_LINE;
        Ok(is_complete.then(|| self.rest()).flatten())
    }

    /// Goes on with the lines in the last `bytes`, and tells how many bytes it has passed over.
    pub fn skip_to_last(&mut self, bytes: u64) -> io::Result<u64> {
        let unread = self
            .log
            .get_ref()
            .metadata()?
            .len()
            .saturating_sub(self.log.stream_position()?);
        let skipped = unread.saturating_sub(bytes);
        if skipped > 0 {
            self.log.seek_relative(skipped as i64)?;
            self.log.skip_until(b'\n')?;
            self.line.clear();
        }
        Ok(skipped)
    }

    /// What has been read of a last line that has no end.
    pub fn rest(&mut self) -> Option<String> {
        let line = Some(std::mem::take(&mut self.line)).filter(|line| !line.is_empty())?;
        Some(String::from_utf8_lossy(&line).trim_end().to_owned())
    }
}
