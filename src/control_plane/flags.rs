//! The command line of each component.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::time::Duration;

use fauxlet_formats::ComponentSettings;

use super::folder::{ETCD_DATA, Folder};
use super::pki::{self, Pki};
use super::{Options, egress, etcd};

/// Requests a second, for the scheduler and each controller. Their defaults of 50 and 20 would cap
/// any large run; this is more than an API server on one machine answers.
pub const CLIENT_QPS: u32 = 5000;

/// With a /24 for each node, that is 32,768 nodes.
const POD_NETWORK: &str = "10.128.0.0/9";
const SERVICE_NETWORK: &str = "10.96.0.0/16";

/// fauxlet's own flags for one component.
#[derive(Default)]
pub struct Flags(Vec<(&'static str, OsString)>);

impl Flags {
    fn set(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.0.push((name, value.as_ref().to_owned()));
        self
    }

    fn set_if(self, condition: bool, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        if condition {
            self.set(name, value)
        } else {
            self
        }
    }

    /// Appends the user's arguments. A flag that they name is left out, because a repeated list
    /// flag would add to ours. Feature gates and APIs are meant to add up, and the last word wins.
    pub fn with(self, args: &[String]) -> Vec<OsString> {
        let kept = |name| [GATES, APIS].contains(&name) || value_of(args, name).is_none();
        let ours = self.0.into_iter().filter(|(name, _)| kept(*name));
        ours.map(|(name, value)| [format!("--{name}=").into(), value].into_iter().collect())
            .chain(args.iter().map(OsString::from))
            .collect()
    }
}

/// Each value of `--name=value` or `--name value` among a user's arguments.
pub fn values_of<'a>(args: &'a [String], name: &str) -> impl DoubleEndedIterator<Item = &'a str> {
    args.iter().enumerate().filter_map(move |(index, arg)| {
        match arg.strip_prefix("--")?.strip_prefix(name)? {
            "" => Some(args.get(index + 1).map_or("", String::as_str)),
            rest => rest.strip_prefix('='),
        }
    })
}

/// The last of them, which is the one that counts.
pub fn value_of<'a>(args: &'a [String], name: &str) -> Option<&'a str> {
    values_of(args, name).next_back()
}

pub const GATES: &str = "feature-gates";
/// From 1.31 on it may stand before a gate's name, and must then stand before all of a component's.
pub const GATE_PREFIX: &str = "kube:";
const APIS: &str = "runtime-config";

/// The flag for how long a node may be silent.
pub const GRACE_PERIOD: &str = "node-monitor-grace-period";

/// What the flags are made from.
pub struct Context<'a> {
    pub options: &'a Options,
    pub folder: &'a Folder,
    pub pki: &'a Pki,
    /// APIs to serve that are off by default.
    pub apis: BTreeSet<&'static str>,
    /// Whether to turn off `WatchList`, for an etcd that is too old for it.
    pub without_watch_list: bool,
}

impl Context<'_> {
    pub fn etcd(&self) -> Flags {
        let client = format!("unix://{}", etcd::CLIENT_SOCKET);
        let peer = format!("unix://{}", etcd::PEER_SOCKET);
        Flags::default()
            .set("data-dir", self.folder.join(ETCD_DATA))
            .set("listen-client-urls", &client)
            .set("advertise-client-urls", &client)
            .set("listen-peer-urls", &peer)
            .set("initial-advertise-peer-urls", &peer)
            .set("initial-cluster", format!("default={peer}"))
            .set("enable-grpc-gateway", "false")
            // Writes still reach the kernel before they are confirmed, so a kill loses none.
            .set_if(!self.options.durable, "unsafe-no-fsync", "true")
            // A lone member waits out an election before it serves.
            .set("heartbeat-interval", "20")
            .set("election-timeout", "100")
            .set("quota-backend-bytes", (8_u64 << 30).to_string())
    }

    pub fn api_server(&self, port: u16, etcd_socket: &Path) -> Flags {
        let pki = self.pki;
        let apis = Vec::from_iter(self.apis.iter().map(|api| format!("{api}=true")));
        let off = self.without_watch_list.then_some("WatchList");
        let flags = self
            .server(port, &self.options.settings.api_server, off)
            .set_if(!apis.is_empty(), APIS, apis.join(","))
            .set_if(self.before(24), "insecure-port", "0")
            .set("advertise-address", "127.0.0.1")
            // An Endpoints object may not hold a loopback address.
            .set("endpoint-reconciler-type", "none")
            .set("service-cluster-ip-range", SERVICE_NETWORK)
            .set("etcd-servers", format!("unix://{}", etcd_socket.display()))
            .set("authorization-mode", "Node,RBAC")
            .set("enable-admission-plugins", "NodeRestriction")
            .set("allow-privileged", "true")
            .set("max-requests-inflight", "3000")
            .set("max-mutating-requests-inflight", "1000")
            .set(
                "service-account-issuer",
                "https://kubernetes.default.svc.cluster.local",
            )
            .set(
                "service-account-key-file",
                pki.public_key(pki::SERVICE_ACCOUNTS),
            )
            .set(
                "service-account-signing-key-file",
                pki.key(pki::SERVICE_ACCOUNTS),
            )
            .set(
                "kubelet-client-certificate",
                pki.certificate(pki::KUBELET_CLIENT),
            )
            .set("kubelet-client-key", pki.key(pki::KUBELET_CLIENT))
            .set(
                "egress-selector-config-file",
                self.folder.join(egress::CONFIG),
            )
            // A node's host name resolves nowhere.
            .set(
                "kubelet-preferred-address-types",
                "InternalIP,ExternalIP,Hostname",
            );
        self.aggregation(flags)
    }

    fn aggregation(&self, flags: Flags) -> Flags {
        let pki = self.pki;
        flags
            .set("proxy-client-cert-file", pki.certificate(pki::FRONT_PROXY))
            .set("proxy-client-key-file", pki.key(pki::FRONT_PROXY))
            .set(
                "requestheader-client-ca-file",
                pki.certificate(pki::FRONT_PROXY_CA),
            )
            .set("requestheader-allowed-names", pki::FRONT_PROXY.user)
            .set("requestheader-username-headers", "X-Remote-User")
            .set("requestheader-group-headers", "X-Remote-Group")
            .set("requestheader-extra-headers-prefix", "X-Remote-Extra-")
            // No kube-proxy gives a Service's cluster IP any meaning.
            .set("enable-aggregator-routing", "true")
    }

    pub fn scheduler(&self, port: u16, kubeconfig: &Path, config: Option<&Path>) -> Flags {
        let flags = self.client(port, &self.options.settings.scheduler, kubeconfig);
        match config {
            Some(config) => flags.set("config", config),
            None => connection(flags, kubeconfig),
        }
    }

    pub fn controller_manager(&self, port: u16, kubeconfig: &Path) -> Flags {
        let (pki, options) = (self.pki, self.options);
        let client = self.client(port, &options.settings.controller_manager, kubeconfig);
        let flags = connection(client, kubeconfig)
            .set("root-ca-file", pki.certificate(pki::CLUSTER_CA))
            .set(
                "service-account-private-key-file",
                pki.key(pki::SERVICE_ACCOUNTS),
            )
            .set(
                "cluster-signing-cert-file",
                pki.certificate(pki::CLUSTER_CA),
            )
            .set("cluster-signing-key-file", pki.key(pki::CLUSTER_CA))
            // It would create this folder under /usr.
            .set("flex-volume-plugin-dir", self.folder.join("volume-plugins"))
            .set("allocate-node-cidrs", "true")
            .set("cluster-cidr", POD_NETWORK)
            .set("service-cluster-ip-range", SERVICE_NETWORK)
            .set("node-cidr-mask-size", node_mask(options.nodes).to_string());
        match grace_period(options.lease_interval) {
            Some(grace) => flags.set(GRACE_PERIOD, format!("{}s", grace.as_secs())),
            None => flags,
        }
    }

    /// For the three Kubernetes components. The gate `off` is so unless the user says otherwise.
    fn server(&self, port: u16, own: &ComponentSettings, off: Option<&str>) -> Flags {
        let mut gates = self.options.settings.feature_gates.clone();
        if let Some(gate) = off {
            gates.entry(gate.to_owned()).or_insert(false);
        }
        let is_prefixed = values_of(&own.args, GATES).any(|list| list.contains(GATE_PREFIX));
        let prefix = if is_prefixed { GATE_PREFIX } else { "" };
        let gates = Vec::from_iter(
            gates
                .iter()
                .map(|(name, on)| format!("{prefix}{name}={on}")),
        );
        Flags::default()
            .set("bind-address", "127.0.0.1")
            .set("secure-port", port.to_string())
            .set("tls-cert-file", self.pki.certificate(pki::SERVING))
            .set("tls-private-key-file", self.pki.key(pki::SERVING))
            .set("client-ca-file", self.pki.certificate(pki::CLUSTER_CA))
            .set_if(!gates.is_empty(), GATES, gates.join(","))
    }

    /// For the two that are clients of the API server.
    fn client(&self, port: u16, own: &ComponentSettings, kubeconfig: &Path) -> Flags {
        self.server(port, own, None)
            .set_if(self.has_plain_ports(), "port", "0")
            .set("authentication-kubeconfig", kubeconfig)
            .set("authentication-skip-lookup", "true")
            .set("authorization-kubeconfig", kubeconfig)
    }

    /// Whether the API server's clients serve plain HTTP on every interface unless told not to.
    pub fn has_plain_ports(&self) -> bool {
        self.before(23)
    }

    fn before(&self, minor: u32) -> bool {
        self.options.binaries.version().minor < minor
    }
}

/// A leader that cannot renew its lease exits, so electing one would not survive an API outage.
fn connection(flags: Flags, kubeconfig: &Path) -> Flags {
    flags
        .set("kubeconfig", kubeconfig)
        .set("leader-elect", "false")
        .set("kube-api-qps", CLIENT_QPS.to_string())
        .set("kube-api-burst", CLIENT_QPS.to_string())
}

/// Halves each node's range once the fleet could not double within /24s.
fn node_mask(nodes: u32) -> u8 {
    if nodes <= 1 << 14 { 24 } else { 25 }
}

/// A node may miss as many renewals as a stock one, which renews every 10 s and has 40 s or 50 s.
pub fn grace_period(lease_interval: Duration) -> Option<Duration> {
    (lease_interval > Duration::from_secs(10)).then(|| lease_interval.saturating_mul(5))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_flag_replaces_ours_but_gates_add_up() {
        let ours = Flags::default()
            .set("mode", "Node,RBAC")
            .set("port", "1")
            .set("feature-gates", "A=true");
        let theirs = ["--mode", "Webhook", "--ports=2", "--feature-gates=B=true"];
        let args = ours.with(&theirs.map(String::from));
        assert_eq!(args[..2], ["--port=1", "--feature-gates=A=true"]);
        assert_eq!(args[2..], theirs);
    }

    #[test]
    fn only_slow_leases_lengthen_the_grace_period() {
        assert_eq!(grace_period(Duration::from_secs(10)), None);
        let grace = grace_period(Duration::from_secs(60));
        assert_eq!(grace, Some(Duration::from_secs(300)));
    }
}
