//! The scripted-test runner.
//!
//! [`Scenario::load`] checks a file with no cluster. [`run_case`] gives one of its cases a cluster
//! and a fleet, carries out the steps and cleans up.

mod expect;
mod file;
mod jsonpath;
mod junit;
mod outcome;
mod run;
mod typing;
mod words;

pub use file::{Action, Case, Scenario, find};
pub use junit::junit;
pub use outcome::{Cause, Failure, Outcome, Verdict};
pub use run::{Narration, Observed, Probe, Sent, Settings, probe_case, run_case};
