//! All traffic with the API server: one watch per kind for the process, and one writer.
//!
//! A [`Cluster`] serves the whole fleet. Each node has a [`Link`] to it, which can be cut or slowed,
//! and each lifetime of that node's kubelet has a [`Session`] on the link.

mod adoption;
mod budget;
mod cache;
mod call;
mod caller;
mod client;
mod csi_drivers;
mod csi_node;
mod events;
mod follow;
mod followers;
mod gate;
mod inbox;
mod kubeconfig;
mod lease;
mod link;
mod load;
mod node_edits;
mod objects;
mod outlet;
mod permissions;
mod presence;
mod reads;
mod removal;
mod reviews;
mod session;
mod slice;
mod slices;
mod stats;
mod table;
#[cfg(test)]
mod tests;
mod watch;
mod writer;

use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use fauxlet_formats::Version;
use fauxlet_model::api::{ApiError, Node, Pod};
use kube::config::Kubeconfig;
use serde::Deserialize;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::history::History;
use cache::Cache;
use call::{Call, parse};
use writer::Writer;

pub use adoption::LeaseHolder;
pub use follow::NodeFollower;
pub use followers::Followers;
pub use gate::Gate;
pub use link::Link;
pub use load::{crowded_answer_time, heed_load};
pub use permissions::Needs;
pub use presence::{FleetLease, Presence};
pub use removal::{ATTACHMENT_FINALIZER, Owned};
pub use reviews::{NodeAccess, User};
pub use session::Session;
pub use slice::Slice;
pub use stats::{Class, Stats};

/// How long a cluster has to give its first answer.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "found no kubeconfig; pass --kubeconfig, set KUBECONFIG, or start a cluster with `fauxlet up`"
    )]
    NoKubeconfig,
    #[error("cannot use the kubeconfig: {0}")]
    Kubeconfig(String),
    #[error("cannot set up the kubeconfig's credentials: {0}")]
    Credentials(String),
    #[error(
        "cannot reach the API server at {server}: {cause}; check that the cluster runs, or choose another with --kubeconfig or --context"
    )]
    Unreachable { server: String, cause: ApiError },
    #[error(
        "the API server at {server} refuses the kubeconfig's credentials: {cause}; log in again, or choose others with --kubeconfig or --context"
    )]
    Refused { server: String, cause: ApiError },
    #[error("the API server reports the version {0:?}, which is not one of Kubernetes")]
    Version(String),
    #[error("the kubeconfig's user lacks these permissions: {}", .0.join("; "))]
    Permissions(Vec<String>),
    #[error("another fauxlet is playing {0}")]
    Twin(String),
    #[error("cannot {action}: {cause}")]
    Request { action: String, cause: ApiError },
}

impl Error {
    /// For `map_err`: names the action that a failed request was part of.
    fn during(action: impl Into<String>) -> impl FnOnce(ApiError) -> Self {
        |cause| Self::Request {
            action: action.into(),
            cause,
        }
    }
}

/// A connection to a cluster. Clones share everything.
#[derive(Clone)]
pub struct Cluster {
    shared: Arc<Connection>,
    _stop: Arc<DropGuard>,
}

/// What handles and background tasks share. Tasks hold no [`Cluster`], so its last drop ends them.
struct Connection {
    kubeconfig: Kubeconfig,
    server: String,
    version: Version,
    has_dra: bool,
    writer: Arc<Writer>,
    cache: Cache,
    history: OnceLock<History>,
    watches: watch::Started,
    reads: reads::Reads,
    classes: slices::DeviceClasses,
    events: Arc<events::Recorder>,
    stop: CancellationToken,
}

impl Cluster {
    /// Connects by the given kubeconfig, else by `KUBECONFIG` or `~/.kube/config`, else as a pod does.
    pub async fn connect(kubeconfig: Option<&Path>, context: Option<&str>) -> Result<Self, Error> {
        let kubeconfig = kubeconfig::resolve(kubeconfig, context)?;
        let config = kubeconfig::client_config(&kubeconfig)?;
        let server = config
            .cluster_url
            .to_string()
            .trim_end_matches('/')
            .to_owned();
        let writer = Arc::new(Writer::new(config).await?);
        let discovery = tokio::time::timeout(CONNECT_TIMEOUT, discover(&writer)).await;
        let (version, has_dra) = discovery
            .unwrap_or_else(|_| Err(call::timed_out(CONNECT_TIMEOUT)))
            .map_err(|cause| match (cause.code, server.clone()) {
                (Some(401 | 403), server) => Error::Refused { server, cause },
                (_, server) => Error::Unreachable { server, cause },
            })?;
        let stop = CancellationToken::new();
        let shared = Connection {
            kubeconfig,
            server,
            version: Version::from_git_version(&version).ok_or(Error::Version(version))?,
            has_dra,
            cache: Cache::default(),
            history: OnceLock::new(),
            watches: watch::Started::default(),
            reads: reads::Reads::default(),
            classes: slices::DeviceClasses::default(),
            events: events::Recorder::start(&writer, &stop),
            writer,
            stop: stop.clone(),
        };
        Ok(Self {
            shared: Arc::new(shared),
            _stop: Arc::new(stop.drop_guard()),
        })
    }

    /// Has the watches, which must not run yet, record what they see.
    pub fn record_in(&self, history: History) {
        self.shared.history.get_or_init(|| history);
    }

    pub fn history(&self) -> History {
        self.shared.history.get().cloned().unwrap_or_default()
    }

    /// The API server's URL.
    pub fn server(&self) -> &str {
        &self.shared.server
    }

    /// The name of the kubeconfig's context.
    pub fn context(&self) -> &str {
        self.shared
            .kubeconfig
            .current_context
            .as_deref()
            .unwrap_or_default()
    }

    /// The context and the server, for a user to recognise.
    pub fn whereabouts(&self) -> String {
        format!(
            "the cluster of the context {}, at {}",
            self.context(),
            self.server()
        )
    }

    pub fn version(&self) -> Version {
        self.shared.version
    }

    /// Whether `resource.k8s.io` is served, as `v1` or `v1beta1`.
    pub fn has_dra(&self) -> bool {
        self.shared.has_dra
    }

    /// A client for traffic that is not a node's. It neither retries nor times out.
    pub fn client(&self) -> kube::Client {
        self.shared.writer.client().to_kube()
    }

    /// The kubeconfig in use: one context, one cluster and at most one user, with absolute paths.
    pub fn kubeconfig(&self) -> &Kubeconfig {
        &self.shared.kubeconfig
    }

    /// A client with a connection of its own, that leaves each request its `User-Agent`.
    pub async fn client_for_others(&self, namespace: &str) -> Result<kube::Client, Error> {
        let mut config = kubeconfig::client_config(self.kubeconfig())?;
        (config.headers, config.default_namespace) = (Vec::new(), namespace.to_owned());
        Ok(client::Client::new(config).await?.to_kube())
    }

    /// Every Node of the cluster, by name. Like the next five, it needs [`Self::watch`].
    pub fn nodes(&self) -> Vec<Arc<Node>> {
        self.shared.cache.all()
    }

    pub fn node(&self, name: &str) -> Option<Arc<Node>> {
        self.shared.cache.node(name)
    }

    /// The ResourceSlices of a node. There are none unless slices are watched.
    pub fn slices(&self, node: &str) -> Vec<Arc<Slice>> {
        self.shared.cache.of_node(node).unwrap_or_default()
    }

    /// Every pod that is bound to a node.
    pub fn pods(&self) -> Vec<Arc<Pod>> {
        self.shared.cache.all()
    }

    pub fn pods_of(&self, node: &str) -> Vec<Arc<Pod>> {
        self.shared.cache.of_node(node).unwrap_or_default()
    }

    /// A pod that is bound to a node.
    pub fn pod(&self, namespace: &str, name: &str) -> Option<Arc<Pod>> {
        self.shared.cache.pod(namespace, name)
    }

    /// Reports each Node that there is, and then each that appears, changes or goes.
    pub fn follow_nodes(&self) -> NodeFollower {
        self.shared.cache.follow_nodes()
    }

    /// For how long the API server has not answered. A [`Presence`] asks it every few seconds.
    pub fn silence(&self) -> Duration {
        self.shared.writer.silence()
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.shared.writer.stats();
        stats
            .queued
            .insert(Class::Event, self.shared.events.unsent());
        stats
    }

    /// Ends the watches, the leases and every link's traffic. Nodes can still be removed.
    pub fn shutdown(&self) {
        self.shared.stop.cancel();
    }
}

/// The server's version, and whether it serves DRA.
async fn discover(writer: &Writer) -> Result<(String, bool), ApiError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Info {
        git_version: String,
    }
    let ask = |path| writer.probe(Call::path(path));
    let info: Info = parse(&ask("/version").await?)?;
    let is_beta = Version::from_git_version(&info.git_version).is_some_and(|it| it.minor < 34);
    writer
        .client()
        .has_beta_dra
        .store(is_beta, Ordering::Relaxed);
    let dra = call::found(ask(call::DRA_API).await)?;
    Ok((info.git_version, dra.is_some()))
}
