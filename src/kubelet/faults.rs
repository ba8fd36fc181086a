//! The faults that the model itself feels. The host plays those on power, the network and plugins.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::machine::Exit;
use super::world::World;
use crate::api::Uid;
use crate::config::{Action, NodeCondition};

/// The faults that hold on a node.
#[derive(Default)]
pub(super) struct Faults {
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
                .is_none_or(|image| image == wanted)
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

/// Carries out a one-shot fault, with or without a kubelet, and returns the pod of each container
/// that it ended.
pub(super) fn strike(world: &mut World, action: &Action) -> Vec<Uid> {
    match action {
        Action::ContainerExit(wanted) => {
            let exit = Exit::of_process(world.now, wanted.exit_code, wanted.oom_killed);
            let mut struck = Vec::new();
            for (uid, sandbox) in &mut world.machine.pods {
                let Some(pod) = world.disk.granted.get(uid) else {
                    continue;
                };
                let meta = &pod.metadata;
                if wanted
                    .pods
                    .matches(&meta.namespace, &meta.name, &meta.labels)
                {
                    let chosen =
                        |name: &str| wanted.container.as_ref().is_none_or(|one| one == name);
                    for run in &mut sandbox.containers {
                        if chosen(&run.name) && run.outlasts(&exit) {
                            run.end_by(exit.clone());
                            struck.push(uid.clone());
                        }
                    }
                }
            }
            struck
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
