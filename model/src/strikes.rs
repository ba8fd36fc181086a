//! The one-shot faults, which end containers and damage checkpoints.

use fauxlet_formats::{ContainerExit, PodMatch, Strike};

use crate::api::{Text, Time, Uid};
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
    for (uid, sandbox) in &world.machine.pods {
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

pub(crate) fn hits(world: &World, now: Time, strike: &Strike) -> usize {
    match strike {
        Strike::ContainerExit(wanted) => victims(world, now, wanted).len(),
        Strike::CheckpointLoss {
            checkpoint,
            corrupt,
        } => usize::from(*corrupt || world.disk.get(*checkpoint).is_some()),
    }
}

/// Carries out a one-shot fault, with or without a kubelet, and returns the pod of each container
/// that it ended.
pub(crate) fn strike(world: &mut World, strike: &Strike) -> Vec<Uid> {
    match strike {
        Strike::ContainerExit(wanted) => {
            let exit = Exit::of_process(world.now, wanted.exit_code, wanted.oom_killed);
            let victims = victims(world, world.now, wanted);
            for (uid, container) in &victims {
                if let Some(run) = world.machine.run_mut(uid, container) {
                    run.end_by(exit.clone());
                }
            }
            victims.into_iter().map(|(uid, _)| uid).collect()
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
