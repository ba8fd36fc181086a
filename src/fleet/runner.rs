//! Carries a fault through its states, on each of its targets.

use std::sync::Arc;
use std::time::Duration;

use fauxlet_formats::{Action, ClusterFault, Component};
use fauxlet_history::What;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, sleep};

use super::faults::{FaultState, Record, miss};
use super::journal::Entry;
use super::nodes::Member;
use super::running::Core;
use super::{choose, removal};
use crate::control_plane::needs;
use crate::host::ActiveFault;

/// What a fault acts on.
pub enum Victim {
    Node(Arc<Member>),
    /// A node of another shard.
    Elsewhere(Arc<str>),
    Component(Component),
}

impl Victim {
    pub fn name(&self) -> Arc<str> {
        match self {
            Self::Node(member) => member.name.clone(),
            Self::Elsewhere(name) => name.clone(),
            Self::Component(component) => component.name().into(),
        }
    }
}

/// Runs a fault until all its victims have recovered.
pub async fn run(core: Arc<Core>, record: Arc<Record>, victims: Vec<Victim>) {
    let (action, accepted) = (Arc::new(record.fault.action.clone()), Instant::now());
    let turns = victims.iter().enumerate().map(|(index, victim)| {
        let turn = Turn {
            core: &core,
            record: &record,
            action: &action,
            accepted,
            index,
            victim,
        };
        turn.run()
    });
    let turns: FuturesUnordered<_> = turns.collect();
    // Free of tokio's budget, for the same reason as `join_nodes`.
    let all_over = unconstrained(turns.count());
    core.stopping.run_until_cancelled(all_over).await;
    if let Some(miss) = miss(&action, &record.view().progress) {
        let message = format!("fault {} ({}) failed: {miss}", record.id, action.kind());
        core.journal.record(Entry {
            fault: Some(record.id),
            ..Entry::new("fault-failed", message)
        });
    }
}

/// One fault on one victim.
struct Turn<'a> {
    core: &'a Core,
    record: &'a Record,
    action: &'a Arc<Action>,
    accepted: Instant,
    index: usize,
    victim: &'a Victim,
}

impl Turn<'_> {
    async fn run(self) {
        let outcome = match self.victim {
            Victim::Node(member) => {
                let outcome = member.gone.run_until_cancelled(self.on_node(member)).await;
                let has_begun = member.faults.lock().remove(&self.record.id);
                let too_late = "it left the fleet before its turn";
                outcome.unwrap_or_else(|| has_begun.then_some(()).ok_or(too_late.to_owned()))
            }
            Victim::Elsewhere(_) => {
                return self.advance(FaultState::Recovered, None);
            }
            Victim::Component(component) => self.on_component(*component).await,
        };
        self.reach(FaultState::Recovered, outcome.err());
    }

    async fn on_node(&self, member: &Member) -> Result<(), String> {
        if !self.wait(Some(self.start())).await {
            return Ok(());
        }
        let id = self.record.id;
        member.faults.lock().insert(id);
        if self.take_hold(member).await? {
            self.reach(FaultState::Active, None);
        }
        if self.action.is_one_shot() {
            self.reach(FaultState::Recovering, None);
            return Ok(());
        }
        self.wait(self.end()).await;
        member.handle.heal(id).await;
        self.reach(FaultState::Recovering, None);
        member.settled().await;
        let missing = member.handle.state().borrow().missing_plugins.clone();
        missing.map_or(Ok(()), |names| {
            Err(format!("the node is back, but {names} did not come back"))
        })
    }

    /// False if the fault was healed before it could take hold.
    async fn take_hold(&self, member: &Member) -> Result<bool, String> {
        let prefix = &*self.core.host.settings.name_prefix;
        let name = member.name.strip_prefix(prefix).unwrap_or(&member.name);
        let fault = ActiveFault {
            action: self.action.clone(),
            seed: choose::mix(self.record.seed, name.as_bytes()),
        };
        if let Action::Strike(strike) = &**self.action {
            let hits = member.handle.strike(Arc::new(strike.clone())).await;
            self.record.count_hits(self.index, hits);
        }
        let apply = member.handle.apply(self.record.id, fault);
        match **self.action {
            Action::Cluster(ClusterFault::DeleteNode) => {
                let deleted =
                    removal::delete_node(&self.core.cluster, &self.core.ownership.player, member);
                let was_there = deleted.await.map_err(|error| error.to_string())?;
                self.record.count_hits(self.index, Some(was_there.into()));
            }
            // Its victim is no node.
            Action::Cluster(ClusterFault::ControlPlaneStop { .. }) => {}
            // A shutdown that has begun goes through.
            _ if self.action.outage().is_some() => apply.await,
            // One that has to show in the Node would wait for as long as the API server is down.
            Action::Power(_)
            | Action::Network(_)
            | Action::Model(_)
            | Action::Strike(_)
            | Action::Plugin(_) => {
                return Ok(self
                    .record
                    .healed
                    .run_until_cancelled(apply)
                    .await
                    .is_some());
            }
        }
        Ok(true)
    }

    async fn on_component(&self, component: Component) -> Result<(), String> {
        if !self.wait(Some(self.start())).await {
            return Ok(());
        }
        let plane = || self.core.plane().ok_or("the fleet is stopping");
        {
            let mut holds = self.core.holds.lock().await;
            *holds.entry(component).or_default() += 1;
            self.core.host.history.record(What::Component {
                name: component,
                up: false,
            });
            plane()?.stop_component(component).await;
        }
        self.reach(FaultState::Active, None);
        self.wait(self.end()).await;
        self.reach(FaultState::Recovering, None);
        {
            let mut holds = self.core.holds.lock().await;
            let count = holds.entry(component).or_insert(1);
            *count -= 1;
            if *count == 0 {
                holds.remove(&component);
                let started = plane()?.start_component(component).await;
                started.map_err(|error| error.to_string())?;
                self.core.host.history.record(What::Component {
                    name: component,
                    up: true,
                });
            }
            self.core.component_started.notify_waiters();
        }
        self.until_serving(component).await;
        Ok(())
    }

    /// Waits for the end of the other faults that stop the component, or one that it needs.
    async fn until_serving(&self, component: Component) {
        loop {
            let started = self.core.component_started.notified();
            let holds = self.core.holds.lock().await;
            if !needs(component).any(|need| holds.contains_key(&need)) {
                return;
            }
            drop(holds);
            started.await;
        }
    }

    /// The time from the fault's acceptance to this turn.
    fn start(&self) -> Duration {
        let fault = &self.record.fault;
        let earlier_turns = u32::try_from(self.index).unwrap_or(u32::MAX);
        fault
            .after
            .saturating_add(fault.stagger.saturating_mul(earlier_turns))
    }

    /// The time from the fault's acceptance to the end of this turn, if it ends by itself.
    fn end(&self) -> Option<Duration> {
        let at_once = self.action.ends_by_itself();
        let lasts = self
            .record
            .fault
            .lasts
            .or(at_once.then_some(Duration::ZERO))?;
        Some(self.start().saturating_add(lasts))
    }

    /// Waits until so long after the fault's acceptance, or for ever. False if it is healed first.
    async fn wait(&self, until: Option<Duration>) -> bool {
        let due = async {
            match until {
                Some(until) => sleep(until.saturating_sub(self.accepted.elapsed())).await,
                None => std::future::pending().await,
            }
        };
        self.record.healed.run_until_cancelled(due).await.is_some()
    }

    fn reach(&self, state: FaultState, error: Option<String>) {
        let (id, kind, target) = (self.record.id, self.action.kind(), self.victim.name());
        let (entry, what) = match (state, &error) {
            (_, Some(error)) => ("fault-failed", format!("failed on {target}: {error}")),
            (FaultState::Pending | FaultState::Active, _) => {
                ("fault-active", format!("has taken hold of {target}"))
            }
            (FaultState::Recovering, _) => ("fault-ended", format!("has ended on {target}")),
            (FaultState::Recovered, _) => ("fault-recovered", format!("is over on {target}")),
        };
        // The journal first, so that whoever has seen the state finds its entry.
        self.core.journal.record(Entry {
            node: matches!(self.victim, Victim::Node(_)).then_some(target),
            fault: Some(id),
            ..Entry::new(entry, format!("fault {id} ({kind}) {what}"))
        });
        self.advance(state, error);
    }

    fn advance(&self, state: FaultState, error: Option<String>) {
        let progress = serde_json::json!(self.record.advance(self.index, state, error));
        self.core.host.history.record(What::Turn {
            fault: self.record.id,
            progress,
        });
    }
}
