//! The state of a plugin's devices.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tokio::sync::watch;

/// A device was named that the plugin never had.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no device {0:?}")]
pub struct UnknownDevice(pub String);

/// A handle on a plugin's devices. A change reaches the kubelet at once if the plugin is serving.
#[derive(Clone, Debug)]
pub struct Devices(watch::Sender<Inventory>);

impl Devices {
    /// Healthy devices with these IDs.
    pub(crate) fn new(ids: Vec<String>) -> Self {
        let mut inventory = Inventory::default();
        inventory.rename(ids);
        Self(watch::Sender::new(inventory))
    }

    /// Every device's ID in order, removed ones too.
    pub fn ids(&self) -> Vec<String> {
        self.0.borrow().ids.clone()
    }

    /// Gives the devices other IDs, as another machine's would have.
    pub fn rename(&self, ids: Vec<String>) {
        self.0.send_modify(|inventory| inventory.rename(ids));
    }

    /// Gives exactly these devices a taint, as a ResourceSlice has it. Unknown ones are passed over.
    pub fn set_taints(&self, taints: impl IntoIterator<Item = (String, Value)>) {
        self.0.send_if_modified(|inventory| {
            let placed = taints
                .into_iter()
                .filter_map(|(id, it)| Some((inventory.index(&id).ok()?, it)));
            let placed = placed.collect();
            std::mem::replace(&mut inventory.taints, placed) != inventory.taints
        });
    }

    /// Makes exactly these devices unhealthy, and the others healthy.
    pub fn set_unhealthy(&self, ids: &[impl AsRef<str>]) -> Result<(), UnknownDevice> {
        self.replace(ids, |inventory| &mut inventory.unhealthy)
    }

    /// Takes exactly these devices away, and brings the others back.
    pub fn set_removed(&self, ids: &[impl AsRef<str>]) -> Result<(), UnknownDevice> {
        self.replace(ids, |inventory| &mut inventory.removed)
    }

    fn replace(
        &self,
        ids: &[impl AsRef<str>],
        set: fn(&mut Inventory) -> &mut BTreeSet<u32>,
    ) -> Result<(), UnknownDevice> {
        let indexes = ids.iter().map(|id| self.0.borrow().index(id.as_ref()));
        let indexes = indexes.collect::<Result<BTreeSet<_>, _>>()?;
        self.0.send_if_modified(|inventory| {
            let old = std::mem::replace(set(inventory), indexes);
            old != *set(inventory)
        });
        Ok(())
    }

    /// The index of a device that has not been removed.
    pub(crate) fn find(&self, id: &str) -> Result<u32, UnknownDevice> {
        let inventory = self.0.borrow();
        match inventory.index(id)? {
            index if inventory.removed.contains(&index) => Err(UnknownDevice(id.to_owned())),
            index => Ok(index),
        }
    }

    pub(crate) fn subscribe(&self) -> watch::Receiver<Inventory> {
        self.0.subscribe()
    }
}

/// The devices at one moment.
#[derive(Clone, Debug, Default)]
pub(crate) struct Inventory {
    ids: Vec<String>,
    /// The indexes, in the order of their IDs.
    by_id: Vec<u32>,
    unhealthy: BTreeSet<u32>,
    pub removed: BTreeSet<u32>,
    pub taints: BTreeMap<u32, Value>,
}

/// A device that has not been removed.
pub(crate) struct Device {
    pub index: u32,
    pub id: String,
    pub healthy: bool,
}

impl Inventory {
    pub(crate) fn present(&self) -> impl Iterator<Item = Device> {
        let all = (0..).zip(&self.ids);
        let present = all.filter(|(index, _)| !self.removed.contains(index));
        present.map(|(index, id)| Device {
            index,
            id: id.clone(),
            healthy: !self.unhealthy.contains(&index),
        })
    }

    fn rename(&mut self, ids: Vec<String>) {
        self.by_id = (0..ids.len() as u32).collect();
        self.by_id.sort_by_key(|index| &ids[*index as usize]);
        self.ids = ids;
    }

    fn index(&self, id: &str) -> Result<u32, UnknownDevice> {
        let found = self
            .by_id
            .binary_search_by_key(&id, |index| &self.ids[*index as usize]);
        found
            .map(|at| self.by_id[at])
            .map_err(|_| UnknownDevice(id.to_owned()))
    }
}

/// `PREFIX-0`, `PREFIX-1` and so on.
pub(crate) fn numbered(prefix: &str, count: u32) -> Vec<String> {
    (0..count)
        .map(|index| format!("{prefix}-{index}"))
        .collect()
}
