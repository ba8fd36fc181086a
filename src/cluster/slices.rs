//! ResourceSlices and DeviceClasses: what built-in drivers publish, and what a kubelet wipes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use fauxlet_model::api::{ApiError, FLEET_LABEL};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::cache::Kind;
use super::call::{Call, DEVICE_CLASSES, SLICES, bad_request, found, left_nothing, parse};
use super::caller::{Caller, partition};
use super::gate::Ticket;
use super::slice::Slice;
use super::watch::Page;
use super::{Class, Cluster, Connection, Link};

/// For each DeviceClass, when the last look that found it in place began. Looks take turns, so
/// that one serves all the nodes that asked before it.
#[derive(Default)]
pub(super) struct DeviceClasses(Mutex<HashMap<String, Arc<LastLook>>>);

type LastLook = tokio::sync::Mutex<Option<Instant>>;

const DRY_RUN_TIME: Duration = Duration::from_secs(10);
const EXTENDED_RESOURCE: &str = "extendedResourceName";

async fn ensure_class(shared: &Connection, name: &str, wanted: &Value) -> Result<(), ApiError> {
    let (writer, target) = (&shared.writer, DEVICE_CLASSES.named(name));
    let Some(class) = found(writer.send(Class::Node, target.clone().get()).await)? else {
        let create = DEVICE_CLASSES.all().post(wanted.to_string());
        return match writer.send(Class::Node, create).await {
            Err(error) if !error.is_conflict() => Err(error),
            _ => Ok(()),
        };
    };
    let class: Value = parse(&class)?;
    let [owner, fleet] = [&class, wanted].map(|it| it["metadata"]["labels"][FLEET_LABEL].as_str());
    let resource = &wanted["spec"][EXTENDED_RESOURCE];
    if owner.is_some() && owner == fleet && class["spec"][EXTENDED_RESOURCE] != *resource {
        let patch = json!({
            "metadata": {"uid": class["metadata"]["uid"]},
            "spec": {EXTENDED_RESOURCE: resource},
        });
        writer
            .send(Class::Node, target.patch(patch.to_string()))
            .await?;
    }
    Ok(())
}

/// The fields of a slice that a gate lets in.
const GATED: [(&str, &str); 5] = [
    ("sharedCounters", "DRAPartitionableDevices, from 1.33 on"),
    ("taints", "DRADeviceTaints, from 1.33 on"),
    (
        "allowMultipleAllocations",
        "DRAConsumableCapacity, from 1.34 on",
    ),
    (
        "bindingConditions",
        "DRADeviceBindingConditions, from 1.34 on",
    ),
    ("bindsToNode", "DRADeviceBindingConditions, from 1.34 on"),
];

impl Cluster {
    /// Why the API server would not keep a slice as it is, by a dry run. A server that is away has no objection.
    pub async fn objection_to(&self, mut slice: Value) -> Option<String> {
        slice["metadata"] = json!({"generateName": "fauxlet-"});
        let sent = slice.to_string();
        let create = SLICES.all().with("dryRun", "All").post(sent.clone());
        let answer = tokio::time::timeout(DRY_RUN_TIME, self.shared.writer.probe(create));
        let kept = match answer.await.ok()? {
            Ok(kept) => kept,
            Err(error) => return matches!(error.code, Some(400 | 422)).then(|| error.to_string()),
        };
        let kept = String::from_utf8_lossy(&kept);
        let is_dropped = |key: String| sent.contains(&key) && !kept.contains(&key);
        let (field, gate) = GATED
            .iter()
            .find(|(field, _)| is_dropped(format!("\"{field}\":")))?;
        Some(format!(
            "this cluster drops their {field}; turn on its feature gate {gate}"
        ))
    }
}

impl Link {
    /// This node's slices of a driver. There are none unless slices are watched.
    pub fn slices(&self, driver: &str) -> Vec<Arc<Slice>> {
        let Caller { shared, port, .. } = &self.caller;
        known(shared, &port.node, Some(driver)).unwrap_or_default()
    }

    /// Creates a slice of this node, or replaces the one of its name. The body brings its own labels
    /// and owner.
    pub async fn write_slice(&self, body: &str) -> Result<(), ApiError> {
        let slice = serde_json::from_str(body).map_err(bad_request)?;
        let name = &self.own(slice)?.metadata.name.clone();
        let mut base = self.cached_slice(name);
        match self.put_slice(body, base.as_deref()).await {
            Err(error) if error.is_conflict() || error.is_not_found() => {
                base = self.live_slice(name).await?;
                self.put_slice(body, base.as_deref()).await
            }
            result => result,
        }
    }

    /// Deletes a slice of this node, if it exists.
    pub async fn delete_slice(&self, name: &str) -> Result<(), ApiError> {
        let slice = match self.cached_slice(name) {
            None => self.live_slice(name).await?,
            cached => cached,
        };
        let Some(slice) = slice else { return Ok(()) };
        let caller = &self.caller;
        let delete = || SLICES.named(name).delete(&slice.metadata.uid);
        let absorb = |answer| {
            if left_nothing(&answer) {
                caller.shared.cache.update(|table| table.bury(&*slice));
            }
            found(answer).map(drop)
        };
        let ticket = caller.depart();
        caller.exchange(Class::Node, ticket, delete, absorb).await
    }

    /// Creates a DeviceClass. One that exists is left alone, except for the extended resource of one
    /// that has the same fleet's label.
    pub async fn ensure_device_class(&self, body: Value) -> Result<(), ApiError> {
        let (caller, shared, asked) = (&self.caller, &self.caller.shared, Instant::now());
        let name = body["metadata"]["name"].as_str().unwrap_or_default();
        let last_look = shared
            .classes
            .0
            .lock()
            .entry(name.into())
            .or_default()
            .clone();
        let ensure = async {
            let mut last_look = last_look.lock().await;
            if last_look.is_none_or(|began| began < asked) {
                let began = Instant::now();
                Box::pin(ensure_class(shared, name, &body)).await?;
                *last_look = Some(began);
            }
            Ok(())
        };
        caller.round_trip(caller.depart(), ensure).await
    }

    fn cached_slice(&self, name: &str) -> Option<Arc<Slice>> {
        let slices = known(&self.caller.shared, self.caller.node_name(), None)?;
        slices.into_iter().find(|slice| slice.metadata.name == name)
    }

    async fn live_slice(&self, name: &str) -> Result<Option<Arc<Slice>>, ApiError> {
        let get = SLICES.named(name).get();
        let body = found(self.caller.send(Class::Node, get).await)?;
        let slice = body.map(|body| self.own(Slice::read(&body)?).map(Arc::new));
        slice.transpose()
    }

    fn own(&self, slice: Slice) -> Result<Slice, ApiError> {
        let (name, node) = (&slice.metadata.name, self.caller.node_name());
        if slice.node != node {
            let message = format!("ResourceSlice {name:?} is not one of node {node}");
            return Err(bad_request(message));
        }
        Ok(slice)
    }

    async fn put_slice(&self, body: &str, base: Option<&Slice>) -> Result<(), ApiError> {
        let call = match base.map(|base| &base.metadata) {
            // Only text waits for its turn, since thousands may.
            Some(base) => {
                let mut slice: Value = parse(body.as_bytes())?;
                slice["metadata"]["resourceVersion"] = base.resource_version.to_string().into();
                slice["metadata"]["uid"] = (*base.uid).into();
                SLICES.named(&base.name).put(slice.to_string())
            }
            None => SLICES.all().post(body.to_owned()),
        };
        let caller = &self.caller;
        let absorb = |answer: Result<Bytes, _>| caller.shared.cache.absorb::<Slice>(&answer?);
        let sent = caller.exchange(Class::Node, caller.depart(), || call.clone(), absorb);
        sent.await.map(drop)
    }
}

/// A node's slices, of one driver or of all, or `None` if that is not known.
fn known(shared: &Connection, node: &str, driver: Option<&str>) -> Option<Vec<Arc<Slice>>> {
    if !shared.has_dra {
        return Some(Vec::new());
    }
    let mut slices = shared.cache.of_node::<Slice>(node)?;
    slices.retain(|slice| driver.is_none_or(|driver| slice.driver == driver));
    Some(slices)
}

/// A deletion of a node's slices, of one driver or of all.
pub(super) struct Wipe {
    pub call: Call,
    known: Vec<Arc<Slice>>,
}

impl Wipe {
    /// `None` if there is nothing to delete.
    pub fn new(shared: &Connection, node: &str, driver: Option<&str>) -> Option<Self> {
        let known = known(shared, node, driver);
        if known.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let mut fields = vec![("spec.nodeName", node)];
        fields.extend(driver.map(|driver| ("spec.driver", driver)));
        Some(Self {
            call: SLICES.all().with_fields(&fields).delete_collection(),
            known: known.unwrap_or_default(),
        })
    }

    /// Takes the deleted slices out of the cache.
    pub fn absorb(&self, shared: &Connection, answer: &[u8]) -> Result<(), ApiError> {
        let deleted: Vec<Slice> = parse::<Page>(answer)?.objects().collect();
        for slice in self.known.iter().map(Arc::as_ref).chain(&deleted) {
            shared.cache.update(|table| table.bury(slice));
        }
        Ok(())
    }
}

pub(super) async fn wipe(
    caller: &Caller,
    ticket: Option<Ticket>,
    driver: Option<&str>,
) -> Result<(), ApiError> {
    match Wipe::new(&caller.shared, caller.node_name(), driver) {
        Some(wipe) => {
            let absorb = |answer: Result<Bytes, _>| wipe.absorb(&caller.shared, &answer?);
            let call = || wipe.call.clone();
            caller.exchange(Class::Node, ticket, call, absorb).await
        }
        None if caller.port.is_partitioned() => Err(partition(&caller.port).await),
        None => Ok(()),
    }
}
