//! `kubelet_internal_checkpoint`, in the kubelet's layout but for the checksum, which is a CRC-32.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use fauxlet_formats::Checkpoint;
use prost::Message;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{Devices, GRACE, Grant, Resource, Standing};
use crate::world::World;

/// The key of devices that are on no NUMA node.
const NO_NUMA: i64 = -1;

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct File {
    data: Box<RawValue>,
    checksum: u32,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Data {
    pod_device_entries: Vec<Entry>,
    registered_devices: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "PascalCase")]
struct Entry {
    #[serde(rename = "PodUID")]
    pod_uid: String,
    container_name: String,
    resource_name: String,
    #[serde(rename = "DeviceIDs")]
    device_ids: BTreeMap<i64, Vec<String>>,
    alloc_resp: String,
}

impl Devices {
    /// A damaged checkpoint is ignored, as the kubelet ignores it.
    pub fn load(world: &mut World) -> Self {
        let Some(bytes) = world.disk.get(Checkpoint::Devices) else {
            return Self::default();
        };
        Self::decode(world, bytes).unwrap_or_else(|| {
            world.note(
                "checkpoint-ignored",
                None,
                "The device checkpoint is damaged".into(),
            );
            Self::default()
        })
    }

    fn decode(world: &World, bytes: &[u8]) -> Option<Self> {
        let file: File = serde_json::from_slice(bytes).ok()?;
        let text = Some(file.data.get())
            .filter(|text| crc32fast::hash(text.as_bytes()) == file.checksum)?;
        let data: Data = serde_json::from_str(text).ok()?;
        let standing = Standing::Stopped {
            until: world.after(GRACE),
        };
        let resources = data.registered_devices.into_keys().map(|name| {
            (
                name,
                Resource {
                    standing,
                    ..Resource::default()
                },
            )
        });
        let grants = data
            .pod_device_entries
            .into_iter()
            .map(Entry::into_grant)
            .collect::<Option<_>>()?;
        Some(Self {
            resources: resources.collect(),
            grants,
            ..Self::default()
        })
    }

    pub(super) fn save(&self, world: &mut World) {
        let known = self.resources.iter().filter(|(_, resource)| {
            !matches!(resource.standing, Standing::New | Standing::Forgotten)
        });
        let healthy =
            |resource: &Resource| resource.healthy().map(|device| device.id.clone()).collect();
        let data = Data {
            pod_device_entries: self.grants.iter().map(Entry::of).collect(),
            registered_devices: known
                .map(|(name, resource)| (name.clone(), healthy(resource)))
                .collect(),
        };
        let file = serde_json::value::to_raw_value(&data).map(|data| File {
            checksum: crc32fast::hash(data.get().as_bytes()),
            data,
        });
        world.save(
            Checkpoint::Devices,
            file.and_then(|file| serde_json::to_vec(&file)).ok(),
        );
    }
}

impl Entry {
    fn of(grant: &Grant) -> Self {
        let mut device_ids = BTreeMap::<i64, Vec<String>>::new();
        for (id, numa_nodes) in &grant.devices {
            for &numa in if numa_nodes.is_empty() {
                &[NO_NUMA][..]
            } else {
                numa_nodes
            } {
                device_ids.entry(numa).or_default().push(id.clone());
            }
        }
        Self {
            pod_uid: grant.pod.to_string(),
            container_name: grant.container.clone(),
            resource_name: grant.resource.clone(),
            device_ids,
            alloc_resp: BASE64_STANDARD.encode(grant.response.encode_to_vec()),
        }
    }

    fn into_grant(self) -> Option<Grant> {
        let mut devices = BTreeMap::<String, Vec<i64>>::new();
        for (numa, ids) in self.device_ids {
            ids.into_iter().for_each(|id| {
                devices
                    .entry(id)
                    .or_default()
                    .extend((numa != NO_NUMA).then_some(numa))
            });
        }
        let response = Message::decode(&BASE64_STANDARD.decode(self.alloc_resp).ok()?[..]).ok()?;
        Some(Grant {
            pod: self.pod_uid.into(),
            container: self.container_name,
            resource: self.resource_name,
            devices,
            response,
        })
    }
}
