//! The ResourceClaims of a node's pods. See `cm/dra/manager.go`.

mod calls;
mod checkpoint;
mod health;
mod names;
mod prepare;
mod wipe;

use std::collections::{BTreeMap, BTreeSet};

use fauxlet_formats::{Quirk, Quirks};

use crate::api::{Container, Pod, Uid};
use crate::world::World;
use crate::{ClaimRef, DriverState, PreparedDevice};

pub use calls::{Batches, PrepareError};
pub use names::is_backed_by_claim;

#[derive(Default)]
pub(crate) struct Claims {
    /// By namespace and name.
    entries: BTreeMap<(String, String), Entry>,
    /// The drivers that are registered.
    drivers: BTreeSet<String>,
    pub health: health::Health,
    pub wiper: wipe::Wiper,
}

/// A claim that pods on this node have asked for.
pub(crate) struct Entry {
    pub claim: ClaimRef,
    pub pods: BTreeSet<Uid>,
    /// The devices that each of its drivers has returned.
    pub drivers: BTreeMap<String, Vec<PreparedDevice>>,
    /// Kept in memory only, so that a new kubelet prepares the claim again for a new sandbox.
    pub is_prepared: bool,
    is_unpreparing: bool,
}

impl Entry {
    /// The devices of one of the claim's requests, or of all, each with its driver.
    pub fn devices<'a>(
        &'a self,
        request: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a PreparedDevice)> {
        let all = self.drivers.iter().flat_map(|(driver, devices)| {
            devices.iter().map(move |device| (driver.as_str(), device))
        });
        all.filter(move |(_, device)| {
            request.is_empty()
                || device.request_names.is_empty()
                || device
                    .request_names
                    .iter()
                    .any(|name| name.split('/').next() == Some(request))
        })
    }
}

impl Claims {
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn entry(&self, namespace: &str, name: &str) -> Option<&Entry> {
        self.entries.get(&(namespace.to_owned(), name.to_owned()))
    }

    /// The pods whose claims this kubelet would unprepare if they were gone.
    pub fn users(&self, quirks: Quirks) -> impl Iterator<Item = &Uid> {
        self.entries()
            .filter(move |_| quirks.has(Quirk::DraReconcile))
            .flat_map(|entry| &entry.pods)
    }

    pub fn set_driver(&mut self, world: &mut World, driver: &str, state: DriverState) {
        if state == DriverState::Deregistered {
            self.drivers.remove(driver);
        } else {
            self.drivers.insert(driver.to_owned());
        }
        self.wiper.set_driver(world, driver, state);
    }

    /// The claims that a container uses, each with the use that it makes of it.
    pub fn used_by<'a>(
        &'a self,
        world: &World,
        pod: &'a Pod,
        container: &'a Container,
    ) -> Vec<(names::Use<'a>, Option<&'a Entry>)> {
        let uses = names::uses(world.config.quirks, pod, container).into_iter();
        uses.map(|used| (used, self.entry(&pod.metadata.namespace, used.claim)))
            .collect()
    }

    pub fn cdi_names(
        &self,
        world: &World,
        pod: &Pod,
        container: &Container,
    ) -> Result<Vec<String>, String> {
        let mut names = Vec::new();
        for (used, entry) in self.used_by(world, pod, container) {
            let entry = entry.ok_or_else(|| {
                format!(
                    "internal error: unable to get claim info for ResourceClaim {}",
                    used.claim
                )
            })?;
            names.extend(
                entry
                    .devices(used.request)
                    .flat_map(|(_, device)| device.cdi_device_ids.iter().cloned()),
            );
        }
        Ok(names)
    }
}
