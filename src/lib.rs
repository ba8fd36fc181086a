//! A kubelet without the containers.

mod api;
mod cli;
mod cluster;
mod config;
mod control_plane;
mod fleet;
mod host;
mod http;
mod kubelet;
mod process;
mod scenario;

pub use cli::main;
