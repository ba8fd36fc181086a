//! The faults that the model itself feels. The host plays those on power, the network and plugins.

use std::collections::BTreeMap;

use fauxlet_formats::{ModelFault, NodeCondition};

use crate::image_name::full_image_name;

/// What the faults that hold on a node come to. Where they overlap, the newest speaks.
#[derive(Default)]
pub(crate) struct Faults {
    conditions: BTreeMap<String, NodeCondition>,
    /// Each for one image, or for all.
    pull_errors: Vec<(Option<String>, String)>,
    sandbox_error: Option<String>,
    /// The last status that a fault gave to each condition, so that its end can give the opposite.
    pub touched: BTreeMap<String, String>,
}

impl Faults {
    /// Takes them from the oldest to the newest.
    pub fn set(&mut self, active: Vec<ModelFault>) {
        *self = Self {
            touched: std::mem::take(&mut self.touched),
            ..Self::default()
        };
        for fault in active {
            match fault {
                ModelFault::Condition(condition) => {
                    self.touched
                        .insert(condition.kind.clone(), condition.status.clone());
                    self.conditions.insert(condition.kind.clone(), condition);
                }
                ModelFault::ImagePullError { image, message } => {
                    self.pull_errors.push((image, message))
                }
                ModelFault::SandboxError { message } => self.sandbox_error = Some(message),
            }
        }
    }

    pub fn condition(&self, kind: &str) -> Option<&NodeCondition> {
        self.conditions.get(kind)
    }

    pub fn is_true(&self, kind: &str) -> bool {
        self.condition(kind)
            .is_some_and(|condition| condition.status == "True")
    }

    pub fn pull_error(&self, wanted: &str) -> Option<&str> {
        let is_hit = |image: &String| full_image_name(image) == full_image_name(wanted);
        let error = self
            .pull_errors
            .iter()
            .rfind(|(image, _)| image.as_ref().is_none_or(is_hit));
        error.map(|(_, message)| message.as_str())
    }

    pub fn sandbox_error(&self) -> Option<&str> {
        self.sandbox_error.as_deref()
    }
}
