//! End-to-end tests: the `fauxlet` binary under a real control plane, a module per topic.

mod adoption;
mod cli;
mod dashboard;
mod devices;
mod explore;
mod faults;
mod fleets;
mod history;
mod http_api;
mod http_guards;
mod kind;
mod kubeconfigs;
mod kubelet_api;
mod lifecycle;
mod long;
mod manual;
mod overview;
mod ownership;
mod pods;
mod resilience;
mod rust_api;
mod saved_files;
mod scenarios;
mod shards;
mod volumes;
mod workloads;
