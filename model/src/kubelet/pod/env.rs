//! The checks of a container's configuration, which end in CreateContainerConfigError.

use std::task::{Poll, ready};

use super::PodSync;
use crate::api::{Container, ObjectKind};

impl PodSync<'_> {
    /// See `makeEnvironmentVariables` in `kubelet_pods.go`.
    pub(super) fn check_env(&mut self, container: &Container) -> Poll<Result<(), String>> {
        let whole = container
            .env_from
            .iter()
            .map(|from| (&from.config_map_ref, &from.secret_ref));
        let sources = container
            .env
            .iter()
            .filter_map(|variable| variable.value_from.as_ref());
        let single = sources.map(|from| (&from.config_map_key_ref, &from.secret_key_ref));
        for (config_map, secret) in whole.chain(single) {
            for (kind, data) in [
                (ObjectKind::ConfigMap, config_map),
                (ObjectKind::Secret, secret),
            ] {
                let Some(data) = data else { continue };
                let Some(object) = ready!(self.read_data(kind, data))? else {
                    continue;
                };
                if let Some(key) = data
                    .key
                    .as_ref()
                    .filter(|key| !data.optional && !object.has_variable(key))
                {
                    let namespace = &self.pod.metadata.namespace;
                    return Poll::Ready(Err(format!(
                        "couldn't find key {key} in {kind:?} {namespace}/{}",
                        data.name
                    )));
                }
            }
        }
        Poll::Ready(Ok(()))
    }

    /// An image's own user is taken not to be root.
    pub(super) fn check_user(&self, container: &Container) -> Result<(), String> {
        let contexts = || {
            container
                .security_context
                .iter()
                .chain(&self.pod.spec.security_context)
        };
        let forbids_root = contexts().find_map(|context| context.run_as_non_root) == Some(true);
        if forbids_root && contexts().find_map(|context| context.run_as_user) == Some(0) {
            let (pod, name) = (self.pod.log_name(), &container.name);
            return Err(format!(
                "container's runAsUser breaks non-root policy (pod: {pod:?}, container: {name})"
            ));
        }
        Ok(())
    }
}
