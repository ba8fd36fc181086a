//! One machine: containerd and a kubelet in mount and process namespaces of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use super::{Cluster, IMAGE, NODE_IP, NodeSettings, cgroups, hardware, programs};

/// What a kubelet logs when it has the API server's pods and begins to admit them.
const HAS_PODS: &str = r#""SyncLoop ADD" source="api""#;

/// A machine with a real kubelet. Dropping it cuts its power.
pub struct Machine {
    dir: PathBuf,
    kubelet_command: Vec<String>,
    init: Option<Init>,
}

/// A running `machine.sh`.
struct Init {
    process: Child,
    orders: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Machine {
    pub(super) async fn build(
        cluster: &Cluster,
        index: u8,
        name: &str,
        settings: &NodeSettings,
    ) -> Result<Self> {
        let dir = cluster.dir.join(name);
        make_disk(&dir.join("disk")).await?;
        hardware::describe(&dir.join("hardware"), settings)?;
        let cgroup = cgroups::create(&cluster.dir, index)?;
        fs::write(
            dir.join("kubelet.json"),
            kubelet_config(&dir, index, &cgroup, settings).to_string(),
        )?;
        fs::write(dir.join("containerd.toml"), containerd_config(&dir))?;
        fs::create_dir(dir.join("manifests"))?;
        for (index, pod) in settings.static_pods.iter().enumerate() {
            let mut pod = pod.clone();
            (pod["apiVersion"], pod["kind"]) = (json!("v1"), json!("Pod"));
            fs::write(dir.join(format!("manifests/{index}.json")), pod.to_string())?;
        }
        fs::create_dir(dir.join("cni"))?;
        fs::write(
            dir.join("cni/pods.conflist"),
            network_config(index).to_string(),
        )?;
        let labels: Vec<_> = settings
            .labels
            .iter()
            .map(|(key, value)| format!("{key}={value}"))
            .collect();
        let kubelet_command = vec![
            cluster.binaries.join("kubelet").display().to_string(),
            format!(
                "--kubeconfig={}",
                cluster.control_plane.kubelet_kubeconfig.display()
            ),
            format!("--hostname-override={name}"),
            format!("--node-ip={NODE_IP}"),
            format!("--node-labels={}", labels.join(",")),
            "--config=kubelet.json".to_owned(),
            "--v=3".to_owned(),
        ];
        Ok(Self {
            dir,
            kubelet_command,
            init: None,
        })
    }

    /// What the machine sees as `/var/lib/kubelet`. The runtime reads CDI specs from `cdi` in it.
    pub fn kubelet_root(&self) -> PathBuf {
        self.dir.join("disk/kubelet")
    }

    /// Boots with a new boot ID and no CDI specs, and starts the kubelet.
    pub async fn power_on(&mut self) -> Result<()> {
        let mut process = Command::new("unshare")
            .args([
                "--mount",
                "--pid",
                "--mount-proc",
                "--kill-child",
                "bash",
                "-c",
            ])
            .args([include_str!("machine.sh"), "machine.sh"])
            .args(&self.kubelet_command)
            .env("IMAGE", IMAGE)
            .current_dir(&self.dir)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(programs::log(&self.dir.join("machine.log"))?)
            .spawn()?;
        let orders = process.stdin.take().context("no standard input")?;
        let answers = BufReader::new(process.stdout.take().context("no standard output")?).lines();
        self.init = Some(Init {
            process,
            orders,
            answers,
        });
        self.start_kubelet().await
    }

    /// Kills the kubelet, the runtime and every container at once. Only the disk is left.
    pub async fn power_off(&mut self) -> Result<()> {
        let Init {
            mut process,
            orders,
            ..
        } = self.init.take().context("the machine is off")?;
        drop(orders);
        process.wait().await?;
        // Stands for /var/run/cdi, which is in memory.
        let cdi = self.kubelet_root().join("cdi");
        fs::remove_dir_all(&cdi)?;
        Ok(fs::create_dir(cdi)?)
    }

    /// Starts the kubelet, and waits until it handles pods.
    pub async fn start_kubelet(&mut self) -> Result<()> {
        let log = self.dir.join("kubelet.log");
        if log.exists() {
            fs::rename(&log, self.dir.join("kubelet.previous.log"))?;
        }
        self.order("start").await?;
        for _ in 0..600 {
            if fs::read_to_string(&log).is_ok_and(|text| text.contains(HAS_PODS)) {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
        bail!("the kubelet did not start; see {}", log.display())
    }

    /// Kills the kubelet. Containers go on.
    pub async fn stop_kubelet(&mut self) -> Result<()> {
        self.order("stop").await
    }

    /// Makes the kubelet see memory run out, or come back. No memory is really used.
    pub fn set_memory_pressure(&self, pressed: bool) -> Result<()> {
        let kib = if pressed { 1024 } else { hardware::MEMORY_KIB };
        hardware::set_memory(&self.dir.join("hardware"), kib)
    }

    async fn order(&mut self, order: &str) -> Result<()> {
        let init = self.init.as_mut().context("the machine is off")?;
        init.orders
            .write_all(format!("{order}\n").as_bytes())
            .await?;
        let answer = init.answers.next_line().await?;
        ensure!(
            answer.as_deref() == Some(order),
            "the machine died; see the logs in {}",
            self.dir.display()
        );
        Ok(())
    }
}

/// A file system of its own gives the node the same ephemeral storage on every host.
async fn make_disk(disk: &Path) -> Result<()> {
    fs::create_dir_all(disk)?;
    let size = format!("size={}g", NodeSettings::DISK_GIB);
    programs::run(
        "mount",
        &["-t", "tmpfs", "-o", &size, "disk", &disk.to_string_lossy()],
    )
    .await?;
    for folder in ["kubelet/cdi", "containerd", "cni", "log"] {
        fs::create_dir_all(disk.join(folder))?;
    }
    Ok(())
}

fn kubelet_config(dir: &Path, index: u8, cgroup: &str, settings: &NodeSettings) -> Value {
    json!({
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "address": "127.0.0.1",
        "port": 20000 + u16::from(index),
        "healthzPort": 0,
        "cgroupRoot": cgroup,
        "failSwapOn": false,
        "makeIPTablesUtilChains": false,
        "clusterDNS": ["10.96.0.10"],
        "clusterDomain": "cluster.local",
        "resolvConf": "",
        "staticPodPath": dir.join("manifests"),
        // The kubelet only polls here, so a shorter period changes nothing but the wait.
        "nodeStatusUpdateFrequency": "1s",
        "volumeStatsAggPeriod": "5s",
        "nodeStatusReportFrequency": "5m",
        "evictionHard": {"memory.available": NodeSettings::MEMORY_THRESHOLD},
        "featureGates": settings.gates(),
        "maxPods": settings.pods,
        "systemReserved": settings.reserved_cpu.as_ref().map(|cpu| json!({"cpu": cpu})),
        "registerWithTaints": settings.taints,
        "providerID": settings.provider_id,
        "topologyManagerPolicy": settings.topology_policy,
        "cpuManagerPolicy": settings.cpu_manager_policy,
        "topologyManagerScope": settings.topology_scope,
        "allowedUnsafeSysctls": settings.allowed_unsafe_sysctls,
    })
}

fn containerd_config(dir: &Path) -> String {
    let dir = dir.display();
    format!(
        r#"version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "{IMAGE}"
restrict_oom_score_adj = true
disable_apparmor = true
enable_cdi = true
cdi_spec_dirs = ["{dir}/disk/kubelet/cdi"]
cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{dir}/cni" }}
"#
    )
}

fn network_config(index: u8) -> Value {
    let addresses = json!({
        "type": "host-local",
        "subnet": format!("10.244.{index}.0/24"),
        // For pods that call the API server at the node's address.
        "routes": [{"dst": format!("{NODE_IP}/32")}],
    });
    json!({"cniVersion": "0.4.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": addresses}]})
}
