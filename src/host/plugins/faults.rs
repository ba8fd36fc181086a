//! The faults that are active on a node, as its plugins meet them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Action, CallMatch, DeviceRef, Devices, PluginFault, PluginKind, Rpc};
use fauxlet_model::api::Seed;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, timeout};
use tonic::{Code, Status};

use super::catalog::Machine;
use super::name::Name;

/// A fault on one node.
#[derive(Clone)]
pub struct ActiveFault {
    pub action: Arc<Action>,
    /// Of its draws on this node.
    pub seed: u64,
}

/// The active faults that concern plugins, by ID.
#[derive(Default)]
pub struct Faults {
    active: Mutex<BTreeMap<u64, Active>>,
    /// The fatal Xid of each device that has one, by its plugin and its ID.
    xids: Mutex<BTreeMap<(String, String), u32>>,
    /// Counts the changes.
    changed: watch::Sender<u64>,
    /// Since when the node has had no fault of any kind.
    calm: Mutex<Calm>,
}

#[derive(Default)]
enum Calm {
    #[default]
    Always,
    Since(Instant),
    Not,
}

struct Active {
    action: PluginFault,
    seed: u64,
    /// How many matching calls it has seen.
    calls: u64,
}

/// What faults do to one call.
#[derive(Default)]
pub struct Verdict {
    /// The faults that hold it, each for a time or until it ends.
    holds: Vec<(u64, Option<Duration>)>,
    /// Its outcome after that.
    pub error: Option<Status>,
}

impl Faults {
    /// Replaces the set. A fault that was there before keeps its count of calls.
    pub fn set(&self, faults: &BTreeMap<u64, ActiveFault>, machine: &Machine) {
        *self.calm.lock() = if faults.is_empty() {
            Calm::Since(Instant::now())
        } else {
            Calm::Not
        };
        let xids = devices_with_xids(faults, machine);
        if std::mem::replace(&mut *self.xids.lock(), xids.clone()) != xids {
            self.wake();
        }
        let wanted = faults
            .iter()
            .filter_map(|(id, fault)| match &*fault.action {
                Action::Plugin(action) => Some((id, (action, fault.seed))),
                _ => None,
            });
        let mut active = self.active.lock();
        if wanted.clone().map(|(id, _)| id).eq(active.keys()) {
            return;
        }
        active.retain(|id, _| faults.contains_key(id));
        for (id, (action, seed)) in wanted {
            active.entry(*id).or_insert_with(|| Active {
                action: action.clone(),
                seed,
                calls: 0,
            });
        }
        self.wake();
    }

    /// Whether the node has had no fault of any kind since then.
    pub fn are_none_since(&self, time: Instant) -> bool {
        match *self.calm.lock() {
            Calm::Always => true,
            Calm::Since(end) => end <= time,
            Calm::Not => false,
        }
    }

    /// Makes everyone who waits on the faults look again.
    pub fn wake(&self) {
        self.changed.send_modify(|revision| *revision += 1);
    }

    pub fn revision(&self) -> u64 {
        *self.changed.borrow()
    }

    pub fn subscribe(&self) -> watch::Receiver<u64> {
        self.changed.subscribe()
    }

    /// Waits for a condition that depends on the faults.
    pub async fn until(&self, holds: impl Fn(&Self) -> bool) {
        let mut changes = self.subscribe();
        while !holds(self) {
            // The sender is in `self`, so this cannot fail.
            let _ = changes.changed().await;
        }
    }

    fn any(&self, test: impl Fn(&Active) -> bool) -> bool {
        self.active.lock().values().any(test)
    }

    /// Whether a `plugin-crash` holds down a plugin of one of these names.
    pub fn crashes(&self, names: &[Name]) -> bool {
        self.any(|fault| match &fault.action {
            PluginFault::PluginCrash(choice) => {
                choice.only().is_none() || names.iter().any(|name| name.is_chosen_by(choice))
            }
            _ => false,
        })
    }

    /// Whether a plugin of these names cannot come up until some fault has ended.
    pub fn obstructs(&self, names: &[Name]) -> bool {
        self.crashes(names)
            || self.any(|fault| match &fault.action {
                PluginFault::PluginError { calls, .. }
                | PluginFault::PluginDelay { calls, delay: None } => {
                    calls.times.is_none()
                        && hits(calls, fault.calls)
                        && meets_registration(calls, names)
                }
                _ => false,
            })
    }

    /// Whether a fault may be why this plugin's registration or its stream has just failed.
    pub fn disturbs(&self, name: &Name) -> bool {
        let names = std::slice::from_ref(name);
        self.crashes(names)
            || self.any(|fault| {
                fault
                    .action
                    .calls()
                    .is_some_and(|calls| meets_registration(calls, names))
            })
    }

    /// Sleeps, but wakes early when the faults change, so that no back-off outlasts its cause.
    pub async fn pause(&self, time: Duration) {
        let _ = timeout(time, self.subscribe().changed()).await;
    }

    /// Counts a call for each fault that chooses it and is not in `met`, and adds those to `met`.
    /// So an open stream is one call to every fault that it lives to see.
    pub fn judge(&self, name: &Name, rpc: Rpc, met: &mut BTreeSet<u64>) -> Verdict {
        let mut verdict = Verdict::default();
        let mut active = self.active.lock();
        met.retain(|id| active.contains_key(id));
        for (&id, fault) in active.iter_mut() {
            let Some(calls) = fault.action.calls() else {
                continue;
            };
            if !chooses(calls, name, rpc) || !met.insert(id) {
                continue;
            }
            let turn = fault.calls;
            fault.calls += 1;
            match &fault.action {
                _ if !hits(calls, turn) => {}
                PluginFault::PluginError { code, message, .. } => {
                    let status = || Status::new(Code::from_i32(*code as i32), message);
                    verdict.error.get_or_insert_with(status);
                }
                PluginFault::PluginDelay { delay, .. } => {
                    let mut rng = Seed::of(fault.seed).turn(turn).rng();
                    let delay = delay.map(|range| range.sample(&mut rng));
                    verdict.holds.push((id, delay));
                }
                PluginFault::DeviceUnhealthy(_)
                | PluginFault::DeviceRemoved(_)
                | PluginFault::PluginCrash(_) => {}
            }
        }
        verdict
    }

    /// Waits until every fault of the verdict has let the call go, or has ended.
    pub async fn hold(&self, verdict: &Verdict) {
        let holds = verdict.holds.iter().map(|&(id, delay)| async move {
            let ended = self.until(|faults| !faults.active.lock().contains_key(&id));
            match delay {
                Some(delay) => drop(timeout(delay, ended).await),
                None => ended.await,
            }
        });
        futures::future::join_all(holds).await;
    }

    /// What `device-unhealthy`, `device-removed` and `gpu-xid` do to this plugin's devices.
    pub fn overlay(&self, name: &Name) -> Overlay {
        let mut overlay = Overlay::default();
        let xids = self.xids.lock().clone().into_iter();
        let own = xids.filter(|((plugin, _), _)| **plugin == **name.text());
        overlay.xids.extend(own.map(|((_, id), xid)| (id, xid)));
        for fault in self.active.lock().values() {
            let (list, devices) = match &fault.action {
                PluginFault::DeviceUnhealthy(devices) => (&mut overlay.unhealthy, devices),
                PluginFault::DeviceRemoved(devices) => (&mut overlay.removed, devices),
                _ => continue,
            };
            if name.is_chosen_by(&devices.plugin) {
                list.push(devices.clone());
            }
        }
        overlay
    }
}

impl Verdict {
    pub fn holds(&self) -> bool {
        !self.holds.is_empty()
    }
}

fn devices_with_xids(
    faults: &BTreeMap<u64, ActiveFault>,
    machine: &Machine,
) -> BTreeMap<(String, String), u32> {
    let (identity, mut devices) = (machine.identity(), BTreeMap::new());
    for xid in faults.values().filter_map(|it| it.action.fatal_xid()) {
        let gpus = machine.pool.hardware().gpus.iter().enumerate();
        let struck = gpus.filter(|(place, gpu)| xid.is_on(&identity, *place, gpu));
        let offers = struck.flat_map(|(_, gpu)| &gpu.offers);
        devices.extend(offers.map(|it| {
            (
                (it.plugin.clone(), identity.fill(&it.id).into_owned()),
                xid.xid,
            )
        }));
    }
    devices
}

fn chooses(calls: &CallMatch, name: &Name, rpc: Rpc) -> bool {
    calls.rpc == rpc && name.is_chosen_by(&calls.plugin)
}

fn meets_registration(calls: &CallMatch, names: &[Name]) -> bool {
    names.iter().any(|name| {
        name.is_chosen_by(&calls.plugin)
            && match calls.rpc {
                Rpc::GetInfo | Rpc::NotifyRegistrationStatus => true,
                Rpc::GetDevicePluginOptions | Rpc::ListAndWatch => {
                    name.kind == Some(PluginKind::DevicePlugin)
                }
                Rpc::NodeGetInfo => name.kind == Some(PluginKind::CsiDriver),
                _ => false,
            }
    })
}

fn hits(calls: &CallMatch, turn: u64) -> bool {
    let hit = turn.checked_sub(calls.skip.into());
    hit.is_some_and(|hit| calls.times.is_none_or(|times| hit < times.into()))
}

/// The devices of one plugin that faults have changed. A device is given by its place in the
/// plugin's own list, and its ID.
#[derive(Default, PartialEq)]
pub struct Overlay {
    unhealthy: Vec<Devices>,
    removed: Vec<Devices>,
    /// By ID.
    pub xids: BTreeMap<String, u32>,
}

impl Overlay {
    pub fn is_unhealthy(&self, index: usize, id: &str) -> bool {
        includes(&self.unhealthy, index, id) || self.xids.contains_key(id)
    }

    pub fn is_removed(&self, index: usize, id: &str) -> bool {
        includes(&self.removed, index, id)
    }
}

fn includes(choices: &[Devices], index: usize, id: &str) -> bool {
    let is_it = |device| refers_to(device, index, id);
    (choices.iter())
        .any(|choice| choice.devices.ids.is_empty() || choice.devices.ids.iter().any(is_it))
}

/// Whether `device` means the one with this place and ID.
pub fn refers_to(device: &DeviceRef, index: usize, id: &str) -> bool {
    match device {
        DeviceRef::Id(wanted) => wanted == id,
        DeviceRef::Index(wanted) => *wanted == index,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fauxlet_formats::Fault;

    #[test]
    fn delays_follow_from_the_seed_alone() {
        let delays = |id, seed| {
            let fault = b"{kind: plugin-delay, count: 1, rpc: Allocate, delay: 1s..9s}";
            let action = Arc::new(Fault::parse(fault).unwrap().action);
            let faults = Faults::default();
            let machine = Machine {
                pool: Arc::default(),
                node: String::new(),
                index: 0,
                generation: 0.into(),
            };
            faults.set(&[(id, ActiveFault { action, seed })].into(), &machine);
            let name = Name::new(PluginKind::DevicePlugin, "example.com/gpu");
            [(); 2].map(|()| {
                faults
                    .judge(&name, Rpc::Allocate, &mut BTreeSet::new())
                    .holds[0]
                    .1
            })
        };
        let [first, second] = delays(1, 7);
        assert_ne!(first, second);
        assert_eq!(delays(2, 7), [first, second]);
        assert_ne!(delays(1, 8), [first, second]);
    }
}
