//! A control plane as kubeadm sets it up: its certificates, kubeconfigs and command lines, with the
//! settings of `deploy/kind.yaml` and an audit log. Processes stand in for the static pods.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use tokio::process::Command;

use super::control_plane::{ControlPlane, connect};
use super::{NODE_IP, VERSION, programs};
use crate::repository_file;

/// Where kubeadm keeps everything, below the root that it is given.
const HOME: &str = "/etc/kubernetes";

/// Flags of etcd that are younger than conda-forge's build.
const NEWER_ETCD_FLAGS: [&str; 2] = ["--feature-gates", "--watch-progress-notify-interval"];

/// The files of a control plane that kubeadm has set up.
pub struct Kubeadm {
    root: PathBuf,
}

impl Kubeadm {
    /// The kubeconfig that kubeadm, and so kind, gives its user.
    pub fn admin_kubeconfig(&self) -> PathBuf {
        self.file("admin.conf")
    }

    /// Every write that the API server has been asked for, as its audit log tells it.
    pub fn writes(&self) -> Result<Vec<Value>> {
        let log = fs::read_to_string(self.file("audit.log"))?;
        let whole_lines = log.split_inclusive('\n').filter(|it| it.ends_with('\n'));
        Ok(whole_lines
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.root.join(&HOME[1..]).join(name)
    }

    /// The kubelet gets the certificate of the Node `node`, and the harness that of `super-admin`.
    pub(super) async fn start(
        root: PathBuf,
        binaries: &Path,
        node: &str,
    ) -> Result<(Self, ControlPlane)> {
        let this = Self { root };
        fs::create_dir_all(this.file(""))?;
        fs::write(this.file("kubeadm.yaml"), configuration(node)?)?;
        fs::write(this.file("audit.json"), audit_policy().to_string())?;
        for phase in [
            "certs all",
            "kubeconfig all",
            "etcd local",
            "control-plane all",
        ] {
            this.run_phase(binaries, phase).await?;
        }
        this.spawn(binaries, "etcd")?;
        this.spawn(binaries, "kube-apiserver")?;
        let kubeconfig = this.file("super-admin.conf");
        let client = connect(&kubeconfig).await?;
        this.spawn(binaries, "kube-controller-manager")?;
        this.spawn(binaries, "kube-scheduler")?;
        // This is when kubeadm gives its administrator a role.
        this.run_phase(binaries, "upload-config kubeadm").await?;
        let control_plane = ControlPlane {
            client,
            kubeconfig,
            kubelet_kubeconfig: this.file("kubelet.conf"),
        };
        Ok((this, control_plane))
    }

    async fn run_phase(&self, binaries: &Path, phase: &str) -> Result<()> {
        let root = format!("--rootfs={}", self.root.display());
        let line = format!("init phase {phase} --config={HOME}/kubeadm.yaml");
        let args: Vec<_> = line.split(' ').chain([root.as_str()]).collect();
        let kubeadm = binaries.join("kubeadm");
        programs::run(&kubeadm.to_string_lossy(), &args)
            .await
            .map(drop)
    }

    /// Runs the command of a static pod.
    fn spawn(&self, binaries: &Path, program: &str) -> Result<()> {
        let manifest = fs::read_to_string(self.file(&format!("manifests/{program}.yaml")))?;
        let manifest = manifest.replace(HOME, &format!("{}{HOME}", self.root.display()));
        let mut pod: Value = serde_saphyr::from_str(&manifest)?;
        let mut command: Vec<String> =
            serde_json::from_value(pod["spec"]["containers"][0]["command"].take())?;
        if program == "etcd" {
            command.retain(|arg| !NEWER_ETCD_FLAGS.iter().any(|flag| arg.starts_with(flag)));
            command.push("--unsafe-no-fsync".to_owned());
        }
        Command::new(binaries.join(program))
            .args(command.iter().skip(1))
            .stderr(programs::log(&self.root.join(format!("{program}.log")))?)
            .spawn()?;
        Ok(())
    }
}

/// kind's patch has maps of arguments, as v1beta3 does.
fn configuration(node: &str) -> Result<String> {
    const API: &str = "kubeadm.k8s.io/v1beta3";
    let kind = fs::read_to_string(repository_file("deploy/kind.yaml"))?;
    let kind: Value = serde_saphyr::from_str(&kind)?;
    let patch = kind["kubeadmConfigPatches"][0].as_str();
    let mut cluster: Value = serde_saphyr::from_str(patch.context("kind.yaml has no patch")?)?;
    cluster["apiVersion"] = json!(API);
    cluster["kubernetesVersion"] = json!(format!("v{VERSION}"));
    cluster["controlPlaneEndpoint"] = json!("127.0.0.1:6443");
    cluster["networking"] = kind["networking"].clone();
    cluster["etcd"]["local"]["dataDir"] = json!(format!("{HOME}/etcd"));
    let api_server = &mut cluster["apiServer"]["extraArgs"];
    api_server["audit-policy-file"] = json!(format!("{HOME}/audit.json"));
    api_server["audit-log-path"] = json!(format!("{HOME}/audit.log"));
    // A leader that a busy machine keeps from its lease exits, and nothing here starts it again.
    for component in ["controllerManager", "scheduler"] {
        cluster[component]["extraArgs"]["leader-elect"] = json!("false");
    }
    let controllers = &mut cluster["controllerManager"]["extraArgs"];
    // It would create this folder under /usr.
    controllers["flex-volume-plugin-dir"] = json!(format!("{HOME}/volume-plugins"));
    let init = json!({
        "apiVersion": API,
        "kind": "InitConfiguration",
        "localAPIEndpoint": {"advertiseAddress": NODE_IP},
        "nodeRegistration": {"name": node, "criSocket": "unix:///run/containerd/containerd.sock"},
    });
    Ok(format!("{cluster}\n---\n{init}\n"))
}

fn audit_policy() -> Value {
    json!({
        "apiVersion": "audit.k8s.io/v1",
        "kind": "Policy",
        "omitStages": ["RequestReceived"],
        "rules": [{"level": "None", "verbs": ["get", "list", "watch"]}, {"level": "Metadata"}],
    })
}
