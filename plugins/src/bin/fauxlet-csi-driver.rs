//! The CSI driver as a program.

use std::process::ExitCode;

use clap::Parser;
use fauxlet_plugins::csi::{Controller, CsiDriver, Storage};
use fauxlet_plugins::program::{self, ProgramError, dns_name, pair};

/// A CSI driver for volumes that hold nothing. One socket serves its node and its controller
#[derive(Parser)]
#[command(name = "fauxlet-csi-driver", version)]
struct Flags {
    /// The name of the driver
    #[arg(long, default_value = "csi.fauxlet.dev", value_parser = dns_name)]
    name: String,
    /// The node that the driver runs on
    #[arg(long, env = "NODE_NAME", value_name = "NAME", value_parser = dns_name)]
    node_name: String,
    #[command(flatten)]
    root: program::RootFlag,
    /// How many volumes may be attached to the node; 0 is no limit
    #[arg(long, value_name = "N", default_value_t = 0)]
    max_volumes: u32,
    /// A label that says where the node is
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    topology: Vec<(String, String)>,
}

async fn serve(flags: Flags) -> Result<(), ProgramError> {
    let storage = Storage::new(&flags.name, |_, misuse| tracing::warn!("{misuse}"));
    let controller = Controller {
        storage: storage.clone(),
        only_node: Some(flags.node_name.clone()),
    };
    let driver = CsiDriver {
        storage,
        node: flags.node_name,
        max_volumes: flags.max_volumes,
        topology: flags.topology.into_iter().collect(),
    };
    let sockets = flags.root.sockets()?;
    let server = driver.serve(sockets.clone(), Some(controller));
    program::serve_until_stopped(server, &sockets, &CsiDriver::sockets(&flags.name)).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    program::run(serve(Flags::parse())).await
}
