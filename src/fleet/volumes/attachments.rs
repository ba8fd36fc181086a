//! Attaches and detaches volumes, as the attach-detach controller asks.

use std::sync::Arc;

use fauxlet_formats::Rpc;
use fauxlet_model::api::FLEET_LABEL;
use fauxlet_proto::csi::{ControllerPublishVolumeRequest, ControllerUnpublishVolumeRequest};
use k8s_openapi::api::core::v1::PersistentVolume;
use k8s_openapi::api::storage::v1::VolumeAttachment;
use kube::ResourceExt;
use serde_json::json;

use super::claims::{capability, claim_name};
use super::{Failed, Outcome, annotation, done, later};
use crate::cluster::ATTACHMENT_FINALIZER;
use crate::fleet::running::Core;

/// What a detach needs, which may come after the PersistentVolume has gone.
const HANDLE: &str = "fauxlet.dev/volume-handle";
const CLAIM: &str = "fauxlet.dev/claim";

fn is_held(attachment: &VolumeAttachment) -> bool {
    attachment
        .finalizers()
        .iter()
        .any(|it| it == ATTACHMENT_FINALIZER)
}

fn is_attached(attachment: &VolumeAttachment) -> bool {
    attachment.status.as_ref().is_some_and(|it| it.attached)
}

pub async fn serve(seen: Arc<VolumeAttachment>, core: Arc<Core>) -> Outcome {
    let (node, is_deleted) = (
        &seen.spec.node_name,
        seen.metadata.deletion_timestamp.is_some(),
    );
    let (is_own, is_played) = (
        is_held(&seen) && core.has_labelled(&*seen),
        core.player_of(node).is_some(),
    );
    let is_orphan =
        is_own && is_deleted && core.shard.owns(node) && core.cluster.node(node).is_none();
    match core
        .host
        .storages
        .find(&seen.spec.attacher)
        .filter(|_| is_played || is_orphan)
    {
        // Its node or its driver may yet come to this fauxlet.
        None if is_own || !is_attached(&seen) => later(),
        None => done(),
        Some(storage) if is_attached(&seen) && !is_deleted => {
            annotation(&*seen, HANDLE).inspect(|handle| storage.import_attached(handle, node));
            done()
        }
        Some(_) => match core
            .cluster
            .read::<VolumeAttachment>(&seen.name_any())
            .await?
        {
            Some(it) if it.metadata.deletion_timestamp.is_none() && !is_attached(&it) => {
                attach(&core, &it).await
            }
            Some(it) if it.metadata.deletion_timestamp.is_some() && is_held(&it) => {
                detach(&core, &it).await
            }
            _ => done(),
        },
    }
}

async fn attach(core: &Core, attachment: &VolumeAttachment) -> Outcome {
    let (node, driver, source) = (
        &attachment.spec.node_name,
        &attachment.spec.attacher,
        &attachment.spec.source,
    );
    let volume = match &source.persistent_volume_name {
        Some(name) => core.cluster.read(name).await?.unwrap_or_default(),
        None => PersistentVolume {
            spec: source.inline_volume_spec.clone(),
            ..Default::default()
        },
    };
    let spec = volume.spec.as_ref().filter(|_| core.may_serve(&volume));
    let Some((spec, csi)) = spec.and_then(|spec| Some((spec, spec.csi.as_ref()?))) else {
        // A user may yet label it.
        return Err(Failed);
    };
    let Some(site) = core.player_of(node).and_then(|it| core.site(&it, driver)) else {
        return fail(
            core,
            attachment,
            "attachError",
            format!("CSINode {node} does not contain driver {driver}"),
        )
        .await;
    };
    let (handle, claim) = (&csi.volume_handle, claim_name(&volume));
    if !is_held(attachment) {
        let metadata = json!({
            "finalizers": [ATTACHMENT_FINALIZER],
            "labels": {FLEET_LABEL: core.name},
            "annotations": {HANDLE: handle, CLAIM: claim},
        });
        // The attach comes with the next version, so that none is made for an object that has gone.
        core.cluster
            .patch(attachment, json!({"metadata": metadata}))
            .await?;
        return done();
    }
    site.storage.import(handle);
    let request = ControllerPublishVolumeRequest {
        volume_id: handle.clone(),
        node_id: node.clone(),
        volume_capability: Some(capability(&spec.access_modes, &spec.volume_mode)),
    };
    match site
        .call(
            (Rpc::ControllerPublishVolume, &claim),
            request,
            async |mut to, it| to.controller_publish_volume(it).await,
        )
        .await
    {
        Ok(answer) => {
            let status = json!({"attached": true, "attachmentMetadata": answer.publish_context, "attachError": null});
            core.cluster
                .patch(attachment, json!({"status": status}))
                .await?;
            done()
        }
        Err(why) => fail(core, attachment, "attachError", why).await,
    }
}

async fn detach(core: &Core, attachment: &VolumeAttachment) -> Outcome {
    let Some(site) = core.site_or_none(&attachment.spec.node_name, &attachment.spec.attacher)
    else {
        return later();
    };
    let [handle, claim] =
        [HANDLE, CLAIM].map(|key| annotation(attachment, key).unwrap_or_default());
    let request = ControllerUnpublishVolumeRequest {
        volume_id: handle.to_owned(),
        node_id: attachment.spec.node_name.clone(),
    };
    let detached = site.call(
        (Rpc::ControllerUnpublishVolume, claim),
        request,
        async |mut to, it| to.controller_unpublish_volume(it).await,
    );
    if let Err(why) = detached.await {
        return fail(core, attachment, "detachError", why).await;
    }
    let release =
        json!({"metadata": {"$deleteFromPrimitiveList/finalizers": [ATTACHMENT_FINALIZER]}});
    core.cluster.patch(attachment, release).await?;
    done()
}

/// With no time in it, the same failure is no change, and does not cut the pause short.
async fn fail(core: &Core, attachment: &VolumeAttachment, field: &str, why: String) -> Outcome {
    /// The API server's limit.
    const MAX_BYTES: usize = 1024;
    let message = &why[..why.floor_char_boundary(MAX_BYTES)];
    core.cluster
        .patch(attachment, json!({"status": {field: {"message": message}}}))
        .await?;
    Err(Failed)
}
