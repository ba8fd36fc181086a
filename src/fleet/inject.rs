//! Accepts, lists and ends faults.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use fauxlet_formats::{Action, Fault, Selector};
use fauxlet_history::{What, some_of};

use super::RefusalKind::{Conflict, Unfit};
use super::faults::{FaultView, MAX_LIVE, Record};
use super::journal::Entry;
use super::nodes::{Member, join_nodes};
use super::turn::Victim;
use super::{Refusal, Running, choose, runner};

impl Running {
    /// Chooses a fault's nodes and sets it going. It has not taken hold yet when this returns.
    /// If it cannot work on one of its nodes, it is refused for all.
    pub async fn inject(&self, fault: Fault) -> Result<FaultView, Refusal> {
        // One at a time, so that the ID from which a seed is drawn is the fault's own.
        let _alone = self.core.admission.lock().await;
        let id = self.last_fault_id() + 1;
        let seed = self.fault_seed(id, &fault);
        let nodes = self.fit(&fault, seed).await?;
        self.start_fault(id, fault, seed, &nodes)
    }

    /// The nodes that a fault would take now, unless it would be refused.
    pub async fn fit(&self, fault: &Fault, seed: u64) -> Result<Vec<Arc<str>>, Refusal> {
        let nodes = match fault.action.has_nodes() {
            true => self.choose_nodes(fault, self.candidates(fault).await?, seed)?,
            false => Vec::new(),
        };
        self.check_fault(fault, &nodes).await?;
        Ok(nodes)
    }

    /// The highest ID that a fault has had here, or 0.
    pub fn last_fault_id(&self) -> u64 {
        self.core.faults.lock().last_id()
    }

    /// A fault's own seed, or one drawn from the fleet's.
    pub fn fault_seed(&self, id: u64, fault: &Fault) -> u64 {
        // 32 bits are short to type, and exact in JavaScript.
        let drawn = choose::mix(self.core.seed, &id.to_be_bytes()) >> 32;
        fault.seed.unwrap_or(drawn)
    }

    /// This shard's nodes from which a fault chooses. For `count` and `percent` of a `container-exit`
    /// they must have a container that matches, unless the fault comes later and none has one yet.
    pub async fn candidates(&self, fault: &Fault) -> Result<Vec<Arc<str>>, Refusal> {
        let mut members = self.members_for(fault)?;
        if let Action::Strike(strike) = &fault.action
            && choose::needs_victims(fault)
        {
            let action = Arc::new(strike.clone());
            let counts: Vec<_> = members
                .iter()
                .map(|it| it.handle.count_hits(action.clone()))
                .collect();
            let hits = join_nodes(counts).await;
            if fault.after.is_zero() || hits.iter().any(|hits| *hits > Some(0)) {
                let mut hits = hits.into_iter();
                members.retain(|_| hits.next().flatten() > Some(0));
            }
        }
        Ok(members.iter().map(|member| member.name.clone()).collect())
    }

    /// Those that meet all of `nodes`, `pool` and `selector`.
    fn members_for(&self, fault: &Fault) -> Result<Vec<Arc<Member>>, Refusal> {
        let roster = self.core.roster.read();
        let mut members = Vec::new();
        for (index, name) in fault.nodes.iter().enumerate() {
            let in_field = |refusal: Refusal| refusal.in_field(format!("nodes[{index}]"));
            if self.core.shard.owns(name) {
                members.push(roster.member(name).map_err(in_field)?);
            }
        }
        if fault.nodes.is_empty() {
            members.extend(roster.members().cloned());
        } else if fault.by.is_some() {
            let group = |node: &str| self.core.group_of(fault, node);
            let named = BTreeSet::from_iter(fault.nodes.iter().map(|it| group(it)));
            let alike = roster
                .members()
                .filter(|it| named.contains(&group(&it.name)));
            members = alike.cloned().collect();
        }
        if let Some(pool) = &fault.pool {
            roster
                .group(pool)
                .map_err(|refusal| refusal.in_field("pool"))?;
            members.retain(|member| member.pool.name == *pool);
        }
        if let Some(selector) = &fault.selector {
            members.retain(|member| self.has_labels(&member.name, selector));
        }
        Ok(members)
    }

    /// Whether a node has a Node that a selector takes.
    pub fn has_labels(&self, node: &str, selector: &Selector) -> bool {
        let node = self.core.cluster.node(node);
        node.is_some_and(|node| selector.matches(&node.metadata.labels))
    }

    /// Whether a fault can begin, and can work on each of this shard's among `nodes`.
    pub async fn check_fault(&self, fault: &Fault, nodes: &[Arc<str>]) -> Result<(), Refusal> {
        if self.core.faults.lock().live() >= MAX_LIVE {
            let message = format!("{MAX_LIVE} faults are under way; end some first");
            return Err(Refusal::new(Conflict, "", message));
        }
        let action = Arc::new(fault.action.clone());
        let mut members = Vec::new();
        for victim in self.victims(fault, nodes)? {
            if let Victim::Node(member) = victim {
                members.push(member);
            }
        }
        let refusals = join_nodes(
            members
                .iter()
                .map(|member| member.handle.fitness(action.clone())),
        )
        .await;
        for (member, why) in members.iter().zip(refusals) {
            if let Err((field, why)) = why {
                let message = format!("{} cannot work on {}: {why}", action.kind(), member.name);
                return Err(Refusal::new(Unfit, field, message));
            }
        }
        Ok(())
    }

    /// Sets a checked fault going. The nodes of other shards keep their turns, and are passed over.
    pub fn start_fault(
        &self,
        id: u64,
        fault: Fault,
        seed: u64,
        nodes: &[Arc<str>],
    ) -> Result<FaultView, Refusal> {
        let core = &self.core;
        let victims = self.victims(&fault, nodes)?;
        let names: Vec<_> = victims.iter().map(Victim::name).collect();
        let message = format!(
            "fault {id} ({}) is added for {}",
            fault.action.kind(),
            some_of(&names)
        );
        let record = Arc::new(Record::new(id, fault, seed, names));
        core.faults.lock().insert(record.clone());
        core.journal.record(Entry {
            fault: Some(id),
            ..Entry::new("fault-added", message)
        });
        let view = record.view();
        self.history().record(What::Fault(fauxlet_history::Fault {
            id,
            request: serde_json::json!(view.request),
            seed: view.seed,
            targets: view
                .progress
                .iter()
                .map(|it| it.target.to_string())
                .collect(),
        }));
        tokio::spawn(runner::run(core.clone(), record, victims));
        Ok(view)
    }

    fn victims(&self, fault: &Fault, nodes: &[Arc<str>]) -> Result<Vec<Victim>, Refusal> {
        if self.core.stopping.is_cancelled() {
            return Err(Refusal::stopping());
        }
        if let Action::Program(fault) = &fault.action {
            let program = self.program(fault.requests().program.as_deref())?;
            return Ok(vec![Victim::Program(program)]);
        }
        if let Some(component) = fault.action.component() {
            let message = "only `fauxlet up` can stop a component: this fleet did not start its control plane";
            self.core
                .plane()
                .ok_or(Refusal::new(Unfit, "kind", message))?;
            return Ok(vec![Victim::Component(component)]);
        }
        let roster = self.core.roster.read();
        let victim = |name: &Arc<str>| match self.core.shard.owns(name) {
            true => roster.member(name).map(Victim::Node),
            false => Ok(Victim::Elsewhere(name.clone())),
        };
        nodes.iter().map(victim).collect()
    }

    /// A fault as it is now.
    pub fn fault(&self, id: u64) -> Result<FaultView, Refusal> {
        Ok(self.record(id)?.view())
    }

    /// Every fault under way and the latest of those that are over, the oldest first.
    pub fn faults(&self) -> Vec<FaultView> {
        let records = self.core.faults.lock().all();
        records.iter().map(|record| record.view()).collect()
    }

    /// How many faults of each kind have been accepted.
    pub fn fault_totals(&self) -> BTreeMap<&'static str, u64> {
        self.core.faults.lock().totals()
    }

    /// Ends a fault, and spares the nodes whose turn has not come. It returns at once, and
    /// [`Self::fault`] tells when they have recovered. Ending a fault twice is harmless.
    pub async fn heal(&self, id: u64) -> Result<(), Refusal> {
        self.record(id)?.healed.cancel();
        Ok(())
    }

    /// Ends every fault.
    pub fn heal_all(&self) {
        let records = self.core.faults.lock().all();
        records.iter().for_each(|record| record.healed.cancel());
    }

    fn record(&self, id: u64) -> Result<Arc<Record>, Refusal> {
        let record = self.core.faults.lock().get(id);
        record.ok_or_else(|| Refusal::no_fault(id))
    }
}
