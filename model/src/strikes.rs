//! The faults that end containers and damage checkpoints.

use std::collections::BTreeSet;

use fauxlet_formats::{ContainerExit, PodMatch, Strike, Xid};

use crate::api::{Text, Time, Uid};
use crate::gpus;
use crate::kubelet::Kubelet;
use crate::machine::Exit;
use crate::world::World;

/// The running containers that match, each with its pod.
fn victims(world: &World, now: Time, wanted: &ContainerExit) -> Vec<(Uid, Text)> {
    let pods = PodMatch {
        namespace: wanted.namespace.clone(),
        name: wanted.pod.clone(),
        labels: wanted.labels.clone(),
        ..PodMatch::default()
    };
    let mut victims = Vec::new();
    for (uid, sandbox) in world.machine.pods.iter() {
        let pod = world.disk.granted.get(uid);
        if pod.is_some_and(|pod| pods.matches(&pod.facts())) {
            let names = sandbox.running(now).map(|run| &run.name);
            let chosen =
                names.filter(|name| wanted.container.as_ref().is_none_or(|one| one == *name));
            victims.extend(chosen.map(|name| (uid.clone(), name.clone())));
        }
    }
    victims
}

fn victims_of_xid(
    world: &World,
    kubelet: Option<&Kubelet>,
    now: Time,
    xid: &Xid,
) -> Vec<(Uid, Text)> {
    let (struck, holders) = (gpus::struck(world, xid), gpus::holders(world, kubelet, now));
    let hit = holders.iter().filter(|it| struck.contains(&it.gpu));
    Vec::from_iter(BTreeSet::from_iter(
        hit.map(|it| (it.pod.metadata.uid.clone(), it.container.clone())),
    ))
}

/// Returns the pod of each.
fn end(world: &mut World, victims: Vec<(Uid, Text)>, code: i32, oom_killed: bool) -> Vec<Uid> {
    let exit = Exit::of_process(world.now, code, oom_killed);
    for (uid, container) in &victims {
        if let Some(run) = world.machine.run_mut(uid, container) {
            run.end_by(exit.clone());
        }
    }
    victims.into_iter().map(|(uid, _)| uid).collect()
}

pub(crate) fn hits(world: &World, kubelet: Option<&Kubelet>, now: Time, strike: &Strike) -> usize {
    match strike {
        Strike::ContainerExit(wanted) => victims(world, now, wanted).len(),
        Strike::GpuXid(xid) => victims_of_xid(world, kubelet, now, xid).len(),
        Strike::CheckpointLoss {
            checkpoint,
            corrupt,
        } => usize::from(*corrupt || world.disk.get(*checkpoint).is_some()),
    }
}

/// Carries one out, with or without a kubelet, and returns the pod of each container
/// that it ended.
pub(crate) fn strike(world: &mut World, kubelet: Option<&Kubelet>, strike: &Strike) -> Vec<Uid> {
    match strike {
        Strike::ContainerExit(wanted) => end(
            world,
            victims(world, world.now, wanted),
            wanted.exit_code,
            wanted.oom_killed,
        ),
        Strike::GpuXid(xid) => {
            let struck = gpus::struck(world, xid).into_iter();
            world.machine.xids.extend(struck.map(|gpu| (gpu, xid.xid)));
            end(
                world,
                victims_of_xid(world, kubelet, world.now, xid),
                1,
                false,
            )
        }
        Strike::CheckpointLoss {
            checkpoint,
            corrupt,
        } => {
            // Half of a file is what a write that was cut short leaves.
            let whole = world.disk.get(*checkpoint).unwrap_or(b"{}");
            let damaged = corrupt.then(|| whole[..whole.len() / 2].to_vec());
            world.save(*checkpoint, damaged);
            Vec::new()
        }
    }
}
