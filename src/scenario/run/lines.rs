//! Reads a log that is still being written.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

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
        self.log.read_until(b'\n', &mut self.line)?;
        Ok(self.line.ends_with(b"\n").then(|| self.rest()).flatten())
    }

    /// What has been read of a last line that has no end.
    pub fn rest(&mut self) -> Option<String> {
        let line = Some(std::mem::take(&mut self.line)).filter(|line| !line.is_empty())?;
        Some(String::from_utf8_lossy(&line).trim_end().to_owned())
    }
}
