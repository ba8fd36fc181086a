//! The faults that the model itself feels. The host plays those on power, the network and plugins.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{Action, ContainerExit, NodeCondition};

use super::machine::Exit;
use super::world::World;
use crate::api::{Text, Time, Uid};
use crate::kubelet::pod::full_image_name;

/// The faults that hold on a node.
#[derive(Default)]
pub(crate) struct Faults {
    active: Vec<Arc<Action>>,
    /// The last status that a fault gave to each condition, so that its end can give the opposite.
    pub touched: BTreeMap<String, String>,
}

impl Faults {
    pub fn set(&mut self, active: Vec<Arc<Action>>) {
        for action in &active {
            if let Action::Condition(condition) = &**action {
                self.touched
                    .insert(condition.kind.clone(), condition.status.clone());
            }
        }
        self.active = active;
    }

    /// Where faults overlap, the newest speaks.
    fn find<'a, T>(&'a self, pick: impl FnMut(&'a Action) -> Option<T>) -> Option<T> {
        self.active
            .iter()
            .rev()
            .map(|action| &**action)
            .find_map(pick)
    }

    pub fn condition(&self, kind: &str) -> Option<&NodeCondition> {
        self.find(|action| match action {
            Action::Condition(condition) if condition.kind == kind => Some(condition),
            _ => None,
        })
    }

    pub fn is_true(&self, kind: &str) -> bool {
        self.condition(kind)
            .is_some_and(|condition| condition.status == "True")
    }

    pub fn pull_error(&self, wanted: &str) -> Option<&str> {
        self.find(|action| match action {
            Action::ImagePullError { image, message } => image
                .as_ref()
                .is_none_or(|image| full_image_name(image) == full_image_name(wanted))
                .then_some(message.as_str()),
            _ => None,
        })
    }

    pub fn sandbox_error(&self) -> Option<&str> {
        self.find(|action| match action {
            Action::SandboxError { message } => Some(message.as_str()),
            _ => None,
        })
    }
}

/// The running containers that match, each with its pod.
fn victims(world: &World, now: Time, wanted: &ContainerExit) -> Vec<(Uid, Text)> {
    let mut victims = Vec::new();
    for (uid, sandbox) in &world.machine.pods {
        let meta = world.disk.granted.get(uid).map(|pod| &pod.metadata);
        if meta.is_some_and(|it| wanted.pods.matches(&it.namespace, &it.name, &it.labels)) {
            let names = sandbox.running(now).map(|run| &run.name);
            let chosen =
                names.filter(|name| wanted.container.as_ref().is_none_or(|one| one == *name));
            victims.extend(chosen.map(|name| (uid.clone(), name.clone())));
        }
    }
    victims
}

pub(crate) fn hits(world: &World, now: Time, action: &Action) -> usize {
    match action {
        Action::ContainerExit(wanted) => victims(world, now, wanted).len(),
        Action::CheckpointLoss {
            checkpoint,
            corrupt,
        } => usize::from(*corrupt || world.disk.get(*checkpoint).is_some()),
        _ => 0,
    }
}

/// Carries out a one-shot fault, with or without a kubelet, and returns the pod of each container
/// that it ended.
pub(crate) fn strike(world: &mut World, action: &Action) -> Vec<Uid> {
    match action {
        Action::ContainerExit(wanted) => {
            let exit = Exit::of_process(world.now, wanted.exit_code, wanted.oom_killed);
            let victims = victims(world, world.now, wanted);
            for (uid, container) in &victims {
                if let Some(run) = world.machine.run_mut(uid, container) {
                    run.end_by(exit.clone());
                }
            }
            victims.into_iter().map(|(uid, _)| uid).collect()
        }
        Action::CheckpointLoss {
            checkpoint,
            corrupt,
        } => {
            // Half of a file is what a write that was cut short leaves.
            let whole = world.disk.get(*checkpoint).unwrap_or(b"{}");
            let damaged = corrupt.then(|| whole[..whole.len() / 2].to_vec());
            world.save(*checkpoint, damaged);
            Vec::new()
        }
        _ => Vec::new(),
    }
}
