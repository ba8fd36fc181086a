//! The state of a plugin's devices.

use std::collections::BTreeSet;

use tokio::sync::watch;

/// A device was named that the plugin never had.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no device {0:?}")]
pub struct UnknownDevice(pub String);

/// A handle on a plugin's devices. A change reaches the kubelet at once if the plugin is serving.
#[derive(Clone, Debug)]
pub struct Devices(watch::Sender<Inventory>);

impl Devices {
    /// Healthy devices named `PREFIX-0`, `PREFIX-1` and so on.
    pub(crate) fn new(prefix: &str, count: u32) -> Self {
        Self(watch::Sender::new(Inventory {
            prefix: prefix.to_owned(),
            count,
            unhealthy: BTreeSet::new(),
            removed: BTreeSet::new(),
        }))
    }

    /// How many there are, removed ones too.
    pub fn count(&self) -> usize {
        self.0.borrow().count as usize
    }

    /// Every device's ID in order, removed ones too.
    pub fn ids(&self) -> Vec<String> {
        let inventory = self.0.borrow();
        (0..inventory.count).map(|n| inventory.id(n)).collect()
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
#[derive(Clone, Debug)]
pub(crate) struct Inventory {
    prefix: String,
    count: u32,
    unhealthy: BTreeSet<u32>,
    removed: BTreeSet<u32>,
}

/// A device that has not been removed.
pub(crate) struct Device {
    pub index: u32,
    pub id: String,
    pub healthy: bool,
}

impl Inventory {
    pub(crate) fn present(&self) -> impl Iterator<Item = Device> {
        let indexes = (0..self.count).filter(|index| !self.removed.contains(index));
        indexes.map(|index| Device {
            index,
            id: self.id(index),
            healthy: !self.unhealthy.contains(&index),
        })
    }

    fn id(&self, index: u32) -> String {
        format!("{}-{index}", self.prefix)
    }

    fn index(&self, id: &str) -> Result<u32, UnknownDevice> {
        id.rsplit_once('-')
            .and_then(|(_, index)| index.parse().ok())
            .filter(|&index| index < self.count && self.id(index) == id)
            .ok_or_else(|| UnknownDevice(id.to_owned()))
    }
}
