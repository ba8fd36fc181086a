//! Sends the kubelets' events, after everything else, and sheds them when it falls behind.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::Class;
use super::call::{Call, EVENTS};
use super::caller::partition;
use super::correlate::{Correlator, Series};
use super::gate::{Direction, Port};
use super::writer::Writer;
use crate::api::{ApiError, Event};

/// A node's events all go to one worker, which sends one at a time and so keeps their order.
const WORKERS: usize = 8;
const QUEUE_LENGTH: usize = 1024;
/// What fits in an Event's name before the dot and the 16 digits.
const LONGEST_PREFIX: usize = 253 - 17;

pub struct Recorder {
    queues: [mpsc::Sender<Box<Queued>>; WORKERS],
    hasher: RandomState,
    writer: Arc<Writer>,
    stop: CancellationToken,
}

struct Queued {
    port: Arc<Port>,
    kubelet: u64,
    event: Event,
}

impl Recorder {
    pub fn start(writer: &Arc<Writer>, stop: &CancellationToken) -> Self {
        let start_worker = |_| {
            let (queue, queued) = mpsc::channel(QUEUE_LENGTH);
            let work = work(writer.clone(), queued);
            tokio::spawn(stop.clone().run_until_cancelled_owned(work));
            queue
        };
        Self {
            queues: std::array::from_fn(start_worker),
            hasher: RandomState::new(),
            writer: writer.clone(),
            stop: stop.clone(),
        }
    }

    pub fn record(&self, port: &Arc<Port>, kubelet: u64, event: Event) {
        if port.is_partitioned() {
            return;
        }
        let queue = &self.queues[self.hasher.hash_one(&port.node) as usize % WORKERS];
        let Ok(place) = queue.clone().try_reserve_owned() else {
            return self.writer.note_shed_event();
        };
        let queued = Box::new(Queued {
            port: port.clone(),
            kubelet,
            event,
        });
        match port.ticket(Direction::Out) {
            None => drop(place.send(queued)),
            ticket => {
                tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
                    queued.port.wait(ticket).await;
                    place.send(queued);
                }));
            }
        }
    }

    pub fn queued(&self) -> usize {
        let queues = self.queues.iter();
        queues.map(|queue| QUEUE_LENGTH - queue.capacity()).sum()
    }
}

async fn work(writer: Arc<Writer>, mut queue: mpsc::Receiver<Box<Queued>>) {
    let mut correlator = Correlator::default();
    while let Some(mut queued) = queue.recv().await {
        if let Some(series) = correlator.observe(queued.kubelet, &mut queued.event) {
            // The writer counts and logs a failure, and nobody waits for an event.
            let _ = queued.write(&writer, series).await;
        }
    }
}

impl Queued {
    async fn write(&self, writer: &Writer, series: Series) -> Result<(), ApiError> {
        let send = |call: Call| {
            writer.send_unless(Class::Event, move || call.clone(), partition(&self.port))
        };
        let (event, node) = (&self.event, &*self.port.node);
        let (namespace, object) = match &event.pod {
            Some(pod) => (pod.namespace.as_str(), pod.name.as_str()),
            None => ("default", node),
        };
        let name = event_name(object, series.id);
        if series.count > 1 {
            let patch = json!({"count": series.count, "lastTimestamp": event.time, "message": event.message});
            let repeat = EVENTS.within(namespace).named(&name);
            match send(repeat.patch(patch.to_string())).await {
                Err(error) if error.is_not_found() => {}
                result => return result.map(drop),
            }
        }
        let body = json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"name": name, "namespace": namespace},
            "involvedObject": self.involved_object(),
            "type": if event.warning { "Warning" } else { "Normal" },
            "reason": event.reason,
            "message": event.message,
            "count": series.count,
            "firstTimestamp": series.first,
            "lastTimestamp": event.time,
            "source": {"component": "kubelet", "host": node},
            "reportingComponent": "kubelet",
            "reportingInstance": node,
        });
        let create = EVENTS.within(namespace).post(body.to_string());
        send(create).await.map(drop)
    }

    fn involved_object(&self) -> Value {
        let node = &self.port.node;
        match &self.event.pod {
            Some(pod) => json!({
                "apiVersion": "v1",
                "kind": "Pod",
                "namespace": pod.namespace,
                "name": pod.name,
                "uid": pod.uid,
                "fieldPath": self.event.field_path,
            }),
            None => json!({"kind": "Node", "name": node, "uid": node}),
        }
    }
}

fn event_name(object: &str, id: i64) -> String {
    let prefix = object.get(..LONGEST_PREFIX).unwrap_or(object);
    format!("{}.{id:x}", prefix.trim_end_matches(['-', '.']))
}
