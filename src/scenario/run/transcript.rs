//! Copies what programs print into the history, as it comes.

use std::io;
use std::path::Path;
use std::time::Duration;

use fauxlet_history::What;
use parking_lot::Mutex;

use super::lines::Lines;
use crate::history::History;

const INTERVAL: Duration = Duration::from_millis(25);
/// The most that is copied of a program at a time, so that none can hold up a case.
const BATCH_BYTES: u64 = 1 << 20;

pub struct Transcript {
    history: History,
    logs: Mutex<Vec<Log>>,
}

struct Log {
    step: usize,
    lines: Lines,
    /// Whether the last line began a private key, or was a part of one.
    is_in_key: bool,
}

impl Log {
    fn copy(&mut self, history: &History, is_over: bool) {
        let record = |line| {
            history.record(What::Output {
                step: self.step,
                line,
            })
        };
        if let Ok(skipped @ 1..) = self.lines.skip_to_last(BATCH_BYTES) {
            record(format!("({skipped} bytes came too fast, and are left out)"));
            self.is_in_key = true;
        }
        let mut room = BATCH_BYTES as usize;
        while room > 0
            && let Some(line) = self
                .lines
                .read()
                .ok()
                .flatten()
                .or_else(|| is_over.then(|| self.lines.rest())?)
        {
            room = room.saturating_sub(line.len() + 1);
            let is_base64 = line
                .trim()
                .bytes()
                .all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
            if !(self.is_in_key && is_base64 && line.contains(char::is_alphabetic)) {
                self.is_in_key = line.contains("-----BEGIN") && line.contains("PRIVATE KEY");
                record(line);
            }
        }
    }
}

impl Transcript {
    pub fn new(history: History) -> Self {
        Self {
            history,
            logs: Mutex::default(),
        }
    }

    pub fn add(&self, step: usize, log: &Path) -> io::Result<()> {
        self.logs.lock().push(Log {
            step,
            lines: Lines::open(log)?,
            is_in_key: false,
        });
        Ok(())
    }

    pub async fn keep_copying<T>(&self) -> T {
        loop {
            self.logs
                .lock()
                .iter_mut()
                .for_each(|it| it.copy(&self.history, false));
            tokio::time::sleep(INTERVAL).await;
        }
    }

    /// Copies the rest of one step's output, or of all.
    pub fn end(&self, of: Option<usize>) {
        for mut log in self
            .logs
            .lock()
            .extract_if(.., |it| of.is_none_or(|step| step == it.step))
        {
            log.copy(&self.history, true);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::history::{Reader, Scope};

    #[test]
    fn a_flood_keeps_its_end_and_a_key_is_left_out() {
        let dir = tempfile::TempDir::new().unwrap();
        let (history, log) = (
            History::open(dir.path(), 1 << 20, Scope::Whole).unwrap(),
            dir.path().join("log"),
        );
        let key = "-----BEGIN PRIVATE KEY-----\nMIIEvQ\nab+/=\n-----END PRIVATE KEY-----";
        std::fs::write(
            &log,
            format!("{}\nso far\n{key}\nerror", "x".repeat(3 << 20)),
        )
        .unwrap();
        let transcript = Transcript::new(history.clone());
        transcript.add(0, &log).unwrap();
        transcript.end(None);
        history.close();
        let lines = Reader::open(dir.path())
            .unwrap()
            .filter_map(|it| match it.1 {
                What::Output { line, .. } => {
                    line.split(' ').nth(1).map(str::to_owned).or(Some(line))
                }
                _ => None,
            });
        assert_eq!(
            Vec::from_iter(lines),
            ["bytes", "far", "PRIVATE", "PRIVATE", "error"]
        );
    }
}
