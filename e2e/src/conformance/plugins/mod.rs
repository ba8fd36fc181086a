//! The plugins of one case. They attach to a kubelet root as a vendor's would, do as the case's
//! script says, and log what the kubelet asks of them. None registers again by itself, so that a
//! case decides when one is back.

mod csi_driver;
mod device_plugin;
mod dra_driver;
mod fake;
mod pod_resources;
mod registrar;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use fauxlet_proto::transport::Sockets;
use serde_json::Value;
use tokio::process::{Child, Command};

use super::subject::Scope;
use csi_driver::CsiDriver;
pub use csi_driver::CsiDriverScript;
pub use device_plugin::DevicePluginScript;
pub use dra_driver::DraDriverScript;
use fake::{Fake, Log, Servers};

pub struct Plugins {
    sockets: Sockets,
    device_plugins: HashMap<String, (Fake<DevicePluginScript>, Servers)>,
    dra_drivers: HashMap<String, (Fake<DraDriverScript>, Servers)>,
    csi_drivers: HashMap<String, CsiDriver>,
    /// These outlive their plugins, so a plugin that is started again goes on with its log.
    logs: HashMap<String, Arc<Log>>,
    programs: Vec<Child>,
}

impl Plugins {
    pub fn new(kubelet_root: &Path) -> Self {
        Self {
            sockets: Sockets::unix(kubelet_root),
            device_plugins: HashMap::new(),
            dra_drivers: HashMap::new(),
            csi_drivers: HashMap::new(),
            logs: HashMap::new(),
            programs: Vec::new(),
        }
    }

    /// Starts a device plugin, or gives a running one a new script.
    pub async fn set_device_plugin(&mut self, script: DevicePluginScript) -> Result<()> {
        let name = script.name.clone();
        if let Some((fake, _)) = self.device_plugins.get(&name) {
            fake.rewrite(script);
        } else {
            let fake = Fake::new(script, self.log(&name));
            let servers = device_plugin::start(&fake, &self.sockets).await?;
            self.device_plugins.insert(name, (fake, servers));
        }
        Ok(())
    }

    /// Starts a DRA driver, or gives a running one a new script.
    pub async fn set_dra_driver(
        &mut self,
        script: DraDriverScript,
        scope: Scope<'_>,
    ) -> Result<()> {
        let name = script.name.clone();
        if let Some((fake, _)) = self.dra_drivers.get(&name) {
            fake.rewrite(script);
        } else {
            let fake = Fake::new(script, self.log(&name));
            let servers = dra_driver::start(&fake, &self.sockets, scope).await?;
            self.dra_drivers.insert(name, (fake, servers));
        }
        Ok(())
    }

    /// Starts a CSI driver, or gives a running one a new script.
    pub fn set_csi_driver(&mut self, script: CsiDriverScript, namespace: &str) -> Result<()> {
        let (name, root) = (script.name.clone(), self.sockets.root().to_owned());
        let script = script.write(&root, namespace)?;
        if !self.csi_drivers.contains_key(&name) {
            let driver = CsiDriver::start(&name, &root, &script, self.log(&name))?;
            self.csi_drivers.insert(name, driver);
        }
        Ok(())
    }

    /// Cuts a plugin's connections and removes its sockets.
    pub fn stop(&mut self, name: &str) -> Result<()> {
        if let Some(driver) = self.csi_drivers.remove(name) {
            return driver.stop();
        }
        let device_plugin = self.device_plugins.remove(name).map(|(_, servers)| servers);
        let dra_driver = self.dra_drivers.remove(name).map(|(_, servers)| servers);
        device_plugin
            .or(dra_driver)
            .context("no such plugin is running")?
            .stop()
    }

    /// Runs one of the workspace's programs until the case ends.
    pub fn run(&mut self, command: &[String]) -> Result<()> {
        let (program, args) = command.split_first().context("the command is empty")?;
        let log = std::fs::File::create(self.sockets.root().join(format!("{program}.log")))?;
        let mut command = Command::new(crate::binary(program));
        self.programs
            .push(command.args(args).stderr(log).kill_on_drop(true).spawn()?);
        Ok(())
    }

    /// Shows a subject, if it is one of those that plugins see.
    pub async fn view(&self, subject: &str, namespace: &str) -> Result<Option<Value>> {
        let log = |name: &str| self.logs.get(name).context("no such plugin has run");
        Ok(match subject.split_once('/') {
            Some(("plugin", name)) => Some(log(name)?.view()),
            Some(("retried", name)) => Some(log(name)?.view_without_repeats()),
            Some(("last", name)) => Some(log(name)?.view_of_last_two()),
            Some(("podresources", call)) => {
                Some(pod_resources::ask(&self.sockets, call, namespace).await?)
            }
            _ => None,
        })
    }

    fn log(&mut self, name: &str) -> Arc<Log> {
        Arc::clone(self.logs.entry(name.to_owned()).or_default())
    }
}
