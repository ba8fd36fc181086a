//! Why a container does not start.

use crate::api::Time;

pub struct StartFailure {
    pub reason: &'static str,
    pub message: String,
    /// What follows `Error: ` in the event, if there is one.
    pub event: Option<String>,
    /// Unset, the usual wait after an error.
    pub retry: Option<Time>,
}

impl StartFailure {
    pub fn new(reason: &'static str, message: String) -> Self {
        Self {
            reason,
            event: Some(message.clone()),
            message,
            retry: None,
        }
    }

    pub fn of_image(reason: &'static str, message: String) -> Self {
        Self {
            reason,
            event: Some(reason.to_owned()),
            message,
            retry: None,
        }
    }

    pub fn of_config(message: String) -> Self {
        Self::new("CreateContainerConfigError", message)
    }
}
