//! Starts a fleet, on a control plane of its own or on an existing cluster.

use std::path::PathBuf;
use std::sync::Arc;

use fauxlet_formats::Pool;
use fauxlet_model::api::Player;
use futures::StreamExt;
use futures::future::OptionFuture;
use futures::stream::FuturesUnordered;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::adoption::Adopter;
use super::adoption_rules::Rules;
use super::checks::Growth;
use super::edits::{self, Edit};
use super::folder::Folder;
use super::journal::{Entry, Journal};
use super::kubelet_api::Port;
use super::nodes::Member;
use super::options::{Options, Target};
use super::ownership::Ownership;
use super::running::{Core, Readiness, fail};
use super::saved::Saved;
use super::{Error, Peers, Running, kind, open_files, outage, recording, volumes};
use crate::cluster::{Cluster, Followers, Needs, Presence};
use crate::control_plane::{self, Binaries, ControlPlane};
use crate::host;

impl Running {
    /// Starts a fleet. Its nodes are still starting when this returns; see [`Self::ready`].
    /// Dropping the future leaves nothing running, and no Node in the cluster.
    pub async fn start(mut options: Options) -> Result<Self, Error> {
        options
            .fleet
            .check()
            .map_err(|problems| Error::Input(problems.to_string()))?;
        let open_files = open_files::for_nodes(open_files::raise_limit());
        let folder = match options.fleet.pools.iter().any(|it| {
            it.commands().next().is_some() || it.transport == fauxlet_formats::Transport::Unix
        }) {
            true => Folder::open_short(options.dir.as_deref())?,
            false => Folder::open(options.dir.as_deref())?,
        };
        let mut saved = claim(&folder, &options)?;
        folder.tidy()?;
        let last_pools = saved
            .last_pools()
            .map_err(|problems| folder.damaged(problems))?;
        let pools = saved
            .resume(&options.fleet)
            .map_err(|problems| folder.damaged(problems))?;
        let edits = Edit::of_pools(&last_pools, &pools);
        let port = Port::bind(&options.target).await?;
        let (plane, cluster) = reach_cluster(&mut options, &folder, &pools, &edits).await?;
        let kubectl = plane.as_ref().and_then(|plane| plane.kubectl());
        kubectl
            .map(|kubectl| folder.link_kubectl(kubectl))
            .transpose()?;
        let kubectl = kubectl.map(PathBuf::from);
        let kubeconfig = match &options.target {
            Target::Up { .. } => plane.as_ref().map(|plane| plane.kubeconfig().to_owned()),
            Target::Existing { kubeconfig, .. } => kubeconfig.clone(),
        };
        let peers = match options.target.membership() {
            Some(member) => Some(Peers::new(&cluster, &options.fleet.name, member).await?),
            None => None,
        };
        let (name, info) = (&*options.fleet.name, peers.as_ref().map(Peers::info));
        let player = Arc::new(Player {
            id: folder.id()?,
            can_resume: !folder.is_temporary(),
            shard: peers.as_ref().map(Peers::own),
        });
        let (identity, is_alone) = (folder.identity()?, plane.is_some());
        let presence =
            Presence::begin(&cluster, (name, &player), &identity, info, is_alone).await?;
        let (journal, readiness) = (
            Arc::new(Journal::new(cluster.history())),
            watch::Sender::default(),
        );
        let endpoint = port.as_ref().and_then(|it| it.endpoint(&options.target));
        let core = Arc::new(Core {
            host: shared(
                &options,
                &folder,
                &cluster,
                &player,
                endpoint,
                journal.clone(),
                readiness.clone(),
            ),
            ownership: Ownership::new(&cluster, kubeconfig.as_deref(), name, player, presence),
            adoption: Rules::of(&options.fleet),
            name: options.fleet.name,
            shard: options.target.shard(),
            peers: peers.map(Arc::new),
            seed: options.seed,
            followers: cluster.followers().await?,
            cluster,
            journal,
            roster: Default::default(),
            saved: saved.clone().into(),
            open_files,
            faults: Default::default(),
            admission: Default::default(),
            unbound: Default::default(),
            holds: Default::default(),
            programs: Default::default(),
            component_started: Default::default(),
            readiness,
            stopping: Default::default(),
            plane: plane.map(Arc::new).into(),
            folder,
        });
        let running = Self {
            _presence: AbortOnDropHandle::new(tokio::spawn(core.clone().keep_presence())),
            core,
            kubeconfig,
            kubectl,
        };
        let transports = match running.prepare(port, &pools, &edits, &saved).await {
            Ok(transports) => transports,
            Err(error) => {
                running.end_presence(super::running::FAREWELL_TIME).await;
                return Err(error);
            }
        };
        running.populate(pools, transports).await?;
        Ok(running)
    }

    /// Makes the Nodes of these pools its own, and says of each pool whether it is in memory.
    async fn prepare(
        &self,
        port: Option<Port>,
        pools: &[Pool],
        edits: &[Edit<'_>],
        saved: &Saved,
    ) -> Result<Vec<bool>, Error> {
        let core = &self.core;
        if let Some(port) = port {
            core.serve_kubelet_api(port).await?;
        }
        for pool in pools {
            core.check_slices(pool).await?;
        }
        let spans: Vec<_> = pools.iter().map(|it| (&*it.name, 0..it.count)).collect();
        core.ownership.claim(&spans).await?;
        let growths = pools.iter().map(|pool| Growth {
            pool,
            indexes: core.own_indexes(pool, 0),
        });
        let growths: Vec<_> = growths.collect();
        let transports = core.admit(&growths)?;
        let is_alone = core.plane().is_some();
        let names = growths.iter().flat_map(Growth::names).collect();
        core.ownership
            .inherit(names, &core.folder, is_alone)
            .await?;
        let is_own =
            |name: &&String| core.shard.owns(name) && core.ownership.has_played(name, &core.folder);
        let leaving = saved.leaving.iter().filter(is_own).cloned().collect();
        core.ownership
            .inherit(leaving, &core.folder, is_alone)
            .await?;
        for edit in edits {
            edit.apply(&core.host.settings).await?;
        }
        edits::shield_from_clouds(&core.host.settings, pools).await;
        volumes::class::ensure(core).await?;
        // Only now, so that a start which was killed before finds the same edits to make.
        core.folder.save(saved)?;
        Ok(transports)
    }

    async fn populate(&self, pools: Vec<Pool>, transports: Vec<bool>) -> Result<(), Error> {
        let core = self.core.clone();
        let own = |pool: &Pool| core.own_indexes(pool, 0).len();
        let nodes: usize = pools.iter().map(own).sum();
        let (name, version) = (&core.name, self.kubernetes());
        let message = format!("the fleet {name} starts {nodes} nodes on Kubernetes {version}");
        core.journal.record(Entry::new("fleet-started", message));
        for (pool, in_memory) in pools.into_iter().map(Arc::new).zip(transports) {
            let mut members = Vec::new();
            let spawned = core
                .spawn_nodes(&pool, 0, in_memory)
                .try_for_each(|member| member.map(|it| members.push(it)));
            core.roster
                .write()
                .regroup(&pool.name, Some(pool.clone()), members);
            if let Err(refusal) = spawned {
                let left_over = self
                    .shutdown()
                    .await
                    .err()
                    .map(|error| format!("\n{error}"));
                return Err(Error::Environment(
                    refusal.message + &left_over.unwrap_or_default(),
                ));
            }
        }
        core.readiness.send_modify(|now| now.nodes = nodes);
        tokio::spawn(async move {
            let outages = outage::keep_telling(&core.cluster, &core.journal);
            let work = futures::future::join5(
                core.play(),
                OptionFuture::from(core.followers.as_ref().map(Followers::follow_new_kinds)),
                core.keep_sweeping(),
                outages,
                core.keep_volumes(),
            );
            core.stopping.run_until_cancelled(work).await;
        });
        Ok(())
    }
}

impl Core {
    async fn keep_presence(self: Arc<Self>) {
        let twin = self.ownership.presence.keep().await;
        self.cluster.shutdown();
        fail(
            &self.readiness,
            format!("this fauxlet has lost its nodes: {twin}"),
        );
    }

    /// The Nodes that are there to adopt count among those of the start.
    async fn play(&self) {
        let adopter = Adopter::start(self).await;
        let members = self.members();
        self.readiness.send_modify(|now| now.nodes = members.len());
        let adopting = OptionFuture::from(adopter.map(Adopter::run));
        futures::future::join(self.become_ready(members), adopting).await;
    }

    async fn become_ready(&self, members: Vec<Arc<Member>>) {
        let nodes = async {
            let mut settling: FuturesUnordered<_> =
                members.iter().map(|member| member.settled()).collect();
            while settling.next().await.is_some() {
                self.readiness.send_modify(|now| now.ready_nodes += 1);
            }
            Ok(())
        };
        if let Err(error) = tokio::try_join!(nodes, self.plane_usable()) {
            return fail(&self.readiness, error);
        }
        self.journal
            .record(Entry::new("fleet-ready", "every node is Ready".to_owned()));
        self.readiness.send_modify(|now| now.ready = true);
    }

    async fn plane_usable(&self) -> Result<(), control_plane::Error> {
        if let Some(plane) = self.plane() {
            plane.wait_usable().await?;
            recording::record_controllers(&self.host.history, true);
            let age = plane.age().as_secs_f64();
            let message = format!("the control plane takes pods, {age:.1}s after its start");
            self.journal.record(Entry::new("cluster-ready", message));
            OptionFuture::from(self.followers.as_ref().map(Followers::follow_all)).await;
        }
        Ok(())
    }
}

/// Marks an empty folder as this fleet's, or checks that it is.
fn claim(folder: &Folder, options: &Options) -> Result<Saved, Error> {
    let command = match options.target {
        Target::Up { .. } => "up",
        Target::Existing { .. } => "run",
    };
    let (name, dir) = (&options.fleet.name, folder.path().display());
    match folder.load()? {
        Some(saved) if saved.fleet != *name => Err(Error::Input(format!(
            "{dir} belongs to the fleet {0}, not to {name}; pass --name {0}, or choose another --dir",
            saved.fleet
        ))),
        Some(saved) if saved.command != command => Err(Error::Input(format!(
            "{dir} was made by `fauxlet {}`, and `fauxlet {command}` cannot resume from it; choose another --dir",
            saved.command
        ))),
        Some(saved) => Ok(saved),
        None => {
            let saved = Saved::new(name, command);
            folder.save(&saved)?;
            Ok(saved)
        }
    }
}

/// Starts the control plane if there is to be one, and returns a cluster that is being watched.
async fn reach_cluster(
    options: &mut Options,
    folder: &Folder,
    pools: &[Pool],
    edits: &[Edit<'_>],
) -> Result<(Option<ControlPlane>, Cluster), Error> {
    let (plane, cluster) = match &options.target {
        Target::Up {
            kubernetes,
            bin_dir,
        } => {
            let version = kubernetes.or(options.fleet.control_plane.kubernetes);
            let binaries = Binaries::find(version, bin_dir.as_deref()).await;
            let binaries = binaries.map_err(control_plane::Error::from)?;
            options.fleet.add_gates(pools, binaries.version());
            let leases = pools.iter().map(|pool| pool.kubelet.lease_interval);
            let plane = ControlPlane::start(control_plane::Options {
                dir: folder.path().to_owned(),
                durable: !folder.is_temporary(),
                binaries,
                settings: options.fleet.control_plane.clone(),
                nodes: pools.iter().map(|pool| pool.count).sum(),
                lease_interval: leases
                    .max()
                    .unwrap_or(fauxlet_formats::Kubelet::default().lease_interval),
            })
            .await?;
            let cluster = Cluster::connect(Some(plane.kubeconfig()), None).await?;
            (Some(plane), cluster)
        }
        Target::Existing {
            kubeconfig,
            context,
            kubelet_api,
            ..
        } => {
            let cluster = Cluster::connect(kubeconfig.as_deref(), context.as_deref()).await?;
            tracing::info!(
                "the fleet {} joins {}",
                options.fleet.name,
                cluster.whereabouts()
            );
            // A pool with drivers may be added later, and an outside driver may register at any time.
            let dra = true;
            cluster
                .check_permissions(Needs {
                    dra,
                    edit_nodes: edits.iter().any(Edit::changes_spec),
                    kubelet_api: kubelet_api.is_some(),
                    static_pods: pools.iter().any(|pool| !pool.static_pods.is_empty()),
                    volumes: options.has_default_class()
                        || pools.iter().any(|pool| !pool.csi_drivers.is_empty()),
                    create_nodes: options.fleet.adopt.is_empty()
                        || pools.iter().any(|pool| pool.count > 0),
                })
                .await?;
            let nodes = pools.iter().map(|pool| pool.count).sum();
            kind::check_room(&cluster, &options.fleet.name, nodes)
                .await
                .map_err(Error::Environment)?;
            (None, cluster)
        }
    };
    let (server, modelled) = (cluster.version(), cluster.version().modelled());
    if server != modelled {
        tracing::warn!(
            "the cluster has Kubernetes {server}; nodes report and behave as {modelled}, the newest that this fauxlet knows"
        );
    }
    recording::begin(options, folder, &cluster, plane.as_ref())?;
    cluster.watch(true).await?;
    Ok((plane, cluster))
}

/// The start of a provider ID whose lookup fails in each cloud's node controller, which then spares
/// the Node, and that cluster-autoscaler reads as one of no group.
///
/// AWS looks the last part up if it begins with `i-` or `fargate-`, and up to 1.32 its autoscaler
/// stalls on another scheme. GCE's autoscaler needs two slashes after the sixth character.
fn provider_prefix(cluster: &Cluster) -> &'static str {
    let nodes = cluster.nodes();
    match nodes
        .iter()
        .any(|node| node.spec.provider_id.starts_with("aws://"))
    {
        true => "aws:///fauxlet/fake-",
        false => "fauxlet://fake-",
    }
}

fn shared(
    options: &Options,
    folder: &Folder,
    cluster: &Cluster,
    player: &Arc<Player>,
    endpoint: Option<(String, u16)>,
    journal: Arc<Journal>,
    readiness: watch::Sender<Readiness>,
) -> Arc<host::HostContext> {
    host::HostContext::new(host::Settings {
        cluster: cluster.clone(),
        fleet: options.fleet.name.clone(),
        player: player.clone(),
        provider_prefix: matches!(options.target, Target::Existing { .. })
            .then(|| provider_prefix(cluster)),
        shard: options.target.shard(),
        dir: folder.path().to_owned(),
        persistent: !folder.is_temporary(),
        behaviors: options.fleet.behaviors.clone(),
        feature_gates: options.fleet.control_plane.feature_gates.clone(),
        taint: options.taint,
        internal_ip: matches!(options.target, Target::Up { .. }),
        endpoint: endpoint.map(Arc::new),
        seed: options.seed,
        has_default_class: options.has_default_class(),
        name_prefix: options.name_prefix.as_str().into(),
        journal: Arc::new(move |note: host::Note| {
            if note.kind == host::plugins::PLUGIN_FAILED {
                fail(&readiness, &note.message);
            }
            journal.record(Entry {
                node: Some(note.node),
                pod: note.pod,
                ..Entry::new(note.kind, note.message)
            });
        }),
    })
}
