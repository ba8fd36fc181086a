//! A CSI driver's entries in its Node and its CSINode. See `nodeinfomanager.go` in the kubelet.

use std::collections::BTreeMap;

use fauxlet_model::api::{ApiError, Uid};
use fauxlet_proto::csi::NodeGetInfoResponse as Info;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::call::{CSI_NODES, NODES, bad_request, parse, unanswered};
use super::caller::Caller;
use super::writer::Backoff;
use super::{Class, Link};

const IDS: &str = "csi.volume.kubernetes.io/nodeid";

impl Link {
    /// Writes a driver's entries, or with no `info` removes them. It waits while `own_node` gives no UID, and
    /// tries until it is done or refused.
    pub async fn enter_csi_driver(
        &self,
        own_node: impl Fn() -> Option<Uid>,
        driver: &str,
        info: Option<&Info>,
    ) -> Result<(), ApiError> {
        let (caller, mut changes, mut backoff) = (&self.caller, self.changes(), Backoff::default());
        loop {
            if let Some(uid) = own_node() {
                let both = async {
                    edit_node(caller, &uid, driver, info).await?;
                    edit_csi_node(caller, &uid, driver, info).await
                };
                match both.await {
                    Err(error) if !matches!(error.code, Some(400 | 403 | 422)) => {}
                    outcome => return outcome,
                }
            }
            let _elapsed = timeout(backoff.pause(), changes.changed()).await;
        }
    }
}

fn segments(info: Option<&Info>) -> BTreeMap<String, String> {
    let topology = info.and_then(|it| it.accessible_topology.clone());
    topology.unwrap_or_default().segments
}

async fn edit_node(
    caller: &Caller,
    uid: &Uid,
    driver: &str,
    info: Option<&Info>,
) -> Result<(), ApiError> {
    let target = NODES.named(caller.node_name());
    let node: Value = parse(&caller.send(Class::Node, target.clone().get()).await?)?;
    let metadata = &node["metadata"];
    if metadata["uid"] != **uid {
        return Err(unanswered("the Node is gone"));
    }
    let mut labels = segments(info);
    labels.retain(|key, value| metadata["labels"][key] != *value);
    if let Some((key, value, old)) = labels
        .iter()
        .find_map(|(key, value)| Some((key, value, metadata["labels"][key].as_str()?)))
    {
        return Err(bad_request(format!(
            "detected topology value collision: driver reported {key:?}:{value:?} but existing label is {key:?}:{old:?}"
        )));
    }
    let written = metadata["annotations"][IDS].as_str().unwrap_or_default();
    let old: BTreeMap<String, String> = serde_json::from_str(written).unwrap_or_default();
    let mut ids = old.clone();
    ids.remove(driver);
    ids.extend(info.map(|it| (driver.to_owned(), it.node_id.clone())));
    if ids != old || !labels.is_empty() {
        let ids = (!ids.is_empty()).then(|| json!(ids).to_string());
        let patch = json!({"metadata": {"uid": uid, "labels": labels, "annotations": {IDS: ids}}});
        caller
            .send(Class::Node, target.named("status").patch(patch.to_string()))
            .await?;
    }
    Ok(())
}

async fn edit_csi_node(
    caller: &Caller,
    uid: &Uid,
    driver: &str,
    info: Option<&Info>,
) -> Result<(), ApiError> {
    let target = CSI_NODES.named(caller.node_name());
    let object: Value = parse(&caller.send(Class::Node, target.clone().get()).await?)?;
    if object["metadata"]["ownerReferences"][0]["uid"]
        .as_str()
        .is_some_and(|owner| owner != &**uid)
    {
        return Err(unanswered("the CSINode is an earlier Node's"));
    }
    let new = info.map(|it| {
        let keys = Some(Vec::from_iter(segments(info).into_keys())).filter(|it| !it.is_empty());
        let mut entry = json!({"name": driver, "nodeID": it.node_id, "topologyKeys": keys});
        if it.max_volumes_per_node > 0 {
            entry["allocatable"] = json!({"count": it.max_volumes_per_node.min(i32::MAX.into())});
        }
        entry
    });
    let mut entries = object["spec"]["drivers"].as_array().into_iter().flatten();
    let old = entries.find(|entry| entry["name"] == driver);
    if old != new.as_ref() {
        // An entry cannot be edited.
        for entry in old
            .map(|_| json!({"name": driver, "$patch": "delete"}))
            .into_iter()
            .chain(new)
        {
            let patch = json!({"metadata": {"uid": object["metadata"]["uid"]}, "spec": {"drivers": [entry]}});
            caller
                .send(Class::Node, target.clone().patch(patch.to_string()))
                .await?;
        }
    }
    Ok(())
}
