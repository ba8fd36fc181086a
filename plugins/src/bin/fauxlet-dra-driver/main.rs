//! The DRA driver as a program.

mod cluster;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use clap::{ArgAction, Parser};
use fauxlet_plugins::dra::{Alike, Attribute, Config, DraDriver, Version};
use fauxlet_plugins::program::{self, ProgramError, dns_name, pair};
use fauxlet_proto::paths::DEFAULT_CDI;

use cluster::Cluster;

/// A Kubernetes DRA driver for devices that do not exist
#[derive(Parser)]
#[command(name = "fauxlet-dra-driver", version)]
struct Flags {
    /// The name of the driver and of its DeviceClass
    #[arg(long, default_value = "gpu.example.com", value_parser = dns_name)]
    name: String,
    /// The node that the driver runs on
    #[arg(long, env = "NODE_NAME", value_name = "NAME", value_parser = dns_name)]
    node_name: String,
    /// The cluster [default: $KUBECONFIG, ~/.kube/config, or the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    #[command(flatten)]
    common: program::CommonFlags,
    /// Where to write CDI specs
    #[arg(long, value_name = "DIR", default_value = DEFAULT_CDI)]
    cdi_dir: PathBuf,
    /// An attribute of every device: true, false, a whole number or text; the prefixes
    /// "version:" and "string:" choose those types
    #[arg(long, value_name = "NAME=VALUE", value_parser = attribute)]
    attribute: Vec<(String, Attribute)>,
    /// A capacity of every device, as memory=80Gi
    #[arg(long, value_name = "NAME=QUANTITY", value_parser = pair)]
    capacity: Vec<(String, String)>,
    /// The extended resource that the DeviceClass backs
    #[arg(long, value_name = "RESOURCE")]
    extended_resource: Option<String>,
    /// A label for the ResourceSlices and the DeviceClass
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair)]
    label: Vec<(String, String)>,
    /// Whether a repeated prepare writes the claim's CDI spec again
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set)]
    rewrite_cdi: bool,
    /// The versions of the kubelet's DRA API to serve, the preferred one first
    #[arg(
        long,
        value_name = "VERSION,...",
        value_delimiter = ',',
        default_value = "v1,v1beta1"
    )]
    api_versions: Vec<Version>,
}

fn attribute(text: &str) -> Result<(String, Attribute), &'static str> {
    let (name, value) = pair(text)?;
    let value = match (value.split_once(':'), value.parse(), value.parse()) {
        (Some(("version", version)), ..) => Attribute::Version(version.to_owned()),
        (Some(("string", text)), ..) => Attribute::String(text.to_owned()),
        (_, Ok(truth), _) => Attribute::Bool(truth),
        (_, _, Ok(number)) => Attribute::Int(number),
        _ => Attribute::String(value),
    };
    Ok((name, value))
}

async fn serve(flags: Flags) -> Result<(), ProgramError> {
    let (name, node) = (&flags.name, &flags.node_name);
    let devices = Alike {
        seed: format!("{node}/{name}"),
        count: flags.common.count,
        attributes: flags.attribute.into_iter().collect(),
        capacity: flags.capacity.into_iter().collect(),
    };
    let mut config = Config {
        labels: flags.label.into_iter().collect(),
        rewrite_cdi: flags.rewrite_cdi,
        versions: flags.api_versions,
        ..Config::new(name, node, devices, flags.cdi_dir)
    };
    config.classes[0].extended_resource = flags.extended_resource;
    let driver = DraDriver::new(config);
    flags.common.apply(driver.devices())?;
    let sockets = flags.common.root.sockets()?;
    let cluster = Cluster::connect(flags.kubeconfig.as_deref(), node, name).await?;
    let own = [driver.registration_socket(), driver.socket()];
    let server = driver.serve(sockets.clone(), Arc::new(cluster));
    program::serve_until_stopped(server, &sockets, &own).await
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    program::run(serve(Flags::parse())).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attribute_takes_the_type_that_it_looks_like() {
        for (text, expected) in [
            ("a=true", Attribute::Bool(true)),
            ("a=-3", Attribute::Int(-3)),
            ("a=b=c:d", Attribute::String("b=c:d".into())),
            ("a=string:7", Attribute::String("7".into())),
            ("a=version:1.2.3", Attribute::Version("1.2.3".into())),
        ] {
            assert_eq!(attribute(text), Ok(("a".into(), expected)));
        }
        assert!(attribute("=1").is_err());
    }
}
