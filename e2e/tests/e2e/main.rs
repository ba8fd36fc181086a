//! End-to-end tests: the `fauxlet` binary under a real control plane, a module per topic.

mod faults;
mod resilience;
mod rust_api;
mod scenarios;
