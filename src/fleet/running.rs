//! A started fleet: what it is made of, and its life from ready to stopped.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Component, Shard, Version};
use futures::future::{OptionFuture, try_join_all};
use parking_lot::{Mutex, RwLock};
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::adoption_rules::Rules;
use super::faults::Records;
use super::folder::Folder;
use super::journal::{Entry, Journal};
use super::nodes::{Member, NodeDetail, NodeView, Roster, join_nodes, node_order, split_node_name};
use super::ownership::Ownership;
use super::saved::Saved;
use super::{Error, Peers, Refusal, cluster_view, outage, removal};
use crate::cluster::{self, Cluster, Followers};
use crate::control_plane::ControlPlane;
use crate::gate::Gate;
use crate::history::History;
use crate::host;

/// How long a stop waits for its last events, and for the removal of its Lease.
pub(super) const FAREWELL_TIME: Duration = Duration::from_secs(3);

/// What a fleet shares with its background tasks.
pub struct Core {
    pub name: String,
    /// The part of the fleet that this process plays.
    pub shard: Shard,
    pub peers: Option<Arc<Peers>>,
    pub ownership: Ownership,
    pub seed: u64,
    pub adoption: Rules,
    pub cluster: Cluster,
    pub followers: Option<Arc<Followers>>,
    pub host: Arc<host::HostContext>,
    pub journal: Arc<Journal>,
    pub roster: RwLock<Roster>,
    /// Held for the whole of a change to the pools, so that changes come one at a time.
    pub saved: tokio::sync::Mutex<Saved>,
    /// How many open files the nodes may take between them.
    pub open_files: u64,
    pub faults: Mutex<Records>,
    /// Held while a fault is being accepted.
    pub admission: tokio::sync::Mutex<()>,
    pub holds: Holds,
    pub unbound: super::cluster_view::Unbound,
    /// Those of a scenario.
    pub programs: Mutex<Vec<(Arc<str>, Arc<Gate>)>>,
    pub component_started: Notify,
    pub readiness: watch::Sender<Readiness>,
    pub stopping: CancellationToken,
    /// Taken out to kill it, whoever still holds the core.
    pub plane: Mutex<Option<Arc<ControlPlane>>>,
    pub folder: Folder,
}

impl Core {
    pub fn plane(&self) -> Option<Arc<ControlPlane>> {
        self.plane.lock().clone()
    }

    pub fn members(&self) -> Vec<Arc<Member>> {
        self.roster.read().members().cloned().collect()
    }

    /// Tells the user of something that needs no answer, in the log and in the journal.
    pub fn warn(&self, kind: &'static str, message: String) {
        tracing::warn!("{message}");
        self.journal.record(Entry::new(kind, message));
    }
}

/// How far a fleet's start has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Readiness {
    /// The nodes that it started with.
    pub nodes: usize,
    /// Those of them that have been Ready with their devices published.
    pub ready_nodes: usize,
    /// Whether all have, and the cluster takes pods. No later fault takes this back.
    pub ready: bool,
    /// Why the fleet cannot go on.
    pub(super) failure: Option<String>,
}

/// Makes [`Running::failed`] resolve. The first cause stands.
pub fn fail(readiness: &watch::Sender<Readiness>, cause: impl ToString) {
    readiness.send_modify(|now| {
        now.failure.get_or_insert_with(|| cause.to_string());
    });
}

/// A running fleet, with its control plane if it has one.
///
/// Dropping it kills its processes and removes a temporary folder, but only [`Self::shutdown`]
/// removes its nodes from a cluster that it did not start.
pub struct Running {
    pub(super) core: Arc<Core>,
    pub(super) kubeconfig: Option<PathBuf>,
    pub(super) kubectl: Option<PathBuf>,
    /// Renews its Lease, also while it removes its nodes.
    pub(super) _presence: AbortOnDropHandle<()>,
}

impl Running {
    /// Waits until every node of the start has been Ready with its built-in devices published, and
    /// the cluster takes pods. It waits for ever if the fleet fails, so race it with [`Self::failed`].
    pub async fn ready(&self) {
        let _ = self
            .core
            .readiness
            .subscribe()
            .wait_for(|now| now.ready)
            .await;
    }

    /// How far [`Self::ready`] has come.
    pub fn readiness(&self) -> Readiness {
        self.core.readiness.borrow().clone()
    }

    /// Resolves when the fleet cannot go on, as when a component of its control plane dies.
    pub async fn failed(&self) -> Error {
        let plane = self.core.plane();
        let plane_failed = OptionFuture::from(plane.as_ref().map(|plane| plane.failed()));
        let mut readiness = self.core.readiness.subscribe();
        tokio::select! {
            biased;
            Some(error) = plane_failed => error.into(),
            Ok(now) = readiness.wait_for(|now| now.failure.is_some()) => {
                Error::Environment(now.failure.clone().unwrap_or_default())
            }
        }
    }

    /// Stops the nodes and the control plane. On a cluster that it did not start, a fleet with no
    /// folder to resume from first removes what it created, and fails if it cannot.
    pub async fn shutdown(&self) -> Result<(), Error> {
        let core = &self.core;
        core.stopping.cancel();
        self.history().close();
        let saved = core.saved.lock().await;
        let members = core.members();
        join_nodes(members.iter().map(|member| member.stop())).await;
        if !core.folder.is_temporary() || core.plane().is_none() {
            self.send_last_events().await;
        }
        core.cluster.shutdown();
        let mut outcome = Ok(());
        if let Some(plane) = core.plane() {
            plane.shutdown().await;
        } else {
            let mut patience = FAREWELL_TIME;
            if core.folder.is_temporary() {
                outcome = self.remove_own(&members, &saved).await;
                // The cluster answers, if slowly, and the Lease is all that is left in it.
                patience = outcome.as_ref().map_or(patience, |()| removal::STEP_TIME);
            }
            self.end_presence(patience).await;
        }
        core.folder.release();
        outcome
    }

    async fn send_last_events(&self) {
        let unsent = || self.traffic().queued[&cluster::Class::Event];
        let began = Instant::now();
        while unsent() > 0 && began.elapsed() < FAREWELL_TIME {
            sleep(Duration::from_millis(20)).await;
        }
        if let count @ 1.. = unsent() {
            tracing::warn!(
                "{count} events are dropped, since the fleet stops before they are sent"
            );
        }
    }

    async fn remove_own(&self, members: &[Arc<Member>], saved: &Saved) -> Result<(), Error> {
        let core = &self.core;
        let names = |are_adopted| {
            let members = members
                .iter()
                .filter(move |it| it.adopted.is_some() == are_adopted && !it.is_lost());
            members.map(|member| member.name.to_string())
        };
        let (own, adopted): (_, BTreeSet<_>) = (
            names(false).chain(saved.leaving.clone()).collect(),
            names(true).collect(),
        );
        let (cluster, player) = (&core.cluster, &*core.ownership.player);
        let removed = async {
            removal::remove_nodes(cluster, (&core.name, player), &own).await?;
            let names = Vec::from_iter(&adopted);
            for batch in names.chunks(removal::BATCH) {
                let releases: Vec<_> = batch
                    .iter()
                    .map(|name| core.ownership.release(name))
                    .collect();
                try_join_all(releases).await?;
            }
            // Afterwards, so that of shards that stop together the last finds no Node.
            removal::remove_rest(cluster, &core.name, &adopted).await
        };
        removed.await.map_err(|error: Error| {
            Error::Environment(format!(
                "cannot remove the fleet from the cluster: {error}\nRemove what is left with {}.",
                self.clean_command()
            ))
        })
    }

    pub(super) async fn end_presence(&self, patience: Duration) {
        if let Ok(Err(error)) = timeout(patience, self.core.ownership.presence.end()).await {
            tracing::debug!("{error}");
        }
    }

    /// The command that removes from the cluster what this fauxlet leaves there.
    pub fn clean_command(&self) -> String {
        let ownership = &self.core.ownership;
        ownership.clean_command(self.name(), Some(&ownership.player))
    }

    /// The ID that marks its nodes.
    pub fn owner(&self) -> &str {
        &self.core.ownership.player.id
    }

    /// The kubeconfig's context.
    pub fn context(&self) -> &str {
        self.core.cluster.context()
    }

    /// The API server's URL.
    pub fn server(&self) -> &str {
        self.core.cluster.server()
    }

    /// The fleet's name.
    pub fn name(&self) -> &str {
        &self.core.name
    }

    /// The other shards, if the fleet is split.
    pub fn peers(&self) -> Option<Arc<Peers>> {
        self.core.peers.clone()
    }

    /// A client of the cluster. No fault but `control-plane-stop` affects it.
    pub fn client(&self) -> kube::Client {
        self.core.cluster.client()
    }

    /// The version that the API server reports.
    pub fn kubernetes(&self) -> Version {
        self.core.cluster.version()
    }

    /// The kubeconfig of the fleet's own control plane, or the one that it was given.
    pub fn kubeconfig(&self) -> Option<&Path> {
        self.kubeconfig.as_deref()
    }

    /// A kubectl that fits the fleet's own control plane.
    pub fn kubectl(&self) -> Option<&Path> {
        self.kubectl.as_deref()
    }

    /// The fleet's folder, as an absolute path.
    pub fn dir(&self) -> &Path {
        self.core.folder.path()
    }

    pub fn is_temporary(&self) -> bool {
        self.core.folder.is_temporary()
    }

    /// With one context, and absolute paths.
    pub fn credentials(&self) -> &kube::config::Kubeconfig {
        self.core.cluster.kubeconfig()
    }

    pub fn history(&self) -> &History {
        &self.core.host.history
    }

    /// What records other kinds than Nodes and pods, if the history has those.
    pub fn followers(&self) -> Option<&Arc<Followers>> {
        self.core.followers.as_ref()
    }

    /// What has happened.
    pub fn journal(&self) -> &Arc<Journal> {
        &self.core.journal
    }

    /// Refuses a name that is neither a node's of the fleet, on any shard, nor in the journal.
    pub fn check_known_node(&self, name: &str) -> Result<(), Refusal> {
        let core = &self.core;
        let in_pool = split_node_name(name)
            .is_some_and(|(pool, index)| self.pool(pool).is_ok_and(|pool| index < pool.count));
        let adoptable_elsewhere =
            self.adopts() && !core.shard.owns(name) && core.cluster.node(name).is_some();
        if in_pool || adoptable_elsewhere || core.roster.read().find(name).is_some() {
            return Ok(());
        }
        let mut known = core.journal.nodes();
        if known.contains(name) {
            return Ok(());
        }
        known.extend(core.members().iter().map(|member| member.name.clone()));
        Err(Refusal::unknown("node", name, known.iter().map(|it| &**it)))
    }

    /// Counts of the traffic with the API server.
    pub fn traffic(&self) -> cluster::Stats {
        self.core.cluster.stats()
    }

    /// Whether it plays Nodes that others create.
    pub fn adopts(&self) -> bool {
        !self.core.adoption.is_empty()
    }

    /// Every node, in the order of [`node_order`].
    pub fn nodes(&self) -> Vec<NodeView> {
        let mut nodes: Vec<_> = self
            .core
            .roster
            .read()
            .members()
            .map(|it| outage::view(&self.core.cluster, it))
            .collect();
        nodes.sort_by(|a, b| node_order(&a.name).cmp(&node_order(&b.name)));
        nodes
    }

    /// One node, with all that it holds.
    pub async fn node(&self, name: &str) -> Result<NodeDetail, Refusal> {
        let member = self.core.roster.read().member(name)?;
        let report = member.handle.report().await;
        let report = report.ok_or_else(|| Refusal::unknown("node", name, []))?;
        let (cluster, roster) = (&self.core.cluster, self.core.roster.read());
        let rows = cluster
            .pods_of(name)
            .into_iter()
            .map(|it| roster.pod_row(&it));
        Ok(NodeDetail {
            bound_pods: cluster_view::sorted(rows.collect()),
            resources: cluster_view::resources(cluster, name),
            dra_devices: self.core.dra_devices(name, &report.holdings),
            report,
            node: outage::view(&self.core.cluster, &member),
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.core.stopping.cancel();
        self.history().close();
        self.core.cluster.shutdown();
        *self.core.roster.write() = Roster::default();
        self.core.plane.lock().take();
        self.core.folder.release();
    }
}

/// How many faults hold each component of the control plane down.
pub type Holds = tokio::sync::Mutex<BTreeMap<Component, usize>>;
