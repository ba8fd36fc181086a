//! What a run keeps for its log.

use fauxlet_shell::Log;

use super::Run;
use crate::api::Time;

/// What a log needs of a run and cannot find out later. Most runs have none.
#[derive(Clone, Default)]
pub(crate) struct Trace {
    /// Claims are unprepared and CDI specs deleted while a log can still be read.
    pub edits: Box<str>,
    pub before: Option<Box<Past>>,
}

/// The run before, with times that are not cut to whole seconds.
#[derive(Clone)]
pub struct Past {
    pub edits: Box<str>,
    pub started: Time,
    pub ended: Time,
    /// Unset if it had no shell.
    pub log: Option<Log>,
}

impl Trace {
    /// `log` is that of the run `before`.
    pub fn of(edits: String, before: Option<&Run>, log: Option<Log>) -> Option<Box<Self>> {
        let before = before.and_then(|run| {
            Some(Box::new(Past {
                edits: run
                    .trace
                    .as_ref()
                    .map(|it| it.edits.clone())
                    .unwrap_or_default(),
                started: run.started,
                ended: run.exit.as_ref()?.at,
                log: log.filter(|_| run.process.has_shell()),
            }))
        });
        let edits = edits.into_boxed_str();
        (!edits.is_empty() || before.is_some()).then(|| Box::new(Self { edits, before }))
    }
}
