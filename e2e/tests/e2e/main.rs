//! End-to-end tests: the `fauxlet` binary under a real control plane, a module per topic.

mod rust_api;
mod scenarios;
