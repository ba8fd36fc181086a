//! An event that waits to be sent, and its writing as an Event object.

use std::sync::Arc;

use fauxlet_model::api::{ApiError, PodRef, Time, Uid};
use serde_json::{Value, json};

use super::correlate::Series;
use crate::cluster::Class;
use crate::cluster::call::{Call, EVENTS};
use crate::cluster::caller::partition;
use crate::cluster::gate::Port;
use crate::cluster::writer::Writer;

/// What fits in an Event's name before the dot and the 16 digits.
const LONGEST_PREFIX: usize = 253 - 17;

/// What an event says. The pods of a workload say the same, and share it.
#[derive(PartialEq, Eq, Hash)]
pub struct Wording {
    pub warning: bool,
    pub field_path: Option<String>,
    pub node_uid: Option<Uid>,
    pub reason: String,
    pub message: String,
}

pub struct Unsent {
    pub pod: Option<PodRef>,
    pub wording: Arc<Wording>,
    pub time: Time,
    pub series: Series,
    /// Whether its node was partitioned at the time.
    pub was_cut_off: bool,
    /// How often the server has failed at it.
    pub failures: u8,
}

impl Unsent {
    pub async fn write(&self, writer: &Writer, port: &Port) -> Result<(), ApiError> {
        let send =
            |call: Call| writer.send_unless(Class::Event, move || call.clone(), partition(port));
        let (said, series, node) = (&*self.wording, self.series, &*port.node);
        let (namespace, object) = match &self.pod {
            Some(pod) => (pod.namespace.as_str(), pod.name.as_str()),
            None => ("default", node),
        };
        let name = event_name(object, series.id);
        if series.count > 1 {
            let patch =
                json!({"count": series.count, "lastTimestamp": self.time, "message": said.message});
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
            "involvedObject": self.involved_object(node),
            "type": if said.warning { "Warning" } else { "Normal" },
            "reason": said.reason,
            "message": said.message,
            "count": series.count,
            "firstTimestamp": series.first,
            "lastTimestamp": self.time,
            "source": {"component": "kubelet", "host": node},
            "reportingComponent": "kubelet",
            "reportingInstance": node,
        });
        let create = EVENTS.within(namespace).post(body.to_string());
        send(create).await.map(drop)
    }

    fn involved_object(&self, node: &str) -> Value {
        match &self.pod {
            Some(pod) => json!({
                "apiVersion": "v1",
                "kind": "Pod",
                "namespace": pod.namespace,
                "name": pod.name,
                "uid": pod.uid,
                "fieldPath": self.wording.field_path,
            }),
            None => match &self.wording.node_uid {
                Some(uid) => json!({"apiVersion": "v1", "kind": "Node", "name": node, "uid": uid}),
                None => json!({"kind": "Node", "name": node, "uid": node}),
            },
        }
    }
}

fn event_name(object: &str, id: i64) -> String {
    let prefix = object.get(..LONGEST_PREFIX).unwrap_or(object);
    format!("{}.{id:x}", prefix.trim_end_matches(['-', '.']))
}
