//! Real kubelets on containerd, under a real control plane, in private namespaces.
//!
//! It takes root on x86-64 Linux, and these programs on `PATH`: containerd 1.7 with `ctr`, `runc`,
//! a static `busybox`, `ip`, `openssl`, `unshare` and `micromamba`. The CNI plugins must be in
//! `/usr/lib/cni`. On Debian 13 the packages are containerd, runc, busybox-static, iproute2,
//! openssl and containernetworking-plugins.

mod cgroups;
mod control_plane;
mod hardware;
mod isolation;
mod kubeadm;
mod machine;
mod programs;
mod registry;
mod settings;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result};

use control_plane::ControlPlane;
pub use isolation::{Side, isolate};
pub use kubeadm::Kubeadm;
pub use machine::Machine;
pub use settings::{NodeSettings, Taint};

/// The release of the kubelet and of its control plane.
pub const VERSION: &str = "1.34.3";
/// The one image that a new node has: busybox, which by default runs until SIGTERM and exits 0.
pub const IMAGE: &str = "localhost:5000/box:1";
/// The gates that are on in the control plane. Kubelets get [`NodeSettings::gates`].
pub const CONTROL_PLANE_GATES: [&str; 2] = ["DRAExtendedResource", "ResourceHealthStatus"];
/// The address that all machines share.
const NODE_IP: &str = "10.200.0.2";

/// A control plane and an image registry, to which machines can be added.
pub struct Cluster {
    dir: PathBuf,
    binaries: PathBuf,
    control_plane: ControlPlane,
    machines: AtomicUsize,
}

impl Cluster {
    /// Starts in the folder of [`Side::Inside`]. Everything ends with the calling process.
    pub async fn start(dir: PathBuf) -> Result<Self> {
        let binaries = programs::kubernetes_dir().join("bin");
        let control_plane = ControlPlane::start(&dir.join("control-plane"), &binaries).await?;
        Self::around(control_plane, dir, binaries).await
    }

    /// The same, on a control plane that kubeadm sets up for one machine of the name `node`.
    pub async fn start_with_kubeadm(dir: PathBuf, node: &str) -> Result<(Self, Kubeadm)> {
        let binaries = programs::kubernetes_dir().join("bin");
        let (kubeadm, control_plane) = Kubeadm::start(dir.join("kubeadm"), &binaries, node).await?;
        Ok((Self::around(control_plane, dir, binaries).await?, kubeadm))
    }

    async fn around(control_plane: ControlPlane, dir: PathBuf, binaries: PathBuf) -> Result<Self> {
        registry::start().await?;
        Ok(Self {
            dir,
            binaries,
            control_plane,
            machines: AtomicUsize::new(0),
        })
    }

    /// An administrator's client.
    pub fn client(&self) -> kube::Client {
        self.control_plane.client.clone()
    }

    /// An administrator's kubeconfig.
    pub fn kubeconfig(&self) -> &Path {
        &self.control_plane.kubeconfig
    }

    /// Boots a new machine, whose kubelet registers the Node `name`.
    pub async fn add_machine(&self, name: &str, settings: &NodeSettings) -> Result<Machine> {
        let index = self.machines.fetch_add(1, Ordering::Relaxed);
        let index = u8::try_from(index).context("no pod subnet is left")?;
        let mut machine = Machine::build(self, index, name, settings).await?;
        machine.power_on().await?;
        Ok(machine)
    }
}
