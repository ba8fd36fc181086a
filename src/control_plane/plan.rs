//! Settles ports, files and command lines before anything starts.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Component, ComponentSettings};
use strum::VariantArray;
use tokio::net::UnixListener;

use super::flags::{self, Flags};
use super::folder::Folder;
use super::pki::{self, Identity, Pki};
use super::ports::Port;
use super::probe::{self, Health, Probe};
use super::{Error, Options, egress, etcd, gates, retry_briefly, scheduler_config};
use crate::gate::Gate;

/// The minor versions whose API server may have `WatchList` on by default, and lets it be turned off.
const WATCH_LIST_BY_DEFAULT: RangeInclusive<u32> = 32..=37;

/// How to start one component, as often as needed.
pub struct Launch {
    program: PathBuf,
    args: Vec<OsString>,
    /// Unset, fauxlet's own, so that relative paths in a user's flags mean what they seem to.
    working_dir: Option<PathBuf>,
    /// Files that a killed run leaves behind, and that the next would refuse to replace.
    pub leftovers: Vec<PathBuf>,
    pub log: PathBuf,
    pub health: Health,
    /// The time from SIGTERM to SIGKILL.
    pub grace: Duration,
}

impl Launch {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).env_remove("FAUXLET_TOKEN");
        if let Some(dir) = &self.working_dir {
            command.current_dir(dir);
        }
        // etcd reads these as flags, and refuses one that is also on its command line.
        for (name, _) in std::env::vars_os() {
            if name.as_encoded_bytes().starts_with(b"ETCD_") {
                command.env_remove(name);
            }
        }
        command
    }
}

pub struct Plan {
    pub launches: BTreeMap<Component, Launch>,
    /// To be held for as long as the control plane runs.
    pub addresses: Addresses,
    /// The API server, as its administrator.
    pub api: Probe,
    /// The certificate of the cluster's authority.
    pub authority: PathBuf,
    pub egress: UnixListener,
}

/// Where the components listen.
pub struct Addresses {
    pub etcd: etcd::Socket,
    pub api_server: Port,
    pub scheduler: Port,
    scheduler_plain: Port,
    pub controller_manager: Port,
    /// Where the API server is for those of its clients that have a gate.
    pub gates: BTreeMap<Component, Arc<Gate>>,
}

impl Addresses {
    async fn claim(options: &Options, folder: &Folder) -> Result<Self, Error> {
        let previous = folder.resume(options.binaries.version())?;
        let any = || Port::any().map_err(Error::NoPort);
        let claim = |port| retry_briefly(move || Port::claim(port));
        let chosen = flags::value_of(&options.settings.api_server.args, "secure-port");
        let api_server = match (chosen.and_then(|text| text.parse().ok()), previous) {
            (Some(port), _) => claim(port)
                .await
                .map_err(|cause| Error::PortTaken { port, cause }),
            (None, Some(port)) => claim(port).await.or_else(|_| any()),
            (None, None) => any(),
        };
        Ok(Self {
            api_server: api_server?,
            etcd: etcd::Socket::in_folder(folder.path()).map_err(Error::file(folder.path()))?,
            scheduler: any()?,
            scheduler_plain: any()?,
            controller_manager: any()?,
            gates: BTreeMap::new(),
        })
    }
}

impl Plan {
    /// Writes the credentials and kubeconfigs into `folder`.
    pub async fn new(options: &Options, folder: &Folder) -> Result<Self, Error> {
        let mut addresses = Addresses::claim(options, folder).await?;
        let pki = &Pki::open(folder)?;
        for (component, identity) in [
            (Component::Scheduler, pki::SCHEDULER),
            (Component::ControllerManager, pki::CONTROLLER_MANAGER),
        ] {
            if settings(options, component).gate {
                let direct = pki.kubeconfig(identity, addresses.api_server.number)?;
                let gate = async { Gate::open(probe::connect(&direct)?).await }.await;
                let gate = gate.map_err(|error| Error::NoPort(std::io::Error::other(error)))?;
                addresses.gates.insert(component, gate);
            }
        }
        let minor = options.binaries.version().minor;
        let context = flags::Context {
            options,
            folder,
            pki,
            apis: gates::apis(&options.settings, minor),
            without_watch_list: WATCH_LIST_BY_DEFAULT.contains(&minor)
                && !etcd::serves_watch_lists(&program(options, Component::Etcd)?).await,
        };
        let mut launches = BTreeMap::new();
        for component in Component::VARIANTS.iter().copied() {
            launches.insert(component, launch(component, &context, &addresses).await?);
        }
        let port = addresses.api_server.number;
        folder.write(&folder.kubeconfig(), &pki.kubeconfig(pki::ADMIN, port)?)?;
        let socket = addresses.etcd.path.with_file_name(egress::SOCKET);
        folder.write(&folder.join(egress::CONFIG), &egress::config(&socket))?;
        Ok(Self {
            egress: egress::listen(&socket).map_err(Error::file(&socket))?,
            authority: pki.certificate(pki::CLUSTER_CA),
            launches,
            addresses,
            api: Probe::new(pki, port).await?,
        })
    }
}

async fn launch(
    component: Component,
    context: &flags::Context<'_>,
    addresses: &Addresses,
) -> Result<Launch, Error> {
    let settings = settings(context.options, component);
    // Stock components lose nothing when killed, and some are slow to end when asked. A user's
    // build may have a profile or coverage to write.
    let grace = Duration::from_secs(if settings.binary.is_some() { 2 } else { 0 });
    Ok(Launch {
        program: program(context.options, component)?,
        args: own_flags(component, context, addresses)?.with(&settings.args),
        working_dir: (component == Component::Etcd).then(|| context.folder.path().to_owned()),
        leftovers: match component {
            Component::Etcd => etcd::SOCKETS.map(|name| context.folder.join(name)).into(),
            _ => Vec::new(),
        },
        log: context.folder.log(component),
        health: health(component, context, addresses).await?,
        grace,
    })
}

fn program(options: &Options, component: Component) -> Result<PathBuf, Error> {
    match &settings(options, component).binary {
        // etcd runs in another folder. A bare name is looked up on the PATH.
        Some(path) if path.components().count() > 1 => {
            std::path::absolute(path).map_err(Error::file(path))
        }
        Some(name) => Ok(name.clone()),
        None => Ok(options.binaries.path(component)),
    }
}

async fn health(
    component: Component,
    context: &flags::Context<'_>,
    addresses: &Addresses,
) -> Result<Health, Error> {
    let args = &settings(context.options, component).args;
    let has = |name| flags::value_of(args, name).is_some();
    let chosen = flags::value_of(args, "secure-port").map(str::parse);
    let (port, path) = match (component, chosen) {
        (Component::Etcd, _) => return Ok(Health::Etcd(addresses.etcd.path.clone())),
        (Component::ApiServer, _) => (addresses.api_server.number, "/readyz"),
        (Component::Scheduler, None) => (addresses.scheduler.number, "/healthz"),
        (Component::ControllerManager, None) => (addresses.controller_manager.number, "/healthz"),
        (_, Some(Ok(port @ 1..))) if !has("bind-address") && !has("tls-cert-file") => {
            (port, "/healthz")
        }
        _ => return Ok(Health::Unknown),
    };
    Ok(Health::Https(Probe::new(context.pki, port).await?, path))
}

fn own_flags(
    component: Component,
    context: &flags::Context<'_>,
    addresses: &Addresses,
) -> Result<Flags, Error> {
    let write = |name: &str, text: String| {
        let path = context.folder.join(name);
        context.folder.write(&path, &text).map(|()| path)
    };
    let kubeconfig = |identity: Identity| {
        let text = match addresses.gates.get(&component) {
            Some(gate) => gate.kubeconfig.clone(),
            None => (context.pki).kubeconfig(identity, addresses.api_server.number)?,
        };
        write(&format!("{}.kubeconfig", identity.as_ref()), text)
    };
    Ok(match component {
        Component::Etcd => context.etcd(),
        Component::ApiServer => {
            context.api_server(addresses.api_server.number, &addresses.etcd.path)
        }
        Component::Scheduler => {
            let kubeconfig = kubeconfig(pki::SCHEDULER)?;
            let plain = context
                .has_plain_ports()
                .then_some(addresses.scheduler_plain.number);
            let complete = |path| {
                write(
                    "scheduler.json",
                    scheduler_config::complete(path, &kubeconfig, plain)?,
                )
            };
            let theirs = context.options.settings.scheduler.config.as_deref();
            let config = theirs.map(complete).transpose()?;
            context.scheduler(addresses.scheduler.number, &kubeconfig, config.as_deref())
        }
        Component::ControllerManager => {
            let port = addresses.controller_manager.number;
            context.controller_manager(port, &kubeconfig(pki::CONTROLLER_MANAGER)?)
        }
    })
}

fn settings(options: &Options, component: Component) -> &ComponentSettings {
    match component {
        Component::Etcd => &options.settings.etcd,
        Component::ApiServer => &options.settings.api_server,
        Component::Scheduler => &options.settings.scheduler,
        Component::ControllerManager => &options.settings.controller_manager,
    }
}
