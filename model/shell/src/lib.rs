//! A shell and its common utilities in virtual time. It starts no process and touches no file.
//!
//! A [`System`] holds the containers and volumes of one pod. Start containers in it, and call
//! [`System::advance`] at [`System::deadline`] and before you look at anything. A loop that can
//! only ever write to the log sets no deadline, and catches up when it is next advanced.

#![expect(
    missing_docs,
    reason = "only the model uses it, and a comment must say more than a name"
)]

mod arithmetic;
mod builtins;
mod command;
mod container;
mod expand;
mod files;
mod limits;
mod log;
mod loops;
mod parse;
mod pattern;
mod process;
mod redirect;
mod schedule;
mod step;
mod system;
#[cfg(test)]
mod tests;
mod tree;
mod turn;
mod utilities;
mod variables;
mod wait;

pub use command::{is_known, is_shell};
pub use container::{Outcome, REMARK, Setup, not_run};
pub use files::{File, Mount};
pub use log::Log;
pub use system::System;
pub use variables::Layer;

/// The time since the Unix epoch.
pub type Time = std::time::Duration;
