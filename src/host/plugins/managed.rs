//! The plugins that a pool gives each of its nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{CsiDriver, Plugin, PluginCommand, PluginKind, PluginSource};
use fauxlet_plugins::csi::Storage;
use fauxlet_plugins::{DevicePlugin, Devices, DraDriver};
use fauxlet_proto::paths;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::name::Name;
use super::{Setup, Which};

/// One plugin of the pool, on one node.
pub struct Managed {
    pub kind: PluginKind,
    /// Its place in the pool's `devicePlugins`, `draDrivers` or `csiDrivers`.
    pub index: usize,
    starts_first: bool,
    pub program: Program,
    pub state: Mutex<State>,
}

pub enum Program {
    DevicePlugin(DevicePlugin),
    /// With its name.
    Driver(DraDriver, Arc<str>),
    CsiDriver(Storage),
    Command(PluginCommand),
}

#[derive(Default)]
pub struct State {
    /// What it registers as. A command's names are learnt when it does.
    pub names: Vec<Name>,
    /// Cancelled to end the present run.
    pub run: Option<CancellationToken>,
    pub pid: Option<u32>,
    pub starts: u32,
    pub has_stood_trial: bool,
    pub demand: Demand,
}

/// Whether a plugin is to run.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Demand {
    #[default]
    Always,
    /// The default CSI driver, until a pod needs it.
    NotYet,
    /// It is about to start.
    Now,
}

/// The time from one start of a managed plugin to its end.
#[derive(Clone)]
pub struct Run {
    /// The plugin's place in [`super::Context::managed`].
    pub plugin: usize,
    pub ended: CancellationToken,
}

impl Run {
    /// Kills the plugin, which is then started again.
    pub fn end(&self) {
        self.ended.cancel();
    }

    pub fn has_ended(&self) -> bool {
        self.ended.is_cancelled()
    }
}

impl Managed {
    pub fn of(setup: &Setup) -> Vec<Self> {
        let (hardware, machine) = (setup.pool.hardware(), &setup.machine);
        let device_plugins = Self::list(PluginKind::DevicePlugin, &hardware.device_plugins, |c| {
            let plugin = Program::DevicePlugin(machine.device_plugin(c));
            (c.resource.as_str().into(), plugin)
        });
        let drivers = Self::list(PluginKind::DraDriver, &hardware.dra_drivers, |c| {
            let name: Arc<str> = c.name.as_str().into();
            let (minor, cdi) = (setup.cluster.version().minor, setup.root.join(paths::CDI));
            let driver = Program::Driver(
                machine.dra_driver(c, &setup.fleet, minor, cdi),
                Arc::clone(&name),
            );
            (name, driver)
        });
        let csi = |it: &CsiDriver| {
            (
                it.name.as_str().into(),
                Program::CsiDriver(setup.storages.open(&it.name)),
            )
        };
        let csi_drivers = Self::list(PluginKind::CsiDriver, &setup.pool.csi_drivers, csi);
        let mut all: Vec<_> = device_plugins.chain(drivers).chain(csi_drivers).collect();
        let mut listed = setup.pool.csi_drivers.iter().filter_map(Plugin::settings);
        if let Some(default) = setup
            .storages
            .default_driver()
            .filter(|it| listed.all(|own| own.name != it.name))
        {
            let plugin = [Plugin::built_in(default.clone())];
            all.extend(
                Self::list(PluginKind::CsiDriver, &plugin, csi)
                    .inspect(|it| it.state.lock().demand = Demand::NotYet),
            );
        }
        all.shrink_to_fit();
        all
    }

    fn list<B>(
        kind: PluginKind,
        plugins: &[Plugin<B>],
        build: impl Fn(&B) -> (Arc<str>, Program),
    ) -> impl Iterator<Item = Self> {
        plugins.iter().enumerate().map(move |(index, plugin)| {
            let mut state = State::default();
            let program = match &plugin.source {
                PluginSource::Command(command) => Program::Command(command.clone()),
                PluginSource::BuiltIn(settings) => {
                    let (name, program) = build(settings);
                    state.names = vec![Name::new(kind, name)];
                    program
                }
            };
            Self {
                kind,
                index,
                starts_first: plugin.starts_first,
                program,
                state: Mutex::new(state),
            }
        })
    }

    pub fn is_command(&self) -> bool {
        matches!(self.program, Program::Command(_))
    }

    pub fn is_running(&self) -> bool {
        self.state.lock().run.is_some()
    }

    pub fn has_mount_namespace(&self) -> bool {
        matches!(&self.program, Program::Command(it) if it.mount_namespace)
    }

    pub fn is_dormant(&self) -> bool {
        self.state.lock().demand == Demand::NotYet
    }

    /// Whether it has started, and a volume should wait for it to register as this CSI driver.
    pub fn is_coming(&self, name: &Name) -> bool {
        let state = self.state.lock();
        let is_it = match self.is_command() {
            true => {
                self.starts_first
                    && self.kind == PluginKind::CsiDriver
                    && state.names.iter().all(|it| it == name)
            }
            false => state.names.contains(name),
        };
        is_it && (state.run.is_some() || state.demand == Demand::Now)
    }

    pub fn is_among(&self, which: Which) -> bool {
        match which {
            _ if self.is_dormant() => false,
            Which::First => self.starts_first,
            Which::FirstAndBuiltIn => self.starts_first || !self.is_command(),
            Which::All => true,
        }
    }

    pub fn names(&self) -> Vec<Name> {
        self.state.lock().names.clone()
    }

    /// The name and devices of a built-in plugin.
    pub fn inventory(&self) -> Option<(Name, Places)> {
        let devices: &Devices = match &self.program {
            Program::DevicePlugin(plugin) => plugin.devices(),
            Program::Driver(driver, _) => driver.devices(),
            Program::CsiDriver(_) if !self.is_dormant() => {
                return Some((self.names().pop()?, Places::new()));
            }
            Program::CsiDriver(_) | Program::Command(_) => return None,
        };
        Some((self.names().pop()?, places(devices.ids())))
    }

    /// Its place in the fleet file, as `draDrivers[0]`.
    pub fn label(&self) -> String {
        match self.kind {
            PluginKind::DevicePlugin => format!("devicePlugins[{}]", self.index),
            PluginKind::DraDriver => format!("draDrivers[{}]", self.index),
            PluginKind::CsiDriver => format!("csiDrivers[{}]", self.index),
        }
    }
}

/// The IDs of a plugin's devices, each with its place among them.
pub type Places = BTreeMap<String, usize>;

/// The places of these IDs, in their order.
pub fn places(ids: impl IntoIterator<Item = String>) -> Places {
    ids.into_iter().zip(0..).collect()
}
