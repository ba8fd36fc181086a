//! Makes, expands and deletes the volumes of claims.

use std::sync::Arc;

use fauxlet_formats::{DEFAULT_CSI_DRIVER, Quantity, Rpc};
use fauxlet_model::api::{FLEET_LABEL, Seed};
use fauxlet_proto::csi::{self, CapacityRange, Topology, VolumeCapability};
use k8s_openapi::api::core::v1::{Event, PersistentVolume, PersistentVolumeClaim as Claim};
use k8s_openapi::api::storage::v1::StorageClass;
use k8s_openapi::apimachinery::pkg::api::resource;
use kube::{Resource, ResourceExt};
use serde_json::json;

use super::site::Site;
use super::{Failed, Outcome, annotation, done, later};
use crate::fleet::running::Core;
use crate::fleet::split_node_name;
use crate::host::time_of_day;

/// Not the driver's name, under which a real driver of that name would delete the volume.
const PROVISIONER: &str = "fauxlet.dev/csi";
const SELECTED_NODE: &str = "volume.kubernetes.io/selected-node";
const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";
/// The node whose faults and log have the calls that are about a volume as a whole.
const MADE_FOR: &str = "fauxlet.dev/node";

type Sizes = std::collections::BTreeMap<String, resource::Quantity>;

fn size(sizes: Option<&Sizes>) -> Quantity {
    sizes
        .and_then(|it| it.get("storage")?.0.parse().ok())
        .unwrap_or_default()
}

fn wanted_size(claim: &Claim) -> Quantity {
    size(
        claim
            .spec
            .as_ref()
            .and_then(|it| it.resources.as_ref()?.requests.as_ref()),
    )
}

fn range(size: Quantity) -> Option<CapacityRange> {
    Some(CapacityRange {
        required_bytes: size.units(),
        limit_bytes: 0,
    })
}

pub fn capability(modes: &Option<Vec<String>>, volume_mode: &Option<String>) -> VolumeCapability {
    let mount = (volume_mode.as_deref() != Some("Block")).then(csi::MountVolume::default);
    let modes = modes.iter().flatten();
    // A volume that may be used from several nodes is attached as such, whatever else it allows.
    let widest = modes.max_by_key(|mode| mode.ends_with("Many"));
    VolumeCapability::new(widest.map_or("", String::as_str), true, mount)
}

pub async fn serve_claim(claim: Arc<Claim>, core: Arc<Core>) -> Outcome {
    let driver = annotation(&*claim, "volume.beta.kubernetes.io/storage-provisioner");
    let bound = claim.spec.as_ref().and_then(|it| it.volume_name.as_deref());
    let has = claim.status.as_ref().and_then(|it| it.capacity.as_ref());
    match (bound, driver) {
        _ if claim.metadata.deletion_timestamp.is_some() => done(),
        (None, Some(driver)) if core.host.storages.find(driver).is_none() => later(),
        (None, Some(driver)) => provision(&core, &claim, driver).await,
        (Some(volume), _) if has.is_some() && wanted_size(&claim) > size(has) => {
            expand(&core, &claim, volume).await
        }
        _ => done(),
    }
}

fn allows(class: &StorageClass, site: &Site) -> bool {
    let terms = class.allowed_topologies.as_deref().unwrap_or_default();
    let mut terms = terms
        .iter()
        .map(|term| term.match_label_expressions.iter().flatten());
    terms.len() == 0
        || terms.any(|mut rules| {
            rules.all(|rule| {
                site.topology
                    .get(&rule.key)
                    .is_none_or(|it| rule.values.contains(it))
            })
        })
}

async fn provision(core: &Core, claim: &Claim, driver: &str) -> Outcome {
    let spec = claim.spec.clone().unwrap_or_default();
    let selected = match annotation(claim, SELECTED_NODE) {
        Some(node) if core.cluster.node(node).is_none() => {
            let is_own = core.plane().is_some()
                || driver == DEFAULT_CSI_DRIVER
                || split_node_name(node)
                    .is_some_and(|(pool, _)| core.roster.read().groups.contains_key(pool));
            if is_own {
                // The scheduler then chooses again.
                core.cluster
                    .patch(
                        claim,
                        json!({"metadata": {"annotations": {SELECTED_NODE: null}}}),
                    )
                    .await?;
            }
            return later();
        }
        Some(node) => match core.player_of(node) {
            None => return later(),
            member => member,
        },
        None => None,
    };
    let class = annotation(claim, "volume.beta.kubernetes.io/storage-class")
        .or(spec.storage_class_name.as_deref());
    let Some(class) = core
        .cluster
        .read::<StorageClass>(class.unwrap_or_default())
        .await?
    else {
        return Err(Failed);
    };
    let site = match selected {
        Some(member) => core
            .site(&member, driver)
            .ok_or(format!("the node {} has no driver {driver}", member.name)),
        None if class.volume_binding_mode.as_deref() == Some("WaitForFirstConsumer")
            || !core.may_serve(&class) =>
        {
            return done();
        }
        None => {
            let mut members = core.members();
            let first = Seed::of(core.seed)
                .text(&claim.name_any())
                .rng()
                .usize(..=members.len());
            members.rotate_left(first);
            let mut sites = members.iter().filter_map(|it| core.site(it, driver));
            sites
                .find(|site| allows(&class, site))
                .ok_or("no node has the driver in a topology that the class allows".into())
        }
    };
    let name = format!("pvc-{}", claim.uid().unwrap_or_default());
    if core
        .cluster
        .read::<PersistentVolume>(&name)
        .await?
        .is_some()
    {
        return done();
    }
    let create = async {
        let site = site?;
        let here = Vec::from_iter((!site.topology.is_empty()).then(|| Topology {
            segments: site.topology.clone(),
        }));
        let request = csi::CreateVolumeRequest {
            name: name.clone(),
            capacity_range: range(wanted_size(claim)),
            volume_capabilities: vec![capability(&spec.access_modes, &spec.volume_mode)],
            parameters: class.parameters.clone().unwrap_or_default(),
            accessibility_requirements: Some(csi::TopologyRequirement {
                requisite: here.clone(),
                preferred: here,
            }),
        };
        let made = site
            .call(
                (Rpc::CreateVolume, &claim.name_any()),
                request,
                async |mut to, it| to.create_volume(it).await,
            )
            .await?;
        Ok::<_, String>((site.node, made.volume.unwrap_or_default()))
    };
    let (node, volume) = match create.await {
        Ok(made) => made,
        Err(why) => {
            let message = format!(
                "failed to provision volume with StorageClass {:?}: {why}",
                class.name_any()
            );
            return warn(core, claim, "ProvisioningFailed", message).await;
        }
    };
    let affinity = volume.accessible_topology.first().map(|place| {
        let rules = place
            .segments
            .iter()
            .map(|(key, value)| json!({"key": key, "operator": "In", "values": [value]}));
        json!({"required": {"nodeSelectorTerms": [{"matchExpressions": Vec::from_iter(rules)}]}})
    });
    let file_system = class
        .parameters
        .as_ref()
        .and_then(|it| it.get("csi.storage.k8s.io/fstype"));
    let object = json!({
        "metadata": {"name": name, "labels": {FLEET_LABEL: core.name}, "annotations": {PROVISIONED_BY: PROVISIONER, MADE_FOR: node}},
        "spec": {
            "accessModes": spec.access_modes,
            "capacity": {"storage": wanted_size(claim)},
            "claimRef": claim.object_ref(&()),
            "csi": {"driver": driver, "volumeHandle": volume.volume_id, "fsType": file_system},
            "mountOptions": class.mount_options,
            "nodeAffinity": affinity,
            "persistentVolumeReclaimPolicy": class.reclaim_policy,
            "storageClassName": class.name_any(),
            "volumeMode": spec.volume_mode,
        },
    });
    core.cluster.create::<PersistentVolume>(object).await?;
    done()
}

/// Posts an event, once for each message, and tries again.
async fn warn(
    core: &Core,
    object: &impl Resource<DynamicType = ()>,
    reason: &str,
    message: String,
) -> Outcome {
    let id = Seed::default()
        .text(&object.uid().unwrap_or_default())
        .text(&message)
        .rng()
        .u64(..);
    let (namespace, now) = (
        object.namespace().unwrap_or("default".into()),
        time_of_day(),
    );
    let event = json!({
        "metadata": {"name": format!("volume.{id:x}"), "namespace": namespace},
        "involvedObject": object.object_ref(&()),
        "type": "Warning", "reason": reason, "message": message, "source": {"component": PROVISIONER},
        "count": 1, "firstTimestamp": now, "lastTimestamp": now,
    });
    core.cluster.create::<Event>(event).await?;
    Err(Failed)
}

/// The volume's handle, and where its calls go, if this fauxlet is the one to make them.
fn site_of<'a>(core: &Core, volume: &'a PersistentVolume) -> Option<(Site, &'a String)> {
    let csi = volume
        .spec
        .as_ref()?
        .csi
        .as_ref()
        .filter(|_| core.may_serve(volume))?;
    let node = annotation(volume, MADE_FOR).unwrap_or_default();
    let is_others = core.player_of(node).is_none() && core.cluster.node(node).is_some();
    Some((
        core.site_or_none(node, &csi.driver)
            .filter(|_| !is_others)?,
        &csi.volume_handle,
    ))
}

async fn expand(core: &Core, claim: &Claim, volume: &str) -> Outcome {
    let (volume, wanted) = (
        core.cluster
            .read::<PersistentVolume>(volume)
            .await?
            .unwrap_or_default(),
        wanted_size(claim),
    );
    let is_small = size(volume.spec.as_ref().and_then(|it| it.capacity.as_ref())) < wanted;
    let Some((site, handle)) = site_of(core, &volume).filter(|_| is_small) else {
        return done();
    };
    site.storage.import(handle);
    let request = csi::ControllerExpandVolumeRequest {
        volume_id: handle.clone(),
        capacity_range: range(wanted),
    };
    let name = claim.name_any();
    let grown = site.call(
        (Rpc::ControllerExpandVolume, &name),
        request,
        async |mut to, it| to.controller_expand_volume(it).await,
    );
    if let Err(why) = grown.await {
        return warn(
            core,
            claim,
            "VolumeResizeFailed",
            format!("resize volume {:?} failed: {why}", volume.name_any()),
        )
        .await;
    }
    // In this order, the kubelet cannot end the condition before it is there.
    let pending = json!({"type": "FileSystemResizePending", "status": "True", "lastTransitionTime": time_of_day()});
    core.cluster
        .patch(claim, json!({"status": {"conditions": [pending]}}))
        .await?;
    core.cluster
        .patch(&volume, json!({"spec": {"capacity": {"storage": wanted}}}))
        .await?;
    done()
}

pub async fn delete_if_released(seen: Arc<PersistentVolume>, core: Arc<Core>) -> Outcome {
    let is_due = |it: &PersistentVolume| {
        it.status.as_ref().and_then(|it| it.phase.as_deref()) == Some("Released")
            && it
                .spec
                .as_ref()
                .and_then(|it| it.persistent_volume_reclaim_policy.as_deref())
                == Some("Delete")
            && annotation(it, PROVISIONED_BY) == Some(PROVISIONER)
            && it.metadata.deletion_timestamp.is_none()
            && core.has_labelled(it)
    };
    if !is_due(&seen) {
        return done();
    }
    let Some((site, handle)) =
        site_of(&core, &seen).filter(|(site, handle)| !site.storage.is_attached(handle))
    else {
        return later();
    };
    let Some(volume) = core.cluster.read(&seen.name_any()).await?.filter(is_due) else {
        return done();
    };
    let request = csi::DeleteVolumeRequest {
        volume_id: handle.clone(),
    };
    match site
        .call(
            (Rpc::DeleteVolume, &claim_name(&volume)),
            request,
            async |mut to, it| to.delete_volume(it).await,
        )
        .await
    {
        Ok(_) => {
            core.cluster.delete_object(&volume).await?;
            done()
        }
        Err(why) => warn(&core, &volume, "VolumeFailedDelete", why).await,
    }
}

pub fn claim_name(volume: &PersistentVolume) -> String {
    volume
        .spec
        .as_ref()
        .and_then(|it| it.claim_ref.as_ref()?.name.clone())
        .unwrap_or_default()
}
