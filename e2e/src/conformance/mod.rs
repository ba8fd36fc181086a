//! The conformance suite: cases that run unchanged against a real kubelet and against fauxlet.
//!
//! A case is a file under `conformance/cases`; [`Case`] and `step.rs` give its format. The `record`
//! program writes what a real kubelet answers to `conformance/recorded`, and the `conformance` test
//! holds fauxlet to that. A case observes only states that last, since fauxlet acts at once where a
//! kubelet polls, and so publishes fewer states on the way.

mod api;
mod case;
mod condition;
mod diff;
mod normalize;
mod plugins;
mod real;
mod runner;
mod simulated;
mod step;
mod subject;
mod target;

pub use case::Case;
pub use real::record;
pub use simulated::replay;
