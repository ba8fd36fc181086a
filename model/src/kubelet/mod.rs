//! One life of a kubelet: routes its inputs, and runs its parts until they have nothing left to do.

mod admission;
mod backoff;
mod caller;
pub mod claims;
mod csi;
pub mod device_edits;
pub mod devices;
mod eviction;
mod features;
pub mod node;
pub mod pod;
mod rejection;
mod shutdown;
mod static_pods;

use std::collections::BTreeSet;
use std::sync::Arc;

use self::admission::Admission;
use self::claims::Claims;
use self::devices::{Cpus, Devices};
use self::eviction::Eviction;
use self::node::{Facts, NodeAgent};
use self::pod::{Managers, Stage, Worker};
use self::shutdown::Shutdown;
use self::static_pods::StaticPods;
use super::machine::Machine;
use super::world::{Severity, World, earliest};
use super::{DriverState, Origin, PluginEvent, Reply};
use crate::api::{Node, Pod, Time, Uid, Update};
use crate::pod_map::{PodMap, Timed};

pub(crate) struct Kubelet {
    pub node: NodeAgent,
    pub pods: PodMap<Worker>,
    pub managers: Managers,
    pub admission: Admission,
    pub eviction: Eviction,
    pub shutdown: Option<Shutdown>,
    static_pods: StaticPods,
    /// The pods that wait for a device plugin before they queue for admission.
    early: Vec<Uid>,
    /// Whether it has heard from the API server.
    is_synced: bool,
    network_is_ready: bool,
    /// Why it could not start. It then does nothing, as one that systemd starts over and over.
    pub failure: Option<String>,
}

impl Kubelet {
    pub fn start(world: &mut World) -> Self {
        world.ensure_booted();
        world.shortages.clear();
        let loaded = Claims::load(world).and_then(|claims| Ok((claims, Cpus::load(world)?)));
        let failure = loaded
            .as_ref()
            .err()
            .map(|error| format!("the kubelet cannot start: {error}"));
        let ((claims, cpus), mut devices) = (loaded.unwrap_or_default(), Devices::load(world));
        devices.cpus = cpus;
        Self {
            node: NodeAgent::default(),
            pods: PodMap::default(),
            managers: Managers::new(devices, claims),
            admission: Admission::default(),
            eviction: Eviction::default(),
            shutdown: None,
            static_pods: StaticPods::new(world),
            early: Vec::new(),
            is_synced: false,
            network_is_ready: false,
            failure,
        }
    }

    pub fn handle_update(&mut self, world: &mut World, update: Update) {
        if self.failure.is_some() {
            return;
        }
        match update {
            Update::Synced { node, pods } => self.resync(world, node, pods),
            Update::Node(node) => self.observe_node(world, node),
            Update::Pods { changed, gone } => {
                let mut own = self
                    .static_pods
                    .lose_mirrors(world.now, |uid| gone.contains(uid));
                own.extend(
                    changed
                        .into_iter()
                        .filter_map(|pod| self.static_pods.translate(world, pod)),
                );
                self.observe_pods(world, own, &gone);
            }
            Update::NodeAnswered(result) => {
                self.wake_pods_for(result.as_deref().ok());
                self.node.answered(world, result);
            }
            Update::LeaseTaken => self.node.lose(world),
            Update::PodPatched {
                uid,
                serial,
                result,
            } => {
                let uid = self.static_pods.of_mirror(&uid).unwrap_or(uid);
                if let Some(worker) = self.pods.get_mut(&uid) {
                    let own = |pod| {
                        self.static_pods
                            .translate(world, pod)
                            .unwrap_or(worker.api.clone())
                    };
                    let result = result.map(own);
                    worker.patched(world, serial, result);
                }
            }
            Update::PodDeleted { uid, result } => {
                if let Some(worker) = self.pods.get_mut(&uid) {
                    worker.deleted(world, result);
                }
            }
            Update::SlicesDeleted { driver, result } => {
                self.managers
                    .claims
                    .wiper
                    .answered(world, driver, result.is_ok());
            }
            Update::Read { id, result } => {
                let asker = self.pods.find_stirred(|it| it.read_slot(id).is_some());
                let of_pods = asker.and_then(|it| it.read_slot(id));
                if let Some(slot) = of_pods.or_else(|| self.managers.volumes.read_slot(id)) {
                    *slot = Some(result);
                }
            }
        }
    }

    pub fn handle_reply(&mut self, id: u64, result: Result<Reply, String>) {
        let asker = self.pods.find_stirred(|it| it.call_slot(id).is_some());
        let of_pods = asker.and_then(|it| it.call_slot(id));
        if let Some(slot) = of_pods
            .or(self.admission.caller.slot(id))
            .or_else(|| self.managers.volumes.call_slot(id))
        {
            *slot = Some(result);
        }
    }

    pub fn handle_plugin(&mut self, world: &mut World, event: PluginEvent) {
        let Managers {
            devices, claims, ..
        } = &mut self.managers;
        let mut shows_in_pods = true;
        match event {
            PluginEvent::Connected {
                resource,
                pre_start,
                preferred_allocation,
            } => {
                devices.connect(resource, pre_start, preferred_allocation);
            }
            PluginEvent::Devices {
                resource,
                devices: list,
            } => {
                devices.list(world, resource, list);
                self.queue_arrivals(world);
                self.node.is_dirty = true;
            }
            PluginEvent::Disconnected { resource } => {
                devices.disconnect(world, &resource);
                self.node.is_dirty = true;
            }
            PluginEvent::Driver { driver, state } => {
                claims.set_driver(world, &driver, state);
                if state == DriverState::Connected {
                    self.pods.values_mut().for_each(Worker::driver_returned);
                }
            }
            PluginEvent::Health { driver, devices } => {
                shows_in_pods = claims.health.report(world, &driver, devices);
            }
            PluginEvent::HealthEnded { driver } => claims.health.forget(&driver),
        }
        if shows_in_pods {
            self.pods.values_mut().for_each(Worker::wake);
        }
    }

    pub fn node_changed(&mut self) {
        self.node.is_dirty = true;
        self.admission.has_room = true;
    }

    pub fn wake_pods(&mut self, uids: &[Uid]) {
        for uid in uids {
            self.pods.get_mut(uid).into_iter().for_each(Worker::wake);
        }
    }

    /// Wakes the pods if this version of the Node has news that they may wait for.
    fn wake_pods_for(&mut self, node: Option<&Node>) {
        let known = self.node.node();
        if node.is_some_and(|node| node.spec.pod_cidr != known.spec.pod_cidr) {
            self.pods.values_mut().for_each(Worker::wake);
        }
    }

    fn observe_node(&mut self, world: &mut World, node: Option<Arc<Node>>) {
        self.wake_pods_for(node.as_deref());
        self.node.observe(world, node);
        self.admission.has_room = true;
    }

    fn resync(&mut self, world: &mut World, node: Option<Arc<Node>>, pods: Vec<Arc<Pod>>) {
        self.static_pods.lose_mirrors(world.now, |uid| {
            pods.iter().all(|pod| pod.metadata.uid != *uid)
        });
        let others = pods
            .into_iter()
            .filter_map(|pod| self.static_pods.translate(world, pod));
        let others: Vec<_> = others.filter(|pod| !pod.is_static()).collect();
        let pods: Vec<_> = self.static_pods.pods().chain(others).collect();
        let present: BTreeSet<Uid> = pods.iter().map(|pod| pod.metadata.uid.clone()).collect();
        if !std::mem::replace(&mut self.is_synced, true) {
            self.first_sync(world, node.as_deref(), &pods, &present);
        }
        self.observe_node(world, node);
        self.node.retry_now();
        self.pods.values_mut().for_each(Worker::reconnected);
        let gone: Vec<Uid> = self
            .pods
            .keys()
            .filter(|uid| !present.contains(*uid))
            .cloned()
            .collect();
        self.observe_pods(world, pods, &gone);
        self.admission.close_first_batch();
    }

    fn first_sync(
        &mut self,
        world: &mut World,
        node: Option<&Node>,
        pods: &[Arc<Pod>],
        present: &BTreeSet<Uid>,
    ) {
        // A restart of fauxlet is none of the cluster's business, so it takes care to cost no pod.
        let is_fauxlet_start = !world.machine.is_known;
        self.managers.is_resuming = is_fauxlet_start && world.config.origin == Origin::Resumed;
        Machine::restore(world, node, pods);
        if is_fauxlet_start {
            let live = pods.iter().filter(|pod| !pod.status.phase.is_terminal());
            let live = BTreeSet::from_iter(live.map(|pod| &pod.metadata.uid));
            self.managers
                .devices
                .release_all_but(|uid| live.contains(uid));
        }
        // Only a new disk counts as having no checkpoint: on any other, `kubelet.sock` passes for one.
        self.node.forgets_extended = is_fauxlet_start && !self.managers.is_resuming;
        if !self.managers.is_resuming {
            world.machine.forget_old_addresses();
        }

        self.managers.volumes.reconstruct(world, node);
        // What is left of pods that went while no kubelet was looking.
        let remains = world.machine.pods.keys().chain(world.disk.granted.keys());
        let remains = remains.chain(self.managers.claims.users(world.config.quirks));
        let orphans: BTreeSet<Uid> = remains
            .chain(self.managers.volumes.users())
            .filter(|uid| !present.contains(*uid))
            .cloned()
            .collect();
        for uid in orphans {
            self.pods.insert(uid.clone(), Worker::orphan(world, uid));
        }

        self.managers.claims.wiper.wipe_all(world);
        world.node_event(Severity::Normal, "Starting", "Starting kubelet.".into());
        let message = "Updated Node Allocatable limit across pods";
        world.node_event(Severity::Normal, "NodeAllocatableEnforced", message.into());
    }

    fn observe_pods(&mut self, world: &mut World, changed: Vec<Arc<Pod>>, gone: &[Uid]) {
        for uid in gone {
            if let Some(worker) = self.pods.get_mut(uid) {
                worker.remove(world);
            }
        }
        let mut arrivals = Vec::new();
        for pod in changed {
            match self.pods.get_mut(&pod.metadata.uid) {
                Some(worker) => worker.observe(world, pod),
                None => arrivals.push(pod),
            }
        }
        // Timestamps are whole seconds; within one, a pod that has run goes before one that has not.
        arrivals.sort_by_key(|pod| {
            (
                pod.metadata.creation_timestamp,
                pod.status.start_time.is_none(),
                pod.metadata.resource_version,
            )
        });
        for pod in arrivals {
            let uid = pod.metadata.uid.clone();
            let worker = Worker::new(world, pod);
            if matches!(worker.stage, Stage::Queued) {
                self.early.push(uid.clone());
            }
            self.pods.insert(uid, worker);
        }
        self.queue_arrivals(world);
    }

    fn queue_arrivals(&mut self, world: &World) {
        for uid in std::mem::take(&mut self.early) {
            let pod = self.pods.get(&uid).map(|worker| &worker.api);
            let waits = |pod: &Arc<Pod>| {
                pod.metadata.deletion_timestamp.is_none()
                    && self.managers.devices.is_early(world, pod)
            };
            match pod.is_some_and(waits) {
                true => self.early.push(uid),
                false => self.admission.queue.push_back(uid),
            }
        }
    }

    pub fn facts(&self) -> Facts {
        Facts {
            devices: self.managers.devices.counts(),
            volumes_in_use: self.managers.volumes.in_use(),
            is_shutting_down: self.shutdown.is_some(),
        }
    }

    fn is_idle(&self) -> bool {
        !self.is_synced || self.node.is_foreign()
    }

    /// Does everything that is due.
    pub fn run(&mut self, world: &mut World) {
        if self.is_alone() {
            self.run_static_pods(world);
        }
        if self.is_idle() {
            return;
        }
        let is_ready = world.is_past(world.machine.network_ready);
        self.node.is_dirty |= std::mem::replace(&mut self.network_is_ready, is_ready) != is_ready;
        self.node.is_dirty |= self.managers.devices.expire(world);
        self.managers.claims.wiper.run(world);
        loop {
            if self.node.is_due(world) {
                let facts = self.facts();
                self.node.sync(world, &facts);
            }
            if !self.node.may_run_pods() {
                return;
            }
            world
                .machine
                .pod_cidr
                .clone_from(&self.node.node().spec.pod_cidr);
            if self.node.is_registered() {
                self.static_pods.create_mirrors(world, self.node.node());
            }
            // Pods that end go first, so that what they held is free for those that arrive.
            self.sync_pods(world);
            let concerned = self.managers.volumes.run(world, self.node.node());
            self.wake_pods(&concerned);
            self.node.is_dirty |= std::mem::take(&mut self.managers.volumes.has_changed);
            self.resize(world);
            self.admit(world);
            // A pod that is admitted again may have a resize pending, which its first status must show.
            self.resize(world);
            self.evict(world);
            self.continue_shutdown(world);
            if !self.node.is_dirty && !self.pods.stirred().any(|worker| worker.is_due(world)) {
                return;
            }
        }
    }

    /// Whether it works, but has not had its Node from the API server.
    fn is_alone(&self) -> bool {
        !self.node.may_run_pods() && !self.node.is_foreign() && self.failure.is_none()
    }

    /// Nothing else runs yet, so they need no admission.
    fn run_static_pods(&mut self, world: &mut World) {
        if self
            .static_pods
            .starts_alone
            .take_if(|at| world.is_past(*at))
            .is_some()
        {
            for pod in self.static_pods.pods() {
                let worker = self
                    .pods
                    .get_or_insert_with(&pod.metadata.uid.clone(), || Worker::new(world, pod));
                if matches!(worker.stage, Stage::Queued) {
                    worker.admit(world);
                }
            }
        }
        for worker in self.pods.values_mut().filter(|it| it.api.is_static()) {
            if worker.is_due(world) {
                let mut node = Node::default();
                node.spec.pod_cidr.clone_from(&world.machine.pod_cidr);
                worker.sync(world, &mut self.managers, &node);
            }
        }
    }

    fn sync_pods(&mut self, world: &mut World) {
        let mut done = Vec::new();
        self.pods.visit(world.now, |uid, worker| {
            if worker.is_due(world) {
                let was_active = worker.is_active();
                worker.sync(world, &mut self.managers, self.node.node());
                self.admission.has_room |= was_active && !worker.is_active();
                let is_ready = worker
                    .pod
                    .status
                    .condition("Ready")
                    .is_some_and(|it| it.is_true());
                if is_ready && worker.pod.metadata.deletion_timestamp.is_none() {
                    world.forget_warning(uid);
                }
            }
            if worker.is_done() {
                done.push(uid.clone());
            }
            worker.may_rest()
        });
        for uid in done {
            world.forget_warning(&uid);
            self.pods.remove(&uid);
            self.admission.has_room = true;
        }
        self.node.is_dirty |= std::mem::take(&mut self.managers.images.has_new);
    }

    pub fn deadline(&self, world: &World) -> Option<Time> {
        let statics = self
            .pods
            .values()
            .filter(|it| it.api.is_static())
            .map(Worker::deadline);
        let alone = self
            .is_alone()
            .then(|| earliest(statics.chain([self.static_pods.starts_alone])))
            .flatten();
        if self.is_idle() {
            return alone;
        }
        let of_node = [
            alone,
            self.static_pods
                .next_creation()
                .filter(|_| self.node.is_registered()),
            self.node.deadline(),
            Some(world.machine.network_ready).filter(|_| !self.network_is_ready),
            self.managers.devices.deadline(),
            self.managers.claims.wiper.deadline(),
        ];
        let of_pods = [
            self.pods.deadline(),
            self.admission.deadline(),
            self.eviction.deadline(),
            self.managers.volumes.deadline(world.now),
            self.shutdown.as_ref().and_then(Shutdown::deadline),
        ];
        earliest(
            of_node
                .into_iter()
                .chain(of_pods.into_iter().filter(|_| self.node.may_run_pods())),
        )
    }
}
