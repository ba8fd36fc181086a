//! Settles ports, files and command lines before anything starts.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use super::flags::{self, Flags};
use super::folder::{Folder, write_private};
use super::pki::{self, Identity, Pki};
use super::ports::Port;
use super::probe::Probe;
use super::{Error, Options, retry_briefly, scheduler_config};
use crate::config::{Component, ComponentSettings};

/// How to start one component, as often as needed.
pub struct Launch {
    program: PathBuf,
    args: Vec<OsString>,
    pub log: PathBuf,
    /// Unset if the user's flags move the component's port.
    pub probe: Option<Probe>,
}

impl Launch {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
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
    pub ports: Ports,
    /// The API server, as its administrator.
    pub api: Probe,
}

pub struct Ports {
    pub api_server: Port,
    etcd: Port,
    etcd_peer: Port,
    scheduler: Port,
    controller_manager: Port,
}

impl Ports {
    async fn claim(options: &Options, previous: Option<u16>) -> Result<Self, Error> {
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
            etcd: any()?,
            etcd_peer: any()?,
            scheduler: any()?,
            controller_manager: any()?,
        })
    }

    pub fn of(&self, component: Component) -> u16 {
        match component {
            Component::Etcd => self.etcd.number,
            Component::ApiServer => self.api_server.number,
            Component::Scheduler => self.scheduler.number,
            Component::ControllerManager => self.controller_manager.number,
        }
    }
}

impl Plan {
    /// Writes the credentials and kubeconfigs into `folder`.
    pub async fn new(options: &Options, folder: &Folder) -> Result<Self, Error> {
        let previous = folder.resume(options.binaries.version())?;
        let ports = Ports::claim(options, previous).await?;
        let pki = &Pki::open(folder.join("pki"))?;
        let context = flags::Context {
            options,
            folder,
            pki,
        };
        let mut launches = BTreeMap::new();
        for component in Component::ALL {
            launches.insert(component, launch(component, &context, &ports).await?);
        }
        let port = ports.api_server.number;
        write_private(&folder.kubeconfig(), &pki.kubeconfig(pki::ADMIN, port)?)?;
        Ok(Self {
            launches,
            ports,
            api: Probe::new(pki, pki::ADMIN, port).await?,
        })
    }
}

async fn launch(
    component: Component,
    context: &flags::Context<'_>,
    ports: &Ports,
) -> Result<Launch, Error> {
    let settings = settings(context.options, component);
    let moved = flags::value_of(&settings.args, "secure-port").is_some();
    let identity = match component {
        Component::Etcd => Some(pki::ETCD),
        Component::Scheduler | Component::ControllerManager if moved => None,
        _ => Some(pki::ADMIN),
    };
    let probe = match identity {
        Some(identity) => Some(Probe::new(context.pki, identity, ports.of(component)).await?),
        None => None,
    };
    let stock = || context.options.binaries.path(component);
    Ok(Launch {
        program: settings.binary.clone().unwrap_or_else(stock),
        args: own_flags(component, context, ports)?.with(&settings.args),
        log: context.folder.log(component),
        probe,
    })
}

fn own_flags(
    component: Component,
    context: &flags::Context<'_>,
    ports: &Ports,
) -> Result<Flags, Error> {
    let write = |name: &str, text: String| {
        let path = context.folder.join(name);
        write_private(&path, &text).map(|()| path)
    };
    let kubeconfig = |identity: Identity| {
        let text = context.pki.kubeconfig(identity, ports.api_server.number)?;
        write(&format!("{}.kubeconfig", identity.as_ref()), text)
    };
    let port = ports.of(component);
    Ok(match component {
        Component::Etcd => context.etcd(port, ports.etcd_peer.number),
        Component::ApiServer => context.api_server(port, ports.etcd.number),
        Component::Scheduler => {
            let kubeconfig = kubeconfig(pki::SCHEDULER)?;
            let complete = |path| {
                write(
                    "scheduler.json",
                    scheduler_config::complete(path, &kubeconfig)?,
                )
            };
            let theirs = context.options.settings.scheduler.config.as_deref();
            let config = theirs.map(complete).transpose()?;
            context.scheduler(port, &kubeconfig, config.as_deref())
        }
        Component::ControllerManager => {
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
