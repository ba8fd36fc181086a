//! The volumes of one driver: where each is attached, staged and published.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fauxlet_proto::csi::{self, AccessMode, VolumeCapability};
use parking_lot::Mutex;
use tonic::{Result, Status};

/// What a driver's controller and its nodes share. Clones are the same storage.
#[derive(Clone)]
pub struct Storage(Arc<Shared>);

struct Shared {
    name: String,
    volumes: Mutex<BTreeMap<String, Volume>>,
    /// By volume, and then by node. A node may be told to mount a volume that was never made here.
    mounts: Mutex<BTreeMap<String, BTreeMap<String, Mount>>>,
    on_misuse: Box<Listener>,
}

type Listener = dyn Fn(&str, String) + Send + Sync;

#[derive(Default)]
struct Volume {
    /// Unset for one that was made elsewhere, so that not all its attachments are known.
    made: Option<csi::Volume>,
    attached: BTreeSet<String>,
}

/// A volume that is staged on a node, and the paths at which it is published.
type Mount = BTreeSet<String>;

fn is_for_one_node(capability: &VolumeCapability) -> bool {
    use AccessMode::{MultiNodeMultiWriter, MultiNodeReaderOnly, MultiNodeSingleWriter};
    let mode = capability.access_mode.unwrap_or_default().mode();
    !matches!(
        mode,
        MultiNodeMultiWriter | MultiNodeReaderOnly | MultiNodeSingleWriter
    )
}

fn not_found(id: &str) -> Status {
    Status::not_found(format!("there is no volume {id}"))
}

impl Storage {
    /// Storage for the driver `name`. `on_misuse` is told a node and what has gone wrong there: a
    /// call in a wrong order, or a volume for one node that is in use on two.
    pub fn new(name: &str, on_misuse: impl Fn(&str, String) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Shared {
            name: name.to_owned(),
            volumes: Mutex::default(),
            mounts: Mutex::default(),
            on_misuse: Box::new(on_misuse),
        }))
    }

    /// The driver's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Takes in a volume that was made by hand or by an earlier run, unless it is known.
    pub fn import(&self, id: &str) {
        self.0.volumes.lock().entry(id.to_owned()).or_default();
    }

    /// The same, for one that is attached to a node.
    pub fn import_attached(&self, id: &str, node: &str) {
        let mut volumes = self.0.volumes.lock();
        volumes
            .entry(id.to_owned())
            .or_default()
            .attached
            .insert(node.to_owned());
    }

    /// Whether it is attached to some node.
    pub fn is_attached(&self, id: &str) -> bool {
        self.0
            .volumes
            .lock()
            .get(id)
            .is_some_and(|it| !it.attached.is_empty())
    }

    /// The node has lost its power, and so its mounts.
    pub fn lose_mounts(&self, node: &str) {
        self.0.mounts.lock().retain(|_, nodes| {
            nodes.remove(node);
            !nodes.is_empty()
        });
    }

    fn refuse<T>(&self, node: &str, message: String) -> Result<T> {
        (self.0.on_misuse)(node, message.clone());
        Err(Status::failed_precondition(message))
    }

    /// Gives the volume of that ID, which may be an earlier one.
    pub(super) fn create(&self, new: csi::Volume) -> csi::Volume {
        let mut volumes = self.0.volumes.lock();
        let volume = volumes.entry(new.volume_id.clone()).or_default();
        volume.made.get_or_insert(new).clone()
    }

    pub(super) fn find(&self, id: &str) -> Result<()> {
        self.0
            .volumes
            .lock()
            .get(id)
            .map(drop)
            .ok_or_else(|| not_found(id))
    }

    pub(super) fn delete(&self, id: &str) -> Result<()> {
        let mut volumes = self.0.volumes.lock();
        if let Some(node) = volumes.get(id).and_then(|it| it.attached.first()) {
            return self.refuse(
                node,
                format!("{id} cannot be deleted while it is attached to {node}"),
            );
        }
        volumes.remove(id);
        Ok(())
    }

    pub(super) fn attach(&self, id: &str, node: &str, capability: &VolumeCapability) -> Result<()> {
        let mut volumes = self.0.volumes.lock();
        let attached = &mut volumes.get_mut(id).ok_or_else(|| not_found(id))?.attached;
        if let Some(other) = attached
            .iter()
            .find(|it| *it != node && is_for_one_node(capability))
        {
            return self.refuse(
                node,
                format!("{id} is for one node, and is attached to {other}"),
            );
        }
        attached.insert(node.to_owned());
        Ok(())
    }

    /// It goes through even under a mount, as a cloud's forced detach does. No `node` is every node.
    pub(super) fn detach(&self, id: &str, node: &str) {
        if let Some(volume) = self.0.volumes.lock().get_mut(id) {
            volume.attached.retain(|it| it != node && !node.is_empty());
        }
        if self.is_staged(id, node) {
            (self.0.on_misuse)(
                node,
                format!("{id} is detached while it is mounted on {node}"),
            );
        }
    }

    pub(super) fn is_staged(&self, id: &str, node: &str) -> bool {
        self.0
            .mounts
            .lock()
            .get(id)
            .is_some_and(|nodes| nodes.contains_key(node))
    }

    pub(super) fn stage(
        &self,
        id: &str,
        node: &str,
        capability: &VolumeCapability,
        needs_attach: bool,
    ) -> Result<()> {
        let is_elsewhere = |it: &Volume| it.made.is_some() && !it.attached.contains(node);
        if needs_attach && self.0.volumes.lock().get(id).is_some_and(is_elsewhere) {
            return self.refuse(
                node,
                format!("{id} cannot be staged, as it is not attached to {node}"),
            );
        }
        // A kubelet names only the first of a volume's access modes.
        let is_shared = self
            .0
            .volumes
            .lock()
            .get(id)
            .is_some_and(|it| it.attached.len() > 1);
        let mut mounts = self.0.mounts.lock();
        let nodes = mounts.entry(id.to_owned()).or_default();
        let is_news = is_for_one_node(capability) && !is_shared && !nodes.contains_key(node);
        if let Some(other) = nodes.keys().next().filter(|_| is_news) {
            (self.0.on_misuse)(
                node,
                format!("{id} is for one node, and is in use on {other} and {node}"),
            );
        }
        nodes.entry(node.to_owned()).or_default();
        Ok(())
    }

    pub(super) fn unstage(&self, id: &str, node: &str) -> Result<()> {
        let mut mounts = self.0.mounts.lock();
        let Some(nodes) = mounts.get_mut(id) else {
            return Ok(());
        };
        if let Some(path) = nodes.get(node).and_then(Mount::first) {
            return self.refuse(
                node,
                format!("{id} cannot be unstaged while it is published at {path}"),
            );
        }
        nodes.remove(node);
        if nodes.is_empty() {
            mounts.remove(id);
        }
        Ok(())
    }

    pub(super) fn publish(
        &self,
        id: &str,
        node: &str,
        path: &str,
        capability: &VolumeCapability,
    ) -> Result<()> {
        let mut mounts = self.0.mounts.lock();
        let Some(mount) = mounts.get_mut(id).and_then(|nodes| nodes.get_mut(node)) else {
            return self.refuse(
                node,
                format!("{id} cannot be published, as it is not staged on {node}"),
            );
        };
        let is_for_one_pod =
            capability.access_mode.unwrap_or_default().mode() == AccessMode::SingleNodeSingleWriter;
        if let Some(other) = mount.iter().find(|it| *it != path && is_for_one_pod) {
            return self.refuse(
                node,
                format!("{id} is for one pod, and is published at {other}"),
            );
        }
        mount.insert(path.to_owned());
        Ok(())
    }

    pub(super) fn unpublish(&self, id: &str, node: &str, path: &str) {
        if let Some(mount) = self
            .0
            .mounts
            .lock()
            .get_mut(id)
            .and_then(|nodes| nodes.get_mut(node))
        {
            mount.remove(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn storage() -> (Storage, Arc<Mutex<Vec<String>>>, VolumeCapability) {
        let said = Arc::<Mutex<Vec<String>>>::default();
        let heard = said.clone();
        let storage = Storage::new("disks", move |_, what| said.lock().push(what));
        storage.create(csi::Volume {
            volume_id: "v".into(),
            ..Default::default()
        });
        (
            storage,
            heard,
            VolumeCapability::new("ReadWriteOnce", false, None),
        )
    }

    #[test]
    fn each_call_before_its_turn_is_refused_and_told() {
        let (storage, heard, once) = storage();
        assert!(storage.stage("v", "a", &once, true).is_err());
        storage.attach("v", "a", &once).unwrap();
        assert!(storage.attach("v", "b", &once).is_err());
        assert!(storage.publish("v", "a", "/pod", &once).is_err());
        storage.stage("v", "a", &once, true).unwrap();
        storage.publish("v", "a", "/pod", &once).unwrap();
        assert!(storage.unstage("v", "a").is_err());
        assert!(storage.delete("v").is_err());
        storage.unpublish("v", "a", "/pod");
        storage.unstage("v", "a").unwrap();
        storage.detach("v", "a");
        storage.delete("v").unwrap();
        assert_eq!(heard.lock().len(), 5);
    }

    #[test]
    fn a_forced_move_is_told_unless_the_old_node_is_off() {
        for (is_off, wanted) in [
            (true, &[][..]),
            (
                false,
                &[
                    "v is detached while it is mounted on a",
                    "v is for one node, and is in use on a and b",
                ],
            ),
        ] {
            let (storage, heard, once) = storage();
            storage.attach("v", "a", &once).unwrap();
            storage.stage("v", "a", &once, true).unwrap();
            if is_off {
                storage.lose_mounts("a");
            }
            storage.detach("v", "a");
            storage.attach("v", "b", &once).unwrap();
            storage.stage("v", "b", &once, true).unwrap();
            assert_eq!(*heard.lock(), wanted);
        }
    }
}
