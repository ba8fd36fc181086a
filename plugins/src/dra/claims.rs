//! Preparing and unpreparing claims.
//!
//! Like dra-example-driver, this does not check that a device is free: after a forced deletion, a
//! new claim is prepared while the old one still is (kubernetes-sigs/dra-example-driver#263).
//!
//! Files are written without yielding, so that a dropped driver leaves no write under way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use fauxlet_proto::dra::v1::{
    Claim, Device, NodePrepareResourceResponse, NodeUnprepareResourceResponse,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, ApiError, Config, DraDriver};
use crate::{Devices, UnknownDevice};

/// The first version in which a device's name may begin with a digit, as a UID can.
const CDI_VERSION: &str = "0.5.0";

/// Why one claim failed. The kubelet shows the text in an event, and asks again.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0:?} is not a UID")]
    BadUid(String),
    #[error("cannot read the claim: {0}")]
    Read(ApiError),
    #[error("the claim was replaced by another of the same name")]
    Replaced,
    #[error("the claim is not allocated")]
    NotAllocated,
    #[error("cannot understand the claim's allocation: {0}")]
    Allocation(#[from] serde_json::Error),
    #[error("the pool {0:?} is not on this node")]
    Pool(String),
    #[error(transparent)]
    Device(#[from] UnknownDevice),
    #[error("cannot update {0}: {1}")]
    File(PathBuf, io::Error),
}

/// An entry of `status.allocation.devices.results`.
#[derive(Deserialize)]
struct Allocated {
    request: String,
    driver: String,
    pool: String,
    device: String,
    #[serde(rename = "shareID")]
    share_id: Option<String>,
}

pub(super) struct Claims {
    config: Arc<Config>,
    devices: Devices,
    api: Arc<dyn Api>,
    /// A folder with an empty file for each prepared claim. Unlike CDI specs, it outlasts a reboot.
    checkpoint: PathBuf,
}

impl Claims {
    pub(super) fn new(driver: &DraDriver, root: &Path, api: Arc<dyn Api>) -> Self {
        Self {
            config: driver.config.clone(),
            devices: driver.devices.clone(),
            api,
            checkpoint: root.join(driver.folder()).join("prepared"),
        }
    }

    pub(super) async fn prepare_all(
        &self,
        claims: Vec<Claim>,
    ) -> BTreeMap<String, NodePrepareResourceResponse> {
        let mut responses = BTreeMap::new();
        for claim in claims {
            let (devices, error) = match self.prepare(&claim).await {
                Ok(devices) => (devices, String::new()),
                Err(error) => (Vec::new(), error.to_string()),
            };
            tracing::debug!(claim.namespace, claim.name, error, "prepare");
            responses.insert(claim.uid, NodePrepareResourceResponse { devices, error });
        }
        responses
    }

    pub(super) fn unprepare_all(
        &self,
        claims: Vec<Claim>,
    ) -> BTreeMap<String, NodeUnprepareResourceResponse> {
        let responses = claims.into_iter().map(|claim| {
            let error = self.unprepare(&claim.uid).err();
            let error = error.map(|error| error.to_string()).unwrap_or_default();
            tracing::debug!(claim.namespace, claim.name, error, "unprepare");
            (claim.uid, NodeUnprepareResourceResponse { error })
        });
        responses.collect()
    }

    async fn prepare(&self, claim: &Claim) -> Result<Vec<Device>, Error> {
        let (record, spec_file) = self.files(&claim.uid)?;
        let kind = format!("{}/gpu", self.cdi_vendor());
        let mut devices = Vec::new();
        // Two requests can get the same device, and a spec must not name it twice.
        let mut edits = BTreeMap::new();
        for allocated in self.allocation(claim).await? {
            let index = self.devices.find(&allocated.device)?;
            let name = format!("{}-{}", claim.uid, allocated.device);
            let word = allocated.device.split('-').next().unwrap_or_default();
            let env = [format!(
                "{}_DEVICE_{index}={}",
                word.to_uppercase(),
                allocated.device
            )];
            edits.insert(index, json!({"name": name, "containerEdits": {"env": env}}));
            devices.push(Device {
                // `request/subrequest` counts as the request, which is all that a container names.
                request_names: allocated
                    .request
                    .split('/')
                    .take(1)
                    .map(Into::into)
                    .collect(),
                pool_name: allocated.pool,
                device_name: allocated.device,
                cdi_device_ids: vec![format!("{kind}={name}")],
                share_id: allocated.share_id,
            });
        }
        // A spec with no devices is invalid.
        if !edits.is_empty() && (self.config.rewrite_cdi || !record.exists()) {
            let edits: Vec<_> = edits.into_values().collect();
            let spec = json!({"cdiVersion": CDI_VERSION, "kind": kind, "devices": edits});
            write(&spec_file, &spec.to_string()).map_err(|error| Error::File(spec_file, error))?;
            create(&record, "").map_err(|error| Error::File(record, error))?;
        }
        Ok(devices)
    }

    /// This driver's part of the claim's allocation.
    async fn allocation(&self, claim: &Claim) -> Result<Vec<Allocated>, Error> {
        let object = self.api.claim(&claim.namespace, &claim.name).await;
        let object = object.map_err(Error::Read)?;
        if object.pointer("/metadata/uid").and_then(Value::as_str) != Some(&claim.uid) {
            return Err(Error::Replaced);
        }
        let results = object.pointer("/status/allocation/devices/results");
        let mut results = Vec::<Allocated>::deserialize(results.ok_or(Error::NotAllocated)?)?;
        results.retain(|result| result.driver == self.config.name);
        match results
            .iter()
            .find(|result| result.pool != self.config.node)
        {
            Some(foreign) => Err(Error::Pool(foreign.pool.clone())),
            None => Ok(results),
        }
    }

    fn unprepare(&self, uid: &str) -> Result<(), Error> {
        let (record, spec_file) = self.files(uid)?;
        for file in [record, spec_file] {
            match fs::remove_file(&file) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::File(file, error));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The claim's entry in the checkpoint, and its CDI spec.
    fn files(&self, uid: &str) -> Result<(PathBuf, PathBuf), Error> {
        if uid.is_empty() || !uid.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
            return Err(Error::BadUid(uid.to_owned()));
        }
        let spec = format!("{}-gpu_{uid}.json", self.cdi_vendor());
        Ok((self.checkpoint.join(uid), self.config.cdi_dir.join(spec)))
    }

    /// A vendor must begin with a letter, and a driver's name need not.
    fn cdi_vendor(&self) -> String {
        format!("k8s.{}", self.config.name)
    }
}

/// Writes a file so that no reader sees a part of it.
fn write(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension("tmp");
    create(&draft, text)?;
    fs::rename(draft, path)
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    fs::write(path, text)
}
