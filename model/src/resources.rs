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
    in_units(
        resources.get(resource).copied().unwrap_or_default(),
        resource,
    )
}

/// The same of what a pod asks for.
pub(crate) fn count_asked(pod: &Pod, quirks: Quirks, resource: &str) -> i64 {
    let asked = total_of(pod, quirks, |it| &it.requests, resource, |_, _| true);
    let overhead = pod.spec.overhead.get(resource).copied();
    in_units(asked.into_iter().chain(overhead).sum(), resource)
}

fn in_units(quantity: Quantity, resource: &str) -> i64 {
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
    let own = Some(side(&pod.spec.resources)).filter(|_| quirks.has(Quirk::PodLevelResources));
    let named = pod.init_and_ordinary().map(|it| side(&it.resources));
    let names = named.chain(own).flat_map(|it| it.keys());
    names
        .filter_map(|name| Some((name.clone(), total_of(pod, quirks, side, name, &counts)?)))
        .collect()
}

/// The same of one resource, if any of them names it.
fn total_of(
    pod: &Pod,
    quirks: Quirks,
    side: fn(&Requirements) -> &Resources,
    name: &str,
    counts: impl Fn(&Container, &str) -> bool,
) -> Option<Quantity> {
    let plus = |sum: Option<Quantity>, container: &Container| {
        let own = side(&container.resources)
            .get(name)
            .filter(|_| counts(container, name));
        own.map(|it| sum.unwrap_or_default() + *it).or(sum)
    };
    let (mut running, mut peak) = (None, None);
    for init in &pod.spec.init_containers {
        match is_sidecar(init, quirks) {
            true => running = plus(running, init),
            false => peak = plus(running, init).max(peak),
        }
    }
    let own = side(&pod.spec.resources)
        .get(name)
        .filter(|_| quirks.has(Quirk::PodLevelResources));
    own.copied()
        .or(peak.max(pod.spec.containers.iter().fold(running, plus)))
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
