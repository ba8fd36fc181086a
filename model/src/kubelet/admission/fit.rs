//! Whether a pod fits the node and the pods on it. See `generalFilter` in `lifecycle/predicate.go`.

use fauxlet_formats::{Quirk, Quirks, Resources};

use crate::api::{Container, Node, Pod, Port};
use crate::kubelet::Kubelet;
use crate::kubelet::claims::is_backed_by_claim;
use crate::kubelet::rejection::Rejection;
use crate::resources::{
    CPU, MEMORY, PODS, STORAGE, count, count_asked, is_extended, is_sidecar, requests_where,
};
use crate::world::World;

pub enum Misfit {
    Short(Shortage),
    /// A predicate's name, and what it has against the pod.
    Predicate(&'static str, &'static str),
}

/// Amounts are in millicores for cpu, else in units.
pub struct Shortage {
    pub resource: String,
    requested: i64,
    used: i64,
    capacity: i64,
}

impl Shortage {
    pub fn lacking(&self) -> i64 {
        self.requested
            .saturating_sub(self.capacity.saturating_sub(self.used))
    }
}

impl Misfit {
    pub fn rejection(self, world: &World) -> Rejection {
        match self {
            Self::Short(Shortage {
                resource,
                requested,
                used,
                capacity,
            }) => Rejection::new(
                &format!("OutOf{resource}"),
                format!(
                    "Node didn't have enough resource: {resource}, requested: {requested}, used: {used}, capacity: {capacity}"
                ),
            ),
            Self::Predicate(name, detail) if world.has(Quirk::PredicateDetail) => {
                Rejection::new(name, format!("Predicate {name} failed: {detail}"))
            }
            Self::Predicate(name, _) => Rejection::new(name, format!("Predicate {name} failed")),
        }
    }
}

impl Kubelet {
    /// The kubelet's own figures, which the Node shows a moment later.
    pub fn allocatable(&self, world: &World) -> Resources {
        self.node.status(world, &self.facts()).allocatable
    }

    /// All that speaks against the pod, in the order in which it would be reported.
    pub(super) fn misfits(&self, world: &World, pod: &Pod) -> Vec<Misfit> {
        let (node, quirks) = (self.node.node(), world.config.quirks);
        let others: Vec<&Pod> = self
            .active()
            .map(|other| &**other)
            .filter(|other| other.metadata.uid != pod.metadata.uid)
            .collect();
        let taken = || others.iter().flat_map(|other| host_ports(other, quirks));
        let mut evicting = node
            .spec
            .taints
            .iter()
            .filter(|taint| taint.effect == "NoExecute");
        let predicates = [
            (
                !selects(pod, node),
                "NodeAffinity",
                "node(s) didn't match Pod's node affinity/selector",
            ),
            (
                host_ports(pod, quirks).any(|port| taken().any(|other| clash(port, other))),
                "NodePorts",
                "node(s) didn't have free ports for the requested pod ports",
            ),
            (
                evicting.any(|taint| !pod.tolerates(taint)),
                "TaintToleration",
                "node(s) had taints that the pod didn't tolerate",
            ),
        ];
        let failed = predicates.into_iter().filter(|(fails, ..)| *fails);
        let shortages = self
            .shortages(world, pod, &others)
            .into_iter()
            .map(Misfit::Short);
        shortages
            .chain(failed.map(|(_, name, detail)| Misfit::Predicate(name, detail)))
            .collect()
    }

    fn shortages(&self, world: &World, pod: &Pod, others: &[&Pod]) -> Vec<Shortage> {
        let quirks = world.config.quirks;
        let mut allocatable = self.allocatable(world);
        self.managers
            .devices
            .raise_to_allocated(&pod.metadata.uid, &mut allocatable);
        let wanted = requests_where(pod, quirks, |container, resource| {
            !is_exempt(quirks, pod, container, resource, &allocatable)
        });
        let first = [CPU, MEMORY, STORAGE];
        let rest = wanted
            .keys()
            .map(String::as_str)
            .filter(|name| !first.contains(name));
        let names = first
            .into_iter()
            .chain(rest)
            .filter(|it| wanted.contains_key(*it));
        let amounts = names.map(|resource| {
            let used = others
                .iter()
                .map(|other| count_asked(other, quirks, resource))
                .fold(0, i64::saturating_add);
            (resource, count(&wanted, resource), used)
        });
        let all = [(PODS, 1, others.len() as i64)].into_iter().chain(amounts);
        all.map(|(resource, requested, used)| Shortage {
            resource: resource.to_owned(),
            requested,
            used,
            capacity: count(&allocatable, resource),
        })
        .filter(|shortage| shortage.requested > 0 && shortage.lacking() > 0)
        .collect()
    }
}

/// Whether a container's request is left out of the fit: the kubelet assumes that an extended
/// resource which it does not have is somebody else's to count. See `removeMissingExtendedResources`.
fn is_exempt(
    quirks: Quirks,
    pod: &Pod,
    container: &Container,
    resource: &str,
    allocatable: &Resources,
) -> bool {
    let is_init = pod
        .spec
        .init_containers
        .iter()
        .any(|init| init.name == container.name);
    if !is_extended(resource) && !resource.starts_with("deviceclass.resource.kubernetes.io/") {
        return false;
    }
    match allocatable.get(resource) {
        None => !is_init || quirks.has(Quirk::IgnoreAbsentInitResources),
        Some(amount) if !amount.is_zero() || !quirks.has(Quirk::DraExtendedResource) => false,
        Some(_) => {
            quirks.has(Quirk::DraExtendedZeroAdmitted)
                || is_backed_by_claim(quirks, pod, container, resource)
        }
    }
}

fn host_ports(pod: &Pod, quirks: Quirks) -> impl Iterator<Item = &Port> {
    let sidecars = pod
        .spec
        .init_containers
        .iter()
        .filter(move |init| is_sidecar(init, quirks));
    sidecars
        .chain(&pod.spec.containers)
        .flat_map(|container| &*container.ports)
        .filter(|port| port.host_port > 0)
}

fn clash(a: &Port, b: &Port) -> bool {
    let is_wildcard = |port: &Port| matches!(port.host_ip.as_str(), "" | "0.0.0.0");
    (a.host_port, &a.protocol) == (b.host_port, &b.protocol)
        && (is_wildcard(a) || is_wildcard(b) || a.host_ip == b.host_ip)
}

fn selects(pod: &Pod, node: &Node) -> bool {
    let meta = &node.metadata;
    let required = pod.spec.affinity.node_affinity.required.as_ref();
    pod.spec
        .node_selector
        .iter()
        .all(|(key, value)| meta.labels.get(key) == Some(value))
        && required.is_none_or(|selector| selector.selects(meta))
}
