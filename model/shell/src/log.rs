//! The latest output of a container, or of a probe.

use std::collections::VecDeque;

use crate::Time;
use crate::limits::LOG_BYTES;

/// containerd cuts a longer line in parts too.
const LINE_BYTES: usize = 16 << 10;
/// What a line costs besides its text.
const LINE_WEIGHT: usize = 48;

#[derive(Clone, Default)]
pub struct Log {
    lines: VecDeque<(Time, String)>,
    /// A line that has not ended yet.
    open: String,
    weight: usize,
    dropped: usize,
}

impl Log {
    /// The whole lines that are kept, without their line ends.
    pub fn lines(&self) -> std::collections::vec_deque::Iter<'_, (Time, String)> {
        self.lines.iter()
    }

    /// How many lines came before those.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// What follows the last line end.
    pub fn unfinished(&self) -> &str {
        &self.open
    }

    pub fn text(&self) -> String {
        let lines = self.lines.iter().flat_map(|(_, line)| [line, "\n"]);
        lines.chain([self.unfinished()]).collect()
    }

    pub(crate) fn write(&mut self, now: Time, text: &str) {
        for part in text.split_inclusive('\n') {
            self.open += part.strip_suffix('\n').unwrap_or(part);
            if part.ends_with('\n') || self.open.len() > LINE_BYTES {
                let mut line = std::mem::take(&mut self.open);
                line.truncate(line.floor_char_boundary(LOG_BYTES / 2));
                self.add(now, line);
            }
        }
    }

    pub(crate) fn add(&mut self, now: Time, line: String) {
        self.weight += line.len() + LINE_WEIGHT;
        if self.lines.is_empty() {
            self.lines.reserve_exact(1);
        }
        self.lines.push_back((now, line));
        while let Some((_, old)) = self.lines.pop_front_if(|_| self.weight > LOG_BYTES) {
            self.weight -= old.len() + LINE_WEIGHT;
            self.dropped += 1;
        }
    }
}
