//! Works out a node's status. See `nodestatus/setters.go`.

use std::collections::BTreeMap;

use fauxlet_formats::{Quantity, Resources};

use crate::api::{NodeCondition, NodeStatus, Text};
use crate::resources::{MEMORY, STORAGE, is_extended, is_huge_pages};
use crate::world::World;

pub const NETWORK_NOT_READY: &str = "container runtime network not ready: NetworkReady=false \
    reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized";

/// A resource that a node can run short of.
pub struct Pressure {
    pub condition: &'static str,
    pub resource: &'static str,
    /// The default hard threshold, as an eviction's message gives it.
    pub threshold: &'static str,
    absent: Wording,
    present: Wording,
}

struct Wording {
    reason: &'static str,
    message: &'static str,
    event: &'static str,
}

pub const PRESSURES: [Pressure; 3] = [
    Pressure {
        condition: "MemoryPressure",
        resource: MEMORY,
        threshold: "100Mi",
        absent: Wording {
            reason: "KubeletHasSufficientMemory",
            message: "kubelet has sufficient memory available",
            event: "NodeHasSufficientMemory",
        },
        present: Wording {
            reason: "KubeletHasInsufficientMemory",
            message: "kubelet has insufficient memory available",
            event: "NodeHasInsufficientMemory",
        },
    },
    Pressure {
        condition: "DiskPressure",
        resource: STORAGE,
        threshold: "10Gi",
        absent: Wording {
            reason: "KubeletHasNoDiskPressure",
            message: "kubelet has no disk pressure",
            event: "NodeHasNoDiskPressure",
        },
        present: Wording {
            reason: "KubeletHasDiskPressure",
            message: "kubelet has disk pressure",
            event: "NodeHasDiskPressure",
        },
    },
    Pressure {
        condition: "PIDPressure",
        resource: "pids",
        threshold: "1k",
        absent: Wording {
            reason: "KubeletHasSufficientPID",
            message: "kubelet has sufficient PID available",
            event: "NodeHasSufficientPID",
        },
        present: Wording {
            reason: "KubeletHasInsufficientPID",
            message: "kubelet has insufficient PID available",
            event: "NodeHasInsufficientPID",
        },
    },
];

impl Pressure {
    fn wording(&self, is_present: bool) -> &Wording {
        if is_present {
            &self.present
        } else {
            &self.absent
        }
    }
}

/// What the rest of the kubelet adds to the status.
#[derive(Default)]
pub struct Facts {
    /// How many devices of each resource there are, and how many of them are healthy.
    pub devices: BTreeMap<String, (usize, usize)>,
    pub volumes_in_use: Vec<String>,
    pub is_shutting_down: bool,
}

/// The parts of a status that can change while a kubelet runs. Conditions have no times here.
#[derive(Clone, PartialEq)]
pub struct Status {
    pub conditions: Vec<NodeCondition>,
    pub capacity: Resources,
    pub allocatable: Resources,
    pub volumes_in_use: Vec<String>,
    pub images: Vec<String>,
}

/// The most images that a status lists.
const MAX_IMAGES: usize = 50;

impl Status {
    /// `given` is the capacity that the Node has now; what others put there is kept.
    pub fn new(world: &World, facts: &Facts, given: Resources) -> Self {
        let pool = &world.config.pool;
        let mut capacity = given;
        capacity.retain(|name, _| is_extended(name) || !is_huge_pages(name));
        capacity.extend(pool.capacity.clone());
        capacity.extend(
            facts
                .devices
                .iter()
                .map(|(name, &(all, _))| (name.clone(), units(all))),
        );

        let huge_pages = capacity.iter().filter(|(name, _)| is_huge_pages(name));
        let huge_pages: Quantity = huge_pages.map(|(_, &amount)| amount).sum();
        let mut allocatable = capacity.clone();
        for (name, amount) in allocatable.iter_mut() {
            let reserved = pool.reserved.get(name).copied().unwrap_or(Quantity::ZERO);
            let taken = if name == MEMORY {
                reserved + huge_pages
            } else {
                reserved
            };
            *amount = match facts.devices.get(name) {
                Some(&(_, healthy)) => units(healthy),
                None => (*amount - taken).max(Quantity::ZERO),
            };
        }
        let images = pool.images.iter().flatten().chain(&world.machine.images);
        // Most nodes have their pool's resources, and need no copy of them.
        let shared = |own: Resources| match &pool.capacity {
            pools if *pools == own => pools.clone(),
            _ => own,
        };
        Self {
            conditions: conditions(world, facts),
            capacity: shared(capacity),
            allocatable: shared(allocatable),
            volumes_in_use: facts.volumes_in_use.clone(),
            images: images.take(MAX_IMAGES).cloned().collect(),
        }
    }

    /// An adopted node has the resources that it was `given`, if any, and its plugins' devices. On
    /// one that `is_new`, a built-in plugin's resource is at zero until that plugin has reported.
    pub fn of_adopted(world: &World, facts: &Facts, given: &NodeStatus, is_new: bool) -> Self {
        let mut status = Self::new(world, facts, Resources::new());
        if !given.capacity.is_empty() || !given.allocatable.is_empty() {
            status.capacity.clone_from(&given.capacity);
            status.allocatable.clone_from(&given.allocatable);
        }
        let lent = world
            .config
            .pool
            .hardware()
            .device_plugins
            .iter()
            .filter(|_| is_new);
        let awaited = lent.filter_map(|plugin| Some((&plugin.settings()?.resource, &(0, 0))));
        for (name, &(all, healthy)) in awaited.chain(&facts.devices) {
            status.capacity.insert(name.clone(), units(all));
            status.allocatable.insert(name.clone(), units(healthy));
        }
        status
    }

    pub fn condition(&self, kind: &str) -> Option<&NodeCondition> {
        self.conditions
            .iter()
            .find(|condition| condition.kind == kind)
    }
}

fn units(count: usize) -> Quantity {
    Quantity::from_units(count.try_into().unwrap_or(i64::MAX))
}

fn condition(kind: &str, is_true: bool, reason: &'static str, message: Text) -> NodeCondition {
    NodeCondition {
        kind: kind.into(),
        status: if is_true { "True" } else { "False" }.into(),
        reason: Text::new_static(reason),
        message,
        ..NodeCondition::default()
    }
}

fn conditions(world: &World, facts: &Facts) -> Vec<NodeCondition> {
    let pressures = PRESSURES.iter().map(|pressure| {
        let is_present = world.is_under(pressure.condition);
        let wording = pressure.wording(is_present);
        condition(
            pressure.condition,
            is_present,
            wording.reason,
            Text::new_static(wording.message),
        )
    });
    let mut conditions: Vec<_> = pressures.chain([ready(world, facts)]).collect();
    for (kind, last_status) in &world.faults.touched {
        let fault = world.faults.condition(kind);
        if conditions.iter().all(|own| own.kind != *kind) {
            let reason = if fault.is_some() {
                "FaultInjected"
            } else {
                "FaultEnded"
            };
            conditions.push(condition(
                kind,
                last_status == "False",
                reason,
                Text::default(),
            ));
        }
        if let Some((fault, own)) = fault.zip(conditions.iter_mut().find(|own| own.kind == *kind)) {
            own.status = Text::new(&fault.status);
            own.reason = fault.reason.as_ref().map_or(own.reason.clone(), Text::new);
            own.message = fault
                .message
                .as_ref()
                .map_or(own.message.clone(), Text::new);
        }
    }
    conditions
}

fn ready(world: &World, facts: &Facts) -> NodeCondition {
    let is_broken = world
        .faults
        .condition("Ready")
        .is_some_and(|fault| fault.status != "True");
    let causes = [
        (is_broken, "container runtime is down"),
        (
            !world.is_past(world.machine.network_ready),
            NETWORK_NOT_READY,
        ),
        (facts.is_shutting_down, "node is shutting down"),
    ];
    let errors: Vec<&str> = causes
        .iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, error)| *error)
        .collect();
    match errors[..] {
        [] => condition(
            "Ready",
            true,
            "KubeletReady",
            Text::new_static("kubelet is posting ready status"),
        ),
        [error] => condition("Ready", false, "KubeletNotReady", error.into()),
        _ => condition(
            "Ready",
            false,
            "KubeletNotReady",
            format!("[{}]", errors.join(", ")).into(),
        ),
    }
}

/// The reason of the event that tells of a change to this condition.
pub fn event_reason(condition: &NodeCondition) -> Option<&'static str> {
    let is_true = condition.status == "True";
    if condition.kind == "Ready" {
        return Some(if is_true { "NodeReady" } else { "NodeNotReady" });
    }
    let pressure = PRESSURES
        .iter()
        .find(|pressure| pressure.condition == condition.kind)?;
    Some(pressure.wording(is_true).event)
}
