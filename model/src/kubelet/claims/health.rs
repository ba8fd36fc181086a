//! The health that drivers report of their devices. See `cm/dra/healthinfo.go`.

use std::collections::BTreeMap;
use std::time::Duration;

use fauxlet_formats::Quirk;

use super::Claims;
use crate::api::{Container, Pod, ResourceHealth, ResourceStatus, Time};
use crate::world::World;
use crate::{DeviceHealth, PreparedDevice};

/// How long a report holds. It is real time, as drivers send in real time.
const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_MESSAGE: usize = 1024;

#[derive(Default)]
pub struct Health {
    /// By driver, pool and device.
    reports: BTreeMap<(String, String, String), Report>,
}

struct Report {
    healthy: Option<bool>,
    message: String,
    expires: Time,
}

impl Health {
    /// Returns whether anything changed.
    pub fn report(&mut self, world: &World, driver: &str, devices: Vec<DeviceHealth>) -> bool {
        self.reports
            .retain(|_, report| !world.is_past(report.expires));
        let mut has_changed = false;
        for DeviceHealth {
            pool,
            device,
            healthy,
            timeout,
            mut message,
        } in devices
        {
            if !world.has(Quirk::DraHealthMessage) {
                message.clear();
            } else if message.len() > MAX_MESSAGE {
                message.replace_range(message.floor_char_boundary(MAX_MESSAGE - 3).., "...");
            }
            let timeout = timeout
                .filter(|_| world.has(Quirk::DraHealthTimeout))
                .unwrap_or(TIMEOUT);
            let report = Report {
                healthy,
                message: message.clone(),
                expires: world.now + timeout,
            };
            let before = self
                .reports
                .insert((driver.to_owned(), pool, device), report);
            has_changed |=
                before.is_none_or(|before| (before.healthy, before.message) != (healthy, message));
        }
        has_changed
    }

    pub fn forget(&mut self, driver: &str) {
        self.reports.retain(|(own, ..), _| own != driver);
    }

    /// The driver and the name of each device that is known to be unhealthy.
    pub fn unhealthy(&self, now: Time) -> impl Iterator<Item = (&String, &String)> {
        let reports = self.reports.iter();
        reports
            .filter(move |(_, report)| report.healthy == Some(false) && report.expires > now)
            .map(|((driver, _, device), _)| (driver, device))
    }

    fn of(&self, world: &World, driver: &str, device: &PreparedDevice) -> Option<&Report> {
        let key = (
            driver.to_owned(),
            device.pool_name.clone(),
            device.device_name.clone(),
        );
        self.reports
            .get(&key)
            .filter(|report| !world.is_past(report.expires))
    }
}

impl Claims {
    pub fn health_of(
        &self,
        world: &World,
        pod: &Pod,
        container: &Container,
    ) -> Vec<ResourceStatus> {
        let uses = self.used_by(world, pod, container);
        // One claim that the kubelet does not know hides the health of the container's others.
        if uses.iter().any(|(_, entry)| entry.is_none()) {
            return Vec::new();
        }
        let statuses = uses.into_iter().filter_map(|(used, entry)| {
            let alias = used.alias.filter(|_| world.has(Quirk::DraHealth))?;
            let entry = entry
                .filter(|_| alias == used.claim || !world.has(Quirk::DraHealthNeedsSameName))?;
            let mut resources = Vec::<ResourceHealth>::new();
            let request = if world.has(Quirk::DraHealthByRequest) {
                used.request
            } else {
                ""
            };
            for (driver, device) in entry.devices(request) {
                let by_name = || format!("{driver}/{}/{}", device.pool_name, device.device_name);
                let resource_id = device
                    .cdi_device_ids
                    .first()
                    .cloned()
                    .unwrap_or_else(by_name);
                let report = self.health.of(world, driver, device);
                let health = match report.and_then(|report| report.healthy) {
                    Some(true) => "Healthy",
                    Some(false) => "Unhealthy",
                    None => "Unknown",
                };
                let message = report
                    .map(|report| report.message.clone())
                    .filter(|message| !message.is_empty());
                // The API server refuses a status that has an ID twice.
                if resources
                    .iter()
                    .all(|other| other.resource_id != resource_id)
                {
                    resources.push(ResourceHealth {
                        resource_id,
                        health: health.to_owned(),
                        message,
                    });
                }
            }
            let slash = if used.request.is_empty() { "" } else { "/" };
            Some(ResourceStatus {
                name: format!("claim:{alias}{slash}{}", used.request),
                resources,
            })
        });
        statuses
            .filter(|status| !status.resources.is_empty())
            .collect()
    }

    /// When the first report on the pod's devices runs out.
    pub fn health_expiry(&self, world: &World, pod: &Pod) -> Option<Time> {
        let entries = self
            .entries()
            .filter(|entry| entry.pods.contains(&pod.metadata.uid));
        let reports = entries
            .flat_map(|entry| entry.devices(""))
            .filter_map(|(driver, device)| self.health.of(world, driver, device));
        reports.map(|report| report.expires).min()
    }
}
