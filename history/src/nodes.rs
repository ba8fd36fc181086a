//! What is true of the nodes, whatever the API server says.

use std::collections::{BTreeMap, BTreeSet};

use crate::object::LONG_AGO;
use crate::record::{Call, Machine, Run, Time};

pub struct Truth {
    pub machine: Machine,
    /// Since when `machine` is as it is.
    pub since: Time,
    /// Since when it is heard, or is not.
    pub heard_since: Time,
    /// The claims that are prepared in this boot, by driver and key.
    pub prepared: BTreeMap<(String, String), Time>,
    /// Whether `prepared` has them all.
    pub is_known: bool,
    /// The handles of the volumes that are staged.
    pub staged: BTreeSet<String>,
    /// The methods whose last call has failed.
    pub failing: BTreeSet<String>,
    /// The last fault that took something from its disk.
    pub lost_disk: Time,
    /// When a pod last left the API server while it ran here, or such a pod last ended.
    pub had_orphan: Time,
    /// The pods with containers that run, by UID.
    pub pods: BTreeMap<String, RunningPod>,
    /// When a container last ended.
    pub last_exit: Time,
}

#[derive(Default)]
pub struct RunningPod {
    pub containers: BTreeMap<String, Run>,
    /// Unset while the API server has it. Then, whether it went for a reason that is no program's.
    pub is_excused: Option<bool>,
}

#[derive(Default)]
pub struct Nodes {
    pub all: BTreeMap<String, Truth>,
    /// The node and the UID of each pod that runs, by its key.
    pub namesakes: BTreeMap<String, BTreeSet<(String, String)>>,
    pub is_resumed: bool,
}

impl Truth {
    pub fn is_healthy(&self) -> bool {
        self.machine.is_heard && !self.machine.has_faults
    }
}

impl Nodes {
    pub fn of(&mut self, node: &str) -> &mut Truth {
        self.all.entry(node.to_owned()).or_insert_with(|| Truth {
            machine: Machine::default(),
            since: LONG_AGO,
            heard_since: LONG_AGO,
            prepared: BTreeMap::new(),
            is_known: !self.is_resumed,
            staged: BTreeSet::new(),
            failing: BTreeSet::new(),
            lost_disk: LONG_AGO,
            had_orphan: LONG_AGO,
            pods: BTreeMap::new(),
            last_exit: LONG_AGO,
        })
    }

    pub fn take_machine(&mut self, now: Time, machine: Machine) {
        let truth = self.of(&machine.node);
        if truth.machine.is_on && !machine.is_on {
            (truth.prepared, truth.staged, truth.failing) = Default::default();
            truth.is_known = true;
        }
        if truth.machine.is_heard != machine.is_heard {
            truth.heard_since = now;
        }
        (truth.machine, truth.since) = (machine, now);
    }

    pub fn take_run(&mut self, now: Time, run: &Run) {
        let (truth, place) = (self.of(&run.node), (run.node.clone(), run.uid.clone()));
        let pod = truth.pods.entry(run.uid.clone()).or_default();
        if run.exit_code.is_none() {
            pod.containers.insert(run.container.clone(), run.clone());
            self.namesakes
                .entry(run.pod.clone())
                .or_default()
                .insert(place);
            return;
        }
        pod.containers.remove(&run.container);
        truth.last_exit = now;
        if pod.is_excused.is_some() {
            truth.had_orphan = now;
        }
        if pod.containers.is_empty() {
            truth.pods.remove(&run.uid);
            let others = self
                .namesakes
                .remove(&run.pod)
                .map(|it| &it - &[place].into());
            self.namesakes.extend(
                others
                    .filter(|it| !it.is_empty())
                    .map(|it| (run.pod.clone(), it)),
            );
        }
    }

    pub fn take_call(&mut self, now: Time, call: Call) {
        let (truth, driver) = (self.of(&call.node), call.plugin.unwrap_or_default());
        if call.error.is_some() {
            truth.failing.insert(call.rpc);
            return;
        }
        truth.failing.remove(&call.rpc);
        for subject in call.about {
            match call.rpc.as_str() {
                "NodePrepareResources" => _ = truth.prepared.insert((driver.clone(), subject), now),
                "NodeUnprepareResources" => _ = truth.prepared.remove(&(driver.clone(), subject)),
                "NodeStageVolume" => _ = truth.staged.insert(subject),
                "NodeUnstageVolume" => _ = truth.staged.remove(&subject),
                _ => {}
            }
        }
    }
}
