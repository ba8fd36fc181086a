//! One fault on one of its targets, from its start to the recovery.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Action, ClusterFault, Component, DeviceRef, ProgramFault};
use fauxlet_history::What;
use futures::future::OptionFuture;
use tokio::time::{Instant, sleep};

use super::faults::{FaultState, Record};
use super::journal::Entry;
use super::nodes::Member;
use super::programs::Program;
use super::running::Core;
use super::{choose, removal};
use crate::host::ActiveFault;

/// What a fault acts on.
pub enum Victim {
    Node(Arc<Member>),
    /// A node of another shard.
    Elsewhere(Arc<str>),
    Component(Component),
    Program(Program),
}

impl Victim {
    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Node(member) => member.name.clone(),
            Self::Elsewhere(name) | Self::Program(Program { name, .. }) => name.clone(),
            Self::Component(component) => component.name().into(),
        }
    }
}

pub struct Turn<'a> {
    pub core: &'a Core,
    pub record: &'a Record,
    pub action: &'a Arc<Action>,
    pub index: usize,
    pub victim: &'a Victim,
    /// The seed and the beginning of its round.
    pub seed: u64,
    pub began: Instant,
    /// From `began`.
    pub start: Duration,
    /// Unset if it waits to be healed.
    pub lasts: Option<Duration>,
}

impl Turn<'_> {
    pub async fn run(self) {
        let outcome = match (self.victim, &**self.action) {
            (Victim::Node(member), _) => {
                let outcome = member.gone.run_until_cancelled(self.on_node(member)).await;
                let is_excused = member.faults.lock().remove(&self.record.id) || self.recurs();
                let too_late = "it left the fleet before its turn";
                outcome.unwrap_or_else(|| is_excused.then_some(()).ok_or(too_late.to_owned()))
            }
            (Victim::Component(component), _) => Box::pin(self.on_component(*component)).await,
            (Victim::Program(program), Action::Program(fault)) => {
                Box::pin(self.on_program(program, fault)).await
            }
            _ => return self.advance(FaultState::Recovered, None),
        };
        self.reach(FaultState::Recovered, outcome.err());
    }

    async fn on_node(&self, member: &Member) -> Result<(), String> {
        if !self.wait(Some(self.start)).await {
            return Ok(());
        }
        let id = self.record.id;
        member.faults.lock().insert(id);
        // Boxed, as are the rarer victims' parts, so that a fault that stands is small on each node.
        if Box::pin(self.take_hold(member)).await? {
            self.reach(FaultState::Active, None);
        }
        if self.action.is_one_shot() {
            self.reach(FaultState::Recovering, None);
            return Ok(());
        }
        self.wait_from(self.start).await;
        if matches!(**self.action, Action::Power(_)) {
            // A kubelet that came back before the deletion had landed would not repair it.
            drop(Box::pin(member.deletion.lock()).await);
        }
        Box::pin(member.handle.heal(id)).await;
        self.reach(FaultState::Recovering, None);
        Box::pin(member.settled()).await;
        let missing = member.handle.state().borrow().missing_plugins.clone();
        missing.map_or(Ok(()), |names| {
            Err(format!("the node is back, but {names} did not come back"))
        })
    }

    /// False if the fault was healed before it could take hold.
    async fn take_hold(&self, member: &Member) -> Result<bool, String> {
        let seed = choose::mix(self.seed, self.core.bare_name(&member.name).as_bytes());
        let mut action = self.action.clone();
        if let Some(count) = action.device_count() {
            let all = 0..member
                .handle
                .fitness(action.clone())
                .await
                .map_err(|it| it.1)?;
            let drawn = fastrand::Rng::with_seed(seed).choose_multiple(all, count as usize);
            Arc::make_mut(&mut action).aim_at(drawn.into_iter().map(DeviceRef::Index).collect());
        }
        if let Action::Strike(strike) = &*action {
            let hits = member.handle.strike(Arc::new(strike.clone())).await;
            self.record.count_hits(self.index, hits);
        }
        let apply = (member.handle).apply(self.record.id, ActiveFault { action, seed });
        match **self.action {
            Action::Cluster(ClusterFault::DeleteNode) => {
                let deleted =
                    removal::delete_node(&self.core.cluster, &self.core.ownership.player, member);
                let was_there = deleted.await.map_err(|error| error.to_string())?;
                self.record.count_hits(self.index, Some(was_there.into()));
            }
            // Their victims are no nodes.
            Action::Cluster(ClusterFault::ControlPlaneStop { .. }) | Action::Program(_) => {}
            // A shutdown that has begun goes through.
            _ if self.action.outage().is_some() => apply.await,
            // One that has to show in the Node would wait for as long as the API server is down.
            Action::Power(_)
            | Action::Network(_)
            | Action::Model(_)
            | Action::Strike(_)
            | Action::Plugin(_) => {
                let applied = self.record.healed.run_until_cancelled(apply);
                return Ok(applied.await.is_some());
            }
        }
        Ok(true)
    }

    async fn on_component(&self, component: Component) -> Result<(), String> {
        if !self.wait(Some(self.start)).await {
            return Ok(());
        }
        self.core.hold(component).await?;
        self.reach(FaultState::Active, None);
        self.wait_from(self.start).await;
        self.reach(FaultState::Recovering, None);
        self.core.let_go(component).await
    }

    async fn on_program(&self, program: &Program, fault: &ProgramFault) -> Result<(), String> {
        if !self.wait(Some(self.start)).await {
            return Ok(());
        }
        let (id, gate) = (self.record.id, &program.gate);
        let tell = async || {
            if let Some(component) = program.component {
                let holds = self.core.holds.lock().await;
                (self.core).tell_of(component, !holds.contains_key(&component));
            }
        };
        let mut watched = gate.watched();
        let is_kill = matches!(fault, ProgramFault::ProgramKill(_));
        if matches!(fault, ProgramFault::ProgramKill(writes) if !writes.are_awaited()) {
            gate.condemn();
            return self.kill(program, &watched, FaultState::Active).await;
        }
        gate.arm(id, fault.clone(), self.seed);
        tell().await;
        self.reach(FaultState::Active, None);
        if is_kill {
            self.record
                .healed
                .run_until_cancelled(gate.sprung(id))
                .await;
            watched = gate.watched();
        } else {
            self.wait_from(self.start).await;
        }
        let hits = gate.disarm(id);
        let is_counted = !matches!(fault, ProgramFault::WatchBreak(_));
        self.record
            .count_hits(self.index, is_counted.then_some(hits));
        if is_kill && hits > 0 {
            return self.kill(program, &watched, FaultState::Pending).await;
        }
        self.reach(FaultState::Recovering, None);
        if !is_counted {
            gate.until_watched(&watched).await;
        }
        tell().await;
        Ok(())
    }

    /// Sees to the death of a program that is condemned, and to its return. `news` is the state
    /// that its death brings, or pending if the fault is active already.
    async fn kill(&self, it: &Program, watched: &[String], news: FaultState) -> Result<(), String> {
        match it.component {
            Some(component) => self.core.hold(component).await?,
            None => it.gate.until_dead_is(true).await,
        }
        match news {
            FaultState::Active => self.reach(news, None),
            _ => self.tell("fault-active", &format!("has killed {}", it.name)),
        }
        self.wait_from(self.began.elapsed()).await;
        self.reach(FaultState::Recovering, None);
        it.gate.revive();
        match it.component {
            Some(component) => self.core.let_go(component).await?,
            None => it.gate.until_dead_is(false).await,
        }
        it.gate.until_watched(watched).await;
        Ok(())
    }

    /// Waits for the end of a fault that began so long after its round did.
    async fn wait_from(&self, start: Duration) {
        self.wait(self.lasts.map(|it| it.saturating_add(start)))
            .await;
    }

    /// Waits until so long after the round's beginning, or for ever. False if it is healed first.
    async fn wait(&self, until: Option<Duration>) -> bool {
        let due = until.map(|it| sleep(it.saturating_sub(self.began.elapsed())));
        tokio::select! {
            biased;
            () = self.record.healed.cancelled() => false,
            Some(()) = OptionFuture::from(due) => true,
        }
    }

    fn recurs(&self) -> bool {
        self.record.fault.every.is_some()
    }

    fn reach(&self, state: FaultState, error: Option<String>) {
        let target = self.victim.name();
        let (entry, what) = match (state, &error) {
            (_, Some(error)) => ("fault-failed", format!("failed on {target}: {error}")),
            (FaultState::Pending | FaultState::Active, _) => {
                ("fault-active", format!("has taken hold of {target}"))
            }
            (FaultState::Recovering, _) => ("fault-ended", format!("has ended on {target}")),
            (FaultState::Recovered, _) => ("fault-recovered", format!("is over on {target}")),
        };
        // The journal first, so that whoever has seen the state finds its entry.
        self.tell(entry, &what);
        self.advance(state, error);
    }

    fn tell(&self, entry: &'static str, what: &str) {
        let (id, kind) = (self.record.id, self.action.kind());
        self.core.journal.record(Entry {
            node: matches!(self.victim, Victim::Node(_)).then(|| self.victim.name()),
            fault: Some(id),
            ..Entry::new(entry, format!("fault {id} ({kind}) {what}"))
        });
    }

    fn advance(&self, state: FaultState, error: Option<String>) {
        let state = if self.recurs() {
            FaultState::Active
        } else {
            state
        };
        self.core.advance(self.record, self.index, state, error);
    }
}

impl Core {
    pub fn advance(&self, record: &Record, turn: usize, state: FaultState, error: Option<String>) {
        self.host.history.record(What::Turn {
            fault: record.id,
            progress: serde_json::json!(record.advance(turn, state, error)),
        });
    }
}
