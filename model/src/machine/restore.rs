//! Rebuilds a machine from what the cluster knows of it, when fauxlet itself starts again.

use std::sync::Arc;

use super::{Exit, Machine, Process, Role, Run, RunBehavior, Sandbox, State, behavior_of};
use crate::Origin;
use crate::api::{Container, ContainerStatus, Node, Pod, Terminated};
use crate::world::World;

/// What the kubelet says of a running container whose record is gone. The two spaces are its own.
const LOST: &str = "The container could not be located when the pod was deleted.  The container used to be Running";

impl Machine {
    /// Does nothing after the first time.
    pub fn restore(world: &mut World, node: Option<&Node>, pods: &[Arc<Pod>]) {
        if std::mem::replace(&mut world.machine.is_known, true) {
            return;
        }
        let addresses = world.config.addresses.clone();
        let of_pods = || pods.iter().find_map(|pod| pod.status.host_ip.as_deref());
        let known = node
            .and_then(|node| node.status.internal_ip())
            .or_else(of_pods);
        let known = known.and_then(|ip| ip.parse().ok());
        world.machine.address = (world.machine.address.take())
            .or_else(|| known.map(|ip| addresses.claim(ip)))
            .or_else(|| addresses.for_node());

        for pod in pods
            .iter()
            .filter(|pod| pod.status.containers().next().is_some())
        {
            let uid = &pod.metadata.uid;
            world.disk.granted.insert(uid.clone(), granted(pod));
            if let Some(sandbox) = sandbox(world, pod) {
                world.machine.pods.insert(uid.clone(), sandbox);
            }
        }
        let boot_id = node
            .map(|node| &node.status.node_info.boot_id)
            .filter(|id| !id.is_empty());
        match (world.config.origin, boot_id) {
            (Origin::Resumed, Some(boot_id)) => {
                world.machine.boot_id.clone_from(boot_id);
                world.machine.network_ready = world.now;
            }
            (Origin::Resumed, None) => {}
            (Origin::New, _) => {
                let lost = Exit::with_reason(world.now, 137, "ContainerStatusUnknown", LOST);
                world.machine.lose_containers(&lost);
            }
        }
    }
}

/// The pod at the size that its status shows, which differs while a resize is pending.
fn granted(pod: &Arc<Pod>) -> Arc<Pod> {
    let mut granted = pod.clone();
    if pod.status.condition("PodResizePending").is_some() {
        let spec = &mut Arc::make_mut(&mut granted).spec;
        for container in spec.init_containers.iter_mut().chain(&mut spec.containers) {
            let status = pod.status.container(&container.name);
            if let Some(resources) = status.and_then(|status| status.resources.clone()) {
                container.resources = resources;
            }
        }
        let limits = pod.status.resources.as_ref().map(|it| &it.limits);
        for (own, shown) in [
            (
                &mut spec.resources.requests,
                Some(&pod.status.allocated_resources),
            ),
            (&mut spec.resources.limits, limits),
        ] {
            for (name, amount) in own.iter_mut() {
                let overhead = pod.spec.overhead.get(name).copied().unwrap_or_default();
                *amount = shown
                    .and_then(|it| it.get(name))
                    .map_or(*amount, |it| *it - overhead);
            }
        }
    }
    granted
}

fn sandbox(world: &World, pod: &Pod) -> Option<Sandbox> {
    let ip = pod.status.pod_ip.as_ref().and_then(|ip| ip.parse().ok());
    let behavior = behavior_of(&world.config, pod).unwrap_or_default();
    let containers: Vec<Run> = (pod.status.containers())
        .filter_map(|status| {
            let container = pod.container(&status.name)?;
            let life =
                Role::of(pod, container, world.config.quirks).default_life(&world.config, pod);
            let behavior = RunBehavior::new(
                &world.config,
                pod,
                &behavior,
                container,
                status.restart_count,
            );
            run(
                pod,
                container,
                status,
                behavior,
                Process::new(State::Lost, life),
            )
        })
        .collect();
    if ip.is_none() && containers.is_empty() {
        return None;
    }
    let is_live = !pod.status.phase.is_terminal();
    let is_ready = pod
        .status
        .condition("PodReadyToStartContainers")
        .is_none_or(|ready| ready.is_true());
    let own_ip = ip.filter(|_| is_live && !pod.spec.host_network);
    let address = own_ip.map(|ip| world.config.addresses.claim(ip));
    Some(Sandbox {
        attempt: 0,
        is_ready: is_live && is_ready,
        address,
        last_ip: ip,
        containers,
        system: None,
    })
}

fn run(
    pod: &Pod,
    container: &Container,
    status: &ContainerStatus,
    behavior: RunBehavior,
    process: Process,
) -> Option<Run> {
    let ended = |end: &Terminated| {
        let at = end.finished_at.unwrap_or_default();
        let exit = Exit::with_reason(at, end.exit_code, &end.reason, &end.message);
        (end.started_at.unwrap_or_default(), Some(exit), None)
    };
    let last = &status.last_state.terminated;
    let is_removed = status.state.waiting.is_some()
        && last
            .as_ref()
            .is_some_and(|it| it.reason == "RestartingAllContainers");
    let (started, exit, previous) = match (&status.state.running, &status.state.terminated) {
        _ if status.container_id.is_empty() && !is_removed => return None,
        (Some(running), _) => {
            let started = running.started_at.unwrap_or_default();
            (started, None, last.clone())
        }
        (None, Some(end)) => ended(end),
        (None, None) => ended(last.as_ref()?),
    };
    // A status spells the image out in full, so only a real change of image counts as one.
    let is_same_image = crate::image_name::full_image_name(&container.image) == status.image;
    Some(Run {
        name: status.name.clone(),
        id: status.container_id.clone(),
        image: if is_same_image {
            &container.image
        } else {
            &status.image
        }
        .clone(),
        restart_count: status.restart_count - i32::from(is_removed),
        sandbox: 0,
        started,
        is_removed,
        untold: exit.is_none().then(|| super::Untold {
            pod: pod.full_name().into(),
            has_start: true,
        }),
        exit,
        resources: status
            .resources
            .as_ref()
            .unwrap_or(&container.resources)
            .clone(),
        behavior,
        process,
        previous,
        trace: None,
    })
}
