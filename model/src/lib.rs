//! The model of a node. It uses no runtime, socket, file, clock or unseeded randomness.
//!
//! Give [`Model::handle`] each input with the time, which must never go back. Then carry out what
//! [`Model::take_effects`] returns, in order, and send [`Input::Tick`] at [`Model::deadline`].
//!
//! State has three owners. `Disk` survives everything, `Machine` survives the kubelet, and
//! `Kubelet` survives nothing. A restart or a reboot only drops them; what follows comes from
//! building a new `Kubelet` out of the rest.

#![expect(
    missing_docs,
    reason = "only fauxlet uses it, and a comment must say more than a name"
)]

mod addresses;
pub mod api;
mod config;
mod disk;
mod faults;
mod gpus;
mod image_name;
mod inspect;
mod kubelet;
mod logs;
mod machine;
mod mount;
mod plugin_io;
mod pod_map;
mod pod_resources;
mod pod_row;
mod power;
mod report;
mod resources;
mod runs;
#[cfg(any(test, feature = "sim"))]
pub mod sim;
mod strikes;
#[cfg(test)]
mod tests;
mod usage;
mod world;

use fauxlet_formats::{Checkpoint, ModelFault, Strike};

use crate::api::{Request, Time, Update};
use kubelet::Kubelet;
use world::World;

pub use addresses::Addresses;
pub use config::{Config, KUBELET_PORT, Origin};
pub use disk::Disk;
pub use gpus::GpuReading;
pub use kubelet::node::{NO_LOAD_BALANCER_LABEL, provider_id, taints};
pub use logs::{Log, LogName, NoLog, WhichRun};
pub use mount::Mount;
pub use plugin_io::*;
pub use pod_row::{PodRow, Warning};
pub use power::{Demands, KubeletStep, Life, Power};
pub use report::*;
pub use resources::requests as pod_requests;
pub use runs::RunNews;
pub use usage::{ContainerUsage, Usage};

/// Something that happens to a node.
#[derive(Clone, Debug)]
pub enum Input {
    /// The deadline has come.
    Tick,
    Api(Update),
    Plugin(PluginEvent),
    /// The answer to an [`Effect::Call`].
    Reply {
        id: u64,
        result: Result<Reply, String>,
    },
    StartKubelet,
    StopKubelet,
    /// Asks the kubelet to stop its pods; see [`Model::has_shut_down`].
    ShutDown,
    /// Stops the kubelet and every container. The next kubelet finds a machine that has booted.
    CutPower,
    /// All faults that now hold.
    Faults(Vec<ModelFault>),
    /// A one-shot fault.
    Strike(Strike),
    /// All that now hit whatever starts, as a fatal Xid does.
    LastingStrikes(Vec<Strike>),
}

/// Something that a node does to the world.
#[derive(Clone, Debug)]
pub enum Effect {
    Api(Request),
    Call {
        id: u64,
        call: Call,
    },
    /// This file of the [`Disk`] has changed or is gone.
    Save(Checkpoint),
    /// This has been put among the [`Disk::mounts`], or taken out.
    SaveMount(Box<Mount>),
    Run(Box<RunNews>),
    /// A line for the journal, about a pod (as `namespace/name`) or the node.
    Note {
        kind: &'static str,
        pod: Option<String>,
        message: String,
    },
}

/// One node.
pub struct Model {
    world: World,
    kubelet: Option<Box<Kubelet>>,
    lasting_strikes: Vec<Strike>,
    /// What the last kubelet held, while the machine runs on without one.
    bequest: Option<Box<(Holdings, DeviceUse)>>,
}

impl Model {
    pub fn new(config: Config) -> Self {
        Self {
            world: World::new(config),
            kubelet: None,
            lasting_strikes: Vec::new(),
            bequest: None,
        }
    }

    pub fn handle(&mut self, now: Time, input: Input) {
        match input {
            // One that has not got as far as its pods knows less than the last.
            Input::StopKubelet if self.has_admitted() => {
                self.bequest = Some(Box::new((self.holdings(), self.device_use())))
            }
            Input::StartKubelet => self.world.warnings = Default::default(),
            Input::CutPower => (self.bequest, self.world.warnings) = Default::default(),
            _ => {}
        }
        if self.bequest.is_some() && !matches!(input, Input::StopKubelet) && self.has_admitted() {
            self.bequest = None;
        }
        let world = &mut self.world;
        world.now = now;
        let moved = world.machine.advance(now);
        if let Some(kubelet) = self.kubelet.as_mut().filter(|_| !moved.is_empty()) {
            kubelet.wake_pods(&moved);
        }
        match (input, &mut self.kubelet) {
            (Input::StartKubelet, kubelet) => *kubelet = Some(Box::new(Kubelet::start(world))),
            (Input::StopKubelet, kubelet) => *kubelet = None,
            (Input::CutPower, kubelet) => {
                *kubelet = None;
                world.machine.cut_power(now);
            }
            (Input::Faults(faults), kubelet) => {
                world.faults.set(faults);
                if let Some(kubelet) = kubelet {
                    kubelet.node_changed();
                }
            }
            (Input::Strike(strike), kubelet) => {
                let pods_hit = strikes::strike(world, kubelet.as_deref(), &strike);
                if let Some(kubelet) = kubelet {
                    kubelet.wake_pods(&pods_hit);
                }
            }
            (Input::LastingStrikes(strikes), _) => self.lasting_strikes = strikes,
            (Input::Api(update), Some(kubelet)) => kubelet.handle_update(world, update),
            (Input::Plugin(event), Some(kubelet)) => kubelet.handle_plugin(world, event),
            (Input::Reply { id, result }, Some(kubelet)) => kubelet.handle_reply(id, result),
            (Input::ShutDown, Some(kubelet)) => kubelet.shut_down(world),
            (Input::Tick, _) | (_, None) => {}
        }
        // A back-off ends this, once a container has been hit twice.
        while let Some(kubelet) = &mut self.kubelet {
            kubelet.run(world);
            let lasting = self.lasting_strikes.iter();
            let pods_hit =
                Vec::from_iter(lasting.flat_map(|it| strikes::strike(world, Some(kubelet), it)));
            if pods_hit.is_empty() {
                break;
            }
            kubelet.wake_pods(&pods_hit);
        }
        world.tell_of_runs();
    }

    /// How many containers or checkpoints an [`Input::Strike`] would hit.
    pub fn hits(&self, now: Time, strike: &Strike) -> usize {
        strikes::hits(&self.world, self.kubelet.as_deref(), now, strike)
    }

    pub fn read_gpus(&self, now: Time) -> Vec<GpuReading> {
        gpus::read(&self.world, self.kubelet.as_deref(), now)
    }

    /// Becomes the next machine of this name, with nothing on its disk, and returns its generation.
    pub fn replace(&mut self) -> u32 {
        let old = &self.world.config;
        let (generation, address) = (old.generation.wrapping_add(1), old.addresses.for_node());
        *self = Self::new(Config {
            origin: Origin::New,
            generation,
            ..old.clone()
        });
        self.world.machine.address = address;
        generation
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.world.effects)
    }

    /// When the model next has something to do by itself.
    pub fn deadline(&self) -> Option<Time> {
        let own = self
            .kubelet
            .as_ref()
            .and_then(|it| it.deadline(&self.world));
        world::earliest([own, self.world.machine.pods.deadline()])
    }

    pub fn disk(&mut self) -> &mut Disk {
        &mut self.world.disk
    }
}
