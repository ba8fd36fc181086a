//! The CSI volumes of a node: which are wanted, and how far each has come. See `volumemanager/`.

mod failure;
mod operation;
mod source;
mod volume;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::caller::Found;
use crate::api::{Node, Time, Uid};
use crate::mount::Lifecycle;
use crate::world::{World, earliest};
use crate::{Reply, VolumeReport};
pub(crate) use source::Source;
use volume::{State, Volume, Wish};

#[derive(Default)]
pub(crate) struct Volumes {
    /// By the name that a Node's status has for each.
    all: BTreeMap<String, Volume>,
    /// Whether [`Self::in_use`] may have changed.
    pub has_changed: bool,
}

impl Volumes {
    /// Takes each mount on the disk as one that may or may not be there. Only the Node tells which are attached.
    pub fn reconstruct(&mut self, world: &World, node: Option<&Node>) {
        for mount in &world.disk.mounts {
            let name = mount.unique_name();
            let attaches = node.is_some_and(|node| {
                node.status
                    .volumes_attached
                    .iter()
                    .any(|it| it.name == name)
            });
            let volume = self.all.entry(name).or_insert_with(|| Volume::new(mount));
            volume.attaches = attaches;
            volume.user(mount).state = State::Reconstructed;
            if mount.lifecycle == Lifecycle::Persistent {
                volume.stage = State::Reconstructed;
            }
        }
    }

    pub fn want(&mut self, source: Source, attaches: bool) {
        let mount = &source.mount.clone();
        let volume = self
            .all
            .entry(mount.unique_name())
            .or_insert_with(|| Volume::new(mount));
        self.has_changed |= std::mem::replace(&mut volume.attaches, attaches) != attaches;
        volume.user(mount).wish = Wish::Wanted(Arc::new(source));
    }

    /// The pod's containers have stopped for good.
    pub fn release(&mut self, pod: &Uid) {
        self.all
            .values_mut()
            .filter_map(|it| it.users.get_mut(pod))
            .for_each(|user| user.release());
    }

    /// Has the pod's volumes looked at for growth, as at each of a kubelet's syncs.
    pub fn look_again(&mut self, pod: &Uid, now: Time) {
        let users = self.all.values_mut().filter_map(|it| it.users.get_mut(pod));
        users
            .filter(|it| it.is_ready)
            .for_each(|user| user.due = user.due.map(|_| now));
    }

    pub fn are_ready(&self, pod: &Uid) -> bool {
        let mut users = self.all.values().filter_map(|it| it.users.get(pod));
        users.all(|user| user.is_ready || matches!(user.wish, Wish::Unknown))
    }

    /// The pods that want a volume, or may still have one published.
    pub fn users(&self) -> impl Iterator<Item = &Uid> {
        self.all.values().flat_map(|volume| volume.users.keys())
    }

    pub fn holds(&self, pod: &Uid) -> bool {
        self.all
            .values()
            .any(|volume| volume.users.contains_key(pod))
    }

    pub fn in_use(&self) -> Vec<String> {
        let attachable = self.all.iter().filter(|(_, volume)| volume.attaches);
        attachable.map(|(name, _)| name.clone()).collect()
    }

    /// Does what is due, and returns the pods for which there is news.
    pub fn run(&mut self, world: &mut World, node: &Node) -> Vec<Uid> {
        let mut concerned = Vec::new();
        self.all.retain(|name, volume| {
            volume.run(world, is_attached(node, name), &mut concerned);
            self.has_changed |= volume.is_over() && volume.attaches;
            !volume.is_over()
        });
        concerned
    }

    pub fn deadline(&self, now: Time) -> Option<Time> {
        earliest(self.all.values().map(|volume| volume.deadline(now)))
    }

    pub fn call_slot(&mut self, id: u64) -> Option<&mut Option<Result<Reply, String>>> {
        self.all
            .values_mut()
            .find_map(|it| it.operation.as_mut()?.1.caller.slot(id))
    }

    pub fn read_slot(&mut self, id: u64) -> Option<&mut Option<Found>> {
        self.all
            .values_mut()
            .find_map(|it| it.operation.as_mut()?.1.reader.slot(id))
    }

    pub fn reports(&self, node: &Node, name_of: impl Fn(&Uid) -> String) -> Vec<VolumeReport> {
        let report = |(name, volume): (&String, &Volume)| VolumeReport {
            name: volume.mount.name.clone(),
            driver: volume.mount.driver.clone(),
            handle: volume.mount.handle.clone(),
            state: volume.state(is_attached(node, name)),
            pods: volume.users.keys().map(&name_of).collect(),
            problem: volume.problem.clone(),
        };
        self.all.iter().map(report).collect()
    }
}

/// A kubelet says that a volume is in use before it mounts, so that it is not detached meanwhile.
fn is_attached(node: &Node, name: &String) -> bool {
    let status = &node.status;
    status.volumes_in_use.contains(name)
        && status.volumes_attached.iter().any(|it| it.name == *name)
}
