//! Waits for what a pod's volumes are made of. See `volumemanager/`.

use std::sync::Arc;
use std::task::{Poll, ready};

use super::slips::mount_error;
use super::{ERROR_RETRY, PodSync};
use crate::api::{DataRef, Object, ObjectKind, ObjectRef, Time, Volume};
use crate::kubelet::backoff::Backoff;
use crate::kubelet::caller::{Found, Reader};
use crate::kubelet::csi::Source;
use crate::mount::Lifecycle;

#[derive(Default)]
pub struct Lookup {
    are_found: bool,
    backoff: Backoff,
    retry: Option<Time>,
}

impl PodSync<'_> {
    pub(super) fn mount_volumes(&mut self) -> Poll<()> {
        if !self.worker.volumes.are_found {
            ready!(self.find_volumes());
        }
        if self.managers.volumes.are_ready(self.worker.uid()) {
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
        let (mut unprocessed, mut unmounted) = (Vec::new(), Vec::new());
        for volume in pod.spec.volumes.iter().filter(is_used) {
            match ready!(self.find_storage(volume)) {
                Ok(complaint) => unmounted.extend(complaint),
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
            self.worker.volumes.backoff.next_of_volume()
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

    /// Asks for the volume's mount if that takes a CSI driver, or says why this node cannot have it.
    fn find_storage(&mut self, volume: &Volume) -> Poll<Result<Option<String>, String>> {
        let bound = ready!(self.find_claim(volume))?;
        if let Some((_, persistent)) = &bound
            && let Some(selector) = &persistent.spec.node_affinity.required
            && !selector.selects(&self.node.metadata)
        {
            return Poll::Ready(Ok(Some(format!(
                "MountVolume.NodeAffinity check failed for volume {:?} : no matching NodeSelectorTerms",
                persistent.metadata.name
            ))));
        }
        let bound = bound.as_ref().map(|(claim, it)| (claim.clone(), &**it));
        if let Some(source) = Source::of(self.world, &self.pod, volume, bound)? {
            let attaches = source.mount.lifecycle == Lifecycle::Persistent
                && match ready!(self.read(ObjectKind::CsiDriver, &source.mount.driver)) {
                    Ok(driver) => driver.spec.attach_required != Some(false),
                    Err(error) if error.is_not_found() => true,
                    Err(error) => return Poll::Ready(Err(error.message)),
                };
            self.managers.volumes.want(source, attaches);
        }
        Poll::Ready(Ok(None))
    }

    /// The name of the volume's claim, if it has one, and the PersistentVolume that is bound to it.
    fn find_claim(&mut self, volume: &Volume) -> Poll<Result<Option<Bound>, String>> {
        let name = match (&volume.persistent_volume_claim, &volume.ephemeral) {
            (Some(source), _) => source.claim_name.clone(),
            (None, Some(_)) => format!("{}-{}", self.pod.metadata.name, volume.name),
            (None, None) => return Poll::Ready(Ok(None)),
        };
        let pod = self.pod.clone();
        let namespace = &pod.metadata.namespace;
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
        if volume.ephemeral.is_some() && !claim.metadata.is_controlled_by(&pod.metadata.uid) {
            let pod = pod.full_name();
            return Poll::Ready(Err(format!(
                "PVC {namespace}/{name} was not created for pod {pod} (pod is not owner)"
            )));
        }
        let persistent =
            ready!(self.read(ObjectKind::PersistentVolume, bound)).map_err(|error| {
                refuse(&format!(
                    "failed to fetch PV {bound} from API server: {error}"
                ))
            })?;
        let mut mounts = pod.init_and_ordinary().flat_map(|it| &it.volume_mounts);
        let mut devices = pod.init_and_ordinary().flat_map(|it| &it.volume_devices);
        let list = match &*persistent.spec.volume_mode {
            "Block" if mounts.any(|it| it.name == volume.name) => "volumeMounts",
            "Filesystem" if devices.any(|it| it.name == volume.name) => "volumeDevices",
            _ => return Poll::Ready(Ok(Some((name, persistent)))),
        };
        let mode = &persistent.spec.volume_mode;
        Poll::Ready(Err(format!(
            "volume {} has volumeMode {mode}, but is specified in {list}",
            volume.name
        )))
    }
}

type Bound = (String, Arc<Object>);
