//! End-to-end tests: the `fauxlet` binary under a real control plane, a module per topic.

mod adoption;
mod cli;
mod faults;
mod http_api;
mod http_guards;
mod lifecycle;
mod resilience;
mod rust_api;
mod scenarios;
