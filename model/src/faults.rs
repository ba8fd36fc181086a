//! The faults that the model itself feels. The host plays those on power, the network and plugins.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{Action, NodeCondition};

use crate::image_name::full_image_name;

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
