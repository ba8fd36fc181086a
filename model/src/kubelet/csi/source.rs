//! What a pod's CSI volume is made of.

use std::sync::Arc;

use fauxlet_formats::Quirk;

use crate::api::{CloudDisk, CsiSource, Object, Pod, Storage, Volume};
use crate::mount::{Lifecycle, Mount, sha256};
use crate::world::World;

pub(crate) struct Source {
    pub mount: Mount,
    pub pod: Arc<Pod>,
    pub csi: CsiSource,
    /// The first of its access modes.
    pub access: String,
    pub mount_options: Vec<String>,
    pub claim: Option<String>,
}

/// The volume as its driver knows it. See `csi-translation-lib`.
fn translate(world: &World, storage: &Storage) -> Result<Option<CsiSource>, ()> {
    let of = |driver: &str, disk: &CloudDisk, handle: &str| CsiSource {
        driver: driver.to_owned(),
        volume_handle: handle.to_owned(),
        fs_type: disk.fs_type.clone(),
        read_only: disk.read_only,
        ..CsiSource::default()
    };
    Ok(Some(match storage {
        Storage::Csi(source) => source.clone(),
        Storage::Cephfs(_) if !world.has(Quirk::RemovedCeph) => return Ok(None),
        Storage::Cephfs(_) | Storage::Glusterfs(_) => return Err(()),
        Storage::AwsElasticBlockStore(disk) => of(
            "ebs.csi.aws.com",
            disk,
            disk.id.rsplit('/').next().unwrap_or_default(),
        ),
        Storage::AzureDisk(disk) => of("disk.csi.azure.com", disk, &disk.id),
        Storage::AzureFile(disk) => of("file.csi.azure.com", disk, &disk.id),
        Storage::Cinder(disk) => of("cinder.csi.openstack.org", disk, &disk.id),
        Storage::GcePersistentDisk(disk) => of(
            "pd.csi.storage.gke.io",
            disk,
            &format!("projects/UNSPECIFIED/zones/UNSPECIFIED/disks/{}", disk.id),
        ),
        Storage::VsphereVolume(disk) => of("csi.vsphere.vmware.com", disk, &disk.id),
    }))
}

impl Source {
    /// Of a pod's `volume`, whose claim, if it has one, is `bound` to a PersistentVolume. Unset if it needs no driver.
    pub fn of(
        world: &World,
        pod: &Arc<Pod>,
        volume: &Volume,
        bound: Option<(String, &Object)>,
    ) -> Result<Option<Self>, String> {
        let (claim, persistent) = bound.unzip();
        let Some(storage) = persistent.map_or(&volume.storage, |it| &it.spec.storage) else {
            return Ok(None);
        };
        let name = persistent.map_or(&volume.name, |it| &it.metadata.name);
        let unknown = |()| {
            format!(
                "failed to get Plugin from volumeSpec for volume {name:?} err=no volume plugin matched"
            )
        };
        let Some(mut csi) = translate(world, storage).map_err(unknown)? else {
            return Ok(None);
        };
        let (mut name, mut lifecycle) = (name.to_string(), Lifecycle::Persistent);
        match (persistent, &**storage) {
            (Some(_), _) => {
                csi.read_only = volume
                    .persistent_volume_claim
                    .as_ref()
                    .is_some_and(|it| it.read_only)
            }
            (None, Storage::Csi(_)) => {
                csi.volume_handle = format!("csi-{}", sha256(&[&pod.metadata.uid, &name]));
                lifecycle = Lifecycle::Ephemeral;
            }
            (None, _) => name = format!("{}-{}", csi.driver, csi.volume_handle),
        }
        let spec = persistent.map(|it| &it.spec);
        Ok(Some(Self {
            mount: Mount {
                pod: pod.metadata.uid.clone(),
                name,
                driver: csi.driver.clone(),
                handle: csi.volume_handle.clone(),
                lifecycle,
                is_block: spec.is_some_and(|it| it.volume_mode == "Block"),
            },
            pod: pod.clone(),
            csi,
            access: spec
                .and_then(|it| it.access_modes.first().cloned())
                .unwrap_or_default(),
            mount_options: spec.map(|it| it.mount_options.clone()).unwrap_or_default(),
            claim,
        }))
    }
}
