//! `dra_manager_state`, in the kubelet's layout.

use std::collections::BTreeMap;

use fauxlet_formats::{Checkpoint, Quirk};
use serde::{Deserialize, Serialize};

use super::{Claims, Entry};
use crate::world::World;
use crate::{ClaimRef, PreparedDevice};

const API_VERSION: &str = "checkpoint.dra.kubelet.k8s.io/v1";

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct File {
    data: String,
    checksum: u32,
}

#[derive(Deserialize, Serialize)]
struct Data {
    kind: String,
    #[serde(rename = "apiVersion")]
    api_version: String,
    #[serde(rename = "ClaimInfoStateList")]
    claims: Vec<Stored>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Stored {
    #[serde(rename = "ClaimUID")]
    claim_uid: String,
    claim_name: String,
    namespace: String,
    #[serde(rename = "PodUIDs")]
    pod_uids: BTreeMap<String, Member>,
    driver_state: BTreeMap<String, DriverState>,
}

/// Go writes a set as a map to empty objects.
#[derive(Deserialize, Serialize)]
struct Member {}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct DriverState {
    devices: Vec<PreparedDevice>,
}

impl Claims {
    /// A damaged checkpoint keeps the kubelet from starting.
    pub fn load(world: &World) -> Result<Self, String> {
        let Some(bytes) = world.disk.get(Checkpoint::Dra) else {
            return Ok(Self::default());
        };
        let stored = decode(bytes)
            .map_err(|cause| format!("failed to get checkpoint dra_manager_state: {cause}"))?;
        let entries = stored.into_iter().map(|stored| {
            let has_devices = stored
                .driver_state
                .values()
                .any(|state| !state.devices.is_empty());
            let entry = Entry {
                claim: ClaimRef {
                    namespace: stored.namespace.clone(),
                    name: stored.claim_name.clone(),
                    uid: stored.claim_uid,
                },
                pods: stored.pod_uids.into_keys().map(Into::into).collect(),
                drivers: stored
                    .driver_state
                    .into_iter()
                    .map(|(driver, state)| (driver, state.devices))
                    .collect(),
                is_prepared: has_devices && world.has(Quirk::DraNoPrepareAfterReboot),
                is_unpreparing: false,
            };
            ((stored.namespace, stored.claim_name), entry)
        });
        Ok(Self {
            entries: entries.collect(),
            ..Self::default()
        })
    }

    pub(super) fn save(&self, world: &mut World) {
        let claims = self.entries().map(|entry| Stored {
            claim_uid: entry.claim.uid.clone(),
            claim_name: entry.claim.name.clone(),
            namespace: entry.claim.namespace.clone(),
            pod_uids: entry
                .pods
                .iter()
                .map(|uid| (uid.to_string(), Member {}))
                .collect(),
            driver_state: entry
                .drivers
                .iter()
                .map(|(driver, devices)| {
                    (
                        driver.clone(),
                        DriverState {
                            devices: devices.clone(),
                        },
                    )
                })
                .collect(),
        });
        let data = Data {
            kind: "DRACheckpoint".into(),
            api_version: API_VERSION.into(),
            claims: claims.collect(),
        };
        let file = serde_json::to_string(&data).map(|data| File {
            checksum: crc32fast::hash(data.as_bytes()),
            data,
        });
        world.save(
            Checkpoint::Dra,
            file.and_then(|file| serde_json::to_vec(&file)).ok(),
        );
    }
}

fn decode(bytes: &[u8]) -> Result<Vec<Stored>, String> {
    let file: File = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
    if crc32fast::hash(file.data.as_bytes()) != file.checksum {
        return Err("checkpoint is corrupted".to_owned());
    }
    let data: Data = serde_json::from_str(&file.data).map_err(|error| error.to_string())?;
    if data.api_version != API_VERSION {
        return Err(format!("unknown version {:?}", data.api_version));
    }
    Ok(data.claims)
}
