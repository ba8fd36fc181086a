//! An event that waits to be sent, and its writing as an Event object.

use std::sync::Arc;

use fauxlet_model::api::{ApiError, PodRef, Time, Uid};
use serde::Serialize;
use serde_json::json;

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
    /// Shared with the event before, if that is of the same pod.
    pub pod: Option<Arc<PodRef>>,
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
        let body = Body {
            api_version: "v1",
            kind: "Event",
            metadata: Metadata {
                name: &name,
                namespace,
            },
            involved_object: self.involved_object(node),
            r#type: if said.warning { "Warning" } else { "Normal" },
            reason: &said.reason,
            message: &said.message,
            count: series.count,
            first_timestamp: series.first,
            last_timestamp: self.time,
            source: Source {
                component: "kubelet",
                host: node,
            },
            reporting_component: "kubelet",
            reporting_instance: node,
        };
        // It has only string keys, so writing it cannot fail.
        let body = serde_json::to_string(&body).unwrap_or_default();
        send(EVENTS.within(namespace).post(body)).await.map(drop)
    }

    fn involved_object<'a>(&'a self, node: &'a str) -> Involved<'a> {
        let (pod, node_uid) = (self.pod.as_ref(), self.wording.node_uid.as_deref());
        Involved {
            api_version: (pod.is_some() || node_uid.is_some()).then_some("v1"),
            kind: if pod.is_some() { "Pod" } else { "Node" },
            namespace: pod.map(|it| &*it.namespace),
            name: pod.map_or(node, |it| &it.name),
            uid: pod.map(|it| &*it.uid).or(node_uid).unwrap_or(node),
            field_path: self.wording.field_path.as_deref(),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Metadata<'a>,
    involved_object: Involved<'a>,
    r#type: &'a str,
    reason: &'a str,
    message: &'a str,
    count: u32,
    first_timestamp: Time,
    last_timestamp: Time,
    source: Source<'a>,
    reporting_component: &'a str,
    reporting_instance: &'a str,
}

#[derive(Serialize)]
struct Metadata<'a> {
    name: &'a str,
    namespace: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Involved<'a> {
    api_version: Option<&'a str>,
    kind: &'a str,
    namespace: Option<&'a str>,
    name: &'a str,
    uid: &'a str,
    field_path: Option<&'a str>,
}

#[derive(Serialize)]
struct Source<'a> {
    component: &'a str,
    host: &'a str,
}

fn event_name(object: &str, id: i64) -> String {
    let prefix = object.get(..LONGEST_PREFIX).unwrap_or(object);
    format!("{}.{id:x}", prefix.trim_end_matches(['-', '.']))
}
