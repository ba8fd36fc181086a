//! Sends every request in its turn, obeys the server when it says to wait, and keeps count.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use bytes::Bytes;
use fauxlet_model::api::ApiError;
use kube::Config;
use kube::client::Body;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep};

use super::budget::Budget;
use super::call::Call;
use super::client::{Client, RequestError};
use super::load::{self, Busy};
use super::stats::Outcome;
use super::{Class, Error, Stats};

/// Requests in flight, each on a connection of its own. A busy server shares its time by connection, so leases get as many as all else.
/// A pod's end takes two writes for a client's one, and what cannot keep up waits in memory.
pub const TURNS: usize = 64;
/// How often a request is repeated after a 5xx with `Retry-After`. After a 429 there is no limit.
const SERVER_ERROR_RETRIES: u32 = 5;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const WARNING_INTERVAL: Duration = Duration::from_secs(30);

pub struct Writer {
    client: Arc<Client>,
    leases: Budget,
    others: Budget,
    pub(super) busy: Busy,
    stats: Mutex<Stats>,
    /// When the server last showed that it works.
    answered: Mutex<Instant>,
    warned: Mutex<BTreeMap<(Class, Outcome), Instant>>,
}

impl Writer {
    pub async fn new(config: Config) -> Result<Self, Error> {
        Ok(Self {
            client: Client::new(config).await?,
            leases: Budget::new(TURNS),
            others: Budget::new(TURNS),
            busy: Busy::new(),
            stats: Mutex::default(),
            answered: Mutex::new(Instant::now()),
            warned: Mutex::default(),
        })
    }

    pub fn client(&self) -> &Arc<Client> {
        &self.client
    }

    /// Sends a request that is no node's.
    pub async fn send(&self, class: Class, call: Call) -> Result<Bytes, ApiError> {
        let never = std::future::pending();
        self.send_unless(class, || call.clone(), never).await
    }

    /// Sends what `newest` gives when the turn comes. `give_up` ends any wait, but no request in
    /// flight: its answer is worth having.
    pub async fn send_unless(
        &self,
        class: Class,
        mut newest: impl FnMut() -> Call,
        give_up: impl Future<Output = ApiError>,
    ) -> Result<Bytes, ApiError> {
        let budget = match class {
            Class::Lease => &self.leases,
            _ => &self.others,
        };
        tokio::pin!(give_up);
        let mut tries = 0_u32;
        loop {
            let turn = unless(&mut give_up, budget.turn(class)).await?;
            let (call, sent) = (newest(), Instant::now());
            // Boxed, so that the thousands of requests that wait stay small.
            let result = Box::pin(self.client.fetch(&call)).await;
            self.note_load(class, sent.elapsed());
            let failure = match self.note(class, &call, result) {
                Ok(body) => return Ok(body),
                Err(failure) => failure,
            };
            let pause = pause_after(&failure, tries).ok_or(failure.error)?;
            tries = tries.saturating_add(1);
            // The turn is kept, so that each refusal takes one request's worth of load off the server.
            // An event's is not: a server that limits only events must not hold up statuses.
            let _kept = (class != Class::Event).then_some(turn);
            unless(&mut give_up, sleep(pause)).await?;
        }
    }

    /// Sends a request that takes no turn, and whose failure the caller reports.
    pub async fn probe(&self, call: Call) -> Result<Bytes, ApiError> {
        patiently(|| async { self.note_answer(self.client().fetch(&call).await) }).await
    }

    /// Sends a request once and at once.
    pub async fn send_sign_of_life(&self, call: Call) -> Result<Bytes, ApiError> {
        let answer = self.note_answer(self.client.fetch(&call).await);
        answer.map_err(|failure| failure.error)
    }

    /// Opens a watch, which takes no turn.
    pub async fn open(&self, call: &Call) -> Result<Body, ApiError> {
        patiently(|| async { self.note(Class::Watch, call, self.client().open(call).await) }).await
    }

    fn note_load(&self, class: Class, took: Duration) {
        if load::IS_HEEDED.load(Ordering::Relaxed) {
            load::note_answer_time(took, self.others.free() < TURNS * 3 / 4);
            if matches!(class, Class::Node | Class::Pod) {
                self.busy.note_write(took);
            }
        }
    }

    fn note_answer<T>(&self, result: Result<T, RequestError>) -> Result<T, RequestError> {
        if !matches!(&result, Err(failure) if matches!(failure.error.code, None | Some(500..))) {
            *self.answered.lock() = Instant::now();
        }
        result
    }

    pub fn silence(&self) -> Duration {
        self.answered.lock().elapsed()
    }

    fn note<T>(
        &self,
        class: Class,
        call: &Call,
        result: Result<T, RequestError>,
    ) -> Result<T, RequestError> {
        let result = self.note_answer(result);
        let mut outcome = Outcome::Ok;
        if let Err(RequestError { error, .. }) = &result {
            outcome = Outcome::of_failure(error.code);
            let ordinary = matches!(outcome, Outcome::NotFound | Outcome::Conflict)
                || error.is_of_ending_namespace()
                || error.is_of_namesake();
            if !ordinary && self.may_warn(class, outcome) {
                tracing::warn!("{call} failed: {error}");
            }
        }
        let mut stats = self.stats.lock();
        *stats.requests.entry((class, outcome)).or_default() += 1;
        result
    }

    fn may_warn(&self, class: Class, outcome: Outcome) -> bool {
        let mut warned = self.warned.lock();
        let last = warned.get(&(class, outcome));
        let due = last.is_none_or(|last| last.elapsed() >= WARNING_INTERVAL);
        if due {
            warned.insert((class, outcome), Instant::now());
        }
        due
    }

    pub fn note_shed_event(&self) {
        self.stats.lock().events_shed += 1;
    }

    /// An outage makes one renewal late, and only too great a load the next one too.
    pub fn note_late_lease(&self, is_second_in_a_row: bool) {
        self.stats.lock().late_leases += 1;
        if is_second_in_a_row && self.may_warn(Class::Lease, Outcome::Ok) {
            tracing::warn!(
                "the API server does not keep up with the nodes' leases; raise kubelet.leaseInterval"
            );
        }
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.stats.lock().clone();
        stats.queued.extend(self.leases.queued());
        stats.queued.extend(self.others.queued());
        stats
    }
}

/// Does the work, unless there is a reason to give up first.
pub async fn unless<T>(
    give_up: impl Future<Output = ApiError>,
    work: impl Future<Output = T>,
) -> Result<T, ApiError> {
    tokio::select! {
        biased;
        reason = give_up => Err(reason),
        done = work => Ok(done),
    }
}

async fn patiently<T, F>(attempt: impl Fn() -> F) -> Result<T, ApiError>
where
    F: Future<Output = Result<T, RequestError>>,
{
    let mut tries = 0_u32;
    loop {
        match attempt().await {
            Ok(answer) => return Ok(answer),
            Err(failure) => sleep(pause_after(&failure, tries).ok_or(failure.error)?).await,
        }
        tries = tries.saturating_add(1);
    }
}

/// How long to wait before the same request is sent again, if it is to be.
fn pause_after(failure: &RequestError, tries: u32) -> Option<Duration> {
    let asked = match failure.error.code? {
        429 => failure.retry_after.unwrap_or(Duration::from_secs(1)),
        500.. if tries < SERVER_ERROR_RETRIES => failure.retry_after?,
        _ => return None,
    };
    Some(jittered(asked.clamp(Backoff::FIRST, LONGEST_PAUSE), 0.25))
}

/// Adds up to this fraction.
pub fn jittered(duration: Duration, fraction: f64) -> Duration {
    duration.saturating_add(duration.mul_f64(fraction * fastrand::f64()))
}

/// Pauses that double, as those of the kubelet's lease controller do.
#[derive(Default)]
pub struct Backoff(Duration);

impl Backoff {
    const FIRST: Duration = Duration::from_millis(200);
    const LAST: Duration = Duration::from_secs(7);

    pub fn pause(&mut self) -> Duration {
        self.0 = (self.0 * 2).clamp(Self::FIRST, Self::LAST);
        jittered(self.0, 0.25)
    }
}
