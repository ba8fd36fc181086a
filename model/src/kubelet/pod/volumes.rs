//! Waits for what a pod's volumes are made of. See `volumemanager/`.

use std::sync::Arc;
use std::task::{Poll, ready};
use std::time::Duration;

use super::slips::mount_error;
use super::{ERROR_RETRY, PodSync};
use crate::api::{DataRef, Object, ObjectKind, ObjectRef, Time, Volume};
use crate::kubelet::backoff::Backoff;
use crate::kubelet::caller::{Found, Reader};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LAST_RETRY: Duration = Duration::from_secs(122);

#[derive(Default)]
pub struct Volumes {
    are_found: bool,
    backoff: Backoff,
    retry: Option<Time>,
    /// The attachable ones, as `volumesInUse` names them.
    pub in_use: Vec<String>,
}

impl PodSync<'_> {
    pub(super) fn mount_volumes(&mut self) -> Poll<()> {
        if !self.worker.volumes.are_found {
            ready!(self.find_volumes());
        }
        let attached = &self.node.status.volumes_attached;
        let mut in_use = self.worker.volumes.in_use.iter();
        let is_attached = in_use.all(|name| attached.iter().any(|one| one.name == *name));
        if is_attached {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }

    fn find_volumes(&mut self) -> Poll<()> {
        if let Some(at) = self.worker.volumes.retry {
            ready!(self.until(at));
        }
        let pod = self.pod.clone();
        let is_used = |volume: &&Volume| {
            let mut mounts = pod
                .init_and_ordinary()
                .flat_map(|container| &container.volume_mounts);
            let mut devices = pod
                .init_and_ordinary()
                .flat_map(|container| &container.volume_devices);
            mounts.any(|mount| mount.name == volume.name)
                || devices.any(|device| device.name == volume.name)
        };
        let (mut in_use, mut unprocessed, mut unmounted) = (Vec::new(), Vec::new(), Vec::new());
        for volume in pod.spec.volumes.iter().filter(is_used) {
            match ready!(self.find_claim(volume)) {
                Ok(attachable) => in_use.extend(attachable),
                Err(error) => unprocessed.push((volume.name.as_str(), error)),
            }
            if let Err(error) = ready!(self.find_data(volume)) {
                unmounted.push(format!(
                    "MountVolume.SetUp failed for volume {:?} : {error}",
                    volume.name
                ));
            }
        }
        ready!(self.check_pull_secrets());
        self.worker.reader = Reader::default();
        self.worker.volumes.in_use = in_use;
        let wait = if !unprocessed.is_empty() {
            let (names, errors): (Vec<&str>, Vec<String>) = unprocessed.into_iter().unzip();
            let names = names.join(" ");
            unmounted.push(format!(
                "Unable to attach or mount volumes: unmounted volumes=[{names}], unattached volumes=[], \
                 failed to process volumes=[{names}]: {}",
                errors.join("; ")
            ));
            ERROR_RETRY
        } else if !unmounted.is_empty() {
            self.worker.volumes.backoff.next(FIRST_RETRY, LAST_RETRY)
        } else {
            self.worker.volumes.are_found = true;
            return Poll::Ready(());
        };
        unmounted
            .into_iter()
            .for_each(|message| self.warn("FailedMount", message));
        let retry = *self.worker.volumes.retry.insert(self.world.after(wait));
        self.until(retry)
    }

    pub(super) fn read(&mut self, kind: ObjectKind, name: &str) -> Poll<Found> {
        let is_global = matches!(kind, ObjectKind::PersistentVolume | ObjectKind::CsiDriver);
        let namespace = if is_global {
            String::new()
        } else {
            self.pod.metadata.namespace.to_string()
        };
        self.worker.reader.poll(
            self.world,
            ObjectRef {
                kind,
                namespace,
                name: name.to_owned(),
            },
        )
    }

    /// The ConfigMap or Secret, or none if it is optional and missing.
    pub(super) fn read_data(
        &mut self,
        kind: ObjectKind,
        data: &DataRef,
    ) -> Poll<Result<Option<Arc<Object>>, String>> {
        self.read(kind, &data.name).map(|found| match found {
            Ok(object) => Ok(Some(object)),
            Err(error) if !error.is_not_found() => Err(error.message),
            Err(_) if data.optional => Ok(None),
            Err(_) if kind == ObjectKind::Secret => {
                Err(format!("secret {:?} not found", data.name))
            }
            Err(_) => Err(format!("configmap {:?} not found", data.name)),
        })
    }

    fn find_data(&mut self, volume: &Volume) -> Poll<Result<(), String>> {
        let projections = volume
            .projected
            .iter()
            .flat_map(|projected| projected.sources.as_deref().unwrap_or_default());
        let pairs = projections.map(|source| (&source.config_map, &source.secret));
        let mut errors = Vec::from_iter(mount_error(&self.pod, volume));
        for (config_map, secret) in [(&volume.config_map, &volume.secret)]
            .into_iter()
            .chain(pairs)
        {
            for (kind, data, complaint) in [
                (
                    ObjectKind::ConfigMap,
                    config_map,
                    "configmap references non-existent config key",
                ),
                (
                    ObjectKind::Secret,
                    secret,
                    "references non-existent secret key",
                ),
            ] {
                let Some(data) = data else { continue };
                match ready!(self.read_data(kind, data)) {
                    Ok(Some(object)) if !data.optional => {
                        let missing = data.items.iter().find(|item| !object.has_key(&item.key));
                        errors.extend(missing.map(|item| format!("{complaint}: {}", item.key)));
                    }
                    Ok(_) => {}
                    Err(error) => errors.push(error),
                }
            }
        }
        Poll::Ready(match &errors[..] {
            [] => Ok(()),
            [error] => Err(error.clone()),
            _ => Err(format!("[{}]", errors.join(", "))),
        })
    }

    /// Checks the volume's claim, if it has one, and names the volume if it must be attached.
    fn find_claim(&mut self, volume: &Volume) -> Poll<Result<Option<String>, String>> {
        let name = match (&volume.persistent_volume_claim, &volume.ephemeral) {
            (Some(source), _) => source.claim_name.clone(),
            (None, Some(_)) => format!("{}-{}", self.pod.metadata.name, volume.name),
            (None, None) => return Poll::Ready(Ok(None)),
        };
        let namespace = self.pod.metadata.namespace.clone();
        let refuse = |cause: &str| format!("error processing PVC {namespace}/{name}: {cause}");
        let claim = ready!(self.read(ObjectKind::PersistentVolumeClaim, &name))
            .map_err(|error| refuse(&format!("failed to fetch PVC from API server: {error}")))?;
        if claim.metadata.deletion_timestamp.is_some() {
            return Poll::Ready(Err(refuse("PVC is being deleted")));
        }
        let bound = &claim.spec.volume_name;
        if claim.status.phase != "Bound" || bound.is_empty() {
            return Poll::Ready(Err(refuse("PVC is not bound")));
        }
        let persistent =
            ready!(self.read(ObjectKind::PersistentVolume, bound)).map_err(|error| {
                refuse(&format!(
                    "failed to fetch PV {bound} from API server: {error}"
                ))
            })?;
        let Some(csi) = &persistent.spec.csi else {
            return Poll::Ready(Ok(None));
        };
        let attaches = match ready!(self.read(ObjectKind::CsiDriver, &csi.driver)) {
            Ok(driver) => driver.spec.attach_required != Some(false),
            Err(error) if error.is_not_found() => true,
            Err(error) => return Poll::Ready(Err(refuse(&error.message))),
        };
        Poll::Ready(Ok(attaches.then(|| {
            format!("kubernetes.io/csi/{}^{}", csi.driver, csi.volume_handle)
        })))
    }
}
