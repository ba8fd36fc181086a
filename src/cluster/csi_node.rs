//! A node's CSINode. See `nodeinfomanager.go` in the kubelet.

use fauxlet_model::api::{ApiError, Object, Uid};
use serde_json::json;

use super::Class;
use super::call::{CSI_NODES, node_owner, parse};
use super::caller::Caller;
use super::writer::Backoff;

const MIGRATED_PLUGINS: &str = "kubernetes.io/aws-ebs,kubernetes.io/azure-disk,\
    kubernetes.io/azure-file,kubernetes.io/cinder,kubernetes.io/gce-pd,\
    kubernetes.io/portworx-volume,kubernetes.io/vsphere-volume";

/// Tries until the CSINode is there or the caller is stopped.
pub async fn ensure(caller: Caller, node_uid: Uid) {
    let mut backoff = Backoff::default();
    while caller.await_node(&node_uid).await && attempt(&caller, &node_uid).await.is_err() {
        caller.rest(backoff.pause()).await;
    }
}

async fn attempt(caller: &Caller, node_uid: &Uid) -> Result<(), ApiError> {
    match create(caller, node_uid).await {
        Err(error) if error.is_conflict() => {}
        result => return result,
    }
    let target = CSI_NODES.named(caller.node_name());
    let Object { metadata, .. } = parse(&caller.send(Class::Node, target.clone().get()).await?)?;
    let owners = &metadata.owner_references;
    if owners.is_empty() || owners.iter().any(|owner| owner.uid == **node_uid) {
        return Ok(());
    }
    caller.confirm_node(node_uid).await?;
    caller
        .send(Class::Node, target.delete(&metadata.uid))
        .await?;
    create(caller, node_uid).await
}

async fn create(caller: &Caller, node_uid: &Uid) -> Result<(), ApiError> {
    let name = caller.node_name();
    let body = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "CSINode",
        "metadata": {
            "name": name,
            "annotations": {"storage.alpha.kubernetes.io/migrated-plugins": MIGRATED_PLUGINS},
            "ownerReferences": [node_owner(name, node_uid)],
        },
        "spec": {"drivers": []},
    });
    let create = CSI_NODES.all().post(body.to_string());
    caller.send(Class::Node, create).await.map(drop)
}
