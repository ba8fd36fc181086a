//! A kubelet without the containers.

mod chaos;
mod cli;
mod client_config;
mod cluster;
mod control_plane;
mod durable;
mod explore;
mod fleet;
mod gate;
mod history;
mod host;
mod http;
mod http_client;
mod kubelet_api;
mod memory;
mod process;
mod report;
mod scenario;
mod temporary;
mod testing;

pub use cli::main;
pub use testing::{Cluster, Error, FaultId};
pub use {k8s_openapi, kube};
