//! What a case needs of the node that it runs on.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;

/// Where a node is.
#[derive(Default)]
pub struct Place {
    /// The name of its Node.
    pub node: String,
    /// The folder in which plugins find its kubelet.
    pub kubelet_root: PathBuf,
    /// Leads to its cluster.
    pub kubeconfig: PathBuf,
}

/// A real kubelet, or one of fauxlet's nodes.
pub trait Target {
    fn place(&self) -> &Place;

    /// Returns once the outage has taken hold.
    async fn begin(&self, outage: Outage) -> Result<()>;

    /// Returns once the kubelet runs and handles pods.
    async fn end(&self, outage: Outage) -> Result<()>;

    /// Stops the kubelet and starts it again.
    async fn restart_kubelet(&self) -> Result<()> {
        self.begin(Outage::KubeletStop).await?;
        self.end(Outage::KubeletStop).await
    }

    /// Cuts the power and boots again.
    async fn reboot(&self) -> Result<()> {
        self.begin(Outage::PowerOff).await?;
        self.end(Outage::PowerOff).await
    }
}

/// Something that is wrong with a node until a case ends it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub enum Outage {
    /// The kubelet is killed, and its containers go on.
    KubeletStop,
    /// The power is cut.
    PowerOff,
    /// Available memory is under the hard eviction threshold.
    MemoryPressure,
}
