//! `fauxlet up` and `fauxlet run`: a fleet and its API, until a signal.

use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, value_parser};
use fauxlet_formats::limits::{MAX_DEVICES, MAX_GPUS, MAX_NODES};
use fauxlet_formats::{
    ADOPTED_POOL, AdoptRule, AdoptSelector, Fleet, GpuApi, GpuModel, Gpus, Shard, Version, names,
};
use fauxlet_model::KUBELET_PORT;
use http::uri::Authority;
use strum::VariantNames;
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::client::TokenArgs;
use super::history::HistoryArgs;
use super::output::remark;
use super::registry::{DEFAULT_NAME, Listing};
use super::signals::Signals;
use super::{CommandError, DEFAULT_ADDRESS, detach, progress};
use crate::fleet::{self, KubeletApi, Membership, Options, Running, Target, URL_FILE};
use crate::history;
use crate::http::{Api, Token};

/// The fleet of a start with no arguments.
const DEFAULT_NODES: u32 = 3;
const DEFAULT_GPUS: u32 = 8;

/// A second signal gives up on a clean stop, unless it comes within this time of the first.
const ECHO_TIME: Duration = Duration::from_secs(1);

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet up                                    three nodes with eight GPUs each
  fauxlet up --nodes 100 --dra-gpus 8 --gpu-model h100
  fauxlet up -f fleet.yaml --dir ./cluster      a second start resumes
  fauxlet up --kubernetes 1.29.4 --listen 127.0.0.1:0")]
pub struct UpArgs {
    #[command(flatten)]
    fleet: FleetArgs,
    /// The control plane's version, from 1.18 on [default: the fleet file's, else 1.34]
    #[arg(long, value_name = "VERSION")]
    kubernetes: Option<Version>,
    /// A folder with etcd and the Kubernetes binaries [default: installed into the cache]
    #[arg(long, value_name = "DIR")]
    bin_dir: Option<PathBuf>,
}

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  fauxlet run --nodes 50 --gpus 8               on the current context
  fauxlet run -f fleet.yaml --context kind-kind --name ci
  fauxlet run -f fleet.yaml --shard 0/3         a third of the fleet
  fauxlet run --adopt kwok                      plays an autoscaler's nodes, in KWOK's place")]
pub struct RunArgs {
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    cluster: ClusterArgs,
    /// Leave out the taint fauxlet.dev/node=fake:NoSchedule, so that any pod can land on the nodes
    #[arg(long)]
    no_taint: bool,
    /// Play only part I, counted from 0, of a fleet that N processes share
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Where other shards reach this one, as IP or IP:PORT [default: from --listen and the route to the cluster]
    #[arg(long, value_name = "ADDR", requires = "shard", value_parser = advertised)]
    advertise: Option<SocketAddr>,
    /// Serve logs and metrics at this IP or IP:PORT [default port: 10250]
    #[arg(long, value_name = "ADDR", value_parser = kubelet_address)]
    kubelet_api: Option<SocketAddr>,
    /// Where the API server reaches that, as HOST or HOST:PORT, if not at the address that is bound
    #[arg(long, value_name = "ADDR", requires = "kubelet_api")]
    kubelet_api_advertise: Option<Authority>,
}

/// An existing cluster.
#[derive(Args, Debug)]
pub struct ClusterArgs {
    /// The cluster [default: KUBECONFIG, else ~/.kube/config, else the pod's service account]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
}

#[derive(Args, Debug)]
struct FleetArgs {
    /// A fleet file, in YAML or JSON
    #[arg(short, long, value_name = "FLEET", conflicts_with_all = ["nodes", "gpus", "dra_gpus", "gpu_model"])]
    file: Option<PathBuf>,
    /// One pool, named node, of so many nodes [default: 3, or 0 with --adopt]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_NODES)))]
    nodes: Option<u32>,
    /// So many nvidia.com/gpu on each node, behind a device plugin
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_DEVICES)))]
    gpus: Option<u32>,
    /// So many GPUs on each node, behind the DRA driver gpu.example.com
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(MAX_DEVICES)))]
    dra_gpus: Option<u32>,
    /// Makes those GPUs NVIDIA's, with its labels and its plugin or driver [default: 8 of them, behind the plugin]
    #[arg(long, value_name = "MODEL", value_parser = PossibleValuesParser::new(GpuModel::VARIANTS).try_map(|it| it.parse::<GpuModel>()))]
    gpu_model: Option<GpuModel>,
    /// Play the Nodes that others create: kwok, a label selector, or both, as kwok,zone=a
    #[arg(long, value_name = "SELECTOR")]
    adopt: Option<AdoptSelector>,
    /// The fleet's name, which marks the nodes that it owns [default: the fleet file's, else default]
    #[arg(long, value_parser = fleet_name)]
    name: Option<String>,
    /// A folder to keep state in and to resume from [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// The API's address. Port 0 takes a free one, and any address but loopback needs a token [default: 127.0.0.1:10280]
    #[arg(long, value_name = "ADDR", value_parser = address)]
    listen: Option<SocketAddr>,
    /// Return once the fleet is ready, and leave it running until `fauxlet down`
    #[arg(short, long)]
    detach: bool,
    /// Marks the process that `--detach` leaves.
    #[arg(long, hide = true)]
    serve_detached: bool,
    #[command(flatten)]
    token: TokenArgs,
    /// Makes random times and choices repeatable [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    history: HistoryArgs,
}

pub fn fleet_name(text: &str) -> Result<String, String> {
    names::short_name(text).map(|()| text.to_owned())
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let found = text
        .to_socket_addrs()
        .ok()
        .and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or_else(|| format!("write it as HOST:PORT, such as {DEFAULT_ADDRESS}"))
}

/// Port 0 stands for the port that the API listens on.
fn advertised(text: &str) -> Result<SocketAddr, String> {
    ip_and_port(text, 0)
}

fn kubelet_address(text: &str) -> Result<SocketAddr, String> {
    ip_and_port(text, KUBELET_PORT)
}

fn ip_and_port(text: &str, default_port: u16) -> Result<SocketAddr, String> {
    let address = text
        .parse()
        .or(text.parse().map(|ip| SocketAddr::new(ip, default_port)));
    address.map_err(|_| "write it as IP or IP:PORT, such as 10.0.0.5".to_owned())
}

impl UpArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let signals = Signals::catch()?;
        let mut fleet = self.fleet.fleet()?;
        // In the fleet, so that it is checked like the file's and a second start remembers it.
        fleet.control_plane.kubernetes = self.kubernetes.or(fleet.control_plane.kubernetes);
        let target = |_, _| Target::Up {
            kubernetes: None,
            bin_dir: self.bin_dir,
        };
        self.fleet.serve(signals, fleet, target, false).await
    }
}

impl RunArgs {
    pub async fn run(self) -> Result<(), CommandError> {
        let signals = Signals::catch()?;
        let fleet = self.fleet.fleet()?;
        let advertised = self.kubelet_api_advertise.as_ref();
        if advertised.is_none() && self.kubelet_api.is_some_and(|it| it.ip().is_unspecified()) {
            return Err(CommandError::Input(
                "--kubelet-api: the nodes announce it, so give the IP at which the cluster reaches this machine, or add --kubelet-api-advertise".to_owned(),
            ));
        }
        let kubelet_api = self.kubelet_api.map(|bound| KubeletApi {
            bound,
            host: advertised.map(|it| it.host().trim_matches(['[', ']']).to_owned()),
            port: advertised.and_then(Authority::port_u16),
        });
        let ClusterArgs {
            kubeconfig,
            context,
        } = self.cluster;
        let target = |bound: SocketAddr, token: Option<Token>| Target::Existing {
            kubeconfig,
            context,
            kubelet_api,
            membership: self.shard.map(|shard| Membership {
                shard,
                address: match self.advertise {
                    Some(given) if given.port() == 0 => SocketAddr::new(given.ip(), bound.port()),
                    given => given.unwrap_or(bound),
                },
                token: token.map(Token::into_secret),
            }),
        };
        self.fleet
            .serve(signals, fleet, target, !self.no_taint)
            .await
    }
}

impl FleetArgs {
    fn fleet(&self) -> Result<Fleet, CommandError> {
        let mut files = self.file.iter().chain(&self.token.token_file);
        if let Some(pipe) =
            files.find(|it| self.detach && it.exists() && (!it.is_file() || it.starts_with("/dev")))
        {
            let message = format!(
                "{}: with --detach it is read twice, so it must be a plain file",
                pipe.display()
            );
            return Err(CommandError::Input(message));
        }
        let of_model = self
            .gpu_model
            .filter(|_| self.dra_gpus.is_none())
            .map(|_| DEFAULT_GPUS);
        let counts = [self.nodes, self.gpus.or(of_model), self.dra_gpus];
        let mut fleet = match (&self.file, counts) {
            (Some(file), _) => Fleet::load(file)?,
            (None, [None, None, None]) => {
                let last = self.dir.as_deref().map(fleet::last_fleet).transpose()?;
                last.flatten().unwrap_or_else(|| match self.adopt {
                    Some(_) => Fleet::default(),
                    None => Fleet::from_counts(DEFAULT_NODES, DEFAULT_GPUS, 0),
                })
            }
            (None, [nodes, gpus, dra_gpus]) => Fleet::from_counts(
                nodes.unwrap_or(if self.adopt.is_some() {
                    0
                } else {
                    DEFAULT_NODES
                }),
                gpus.unwrap_or(0),
                dra_gpus.unwrap_or(0),
            ),
        };
        if let (Some(model), [pool]) = (self.gpu_model, &mut fleet.pools[..]) {
            pool.gpus = Some(match counts {
                [_, Some(count @ 1..=MAX_GPUS), None] => {
                    Gpus::new(model, count, GpuApi::DevicePlugin)
                }
                [_, None, Some(count @ 1..=MAX_GPUS)] => Gpus::new(model, count, GpuApi::Dra),
                _ => {
                    return Err(CommandError::Input(format!(
                        "--gpu-model goes with one of --gpus and --dra-gpus, from 1 to {MAX_GPUS}"
                    )));
                }
            });
            (pool.device_plugins, pool.dra_drivers) = Default::default();
        }
        fleet.name = self.name.clone().unwrap_or(fleet.name);
        if let Some(selector) = self.adopt.clone()
            && fleet.adopt.iter().all(|rule| rule.selector != selector)
        {
            let of_flags = fleet.pools.first().filter(|_| counts != [None; 3]);
            let pool = of_flags.map_or(ADOPTED_POOL, |pool| &pool.name).to_owned();
            fleet.add_adoption(AdoptRule { selector, pool });
        }
        Ok(fleet)
    }

    async fn serve(
        self,
        mut signals: Signals,
        fleet: Fleet,
        target: impl FnOnce(SocketAddr, Option<Token>) -> Target,
        taint: bool,
    ) -> Result<(), CommandError> {
        if self.detach && !self.serve_detached {
            return detach::start(&fleet.name, signals).await;
        }
        crate::cluster::heed_load();
        let log = self
            .serve_detached
            .then(|| detach::log_of(&fleet.name))
            .transpose()?;
        let began = Instant::now();
        let token = self.token.read()?;
        let (listener, bound) = self.listen(&fleet.name, token.is_some()).await?;
        let (target, address) = (target(bound, token.clone()), on_this_machine(bound));
        let (api, is_up) = (Api::new(token), matches!(target, Target::Up { .. }));
        let _server = AbortOnDropHandle::new(tokio::spawn(api.clone().serve(listener)));
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        let start = Running::start(Options {
            fleet,
            target,
            dir: self.dir,
            taint,
            seed,
            name_prefix: String::new(),
            history: history::Options {
                size: self.history.history_size,
                ..Default::default()
            },
        });
        let fleet = tokio::select! {
            biased;
            () = signals.next() => return Ok(()),
            started = start => Arc::new(started?),
        };
        api.attach(fleet.clone());
        let registration = listing(&fleet, is_up, address, log.clone()).register();
        let live = async {
            // In the foreground a fleet can do without, as in a pod with no home.
            if let (Err(error), true) = (&registration, self.detach) {
                return Err(CommandError::Environment(format!(
                    "--detach: cannot list the fleet: {error}"
                )));
            }
            publish(fleet.dir(), address)?;
            progress::until_ready(&fleet).await;
            progress::welcome(&fleet, address, taint, began.elapsed(), self.detach);
            log.as_deref().map(detach::let_go).transpose()?;
            std::future::pending().await
        };
        let outcome = tokio::select! {
            biased;
            () = signals.next() => Ok(()),
            error = fleet.failed() => Err(error.into()),
            outcome = live => outcome,
        };
        let stopped = stop(&fleet, &mut signals).await;
        // A detached fleet that has failed stays listed, so that `down` can tell why.
        let has_failed =
            stopped.is_err() || outcome.is_err() && log.as_deref().is_some_and(Path::exists);
        match registration {
            Ok(registration) if !has_failed => {
                log.inspect(|it| _ = fs::remove_file(it));
                registration.end();
            }
            // Its lock must last until the error is in the log.
            failed => std::mem::forget(failed),
        }
        outcome.and(stopped)
    }

    /// Binds the API's port.
    async fn listen(
        &self,
        name: &str,
        has_token: bool,
    ) -> Result<(TcpListener, SocketAddr), CommandError> {
        let usual = address(DEFAULT_ADDRESS).map_err(CommandError::Input)?;
        // One with a name is found by that, and leaves the usual port to the one that has none.
        let takes_any =
            name != DEFAULT_NAME && (self.detach || std::net::TcpListener::bind(usual).is_err());
        let wanted = self.listen.unwrap_or(SocketAddr::new(
            usual.ip(),
            if takes_any { 0 } else { usual.port() },
        ));
        if !has_token && !wanted.ip().is_loopback() {
            return Err(CommandError::Input(format!(
                "--listen {wanted} lets other machines break the fleet, so it needs a token; \
                 set FAUXLET_TOKEN or pass --token-file"
            )));
        }
        let failed = |error: std::io::Error| {
            let advice = match error.kind() {
                std::io::ErrorKind::AddrInUse => {
                    "another fauxlet may be running; stop it, or choose"
                }
                _ => "choose",
            };
            CommandError::Environment(format!(
                "cannot listen on {wanted}: {error}; {advice} another address with --listen (port 0 takes a free one)"
            ))
        };
        let listener = TcpListener::bind(wanted).await.map_err(failed)?;
        let bound = listener.local_addr().map_err(failed)?;
        Ok((listener, bound))
    }
}

fn listing(fleet: &Running, is_up: bool, address: SocketAddr, log: Option<PathBuf>) -> Listing {
    // `down` may run with another environment.
    let has_context = |it: &PathBuf| {
        kube::config::Kubeconfig::read_from(it)
            .is_ok_and(|it| it.contexts.iter().any(|it| it.name == fleet.context()))
    };
    let of_environment =
        || std::env::split_paths(&std::env::var_os("KUBECONFIG")?).find(has_context);
    let kubeconfig = fleet
        .kubeconfig()
        .map(Path::to_owned)
        .or_else(of_environment);
    Listing {
        name: fleet.name().to_owned(),
        command: if is_up { "up" } else { "run" }.to_owned(),
        pid: std::process::id(),
        url: format!("http://{address}"),
        dir: fleet.dir().to_owned(),
        is_temporary: fleet.is_temporary(),
        kubeconfig: kubeconfig.and_then(|it| std::path::absolute(it).ok()),
        context: fleet.context().to_owned(),
        owner: fleet.owner().to_owned(),
        log,
    }
}

/// Where a client on this machine finds an API.
fn on_this_machine(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }
    address
}

/// Writes the API's URL into the fleet's folder in one step, since a script may be polling for it.
fn publish(dir: &Path, address: SocketAddr) -> Result<(), CommandError> {
    let path = dir.join(URL_FILE);
    let new = path.with_extension("new");
    fs::write(&new, format!("http://{address}\n"))
        .and_then(|()| fs::rename(&new, &path))
        .map_err(|error| {
            CommandError::Environment(format!("cannot write {}: {error}", path.display()))
        })
}

async fn stop(fleet: &Running, signals: &mut Signals) -> Result<(), CommandError> {
    let _ = fs::remove_file(fleet.dir().join(URL_FILE));
    remark("Stopping.");
    let impatience = async {
        // `make`, `timeout` and shells pass one signal on at once, so a quick second is an echo.
        let _ = tokio::time::timeout(ECHO_TIME, async {
            loop {
                signals.next().await
            }
        })
        .await;
        signals.next().await;
    };
    tokio::select! {
        stopped = fleet.shutdown() => Ok(stopped?),
        () = impatience => Err(CommandError::Environment(format!(
            "stopped before it had cleaned up; {} removes what is left in a cluster",
            fleet.clean_command()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use serde_json::json;

    use super::*;

    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        fleet: FleetArgs,
    }

    #[test]
    fn adopting_keeps_the_pools_of_the_last_start() {
        let dir = tempfile::tempdir().unwrap();
        let start = |flags: &[&str]| {
            let args = ["run", "--dir", dir.path().to_str().unwrap()];
            let flags = Flags::parse_from(args.iter().chain(flags));
            let fleet = flags.fleet.fleet().ok().unwrap();
            let state = json!({
                "format": 1, "fleet": "default", "command": "run", "file": fleet, "pools": {}, "leaving": [],
            });
            fs::write(dir.path().join("fauxlet.json"), state.to_string()).unwrap();
            let pools = fleet.pools.iter();
            let pools = pools.map(|pool| format!("{}={}", pool.name, pool.count));
            let rules = fleet.adopt.iter().map(|rule| format!("as {}", rule.pool));
            pools.chain(rules).collect::<Vec<_>>()
        };
        assert_eq!(start(&["--adopt", "kwok"]), ["adopted=0", "as adopted"]);
        assert_eq!(start(&["--nodes", "2"]), ["node=2"]);
        for _ in 0..2 {
            assert_eq!(
                start(&["--adopt", "kwok"]),
                ["node=2", "adopted=0", "as adopted"]
            );
        }
        assert_eq!(
            start(&["--adopt", "kwok", "--gpus", "1"]),
            ["node=0", "as node"]
        );
        assert_eq!(start(&["--adopt", "kwok"]), ["node=0", "as node"]);
    }
}
