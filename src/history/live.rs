//! Judges a history while it is written, for as long as somebody asks what has been found.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use fauxlet_history::{Finding, Judge, RULES};
use parking_lot::Mutex;
use serde::Serialize;
use utoipa::ToSchema;

use super::{ReadError, Reader, now};

const LOOK_INTERVAL: Duration = Duration::from_millis(250);
/// A judge holds every object of the cluster, so it goes when nobody has asked for this long.
const IDLE: Duration = Duration::from_secs(60);
const KEPT: usize = 500;

/// What the invariants have found.
#[derive(Clone, Default, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// The latest 500, the oldest first, as `fauxlet check -o json` has them.
    #[schema(value_type = Vec<Object>)]
    items: Vec<Finding>,
    total: usize,
    /// The rules that this history cannot be held to.
    unjudged: Vec<&'static str>,
    /// False until the history has been read up to now.
    is_current: bool,
    /// Why there is no judging.
    problem: Option<String>,
}

/// When they were last asked for.
type Shared = Mutex<(Instant, Findings)>;

#[derive(Default)]
pub struct LiveJudge(Mutex<Weak<Shared>>);

impl LiveJudge {
    pub fn findings(&self, dir: &Path) -> Findings {
        let mut running = self.0.lock();
        let shared = running.upgrade().unwrap_or_else(|| {
            let shared = Arc::new(Mutex::new((Instant::now(), Findings::default())));
            let (own, dir) = (shared.clone(), dir.to_owned());
            std::thread::spawn(move || follow(&own, dir));
            *running = Arc::downgrade(&shared);
            shared
        });
        let mut shared = shared.lock();
        shared.0 = Instant::now();
        shared.1.clone()
    }
}

fn follow(shared: &Shared, dir: PathBuf) {
    let (mut reader, mut judge) = (Reader::open(&dir), Judge::new(RULES.clone()));
    while shared.lock().0.elapsed() < IDLE {
        let began = now();
        reader = reader.or_else(|_| Reader::open(&dir));
        let mut records = reader.iter_mut().flatten();
        while judge.state.now <= began && records.next().map(|it| judge.take(it)).is_some() {}
        let all = &judge.findings;
        shared.lock().1 = Findings {
            items: all[all.len().saturating_sub(KEPT)..].to_vec(),
            total: all.len(),
            unjudged: judge.unjudged(),
            is_current: true,
            problem: match &reader {
                Ok(reader) => reader.damage.first().map(ToString::to_string),
                Err(ReadError::Absent(_)) => Some("the fleet keeps no history".to_owned()),
                Err(error) => Some(error.to_string()),
            },
        };
        std::thread::sleep(LOOK_INTERVAL);
    }
}
