//! The latest gRPC calls of a node, and totals of all.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use prost::Message;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::report::CallReport;
use super::status;

/// Past either limit the oldest calls that have ended are forgotten.
const MAX_CALLS: usize = 128;
const MAX_BYTES: usize = 32 * 1024;
/// Of a larger message only the size is kept.
const MAX_MESSAGE_BYTES: usize = 12 * 1024;

/// A protobuf message that can be shown as JSON.
pub trait Loggable: Message + Default + Serialize {}

impl<M: Message + Default + Serialize> Loggable for M {}

/// A message in its wire form, a fraction of the size of its JSON.
enum Payload {
    Kept(Box<[u8]>, fn(&[u8]) -> Value),
    Omitted(usize),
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

struct Entry {
    sequence: u64,
    time: SystemTime,
    began: Instant,
    rpc: &'static str,
    plugin: Option<Arc<str>>,
    request: Payload,
    response: Option<Payload>,
    error: Option<Box<str>>,
    /// Unset while the call is open.
    took: Option<Duration>,
}

impl Entry {
    fn size(&self) -> usize {
        self.request.size()
            + self.response.as_ref().map_or(0, Payload::size)
            + self.error.as_deref().map_or(0, str::len)
    }

    fn report(&self) -> CallReport {
        let took = self.took.unwrap_or_else(|| self.began.elapsed());
        CallReport {
            sequence: self.sequence,
            time: format!("{:.3}", Timestamp::try_from(self.time).unwrap_or_default()),
            rpc: self.rpc,
            plugin: self.plugin.as_deref().map(str::to_owned),
            request: self.request.to_json(),
            response: self.response.as_ref().map(Payload::to_json),
            error: self.error.as_deref().map(str::to_owned),
            duration_seconds: took.as_secs_f64(),
            open: self.took.is_none(),
        }
    }
}

#[derive(Default)]
struct Entries {
    latest: VecDeque<Entry>,
    bytes: usize,
    last_sequence: u64,
    counts: BTreeMap<&'static str, u64>,
}

impl Entries {
    /// Leaves room for `room` more calls. An open call goes only when all are open, because a
    /// hanging one is what a reader looks for.
    fn trim(&mut self, room: usize) {
        while self.latest.len() + room > MAX_CALLS || self.bytes > MAX_BYTES {
            let ended = self.latest.iter().position(|entry| entry.took.is_some());
            let Some(entry) = self.latest.remove(ended.unwrap_or(0)) else {
                return;
            };
            self.bytes -= entry.size();
        }
    }
}

/// The log of one node. Clones share it.
#[derive(Clone, Default)]
pub struct CallLog(Arc<Mutex<Entries>>);

impl CallLog {
    /// Records the start of a call.
    pub fn open(
        &self,
        rpc: &'static str,
        plugin: Option<&Arc<str>>,
        request: &impl Loggable,
    ) -> OpenCall {
        let request = Payload::of(request);
        let mut entries = self.0.lock();
        *entries.counts.entry(rpc).or_default() += 1;
        entries.last_sequence += 1;
        entries.bytes += request.size();
        entries.trim(1);
        let sequence = entries.last_sequence;
        entries.latest.push_back(Entry {
            sequence,
            time: SystemTime::now(),
            began: Instant::now(),
            rpc,
            plugin: plugin.cloned(),
            request,
            response: None,
            error: None,
            took: None,
        });
        OpenCall {
            log: self.clone(),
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
    sequence: u64,
}

impl OpenCall {
    /// Names the plugin, for a call whose answer says who it is.
    pub fn set_plugin(&self, plugin: &Arc<str>) {
        self.edit(|entry| entry.plugin = Some(Arc::clone(plugin)));
    }

    /// Records the response, or a stream's latest message.
    pub fn received(&self, message: &impl Loggable) {
        let response = Payload::of(message);
        self.edit(|entry| entry.response = Some(response));
    }

    pub fn finish<M: Loggable>(self, result: Result<&M, &tonic::Status>) {
        if let Ok(message) = result {
            self.received(message);
        }
        self.end(result.err());
    }

    /// Ends the call, if it has not ended yet.
    pub fn end(&self, error: Option<&tonic::Status>) {
        self.edit(|entry| {
            entry.error = error.map(|error| status::text(error).into());
            entry.took = Some(entry.began.elapsed());
        });
    }

    fn edit(&self, change: impl FnOnce(&mut Entry)) {
        let entries = &mut *self.log.0.lock();
        let mut newest_first = entries.latest.iter_mut().rev();
        let found = newest_first.find(|entry| entry.sequence == self.sequence);
        if let Some(entry) = found.filter(|entry| entry.took.is_none()) {
            entries.bytes -= entry.size();
            change(entry);
            entries.bytes += entry.size();
            entries.trim(0);
        }
    }
}

impl Drop for OpenCall {
    fn drop(&mut self) {
        self.end(Some(&status::canceled()));
    }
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
