//! The features that a node declares, and those that a pod needs of one. See KEP-5328.

use fauxlet_formats::{CpuManagerPolicy, Quirk};

use super::rejection::Rejection;
use crate::api::{Pod, RESTART_ALL};
use crate::world::World;

/// Each has the name of its gate.
const GATED: [Quirk; 4] = [
    Quirk::WebSockets,
    Quirk::PodLevelResize,
    Quirk::InitContainerResize,
    Quirk::RestartAllContainers,
];

/// Sorted, since the scheduler walks the list in order.
pub fn declared(world: &World) -> Vec<&'static str> {
    let gated = GATED.into_iter().filter(|it| world.has(*it));
    let resizes_cpus = world.has(Quirk::DeclaresCpuResize)
        && world.config.pool.kubelet.cpu_manager_policy == CpuManagerPolicy::None;
    let mut all = Vec::from_iter(gated.filter_map(Quirk::gate));
    all.extend(resizes_cpus.then_some("GuaranteedQoSPodCPUResize"));
    all.retain(|_| world.has(Quirk::DeclaredFeatures));
    all.sort_unstable();
    all
}

/// See `declaredFeaturesAdmitHandler` in `lifecycle/handlers.go`.
pub fn check(world: &World, pod: &Pod) -> Result<(), Rejection> {
    let mut mounts = pod.init_and_ordinary().flat_map(|it| &it.volume_mounts);
    // No runtime that is modelled supports the last two.
    let lacking = [
        (
            "RestartAllContainersOnContainerExits",
            pod.has_rule(RESTART_ALL) && !world.has(Quirk::RestartAllContainers),
        ),
        (
            "UserNamespacesHostNetworkSupport",
            world.has(Quirk::ChecksHostUsers)
                && pod.spec.host_network
                && pod.spec.host_users == Some(false),
        ),
        (
            "VolumeBindMountOptions",
            world.has(Quirk::ChecksBindOptions) && mounts.any(|it| it.bind_mount_options.is_some()),
        ),
    ];
    let lacking = Vec::from_iter(lacking.iter().filter(|it| it.1).map(|it| it.0)).join(", ");
    match lacking.is_empty() || !world.has(Quirk::DeclaredFeatures) {
        true => Ok(()),
        false => Err(Rejection::new(
            "PodFeatureUnsupported",
            format!("Pod requires node features that are not available: {lacking}"),
        )),
    }
}
