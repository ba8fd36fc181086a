//! What a pod asks of a node.

use fauxlet_formats::{Quantity, Quirk, Quirks, Resources};

use crate::api::{Container, Pod, Requirements};

pub(crate) const CPU: &str = "cpu";
pub(crate) const MEMORY: &str = "memory";
pub(crate) const STORAGE: &str = "ephemeral-storage";
pub(crate) const PODS: &str = "pods";

/// Whether a resource is neither Kubernetes' own nor a quota's name for one.
pub(crate) fn is_extended(resource: &str) -> bool {
    resource.contains('/')
        && !resource.contains("kubernetes.io/")
        && !resource.starts_with("requests.")
}

pub(crate) fn is_huge_pages(resource: &str) -> bool {
    resource.starts_with("hugepages-")
}

/// The amount as the scheduler counts it: cpu in millicores, all else in whole units.
pub(crate) fn count(resources: &Resources, resource: &str) -> i64 {
    let quantity = resources.get(resource).copied().unwrap_or(Quantity::ZERO);
    if resource == CPU {
        quantity.millis()
    } else {
        quantity.units()
    }
}

pub(crate) fn is_sidecar(init: &Container, quirks: Quirks) -> bool {
    quirks.has(Quirk::Sidecars) && init.restart_policy == Some(crate::api::RestartPolicy::Always)
}

/// What a pod asks of its node.
pub fn requests(pod: &Pod, quirks: Quirks) -> Resources {
    requests_where(pod, quirks, |_, _| true)
}

/// The pod's requests, counting only the containers' resources that `counts` accepts.
///
/// See `PodRequests` in component-helpers' `resource/helpers.go`.
pub(crate) fn requests_where(
    pod: &Pod,
    quirks: Quirks,
    counts: impl Fn(&Container, &str) -> bool,
) -> Resources {
    let mut all = total(pod, quirks, |it| &it.requests, counts);
    for (name, &amount) in &pod.spec.overhead {
        *all.entry(name.clone()).or_default() += amount;
    }
    all
}

/// A pod's `status.resources`: what it asks for, or what its cgroup has while it runs.
pub(crate) fn size(pod: &Pod, quirks: Quirks, is_running: bool) -> Requirements {
    let mut size = Requirements {
        requests: requests(pod, quirks),
        limits: total(pod, quirks, |it| &it.limits, |_, _| true),
        claims: Box::default(),
    };
    for (name, &amount) in &pod.spec.overhead {
        size.limits
            .get_mut(name)
            .into_iter()
            .for_each(|it| *it += amount);
    }
    if is_running {
        let (own, is_held) = (&pod.spec.resources, |name: &str| {
            [CPU, MEMORY].contains(&name)
        });
        size.requests
            .retain(|name, _| is_held(name) || own.requests.contains_key(name));
        // One container with no limit leaves the cgroup with none.
        let bounds_all = |name: &str| {
            pod.init_and_ordinary()
                .all(|it| it.resources.limits.contains_key(name))
        };
        size.limits
            .retain(|name, _| is_held(name) && bounds_all(name) || own.limits.contains_key(name));
    }
    size
}

/// The most that the containers take of their requests or their limits at one time.
fn total(
    pod: &Pod,
    quirks: Quirks,
    side: fn(&Requirements) -> &Resources,
    counts: impl Fn(&Container, &str) -> bool,
) -> Resources {
    let add = |sum: &mut Resources, container: &Container| {
        for (name, &amount) in side(&container.resources) {
            if counts(container, name) {
                *sum.entry(name.clone()).or_default() += amount;
            }
        }
    };
    let mut running = Resources::new();
    let mut peaks = Vec::new();
    for init in &pod.spec.init_containers {
        if is_sidecar(init, quirks) {
            add(&mut running, init);
        } else {
            let mut peak = running.clone();
            add(&mut peak, init);
            peaks.push(peak);
        }
    }
    pod.spec
        .containers
        .iter()
        .for_each(|container| add(&mut running, container));
    for (name, peak) in peaks.into_iter().flatten() {
        let total = running.entry(name).or_default();
        *total = peak.max(*total);
    }
    if quirks.has(Quirk::PodLevelResources) {
        running.extend(side(&pod.spec.resources).clone());
    }
    running
}

/// A class of service, from the first to be given up to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Qos {
    BestEffort,
    Burstable,
    Guaranteed,
}

pub(crate) fn qos(pod: &Pod, quirks: Quirks) -> Qos {
    let is_set = |part: &Requirements| {
        [CPU, MEMORY]
            .iter()
            .any(|name| count(&part.requests, name) > 0 || count(&part.limits, name) > 0)
    };
    let is_pinned = |part: &Requirements| {
        [CPU, MEMORY].iter().all(|&name| {
            count(&part.limits, name) > 0 && part.requests.get(name) == part.limits.get(name)
        })
    };
    let whole = &pod.spec.resources;
    let parts = if quirks.has(Quirk::PodLevelResources) && is_set(whole) {
        vec![whole]
    } else {
        pod.init_and_ordinary()
            .map(|container| &container.resources)
            .collect()
    };
    if !parts.iter().copied().any(is_set) {
        Qos::BestEffort
    } else if parts.into_iter().all(is_pinned) {
        Qos::Guaranteed
    } else {
        Qos::Burstable
    }
}
