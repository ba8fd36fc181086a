//! Everything around a kubelet that outlives it, and its way of acting on the world.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Checkpoint, Events, MAX_DURATION, Quirk};

use super::faults::Faults;
use super::machine::Machine;
use super::{Disk, Effect, Mount};
use crate::api::{Event, Pod, Request, Time};
use crate::config::Config;

pub(crate) struct World {
    pub config: Config,
    pub now: Time,
    pub disk: Disk,
    pub machine: Machine,
    pub faults: Faults,
    /// The pressures that the kubelet has measured, each with the time until which it reports it.
    pub shortages: BTreeMap<&'static str, Time>,
    /// That of the Node which a kubelet has last registered.
    pub node_uid: Option<crate::api::Uid>,
    /// The latest about each pod, until the pod gets on.
    pub warnings: Arc<BTreeMap<crate::api::Uid, crate::Warning>>,
    pub effects: Vec<Effect>,
    last_id: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Severity {
    Normal,
    Warning,
}

impl World {
    /// Boots, unless it is up already.
    pub fn ensure_booted(&mut self) {
        if self.machine.boot_id.is_empty() {
            self.machine.boot_id = uuid(self.unique());
            self.machine.boots += 1;
            let seed = self.config.seed_for("network").turn(self.machine.boots);
            let wait = (self.config.pool.timing.network_ready).sample(&mut seed.rng());
            self.machine.network_ready = self.now + wait;
        }
    }

    pub fn new(config: Config) -> Self {
        Self {
            config,
            now: Time::default(),
            disk: Disk::default(),
            machine: Machine::default(),
            faults: Faults::default(),
            shortages: BTreeMap::new(),
            node_uid: None,
            warnings: Arc::default(),
            effects: Vec::new(),
            last_id: 0,
        }
    }

    pub fn has(&self, quirk: Quirk) -> bool {
        self.config.quirks.has(quirk)
    }

    /// Whether this pressure's condition is true.
    pub fn is_under(&self, condition: &str) -> bool {
        self.faults.is_true(condition) || self.shortages.contains_key(condition)
    }

    /// Whether the time `at` has come.
    pub fn is_past(&self, at: Time) -> bool {
        at <= self.now
    }

    /// How long a wait that the kubelet makes on purpose really takes. It never shrinks to
    /// nothing, so that no retry can spin.
    pub fn scaled(&self, wait: Duration) -> Duration {
        let seconds = wait.as_secs_f64() / self.config.pool.kubelet.time_scale;
        let scaled = Duration::try_from_secs_f64(seconds).unwrap_or(MAX_DURATION);
        scaled.clamp(wait.min(Duration::from_millis(1)), MAX_DURATION)
    }

    /// The end of such a wait that begins now.
    pub fn after(&self, wait: Duration) -> Time {
        self.now + self.scaled(wait)
    }

    /// The same with up to half as much again, as a pod worker's waits have.
    pub fn after_jittered(&self, pod: &Pod, wait: Duration) -> Time {
        let factor = 1.0 + self.config.seed_of(pod).rng().f64() / 2.0;
        self.after(wait.mul_f64(factor))
    }

    /// A number that no other request, call or write of this node has.
    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Bits for an ID. The time goes in, so that a second run with the same seed repeats none.
    pub fn unique(&mut self) -> fastrand::Rng {
        let seed = self.config.seed_for("ID").turn(self.next_id());
        seed.bytes(&self.now.unix_nanos().to_le_bytes()).rng()
    }

    pub fn request(&mut self, request: Request) {
        self.effects.push(Effect::Api(request));
    }

    pub fn save(&mut self, file: Checkpoint, content: Option<Vec<u8>>) {
        self.disk.set(file, content);
        self.effects.push(Effect::Save(file));
    }

    pub fn save_mount(&mut self, mount: &Mount, exists: bool) {
        let has_changed = match exists {
            true => self.disk.mounts.insert(mount.clone()),
            false => self.disk.mounts.remove(mount),
        };
        self.effects
            .extend(has_changed.then(|| Effect::SaveMount(mount.clone().into())));
    }

    pub fn note(&mut self, kind: &'static str, pod: Option<&Pod>, message: String) {
        self.effects.push(Effect::Note {
            kind,
            pod: pod.map(Pod::full_name),
            message,
        });
    }

    pub fn node_event(&mut self, severity: Severity, reason: &str, message: String) {
        self.event(None, severity, reason, message);
    }

    pub fn pod_event(&mut self, pod: &Pod, severity: Severity, reason: &str, message: String) {
        self.event(Some((pod, None)), severity, reason, message);
    }

    pub fn forget_warning(&mut self, pod: &str) {
        if self.warnings.contains_key(pod) {
            Arc::make_mut(&mut self.warnings).remove(pod);
        }
    }

    /// Posts an event about the node, a pod, or one container of a pod.
    pub fn event(
        &mut self,
        about: Option<(&Pod, Option<&str>)>,
        severity: Severity,
        reason: &str,
        message: String,
    ) {
        let warning = severity == Severity::Warning;
        match about {
            Some((pod, _)) if warning => {
                let (uid, latest) = (&pod.metadata.uid, (reason.to_owned(), message.clone()));
                if self.warnings.get(uid) != Some(&latest) {
                    Arc::make_mut(&mut self.warnings).insert(uid.clone(), latest);
                }
            }
            Some((pod, _)) if reason != "Killing" => self.forget_warning(&pod.metadata.uid),
            _ => {}
        }
        match self.config.pool.kubelet.events {
            Events::None => {}
            Events::Warnings if !warning => {}
            _ => self.request(Request::Event(Event {
                pod: about.map(|(pod, _)| pod.into()),
                node_uid: (about.is_none() && self.has(Quirk::NodeEventVersion)).then(|| {
                    let real = self
                        .node_uid
                        .clone()
                        .filter(|_| self.has(Quirk::NodeEventUid));
                    real.unwrap_or_else(|| self.config.name.as_str().into())
                }),
                field_path: about.and_then(|(pod, container)| pod.field_path(container?)),
                warning,
                reason: reason.to_owned(),
                message,
                time: self.now,
            })),
        }
    }
}

/// 64 hexadecimal digits, as in the ID of a container or an image.
pub(crate) fn digest(mut rng: fastrand::Rng) -> String {
    format!("{:032x}{:032x}", rng.u128(..), rng.u128(..))
}

pub(crate) fn uuid(mut rng: fastrand::Rng) -> String {
    let (a, b, c, d) = (
        rng.u32(..),
        rng.u16(..),
        rng.u16(..0x1000),
        rng.u16(0x8000..0xc000),
    );
    format!(
        "{a:08x}-{b:04x}-4{c:03x}-{d:04x}-{:012x}",
        rng.u64(..1 << 48)
    )
}

/// The earliest of some optional times.
pub(crate) fn earliest(times: impl IntoIterator<Item = Option<Time>>) -> Option<Time> {
    times.into_iter().flatten().min()
}
