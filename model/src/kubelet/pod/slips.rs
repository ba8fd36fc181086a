//! What a kubelet and its runtime complain of in a manifest that the API server has let through.

use std::task::{Poll, ready};

use fauxlet_formats::Quirk;

use super::PodSync;
use super::env::Environment;
use crate::api::{Container, Endpoint, ObjectKind, Pod, Volume};
use crate::machine::Launch;
use crate::resources::{MEMORY, is_huge_pages};

/// The address that kubeadm gives the cluster's DNS.
const CLUSTER_DNS: &str = "10.96.0.10";
const NAME_SERVERS: usize = 3;
const SEARCH_DOMAINS: usize = 32;
const HOSTNAME_BYTES: usize = 64;
/// No runtime can start a process in less.
const LEAST_MEMORY: i64 = 128 << 10;
const TASK_FAILED: &str = "failed to create containerd task: failed to create shim task: OCI runtime create failed: \
                           runc create failed: unable to start container process";
const OUT_OF_MEMORY: &str = "container init was OOM-killed (memory limit too low?)";

fn has_tiny_limit(container: &Container) -> bool {
    (container.resources.limits.get(MEMORY))
        .is_some_and(|it| !it.is_zero() && it.units() < LEAST_MEMORY)
}

/// The name of a port that the container does not have.
pub fn unknown_port<'a>(container: &Container, endpoint: Option<&'a Endpoint>) -> Option<&'a str> {
    let name = endpoint?.port.as_str()?;
    container
        .ports
        .iter()
        .all(|port| port.name != name)
        .then_some(name)
}

/// See `SetUpAt` in `empty_dir.go` and `downwardapi.go`.
pub fn mount_error(pod: &Pod, volume: &Volume) -> Option<String> {
    let projected = volume
        .projected
        .iter()
        .flat_map(|it| it.sources.as_deref().unwrap_or_default());
    let downward = projected
        .flat_map(|it| &it.downward_api)
        .chain(&volume.downward_api);
    let fields = downward
        .flat_map(|it| &it.items)
        .flat_map(|it| &it.resource_field_ref);
    if let Some(name) = fields
        .map(|it| &it.container_name)
        .find(|name| pod.container(name).is_none())
    {
        return Some(format!("container {name} not found"));
    }
    let mut requests = pod
        .init_and_ordinary()
        .flat_map(|it| it.resources.requests.keys());
    match volume.empty_dir.as_ref()?.medium.as_str() {
        "" | "Memory" => None,
        medium if !medium.starts_with("HugePages") => {
            Some(format!("unknown storage medium {medium:?}"))
        }
        _ if requests.any(|name| is_huge_pages(name)) => None,
        medium => Some(format!(
            "medium {medium}: hugePages storage requested, but there is no resource request for huge pages"
        )),
    }
}

/// Why the runtime cannot be asked to create the container. A Secret's bytes were not UTF-8.
pub fn create_error(container: &Container, environment: &Environment) -> Option<String> {
    let is_written = |name: &str| {
        container
            .env
            .iter()
            .any(|it| it.name == name && it.value_from.is_none())
    };
    let is_binary = environment
        .iter()
        .any(|(name, value)| value.contains(char::REPLACEMENT_CHARACTER) && !is_written(name));
    is_binary
        .then(|| "grpc: error while marshaling: string field contains invalid UTF-8".to_owned())
}

/// Why the runtime cannot start the container.
pub fn start_error(
    pod: &Pod,
    container: &Container,
    environment: &Environment,
    launch: Option<&Launch>,
) -> Option<String> {
    let mounts = &container.volume_mounts;
    let is_empty_dir = |name| {
        pod.spec
            .volumes
            .iter()
            .any(|it| it.name == name && it.empty_dir.is_some())
    };
    let is_closed = |path: &str| {
        let below = |folder: &str| {
            path.strip_prefix(folder.trim_end_matches('/'))
                .is_some_and(|it| it.len() > 1 && it.starts_with('/'))
        };
        // Another container could have made the mount point.
        let is_alone = pod.init_and_ordinary().count() == 1;
        below("/proc") && !below("/proc/sys")
            || is_alone
                && mounts.iter().any(|it| {
                    it.read_only && below(&it.mount_path) && is_empty_dir(it.name.clone())
                })
    };
    let program = container.command.first().filter(|it| !it.contains("$("));
    let cause = if !container.working_dir.is_empty() && !container.working_dir.starts_with('/') {
        "Cwd must be an absolute path".to_owned()
    } else if has_tiny_limit(container) {
        OUT_OF_MEMORY.to_owned()
    } else if let Some(mount) = mounts.iter().find(|it| is_closed(&it.mount_path)) {
        format!(
            "error mounting to rootfs at {:?}: cannot make the mount point",
            mount.mount_path
        )
    } else if let Some((name, _)) = environment.iter().find(|(_, value)| value.contains('\0')) {
        format!("invalid environment variable {name:?}: value contains nul byte (\\x00)")
    } else if let Some(program) = program
        .filter(|it| it.split('/').next().is_some_and(|it| it.contains(' ')) || it.contains(" -"))
    {
        format!("exec: {program:?}: executable file not found in $PATH")
    } else {
        format!("exec: {:?}: {}", program?, launch?.why_not_executable()?)
    };
    Some(format!("{TASK_FAILED}: {cause}: unknown"))
}

impl PodSync<'_> {
    /// See `getPullSecretsForPod`.
    pub(super) fn check_pull_secrets(&mut self) -> Poll<()> {
        let (pod, mut missing) = (self.pod.clone(), Vec::new());
        let names = pod
            .spec
            .image_pull_secrets
            .iter()
            .map(|it| it.name.as_str());
        for name in names.filter(|name| !name.is_empty()) {
            if self.world.has(Quirk::PullSecretEvent)
                && ready!(self.read(ObjectKind::Secret, name)).is_err()
            {
                missing.push(name);
            }
        }
        if !missing.is_empty() {
            let names = missing.join(", ");
            let message = format!(
                "Unable to retrieve some image pull secrets ({names}); attempting to pull the image may not succeed."
            );
            self.warn("FailedToRetrieveImagePullSecret", message);
        }
        Poll::Ready(())
    }

    /// See `formDNSConfigFitsLimits`. A node's own resolv.conf is taken to be empty.
    pub(super) fn check_dns(&mut self) {
        let pod = self.pod.clone();
        let uses_cluster = match &*pod.spec.dns_policy {
            "" | "ClusterFirst" => !pod.spec.host_network,
            policy => policy == "ClusterFirstWithHostNet",
        };
        let Some(own) = pod.spec.dns_config.as_ref().filter(|_| uses_cluster) else {
            return;
        };
        let namespace = format!("{}.svc.cluster.local", pod.metadata.namespace);
        for (mut all, own, most, what) in [
            (
                vec![CLUSTER_DNS],
                &own.nameservers,
                NAME_SERVERS,
                ["Nameserver", "nameservers", "nameserver"],
            ),
            (
                vec![&namespace, "svc.cluster.local", "cluster.local"],
                &own.searches,
                SEARCH_DOMAINS,
                ["Search Line", "search paths", "search"],
            ),
        ] {
            for one in own {
                all.extend((!all.contains(&one.as_str())).then_some(one.as_str()));
            }
            if all.len() > most {
                let ([limits, items, line], kept) = (what, all[..most].join(" "));
                let message = format!(
                    "{limits} limits were exceeded, some {items} have been omitted, the applied {line} line is: {kept}"
                );
                self.warn("DNSConfigForming", message);
            }
        }
    }

    pub(super) fn sandbox_error(&self) -> Option<String> {
        let (spec, hostname) = (&self.pod.spec, self.hostname());
        let context = spec
            .security_context
            .as_ref()
            .filter(|it| it.run_as_user.is_none());
        let cause = if spec.set_hostname_as_fqdn
            && !spec.host_network
            && hostname.len() > HOSTNAME_BYTES
        {
            return Some(format!(
                "failed to construct FQDN from pod hostname and cluster domain, FQDN {hostname} is too long \
                 ({HOSTNAME_BYTES} characters is the max, {} characters requested)",
                hostname.len()
            ));
        } else if let Some(group) = context.and_then(|it| it.run_as_group) {
            format!(
                "failed to generate sandbox container spec options: failed to generate user string: user group \"{group}\" is specified without user"
            )
        } else if self.pod.init_and_ordinary().all(has_tiny_limit) {
            format!("{TASK_FAILED}: {OUT_OF_MEMORY}: unknown")
        } else {
            self.world.faults.sandbox_error()?.to_owned()
        };
        Some(format!("rpc error: code = Unknown desc = {cause}"))
    }
}
