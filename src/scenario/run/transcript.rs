//! Copies what programs print into the history, as it comes.

use std::io;
use std::path::Path;

use fauxlet_history::What;
use parking_lot::Mutex;

use super::lines::Lines;
use super::observe::POLL;
use crate::history::History;

/// So many lines of each program at a time, so that none can hold up a case.
const BATCH: usize = 2000;

pub struct Transcript {
    history: History,
    /// Each with the index of its step.
    logs: Mutex<Vec<(usize, Lines)>>,
}

impl Transcript {
    pub fn new(history: History) -> Self {
        Self {
            history,
            logs: Mutex::default(),
        }
    }

    pub fn add(&self, step: usize, log: &Path) -> io::Result<()> {
        self.logs.lock().push((step, Lines::open(log)?));
        Ok(())
    }

    fn copy(&self, step: usize, lines: &mut Lines, most: usize) {
        for line in std::iter::from_fn(|| lines.read().ok()?).take(most) {
            self.history.record(What::Output { step, line });
        }
    }

    pub async fn keep_copying<T>(&self) -> T {
        loop {
            self.logs
                .lock()
                .iter_mut()
                .for_each(|(step, lines)| self.copy(*step, lines, BATCH));
            tokio::time::sleep(POLL).await;
        }
    }

    /// Copies the rest of one step's output, or of all.
    pub fn end(&self, of: Option<usize>) {
        for (step, mut lines) in self
            .logs
            .lock()
            .extract_if(.., |it| of.is_none_or(|step| step == it.0))
        {
            self.copy(step, &mut lines, 50 * BATCH);
            lines
                .rest()
                .into_iter()
                .for_each(|line| self.history.record(What::Output { step, line }));
        }
    }
}
