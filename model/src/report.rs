//! What a node holds, for people and for the pod-resources API.

use serde::Serialize;
use utoipa::ToSchema;

use crate::api::Phase;

/// The pods, devices, claims and volumes of a node.
#[derive(Clone, Debug, Default, Serialize, ToSchema)]
pub struct Holdings {
    pub pods: Vec<PodReport>,
    /// The devices of device plugins.
    pub devices: Vec<DeviceReport>,
    /// The ResourceClaims that pods have asked to have prepared.
    pub claims: Vec<ClaimReport>,
    /// The CSI volumes that pods want, or that are still mounted.
    pub volumes: Vec<VolumeReport>,
    /// The driver and the name of each.
    #[serde(skip)]
    pub unhealthy_dra_devices: Vec<(String, String)>,
}

/// Counts of a node's devices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct DeviceUse {
    pub total: usize,
    /// Those that a pod holds, or that have been prepared for a claim.
    pub used: usize,
    /// Those that their plugin or driver reports as unhealthy.
    pub unhealthy: usize,
    /// Those that are neither.
    pub free: usize,
    #[serde(skip)]
    pub dra_not_free: usize,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PodReport {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub phase: Phase,
    pub ip: Option<String>,
    /// Which programs are not run and what is taken for granted, each after its container's name.
    pub assumed: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct DeviceReport {
    pub resource: String,
    pub id: String,
    pub healthy: bool,
    /// Whether its plugin no longer lists it, though a pod holds it.
    pub removed: bool,
    /// The pod that holds it, as `namespace/name`.
    pub pod: Option<String>,
    /// The containers of that pod which were given it.
    pub containers: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ClaimReport {
    pub namespace: String,
    pub name: String,
    pub uid: String,
    pub prepared: bool,
    /// The pods that use it, as `namespace/name`, or by UID once they are gone.
    pub pods: Vec<String>,
    /// Its devices, as `driver/pool/device`.
    pub devices: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct VolumeReport {
    /// Of the PersistentVolume, or of an inline volume in its pod.
    pub name: String,
    pub driver: String,
    pub handle: String,
    pub state: VolumeState,
    /// The pods that use it, as `namespace/name`, or by UID once they are gone.
    pub pods: Vec<String>,
    /// Why the last try to mount, expand or unmount it has failed.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum VolumeState {
    Attaching,
    Mounting,
    Mounted,
    Unmounting,
}
