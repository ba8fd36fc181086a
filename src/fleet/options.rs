//! What fleet to start, and where.

use std::net::SocketAddr;
use std::path::PathBuf;

use fauxlet_formats::{Shard, Version};

use super::Membership;

/// What to start.
#[derive(Clone, Debug)]
pub struct Options {
    /// The pools and their behaviours.
    pub fleet: fauxlet_formats::Fleet,
    /// The cluster.
    pub target: Target,
    /// The folder, from which a second start resumes. Without one, a temporary folder is used.
    pub dir: Option<PathBuf>,
    /// Whether nodes get the taint `fauxlet.dev/node=fake:NoSchedule`.
    pub taint: bool,
    /// Decides every random choice that is not given a seed of its own.
    pub seed: u64,
    /// The start of its pools' names, if that is drawn anew for each run. No random choice follows it.
    pub name_prefix: String,
    pub history: crate::history::Options,
}

impl Options {
    pub(super) fn has_default_class(&self) -> bool {
        (self.fleet.default_storage_class).unwrap_or(matches!(self.target, Target::Up { .. }))
    }
}

/// The cluster that a fleet joins.
#[derive(Clone, Debug)]
pub enum Target {
    /// A control plane that the fleet starts and stops.
    Up {
        /// Overrides the fleet's `controlPlane.kubernetes`.
        kubernetes: Option<Version>,
        /// A folder that holds the control plane's binaries.
        bin_dir: Option<PathBuf>,
    },
    /// A cluster that is there already.
    Existing {
        /// Without one, `KUBECONFIG`, `~/.kube/config` or the pod's service account.
        kubeconfig: Option<PathBuf>,
        /// Without one, the current context.
        context: Option<String>,
        /// Without one, this process plays the whole fleet.
        membership: Option<Membership>,
        kubelet_api: Option<KubeletApi>,
    },
}

/// Where to serve the kubelet API.
#[derive(Clone, Debug)]
pub struct KubeletApi {
    pub bound: SocketAddr,
    /// The host at which the cluster reaches it, if that is not the one that is bound, and the port if that is not.
    pub host: Option<String>,
    pub port: Option<u16>,
}

impl Target {
    pub(super) fn membership(&self) -> Option<&Membership> {
        match self {
            Self::Up { .. } => None,
            Self::Existing { membership, .. } => membership.as_ref(),
        }
    }

    pub(super) fn shard(&self) -> Shard {
        self.membership().map_or(Shard::WHOLE, |it| it.shard)
    }
}
