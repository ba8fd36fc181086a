//! The latest gRPC calls of a node, and totals of all.

use std::collections::{BTreeMap, VecDeque};
use std::ptr;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use prost::Message;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;
use utoipa::ToSchema;

use super::call_record::CallRecord;
use super::status;
use crate::history::History;
use crate::memory::room;

/// Past either limit the oldest calls that have ended are forgotten.
const MAX_CALLS: usize = 128;
const MAX_BYTES: usize = 32 * 1024;
/// Of a larger message only the size is kept.
const MAX_MESSAGE_BYTES: usize = 12 * 1024;

/// A protobuf message that can be shown as JSON.
pub trait Loggable: Message + Default + Serialize {}

impl<M: Message + Default + Serialize> Loggable for M {}

/// A message in its wire form, a fraction of the size of its JSON.
#[derive(Clone)]
enum Payload {
    Kept(Box<[u8]>, fn(&[u8]) -> Value),
    Omitted(usize),
}

impl PartialEq for Payload {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Kept(a, decode_a), Self::Kept(b, decode_b)) => {
                a == b && ptr::fn_addr_eq(*decode_a, *decode_b)
            }
            (Self::Omitted(a), Self::Omitted(b)) => a == b,
            _ => false,
        }
    }
}

impl Payload {
    fn of<M: Loggable>(message: &M) -> Self {
        match message.encoded_len() {
            size if size > MAX_MESSAGE_BYTES => Self::Omitted(size),
            _ => Self::Kept(message.encode_to_vec().into(), |bytes| {
                let json = M::decode(bytes).ok().map(serde_json::to_value);
                json.and_then(Result::ok).unwrap_or_default()
            }),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::Kept(bytes, _) => bytes.len(),
            Self::Omitted(_) => 0,
        }
    }

    fn to_json(&self) -> Value {
        match self {
            Self::Kept(bytes, decode) => decode(bytes),
            Self::Omitted(size) => json!({ "omittedBytes": size }),
        }
    }
}

/// What was said in a call. Every registration says much the same, so equal ones are kept once.
#[derive(Clone, PartialEq)]
struct Exchange {
    rpc: &'static str,
    plugin: Option<Arc<str>>,
    request: Payload,
    response: Option<Payload>,
    error: Option<Box<str>>,
}

impl Exchange {
    fn size(&self) -> usize {
        self.request.size()
            + self.response.as_ref().map_or(0, Payload::size)
            + self.error.as_deref().map_or(0, str::len)
    }
}

enum Timing {
    OpenSince(Instant),
    Took(Duration),
}

struct Entry {
    sequence: u64,
    time: SystemTime,
    timing: Timing,
    exchange: Arc<Exchange>,
}

impl Entry {
    fn is_open(&self) -> bool {
        matches!(self.timing, Timing::OpenSince(_))
    }

    fn duration(&self) -> Duration {
        match self.timing {
            Timing::OpenSince(began) => began.elapsed(),
            Timing::Took(took) => took,
        }
    }

    fn report(&self) -> CallReport {
        let exchange = &*self.exchange;
        CallReport {
            sequence: self.sequence,
            time: format!("{:.3}", Timestamp::try_from(self.time).unwrap_or_default()),
            rpc: exchange.rpc,
            plugin: exchange.plugin.as_deref().map(str::to_owned),
            request: exchange.request.to_json(),
            response: exchange.response.as_ref().map(Payload::to_json),
            error: exchange.error.as_deref().map(str::to_owned),
            duration_seconds: self.duration().as_secs_f64(),
            open: self.is_open(),
        }
    }
}

#[derive(Default)]
struct Entries {
    latest: VecDeque<Entry>,
    bytes: usize,
    last_sequence: u64,
    counts: BTreeMap<&'static str, u64>,
    history: History,
    node: Box<str>,
}

impl Entries {
    /// Leaves room for `more` calls. An open call goes only when all are open, because a
    /// hanging one is what a reader looks for.
    fn trim(&mut self, more: usize) {
        while self.latest.len() + more > room(MAX_CALLS) || self.bytes > MAX_BYTES {
            let ended = self.latest.iter().position(|entry| !entry.is_open());
            let Some(entry) = self.latest.remove(ended.unwrap_or(0)) else {
                return;
            };
            self.bytes -= entry.exchange.size();
        }
    }

    /// Changes what an open call said, and returns its place. The caller trims.
    fn edit(&mut self, sequence: u64, change: impl FnOnce(&mut Exchange)) -> Option<usize> {
        let is_it = |entry: &Entry| entry.sequence == sequence && entry.is_open();
        let index = self.latest.iter().rposition(is_it)?;
        let exchange = Arc::make_mut(&mut self.latest[index].exchange);
        self.bytes -= exchange.size();
        change(exchange);
        self.bytes += exchange.size();
        Some(index)
    }

    fn close(&mut self, index: usize) {
        let said = &self.latest[index].exchange;
        let mut exchanges = self.latest.iter().map(|entry| &entry.exchange);
        let exchange = Arc::clone(exchanges.find(|it| *it == said).unwrap_or(said));
        let entry = &mut self.latest[index];
        entry.timing = Timing::Took(entry.duration());
        entry.exchange = exchange;
    }
}

/// The log of one node. Clones share it.
#[derive(Clone, Default)]
pub struct CallLog(Arc<Mutex<Entries>>);

impl CallLog {
    pub fn new(history: History, node: &str) -> Self {
        Self(Arc::new(Mutex::new(Entries {
            history,
            node: node.into(),
            ..Entries::default()
        })))
    }

    /// Records the start of a call.
    pub fn open(
        &self,
        rpc: &'static str,
        plugin: Option<&Arc<str>>,
        request: &impl Loggable,
    ) -> OpenCall {
        let payload = Payload::of(request);
        let mut entries = self.0.lock();
        let mut record = CallRecord::begin(&entries.history, &entries.node, rpc, request);
        plugin.inspect(|it| record.set_plugin(it));
        *entries.counts.entry(rpc).or_default() += 1;
        entries.last_sequence += 1;
        entries.bytes += payload.size();
        entries.trim(1);
        let sequence = entries.last_sequence;
        entries.latest.push_back(Entry {
            sequence,
            time: SystemTime::now(),
            timing: Timing::OpenSince(Instant::now()),
            exchange: Arc::new(Exchange {
                rpc,
                plugin: plugin.cloned(),
                request: payload,
                response: None,
                error: None,
            }),
        });
        OpenCall {
            log: self.clone(),
            record: Mutex::new(Some(record.into())),
            sequence,
        }
    }

    pub fn calls(&self) -> Vec<CallReport> {
        self.0.lock().latest.iter().map(Entry::report).collect()
    }

    pub fn counts(&self) -> BTreeMap<String, u64> {
        let entries = self.0.lock();
        let counts = entries.counts.iter();
        counts.map(|(rpc, n)| ((*rpc).to_owned(), *n)).collect()
    }
}

/// A call in progress. Dropped before its end, it is logged as cancelled.
pub struct OpenCall {
    log: CallLog,
    /// Unset once it has ended.
    record: Mutex<Option<Box<CallRecord>>>,
    sequence: u64,
}

impl OpenCall {
    /// Names the plugin, for a call whose answer says who it is.
    pub fn set_plugin(&self, plugin: &Arc<str>) {
        self.record
            .lock()
            .iter_mut()
            .for_each(|it| it.set_plugin(plugin));
        self.edit(|exchange| exchange.plugin = Some(Arc::clone(plugin)));
    }

    /// Records the response, or a stream's latest message.
    pub fn received(&self, message: &impl Loggable) {
        let response = Payload::of(message);
        self.edit(|exchange| exchange.response = Some(response));
    }

    pub fn finish<M: Loggable>(self, result: Result<&M, &tonic::Status>) {
        if let Ok(message) = result {
            self.received(message);
            self.record
                .lock()
                .take()
                .into_iter()
                .for_each(|it| it.end(Some(message), None));
        }
        self.end(result.err());
    }

    /// Ends the call, if it has not ended yet.
    pub fn end(&self, error: Option<&tonic::Status>) {
        let error: Option<Box<str>> = error.map(|error| status::text(error).into());
        if let Some(record) = self.record.lock().take() {
            record.end(None::<&()>, error.as_deref().map(str::to_owned));
        }
        let mut entries = self.log.0.lock();
        if let Some(index) = entries.edit(self.sequence, |exchange| exchange.error = error) {
            entries.close(index);
            entries.trim(0);
        }
    }

    fn edit(&self, change: impl FnOnce(&mut Exchange)) {
        let mut entries = self.log.0.lock();
        entries.edit(self.sequence, change);
        entries.trim(0);
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.end(Some(&status::canceled()));
    }
}

/// A gRPC call that the node made or served.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct CallReport {
    /// Counts the node's calls, from 1.
    pub sequence: u64,
    /// When it began, in RFC 3339.
    pub time: String,
    /// The method's name, such as `Allocate`.
    pub rpc: &'static str,
    /// The resource or driver. Calls to the pod-resources API have none.
    pub plugin: Option<String>,
    /// A message of more than 12 KiB shows as `{"omittedBytes": N}`.
    pub request: Value,
    /// For a stream, its latest message.
    pub response: Option<Value>,
    pub error: Option<String>,
    /// For an open call, the time so far.
    pub duration_seconds: f64,
    pub open: bool,
}

#[cfg(test)]
mod tests {
    use fauxlet_proto::device_plugin::{Empty, PreStartContainerRequest};

    use super::*;

    fn request(bytes: usize) -> PreStartContainerRequest {
        PreStartContainerRequest {
            devices_ids: vec!["x".repeat(bytes)],
        }
    }

    #[test]
    fn old_calls_go_but_open_ones_and_totals_stay() {
        let log = CallLog::default();
        let _hanging = log.open("Allocate", None, &request(1));
        for _ in 0..1000 {
            log.open("List", None, &Empty {}).finish(Ok(&Empty {}));
        }
        let calls = log.calls();
        assert_eq!(calls.len(), MAX_CALLS);
        assert!(calls[0].open);
        assert_eq!(calls[0].request, json!({"devicesIds": ["x"]}));
        assert_eq!(calls.last().unwrap().sequence, 1001);
        assert_eq!(log.counts()["List"], 1000);
    }

    #[test]
    fn equal_calls_are_kept_once_and_an_open_twin_goes_its_own_way() {
        let log = CallLog::default();
        let open = log.open("Allocate", None, &request(1));
        for bytes in [1, 2, 2] {
            log.open("Allocate", None, &request(bytes)).end(None);
        }
        drop(open);
        let failed: Vec<_> = log.calls().iter().map(|it| it.error.is_some()).collect();
        assert_eq!(failed, [true, false, false, false]);
        let entries = log.0.lock();
        let holders = |entry: &Entry| Arc::strong_count(&entry.exchange);
        assert!(entries.latest.iter().map(holders).eq([1, 1, 2, 2]));
    }

    #[test]
    fn bytes_are_bounded() {
        let log = CallLog::default();
        let open: Vec<_> = (0..50)
            .map(|_| log.open("Allocate", None, &request(5000)))
            .collect();
        assert_eq!(log.calls().len(), MAX_BYTES / 5003);
        drop(open);
        log.open("Allocate", None, &request(1_000_000)).end(None);
        let last = log.calls().pop().unwrap();
        assert_eq!(last.request, json!({"omittedBytes": 1_000_004}));
        assert_eq!(last.error, None);
    }
}
