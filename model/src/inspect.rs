//! What the host may ask of a model.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::world::World;
use super::{ClaimReport, DeviceReport, DeviceUse, Holdings, Model, PodReport, Warning};
use crate::api::{Pod, Uid};
use crate::kubelet::Kubelet;
use crate::kubelet::claims::Entry;
use crate::kubelet::pod::Worker;
use crate::logs::unread;

impl Model {
    /// Empty while the machine has no power.
    pub fn boot_id(&self) -> &str {
        &self.world.machine.boot_id
    }

    /// Whether the kubelet has decided on the pods that it found when it started.
    pub fn has_admitted(&self) -> bool {
        self.kubelet.as_ref().is_some_and(|kubelet| {
            kubelet.node.may_run_pods() && kubelet.admission.is_past_first_batch()
        })
    }

    /// Whether the power may go now. A kubelet that has no pods to see to does not hold it up.
    pub fn has_shut_down(&self) -> bool {
        let busy = self
            .kubelet
            .as_ref()
            .filter(|kubelet| kubelet.node.may_run_pods());
        busy.is_none_or(|kubelet| {
            kubelet
                .shutdown
                .as_ref()
                .is_some_and(|shutdown| shutdown.is_done())
        })
    }

    /// Whether the Node says that it is Ready.
    pub fn is_ready(&self) -> bool {
        self.kubelet
            .as_ref()
            .is_some_and(|kubelet| kubelet.node.is_ready())
    }

    /// Whether the API server knows all that the kubelet has to say, but for pod statuses that it refuses.
    pub fn is_current(&self) -> bool {
        self.has_admitted()
            && self.kubelet.as_ref().is_some_and(|kubelet| {
                kubelet.node.is_current()
                    && kubelet.managers.claims.wiper.is_idle()
                    && !kubelet.pods.stirred().any(Worker::is_reporting)
            })
    }

    /// Whether the Node of its name is somebody else's, or the adopted one is gone.
    pub fn has_lost_node(&self) -> bool {
        self.kubelet
            .as_ref()
            .is_some_and(|kubelet| kubelet.node.is_foreign())
    }

    /// What keeps the node from working, if anything does.
    pub fn problem(&self) -> Option<&str> {
        let kubelet = self.kubelet.as_ref()?;
        kubelet
            .failure
            .as_deref()
            .or(kubelet.node.problem.as_deref())
    }

    pub fn pod_count(&self) -> usize {
        let held = self.bequest.iter().flat_map(|it| &it.0.pods);
        match &self.kubelet {
            Some(kubelet) => kubelet.pods.count_active(),
            None => held.filter(|it| !it.phase.is_terminal()).count(),
        }
    }

    /// The latest about each pod that has not got on since.
    pub fn warnings(&self) -> Arc<BTreeMap<Uid, Warning>> {
        self.world.warnings.clone()
    }

    /// A kubelet does not know how many DRA devices there are, so `total` and `free` leave them out.
    pub fn device_use(&self) -> DeviceUse {
        let mut counts = DeviceUse::default();
        let Some(kubelet) = &self.kubelet else {
            return self.bequest.as_ref().map_or(counts, |it| it.1);
        };
        let (devices, claims) = (&kubelet.managers.devices, &kubelet.managers.claims);
        for (.., is_healthy) in devices.all() {
            counts.total += 1;
            counts.unhealthy += usize::from(!is_healthy);
        }
        counts.unhealthy += claims.health.unhealthy(self.world.now).count();
        let grants = devices.grants().iter();
        let granted = grants
            .filter(|grant| kubelet.holder(&grant.pod).is_some())
            .flat_map(|grant| grant.devices.keys().map(|id| [&*grant.resource, "", id]));
        let claimed = (claims.entries().flat_map(|entry| entry.devices("")))
            .map(|(driver, device)| [driver, &device.pool_name, &device.device_name]);
        let (granted, claimed) = (BTreeSet::from_iter(granted), BTreeSet::from_iter(claimed));
        counts.used = granted.len() + claimed.len();
        counts.free = devices
            .all()
            .filter(|it| it.2 && !granted.contains(&[it.0, "", &it.1.id]))
            .count();
        let unhealthy = claims
            .health
            .unhealthy(self.world.now)
            .map(|(driver, device)| [&**driver, &**device]);
        counts.dra_not_free =
            BTreeSet::from_iter(claimed.iter().map(|it| [it[0], it[2]]).chain(unhealthy)).len();
        counts
    }

    /// With no kubelet, they are what the last one held since the boot.
    pub fn holdings(&self) -> Holdings {
        let Some(kubelet) = &self.kubelet else {
            return self
                .bequest
                .as_ref()
                .map(|it| it.0.clone())
                .unwrap_or_default();
        };
        let mut pods: Vec<PodReport> = kubelet
            .listed()
            .map(|worker| pod_report(&self.world, worker))
            .collect();
        pods.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
        let claims = kubelet
            .managers
            .claims
            .entries()
            .map(|entry| kubelet.claim_report(entry))
            .collect();
        let unhealthy = kubelet.managers.claims.health.unhealthy(self.world.now);
        Holdings {
            unhealthy_dra_devices: unhealthy
                .map(|(driver, device)| (driver.clone(), device.clone()))
                .collect(),
            pods,
            devices: kubelet.device_reports(),
            volumes: (kubelet.managers.volumes)
                .reports(kubelet.node.node(), |uid| kubelet.pod_name(uid)),
            claims,
        }
    }
}

fn pod_report(world: &World, worker: &Worker) -> PodReport {
    let meta = &worker.pod.metadata;
    let sandbox = world.machine.pods.get(&meta.uid);
    let address = sandbox.and_then(|sandbox| sandbox.address.as_ref());
    let mut assumed = Vec::new();
    for run in sandbox.iter().flat_map(|sandbox| &sandbox.containers) {
        let own = match sandbox
            .and_then(|it| it.system.as_ref())
            .filter(|_| run.process.has_shell())
        {
            Some(system) => system.assumptions(&run.name).to_vec(),
            None => Vec::from_iter(
                worker
                    .pod
                    .container(&run.name)
                    .map(|it| unread(it, run.default_life())),
            ),
        };
        assumed.extend(own.iter().map(|what| format!("{}: {what}", run.name)));
    }
    PodReport {
        namespace: meta.namespace.to_string(),
        name: meta.name.to_string(),
        uid: meta.uid.to_string(),
        phase: worker.phase(),
        ip: address.map(|address| address.ip.to_string()),
        assumed,
    }
}

impl Kubelet {
    /// The pods that the API server still has.
    pub fn listed(&self) -> impl Iterator<Item = &Worker> {
        self.pods.values().filter(|worker| !worker.is_gone)
    }

    fn holder(&self, uid: &Uid) -> Option<&Pod> {
        self.pods
            .get(uid)
            .filter(|worker| worker.is_active())
            .map(|worker| &*worker.pod)
    }

    fn device_reports(&self) -> Vec<DeviceReport> {
        let devices = &self.managers.devices;
        let report = |resource: &str, id: &String, healthy| DeviceReport {
            resource: resource.to_owned(),
            id: id.clone(),
            healthy,
            removed: false,
            pod: None,
            containers: Vec::new(),
        };
        let mut reports: Vec<DeviceReport> = devices
            .all()
            .map(|(resource, device, healthy)| report(resource, &device.id, healthy))
            .collect();
        for (grant, pod) in devices
            .grants()
            .iter()
            .filter_map(|grant| Some((grant, self.holder(&grant.pod)?.full_name())))
        {
            for id in grant.devices.keys() {
                // A device that is no longer listed gets a row of its own, and so would a second holder.
                let is_row = |row: &DeviceReport| {
                    (&row.resource, &row.id) == (&grant.resource, id)
                        && row.pod.as_ref().is_none_or(|own| *own == pod)
                };
                let index = reports.iter().position(is_row).unwrap_or_else(|| {
                    let listed = devices
                        .all()
                        .find(|it| (it.0, &it.1.id) == (&*grant.resource, id));
                    let healthy = listed.is_some_and(|it| it.2);
                    reports.push(DeviceReport {
                        removed: listed.is_none(),
                        ..report(&grant.resource, id, healthy)
                    });
                    reports.len() - 1
                });
                reports[index].pod = Some(pod.clone());
                reports[index].containers.push(grant.container.clone());
            }
        }
        reports
    }

    fn pod_name(&self, uid: &Uid) -> String {
        let known = self.pods.get(uid).filter(|worker| !worker.is_gone);
        known.map_or_else(|| uid.to_string(), |worker| worker.pod.full_name())
    }

    fn claim_report(&self, entry: &Entry) -> ClaimReport {
        ClaimReport {
            namespace: entry.claim.namespace.clone(),
            name: entry.claim.name.clone(),
            uid: entry.claim.uid.clone(),
            prepared: entry.is_prepared,
            pods: entry.pods.iter().map(|uid| self.pod_name(uid)).collect(),
            devices: entry
                .devices("")
                .map(|(driver, device)| {
                    format!("{driver}/{}/{}", device.pool_name, device.device_name)
                })
                .collect(),
        }
    }
}
