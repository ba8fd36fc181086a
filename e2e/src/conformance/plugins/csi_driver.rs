//! The scripted CSI driver, which is the Go program `csi-driver`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use anyhow::{Context, Result};
use fauxlet_proto::paths::{PLUGINS, PLUGINS_REGISTRY};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::fake::Log;

/// How a CSI driver answers. Each instance registers as `$NAMESPACE.example.com`.
#[derive(Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct CsiDriverScript {
    /// The name of the instance.
    pub name: String,
    driver: String,
    versions: Vec<String>,
    node_id: String,
    max_volumes: i64,
    topology: BTreeMap<String, String>,
    /// As the specification spells them.
    capabilities: Vec<String>,
    /// The code, as `UNAVAILABLE`, of each method that fails.
    fails: BTreeMap<String, String>,
}

impl Default for CsiDriverScript {
    fn default() -> Self {
        Self {
            name: "csi".into(),
            driver: String::new(),
            versions: vec!["1.0.0".into()],
            node_id: "machine-1".into(),
            max_volumes: 0,
            topology: BTreeMap::new(),
            capabilities: vec!["STAGE_UNSTAGE_VOLUME".into()],
            fails: BTreeMap::new(),
        }
    }
}

impl CsiDriverScript {
    /// Puts it where the driver reads it, in one step.
    pub fn write(mut self, root: &Path, namespace: &str) -> Result<PathBuf> {
        self.driver = format!("{namespace}.example.com");
        let path = root.join(format!("{}.json", self.name));
        fs::write(path.with_extension("new"), serde_json::to_vec(&self)?)?;
        fs::rename(path.with_extension("new"), &path)?;
        Ok(path)
    }
}

pub struct CsiDriver {
    process: Child,
    sockets: [PathBuf; 2],
}

impl CsiDriver {
    pub fn start(name: &str, root: &Path, script: &Path, log: Arc<Log>) -> Result<Self> {
        let mut process = Command::new(crate::go_program("csi-driver"))
            .args(["-instance", name, "-kubelet-root"])
            .args([root, "-script".as_ref(), script])
            .stdout(Stdio::piped())
            .kill_on_drop(true)
            .spawn()?;
        let mut lines = BufReader::new(process.stdout.take().context("no output")?).lines();
        tokio::spawn(async move {
            while let Ok(Some(line)) = lines.next_line().await {
                match line.trim_end().split_once(' ').unwrap_or_default() {
                    ("call", call) => log.call(call.to_owned()),
                    (_, step) => log.registering(step),
                }
            }
        });
        let socket = |folder| root.join(folder).join(format!("{name}.sock"));
        Ok(Self {
            process,
            sockets: [PLUGINS_REGISTRY, PLUGINS].map(socket),
        })
    }

    pub fn stop(mut self) -> Result<()> {
        self.process.start_kill()?;
        Ok(self.sockets.iter().try_for_each(fs::remove_file)?)
    }
}
