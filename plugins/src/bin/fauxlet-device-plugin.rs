//! The device plugin as a program.

use std::process::ExitCode;

use clap::Parser;
use fauxlet_plugins::device_plugin::{Config, DevicePlugin};
use fauxlet_plugins::program::{self, ProgramError};

/// A Kubernetes device plugin for devices that do not exist
#[derive(Parser)]
#[command(name = "fauxlet-device-plugin", version)]
struct Flags {
    /// The extended resource; its last part names the devices, as gpu-0
    #[arg(long, default_value = "nvidia.com/gpu", value_parser = resource)]
    resource: String,
    #[command(flatten)]
    common: program::CommonFlags,
    /// Split the devices evenly over this many NUMA nodes; with 0 they have no topology
    #[arg(long, value_name = "COUNT", default_value_t = 0)]
    numa_nodes: u32,
    /// Ask for PreStartContainer calls
    #[arg(long)]
    pre_start: bool,
    /// Offer GetPreferredAllocation
    #[arg(long)]
    preferred_allocation: bool,
}

/// The kubelet judges the rest, and its refusal is logged.
fn resource(text: &str) -> Result<String, &'static str> {
    match text.split_once('/') {
        Some((domain, name)) if !domain.is_empty() && !name.is_empty() => Ok(text.to_owned()),
        _ => Err("expected DOMAIN/NAME, as nvidia.com/gpu"),
    }
}

async fn serve(flags: Flags) -> Result<(), ProgramError> {
    let plugin = DevicePlugin::new(Config {
        resource: flags.resource,
        count: flags.common.count,
        numa_nodes: flags.numa_nodes,
        pre_start: flags.pre_start,
        preferred_allocation: flags.preferred_allocation,
        placement: Vec::new(),
    });
    flags.common.apply(plugin.devices())?;
    let sockets = flags.common.root.sockets()?;
    let own = [plugin.socket()];
    program::serve_until_stopped(plugin.serve(sockets.clone()), &sockets, &own).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    program::run(serve(Flags::parse())).await
}
