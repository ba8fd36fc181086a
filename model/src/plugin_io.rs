//! What passes between a kubelet and its plugins, once they have registered.

use std::collections::BTreeMap;
use std::time::Duration;

use fauxlet_formats::Checkpoint;
use fauxlet_proto::csi;
use fauxlet_proto::device_plugin::ContainerAllocateResponse;
use serde::{Deserialize, Serialize};

/// A call to a plugin, the container runtime or the disk. It fails with the text that Go would give,
/// such as `rpc error: code = Unknown desc = no luck`.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    PreferredAllocation {
        resource: String,
        available: Vec<String>,
        must_include: Vec<String>,
        size: usize,
    },
    Allocate {
        resource: String,
        devices: Vec<String>,
    },
    PreStart {
        resource: String,
        devices: Vec<String>,
    },
    Prepare {
        driver: String,
        claims: Vec<ClaimRef>,
    },
    Unprepare {
        driver: String,
        claims: Vec<ClaimRef>,
    },
    Csi {
        driver: String,
        call: Box<CsiCall>,
    },
    /// Looks CDI device names up in the node's spec files.
    ResolveCdi {
        names: Vec<String>,
    },
    /// Asks whether the last [`Effect::Save`](super::Effect::Save) of this file has reached the disk.
    ConfirmSaved(Checkpoint),
}

/// Paths are relative to the kubelet root.
#[derive(Clone, Debug, PartialEq)]
pub enum CsiCall {
    Capabilities,
    Stage(csi::NodeStageVolumeRequest),
    Unstage(csi::NodeUnstageVolumeRequest),
    Publish(csi::NodePublishVolumeRequest),
    Unpublish(csi::NodeUnpublishVolumeRequest),
    Expand(csi::NodeExpandVolumeRequest),
}

/// The answer to the [`Call`] of the same place.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// The IDs of the first container in the response, if it has one.
    Preferred(Vec<String>),
    /// The first container in the response.
    Allocated(Option<ContainerAllocateResponse>),
    PreStarted,
    /// Each claim's devices or error, by claim UID.
    Prepared(BTreeMap<String, Result<Vec<PreparedDevice>, String>>),
    Unprepared(BTreeMap<String, Result<(), String>>),
    /// Empty for any other [`CsiCall`] than the one that asks. Unset if no such driver is registered.
    Csi(Option<csi::Capabilities>),
    /// Each CDI device's name, and its edits in words.
    Resolved(CdiEdits),
    /// The names that do not resolve, if there are any.
    Unresolved(Vec<String>),
    Saved,
}

pub type CdiEdits = Vec<(String, Vec<String>)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClaimRef {
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

/// A device as its driver returned it, spelled as in the kubelet's checkpoint.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, rename_all = "PascalCase")]
pub struct PreparedDevice {
    pub pool_name: String,
    pub device_name: String,
    #[serde(rename = "ShareID", skip_serializing_if = "Option::is_none")]
    pub share_id: Option<String>,
    pub request_names: Vec<String>,
    #[serde(rename = "CDIDeviceIDs")]
    pub cdi_device_ids: Vec<String>,
}

/// Something that happened to a plugin.
#[derive(Clone, Debug, PartialEq)]
pub enum PluginEvent {
    /// A device plugin registered and gave its options.
    Connected {
        resource: String,
        pre_start: bool,
        preferred_allocation: bool,
    },
    /// A whole list from ListAndWatch.
    Devices {
        resource: String,
        devices: Vec<ListedDevice>,
    },
    /// That stream ended.
    Disconnected { resource: String },
    /// The state of a DRA driver over all its endpoints changed.
    Driver { driver: String, state: DriverState },
    /// A message from NodeWatchResources.
    Health {
        driver: String,
        devices: Vec<DeviceHealth>,
    },
    /// That stream ended.
    HealthEnded { driver: String },
}

impl PluginEvent {
    /// Its resource, if it is about a device plugin.
    pub fn resource(&self) -> Option<&str> {
        match self {
            Self::Connected { resource, .. }
            | Self::Devices { resource, .. }
            | Self::Disconnected { resource } => Some(resource),
            Self::Driver { .. } | Self::Health { .. } | Self::HealthEnded { .. } => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ListedDevice {
    pub id: String,
    pub healthy: bool,
    pub numa_nodes: Vec<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DriverState {
    Connected,
    /// Its socket is still there, but nobody answers.
    Disconnected,
    Deregistered,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceHealth {
    pub pool: String,
    pub device: String,
    /// Unset is Unknown.
    pub healthy: Option<bool>,
    /// How long the report holds, if the driver says.
    pub timeout: Option<Duration>,
    pub message: String,
}
