//! Taking what a fleet made out of the cluster.

use std::collections::HashSet;
use std::fmt;

use bytes::Bytes;
use fauxlet_formats::{MIG_CLASS, NVIDIA_DRIVER};
use fauxlet_model::api::{ApiError, FLEET_LABEL, Meta, Node, Player, Pod, PodRef, Uid};
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::json;

use super::call::pod_target;
use super::call::{
    ATTACHMENTS, CSI_NODES, DEVICE_CLASSES, NODES, PODS, Resource, SLICES, STORAGE_CLASSES, Target,
    VOLUMES, found, left_nothing, parse,
};
use super::slice::Slice;
use super::slices::Wipe;
use super::watch::{Page, list};
use super::{Class, Cluster, Error, lease};

/// Keeps a VolumeAttachment until the built-in driver has detached its volume.
pub const ATTACHMENT_FINALIZER: &str = "fauxlet.dev/attacher";

const STORAGE: [Resource; 3] = [ATTACHMENTS, VOLUMES, STORAGE_CLASSES];

/// An object that carries a fleet's label. It prints as `nodes/gpu-0`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owned {
    resource: Resource,
    pub name: String,
    pub uid: Uid,
    /// The Node that it is, or whose ResourceSlice or VolumeAttachment it is.
    pub node: Option<String>,
    /// Whose Node it is.
    pub player: Option<Player>,
}

impl Owned {
    pub fn is_node(&self) -> bool {
        self.resource == NODES
    }

    pub fn is_storage(&self) -> bool {
        STORAGE.contains(&self.resource)
    }

    pub fn is_attachment(&self) -> bool {
        self.resource == ATTACHMENTS
    }
}

impl fmt::Display for Owned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.resource.plural, self.name)
    }
}

#[derive(Deserialize)]
struct AnyObject {
    metadata: Meta,
    #[serde(default)]
    spec: AnySpec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct AnySpec {
    node_name: Option<String>,
}

impl Cluster {
    /// Deletes the Node of this UID and nothing else. It is no error if that one is gone already.
    pub async fn delete_node(&self, name: &str, uid: &str) -> Result<(), Error> {
        let deleted = self.delete_own_node(name, uid).await.map(drop);
        deleted.map_err(Error::during(format!("delete node {name}")))
    }

    /// Waits until none of a stopped node's requests is in flight.
    pub async fn await_answers(&self, node: &str) {
        for port in self.shared.cache.ports(node) {
            drop(port.traffic.write().await);
        }
    }

    /// Deletes a Node with its pods, Lease, CSINode and ResourceSlices. If another Node has the name
    /// by now, nothing is touched. Drop the node's session first.
    async fn remove_node(&self, name: &str, uid: &str) -> Result<(), Error> {
        let failed = || Error::during(format!("remove node {name}"));
        // A write that is still in flight could bring back what is deleted here.
        self.await_answers(name).await;
        // The Node goes first, so that no more pods are bound to it.
        if self.delete_own_node(name, uid).await.map_err(failed())? {
            let removed = tokio::try_join!(
                self.delete_pods(name),
                self.delete_dependent(lease::target(name), uid),
                self.delete_dependent(CSI_NODES.named(name), uid),
                self.delete_slices(name),
            );
            removed.map_err(failed())?;
        }
        Ok(())
    }

    /// The Nodes, ResourceSlices and DeviceClasses of a fleet, and what it has of storage, in this order.
    pub async fn owned_by(&self, fleet: &str) -> Result<Vec<Owned>, Error> {
        let mut kinds = vec![NODES];
        kinds.extend(
            [SLICES, DEVICE_CLASSES]
                .into_iter()
                .filter(|_| self.has_dra()),
        );
        for kind in STORAGE {
            kinds.extend(self.may_list(kind).await?.then_some(kind));
        }
        self.labelled(fleet, &kinds).await
    }

    pub async fn nodes_of(&self, fleet: &str) -> Result<Vec<Owned>, Error> {
        self.labelled(fleet, &[NODES]).await
    }

    async fn labelled(&self, fleet: &str, kinds: &[Resource]) -> Result<Vec<Owned>, Error> {
        let selector = format!("{FLEET_LABEL}={fleet}");
        let mut owned = Vec::new();
        for &resource in kinds {
            let take = |page: &Page| {
                let objects = page.bodies().flat_map(parse::<AnyObject>);
                owned.extend(objects.map(|AnyObject { metadata, spec }| {
                    Owned {
                        resource,
                        node: spec
                            .node_name
                            .or((resource == NODES).then(|| metadata.name.to_string())),
                        player: Player::of(&metadata),
                        name: metadata.name.into(),
                        uid: metadata.uid,
                    }
                }));
            };
            let labelled = resource.all().with("labelSelector", &selector);
            let listed = list(&self.shared.writer, labelled, take).await;
            listed.map_err(Error::during(format!("list {}", resource.plural)))?;
        }
        Ok(owned)
    }

    /// Takes out of `objects`, and returns, each DeviceClass whose driver has a ResourceSlice that
    /// would outlast them. Fleets with the same driver share the class of the first.
    pub async fn spare_shared_classes(
        &self,
        objects: &mut Vec<Owned>,
    ) -> Result<Vec<Owned>, Error> {
        let names = |resource| -> HashSet<_> {
            let of_kind = objects.iter().filter(|object| object.resource == resource);
            of_kind.map(|object| object.name.clone()).collect()
        };
        let (nodes, slices) = (names(NODES), names(SLICES));
        let stays = |it: Slice| !slices.contains(&*it.metadata.name) && !nodes.contains(&it.node);
        let mut shared = Vec::new();
        for class in objects.iter().filter(|it| it.resource == DEVICE_CLASSES) {
            let mut used = false;
            let driver = if class.name == MIG_CLASS {
                NVIDIA_DRIVER
            } else {
                &class.name
            };
            let of_driver = SLICES.all().with_fields(&[("spec.driver", driver)]);
            let take = |page: &Page| used |= page.objects().any(stays);
            let listed = list(&self.shared.writer, of_driver, take).await;
            listed.map_err(Error::during("list resourceslices"))?;
            shared.extend(used.then(|| class.clone()));
        }
        objects.retain(|object| !shared.contains(object));
        Ok(shared)
    }

    /// Removes one of the objects that [`Self::owned_by`] gave; a Node with all that is bound to it.
    pub async fn remove(&self, owned: &Owned) -> Result<(), Error> {
        if owned.is_node() {
            return self.remove_node(&owned.name, &owned.uid).await;
        }
        let target = owned.resource.named(&owned.name);
        if owned.is_attachment() {
            let patch = json!({"metadata": {"uid": owned.uid, "$deleteFromPrimitiveList/finalizers": [ATTACHMENT_FINALIZER]}});
            let freed = self
                .shared
                .writer
                .send(Class::Node, target.clone().patch(patch.to_string()));
            found(freed.await).map_err(Error::during(format!("release {owned}")))?;
        }
        let deleted = self.delete(Class::Node, target, &owned.uid).await.map(drop);
        deleted.map_err(Error::during(format!("delete {owned}")))
    }

    /// False if another Node has the name.
    async fn delete_own_node(&self, name: &str, uid: &str) -> Result<bool, ApiError> {
        let deleted = self.delete(Class::Node, NODES.named(name), uid).await?;
        if deleted == Deleted::Gone {
            self.shared.cache.bury::<Node>(name, uid);
        }
        Ok(deleted != Deleted::Replaced)
    }

    async fn delete_pods(&self, node: &str) -> Result<(), ApiError> {
        let mut pods: Vec<PodRef> = Vec::new();
        // Once the watches have ended, the cache lacks the pods that were bound since.
        if !self.shared.stop.is_cancelled()
            && let Some(known) = self.shared.cache.of_node::<Pod>(node)
        {
            pods.extend(known.iter().map(|pod| PodRef::from(&**pod)));
        } else {
            let bound = PODS.all().with_fields(&[("spec.nodeName", node)]);
            let take = |page: &Page| pods.extend(page.objects().map(|pod| PodRef::from(&pod)));
            list(&self.shared.writer, bound, take).await?;
        }
        let deletions = pods.iter().map(|pod| async {
            let target = pod_target(pod);
            if self.delete(Class::Pod, target, &pod.uid).await? == Deleted::Gone {
                self.shared.cache.bury::<Pod>(node, &pod.uid);
            }
            Ok(())
        });
        try_join_all(deletions).await.map(drop)
    }

    /// Deletes an object if the Node of this UID owns it.
    async fn delete_dependent(&self, target: Target, node_uid: &str) -> Result<(), ApiError> {
        if let Some(body) = self.get(target.clone()).await? {
            let AnyObject { metadata, .. } = parse(&body)?;
            if metadata
                .owner_references
                .iter()
                .any(|it| it.uid == node_uid)
            {
                self.delete(Class::Node, target, &metadata.uid).await?;
            }
        }
        Ok(())
    }

    async fn delete_slices(&self, node: &str) -> Result<(), ApiError> {
        let Some(wipe) = Wipe::new(&self.shared, node, None) else {
            return Ok(());
        };
        let answer = self.shared.writer.send(Class::Node, wipe.call.clone());
        wipe.absorb(&self.shared, &answer.await?)
    }

    async fn get(&self, target: Target) -> Result<Option<Bytes>, ApiError> {
        found(self.shared.writer.send(Class::Node, target.get()).await)
    }

    async fn delete(&self, class: Class, target: Target, uid: &str) -> Result<Deleted, ApiError> {
        match self.shared.writer.send(class, target.delete(uid)).await {
            answer if left_nothing(&answer) => Ok(Deleted::Gone),
            Ok(_) => Ok(Deleted::Finalizing),
            Err(error) if error.is_conflict() => Ok(Deleted::Replaced),
            Err(error) => Err(error),
        }
    }
}

#[derive(PartialEq)]
enum Deleted {
    Gone,
    Finalizing,
    /// An object of another UID has the name.
    Replaced,
}
