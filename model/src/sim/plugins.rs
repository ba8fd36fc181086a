//! A device plugin, a DRA driver and a CSI driver that answer at once.

use std::collections::BTreeSet;

use fauxlet_proto::csi::{Capabilities, NodeCan};

use crate::{Call, ClaimRef, DriverState, ListedDevice, PluginEvent, PreparedDevice, Reply};

pub const GPU: &str = "example.com/gpu";
pub const DRIVER: &str = "gpu.example.com";

#[derive(Default)]
pub struct Plugins {
    pub calls: Vec<Call>,
    /// The claims, by UID, that the driver has prepared and not unprepared.
    pub prepared: BTreeSet<String>,
    /// The CDI devices that resolve. A power cut empties it.
    pub cdi: BTreeSet<String>,
    /// Makes every call to a plugin fail.
    pub fails: bool,
    pub has_full_disk: bool,
}

pub fn cdi_name(claim_uid: &str) -> String {
    format!("{DRIVER}/gpu={claim_uid}")
}

/// What a device plugin says when it registers. Even devices are on NUMA node 0, odd ones on 1.
pub fn registration(healthy: &[bool]) -> [PluginEvent; 2] {
    let devices = healthy
        .iter()
        .zip(0..)
        .map(|(&healthy, index)| ListedDevice {
            id: format!("gpu-{index}"),
            healthy,
            numa_nodes: vec![index % 2],
        });
    [
        PluginEvent::Connected {
            resource: GPU.into(),
            pre_start: true,
            preferred_allocation: true,
        },
        PluginEvent::Devices {
            resource: GPU.into(),
            devices: devices.collect(),
        },
    ]
}

pub fn driver(state: DriverState) -> PluginEvent {
    PluginEvent::Driver {
        driver: DRIVER.into(),
        state,
    }
}

impl Plugins {
    pub fn count(&self, is_counted: impl Fn(&Call) -> bool) -> usize {
        self.calls.iter().filter(|call| is_counted(call)).count()
    }

    pub fn answer(&mut self, call: Call) -> Result<Reply, String> {
        self.calls.push(call.clone());
        Ok(match call {
            Call::ResolveCdi { names } if names.iter().all(|name| self.cdi.contains(name)) => {
                let edits = |name| (name, vec!["env FROM_CDI=yes".to_owned()]);
                Reply::Resolved(names.into_iter().map(edits).collect())
            }
            Call::ResolveCdi { names } => Reply::Unresolved(
                names
                    .into_iter()
                    .filter(|name| !self.cdi.contains(name))
                    .collect(),
            ),
            Call::ConfirmSaved(_) if self.has_full_disk => {
                return Err("no space left on device".into());
            }
            Call::ConfirmSaved(_) => Reply::Saved,
            _ if self.fails => return Err("rpc error: code = Unknown desc = no luck".into()),
            Call::PreferredAllocation {
                available, size, ..
            } => Reply::Preferred(available.into_iter().rev().take(size).collect()),
            Call::Allocate { .. } => Reply::Allocated(Some(Default::default())),
            Call::Csi { .. } => Reply::Csi(Some(Capabilities::of([NodeCan::Stage as i32]))),
            Call::PreStart { .. } => Reply::PreStarted,
            Call::Prepare { claims, .. } => Reply::Prepared(
                claims
                    .into_iter()
                    .map(|claim| (claim.uid.clone(), Ok(self.prepare(claim))))
                    .collect(),
            ),
            Call::Unprepare { claims, .. } => {
                for claim in &claims {
                    self.prepared.remove(&claim.uid);
                    self.cdi.remove(&cdi_name(&claim.uid));
                }
                Reply::Unprepared(
                    claims
                        .into_iter()
                        .map(|claim| (claim.uid, Ok(())))
                        .collect(),
                )
            }
        })
    }

    fn prepare(&mut self, claim: ClaimRef) -> Vec<PreparedDevice> {
        let cdi = cdi_name(&claim.uid);
        self.cdi.insert(cdi.clone());
        self.prepared.insert(claim.uid);
        vec![PreparedDevice {
            pool_name: "node".into(),
            request_names: claim
                .name
                .contains("split")
                .then(|| "fast/large".to_owned())
                .into_iter()
                .collect(),
            device_name: claim.name,
            cdi_device_ids: vec![cdi],
            ..PreparedDevice::default()
        }]
    }
}
