//! The checks that look at one pod alone.

use fauxlet_formats::Quirk;

use crate::api::{Pod, Taint};
use crate::kubelet::node::PRESSURES;
use crate::kubelet::rejection::Rejection;
use crate::resources::{Qos, qos};
use crate::world::World;

const OS_LABEL: &str = "kubernetes.io/os";

const SAFE_SYSCTLS: [&str; 12] = [
    "kernel.shm_rmid_forced",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.ip_local_reserved_ports",
    "net.ipv4.ip_unprivileged_port_start",
    "net.ipv4.ping_group_range",
    "net.ipv4.tcp_fin_timeout",
    "net.ipv4.tcp_keepalive_intvl",
    "net.ipv4.tcp_keepalive_probes",
    "net.ipv4.tcp_keepalive_time",
    "net.ipv4.tcp_rmem",
    "net.ipv4.tcp_syncookies",
    "net.ipv4.tcp_wmem",
];

const NEWLY_SAFE_SYSCTLS: [&str; 2] = [
    "net.ipv4.tcp_notsent_lowat",
    "net.ipv4.tcp_slow_start_after_idle",
];

pub fn check_readable(pod: &Pod) -> Result<(), Rejection> {
    let refuse = |cause| {
        Rejection::new(
            "UnexpectedAdmissionError",
            format!("fauxlet cannot read this pod: {cause}"),
        )
    };
    pod.unreadable.as_ref().map(refuse).map_or(Ok(()), Err)
}

/// See `Admit` in `eviction_manager.go`.
pub fn check_pressure(world: &World, pod: &Pod) -> Result<(), Rejection> {
    let conditions = PRESSURES.iter().map(|pressure| pressure.condition);
    let present: Vec<&str> = conditions
        .filter(|condition| world.is_under(condition))
        .collect();
    let is_spared = match present[..] {
        [] => true,
        ["MemoryPressure"] => {
            let taint = Taint {
                key: "node.kubernetes.io/memory-pressure".into(),
                value: String::new(),
                effect: "NoSchedule".into(),
            };
            qos(pod, world.config.quirks) != Qos::BestEffort || pod.tolerates(&taint)
        }
        _ => false,
    };
    if is_spared || pod.is_critical() {
        return Ok(());
    }
    Err(Rejection::new(
        "Evicted",
        format!("The node had condition: [{}]. ", present.join(" ")),
    ))
}

/// See `sysctl/allowlist.go`.
pub fn check_sysctls(world: &World, pod: &Pod) -> Result<(), Rejection> {
    for sysctl in pod
        .spec
        .security_context
        .iter()
        .flat_map(|context| &context.sysctls)
    {
        let name = with_dots(&sysctl.name);
        let allows = |pattern: &String| match with_dots(pattern).strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => with_dots(pattern) == name,
        };
        let is_network = name.starts_with("net.");
        let is_safe = SAFE_SYSCTLS.contains(&name.as_str())
            || world.has(Quirk::TcpSysctls) && NEWLY_SAFE_SYSCTLS.contains(&name.as_str());
        let complaint = if !is_safe
            && !world
                .config
                .pool
                .kubelet
                .allowed_unsafe_sysctls
                .iter()
                .any(allows)
        {
            "not allowlisted"
        } else if is_network && pod.spec.host_network {
            "not allowed with host net enabled"
        } else if !is_network && pod.spec.host_ipc {
            "not allowed with host ipc enabled"
        } else {
            continue;
        };
        return Err(Rejection::new(
            "SysctlForbidden",
            format!("forbidden sysctl: {name:?} {complaint}"),
        ));
    }
    Ok(())
}

/// A name whose first separator is a slash has its slashes and dots the other way round.
fn with_dots(name: &str) -> String {
    let is_swapped = name.chars().find(|char| ['.', '/'].contains(char)) == Some('/');
    let swap = |char| match char {
        '/' if is_swapped => '.',
        '.' if is_swapped => '/',
        other => other,
    };
    name.chars().map(swap).collect()
}

/// The first checks of `lifecycle/predicate.go`.
pub fn check_platform(world: &World, pod: &Pod) -> Result<(), Rejection> {
    let info = &world.config.pool.node_info;
    if pod
        .metadata
        .labels
        .get(OS_LABEL)
        .is_some_and(|os| *os != info.operating_system)
    {
        let message =
            "Failed to admit pod as the `kubernetes.io/os` label doesn't match node label";
        return Err(Rejection::new(
            "PodOSSelectorNodeLabelDoesNotMatch",
            message,
        ));
    }
    if pod
        .spec
        .os
        .as_ref()
        .is_some_and(|os| os.name != info.operating_system)
    {
        return Err(Rejection::new(
            "PodOSNotSupported",
            "Failed to admit pod as the OS field doesn't match node OS",
        ));
    }
    let groups = pod
        .spec
        .security_context
        .as_ref()
        .and_then(|context| context.supplemental_groups_policy.as_deref());
    let lacks_strict = info
        .runtime(world.config.version)
        .starts_with("containerd://1.");
    if groups == Some("Strict") && lacks_strict && world.has(Quirk::StrictGroupsCheck) {
        let message = "SupplementalGroupsPolicy=Strict is not supported in this node";
        return Err(Rejection::new(
            "SupplementalGroupsPolicyNotSupported",
            message,
        ));
    }
    Ok(())
}

pub fn check_app_armor(world: &World, pod: &Pod) -> Result<(), Rejection> {
    let of_containers = pod
        .init_and_ordinary()
        .flat_map(|container| &container.security_context);
    let profiles = of_containers
        .chain(&pod.spec.security_context)
        .flat_map(|context| &context.app_armor_profile);
    let annotations = pod.metadata.annotations.iter();
    let annotated = annotations
        .filter(|(key, _)| key.starts_with("container.apparmor.security.beta.kubernetes.io/"));
    let mut wanted = profiles
        .map(|profile| &profile.kind)
        .chain(annotated.map(|(_, profile)| profile));
    if !world.config.pool.kubelet.app_armor
        && wanted.any(|profile| !profile.eq_ignore_ascii_case("unconfined"))
    {
        return Err(Rejection::new(
            "AppArmor",
            "Cannot enforce AppArmor: AppArmor is not enabled on the host",
        ));
    }
    Ok(())
}
