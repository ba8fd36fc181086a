//! Evicts a pod that is over its storage limits. See `localStorageEviction` in `eviction_manager.go`.

use fauxlet_formats::Quantity;

use super::{MINIMAL_GRACE, PodSync, Verdict, VerdictKind};
use crate::api::Container;
use crate::machine::TIME_TO_GROW;
use crate::resources::STORAGE;
use crate::world::Severity;

fn limit(container: &Container) -> Option<Quantity> {
    container
        .resources
        .limits
        .get(STORAGE)
        .copied()
        .filter(|it| !it.is_zero())
}

impl PodSync<'_> {
    pub(super) fn is_evicted_for_storage(&mut self) -> bool {
        let runs = self
            .sandbox()
            .into_iter()
            .flat_map(|it| it.running(self.world.now));
        let users = runs.filter_map(|run| {
            Some((
                run.name.clone(),
                run.behavior.storage?,
                run.started + TIME_TO_GROW,
            ))
        });
        let (pod, mut used) = (self.pod.clone(), Vec::new());
        for (name, bytes, grown) in users.collect::<Vec<_>>() {
            let container = pod
                .container(&name)
                .filter(|_| self.until(grown).is_ready());
            used.extend(container.map(|it| (it, Quantity::from_bytes(bytes))));
        }
        let Some(message) = self.excess(&used).filter(|_| !pod.is_critical()) else {
            return false;
        };
        self.world
            .pod_event(&pod, Severity::Warning, "Evicted", message.clone());
        let verdict = Verdict {
            kind: VerdictKind::Failed,
            reason: "Evicted".into(),
            message,
        };
        self.worker.condemn(self.world, verdict, MINIMAL_GRACE);
        true
    }

    /// All that a container uses counts against each emptyDir on disk that it can write to.
    fn excess(&self, used: &[(&Container, Quantity)]) -> Option<String> {
        let sum = |counts: &dyn Fn(&Container) -> bool| {
            used.iter()
                .filter(|it| counts(it.0))
                .map(|it| it.1)
                .sum::<Quantity>()
        };
        let of_volumes = self.pod.spec.volumes.iter().find_map(|volume| {
            let limit = volume
                .empty_dir
                .as_ref()
                .filter(|it| it.medium.is_empty())?
                .size_limit?;
            let writes = |it: &Container| {
                it.volume_mounts
                    .iter()
                    .any(|mount| mount.name == volume.name && !mount.read_only)
            };
            let message = || {
                format!(
                    "Usage of EmptyDir volume {:?} exceeds the limit \"{limit}\". ",
                    volume.name
                )
            };
            (!limit.is_zero() && sum(&writes) > limit).then(message)
        });
        let of_pod = || {
            let lasting = self
                .pod
                .spec
                .init_containers
                .iter()
                .filter(|it| it.restart_policy.is_some());
            let together: Quantity = lasting
                .chain(&self.pod.spec.containers)
                .filter_map(limit)
                .sum();
            let total = self
                .pod
                .spec
                .init_containers
                .iter()
                .filter_map(limit)
                .fold(together, Ord::max);
            let message = || {
                format!(
                    "Pod ephemeral local storage usage exceeds the total limit of containers {total}. "
                )
            };
            (!total.is_zero() && sum(&|_| true) > total).then(message)
        };
        let of_container = |(container, used): &(&Container, Quantity)| {
            let (name, limit) = (
                &container.name,
                limit(container).filter(|limit| used > limit)?,
            );
            Some(format!(
                "Container {name} exceeded its local ephemeral storage limit \"{limit}\". "
            ))
        };
        of_volumes
            .or_else(of_pod)
            .or_else(|| used.iter().find_map(of_container))
    }
}
