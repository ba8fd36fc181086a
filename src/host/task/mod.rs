//! A node's task: waits for anything, tells the model, and carries out what it wants.

mod kubelet_api;
mod life;
mod truth;

use std::collections::BTreeMap;
use std::future::pending;
use std::sync::Arc;

use fauxlet_formats::{Action, Checkpoint, DurationRange, NetworkFault, Pool, PowerFault, Strike};
use fauxlet_model::api::{Request, Update};
use fauxlet_model::{Call, Demands, DeviceUse, Effect, Input, Life, Model, Origin, Power, Reply};
use futures::{FutureExt, StreamExt};
use tokio::sync::{mpsc, oneshot, watch};

use super::checkpoints::{self, Checkpoints};
use super::messages::{Command, NodeReport, NodeState};
use super::plugins::{ActiveFault, Machine, Plugins, PodResources, Setup, Signal, Which, mounts};
use super::{Error, HostContext, NodeSpec, Note, time_of_day};
use crate::cluster::Link;
use kubelet_api::Follower;
use life::RunningKubelet;

pub struct Host {
    name: Arc<str>,
    shared: Arc<HostContext>,
    pool: Arc<Pool>,
    checkpoints: Checkpoints,
    /// The calls that ask whether a checkpoint is on disk.
    confirmations: Vec<(u64, Checkpoint)>,
    model: Model,
    pub plugins: Plugins,
    link: Link,
    life: Life,
    kubelet: Option<RunningKubelet>,
    has_had_kubelet: bool,
    /// Why the kubelet could not start.
    start_problem: Option<String>,
    /// The plugins that the next kubelet waits for.
    first_plugins: Which,
    faults: BTreeMap<u64, ActiveFault>,
    /// What those come to.
    demands: Demands,
    is_partitioned: bool,
    /// Whether its last kubelet found the Node to be somebody else's. Its link is cut then.
    is_lost: bool,
    /// Whether another machine comes once the power is off.
    is_to_be_replaced: bool,
    followers: Vec<Follower>,
    /// Those who wait for a fault to take hold.
    waiting: Vec<Waiting>,
    /// The counts of its devices, for the next state to hold.
    device_use: Option<DeviceUse>,
    state: watch::Sender<NodeState>,
    /// What the history was last told of the machine.
    recorded: [bool; 3],
}

struct Waiting {
    action: Arc<Action>,
    reply: oneshot::Sender<()>,
}

enum Event {
    Command(Option<Command>),
    Signal(Signal),
    Input(Input),
    PluginsOverdue,
}

impl Host {
    pub fn new(
        shared: &Arc<HostContext>,
        spec: &NodeSpec,
        state: watch::Sender<NodeState>,
    ) -> Result<Box<Self>, Error> {
        let settings = &shared.settings;
        let name: Arc<str> = spec.name.as_str().into();
        let root = settings.dir.join("nodes").join(&spec.name);
        let origin = if root.is_dir() {
            Origin::Resumed
        } else {
            Origin::New
        };
        let generation = checkpoints::generation(&root);
        let config = shared.config(spec, origin, generation);
        shared.history.set_own(&name, true);
        let link = settings.cluster.link(&spec.name);
        let (node, journal) = (name.clone(), settings.journal.clone());
        let plugins = Plugins::new(Setup {
            node: spec.name.clone(),
            fleet: settings.fleet.clone(),
            player: settings.player.clone(),
            adopted: config.adopted.clone(),
            root: root.clone(),
            in_memory: spec.in_memory,
            persistent: settings.persistent,
            pool: spec.pool.clone(),
            machine: Arc::new(Machine {
                pool: spec.pool.clone(),
                node: spec.name.clone(),
                index: spec.index,
                generation: generation.into(),
            }),
            quirks: config.quirks,
            cluster: settings.cluster.clone(),
            link: link.clone(),
            storages: shared.storages.clone(),
            note: Arc::new(move |kind, message| {
                journal(Note {
                    node: node.clone(),
                    kind,
                    pod: None,
                    message,
                })
            }),
        })?;
        let node = settings.cluster.node(&name);
        let has_run = node.is_some_and(|node| !config.is_adopted() || node.was_adopted());
        // A node that is already in the cluster is up at once, and its plugins are not late.
        let is_back = has_run || origin == Origin::Resumed;
        let life = Life::new(&config, is_back);
        let mut model = Model::new(config);
        if origin == Origin::Resumed {
            model.disk().mounts = mounts::load(&root);
        }
        Ok(Box::new(Self {
            shared: shared.clone(),
            pool: spec.pool.clone(),
            checkpoints: Checkpoints::new(
                (settings.persistent || !spec.in_memory).then_some(root),
                settings.persistent,
            ),
            confirmations: Vec::new(),
            life,
            name,
            model,
            plugins,
            link,
            kubelet: None,
            has_had_kubelet: false,
            start_problem: None,
            first_plugins: if is_back {
                Which::FirstAndBuiltIn
            } else {
                Which::First
            },
            faults: BTreeMap::new(),
            demands: Demands::default(),
            is_partitioned: false,
            is_lost: false,
            is_to_be_replaced: false,
            followers: Vec::new(),
            waiting: Vec::new(),
            device_use: None,
            state,
            recorded: [false; 3],
        }))
    }

    pub async fn run(mut self: Box<Self>, mut commands: mpsc::Receiver<Box<Command>>) {
        let stopper = loop {
            self.settle().await;
            match self.next(&mut commands).await {
                Event::Input(input) => self.feed(input),
                Event::Signal(signal) => self.signal(signal),
                Event::PluginsOverdue => self.plugins.give_up(),
                Event::Command(None) => break None,
                Event::Command(Some(Command::Stop(reply))) => break Some(reply),
                Event::Command(Some(command)) => self.obey(command).await,
            }
        };
        self.kubelet = None;
        // A fleet that stops has closed its history, so this is a node that leaves.
        if self.history().is_open() {
            self.feed(Input::CutPower);
            self.record_machine(false);
        }
        Box::pin(self.plugins.shutdown()).await;
        drop(stopper);
    }

    async fn next(&mut self, commands: &mut mpsc::Receiver<Box<Command>>) -> Event {
        let now = time_of_day();
        let deadline = [
            self.model.deadline(),
            self.followers.iter().filter_map(Follower::deadline).min(),
            self.life.deadline(),
            self.kubelet.as_ref().and_then(|kubelet| kubelet.head_start),
            self.checkpoints.retry,
        ]
        .into_iter()
        .flatten()
        .min();
        let timer = async {
            match deadline {
                Some(at) => tokio::time::sleep(at - now).await,
                None => pending().await,
            }
        };
        let kubelet = async {
            let Some(live) = &mut self.kubelet else {
                return pending().await;
            };
            let listens = live.head_start.is_none();
            let expects_plugins = live.is_in_touch && self.life.is_complete();
            tokio::select! {
                Some(signal) = live.signals.recv() => Event::Signal(signal),
                Some((id, result)) = live.calls.next() => Event::Input(Input::Reply { id, result }),
                update = live.session.next(), if listens => Event::Input(Input::Api(update)),
                () = self.plugins.overdue(), if expects_plugins => Event::PluginsOverdue,
                else => pending().await,
            }
        };
        tokio::select! {
            command = commands.recv() => Event::Command(command.map(|it| *it)),
            event = kubelet => event,
            () = timer => Event::Input(Input::Tick),
        }
    }

    /// Gives the model an input and carries out the effects, but for those on the disk.
    fn feed(&mut self, input: Input) {
        if let (Input::Api(Update::Synced { .. }), Some(live)) = (&input, &mut self.kubelet) {
            live.is_in_touch = true;
        }
        let now = time_of_day();
        self.model.handle(now, input);
        if self.model.has_lost_node() && !self.is_lost {
            self.set_lost(true);
            if let Some(problem) = self.model.problem() {
                tracing::warn!("{problem}");
            }
        }
        for effect in self.model.take_effects() {
            if let Effect::Api(Request::Event(event)) = &effect {
                self.record_event(event);
            }
            match (effect, &mut self.kubelet) {
                (Effect::Run(news), _) => self.record_run(*news),
                (Effect::Api(_), _) if self.is_lost => {}
                (Effect::Api(request), Some(live)) => live.session.submit(request),
                (
                    Effect::Call {
                        id,
                        call: Call::ConfirmSaved(file),
                    },
                    _,
                ) => self.confirmations.push((id, file)),
                (Effect::Call { id, call }, Some(live)) => {
                    if let Call::Csi { driver, .. } = &call {
                        self.plugins.rouse(driver);
                    }
                    live.calls.push(
                        self.plugins
                            .call(call)
                            .map(move |result| (id, result))
                            .boxed(),
                    );
                }
                (Effect::Api(_) | Effect::Call { .. }, None) => {}
                (Effect::Note { kind, pod, message }, _) => self.note(kind, pod, message),
                (Effect::Save(file), _) => self.checkpoints.mark_changed(file),
                (Effect::SaveMount(mount), _) => {
                    let exists = self.model.disk().mounts.contains(&mount);
                    if let Some(Err(error)) = (self.checkpoints.root.as_ref())
                        .map(|root| mounts::save(root, &mount, exists))
                    {
                        self.note(
                            "checkpoint-failed",
                            None,
                            format!("cannot write in {}: {error}", mount.folder()),
                        );
                    }
                }
            }
        }
    }

    /// Writes the checkpoints that have changed or could not be written, and tells those who ask.
    async fn save_checkpoints(&mut self) {
        let (now, was_failing) = (time_of_day(), self.checkpoints.retry.is_some());
        let failures = self.checkpoints.save(self.model.disk(), now).await;
        if let Some((_, cause)) = failures.first().filter(|_| !was_failing) {
            tracing::warn!(node = &*self.name, "cannot {cause}");
            self.note("checkpoint-failed", None, format!("cannot {cause}"));
        }
        for (id, file) in std::mem::take(&mut self.confirmations) {
            let failure = failures.iter().find(|(failed, _)| *failed == file);
            let result = failure.map_or(Ok(Reply::Saved), |(_, cause)| Err(cause.clone()));
            self.feed(Input::Reply { id, result });
        }
    }

    async fn settle_disk(&mut self) {
        let mut has_work = self.checkpoints.has_unsaved() || !self.confirmations.is_empty();
        while has_work {
            Box::pin(self.save_checkpoints()).await;
            let is_failing = self.checkpoints.retry.is_some();
            has_work =
                !self.confirmations.is_empty() || self.checkpoints.has_unsaved() && !is_failing;
        }
    }

    fn note(&self, kind: &'static str, pod: Option<String>, message: String) {
        (self.shared.settings.journal)(Note {
            node: self.name.clone(),
            kind,
            pod,
            message,
        });
    }

    fn signal(&mut self, signal: Signal) {
        match signal {
            Signal::Plugin(event) => {
                if let Some(event) = self.hold_back(event) {
                    self.feed(Input::Plugin(event));
                }
            }
            Signal::PodResources(reply) => {
                let (active, ended) = (
                    self.model.pod_resources(true),
                    self.model.pod_resources(false),
                );
                let _gone = reply.send(PodResources {
                    active,
                    ended,
                    allocatable: self.model.allocatable(),
                });
            }
            Signal::Changed => {}
        }
    }

    async fn obey(&mut self, command: Command) {
        match command {
            Command::Fitness(action, reply) => drop(reply.send(self.plugins.fitness(&action))),
            Command::Report(reply) => {
                let _gone = reply.send(NodeReport {
                    holdings: self.model.holdings(),
                    plugins: self.plugins.report(),
                });
            }
            Command::CountDevices(reply) => {
                let _gone = reply.send(*self.device_use.insert(self.model.device_use()));
            }
            Command::ReadGpus(reply) => {
                let is_reached = self.life.power() == Power::On && !self.is_partitioned;
                let _gone = reply.send(is_reached.then(|| self.model.read_gpus(time_of_day())));
            }
            Command::CountHits(strike, reply) => {
                let _gone = reply.send(self.model.hits(time_of_day(), &strike));
            }
            Command::Strike(strike, reply) => {
                let hits = self.model.hits(time_of_day(), &strike);
                self.feed(Input::Strike(Strike::clone(&strike)));
                self.life.retry_now();
                let _gone = reply.send(hits);
            }
            Command::Apply(id, fault, reply) => {
                let action = fault.action.clone();
                self.is_to_be_replaced |= matches!(*action, Action::Power(PowerFault::Replace(_)));
                if !action.is_one_shot() {
                    self.faults.insert(id, fault);
                    self.spread_faults();
                }
                self.waiting.push(Waiting { action, reply });
            }
            Command::Heal(id, reply) => {
                if self.faults.remove(&id).is_some() {
                    self.spread_faults();
                }
                self.settle().await;
                drop(reply);
            }
            Command::Question(question) => self.answer(question),
            Command::Stop(_) => {}
        }
    }

    fn set_lost(&mut self, is_lost: bool) {
        self.is_lost = is_lost;
        self.history().set_own(&self.name, !is_lost);
        self.link.set_partitioned(is_lost || self.is_partitioned);
    }

    /// Tells every part which faults now hold.
    fn spread_faults(&mut self) {
        let (mut is_partitioned, mut longest) = (false, None::<(DurationRange, u64)>);
        let (mut felt, mut strikes, mut on_power) = (Vec::new(), Vec::new(), Vec::new());
        for ActiveFault { action, seed } in self.faults.values() {
            match &**action {
                Action::Network(NetworkFault::Partition) => is_partitioned = true,
                Action::Network(NetworkFault::ApiDelay { delay }) => {
                    if longest.is_none_or(|it| it.0.max <= delay.max) {
                        longest = Some((*delay, *seed));
                    }
                }
                Action::Power(fault) => on_power.push(fault),
                Action::Model(fault) => felt.push(fault.clone()),
                Action::Strike(strike) => strikes.push(strike.clone()),
                Action::Plugin(_) | Action::Cluster(_) | Action::Program(_) => {}
            }
        }
        (self.demands, self.is_partitioned) = (Demands::of(on_power), is_partitioned);
        self.link.set_partitioned(is_partitioned || self.is_lost);
        if let Some(live) = &mut self.kubelet {
            live.is_in_touch &= !is_partitioned;
        }
        self.link.set_delay(longest);
        self.plugins.set_faults(&self.faults);
        self.feed(Input::LastingStrikes(strikes));
        self.feed(Input::Faults(felt));
    }

    /// Brings power and the kubelet in line with the faults, and tells whoever waits.
    async fn settle(&mut self) {
        // Before a kubelet starts, and reads the files.
        self.settle_disk().await;
        if self.must_cut_power() {
            Box::pin(self.cut_power()).await;
        }
        self.replace_machine();
        self.advance();
        self.settle_disk().await;
        self.record_machine(true);
        self.update_followers();
        let live = self.kubelet.as_ref().filter(|live| live.is_in_touch);
        // Plugins put their events in the channel before they count as published, so ask in this order.
        let is_told = self.plugins.is_published()
            && live.is_some_and(|live| live.signals.is_empty())
            && self.model.is_current();
        let ready = live.is_some() && self.model.is_ready();
        let state = NodeState {
            power: self.life.power(),
            kubelet_running: self.kubelet.is_some(),
            ready,
            settled: ready && is_told && self.life.is_complete(),
            boot_id: self.model.boot_id().to_owned(),
            pod_count: self.model.pod_count(),
            device_use: self.device_use.take(),
            warnings: self.model.warnings(),
            is_cut_off: self.is_partitioned,
            is_lost: self.is_lost,
            missing_plugins: self.plugins.missing(),
            problem: self
                .start_problem
                .as_deref()
                .or(self.model.problem())
                .map(str::to_owned),
        };
        let cannot_tell = live.is_none() || state.problem.is_some() || !self.model.has_admitted();
        if state.settled {
            self.plugins.stop_waiting();
        }
        self.state
            .send_if_modified(|shown| std::mem::replace(shown, state) != *shown);
        let has_taken_hold = |Waiting { action, .. }: &mut Waiting| match action.outage() {
            Some(_) => self.life.power() != Power::ShuttingDown,
            None => !action.shows_at_once() || is_told || cannot_tell,
        };
        for waiting in self.waiting.extract_if(.., has_taken_hold) {
            let _gone = waiting.reply.send(());
        }
    }
}
